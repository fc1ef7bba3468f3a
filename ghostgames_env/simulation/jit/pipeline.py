"""Numba's compiler, arranged so that a kernel is optimised once, together with all that it calls.

Left to itself, Numba optimises each function and makes machine code of it, and then does both
again within each caller, and each caller's caller.
"""

import gc
import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, codegen, compiler, lowering, typed_passes, types, untyped_passes
from numba.core.compiler_machinery import PassManager, register_pass

_COPIED_AT_ONCE = 32


class _Part(codegen.JITCodeLibrary):  # type: ignore[misc]
    """One function's LLVM code as it was written, with a list of the libraries that it calls."""

    def _optimize_functions(self, module: Any) -> None:
        """That is left to the kernel."""

    def finalize(self) -> None:
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        return self._final_module


def link_callees(module: Any, libraries: list[Any]) -> None:
    """Add the code of these libraries, and of all that they call."""
    found = list(dict.fromkeys(libraries))
    for library in found:
        module.link_in(library._get_module_for_linking(), preserve=True)  # noqa: SLF001
        callees = library._linking_libraries if isinstance(library, _Part) else ()  # noqa: SLF001
        found += [each for each in dict.fromkeys(callees) if each not in found]


class _Kernel(_Part):
    def finalize(self) -> None:
        module = self._final_module
        own = {each.name for each in (*self.get_defined_functions(), *module.global_variables)}
        link_callees(module, self._linking_libraries)
        # With these linkages, whatever is inlined everywhere or never used is dropped.
        for function in self.get_defined_functions():
            if function.name not in own:
                function.linkage = "internal"
        for variable in module.global_variables:
            if variable.name not in own and variable.linkage.name == "common":
                variable.linkage = "linkonce_any"
        builder = self._codegen._pass_builder()  # noqa: SLF001
        builder.getModulePassManager().run(module, builder)
        self._finalize_final_module()


class _Lower(lowering.Lower):  # type: ignore[misc]
    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> None:
        """`structs[index] = struct` as one block. Numba would load and store each of its bytes."""
        context, builder = self.context, self.builder
        array, position, struct = signature.args
        if not isinstance(struct, types.Record) or not _picks_one(array, position):
            super().lower_setitem(target, index, value, signature)
            return
        place = context.cast(builder, self.loadvar(index.name), self.typeof(index.name), position)
        element = context.get_function(operator.getitem, struct(array, position))
        into = element(builder, (self.loadvar(target.name), place))
        alignment = struct.dtype.alignment if struct.aligned else 1
        copy_bytes(builder, into, self.loadvar(value.name), struct.size, alignment)


def copy_bytes(builder: Any, target: Any, source: Any, size: int, alignment: int) -> None:
    """In short vectors, since a GPU would do a `memcpy` byte by byte. Without a source, zeros."""
    unit = ir.IntType(8 * alignment)
    for start in range(0, size, _COPIED_AT_ONCE):
        piece = ir.VectorType(unit, min(size - start, _COPIED_AT_ONCE) // alignment)
        value = source and builder.load(_at(builder, source, start, piece), align=alignment)
        builder.store(value or piece(None), _at(builder, target, start, piece), alignment)


def _at(builder: Any, pointer: Any, offset: int, kind: Any) -> Any:
    place = builder.gep(builder.bitcast(pointer, cgutils.voidptr_t), [cgutils.intp_t(offset)])
    return builder.bitcast(place, kind.as_pointer())


def _picks_one(array: Any, position: Any) -> bool:
    indices = position if isinstance(position, types.BaseTuple) else [position]
    are_numbers = all(isinstance(index, types.Integer) for index in indices)
    return isinstance(array, types.Array) and len(indices) == array.ndim and are_numbers


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):  # type: ignore[misc]
    _name = "ghostgames_lowering"
    lowering_class = _Lower


# Numba's own list, less the passes for inner functions, `with`, and arrays that are allocated.
_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.IRLegalization,
    _Lowering,
    typed_passes.NoPythonBackend,
)


class Pipeline(compiler.CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[PassManager]:
        state = self.state
        library = _Part if state.flags.no_cpython_wrapper else _Kernel
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        passes = PassManager("nopython")
        for each in _PASSES:
            passes.add_pass(each, each.name())
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        # The compiler keeps most of what it makes, so looking for garbage would be in vain.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_collecting:
                gc.enable()
