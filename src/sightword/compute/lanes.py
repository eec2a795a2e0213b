"""Sixteen float32 values as one value inside a kernel.

Numba cannot keep a tile of a matrix product in registers by itself. These intrinsics emit LLVM's
portable vector type, which becomes AVX2, AVX-512 or NEON code. Indices count elements from the
start of a C-contiguous float32 array, and are not checked.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic, models, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes_type: Any) -> None:
        super().__init__(manager, lanes_type, _VECTOR)


_LANES = _Lanes()
_intrinsic: Callable[[Any], Any] = intrinsic  # callers omit the first parameter


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, args[0])
    return builder.gep(array.data, [args[1]])


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _INDICES([0] * WIDTH))


def _call(builder: Any, name: str, args: Any) -> Any:
    signature = ir.FunctionType(_VECTOR, [_VECTOR] * len(args))
    function = cgutils.get_or_insert_function(builder.module, signature, f"{name}.v{WIDTH}f32")
    return builder.call(function, args)


def _is_floats(array: Any) -> bool:
    return array.dtype == types.float32 and array.layout == "C"


@_intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The values at index .. index + 15."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _VECTOR.as_pointer()), align=4)

    return (_LANES(array, types.intp), emit) if _is_floats(array) else None


@_intrinsic
def load_bytes(typing: Any, array: Any, index: Any) -> Any:
    """The same from an int8 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        small = ir.VectorType(ir.IntType(8), WIDTH).as_pointer()
        return builder.sitofp(builder.load(builder.bitcast(address, small), align=1), _VECTOR)

    return (
        (_LANES(array, types.intp), emit)
        if array.dtype == types.int8 and array.layout == "C"
        else None
    )


@_intrinsic
def load_one(typing: Any, array: Any, index: Any) -> Any:
    """The value at index, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _repeat(builder, builder.load(_address(context, builder, signature, args)))

    return (_LANES(array, types.intp), emit) if _is_floats(array) else None


@_intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write index .. index + 15."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _VECTOR.as_pointer()), align=4)
        return context.get_dummy_value()

    return (types.void(array, types.intp, _LANES), emit) if _is_floats(array) else None


@_intrinsic
def repeat(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    return _LANES(types.float32), lambda _, builder, __, args: _repeat(builder, args[0])


@_intrinsic
def lane(typing: Any, value: Any, index: Any) -> Any:
    """One of the sixteen."""
    return types.float32(_LANES, types.intp), lambda _, builder, __, args: builder.extract_element(
        *args
    )


@_intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c."""
    return _LANES(a, b, c), lambda _, builder, __, args: _call(builder, "llvm.fmuladd", args)


def _binary(operation: Callable[[Any, Any, Any], Any], result: Any = _LANES) -> Any:
    def typer(typing: Any, a: Any, b: Any) -> Any:
        return result(_LANES, _LANES), lambda _, builder, __, args: operation(builder, *args)

    return intrinsic(typer)


def _greater_bits(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


add = _binary(lambda builder, a, b: builder.fadd(a, b))
maximum = _binary(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
greater_bits = _binary(_greater_bits, types.int64)
"""An integer whose bit i is set where lane i of a exceeds that of b."""

trailing_zeros: Any = numbers.trailing_zeros
