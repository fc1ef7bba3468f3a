"""PettingZoo's Parallel API. The games take turns, so it ignores off-turn actions."""

from collections.abc import Mapping, Sequence
from typing import Any

from gymnasium import spaces
from pettingzoo import ParallelEnv

from ghostgames_env.adapters.attributes import Attributes
from ghostgames_env.adapters.pettingzoo.aec import AECGameEnv, Observation
from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.types import Floats

Infos = dict[str, dict[str, Any]]


class ParallelGameEnv(Attributes, ParallelEnv[str, Observation, Any]):
    """Takes the arguments of the AEC environment, and gives its observations and infos.

    Only the agent to move has a mask that is not all zero. The others observe at every step too,
    but an agent with memory needs only the observations of its own turns.
    """

    def __init__(self, game: Game | str, **arguments: Any) -> None:
        self._turns = turns = AECGameEnv(game, **arguments)
        self.game, simulator = turns.game, simulator_of(turns.game)
        if simulator.ruleset.text.hides_steps(simulator.blank[0]):
            raise InputError(
                f"in {self.game!r} the number of a rival's decisions is a secret, and the parallel "
                "API would give everyone a step for each; use env(), the AEC environment"
            )
        self.metadata = turns.metadata
        self._renderer, self._illegal_actions = turns._renderer, turns._illegal_actions
        self.possible_agents = turns.possible_agents
        self.observation_spaces = turns.observation_spaces
        self.action_spaces = turns.action_spaces
        self.state_space = turns.state_space
        self.agents = []
        self._fix_arguments(self.game)

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        return self._turns.observation_space(agent)

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self._turns.action_space(agent)

    @property
    def redealt(self) -> int:
        """How many games ended before anyone had a decision, and were passed over."""
        return self._turns.redealt

    def reset(
        self, seed: int | None = None, options: Mapping[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._turns.reset(seed, options)
        self.agents = list(self.possible_agents)
        return self._observations(), self._turns.infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        turns = self._turns
        turns._require_agents()
        mover = turns.agent_selection
        turns.step(checks.mapping("actions", actions, [mover], self.agents)[mover])
        result = (
            self._observations(),
            dict(turns.rewards),
            dict(turns.terminations),
            dict(turns.truncations),
            turns.infos,
        )
        if turns.terminations[mover] or turns.truncations[mover]:
            self.agents, turns.agents = [], []
        return result

    def _observations(self) -> dict[str, Observation]:
        return {agent: self._turns.observe(agent) for agent in self.possible_agents}

    def state(self) -> Floats:
        return self._turns.state()

    def render(self) -> Any:
        return self._turns.render()

    def record(self, agents: Sequence[str] | None = None) -> GameRecord:
        return self._turns.record(agents)

    def close(self) -> None:
        self._turns.close()
