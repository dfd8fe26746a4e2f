"""The `simon` command.

Typer reads annotations as the program runs, so for Python 3.8 the modules of commands spell
them `Optional[...]` and `List[...]` and do not postpone them.
"""

import io
import os
import signal
import sys
from importlib import import_module
from typing import Any, List, Optional, Sequence

import typer
from typer.core import TyperGroup
from typing_extensions import Annotated

from simon import SimonError, __version__
from simon._utils.printing import escape_control_characters
from simon.cli.output import CLOSED_PIPE, FAILED, INTERRUPTED, print_error
from simon.cli.startup import prevent_arrow_pandas_import, reduce_garbage_collection

COMMANDS = [
    "annotate",
    "cast",
    "check",
    "evaluate",
    "label",
    "train",
    "text",
]
"""Each is a module of this package with a function of the same name, or with a Typer `app`."""

_UsageError: Any = typer.BadParameter.__base__  # Click's or Typer's own, by Typer's version.


def main(arguments: Optional[Sequence[str]] = None) -> int:
    """Run one command line, and return its exit code."""
    first = (sys.argv[1:] if arguments is None else arguments)[:1]
    _prepare_streams()
    try:
        if arguments is None:  # Run as a program, so process-wide state may change.
            _exit_on_termination_signals()
            if first in (["annotate"], ["cast"], ["check"]):
                reduce_garbage_collection()
                prevent_arrow_pandas_import()
        # A command's module is imported only to run it or to list it.
        app = build_application([name for name in COMMANDS if name in first] or COMMANDS)
        app(arguments, prog_name="simon")
    except SystemExit as exit_request:
        return int(exit_request.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _exit_on_termination_signals() -> None:
    """Unwind the stack on SIGTERM and SIGHUP, so that temporary files are removed."""
    for number in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(number) == signal.SIG_DFL:  # nohup ignores SIGHUP.
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def _prepare_streams() -> None:
    """Replace closed standard streams with empty ones, and escape what stdout cannot encode."""
    for name in ("stdin", "stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, io.TextIOWrapper(io.BytesIO()))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def build_application(commands: List[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_ErrorHandlingGroup,
        callback=_handle_global_options,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"]},
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
    )
    for name in commands:
        module = import_module(f"simon.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, no_args_is_help=True)
        else:
            app.command(name)(getattr(module, name))
    return app


class _ErrorHandlingGroup(TyperGroup):
    """Turns a command's errors into a one-line message and an exit code."""

    def invoke(self, ctx: Any) -> None:
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except SimonError as error:
            print_error(error)
            raise typer.Exit(FAILED) from error
        except _UsageError as error:
            error.message = escape_control_characters(error.message)  # It may quote a file's name.
            raise
        except MemoryError as error:
            print_error("there is not enough memory for this")
            raise typer.Exit(FAILED) from error
        except BrokenPipeError as error:
            _discard_output()
            raise typer.Exit(CLOSED_PIPE) from error
        except OSError as error:
            print_error(f"{error.filename}: {error.strerror}" if error.filename else error)
            _discard_output()
            raise typer.Exit(FAILED) from error


def _discard_output() -> None:
    """Python flushes standard output as it exits, and would report the failure once more."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"simon {__version__}")
        raise typer.Exit


def _handle_global_options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Tell what each column of a table means.

    \b
    Examples:
      simon annotate shops.csv
      simon annotate shops.csv -o report.html
      simon cast shops.csv -o shops.parquet
      simon annotate --help

    \b
    Exit codes:
      0    done
      1    a file, a model or an option's value could not be used
      2    the command line is wrong
      130  stopped by Ctrl-C
      141  the output pipe was closed
      143  stopped by SIGTERM
    """
