"""Kernels are kept on disk where that is possible, and still run where it is not."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
from sightword.compute.jit import kernel

@kernel
def double(x):
    return 2 * x

print(double(21), sum(double.stats.cache_hits.values()))
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    command = [sys.executable, tmp_path / "script.py"]
    return lambda: subprocess.check_output(command, env=env, text=True).split()


def test_a_second_process_does_not_compile(run):
    assert [run(), run()] == [["42", "0"], ["42", "1"]]


def test_kernels_run_with_nowhere_to_cache(run, tmp_path):
    # Files in the folders' places stop even root, whom permissions would not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert run() == ["42", "0"]
