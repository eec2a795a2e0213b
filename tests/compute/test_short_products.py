"""Fixed-point products against NumPy, and the portable code against this processor's own."""

import os
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sightword.compute.instructions import has
from sightword.compute.short_products import MOST, ShortLinear

PRODUCTS = """
import numpy as np
from sightword.compute import short_simd as s
from sightword.compute.instructions import has
from sightword.compute.jit import kernel
from sightword.compute.simd import store

@kernel
def products(x, sums, fractions, small, signed, quads):
    for at in range(0, len(sums), 16):
        pairs = s.add_pair_products(s.load_one_pair(x, at), s.load_pairs(x, at), s.no_sums())
        store(sums, at, s.as_floats(pairs))
        a, b, c = s.load_shorts(x, at), s.load_shorts(x, at + 5), s.load_shorts(x, at + 9)
        s.store_shorts(fractions, at, s.add_fraction(a, b, c))
        one, many = s.load_one_quad(small, at), s.load_quads(signed, at)
        store(quads, at, s.as_floats(s.add_quad_products(one, many, s.no_sums())))

x = np.random.default_rng(0).integers(-16000, 16000, 1616, np.int16)
sums, fractions = np.empty(1600, np.float32), np.empty(1600, np.int16)
signed = np.random.default_rng(1).choice(np.int8([-128, -127, -3, 50, 127]), 1664)
small, quads = signed & 127, np.empty_like(sums)
products(x, sums, fractions, small, signed, quads)
x, at, lane = x.astype(int), *np.mgrid[:1600:16, :16].reshape(2, -1)
assert (sums == np.float32(x[at] * x[at + 2 * lane] + x[at + 1] * x[at + 2 * lane + 1])).all()
assert (fractions == np.floor(x[:1600] * x[5:1605] / 32768 + 0.5) + x[9:1609]).all()
assert (quads == sum(small[at + k].astype(int) * signed[at + 4 * lane + k] for k in range(4))).all()
print(has("avx2"))
"""


@pytest.mark.parametrize(
    "shape", [(0, 4, 5), (1, 1, 1), (5, 2, 15), (7, 9, 17), (101, 400, 50), (3, 0, 2), (3, 2, 0)]
)
def test_product(rng, shape):
    rows, inputs, outputs = shape
    x = rng.integers(-999, 1000, (rows, inputs + 3), np.int16)
    weights, bias = rng.standard_normal((inputs, outputs)) / 999, rng.standard_normal(outputs)
    expected = x[:, :inputs] @ weights + bias
    assert_allclose(ShortLinear.of(weights, bias, 999)(x)[:, :outputs], expected, atol=5e-3)
    whole = ShortLinear.of(100 * weights, 100 * bias, 999, rectify=True)(x, np.int16)
    assert_allclose(whole[:, :outputs], 100 * expected.clip(0), atol=1)
    assert not whole[:, outputs:].any()


def test_the_worst_input_does_not_overflow(rng):
    weights = rng.standard_normal((3000, 1))
    x = (np.sign(weights.T) * [[MOST], [-MOST]]).astype(np.int16, order="C")
    linear = ShortLinear.of(weights, 0, MOST)
    assert_allclose(linear(x)[:, :1], x @ weights, rtol=0.01)
    assert_array_equal(linear(x, np.int16)[:, 0], [MOST, -MOST - 1])


def test_rows_that_a_kernel_would_overrun_are_refused():
    with pytest.raises(ValueError, match="expected 4 columns"):
        ShortLinear.of(np.ones((3, 4)), 0, 1)(np.ones((2, 3), np.int16))


@pytest.mark.parametrize("feature", [None, "", "ssse3", "avx2", "avx512bw"])
def test_every_processor_gives_the_exact_products(feature):
    if feature and not has(feature):
        pytest.skip(f"this processor has no {feature}")
    only = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": feature and f"+{feature}"}
    command, env = [sys.executable, "-c", PRODUCTS], os.environ | ({} if feature is None else only)
    used_avx2 = subprocess.check_output(command, env=env, text=True).strip() == "True"
    assert feature is None or used_avx2 == (feature == "avx2")
