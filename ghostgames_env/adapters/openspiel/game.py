"""A `Game` as OpenSpiel's. Importing this registers every game, so a pickle of one does too."""

from collections.abc import Mapping
from typing import Any

import pyspiel

from ghostgames_env.adapters.openspiel.observers import PerfectRecall, PresentView
from ghostgames_env.adapters.openspiel.parameters import (
    default_parameters,
    options_from,
    parameters_from,
)
from ghostgames_env.adapters.openspiel.state import SpielState
from ghostgames_env.api.game import Game, as_game
from ghostgames_env.simulation.information_sets import InformationSets
from ghostgames_env.simulation.ruleset import RULESETS, Ruleset
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_struct import DICE, DRAW_FIRST_PLAYER, MAX_PLAYERS
from ghostgames_env.utils.errors import InputError

# A parameter, off unless it is asked for: once a game's type announces the tensor,
# `rl_environment` gives that in place of the observations that programs and networks rely on.
_ANNOUNCE = "provides_information_state_tensor"


class SpielGame(pyspiel.Game):  # type: ignore[misc]
    _ruleset: Ruleset[Any]  # set by the subclass that is registered

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        ruleset = self._ruleset
        game = Game(ruleset, options_from(ruleset.options, parameters))
        facts = ruleset.facts(game.options)
        self._game = game
        self._sets = ruleset.information_sets and ruleset.information_sets(
            simulator_of(game).blank[0]
        )
        self._events = dict(simulator_of(game).outcomes)
        self._max_turns = int(simulator_of(game).blank["max_turns"][0])
        if game.options.get("first_player") is not None:
            del self._events[DRAW_FIRST_PLAYER]
        info = pyspiel.GameInfo(
            num_distinct_actions=game.num_actions,
            max_chance_outcomes=1 + max(max(outcomes) for outcomes in self._events.values()),
            num_players=game.players,
            min_utility=facts.lowest_return,
            max_utility=1.0,
            utility_sum=None if ruleset.is_solo else 0.0,
            max_game_length=self._max_turns * facts.most_decisions_per_turn,
        )
        kind = _game_type(ruleset, facts.perfect_information, parameters.get(_ANNOUNCE, False))
        super().__init__(kind, info, parameters)

    def _require_sets(self, need: str) -> InformationSets[Any]:
        if self._sets is None:
            raise InputError(f"{self._game.id} does not describe its information sets, so {need}")
        return self._sets

    def new_initial_state(self) -> SpielState:
        return SpielState(self, self._game.new_state())

    def max_chance_nodes_in_history(self) -> int:
        return self._max_turns + len(self._events.keys() - {DICE})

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
            return PerfectRecall(self._ruleset.observation_layout, self._sets)
        return PresentView(self._ruleset.observation_layout)

    def __reduce__(self) -> tuple[object, ...]:
        # OpenSpiel's own pickle drops a Python game's attributes.
        return _loaded, (self.get_type().short_name, self.get_parameters())


def load(game: Game | str, /, **options: Any) -> Any:
    """OpenSpiel's game for a `Game`, or for a name with options as `ghostgames_env.load` takes."""
    game = as_game(game, options)
    ruleset = simulator_of(game).ruleset
    if _short_name(ruleset) not in pyspiel.registered_names():
        _register(ruleset)
    parameters = parameters_from(game.options) | _announcing(ruleset, True)
    return _loaded(_short_name(ruleset), parameters)


def _loaded(name: str, parameters: Mapping[str, Any]) -> Any:
    return pyspiel.load_game(name, parameters)


def _short_name(ruleset: Ruleset[Any]) -> str:
    return f"ghostgames_{ruleset.name}_v{ruleset.version}"


def _announcing(ruleset: Ruleset[Any], value: bool) -> dict[str, object]:
    return {} if ruleset.information_sets is None else {_ANNOUNCE: value}


def _game_type(ruleset: Ruleset[Any], perfect_information: bool, announces: bool) -> Any:
    kinds = pyspiel.GameType
    return pyspiel.GameType(
        short_name=_short_name(ruleset),
        long_name=f"ghostgames {ruleset.name.replace('_', ' ').title()} v{ruleset.version}",
        dynamics=kinds.Dynamics.SEQUENTIAL,
        chance_mode=kinds.ChanceMode.EXPLICIT_STOCHASTIC,
        information=(
            kinds.Information.PERFECT_INFORMATION
            if perfect_information
            else kinds.Information.IMPERFECT_INFORMATION
        ),
        utility=kinds.Utility.GENERAL_SUM if ruleset.is_solo else kinds.Utility.ZERO_SUM,
        reward_model=kinds.RewardModel.TERMINAL,
        max_num_players=1 if ruleset.is_solo else MAX_PLAYERS,
        min_num_players=1 if ruleset.is_solo else 2,
        provides_information_state_string=True,
        provides_information_state_tensor=announces,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=default_parameters(ruleset.options) | _announcing(ruleset, False),
    )


def _register(ruleset: Ruleset[Any]) -> None:
    # A class, not a closure: OpenSpiel lets go of it after Python has shut down, and freeing a
    # function then crashes the process.
    class Registered(SpielGame):
        _ruleset = ruleset

    # The registered type stands for all options, and some hide things.
    pyspiel.register_game(
        _game_type(ruleset, perfect_information=False, announces=False), Registered
    )


for _each in RULESETS.values():
    _register(_each)
