"""The work of one table as a GPU's kernel. This is the only file that knows the compiler.

It is the CPU's compiler up to the last stage, where LLVM writes PTX in place of machine code. So
the two devices run the same typed code, and round alike. docs/gpu.md gives the other choices.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
from llvmlite import binding, ir
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target

from ghostgames_env.simulation.jit.cache import KernelCache
from ghostgames_env.simulation.jit.calls import compile_part
from ghostgames_env.simulation.jit.compiler import OPTIONS
from ghostgames_env.simulation.jit.pipeline import link_callees
from ghostgames_env.utils.errors import InputError

ENTRY = "each_table"
# The driver compiles PTX for its own card, so this only says how old that may be.
OLDEST_CARD = 7, 0
_TRIPLE, _WORD = "nvptx64-nvidia-cuda", ir.IntType(64)
# A GPU's library would round these otherwise than the CPU's. LLVM ends the process on some.
_INEXACT = re.compile(r"llvm\.(a?(sin|cos|tan)|exp|log|pow\.|modf|frexp|ldexp)|(?!llvm\.)")


def linked_module(one_table: Callable[[int, Any], int], kind: Any) -> Any:
    """LLVM code whose ENTRY takes the number of tables, then these arguments as words."""
    if numba.config.DISABLE_JIT:
        raise InputError("a GPU runs only compiled code, so NUMBA_DISABLE_JIT must not be set")
    with global_compiler_lock:
        result = compile_part(one_table, (numba.int64, kind), {"forceinline": True, **OPTIONS})
    signature = result.signature
    called = cpu_target.target_context.call_conv.get_function_type(numba.int64, signature.args)
    module = ir.Module()
    inner = ir.Function(module, called, result.fndesc.llvm_func_name)
    # Its first three are places for the result and for an exception, and the table's index.
    entry = ir.Function(module, ir.FunctionType(ir.VoidType(), [_WORD, *called.args[3:]]), ENTRY)
    entry.calling_convention, builder = "ptx_kernel", ir.IRBuilder(entry.append_basic_block())

    def register(name: str) -> Any:
        reader = ir.FunctionType(ir.IntType(32), [])
        function = ir.Function(module, reader, f"llvm.nvvm.read.ptx.sreg.{name}.x")
        return builder.zext(builder.call(function, []), _WORD)

    places = [builder.alloca(pointer.pointee) for pointer in called.args[:2]]
    index = builder.add(builder.mul(register("ctaid"), register("ntid")), register("tid"))
    with builder.if_then(builder.icmp_signed("<", index, entry.args[0])):
        builder.call(inner, [*places, index, *entry.args[1:]])
    builder.ret_void()
    linked = binding.parse_assembly(str(module))
    link_callees(linked, [result.library])
    for value in (*linked.functions, *linked.global_variables):
        if not value.is_declaration and value.name != ENTRY:
            value.linkage = "internal"
    return linked


def _compiled(one_table: Callable[[int, Any], int], kind: Any) -> bytes:
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    card = "sm_{}{}".format(*OLDEST_CARD)
    machine = binding.Target.from_triple(_TRIPLE).create_target_machine(card, codemodel="default")
    module = linked_module(one_table, kind)
    module.triple, module.data_layout = _TRIPLE, str(machine.target_data)
    builder = binding.create_pass_builder(machine, binding.PipelineTuningOptions(3))
    builder.getModulePassManager().run(module, builder)
    outside = (each.name for each in module.functions if each.is_declaration)
    if missing := sorted(filter(_INEXACT.match, outside)):
        raise InputError(
            f"this game's compiled code calls {', '.join(missing)}, which a GPU would not compute "
            "as the CPU does; look such values up in an array"
        )
    # Numba gives a constant array of structs no alignment, which a GPU does not forgive.
    return re.sub(
        r"(?m)^\.global \.align \d+", ".global .align 16", machine.emit_assembly(module)
    ).encode()


@cache
def ptx_of(one_table: Callable[[int, Any], int], kind: Any) -> bytes:
    store = KernelCache(one_table, OPTIONS)
    key = kind, llvmlite.__version__, Path(__file__).read_bytes()
    if (ptx := store.read(key)) is None:
        store.write(key, ptx := _compiled(one_table, kind))
    return ptx
