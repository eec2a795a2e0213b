"""Opening a model of any format, by rewriting its arrays as today's.

Formats 1 and 2 kept a small template of every view, and a thumbnail of up to twelve for each
object, which become its lessons. A rejection was an object of its own, named with a NUL before its
object's name. Format 3 lacks the region voter's priors, and format 4 the exemplars' details.
"""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from sightword import boxes
from sightword.errors import ModelError
from sightword.io.model_file import checked, prefixed, section
from sightword.model.model import Model
from sightword.model.tables import Calibration, Registration
from sightword.presets import Preset
from sightword.propose.pose.shard import BACKGROUND
from sightword.propose.pose.voter import SECTIONS
from sightword.settings import Settings
from sightword.teaching.details import HARMONICS, RINGS
from sightword.teaching.exemplars import N_HULL, SIDE, Exemplars, face_and_detail, template_of
from sightword.teaching.lessons import Lessons
from sightword.teaching.views import View
from sightword.training.registration import registered, with_look_alikes

_THUMBNAIL = 96
_ANY_SIDE = 1e5  # the largest side of an object that was taught from a portrait
_SAME_VIEW = 14  # the mean difference between a template and that of its own thumbnail
_MARK = "\0"
Arrays = dict[str, np.ndarray]


def opened(arrays: Arrays, preset: Preset, settings: Settings, names: tuple[str, ...]) -> Model:
    if unregistered := "album.objects" in arrays:
        arrays, names = _with_lessons(arrays, names, settings.resolution)
    if "exemplars.hulls" in arrays and not {"exemplars.faces", "exemplars.details"} & set(arrays):
        arrays = arrays | _details(arrays, len(names))
    equal = {"region.priors": np.ones(len(names)) / max(len(names), 1)}
    model = Model.from_arrays(equal | arrays, preset, settings, names)
    return with_look_alikes(registered(model, range(len(names)))) if unregistered else model


def _details(arrays: Arrays, n_objects: int) -> Arrays:
    lessons = Lessons.from_arrays(section("lessons", arrays), n_objects)
    hulls = checked(arrays, "exemplars.hulls", np.float32, (len(lessons), N_HULL, 2), -1e4, 1e4)
    faces = np.empty((len(hulls), 2, 3), np.float32)
    details = np.empty((len(hulls), 2, RINGS, HARMONICS), np.float32)
    for row, hull in enumerate(hulls):
        faces[row], details[row] = face_and_detail(lessons.view(row), hull)
    return {"exemplars.faces": faces, "exemplars.details": details}


def _with_lessons(
    arrays: Arrays, names: tuple[str, ...], resolution: int
) -> tuple[Arrays, tuple[str, ...]]:
    real = np.array([not name.startswith(_MARK) for name in names], bool)
    kept = tuple(name for name in names if not name.startswith(_MARK))
    if not all(name.removeprefix(_MARK) in kept for name in names):
        raise ModelError("a rejection has no object")
    numbers = np.array([kept.index(name.removeprefix(_MARK)) for name in names], np.int64)
    out = {key: array for key, array in arrays.items() if key.startswith("backbone.")}
    for network in ("region.cells", "region.boxes"):
        presence = checked(arrays, f"{network}.presence", np.float32, (None, len(names)))
        placement = checked(arrays, f"{network}.placement", np.float32, (len(names), 4, None))
        out[f"{network}.hidden"] = checked(
            arrays, f"{network}.vocabulary", np.float32, (None, None)
        )
        out[f"{network}.presence"] = np.ascontiguousarray(presence[:, real])
        out[f"{network}.placement"] = placement[real]

    thumbnails, shapes = _thumbnails(section("album", arrays), len(names)), []
    views: list[View] = []
    for name in SECTIONS:
        if not (old := section(name, arrays)) and name != SECTIONS[0]:
            continue
        objects = checked(old, "objects", np.int64, (None,), 0, len(names) - 1)
        templates = checked(old, "templates", np.uint8, (len(objects), SIDE, SIDE, 4))
        sizes = checked(old, "extents", np.float32, (len(objects), 2), 1e-4, 1e4)
        hulls = checked(old, "hulls", np.float32, (len(objects), N_HULL, 2), -1e4, 1e4)
        shown = checked(old, "views", np.int32, (None,), BACKGROUND, len(objects) - 1)
        rows = np.where(real[objects], len(views) + np.arange(len(objects)), BACKGROUND)
        out |= prefixed(name, old | {"views": np.append(rows, BACKGROUND)[shown].astype(np.int32)})
        views += [_view(*row, thumbnails) for row in zip(objects, templates, sizes, strict=True)]
        shapes.append((templates, sizes, hulls))
    views += [view for own in thumbnails.values() for view, _ in own]

    records = section("records", arrays)
    lessons = _lessons(
        views, checked(records, "sides", float, (len(names), 2), 1, _ANY_SIDE), resolution
    )
    lessons = replace(lessons, objects=numbers[lessons.objects], rejected=~real[lessons.objects])
    exemplars = Exemplars.of(views, lessons.places)
    for column, parts in zip(
        (exemplars.templates, exemplars.sizes, exemplars.hulls),
        zip(*shapes, strict=True),
        strict=True,
    ):
        column[: sum(map(len, parts))] = np.concatenate(parts)
    rivals = checked(records, "rivals", np.int64, (len(names),), -1, len(names) - 1)
    calibration = replace(
        Calibration.blank(len(kept)),
        found=checked(records, "found", float, (len(names),), 0, 1)[real],
        rivals=np.append(np.where(real, numbers, -1), -1)[rivals[real]],
    )
    out |= prefixed("lessons", lessons.to_arrays()) | prefixed("exemplars", exemplars.to_arrays())
    out |= prefixed("registration", Registration.apart(np.arange(len(lessons))).columns())
    return out | prefixed("calibration", calibration.columns()), kept


def _thumbnails(
    album: Mapping[str, np.ndarray], count: int
) -> dict[int, list[tuple[View, np.ndarray]]]:
    """By object: each as a view, with its template."""
    objects = checked(album, "objects", np.int64, (None,), 0, count - 1)
    pixels = checked(album, "pixels", np.uint8, (len(objects), _THUMBNAIL, _THUMBNAIL, 4))
    xyxy = checked(album, "boxes", np.float32, (len(objects), 4), 0, _THUMBNAIL)
    aspects = checked(album, "aspects", np.float32, (len(objects),), 0.009, 100)
    if (boxes.sizes(xyxy) < 0.01).any():
        raise ModelError("a view's box has no area")
    found: dict[int, list[tuple[View, np.ndarray]]] = {}
    for number, rgba, box, aspect in zip(objects.tolist(), pixels, xyxy, aspects, strict=True):
        view = _stretched(number, rgba, box / _THUMBNAIL, aspect)
        found.setdefault(number, []).append((view, template_of(view)))
    return found


def _view(
    number: int,
    template: np.ndarray,
    size: np.ndarray,
    thumbnails: dict[int, list[tuple[View, np.ndarray]]],
) -> View:
    """The template's own thumbnail, which is taken from the rest, or else the template enlarged."""
    own = thumbnails.get(number, [])
    gaps = [cv2.absdiff(template, other).mean() for _, other in own]
    if min(gaps, default=np.inf) < _SAME_VIEW:
        return own.pop(np.argmin(gaps))[0]
    whole = np.array([0, 0, 1, 1], np.float32)
    return _stretched(number, template, whole, np.clip(size[0] / size[1], 0.01, 100))


def _stretched(number: int, square: np.ndarray, box: np.ndarray, aspect: float) -> View:
    size = round(_THUMBNAIL * np.sqrt(aspect)), round(_THUMBNAIL / np.sqrt(aspect))
    rgba = cv2.resize(square, size)
    mask = rgba[..., 3].copy()
    mask[mask == mask.max()] = 255  # squeezing can fade a thin object away
    return View(int(number), rgba[..., :3].copy(), mask, box * np.array(size * 2, np.float32))


def _lessons(views: list[View], sides: np.ndarray, resolution: int) -> Lessons:
    """Only each object's range of sizes was kept, so its views are spread over that."""
    lessons = Lessons.joined([Lessons.none(), *(Lessons.of([v], v.rgb, v.box) for v in views)])
    places, known = lessons.places.copy(), sides[lessons.objects, 1] < _ANY_SIDE
    for number in np.unique(lessons.objects[known]):
        own, (low, high) = lessons.objects == number, sides[number]
        places[own] *= (np.geomspace(low, high, own.sum()) / boxes.sides(places[own]))[:, None]
    lights = lessons.lights.copy()
    lights[:, :3] = lights[:, :3].mean(1, keepdims=True)  # a thumbnail's tint is not the light's
    ids = lessons.ids + np.arange(len(lessons))  # the same view may have been taught twice
    photo_sides = (known * resolution).astype(np.float32)
    return replace(lessons, ids=ids, places=places, photo_sides=photo_sides, lights=lights)
