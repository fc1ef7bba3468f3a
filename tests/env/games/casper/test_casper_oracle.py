"""The engine's quick plan search against a slow one that lists every plan from the rule text."""

import random
from collections import Counter

import pytest

import ghostgames_env as gg
from casper_helpers import H, S, spin
from helpers import played

pytestmark = pytest.mark.boundscheck


def place(discs, seat, progress):
    side = 2 * seat if len(discs) == 2 else seat
    return (17 * side + progress) % 68 if 0 <= progress <= 63 else (seat, progress)


def standing(discs, spot):
    return [
        (seat, disc)
        for seat, own in enumerate(discs)
        for disc, progress in enumerate(own)
        if progress not in (S, H) and place(discs, seat, progress) == spot
    ]


def move(discs, seat, disc, amount):
    """The discs after one move, or None if it is illegal."""
    origin = discs[seat][disc]
    target = 0 if origin == S else origin + amount
    if target > H or (origin == S and amount != 5):
        return None
    for progress in range(origin + 1, target + 1):
        there = standing(discs, place(discs, seat, progress))
        if len(there) == 2 and there[0][0] == there[1][0]:
            return None
    after = [list(own) for own in discs]
    if origin == S or (target <= 63 and target % 17 not in (0, 7, 12)):
        for rival, captured in there:
            if rival != seat:
                after[rival][captured] = S
    after[seat][disc] = target
    return after if len(standing(after, place(discs, seat, target))) <= 2 else None


def sequences(discs, seat, moves):
    """Every way to play these (kind, amount) in order, as (actions, discs after)."""
    if not moves:
        return [((), discs)]
    (kind, amount), found = moves[0], []
    for disc in range(4):
        if after := move(discs, seat, disc, amount):
            found += [((4 * kind + disc, *a), end) for a, end in sequences(after, seat, moves[1:])]
    return found


def plans(discs, seat, low, high, strict):
    def ways(*moves):
        return sequences(discs, seat, moves)

    def by_different_discs(*moves):
        return [(actions, end) for actions, end in ways(*moves) if len(set(actions)) == len(moves)]

    own = discs[seat]
    if low != high:
        found = ways((0, low), (1, high)) + ways((1, high), (0, low)) + ways((2, low + high))
    else:
        found = by_different_discs((1, 2 * low), (1, 2 * low)) + ways((2, 4 * low))
        if low == 5 and S in own:
            found += [(a, end) for a, end in ways((0, 5), (0, 5)) if S in (own[a[0]], own[a[1]])]
        else:
            found += by_different_discs(*[(0, low)] * 4)
    if not found and not strict and min(own) > 63:
        found = ways((0, low)) + (ways((1, high)) if low != high else [])
    return dict(found)


def crowded_discs(rng, players, mover):
    """Discs packed into a short stretch of the mover's way, where they get in each other's way."""
    centre = rng.choice([0, 3, 12, 17, 34, 48, 60, 64, 68])
    discs = [[S] * 4 for _ in range(players)]
    for seat in rng.sample(range(players), players):
        for disc in range(4):
            near = {place(discs, mover, centre + rng.randint(-5, 8)) for _ in range(2)}
            spots = [p for p in range(H) if place(discs, seat, p) in near]
            progress = rng.choice([*spots * 5, rng.choice([S, H if disc or seat == mover else S])])
            there = standing(discs, place(discs, seat, progress))
            mixable = 0 <= progress <= 63 and progress % 17 in (0, 7, 12)
            if not there or (len(there) == 1 and (there[0][0] == seat or mixable)):
                discs[seat][disc] = progress
    return discs


def check_spin(state, all_plans, start, so_far=()):
    """Follows every legal action, and returns how many plans it saw to their end."""
    if so_far in all_plans:
        end, seat = all_plans[so_far], start["mover"]
        assert state.position()["discs"] == end
        captured = any(now != start["discs"][n] for n, now in enumerate(end) if n != seat)
        bonuses = [12 + disc for disc in range(4) if captured and move(end, seat, disc, 20)]
        assert state.legal_actions() == bonuses
        return 1
    expected = sorted({plan[len(so_far)] for plan in all_plans if plan[: len(so_far)] == so_far})
    assert state.legal_actions() == expected, (start, state.history)
    return sum(
        check_spin(played(state.clone(), a), all_plans, start, (*so_far, a)) for a in expected
    )


@pytest.mark.slow
@pytest.mark.parametrize(("players", "strict"), [(2, False), (2, True), (3, False), (4, False)])
def test_legal_actions_and_their_results_equal_the_list_of_all_plans(players, strict):
    rng, seen = random.Random(players + strict), Counter()
    game = gg.load("casper", players=players, strict_finish=strict)
    for _ in range(900):
        mover = rng.randrange(players)
        start = {"discs": crowded_discs(rng, players, mover), "mover": mover}
        if min(start["discs"][mover]) == H:
            continue
        number = rng.randint(1, 6)
        for numbers in ((number, number), (5, 5), sorted(rng.sample(range(1, 7), 2))):
            all_plans = plans(start["discs"], mover, *numbers, strict)
            state = played(game.state_from(start), spin(*numbers))
            assert check_spin(state, all_plans, start) == len(all_plans)
            seen.update({len(plan) for plan in all_plans} or {0})
    assert min(seen[length] for length in (0, 1, 2, 4)) > 50
