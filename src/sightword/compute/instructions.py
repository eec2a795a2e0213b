"""The one place that chooses instructions by processor. Every choice gives the same numbers."""

from typing import Any

from llvmlite import ir
from numba.core.registry import cpu_target

from sightword.compute.vectors import INTS, SHORTS, WIDTH, call, picked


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


def _in_parts(builder: Any, name: str, result: Any, a: Any, b: Any) -> Any:
    """Sixteen lanes, from an instruction that gives fewer."""
    step = a.type.count * result.count // WIDTH
    parts = [
        call(builder, name, result, [picked(builder, v, range(at, at + step)) for v in (a, b)])
        for at in range(0, a.type.count, step)
    ]
    while len(parts) > 1:
        count = 2 * parts[0].type.count
        order = _vector(32, count)(list(range(count)))
        parts = [builder.shuffle_vector(*parts[i : i + 2], order) for i in range(0, len(parts), 2)]
    return parts[0]
