"""The routes that describe the model, and hand it out."""

import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import IO, Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import StreamingResponse

from sightword.drawing import colour_of
from sightword.io.images import read_image
from sightword.studio import pictures, schemas
from sightword.studio.coco import write_coco_zip
from sightword.studio.editing import find_photo
from sightword.studio.labels import Label, Photo
from sightword.studio.project import Project
from sightword.studio.routes.common import Side, gives, on, status_of


def routes(project: Project, readers: Executor, writer: Executor) -> APIRouter:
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
        return list(map(_known_object, rows))

    @router.get("/status")
    def status() -> schemas.Status:
        """The progress of the present change, what undo and redo would do, and the limits."""
        return status_of(project)

    @router.get("/lessons")
    def lessons() -> list[schemas.Lesson]:
        """List every view and false alarm that the model has learned, here or elsewhere."""
        now = project.refreshed()
        homes = {box.lesson: photo.id for photo in now.photos for box in photo.learned}
        return [
            schemas.Lesson(id=each.id, name=each.name, kind=each.kind, photo=homes.get(each.id))
            for each in now.detector.lessons
        ]

    @router.get("/lessons/{lesson}", **gives("image/jpeg"))
    def lesson_picture(lesson: str) -> Response:
        """The picture that the model keeps of a lesson."""
        detector = project.refreshed().detector
        ids = [known.id for known in detector.lessons]
        if lesson not in ids:
            raise HTTPException(404, "the model has no such lesson")
        view = detector.model.lessons.view(ids.index(lesson))
        return Response(pictures.jpeg(view.rgb), media_type="image/jpeg")

    @router.get("/photos")
    def photos() -> list[schemas.LabelledPhoto]:
        """List the photos that were taught from here, with their boxes."""
        return list(map(_labelled_photo, project.refreshed().photos))

    @router.get("/photos/{photo}", **gives("image/jpeg"))
    async def photo_file(photo: str, side: Side = None) -> Response:
        """A kept photo; a PNG if it is a cut-out. Sent back as it is, it is the same photo."""

        def work() -> Response:
            steps = project.refreshed().history.steps
            kept = find_photo((each for step in steps for each in step.labels), photo)
            path = project.store.photos / kept.file_name
            if side:
                return Response(pictures.jpeg(read_image(path), side), media_type="image/jpeg")
            media_type = "image/png" if kept.format == "png" else "image/jpeg"
            return Response(path.read_bytes(), media_type=media_type)

        return await on(readers, work)

    @router.get("/model", **gives("application/octet-stream"))
    async def model() -> Response:
        """Download the model, with every change that was asked for before."""

        def read() -> bytes:
            if project.refreshed().revision is None:
                raise HTTPException(409, "no object has been taught yet")
            return project.store.model.read_bytes()

        content = await on(writer, read)
        return Response(content, 200, _saved_as("model.sightword"), "application/octet-stream")

    @router.get("/coco", **gives("application/zip"))
    async def coco() -> Response:
        """Download the labelled photos as a zip of `labels.json` and `images/`."""

        def pack() -> IO[bytes]:
            photos = project.refreshed().photos
            if not any(photo.views for photo in photos):
                raise HTTPException(409, "no photo has been labelled yet")
            file = tempfile.TemporaryFile()  # noqa: SIM115 - _chunks closes it
            write_coco_zip(photos, project.store.photos, file)
            return file

        packed = await on(writer, pack)  # there, no change can delete a photo meanwhile
        return StreamingResponse(_chunks(packed), 200, _saved_as("coco.zip"), "application/zip")

    return router


def _known_object(row: dict[str, Any]) -> schemas.KnownObject:
    if "advice" in row:  # less what only the command line can do
        hints = (hint for hint in row["advice"].split("; ") if " --" not in hint)
        row = row | {"advice": "; ".join(hints)}
    return schemas.KnownObject(**row, colour="#" + bytes(colour_of(row["name"])).hex())


def _labelled_photo(photo: Photo) -> schemas.LabelledPhoto:
    def shown(boxes: Iterable[Label]) -> list[schemas.TaughtBox]:
        return list(map(schemas.TaughtBox.model_validate, boxes))

    return schemas.LabelledPhoto(
        **photo.model_dump(exclude={"boxes"}),
        boxes=shown(photo.views),
        false_alarms=shown(box for box in photo.learned if box.kind == "rejection"),
        forgotten=shown(box for box in photo.boxes if box.forgotten and box.kind == "view"),
    )


def _saved_as(name: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(1 << 20):
            yield chunk
