"""The routes that look at an image, with whichever model is current when they start."""

from concurrent.futures import Executor
from typing import Annotated

from fastapi import APIRouter, File, Form, HTTPException, Query, Response, UploadFile
from fastapi.responses import JSONResponse

from sightword.detections import Detections
from sightword.detector import Detector
from sightword.hypotheses import THRESHOLD
from sightword.refine.space import parse_sizes
from sightword.studio import pictures, schemas
from sightword.studio.project import Project
from sightword.studio.reasons import verdicts
from sightword.studio.routes.common import Picture, Side, gives, on
from sightword.studio.streams import Streams
from sightword.studio.uploads import read_camera, read_upload
from sightword.video.counting.counter import WEAK

MinScore = Annotated[
    float | None,
    Query(ge=0, le=1, description="Report scores from here up. The learned threshold is 0.5."),
]


def routes(project: Project, readers: Executor) -> APIRouter:
    router = APIRouter(tags=["Detect"])
    streams = Streams()

    def taught() -> Detector:
        detector = project.refreshed().detector
        if not detector.names:
            raise HTTPException(409, "no object has been taught yet")
        return detector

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
        time: Annotated[
            float | None,
            Form(ge=0, le=1e10, description="In seconds, if a `stream`'s frames come unevenly."),
        ] = None,
        line: Annotated[
            list[str] | None,
            Form(max_length=16, description="`X0,Y0,X1,Y1` of a line to count a `stream` at."),
        ] = None,
    ) -> Response:
        """Find the objects in an image. The reply is a line of `detect --format jsonl`."""
        if line and not stream:
            raise HTTPException(422, "counting at a line needs a stream's id")
        floor = THRESHOLD if min_score is None else min_score
        weakest = WEAK * floor if line else floor  # weak sightings carry a counted copy along

        def work() -> Response:
            upload, detector = read_upload(image.file), project.refreshed().detector
            lens = read_camera(camera.file) if camera else None
            found, sizes = Detections.of([], [], [], upload.size), parse_sizes(size or ())
            if detector.names:
                found = detector.detect(upload.rgb, weakest, masks=masks, camera=lens, sizes=sizes)
            totals = None
            if stream:
                found, totals = streams.update(stream, found, time, line or [], floor)
            width, height = upload.size
            facts = {
                "source": image.filename or "",
                "frame": None,
                "width": width,
                "height": height,
            }
            counts = {"counts": totals} if totals else {}
            return JSONResponse({**facts, "detections": found.to_dicts(), **counts})

        return await on(readers, work)

    @router.post("/explain", **gives("image/jpeg"))
    async def explain(image: Picture, min_score: MinScore = None) -> Response:
        """Draw the features that voted for each detection, and the vote maps."""

        def work() -> bytes:
            return pictures.jpeg(taught().explain(read_upload(image.file).rgb, min_score))

        return Response(await on(readers, work), media_type="image/jpeg")

    @router.post("/reasons")
    async def reasons(image: Picture, min_score: MinScore = None) -> list[schemas.Verdict]:
        """Say in plain words what spoke for and against each detection, and the near misses."""
        floor = THRESHOLD if min_score is None else min_score
        return await on(readers, lambda: verdicts(taught(), read_upload(image.file).rgb, floor))

    @router.post("/preview", **gives("image/jpeg"))
    async def preview(image: Picture, side: Side = 1600) -> Response:
        """The image as the detector sees it: upright, and as a JPEG that any browser can show.

        The headers `Photo-Width` and `Photo-Height` give the full size, which boxes refer to, and
        `Photo-Id` the id that it has once it is taught from.
        """

        def work() -> Response:
            upload = read_upload(image.file)
            width, height = map(str, upload.size)
            known_as = project.store.photo_id(upload)
            facts = {"Photo-Id": known_as, "Photo-Width": width, "Photo-Height": height}
            return Response(pictures.jpeg(upload.rgb, side), 200, facts, "image/jpeg")

        return await on(readers, work)

    @router.get("/sample", **gives("image/jpeg"))
    async def sample(
        number: Annotated[int, Query(ge=0, le=10**6, description="Which scene.")] = 0,
    ) -> Response:
        """A drawn scene to practise on. All show the same four objects."""
        scene = await on(readers, lambda: pictures.sample(number))
        return Response(scene, media_type="image/jpeg")

    return router
