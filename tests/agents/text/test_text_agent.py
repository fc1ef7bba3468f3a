import json
import shutil
import threading

import numpy as np
import polars as pl
import pytest

import ghostgames_env as gg
from ghostgames_agents import TextAgent
from ghostgames_agents.text.prompts import (
    _ANSWER,
    MOST_NOTES,
    answer_in,
    as_first_worded,
    move_in,
    notes_in,
    question,
)
from ghostgames_agents.text.replies import Replies
from ghostgames_env.engine import AgentHandle, InputError
from ghostgames_env.utils.errors import PlayError
from ghostgames_experiments import dataset
from helpers import ROOT, every_game, plain_match
from scripted_models import Listener, first_move, legal_moves, rambler
from spooky_helpers import ALL, at, stairs

GAME = stairs(2, steps=7)


def turn(rows=1, first=True, covered=ALL):
    """The arguments of act() where any lane can be moved or, with a bare figure, only lane 0."""
    state = at(GAME, covered=covered, roll=1)
    mask = np.isin(range(GAME.num_actions), state.legal_actions())
    views = np.tile(state.observation(0), (rows, 1)), np.tile(mask, (rows, 1))
    return *views, np.arange(rows), np.full(rows, first)


def saying(*replies):
    remaining = iter(replies)
    return Listener(lambda prompt: next(remaining))


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("<move>3</move>", 3),
        ("Not <move>1</move> after all.\n<MOVE> 12 </MOVE>\n", 12),
        ("As <move>N</move>: <move>1</move>", 1),
        ("I use the <move> tag: <move>1</move>", 1),
        ("<move>1</move><notes>then <move>3</move></notes>", 1),
        (" 3.\n", 3),
        ("<notes>A is in 1</notes> 3", 3),
        ("", None),
        ("lane 3", None),
        ("1 or 3", None),
        ("<move>2</move>", None),
        ("<move>-1</move>", None),
        ("<move>1.5</move>", None),
        ("<move>1</move> no, <move>the other</move>", None),
        ("<move>3", 3),
        ("**3**", 3),
        ("<move>**12**</move>", 12),
        ("```text\n3\n```", 3),
        (r"$\boxed{3}$", 3),
        ("<think>maybe <move>1</move>, no</think>3", 3),
        ("<think>maybe <move>1</move>, or else", None),
        ("maybe <move>1</move>, no</think>\n\n3", 3),
        ("<move>3</move><think>or <move>1</move></think>", 3),
        (f"<move>3</move> {_ANSWER}", 3),
        ("Say <move>1</move>\n3", 3),
        ("1\n\nYou rolled a ghost.", 1),
        pytest.param("9" * 10_000, None, id="a long number"),
        pytest.param("<move><notes>" * 20_000, None, id="tags that never close"),
    ],
)
def test_a_move_is_read_and_never_guessed(reply, move):
    prompt = "Your notes\n3\nYou rolled a ghost.\nSay <move>1</move>"
    assert move_in(answer_in(reply, prompt), [1, 3, 12], prompt) == move


def test_notes_are_the_last_and_have_a_limit():
    assert notes_in("<notes>a</notes><notes> b\nc </notes>") == "b\nc"
    assert notes_in(f"<notes>{'x' * 5000}</notes>") == "x" * MOST_NOTES
    assert notes_in("<move>1</move>") is None


def test_an_invalid_reply_gets_one_more_try():
    model = saying("<move>9</move>", "<move>2</move>")
    agent = TextAgent(GAME, model)
    assert agent.act(*turn()).tolist() == [2]
    assert agent.invalid_replies == 0
    assert model.prompts[1].startswith(model.prompts[0])
    assert model.prompts[1].endswith("0, 1, 2, 3")


@pytest.mark.parametrize("reply", [rambler, lambda prompt: prompt, lambda prompt: ""])
def test_after_two_a_random_legal_move_is_played_and_counted(reply):
    model = Listener(reply)
    agent = TextAgent(GAME, model)
    agent.start(100, 0)
    assert np.bincount(agent.act(*turn(100))).tolist() == pytest.approx([25] * 4, abs=12)
    assert (agent.invalid_replies, len(model.prompts)) == (100, 200)


def test_a_forced_move_is_not_asked_about():
    model = Listener()
    assert TextAgent(GAME, model).act(*turn(covered=(0, 1, 1, 1))).tolist() == [0]
    assert model.prompts == []


def test_notes_last_until_they_are_replaced_or_the_game_ends():
    model = saying("<notes>one</notes>0", "1", "<notes>two</notes>?", "2", "3", "3")
    agent = TextAgent(GAME, model, memory="Notes")
    for first in (True, False, False, False, True):
        agent.act(*turn(first=first))
    notes = [prompt.split("# Your notes\n")[1].split("\n")[0] for prompt in model.prompts]
    assert notes == ["None yet.", "one", "one", "one", "two", "None yet."]


def test_with_notes_each_event_is_told_once():
    def events_told(memory):
        game, model = stairs(2), Listener()
        agent, batch = TextAgent(game, model, memory=memory), game.batch(1, seed=3)
        step = batch.reset()
        while not step.terminated[0]:
            view = step.observation, step.action_mask, step.seat, step.first
            step = batch.step(batch.random_actions() if step.seat[0] else agent.act(*view))
        past = (prompt.split("# What has happened")[1].split("\n\n")[0] for prompt in model.prompts)
        return [[line for line in lines.splitlines() if "lane" in line] for lines in past]

    history, notes = events_told("history"), events_told("notes")
    assert len(notes) > 2
    assert history[-1] == [event for told in notes for event in told]


def test_memory_is_kept_by_slot_and_can_be_copied():
    model = saying(*(f"<notes>{word}</notes>0" for word in "abcd"))
    handle = AgentHandle(TextAgent(GAME, model, memory="notes", concurrency=1), GAME)
    handle.start(2, 0)
    handle.call("act", *turn(2))
    handle.copy_slots(np.array([0, 1]), np.array([1, 0]))
    handle.call("act", *turn(2, first=False))
    assert "# Your notes\nb\n" in model.prompts[2]
    assert "# Your notes\na\n" in model.prompts[3]


def test_calls_run_side_by_side_up_to_the_limit():
    together, threads = threading.Barrier(3, timeout=30), set()

    def reply(prompt):
        threads.add(threading.get_ident())
        together.wait()
        return "1"

    assert TextAgent(GAME, reply, concurrency=3).act(*turn(12)).tolist() == [1] * 12
    assert len(threads) == 3


@every_game
def test_results_do_not_depend_on_concurrency(name):
    def reply(prompt):
        return first_move(prompt) if min(legal_moves(prompt)) < 2 else ""

    game = gg.load(name, players=2, max_turns=40)
    one, many = (
        plain_match(game, [TextAgent(game, reply, concurrency=limit), "random"], games=8)
        for limit in (1, 5)
    )
    assert one == many
    assert one["agents"][0]["invalid_replies"] > 0


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_stopped_run_pays_for_no_reply_twice(tmp_path, concurrency):
    paid, budget = [], threading.Semaphore(20)

    def reply(prompt):
        if not budget.acquire(blocking=False):
            raise ConnectionError("out of credit")
        paid.append(prompt)
        return first_move(prompt) if len(prompt) % 2 else ""

    def play(**settings):
        agent = TextAgent(GAME, reply, concurrency=concurrency, model="m", **settings)
        return plain_match(GAME, [agent, "random"], games=12)

    with pytest.raises(PlayError, match="agent 'm' raised ConnectionError"):
        play(cache=tmp_path)
    budget.release(10_000)
    resumed, prompts = play(cache=tmp_path), sorted(paid)
    paid.clear()
    assert play(cache=tmp_path) == resumed
    assert paid == []
    assert play() == resumed
    assert sorted(paid) == prompts


def test_a_kept_reply_serves_only_its_own_model_and_occasion(tmp_path):
    def moves(model, seed, replies):
        agent = TextAgent(GAME, saying(*replies), concurrency=1, model=model, cache=tmp_path)
        agent.start(2, seed)
        return [*agent.act(*turn(2)), *agent.act(*turn(2))]

    assert moves("a", 0, "0123") == moves("a", 0, "") == [0, 1, 2, 3]
    assert moves("b", 0, "3333") == moves("a", 1, "3333") == [3] * 4


def test_replies_of_format_1_are_found_and_a_damaged_one_is_named(tmp_path):
    folder = shutil.copytree(ROOT / "tests/samples/replies-format-1", tmp_path / "replies")
    replies = Replies(saying(), "sample", folder)
    assert replies.to("Your move?", (7, 1, 0)) == "Büh! <move>2</move>"
    (path,) = folder.iterdir()
    path.write_text(json.dumps({"format": 3}))
    with pytest.raises(InputError, match=f"{path.name}.*upgrade"):
        replies.to("Your move?", (7, 1, 0))


def test_identity_tells_models_memories_and_rules_apart():
    def identity(game=GAME, **settings):
        return TextAgent(game, first_move, **{"model": "a"} | settings).identity

    others = identity(model="b"), identity(memory="notes"), identity(stairs(2))
    assert len({identity(), identity(concurrency=2), *others}) == 4
    assert identity(model=None) is None


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reply": "gpt"}, "reply must be a function"),
        ({"memory": "all"}, "memory"),
        ({"concurrency": 0}, "concurrency"),
        ({"model": "two\nlines"}, "model"),
        ({"cache": "replies"}, "name the model"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        TextAgent(GAME, **{"reply": first_move} | settings)


@pytest.mark.parametrize("concurrency", [1, 4])
@pytest.mark.parametrize("failing", [lambda prompt: None, lambda prompt: next(iter(()))])
def test_a_failure_of_the_client_stops_the_run_and_is_not_kept(failing, concurrency, tmp_path):
    def play(reply):
        agent = TextAgent(GAME, reply, concurrency=concurrency, model="m", cache=tmp_path)
        return plain_match(GAME, [agent, "random"], games=4)["agents"][0]

    with pytest.raises(PlayError):
        play(failing)
    assert not any(tmp_path.iterdir())
    assert play(first_move)["invalid_replies"] == 0


@pytest.mark.parametrize(("version", "reply"), [(1, "asked again"), (2, "")])
def test_an_empty_reply_is_kept_unless_it_may_have_been_a_failure(version, reply, tmp_path):
    (sample,) = (ROOT / "tests/samples/replies-format-2").iterdir()
    kept = json.loads(sample.read_text()) | {"format": version}
    (tmp_path / sample.name).write_text(json.dumps(kept))
    replies = Replies(lambda prompt: "asked again", kept["model"], tmp_path)
    assert replies.to(kept["prompt"], kept["occasion"]) == reply


def test_replies_to_the_prompts_of_version_0_2_are_still_found():
    asked = question(["Nothing."], "", [], {})
    assert as_first_worded(asked).endswith(
        "write up to 1,000 characters as <notes>TEXT</notes>.\n"
        "Choose one of the legal moves. End your reply with its number N, as <move>N</move>."
    )


def test_a_data_set_marks_the_moves_that_were_drawn_for_a_model(tmp_path):
    def reply(prompt):
        return first_move(prompt) if "You rolled 1" in prompt else "No idea."

    about = dataset(GAME, [TextAgent(GAME, reply), "random"], 20, out=tmp_path / "a.parquet")
    rows = pl.read_parquet(tmp_path / "a.parquet").filter("invalid_reply")
    assert len(rows) == about["agents"][0]["invalid_replies"] > 20
    assert set(rows["agent"]) == {"TextAgent"}
    assert not rows["observation"].to_numpy()[:, GAME.observation_layout["roll"].start].any()


def test_a_function_that_returns_no_text_is_not_taken_for_a_poor_model():
    with pytest.raises(InputError, match="as a str"):
        TextAgent(GAME, legal_moves).act(*turn())


def test_under_rivals_only_a_history_reads_the_same():
    def prompts(recall):
        listener, game = Listener(first_move), stairs(2, steps=9, recall=recall)
        agent = TextAgent(game, listener, concurrency=1)
        assert plain_match(game, [agent, "random"], games=20)["agents"][0]["recall"] == recall
        return listener.prompts

    assert prompts("rivals_only") == prompts("none")


@pytest.mark.parametrize(
    ("recall", "reply", "is_told"),
    [("none", "1", True), ("rivals_only", "1", False), ("rivals_only", "nonsense", True)],
)
def test_under_rivals_only_notes_lack_just_the_moves_that_it_chose(recall, reply, is_told):
    game, listener = stairs(2, recall=recall), Listener(lambda prompt: reply)
    agent, state = TextAgent(game, listener, memory="notes"), at(game, covered=ALL, roll=1)
    for first in (True, False):
        mask = np.isin(range(game.num_actions), state.legal_actions())
        (action,) = agent.act(state.observation(0)[None], mask[None], [0], [first])
        for number in (action, 0, 3, 0):
            state.apply(number)
    assert ("You moved lane" in listener.prompts[-1]) == is_told
    assert ("will not be reminded" in listener.prompts[-1]) == (recall == "rivals_only")
