import time
from threading import Barrier, get_ident

import cv2
import pytest

from sightword.compute.parallel import (
    each,
    opencv_unthreaded,
    shares,
    side_by_side,
    stream,
    thread_count,
)
from sightword.errors import SettingError


@pytest.fixture(params=[1, 2], autouse=True)
def threads(request, set_threads):
    set_threads(request.param)


def test_results_keep_their_order():
    assert each(str, range(50)) == list(stream(str, range(50))) == list(map(str, range(50)))


def test_nested_work_does_not_wait_for_itself():
    nested = stream(lambda n: sum(each(abs, range(n))) + sum(stream(abs, range(n))), range(9))
    assert list(nested) == [n * (n - 1) for n in range(9)]


@pytest.mark.parametrize("mapper", [each, stream])
def test_errors_reach_the_caller(mapper):
    with pytest.raises(ZeroDivisionError):
        list(mapper(lambda n: 1 / (n - 5), range(9)))


@pytest.mark.parametrize("length", [0, 1, 128, 1001])
def test_shares_cover_the_range_once(length):
    assert [i for part in shares(length) for i in range(length)[part]] == list(range(length))


def test_work_is_split_only_for_idle_threads(set_threads):
    set_threads(2)
    meeting = Barrier(2)

    def split_while_both_are_busy(_):
        meeting.wait()
        parts = shares(1000)
        meeting.wait()
        return len(parts)

    assert each(split_while_both_are_busy, range(2)) == [1, 1]
    assert len(shares(1000)) == 2


def test_no_more_threads_work_than_were_allowed():
    def nested(_):
        return each(lambda _: (time.sleep(0.001), get_ident())[1], range(6))

    assert len({ident for part in each(nested, range(6)) for ident in part}) <= thread_count()


@pytest.mark.parametrize("count", [0, -1, 10**12, 1.5, "2", None])
def test_a_bad_count_is_refused(set_threads, count):
    with pytest.raises(SettingError, match="threads"):
        set_threads(count)


def test_a_failure_stops_the_long_work_beside_it():
    done = []

    def failing():
        time.sleep(0.01)
        raise KeyboardInterrupt

    def long():
        done.extend(stream(time.sleep, [0.001] * 1000))

    with pytest.raises(KeyboardInterrupt):
        side_by_side(failing, long)
    each(time.sleep, [0.1, 0.1])
    settled = len(done)
    time.sleep(0.05)
    assert len(done) == settled < 1000


def test_opencv_gets_its_threads_back_after_the_last_user():
    before = cv2.getNumThreads()
    with opencv_unthreaded():
        with pytest.raises(ZeroDivisionError), opencv_unthreaded():
            raise ZeroDivisionError
        assert cv2.getNumThreads() == 1
    assert cv2.getNumThreads() == before
