"""Solutions in the user's cache folder."""

import os
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs

from ghostgames_env.utils.files import atomic_file, user_path

Arrays = dict[str, Any]


def cache_folder() -> Path:
    return user_path(
        os.environ.get("GHOSTGAMES_CACHE") or platformdirs.user_cache_dir("ghostgames")
    )


def cached(path: Path, stamp: str, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` gave when it was last called with this `stamp`."""
    try:
        # The archive's own checksums notice damage.
        with path.open("rb") as file, np.load(file) as archive:
            if archive["stamp"] == stamp:
                return dict(archive)
    except Exception:  # whatever is wrong with it, solving again puts it right
        pass
    arrays = compute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_file(path) as draft:
            np.savez(draft, stamp=stamp, **arrays)
    except OSError as error:
        warnings.warn(f"the solution could not be cached: {error}", stacklevel=2)
    return arrays
