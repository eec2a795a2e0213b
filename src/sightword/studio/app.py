"""The web application: the page, the API and its reference, behind the guard."""

from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import HTMLResponse

import sightword
from sightword.compute.parallel import thread_count
from sightword.studio import compiling
from sightword.studio.guard import Guard
from sightword.studio.problems import explain_failures
from sightword.studio.project import Project
from sightword.studio.reference import reference_page
from sightword.studio.routes import changing, collecting, inspecting, looking
from sightword.studio.schemas import Problem
from sightword.studio.uploads import MOST_BYTES, MOST_PIXELS

# Not from the system's table, which on Windows can call JavaScript plain text.
_MEDIA = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_DESCRIPTION = (
    "Everything that the studio's page does. Boxes are `x0, y0, x1, y1` in pixels of the upright "
    f"image. An upload may have {MOST_BYTES // 10**6} MB and {MOST_PIXELS // 10**6} megapixels. "
    'A refusal is a 4xx status with `{"detail": "the cause"}`. If the studio was started with a '
    "token, send `Authorization: Bearer TOKEN`."
)


def create_app(project: Project, token: str | None = None) -> FastAPI:
    compiling.listen()
    # A few lasting threads bound how many images are decoded at once, and so the memory.
    readers = ThreadPoolExecutor(min(4, max(2, thread_count())), "studio-reader")
    writer = ThreadPoolExecutor(1, "studio-writer")

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with readers, writer:
            yield

    app = FastAPI(
        title="Sightword",
        version=sightword.__version__,
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.add_middleware(Guard, token=token)
    explain_failures(app, project.store.model.parent)
    refusal: dict[int | str, Any] = {"4XX": {"model": Problem, "description": "Refused"}}
    for router in (
        looking.routes(project, readers),
        changing.routes(project, writer),
        collecting.routes(project, readers, writer),
        inspecting.routes(project, readers, writer),
    ):
        app.include_router(router, prefix="/api", responses=refusal)
    _add_pages(app)
    return app


def _add_pages(app: FastAPI) -> None:
    # A request picks from this table, and never names a path.
    files = {p.name: p for p in Path(__file__).with_name("page").iterdir() if p.suffix in _MEDIA}

    @app.get("/page/{name}", include_in_schema=False)
    def part(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), media_type=_MEDIA[files[name].suffix])

    @app.get("/", include_in_schema=False)
    def page() -> Response:
        return part("index.html")

    @app.get("/docs", include_in_schema=False)
    def docs() -> Response:
        return HTMLResponse(reference_page(app.openapi()))
