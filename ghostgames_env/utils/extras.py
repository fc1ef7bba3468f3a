"""Optional dependencies."""

from importlib.util import find_spec

from ghostgames_env.utils.errors import MissingExtraError

_MODULES = {
    "train": ("torch", "stable_baselines3", "sb3_contrib", "pytorch_optimizer", "tensorboard"),
    "openspiel": ("pyspiel",),
    "data": ("pyarrow",),
    "bench": ("pgx",),
    "ray": ("ray",),
    "cuda": ("torch", "cuda.bindings"),
}


def _is_installed(module: str) -> bool:
    return all(find_spec(name) for name in (module.partition(".")[0], module))


def missing_from(extra: str) -> list[str]:
    return [module for module in _MODULES[extra] if not _is_installed(module)]


def require_extra(extra: str) -> None:
    if missing := missing_from(extra):
        raise MissingExtraError(
            f"this needs the [{extra}] extra (missing: {', '.join(missing)}); "
            f'in a clone of ghostgames, run: pip install ".[{extra}]"'
        )
