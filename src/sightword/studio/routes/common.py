"""The fields and helpers that several routes share."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Annotated, Any, TypeVar

from fastapi import File, Form, Header, Query, Response, UploadFile
from pydantic import ConfigDict, TypeAdapter

from sightword.studio import schemas
from sightword.studio.compiling import is_compiling
from sightword.studio.project import Project
from sightword.studio.uploads import MOST_BYTES, MOST_PIXELS

T = TypeVar("T")

CORNERS: TypeAdapter[schemas.Corners] = TypeAdapter(
    schemas.Corners, config=ConfigDict(title="xyxy")
)

Picture = Annotated[
    UploadFile, File(description="JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP, GIF or PPM.")
]
Corners = Annotated[str, Form(description="JSON: `[10, 20, 110, 140]`.")]
Side = Annotated[int | None, Query(ge=16, description="Shrink it to this many pixels a side.")]
Key = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        max_length=100,
        description="Any unique text. A request that is repeated with it changes nothing more.",
    ),
]


def gives(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


async def on(threads: Executor, work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(threads.submit(work))


def status_of(project: Project) -> schemas.Status:
    now = project.refreshed()
    return schemas.Status(
        model=project.store.model.name,
        preset=now.detector.preset,
        revision=now.revision,
        undo=now.history.present.action if len(now.history.done) > 1 else None,
        redo=now.history.undone[0].action if now.history.undone else None,
        work=project.work,
        compiling=is_compiling(),
        most_bytes=MOST_BYTES,
        most_pixels=MOST_PIXELS,
    )


async def in_turn(project: Project, writer: Executor, work: Callable[[], None]) -> schemas.Status:
    """Changes wait their turn without holding a thread."""

    def done() -> schemas.Status:
        work()
        return status_of(project)

    return await on(writer, done)
