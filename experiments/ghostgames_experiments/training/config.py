"""All that decides a training run, from a TOML file, from flags, or from a run's own record."""

from collections.abc import Mapping, Set
from dataclasses import asdict, dataclass, fields
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from ghostgames_agents.analysis import analyst_for
from ghostgames_agents.networks.cell_names import trust_cell
from ghostgames_agents.recipes import beyond_rewards, recipe_for, sizes_for_a_gpu
from ghostgames_agents.training.algorithms import checked_algorithm, setting_names, settings_for
from ghostgames_agents.training.settings import (
    MAX_STEPS,
    Checked,
    PoolSettings,
    Settings,
    optional,
    setting,
)
from ghostgames_env import Game
from ghostgames_env.simulation.ruleset import find_ruleset
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.threads import MAX_THREADS
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import user_path
from ghostgames_experiments.config_files import read_toml, require_in_place
from ghostgames_experiments.matches.match import MAX_GAMES
from ghostgames_experiments.training.protocol import PROTOCOLS
from ghostgames_experiments.training.stages import (
    MAX_AGENTS,
    Stage,
    checked_agent,
    checked_agents,
    checked_stages,
)

_SECTIONS = ("options", "settings")
# What a resumed run may change: none of it alters the network or what it plays against.
_ADJUSTABLE = (
    "steps",
    "evaluate_against",
    "evaluations",
    "evaluation_games",
    "measures",
    "keep_evaluated",
    "checkpoint_seconds",
    "keep_checkpoints",
    "device",
    "threads",
)


def _device(name: str, value: object) -> str:
    return checks.text(name, value).lower()


def _measures(name: str, value: object) -> tuple[str, ...]:
    names = [value] if isinstance(value, str) else value
    texts = checks.listed(name, names, range(MAX_AGENTS + 1), checks.text)
    return tuple(text.lower() for text in texts)


def _up_to(high: int, low: int = 1) -> Any:
    return partial(checks.integer, low=low, high=high)


@dataclass(frozen=True, kw_only=True)
class RunConfig(Checked):
    game: Game
    algorithm: str = setting(
        "",
        checked_algorithm,
        "'recurrent', 'mmd', 'pbs', 'td', 'belief-td' or 'ppo'; unset, the recipe's",
    )
    reward_only: bool = setting(False, checks.flag, "use no labels and no teacher")
    steps: int = setting(
        1_000_000,
        _up_to(MAX_STEPS),
        "the learner's decisions; for 'pbs', public beliefs; for 'td', spins",
    )
    seed: int = setting(0, _up_to(checks.MAX_SEED, 0), "all of the run's randomness")
    start_from: str | None = setting(
        None, optional(checked_agent), "another run, whose network it starts with"
    )
    against: tuple[str, ...] = setting(
        (), checked_agents, "fixed opponents; 'random' if there are none"
    )
    self_play: bool = setting(
        False, checks.flag, "play itself; with 'recurrent' or 'ppo', a pool of past selves"
    )
    stages: tuple[dict[str, Any], ...] = setting((), checked_stages, "parts of the run, in order")
    evaluate_against: tuple[str, ...] = setting(
        (), checked_agents, "by default the fixed opponents, or else 'greedy' or 'heuristic'"
    )
    evaluations: int = setting(10, _up_to(10_000, 0), "how many, evenly spaced")
    evaluation_games: int = setting(1000, _up_to(MAX_GAMES), "games against each agent, each time")
    measures: tuple[str, ...] = setting(
        (), _measures, "also logged each time: 'exploitability' (exact), 'feint_rate'"
    )
    keep_evaluated: bool = setting(False, checks.flag, "keep each agent that is evaluated")
    checkpoint_seconds: float = setting(
        60.0, partial(checks.number, low=0, high=86_400), "time between checkpoints"
    )
    keep_checkpoints: int = setting(5, _up_to(1_000_000, 2), "older ones are deleted")
    device: str = setting("cpu", _device, "a torch device, such as 'cuda', or 'auto'")
    threads: int = setting(1, _up_to(MAX_THREADS), "threads to train on")
    settings: Settings

    def __post_init__(self) -> None:
        super().__post_init__()
        ruleset, last = simulator_of(self.game).ruleset, self.plan[-1]
        if not self.stages:
            object.__setattr__(self, "against", last.against)
        if self.evaluate_against:
            ruleset.require_rivals("opponents; drop against and evaluate_against")
        elif not ruleset.is_solo:
            rivals = self.against or (ruleset.default_rival,)
            object.__setattr__(self, "evaluate_against", tuple(dict.fromkeys(rivals)))
        for measure in self.measures:
            analyst_for(self.game).measure(measure)
        if (self.measures or self.keep_evaluated) and not self.evaluations:
            raise InputError("measures and keep_evaluated need at least one of the evaluations")
        if self.reward_only and (used := beyond_rewards(self.to_data())):
            raise InputError(f"reward_only goes against this run's {' and '.join(used)}")

    @cached_property
    def plan(self) -> list[Stage]:
        """A run without stages is one stage."""
        whole = Stage(self.algorithm, self.game, self.settings, self.against, self.self_play)
        plan = []
        for number, changes in enumerate(self.stages, 1):
            try:
                plan.append(whole.changed(changes))
            except InputError as error:
                raise InputError(f"stage {number}: {error}") from None
        return plan or [whole.checked()]

    def agents(self) -> dict[str, Game]:
        """All that the run needs, by name, each with a game that it must play."""
        met = {name: s.game for s in self.plan for name in (*s.against, s.teacher) if name}
        return met | dict.fromkeys(self.evaluate_against, self.game)

    def flags_naming(self, names: Set[str]) -> list[str]:
        """What a resumed run must be given again, for it to import these agents."""
        flags, teacher = list[str](), vars(self.settings).get("teacher")
        for flag, agents in (
            ("--against", self.against),
            ("--evaluate-against", self.evaluate_against),
        ):
            if names & {*agents} and not (flags and {*agents} == {*self.against}):
                flags += [word for agent in agents for word in (flag, agent)]
        flags += ["-s", f"teacher={teacher}"] * (teacher in names)
        is_in_a_stage = names - {*self.against, *self.evaluate_against, teacher}
        return flags + ["--config", "ITS_FILE"] * bool(is_in_a_stage)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "RunConfig":
        """Without an algorithm, the game's recipe fills in what is not given."""
        given = dict(checked_keys(data))
        if "game" not in given:
            raise InputError("name a game, as GAME or as `game` in the config file")
        ruleset = find_ruleset(given["game"])
        recipe, asked = {}, given
        if "algorithm" not in given:
            recipe = recipe_for(Game(ruleset, given.get("options", {})), given)
            given = merged(recipe, given)
        config = cls._checked(given)
        larger = sizes_for_a_gpu(config.to_data(), asked, recipe.get("steps", cls.steps))
        return cls._checked(merged(given, larger)) if larger else config

    @classmethod
    def _checked(cls, data: Mapping[str, Any]) -> "RunConfig":
        given = dict(data)
        given["game"] = Game(find_ruleset(given["game"]), given.pop("options", {}))
        algorithm = checked_algorithm("algorithm", given["algorithm"])
        return cls(settings=settings_for(algorithm, given.pop("settings", {})), **given)

    def require_all_used(self) -> None:
        """Only of a new run, since there are stored ones with these that must resume."""
        settings = self.settings
        if isinstance(settings, PoolSettings) and not any(s.self_play for s in self.plan):
            for name in ("pool_size", "pool_every"):
                if getattr(settings, name) != getattr(PoolSettings, name):
                    raise InputError(f"{name} has no effect without self_play")
        recall = self.game.options.get("recall", "none")
        if not isinstance(recall, str) and len(set(recall)) > 1:
            raise InputError(
                "the learner takes every seat in turn, so give recall as one word; opponents get "
                "the recall that they need anyway"
            )

    def to_data(self) -> dict[str, Any]:
        data = {entry.name: getattr(self, entry.name) for entry in fields(self)}
        sections = {"options": self.game.options, "settings": asdict(self.settings)}
        return data | {"game": self.game.id} | sections

    def adjusted(self, given: Mapping[str, Any]) -> "RunConfig":
        """For a resumed run. Whatever else is given must be as it was."""
        before = self.to_data()
        # These two come first, since the options and settings would not fit another.
        _require_same("game", self.game.id, find_ruleset(given.get("game", self.game.id)).id)
        algorithm = checked_algorithm("algorithm", given.get("algorithm", self.algorithm))
        _require_same("algorithm", self.algorithm, algorithm)
        changed = RunConfig.from_data(merged(before, given))
        for key, now in changed.to_data().items():
            if key in _SECTIONS:
                for name in now:
                    _require_same(name, before[key][name], now[name])
            elif key not in _ADJUSTABLE:
                _require_same(key, before[key], now)
        if "cell" in given.get("settings", {}):
            trust_cell(given["settings"]["cell"])
        return changed


def _require_same(name: str, before: object, now: object) -> None:
    if before != now:
        raise InputError(
            f"this run has {name}={checks.shown(before)}, not {checks.shown(now)}; "
            f"a resumed run can change only {', '.join(_ADJUSTABLE)}"
        )


def checked_keys(data: Mapping[str, Any]) -> Mapping[str, Any]:
    settings = {name for names in setting_names().values() for name in names}
    keys = [*(entry.name for entry in fields(RunConfig)), "options"]
    require_in_place(data, keys, {"settings": settings})
    return data


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    sections = {
        section: base.get(section, {}) | overrides.get(section, {}) for section in _SECTIONS
    }
    if game := overrides.get("game", base.get("game")):  # so that a preset overrides too
        layers = (data.get("options", {}) for data in (base, overrides))
        sections["options"] = find_ruleset(game).expand(*layers)
    return {**base, **overrides, **sections}


def read_config(path: Path | str) -> Mapping[str, Any]:
    """From a file, or by the name of a part that has a protocol."""
    name = Path(path).as_posix().lower()
    if user_path(path).is_file() or Path(path).suffix:
        return read_toml(path, checked_keys)
    if name not in PROTOCOLS:
        raise InputError(
            f"cannot read the config {str(path)!r}: there is no such file, and the protocols are "
            f"{', '.join(PROTOCOLS)}"
        )
    return read_toml(PROTOCOLS[name], checked_keys)
