"""Each lesson in the small forms that detection compares an image with."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.jit import borrowing, kernel
from sightword.compute.parallel import stream
from sightword.compute.table import Table
from sightword.features.light import LUMA
from sightword.features.packed import Packed
from sightword.io.model_file import checked
from sightword.teaching.details import HARMONICS, RINGS, detail_of, face_of
from sightword.teaching.edges import BLUE, ON_OUTLINE, RED, edge_points
from sightword.teaching.views import View
from sightword.teaching.warping import warped

SIDE = 40  # of a template
N_EDGES, N_SPOTS, N_HULL = 96, 24, 24
EDGE_SIDE = 48  # the root of the object's area, in the pixels where its edges are found
_FINE_SIDE, _N_FINE = 128, 256
_LONGEST = 256
_MOST_SAMPLES = 4

# By column: its shape, its type, and the bounds that kernels rely on.
_COLUMNS: dict[str, tuple[tuple[int, ...], type, float, float]] = {
    "templates": ((SIDE, SIDE, 4), np.uint8, 0, 255),
    "sizes": ((2,), np.float32, 1e-4, 1e4),
    "hulls": ((N_HULL, 2), np.float32, -1e4, 1e4),
    "pitches": ((), np.float32, 1e-5, 1e2),
    "edges": ((N_EDGES, 8), np.float32, -1e4, 1e4),
    "fine_pitches": ((), np.float32, 1e-5, 1e2),
    "fine_edges": ((_N_FINE, 8), np.float32, -1e4, 1e4),
    "spots": ((N_SPOTS, 5), np.float32, -1e4, 1e4),
    "sides": ((), np.float32, 1e-3, 1e6),
    "printed": ((), np.float32, 0, 1),
    "faces": ((2, 3), np.float32, -1e4, 1e4),
    "details": ((2, RINGS, HARMONICS), np.float32, -1, 1),
}


@dataclass(frozen=True, eq=False)
class Exemplars(Table):
    """One row per lesson. Places are in the view's units: box sides, from the box's centre.

    Attributes
    ----------
    templates : the box as a small RGBA square.
    sizes, hulls : the box's (width, height), and the object's convex outline.
    pitches, edges : the size of the pixels in which `edge_points` were found, and those points.
    fine_pitches, fine_edges : the same at nearly the view's own size, for exact poses.
    spots : the (u, v, red, green, blue) of a few blurred places on the object.
    sides : the root of the box's area in the photo that it was taught from.
    printed : its `View.print_share`.
    faces, details : the `face_of` its hull, and the `detail_of` that.
    """

    objects: np.ndarray
    templates: np.ndarray
    sizes: np.ndarray
    hulls: np.ndarray
    pitches: np.ndarray
    edges: np.ndarray
    fine_pitches: np.ndarray
    fine_edges: np.ndarray
    spots: np.ndarray
    sides: np.ndarray
    printed: np.ndarray
    faces: np.ndarray
    details: np.ndarray

    @classmethod
    def of(cls, views: Sequence[View], places: np.ndarray | None = None) -> Exemplars:
        """``places`` are the views' boxes in their photos, if those are of another size."""
        sides = [
            float(boxes.sides(box))
            for box in ([v.box for v in views] if places is None else places)
        ]
        rows = list(
            stream(lambda pair: _row(pair[0].pierced, pair[1]), zip(views, sides, strict=True))
        )
        return cls(
            np.array([view.number for view in views], np.int64),
            *(
                np.array([row[i] for row in rows], kind).reshape(-1, *shape).clip(low, high)
                for i, (shape, kind, low, high) in enumerate(_COLUMNS.values())
            ),
        )

    @cached_property
    def ends(self) -> np.ndarray:
        """Where each view's object begins and ends along its long axis: shape (n, 2, 2)."""
        axes = np.linalg.svd(self.faces[..., :2])[0][:, None, :, 0]
        centres = self.faces[:, None, :, 2]
        along = ((self.hulls - centres) * axes).sum(2)
        return centres + axes * np.stack([along.min(1), along.max(1)], 1)[..., None]

    @cached_property
    def aspects(self) -> np.ndarray:
        """Each view's object's length over its width, however it lies."""
        longer, shorter = np.linalg.svd(self.faces[..., :2], compute_uv=False).T
        return longer / (shorter + 1e-6)

    @cached_property
    def probes(self) -> np.ndarray:
        """What a thumbnail is searched with, as rows of `N_SPOTS` values: the first edges' u and v,
        the cosine and sine of their doubled direction, and the five columns of the spots."""
        u, v, x, y = self.edges[:, :N_SPOTS, :RED].transpose(2, 0, 1)
        edges = np.stack([u, v, x * x - y * y, 2 * x * y], 1)
        return np.ascontiguousarray(np.hstack([edges, self.spots.transpose(0, 2, 1)]))

    @cached_property
    def inked(self) -> np.ndarray:
        """The share of each view's contrast that lies inside its outline."""
        contrasts = np.linalg.norm(self.edges[..., RED : BLUE + 1], axis=2)
        return (contrasts * (1 - self.edges[..., ON_OUTLINE])).sum(1) / (contrasts.sum(1) + 1)

    def in_grey(self) -> Exemplars:
        """With every colour as a camera without any would see it."""
        return replace(
            self,
            templates=_greyed(self.templates, 0),
            edges=_greyed(self.edges, RED),
            fine_edges=_greyed(self.fine_edges, RED),
            spots=_greyed(self.spots, 2),
        )

    def for_kernels(self) -> tuple[np.ndarray, ...]:
        """What alignment reads."""
        return self.hulls, self.pitches, self.edges, self.probes, self.sides

    def boxes(self, views: np.ndarray, poses: np.ndarray) -> np.ndarray:
        """The upright box around each posed view's object."""
        return _posed_bounds(self.hulls, views.astype(np.int64), np.ascontiguousarray(poses))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {name: getattr(self, name) for name in _COLUMNS}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], objects: np.ndarray) -> Exemplars:
        return cls(
            objects,
            *(
                checked(arrays, name, kind, (len(objects), *shape), low, high)
                for name, (shape, kind, low, high) in _COLUMNS.items()
            ),
        )


@kernel
def _posed_bounds(hulls: np.ndarray, views: np.ndarray, poses: np.ndarray) -> np.ndarray:
    out = np.empty((len(views), 4), np.float32)
    for i, view in enumerate(views):
        for k in range(2):
            low, high = np.float32(np.inf), np.float32(-np.inf)
            for point in range(N_HULL):
                u, v = hulls[view, point, 0], hulls[view, point, 1]
                at = np.float32(poses[i, k, 0] * u + poses[i, k, 1] * v + poses[i, k, 2])
                low, high = min(low, at), max(high, at)
            out[i, k], out[i, k + 2] = low, high
    return out


def _greyed(values: np.ndarray, red: int) -> np.ndarray:
    """``red`` is the first of three columns of colour."""
    out = values.copy()
    out[..., red : red + 3] = (values[..., red : red + 3] * LUMA).sum(-1, keepdims=True)
    return out


def _row(view: View, taught_side: float) -> tuple:
    side, centre = boxes.sides(view.box), boxes.centres(view.box)
    hull = view.rim(N_HULL)
    zoom = min(EDGE_SIDE / np.sqrt(view.area), _LONGEST / boxes.sizes(view.box).max())
    template, size = template_of(view), boxes.sizes(view.box) / side
    finer = min(1.0, _FINE_SIDE / np.sqrt(view.area))
    edges = 1 / (zoom * side), edge_points(view, zoom, N_EDGES)
    fine = 1 / (finer * side), edge_points(view, finer, _N_FINE)
    hull = (hull - centre) / side
    traits = _spots(template, size), taught_side, view.print_share
    return template, size, hull, *edges, *fine, *traits, *face_and_detail(view, hull)


def face_and_detail(view: View, hull: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    face = face_of(hull)
    in_pixels = view.from_units[:2] @ np.vstack([face, (0, 0, 1)])
    return face, detail_of(Packed.of(view.rgb), in_pixels.astype(np.float32))


def template_of(view: View) -> np.ndarray:
    size = boxes.sizes(view.box)
    samples = SIDE * np.array([samples_across(*size), samples_across(*size[::-1])])
    zoom, window = samples / size, np.array([0, 0, *samples])
    matrix = np.diag([*zoom, 1.0])
    matrix[:2, 2] = -view.box[:2] * zoom
    fine = warped(view.layers, matrix, float(np.sqrt(zoom.prod())), window, cv2.BORDER_REPLICATE)
    return cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)


@borrowing
def samples_across(width: float, height: float) -> int:
    """How many samples a template's pixel is the mean of. A wide one would alias with a single."""
    return min(int(width / height), _MOST_SAMPLES) if width > height > 0 else 1


def _spots(template: np.ndarray, size: np.ndarray) -> np.ndarray:
    opacity = template[..., 3:] / np.float32(255)
    blurred = cv2.GaussianBlur(np.dstack([template[..., :3] * opacity, opacity]), (0, 0), 1.5)
    y, x = np.nonzero(blurred[..., 3] >= 0.8 * blurred[..., 3].max())
    # Golden steps through the rows cover the object evenly, whatever its width.
    chosen = (np.arange(N_SPOTS) * 0.618034 % 1 * len(x)).astype(int)
    y, x = y[chosen], x[chosen]
    places = ((np.column_stack([x, y]) + 0.5) / SIDE - 0.5) * size
    return np.column_stack([places, blurred[y, x, :3] / (blurred[y, x, 3:] + 1e-6)])
