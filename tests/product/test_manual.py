"""The README's commands and code, the docs' code and links, and the examples."""

import json
import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import sightword
from sightword import boxes
from sightword.demo.parts import draw_parts
from sightword.demo.turning import turning_carton
from sightword.features import FEATURES

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture
def beside_the_demo(demo, run, tmp_path):
    return shutil.copytree(demo("default").folder, tmp_path / "sightword-demo")


def test_the_readme_s_commands_and_code(beside_the_demo, run, capfd, tmp_path):
    lines = [line for block in blocks("README.md", "sh") for line in block.splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("sightword")]
    results = {words[1]: run(*words[1:]) for words in commands}
    assert {name: result.status for name, result in results.items()} == dict.fromkeys(
        ("train", "detect", "eval"), 0
    )
    assert len(list((tmp_path / "out").iterdir())) == len(list(beside_the_demo.glob("test/*")))

    scope = {}
    for block in blocks("README.md", "python"):
        exec(block, scope)
    first = sightword.load_dataset(beside_the_demo / "test.json")[0]
    assert sorted(scope["found"].names) == sorted(first.names)


def commands(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    lines = [line for line in text.splitlines() if line.startswith("sightword")]
    return [shlex.split(line, comments=True)[1:] for line in lines]


def executed(page):
    scope = {}
    for block in blocks(page, "python"):
        exec(block, scope)
    return scope


def test_teaching_from_video(beside_the_demo, run, tmp_path):
    (train,) = commands("docs/teaching-from-video.md")
    assert run(*train, "--effort", 0.1).status == 0
    assert (tmp_path / "views.jpg").exists()
    detector = sightword.Detector.load("carton.sightword")
    hits = []
    for frame, mask in turning_carton(14, np.random.default_rng(1)):  # on another table
        true = boxes.bounds(np.argwhere(mask)[:, ::-1])
        hits.append((boxes.iou(detector.detect(frame).xyxy, true[None]) >= 0.5).any())
    assert np.mean(hits) > 0.85
    assert len(executed("docs/teaching-from-video.md")["data"]) == len(detector.lessons)


def test_picking_parts(beside_the_demo, run):
    (detect,) = commands("docs/picking.md")
    listed = json.loads(run(*detect).out)["detections"]
    scope = executed("docs/picking.md")
    assert len(listed) == len(scope["found"]) and all(one["polygons"] for one in listed)
    drawn = (draw_parts()["bracket"][..., 3] > 127).sum()
    assert scope["free"].masks.sum((1, 2)) == pytest.approx([drawn] * 8, rel=0.15)


def test_checking_a_shelf(beside_the_demo, run, capfd):
    (detect,) = commands("docs/shelf.md")
    assert re.search(r"green tea\D+5|5 green tea", run(*detect).out)
    executed("docs/shelf.md")
    assert [capfd.readouterr().out] == blocks("docs/shelf.md", "text")


def test_hmax_features(beside_the_demo, run):
    for scene in sorted(beside_the_demo.glob("test/*"))[2:]:  # two are enough, and quicker
        scene.unlink()
    assert [run(*words).status for words in commands("docs/hmax-features.md")] == [0, 0]
    scope = executed("docs/hmax-features.md")
    np.testing.assert_allclose(scope["features"], scope["c2"], rtol=1e-5)
    stems = [Path(name).stem for name in scope["names"]]
    assert stems[scope["dissimilarity"][stems.index("red tea")].argsort()[1]] == "green tea"


def test_the_reference_has_every_public_name():
    headings = re.findall(r"^## (\w+)", (ROOT / "docs/reference.md").read_text("utf-8"), re.M)
    assert set(sightword.__all__) <= set(headings), "run `mkdocs build`"


def test_the_demo_finds_and_counts_small_parts(demo):
    out = demo("default").out
    assert re.search(r"Found 2[34] of 24 small parts, and 0 false", out) and "Counted 8 of 8" in out


def test_the_counting_example(beside_the_demo, objects, capfd, tmp_path):
    sample = sightword.load_dataset(beside_the_demo / "test.json")[0]
    name = next(name for name in sample.names if name not in ("green tea", "red tea"))
    picture = next(beside_the_demo.glob(f"objects/{name}.*"))
    example = runpy.run_path(str(ROOT / "examples" / "teach_and_count.py"))
    example["main"](str(picture), "drawn", str(sample.path))
    assert str({name: sample.names.count(name)}) in capfd.readouterr().out
    assert (tmp_path / "drawn" / "found-1.png").exists()


def test_the_documented_feature_type_can_be_learned_with(few, monkeypatch):
    monkeypatch.setitem(FEATURES, "chroma", None)  # so that it is taken out again
    scope = {}
    exec(blocks("docs/feature-types.md", "python")[0], scope)
    assert sightword.evaluate(scope["detector"].fit(few), few).ap50 > 0.9


@pytest.mark.parametrize(
    "page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda p: p.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
