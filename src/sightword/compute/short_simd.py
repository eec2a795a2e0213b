"""Sixteen lanes of 16-bit and 8-bit arithmetic, which do more per instruction than float32.

As in `simd`, indices count elements and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types

from sightword.compute import instructions, vectors
from sightword.compute.vectors import FLOATS, INTS, PAIRS, QUADS, SHORTS, WIDTH, holds, intrinsic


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
    """Two neighbours in each lane: the int16 values at index .. index + 31."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.read(context, builder, signature, args, PAIRS.ir)

    return (PAIRS(array, types.intp), emit) if holds(array, types.int16) else None


@intrinsic
def load_one_pair(typing: Any, array: Any, index: Any) -> Any:
    """The int16 values at index and index + 1, in every lane."""
    return (PAIRS(array, types.intp), _in_every_lane) if holds(array, types.int16) else None


@intrinsic
def load_quads(typing: Any, array: Any, index: Any) -> Any:
    """Four neighbours in each lane: the int8 values at index .. index + 63."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.read(context, builder, signature, args, QUADS.ir)

    return (QUADS(array, types.intp), emit) if holds(array, types.int8) else None


@intrinsic
def load_one_quad(typing: Any, array: Any, index: Any) -> Any:
    """The int8 values at index .. index + 3, in every lane."""
    return (QUADS(array, types.intp), _in_every_lane) if holds(array, types.int8) else None


def _in_every_lane(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    word = vectors.read(context, builder, signature, args, ir.IntType(32))
    return builder.bitcast(vectors.repeated(builder, word), signature.return_type.ir)


@intrinsic
def two_bytes(typing: Any, array: Any, index: Any) -> Any:
    """``array[index] + 256 * array[index + 1]`` of a uint8 array, in one load."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return vectors.read(context, builder, signature, args, ir.IntType(16))

    return (types.uint16(array, types.intp), emit) if holds(array, types.uint8) else None


@intrinsic
def copy_two_words(typing: Any, target: Any, at: Any, source: Any, index: Any) -> Any:
    """``target[at : at + 2] = source[index : index + 2]`` of uint32 arrays. LLVM would turn a loop
    of plain loads into gathers, which are slower."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair, from_source = ir.VectorType(ir.IntType(32), 2), types.void(source, types.intp)
        words = vectors.read(context, builder, from_source, args[2:], pair)
        return vectors.write(context, builder, signature, args, words)

    alike = holds(target, types.uint32) and holds(source, types.uint32)
    return (types.void(target, types.intp, source, types.intp), emit) if alike else None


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

add_quad_products = vectors.operation(INTS(QUADS, QUADS, INTS), instructions.add_quad_products)
"""The same for four bytes. Those of ``a`` must not be negative."""

add_fraction = vectors.operation(SHORTS(SHORTS, SHORTS, SHORTS), instructions.add_fraction)
"""sums + a * b / 32768, rounded, in int16."""

up_to = vectors.operation(SHORTS(SHORTS, SHORTS), _up_to)
"""A value, kept between zero and a ceiling."""

as_floats = vectors.operation(FLOATS(INTS), lambda builder, sums: builder.sitofp(sums, FLOATS.ir))
repeat_short = vectors.operation(SHORTS(types.int16), vectors.repeated)
widened = vectors.operation(FLOATS(SHORTS), lambda builder, value: builder.sitofp(value, FLOATS.ir))
