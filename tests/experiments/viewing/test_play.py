"""The play server, and both pages in a real browser."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from urllib.request import urlopen

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

import ghostgames_env as gg
from ghostgames_experiments import replay
from ghostgames_experiments.viewing.server import make_app, open_server
from ghostgames_experiments.viewing.session import Session
from helpers import ROOT, command
from spooky_helpers import FEINT, SWAP, stairs

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")
in_a_browser = pytest.mark.xdist_group("browser")


def client_of(game, against, seat=0, seed=0):
    return make_app(Session(game, against, seat, seed)).test_client()


def click(client, view, choice=0):
    return client.post(
        "/act", json={"turn": view["turn"], "action": view["choices"][choice]["action"]}
    )


def test_a_stale_or_illegal_click_changes_nothing():
    client = client_of(stairs(2), ["greedy"])
    first = client.get("/state").json
    now = click(client, first).json
    legal = now["choices"][0]["action"]
    for body, message in [
        ({"turn": first["turn"], "action": legal}, "earlier position"),
        ({"turn": True, "action": legal}, "earlier position"),
        ({"turn": now["turn"], "action": 25}, "illegal action 25"),
        ({"turn": now["turn"], "action": "0"}, "action must be"),
        ({"turn": now["turn"], "action": 2**70}, "action must be"),
        ([], "earlier position"),
    ]:
        refused = client.post("/act", json=body)
        assert refused.status_code == 409
        assert message in refused.json["refusal"]
    assert client.post("/again", json={"turn": now["turn"]}).status_code == 409
    assert client.post("/act", data="{", content_type="application/json").status_code == 400
    assert client.get("/state").json == now != first


def test_other_sites_are_refused():
    client = client_of(stairs(2), ["greedy"])
    view = client.get("/state").json
    body = {"turn": 0, "action": view["choices"][0]["action"]}
    for headers in [
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "document"},
        {"Host": "elsewhere.test"},
    ]:
        assert client.get("/state", headers=headers).status_code in (400, 403)
        assert client.post("/act", json=body, headers=headers).status_code in (400, 403)
    assert client.post("/act", data=json.dumps(body), content_type="text/plain").status_code == 415
    assert client.get("/state").json == view
    assert "frame-ancestors 'self'" in client.get("/").headers["Content-Security-Policy"]


def responses(client):
    """Everything that the browser can get, up to the end of the game."""
    view = client.get("/state").json
    while not view["ending"]:
        assert [client.get(path).status_code for path in ("/replay", "/record.json")] == [409] * 2
        yield view
        view = click(client, view).json


def test_the_browser_cannot_tell_a_rivals_feints_from_its_swaps():
    def rival(kind):
        def play(observation, mask):
            return [kind if mask[0, kind] else mask[0].argmax()]

        return play

    game = stairs(2, secret_swaps=True, steps=60)
    seen = [list(responses(client_of(game, [rival(kind)]))) for kind in (SWAP, FEINT)]
    # The games part only when a figure is shown at the top, which is where one of them may end.
    shared = min(map(len, seen))
    assert seen[0][:shared] == seen[1][:shared]
    assert sum("handles" in json.dumps(view["frames"]) for view in seen[0][:shared]) > 2


def test_under_limited_sight_the_browser_cannot_tell_how_a_rival_played():
    def by_total(observation, mask):
        return [8 if mask[0, 8] else mask[0].argmax()]

    def by_numbers(observation, mask):
        return [mask[0].argmax()]

    by_total.__name__ = by_numbers.__name__ = "rival"
    # Only doubles of 5 enter the discs; after that, both rivals end each spin on the same squares.
    game = gg.load("casper", players=2, sight=0, spinner=[[5, 1], [1, 2], [2, 1]], max_turns=12)
    sessions = [Session(game, [rival], 0, 3) for rival in (by_total, by_numbers)]
    seen = [list(responses(make_app(session).test_client())) for session in sessions]
    assert len({len(session.finished.history) for session in sessions}) == 2
    assert seen[0] == seen[1]


def test_a_rival_that_fails_ends_the_game_and_its_record_is_offered():
    client = client_of(stairs(2, first_player=1), [lambda observation, mask: 1 / 0])
    assert "'<lambda>' raised ZeroDivisionError" in client.get("/state").json["ending"]
    assert client.get("/record.json").json["returns"] is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("casper", "give 1 to 3 agents"),
        ("casper --against random runner -o players=4", "give 3 to play against"),
        ("casper --against greedy", "plays spooky_stairs-v0"),
        ("casper --against random --seat 2", "seat must be"),
        ("spooky_stairs --against random --port {taken}", "cannot listen on port"),
    ],
)
def test_a_bad_request_to_play_is_named(line, message):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        line = line.format(taken=taken.getsockname()[1])
        assert message in command(f"play {line} --no-browser", code=1).stderr


def test_the_command_listens_on_loopback_only_and_ends_on_ctrl_c():
    line = "-m ghostgames_experiments play spooky_stairs --against greedy random --no-browser"
    with subprocess.Popen(
        [sys.executable, *line.split()], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[2]
            assert json.load(urlopen(f"{address}state"))["choices"]
            sockets = psutil.Process(server.pid).net_connections()
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
            server.send_signal(signal.SIGINT)
            assert server.wait(20) == 0
        finally:
            server.kill()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("needs chromium on the PATH, or its path in CHROMIUM")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1200, "height": 900}), []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("dialog", lambda dialog: errors.append(dialog))
    yield page
    page.close()
    assert not errors


@contextmanager
def serving(session):
    server = open_server(session, 0)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.socket.getsockname()[1]}/"
    finally:
        server.shutdown()


def wait_until(page, condition):
    """Playwright's own way needs eval, which the page forbids."""
    deadline = time.monotonic() + 60
    while not page.evaluate(condition):
        assert time.monotonic() < deadline, condition
        page.wait_for_timeout(5)


def play_a_move(page, rng):
    """With the mouse on the board, as far as that decides the move. False at the end."""
    wait_until(page, "$('choices').children.length || !$('after').hidden")
    turn = page.evaluate("view.ending ? null : view.turn")
    if turn is None:
        return False
    choice = rng.choice(page.evaluate("view.choices"))
    for key in choice["clicks"]:
        box = page.locator(f"[data-key='{key}'].legal").bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 3)
    if page.locator("#choices button").count() and page.evaluate("view.turn") == turn:
        page.get_by_role("button", name=choice["label"]).click()
    wait_until(page, f"view.turn == {turn + 1}")
    return True


@in_a_browser
@pytest.mark.parametrize(
    ("game", "against", "verdict"),
    [
        (stairs(2, steps=12), ["optimal"], r"points of win probability"),
        (stairs(3, secret_swaps=True, disk_swap=True), ["bluffer", "reader"], "only where"),
        (
            gg.load("casper", players=2, spinner=[[5, 6], [6, 6], [1, 2], [4, 5]]),
            ["runner"],
            "about",
        ),
    ],
    ids=["open stairs", "secret swaps", "casper"],
)
def test_a_whole_game_by_clicking(page, game, against, verdict, tmp_path):
    session, rng = Session(game, against, seat=1, seed=2), random.Random(0)
    with serving(session) as address:
        page.add_init_script("sessionStorage.pace = '0'")
        page.goto(address)
        assert play_a_move(page, rng)
        page.wait_for_selector("#choices button")
        before = page.inner_html("#board"), page.inner_text("#choices")
        page.reload()
        page.wait_for_selector("#choices button")
        assert (page.inner_html("#board"), page.inner_text("#choices")) == before
        while play_a_move(page, rng):
            pass
        expect(page.locator("#status")).to_contain_text("wins.")
        expect(page.frame_locator("#replay").locator("#verdict")).to_contain_text(
            verdict, timeout=60_000
        )
        with page.expect_download() as download:
            page.click("#record")
        record = gg.GameRecord.load(download.value.path())
        assert record.agents[1] == "you"
        assert 1 in record.returns
        page.click("#again")
        page.wait_for_selector("#choices button")
        assert session.view()["turn"] == page.evaluate("view.turn")


@in_a_browser
def test_a_second_tab_is_told_of_its_stale_click_and_catches_up(page):
    session = Session(stairs(2), ["greedy"], seat=0, seed=0)
    with serving(session) as address:
        page.add_init_script("sessionStorage.pace = '0'")
        page.goto(address)
        page.wait_for_selector("#choices button")
        session.act(0, session.view()["choices"][0]["action"])
        page.click("#choices button")
        expect(page.locator("#refusal")).to_contain_text("earlier position")
        assert session.turn == page.evaluate("view.turn") == 1


@in_a_browser
def test_the_replay_page_steps_switches_views_animates_and_keeps_names_as_text(page, tmp_path):
    stored = gg.GameRecord.load(ROOT / "tests/samples/record-format-1.json")
    names = ["</script><img src=x onerror=alert(1)>", "Zoë & <b>"]
    replay(gg.GameRecord(stored.game, stored.history, names), tmp_path / "game.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "game.html").as_uri())
    assert all(name in page.inner_text("body") for name in names)
    assert "Zoë & <b>" in page.text_content("#board")
    assert (page.locator("img").count(), len(requests)) == (0, 1)

    page.keyboard.press("End")
    expect(page.locator("#caption")).to_have_text(
        "50 of 50: seat 0 moves lane 0 up by 4; A is at the top"
    )
    assert "seat 0 100%" in page.inner_text("#chances")
    page.fill("#slider", "33")
    ghosts = "[0, 2].map(n => document.querySelector(`[data-key='lane ${n}']`))"
    places = f"{ghosts}.map(ghost => ghost.getBoundingClientRect().x)"
    before = page.evaluate(places)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#caption")).to_contain_text("swaps the ghosts in lanes 0 and 2")
    page.evaluate("document.getAnimations().forEach(a => { a.pause(); a.currentTime = 0; })")
    assert page.evaluate(places) == pytest.approx(before[::-1], abs=1)

    assert page.text_content("[data-key='lane 0']") == ""
    page.select_option("#view", "x-ray")
    assert page.text_content("[data-key='lane 0']") in ("A", "B", "n")
    page.keyboard.press("v")
    assert page.input_value("#view") == "spectators' view"
    page.keyboard.press("Home")
    page.keyboard.press("m")
    assert page.locator("#marks .current").count() == 1
    assert page.locator("#beliefs .bar").count() == 8
