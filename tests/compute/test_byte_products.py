"""The products that training uses, against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

from sightword.compute.byte_products import columns_times, rounded, rows_times


@pytest.mark.parametrize("shape", [(1, 1, 1), (7, 9, 17), (256, 441, 33), (5, 4, 0)])
def test_both_products(rng, shape):
    count, inputs, outputs = shape
    small, rows = rng.integers(-127, 128, (50, inputs), np.int8), rng.integers(50, size=count)
    for product, x in ((rows_times, small[rows]), (columns_times, small[rows].T)):
        weights = rng.standard_normal((x.shape[1], outputs), np.float32)
        found = product(small, rows, rounded(weights, 0.01))
        assert_allclose(found[:, :outputs], 0.01 * x @ weights, atol=0.01)


def test_the_worst_input_does_not_overflow():
    small, weights = np.full((1, 4000), 127, np.int8), np.ones((4000, 1), np.float32)
    found = rows_times(small, np.zeros(1, int), rounded(weights, 1.0))
    assert found[0, 0] == pytest.approx(127 * 4000, rel=1e-3)
