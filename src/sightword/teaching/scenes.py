"""Many varied scenes from a few views: turned, scaled, relit, partly hidden, among decoys."""

import copy
from collections.abc import Sequence

import cv2
import numpy as np

from sightword import boxes
from sightword.compute.parallel import stream
from sightword.teaching.canvas import NOBODY, UNSURE, Canvas, Light, Scene, mapped, warped
from sightword.teaching.clutter import draw_clutter, draw_plain
from sightword.teaching.photos import Photo
from sightword.teaching.variation import photographed, pick, random_light, random_pose, recoloured
from sightword.teaching.views import View

SIDE = 320
SMALLEST, LARGEST = (24, 104)
"""Objects are learned with the root of their area in this range; the pyramid covers the rest."""

_GROUNDS = 16, 48  # the fewest and the most
_SCENES_PER_GROUND = 12
_WITH_PHOTO, _PLAIN, _SHELVES, _GREY = 0.8, 0.3, 0.12, 0.5  # shares of the scenes
_OTHERS, _CASTING = 0.4, 0.5  # shares of the objects in them: out of focus, and with a shadow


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
        for guesses in stream(View.guesses, views):
            self._views.setdefault(guesses[0].number, []).extend(guesses)
        self._focus_on(focus)
        self._places: dict[int, list[tuple[Photo, np.ndarray]]] = {}
        for photo in photos:
            for view, box in zip(photo.views, photo.boxes, strict=True):
                self._places.setdefault(view.number, []).append((photo, box))
        self._placed = sorted(self._places)

        rng = np.random.default_rng(seed)
        shown = [views[i] for i in rng.permutation(len(views))[:64]]
        palette = np.concatenate([rng.choice(v.rgb[v.mask > 127], 64) for v in shown])
        seeds = rng.spawn(np.clip(scenes // _SCENES_PER_GROUND, *_GROUNDS))
        self.grounds = list(stream(lambda r: draw_clutter(SIDE, palette, r), seeds))
        self._layers = {id(photo): [_opaque(layer) for layer in photo.layers] for photo in photos}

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
        canvas, grey = Canvas(self._ground(rng)), not calibration and rng.random() < _GREY
        if self._photos and rng.random() < _WITH_PHOTO:
            self._lay_photo(canvas, rng, calibration)
        for _ in range(0 if calibration else rng.integers(3 + 1)):
            self._paste_decoy(canvas, rng, colour=self._colour and not grey)
        if not calibration and rng.random() < _SHELVES:
            self._paste_shelf(canvas, rng)
        else:
            for _ in range(3 if calibration else rng.integers(2, 7)):
                self._paste_object(canvas, rng, calibration)
        for box in list(canvas.boxes):
            if not calibration and rng.random() < min(0.25, 2 / len(canvas.boxes)):
                self._hide_part(canvas, box, rng)
        return canvas.finish(photographed(canvas.rgb, rng, grey=grey))

    def _focus_on(self, focus: Sequence[int]) -> None:
        self._focus, self._others = list(focus), sorted(set(self._views) - set(focus))

    def _ground(self, rng: np.random.Generator) -> np.ndarray:
        if rng.random() < _PLAIN:
            return draw_plain(SIDE, rng)
        ground = pick(self.grounds, rng)
        if rng.random() < 0.5:
            ground = cv2.transpose(ground)
        ground = cv2.flip(ground, int(rng.integers(-1, 2)))
        return recoloured(ground, rng) if rng.random() < 0.5 else ground

    def _view(self, rng: np.random.Generator) -> View:
        numbers = self._others if self._others and rng.random() < _OTHERS else self._focus
        return pick(self._views[pick(numbers, rng)], rng)

    def _lay_photo(self, canvas: Canvas, rng: np.random.Generator, gentle: bool) -> None:
        """A real photo, with its objects where they were."""
        if self._placed and rng.random() < 0.65:
            photo, box = pick(self._places[pick(self._placed, rng)], rng)
            centre, scale = boxes.centres(box), _size(rng, gentle) / boxes.sides(box)
        else:
            photo = pick(self._photos, rng)
            centre = rng.uniform(0.2, 0.8, 2) * photo.layers[0].shape[1::-1]
            scale = 2 ** rng.uniform(-1.2, 0.7)
        target = rng.uniform(0.25, 0.75, 2) * SIDE
        matrix = random_pose(centre, target, scale, 4 * SIDE, rng, gentle)
        whole = np.array([0, 0, SIDE, SIDE])
        rgba = warped(self._layers[id(photo)], matrix, scale, whole)
        canvas.lay(rgba)
        for box in [*photo.ignore, *photo.boxes]:
            outline = mapped(boxes.corners(box), matrix).clip(-1e4, 1e4)
            cv2.fillConvexPoly(canvas.owners, outline.astype(np.int32), UNSURE)
        for i in np.argsort(-boxes.areas(photo.boxes)):
            view, box = photo.views[i], photo.boxes[i]
            zoom = boxes.sizes(box) / boxes.sizes(view.box)
            into_photo = np.diag([*zoom, 1.0])
            into_photo[:2, 2] = box[:2] - view.box[:2] * zoom
            hull = mapped(view.hull, matrix @ into_photo)
            if (window := canvas.window(hull)) is not None:
                mask = warped(view.layers, matrix @ into_photo, scale * zoom[0], window)[..., 3]
                x0, y0, x1, y1 = window
                canvas.owners[y0:y1, x0:x1][mask > 127] = canvas.next_owner()
                canvas.record(view.number, hull, window)

    def _paste_object(self, canvas: Canvas, rng: np.random.Generator, gentle: bool) -> None:
        view = self._view(rng)
        # A few are far too large, to teach that a part is not the whole.
        size = (
            _size(rng, gentle) if gentle or rng.random() > 0.03 else LARGEST * rng.uniform(1.5, 3)
        )
        matrix, scale = _placed(view, size, canvas, rng, gentle)
        if rng.random() < _CASTING:
            _cast_shadow(canvas, view, matrix, scale, rng)
        _paste(canvas, view, matrix, scale, random_light(rng, None if gentle else view.colour))

    def _paste_shelf(self, canvas: Canvas, rng: np.random.Generator) -> None:
        """Rows of touching copies, whose seams are all that tells them apart."""
        view, light = self._view(rng), random_light(rng)
        centre, scale = boxes.centres(view.box), _size(rng, False) / boxes.sides(view.box)
        matrix = random_pose(centre, np.full(2, SIDE / 2), scale, 8 * SIDE, rng, False)
        pitch, counts = boxes.sizes(view.box) * rng.uniform(0.96, 1.06), rng.integers((3, 1), 6)
        for place in rng.permutation(np.indices(counts.tolist()).reshape(2, -1).T):
            shift = np.eye(3)
            shift[:2, 2] = (place - (counts - 1) / 2 + rng.normal(0, 0.015, 2)) * pitch
            _paste(canvas, view, matrix @ shift, scale, light)

    def _paste_decoy(self, canvas: Canvas, rng: np.random.Generator, *, colour: bool) -> None:
        """An object's outline with other content; or if ``colour`` shows, its print in others."""
        view = self._view(rng)
        matrix, scale = _placed(view, _size(rng, False), canvas, rng, False)
        if (window := canvas.window(mapped(view.hull, matrix))) is None:
            return
        rgba = warped(view.layers, matrix, scale, window)
        other = recoloured(np.ascontiguousarray(rgba[..., :3]), rng)
        change = cv2.mean(cv2.absdiff(other, rgba[..., :3]), (rgba[..., 3] > 127).view(np.uint8))
        if not colour or max(change) < 30 or rng.random() < 0.4:
            x0, y0, x1, y1 = window
            other = pick(self.grounds, rng)[y0:y1, x0:x1]
        rgba[..., :3] = other
        canvas.paint(rgba, window, random_light(rng), NOBODY)

    def _hide_part(self, canvas: Canvas, box: np.ndarray, rng: np.random.Generator) -> None:
        size, angle = boxes.sizes(box), rng.uniform(0, 2 * np.pi)
        centre = boxes.centres(box) + size * rng.uniform(0.3, 0.6) * [np.cos(angle), np.sin(angle)]
        sides = np.sqrt(size.prod()) * rng.uniform((0.6, 0.2), (1.6, 0.8))
        outline = cv2.boxPoints(
            (centre.tolist(), sides.tolist(), np.degrees(angle) + rng.normal(90, 30))
        )
        if (window := canvas.window(outline)) is not None:
            x0, y0, x1, y1 = window
            mask = np.zeros((y1 - y0, x1 - x0), np.uint8)
            cv2.fillConvexPoly(mask, (outline - (x0, y0)).astype(np.int32), 255, cv2.LINE_AA)
            rgba = np.dstack([pick(self.grounds, rng)[y0:y1, x0:x1], mask])
            canvas.paint(rgba, window, random_light(rng), NOBODY)


def _paste(canvas: Canvas, view: View, matrix: np.ndarray, scale: float, light: Light) -> None:
    hull = mapped(view.hull, matrix)
    if (window := canvas.window(hull)) is not None:
        canvas.paint(warped(view.layers, matrix, scale, window), window, light, canvas.next_owner())
        canvas.record(view.number, hull, window)


def _cast_shadow(
    canvas: Canvas, view: View, matrix: np.ndarray, scale: float, rng: np.random.Generator
) -> None:
    side, shift = scale * boxes.sides(view.box), np.eye(3)
    shift[:2, 2], blur = rng.normal(0, 0.08 * side, 2), 1 + int(side * rng.uniform(0.02, 0.15))
    if (window := canvas.window(mapped(view.hull, shift @ matrix), blur)) is not None:
        shadow = cv2.blur(warped(view.layers, shift @ matrix, scale, window)[..., 3], (blur, blur))
        canvas.darken(cv2.convertScaleAbs(shadow, alpha=rng.uniform(0.2, 0.7)), window)


def _opaque(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA)


def _size(rng: np.random.Generator, gentle: bool) -> float:
    return SMALLEST * (LARGEST / SMALLEST) ** rng.uniform(0.55 if gentle else 0, 1)


def _placed(
    view: View, size: float, canvas: Canvas, rng: np.random.Generator, gentle: bool
) -> tuple[np.ndarray, float]:
    """A pose for a view, on the emptiest of a few places."""
    targets = rng.uniform(0.08, 0.92, (3, 2)) * SIDE
    taken = np.array(canvas.boxes).reshape(-1, 4)
    crowding = boxes.intersections(boxes.around(targets, np.array([size, size])), taken).sum(1)
    scale = size / boxes.sides(view.box)
    depth = 3 * scale * boxes.sizes(view.box).max()
    target = targets[crowding.argmin()]
    return random_pose(boxes.centres(view.box), target, scale, depth, rng, gentle), scale
