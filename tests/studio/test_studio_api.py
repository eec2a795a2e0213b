import io
import json
import socket
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import sightword
from sightword.cli import main
from sightword.errors import OutputError, SettingError
from sightword.studio import store, streams
from sightword.studio.guard import check_exposure
from sightword.studio.uploads import MOST_BYTES

TOKEN = "a-long-enough-token"


def png(pixels, name="photo.png"):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return {"image": (name, stream.getvalue())}


def names(client):
    return [row["name"] for row in client.get("/api/objects").json()]


def teach(client, scene, name):
    drawn = json.dumps([{"name": name, "xyxy": scene.xyxy[1].tolist()}])
    return client.post("/api/teach", files=png(scene.image, "../up.png"), data={"boxes": drawn})


def rename(client, old, new):
    return client.post("/api/rename", json={"name": old, "new_name": new})


@pytest.fixture(scope="module")
def scene(compose):
    return compose(["book", "sardines"], 12)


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


def test_each_stream_has_its_own_tracks_and_old_streams_make_room(client, scene, monkeypatch):
    def track(stream, shift):
        frame = np.zeros((240, 900, 3), np.uint8)
        frame[:, shift : shift + 320] = scene.image
        reply = client.post("/api/detect", files=png(frame), data={"stream": stream})
        return reply.json()["detections"][0]["track"]

    monkeypatch.setattr(streams, "MOST_STREAMS", 2)
    assert [track("a", 0), track("b", 570), track("a", 10), track("a", 570)] == [1, 1, 1, 2]
    assert [track("c", 0), track("a", 570), track("b", 0)] == [1, 2, 1]


def test_an_empty_studio_answers_and_undo_empties_it_again(open_studio, model, scene):
    client = open_studio()
    assert client.post("/api/detect", files=png(scene.image)).json()["detections"] == []
    assert client.post("/api/explain", files=png(scene.image)).status_code == 409
    assert client.post("/api/undo").status_code == 409
    assert client.get("/api/model").status_code == client.get("/api/coco").status_code == 409
    assert teach(client, scene, "tin").json()["undo"] == "Teach tin"
    assert open_studio().post("/api/undo").json()["revision"] is None
    assert names(client) == []
    assert [path.name for path in model.parent.rglob("*") if path.is_file()] == ["journal.json"]


def test_labels_follow_every_change_into_the_coco_set(client, open_studio, model, scene, tmp_path):
    assert teach(client, scene, "tin").status_code == 200
    odd = '../<é> "a/b"'
    assert rename(client, "tin", odd).status_code == 200
    saved = model.read_bytes()
    assert client.delete("/api/objects", params={"name": odd}).status_code == 200
    assert names(client) == ["book"] and client.get("/api/photos").json() == []

    client = open_studio()
    assert client.post("/api/undo").status_code == 200
    assert client.get("/api/model").content == saved
    assert sorted(path.name for path in tmp_path.iterdir()) == [model.name, f"{model.name}.studio"]
    zipfile.ZipFile(io.BytesIO(client.get("/api/coco").content)).extractall(tmp_path / "coco")
    (sample,) = sightword.load_dataset(tmp_path / "coco" / "labels.json")
    assert sample.names == (odd,)
    assert sample.xyxy[0] == pytest.approx(scene.xyxy[1], abs=0.1)
    assert np.abs(sightword.read_image(sample.path) - scene.image.astype(int)).mean() < 8


def test_detection_goes_on_with_the_old_model_during_teaching(client, scene, monkeypatch):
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
    with ThreadPoolExecutor(1) as pool:
        reply = pool.submit(teach, client, scene, "tin")
        reply.add_done_callback(lambda _: learned.set())
        try:
            learned.wait()
            assert detect() == before
            work = client.get("/api/status").json()["work"]
            assert work["action"] == "Teach tin" and work["done"] > 0
        finally:
            go_on.set()
    assert reply.result().json()["work"] is None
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
    monkeypatch.setattr(store, "MOST_UNDONE", 2)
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
