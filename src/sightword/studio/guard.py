"""Who may talk to the studio, and how much they may send."""

import ipaddress
import re
import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sightword.errors import SettingError
from sightword.studio.uploads import MOST_BYTES, TOO_LARGE

_MOST_BODY = MOST_BYTES + 100_000  # the file, and the form around it
_HOST = re.compile(r"(?:\[([0-9a-f:]+)\]|([a-z0-9.]+))(?::\d+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' blob: data:; media-src 'self' blob:; "
        "base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_exposure(host: str, token: str | None) -> None:
    """Refuse to let other machines in without a token that is hard to guess."""
    if token is None and not is_loopback(host):
        raise SettingError(
            f"listening on {host!r} lets other machines in: give --token or set SIGHTWORD_TOKEN"
        )
    if token is not None and not re.fullmatch(r"[!-~]{12,}", token):
        raise SettingError("a token must be at least 12 ASCII characters, without spaces")


class Guard:
    """ASGI middleware that turns a request away before its body is read."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def counted() -> Message:  # a chunked body declares no length
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > _MOST_BODY:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if refusal := self._refusal(scope["path"], Headers(scope=scope)):
            status, cause = refusal
            challenge = {"WWW-Authenticate": "Bearer"} if status == 401 else None
            app = JSONResponse({"detail": cause}, status, challenge)
        await app(scope, counted, marked)

    def _refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        host = headers.get("host", "").lower()
        # A website can point its own name at 127.0.0.1, but it cannot know the token.
        named = _HOST.fullmatch(host)
        if self._token is None and not (named and is_loopback(named[1] or named[2])):
            return 403, "the Host header must be 127.0.0.1 or localhost"
        origin = headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return 403, "requests from other websites are refused"
        if path.startswith("/api/"):
            # Images, scripts and links of other sites send no Origin.
            if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
                return 403, "requests from other websites are refused"
            if not self._has_token(headers):
                return 401, "this studio needs its token, as the header Authorization: Bearer TOKEN"
        length = headers.get("content-length", "")
        if length.isdecimal() and int(length) > _MOST_BODY:
            return 413, TOO_LARGE
        return None

    def _has_token(self, headers: Headers) -> bool:
        if self._token is None:
            return True
        scheme, _, given = headers.get("authorization", "").partition(" ")
        matches = secrets.compare_digest(given.encode(), self._token.encode())
        return matches and scheme.lower() == "bearer"
