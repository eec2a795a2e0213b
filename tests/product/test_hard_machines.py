"""Commands on a machine that is short of letters or of memory."""

import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

import sightword


@pytest.mark.parametrize("format", ["table", "csv"])
def test_redirected_results_are_utf8_whatever_the_code_page(trained, unseen, tmp_path, format):
    photo = shutil.copy(unseen[0].path, tmp_path / "чашка 杯.jpg")
    command = [sys.executable, "-m", "sightword", "detect", trained("paper"), photo, "失.jpg"]
    as_on_windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*command, "--format", format], env=as_on_windows, capture_output=True)
    assert "чашка 杯.jpg" in done.stdout.decode("utf-8")
    assert done.stderr.splitlines() == [rb"error: \u5931.jpg: no such file"]


@pytest.mark.parametrize(
    "exhaust",
    [
        lambda: np.empty(2**60, np.uint8),
        lambda: cv2.copyMakeBorder(np.zeros((1, 1, 4)), 0, 2**30, 0, 2**24, cv2.BORDER_CONSTANT),
    ],
    ids=["numpy", "opencv"],
)
def test_running_out_of_memory_gets_one_line(run, trained, unseen, few_path, monkeypatch, exhaust):
    model, detect = trained("paper"), sightword.Detector.detect
    huge = sightword.read_image(unseen[0].path)

    def greedy(detector, image, *arguments, **options):
        if np.array_equal(image, huge):
            exhaust()
        return detect(detector, image, *arguments, **options)

    monkeypatch.setattr(sightword.Detector, "detect", greedy)
    result = run("detect", model, unseen[0].path, unseen[1].path, "--format", "jsonl")
    assert (result.status, result.err) == (1, f"error: {unseen[0].path}: out of memory\n")
    assert unseen[1].path.name in result.out

    monkeypatch.setattr(sightword.Detector, "fit", lambda *arguments, **options: exhaust())
    result = run("train", few_path, "-o", "m")
    assert result.status == 1 and result.err.startswith("error: out of memory; ")
    assert result.err.count("\n") == 1
