"""The page of a replay, in a real browser."""

# ruff: noqa: F811
import random

import pytest
from playwright.sync_api import expect

import ghostgames_env as gg
from browsers import DESKTOP, browser, in_a_browser, page  # noqa: F401
from casper_helpers import S, spun
from ghostgames_env.render.art import COLOURS
from ghostgames_experiments import replay
from helpers import played, walk
from spooky_helpers import ALL, DISKS, FEINT, GHOST, at, stairs
from viewing_helpers import SAMPLE

pytestmark = in_a_browser


@pytest.fixture
def opened(page, tmp_path):
    def open_replay(record, **more):
        replay(record, tmp_path / "game.html", **more)
        page.goto((tmp_path / "game.html").as_uri())

    return open_replay


def test_the_replay_page_steps_switches_views_animates_and_keeps_names_as_text(page, opened):
    stored = gg.GameRecord.load(SAMPLE)
    names = ["</script><img src=x onerror=alert(1)>", "Zoë & <b>"]
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    opened(gg.GameRecord(stored.game, stored.history, names))
    assert all(name in page.inner_text("body") for name in names)
    assert "Zoë & <b>" in page.text_content("#board")
    assert (page.locator("img").count(), {*requests} - {page.url}) == (0, set())

    page.keyboard.press("End")
    expect(page.locator("#caption")).to_have_text(
        "50 of 50: Blue moves the ghost in lane 0 up 4, to the top. It is Blue's figure (A)."
    )
    expect(page.locator("#chances .number")).to_have_text(["100.0%", "0.0%"])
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
    expect(page.locator("#marks")).to_have_text("None in this game.")
    assert page.locator("#beliefs tr:has(td)").count() == 8


def test_the_costliest_mistake_comes_first_and_markers_keys_and_reloads_keep_to_the_move(
    page, opened
):
    *_, end = walk(gg.load("casper", players=2, sight=2), random.Random(0))
    opened(end.record())
    for name in ("#run", "#timeline", "#key", "#marks"):
        box = page.locator(name).bounding_box()
        assert box["y"] + box["height"] <= DESKTOP["height"]
    costs = [float(text.split()[0]) for text in page.locator("#marks b").all_inner_texts()]
    assert costs == sorted(costs, reverse=True)
    assert len(costs) > 10
    page.keyboard.press("m")
    assert page.locator("#marks .current").count() == 1
    for marker in page.locator("#timeline [data-move]").all()[:12]:
        marker.click(force=True)
        assert page.input_value("#slider") == marker.get_attribute("data-move")
        expect(page.locator("#marks .current")).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#remark")).to_contain_text("Better: ")
    expect(page.locator("#better polyline")).to_have_count(2)

    page.select_option("#view", "spectators' view")
    page.fill("#slider", "40")
    caption = page.inner_text("#caption")
    page.reload()
    assert (page.inner_text("#caption"), page.input_value("#view")) == (caption, "spectators' view")

    page.click("#back")
    page.keyboard.press("End")
    page.keyboard.press("Space")
    expect(page.locator("#run")).to_have_text("Pause")
    assert int(page.input_value("#slider")) < 10


def test_a_board_that_is_out_of_sight_says_so(page, opened):
    opened(played(spun((1, 2), [6, S, S, S], sight=0), 0, 4).record(), view=1)
    page.keyboard.press("ArrowRight")
    expect(page.locator("#stale")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#stale")).to_be_hidden()
    assert page.input_value("#slider") == "3"


def test_beliefs_show_before_and_after_a_feint(page, opened):
    state = played(stairs(2, preset="tiny").new_state(), 0, GHOST, 4, GHOST, 5, GHOST, FEINT)
    opened(state.record())
    page.click("#marks button")
    before_and_after = ["100", "0", "0", "100", "100→50", "0→50", "0→50", "100→50"]
    expect(page.locator("#beliefs td")).to_have_text(before_and_after)
    expect(page.locator("#beliefs caption")).to_have_text(["Blue could know", "Yellow could know"])
    expect(page.locator("#beliefs .true")).to_have_text(["100", "100", "100→50", "100→50"])
    expect(page.locator("#remark")).to_have_text("The x-ray shows: feint.")
    page.select_option("#model", "credulous")
    expect(page.locator("#beliefs .true")).to_have_text(["100", "100", "100→0", "100→0"])


def test_an_agents_own_thoughts_show_at_its_move_and_the_timeline_can_be_dragged(page, opened):
    record = gg.GameRecord.load(SAMPLE.with_name("record-format-2.json"))
    opened(record)
    expect(page.locator("#options")).to_contain_text("secret_swaps=True")
    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + 40, box["y"] + 3)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] - 2, box["y"] + 3, steps=3)
    page.mouse.up()
    assert page.input_value("#slider") == str(len(record.history))
    move = max(move for move, each in record.thoughts.items() if "probabilities" in each)
    page.fill("#slider", str(move))
    shares = sorted(record.thoughts[move]["probabilities"], reverse=True)
    shown = [float(text[:-1]) / 100 for text in page.locator("#policy .number").all_inner_texts()]
    assert shown == pytest.approx(shares, abs=6e-4)
    expect(page.locator("#policy .played")).to_have_count(1)
    expect(page.locator("#thought .true")).to_have_count(4)


def test_after_a_swap_of_disks_the_winners_line_has_the_winners_colour(page, opened):
    state = at(stairs(2, steps=9, disk_swap=True), [0, 7, 0, 0], ALL)
    opened(played(state, GHOST, DISKS, 0, 1).record())
    assert state.returns() == [1, -1]
    lines = page.locator("#timeline polyline").all()
    highest = min(lines, key=lambda line: float(line.get_attribute("points").split()[-1]))
    assert highest.get_attribute("stroke") == COLOURS[1]
