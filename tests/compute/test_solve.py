import numpy as np
import pytest
from numpy.testing import assert_allclose

from sightword.compute.solve import solve_in_place


@pytest.mark.parametrize("n", [1, 2, 9])
def test_a_planted_solution_is_found(rng, n):
    rows, answer = rng.standard_normal((30, n)), rng.standard_normal(n)
    system = np.column_stack([rows.T @ rows, rows.T @ rows @ answer])
    solve_in_place(system)
    assert_allclose(system[:, n], answer)
