"""Each hypothesis against its object's other copies in the whole image."""

import numpy as np

from sightword.boxes import iou
from sightword.hypotheses import Hypotheses
from sightword.teaching.views import PRINTED

_PLAUSIBLE, _VOTED = 0.0, 4  # of the box head, and pose votes
_GOOD, _EXACT = 0.82, 0.94  # matches
_OWN_PIXELS = 0.2  # a residual; another copy has its own grain, wear and light
_TOUCHED = 0.4  # the overlap from which a row is some guess at that copy
_INKED = 0.35


def measure_peers(found: Hypotheses) -> Hypotheses:
    """Adds how far it is ``behind_best``: where one copy matches its view exactly, so would any
    other, and the rest are only similar. Its `_lags` are behind the clearest copy in this light.

    The very copy that an object was taught from sets none of those standards: it matches in its
    grain, bends and glints too, as no other can. Print on a screen does, since there all can."""
    if "edges" not in found.evidence:
        return found
    match = sum(found.evidence[name] for name in ("edges", "edge_colours", "likeness")) / 3
    counted = ~_as_taught(found)
    best = _best_of_object(found, match * (found.evidence["box_head"] > _PLAUSIBLE), counted)
    # A copy that is turned to the light has other shading, so its edges may speak for it alone.
    match = np.maximum(match, (found.evidence["edges"] + found.evidence["edge_colours"]) / 2)
    behind = (best - match).clip(0) * np.interp(best, (_GOOD, _EXACT), (0, 1))
    return found.with_evidence(behind_best=behind, **_lags(found, counted))


def are_plain(found: Hypotheses) -> np.ndarray:
    """Which rows' objects are known by their outline and colour, having little print."""
    return (found.column("inked") < _INKED) & (found.column("printed") < PRINTED)


def _as_taught(found: Hypotheses) -> np.ndarray:
    """Which rows lie where the image repeats a view's own pixels: one place for each."""
    residuals = found.evidence["residual"]
    unique = are_plain(found) | ("drawn_unlike" not in found.evidence)
    rows = np.flatnonzero((residuals < _OWN_PIXELS) & unique)
    if not len(rows):
        return np.zeros(len(found), bool)
    rows = rows[np.argsort(residuals[rows], kind="stable")]
    rows = rows[np.unique(found.views[rows], return_index=True)[1]]
    there = iou(found.boxes, found.boxes[rows]) > _TOUCHED
    return (there & (found.objects[:, None] == found.objects[rows])).any(1)


def _lags(found: Hypotheses, counted: np.ndarray) -> dict[str, np.ndarray]:
    evidence = found.evidence
    own = {
        "region_lag": np.log(evidence["region_votes"] + 0.05),
        "pose_lag": np.log1p(evidence["pose_votes"]),
        "box_head_lag": evidence["box_head"].clip(-8, 8),
        "palette_lag": evidence["palette"] * (evidence["box_head"] > _PLAUSIBLE),
    }
    lags = {name: _best_of_object(found, values, counted) - values for name, values in own.items()}
    posed = found.views >= 0
    likely = posed & ((evidence["box_head"] > _PLAUSIBLE) | (evidence["pose_votes"] > _VOTED))
    of_pixels = {
        "agreeing_lag": evidence["agreeing"],
        "hue_lag": -evidence["hue_gap"],
        "detail_lag": found.column("detail"),
    }
    for name, values in of_pixels.items():
        lags[name] = (_best_of_object(found, values, counted & likely) - values) * posed
    return lags


def _best_of_object(found: Hypotheses, values: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Among the ``counted`` rows and the row itself."""
    best = np.full(found.objects.max() + 1, -np.inf, np.float32)
    np.maximum.at(best, found.objects[counted], values[counted])
    return np.maximum(best[found.objects], values)
