"""The play server and its session, without a browser."""

import json
import signal
import socket
import subprocess
import sys
from urllib.request import urlopen

import psutil
import pytest

import ghostgames_env as gg
from ghostgames_experiments.viewing.server import make_app
from ghostgames_experiments.viewing.session import Session
from helpers import Recorder, command
from spooky_helpers import FEINT, SWAP, stairs


def client_of(game, against, seat=0, seed=0):
    return knowing_the_secret(Session(game, against, seat, seed))


def knowing_the_secret(session):
    def with_key(path, **named):
        return opening(f"{path}{'&' if '?' in path else '?'}key=secret", **named)

    client = make_app(session, "secret").test_client()
    opening, client.open = client.open, with_key
    return client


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
    for text in ("{", "[" * 1000):
        assert client.post("/act", data=text, content_type="application/json").status_code == 400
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
    seen = [list(responses(knowing_the_secret(session))) for session in sessions]
    assert len({len(session.finished[0].history) for session in sessions}) == 2
    assert seen[0] == seen[1]


def test_a_rival_that_fails_ends_the_game_and_its_record_is_offered():
    client = client_of(stairs(2, first_player=1), [lambda observation, mask: 1 / 0])
    assert "'<lambda>' raised ZeroDivisionError" in client.get("/state").json["ending"]
    assert client.get("/record.json").json["returns"] is None


def play_to_the_end(client):
    view = client.get("/state").json
    while not view["ending"]:
        view = click(client, view).json
    return view


def test_a_rival_that_fails_to_start_again_is_named_and_the_last_game_stays():
    class Tired(Recorder):
        def start(self, slots, seed):
            if self.rows:
                raise OSError("no more")
            super().start(slots, seed)

    client = client_of(stairs(2, steps=8), [Tired()])
    end = play_to_the_end(client)
    refused = client.post("/again", json={"turn": end["turn"]})
    assert refused.status_code == 409
    assert "raised OSError('no more')" in refused.json["refusal"]
    assert client.get("/state").json == end


def test_every_finished_game_keeps_its_record_and_its_replay():
    client, saved = client_of(stairs(2, steps=5), ["random"]), []
    for _ in range(2):
        end = play_to_the_end(client)
        saved.append((client.get("/record.json").text, client.get("/replay").text))
        client.post("/again", json={"turn": end["turn"]})
    assert saved[0] != saved[1]
    for game, pages in enumerate(saved, 1):
        assert pages == tuple(
            client.get(f"/{p}?game={game}").text for p in ("record.json", "replay")
        )
    assert {client.get(f"/replay?game={game}").status_code for game in (0, 3, -1, "x")} == {409}


@pytest.mark.parametrize("key", ["", "?key=", "?key=secre", "?key=größer"])
def test_without_the_secret_nothing_can_be_read_or_played(key):
    session = Session(stairs(2, steps=5), ["random"], 0, 0)
    stranger, view = make_app(session, "secret").test_client(), session.view()
    body = {"turn": 0, "action": view["choices"][0]["action"]}
    answers = [stranger.get(path + key) for path in ("/", "/state", "/replay", "/record.json")]
    answers += [stranger.post(path + key, json=body) for path in ("/act", "/again")]
    assert {(each.status_code, "secret" in each.text) for each in answers} == {(403, False)}
    assert session.view() == view


def test_a_finished_game_is_saved_at_once_or_the_page_says_so(tmp_path):
    session = Session(stairs(2, steps=5), ["random"], 0, 0, tmp_path / "games")
    play_to_the_end(knowing_the_secret(session))
    assert gg.GameRecord.load(tmp_path / "games/game-1.json").history == session.finished[0].history
    with pytest.raises(ValueError, match="already in use"):
        Session(stairs(2), ["random"], 0, 0, tmp_path / "games")
    session = Session(stairs(2, steps=5), ["random"], 0, 0, tmp_path / "games/game-1.json/more")
    play_to_the_end(knowing_the_secret(session))
    assert "could not be saved" in session.view()["ending"]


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


@pytest.mark.slow
def test_the_command_listens_on_loopback_only_and_ends_on_ctrl_c():
    line = "-m ghostgames_experiments play spooky_stairs --against greedy random --no-browser"
    with subprocess.Popen(
        [sys.executable, *line.split()], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[2]
            assert json.load(urlopen(address.replace("?", "state?")))["choices"]
            sockets = psutil.Process(server.pid).net_connections()
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
            server.send_signal(signal.SIGINT)
            assert server.wait(20) == 0
        finally:
            server.kill()
