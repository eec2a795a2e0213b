"""The position and rotation of a flat face, from its outline, its real width and a camera."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from sightword import boxes
from sightword.detections import Detections
from sightword.errors import SettingError
from sightword.features.packed import Packed
from sightword.io.camera import Camera
from sightword.io.text import plain_name
from sightword.measure.edge_fit import PERSPECTIVE, fit_once, step_of
from sightword.model import Model
from sightword.teaching.warping import mapped

if TYPE_CHECKING:
    from scipy.spatial.transform import Rotation

_REACHES = (3, 2, 2), (2, 1, 1), (1, 1, 1)  # of the edge fit's steps, in each round
_LEAST_FIT = 0.4  # of the straightened face; below it, the pose would be a guess
_MOST_SIDE = 512  # of the straightened face, in pixels; it has the image's own detail up to that
_MARGIN = 1.3  # the straightened picture's size, over the face's
_MESH = 33  # points a side at which the lens is computed; between them it is as good as straight
_SAME_TILT = np.radians(3)  # two solutions that are closer than this are one
_TIE_RATIO, _TIE_PIXELS = 2.0, 0.1  # a second solution within both of the first's error ties


class Solution(NamedTuple):
    """From the face's frame to the camera's, in the reference view's units."""

    rotation: Rotation
    position: np.ndarray
    ambiguous: bool

    def carried(self, points: np.ndarray) -> np.ndarray:
        """(x, y) or (x, y, z) points of the face."""
        return points @ self.rotation.as_matrix().T[: points.shape[1]] + self.position


@dataclass(frozen=True)
class Locator:
    """Gives a 3-D pose to each copy that shows the first taught side of an object in ``widths``."""

    model: Model
    camera: Camera
    widths: Mapping[str, float]

    @classmethod
    def of(
        cls,
        model: Model,
        camera: Camera | str | os.PathLike[str] | None,
        sizes: Mapping[str, float] | None,
    ) -> Locator | None:
        """Checks a user's options. None if they ask for no 3-D pose."""
        if camera is None and not sizes:
            return None
        if not isinstance(camera, Camera | str | os.PathLike) or not sizes:
            raise SettingError("a 3-D pose needs both a camera's calibration and an object's size")
        if not isinstance(sizes, Mapping):
            raise SettingError("sizes must give real widths by name, as in {'carton': 0.12}")
        if not len(model.lessons):
            raise SettingError("the paper preset finds no outlines, and so no 3-D poses")
        for name, width in sizes.items():
            if name not in model.names:
                known = ", ".join(model.names)
                raise SettingError(f"a size names {name!r}, but the objects are: {known}")
            if not (isinstance(width, Real) and 0 < float(width) < np.inf):
                raise SettingError(f"the width of {name!r} must be a number over 0, not {width!r}")
        return cls(model, camera if isinstance(camera, Camera) else Camera.load(camera), sizes)

    def located(self, found: Detections, rgb: np.ndarray) -> Detections:
        self.camera.check(found.image_size)
        positions, rotations, axes = (np.full((len(found), *s), np.nan) for s in ([3], [4], [3, 2]))
        ambiguous = np.zeros(len(found), bool)
        for name, width in self.widths.items():
            view = int(self.model.views_of[self.model.names.index(name)][0])
            own_width = self.model.exemplars.sizes[view, 0]
            for row in np.flatnonzero(found.references == self.model.lessons.id_of(view)):
                if pose := self._solved(rgb, view, found.outlines[row]):
                    positions[row] = pose.position * width / own_width
                    rotations[row] = pose.rotation.as_quat(canonical=True)
                    axes[row] = self.camera.project(pose.carried(np.eye(3) * own_width / 2))
                    ambiguous[row] = pose.ambiguous
        axes = axes.astype(np.float32)
        return replace(
            found, positions=positions, rotations=rotations, ambiguous=ambiguous, axes=axes
        )

    def _solved(self, rgb: np.ndarray, view: int, outline: np.ndarray) -> Solution | None:
        """An outline knows no lens, and may ignore a slight tilt. So it is only the start: the
        face is straightened through the camera, and the view's edges are fitted to it again."""
        taught = self.model.exemplars
        size, edges, pitch = taught.sizes[view], taught.fine_edges[view], taught.fine_pitches[view]
        corners = boxes.corners(boxes.around(np.zeros(2), size.astype(float)))
        side = min(np.sqrt(cv2.contourArea(outline)), _MOST_SIDE)
        rays = self.camera.rays(outline)
        for reaches in _REACHES:
            to_rays = cv2.findHomography(corners, rays)[0]
            if to_rays is None:
                return None
            extent = np.ceil(_MARGIN * side * size) + _MESH
            straight = Packed.of(self._straightened(rgb, to_rays, extent, side))
            pose = np.array([[side, 0, extent[0] / 2], [0, side, extent[1] / 2], [0, 0, 1]], "f4")
            for reach in reaches:
                fit = fit_once(straight, edges, pose, step_of(pose, pitch), reach, PERSPECTIVE)
            rays = mapped((mapped(corners, pose) - extent / 2) / side, to_rays)
        return planar_pose(corners, rays, self.camera.matrix[0][0]) if fit > _LEAST_FIT else None

    def _straightened(
        self, rgb: np.ndarray, to_rays: np.ndarray, extent: np.ndarray, side: float
    ) -> np.ndarray:
        """The face from straight on, in a picture of size ``extent``, ``side`` pixels a unit."""
        mesh = np.stack(np.meshgrid(*[np.linspace(-0.5, 0.5, _MESH)] * 2), -1).reshape(-1, 2)
        rays = mapped(mesh * (extent - 1) / side, to_rays)
        pixels = self.camera.project(np.column_stack([rays, np.ones(len(rays))]))
        across, down = (_spread(int(length)) for length in extent)
        x, y = ((down @ axis.reshape(_MESH, _MESH) @ across.T).astype("f4") for axis in pixels.T)
        return cv2.remap(rgb, x - 0.5, y - 0.5, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _spread(length: int) -> np.ndarray:
    """The weights, shape (length, `_MESH`), that interpolate the mesh linearly, end to end."""
    return (1 - np.abs(np.linspace(0, _MESH - 1, length)[:, None] - np.arange(_MESH))).clip(0)


def planar_pose(corners: np.ndarray, rays: np.ndarray, focal: float) -> Solution | None:
    """The better of the two poses that lay a plane's points on these rays; ``focal`` in pixels."""
    from scipy.spatial.transform import Rotation  # slow to load, and needed only here

    points = np.column_stack([corners, np.zeros(len(corners))])
    problem = points, focal * rays, np.diag([focal, focal, 1]), np.zeros(4)
    _, turns, shifts, _ = cv2.solvePnPGeneric(*problem, flags=cv2.SOLVEPNP_IPPE)
    # IPPE breaks down on a face that is exactly square-on; SQPnP's one answer then stands.
    _, more_turns, more_shifts, _ = cv2.solvePnPGeneric(*problem, flags=cv2.SOLVEPNP_SQPNP)
    solutions = []
    for start in zip([*turns, *more_turns], [*shifts, *more_shifts], strict=True):
        turn, shift = cv2.solvePnPRefineLM(*problem, *start)
        misses = cv2.projectPoints(points, turn, shift, *problem[2:])[0][:, 0] - problem[1]
        if np.isfinite(misses).all() and shift[2, 0] > 0:
            error = np.sqrt(np.square(misses).sum(1).mean())
            solutions.append((error, Rotation.from_rotvec(turn[:, 0]), shift[:, 0]))
    if not solutions:
        return None
    least, rotation, position = min(solutions, key=lambda solution: solution[0])
    tie = any(
        error < _TIE_RATIO * least + _TIE_PIXELS
        and (other * rotation.inv()).magnitude() > _SAME_TILT
        for error, other, _ in solutions
    )
    return Solution(rotation, position, tie)


def parse_sizes(texts: Iterable[str]) -> dict[str, float]:
    """Widths by name, from ``NAME=WIDTH``."""
    sizes: dict[str, float] = {}
    for text in texts:
        name, _, number = text.rpartition("=")
        try:
            width = float(number if name else "")
        except ValueError:
            raise SettingError(f"a size is NAME=WIDTH, as in carton=0.12, not {text!r}") from None
        if sizes.setdefault(plain_name(name), width) is not width:
            raise SettingError(f"{name!r} is given two sizes")
    return sizes
