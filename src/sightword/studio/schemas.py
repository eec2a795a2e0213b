"""What the API takes and gives. The OpenAPI description is made from these."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, FiniteFloat

from sightword.io.text import plain_name, printable
from sightword.studio.labels import Kind

LONGEST_NAME = 80


def _checked_name(name: str) -> str:
    name = plain_name(name)
    if not 1 <= len(name) <= LONGEST_NAME or printable(name) != name:
        rule = f"a name is 1 to {LONGEST_NAME} characters, none a control character"
        raise ValueError(f"{rule}, unlike {name[:LONGEST_NAME]!r}")
    return name


NewName = Annotated[str, AfterValidator(_checked_name)]
Corners = Annotated[
    tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat],
    Field(description="x0, y0, x1, y1, in pixels of the upright image."),
]


class Box(BaseModel, frozen=True):
    name: NewName
    xyxy: Corners
    kind: Kind = Field(default="view", description="`view`, or `rejection` for a false alarm.")
    replaces: str | None = Field(
        default=None, description="The lesson on this photo that it corrects."
    )


class TaughtBox(BaseModel, from_attributes=True):
    name: str
    xyxy: Corners
    lesson: str | None = Field(description="Its id. A `paper` model keeps no lessons.")


class LabelledPhoto(BaseModel):
    id: str = Field(description="A hash of the uploaded file.")
    format: Literal["jpg", "png"]
    width: int
    height: int
    boxes: list[TaughtBox] = Field(description="The views.")
    false_alarms: list[TaughtBox]
    forgotten: list[TaughtBox] = Field(description="Views that another program took out.")


class Lesson(BaseModel):
    id: str
    name: str
    kind: str = Field(description="`view`, or `rejection` for a false alarm.")
    photo: str | None = Field(description="The id of its photo; null if it was taught elsewhere.")


class Renaming(BaseModel):
    name: str = Field(description="The object's present name.")
    new_name: NewName = Field(description="Without `merge`, a name that no other object has.")
    merge: bool = Field(False, description="Make it one with an object that has the new name.")


class Collection(BaseModel):
    id: str
    xyxy: Corners
    lost: bool = Field(description="The object is no longer followed.")
    views: list[int] = Field(description="The frames that are kept. The first frame is 0.")


class Choice(BaseModel):
    name: NewName
    views: list[int] = Field(min_length=1, description="Which of the kept frames to learn.")


class Detection(BaseModel):
    name: str
    score: float = Field(description="From 0 to 1. The learned threshold is 0.5.")
    xyxy: Corners
    angle: float | None = Field(description="Degrees clockwise from the reference view, if known.")
    outline: list[tuple[float, float]] | None = Field(None, description="Four corners, if known.")
    centre: tuple[float, float] = Field(description="Of the outline; with no pose, of the box.")
    cut: bool = Field(description="Whether the image's edge cuts the copy.")
    fit: float | None = Field(None, description="With a pose: the share of edges that it fits.")
    reference: str | None = Field(None, description="With a pose: the lesson it is measured from.")
    track: int | None = Field(None, description="With `stream`: the copy's id in that video.")
    polygons: list[list[tuple[int, int]]] | None = Field(
        None, description="With `masks`: the corners of each piece of the copy."
    )
    position: tuple[float, float, float] | None = Field(
        None, description="With `camera`: the face's centre in OpenCV's camera frame, if known."
    )
    rotation: tuple[float, float, float, float] | None = Field(
        None, description="With `camera`: a quaternion, x y z w, if known."
    )
    ambiguous: bool | None = Field(
        None, description="With `camera`: whether the opposite tilt fits as well."
    )


class Found(BaseModel):
    source: str = Field(description="The name of the uploaded file.")
    frame: None
    width: int
    height: int
    detections: list[Detection] = Field(description="Best first.")
    counts: dict[str, Any] | None = Field(
        None, description="With `line`: the stream's totals, as `count --json` prints them."
    )


class Verdict(BaseModel):
    name: str
    score: float
    xyxy: Corners
    found: bool = Field(description="False for a near miss.")
    reasons_for: list[str] = Field(description="The weightiest first.")
    reasons_against: list[str]
    picture: str = Field(description="A JPEG data address: the place, with a dot for each voter.")


class KnownObject(BaseModel, extra="allow"):
    name: str
    views: int = Field(description="How many boxes it was taught from.")
    colour: str = Field(description="That of its boxes in every drawing, as `#rrggbb`.")
    quality: str | None = Field(None, description="good, fair or poor.")
    found: float | None = Field(None, description="The share of copies found after training.")
    advice: str | None = Field(None, description="How to improve it.")
    thumbnails: list[str] | None = Field(None, description="JPEG data addresses, if asked for.")


class Work(BaseModel, frozen=True):
    action: str
    stage: str
    done: int
    total: int


class Status(BaseModel):
    model: str = Field(description="The name of the model's file.")
    preset: str
    revision: str | None = Field(description="Changes when the model does; null before teaching.")
    undo: str | None = Field(description="The change that undo would take back.")
    redo: str | None = Field(description="The change that redo would make again.")
    work: Work | None = Field(description="The change in progress.")
    compiling: bool = Field(description="Kernels are being compiled, as they are on first use.")
    most_bytes: int = Field(description="The largest upload.")
    most_pixels: int = Field(description="The largest image.")


class Problem(BaseModel):
    detail: str = Field(description="The cause, in one line.")
