"""Teaching Numba LLVM's vector types: what `simd` and `short_simd` are built from."""

from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

WIDTH = 16
intrinsic: Callable[[Any], Any] = extending.intrinsic  # callers omit the first parameter


class _Vector(types.Type):
    def __init__(self, name: str, element: Any, count: int = WIDTH) -> None:
        super().__init__(name=name)
        self.ir = ir.VectorType(element, count)


@extending.register_model(_Vector)
class _VectorModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, vector.ir)


FLOATS: Any = _Vector("Floats", ir.FloatType())
INTS: Any = _Vector("Ints", ir.IntType(32))
SHORTS: Any = _Vector("Shorts", ir.IntType(16))
PAIRS: Any = _Vector("Pairs", ir.IntType(16), 2 * WIDTH)
QUADS: Any = _Vector("Quads", ir.IntType(8), 4 * WIDTH)


def operation(signature: Any, emit: Callable[..., Any]) -> Any:
    """An intrinsic of up to four arguments, whose code is ``emit(builder, *arguments)``."""
    typed = signature, lambda _, builder, __, args: emit(builder, *args)
    typers = (
        lambda _, a: typed,
        lambda _, a, b: typed,
        lambda _, a, b, c: typed,
        lambda _, a, b, c, d: typed,
    )
    return intrinsic(typers[len(signature.args) - 1])


def holds(array: Any, *dtypes: Any) -> bool:
    return array.dtype in dtypes and array.layout == "C"


def read(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    """A value of this kind, from the array and index that are the first two arguments."""
    return builder.load(_address(context, builder, signature, args, kind), align=1)


def write(context: Any, builder: Any, signature: Any, args: Any, value: Any) -> Any:
    builder.store(value, _address(context, builder, signature, args, value.type), align=1)
    return context.get_dummy_value()


def repeated(builder: Any, value: Any) -> Any:
    blank = ir.VectorType(value.type, WIDTH)(ir.Undefined)
    first = builder.insert_element(blank, value, ir.IntType(32)(0))
    return picked(builder, first, [0] * WIDTH)


def picked(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    indices = ir.VectorType(ir.IntType(32), len(places))(list(places))
    return builder.shuffle_vector(vector, vector, indices)


def clipped(builder: Any, whole: Any, low: int, high: int) -> Any:
    for comparison, limit in (("<", high), (">", low)):
        limits = whole.type([limit] * WIDTH)
        whole = builder.select(builder.icmp_signed(comparison, whole, limits), whole, limits)
    return whole


def call(builder: Any, name: str, result: Any, args: Sequence[Any]) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), args)


def _address(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.bitcast(builder.gep(array.data, [args[1]]), kind.as_pointer())
