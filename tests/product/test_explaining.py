import numpy as np
import pytest

import sightword
from sightword import boxes
from sightword.errors import ModelError
from sightword.explaining import voters_of
from sightword.features.frame import Frame
from sightword.pipeline import find


def hot_pixels(picture):
    """How many have the yellow or orange of a high score, in the maps below the photo."""
    red, green, blue = picture[900:].astype(int).transpose(2, 0, 1)
    return ((red > 235) & (green > 120) & (blue < 40)).sum()


def test_the_voters_of_a_detection_lie_on_it_and_are_of_both_kinds(detector, unseen):
    image = sightword.read_image(unseen[0].path)
    found, job = find(detector.model, image, 0.5)
    ballots = job.ballots()
    assert len(found) == 2
    for number, box in zip(found.objects, found.boxes, strict=True):
        own = voters_of(ballots, number[None], box[None])
        inside = boxes.contain(box[None], ballots.points[own])[0]
        assert np.average(inside, weights=ballots.weights[own]) > 0.8
        assert len(set(ballots.kinds[own])) == 2


def test_the_papers_ballots_add_up_to_its_strongest_votes(paper, unseen):
    image, (spaces,) = sightword.read_image(unseen[0].path), paper.model.spaces
    size, ballots = spaces.associations.bin_size, find(paper.model, image)[1].ballots()
    votes = spaces.votes(paper.model.hough.encoder(Frame(image)).binned(size, spaces.n_words))
    y, x, number = np.unravel_index(votes.argmax(), votes.shape)
    near = (abs(ballots.centres // size - (x, y)) <= 1).all(1) & (ballots.objects == number)
    assert ballots.weights[near].sum() == pytest.approx(votes.max(), rel=1e-4)


def test_only_found_objects_glow(detector, unseen, compose):
    path, names = unseen[0].path, unseen[0].names
    absent = sorted(set(detector.names) - set(names))
    assert hot_pixels(detector.explain(path, objects=names)) > 100
    assert hot_pixels(detector.explain(path, objects=absent)) == 0
    assert hot_pixels(detector.explain(compose([], 0).image)) == 0


@pytest.mark.parametrize("shape", [(1, 1), (1, 900), (900, 1), (9, 9), (1500, 700)])
def test_any_image_can_be_explained(detector, rng, shape):
    picture = detector.explain(rng.integers(256, size=(*shape, 3), dtype=np.uint8))
    assert picture.dtype == np.uint8 and picture.shape[1:] == (992, 3)


def test_an_emptied_model_explains_nothing(detector, unseen):
    full = detector.explain(unseen[0].path)
    assert len(detector.remove(*detector.names).explain(unseen[0].path)) < len(full)
    with pytest.raises(ModelError, match="book"):
        detector.explain(unseen[0].path, objects="book")


def test_the_command_writes_what_the_library_draws(run, model_path, detector, unseen):
    result = run("explain", model_path, unseen[0].path, "-o", "why.png", "--object", "book")
    assert (result.status, result.out) == (0, "")
    expected = detector.explain(unseen[0].path, objects="book")
    assert np.array_equal(sightword.read_image("why.png"), expected)
