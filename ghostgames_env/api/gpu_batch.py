"""Many tables on a GPU. docs/gpu.md says how they differ from those on the CPU."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from ghostgames_env.api.batch import Batch
from ghostgames_env.simulation import gpu
from ghostgames_env.simulation.gpu_stepper import checked_stepper, require_room
from ghostgames_env.simulation.state_batch import MAX_TABLES
from ghostgames_env.simulation.table_step import STAY, Outputs
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError

if TYPE_CHECKING:
    from ghostgames_env.api.game import Game

_FLOAT = np.dtype(np.float32)


@dataclass(frozen=True, eq=False)
class GpuStep:
    """As `Step`, with torch tensors that lie on the GPU."""

    observation: Tensor
    action_mask: Tensor
    seat: Tensor
    first: Tensor
    game_id: Tensor
    rewards: Tensor
    terminated: Tensor
    truncated: Tensor
    _finals: gpu.RawArray = field(repr=False)
    _batch: "GpuBatch" = field(repr=False)

    @property
    def final_observation(self) -> Tensor:
        """Reading it waits for the GPU, since its length varies."""
        batch, ended = self._batch, (self.terminated | self.truncated).nonzero()[:, 0].contiguous()
        batch.check()
        shape = len(ended), batch.game.players, batch.game.observation_size
        finals: Tensor = batch._gpu.empty(shape, _FLOAT)
        batch._gpu.run(batch._tables.work.view_of_all, len(ended), self._finals, ended, finals)
        return finals


class GpuBatch(Batch):
    """Games start on the host, in `reset`, and all else happens on the GPU."""

    def __init__(self, game: "Game", tables: int, seed: int, device: str) -> None:
        self._gpu = gpu.open_gpu(device)
        self.device = f"cuda:{self._gpu.device.index}"
        require_room(self._gpu, game, checks.integer("the number of tables", tables, 1, MAX_TABLES))
        super().__init__(game, tables, seed)
        self._there = checked_stepper(self._stepper, self._gpu)
        outputs = self._there.new_outputs()._asdict()
        self._layouts = {n: (outputs[n].shape, outputs[n].dtype) for n in self._stepper.shapes}

    def check(self) -> None:
        self._gpu.wait()
        self._there.raise_faults()

    def _fetch_dice(self) -> None:
        self.check()
        self._tables.dice[:] = (
            self._there.tables.dice.bytes.cpu().numpy().view(self._tables.dice.dtype)[:, 0]
        )

    @property
    def redealt(self) -> int:
        self._fetch_dice()
        return super().redealt

    def reset(self, seed: int | None = None, positions: Any = None) -> Any:
        self._fetch_dice()
        self._deal(seed, positions)
        self._there.copy_from_host()
        self._ready = True
        step = self.step(torch.full_like(self._there.rows, STAY))
        self.check()
        return step

    def step(self, actions: Any, where: Any = None, *, out: Any = None) -> Any:
        self._require_reset()
        outputs = self._there.new_outputs() if out is None else self._outputs_in(out)
        chosen = self._tensor("actions", actions, are_flags=False).long()
        if where is not None:
            chosen = chosen.where(self._tensor("where", where, are_flags=True), STAY)
        self._there.step(chosen.contiguous(), outputs)
        fields: Any = *outputs, self
        return out or GpuStep(*fields)

    def _tensor(self, name: str, values: Any, are_flags: bool) -> Tensor:
        if not hasattr(values, "__dlpack__") or isinstance(values, np.ndarray):
            values = (checks.bool_array if are_flags else checks.int_array)(name, values, len(self))
        tensor = values if isinstance(values, Tensor) else torch.from_dlpack(values)  # type: ignore[attr-defined]
        is_whole = not (tensor.is_floating_point() or tensor.is_complex())
        if (
            tensor.shape != (len(self),)
            or not is_whole
            or (tensor.dtype == torch.bool) != are_flags
        ):
            raise InputError(
                f"{name} must be {'booleans' if are_flags else 'whole numbers'} with shape "
                f"{(len(self),)}, not {tensor.dtype} with shape {tuple(tensor.shape)}"
            )
        return tensor.to(self._gpu.device)

    def _outputs_in(self, out: Any) -> Outputs:
        if not (isinstance(out, GpuStep) and out._batch is self):
            raise checks.refuse("out", "a step of this batch", out)
        for name, (shape, dtype) in self._layouts.items():
            array = getattr(out, name)
            fits = isinstance(array, Tensor) and (array.shape, array.dtype) == (shape, dtype)
            if not (fits and array.device == self._there.rows.device and array.is_contiguous()):
                wanted = f"a contiguous {dtype} tensor on {self._gpu.device} of shape {(*shape,)}"
                raise checks.refuse(f"out.{name}", wanted, array)
        return Outputs._make([*(getattr(out, name) for name in self._layouts), out._finals])

    def random_actions(self) -> Any:
        self._require_reset()
        return self._there.random_actions()

    def observe(self, seat: Any) -> Any:
        self._require_reset()
        there, out = self._there, self._there.new_outputs()
        if hasattr(seat, "__dlpack__") and not isinstance(seat, np.ndarray):
            seat = torch.from_dlpack(seat).cpu().numpy()  # type: ignore[attr-defined]
        places = (
            there.tables.states,
            there.tables.dice,
            there.rows,
            self._gpu.upload(self._seats(seat)),
        )
        seen = out.observation, out.action_mask, out.first
        self._gpu.run(self._tables.work.view, len(self), *places, *seen)
        return out.observation

    def truth(self) -> Any:
        self._require_reset()
        vectors = self._gpu.empty((len(self), self._tables.truth_size), _FLOAT)
        self._gpu.run(self._tables.work.view_truth, len(self), self._there.tables.states, vectors)
        return vectors

    def _require_reset(self) -> None:
        super()._require_reset()
        self._there.raise_faults()

    def __reduce__(self) -> Any:
        raise InputError("a batch on a GPU cannot be copied or pickled")
