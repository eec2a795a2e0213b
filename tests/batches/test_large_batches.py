import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sightword.batches.describing import Describing
from sightword.batches.detecting import Detecting
from sightword.batches.journal import Journal, open_journal
from sightword.errors import OutputError

FEATURES = ["hmax", "features", "photos", "--preset", "paper", "--n-patches", 4]


@pytest.fixture
def run(run, unseen):
    Path("photos").mkdir()
    for i, sample in enumerate(unseen):
        shutil.copy(sample.path, f"photos/{i}.jpg")
    return run


@pytest.fixture
def detect(trained):
    return ["detect", trained("paper"), "photos", "--format", "coco", "--min-score", 0.1]


@pytest.fixture
def after(monkeypatch):
    """Calls a function once a run has stored so many results."""
    put = Journal.put

    def after(count, function):
        def counted(self, key, result):
            put(self, key, result)
            if len(self) == count:
                monkeypatch.setattr(Journal, "put", put)
                function()

        monkeypatch.setattr(Journal, "put", counted)

    return after


def ctrl_c():
    signal.raise_signal(signal.SIGINT)


def same(a, b):
    return Path(a).stat().st_size > 100 and Path(a).read_bytes() == Path(b).read_bytes()


def test_processes_write_what_one_does(run, detect):
    Path("photos/3.jpg").write_text("damaged")
    one = run(*detect, "-o", "one", "--draw", "a")
    many = run(*detect, "-o", "many", "--draw", "b", "--jobs", 2)
    assert one == many and one.status == 1 and "3.jpg" in one.err
    assert same("one", "many") and same("a/7.jpg", "b/7.jpg")


@pytest.mark.parametrize("task", [Detecting, Describing])
def test_a_run_resumes_where_it_stopped(run, detect, after, monkeypatch, task):
    command = detect if task is Detecting else FEATURES
    assert run(*command, "-o", "whole.csv").status == 0
    after(3, ctrl_c)
    stopped = run(*command, "-o", "parts.csv")
    assert stopped.status == 130 and "resume" in stopped.err
    assert 0 < Path("parts.csv").stat().st_size < Path("whole.csv").stat().st_size

    os.utime("photos/1.jpg", (0, 0))
    seen, call = [], task.__call__
    monkeypatch.setattr(task, "__call__", lambda t, item: seen.append(item.path) or call(t, item))
    assert run(*command, "-o", "parts.csv").status == 0
    assert sorted(int(path.stem) for path in seen) == [1, 3, 4, 5, 6, 7]
    assert same("whole.csv", "parts.csv") and not list(Path().glob(".*"))


@pytest.mark.parametrize("change", ["model", "score", "resolution"])
def test_other_results_are_never_resumed(run, detect, after, paper, change):
    paper.save("model")
    detect[1] = "model"
    after(3, ctrl_c)
    assert run(*detect, "-o", "parts").status == 130
    if change == "model":
        paper.remove("book").save("model")
    detect += {"model": [], "score": ["--min-score", 0], "resolution": ["--resolution", 200]}[
        change
    ]
    assert "afresh" in run(*detect, "-o", "parts").err
    assert run(*detect, "-o", "whole").status == 0 and same("whole", "parts")


def test_a_journal_survives_a_kill_and_serves_one_run_at_a_time(tmp_path):
    script = (
        "import os, pathlib; from sightword.batches.journal import open_journal\n"
        "with open_journal(pathlib.Path('out'), 'f') as j: j.put('a', b'1'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    with open_journal(tmp_path / "out", "f") as journal:
        assert journal.get("a") == b"1"
        with pytest.raises(OutputError, match="another run"), open_journal(tmp_path / "out", "f"):
            pass


@pytest.fixture
def cluster(tmp_path_factory):
    """A scheduler, and two worker processes that work in another folder."""
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, **local) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
        command += ["--nthreads=1", "--no-nanny"]
        folder = tmp_path_factory.mktemp("workers")
        workers = [
            subprocess.Popen([*command, f"--name=w{i}"], cwd=folder, stderr=subprocess.DEVNULL)
            for i in range(2)
        ]
        try:
            with distributed.Client(scheduler.scheduler_address, set_as_default=False) as client:
                client.wait_for_workers(2, timeout=120)
                yield SimpleNamespace(
                    address=scheduler.scheduler_address, workers=workers, client=client
                )
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_writes_what_one_process_does(
    run, detect, cluster, after, monkeypatch
):
    assert run(*FEATURES, "-o", "one.npz").status == 0
    assert run(*FEATURES, "-o", "many.npz", "--scheduler", cluster.address).status == 0
    assert same("one.npz", "many.npz")

    for i in range(8, 48):  # more than are in flight at once
        shutil.copy(f"photos/{i % 8}.jpg", f"photos/{i}.jpg")
    assert run(*detect, "-o", "one").status == 0
    packed, pack = [], Detecting.__getstate__
    monkeypatch.setattr(Detecting, "__getstate__", lambda task: packed.append(1) or pack(task))
    after(4, cluster.workers[0].kill)
    assert run(*detect, "-o", "many", "--scheduler", cluster.address).status == 0
    assert cluster.workers[0].wait(60) != 0 and same("one", "many") and packed == [1]
    (plugins,) = cluster.client.run(lambda dask_worker: list(dask_worker.plugins)).values()
    assert not any(name.startswith("sightword") for name in plugins)


def test_a_late_worker_of_another_version_gets_one_line(run, detect, monkeypatch):
    distributed = pytest.importorskip("distributed")
    script = (
        "import sightword; sightword.__version__ = '0.0.1'\n"
        "from distributed.cli.dask_worker import main; main()"
    )
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": True}
    with distributed.LocalCluster(n_workers=0, scheduler_port=0, **local) as scheduler:
        command = [sys.executable, "-c", script, scheduler.scheduler_address, "--no-nanny"]
        command += ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0", "--no-dashboard"]
        late = []

        def join_on_hearing_of_none(message):
            late.append(subprocess.Popen(command, stderr=subprocess.DEVNULL))

        monkeypatch.setattr("sightword.cli.detect.note", join_on_hearing_of_none)
        try:
            result = run(*detect, "-o", "r", "--scheduler", scheduler.scheduler_address)
        finally:
            for worker in late:
                worker.kill()
                worker.wait()
    (line,) = [line for line in result.err.splitlines() if line.startswith("error: ")]
    assert result.status == 1 and "Sightword 0.0.1" in line and not Path("r").exists()


def test_jobs_and_a_scheduler_exclude_each_other(run, detect):
    result = run(*detect, "--jobs", 2, "--scheduler", "unused")
    assert result.status == 2 and "not both" in result.err
