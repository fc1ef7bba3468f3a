"""The errors whose message is meant for the user."""


class GhostGamesError(Exception):
    """Something the user can put right. The command prints it without a traceback."""


class InputError(GhostGamesError, ValueError):
    """A value that is not allowed. Nothing was changed."""


class PlayError(GhostGamesError, RuntimeError):
    """Play cannot go on: a reset is due, an agent failed, or no game reaches a decision."""


class MissingExtraError(GhostGamesError, ImportError):
    """An optional dependency is not installed."""


class IllegalActionError(InputError):
    """The caller's own action is not legal. An agent's is a plain InputError with its name."""


class UnknownPastWarning(UserWarning):
    """An agent with a memory has joined a game part-way, and cannot know what it has missed."""
