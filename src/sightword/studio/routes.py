"""The HTTP API. Each docstring here is shown at /docs."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from typing import IO, Annotated, Any, TypeVar

from fastapi import APIRouter, File, Form, HTTPException, Query, Response, UploadFile
from fastapi.responses import JSONResponse, StreamingResponse
from pydantic import ConfigDict, Field, TypeAdapter

from sightword.detections import Detections
from sightword.refine.space import parse_sizes
from sightword.studio import pictures, schemas
from sightword.studio.labels import write_coco_zip
from sightword.studio.project import Project
from sightword.studio.streams import Streams
from sightword.studio.uploads import MOST_BYTES, MOST_PIXELS, read_camera, read_upload

T = TypeVar("T")

_PREVIEW_SIDE = 1600
_BOXES: TypeAdapter[list[schemas.Box]] = TypeAdapter(
    Annotated[list[schemas.Box], Field(min_length=1, max_length=100)],
    config=ConfigDict(title="boxes"),
)
_CORNERS: TypeAdapter[schemas.Corners] = TypeAdapter(
    schemas.Corners, config=ConfigDict(title="xyxy")
)

Picture = Annotated[
    UploadFile, File(description="JPEG, PNG, WebP, HEIC, AVIF, TIFF, BMP, GIF or PPM.")
]
MinScore = Annotated[
    float | None,
    Query(ge=0, le=1, description="Report scores from here up. The learned threshold is 0.5."),
]


def _gives(media_type: str) -> dict[str, Any]:
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}}}


async def _on(threads: Executor, work: Callable[[], T]) -> T:
    return await asyncio.wrap_future(threads.submit(work))


def _status(project: Project) -> schemas.Status:
    now = project.refreshed()
    return schemas.Status(
        model=project.store.model.name,
        preset=now.detector.preset,
        revision=now.revision,
        undo=now.history[-1].action if len(now.history) > 1 else None,
        work=project.work,
        most_bytes=MOST_BYTES,
        most_pixels=MOST_PIXELS,
    )


def looking(project: Project, readers: Executor) -> APIRouter:
    """The routes that look at an image, with whichever model is current when they start."""
    router = APIRouter(tags=["Detect"])
    streams = Streams()

    @router.post("/detect", response_model=schemas.Found)
    async def detect(
        image: Picture,
        min_score: MinScore = None,
        masks: Annotated[bool, Query(description="Add each copy's polygons.")] = False,
        camera: Annotated[
            UploadFile | None, File(description="An OpenCV or ROS calibration, for 3-D poses.")
        ] = None,
        size: Annotated[
            list[str] | None, Form(description="`NAME=WIDTH` of a flat object; one field for each.")
        ] = None,
        stream: Annotated[
            str | None,
            Form(max_length=200, description="Any id of yours for a video, to get `track` ids."),
        ] = None,
    ) -> Response:
        """Find the objects in an image. The reply is a line of `detect --format jsonl`."""

        def work() -> Response:
            upload, detector = read_upload(image.file), project.refreshed().detector
            lens = read_camera(camera.file) if camera else None
            found, sizes = Detections.of([], [], [], upload.size), parse_sizes(size or ())
            if detector.names:
                found = detector.detect(
                    upload.rgb, min_score, masks=masks, camera=lens, sizes=sizes
                )
            if stream:
                found = streams.tracked(stream, found)
            width, height = upload.size
            line = {"source": image.filename or "", "frame": None, "width": width, "height": height}
            return JSONResponse({**line, "detections": found.to_dicts()})

        return await _on(readers, work)

    @router.post("/explain", **_gives("image/jpeg"))
    async def explain(image: Picture, min_score: MinScore = None) -> Response:
        """Draw the features that voted for each detection, and the vote maps."""

        def work() -> bytes:
            detector = project.refreshed().detector
            if not detector.names:
                raise HTTPException(409, "no object has been taught yet")
            return pictures.jpeg(detector.explain(read_upload(image.file).rgb, min_score))

        return Response(await _on(readers, work), media_type="image/jpeg")

    @router.post("/preview", **_gives("image/jpeg"))
    async def preview(image: Picture) -> Response:
        """The image as the detector sees it: upright, and as a JPEG that any browser can show.

        The headers `Photo-Width` and `Photo-Height` give the full size, which boxes refer to, and
        `Photo-Id` the id that it has once it is taught from.
        """

        def work() -> Response:
            upload = read_upload(image.file)
            width, height = map(str, upload.size)
            facts = {"Photo-Id": upload.id, "Photo-Width": width, "Photo-Height": height}
            return Response(pictures.jpeg(upload.rgb, _PREVIEW_SIDE), 200, facts, "image/jpeg")

        return await _on(readers, work)

    @router.get("/sample", **_gives("image/jpeg"))
    async def sample(
        number: Annotated[int, Query(ge=0, le=10**6, description="Which scene.")] = 0,
    ) -> Response:
        """A drawn scene to practise on. All show the same four objects."""
        scene = await _on(readers, lambda: pictures.sample(number))
        return Response(scene, media_type="image/jpeg")

    return router


def changing(project: Project, writer: Executor) -> APIRouter:
    """The routes that change the model. They wait their turn without holding a thread."""
    router = APIRouter(tags=["Teach"])

    async def change(work: Callable[[], None]) -> schemas.Status:
        def done() -> schemas.Status:
            work()
            return _status(project)

        return await _on(writer, done)

    @router.post("/teach")
    async def teach(
        image: Picture,
        boxes: Annotated[
            str, Form(description='JSON: `[{"name": "mug", "xyxy": [10, 20, 110, 140]}]`.')
        ],
    ) -> schemas.Status:
        """Learn new objects, or more views of known ones. It replies when the model is saved."""
        drawn = _BOXES.validate_json(boxes)
        return await change(lambda: project.teach(read_upload(image.file), drawn))

    @router.post("/reject")
    async def reject(
        image: Picture,
        name: Annotated[str, Form(description="The object that was wrongly reported.")],
        xyxy: Annotated[str, Form(description="JSON: `[10, 20, 110, 140]`.")],
    ) -> schemas.Status:
        """Learn that a box is a false alarm, so that it stops."""
        corners = _CORNERS.validate_json(xyxy)
        return await change(lambda: project.reject(read_upload(image.file), name, corners))

    @router.post("/rename")
    async def rename(renaming: schemas.Renaming) -> schemas.Status:
        """Give an object another name."""
        return await change(lambda: project.rename(renaming.name, renaming.new_name))

    @router.delete("/objects")
    async def remove(name: Annotated[str, Query(description="The object.")]) -> schemas.Status:
        """Forget an object, and its boxes."""
        return await change(lambda: project.remove(name))

    @router.post("/undo")
    async def undo() -> schemas.Status:
        """Take back the last change, also after a restart."""
        return await change(project.undo)

    return router


def inspecting(project: Project, writer: Executor) -> APIRouter:
    """The routes that describe the model, and hand it out."""
    router = APIRouter(tags=["Inspect and download"])

    @router.get("/objects", response_model_exclude_none=True)
    def objects(
        thumbnails: Annotated[bool, Query(description="Add pictures of the views.")] = False,
    ) -> list[schemas.KnownObject]:
        """List the objects, and how well each is learned."""
        detector = project.refreshed().detector
        rows = detector.info()["objects"] if detector.names else []
        if thumbnails:
            rows = [r | {"thumbnails": pictures.thumbnails(detector, r["name"])} for r in rows]
        return [schemas.KnownObject(**row) for row in rows]

    @router.get("/status")
    def status() -> schemas.Status:
        """The progress of the present change, what undo would take back, and the limits."""
        return _status(project)

    @router.get("/photos")
    def photos() -> list[schemas.LabelledPhoto]:
        """List the photos that were taught from here, with their boxes."""
        return list(project.refreshed().labels)

    @router.get("/model", **_gives("application/octet-stream"))
    def model() -> Response:
        """Download the model, for `sightword detect` or `Detector.load`."""
        if project.refreshed().revision is None:
            raise HTTPException(409, "no object has been taught yet")
        content, headers = project.store.model.read_bytes(), _saved_as("model.sightword")
        return Response(content, 200, headers, "application/octet-stream")

    @router.get("/coco", **_gives("application/zip"))
    async def coco() -> Response:
        """Download the labelled photos as a zip of `labels.json` and `images/`."""

        def pack() -> IO[bytes]:
            if not project.now.labels:
                raise HTTPException(409, "no photo has been labelled yet")
            file = tempfile.TemporaryFile()  # noqa: SIM115 - _chunks closes it
            write_coco_zip(project.now.labels, project.store.photos, file)
            return file

        packed = await _on(writer, pack)  # there, no change can delete a photo meanwhile
        return StreamingResponse(_chunks(packed), 200, _saved_as("coco.zip"), "application/zip")

    return router


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 20):
            yield chunk
