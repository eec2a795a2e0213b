"""After any correction, the listed boxes, the model and the COCO set say the same."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from asking import names, png, rename

import sightword
from sightword.studio.labels import Label, redraws

FIXTURES = Path(__file__).parents[1] / "fixtures"


def agreed(client, folder):
    """The names of the views and of the false alarms, after checking that everything agrees."""
    photos, lessons = client.get("/api/photos").json(), client.get("/api/lessons").json()
    views, alarms = ([b for p in photos for b in p[key]] for key in ("boxes", "false_alarms"))
    (folder / "got.sightword").write_bytes(client.get("/api/model").content)
    learned = sightword.Detector.load(folder / "got.sightword").lessons
    assert [(x.id, x.name, x.kind) for x in learned] == [tuple(x.values())[:3] for x in lessons]
    shown = {(box["lesson"], box["name"]) for box in views + alarms}
    assert shown == {(lesson["id"], lesson["name"]) for lesson in lessons if lesson["photo"]}
    if views:
        (folder / "got.zip").write_bytes(client.get("/api/coco").content)
        data = sightword.load_dataset(folder / "got.zip")
        assert [name for sample in data for name in sample.names] == [b["name"] for b in views]
        corners = np.concatenate([sample.xyxy for sample in data])
        assert corners == pytest.approx(np.array([box["xyxy"] for box in views]), abs=0.1)
    else:
        assert client.get("/api/coco").status_code == 409
    return sorted(box["name"] for box in views), sorted(box["name"] for box in alarms)


def send(client, image, *boxes):
    reply = client.post("/api/teach", files=image, data={"boxes": json.dumps(boxes)})
    assert reply.status_code == 200, reply.text
    return reply.json()


@pytest.fixture
def released(open_studio, model):
    """Opens a folder of `make_studio.py`."""

    def released(name="studio-v3"):
        shutil.copytree(FIXTURES / name, model.parent, dirs_exist_ok=True)
        return open_studio()

    return released


@pytest.mark.parametrize(
    ("old", "new", "replaces"),
    [
        (("Mini Lena", (44, 290, 299, 360)), ("Mini Lina", (44, 290, 299, 360)), True),
        (("Mini Lena", (44, 290, 299, 360)), ("Mini Lina", (48, 285, 305, 355)), True),
        (("ace", (30, 202, 190, 417)), ("sleeve", (22, 190, 197, 425)), False),
        (("sleeve", (22, 190, 197, 425)), ("ace", (30, 202, 190, 417)), False),
        (("ace", (30, 202, 190, 417)), ("Ace", (22, 190, 197, 425)), True),
        (("ace", (0, 0, 100, 100)), ("ace", (40, 0, 140, 100)), False),
        (("ace", (0, 0, 99, 99), "rejection"), ("ace", (0, 0, 99, 99)), True),
        (("ace", (0, 0, 99, 99), "rejection"), ("king", (0, 0, 99, 99)), False),
        (("ace", (0, 0, 99, 99)), ("ace", (0, 0, 99, 99), "rejection"), False),
    ],
)
def test_which_boxes_are_redrawn(old, new, replaces):
    old, new = (Label(**dict(zip(("name", "xyxy", "kind"), b, strict=False))) for b in (old, new))
    assert redraws(new, old) == replaces


def test_boxes_are_redrawn_moved_renamed_and_deleted(open_studio, scene, tmp_path):
    client, image = open_studio(), png(scene.image)
    book, tin = (box.astype(float).round() for box in scene.xyxy)
    typo = {"name": "Mini Lena", "xyxy": tin.tolist()}
    twice = ({"name": "book", "xyxy": (book + shift).tolist()} for shift in (0, 0.5))
    first = send(client, image, typo, *twice)
    assert send(client, image, typo) == first  # the same box again is no change
    alarm = {"name": "book", "xyxy": json.dumps(tin.tolist())}
    marked = client.post("/api/reject", files=image, data=alarm).json()
    assert client.post("/api/reject", files=image, data=alarm).json() == marked
    assert agreed(client, tmp_path) == (["Mini Lena", "book"], ["book"])

    # After a reload, there is only the studio's own copy of the photo to send.
    client = open_studio()
    (photo,) = client.get("/api/photos").json()
    image = {"image": client.get(f"/api/photos/{photo['id']}").content}
    moved = {"name": "book", "xyxy": (book + 1).tolist(), "replaces": photo["boxes"][1]["lesson"]}
    corrections = {"name": "Mini Lina", "xyxy": tin.tolist()}, moved
    corrected = send(client, image, *corrections)
    assert send(client, image, *corrections) == corrected
    assert agreed(client, tmp_path) == (["Mini Lina", "book"], ["book"])
    assert len(client.get("/api/lessons").json()) == 3
    found = client.post("/api/detect", files=image).json()["detections"]
    assert sorted(each["name"] for each in found) == ["Mini Lina", "book"]

    (old,) = client.get("/api/photos").json()[0]["false_alarms"]
    nudged = {"name": "book", "xyxy": (tin + 1).tolist(), "kind": "rejection"}
    send(client, image, nudged | {"replaces": old["lesson"]})
    assert agreed(client, tmp_path) == (["Mini Lina", "book"], ["book"])
    assert client.get("/api/photos").json()[0]["false_alarms"][0]["xyxy"] == nudged["xyxy"]

    send(client, image, {"name": "BOOK", "xyxy": (tin + np.array([5, 5, -5, -5])).tolist()})
    assert agreed(client, tmp_path) == (["Mini Lina", "book", "book"], [])
    assert client.post("/api/undo").status_code == 200

    odd = '../<é> "a/b"'
    assert rename(client, "book", odd).status_code == 200
    assert agreed(client, tmp_path) == ([odd, "Mini Lina"], [odd])
    (photo,) = client.get("/api/photos").json()
    assert photo["boxes"][1]["xyxy"] == moved["xyxy"]
    client.delete(f"/api/lessons/{photo['boxes'][1]['lesson']}")
    assert agreed(client, tmp_path) == (["Mini Lina"], [])
    client.delete(f"/api/photos/{photo['id']}")
    assert names(client) == client.get("/api/photos").json() == []
    assert [open_studio().post("/api/undo").status_code for _ in range(2)] == [200, 200]
    assert agreed(client, tmp_path) == ([odd, "Mini Lina"], [odd])


def test_a_repeated_request_changes_nothing_more(client, open_studio):
    def twice(method, path, key, **body):
        options = {"headers": {"Idempotency-Key": key}, "json": body or None}
        first, again = (c.request(method, path, **options) for c in (client, open_studio()))
        assert first.status_code == 200 and first.json() == again.json()
        return names(client)

    assert twice("POST", "/api/rename", "a", name="book", new_name="novel") == ["novel"]
    assert twice("DELETE", "/api/objects?name=novel", "b") == []
    assert twice("POST", "/api/undo", "c") == ["novel"]
    assert twice("POST", "/api/undo", "d") == ["book"]
    assert twice("POST", "/api/redo", "e") == ["novel"]
    assert rename(client, "novel", "tome").json()["redo"] is None


@pytest.mark.parametrize("name", ["studio-0.2.0", "studio-v3"])
def test_earlier_folders_open_whole(released, open_studio, tmp_path, name):
    client = released(name)
    # Their journals lost the box under the lid. Only a newer model says where it was.
    tin = ["tin"] * (name != "studio-0.2.0")
    assert names(client) == ["book", "tin", "lid"]
    assert agreed(client, tmp_path) == (["book", "book", "lid", *tin], [])
    assert client.post("/api/undo").json()["redo"] == "Teach book"
    assert agreed(client, tmp_path) == (["book", "lid", *tin], [])
    assert open_studio().post("/api/redo").status_code == 200

    lessons = {(x["name"], x["kind"]): x["id"] for x in client.get("/api/lessons").json()}
    for ghost in (lessons["tin", "view"], lessons["book", "rejection"]):
        assert client.get(f"/api/lessons/{ghost}").content.startswith(b"\xff\xd8")
        assert client.delete(f"/api/lessons/{ghost}").status_code == 200
    assert agreed(open_studio(), tmp_path) == (["book", "book", "lid"], [])
    assert all(lesson["photo"] for lesson in client.get("/api/lessons").json())


def test_a_lesson_that_is_taken_out_elsewhere_takes_its_own_box(released, run, model, tmp_path):
    client = released()
    assert run("remove", model, "--lesson", client.get("/api/lessons").json()[0]["id"]).status == 0
    assert agreed(client, tmp_path) == (["book", "lid", "tin"], [])
    assert [len(photo["forgotten"]) for photo in client.get("/api/photos").json()] == [1, 0]


def test_what_another_program_removes_leaves_the_labels_but_is_not_lost(
    released, run, model, tmp_path
):
    client = released()
    assert run("remove", model, "book").status == 0
    assert agreed(client, tmp_path) == (["lid", "tin"], [])
    assert rename(client, "lid", "tin").status_code == 409
    merging = {"name": "lid", "new_name": "tin", "merge": True}
    assert client.post("/api/rename", json=merging).json()["undo"] == "Merge lid into tin"
    assert agreed(client, tmp_path) == (["tin", "tin"], [])
    photos = client.get("/api/photos").json()
    assert [[box["name"] for box in photo["forgotten"]] for photo in photos] == [["book"]] * 2

    model.unlink()
    assert client.delete(f"/api/photos/{photos[0]['id']}").status_code == 200
    assert [photo["id"] for photo in client.get("/api/photos").json()] == [photos[1]["id"]]


def test_train_reads_the_zip_and_the_photos_follow_the_new_model(released, run, model, tmp_path):
    client = released()
    client.post("/api/undo")
    client.delete("/api/objects?name=lid")
    (tmp_path / "coco.zip").write_bytes(client.get("/api/coco").content)
    assert run("train", "coco.zip", "-o", model, "--effort", 0.05).status == 0
    assert agreed(client, tmp_path) == (["book", "tin"], [])


def test_a_bad_zip_is_refused_by_its_own_name(run, tmp_path, scene):
    def zipped(**members):
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name.replace("_", "."), content)
        return stream.getvalue()

    picture = png(scene.image)["image"][1]
    for content, cause in [
        (zipped(a_png=picture)[:-30], "damaged"),
        (zipped(notes_txt="text"), "holds no pictures"),
        (zipped(a_png=bytes(10**7)), "too large"),
        (zipped(a_png=picture, labels_json=""), "bad.zip/labels.json: the file is empty"),
    ]:
        (tmp_path / "bad.zip").write_bytes(content)
        result = run("train", "bad.zip", "-o", "new.sightword")
        assert result.status == 1 and cause in result.err
        assert result.err.startswith("error: bad.zip")


def test_a_paper_model_keeps_every_box_that_it_learned(open_studio, model, scene):
    shutil.copy(FIXTURES / "paper.sightword", model)
    client, image, box = open_studio(), png(scene.image), scene.xyxy[1].tolist()
    for name in ("tin", "can"):
        send(client, image, {"name": name, "xyxy": box})
    rename(client, "can", "pot")
    (photo,) = open_studio().get("/api/photos").json()
    assert [(b["name"], b["lesson"]) for b in photo["boxes"]] == [("tin", None), ("pot", None)]
    assert client.delete(f"/api/photos/{photo['id']}").status_code == 409
    client.delete("/api/objects?name=tin")
    assert [box["name"] for box in client.get("/api/photos").json()[0]["boxes"]] == ["pot"]
