"""Positions that are refused, and that no position can break the engine."""

import random
import re

import pytest

import ghostgames_env as gg
from casper_helpers import WAITING, H, S
from helpers import OPTION_SETS, random_number, walk

pytestmark = pytest.mark.boundscheck
CASPER = {"discs": [[1, S, S, S], WAITING], "mover": 0}
STAIRS = {"steps": [0] * 4, "covered": [True] * 4, "figures": [0, 1, 2, 3], "mover": 0}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"disks": 1}, "unknown position key 'disks'. Did you mean 'discs'?"),
        ({"game": "spooky_stairs-v0"}, "game must be 'casper-v0'"),
        ({"mover": 2}, "mover must be a whole number from 0 to 1, not 2"),
        ({"turns": 2001}, "from 0 to 2,000, not 2001"),
        ({"discs": [WAITING]}, "discs must be a list of 2 items"),
        ({"discs": [[72, S, S, S], WAITING]}, "discs[0][0] must be a whole number from -1 to 71"),
        ({"discs": [[3, 3, 3, S], WAITING]}, "3 discs on square 3"),
        ({"discs": [[66, 66, 66, S], WAITING]}, "3 discs on progress 66 of seat 0"),
        ({"discs": [[41, 41, S, S], [7, S, S, S]]}, "3 discs on square 41"),
        ({"discs": [[37, S, S, S], [3, S, S, S]]}, "share square 37, which is no star"),
        ({"discs": [[H] * 4, [H] * 4]}, "play went on after seat 0 had won"),
        ({"discs": [WAITING, WAITING], "spin": [4, 6]}, "no legal action with spin [4, 6]"),
        ({"spin": [0, 6]}, "spin[0] must be a whole number from 1 to 6"),
        ({"spin": [1, 2], "mover": None}, "needs a 'mover'"),
        ({"spin": [1, 2], "moves_left": [3, 0, 0]}, "no spin is played like"),
        ({"spin": [1, 1], "moves_left": [3, 0, 0]}, "no spin is played like"),
        ({"spin": [1, 2], "moves_left": [1, 0, 0], "entry_due": True}, "no spin is played like"),
        ({"spin": [1, 2], "moves_left": [0, 0, 0], "bonuses": 5}, "from 0 to 4, not 5"),
        ({"bonuses": 1}, "need a spin that is partly played"),
        ({"doubles": 3}, "doubles must be a whole number from 0 to 2"),
    ],
)
def test_an_impossible_casper_position_is_refused(change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        gg.load("casper", players=2).state_from(CASPER | change)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"steps": [0, 0, 0, 22]}, "steps[3] must be a whole number from 0 to 21, not 22"),
        ({"figures": [0, 1, 1, 3]}, "the colours 0 to 3, each once"),
        ({"disks": [0, 0]}, "the colours 0 to 1, each once"),
        ({"disks": [0, 2]}, "disks[1] must be a whole number from 0 to 1"),
        ({"covered": [True, True, False, True]}, "lane 2 holds a neutral, so it must be covered"),
        ({"figures": None}, "play has begun"),
        ({"steps": [21, 21, 0, 0]}, "seats [0, 1] are at the top"),
        ({"steps": [21, 0, 0, 0], "places": []}, "places must be the seats at the top, [0]"),
        ({"steps": [21, 0, 0, 0], "roll": 1}, "the game is over"),
        ({"roll": 5}, "roll must be 1 to 4, 'ghost' or None, not 5"),
        ({"roll": 1, "mover": None}, "needs a 'mover'"),
        ({"log": [{"seat": 0, "roll": "ghost", "action": 19}]}, "never legal"),
        ({"log": [{"seat": 0, "roll": "ghost", "action": 4}]}, "log[0] colour must be"),
        ({"log": [{"seat": 0}]}, "log[0] lacks 'roll'"),
        ({"beliefs": [[0] * 23 + [1], None]}, "allow the true line-up"),
        ({"beliefs": [[1] * 24, None]}, "must add up to 1"),
    ],
)
def test_an_impossible_spooky_stairs_position_is_refused(change, message):
    game = gg.load("spooky_stairs", players=2, secret_swaps=True, recall="perfect")
    with pytest.raises(ValueError, match=re.escape(message)):
        game.state_from(STAIRS | change)


@pytest.mark.parametrize("position", [None, [], "discs", {}])
def test_what_is_no_position_is_refused(position):
    with pytest.raises(ValueError, match="'discs'"):
        gg.load("casper").state_from(position)


def test_a_position_without_a_mover_starts_as_a_new_game_does():
    position = {"discs": CASPER["discs"]}
    assert len(gg.load("casper", players=2).state_from(position).chance_outcomes()) == 2
    assert (
        gg.load("casper", players=2, first_player=1).state_from(position).position()["mover"] == 1
    )


def mangled(value, rng):
    if isinstance(value, dict) and value and rng.random() < 0.95:
        key = rng.choice(sorted(value))
        return value | {key: mangled(value[key], rng)}
    if isinstance(value, list) and value and rng.random() < 0.9:
        index = rng.randrange(len(value))
        return [*value[:index], mangled(value[index], rng), *value[index + 1 :]]
    small = [*range(-2, 6), 21, 63, 70, 71, 99]
    odd = [None, True, False, "ghost", 0.5, float("nan"), 10**400, [], [1], [5, 5], [1, 0, 0], {}]
    return rng.choice(rng.choice([small, odd]))


@pytest.mark.parametrize(("name", "options"), OPTION_SETS)
def test_a_mangled_position_is_refused_or_plays_on_soundly(name, options):
    game, rng = gg.load(name, **options), random.Random(0)
    positions, accepted = [state.position() for state in walk(game, rng)], 0
    for _ in range(500):
        try:
            state = game.state_from(mangled(rng.choice(positions), rng))
        except ValueError as error:
            assert type(error).__name__ == "InputError"  # noqa: PT017
            continue
        accepted += 1
        for _ in range(12):
            observation = state.observation(rng.randrange(game.players))
            assert 0 <= observation.min() <= observation.max() <= 1
            if state.current_player == gg.TERMINAL:
                break
            state.apply(random_number(state, rng))
        assert str(game.state_from(state.position()))
    assert 10 < accepted < 490
