"""Draw why objects were found: the features that voted for them, the vote maps, the evidence."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from sightword import boxes, sheets
from sightword.detections import Detections
from sightword.drawing import colour_of, draw_detections
from sightword.hypotheses import SUREST, Ballots, Hypotheses
from sightword.model import Model
from sightword.pipeline import Job
from sightword.refine import refined
from sightword.score import SCORERS
from sightword.score.topics import reasons

_WIDTH, _TALLEST, _GAP = 960, 720, 12
_USUAL_MAPS = 8  # more are drawn only for objects that were found or asked for
_EXPLAINED = 6
_MAP_BLUR = 1 / 60  # of the longer side
_FAINTEST = 0.25  # the heat of a peak that scores 0, so that a miss can still be studied
_NEAR, _LEAST_NEAR = 0.25, 24  # how far a vote may miss a centre: in box sides, in pixels
_SHIFT = 4  # fractional bits in the coordinates given to OpenCV
_AMBER, _CYAN = (255, 184, 48), (64, 232, 255)

# A kind's meaning, colour, and whether it is a ring: a ring and a dot can share a place.
_KINDS: dict[str, tuple[str, sheets.Colour, bool]] = {
    "region": ("regions of like shape and colour", _AMBER, True),
    "pose": ("patches that agree on a pose", _CYAN, False),
    "colour": ("colour words", _AMBER, True),
    "jets": ("Gabor jet words", _CYAN, False),
}


def draw_explanation(
    image: np.ndarray, job: Job, every: Hypotheses, min_score: float, wanted: Sequence[str] = ()
) -> np.ndarray:
    """An RGB sheet: the voters of each hypothesis from ``min_score`` up, the vote maps, and the
    evidence for and against the best. ``wanted`` limits the sheet to some objects."""
    names, ballots = job.model.names, job.ballots()
    if wanted:
        every = every[np.isin(every.objects, [names.index(name) for name in wanted])]
    found = refined(every[every.scores >= min_score], job.model, job.pixels, job.size)
    best = {name: every.scores[every.objects == i].max(initial=0) for i, name in enumerate(names)}
    counts, ranked = found.counts(), sorted(names, key=lambda name: -best[name])
    shown = list(dict.fromkeys(wanted)) or ranked[: max(_USUAL_MAPS, len(counts))]

    photo = sheets.fitted(image, _WIDTH, _TALLEST)
    parts = [_voters_panel(photo, ballots, found, names, min_score)]
    if shown:
        across = 2 if len(shown) <= 2 else 3 if len(shown) in (3, 5, 6) else 4
        width = (_WIDTH + _GAP) // across - _GAP
        ground = _faded(sheets.fitted(photo, width, width * 4 // 3), 0.4, 0)
        tiles = []
        for name in shown:
            votes = _vote_map(ballots, names.index(name), job.size, ground.shape[:2])
            glow = _glowing(ground, votes * (_FAINTEST + (1 - _FAINTEST) * best[name]))
            title = _title(name, best[name], counts.get(name, 0), width)
            tiles.append(sheets.column([title, glow], 2))
        rows = [sheets.row(tiles[i : i + across], _GAP) for i in range(0, len(tiles), across)]
        parts += [_maps_heading(len(shown), len(ranked)), *rows]
    if len(every):
        parts.append(_evidence_panel(image, job, every, min_score))
    return sheets.with_margin(sheets.column(parts, _GAP), 16)


def voters_of(ballots: Ballots, objects: np.ndarray, xyxy: np.ndarray) -> np.ndarray:
    """Whether each vote is for one of these boxes."""
    chosen = np.zeros(len(ballots.objects), bool)
    for number in np.unique(objects):
        rows = np.flatnonzero((ballots.objects == number) & (ballots.weights > 0))
        own = xyxy[objects == number]
        reach = np.maximum(_NEAR * boxes.sizes(own), _LEAST_NEAR)
        targets = boxes.around(boxes.centres(own), 2 * reach)
        chosen[rows] = boxes.contain(targets, ballots.centres[rows]).any(0)
    return chosen


def contributions(model: Model, found: Hypotheses) -> dict[str, np.ndarray]:
    """What each column of evidence, and the competition after scoring, adds to the log-odds."""
    scorer = SCORERS[model.preset.scorer]
    before, after = scorer.log_odds(found), found.log_odds - found.column("context")
    competition = np.minimum(after, SUREST) - np.minimum(before, SUREST)
    return scorer.contributions(found) | {"competition": competition}


def _voters_panel(
    photo: np.ndarray,
    ballots: Ballots,
    found: Detections,
    names: Sequence[str],
    min_score: float,
) -> np.ndarray:
    size = photo.shape[1], photo.shape[0]
    canvas, legend = _faded(photo, 0.62, 0.45) if len(found) else photo, []
    objects = np.array([names.index(name) for name in found.names], int)
    chosen = voters_of(ballots, objects, found.xyxy)
    for kind in np.unique(ballots.kinds[chosen]).tolist()[::-1]:
        meaning, colour, ring = _KINDS.get(kind, (kind, sheets.BRIGHT, False))
        rows = chosen & (ballots.kinds == kind)
        places, which = np.unique(ballots.points[rows], axis=0, return_inverse=True)
        weights = np.bincount(which.ravel(), ballots.weights[rows])
        strengths = np.sqrt(weights / np.quantile(weights, 0.95)).clip(0, 1)
        _mark(canvas, places * size / found.image_size, strengths, colour, ring)
        label = sheets.text(f"{len(places)} {meaning}", 15, sheets.MUTED)
        key = sheets.blank(18, len(label))
        _mark(key, np.array([[7, len(label) / 2]]), np.ones(1), colour, ring)
        legend.append(sheets.row([key, label]))

    zoom = np.divide(size, found.image_size)
    found = replace(found, xyxy=found.xyxy * np.tile(zoom, 2), outlines=found.outlines * zoom)
    if len(found):
        heading = f"{len(found)} found, and the features that voted for them"
        legend.append(sheets.text("Larger marks weigh more.", 15, sheets.MUTED))
    else:
        heading = "Nothing found"
        legend.append(sheets.text(f"No candidate scores {min_score:g} or more.", 15, sheets.MUTED))
    picture = sheets.centred(draw_detections(canvas, found), _WIDTH, len(canvas))
    return sheets.column([sheets.text(heading, 21), sheets.row(legend, 22), picture], 4)


def _evidence_panel(image: np.ndarray, job: Job, every: Hypotheses, min_score: float) -> np.ndarray:
    """The hypotheses nearest to the threshold, on both sides of it."""
    first = max(
        0, min((every.scores >= min_score).sum() - _EXPLAINED * 2 // 3, len(every) - _EXPLAINED)
    )
    chosen = every[first : first + _EXPLAINED]
    shares = contributions(job.model, chosen)
    lines = [sheets.text("The closest calls: evidence for and against, in log-odds", 21)]
    for row, (number, score) in enumerate(zip(chosen.objects, chosen.scores, strict=True)):
        x0, y0, x1, y1 = chosen.boxes[row].astype(int)
        crop = sheets.centred(sheets.fitted(image[y0 : y1 + 1, x0 : x1 + 1], 64, 64), 64, 64)
        name, room = job.model.names[number], _WIDTH - 64 - _GAP
        texts = [sheets.text(f"{name} {score:.2f}", 15, colour_of(name), room)]
        for label, sign in (("For", 1), ("Against", -1)):
            listed = "; ".join(f"{r} {w:+.1f}" for r, w in reasons(shares, row, sign).items())
            texts.append(sheets.text(f"{label}: {listed or 'nothing'}", 14, sheets.MUTED, room))
        lines.append(sheets.row([crop, sheets.column(texts)], _GAP))
    return sheets.column(lines, 6)


def _mark(
    canvas: np.ndarray, points: np.ndarray, strengths: np.ndarray, colour: sheets.Colour, ring: bool
) -> None:
    centres = np.round((points - 0.5) * 2**_SHIFT).astype(int).tolist()
    radii = 1.5 + 3.5 * strengths if ring else 0.6 + 1.6 * strengths
    for centre, radius in zip(centres, (radii * 2**_SHIFT).astype(int).tolist(), strict=True):
        if not ring:  # a dark rim keeps a dot visible on pale print
            cv2.circle(canvas, centre, radius + 2**_SHIFT, sheets.PAPER, -1, cv2.LINE_AA, _SHIFT)
        cv2.circle(canvas, centre, radius, colour, 1 if ring else -1, cv2.LINE_AA, _SHIFT)


def _faded(photo: np.ndarray, brightness: float, saturation: float) -> np.ndarray:
    grey = cv2.cvtColor(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    return cv2.addWeighted(photo, brightness * saturation, grey, brightness * (1 - saturation), 0)


def _vote_map(
    ballots: Ballots, number: int, size: tuple[int, int], shape: tuple[int, ...]
) -> np.ndarray:
    """The weight of an object's votes by the centre that they name, as a share of its peak."""
    own = ballots.objects == number
    x, y = ballots.centres[own].T
    extent = (0, size[1]), (0, size[0])
    sums = np.histogram2d(y, x, shape, extent, weights=ballots.weights[own])[0]
    blur = _MAP_BLUR * max(shape)
    votes = cv2.GaussianBlur(sums.astype(np.float32), (0, 0), blur, borderType=cv2.BORDER_CONSTANT)
    return np.sqrt(votes.clip(0) / max(votes.max(), 1e-9))  # the root keeps weaker copies visible


def _heat(levels: np.ndarray) -> np.ndarray:
    return cv2.applyColorMap((255 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)[..., ::-1]


def _glowing(ground: np.ndarray, levels: np.ndarray) -> np.ndarray:
    cover = (4 * levels[..., None]).clip(0, 0.95)
    return (cover * _heat(levels) + (1 - cover) * ground).astype(np.uint8)


def _title(name: str, score: float, count: int, width: int) -> np.ndarray:
    verdict = f" {score:.2f}, {count or 'none'} found"
    right = sheets.text(verdict, 14, sheets.BRIGHT if count else sheets.MUTED)
    left = sheets.text(name, 14, colour_of(name), width - right.shape[1] - 8)
    return sheets.row([left, right, sheets.blank(width - left.shape[1] - right.shape[1] - 8, 1)], 4)


def _maps_heading(shown: int, known: int) -> np.ndarray:
    heading = "Vote maps" if shown == known else f"Vote maps of {shown} of the {known} objects"
    meaning = "Where the votes put each object's centre. The peak has the colour of its best score:"
    low, high = (sheets.text(words, 15, sheets.MUTED) for words in (f"{meaning}  0", "1"))
    scale = sheets.centred(_heat(np.tile(np.linspace(_FAINTEST, 1, 120), (10, 1))), 120, len(low))
    return sheets.column([sheets.text(heading, 21), sheets.row([low, scale, high], 6)], 4)
