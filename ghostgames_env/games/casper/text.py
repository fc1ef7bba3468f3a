"""The board as text, and moves in words."""

from ghostgames_env.engine import (
    CHANCE,
    DRAW_FIRST_PLAYER,
    NOBODY,
    TERMINAL,
    Options,
    Text,
    art,
    has_bit,
    headline,
    legal_list,
)
from ghostgames_env.games.casper import narration
from ghostgames_env.games.casper.board import (
    BONUS,
    DISCS,
    FULL_SIGHT,
    HOME,
    OWN_STAR,
    SIDES,
    SPIN_KINDS,
    START,
    TRACK_LENGTH,
    CasperState,
    is_star,
    spin_numbers,
)
from ghostgames_env.games.casper.cells import TIP, TRACK_CELLS, cell_of
from ghostgames_env.games.casper.how_to_play import how_to_play
from ghostgames_env.games.casper.moves import destination
from ghostgames_env.games.casper.observation import sees_disc, sees_spin
from ghostgames_env.games.casper.plans import amount_of


class CasperText(Text[CasperState]):
    def describe(self, state: CasperState, number: int) -> str:
        if state.player == CHANCE:
            if state.event == DRAW_FIRST_PLAYER:
                return f"seat {number} starts"
            outer, inner = spin_numbers(number)
            return f"seat {state.mover} spins {outer} and {inner}"
        kind, disc = divmod(number, DISCS)
        origin, amount = int(state.discs[state.mover, disc]), int(amount_of(state, kind))
        return (
            f"seat {state.mover} moves disc {disc} by {'a bonus of ' * (kind == BONUS)}{amount}, "
            f"from {_place_text(origin)} to {_place_text(destination(origin, amount))}"
        )

    def board(self, state: CasperState, seat: int | None) -> str:
        viewer = NOBODY if seat is None else seat
        standing: dict[tuple[int, int], str] = {}
        legend = []
        for owner in range(state.players):
            for disc, progress in enumerate(state.discs[owner].tolist()):
                if progress not in (START, HOME) and sees_disc(state, viewer, owner, disc):
                    cell = cell_of(int(state.sides[owner]), progress)
                    # A lone disc shows its number; two discs show their colours.
                    other = standing.get(cell)
                    standing[cell] = (
                        other[0] + art.LETTERS[owner] if other else narration.disc_name(owner, disc)
                    )
            legend.append(f"{art.LETTERS[owner]} = {_discs_text(state, viewer, owner)}")
        spin = "".join(f"; {note}" for note in spin_notes(state)) * sees_spin(state, viewer)
        notes = [] if seat is None else _seat_notes(state, seat)
        return "\n".join([headline(state) + spin, *_board(standing), *legend, *notes])

    def rules(self, options: Options) -> list[str]:
        return how_to_play(options)

    def perceive(
        self, before: CasperState, number: int, after: CasperState, seat: int
    ) -> list[str]:
        """With limited sight, a seat counts its rivals' spins, and looks only on its own turns."""
        if before.sight[seat] == FULL_SIGHT:
            return [self.describe(before, number)]
        lines = []
        if before.mover in (seat, NOBODY):
            lines.append(self.describe(before, number))
        elif before.player == CHANCE:
            lines.append(f"seat {before.mover} spins")
        if self.is_looking(before, after, seat):
            lines.append(
                "; ".join(_discs_text(after, seat, owner) for owner in range(after.players))
            )
        return lines

    def colours(self, state: CasperState) -> range:
        return range(state.players)

    def narrate(
        self, before: CasperState, number: int, after: CasperState, viewer: int, you: int = NOBODY
    ) -> str:
        return narration.narrate(before, number, after, viewer, self.voice(before, you))

    def prompt(self, state: CasperState) -> str:
        return narration.prompt(state)

    def label(self, state: CasperState, action: int, viewer: int) -> str:
        return narration.label(state, action, viewer)

    def is_looking(self, before: CasperState, after: CasperState, seat: int) -> bool:
        """With limited sight, watching a rival move by move would give away its spin."""
        if before.sight[seat] == FULL_SIGHT or after.player == TERMINAL:
            return True
        return (
            bool(before.mover != after.mover)
            if seat == NOBODY
            else seat in (before.mover, after.mover)
        )

    def news(self, last_seen: CasperState, now: CasperState, viewer: int, you: int = NOBODY) -> str:
        return narration.news(last_seen, now, viewer, self.voice(now, you))

    def hides_steps(self, state: CasperState) -> bool:
        return bool(state.sight[0] != FULL_SIGHT)


def _place_text(progress: int) -> str:
    return {START: "start", HOME: "Home"}.get(progress, str(progress))


def _discs_text(state: CasperState, viewer: int, owner: int) -> str:
    places = (
        _place_text(progress) if sees_disc(state, viewer, owner, disc) else "unseen"
        for disc, progress in enumerate(state.discs[owner].tolist())
    )
    return f"seat {owner}: {', '.join(places)}"


def _seat_notes(state: CasperState, seat: int) -> list[str]:
    """What a seat's observation holds, beyond what the spectators are shown."""
    counts = enumerate(state.spins_since[seat, : state.players].tolist())
    notes = {
        f"spins since seat {seat} last moved": [f"{n} by seat {rival}" for rival, n in counts if n]
    }
    if sees_spin(state, seat):
        playable = {action // DISCS for action in legal_list(state)}
        waiting = (k for k in range(SPIN_KINDS) if state.moves_left[k] and k not in playable)
        notes["in the spin, but not playable now"] = [_offer(state, kind) for kind in waiting]
        moved = (disc for disc in range(DISCS) if has_bit(state.moved, disc))
        notes["moved on these doubles"] = [narration.disc_name(state.mover, d) for d in moved]
        notes["due"] = ["a plain five must enter a disc"] * bool(state.entry_due)
    return [f"{topic}: {', '.join(facts)}" for topic, facts in notes.items() if facts]


def _offer(state: CasperState, kind: int) -> str:
    return f"{state.moves_left[kind]} x {amount_of(state, kind)}"


def _board(standing: dict[tuple[int, int], str]) -> list[str]:
    marks = {(0, 0): "H"}
    for square in range(TRACK_LENGTH):
        marks[TRACK_CELLS[square]] = "*" if is_star(square) else "."
    for side in range(SIDES):
        marks |= {cell_of(side, progress): ":" for progress in range(OWN_STAR + 1, HOME)}
    marks |= standing
    span = range(-TIP, TIP + 1)
    return ["".join(f"{marks.get((x, y), ''):3}" for x in span).rstrip() for y in span]


def spin_notes(state: CasperState) -> list[str]:
    parts = []
    if state.lower:
        parts.append(f"spun {state.lower} and {state.higher}")
        kinds = sorted({action // DISCS for action in legal_list(state)} - {BONUS})
        if kinds:
            parts.append(f"can play: {', '.join(_offer(state, kind) for kind in kinds)}")
    if state.bonuses:
        parts.append(f"bonuses due: {state.bonuses}")
    if state.doubles:
        parts.append(f"doubles so far: {state.doubles}")
    return parts
