"""Sixteen lanes of 16-bit arithmetic, which does twice the work of float32 per instruction.

AVX2 and AVX-512 have an instruction for each of the two products. Elsewhere they are spelt out,
with the same result. As in `simd`, indices count elements and are not checked.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.registry import cpu_target

from sightword.compute import vectors
from sightword.compute.vectors import FLOATS, INTS, PAIRS, SHORTS, WIDTH, holds, intrinsic, picked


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


def has(feature: str) -> bool:
    """Whether the processor that kernels are compiled for has this feature."""
    return f"+{feature}" in cpu_target.target_context.codegen().magic_tuple()[2].split(",")


def _add_pair_products(builder: Any, a: Any, b: Any, sums: Any) -> Any:
    if has("avx512bw"):  # with VNNI, LLVM fuses this and the addition
        return builder.add(
            sums, vectors.call(builder, "llvm.x86.avx512.pmaddw.d.512", INTS.ir, [a, b])
        )
    if has("avx2"):
        half = ir.VectorType(ir.IntType(32), WIDTH // 2)
        parts = [[picked(builder, v, range(at, at + WIDTH)) for v in (a, b)] for at in (0, WIDTH)]
        halves = [vectors.call(builder, "llvm.x86.avx2.pmadd.wd", half, part) for part in parts]
        return builder.add(sums, builder.shuffle_vector(*halves, INTS.ir(list(range(WIDTH)))))
    for first in (0, 1):
        factors = [picked(builder, v, range(first, 2 * WIDTH, 2)) for v in (a, b)]
        sums = builder.add(sums, builder.mul(*(builder.sext(v, INTS.ir) for v in factors)))
    return sums


def _add_fraction(builder: Any, a: Any, b: Any, sums: Any) -> Any:
    if has("avx2"):
        return builder.add(sums, vectors.call(builder, "llvm.x86.avx2.pmul.hr.sw", a.type, [a, b]))
    product = builder.mul(builder.sext(a, INTS.ir), builder.sext(b, INTS.ir))
    rounded = builder.ashr(builder.add(product, INTS.ir([1 << 14] * WIDTH)), INTS.ir([15] * WIDTH))
    return builder.add(sums, builder.trunc(rounded, SHORTS.ir))


def _up_to(builder: Any, value: Any, ceiling: Any) -> Any:
    for comparison, limit in (("<", ceiling), (">", SHORTS.ir([0] * WIDTH))):
        value = builder.select(builder.icmp_signed(comparison, value, limit), value, limit)
    return value


add_pair_products = vectors.operation(INTS(PAIRS, PAIRS, INTS), _add_pair_products)
"""sums + a[0] * b[0] + a[1] * b[1], in int32."""

add_fraction = vectors.operation(SHORTS(SHORTS, SHORTS, SHORTS), _add_fraction)
"""sums + a * b / 32768, rounded, in int16."""

up_to = vectors.operation(SHORTS(SHORTS, SHORTS), _up_to)
"""A value, kept between zero and a ceiling."""

as_floats = vectors.operation(FLOATS(INTS), lambda builder, sums: builder.sitofp(sums, FLOATS.ir))
repeat_short = vectors.operation(SHORTS(types.int16), vectors.repeated)
widened = vectors.operation(FLOATS(SHORTS), lambda builder, value: builder.sitofp(value, FLOATS.ir))
