"""Dask frames and `--scheduler`, with local worker processes."""

import json
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import simon
from simon.cli import main

dask = pytest.importorskip("dask")
dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def client():
    cluster = distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, distributed.Client(cluster) as client:
        yield client


def make_orders(row_count):
    random = np.random.RandomState(0)
    frame = pd.DataFrame(
        {
            "id": np.arange(row_count),
            "weight": random.normal(70, 9, row_count).round(5).astype(str),
            "items": random.randint(1, 900, row_count).astype(str),
            "code": random.randint(1, 900, row_count).astype(str),
            "size": random.choice(["small", "medium", "large"], row_count),
            "shop": np.sort(random.choice(["Oak", "Elm", "Ash"], row_count))[::-1],
            "paid": random.choice(["yes", "no"], row_count),
            "day": (np.datetime64("2020-01-01") + random.randint(900, size=row_count)).astype(str),
        }
    )
    frame.loc[row_count - 5, ["weight", "items", "code", "paid"]] = ["heavy", "", "007", ""]
    frame.loc[: row_count // 2, "day"] = ""
    return frame


def test_annotate_gives_same_result_for_dask_and_pandas(client):
    frame = make_orders(70_000)
    expected = simon.annotate(frame, overrides={"weight": "float"})
    assert expected["weight"].misfits[0].row == 69_996
    for partition_count in (2, 5):
        dask_frame = dd.from_pandas(frame, npartitions=partition_count)
        assert simon.annotate(dask_frame, overrides={"weight": "float"}) == expected


def test_cast_gives_every_partition_the_same_dtypes(client):
    frame = make_orders(400)
    result = simon.annotate(frame, overrides={"weight": "float", "items": "int"})
    result = result.edit("code", type="integer")
    dask_frame = dd.from_pandas(frame, npartitions=4)
    with pytest.raises(simon.CastError, match="row 396: 'heavy' is not a number"):
        simon.cast(dask_frame, result)
    with pytest.warns(simon.CastWarning):
        expected = simon.cast(frame, result, misfits="null")
    with pytest.warns(simon.CastWarning):
        typed = simon.cast(dask_frame, result, misfits="null")
    pd.testing.assert_frame_equal(typed.compute(), expected)
    assert typed.partitions[0].compute().dtypes.equals(expected.dtypes)
    assert typed.dtypes.equals(expected.dtypes)


def test_scheduler_run_matches_local_run_after_worker_is_killed(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = [f"{number}.csv" for number in range(120)]
    for number, file in enumerate(files):
        make_orders(20 + number).to_csv(file, index=False)
    command = ["annotate", *files, "absent.csv", "-f", "json"]
    assert main([*command, "-o", "local.jsonl"]) == 1

    worker_pid = next(iter(client.run(os.getpid).values()))
    options = ["--scheduler", client.scheduler.address, "--resume", "journal", "-o", "dask.jsonl"]
    with ThreadPoolExecutor(1) as executor:
        future = executor.submit(main, [*command, *options])
        while not (future.done() or (os.path.exists("journal") and os.path.getsize("journal"))):
            time.sleep(0.005)
        os.kill(worker_pid, signal.SIGKILL)
        assert not future.done()
        assert future.result() == 1
    lines = Path("dask.jsonl").read_text()
    assert lines == Path("local.jsonl").read_text()
    assert [json.loads(line)["source"] for line in lines.splitlines()] == files

    def count_model_loads():
        from simon.cli.jobs import _load_model

        return _load_model.cache_info().misses

    client.wait_for_workers(2)
    assert max(client.run(count_model_loads).values()) == 1


def test_unreachable_scheduler_is_reported(capfd):
    with socket.socket() as unused, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        assert main(["annotate", "any.csv", "--scheduler", address]) == 1
    assert f"simon: {address}: the scheduler cannot be reached" in capfd.readouterr().err
