"""Calls from compiled code to our functions, each of which is compiled once for each set of types.

Numba's `overload` would make a whole kernel of each, and another for each kind of caller.
"""

import inspect
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import numba
from numba.core import compiler, errors, types
from numba.core.registry import cpu_target
from numba.core.typing import templates
from numba.extending import lower_builtin

from ghostgames_env.simulation.jit.pipeline import Pipeline


def _type_passed(argument: object) -> Any:
    """From an argument's type, or a default value. A struct's small fields are passed as int64."""
    kind = types.unliteral(argument if isinstance(argument, types.Type) else numba.typeof(argument))
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind


def compile_part(body: Callable[..., Any], kinds: Any, options: Mapping[str, object]) -> Any:
    """As far as LLVM code that is not yet optimised, for a kernel to take in."""
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, {"nopython": True, **options})
    flags.no_compile = flags.no_cpython_wrapper = True
    contexts = cpu_target.typing_context, cpu_target.target_context
    return Pipeline(*contexts, None, kinds, None, flags, {}).compile_extra(body)


def declare_call(
    function: Callable[..., Any], body: Callable[..., Any], options: Mapping[str, object]
) -> None:
    @cache
    def compiled_for(*kinds: Any) -> Any:
        """An error is kept too, since each caller up the chain would try several times."""
        try:
            return compile_part(body, kinds, options)
        except errors.TypingError as error:
            return error

    class Call(templates.AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, named: Any) -> Any:
            parameters = inspect.signature(body)
            try:
                bound = parameters.bind(*given, **named)
            except TypeError as error:
                raise errors.TypingError(str(error)) from None
            bound.apply_defaults()
            result = compiled_for(*map(_type_passed, bound.args))
            if isinstance(result, errors.TypingError):
                raise result
            return result.signature.replace(pysig=parameters)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = compiled_for(*signature.args)
        context.add_linking_libs([result.library])
        return context.call_internal(builder, result.fndesc, signature, values)

    templates.infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)
