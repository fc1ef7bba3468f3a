"""Reading Stable-Baselines3's files without running code from them.

Their pickles may name anything. Only known classes, and those that the user has named, are found.
All else becomes a `Stranger`, which does nothing.
"""

import base64
import io
import json
import pickle
import zipfile
from pathlib import Path
from typing import Any, ClassVar

import torch
from gymnasium import spaces
from stable_baselines3.common.running_mean_std import RunningMeanStd
from torch import Tensor, nn

from ghostgames_agents.networks.cell_names import is_import_path, trusted_class
from ghostgames_agents.sb3.policy import MaskableRecurrentPolicy
from ghostgames_env import load
from ghostgames_env.utils.errors import InputError
from ghostgames_env.utils.files import read_bytes

_KEYS = (
    *("policy_class", "policy_kwargs", "observation_space", "action_space", "buffer_size"),
    *("hides_own_action", "label_shape", "_last_obs", "_last_original_obs", "_last_episode_starts"),
)
# The modules whose layers, policies and spaces may be built.
_LIBRARIES = (
    *("torch.nn.modules.", "stable_baselines3.", "sb3_contrib.", "gymnasium.spaces."),
    *("ghostgames_agents.sb3.policy", "ghostgames_agents.networks.cells"),
)
_PLAIN = {
    *("numpy:dtype", "numpy:ndarray", "collections:OrderedDict", "functools:partial"),
    *(f"numpy.{core}.numeric:_frombuffer" for core in ("core", "_core")),
    *(
        f"numpy.{c}.multiarray:{name}"
        for c in ("core", "_core")
        for name in ("scalar", "_reconstruct")
    ),
}
_GAMES = {
    "ghostgames_env.api.game:_unpickled": lambda _, game, options: load(game, **options),
    "ghostgames_env.core.game:as_game": lambda game, options: load(game, **options),
}


class Stranger:
    named: ClassVar[str]

    def __init__(self, *_: object, **__: object) -> None:
        pass

    def __call__(self, *_: object) -> "Stranger":
        return self

    def __setitem__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: object) -> None:
        vars(self)["state"] = state

    append = extend = __setitem__


def _class_called(path: str) -> type[Any]:
    return trusted_class(path) or type("Stranger", (Stranger,), {"named": path})


def _class_from_a_script(_: object, name: str, bases: object, members: Any, *__: object) -> Any:
    """Its code is in the file, but the class that the user names takes its place."""
    return trusted_class(f":{name}") or _class_called(f"{members.get('__module__')}:{name}")


class _PolicyFromAFile(MaskableRecurrentPolicy):
    """Ours would import any cell that it is given by name."""

    def __init__(self, *spaces_and_schedule: Any, cell: Any = "gru", **arguments: Any) -> None:
        _require_known(cell := _class_called(cell) if is_import_path(cell) else cell)
        observations, actions, schedule = spaces_and_schedule
        super().__init__(observations, actions, schedule, cell, **arguments)


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        path = f"{module}:{name}"
        if path in _PLAIN:
            return super().find_class(module, name)
        if module.startswith(_LIBRARIES) and "__" not in module and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and issubclass(
                found, nn.Module | spaces.Space | RunningMeanStd
            ):
                return _PolicyFromAFile if found is MaskableRecurrentPolicy else found
        if name == "_make_skeleton_class":
            return _class_from_a_script
        return _GAMES.get(path) or _class_called(path)


def _require_known(value: Any) -> None:
    if isinstance(value, Stranger) or (isinstance(value, type) and issubclass(value, Stranger)):
        if value.named.startswith("cloudpickle"):
            raise InputError(
                "it holds a function's own code; if you trust that, open the file with its "
                "algorithm's load(), and give the model"
            )
        raise InputError(
            f"it needs {value.named}, and importing that would run its code; if you trust that "
            f"class, add to the path the setting :trust={value.named}"
        )
    parts = getattr(value, "func", None) and [value.func, value.args, value.keywords]
    for part in parts or ([*value.values()] if isinstance(value, dict) else ()):
        _require_known(part)
    for part in value if isinstance(value, list | tuple) else ():
        _require_known(part)


def read_attributes(path: Path) -> dict[str, Any]:
    """Those of a model that say what it learnt from, and how its policy is built."""
    with zipfile.ZipFile(path) as archive:
        if not {"data", "policy.pth"} <= {*archive.namelist()}:
            raise InputError("it holds no model")
        data = json.loads(archive.read("data"))

    def value_of(saved: Any) -> Any:
        if not (isinstance(saved, dict) and ":serialized:" in saved):
            return saved
        return _Unpickler(io.BytesIO(base64.b64decode(saved[":serialized:"]))).load()

    return {key: value_of(data[key]) for key in _KEYS if key in data}


def policy_arguments(attributes: dict[str, Any]) -> dict[str, Any]:
    """Its `policy_kwargs`, less the optimiser, which play does not need."""
    given = {k: x for k, x in attributes["policy_kwargs"].items() if not k.startswith("optimizer_")}
    _require_known([attributes["policy_class"], given])
    return given


def read_weights(path: Path) -> dict[str, Tensor]:
    with zipfile.ZipFile(path) as archive:
        return dict(torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True))


def read_normalizer(path: Path) -> dict[str, Any]:
    """The attributes of a `VecNormalize` that saved itself."""
    saved = _Unpickler(io.BytesIO(read_bytes(path))).load()
    if not getattr(saved, "named", "").endswith(":VecNormalize"):
        raise InputError(f"{path.name} is no file of VecNormalize.save")
    return dict(saved.state)
