"""A video is read to its end, once, and one that ends too soon says so."""

import struct
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import av
import pytest
from clips import noise_clip

import sightword

FRAGMENTS = {"movflags": "empty_moov+frag_keyframe"}


def cut_after(path, frames):
    """Cut between two packets, so that none is left damaged."""
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux(video=0)][frames]
    path.write_bytes(path.read_bytes()[: start - 8 * (path.suffix == ".avi")])


@pytest.mark.parametrize("sound", [0, 1])
@pytest.mark.parametrize("format", ["mp4", "matroska", "avi", "flv"])
def test_a_cut_between_frames_gives_them_and_then_an_error(tmp_path, format, sound):
    path = tmp_path / f"a.{format}"
    noise_clip(path, format, sound=sound, options=FRAGMENTS if format == "mp4" else None)
    assert len(list(sightword.Video(path))) == 30
    cut_after(path, 15)
    frames = []
    with pytest.raises(sightword.SightwordError, match="cut short"):
        frames.extend(sightword.Video(path))
    assert len(frames) == 15


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("format", ["mp4", "matroska", "avi", "flv", "mpegts"])
def test_longer_sound_or_a_header_without_a_length_is_no_cut(tmp_path, format, piped):
    options = FRAGMENTS if piped and format == "mp4" else None
    path = noise_clip(tmp_path / "a", format, sound=3, piped=piped, options=options)
    assert len(list(sightword.Video(path))) == 30


def test_a_header_that_is_two_frames_out_is_no_cut(tmp_path):
    path = noise_clip(tmp_path / "a.mkv", "matroska")
    stated, data = struct.pack(">d", 1000), path.read_bytes()
    assert data.count(stated) == 1
    path.write_bytes(data.replace(stated, struct.pack(">d", 1067)))
    assert len(list(sightword.Video(path))) == 30


def test_a_title_that_is_not_utf8_does_no_harm(tmp_path):
    path = noise_clip(tmp_path / "a.mkv", "matroska")
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"L\xe4vf"))
    assert len(list(sightword.Video(path))) == 30


class _File(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        if self.server.length:
            self.send_header("Content-Length", str(self.server.length))
        self.end_headers()
        self.wfile.write(self.server.content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    with ThreadingHTTPServer(("127.0.0.1", 0), _File) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()

        def serve(content, length):
            server.content, server.length = content, length
            return f"http://127.0.0.1:{server.server_port}/clip"

        yield serve
        server.shutdown()


@pytest.mark.parametrize("format", ["mpegts", "matroska"])
def test_a_served_file_is_read_whole_and_once(tmp_path, serve, format):
    content = noise_clip(tmp_path / "a", format, piped=True).read_bytes()
    video = sightword.Video(serve(content, len(content)))
    frames = [frame for frame, _ in zip(video, range(99), strict=False)]
    assert [frame.time for frame in frames] == pytest.approx([i / 30 for i in range(30)], abs=1e-3)


@pytest.mark.parametrize("format", ["mpegts", "matroska"])
def test_a_download_that_breaks_off_is_an_error(tmp_path, serve, format):
    content = noise_clip(tmp_path / "a", format, frames=90, piped=True).read_bytes()
    with pytest.raises(sightword.SightwordError, match=r"cut short|cannot read"):
        list(sightword.Video(serve(content[: len(content) // 376 * 188], len(content))))


@pytest.mark.parametrize("format", ["mpegts", "matroska"])
def test_a_file_served_without_a_length_is_not_repeated(tmp_path, serve, format):
    content = noise_clip(tmp_path / "a", format, piped=True).read_bytes()
    with pytest.raises(sightword.SightwordError, match="is a recording"):
        for frame in sightword.Video(serve(content, None)):
            assert frame.number < 30
