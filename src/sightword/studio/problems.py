"""Every failure as a status and one line: ``{"detail": "the cause"}``."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import ValidationError

from sightword.errors import ModelError, OutputError, SetupError, SightwordError
from sightword.io.text import printable

_STATUS: dict[type, int] = {ModelError: 409, OutputError: 507, SetupError: 503}


def explain_failures(app: FastAPI, folder: Path) -> None:
    """``folder`` holds the model, and is left out of messages."""

    def reply(status: int, cause: str) -> JSONResponse:
        if folder != folder.parent:
            cause = cause.replace(str(folder / "_")[:-1], "")
        return JSONResponse({"detail": printable(cause)}, status)

    @app.exception_handler(SightwordError)
    async def refused(request: Request, error: SightwordError) -> JSONResponse:
        return reply(_STATUS.get(type(error), 422), str(error))

    @app.exception_handler(OSError)
    async def disk_failed(request: Request, error: OSError) -> JSONResponse:
        return reply(507, f"the studio cannot use its files: {error.strerror}")

    @app.exception_handler(ValidationError)
    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: ValidationError) -> JSONResponse:
        first = error.errors()[0]
        if first["type"] == "value_error":  # one of ours, which says what it is about
            return reply(422, first["msg"].removeprefix("Value error, "))
        field = ".".join(str(part) for part in first["loc"] if part not in ("body", "query"))
        return reply(422, f"{field or getattr(error, 'title', 'body')}: {first['msg']}")
