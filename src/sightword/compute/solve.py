"""Small least-squares problems inside kernels, where LAPACK would cost an import of SciPy."""

import numpy as np

from sightword.compute.jit import borrowing


@borrowing
def solve_in_place(system: np.ndarray) -> None:
    """Solve positive definite equations, shape (n, n + 1). The last column becomes the solution."""
    n = len(system)
    for pivot in range(n):
        for row in range(n):
            if row != pivot:
                factor = system[row, pivot] / system[pivot, pivot]
                for column in range(pivot, n + 1):
                    system[row, column] -= factor * system[pivot, column]
    for row in range(n):
        system[row, n] /= system[row, row]
