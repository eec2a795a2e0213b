"""The quick logarithm against the exact one."""

import numpy as np
from numpy.testing import assert_allclose

from sightword.compute.logarithm import quick_log2


def test_it_is_as_close_as_it_says(rng):
    values = np.float32([1, 2, 0.5, *np.exp(rng.uniform(-20, 20, 300))])
    assert_allclose([quick_log2(value) for value in values], np.log2(values), atol=0.008)
