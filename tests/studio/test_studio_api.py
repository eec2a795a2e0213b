import json
import logging
import shutil
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import numpy as np
import pytest
from asking import names, png, rename, teach

import sightword
from sightword.cli import main
from sightword.errors import OutputError, SettingError
from sightword.explaining import contributions
from sightword.io.atomic import locked
from sightword.studio import history, store, streams
from sightword.studio.guard import check_exposure
from sightword.studio.uploads import MOST_BYTES

TOKEN = "a-long-enough-token"


def test_detect_gives_what_the_library_gives(client, model, scene):
    detector = sightword.Detector.load(model)
    assert client.post("/api/detect", files=png(scene.image)).json() == {
        "source": "photo.png",
        "frame": None,
        "width": 320,
        "height": 240,
        "detections": detector.detect(scene.image).to_dicts(),
    }
    every = client.post("/api/detect?min_score=0", files=png(scene.image)).json()["detections"]
    assert every and every == detector.detect(scene.image, 0).to_dicts()
    assert list(model.parent.iterdir()) == [model]  # looking writes nothing


def test_streams_have_their_own_tracks_and_old_ones_make_room(
    client, open_studio, scene, monkeypatch
):
    def track(stream, shift):
        frame = np.zeros((240, 900, 3), np.uint8)
        frame[:, shift : shift + 320] = scene.image
        reply = client.post("/api/detect", files=png(frame), data={"stream": stream})
        return reply.json()["detections"][0]["track"]

    monkeypatch.setattr(streams, "MOST_STREAMS", 2)
    client = open_studio()
    assert [track("a", 0), track("b", 570), track("a", 10), track("a", 570)] == [1, 1, 1, 2]
    assert [track("c", 0), track("a", 570), track("b", 0)] == [1, 2, 1]


def test_a_line_that_cannot_be_counted_at_is_refused(client, scene):
    for fields, cause in [
        ({"line": "9,0,9,99"}, "needs a stream"),
        ({"line": "left", "stream": "a"}, "four numbers"),
        ({"line": "9,9,9,9", "stream": "a"}, "no length"),
        ({"line": "900,0,900,99", "stream": "a"}, "outside the frame"),
    ]:
        reply = client.post("/api/detect", files=png(scene.image), data=fields)
        assert reply.status_code == 422 and cause in reply.json()["detail"]


def test_reasons_are_about_what_was_found_and_advice_names_no_flag(client, scene, monkeypatch):
    found = client.post("/api/detect", files=png(scene.image)).json()["detections"]
    verdicts = client.post("/api/reasons", files=png(scene.image)).json()
    assert [(v["name"], v["xyxy"]) for v in verdicts if v["found"]] == [("book", found[0]["xyxy"])]
    assert "Many small details match" in verdicts[0]["reasons_for"]
    assert client.post("/api/reasons", files=png(np.zeros((9, 9, 3), np.uint8))).json() == []

    row = {"name": "book", "views": 1, "advice": "add views; try --preset accurate"}
    monkeypatch.setattr(sightword.Detector, "info", lambda self: {"objects": [row]})
    assert client.get("/api/objects").json()[0]["advice"] == "add views"


def test_the_best_match_is_not_said_to_have_a_better_one(client, scene, monkeypatch):
    def crowded(model, found):
        return contributions(model, found) | {"holds": np.full(len(found), -9.0)}

    monkeypatch.setattr("sightword.studio.reasons.contributions", crowded)
    against = client.post("/api/reasons", files=png(scene.image)).json()[0]["reasons_against"]
    assert against[0] == "Other candidates lie in or around it"
    assert not any("better match" in reason for reason in against)


def test_the_status_says_while_kernels_are_compiled(client, monkeypatch):
    monkeypatch.setattr("sightword.studio.compiling._listener.heard", -np.inf)
    assert not client.get("/api/status").json()["compiling"]
    logging.getLogger("sightword.compiling").info("7 kernels are done.")
    assert client.get("/api/status").json()["compiling"]


@pytest.mark.parametrize("insisting", [False, True])
def test_ctrl_c_finishes_a_change_and_a_second_gives_it_up(server, book_model, insisting):
    shutil.copy(book_model, server.model)
    process = server.start().process
    with (
        httpx2.Client(base_url=server.address, timeout=None, trust_env=False) as client,
        ThreadPoolExecutor(1) as pool,
    ):
        with locked(server.model):  # which holds the change up
            reply = pool.submit(rename, client, "book", "novel")
            while not client.get("/api/status").json()["work"]:
                time.sleep(0.02)
            process.send_signal(signal.SIGINT)
            assert any('Finishing "Rename book to novel"' in line for line in process.stderr)
            while insisting and process.poll() is None:
                process.send_signal(signal.SIGINT)
                time.sleep(0.1)
        said = process.communicate()[1]
    server.process = None
    if insisting:
        assert said == 'Stopped. "Rename book to novel" was not saved.\n'
    else:
        assert (said, process.returncode, reply.result().status_code) == ("", 0, 200)
    assert sightword.Detector.load(server.model).names == ["book" if insisting else "novel"]


def test_an_empty_studio_answers_and_undo_empties_it_again(open_studio, model, scene):
    client = open_studio()
    assert client.post("/api/detect", files=png(scene.image)).json()["detections"] == []
    assert client.post("/api/explain", files=png(scene.image)).status_code == 409
    assert client.post("/api/undo").status_code == 409
    assert client.get("/api/model").status_code == client.get("/api/coco").status_code == 409
    assert teach(client, scene, "tin").json()["undo"] == "Teach tin"
    assert open_studio().post("/api/undo").json()["revision"] is None
    assert names(client) == []
    assert not model.exists()
    assert client.post("/api/redo").json()["undo"] == "Teach tin" and names(client) == ["tin"]
    assert client.post("/api/redo").status_code == 409


def test_during_teaching_detection_goes_on_and_a_download_waits(client, model, scene, monkeypatch):
    learned, go_on, add = threading.Event(), threading.Event(), sightword.Detector.add

    def add_and_wait(*arguments, **options):
        try:
            return add(*arguments, **options)
        finally:
            learned.set()
            go_on.wait()

    def detect():
        return client.post("/api/detect", files=png(scene.image)).json()["detections"]

    monkeypatch.setattr(sightword.Detector, "add", add_and_wait)
    before = detect()
    with ThreadPoolExecutor(2) as pool:
        reply = pool.submit(teach, client, scene, "tin")
        reply.add_done_callback(lambda _: learned.set())
        try:
            learned.wait()
            download = pool.submit(client.get, "/api/model")
            assert detect() == before
            work = client.get("/api/status").json()["work"]
            assert work["action"] == "Teach tin" and work["stage"] != "Starting"
        finally:
            go_on.set()
    assert reply.result().json()["work"] is None
    assert download.result().content == model.read_bytes()
    assert "tin" in [found["name"] for found in detect()]


@pytest.mark.parametrize("failing", range(4))
def test_a_change_cut_short_at_any_write_is_whole_or_absent(
    client, open_studio, monkeypatch, failing
):
    writes, write = iter(range(9)), store.atomic_write

    def cut_short(path, *mode):
        if next(writes) >= failing:
            raise OutputError(f"{path}: cannot write: No space left on device")
        return write(path, *mode)

    with monkeypatch.context() as patch:
        patch.setattr(store, "atomic_write", cut_short)
        reply = rename(client, "book", "novel")
    assert reply.status_code == 507 and reply.json()["detail"].startswith("my.sightword")
    client = open_studio()
    outcome = names(client), client.get("/api/status").json()["undo"]
    assert outcome == ((["novel"], "Rename book to novel") if failing == 3 else (["book"], None))
    assert rename(client, outcome[0][0], "tome").status_code == 200
    assert client.post("/api/undo").status_code == 200 and names(client) == outcome[0]


def test_another_programs_change_is_taken_up_and_never_undone(client, model):
    rename(client, "book", "novel")
    sightword.Detector.load(model).rename("novel", "tome").save(model)
    assert names(client) == ["tome"]
    assert client.post("/api/undo").status_code == 409


def test_old_versions_are_deleted(client, model, monkeypatch):
    monkeypatch.setattr(history, "MOST_UNDONE", 2)
    for old, new in zip(["book", "a", "b", "c"], "abcd", strict=True):
        rename(client, old, new)
    assert len(list(model.parent.glob("*/versions/*"))) == 3
    assert [client.post("/api/undo").status_code for _ in range(3)] == [200, 200, 409]
    assert names(client) == ["b"]


def test_bad_uploads_are_refused_with_the_cause(client, scene):
    whole = png(scene.image)["image"][1]
    for content, status, cause in [
        (b"", 422, "image: cannot read the image: the file is empty"),
        (b"some text", 422, "image: not an image"),
        (whole[: len(whole) // 2], 422, "truncated"),
        (b"P5 9000 9000 255 ", 413, "65 megapixels"),
        (bytes(MOST_BYTES + 1), 413, "32 MB"),
        (bytes(MOST_BYTES + 10**6), 413, "32 MB"),
    ]:
        reply = client.post("/api/detect", files={"image": ("a.png", content)})
        assert reply.status_code == status and cause in reply.json()["detail"]
    assert client.post("/api/detect").json() == {"detail": "image: Field required"}
    assert client.post("/api/detect", data={"image": "a.png"}).status_code == 422
    assert client.post("/api/detect?min_score=nan", files=png(scene.image)).status_code == 422
    unsized = iter([bytes(MOST_BYTES + 10**6)])
    assert client.post("/api/rename", content=unsized).status_code == 413


def test_bad_changes_are_refused_and_change_nothing(client, model, scene):
    saved, image = model.read_bytes(), png(scene.image)
    for drawn, cause in [
        ("mug", "boxes: Invalid JSON"),
        ("[]", "at least 1"),
        ('[{"name": " ", "xyxy": [0, 0, 50, 50]}]', "a name is"),
        ('[{"name": "a\\nb", "xyxy": [0, 0, 50, 50]}]', "a name is"),
        ('[{"name": "a", "xyxy": [0, 0, 50, 50], "kind": "hint"}]', "'view' or 'rejection'"),
        ('[{"name": "a", "xyxy": [0, 0, 50, NaN]}]', "finite"),
        ('[{"name": "a", "xyxy": [50, 50, 0, 0]}]', "at least 8 pixels"),
        ('[{"name": "a", "xyxy": [400, 0, 500, 50]}]', "320 x 240"),
    ]:
        reply = client.post("/api/teach", files=image, data={"boxes": drawn})
        assert reply.status_code == 422 and cause in reply.json()["detail"]
    unknown = {"name": "mug", "xyxy": "[0, 0, 50, 50]"}
    assert client.post("/api/reject", files=image, data=unknown).status_code == 404
    assert client.delete("/api/objects?name=mug").status_code == 404
    assert rename(client, "book", "x" * 81).status_code == 422
    stale = json.dumps([{"name": "a", "xyxy": [0, 0, 50, 50], "replaces": "0123456789ab"}])
    assert client.post("/api/teach", files=image, data={"boxes": stale}).status_code == 409
    for path in ("lessons/0123456789ab", f"photos/{'0' * 32}", "photos/..%2Fjournal.json"):
        assert client.get(f"/api/{path}").status_code == 404
        assert client.delete(f"/api/{path}").status_code == 404
    assert client.post("/api/collections/none/frames", files=image).status_code == 404
    assert not list(model.parent.glob("*/photos/*"))
    assert client.get("/page/..%2Fapp.py").status_code == 404
    assert model.read_bytes() == saved


def test_other_websites_can_neither_read_nor_change(client):
    for headers in [
        {"Host": "elsewhere.example:8765"},
        {"Host": "127.0.0.1.elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:9000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]:
        assert client.get("/api/model", headers=headers).status_code == 403
        assert client.delete("/api/objects?name=book", headers=headers).status_code == 403
    for host in ("localhost:8765", "[::1]:8765"):
        own = {"Host": host, "Origin": f"http://{host}", "Sec-Fetch-Site": "same-origin"}
        assert client.get("/api/objects", headers=own).json()[0]["name"] == "book"
    assert "frame-ancestors 'none'" in client.get("/").headers["Content-Security-Policy"]


def test_a_token_guards_every_route_and_docs_list_them(open_studio):
    client = open_studio(TOKEN)
    docs, paths = client.get("/docs").text, client.get("/openapi.json").json()["paths"]
    assert "/api/detect" in paths and "https://" not in docs
    for path, methods in paths.items():
        assert path in docs
        for method in methods:
            for headers in ({}, {"Authorization": f"Bearer {TOKEN}x"}):
                assert client.request(method, path, headers=headers).status_code == 401
    assert client.get("/api/objects", headers={"Authorization": f"Bearer {TOKEN}"}).json() == []


def test_only_loopback_goes_without_a_token():
    for host in ("127.0.0.1", "localhost", "::1"):
        check_exposure(host, None)
    check_exposure("0.0.0.0", TOKEN)
    for host, token in [("0.0.0.0", None), ("", None), ("::", None), ("0.0.0.0", "short")]:
        with pytest.raises(SettingError, match="token"):
            check_exposure(host, token)


def test_a_port_in_use_is_explained(model, capsys):
    with socket.create_server(("127.0.0.1", 0)) as ours, pytest.raises(SystemExit) as stop:
        main(["studio", str(model), "--port", str(ours.getsockname()[1])])
    assert stop.value.code == 1 and "choose another with --port" in capsys.readouterr().err
