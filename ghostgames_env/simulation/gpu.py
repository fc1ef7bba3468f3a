"""A GPU: its arrays, which are torch's, and kernels that are launched on torch's current stream."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ghostgames_env.simulation.jit.ptx import ENTRY, OLDEST_CARD, ptx_of
from ghostgames_env.utils import checks
from ghostgames_env.utils.errors import InputError, PlayError
from ghostgames_env.utils.extras import require_extra

# Small blocks spread even a thousand tables over many of the card's processors.
THREADS_PER_BLOCK = 64
_DTYPES = {torch.from_numpy(np.zeros(0, code)).dtype: np.dtype(code) for code in "?fdq"}
_TORCH_DTYPES = {dtype: own for own, dtype in _DTYPES.items()}


@dataclass(frozen=True, eq=False)
class RawArray:
    """Of a dtype that torch lacks, such as a struct. The last axis has each element's bytes."""

    bytes: Tensor
    dtype: np.dtype[Any]


def _leaves(value: Any) -> Iterator[Any]:
    for each in value if isinstance(value, tuple) else ():
        yield from _leaves(each) if isinstance(each, tuple) else (each,)


def mapped(change: Callable[[Any], Any], value: Any) -> Any:
    """The same nest of tuples, with each array changed."""
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)([mapped(change, each) for each in value])
    return value if isinstance(value, int) else change(value)


def _layout(array: Tensor | RawArray) -> tuple[Tensor, np.dtype[Any], tuple[int, ...]]:
    if isinstance(array, RawArray):
        return array.bytes, array.dtype, array.bytes.shape[:-1]
    return array, _DTYPES[array.dtype], array.shape


def _words(value: int | Tensor | RawArray) -> list[int]:
    """As Numba passes it. An array is two owners, its size, item size, data, shape and strides."""
    if isinstance(value, int):
        return [value]
    tensor, dtype, shape = _layout(value)
    strides = [dtype.itemsize]
    for length in reversed(shape):
        strides.insert(0, strides[0] * length)
    size = strides.pop(0) // dtype.itemsize
    return [0, 0, size, dtype.itemsize, tensor.data_ptr(), *shape, *strides]


def _stand_in(array: Tensor | RawArray) -> NDArray[Any]:
    _, dtype, shape = _layout(array)
    return np.empty((0,) * len(shape), dtype)


class Gpu:
    """Every array that is given to it must be contiguous."""

    def __init__(self, device: torch.device) -> None:
        self.device = device
        self._kernels: dict[object, Any] = {}

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        if dtype in _TORCH_DTYPES:
            return torch.empty(shape, dtype=_TORCH_DTYPES[dtype], device=self.device)
        raw = torch.empty((*shape, dtype.itemsize), dtype=torch.uint8, device=self.device)
        return RawArray(raw, dtype)

    def upload(self, array: NDArray[Any], target: Any = None) -> Any:
        target = self.empty(array.shape, array.dtype) if target is None else target
        if array.size:
            source = array[..., None].view(np.uint8) if isinstance(target, RawArray) else array
            _layout(target)[0].copy_(torch.from_numpy(source))
        return target

    def run(self, one_table: Callable[[int, Any], int], count: int, *arguments: object) -> None:
        """Start a thread for each table, and return at once."""
        leaves = list(_leaves(arguments))
        key = one_table, *(each.dtype for each in leaves if not isinstance(each, int))
        if key not in self._kernels:
            self._kernels[key] = self._load(one_table, numba.typeof(mapped(_stand_in, arguments)))
        words = [count, *(word for value in leaves for word in _words(value))]
        if count:
            blocks = -(-count // THREADS_PER_BLOCK)
            self._launch(self._kernels[key], blocks, np.array(words, np.int64))

    def require_room(self, what: str, size: int) -> None:
        if size > (free := self._free_bytes()):
            raise InputError(
                f"{what} would need {size / 1e9:,.1f} GB on {self.device}, "
                f"which has {free / 1e9:,.1f} GB free"
            )

    # Only what follows talks to CUDA itself.
    def shared_zeros(self, count: int) -> Tensor:
        """In the host's memory, where a kernel can write and the host can look without waiting."""
        return torch.zeros(count, dtype=torch.int64, pin_memory=True)

    def wait(self) -> None:
        torch.cuda.synchronize(self.device)

    def _free_bytes(self) -> int:
        unused = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
        return torch.cuda.mem_get_info(self.device)[0] + unused

    def _load(self, one_table: Callable[[int, Any], int], kind: Any) -> Any:
        module = self._in_context("cuModuleLoadData", ptx_of(one_table, kind) + b"\0")
        return self._in_context("cuModuleGetFunction", module, ENTRY.encode())

    def _launch(self, kernel: Any, blocks: int, words: NDArray[np.int64]) -> None:
        addresses = words.ctypes.data + words.itemsize * np.arange(len(words), dtype=np.uint64)
        stream = torch.cuda.current_stream(self.device).cuda_stream
        grid = blocks, 1, 1, THREADS_PER_BLOCK, 1, 1
        self._in_context("cuLaunchKernel", kernel, *grid, 0, stream, addresses.ctypes.data, 0)

    def _in_context(self, name: str, *arguments: object) -> Any:
        """Torch's context, which a new thread or another card's work leaves not current."""
        _call("cuCtxPushCurrent", _context_of(self.device.index))
        try:
            return _call(name, *arguments)
        finally:
            _call("cuCtxPopCurrent")


def _call(name: str, *arguments: object) -> Any:
    from cuda.bindings import driver

    status, *results = getattr(driver, name)(*arguments)
    if status != driver.CUresult.CUDA_SUCCESS:
        raise PlayError(f"CUDA's {name} failed with {status.name}")
    return results[0] if results else None


@cache
def _context_of(index: int) -> Any:
    return _call("cuDevicePrimaryCtxRetain", _call("cuDeviceGet", index))


_gpu_at = cache(Gpu)


def open_gpu(name: str) -> Gpu:
    """`name` is "cuda" or "cuda:N"."""
    if not torch.cuda.is_available():
        cause = "sees no GPU" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"cannot use the device {name!r}: torch {torch.__version__} {cause}")
    require_extra("cuda")
    index = int(name.partition(":")[2] or torch.cuda.current_device())
    checks.integer("the GPU's number", index, 0, torch.cuda.device_count() - 1)
    if torch.cuda.get_device_capability(index) < OLDEST_CARD:
        raise InputError(f"{torch.cuda.get_device_name(index)} is older than Volta, the oldest GPU")
    return _gpu_at(torch.device("cuda", index))
