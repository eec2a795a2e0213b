"""The one place that chooses instructions by processor. Every choice gives the same numbers."""

from typing import Any

from llvmlite import ir
from numba.core.registry import cpu_target

from sightword.compute.vectors import INTS, PAIRS, SHORTS, WIDTH, call, picked


def has(feature: str) -> bool:
    """Whether the processor that kernels are compiled for has this feature."""
    triple, _, features = cpu_target.target_context.codegen().magic_tuple()
    always = {"x86_64": "sse2", "aarch64": "neon", "arm64": "neon"}.get(triple.split("-")[0])
    return feature == always or f"+{feature}" in features.split(",")


def add_pair_products(builder: Any, a: Any, b: Any, sums: Any) -> Any:
    """With VNNI, LLVM fuses the x86 instructions with the addition."""
    for feature, lanes, name in (
        ("avx512bw", 16, "llvm.x86.avx512.pmaddw.d.512"),
        ("avx2", 8, "llvm.x86.avx2.pmadd.wd"),
        ("sse2", 4, "llvm.x86.sse2.pmadd.wd"),
    ):
        if has(feature):
            return builder.add(sums, _in_parts(builder, name, _vector(32, lanes), a, b))
    for first in (0, 1):
        factors = [picked(builder, v, range(first, 2 * WIDTH, 2)) for v in (a, b)]
        if has("neon"):  # each becomes a widening multiply-add
            product = _in_parts(builder, "llvm.aarch64.neon.smull.v4i32", _vector(32, 4), *factors)
        else:
            product = builder.mul(*(builder.sext(v, INTS.ir) for v in factors))
        sums = builder.add(sums, product)
    return sums


def add_quad_products(builder: Any, a: Any, b: Any, sums: Any) -> Any:
    """``a`` has seven bits, so it reads the same signed or not, and no pair's sum saturates."""
    if has("avx512vnni"):
        words = [builder.bitcast(v, INTS.ir) for v in (a, b)]
        return call(builder, "llvm.x86.avx512.vpdpbusd.512", INTS.ir, [sums, *words])
    if has("dotprod"):
        return _in_parts(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", _vector(32, 4), sums, a, b)
    for feature, lanes, name in (
        ("avx512bw", 32, "llvm.x86.avx512.pmaddubs.w.512"),
        ("avx2", 16, "llvm.x86.avx2.pmadd.ub.sw"),
        ("ssse3", 8, "llvm.x86.ssse3.pmadd.ub.sw.128"),
    ):
        if has(feature):
            pairs = _in_parts(builder, name, _vector(16, lanes), a, b, lanes=2 * WIDTH)
            return add_pair_products(builder, pairs, PAIRS.ir([1] * 2 * WIDTH), sums)
    for first in (0, 1):
        halves = [picked(builder, v, range(first, 4 * WIDTH, 2)) for v in (a, b)]
        one, other = (builder.sext(half, PAIRS.ir) for half in halves)
        sums = add_pair_products(builder, one, other, sums)
    return sums


def add_fraction(builder: Any, a: Any, b: Any, sums: Any) -> Any:
    for feature, lanes, name in (
        ("avx2", 16, "llvm.x86.avx2.pmul.hr.sw"),
        ("ssse3", 8, "llvm.x86.ssse3.pmul.hr.sw.128"),
        ("neon", 8, "llvm.aarch64.neon.sqrdmulh.v8i16"),
    ):
        if has(feature):
            return builder.add(sums, _in_parts(builder, name, _vector(16, lanes), a, b))
    product = builder.mul(builder.sext(a, INTS.ir), builder.sext(b, INTS.ir))
    rounded = builder.ashr(builder.add(product, INTS.ir([1 << 14] * WIDTH)), INTS.ir([15] * WIDTH))
    return builder.add(sums, builder.trunc(rounded, SHORTS.ir))


def _vector(bits: int, lanes: int) -> Any:
    return ir.VectorType(ir.IntType(bits), lanes)


def _in_parts(builder: Any, name: str, result: Any, *arguments: Any, lanes: int = WIDTH) -> Any:
    """So many lanes, from an instruction that gives fewer."""
    count = lanes // result.count
    parts = []
    for part in range(count):
        steps = [v.type.count // count for v in arguments]
        own = [
            picked(builder, v, range(part * n, (part + 1) * n))
            for v, n in zip(arguments, steps, strict=True)
        ]
        parts.append(call(builder, name, result, own))
    while len(parts) > 1:
        count = 2 * parts[0].type.count
        order = _vector(32, count)(list(range(count)))
        parts = [builder.shuffle_vector(*parts[i : i + 2], order) for i in range(0, len(parts), 2)]
    return parts[0]
