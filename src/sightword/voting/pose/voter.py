"""Finding poses in a frame: match its patches, vote, fit, and check against the pixels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sightword import boxes
from sightword.boxes import pair_iou
from sightword.compute.jit import kernel
from sightword.compute.ordering import counted_order
from sightword.compute.parallel import each
from sightword.compute.stopwatch import stage
from sightword.features.pyramid import Pyramid
from sightword.features.steered import Patches
from sightword.voting.candidates import Candidates
from sightword.voting.pose import hypotheses
from sightword.voting.pose.entries import Memory, Shapes
from sightword.voting.pose.library import Library
from sightword.voting.pose.likeness import likeness
from sightword.voting.pose.patches import frame_patches

_NEIGHBOURS = 7
_VIEWS_PER_PLACE = 4
_PROBES = 2
_CROWD = 16  # copies that match the pixels, past which weak poses are probably copies too


@dataclass(frozen=True)
class Poses:
    """Candidates scored by the weight of their votes.

    Attributes
    ----------
    evidence : per candidate, its number of votes and then its `likeness`.
    voter_bounds : per candidate, the box around its voters.
    voters, voted_for : the (x, y) of each agreeing patch, and its candidate.
    """

    candidates: Candidates
    evidence: np.ndarray
    voter_bounds: np.ndarray
    voters: np.ndarray
    voted_for: np.ndarray

    @classmethod
    def joined(cls, parts: list[Poses]) -> Poses:
        firsts = np.cumsum([0, *(len(part.candidates) for part in parts[:-1])])
        return cls(
            Candidates.joined([part.candidates for part in parts]),
            np.concatenate([part.evidence for part in parts]),
            np.concatenate([part.voter_bounds for part in parts]),
            np.concatenate([part.voters for part in parts]),
            np.concatenate([p.voted_for + first for p, first in zip(parts, firsts, strict=True)]),
        )


def find_poses(library: Library, pyramid: Pyramid, effort: float, *, colour: bool) -> Poses:
    """``effort`` multiplies how many weak poses are tried; strong ones always are."""
    with stage("steered jets"):
        patches = frame_patches(pyramid, colour=colour)
    return Poses.joined(
        each(lambda memory: _poses(memory, patches, pyramid, effort, colour), library.memories)
    )


def _poses(
    memory: Memory, patches: Patches, pyramid: Pyramid, effort: float, colour: bool
) -> Poses:
    entries = memory.entries
    with stage("nearest patches"):
        neighbours, distances = memory.nearest(patches.descriptors, _NEIGHBOURS, _PROBES)
    with stage("pose votes"):
        matches, views, sources = hypotheses.weighted_matches(
            patches.frames,
            neighbours,
            distances,
            entries.frames,
            entries.views,
            memory.shapes.objects,
        )
        order = counted_order(views)
        matches, views, sources = matches.take(order, 0), views[order], sources[order]
        support = hypotheses.hough_support(matches, views)
        seeds = np.argsort(-support - matches[:, hypotheses.WEIGHT] * 0.1)
    ballots = matches, views, sources, seeds
    found = _checked(memory.shapes, ballots, pyramid, effort)
    good = found.candidates[found.evidence[:, 2] > 0.6]
    if len(boxes.nms(good.boxes, good.scores, good.objects, 0.4)) >= _CROWD:
        found = _checked(memory.shapes, ballots, pyramid, 5 * effort)
    found.evidence[:, 3] *= colour
    return found


def _checked(
    shapes: Shapes, ballots: tuple[np.ndarray, ...], pyramid: Pyramid, effort: float
) -> Poses:
    matches, views, sources, seeds = ballots
    with stage("pose votes"):
        poses, shown, totals, explained, spans = hypotheses.fit_poses(
            matches, views, sources, seeds, round(90 * effort)
        )
        candidates = _placed(shapes, poses, shown, totals[:, 0])
        kept = boxes.nms(candidates.boxes, candidates.scores, shown, 0.7)
        kept = _worth_checking(
            candidates.boxes, candidates.objects, totals[:, 1], kept, round(28 * effort)
        )
    with stage("likeness"):
        shown = shown[kept]
        alike = likeness(pyramid, poses[kept], shapes.extents[shown], shapes.templates[shown])
    places = np.full(len(poses) + 1, -1)
    places[kept] = np.arange(len(kept))
    agreeing = places[explained] >= 0
    voters = matches[agreeing, hypotheses.X : hypotheses.Y + 1]
    evidence = np.hstack([totals[kept, 1:], alike])
    return Poses(candidates[kept], evidence, spans[kept], voters, places[explained[agreeing]])


@kernel
def _worth_checking(
    xyxy: np.ndarray, objects: np.ndarray, counts: np.ndarray, order: np.ndarray, weak: int
) -> np.ndarray:
    """The best few views of an object at each place: all the strong poses, and some weak."""
    kept, count = np.empty_like(order), 0
    for i in order:
        views_here = 0
        for j in kept[:count]:
            views_here += objects[i] == objects[j] and pair_iou(xyxy[i], xyxy[j]) > 0.6
        if views_here < _VIEWS_PER_PLACE and (counts[i] >= hypotheses.STRONG or weak > 0):
            weak -= 1
            kept[count] = i
            count += 1
    return kept[:count]


def _placed(shapes: Shapes, poses: np.ndarray, views: np.ndarray, scores: np.ndarray) -> Candidates:
    linear, centres = poses[:, :, :2].transpose(0, 2, 1), poses[:, None, :, 2]
    corners = boxes.corners(boxes.around(np.zeros(2, np.float32), shapes.extents[views]))
    turns = np.arctan2(poses[:, 1, 0] - poses[:, 0, 1], poses[:, 0, 0] + poses[:, 1, 1])
    found = boxes.bounds(shapes.hulls[views] @ linear + centres)
    outlines = corners @ linear + centres
    return Candidates(shapes.objects[views], scores, found, np.degrees(turns), outlines)
