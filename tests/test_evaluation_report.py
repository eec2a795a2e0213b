"""The HTML report, and the mistakes and curves behind it."""

import base64
import io
import json
import re
import shutil
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import roc_auc_score

import sightword
from sightword import Dataset, Detections, Sample
from sightword.cli import main
from sightword.evaluation.curves import FALSE_RATES, detection_rates
from sightword.evaluation.metrics import Evaluation

HERE, BESIDE, THERE, FAR = [0, 0, 20, 20], [10, 0, 30, 20], [40, 40, 60, 60], [75, 75, 95, 95]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.texts = [], [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for key, value in attrs if key in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@pytest.fixture
def photo(tmp_path):
    rgb = np.full((100, 100, 3), 128, np.uint8)
    rgb[75:95, 75:95] = 0, 0, 255
    Image.fromarray(rgb).save(tmp_path / "photo.png")
    return tmp_path / "photo.png"


def measured(photo, *images, known=("a", "b"), ignore=()):
    """Each image is a list of (name, box) labels and a list of (name, score, box) detections."""
    samples, results = [], []
    for labels, found in images:
        samples.append(Sample(photo, [n for n, _ in labels], [b for _, b in labels], ignore=ignore))
        names, scores, xyxy = (np.array([row[i] for row in found]) for i in range(3))
        results.append(Detections.of(xyxy, scores, names, (100, 100)))
    return Evaluation(Dataset(samples), results, known)


def test_mistakes_are_ranked_and_explained(photo):
    result = measured(
        photo,
        ([("a", HERE), ("b", THERE)], [("a", 0.9, HERE), ("a", 0.8, THERE), ("b", 0.4, THERE)]),
        ([("a", HERE)], [("b", 0.95, FAR), ("a", 0.6, BESIDE), ("b", 0.2, THERE)]),
    )
    misses = [(m.name, round(m.score, 6), m.other) for m in result.misses()]
    assert misses == [("a", 0, "a"), ("b", 0.4, "a")]
    alarms = [(m.name, round(m.score, 6), m.other) for m in result.false_alarms()]
    assert alarms == [("b", 0.95, None), ("a", 0.8, "b"), ("a", 0.6, "a")]
    pairs = ("a", "a"), ("a", None), ("b", None), ("b", "a"), (None, "a"), (None, "b")
    assert result.confusions() == dict.fromkeys(pairs, 1)
    text = "".join(Page(result.to_html()).texts)
    assert all(why in text for why in ("taken for a", "labelled b", "IoU only 0.33"))


def test_a_detection_in_an_ignored_region_is_no_false_alarm(photo):
    result = measured(photo, ([("a", HERE)], [("a", 0.9, HERE), ("a", 0.9, FAR)]), ignore=[FAR])
    assert result.confusions() == {("a", "a"): 1}
    assert "img" not in Page(result.to_html()).tags


def test_roc_curves_enclose_the_roc_area_despite_ties(rng):
    present = rng.random(200) < 0.3
    scores = (rng.normal(size=200) + present).round().clip(0)
    area = np.trapezoid(detection_rates(present, scores), FALSE_RATES)
    assert area == pytest.approx(roc_auc_score(present, scores), abs=0.002)
    assert (detection_rates(present, present * 1.0) == 1).all()


def test_the_picture_of_a_miss_shows_its_place(photo):
    (link,) = (
        link
        for link in Page(measured(photo, ([("a", FAR)], [])).to_html()).links
        if link.startswith("data:")
    )
    rgb = np.array(Image.open(io.BytesIO(base64.b64decode(link.partition(",")[2])))).astype(int)
    blue, green = (np.argwhere(rgb[..., k] - rgb[..., 3 - k] > 80) for k in (2, 1))
    assert np.abs(np.r_[blue.min(0) - green.min(0), blue.max(0) - green.max(0)]).max() < 8


@pytest.mark.parametrize(
    "name", ["<script>alert(1)</script>", '"><img src=x>', r"$\frac{$ & 5$", "茶碗", "كوب"]
)
def test_names_stay_text(photo, name):
    def page(name):
        images = ([(name, HERE)], [("b", 0.9, HERE)]), ([("b", FAR)], [(name, 0.9, FAR)])
        return Page(measured(photo, *images, known=(name, "b")).to_html(name))

    odd, usual = page(name), page("a")
    assert sorted(odd.tags) == sorted(usual.tags)
    assert odd.texts.count(name) == usual.texts.count("a") > 5
    assert all(link.startswith(("#", "data:image/jpeg;")) for link in odd.links)


def test_one_object_in_every_image_has_no_roc_curve(photo):
    html = measured(photo, ([("a", HERE)], [("a", 0.9, HERE)]), known=("a",)).to_html()
    assert Page(html).tags.count("svg") == 1
    assert "no ROC curve" in html and not re.search(r"\bnan\b", html)


def test_a_thousand_objects_make_a_small_page(photo):
    names = [f"{'long ' * 200}{i}" for i in range(1000)]
    halves = names[:950], names[:49:-1]  # each lacks the 50 that begin the other
    images = [
        ([(name, HERE) for name in own], [(name, 0.9, HERE) for name in other[:50]])
        for own, other in (halves, halves[::-1])
    ]
    html = measured(photo, *images, known=names).to_html()
    page = Page(html)
    assert len(html) < 1_000_000 and page.tags.count("img") == 24
    assert len({text for text in page.texts if text.startswith("long")}) == 1000


def test_awkward_boxes_names_and_lost_images_still_give_a_report(photo, tmp_path):
    labels = [("a\udcff", [-50, 99, 500, 99.5]), ("b", [300, 300, 301, 301])]
    result = measured(photo, (labels, []))
    result.save_report(tmp_path / "new" / "report.html")
    html = (tmp_path / "new" / "report.html").read_text("utf-8")
    assert html.count("<img") == 2 and "not in the model" in html
    photo.unlink()
    assert result.to_html().count("can no longer be read") == 2


def test_the_report_never_replaces_an_image(photo):
    before = photo.read_bytes()
    with pytest.raises(sightword.SightwordError, match="also an input"):
        measured(photo, ([("a", HERE)], [])).save_report(photo)
    assert photo.read_bytes() == before


def test_the_command_writes_a_report_but_not_over_its_inputs(few, few_path, tmp_path, capsys):
    model, report = tmp_path / "things.sightword", tmp_path / "report.html"
    sightword.Detector("paper").fit(few).save(model)
    labels = shutil.copytree(few_path.parent, tmp_path / "data") / few_path.name

    def status(target):
        with pytest.raises(SystemExit) as stop:
            main(["eval", str(model), str(labels), "--json", "--report", str(target)])
        return stop.value.code

    assert status(report) == 0
    figures, texts = json.loads(capsys.readouterr().out), Page(report.read_text("utf-8")).texts
    assert {f"{figures['ap']:.3f}", "sardines", "things.sightword on labels.json"} <= set(texts)
    for target in model, labels, sightword.load_dataset(labels)[0].path:
        before = target.read_bytes()
        assert status(target) == 1 and target.read_bytes() == before
