"""Many varied scenes from a few views: turned, scaled, relit, partly hidden, among decoys."""

import copy
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.teaching.atlas import SQUARE, SQUARE_SIDE, Atlas, onto
from sightword.teaching.canvas import AS_BEFORE, DARK, UNSURE, Scene, Stroke, painted
from sightword.teaching.clutter import draw_clutter, draw_plain
from sightword.teaching.photos import Photo
from sightword.teaching.variation import (
    AS_TAUGHT,
    FREE,
    GENTLE,
    HEAPED,
    OTHER_ORDERS,
    Freedom,
    photographed,
    pick,
    random_light,
    random_pose,
    recoloured,
)
from sightword.teaching.views import View
from sightword.teaching.warping import mapped

SIDE = 320
SMALLEST, LARGEST = (24, 104)
"""Objects are learned with the root of their area in this range; the pyramid covers the rest."""

_GROUNDS = 16, 48  # the fewest and the most
_SCENES_PER_GROUND = 12
_WITH_PHOTO, _PLAIN, _GREY = 0.8, 0.3, 0.44  # shares of the scenes
_SHELVES, _HEAPS = 0.1, 0.12
_OTHERS, _CASTING = 0.4, 0.5  # shares of the objects in them: out of focus, and with a shadow
_STEADY = (6, 14), (0, 0.35)  # the more views show its poses, the more often it keeps one
_OTHER_COLOURS = 30  # grey levels by which a channel must change, to make a decoy


class _Box(NamedTuple):
    """By its centre, as plain numbers, which are quicker than arrays."""

    x: float
    y: float
    width: float
    height: float

    @classmethod
    def of(cls, x0: float, y0: float, x1: float, y1: float) -> "_Box":
        return cls((x0 + x1) / 2, (y0 + y1) / 2, x1 - x0, y1 - y0)

    @property
    def side(self) -> float:
        return math.sqrt(self.width * self.height)

    def shared(self, other: "_Box") -> float:
        """About the area that both cover."""
        across = (self.width + other.width) / 2 - abs(self.x - other.x)
        return max(across, 0) * max((self.height + other.height) / 2 - abs(self.y - other.y), 0)


@dataclass
class _Plan:
    """A scene's strokes so far, and roughly where its objects are. If it is ``gentle``, they are
    shown as a camera could show them."""

    rng: np.random.Generator
    gentle: bool
    strokes: list[Stroke] = field(default_factory=list)
    taken: list[_Box] = field(default_factory=list)

    def size(self) -> float:
        return SMALLEST * (LARGEST / SMALLEST) ** self.rng.uniform(0.55 if self.gentle else 0, 1)

    def place(self, box: _Box, size: float, freedom: Freedom) -> tuple[np.ndarray, float, _Box]:
        """A pose for a view's box on the emptiest of a few places, its scale, and that place."""
        low, high, draw, scale = 0.08 * SIDE, 0.92 * SIDE, self.rng.uniform, size / box.side
        places = [_Box(draw(low, high), draw(low, high), size, size) for _ in range(3)]
        place = min(places, key=lambda one: sum(map(one.shared, self.taken)))
        depth = 3 * scale * max(box.width, box.height)
        return random_pose(box[:2], place[:2], scale, depth, self.rng, freedom), scale, place


class Composer:
    """Composes about so many ``scenes``. Objects in ``focus`` appear most; the other views are
    mostly negatives."""

    def __init__(
        self,
        views: Sequence[View],
        photos: Sequence[Photo],
        focus: Sequence[int],
        seed: int,
        *,
        colour: bool,
        scenes: int = 0,
    ) -> None:
        self._photos, self._seed, self._colour = photos, seed, colour
        self._views: dict[int, list[View]] = {}
        pasted = [view for guesses in stream(View.guesses, views) for view in guesses]
        for view in pasted:
            self._views.setdefault(view.number, []).append(view)
        counts = Counter(view.number for view in dict.fromkeys(views))
        self._steady = {number: np.interp(count, *_STEADY) for number, count in counts.items()}
        self._focus_on(focus)
        self._places: dict[int, list[tuple[Photo, _Box]]] = {}
        for photo in photos:
            for view, box in zip(photo.views, photo.boxes.tolist(), strict=True):
                self._places.setdefault(view.number, []).append((photo, _Box.of(*box)))
        self._placed = sorted(self._places)
        pasted += [view for photo in photos for view in photo.views]
        every: list[View | Photo] = [*dict.fromkeys(pasted), *photos]
        self._pictures = {one: number for number, one in enumerate(every, SQUARE + 1)}
        self._atlas = Atlas.of([one.rgb if isinstance(one, Photo) else one for one in every])
        rng = np.random.default_rng(seed)
        shown = [views[i] for i in rng.permutation(len(views))[:64]]
        palette = np.concatenate([rng.choice(v.rgb[v.mask > 127], 64) for v in shown])
        seeds = rng.spawn(np.clip(scenes // _SCENES_PER_GROUND, *_GROUNDS))
        self.grounds = np.array(list(stream(lambda r: draw_clutter(SIDE, palette, r), seeds)))

    @property
    def focus_share(self) -> float:
        """The share of the pasted objects that each one in focus makes up."""
        return (1 - _OTHERS * bool(self._others)) / len(self._focus)

    def focused(self, focus: Sequence[int]) -> "Composer":
        """A composer of other scenes, in which these objects appear most."""
        other = copy.copy(self)
        other._focus_on(focus)
        other._seed = self._seed + 1 + focus[0]
        return other

    def compose(self, index: int, *, calibration: bool = False) -> Scene:
        """The same index gives the same scene. Those for calibration are never trained on, and show
        the objects as a camera could: not mirrored, hidden, grey or at the limits of size."""
        rng = np.random.default_rng([self._seed, index, calibration])
        plan, grey = _Plan(rng, calibration), not calibration and rng.random() < _GREY
        if self._photos and rng.random() < _WITH_PHOTO:
            self._lay_photo(plan)
        for _ in range(0 if calibration else pick(range(4), rng)):
            self._paste_decoy(plan, colour=self._colour and not grey)
        layout = 1.0 if calibration else rng.random()
        if layout < _SHELVES:
            self._paste_shelf(plan)
        elif layout < _SHELVES + _HEAPS:
            self._paste_heap(plan)
        else:
            for _ in range(3 if calibration else pick(range(2, 7), rng)):
                self._paste_object(plan)
        for box in plan.taken:
            if not calibration and rng.random() < min(0.35, 3 / len(plan.taken)):
                self._hide_part(plan, box)
        scene = painted(self._ground(rng), plan.strokes, self._atlas, self.grounds)
        return replace(scene, rgb=photographed(scene.rgb, rng, grey=grey))

    def _focus_on(self, focus: Sequence[int]) -> None:
        self._focus, self._others = list(focus), sorted(set(self._views) - set(focus))

    def _ground(self, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < _PLAIN:
            return draw_plain(SIDE, rng)
        ground = self.grounds[self._any_ground(rng)]
        if rng.random() < 0.5:
            ground = cv2.transpose(ground)
        ground = cv2.flip(ground, pick((-1, 0, 1), rng))
        return recoloured(ground, rng) if rng.random() < 0.5 else ground

    def _view(self, rng: np.random.Generator) -> tuple[View, _Box]:
        numbers = self._others if self._others and rng.random() < _OTHERS else self._focus
        view = pick(self._views[pick(numbers, rng)], rng)
        return view, _Box.of(*view.box.tolist())

    def _any_ground(self, rng: np.random.Generator) -> int:
        return pick(range(len(self.grounds)), rng)

    def _lay_photo(self, plan: _Plan) -> None:
        """A real photo, with its objects where they were."""
        rng = plan.rng
        if self._placed and rng.random() < 0.65:
            photo, box = pick(self._places[pick(self._placed, rng)], rng)
            centre, scale = [box.x, box.y], plan.size() / box.side
        else:
            photo = pick(self._photos, rng)
            centre = [rng.uniform(0.2, 0.8) * side for side in photo.rgb.shape[1::-1]]
            scale = 2 ** rng.uniform(-1.2, 0.7)
        target = [rng.uniform(0.25, 0.75) * SIDE for _ in range(2)]
        matrix = random_pose(centre, target, scale, 4 * SIDE, rng, GENTLE if plan.gentle else FREE)
        plan.strokes.append(Stroke(self._pictures[photo], matrix, scale))

        every = np.vstack([photo.boxes, photo.ignore])
        seen = boxes.clipped(boxes.bounds(mapped(boxes.corners(every), matrix)), (SIDE, SIDE))
        rows = np.flatnonzero((boxes.areas(seen) > 0) & (boxes.areas(every) > 0))
        for placed in matrix @ onto(every[rows]):
            plan.strokes.append(Stroke(SQUARE, placed, scale, owner=UNSURE, opacity=0))
        for row in sorted(rows[rows < len(photo.views)], key=lambda row: -boxes.areas(every[row])):
            view = photo.views[row]
            into = onto(every[row, None], view.box)[0]
            mark = Stroke(self._pictures[view], matrix @ into, scale * into[0, 0], opacity=0)
            plan.strokes.append(mark._replace(owner=view.number))
            plan.taken.append(_Box.of(*seen[row].tolist()))

    def _paste_object(self, plan: _Plan) -> None:
        rng, (view, box) = plan.rng, self._view(plan.rng)
        # A few are far too large, to teach that a part is not the whole.
        size = plan.size() if plan.gentle or rng.random() > 0.03 else LARGEST * rng.uniform(1.5, 3)
        steady = rng.random() < self._steady[view.number]
        freedom = GENTLE if plan.gentle else AS_TAUGHT if steady else FREE
        (matrix, scale, place), picture = plan.place(box, size, freedom), self._pictures[view]
        if rng.random() < _CASTING:
            aside = _shift(rng.normal(0, 0.08 * size), rng.normal(0, 0.08 * size)) @ matrix
            opacity, blur = rng.uniform(0.2, 0.7), 1 + size * rng.uniform(0.02, 0.15)
            plan.strokes.append(Stroke(picture, aside, scale, DARK, AS_BEFORE, -1, opacity, blur))
        light = random_light(rng, None if plan.gentle else view.colour.tolist())
        plan.strokes.append(Stroke(picture, matrix, scale, light, view.number))
        plan.taken.append(place)

    def _paste_shelf(self, plan: _Plan) -> None:
        """Rows of touching copies, whose seams are all that tells them apart."""
        rng, (view, box), size = plan.rng, self._view(plan.rng), plan.size()
        light, scale = random_light(rng), size / box.side
        matrix = random_pose(box[:2], (SIDE / 2, SIDE / 2), scale, 8 * SIDE, rng, FREE)
        pitch, counts = boxes.sizes(view.box) * rng.uniform(0.96, 1.06), rng.integers((3, 1), 6)
        places = rng.permutation(np.indices(counts.tolist()).reshape(2, -1).T) - (counts - 1) / 2
        shifts = (places + rng.normal(0, 0.015, places.shape)) * pitch
        for shift, (x, y) in zip(shifts, mapped(shifts + box[:2], matrix).tolist(), strict=True):
            placed = matrix @ _shift(*shift)
            plan.strokes.append(Stroke(self._pictures[view], placed, scale, light, view.number))
            if min(x, y) > -size / 2 and max(x, y) < SIDE + size / 2:
                plan.taken.append(_Box(x, y, size, size))

    def _paste_heap(self, plan: _Plan) -> None:
        """Copies of one size that lie on each other any way round, as counted things do."""
        rng, number, size = plan.rng, self._view(plan.rng)[0].number, plan.size()
        pitch = size * rng.uniform(0.8, 1.1)
        for cell in rng.permutation(12).tolist():
            view = pick(self._views[number], rng)
            box, light = _Box.of(*view.box.tolist()), random_light(rng, view.colour.tolist())
            x, y = (SIDE / 2 + pitch * rng.normal(k, 0.2) for k in (cell % 4 - 1.5, cell // 4 - 1))
            matrix = random_pose(box[:2], (x, y), size / box.side, 8 * SIDE, rng, HEAPED)
            plan.strokes.append(
                Stroke(self._pictures[view], matrix, size / box.side, light, number)
            )

    def _paste_decoy(self, plan: _Plan, *, colour: bool) -> None:
        """An object's outline with other content; or if ``colour`` shows, its print in others."""
        rng, (view, box) = plan.rng, self._view(plan.rng)
        (matrix, scale, _), light = plan.place(box, plan.size(), FREE), random_light(rng)
        order, filling = pick(OTHER_ORDERS, rng), self._any_ground(rng)
        if colour and rng.random() < 0.6 and view.chroma[(0, 1, 2), order].max() > _OTHER_COLOURS:
            light, filling = light._replace(mix=light.mix[:, [*order, 3]]), -1
        plan.strokes.append(Stroke(self._pictures[view], matrix, scale, light, filling=filling))

    def _hide_part(self, plan: _Plan, box: _Box) -> None:
        rng, away, angle = plan.rng, plan.rng.uniform(0.3, 0.6), plan.rng.uniform(0, 2 * np.pi)
        x, y = (
            box.x + away * box.width * math.cos(angle),
            box.y + away * box.height * math.sin(angle),
        )
        long, wide = (
            box.side * rng.uniform(*ends) / SQUARE_SIDE for ends in ((0.6, 1.6), (0.2, 0.8))
        )
        angle += math.radians(rng.normal(90, 30))
        cos, sin = math.cos(angle), math.sin(angle)
        turned = np.array([[long * cos, -wide * sin, x], [long * sin, wide * cos, y], [0, 0, 1]])
        matrix, light = turned @ _shift(-SQUARE_SIDE / 2, -SQUARE_SIDE / 2), random_light(rng)
        plan.strokes.append(Stroke(SQUARE, matrix, long, light, filling=self._any_ground(rng)))


def _shift(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])
