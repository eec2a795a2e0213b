import errno
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sightword.errors import OutputError
from sightword.io.atomic import atomic_write, locked


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space"), OutputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "a"
    path.write_bytes(b"old")
    with pytest.raises(raised), atomic_write(path) as stream:
        stream.write(b"new")
        raise failure
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


def test_a_new_file_has_normal_permissions(tmp_path):
    (tmp_path / "plain").touch()
    with atomic_write(tmp_path / "new" / "a", "w") as stream:
        stream.write("é\n")
    assert (tmp_path / "new" / "a").read_bytes() == b"\xc3\xa9\n"
    assert (tmp_path / "new" / "a").stat().st_mode == (tmp_path / "plain").stat().st_mode


def test_links_and_permissions_survive(tmp_path):
    (tmp_path / "a").touch(0o600)
    (tmp_path / "link").symlink_to("a")
    with atomic_write(tmp_path / "link") as stream:
        stream.write(b"new")
    assert (tmp_path / "a").read_bytes() == b"new"
    assert (tmp_path / "a").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_locked(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with atomic_write(tmp_path / "pipe") as stream, locked(tmp_path / "pipe"):
        stream.write(b"new")
        assert [path.name for path in tmp_path.iterdir()] == ["pipe"]
    assert os.read(reader, 9) == b"new"
    os.close(reader)


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(OutputError, match="cannot write"), atomic_write(tmp_path):
        pass


def test_locked_writers_lose_nothing_and_leave_no_lock(tmp_path):
    path = tmp_path / "count"
    path.write_text("0")

    def increment(_):
        with locked(path):
            count = int(path.read_text())
            time.sleep(0.001)  # lets a second holder in, if there can be one
            path.write_text(str(count + 1))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(increment, range(120)))
    assert path.read_text() == "120" and list(tmp_path.iterdir()) == [path]


def test_an_error_under_a_lock_is_passed_on_and_leaves_no_lock(tmp_path):
    with pytest.raises(FileNotFoundError), locked(tmp_path / "a"):
        (tmp_path / "a").read_text()
    assert list(tmp_path.iterdir()) == []
