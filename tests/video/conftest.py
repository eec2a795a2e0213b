"""Small clips, and a real stream on 127.0.0.1."""

import base64
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import av
import numpy as np
import pytest


class _Camera(BaseHTTPRequestHandler):
    """Serves endless H.264 in MPEG-TS, behind a password."""

    def do_GET(self):
        server = self.server
        if self.headers["Authorization"] != "Basic " + base64.b64encode(b"ann:hunter2").decode():
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        if server.down:
            self.send_error(503)
            return
        self.send_response(200)
        self.end_headers()
        server.connections += 1
        options = {"tune": "zerolatency", "preset": "ultrafast", "g": "5", "threads": "1"}
        sink = SimpleNamespace(write=self._send)
        self.gone = False
        with av.open(sink, "w", "mpegts", {"flush_packets": "1"}) as container:
            stream = container.add_stream("libx264", 30, options, width=64, height=48)
            while not (self.gone or server.down or server.drop.is_set()):
                image = np.full((48, 64, 3), server.shade, np.uint8)
                container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "rgb24")))
                time.sleep(0.01)
        server.drop.clear()

    def _send(self, data):
        self.gone = True
        with suppress(OSError):
            self.wfile.write(data)
            self.gone = False

    def log_message(self, *arguments):
        pass


@pytest.fixture
def camera():
    """Set its ``shade`` to change the picture, ``drop`` to hang up, and ``down`` to stay away."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Camera) as server:
        server.shade, server.down, server.connections = 40, False, 0
        server.drop = threading.Event()
        server.name = f"http://127.0.0.1:{server.server_port}"
        server.address = f"http://ann:hunter2@127.0.0.1:{server.server_port}/k3y/live?token=t0ken"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.down = True
        server.shutdown()
