"""Kernels are kept on disk where that is possible, and still run where it is not."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import gc
from sightword.compute.jit import kernel

@kernel
def double(x):
    return 2 * x

@kernel
def unused(x):
    return x

print(double(21), sum(double.stats.cache_hits.values()))
assert gc.isenabled()
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    env = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    env |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "home"))
    command = [sys.executable, tmp_path / "script.py"]
    return lambda **more: subprocess.check_output(command, env=env | more, text=True).split()


def test_a_second_process_does_not_compile(run, capfd):
    assert [run(), run()] == [["42", "0"], ["42", "1"]]
    assert capfd.readouterr().err == ""


def test_with_nowhere_to_cache_kernels_run_and_say_what_to_set(run, tmp_path, capfd):
    # Files in the folders' places stop even root, whom permissions would not.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert run() == ["42", "0"]
    (line,) = capfd.readouterr().err.splitlines()
    assert "set NUMBA_CACHE_DIR" in line
    advice = {"NUMBA_CACHE_DIR": str(tmp_path / "kept")}
    assert [run(**advice), run(**advice)] == [["42", "0"], ["42", "1"]]
    assert capfd.readouterr().err == ""
