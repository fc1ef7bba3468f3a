"""The page for playing, in a real browser."""

# ruff: noqa: F811
import random
import re
import threading
import time
from contextlib import contextmanager
from itertools import product
from urllib.request import urlretrieve

import pytest
from playwright.sync_api import expect

import ghostgames_env as gg
from browsers import PHONE, browser, in_a_browser, page  # noqa: F401
from ghostgames_experiments.viewing.server import open_server
from ghostgames_experiments.viewing.session import Session
from spooky_helpers import stairs

pytestmark = in_a_browser
FIRST = "#choices button >> nth=0"


@contextmanager
def serving(page, session, port=0):
    server, address = open_server(session, port)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        if not port:
            page.add_init_script("if (location.host) sessionStorage.pace = '0'")
            page.goto(address)
            page.wait_for_selector(FIRST)
        yield server.socket.getsockname()[1]
    finally:
        server.shutdown()
        server.server_close()


def advanced(session, is_there):
    """Plays first choices, game after game, up to a view."""
    while not is_there(view := session.view()):
        if view["ending"]:
            session.play_again(session.turn)
        else:
            session.act(session.turn, view["choices"][0]["action"])
    return session


def wait_until(page, condition):
    """Playwright's own way needs eval, which the page forbids."""
    deadline = time.monotonic() + 60
    while not page.evaluate(condition):
        assert time.monotonic() < deadline, condition
        page.wait_for_timeout(5)


def record_in(download, folder):
    """Firefox does not tell Playwright where it put the file."""
    return gg.GameRecord.load(urlretrieve(download.url, folder / "saved.json")[0])


def click_piece(page, key, beside=0):
    box = page.locator(f"[data-key='{key}'].legal").bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2 + beside, box["y"] + box["height"] / 2)


# The point nearest to a piece's middle at which nothing else that glows is drawn over it.
_UNCOVERED = """(key) => {
  const node = document.querySelector(`[data-key='${key}'].legal`), box = node.getBoundingClientRect();
  const shares = [0.5, 0.35, 0.65, 0.2, 0.8];
  const points = shares.flatMap(y => shares.map(x => [box.x + x * box.width, box.y + y * box.height].map(Math.round)));
  return points.find(at => document.elementsFromPoint(...at).map(e => e.closest('.legal, .chosen')).find(Boolean) === node);
}"""  # noqa: E501


def click_out(page, choice, part=""):
    for key in choice["clicks"]:
        page.mouse.click(*page.evaluate(_UNCOVERED, key + part))


def play_a_move(page, rng):
    """With the mouse on the board, as far as that decides the move. False at the end."""
    wait_until(page, "$('choices').children.length || !$('after').hidden")
    turn = page.evaluate("view.ending ? null : view.turn")
    if turn is None:
        return False
    choice = rng.choice(page.evaluate("view.choices"))
    click_out(page, choice)
    if page.evaluate(f"$('choices').children.length && view.turn == {turn}"):
        page.get_by_role("button", name=choice["label"]).click()
    wait_until(page, f"view.turn == {turn + 1}")
    return True


@pytest.mark.parametrize(
    ("game", "against", "verdict"),
    [
        (stairs(2, steps=12), ["optimal"], "(optimal) made no mistake"),
        (stairs(3, secret_swaps=True, disk_swap=True), ["bluffer", "reader"], "a price only in"),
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
    with serving(page, session):
        expect(page.locator("#you")).to_have_text("You areBYellow")
        expect(page.locator("#goal")).to_contain_text("first")
        assert play_a_move(page, rng)
        page.wait_for_selector(FIRST)
        before = page.inner_html("#board"), page.inner_text("#choices")
        page.reload()
        page.wait_for_selector(FIRST)
        assert (page.inner_html("#board"), page.inner_text("#choices")) == before
        while play_a_move(page, rng):
            pass
        expect(page.locator("#status")).to_contain_text(" win")
        with page.expect_popup(timeout=120_000) as popup:
            page.click("#replay")
        expect(popup.value.locator("#verdict")).to_contain_text(verdict, timeout=60_000)
        page.click("#again")
        page.wait_for_selector(FIRST)
        assert session.view()["turn"] == page.evaluate("view.turn")
        with page.expect_download() as download:
            page.get_by_role("link", name="Save").click()
        record = record_in(download.value, tmp_path)
        assert (record.agents[1], max(record.returns)) == ("you", 1)


def test_a_stale_tab_plays_nothing_and_saves_its_own_game(page, tmp_path):
    session = Session(stairs(2, steps=8), ["greedy"], seat=0, seed=0)
    with serving(page, session) as port:
        session.act(0, session.view()["choices"][0]["action"])
        page.click(FIRST)
        expect(page.locator("#refusal")).to_contain_text("earlier position")
        assert session.turn == page.evaluate("view.turn") == 1

        advanced(session, lambda view: view["ending"])
        page.reload()
        page.wait_for_selector("#record")
        advanced(session, lambda view: len(view["finished"]) == 2)
        with page.expect_download() as download:
            page.click("#record")
        assert record_in(download.value, tmp_path) == session.finished[0]

    other = Session(stairs(3), ["random"] * 2, seat=0, seed=0)
    other.turn = page.evaluate("view.turn")
    with serving(page, other, port):
        page.click("#record")
        expect(page.locator("#refusal")).to_contain_text("Its record is gone")
        page.click("#again")
        expect(page.locator("#status")).to_contain_text("Your click was not played")


def test_by_keyboard_and_by_double_click_each_choice_is_made_once(page):
    session = Session(stairs(4, secret_swaps=True, disk_swap=True), ["random"] * 3, 0, 0)
    turn = advanced(session, lambda view: len(view["choices"]) == 18).turn
    groups = ["Swap two ghosts…", "Swap two disks…", "Feint with two ghosts…"]
    with serving(page, session):
        buttons = page.locator("#choices button")
        expect(buttons).to_have_text(groups)
        page.keyboard.press("Enter")
        expect(buttons).to_have_count(6)
        page.keyboard.press("Escape")
        expect(buttons).to_have_text(groups)
        for key in ("ArrowLeft", "Enter", "ArrowRight", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#words")).to_contain_text("You feint with the ghosts in lanes 0 and 2")
        expect(buttons.first).to_be_focused()

        turn = advanced(session, lambda view: len(view["choices"]) == 4).turn
        page.reload()
        page.click(FIRST)
        wait_until(page, f"view.turn == {turn + 1} && $('choices').children.length")
        before = buttons.all_inner_texts()
        buttons.first.hover()
        buttons.first.dispatch_event("click", {"detail": 2})  # the second of a double click
        assert (buttons.all_inner_texts(), session.turn) == (before, turn + 1)


def test_on_a_phone_the_moves_are_in_view_and_fit_a_finger(page):
    page.set_viewport_size(PHONE)
    session = Session(gg.load("casper", players=2), ["runner"], seat=0, seed=0)
    with serving(page, session):
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        for box in (button.bounding_box() for button in page.locator("#choices button").all()):
            assert 44 <= box["height"] <= PHONE["height"] - box["y"]
        assert page.locator("[data-key='disc 0 1'] text").bounding_box()["height"] >= 11
        click_piece(page, "disc 0 1", beside=22)
        expect(page.locator(".chosen")).to_have_attribute("data-key", "disc 0 1")


def test_the_shell_game_is_played_by_waiting_and_then_clicking_a_ghost(page):
    session = Session(gg.load("shell_game", swaps=2), [], 0, seed=1)
    with serving(page, session):
        for words in ("This is the line-up", "were swapped", "were swapped"):
            expect(page.locator("#status")).to_contain_text(words)
            page.click(FIRST)
        expect(page.locator("#status")).to_contain_text("Where is A?")
        wrong_lane = session._record.state().position()["figures"].index(1)
        click_piece(page, f"lane {wrong_lane}")
        expect(page.locator("#status")).to_have_text("You lose.")


@pytest.mark.parametrize(
    ("game", "parts", "turns"),
    [
        (stairs(3, steps=9, secret_swaps=True, disk_swap=True), ["", "/tag"], 14),
        (gg.load("casper", players=2, spinner=[[1, 5], [5, 5], [1, 1], [2, 3]]), [""], 25),
    ],
    ids=["spooky stairs", "casper"],
)
def test_each_offered_move_is_played_by_clicks_on_the_board(page, game, parts, turns):
    session, rng = Session(game, ["random"] * (game.players - 1), 0, 3), random.Random(1)
    with serving(page, session):
        for _ in range(turns):
            page.reload()
            wait_until(page, "$('choices').children.length > 0")
            # The page's own clicks and choices, with only the request to the server held back.
            page.evaluate("ask = (path, body) => { window.sent = body.action; }; null")
            choices = session.view()["choices"]
            for choice, part in product(choices, parts):
                if part and "disk" in choice["clicks"][0]:
                    continue
                page.evaluate("window.sent = null; offer([], null)")
                click_out(page, choice, part)
                if sum(other["clicks"] == choice["clicks"] for other in choices) > 1:
                    page.get_by_role("button", name=choice["label"]).click()  # swap, or feint?
                assert page.evaluate("window.sent") == choice["action"], choice
            session.act(session.turn, rng.choice(choices)["action"])
            advanced(session, lambda view: view["choices"])


def test_a_capture_under_sight_is_announced_and_the_option_explained_at_the_top(page):
    session = Session(gg.load("casper", players=2, sight=6), ["value"], 0, 2)

    def has_lost_a_disc(view):
        own = [
            session._record.state(n).position()["discs"][0]
            for n in (max(session._seen - 1, 0), None)
        ]
        return view["choices"] and any(now == -1 < was for was, now in zip(*own, strict=True))

    with serving(page, advanced(session, has_lost_a_disc)):
        expect(page.locator("#words")).to_contain_text(re.compile(r"Your A\d was captured"))
        expect(page.locator("#options")).to_have_text("With players=2, sight=6")
        expect(page.locator("#goal")).to_contain_text("Your sight is 6")


@pytest.mark.parametrize("key", ["Space", "ArrowDown"])
def test_the_keys_for_scrolling_scroll_and_play_nothing(page, key):
    session = Session(gg.load("casper", players=2), ["runner"], 0, 0)
    with serving(page, session):
        page.keyboard.press(key)
        wait_until(page, "scrollY > 0")
        assert session.turn == 0
