"""How rows are shared between threads."""

import threading

import numpy as np
import pytest

from ghostgames_env.simulation import threads
from ghostgames_env.simulation.threads import spread


def in_small_steps(start, stop, visits):
    stop = min(stop, start + 50)
    visits[start:stop] += 1
    return stop


@pytest.mark.parametrize("quick_rows", [False, True])
@pytest.mark.parametrize("count", [0, 1, 127, 128, 2047, 2048, 3333, 10_000])
@pytest.mark.parametrize("thread_count", [1, 2, 7])
def test_every_row_is_done_once(count, thread_count, quick_rows):
    visits = np.zeros(count)
    spread(in_small_steps, count, thread_count, visits, quick_rows=quick_rows)
    assert (visits == 1).all()


@pytest.mark.parametrize(("count", "thread_count"), [(2048, 2), (3333, 3)])
def test_the_parts_run_at_the_same_time(count, thread_count):
    everyone, workers = threading.Barrier(thread_count), set()

    def meet(start, stop):
        workers.add(threading.get_ident())
        everyone.wait(timeout=60)
        return stop

    spread(meet, count, thread_count, quick_rows=True)
    assert len(workers) == thread_count


def test_the_caller_does_the_part_of_a_thread_that_is_slow_to_wake(monkeypatch):
    late, visits = [], np.zeros(1000)
    monkeypatch.setattr(threads, "_hand_over", late.append)
    spread(in_small_steps, 1000, 2, visits)
    assert (visits == 1).all()
    (job,) = late
    job()
    assert (visits == 1).all()


def test_an_error_in_another_thread_stops_the_rest_and_reaches_the_caller():
    def fail_or_stall(start, stop):
        if start:
            raise ZeroDivisionError
        return start

    with pytest.raises(ZeroDivisionError):
        spread(fail_or_stall, 1000, 2)


def test_threads_are_used_again():
    everyone, before = threading.Barrier(2), threading.active_count()
    for _ in range(200):
        spread(lambda start, stop: (everyone.wait(timeout=60), stop)[1], 1000, 2)
    assert threading.active_count() < before + 10
