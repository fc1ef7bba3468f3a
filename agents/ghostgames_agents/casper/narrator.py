"""A Casper observation in words."""

from ghostgames_agents.casper.view import OBSERVER, is_seated, progress_seen, scaled, zone_seen
from ghostgames_agents.text.narrator import Narrator, Turn, player_name, register_narrator
from ghostgames_env.games.casper import observation as seen
from ghostgames_env.games.casper.board import (
    BONUS,
    DISCS,
    HOME,
    MAX_BONUSES,
    MAX_SPINS_COUNTED,
    OWN_STAR,
    SIDE_LENGTH,
    SIDES,
    SPIN_KINDS,
    START,
    TRACK_LENGTH,
    CasperState,
    is_star,
    square_of,
)
from ghostgames_env.games.casper.moves import destination
from ghostgames_env.games.casper.plans import amount_of
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils.types import Bools, Floats

# By seat and disc: its progress, or None if it is unseen.
_Discs = list[list[int | None]]


class CasperNarrator(Narrator):
    def legend(self) -> str:
        stars = ", ".join(str(square) for square in range(TRACK_LENGTH) if is_star(square))
        return (
            f"The track is a ring of squares 0 to {TRACK_LENGTH - 1}, with stars on {stars}. You "
            f"enter on square 0, and leave for your home path after square {OWN_STAR}. Rival 1 "
            "plays after you. Each player's discs are numbered from 0."
        )

    def board(self, observation: Floats) -> list[str]:
        lines, sides = [], _sides(observation)
        for seat, (side, discs) in enumerate(zip(sides, _discs(observation), strict=True)):
            places = "; ".join(f"disc {n} {_place(side, at)}" for n, at in enumerate(discs))
            entry = f" (enters on square {SIDE_LENGTH * side})" * bool(seat)
            lines.append(f"{player_name(seat).capitalize()}{entry}: {places}.")
        spin = self._spin(observation)
        if spin.lower:
            lines.append(f"You spun {spin.lower} and {spin.higher}.")
        offers = [
            f"{left} x {amount_of(spin, kind)}"
            for kind in range(SPIN_KINDS)
            if (left := scaled(observation, seen.MOVES_LEFT + kind, seen.MOVES_SCALE))
        ]
        counts = {
            "Moves that the spin still offers": ", ".join(offers),
            "Bonuses due": scaled(observation, seen.BONUSES, MAX_BONUSES),
            "Doubles in this turn": scaled(observation, seen.DOUBLES, seen.DOUBLES_SCALE),
        }
        return lines + [f"{what}: {count}." for what, count in counts.items() if count]

    def moves(self, observation: Floats, mask: Bools) -> dict[int, str]:
        return {a: f"move {self._move(observation, a)[0]}" for a in mask.nonzero()[0].tolist()}

    def events(self, last: Turn | None, observation: Floats) -> list[str]:
        """A seat is shown no rival's move, only how the board has changed."""
        lines, sides = [], _sides(observation)
        before: _Discs = [[START] * DISCS for _ in sides]
        if last is not None:
            before = _discs(last.observation)
            words, before[OBSERVER][last.action % DISCS] = self._move(last.observation, last.action)
            lines.append(f"You moved {words}.")
        for seat, (side, discs) in enumerate(zip(sides, _discs(observation), strict=True)):
            news = [
                f"disc {disc} is now {_place(side, at)}"
                for disc, at in enumerate(discs)
                if at != before[seat][disc]
            ]
            since = seen.SPINS_SINCE + side - 1
            if seat and (spins := int(scaled(observation, since, MAX_SPINS_COUNTED))):
                count = f"{spins}{' or more' * (spins == MAX_SPINS_COUNTED)}"
                news.insert(0, f"{count} spin{'s' * (spins > 1)}")
            if news:
                lines.append(f"{player_name(seat).capitalize()}: {'; '.join(news)}.")
        return lines

    def _spin(self, observation: Floats) -> CasperState:
        """A state that holds nothing but the observer's spin."""
        state: CasperState = simulator_of(self.game).blank.copy()[0]
        lower, higher = observation[seen.LAYOUT.slices["spin"]].reshape(2, -1)
        if lower.any():
            state.lower, state.higher = int(lower.argmax()) + 1, int(higher.argmax()) + 1
        return state

    def _move(self, observation: Floats, action: int) -> tuple[str, int]:
        """In words, and where it takes the disc."""
        kind, disc = divmod(action, DISCS)
        amount = int(amount_of(self._spin(observation), kind))
        end = destination(progress_seen(observation, OBSERVER, disc), amount)
        by = f"{'a bonus of ' * (kind == BONUS)}{amount}"
        return f"disc {disc} by {by}, so that it is {_place(OBSERVER, end)}", end


def _sides(observation: Floats) -> list[int]:
    """By seat, counted from the observer's."""
    return [side for side in range(SIDES) if is_seated(observation, side)]


def _discs(observation: Floats) -> _Discs:
    def progress(side: int, disc: int) -> int | None:
        is_unseen = zone_seen(observation, side, disc, seen.UNSEEN)
        return None if is_unseen else progress_seen(observation, side, disc)

    return [[progress(side, disc) for disc in range(DISCS)] for side in _sides(observation)]


def _place(side: int, progress: int | None) -> str:
    if progress is None:
        return "unseen"
    if progress in (START, HOME):
        return "in start" if progress == START else "Home"
    if progress > OWN_STAR:
        return f"on the home path, {HOME - progress} from Home"
    square = square_of(side, progress)
    return f"on {'star' if is_star(square) else 'square'} {square}"


register_narrator("casper-v0", CasperNarrator)
