"""Sixteen float32 values as one value inside a kernel.

Numba cannot keep a tile of a matrix product in registers by itself. These intrinsics emit LLVM's
portable vector type, which becomes AVX2, AVX-512 or NEON code. Indices count elements from the
start of a C-contiguous array, and are not checked.
"""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.cpython.unsafe import numbers

from sightword.compute import vectors
from sightword.compute.vectors import FLOATS, INTS, SHORTS, WIDTH, holds, intrinsic

_BYTES = ir.VectorType(ir.IntType(8), WIDTH)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The values at index .. index + 15 of a float32, int16 or uint8 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if array.dtype == types.float32:
            return vectors.read(context, builder, signature, args, FLOATS.ir)
        if array.dtype == types.int16:
            whole = builder.sext(
                vectors.read(context, builder, signature, args, SHORTS.ir), INTS.ir
            )
        else:
            whole = builder.zext(vectors.read(context, builder, signature, args, _BYTES), INTS.ir)
        return builder.sitofp(whole, FLOATS.ir)

    readable = holds(array, types.float32, types.int16, types.uint8)
    return (FLOATS(array, types.intp), emit) if readable else None


@intrinsic
def load_halves(typing: Any, array: Any, index: Any, gap: Any) -> Any:
    """Eight values from index on, then eight from index + gap on."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        half = ir.VectorType(ir.FloatType(), WIDTH // 2)
        starts = args[1], builder.add(args[1], args[2])
        halves = (vectors.read(context, builder, signature, (args[0], at), half) for at in starts)
        return builder.shuffle_vector(*halves, INTS.ir(list(range(WIDTH))))

    return (FLOATS(array, types.intp, types.intp), emit) if holds(array, types.float32) else None


@intrinsic
def load_one(typing: Any, array: Any, index: Any) -> Any:
    """The value at index, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = vectors.read(context, builder, signature, args, ir.FloatType())
        return vectors.repeated(builder, value)

    return (FLOATS(array, types.intp), emit) if holds(array, types.float32) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, value: Any) -> Any:
    """Write index .. index + 15. For an int16 array, values are rounded and stop at its limits."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value = args[2]
        if array.dtype == types.int16:
            rounded = vectors.call(builder, f"llvm.rint.v{WIDTH}f32", FLOATS.ir, [value])
            whole = vectors.clipped(builder, builder.fptosi(rounded, INTS.ir), -32768, 32767)
            value = builder.trunc(whole, SHORTS.ir)
        return vectors.write(context, builder, signature, args, value)

    writable = holds(array, types.float32, types.int16)
    return (types.void(array, types.intp, FLOATS), emit) if writable else None


@intrinsic
def repeat(typing: Any, value: Any) -> Any:
    """One number in every lane."""
    return FLOATS(types.float32), lambda _, builder, __, args: vectors.repeated(builder, args[0])


def _named(name: str) -> Any:
    return lambda builder, *args: vectors.call(builder, f"{name}.v{WIDTH}f32", FLOATS.ir, args)


def _greater_bits(builder: Any, a: Any, b: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_ordered(">", a, b), ir.IntType(WIDTH))
    return builder.zext(bits, ir.IntType(64))


def _where_greater(builder: Any, a: Any, b: Any, one: Any, other: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), one, other)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return _where_greater(builder, a, b, a, b)


def _folded(combine: Any, builder: Any, value: Any) -> Any:
    for half in (8, 4, 2, 1):
        moved = builder.shuffle_vector(value, value, INTS.ir([i ^ half for i in range(WIDTH)]))
        value = combine(builder, value, moved)
    return builder.extract_element(value, ir.IntType(32)(0))


_BINARY = FLOATS(FLOATS, FLOATS)

add = vectors.operation(_BINARY, ir.IRBuilder.fadd)
subtract = vectors.operation(_BINARY, ir.IRBuilder.fsub)
times = vectors.operation(_BINARY, ir.IRBuilder.fmul)
maximum = vectors.operation(_BINARY, _maximum)
root = vectors.operation(FLOATS(FLOATS), _named("llvm.sqrt"))
total = vectors.operation(types.float32(FLOATS), partial(_folded, ir.IRBuilder.fadd))
highest = vectors.operation(types.float32(FLOATS), partial(_folded, _maximum))
lane = vectors.operation(types.float32(FLOATS, types.intp), ir.IRBuilder.extract_element)
multiply_add = vectors.operation(FLOATS(FLOATS, FLOATS, FLOATS), _named("llvm.fmuladd"))
"""a * b + c."""

where_greater = vectors.operation(FLOATS(FLOATS, FLOATS, FLOATS, FLOATS), _where_greater)
"""c where a > b, and d elsewhere."""

greater_bits = vectors.operation(types.int64(FLOATS, FLOATS), _greater_bits)
"""An integer whose bit i is set where lane i of a exceeds that of b."""

trailing_zeros: Any = numbers.trailing_zeros
