"""A progress bar on standard error, shown only at a terminal."""

from __future__ import annotations

import sys
from contextlib import contextmanager
from typing import Callable, Iterator


@contextmanager
def show_progress_bar(title: str, total: int | None, done: int = 0) -> Iterator[Callable[[], None]]:
    """Yield a function that moves the bar one step."""
    if not sys.stderr.isatty():
        yield lambda: None
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=total, completed=done)
        yield lambda: bar.advance(task)
