"""Distributes files to the workers of a Dask cluster that the user runs."""

from __future__ import annotations

import os
from collections import deque
from concurrent.futures import CancelledError
from dataclasses import replace
from typing import Any, Generator, Iterator, Sequence

from simon.cli.jobs import Job
from simon.columns.results import TableAnnotation
from simon.errors import InputError, SimonError, require_extra

with require_extra("dask"):
    from distributed import Client, KilledWorker

_MAX_FILES_PER_TASK = 16
_TASKS_PER_THREAD = 8


def annotate_on_cluster(
    address: str, job: Job, files: Sequence[str]
) -> Generator[TableAnnotation | InputError, None, None]:
    """Each file's annotation or error, in order. Dask repeats the tasks of a worker that dies."""
    job = replace(job, model=job.model and job.model.absolute())
    try:
        with Client(address, set_as_default=False) as client:
            yield from _schedule_files(client, job, files)
    except (OSError, CancelledError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise SimonError(f"{address}: the scheduler cannot be reached: {cause}") from error


def _schedule_files(
    client: Any, job: Job, files: Sequence[str]
) -> Iterator[TableAnnotation | InputError]:
    thread_count = max(sum(client.nthreads().values()), 1)
    max_tasks = thread_count * _TASKS_PER_THREAD
    step = min(max(len(files) // max_tasks, 1), _MAX_FILES_PER_TASK)
    running: deque[tuple[Sequence[str], Any]] = deque()

    def submit_files(group: Sequence[str]) -> Any:
        return client.submit(
            _annotate_on_worker, job, list(map(os.path.abspath, group)), pure=False
        )

    def collect_outcomes(group: Sequence[str], task: Any) -> Iterator[TableAnnotation | InputError]:
        try:
            outcomes = task.result()
        except KilledWorker:
            if len(group) == 1:
                yield InputError(f"{group[0]}: each worker that read it died")
            else:
                for file in group:
                    yield from collect_outcomes([file], submit_files([file]))
            return
        for file, outcome in zip(group, outcomes):
            yield outcome if isinstance(outcome, InputError) else replace(outcome, source=file)

    for start in range(0, len(files), step):
        group = files[start : start + step]
        running.append((group, submit_files(group)))
        if len(running) > max_tasks:
            yield from collect_outcomes(*running.popleft())
    while running:
        yield from collect_outcomes(*running.popleft())


def _annotate_on_worker(job: Job, paths: Sequence[str]) -> list[TableAnnotation | InputError]:
    return [
        InputError(str(outcome)) if isinstance(outcome, InputError) else outcome.annotation
        for outcome in job.annotate_files(paths)
    ]
