"""The one decorator behind every compiled kernel."""

import logging
from collections.abc import Callable
from functools import cache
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
        _explain_slow_start()
        return njit(**options)(function)


@cache
def _explain_slow_start() -> None:
    logging.getLogger("sightword").warning(
        "note: Sightword must compile its kernels at every start, as it can write neither to its "
        "own folder nor to your cache; set NUMBA_CACHE_DIR to a folder where it can keep them"
    )
