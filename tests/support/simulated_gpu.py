"""A stand-in for a GPU. The kernel's own LLVM code runs on the CPU, from the words of its launch.

So all but LLVM's last stage and the calls to CUDA is tested without a GPU.
"""

import ctypes
import re
from functools import cache

import pytest
import torch
from llvmlite import binding

from ghostgames_env.simulation import gpu
from ghostgames_env.simulation.jit.ptx import ENTRY, linked_module

GRID = """
@thread = internal global i32 0
define internal i32 @sreg.ctaid.x() {
  %n = load i32, ptr @thread
  %block = udiv i32 %n, SIZE
  ret i32 %block
}
define internal i32 @sreg.tid.x() {
  %n = load i32, ptr @thread
  %within = urem i32 %n, SIZE
  ret i32 %within
}
define internal i32 @sreg.ntid.x() { ret i32 SIZE }
define void @launch(i32 %threads, ptr %words) {
start:
  LOADS
  br label %next
next:
  %left = phi i32 [%threads, %start], [%n, %next]
  %n = sub i32 %left, 1
  store i32 %n, ptr @thread
  call void @ENTRY(ARGUMENTS)
  %is_last = icmp eq i32 %n, 0
  br i1 %is_last, label %end, label %next
end:
  ret void
}
"""


@cache
def on_the_cpu(one_table, kind):
    module = linked_module(one_table, kind)
    kinds = [str(argument.type) for argument in module.get_function(ENTRY).arguments]
    assert set(kinds) == {"i64", "ptr"}
    loads = (
        f"%p{n} = getelementptr i64, ptr %words, i64 {n}\n%w{n} = load {kind}, ptr %p{n}"
        for n, kind in enumerate(kinds)
    )
    blanks = {
        "SIZE": str(gpu.THREADS_PER_BLOCK),
        "LOADS": "\n".join(loads),
        "ENTRY": ENTRY,
        "ARGUMENTS": ", ".join(f"{kind} %w{n}" for n, kind in enumerate(kinds)),
    }
    text = re.sub(r"declare .*nvvm.*|ptx_kernel", "", str(module))
    grid = re.sub("|".join(blanks), lambda blank: blanks[blank[0]], GRID)
    module = binding.parse_assembly(text.replace("llvm.nvvm.read.ptx.", "") + grid)
    machine = binding.Target.from_default_triple().create_target_machine(opt=0, jit=True)
    engine = binding.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    signature = ctypes.CFUNCTYPE(None, ctypes.c_int, ctypes.c_void_p)
    return signature(engine.get_function_address("launch")), len(kinds), engine


class SimulatedGpu(gpu.Gpu):
    free_bytes = 10**9

    def __init__(self):
        super().__init__(torch.device("cpu"))
        self.waits, self.loaded = 0, []

    def empty(self, shape, dtype):
        """Full of rubbish, as a GPU's may be."""
        array = super().empty(shape, dtype)
        getattr(array, "bytes", array).fill_(1)
        return array

    def shared_zeros(self, count):
        return torch.zeros(count, dtype=torch.int64)

    def wait(self):
        self.waits += 1

    def _free_bytes(self):
        return self.free_bytes

    def _load(self, one_table, kind):
        self.loaded.append((one_table, kind))
        return on_the_cpu(one_table, kind)

    def _launch(self, kernel, blocks, words):
        launch, count, _ = kernel
        assert len(words) == count
        launch(blocks * gpu.THREADS_PER_BLOCK, words.ctypes.data)


needs_a_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
