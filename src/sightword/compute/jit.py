"""The one decorator behind every compiled kernel."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Sums may be reordered and fused, so that loops vectorise; infinities keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, without the GIL, and keep the machine code on disk."""
    options: dict[str, Any] = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        return njit(**options)(function)
