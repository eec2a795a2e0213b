import threading
from pathlib import Path

import av
import numpy as np
import pytest

import sightword
from sightword.video.decoder import Decoder

TIMES = [0, 0.04, 0.05, 0.3, 0.34, 1.5]


def write(path, images, times=None):
    with sightword.VideoWriter(path, 25) as writer:
        for i, image in enumerate(images):
            writer.write(image, times and times[i])
    return path


def test_a_written_video_keeps_frames_and_times_and_suits_browsers(tmp_path):
    colours = [(40 * i, 200, 255 - 40 * i) for i in range(6)]
    path = write(tmp_path / "a:b.mp4", [np.full((33, 47, 3), c, np.uint8) for c in colours], TIMES)
    frames = list(sightword.Video(path))
    assert [frame.number for frame in frames] == list(range(6))
    assert [frame.time for frame in frames] == pytest.approx(TIMES)
    assert np.abs(np.array([frame.image[9, 9] for frame in frames]) - colours).max() < 8
    with av.open(f"file:{path}") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 48, 34)
        assert container.duration == pytest.approx(1.54e6, abs=2000)
    assert path.read_bytes().index(b"moov") < path.read_bytes().index(b"mdat")


def test_times_in_decoding_order_are_put_right(tmp_path):
    options = {"x264-params": "bframes=3:b-adapt=0:scenecut=0"}
    with av.open(tmp_path / "a.avi", "w") as container:
        stream = container.add_stream("libx264", 10, options, width=32, height=32)
        for shade in range(0, 130, 10):
            image = np.full((32, 32, 3), shade, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(stream.encode())
    times = [frame.time for frame in sightword.Video(tmp_path / "a.avi")]
    assert times == pytest.approx(np.arange(13) / 10)


def test_a_cut_file_gives_its_frames_and_then_an_error(tmp_path, rng, capfd):
    path = write(tmp_path / "cut.mp4", rng.integers(0, 255, (20, 48, 64, 3), np.uint8))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = []
    with pytest.raises(sightword.SightwordError, match="cut short"):
        frames.extend(sightword.Video(path))
    assert 3 < len(frames) < 20 and capfd.readouterr().err == ""


def test_an_abandoned_video_stops_its_thread(tmp_path):
    path = write(tmp_path / "a.mp4", np.zeros((30, 16, 16, 3), np.uint8))
    before = set(threading.enumerate())
    video = sightword.Video(path)
    (thread,) = set(threading.enumerate()) - before
    assert next(video).number == 0
    del video
    thread.join(60)
    assert not thread.is_alive()


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts threads as Linux does")
def test_one_thread_bounds_the_codecs(tmp_path, set_threads):
    set_threads(1)
    before = set(Path("/proc/self/task").iterdir())
    with sightword.VideoWriter(tmp_path / "a.mp4") as writer:
        writer.write(np.zeros((240, 320, 3), np.uint8))
        assert set(Path("/proc/self/task").iterdir()) <= before
    decoder = Decoder(tmp_path / "a.mp4", "a", 1)
    frames = iter(decoder)
    assert next(frames)[1]().shape == (240, 320, 3)
    assert set(Path("/proc/self/task").iterdir()) <= before
    decoder.close()
