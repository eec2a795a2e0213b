"""Pair a frame's detections with tracks. Distances are in lengths: a box's longer side."""

from collections.abc import Sequence

import numpy as np

from sightword import boxes
from sightword.detections import Detections
from sightword.video.track import Track

_FREE_VOTE = 0.9  # of the one that any shift gets, from the pair that it was made from
_TWO_VOTES = 1.8  # allowing for jitter; it takes two copies to show a pattern
_VOTERS, _SHIFTS = 16, 64  # enough to tell a belt's pattern; they bound the work in a crowd
_AGREEMENT = 0.08  # of a box's side: how exactly a shift must lay a track on a detection
_SPEED_ERROR = 0.1  # of a step, by which a fast copy may miss its expected place
_ENOUGH = 0.4  # the share of tracks that a shift must explain; others may have left or be hidden
_FARTHEST_SHIFT = 1.5  # beyond anything between stopping and going on as before
_STEADY = 0.2  # how much more a shift is believed for being none at all

_REACH = 0.75  # from its expected place: over half a length, and short of a touching neighbour
_FIRST_REACH = 1.25  # while its own speed is unknown
_TRAIL_REACH = 0.5  # from the way between its last sighting and its expected place
_RENAMING_REACH = 0.25  # for a look-alike's name, which is believed only in the very same place
_MOST_GROWTH = 2.0

# Doubts add to a pair's cost, which is 1 at the limit of reach. They only rank rival pairs.
_ON_TRAIL = 0.4  # it stopped while hidden
_UNSEEN, _PER_UNSEEN_FRAME = 0.2, 0.02
_RENAMED = 0.1  # less than for being unseen, or a flickering name would keep two tracks alive
_UNPROVEN = 0.3  # seen only once, or only weakly


def common_shift(
    tracks: Sequence[Track], centres: np.ndarray, step: np.ndarray, usual_step: np.ndarray
) -> np.ndarray:
    """How far all copies are from where they were expected, as when a belt stops or a camera jolts.

    ``step`` is the common motion that was expected, and ``usual_step`` that of a running belt.
    Identical copies are told apart by their pattern; where that is regular, a motion between none
    and the usual one wins.
    """
    expected = np.array([track.box for track in tracks[:: 1 + len(tracks) // _VOTERS]])
    length = max(float(boxes.sizes(expected).max(1).mean()), 1)
    offsets = centres - boxes.centres(expected)[:, None]
    shifts = np.vstack([np.zeros(2), offsets.reshape(-1, 2)])
    oddness = _to_segment(step + shifts, np.zeros(2), usual_step) / length
    belief = np.exp(-((oddness / _FARTHEST_SHIFT) ** 2)) * (
        1 + _STEADY * np.exp(-_squared(shifts / length))
    )
    belief *= oddness < _FARTHEST_SHIFT
    likely = np.append(0, np.argsort(-belief, kind="stable")[:_SHIFTS])
    misses = _squared(offsets - shifts[likely, None, None]).min(2)
    slack = np.tile(_AGREEMENT * _sides(expected), (len(likely), 1))
    slack[0] += _SPEED_ERROR * np.hypot(*step)  # the other shifts were made to fit one copy exactly
    votes = np.exp(-misses / (2 * slack**2)).sum(1)
    enough = _ENOUGH * len(expected)
    if votes[0] >= enough:
        return shifts[0]
    support = votes.clip(_FREE_VOTE, max(enough, _TWO_VOTES)) - _FREE_VOTE
    return shifts[likely[(support * belief[likely]).argmax()]]


def paired(
    tracks: Sequence[Track], found: Detections, shift: np.ndarray, sure: np.ndarray
) -> dict[int, Track]:
    """The track of each row that has one. Rows that are not ``sure`` get what is left over."""
    from scipy.optimize import linear_sum_assignment  # slow to import, and only video needs it

    gains, owners = _gains(tracks, found, shift), {}
    for rows in (sure, ~sure):
        offered = gains * rows[:, None]
        for row, column in zip(*linear_sum_assignment(offered, maximize=True), strict=True):
            if offered[row, column] > 0:
                owners[int(row)] = tracks[column]
                gains[:, column] = 0
    return owners


def _gains(tracks: Sequence[Track], found: Detections, shift: np.ndarray) -> np.ndarray:
    """Shape (detections, tracks); 0 where the two cannot be the same copy."""
    expected = np.array([track.box for track in tracks])
    last_seen = np.array([track.last_seen for track in tracks])
    seen, missed, sure, cut = np.array([(t.seen, t.missed, t.sure, t.cut) for t in tracks]).T
    centres, places = boxes.centres(found.xyxy)[:, None], boxes.centres(expected) + shift
    lengths = boxes.sizes(expected).max(1).clip(1)

    distance = np.sqrt(_squared(centres - places)) / lengths
    direct = distance / np.where(seen > 1, _REACH, _FIRST_REACH)
    trail = _to_segment(centres, last_seen, places) / lengths / _TRAIL_REACH
    trail[:, (cut > 0) & (missed > 1)] = np.inf  # it went over the edge, and did not stop there
    growth = np.abs(np.log(_sides(found.xyxy)[:, None] / _sides(expected)))
    names, kinds = np.unique(found.names, return_inverse=True)
    alike = np.array([[name in track.names for track in tracks] for name in names])[kinds]
    renamed = (seen > 1) & (distance + growth < _RENAMING_REACH)
    possible = (np.minimum(direct, trail) < 1) & (growth < np.log(_MOST_GROWTH)) & (alike | renamed)

    costs = np.minimum(direct**2, trail**2 + _ON_TRAIL) + growth + _RENAMED * ~alike
    costs += (missed > 1) * (_UNSEEN + _PER_UNSEEN_FRAME * missed)
    costs += _UNPROVEN * ((seen == 1) | (sure == 0))
    # Falling steeply, so that one close pair outweighs two loose ones.
    return possible * np.exp(-2 * costs.clip(max=10))


def _to_segment(points: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    along = end - start
    share = ((points - start) * along).sum(-1) / np.maximum(_squared(along), 1e-9)
    return np.sqrt(_squared(points - start - share.clip(0, 1)[..., None] * along))


def _squared(vectors: np.ndarray) -> np.ndarray:
    return vectors[..., 0] ** 2 + vectors[..., 1] ** 2


def _sides(xyxy: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(boxes.areas(xyxy), 1))
