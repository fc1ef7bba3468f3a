"""A Spooky Stairs observation in words."""

import numpy as np

from ghostgames_agents.spooky_stairs.beliefs import events as seen
from ghostgames_agents.spooky_stairs.beliefs.events import NONE, SELF, Board, LogEntry
from ghostgames_agents.text.narrator import Narrator, Turn, player_name, register_narrator
from ghostgames_env.games.spooky_stairs.board import COVER, FEINT, GHOST, MOVE, SWAP, SWAP_DISKS
from ghostgames_env.games.spooky_stairs.observation import HANDLED, NEUTRAL
from ghostgames_env.render import art
from ghostgames_env.utils.types import Bools, Floats, Ints

# By kind: as a move that is offered, and as one that was played.
_PHRASES = {
    MOVE: ("move lane {one} up by {number}", "moved lane {one} up by {number}"),
    COVER: ("cover {figure} in lane {one}", "covered {figure} in lane {one}"),
    SWAP: ("swap the ghosts in {lanes}", "swapped the ghosts in {lanes}"),
    SWAP_DISKS: ("swap the disks of {players}", "swapped the disks of {players}"),
    FEINT: ("feint with the ghosts in {lanes}", "feinted with the ghosts in {lanes}"),
    HANDLED: ("", "swapped or feinted with the ghosts in {lanes}"),
}
_OFFERED, _PLAYED = range(2)


class StairsNarrator(Narrator):
    def legend(self) -> str:
        return "You start with disk A. Rival 1 plays after you, and starts with disk B." + (
            " The other rivals follow in order." * (self.game.players > 2)
        )

    def board(self, observation: Floats) -> list[str]:
        view, top = observation[None], self.game.options["steps"] - 1
        steps, disks = (array[0].tolist() for array in self._board_seen(view))
        colours, places = seen.codes_in(view, "colours")[0], seen.codes_in(view, "places")[0]
        lines = []
        for lane in range(self.game.options["ghosts"]):
            piece = "a ghost" if colours[lane] == NONE else _figure(colours[lane])
            where = "at the top" if steps[lane] == top else f"on step {steps[lane]}"
            is_bare = colours[lane] != NONE and steps[lane] < top
            lines.append(f"Lane {lane}: {piece}{', bare,' * bool(is_bare)} {where}.")
        holders = [f"{art.LETTERS[disk]} for {player_name(s)}" for s, disk in enumerate(disks)]
        lines.append(f"Disks: {', '.join(holders)}.")
        lines += [
            f"Place {p + 1} went to {player_name(s)}." for s, p in enumerate(places) if p >= 0
        ]
        roll = seen.codes_in(view, "roll")[0] + 1
        return [*lines, f"You rolled {'a ghost' if roll == GHOST else roll}."]

    def moves(self, observation: Floats, mask: Bools) -> dict[int, str]:
        actions = np.flatnonzero(mask)
        entries = _own_entries(observation, actions)
        return {int(a): _phrase(entries, row, _OFFERED) for row, a in enumerate(actions)}

    def events(self, last: Turn | None, observation: Floats) -> list[str]:
        """The observation's log, after the seat's last action if the log leaves that out."""
        log = seen.log_entries(observation[None], self.game.players)
        if last and not (log and log[0].actor[0] == SELF):
            log.insert(0, _own_entries(last.observation, np.array([last.action])))
        return [f"{player_name(e.actor[0]).capitalize()} {_phrase(e, 0, _PLAYED)}." for e in log]

    def _board_seen(self, view: Floats) -> Board:
        return seen.board_seen(view, self.game.players, self.game.options["steps"] - 1)


def _own_entries(observation: Floats, actions: Ints) -> LogEntry:
    entries = seen.own_entries(observation[None], actions)
    return entries._replace(colour=seen.codes_in(observation[None], "colours")[0, entries.one])


def _figure(code: int) -> str:
    return "a neutral" if code == NEUTRAL else f"figure {art.LETTERS[code]}"


def _phrase(entries: LogEntry, row: int, tense: int) -> str:
    _, kind, one, other, number, colour = (int(column[row]) for column in entries)
    return _PHRASES[kind][tense].format(
        one=one,
        number=number,
        figure=_figure(colour),
        lanes=f"lanes {one} and {other}",
        players=f"{player_name(one)} and {player_name(other)}",
    )


register_narrator("spooky_stairs-v0", StairsNarrator)
