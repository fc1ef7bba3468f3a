"""PettingZoo's turn-by-turn API."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from ghostgames_env.adapters.attributes import Attributes
from ghostgames_env.adapters.common import game_for, position_in, unit_box
from ghostgames_env.adapters.rendering import Renderer, render_metadata
from ghostgames_env.api.action_log import record_of
from ghostgames_env.api.game import Game
from ghostgames_env.api.game_record import GameRecord
from ghostgames_env.play.illegal_actions import IllegalActions
from ghostgames_env.play.info import InfoSource
from ghostgames_env.render.scene import View
from ghostgames_env.simulation.chance import fresh_seed
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch, starting_state
from ghostgames_env.simulation.state_struct import NOBODY, TERMINAL
from ghostgames_env.simulation.stepper import no_decision_error
from ghostgames_env.simulation.table_step import MAX_REDEALS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.types import Floats, Structs

Observation = dict[str, Any]
_set = object.__setattr__  # on every step, the check in `Attributes` would cost too much


class AECGameEnv(Attributes, AECEnv[str, Observation, Any]):
    """Agents `player_0`... observe {"observation", "action_mask"}.

    Each info has "seat", "to_move" (a seat, or TERMINAL), "first" (the agent has not decided yet
    in this game) and "illegal_action" (it lost by one).
    """

    def __init__(
        self,
        game: Game | str,
        *,
        render_mode: str | None = None,
        render_view: View = None,
        on_illegal: str = "lose",
        **options: Any,
    ) -> None:
        self.game = game_for(AECGameEnv, game, options)
        self._renderer = Renderer(self.game, render_mode, render_view)
        self.metadata = {
            "name": self.game.id.replace("-", "_"),
            "is_parallelizable": False,
            **render_metadata(),
        }
        self.possible_agents = [f"player_{seat}" for seat in range(self.game.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.observation_spaces = {agent: self._new_space() for agent in self._seats}
        self.action_spaces = {a: spaces.Discrete(self.game.num_actions) for a in self._seats}
        self.state_space = unit_box(self.game.truth_size)
        self.agents = []
        self._illegal_actions = IllegalActions(on_illegal)
        self._tables = StateBatch(self.game, 1)
        self._tables.restart(fresh_seed())
        self._tables.logged = (0,)
        self._source = InfoSource()
        self._sizes = self.game.observation_size, self.game.num_actions
        self._ready = False
        self._fix_arguments(self.game)

    def _new_space(self) -> spaces.Dict:
        mask = spaces.Box(0, 1, (self.game.num_actions,), np.int8)
        return spaces.Dict(observation=unit_box(self.game.observation_size), action_mask=mask)

    def observation_space(self, agent: str) -> spaces.Space[Observation]:
        self._seat_of(agent)
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        self._seat_of(agent)
        return self.action_spaces[agent]

    @property
    def redealt(self) -> int:
        """How many games ended before anyone had a decision, and were passed over."""
        return self._tables.redealt

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start the next game or, with a seed, that seed's first.

        `options={"position": ...}` starts it from a position. Any other key gets a warning.
        """
        position = position_in(options)
        start = None if position is None else starting_state(self.game, position)
        if seed is not None:
            self._tables.restart(checks.seed(seed))
        self._ready = False
        self._deal(start)
        self._ready = True
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._is_first = dict.fromkeys(self.agents, True)
        self._announce(offender=NOBODY)

    def _deal(self, start: Structs | None) -> None:
        tables = self._tables
        for _ in range(MAX_REDEALS):
            tables.deal(tables.rows, tables.next_game_ids(tables.rows), start)
            if tables.states["player"][0] != TERMINAL:
                return
            tables.dice["redealt"] += 1
        raise no_decision_error(self.game, "anyone")

    def step(self, action: Any) -> None:
        self._require_agents()
        agent, tables = self.agent_selection, self._tables
        if self.terminations[agent] or self.truncations[agent]:
            if action is not None:
                raise InputError(
                    f"the game is over, so the action of {agent} must be None, "
                    f"not {checks.shown(action)}"
                )
            self._was_dead_step(action)
            return
        action = checks.integer("action", action, 0, self._sizes[1] - 1)
        if tables.states["legal"].item(0) >> action & 1:
            tables.play_alone(action)
            self._is_first[agent] = False
            self._announce(offender=NOBODY)
        else:
            self._illegal_actions.raise_or_warn(tables, 0, action)
            tables.forfeit(tables.rows)
            self._announce(offender=self._seats[agent])

    def _announce(self, offender: int) -> None:
        if self._renderer.mode == "human":
            self.render()
        states = self._tables.states
        player = states["player"].item(0)
        infos = {
            agent: {
                "seat": seat,
                "to_move": player,
                "first": self._is_first[agent],
                "illegal_action": seat == offender,
            }
            for agent, seat in self._seats.items()
        }
        _set(self, "infos", infos)
        if player != TERMINAL:
            _set(self, "agent_selection", agent := self.possible_agents[player])
            self._source.info(infos[agent])
            return
        # Rewards come only now, so there are none to clear or add up on the way.
        truncated = bool(states["truncated"][0])
        self.rewards = dict(zip(self.agents, self._tables.returns()[0].tolist(), strict=True))
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, not truncated)
        self.truncations = dict.fromkeys(self.agents, truncated)
        self.agent_selection = self.agents[0]

    def observe(self, agent: str) -> Observation:
        self._require_reset()
        features, actions = self._sizes
        observation, mask = np.empty(features, np.float32), np.empty(actions, np.int8)
        simulator_of(self.game).kernels.view_one(
            self._tables.states, self._seat_of(agent), observation, mask
        )
        return {"observation": observation, "action_mask": mask}

    def last(
        self, observe: bool = True
    ) -> tuple[Observation | None, float, bool, bool, dict[str, Any]]:
        self._require_agents()
        agent = self.agent_selection
        return (
            self.observe(agent) if observe else None,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> AECIterable[str, Observation, Any]:
        self._require_reset()
        return super().agent_iter(max_iter)

    def state(self) -> Floats:
        """The truth, hidden facts included, for centralised critics: see `game.truth_layout`."""
        self._require_reset()
        truth: Floats = self._tables.truth()[0]
        return truth

    def render(self) -> Any:
        """The table as all seats see it, unless `render_view` says otherwise."""
        self._require_reset()
        self._renderer.show(self._tables, fps=self.metadata["render_fps"])
        return self._renderer.frame(self._tables, 0) if self._renderer.gives_frames() else None

    def record(self, agents: Sequence[str] | None = None) -> GameRecord:
        """The game since the last reset, to save or replay. `agents` names the seats."""
        self._require_reset()
        return record_of(self.game, self._tables.logs[0], agents)

    def close(self) -> None:
        self._renderer.close()

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise checks.unknown("agent", agent, self._seats)
        return self._seats[agent]

    def _require_reset(self) -> None:
        if not self._ready:
            raise PlayError("the environment has no game in play: call reset() first")

    def _require_agents(self) -> None:
        if not (self._ready and self.agents):
            self._require_reset()
            raise PlayError("the game is over and every agent has left: call reset()")
