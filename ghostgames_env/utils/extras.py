"""Optional dependencies."""

from importlib.util import find_spec

from ghostgames_env.utils.errors import MissingExtraError

_MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "pytorch_optimizer", "tensorboard"),
    "openspiel": ("pyspiel",),
    "data": ("pyarrow",),
    "bench": ("pgx",),
    "ray": ("ray",),
}


def missing_from(extra: str) -> list[str]:
    return [module for module in _MODULES[extra] if find_spec(module) is None]


def require_extra(extra: str) -> None:
    if missing := missing_from(extra):
        raise MissingExtraError(
            f"this needs the [{extra}] extra (missing: {', '.join(missing)}); "
            f'in a clone of ghostgames, run: pip install ".[{extra}]"'
        )
