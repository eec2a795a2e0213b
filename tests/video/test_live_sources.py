import platform
import threading
from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import sightword
from sightword.io.addresses import public_name
from sightword.io.sources import picture_paths, sort_sources
from sightword.video import camera as camera_module


@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("rtsp://ann:secret@cam.test:554/live?token=secret", "rtsp://cam.test:554"),
        ("RTSP://ann:sec@ret@[::1]:554/a", "rtsp://[::1]:554"),
        ("rtmp://cam.test/app/secret", "rtmp://cam.test"),
        ("rtsp://ann:12/secret@cam.test/a", "rtsp://..."),
        ("http://cam.test/a?token=x@secret", "http://..."),
        ("rtsp://ann:secret", "rtsp://..."),
        ("clips/a@b.mp4", "clips/a@b.mp4"),
    ],
)
def test_public_names(address, shown):
    assert public_name(address) == shown


def test_streams_of_one_host_get_distinct_names():
    found = sort_sources(["rtsp://a:b@cam.test/1", "rtsp://a:b@cam.test/2", "7", "/dev/video7"])
    assert [live.name for live in found.live] == [
        "rtsp://cam.test",
        "rtsp://cam.test#2",
        "camera 7",
    ]
    names = [path.name for path in picture_paths(found.live, "out")]
    assert names == ["rtsp-cam-test.mp4", "rtsp-cam-test-2.mp4", "camera-7.mp4"]


def test_a_busy_reader_gets_the_newest_frame_of_a_stream_and_survives_a_drop(camera):
    notes, back = [], threading.Event()

    def notify(message):
        notes.append(message)
        if "connected again" in message:
            back.set()

    with sightword.Video(camera.address, notify=notify) as video:
        first = next(video)
        camera.drop.set()
        camera.shade = 200
        assert back.wait(60)
        second = next(video)
    # None of the dark frames that came meanwhile was kept.
    assert first.image.mean() < 50 and second.image.mean() > 190
    assert second.number > first.number and second.time > first.time
    assert camera.connections == 2
    assert [note.split(": ")[0] for note in notes] == [camera.name] * 2


def test_a_stream_that_stays_away_is_given_up(camera):
    with sightword.Video(camera.address, reconnect=0.2) as video:
        next(video)
        camera.down = True
        with pytest.raises(sightword.SightwordError, match="not back") as caught:
            list(video)
    assert str(caught.value).startswith(f"{camera.name}: ")


def test_a_camera_gives_its_newest_frame_as_rgb(monkeypatch):
    drained = threading.Event()

    class Capture:
        def __init__(self, number):
            self.frames = [np.full((4, 4, 3), (i, 0, number), np.uint8) for i in range(50)]

        def isOpened(self):
            return True

        def get(self, what):
            return 0

        def read(self):
            return (True, self.frames.pop(0)) if self.frames else (False, None)

        def release(self):
            drained.set()

    monkeypatch.setattr(cv2, "VideoCapture", Capture)
    with sightword.Video(3, reconnect=0) as video:
        assert drained.wait(60)
        frame = next(video)
        assert (frame.number, frame.image[0, 0].tolist()) == (49, [3, 0, 49])
        with pytest.raises(sightword.SightwordError, match="camera 3: lost"):
            next(video)


def test_on_macos_the_main_thread_asks_for_the_camera_and_waits(monkeypatch):
    questions, notes = [], []

    def capture(number):
        """As OpenCV's: only the main thread can ask, and here the user takes three tries."""
        allowed = len(questions) == 3
        if not allowed and threading.current_thread() is threading.main_thread():
            questions.append(number)
        return SimpleNamespace(
            isOpened=lambda: allowed,
            get=lambda what: 30,
            read=lambda: (True, np.zeros((4, 4, 3), np.uint8)),
            release=lambda: None,
        )

    monkeypatch.setattr(cv2, "VideoCapture", capture)
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(camera_module, "_PERMISSION_PAUSE", 0)
    with sightword.Video(0, notify=notes.append) as video:
        assert next(video).image.shape == (4, 4, 3)
    assert len(notes) == 1 and "permission" in notes[0]
