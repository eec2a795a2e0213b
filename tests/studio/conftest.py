"""A studio in this process for the API, and a real one for the browser."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import av
import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import Image

import sightword
from sightword.demo.objects import draw_objects
from sightword.studio.app import create_app
from sightword.studio.project import Project

EFFORT = 0.1


@pytest.fixture(scope="session")
def book_model(labelled, tmp_path_factory):
    """A model that knows the book, and was not made in a studio."""
    path = tmp_path_factory.mktemp("studio") / "book.sightword"
    data = sightword.load_dataset(labelled([("book",)], seed=11))
    sightword.Detector(effort=EFFORT).fit(data).save(path)
    return path


@pytest.fixture(scope="session")
def scene(compose):
    return compose(["book", "sardines"], 12)


@pytest.fixture(scope="session")
def turning(tmp_path_factory):
    """A clip in which the book turns as it moves from left to right, and its first box."""
    path, book = tmp_path_factory.mktemp("clip") / "turning.webm", draw_objects()["book"]
    book, frames = Image.fromarray(book), []
    book.thumbnail((100, 100))
    for step in range(16):
        frame, turned = Image.new("RGBA", (320, 240), "slategrey"), book.rotate(2 * step, 2, True)
        corner = 70 + 12 * step - turned.width // 2, 120 - turned.height // 2
        frame.alpha_composite(turned, corner)
        frames.append((np.array(frame.convert("RGB")), np.add(turned.getbbox(), corner * 2)))
    with av.open(path, "w") as container:
        video = container.add_stream("libvpx", 15, width=320, height=240, bit_rate=2_000_000)
        for image, _ in frames:
            container.mux(video.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
        container.mux(video.encode())
    return SimpleNamespace(path=path, image=frames[0][0], xyxy=frames[0][1][None])


@pytest.fixture
def model(tmp_path):
    return tmp_path / "my.sightword"


@pytest.fixture
def open_studio(model):
    """Opens the test's model afresh, as a restart does, and gives a client that uses no socket."""
    with ExitStack() as stack:

        def open_studio(token=None):
            app = create_app(Project(model, sightword.Detector(effort=EFFORT)), token)
            return stack.enter_context(TestClient(app, "http://127.0.0.1:8765"))

        yield open_studio


@pytest.fixture
def client(open_studio, book_model, model):
    shutil.copy(book_model, model)
    return open_studio()


class Server:
    """``sightword studio`` in a process of its own, on 127.0.0.1."""

    def __init__(self, model):
        self.model, self.port, self.process = model, 0, None

    def start(self, *options):
        command = [sys.executable, "-m", "sightword", "studio", self.model, *options]
        command += ["--port", str(self.port), "--effort", str(EFFORT)]
        environment = {k: v for k, v in os.environ.items() if k != "SIGHTWORD_TOKEN"}
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment)
        said = []
        for line in self.process.stderr:
            said.append(line)
            if "http://127.0.0.1:" in line:
                self.address = line.split()[-1]
                self.port = int(self.address.split("/")[2].split(":")[1])
                return self
        pytest.fail("".join(said))

    def kill(self):
        if self.process:
            self.process.kill()
            assert "Traceback" not in self.process.communicate()[1]
            self.process = None


@pytest.fixture
def server(model):
    server = Server(model)
    yield server
    server.kill()


@pytest.fixture(scope="session")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    return path
