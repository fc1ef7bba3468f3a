"""The baselines, and the ways to name an agent."""

import re

import gymnasium
import numpy as np
import pytest

import ghostgames_env as gg
import spooky_helpers as stairs
from casper_helpers import WAITING, H, S, spun
from ghostgames_agents import load
from helpers import GYM_IDS, Recorder, first_legal, pettingzoo_module, plain_match, sample
from user_agents import Picky

BASELINES = [
    ("spooky_stairs", "random"),
    ("spooky_stairs", "greedy"),
    ("spooky_stairs", "forgetful:miss=0.3"),
    ("spooky_stairs", "optimal"),
    ("spooky_stairs", "reader"),
    ("spooky_stairs", "bluffer"),
    ("casper", "tracker"),
    ("casper", "random"),
    ("casper", "runner"),
    ("casper", "heuristic"),
    ("spooky_stairs", "recurrent"),
    ("spooky_stairs", "balanced"),
    ("casper", "expectimax"),
    ("casper", "value"),
]
SECRET = {"secret_swaps": True}
HIDDEN = {"bluffer": SECRET, "balanced": SECRET, "tracker": {"sight": 3}, "value": {"sight": 3}}
every_baseline = pytest.mark.parametrize(("name", "agent"), BASELINES)


def choice(agent, state):
    mask = np.isin(range(state.game.num_actions), state.legal_actions())
    observation = state.observation(state.current_player)
    return load(agent, state.game).act(observation[None], mask[None], [0], [True])[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "agents", "target"),
    [
        ("spooky_stairs", ["greedy", "random"], 0.96),
        ("casper", ["heuristic", "random"], 0.93),
        ("casper", ["heuristic", "random", "random", "random"], 0.84),
    ],
)
def test_baselines_reach_their_targets(name, agents, target):
    assert plain_match(name, agents, games=4000, seed=11)["agents"][0]["ci95"][0] > target


@pytest.mark.boundscheck
@pytest.mark.parametrize("players", [2, 3, 4])
def test_greedy_always_climbs_with_its_own_ghost(players):
    game = gg.load("spooky_stairs", players=players, disk_swap=True, play_on=True)
    batch, greedy, rng = game.batch(64), load("greedy", game), np.random.default_rng(0)
    greedy.start(64 * players, 0)
    step, rows, hidden_moves = batch.reset(), np.arange(64), 0
    for _ in range(300):
        slots = rows * players + step.seat
        actions = greedy.act(step.observation, step.action_mask, slots, step.first)
        owners = batch.truth()[:, game.truth_layout["owners"]].reshape(64, 4, 5).argmax(axis=2)
        moves = actions < 4
        assert (owners[rows[moves], actions[moves]] == step.seat[moves]).all()
        hidden_moves += (step.action_mask[moves].sum(axis=1) > 1).sum()
        # Its advice is not taken, so that it must follow any play at all.
        step = batch.step(sample(step.action_mask, rng))
    assert hidden_moves > 5000


def test_greedy_swaps_itself_ahead():
    log = [{"seat": s, "roll": "ghost", "action": 4 + s, "colour": s} for s in range(2)]
    position = {"covered": stairs.ALL, "roll": "ghost", "log": log}
    assert choice("greedy", stairs.at(stairs.stairs(2), [3, 9, 1, 2], **position)) == stairs.SWAP
    assert (
        choice("greedy", stairs.at(stairs.stairs(2), [9, 5, 1, 2], **position)) == stairs.SWAP + 3
    )


def test_forgetful_is_greedy_at_miss_0_and_worse_the_more_it_misses():
    results = [
        plain_match("spooky_stairs", [f"forgetful:miss={miss}", "greedy"], 4000)["agents"][0]
        for miss in (0, 0.05, 0.2, 1)
    ]
    assert results[0]["win_rate"] == 0.5
    assert all(b["ci95"][1] < a["ci95"][0] for a, b in zip(results, results[1:], strict=False))  # noqa: RUF007


def test_forgetful_misses_a_swap_with_the_given_chance():
    log = [{"seat": 0, "roll": "ghost", "action": 4, "colour": 0}]
    log += [{"seat": 1, "roll": "ghost", "action": stairs.SWAP}]
    state = stairs.at(stairs.stairs(2), covered=stairs.ALL, figures=[1, 0, 2, 3], roll=1, log=log)
    agent, rows = load("forgetful:miss=0.3", state.game), 20_000
    agent.start(rows, 0)
    inputs = np.tile(state.observation(0), (rows, 1)), np.tile(np.arange(26) < 4, (rows, 1))
    actions = agent.act(*inputs, np.arange(rows), np.ones(rows, bool))
    assert np.bincount(actions) / rows == pytest.approx([0.3, 0.7], abs=0.015)


def test_runner_moves_its_leading_disc_that_can_move():
    assert choice("runner", spun((2, 5), [3, 40, 20, S])) == 9
    assert choice("runner", spun((2, 5), [3, 70, 20, H])) == 10


@pytest.mark.boundscheck
def test_heuristic_judges_the_whole_spin():
    # Only the 2 and then the 6, both with disc 1, capture on the way.
    assert choice("heuristic", spun((2, 6), [2, 37, S, S], [5, S, S, S])) == 1
    # Disc 0 stands right in front of two rivals, and the total takes it to a star.
    assert choice("heuristic", spun((1, 3), [42, 12, S, S], [5, 6, S, S])) % 4 == 0
    assert choice("heuristic", spun((2, 3), [10, S, S, S], WAITING)) in (9, 10, 11)


@pytest.mark.boundscheck
@pytest.mark.parametrize(
    ("name", "options", "agents"),
    [
        ("casper", {"players": 3, "sight": 2}, ["heuristic", "runner", "heuristic"]),
        ("casper", {"strict_finish": True, "spinner": [(5, 5), (1, 1), (2, 1)]}, ["heuristic"] * 4),
        ("casper", {"players": 3, "sight": 0, "max_turns": 60}, ["expectimax", "value", "value"]),
        ("spooky_stairs", {"play_on": True, "disk_swap": True}, ["recurrent", "selfplay"] * 2),
        ("spooky_stairs", {"players": 2, "secret_swaps": True}, ["greedy", "forgetful:miss=1"]),
        ("spooky_stairs", {"play_on": True, "disk_swap": True}, ["greedy", "forgetful"] * 2),
    ],
)
def test_baselines_play_legally_under_other_options(name, options, agents):
    result = plain_match(gg.load(name, **options), agents, games=120)
    assert sum(agent["wins"] for agent in result["agents"]) + result["truncated"] == 120


@pytest.mark.parametrize(("name", "agent"), [("spooky_stairs", "greedy"), ("casper", "heuristic")])
def test_a_baseline_wins_in_a_plain_pettingzoo_loop_and_in_gymnasium(name, agent):
    env, wins = pettingzoo_module(name).raw_env(players=2), 0
    players = {"player_0": load(agent, env.game), "player_1": load("random", env.game)}
    players["player_1"].start(2, seed=0)
    for seed in range(30):
        env.reset(seed=seed)
        for seat in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            wins += seat == "player_0" and reward == 1
            env.step(None if terminated or truncated else players[seat].choose(observation, info))
    single = gymnasium.make(GYM_IDS[name], players=2, on_illegal="raise")
    for seed in range(20):
        (observation, info), terminated = single.reset(seed=seed), False
        while not terminated:
            action = players["player_0"].choose(observation, info)
            observation, reward, terminated, _, info = single.step(action)
        wins += reward == 1
    assert wins >= 44


def test_choose_gives_an_agent_its_own_view_or_says_that_it_cannot():
    class Looking(Picky):
        def act(self, observation, mask, slot, first):
            self.remembered = observation[:, self.game.observation_layout["belief"]].any()
            return super().act(observation, mask, slot, first)

    def remembered(given, wanted):
        env = gg.spooky_stairs_v0.env(recall=given)
        env.reset()
        agent = Looking(env.game)
        agent.recall = wanted
        agent.choose(env.last()[0], env.last()[-1])
        return agent.remembered

    assert [remembered("perfect", wanted) for wanted in ("none", "perfect", None)] == [0, 1, 1]
    with pytest.raises(ValueError, match="needs an environment made with recall='perfect'"):
        remembered("none", "perfect")
    with pytest.raises(ValueError, match="info lacks 'action_mask'"):
        load("random", gg.load("casper")).choose(np.zeros(241), {})


@pytest.mark.parametrize("games", ["casper", ("casper",), ["casper-v0"]])
def test_any_agent_can_say_which_games_it_plays(games):
    agent = Recorder()
    agent.games = games
    assert load(agent, gg.load("casper")) is agent
    with pytest.raises(ValueError, match=r"plays casper(-v0)?, not spooky_stairs-v0"):
        load(agent, gg.load("spooky_stairs"))


def test_random_is_uniform_and_says_so():
    game = gg.load("casper")
    agent, mask = load("random", game), np.tile(np.isin(range(16), [1, 4, 15]), (9000, 1))
    inputs = np.zeros((9000, game.observation_size), np.float32), mask, np.arange(9000), mask[:, 1]
    agent.start(9000, 0)
    assert np.array_equal(agent.probabilities(*inputs), mask / 3)
    assert np.bincount(agent.act(*inputs)) / 9000 == pytest.approx(mask[0] / 3, abs=0.02)


@pytest.mark.boundscheck
@every_baseline
def test_nonsense_observations_still_get_a_legal_action(name, agent):
    game, rng = gg.load(name, players=2, **HIDDEN.get(agent, {})), np.random.default_rng(0)
    player = load(agent, game)
    player.start(3000, 0)
    noise = rng.random((3000, game.observation_size))
    observation = np.where(rng.random((3000, 1)) < 0.5, noise, noise < rng.random((3000, 1)) ** 3)
    mask = rng.random((3000, game.num_actions)) < 0.7
    actions = player.act(observation, mask.astype(np.int8), np.arange(3000), np.ones(3000, bool))
    assert mask[np.arange(3000), actions].all()


@every_baseline
def test_baselines_check_their_input(name, agent):
    game = gg.load(name, players=2)
    player, step = load(agent, game), game.batch(2).reset()
    good = {
        "observation": step.observation,
        "mask": step.action_mask,
        "slot": [0, 1],
        "first": step.first,
    }
    bad = [
        {"observation": step.observation[:, :-1]},
        {"observation": step.observation[0]},
        {"observation": step.observation * np.nan},
        {"observation": step.observation + 1},
        {"mask": step.action_mask[:, :-1]},
        {"mask": np.zeros_like(step.action_mask)},
    ]
    if agent not in ("random", "runner", "heuristic", "expectimax", "value"):
        bad += [{"slot": [0, 4]}, {"slot": [0, -1]}, {"first": [True]}]
    for change in bad:
        with pytest.raises(ValueError, match=next(iter(change))):
            player.act(**good | change)


def test_an_agent_can_be_named_by_its_import_path_with_settings():
    game = gg.load("casper")
    assert load("user_agents:Picky:word=a/b,numbers=[1,2]", game).settings == ("a/b", [1, 2])
    assert isinstance(load(Recorder, game), Recorder)
    step = game.batch(3).reset()
    for function in (first_legal, "helpers:first_legal"):
        actions = load(function, game).act(step.observation, step.action_mask, None, None)
        assert np.array_equal(actions, step.action_mask.argmax(axis=1))


@pytest.mark.parametrize(
    ("agent", "message"),
    [
        ("gredy", "unknown agent 'gredy'. Did you mean 'greedy'? Choose from: random, balanced"),
        ("forgetfull:miss=0.1", "Did you mean 'forgetful'?"),
        ("", "unknown agent ''"),
        ("x" * 5000, "unknown agent 'xxx"),
        ("heuristic", "plays casper-v0, not spooky_stairs-v0"),
        ("forgetful:mis=0.1", "unknown forgetful setting 'mis'. Did you mean 'miss'?"),
        ("greedy:miss=0.1", "unknown greedy setting 'miss'. There are none."),
        ("forgetful:0.1", "forgetful setting must be NAME=VALUE, not '0.1'"),
        ("forgetful:miss=2", "miss must be a number from 0 to 1, not 2"),
        ("forgetful:miss=nan", "not 'nan'"),
        ("forgetful:miss=0,miss=1", "given twice"),
        ("runs/nowhere", "no training folder or checkpoint at 'runs/nowhere'"),
        ("no_such_module:Agent", "cannot import 'no_such_module'"),
        ("helpers:Recoder", "Did you mean 'Recorder'?"),
        ("helpers:ROOT", "an agent must be"),
        ("builtins:object", "cannot build agent 'builtins:object'"),
        ("builtins:dict", "cannot build agent 'builtins:dict'"),
        ("helpers:first_legal:a=1", "takes no settings"),
        (Recorder(recall="full"), "must be 'none' or 'perfect' or 'rivals_only', not 'full'"),
        (Picky(gg.load("casper")), "was built for casper-v0"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "object",
)
def test_a_bad_agent_is_named(agent, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        load(agent, gg.load("spooky_stairs"))
