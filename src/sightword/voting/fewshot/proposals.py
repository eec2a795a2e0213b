"""Running both voters on a frame, and gathering what each says about every candidate."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from sightword import boxes
from sightword.compute.parallel import both
from sightword.compute.stopwatch import stage
from sightword.features.maps import Maps
from sightword.features.pyramid import Pyramid
from sightword.voting.candidates import Candidates
from sightword.voting.pose.library import Library
from sightword.voting.pose.voter import Poses, find_poses
from sightword.voting.region.voter import RegionVoter
from sightword.voting.region.votes import Votes, cast_votes, group_votes

_WEAK_REGIONS = 60  # judged per VGA frame, besides every strong one
_STRONG_REGION = 0.25


@dataclass(frozen=True)
class Proposals:
    """The pose candidates, then the region candidates; each has the box network's log-odds."""

    pixels: np.ndarray  # grey, where colour is off
    poses: Poses
    votes: Votes
    candidates: Candidates
    judgements: np.ndarray


def propose(library: Library, regions: RegionVoter, rgb: np.ndarray, *, colour: bool) -> Proposals:
    with stage("pyramid"):
        pyramid = Pyramid(rgb)
    size = rgb.shape[1], rgb.shape[0]
    effort = max(1.0, size[0] * size[1] / (640 * 480))

    def by_regions() -> tuple[Maps, Votes, Candidates, np.ndarray]:
        with stage("feature maps"):
            maps = Maps(pyramid, regions.types, pyramid.useful_levels)
        with stage("region votes"):
            votes = cast_votes(regions.cell_reader, maps, maps.levels)
        with stage("group regions"):
            found = group_votes(votes, size)
            most = (found.scores > _STRONG_REGION).sum() + round(_WEAK_REGIONS * effort)
            found = found[np.argsort(-found.scores, kind="stable")[: 2 * most]]
            found = found[boxes.nms(found.boxes, found.scores, found.objects, 0.6)[:most]]
        with stage("judge boxes"):
            before, better = regions.judge(maps, found)
            after = regions.judge(maps, replace(found, boxes=boxes.clipped(better, size)))[0]
            found = replace(found, boxes=boxes.clipped((found.boxes + better) / 2, size))
        return maps, votes, found, (before + after) / 2

    poses, by_region = both(lambda: find_poses(library, pyramid, effort, colour=colour), by_regions)
    maps, votes, found, judged = by_region
    with stage("judge boxes"):
        posed = replace(poses.candidates, boxes=boxes.clipped(poses.candidates.boxes, size))
        judgements = np.concatenate([regions.judge(maps, posed)[0], judged])
    pixels = rgb if colour else pyramid.grey[0]
    return Proposals(pixels, poses, votes, Candidates.joined([posed, found]), judgements)
