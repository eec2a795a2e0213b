"""Commands replace only their own earlier output, and only once they have something to write."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import sightword
from sightword.batches.detecting import Detecting
from sightword.demo.folder import demo_folder
from sightword.errors import OutputError
from sightword.io.images import WRITABLE_SUFFIXES
from sightword.io.output_kinds import DETECTOR, HMAX_MODEL

FIXTURES = Path(__file__).parents[1] / "fixtures"
HMAX = "--preset paper --n-patches 4"
# Each command, with the file that it writes.
WRITERS = {
    "detect m p -o out": "out",
    "detect m p --format jsonl -o out": "out",
    "detect m p --format csv -o out": "out",
    "detect m p --format csv --count -o out": "out",
    "detect m p --format coco -o out": "out",
    "detect m p --format coco --min-score 1 -o out": "out",
    "detect m clip.mp4 --format csv --track -o out": "out",
    "detect m clip.mp4 --format jsonl -o out": "out",
    "train {data} --preset paper -o out": "out",
    "eval m {data} --report out.html": "out.html",
    "explain m p/a.jpg -o out.png": "out.png",
    "info {data} --sheet out.jpg": "out.jpg",
    f"hmax train kinds {HMAX} -o out": "out",
    "hmax predict h p -o out": "out",
    "hmax predict h p --format csv -o out": "out",
    "hmax predict h p --format jsonl -o out": "out",
    "hmax eval h kinds --matrix out.csv": "out.csv",
    "hmax features p --model h -o out.csv": "out.csv",
    "hmax features p --model h -o out.npz": "out.npz",
    f"hmax features p {HMAX} -o f.npz --save-patches out": "out",
    "hmax show h p/a.jpg -o .": "layers.png",
}


@pytest.fixture
def run(run, trained, few, few_path):
    """Takes a line. Its folder has the models m and h, the photos p and kinds, and clip.mp4."""
    shutil.copy(trained("paper"), "m")
    shutil.copy(FIXTURES / "hmax-paper.sightword", "h")
    for folder in ("p", "kinds/x", "kinds/y"):
        Path(folder).mkdir(parents=True)
        for name, sample in zip("ab", few[2:] if "y" in folder else few, strict=False):
            shutil.copy(sample.path, f"{folder}/{name}.jpg")
    with sightword.VideoWriter("clip.mp4") as writer:
        writer.write(sightword.read_image("p/a.jpg"))
    return lambda line: run(*(word.format(data=few_path) for word in line.split()))


def files(folder="."):
    return {str(path): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def meanwhile(monkeypatch, path):
    """The user saves a file while the images are being searched."""
    detect = Detecting.detect

    def saving(task, image):
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text("mine")
        return detect(task, image)

    monkeypatch.setattr(Detecting, "detect", saving)


@pytest.mark.parametrize(("command", "name"), WRITERS.items())
def test_a_command_replaces_its_own_output_and_nothing_else(run, few_path, command, name):
    output = Path(name)
    np.savez("arrays", features=[1], labels=[2])
    others = ["p/b.jpg", few_path, "arrays.npz", "m" if command.startswith("hmax") else "h"]
    texts = [b"truth,guess\r\ncat,dog\r\n", b"source,name\n", b"<!doctype html>\n", b"[\n1\n]\n"]
    for content in [*(Path(other).read_bytes() for other in others), *texts]:
        output.write_bytes(content)
        before = files()
        result = run(command)
        assert result.status == 1 and f"error: {name}: already exists" in result.err
        assert files() == before
    output.write_bytes(b"")  # as mktemp leaves it
    assert run(command).status == 0 and output.stat().st_size
    assert run(command).status == 0


def test_models_of_earlier_releases_are_our_own():
    models = sorted(FIXTURES.glob("*.sightword"))
    kinds = [(HMAX_MODEL.recognises(path), DETECTOR.recognises(path)) for path in models]
    assert models and kinds == [("hmax" in path.name, "hmax" not in path.name) for path in models]


def test_the_ground_truth_survives(run, few_path):
    shutil.copytree(few_path.parent, "e")
    assert run("detect m e --format coco --ids-from e -o e/labels.json").status == 1
    assert Path("e/labels.json").read_bytes() == few_path.read_bytes()


@pytest.mark.parametrize("command", ["detect m {}", "detect m {} typo.mp4", "hmax predict h {}"])
def test_a_run_without_a_result_keeps_the_earlier_ones(run, command):
    run(command.format("p") + " --format csv -o r.csv")
    before = files()
    assert run(command.format("typo.jpg") + " --format csv -o r.csv").status == 1
    assert files() == before and "r.csv" in before


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("p -o r", "r"),
        ("clip.mp4 -o r", "r"),
        ("p/a.jpg --draw d", "d/a.jpg"),
        ("clip.mp4 --draw d", "d/clip.mp4"),
        ("p --labels pre.json", "pre.json"),
        ("p --labels pre", "pre/data.yaml"),
    ],
)
def test_a_file_that_appears_during_the_run_survives(run, monkeypatch, arguments, name):
    before = files()
    meanwhile(monkeypatch, name)
    result = run(f"detect m {arguments}")
    assert result.status == 1 and "already exists" in result.err
    assert {k: v for k, v in files().items() if k != ".r.resume"} == before | {name: b"mine"}


def test_drawings_go_round_the_users_photos_and_videos(run):
    Image.open("p/a.jpg").save("a.avif")
    shutil.copy("p/b.jpg", "a.jpg")
    shutil.copy("clip.mp4", "clip.mov")
    before = files()
    for _ in range(2):
        assert run("detect m a.avif clip.mov --draw .").status == 0
        assert run("detect m p --draw kinds/y").status == 0
    new = {"a-found.jpg", "clip-found.mp4", "kinds/y/a-found.jpg", "kinds/y/b-found.jpg"}
    assert files().items() > before.items() and files().keys() - before.keys() == new


@pytest.mark.parametrize("suffix", WRITABLE_SUFFIXES)
def test_a_drawing_is_ours_until_the_user_edits_it(run, suffix):
    command = f"explain m p/a.jpg -o out{suffix}"
    assert [run(command).status, run(command).status] == [0, 0]
    Image.fromarray(sightword.read_image(f"out{suffix}")[1:]).save(f"out{suffix}")
    assert run(command).status == 1


@pytest.mark.parametrize("folder", ["p/out", "p"])
def test_drawings_are_not_counted_as_photos(run, folder):
    shutil.move("clip.mp4", "p")
    first = run(f"detect m p --format jsonl --draw {folder}")
    assert len(first.out.splitlines()) == 3
    names = files().keys()
    by_shell = " ".join(map(str, sorted(Path("p").iterdir())))
    for sources in ("p", "p/**", by_shell):
        assert run(f"detect m {sources} --format jsonl --draw {folder}") == first
    assert run("detect m p --format jsonl") == first and files().keys() == names


def test_drawings_are_searched_when_asked_for(run):
    run("detect m p --draw out")
    for sources, count in (("out", 2), ("p out/a.jpg", 3)):
        assert len(run(f"detect m {sources} --format jsonl").out.splitlines()) == count


@pytest.mark.parametrize("exists", [False, True])
def test_labels_that_are_killed_halfway_do_not_block_the_rerun(run, exists):
    if exists:
        Path("pre").mkdir()
    script = (
        "import os, pathlib, sightword.io.prelabels as p\n"
        "write = p.write_yolo\n"
        "p.write_yolo = lambda *arguments: (write(*arguments), os._exit(9))\n"
        "from sightword.cli import main; main('detect m p --labels pre'.split())"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 9
    assert not list(Path().glob("pre/[!.]*"))
    assert run("detect m p --labels pre").status == 0
    assert len(sightword.load_dataset("pre")) == 2 and not list(Path().rglob(".*"))


def test_the_demo_replaces_only_what_it_wrote(tmp_path):
    def demo(seed):
        with demo_folder(tmp_path) as draft:
            (draft / "test").mkdir()
            for name in ("test/a", "test.json"):
                (draft / name).write_text(json.dumps([name, seed]))

    demo(0)
    (tmp_path / "test/b").write_text("mine")
    demo(1)
    assert "1" in (tmp_path / "test/a").read_text() and (tmp_path / "test/b").exists()
    (tmp_path / "test.json").write_text("corrected")
    before = files(tmp_path)
    with pytest.raises(OutputError, match=r"test\.json: already exists"):
        demo(2)
    assert files(tmp_path) == before
    (tmp_path / ".sightword-demo").write_text("Made by `sightword demo`")  # as release 0.2 did
    demo(2)
    assert "2" in (tmp_path / "test.json").read_text()
