"""A run's stages: what each may change, and the checks on what each then plays."""

import json
import os
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any, NamedTuple

from ghostgames_agents.training.algorithms import settings_for
from ghostgames_agents.training.settings import Settings
from ghostgames_env import Game
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

MAX_AGENTS = 20


def checked_agent(name: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        allowed = "some text or a path, which a run can record and resume with (save a model first)"
        raise checks.refuse(name, allowed, value)
    return checks.text(name, os.fspath(value))


def checked_agents(name: str, value: object) -> tuple[str, ...]:
    names = value if isinstance(value, list | tuple) else [value]
    return tuple(checks.listed(name, names, range(MAX_AGENTS + 1), checked_agent))


_KEYS: dict[str, Any] = {
    "share": lambda name, value: checks.number(name, value, 1e-6, 1e12),
    "options": checks.dictionary,
    "against": checked_agents,
    "self_play": checks.flag,
    "settings": checks.dictionary,
}


def checked_stages(name: str, value: object) -> tuple[dict[str, Any], ...]:
    """As they will be read back from a run's record."""

    def stage(name: str, value: object) -> dict[str, Any]:
        given = checks.mapping(name, value, [], list(_KEYS))
        checked = {key: _KEYS[key](f"{name}.{key}", given[key]) for key in given}
        return dict(json.loads(json.dumps(checked, default=str)))

    return tuple(checks.listed(name, value, range(101), stage))


class Stage(NamedTuple):
    algorithm: str
    game: Game
    settings: Settings
    against: tuple[str, ...]
    self_play: bool
    share: float = 1.0

    @property
    def teacher(self) -> str | None:
        return vars(self.settings)["teacher"] if vars(self.settings).get("teacher_coef") else None

    def changed(self, changes: Mapping[str, Any]) -> "Stage":
        ruleset = simulator_of(self.game).ruleset
        game = Game(ruleset, ruleset.expand(self.game.options, changes.get("options", {})))
        settings = settings_for(self.algorithm, asdict(self.settings) | changes.get("settings", {}))
        if settings.optimizer != self.settings.optimizer:
            raise InputError("a stage cannot change the optimizer")
        against = tuple(changes.get("against", self.against))
        self_play, share = changes.get("self_play", self.self_play), changes.get("share", 1.0)
        return Stage(self.algorithm, game, settings, against, self_play, share).checked()

    def checked(self) -> "Stage":
        """With `random` to play against, if there is nobody else."""
        settings, ruleset = self.settings, simulator_of(self.game).ruleset
        settings.require_fit(self.game)
        if self.against and not settings.takes_opponents:
            raise InputError(
                f"algorithm {self.algorithm!r} plays only itself; did you mean evaluate_against?"
            )
        if self.against:
            ruleset.require_rivals("opponents; drop against and evaluate_against")
        if self.self_play or settings.plays_itself:
            ruleset.require_rivals("self-play; use algorithm 'recurrent' or 'ppo' alone")
        has_company = self.against or self.self_play or settings.plays_itself or ruleset.is_solo
        return self if has_company else self._replace(against=("random",))
