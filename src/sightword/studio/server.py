"""Listening on a port."""

import errno
import math
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from urllib.parse import quote

import uvicorn

from sightword.errors import SetupError
from sightword.studio.app import create_app
from sightword.studio.guard import check_exposure
from sightword.studio.project import Project

_ECHO = 0.2  # seconds in which another signal is the same request, passed on by a wrapper


class _Server(uvicorn.Server):
    """The first Ctrl-C finishes the change in progress, and a second gives it up."""

    def __init__(self, config: uvicorn.Config, project: Project, say: Callable[[str], None]):
        super().__init__(config)
        self._project, self._say, self._since = project, say, 0.0

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        if not self.should_exit:
            self._since = time.monotonic()
            super().handle_exit(sig, frame)  # at once, since the next signal can interrupt this
            if work := self._project.work:
                self._say(f'Finishing "{work.action}". Press Ctrl-C again to stop without it.')
        elif time.monotonic() - self._since > _ECHO:
            self._since = math.inf
            lost = self._project.abandon()
            self._say(f'Stopped. "{lost.action}" was not saved.' if lost else "Stopped.")
            os._exit(128 + sig)  # a thread that is learning cannot be interrupted


def serve(
    project: Project,
    host: str,
    port: int,
    token: str | None,
    ready: Callable[[str], None],
    say: Callable[[str], None],
) -> None:
    """Serve until interrupted. ``ready`` gets the page's address once it can be opened."""
    check_exposure(host, token)
    config = uvicorn.Config(
        create_app(project, token), log_level="warning", ws="none", timeout_keep_alive=75
    )
    with _listening(host, port) as listener:
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        shown = f"[{shown}]" if ":" in shown else shown
        # A fragment is never sent, so the token stays out of logs.
        fragment = f"#token={quote(token, safe='')}" if token else ""
        ready(f"http://{shown}:{listener.getsockname()[1]}/{fragment}")
        with suppress(KeyboardInterrupt):
            _Server(config, project, say).run([listener])


def _listening(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        taken = error.errno == errno.EADDRINUSE
        cause = "it is in use; choose another with --port" if taken else error.strerror
        raise SetupError(f"cannot listen on {host}, port {port}: {cause}") from error
    # Connections inherit this. Without it, a reply's body can wait 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
