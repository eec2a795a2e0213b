"""The decorators behind every compiled kernel."""

import gc
import logging
import time
from collections.abc import Callable
from functools import cache
from typing import Any

from numba import njit, types
from numba.core import event
from numba.core.runtime import rtsys

_QUIET_SECONDS = 4
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    # Sums may be reordered and fused, so that loops vectorise; infinities keep their meaning.
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile on first call, without the GIL, and keep the machine code on disk."""
    return _compiled(function, _nrt=True, **_OPTIONS)


def borrowing(function: Callable[..., Any]) -> Callable[..., Any]:
    """A `kernel` that owns no array: it makes only `scratch`, and neither returns one nor calls a
    kernel that does. That spares it an atomic reference count for each slice."""
    return _compiled(function, _nrt=False, **_OPTIONS)


def _compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    compiled: Any
    try:
        compiled = njit(cache=True, **options)(function)
        load = compiled._cache.load_overload
        compiled._cache.load_overload = lambda kinds, context: load(kinds, _Running(context))
    except RuntimeError:  # neither the package nor the user's cache folder is writable
        _explain_slow_start()
        compiled = njit(**options)(function)
    # Numba would compile it again for each constant that another kernel passes to it.
    template = compiled.get_call_template
    compiled.get_call_template = lambda args, kws: template([*map(types.unliteral, args)], kws)
    return compiled


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """A part of a kernel. Compiled on its own, it would optimise all that it calls once more."""
    return njit(inline="always", **_OPTIONS)(function)


class _Running:
    """Numba's context, for running code that is already compiled. Refreshing the real one imports
    the whole compiler and SciPy, which is a quarter of a command's start."""

    def __init__(self, context: Any) -> None:
        self._context = context

    def refresh(self) -> None:
        rtsys.initialize(self._context)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)


class _Reporter(event.Listener):
    """Logs, every few seconds of compiling, how far it is. Commands show that log. Meanwhile it
    pauses the garbage collector, which would walk the compiler's objects again and again."""

    def __init__(self) -> None:
        self._done, self._depth, self._started, self._untold = 0, 0, 0.0, 0.0
        self._collecting = False

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            self._started, self._collecting = time.monotonic(), gc.isenabled()
            gc.disable()
        self._depth += 1

    def on_end(self, ended: event.Event) -> None:
        self._done += ended.data["dispatcher"].py_func.__module__.startswith("sightword")
        self._depth -= 1
        if self._collecting and not self._depth:
            gc.enable()
        now = time.monotonic()
        self._untold, self._started = self._untold + now - self._started, now
        if self._untold > _QUIET_SECONDS:
            self._untold = 0
            logging.getLogger("sightword.compiling").info(
                "Compiling for this processor, this once: %d kernels are done.", self._done
            )


event.register("numba:compile", _Reporter())


@cache
def _explain_slow_start() -> None:
    logging.getLogger("sightword").warning(
        "note: Sightword must compile its kernels at every start, as it can write neither to its "
        "own folder nor to your cache; set NUMBA_CACHE_DIR to a folder where it can keep them"
    )
