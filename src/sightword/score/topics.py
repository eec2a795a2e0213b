"""The columns of evidence, grouped and put in plain words."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

_MOST_REASONS = 3
_LEAST_WEIGHT = 0.25  # in log-odds


class _Topic(NamedTuple):
    in_favour: str
    against: str
    evidence: str  # the scorer's columns


_TOPICS = (
    _Topic("Many small details match", "Few small details match", "pose_votes patches excess"),
    _Topic(
        "It looks right as a whole",
        "It does not look right as a whole",
        "region_votes any_votes box_head",
    ),
    _Topic(
        "Its edges fit a taught view",
        "Its edges fit no taught view well",
        "edges outline worst_outline edges_exact stretch",
    ),
    _Topic(
        "Its pattern matches",
        "Its pattern differs in places",
        "correlation agreeing likeness residual worst_block other_print texture busier detail",
    ),
    _Topic(
        "Its pixels match as well as they should",
        "On a screen, a copy would match exactly",
        "drawn_unlike drawn_mark",
    ),
    _Topic(
        "Its colours match",
        "Its colours or light differ",
        "edge_colours hue_gap palette palette_expected",
    ),
    _Topic(
        "Its size is as taught",
        "Its size is unusual",
        "side size_gap size_surprise proportion",
    ),
    _Topic(
        "It stands out all round", "It runs on into its surroundings", "closure contrast runs_on"
    ),
    _Topic("It is all in the picture", "The picture's edge cuts it", "inside"),
    _Topic(
        "No other object fits as well",
        "Another object fits about as well",
        "box_head_lead region_behind pose_behind pixels_behind "
        "mark_behind size_behind palette_behind detail_lead",
    ),
    _Topic(
        "It stands on its own",
        "Other candidates lie in or around it",
        "held holds outfitted part_of",
    ),
    _Topic("Another object hides what does not match", "Nothing hides a part of it", "covered"),
    _Topic(
        "Nothing better claims its place",
        "A better match overlaps it, or it resembles a marked false alarm",
        "competition",
    ),
    _Topic(
        "The rest of the picture speaks for it",
        "Nothing here is sure, or others are far surer",
        "context",
    ),
    _Topic(
        "It is as clear as any copy here",
        "Other copies here are clearer",
        "behind_best region_lag pose_lag box_head_lag palette_lag agreeing_lag hue_lag detail_lag",
    ),
)


def reasons(contributions: Mapping[str, np.ndarray], row: int, sign: int) -> dict[str, float]:
    """The weightiest few for a row (a ``sign`` of 1) or against it (-1), with their log-odds."""
    weights = {
        topic.in_favour if sign > 0 else topic.against: sum(
            float(contributions[name][row])
            for name in topic.evidence.split()
            if name in contributions
        )
        for topic in _TOPICS
    }
    ranked = sorted(weights.items(), key=lambda item: -sign * item[1])[:_MOST_REASONS]
    return {reason: weight for reason, weight in ranked if sign * weight >= _LEAST_WEIGHT}
