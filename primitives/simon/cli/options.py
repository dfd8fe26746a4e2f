"""The options that several commands share."""

import inspect
from functools import wraps
from pathlib import Path
from typing import Any, Callable, Dict, List, Optional, Union

import typer
from typing_extensions import Annotated

from simon.errors import InputError
from simon.tables.options import FORMATS, ReadOptions

Model = Annotated[
    Optional[Path],
    typer.Option("--model", metavar="DIR", help="A model directory, instead of the default model."),
]
Labels = Annotated[
    Optional[Path],
    typer.Option(
        "--labels",
        metavar="FILE",
        help="A TOML file that declares labels by pattern, value list or checksum.",
    ),
]
NoNames = Annotated[
    bool, typer.Option("--no-names", help="Judge by the cells alone, not the columns' names.")
]
Statistical = Annotated[
    bool,
    typer.Option(
        "--statistical",
        help="Decide categorical and ordinal by counting distinct values, as the paper does.",
    ),
]
Settings = Annotated[
    Optional[List[str]],
    typer.Option(
        "--set",
        metavar="COLUMN=LABEL",
        help="Set the labels of a column, given by name or by index from 0. "
        "Put commas between labels; repeat for more columns.",
    ),
]
Output = Annotated[
    Optional[Path],
    typer.Option("-o", "--output", metavar="FILE", help="Write here, not to standard output."),
]


def parse_override_flags(settings: Optional[List[str]]) -> Dict[Union[str, int], List[str]]:
    """Convert the `--set` values to the `overrides` of `simon.annotate`."""
    from simon.columns.inference.overrides import parse_overrides

    try:
        return parse_overrides(settings or ())
    except InputError as error:
        raise typer.BadParameter(str(error), param_hint="--set") from None


_READ_PANEL_TITLE = "How to read a file (guessed unless given)"
# For each field of ReadOptions: its type, its flag, its metavar, and its help.
_READ_FLAGS = {
    "format": (str, "--input-format", "KIND", f"One of {', '.join(FORMATS)}."),
    "encoding": (str, "--encoding", "NAME", "Such as utf-8, utf-16 or cp1252."),
    "separator": (str, "--separator", "CHAR", "One character, or tab, space or none."),
    "quoting": (bool, "--quoting/--no-quoting", None, "Whether double quotes enclose cells."),
    "skip_rows": (int, "--skip-rows", "N", "Rows above the header, blank ones included."),
    "header_rows": (int, "--header-rows", "N", "Rows that hold the names; 0 for no header."),
    "units_rows": (int, "--units-rows", "N", "Rows between the header and the data."),
    "footer_rows": (int, "--footer-rows", "N", "Rows below the data, such as a total."),
    "quote_char": (str, "--quote-char", "CHAR", "A double or a single quote."),
    "backslash_escapes": (
        bool,
        "--backslash-escapes/--no-backslash-escapes",
        None,
        "Whether a backslash escapes quotes and separators.",
    ),
    "comment_prefix": (str, "--comment-prefix", "TEXT", "The start of comment lines, or none."),
    "skip_repeated_headers": (
        bool,
        "--skip-repeated-headers/--no-skip-repeated-headers",
        None,
        "Whether to skip rows that equal the header.",
    ),
    "long_rows": (str, "--long-rows", "keep", "Cast rows with more cells than the header."),
    "sheet": (str, "--sheet", "NAME", "A workbook's sheet, by name or by number from 1."),
}


def with_read_options(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a command's parameter `options: ReadOptions` into a flag for each of its fields."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        fields = {field: arguments.pop(f"read_{field}") for field in _READ_FLAGS}
        command(**arguments, options=ReadOptions(**fields))

    command_parameters = inspect.signature(command).parameters
    parameters = [parameter for name, parameter in command_parameters.items() if name != "options"]
    for field, (value_type, flag, metavar, help_text) in _READ_FLAGS.items():
        option = typer.Option(
            None,
            flag,
            metavar=metavar,
            help=help_text,
            show_default=False,
            rich_help_panel=_READ_PANEL_TITLE,
        )
        parameters.append(
            inspect.Parameter(
                f"read_{field}",
                inspect.Parameter.KEYWORD_ONLY,
                default=option,
                annotation=Optional[value_type],
            )
        )
    run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run_command
