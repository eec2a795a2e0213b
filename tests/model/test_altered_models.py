"""Few-shot models, in the released form and in today's, as anyone could alter them."""

from contextlib import suppress

import numpy as np
import pytest
from released import SCENE, parts_of

import sightword
from sightword import detector as detector_module
from sightword.errors import ModelError


@pytest.fixture
def load(monkeypatch):
    """Loads these parts as if they came from a file with a good checksum."""

    def load(metadata, arrays):
        monkeypatch.setattr(detector_module, "read_model", lambda *_: (metadata, arrays))
        return sightword.Detector.load("altered")

    return load


@pytest.fixture
def parts(name, form, load, request):
    metadata, arrays = parts_of(name, request)
    return metadata, arrays if form == "released" else load(metadata, arrays).model.to_arrays()


def misshapen(array):
    yield np.zeros_like(array, np.float16)
    yield array[..., None]
    for axis in range(array.ndim):
        yield np.delete(array, 0, axis)
    if array.dtype.itemsize > 1:
        for value in (np.nan, np.inf) if array.dtype.kind == "f" else (-9,):
            yield np.full_like(array, value)


def is_read(key):
    """The migration passes over what only the earlier scorer used."""
    return not key.startswith("records.") or key.endswith(("sides", "rivals", "found"))


@pytest.mark.parametrize("form", ["released", "current"])
@pytest.mark.parametrize("name", ["default-added", "accurate"])
def test_a_good_checksum_does_not_pass_bad_arrays(name, parts, load):
    metadata, arrays = parts
    keys = [key for key in arrays if not key.startswith("backbone.") and is_read(key)]
    if name == "accurate":  # what differs from the default preset
        keys = [min(arrays), *(key for key in keys if key.startswith("region.cells"))][:3]
    passed = []
    for key in keys:
        wrong = [arrays | {key: array} for array in misshapen(arrays[key])]
        if key != "region.priors":  # which format 3 lacks
            wrong.append({other: array for other, array in arrays.items() if other != key})
        if key.endswith(("objects", "words", "rivals", "views", "references", "alikes", "ends")):
            wrong.append(arrays | {key: np.full_like(arrays[key], 10**7)})
        if key.endswith("pose.vocabulary"):
            del wrong[2]  # one word fewer is valid, unless an entry uses the last
        for number, altered in enumerate(wrong):
            with suppress(ModelError):
                load(metadata, altered)
                passed.append((key, number))
    assert not passed


# Values at the ends of what loading allows. A form has only some of these arrays.
EXTREMES = {
    "pose.frames": (1e4, 2e-4),
    "pose.extents": (1e4, 2e-4),
    "pose.hulls": (-1e4, 0),
    "pose.vocabulary": (10,),
    "pose.descriptors": (-128,),
    "pose.words": (0,),
    "pose.views": (-1, 0),
    "pose.templates": (0,),
    "album.pixels": (0,),
    "album.aspects": (0.01, 100),
    "records.sides": (1, 9e4),
    "exemplars.templates": (0, 255),
    "exemplars.sizes": (1e4, 2e-4),
    "exemplars.hulls": (-1e4, 0),
    "exemplars.pitches": (2e-5, 100),
    "exemplars.edges": (1e4, 0),
    "exemplars.spots": (-1e4, 0),
    "lessons.pictures": (0,),
    "lessons.boxes": (0, 1000),
    "lessons.photo_sides": (1e-3, 1e6),
    "lessons.lights": (0, 256),
    "registration.references": (0,),
    "registration.transforms": (0, 1e4),
    "registration.symmetries": (0, 360),
    "registration.pivots": (1e4,),
    "calibration.look_alikes": (0,),
}


def extremes(arrays):
    for key in sorted(set(EXTREMES) & set(arrays)):
        yield from ({key: np.full_like(arrays[key], value)} for value in EXTREMES[key])
    if "lessons.places" in arrays:  # the rest reach the same code from both forms
        for side in (1e-3, 1e6):
            places = np.float32([[0, 0, side, side]] * len(arrays["lessons.places"]))
            yield {"lessons.places": places}
        for factor in ((1, 1, 1, 1e4), (1e4, 1e4, 1, 1), (1, 1, 1e-2, 1), (1, 1, 1e2, 1)):
            yield {"pose.frames": (arrays["pose.frames"] * np.float32(factor)).clip(-1e4, 1e4)}
        yield from region_extremes(arrays)
    yield {
        f"pose.{k}": arrays[f"pose.{k}"][:0] for k in ("descriptors", "frames", "views", "words")
    }


def region_extremes(arrays):
    for net in ("region.cells", "region.boxes"):
        keys = [f"{net}.{name}" for name in ("hidden", "presence", "placement")]
        for value in (1e6, -1e6):
            yield {key: np.full_like(arrays[key], value) for key in keys}
            yield {keys[2]: np.full_like(arrays[keys[2]], value)}
        for n in (0, 1, 7):
            cut = arrays[keys[0]][:, :n], arrays[keys[1]][: n + 1], arrays[keys[2]][..., : n + 1]
            yield dict(zip(keys, map(np.ascontiguousarray, cut), strict=True))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("name", "form"), [("default", "released"), ("default", "current"), ("accurate", "current")]
)
def test_extreme_models_are_refused_or_give_sound_results(name, parts, load):
    """Run it with NUMBA_BOUNDSCHECK=1 and an empty NUMBA_CACHE_DIR to check every index too."""
    metadata, arrays = parts
    image, ran, unsound = sightword.read_image(SCENE)[100:, 100:], 0, []
    changes = extremes(arrays)
    if name == "accurate":
        network = {k: np.full_like(a, 1e6) for k, a in arrays.items() if k.startswith("backbone.")}
        changes = [network, next(region_extremes(arrays))]
    for change in changes:
        with suppress(ModelError):
            found = load(metadata, arrays | change).detect(image, 0, resolution=160)
            places = np.hstack([found.xyxy, found.centres])
            if not (np.isfinite(places).all() and (np.abs(found.scores - 0.5) <= 0.5).all()):
                unsound.append({key: array.max(initial=0) for key, array in change.items()})
            ran += 1
    assert ran and not unsound
