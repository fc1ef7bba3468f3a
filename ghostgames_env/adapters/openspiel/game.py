"""A `Game` as OpenSpiel's. Importing this registers every game, so a pickle of one does too."""

from collections.abc import Mapping
from typing import Any

import pyspiel

from ghostgames_env.adapters.openspiel.observers import PerfectRecall, PresentView
from ghostgames_env.adapters.openspiel.parameters import default_parameters, options_from
from ghostgames_env.adapters.openspiel.state import SpielState
from ghostgames_env.api.game import Game
from ghostgames_env.simulation.ruleset import RULESETS, Ruleset
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import DICE, DRAW_FIRST_PLAYER, MAX_PLAYERS
from ghostgames_env.utils.errors import InputError


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    _ruleset: Ruleset[Any]  # set by the subclass that is registered

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        ruleset = self._ruleset
        game = Game(ruleset, options_from(ruleset.options, parameters))
        facts = ruleset.facts(game.options)
        self._game = game
        self._events = dict(simulator_of(game).outcomes)
        if game.options["first_player"] is not None:
            del self._events[DRAW_FIRST_PLAYER]
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=1 + max(max(outcomes) for outcomes in self._events.values()),
            num_players=game.players,
            min_utility=facts.lowest_return,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=game.options["max_turns"] * facts.most_decisions_per_turn,
        )
        super().__init__(_game_type(ruleset, facts.perfect_information), info, parameters)

    def new_initial_state(self) -> SpielState:
        return SpielState(self, self._game.new_state())

    def max_chance_nodes_in_history(self) -> int:
        return int(self._game.options["max_turns"]) + len(self._events.keys() - {DICE})

    def make_py_observer(
        self, iig_obs_type: Any = None, params: Mapping[str, Any] | None = None
    ) -> PresentView | PerfectRecall | None:
        """None, as OpenSpiel has it, for a kind of view that is not offered."""
        if isinstance(iig_obs_type, Mapping):  # C++ leaves out a type that it was not given
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise InputError(f"an observer takes no parameters, not {', '.join(params)}")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        if kind.perfect_recall:
            return PerfectRecall()
        return PresentView(self._ruleset.observation_layout)

    def __reduce__(self) -> tuple[object, ...]:
        # OpenSpiel's own pickle drops a Python game's attributes.
        return _loaded, (self.get_type().short_name, self.get_parameters())


def _loaded(name: str, parameters: Mapping[str, Any]) -> Any:
    return pyspiel.load_game(name, parameters)


def _game_type(ruleset: Ruleset[Any], perfect_information: bool) -> Any:
    kinds = pyspiel.GameType
    return pyspiel.GameType(
        short_name=f"ghostgames_{ruleset.name}_v{ruleset.version}",
        long_name=f"ghostgames {ruleset.name.replace('_', ' ').title()} v{ruleset.version}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=(
            kinds.Information.PERFECT_INFORMATION
            if perfect_information
            else kinds.Information.IMPERFECT_INFORMATION
        ),
        utility=kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=MAX_PLAYERS,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=default_parameters(ruleset.options),
    )


def _register(ruleset: Ruleset[Any]) -> None:
    # A class, not a closure: OpenSpiel lets go of it after Python has shut down, and freeing a
    # function then crashes the process.
    class Registered(SpielGame):
        _ruleset = ruleset

    # The registered type stands for all options, and some hide things.
    pyspiel.register_game(_game_type(ruleset, perfect_information=False), Registered)


for _each in RULESETS.values():
    _register(_each)
