"""Following copies between searches, with a planted detector that knows the truth."""

import cv2
import numpy as np
import pytest

from sightword import Detections, SightwordError, boxes
from sightword.video.frames import VideoFrame
from sightword.video.keyframes import SPAN, search_sparingly

PRINT = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 12, 3), np.uint8), (60, 60))
CORNERS = boxes.corners(np.array([0, 0, 60, 60.0]))


class Clip:
    """Each frame is a list of copies: x, y, degrees clockwise and score."""

    def __init__(self, contents):
        self.frames, self.truth, self.searched = [], [], []
        for number, copies in enumerate(contents):
            image, outlines = np.full((240, 320, 3), 90, np.uint8), np.zeros((len(copies), 4, 2))
            for outline, (x, y, angle, _) in zip(outlines, copies, strict=True):
                pose = cv2.getRotationMatrix2D((30, 30), -angle, 1)
                pose[:, 2] += x - 30, y - 30
                cv2.warpAffine(PRINT, pose, (320, 240), image, borderMode=cv2.BORDER_TRANSPARENT)
                outline[:] = CORNERS @ pose[:, :2].T + pose[:, 2]
            angles, scores = np.reshape(copies, (-1, 4))[:, 2:].T
            found = Detections.of(boxes.bounds(outlines), scores, ["mug"] * len(copies), (320, 240))
            found.outlines[:], found.angles[:] = outlines, angles
            self.frames.append(VideoFrame(image, number, number / 30))
            self.truth.append(found)

    def detect(self, image):
        number = next(frame.number for frame in self.frames if frame.image is image)
        self.searched.append(number)
        return self.truth[number]

    def results(self):
        frames, results = zip(*search_sparingly(self.frames, self.detect, 0.5), strict=True)
        assert list(frames) == self.frames
        return results


@pytest.mark.parametrize("threads", [1, 3])
def test_a_copy_that_sways_is_followed_with_its_pose(set_threads, threads):
    set_threads(threads)
    clip = Clip([[(150 + 8 * np.sin(i / 3), 120, 6 * np.sin(i / 4), 0.9)] for i in range(41)])
    for found, truth in zip(clip.results(), clip.truth, strict=True):
        assert found.outlines == pytest.approx(truth.outlines, abs=1)
        assert found.angles == pytest.approx(truth.angles, abs=1)
        assert boxes.iou(found.xyxy, truth.xyxy) > 0.8
    assert sorted(clip.searched) == [0, 16, 32, 40]


@pytest.mark.parametrize("shown", [range(5, 40), range(0, 17), range(14, 16), range(20, 21)])
@pytest.mark.parametrize("others", [[], [(60, 60, 0, 0.9)]])
def test_a_copy_is_reported_in_just_the_frames_that_show_it(shown, others):
    clip = Clip([others + [(220, 160, 0, 0.8)] * (i in shown) for i in range(37)])
    assert list(map(len, clip.results())) == list(map(len, clip.truth))
    assert len(clip.searched) < 14


def test_a_copy_that_leaves_its_place_for_a_moment_is_not_invented_there():
    clip = Clip([[(60, 60, 0, 0.9)] * (i not in (3, 4)) for i in range(13)])
    assert list(map(len, clip.results())) == list(map(len, clip.truth))


def test_one_wrong_pose_is_not_spread_over_its_neighbours():
    clip = Clip([[(150, 120, 0, 0.9)]] * 33)
    clip.truth[SPAN].centres[:] += 20
    clip.truth[SPAN].outlines[:] += 20
    for found, truth in zip(clip.results(), clip.truth, strict=True):
        assert found.centres == pytest.approx(truth.centres, abs=1)


def test_every_frame_is_searched_while_a_copy_is_doubtful():
    clip = Clip([[(60, 60, 0, 0.4)]] * 13)
    clip.results()
    assert sorted(clip.searched) == list(range(13))


def test_a_fast_row_of_identical_copies_is_not_taken_for_a_still_one():
    clip = Clip([[(x + 25 * i % 100, 120, 0, 0.9) for x in (40, 140)] for i in range(25)])
    for found, truth in zip(clip.results(), clip.truth, strict=True):
        assert found.centres == pytest.approx(truth.centres, abs=1)


def test_a_failed_search_is_raised_and_holds_up_nothing(set_threads):
    set_threads(3)
    clip = Clip([[]] * 60)

    def detect(image):
        if image is clip.frames[SPAN].image:
            raise SightwordError("no")
        return clip.truth[0]

    with pytest.raises(SightwordError):
        list(search_sparingly(clip.frames, detect, 0.5))
