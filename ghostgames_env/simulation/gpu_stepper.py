"""A `Stepper`'s tables on a GPU, and the check that they play there as they do on the CPU."""

from math import prod
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ghostgames_env.simulation.gpu import Gpu, mapped
from ghostgames_env.simulation.simulator import simulator_of
from ghostgames_env.simulation.state_batch import StateBatch
from ghostgames_env.simulation.stepper import Stepper, no_decision_error, output_shapes
from ghostgames_env.simulation.table_step import (
    DEAL,
    ILLEGAL,
    NO_DECISION,
    Orders,
    Outputs,
    table_step,
)
from ghostgames_env.simulation.table_work import draw_action
from ghostgames_env.utils.errors import IllegalActionError, PlayError

_CHECKED_TABLES, _CHECKED_STEPS = 100, 300
_agreeing: set[object] = set()


class GpuStepper:
    """Its arrays never move, so that a step can be captured in a CUDA graph and played again."""

    def __init__(self, host: Stepper, gpu: Gpu) -> None:
        self.host, self.gpu, self.game = host, gpu, host.batch.game
        self._step_table = table_step(simulator_of(self.game).ruleset, host.policy)
        faults = gpu.shared_zeros(len(host.tables.faults))
        self.tables = mapped(gpu.upload, host.tables)._replace(faults=faults, clears=0)
        self.seating, self.rows = mapped(gpu.upload, host.seating), gpu.upload(host.batch.rows)
        self._faults = faults.numpy()

    def copy_from_host(self) -> None:
        for name in ("states", "dice", "seed"):
            self.gpu.upload(getattr(self.host.tables, name), getattr(self.tables, name))

    def new_outputs(self) -> Outputs:
        shapes = *self.host.shapes.values(), (self.host.finals.shape, self.host.finals.dtype)
        return Outputs._make(self.gpu.empty(*each) for each in shapes)

    def step(self, actions: Tensor, out: Any) -> None:
        out.observation.zero_()
        orders: Any = self.rows, actions
        self.gpu.run(
            self._step_table, len(actions), Orders(*orders), self.tables, self.seating, out
        )

    def random_actions(self) -> Tensor:
        actions = torch.empty_like(self.rows)
        self.gpu.run(draw_action, len(actions), self.tables.states, self.tables.dice, actions)
        return actions

    def raise_faults(self) -> None:
        """Those that the GPU has met so far. It waits only if there is one."""
        if not self._faults.any():
            return
        self.gpu.wait()
        faults, self._faults[:] = self._faults.copy(), 0
        if faults[NO_DECISION]:
            raise no_decision_error(self.game, "the learner" if self.host.policy else "anyone")
        raise IllegalActionError(
            f"an earlier step had an illegal action at table {faults[ILLEGAL] - 1}, and perhaps "
            "at others; those tables stayed as they were, and the rest moved"
        )


def require_room(gpu: Gpu, game: Any, count: int) -> None:
    """A step's arrays are made while the caller still holds the last step's."""
    outputs = sum(prod(shape) * kind.itemsize for shape, kind in output_shapes(game, 1).values())
    state = simulator_of(game).blank.itemsize
    gpu.require_room(f"{count:,} tables", count * (2 * outputs + 3 * state + 400))


def checked_stepper(host: Stepper, gpu: Gpu) -> GpuStepper:
    """The first time in a process that these rules meet this GPU, both devices play them."""
    seating = host.seating
    key = gpu, host.batch.game, host.policy, seating.teaches, frozenset(seating.pool["kind"])
    if key not in _agreeing:
        _require_agreement(host, gpu)
        _agreeing.add(key)
    return GpuStepper(host, gpu)


def _require_agreement(like: Stepper, gpu: Gpu) -> None:
    batch = StateBatch(like.batch.game, _CHECKED_TABLES)
    batch.restart(0)
    host = Stepper(batch, like.policy)
    host.seating = host.seating._replace(pool=like.seating.pool, teaches=like.seating.teaches)
    twin, actions = GpuStepper(host, gpu), np.full(len(batch), DEAL)
    outs: Any = host.new_outputs(), twin.new_outputs()
    for number in range(_CHECKED_STEPS):
        host.step(Orders(batch.rows, actions), outs[0])
        twin.step(gpu.upload(actions), outs[1])
        batch.run(draw_action, len(batch), batch.states, batch.dice, actions)
        pairs = {name: [getattr(out, name) for out in outs] for name in host.shapes}
        pairs |= {n: [getattr(s.seating, n) for s in (host, twin)] for n in ("labels", "advice")}
        pairs |= {"random_actions": [actions, twin.random_actions()]}
        for name, (expected, found) in pairs.items():
            if not np.array_equal(expected, found.cpu().numpy()):
                raise PlayError(
                    f"{batch.game!r} plays otherwise on {gpu.device} than on the CPU: `{name}` "
                    f"differs at step {number} of a check. Use the CPU, and please report this"
                )
