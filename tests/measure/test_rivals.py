"""Each hypothesis against the others, on pictures where the right one is known."""

import numpy as np
from planting import bracket, model_of, planted, plate, pose_at, posed, search_of, view_of

from sightword.hypotheses import Hypotheses
from sightword.measure import MEASURES
from sightword.score.inputs import INPUTS


def compared(parts, shown, poses):
    """The evidence for each part at its pose, in a picture of the first at ``shown``."""
    model = model_of(*(view_of(part, number) for number, part in enumerate(parts)))
    search, none = search_of(model, planted((parts[0], shown))), np.zeros(len(parts))
    found = posed(model, range(len(parts)), poses, box_head=none + 5, proportion=none)
    for name in ("votes", "edges", "verification", "size", "rivals"):
        found = MEASURES[name](found, search)
    return found.evidence


def test_the_right_colour_twin_is_ahead_and_one_elsewhere_is_no_rival():
    parts, here = [bracket(), bracket((150, 40, 40))], pose_at(90, 120, 80, 20)
    right, wrong = compared(parts, here, [here, here])["pixels_behind"]
    assert right == 0 < wrong
    assert (compared(parts, here, [here, pose_at(240, 120, 80)])["pixels_behind"] == 0).all()


def test_a_short_bar_is_outfitted_by_the_long_one_that_it_lies_on():
    parts = [plate([(0, 0), (length, 0), (length, 40), (0, 40)]) for length in (160, 90)]
    long = pose_at(160, 120, 80)
    evidence = compared(parts, long, [long, pose_at(125, 120, 60)])
    assert evidence["outfitted"][0] == 0 < evidence["outfitted"][1]
    assert evidence["part_of"][0] == 0 and evidence["part_of"][1] > 0.5


def test_a_larger_thing_whose_print_does_not_match_holds_no_part():
    def part_of(match):
        evidence = {name: [1, 1] for name in (*INPUTS, "seen_once")}
        xyxy = np.array([[2, 2, 26, 26], [0, 0, 28, 28]])
        found = Hypotheses.of(np.arange(2), xyxy, match=[0.99, match], **evidence)
        return MEASURES["rivals"](found, None).column("part_of")[0]

    assert (part_of(0.8), part_of(0.45)) == (1, 0)


def test_only_a_fair_fit_under_a_small_exact_one_of_another_object_is_covered():
    def covered(objects, match):
        evidence = {name: [1, 1] for name in (*INPUTS, "seen_once")}
        xyxy = np.array([[0, 0, 100, 100], [30, 30, 60, 60]])
        found = Hypotheses.of(np.array(objects), xyxy, match=match, **evidence)
        return MEASURES["rivals"](found, None).column("covered").tolist()

    assert covered([0, 1], [0.8, 0.95]) == [1, 0]
    assert covered([0, 0], [0.8, 0.95]) == [0, 0]
    assert covered([0, 1], [0.4, 0.95]) == covered([0, 1], [0.8, 0.6]) == [0, 0]


def test_votes_are_pooled_only_for_one_object_at_one_place():
    here, far = [0, 0, 50, 50], [100, 0, 150, 50]
    found = Hypotheses.of(
        np.array([0, 0, 0, 1, 0]),
        np.array([here, here, here, here, far]),
        pose_weight=[2, 3, 0, 7, 11],
        region_share=[0, 0, 0.5, 0, 0],
    )
    evidence = MEASURES["votes"](found, None).evidence
    assert evidence["pose_votes"].tolist() == [5, 5, 5, 7, 11]
    assert evidence["region_votes"].tolist() == [0.5, 0.5, 0.5, 0, 0]
