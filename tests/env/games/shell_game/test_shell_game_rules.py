import json
import random
from itertools import permutations

import numpy as np
import pytest

import ghostgames_env as gg
from dice_oracle import SeededGame
from helpers import played, sample, walk

pytestmark = pytest.mark.boundscheck
WAIT = 8
OPTION_SETS = [
    {},
    {"ghosts": 2, "swaps": 0},
    {"ghosts": 5, "swaps": (3, 40), "follow": 5},
    {"ghosts": 8, "swaps": 7, "follow": 3, "recall": "perfect"},
]
every_option_set = pytest.mark.parametrize("options", OPTION_SETS, ids=str)


def plain_game(options, history):
    """The rules without the engine: each decision's (observation, legal actions), and the pay."""
    ghosts, (swaps, line_up, *rest) = options["ghosts"], history
    *_, asked, pointed = rest
    figures = list(list(permutations(range(ghosts)))[line_up])
    pairs = sorted(((a, b) for a, b in permutations(range(ghosts), 2) if a < b), key=max)

    def grid():
        return [8 * figure + lane for lane, figure in enumerate(figures)]

    def seeing(ones):
        recalled = [80 + index for index in grid()] * (options["recall"] == "perfect")
        return sorted([*ones, *recalled])

    decisions = [(seeing(grid()), [WAIT])]
    assert len(rest) == 2 * swaps + 3
    for a, b in (pairs[number] for number in rest[1:-2:2]):
        figures[a], figures[b] = figures[b], figures[a]
        decisions.append((seeing([64 + a, 64 + b]), [WAIT]))
    decisions.append((seeing([72 + asked]), list(range(ghosts))))
    return decisions, 1 if figures[pointed] == asked else -1 / (ghosts - 1)


def seen(state):
    observation = state.observation(0)
    assert set(observation) <= {0, 1}
    return observation.nonzero()[0].tolist(), state.legal_actions()


@every_option_set
def test_random_games_agree_with_the_plain_rules(options):
    game = gg.load("shell_game", **options)
    for seed in range(5 if options.get("ghosts") == 8 else 40):
        decisions = []
        for state in walk(game, random.Random(seed)):
            decisions += [seen(state)] if state.current_player == 0 else []
        assert (decisions, *state.returns()) == plain_game(game.options, state.history)


def test_each_draw_is_uniform_over_what_the_options_allow():
    state = gg.load("shell_game", ghosts=8, swaps=(1, 10_000), follow=3).new_state()
    for outcomes, numbers in (
        (range(1, 10_001), [1]),
        (range(40_320), [40_319, WAIT]),
        (range(28), [27, WAIT]),
        (range(3), []),
    ):
        assert state.chance_outcomes() == [(outcome, 1 / len(outcomes)) for outcome in outcomes]
        played(state, *numbers)
    assert state.position()["figures"] == [7, 6, 5, 4, 3, 2, 0, 1]


def test_a_batch_meets_the_documented_dice_even_among_all_line_ups_of_eight():
    game = gg.load("shell_game", ghosts=8, swaps=(0, 2), follow=8)
    batch, rng = game.batch(12, seed=5), np.random.default_rng(0)
    twins = {row: SeededGame(game, 5, row) for row in range(12)}
    step = batch.reset()
    assert max(twin.state.history[1] for twin in twins.values()) > 2**15
    while twins:
        actions = sample(step.action_mask, rng)
        for row, twin in twins.items():
            assert np.array_equal(step.observation[row], twin.state.observation(0))
            twin.play(actions[row])
        step = batch.step(actions)
        assert all(step.rewards[row, 0] == twin.state.returns()[0] for row, twin in twins.items())
        twins = {row: twin for row, twin in twins.items() if not twin.over}


def test_no_view_tells_a_count_an_earlier_swap_or_an_action():
    """Whatever came before, and whatever is to come, the same step looks the same."""
    views = {}
    for seed in range(60):
        for state in walk(gg.load("shell_game", ghosts=3, follow=2), random.Random(seed)):
            position = state.position()
            if position["swapped"] or position["asked"] is not None or position["covered"]:
                now = str(position["swapped"]), position["asked"]
            else:
                now = str(position["figures"])
            views.setdefault(now, set()).add(state.observation(0).tobytes())
            if state.current_player == 0:
                shown = state.to_text(0), state.to_svg(0), *state.legal_actions()
                views.setdefault((now, "in words"), set()).add(shown)
    assert len(views) == 2 * (6 + 3 + 2) + 2
    assert all(len(alike) == 1 for alike in views.values())


def test_without_a_memory_every_answer_is_right_exactly_once_in_ghosts_tries():
    game = gg.load("shell_game", ghosts=4, swaps=2)
    for lane in range(4):
        games = (played(game.new_state(), 2, n, WAIT, 1, WAIT, 4, WAIT, 0, lane) for n in range(24))
        assert sorted(state.returns()[0] for state in games) == [-1 / 3] * 18 + [1] * 6


def test_the_longest_game_ends_by_its_rules():
    playouts = gg.load("shell_game", swaps=10_000).playouts(3)
    assert (playouts.decisions.tolist(), playouts.truncated.any()) == ([10_002] * 3, False)


@every_option_set
def test_every_state_comes_back_from_its_position(options):
    game, twin = gg.load("shell_game", **options), None
    assert (game.observation_size, game.num_actions, game.players) == (144, 9, 1)
    for state in walk(game, random.Random(0)):
        if twin:
            assert played(twin, state.history[-1]).position() == state.position()
        twin = game.state_from(json.loads(json.dumps(state.position())))
        assert (twin.position(), seen(twin)) == (state.position(), seen(state))
        assert (twin.returns(), str(twin)) == (state.returns(), str(state))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"figures": [0, 1, 2, 2]}, "4 different numbers"),
        ({"figures": [0, 1, 2, 4]}, "from 0 to 3"),
        ({"swaps_left": 17}, "from 0 to 16"),
        ({"swaps_left": None}, "needs 'swaps_left'"),
        ({"turns": 16}, "swaps_left must be"),
        ({"asked": 0}, "swaps_left must be"),
        ({"swapped": [1, 1]}, "2 different numbers"),
        ({"swapped": [0, 1], "covered": True}, "at most one"),
        ({"pointed": 1}, "needs 'asked'"),
        ({"swaps_left": 0, "asked": 0, "pointed": 8}, "pointed must be"),
    ],
)
def test_an_impossible_position_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        gg.load("shell_game").state_from({"figures": [0, 1, 2, 3], "swaps_left": 2} | change)


@pytest.mark.parametrize(
    "options",
    [
        *({"ghosts": ghosts} for ghosts in (1, 9)),
        *({"swaps": swaps} for swaps in (-1, 10_001, (3, 2), (1, 2, 3), (0, 10_001), 2.0, None)),
        *({"follow": follow} for follow in (0, 5)),
        *({"recall": recall} for recall in ("rivals_only", ["none"])),
        *({name: 1} for name in ("players", "first_player", "max_turns")),
    ],
    ids=str,
)
def test_an_option_that_the_game_lacks_is_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        gg.load("shell_game", **options)
