"""Faults that users of similar libraries have reported, each through every interface."""

import copy
import hashlib
import itertools
import os
import pickle
import random

import gymnasium
import numpy as np
import pytest

import ghostgames_agents
import ghostgames_env as gg
from dice_oracle import SeededGame
from drivers import ADAPTERS, LEARNERS, BatchDriver, every_adapter, every_interface, nth_legal
from helpers import GYM_IDS, ROOT, every_game, every_option_set, first_legal, run_python, walk

SHORT = {"spooky_stairs": {"steps": 9, "secret_swaps": True}, "casper": {"max_turns": 40}}


def expected_endings(game, seed, learner_seats):
    """The ends of one table's games when all play their lowest legal action."""
    for game_id in itertools.count():
        single = SeededGame(game, seed, game_id)
        while not single.over:
            single.play(single.state.legal_actions()[0])
        if single.decided & learner_seats(game_id):
            yield single.state


def endings(driver, name, options, seed=3):
    """Pairs each game's end, as the adapter reports it, with the same game played on a State."""
    game = gg.load(name, **options)
    if driver in LEARNERS:
        adapter = driver(name, opponents=first_legal, **options)
        states = expected_endings(game, seed, lambda game_id: {(seed + game_id) % game.players})
    else:
        adapter = driver(name, **options)
        states = expected_endings(game, seed, lambda _: set(range(game.players)))
    turn = adapter.reset(seed)
    while True:
        turn = adapter.step(int(turn.mask.argmax()))
        if turn.rewards:
            yield turn, next(states)


@every_interface
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("casper", {"players": 3}),
        ("spooky_stairs", {}),
        ("spooky_stairs", {"play_on": True}),
        ("spooky_stairs", {"steps": 3}),
    ],
)
def test_every_seat_is_paid_its_own_return(driver, name, options):
    paid = set()
    for turn, state in itertools.islice(
        endings(driver, name, options), 6 if name == "casper" else 40
    ):
        assert turn.rewards == pytest.approx({seat: state.returns()[seat] for seat in turn.rewards})
        paid |= turn.rewards.keys()
    assert paid == set(range(state.game.players))


@every_interface
def test_the_time_limit_is_not_the_end_and_comes_with_the_seats_own_view(driver):
    seen = set()
    options = {"players": 2, "steps": 6, "max_turns": 4}
    for turn, state in itertools.islice(endings(driver, "spooky_stairs", options), 60):
        assert (turn.terminated, turn.truncated) == (not state.truncated, state.truncated)
        for seat, observation in turn.final.items():
            assert np.array_equal(observation, state.observation(seat))
        seen.add((state.position()["turns"], state.truncated))
    assert seen >= {(4, False), (4, True)}


@every_adapter
@every_game
def test_an_illegal_move_loses_and_leaves_no_stale_turn(driver, name):
    adapter = driver(name, players=3)
    turn = adapter.play(adapter.reset(1), 3)[-1]
    with pytest.warns(UserWarning, match=r"illegal action \d+ by seat \d; the legal actions are"):
        ending = adapter.step(int(turn.mask.argmin()))
    assert (ending.terminated, ending.truncated, ending.illegal) == (True, False, True)
    assert ending.rewards == {seat: -1 if seat == turn.seat else 0.5 for seat in ending.rewards}
    assert adapter.trace(2, 60) == driver(name, players=3).trace(2, 60)


@every_adapter
@every_game
def test_an_illegal_move_can_raise_instead_and_changes_nothing(driver, name):
    adapter = driver(name, on_illegal="raise")
    turn = adapter.reset(1)
    with pytest.raises(ValueError, match="illegal action"):
        adapter.step(int(turn.mask.argmin()))
    assert [turn.trace() for turn in adapter.play(turn, 20)] == driver(name).trace(1, 20)


@every_adapter
@pytest.mark.parametrize("action", [16, -1, 0.5, 8.0, None, True, "8", [8, 8]])
def test_what_is_no_action_at_all_always_raises(driver, action):
    adapter = driver("casper")
    turn = adapter.reset(1)
    with pytest.raises(ValueError, match=r"actions? must "):
        adapter.step(action)
    assert [turn.trace() for turn in adapter.play(turn, 5)] == driver("casper").trace(1, 5)


def traces_digest():
    traces = [
        driver(name, **options, **{"opponents": ["random", rival]} if driver in LEARNERS else {})
        .trace(7, 60)
        for driver in [BatchDriver, *ADAPTERS]
        for (name, options), rival in zip(SHORT.items(), ["forgetful", "runner"], strict=True)
    ]  # fmt: skip
    return hashlib.sha256(repr(traces).encode()).hexdigest()


@pytest.mark.slow
def test_seeds_reproduce_in_another_process_under_another_hash_seed():
    code = "import sys; sys.path.append('../support')\n"
    code += "import test_faults; print(test_faults.traces_digest())"
    other = run_python(
        "-c", code, cwd=ROOT / "tests/integration", env=os.environ | {"PYTHONHASHSEED": "4321"}
    )
    assert other.stdout.strip() == traces_digest()


@every_interface
@every_game
def test_interleaved_environments_do_not_disturb_each_other(driver, name):
    one, other = driver(name, **SHORT[name]), driver(name, **SHORT[name])
    turns, noise = [one.reset(0)], other.reset(0)
    for number in range(60):
        noise = other.play(noise, 2)[-1]
        turns.append(one.step(nth_legal(turns[-1], number)))
    assert [turn.trace() for turn in turns] == driver(name, **SHORT[name]).trace(0, 60)


def test_seeds_0_and_1_share_no_tables_dice():
    game = gg.load("spooky_stairs", steps=100, first_player=0)

    def dice(seed):
        batch, rolls = game.batch(200, seed=seed), []
        step = batch.reset()
        for _ in range(24):
            rolls.append(step.observation[:, game.observation_layout["roll"]].argmax(axis=1))
            step = batch.step(batch.random_actions())
        return {table.tobytes() for table in np.transpose(rolls)}

    assert len(dice(0) | dice(1)) == 400


@every_interface
def test_later_games_differ_by_seed_and_from_each_other(driver):
    games = []
    for seed in (0, 1):
        adapter = driver("casper", players=2)
        adapter.reset(seed)
        games += [tuple(adapter.trace(None, 25)) for _ in range(3)]
    assert len(set(games)) == 6


@every_interface
@every_game
def test_options_survive_seeded_and_unseeded_resets(driver, name):
    options = {"players": 3, "first_player": 2, "max_turns": 30} | {
        "casper": {"sight": 2, "strict_finish": True, "spinner": [[5, 1], [2, 2]]},
        "spooky_stairs": {"steps": 9, "disk_swap": True, "play_on": True, "recall": "perfect"},
    }[name]
    if driver.__name__ == "ParallelDriver":
        options.pop("sight", None)  # which that API refuses
    adapter = driver(name, **options)
    for seed in (None, 1, None):
        assert any(turn.rewards for turn in adapter.play(adapter.reset(seed), 130))
        assert adapter.env.game == gg.load(name, **options)
    assert adapter.trace(5, 90) == driver(name, **options).trace(5, 90)


@every_interface
@every_game
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_made_mid_turn_goes_on_identically_and_independently(driver, name, duplicate):
    rivals = ["random", "heuristic" if name == "casper" else "forgetful"]
    adapter = driver(name, **SHORT[name], **{"opponents": rivals} if driver in LEARNERS else {})
    turn = adapter.play(adapter.reset(0), 5)[-1]
    twin = duplicate(adapter)
    original, copied = ([t.trace() for t in each.play(turn, 70)] for each in (adapter, twin))
    assert original == copied


@every_interface
@every_game
def test_kept_arrays_survive_and_writing_to_them_changes_nothing(driver, name):
    expected = driver(name, **SHORT[name]).trace(0, 60)
    keeper = driver(name, **SHORT[name])
    turns, copies = [keeper.reset(0)], []
    for number in range(60):
        turn = turns[-1]
        copies.append(turn.trace())
        action = nth_legal(turn, number)
        if number % 2:
            turn.observation[:], turn.mask[:] = 9, 0
        turns.append(keeper.step(action))
    assert copies == expected[:-1]
    assert [turn.trace() for turn in turns[::2]] == expected[::2]


def decisions(game, seed, games=3):
    rng = random.Random(seed)
    for state in itertools.chain.from_iterable(walk(game, rng) for _ in range(games)):
        if state.current_player >= 0:
            yield state


def hidden_twin(state, rng):
    """A position that differs only in what the seat to move cannot know, or None."""
    position, seat = state.position(), state.current_player
    if state.game.name == "spooky_stairs":
        ghosts = [n for n in range(4) if position["covered"][n] and position["steps"][n] < 21]
        if len(ghosts) < 2 or not all(position["covered"]):
            return None
        one, other = rng.sample(ghosts, 2)
        figures = position["figures"]
        figures[one], figures[other] = figures[other], figures[one]
        for entry in position["log"]:
            if entry["seat"] != seat and 8 <= entry["action"] < 14:
                entry["action"] += 12
        return position
    rival, disc = (seat + 1) % 4, rng.randrange(4)
    position["discs"][rival][disc] = rng.randrange(64)
    try:
        moved = state.game.state_from(position)
    except ValueError:
        return None
    zone = state.game.observation_layout["zone"]
    zones = [each.observation(seat)[zone].reshape(4, 4, 6)[1] for each in (state, moved)]
    return position if zones[0][disc, 5] and np.array_equal(*zones) else None


@pytest.mark.parametrize(
    ("name", "options", "agent"),
    [
        ("spooky_stairs", {"secret_swaps": True}, "greedy"),
        ("casper", {"sight": 3}, "heuristic"),
        ("casper", {"sight": 3}, "expectimax"),
    ],
)
def test_hidden_facts_do_not_leak(name, options, agent):
    game, rng, compared = gg.load(name, **options), random.Random(0), 0
    env = getattr(gg, f"{name}_v0").env(render_mode="ansi", **options)

    def all_that_is_shown(position):
        env.reset(seed=0, options={"position": position})
        seen, *_, info = env.last()
        choice = ghostgames_agents.load(agent, game).choose(seen, info)
        picture = game.state_from(position).to_text(info["seat"])
        return [array.tolist() for array in seen.values()], info, env.render(), picture, choice

    for state in decisions(game, 0, games=3 if name == "casper" else 12):
        twin = hidden_twin(state, rng)
        if twin and twin != state.position():
            assert all_that_is_shown(twin) == all_that_is_shown(state.position())
            compared += 1
    assert compared > 50


@every_game
def test_no_public_fact_is_missing(name):
    """Change one public fact of a position at a time: each seat's observation must change."""
    options = {"disk_swap": True, "play_on": True} if name == "spooky_stairs" else {}
    game, changed = gg.load(name, **options), set()
    for state in itertools.islice(decisions(game, 1, games=4), 0, None, 3):
        position = state.position()
        for key, value in public_changes(position):
            try:
                twin = game.state_from(position | {key: value})
            except ValueError:
                continue
            if twin.position() != position:
                changed.add(key)
                for seat in range(4):
                    assert not np.array_equal(twin.observation(seat), state.observation(seat)), key
    assert changed == {key for key, _ in public_changes(position)}


def public_changes(position):
    yield "mover", (position["mover"] + 1) % 4
    index = position["turns"] % 4
    if "discs" in position:
        discs = copy.deepcopy(position["discs"])
        discs[index][position["turns"] // 4 % 4] += 1
        yield "discs", discs
        yield "discs", [own[::-1] for own in position["discs"]]
        yield "spin", [position["spin"][0], position["spin"][1] % 6 + 1]
        yield "moves_left", [0, 1, 0]
        yield "moved", [(disc + 1) % 4 for disc in position["moved"]]
        yield "bonuses", position["bonuses"] + 1
        yield "doubles", position["doubles"] + 1
        return
    yield "steps", [step + (lane == index) for lane, step in enumerate(position["steps"])]
    yield "covered", [flag != (lane == index) for lane, flag in enumerate(position["covered"])]
    yield "disks", position["disks"][::-1]
    yield "roll", 1 if position["roll"] == "ghost" else "ghost"
    yield "places", position["places"][::-1]


def rotated_number(state, number, shift):
    """The outcome or action that does the same with every seat and colour moved on by `shift`."""
    players, position = state.game.players, state.position()
    if position["mover"] is None:
        return (number + shift) % players
    if position.get("figures", ()) is None:
        line_ups = list(itertools.permutations(range(4)))
        return line_ups.index(
            tuple((c + shift) % players if c < players else c for c in line_ups[number])
        )
    return number


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("casper", {"players": 2, "sight": 5}),
        ("casper", {"players": 4}),
        *(
            ("spooky_stairs", dict.fromkeys(["disk_swap", "play_on", "secret_swaps"], True)
             | {"players": players, "recall": "perfect"})
            for players in (2, 3, 4)
        ),
    ],
)  # fmt: skip
def test_views_rotate_with_the_seats(name, options):
    game = gg.load(name, **options)
    for shift in range(1, game.players):
        *_, end = walk(game, random.Random(shift))
        state, rotated = game.new_state(), game.new_state()
        for number in end.history:
            rotated.apply(rotated_number(state, number, shift))
            state.apply(number)
            for seat in range(game.players):
                there = rotated.observation((seat + shift) % game.players)
                np.testing.assert_allclose(state.observation(seat), there, atol=1e-6)


@every_option_set
def test_an_action_succeeds_exactly_when_its_mask_bit_is_set(name, options):
    batch = gg.load(name, **options).batch(1)
    step = batch.reset()
    for _ in range(80):
        assert step.action_mask.any()
        for action, legal in enumerate(step.action_mask[0]):
            if legal:
                copy.deepcopy(batch).step([action])
            else:
                with pytest.raises(ValueError, match="illegal action"):
                    batch.step([action])
        step = batch.step(batch.random_actions())


@pytest.mark.filterwarnings("ignore:Training and eval env are not of the same type")
@every_game
@pytest.mark.parametrize("where", ["native", "single", "subprocesses"])
@pytest.mark.slow
def test_masks_reach_training_under_an_evaluation_callback(name, where):
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.callbacks import MaskableEvalCallback
    from stable_baselines3.common.vec_env import SubprocVecEnv

    options = {"players": 2, "on_illegal": "raise", **SHORT[name]}

    def single():
        return gymnasium.make(f"ghostgames_env:{GYM_IDS[name]}", **options)

    env = {
        "native": lambda: gg.sb3.make_vec_env(name, 4, **options),
        "single": single,
        "subprocesses": lambda: SubprocVecEnv([single] * 2),
    }[where]()
    evaluation = MaskableEvalCallback(
        gg.sb3.make_vec_env(name, 3, **options), eval_freq=32, verbose=0
    )
    model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0)
    model.learn(256, callback=evaluation)
    env.close()
    assert -1 <= evaluation.last_mean_reward <= 1
    assert model.num_timesteps == 256


@every_game
@pytest.mark.parametrize("players", [2, 3, 4])
def test_every_game_under_default_rules_ends_with_a_winner(name, players):
    playouts = gg.load(name, players=players).playouts(20_000)
    assert not playouts.truncated.any()
    assert ((playouts.returns == 1).sum(axis=1) == 1).all()
