"""The routes that collect an object's views from the frames of a clip or a camera."""

import secrets
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from typing import NoReturn

from fastapi import APIRouter, HTTPException, Response

from sightword.clips.collector import ViewCollector
from sightword.io.dataset import Sample
from sightword.studio import labels, pictures
from sightword.studio.editing import Drawing, Editor
from sightword.studio.project import Project
from sightword.studio.recent import Recent
from sightword.studio.routes.common import CORNERS, Corners, Key, Picture, gives, in_turn, on
from sightword.studio.schemas import Box, Choice, Collection, Status
from sightword.studio.uploads import Upload, read_upload

_MOST_COLLECTIONS = 4  # each holds its frames in memory


def routes(project: Project, readers: Executor, writer: Executor) -> APIRouter:
    router = APIRouter(prefix="/collections", tags=["Teach from video"])
    collectors: Recent[ViewCollector] = Recent(_MOST_COLLECTIONS)

    def using(collection: str) -> AbstractContextManager[ViewCollector]:
        return collectors.using(collection, _gone)

    def kept(collection: str, frames: list[int]) -> list[Sample]:
        with using(collection) as collector:
            samples = dict(zip(collector.frame_numbers, collector.samples, strict=True))
        if not samples.keys() >= set(frames):
            raise HTTPException(404, "that frame is not among the collected views")
        return [samples[frame] for frame in dict.fromkeys(frames)]

    @router.post("")
    async def begin(image: Picture, xyxy: Corners) -> Collection:
        """Start to follow the object in a box of a first frame."""
        corners, collection = CORNERS.validate_json(xyxy), secrets.token_hex(8)

        def work() -> Collection:
            upload = read_upload(image.file)
            new = ViewCollector("the object", upload.rgb, labels.fitted(corners, upload.size))
            with collectors.using(collection, lambda: new):
                return _state(collection, new)

        return await on(readers, work)

    @router.post("/{collection}/frames")
    async def follow(collection: str, image: Picture) -> Collection:
        """Follow it into the next frame, which is kept if it is sharp and shows something new."""

        def work() -> Collection:
            rgb = read_upload(image.file).rgb
            with using(collection) as collector:
                collector.update(rgb)
                return _state(collection, collector)

        return await on(readers, work)

    @router.get("/{collection}")
    def state(collection: str) -> Collection:
        """Where the object was last seen, and which frames are kept."""
        with using(collection) as collector:
            return _state(collection, collector)

    @router.get("/{collection}/views/{frame}", **gives("image/jpeg"))
    def view(collection: str, frame: int) -> Response:
        """A small picture of a kept view."""
        (sample,) = kept(collection, [frame])
        return Response(pictures.crop(sample.read(), sample.xyxy[0]), media_type="image/jpeg")

    @router.post("/{collection}/teach")
    async def teach(collection: str, choice: Choice, key: Key = None) -> Status:
        """Learn the chosen views, whose frames become kept photos, and end the collection."""

        def edit(editor: Editor) -> None:
            editor.teach(_drawing(sample, choice.name) for sample in kept(collection, choice.views))

        def work() -> None:
            project.change(f"Teach {choice.name}", edit, key)
            collectors.discard(collection)

        return await in_turn(project, writer, work)

    return router


def _gone() -> NoReturn:
    raise HTTPException(404, "the studio no longer has these views; collect them again")


def _state(collection: str, collector: ViewCollector) -> Collection:
    xyxy, views = collector.xyxy.astype(float).round(1).tolist(), collector.frame_numbers
    return Collection(id=collection, xyxy=xyxy, lost=collector.lost, views=views)


def _drawing(sample: Sample, name: str) -> Drawing:
    rgb, box = sample.read(), Box(name=name, xyxy=sample.xyxy[0].tolist())
    return Drawing(Upload.of(rgb.tobytes(), rgb), [box], sample.polygons)
