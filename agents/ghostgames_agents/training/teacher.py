"""An agent that watches the learner's seats in a view of its own, and says what it would do."""

import numpy as np

from ghostgames_env import load
from ghostgames_env.play.agent_handle import AgentHandle
from ghostgames_env.play.agent_loading import AgentLike
from ghostgames_env.play.learner import LearnerBatch
from ghostgames_env.play.views import hides_own_actions
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Ints


class Teacher:
    """Its actions are never played, so it must see the learner's in place of its own."""

    def __init__(self, agent: AgentLike, learner: LearnerBatch, seed: int) -> None:
        self._learner, game = learner, learner.game
        if hides_own_actions(game.options):
            game = load(game.id, **game.options | {"recall": "none"})
        self._handle = handle = AgentHandle(agent, game)
        self._recall = game.options.get("recall") and (handle.recall or game.options["recall"])
        if self._recall == "perfect":
            learner.keep_beliefs()
        # One that sees only its rivals is asked by `probabilities`, and then made to play along.
        self._plays_along = self._recall == "rivals_only" and hasattr(handle.agent, "probabilities")
        handle.start(len(learner.tables) * game.players, seed)

    def advise(self, played: Ints) -> Ints:
        learner, handle, rows = self._learner, self._handle, self._learner.tables.rows
        observation, mask, first = learner.view_under(self._recall)
        turn = rows * learner.game.players + learner.seats, first
        if self._plays_along:
            answer = np.argmax(
                handle.call("probabilities", observation, mask.copy(), *turn), axis=1
            )
            handle.call("act", observation, played[:, None] == np.arange(mask.shape[1]), *turn)
        else:
            answer = handle.call("act", observation, mask.copy(), *turn)
        name = f"the actions of teacher {handle.name!r}"
        advice = checks.index_array(name, answer, *mask.shape).copy()
        if not mask[rows, advice].all():
            raise InputError(f"{name} must be legal")
        return advice
