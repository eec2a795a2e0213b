"""Sixteen lanes of 16-bit arithmetic, which does twice the work of float32 per instruction.

As in `simd`, indices count elements and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types

from sightword.compute import instructions, vectors
from sightword.compute.vectors import FLOATS, INTS, PAIRS, SHORTS, WIDTH, holds, intrinsic


@intrinsic
def load_shorts(typing: Any, array: Any, index: Any) -> Any:
    """The int16 values at index .. index + 15."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.read(context, builder, signature, args, SHORTS.ir)

    return (SHORTS(array, types.intp), emit) if holds(array, types.int16) else None


@intrinsic
def store_shorts(typing: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.write(context, builder, signature, args, args[2])

    return (types.void(array, types.intp, SHORTS), emit) if holds(array, types.int16) else None


@intrinsic
def load_pairs(typing: Any, array: Any, index: Any) -> Any:
    """Two neighbours in each lane: the values at index .. index + 31 of an int16 or int8 array."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if array.dtype == types.int16:
            return vectors.read(context, builder, signature, args, PAIRS.ir)
        small = ir.VectorType(ir.IntType(8), 2 * WIDTH)
        return builder.sext(vectors.read(context, builder, signature, args, small), PAIRS.ir)

    return (PAIRS(array, types.intp), emit) if holds(array, types.int16, types.int8) else None


@intrinsic
def load_one_pair(typing: Any, array: Any, index: Any) -> Any:
    """The int16 values at index and index + 1, in every lane."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        both = vectors.read(context, builder, signature, args, ir.IntType(32))
        return builder.bitcast(vectors.repeated(builder, both), PAIRS.ir)

    return (PAIRS(array, types.intp), emit) if holds(array, types.int16) else None


@intrinsic
def two_bytes(typing: Any, array: Any, index: Any) -> Any:
    """``array[index] + 256 * array[index + 1]`` of a uint8 array, in one load."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.read(context, builder, signature, args, ir.IntType(16))

    return (types.uint16(array, types.intp), emit) if holds(array, types.uint8) else None


@intrinsic
def two_words(typing: Any, array: Any, index: Any) -> Any:
    """The same for a uint32 array: the value at index, and above it the next."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.read(context, builder, signature, args, ir.IntType(64))

    return (types.uint64(array, types.intp), emit) if holds(array, types.uint32) else None


@intrinsic
def no_sums(typing: Any) -> Any:
    """Sixteen int32 zeros, for `add_pair_products` to start from."""
    return INTS(), lambda *_: INTS.ir([0] * WIDTH)


def _up_to(builder: Any, value: Any, ceiling: Any) -> Any:
    for comparison, limit in (("<", ceiling), (">", SHORTS.ir([0] * WIDTH))):
        value = builder.select(builder.icmp_signed(comparison, value, limit), value, limit)
    return value


add_pair_products = vectors.operation(INTS(PAIRS, PAIRS, INTS), instructions.add_pair_products)
"""sums + a[0] * b[0] + a[1] * b[1], in int32."""

add_fraction = vectors.operation(SHORTS(SHORTS, SHORTS, SHORTS), instructions.add_fraction)
"""sums + a * b / 32768, rounded, in int16."""

up_to = vectors.operation(SHORTS(SHORTS, SHORTS), _up_to)
"""A value, kept between zero and a ceiling."""

as_floats = vectors.operation(FLOATS(INTS), lambda builder, sums: builder.sitofp(sums, FLOATS.ir))
repeat_short = vectors.operation(SHORTS(types.int16), vectors.repeated)
widened = vectors.operation(FLOATS(SHORTS), lambda builder, value: builder.sitofp(value, FLOATS.ir))
