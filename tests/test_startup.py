import subprocess
import sys

import pytest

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


def test_every_public_name_loads():
    for name in sightword.__all__:
        assert getattr(sightword, name).__name__ == name
    assert not hasattr(sightword, "Detecter")
