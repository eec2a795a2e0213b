"""Whether kernels are being compiled, which on the page would pass for a hang."""

import logging
import math
import time

_LINGER = 15.0  # seconds; reports come more often than this while it goes on


class _Listener(logging.Handler):
    heard = -math.inf

    def emit(self, record: logging.LogRecord) -> None:
        self.heard = time.monotonic()


_listener = _Listener()


def listen() -> None:
    log = logging.getLogger("sightword.compiling")
    log.setLevel(logging.INFO)
    log.addHandler(_listener)


def is_compiling() -> bool:
    return time.monotonic() - _listener.heard < _LINGER
