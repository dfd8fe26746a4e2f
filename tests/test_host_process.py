"""SIMON in a host process that is multithreaded, forks or runs for a long time."""

import gc
import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pytest
import simon

pytestmark = pytest.mark.slow


def make_table(seed, row_count=12_000):
    random = np.random.RandomState(seed)
    return pa.table(
        {
            f"weight {seed}": random.normal(70, 9, row_count).round(2).astype(str),
            "paid": random.choice(["yes", "no", "n/a"], row_count),
            "day": (np.datetime64("2020-01-01") + random.randint(900, size=row_count)).astype(str),
        }
    )


def test_concurrent_annotate_matches_sequential_annotate():
    tables = [make_table(seed) for seed in range(8)]
    with ThreadPoolExecutor(4) as executor:
        assert list(executor.map(simon.annotate, tables)) == list(map(simon.annotate, tables))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_annotate_works_in_child_forked_after_a_call():
    cells = make_table(0)
    expected = simon.annotate(cells)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(simon.annotate, [cells]).get(60) == expected


@pytest.mark.parametrize(("limit", "max_thread_count"), [(1, 0), (2, 2)])
def test_cast_respects_arrow_thread_limit(limit, max_thread_count, monkeypatch):
    cells = make_table(0, 30_000)
    initial_thread_count, thread_counts = threading.active_count(), [0]
    start = threading.Thread.start

    def start_and_count(thread):
        start(thread)
        thread_counts.append(threading.active_count() - initial_thread_count)

    monkeypatch.setattr(threading.Thread, "start", start_and_count)
    original_limit = pa.cpu_count()
    pa.set_cpu_count(limit)
    try:
        simon.cast(cells)
    finally:
        pa.set_cpu_count(original_limit)
    assert max(thread_counts) <= max_thread_count
    assert threading.active_count() <= initial_thread_count


def test_annotate_does_not_leak_memory():
    def measure_memory_after(seeds):
        for seed in seeds:
            simon.annotate(make_table(seed, 50))
        gc.collect()
        return sys.getallocatedblocks(), pa.total_allocated_bytes()

    rounds = [measure_memory_after(range(start, start + 100)) for start in range(0, 600, 100)]
    # A leak shows in every round, whereas a bounded cache stops growing.
    block_growth, arrow_growth = np.diff(rounds, axis=0).min(axis=0)
    assert block_growth < 100
    assert arrow_growth <= 0
