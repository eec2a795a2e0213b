import subprocess
import sys

import pytest
from model.released import FIXTURES, SCENE

import sightword

HEAVY = {"numpy", "cv2", "numba", "scipy", "sklearn", "PIL"}


@pytest.mark.parametrize(
    "arguments", ["--help", "--version", "train --help", "detect --threads 1 --help"]
)
def test_help_loads_no_heavy_library(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sightword", *arguments.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "sightword" in done.stdout and "typer" in imported
    assert not imported & HEAVY


def test_a_second_detection_loads_neither_scipy_nor_numbas_compiler():
    model = FIXTURES / "default-v3.sightword"
    script = (
        f"import sys, sightword; sightword.Detector.load({str(model)!r}).detect({str(SCENE)!r})"
    )
    script += "; print(*sys.modules)"
    for _ in range(2):
        modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "numba" in modules and not {"scipy.linalg", "numba.np.arraymath"} & set(modules)


def test_every_public_name_loads():
    for name in sightword.__all__:
        assert getattr(sightword, name).__name__ == name
    assert not hasattr(sightword, "Detecter")
