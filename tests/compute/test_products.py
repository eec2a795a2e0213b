"""The fused products against NumPy, at sizes on both sides of a tile, a block and a panel."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sightword.compute.products import Linear

SHAPES = [(0, 3, 5), (1, 1, 1), (5, 2, 15), (6, 40, 16), (7, 9, 17), (48, 5, 33), (101, 40, 500)]


def problem(rng, rows, inputs, outputs):
    shapes = (rows, inputs), (inputs, outputs), outputs
    return [rng.standard_normal(shape, np.float32) for shape in shapes]


@pytest.mark.parametrize("shape", SHAPES)
def test_product(rng, shape):
    x, weights, bias = problem(rng, *shape)
    linear = Linear(weights, bias)
    assert_allclose(linear(x), x @ weights + bias, atol=1e-4)
    assert_allclose(linear(x, rectify=True), (x @ weights + bias).clip(0), atol=1e-4)
    assert_allclose(Linear(weights)(x), x @ weights, atol=1e-4)


def test_rows_may_have_any_type_and_layout(rng):
    x, weights = rng.standard_normal((8, 20)).T[::2], rng.standard_normal((8, 3))
    assert_allclose(Linear(weights)(x), x @ weights, atol=1e-4)


def test_gathered_rows(rng):
    values, weights = rng.standard_normal(300, np.float32), rng.standard_normal((11, 20))
    starts, columns = rng.integers(200, size=53), rng.integers(100, size=11)
    found = Linear(weights).gathered(values, starts, columns)
    assert_allclose(found, values[starts[:, None] + columns] @ weights, atol=1e-4)


@pytest.mark.parametrize("k", [1, 6, 16, 20])
@pytest.mark.parametrize("shape", SHAPES)
def test_largest(rng, shape, k):
    x, weights, bias = problem(rng, *shape)
    linear = Linear(weights, bias - 50)  # all negative, so that padding with zeros would win
    columns, values = linear.largest(x, k)
    assert_array_equal(columns, np.argsort(-linear(x), 1, kind="stable")[:, :k])
    assert_array_equal(values, np.take_along_axis(linear(x), columns, 1))


def test_ties_go_to_the_first_columns():
    columns, _ = Linear(np.ones((2, 40))).largest(np.ones((1, 2)), 3)
    assert columns.tolist() == [[0, 1, 2]]


def test_shapes_that_a_kernel_would_overrun_are_refused():
    with pytest.raises(ValueError, match="expected 3 columns"):
        Linear(np.ones((3, 4)))(np.ones((2, 2)))
    with pytest.raises(ValueError, match="at least one"):
        Linear(np.ones((3, 0))).largest(np.ones((2, 3)), 1)
    with pytest.raises(ValueError, match="at least one"):
        Linear(np.ones((3, 4))).largest(np.ones((2, 3)), 0)
