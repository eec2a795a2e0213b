"""Listening on a port."""

import errno
import socket
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import quote

import uvicorn

from sightword.errors import SetupError
from sightword.studio.app import create_app
from sightword.studio.guard import check_exposure
from sightword.studio.project import Project


def serve(
    project: Project, host: str, port: int, token: str | None, ready: Callable[[str], None]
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
            uvicorn.Server(config).run([listener])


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
