"""Following one object's mask from frame to frame, while it turns and shows new sides.

A box tracker keeps to the side that it first saw. Here each frame is segmented afresh, from where
the object just was, its colours so far, and a plate: the ground as last seen, moved with the
camera. What differs from the plate or moves with the object is the object, unless it has the
colours of other things that move, such as the arm that holds it.
"""

import cv2
import numpy as np

from sightword import boxes
from sightword.clips.colours import WEIGHTS, bins_of, gaps, histogram
from sightword.clips.graph_cut import graph_cut
from sightword.clips.motion import ground_motion, object_shift
from sightword.clips.window import Window
from sightword.refine.cutting import filled
from sightword.teaching.masks import estimate_mask

# Lengths are in a window's pixels, and densities on the scale of a `histogram`.
_CLEAR = 3  # from the mask; nearer pixels are never taken for ground
_RIM = 2  # around the mask; all the pattern that a plain object has
_FAR = 10  # from its box; further pixels are no missed part of the object
_PULL = 0.45  # log odds per pixel inside or outside the expected outline
_MOST_ODDS = 4.0  # that colour may give
_NEW_SIDE, _NEW_GROUND = 1e-4, 5e-5  # the densities of a colour that was never seen
_NOISE = 6.0  # the Lab distance up to which a pixel looks as it did; at twice this, it has changed
_ON_PLATE = 0.1  # the density of a ground pixel that looks as it did
_MOST_TRUST = 0.9  # in the plate, which knows nothing of shadows
_MOVERS = 0.3  # the weight of the colours of other things that move
_MOVERS_KEPT = 0.97  # of those colours, from step to step, since an arm may rest
_OWN, _COMMON = 2.0, 1e-3  # the factor and margin by which a boxed colour is denser inside
_EDGE = 20.0  # the Lab distance across three pixels that parts one thing from another
_MOVED = 5.0  # the mean Lab change over the object that makes a frame worth a step
_FEW_MOVERS = 0.1  # of the object's area; fewer moving pixels count for less
_MOTION = 3.0  # the weight of motion, and the most log odds that it may give
_GRAIN, _CHANCE = 2.0, 0.6  # the Lab distance, and the log odds, that noise alone gives a patch
_STILL, _SLIP = 2.5, 0.5  # ground changes by at most this Lab distance and this share of contrast
_PATCH, _NEIGHBOURS = (5, 5), np.ones((3, 3), np.uint8)
_OWN_RATE, _GROUND_RATE, _AREA_RATE = 0.1, 0.3, 0.2  # the latest frame's weight in recent means
_FIRST_WEIGHT = 10  # frames that the first is worth, since the user boxed it
_LEAST_AREA, _MOST_AREA = 0.4, 2.0  # of its recent area, outside which the object is lost
_LEAST_ALIKE = 0.38  # likeness in colours times likeness in pattern; a steady turn gives 0.9


class Follower:
    """Starts from a box in an RGB frame.

    Attributes
    ----------
    window, mask : the latest surroundings of the object, and its pixels in them.
    box : its bounds in the frame.
    """

    def __init__(self, frame: np.ndarray, box: np.ndarray) -> None:
        self.box, self.window = box, Window.around(frame, box)
        inner = self.window.box_from_frame(box)
        self.mask = estimate_mask(self.window.rgb, inner, np.zeros((0, 4))) > 0
        # The first mask may miss a part, so nothing in the box is taken for ground.
        places = np.indices(self.mask.shape)[::-1].reshape(2, -1).T + 0.5
        boxed = boxes.contain(inner[None], places).reshape(self.mask.shape)
        self._plate, self._known = self.window.lab, ~boxed
        bins = bins_of(self.window.lab)
        self._usual = self._recent = histogram(bins[self.mask])
        self._ground = histogram(bins[~boxed | (_depth(self.mask) < -_FAR)])
        self._moving = np.zeros_like(self._ground)
        self._own_colours = self._usual > _OWN * self._ground + _COMMON
        self._area = self.mask.sum() * self.window.step.prod()
        self._velocity, self._count = np.zeros(2), _FIRST_WEIGHT
        self._before = self.window

    def update(self, frame: np.ndarray) -> bool:
        """Whether the next frame shows the object. If not, or if it is still, nothing changes."""
        window, before = Window.around(frame, self.box), self._before
        across = np.linalg.inv(window.to_frame) @ self.window.to_frame
        was = window.receive(self.mask, across)
        if not was.any():
            return False
        if cv2.blur(gaps(window.lab, before.lab), _PATCH)[_depth(was) > -_RIM].mean() < _MOVED:
            return True  # wait for a step that shows what moves; many tiny ones let the mask creep
        camera = ground_motion(before.rgb, window.rgb, _depth(was) < -2 * _CLEAR)
        shift = object_shift(before.lab, window.lab, was, self._velocity / window.step)
        depth = _depth(window.receive(was, shift))
        plate = window.receive(self._plate, camera @ across)
        known = window.receive(self._known, camera @ across)
        bins, change = bins_of(window.lab), _change(window.lab, plate)

        # A part that was missed moves too, but has colours that the user boxed.
        movers = _movers(window, known, change, depth) & ~self._own_colours[bins]
        weight = min(1, movers.sum() / (_FEW_MOVERS * (depth > 0).sum() + 1))
        moving = np.maximum(weight * histogram(bins[movers]), _MOVERS_KEPT * self._moving)
        motion = _motion_odds(window, before, camera, shift)
        odds = self._odds(bins, change, known, depth, motion, moving[bins])
        mask = graph_cut(odds, window.lab)
        pieces = cv2.connectedComponents(mask.view(np.uint8))[1]
        mask = filled(np.isin(pieces, pieces[mask & (depth > 0)]))

        area, colours = mask.sum() * window.step.prod(), histogram(bins[mask])
        alike = np.sqrt(colours * self._recent).sum() * _match(window, before, shift, depth)
        if alike < _LEAST_ALIKE or not _LEAST_AREA < area / self._area < _MOST_AREA:
            return False
        self.window, self.mask, self.box = window, mask, window.box_in_frame(mask)
        self._before, self._moving = Window.around(frame, self.box), moving
        self._velocity, self._count = shift[:2, 2] * window.step, self._count + 1
        self._area += _AREA_RATE * (area - self._area)
        self._recent = self._recent + _OWN_RATE * (colours - self._recent)
        self._usual = self._usual + (colours - self._usual) / self._count
        depth = _depth(mask)
        ground = _far_from(mask) | (depth < -_CLEAR) & (~known | (change < 2 * _NOISE))
        self._ground += _GROUND_RATE * (histogram(bins[ground]) - self._ground)
        self._plate, self._known = np.where(ground[..., None], window.lab, plate), known | ground
        return True

    def _odds(
        self,
        bins: np.ndarray,
        change: np.ndarray,
        known: np.ndarray,
        depth: np.ndarray,
        motion: np.ndarray,
        moving: np.ndarray,
    ) -> np.ndarray:
        """The log odds that each pixel is the object's, from its colour, motion and place."""
        own = (self._usual + self._recent)[bins] / 2 + _NEW_SIDE
        other = self._ground[bins] + _NEW_GROUND
        far = known & _far_from(depth > 0)
        trust = _MOST_TRUST * (far & (change <= 2 * _NOISE)).sum() / max(far.sum(), 1) * known
        other = (1 - trust) * other + trust * _ON_PLATE * np.exp(-((change / _NOISE) ** 2))
        colour = np.log(own / (other + _MOVERS * moving)).clip(-_MOST_ODDS, _MOST_ODDS)
        # A hand moves with the object too, so that counts only where the colour is not a hand's.
        motion = np.minimum(motion, motion * own / (own + moving))
        return colour + motion + _PULL * depth


def _depth(mask: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the outline; negative outside."""
    inner, outer = (cv2.distanceTransform(m.view(np.uint8), cv2.DIST_L2, 3) for m in (mask, ~mask))
    return (inner - outer).clip(-sum(mask.shape), sum(mask.shape))  # without an outline, infinite


def _change(lab: np.ndarray, plate: np.ndarray) -> np.ndarray:
    """The distance from the plate. It is halved where a neighbour matches, as at a moved edge."""
    nearest = lab.clip(cv2.erode(plate, _NEIGHBOURS), cv2.dilate(plate, _NEIGHBOURS))
    return (gaps(lab, plate) + gaps(lab, nearest)) / 2


def _motion_odds(now: Window, before: Window, camera: np.ndarray, shift: np.ndarray) -> np.ndarray:
    """The log odds that each patch moved with the object, and not with the camera."""
    stayed, went = (
        cv2.blur(gaps(now.lab, now.receive(before.lab, motion)), _PATCH)
        for motion in (camera, shift)
    )
    odds = _MOTION * np.log((stayed + _GRAIN) / (went + _GRAIN))
    odds = (odds - odds.clip(-_CHANCE, _CHANCE)).clip(-_MOTION, _MOTION)
    # A side that comes into view fits neither motion; true ground fits the camera's closely.
    contrast = cv2.blur(gaps(now.lab, cv2.blur(now.lab, _PATCH)), _PATCH)
    return np.where(stayed < _STILL + _SLIP * contrast, odds, odds.clip(0))


def _match(now: Window, before: Window, shift: np.ndarray, depth: np.ndarray) -> float:
    """How well the object's pattern and outline carry over from the last frame; 1 at best."""
    pictures = now.lab, now.receive(before.lab, shift)
    parts = (cv2.blur(lab, _PATCH)[depth > -_RIM] * WEIGHTS for lab in pictures)
    first, second = (part - part.mean(0) for part in parts)
    return float(2 * (first * second).sum() / ((first**2 + second**2).sum() + 1))


def _far_from(mask: np.ndarray) -> np.ndarray:
    """The pixels well outside a mask's box. A side that was missed lies in the box, or near it."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8))
    far = np.ones_like(mask)
    far[max(y - _FAR, 0) : y + height + _FAR, max(x - _FAR, 0) : x + width + _FAR] = False
    return far


def _movers(window: Window, known: np.ndarray, change: np.ndarray, depth: np.ndarray) -> np.ndarray:
    """What moves and is not the object: what is far from it, or joins that without an edge, as a
    hand joins its arm."""
    far, changed = _far_from(depth > 0), change > 2 * _NOISE
    edges = gaps(cv2.dilate(window.lab, _NEIGHBOURS), cv2.erode(window.lab, _NEIGHBOURS))
    smooth = (edges < _EDGE) & (depth < 0)
    pieces = cv2.connectedComponents(smooth.view(np.uint8), connectivity=4)[1]
    joined = smooth & np.isin(pieces, pieces[far])
    return far & known & changed | joined & (changed | ~known)
