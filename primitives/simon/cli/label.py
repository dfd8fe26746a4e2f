"""`simon label`."""

from pathlib import Path
from typing import TYPE_CHECKING, List, Optional, Sequence, Tuple

import typer
from typing_extensions import Annotated

from simon._utils.printing import format_count
from simon._utils.progress import show_progress_bar
from simon.cli.options import Model
from simon.cli.output import print_error, print_note
from simon.errors import InputError, require_extra

if TYPE_CHECKING:
    from simon.tables.table import Table
    from simon.training.labelling.ckan import Portal
    from simon.training.labelling.proposals import Proposal, Proposer

_PORTAL_PANEL = "Collecting from a CKAN portal"


def label(
    directory: Annotated[Path, typer.Argument(help="A directory with CSV files at any depth.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="The workbook to make or add to.")
    ] = Path("labels.xlsx"),
    model: Model = None,
    forests: Annotated[
        bool, typer.Option("--forests", help="Propose by the paper's random forests, not a model.")
    ] = False,
    ckan: Annotated[
        Optional[str],
        typer.Option(
            metavar="URL", help="First save this portal's CSV files.", rich_help_panel=_PORTAL_PANEL
        ),
    ] = None,
    query: Annotated[
        Optional[str],
        typer.Option(
            metavar="TEXT", help="Only datasets that match.", rich_help_panel=_PORTAL_PANEL
        ),
    ] = None,
    limit: Annotated[
        int, typer.Option(min=1, metavar="N", help="How many files.", rich_help_panel=_PORTAL_PANEL)
    ] = 100,
    max_mb: Annotated[
        float,
        typer.Option(
            min=0.001,
            max=10_000,
            metavar="MB",
            help="Skip larger files.",
            rich_help_panel=_PORTAL_PANEL,
        ),
    ] = 20,
    timeout: Annotated[
        float,
        typer.Option(
            min=0.1,
            max=86_400,
            metavar="SECONDS",
            help="For a request.",
            rich_help_panel=_PORTAL_PANEL,
        ),
    ] = 60,
) -> None:
    """Propose labels for the columns of CSV files, to correct in a spreadsheet and train on.

    The least confident come first. A second run adds the columns of new files, and changes no row.

    \b
    Examples:
      simon label tables -o labels.xlsx
      simon label tables --forests
      simon label tables --ckan https://portal.example --query schools --limit 50
    """
    if forests and model:
        raise typer.BadParameter("give one of --forests and --model", param_hint="--forests")
    if query and not ckan:
        raise typer.BadParameter("a query needs --ckan", param_hint="--query")
    with require_extra("label"):
        from simon.training.labelling.ckan import Portal
        from simon.training.labelling.proposals import find_csv_files
        from simon.training.labelling.sheet import add_to_sheet, list_sheet_files

    listed_files = list_sheet_files(output)
    proposer = _create_proposer(model, forests)
    if ckan:
        _download_files(Portal(ckan, timeout, round(max_mb * 1e6)), directory, query, limit)
    files = find_csv_files(directory)
    if not files:
        raise InputError(f"{directory}: there is no CSV file in the directory")
    proposals = _propose_for_files(
        [file for file in files if file.resolve() not in listed_files], proposer
    )
    if proposals:
        add_to_sheet(output, proposals)
    elif not listed_files:
        raise InputError(f"{directory}: none of its CSV files can be read")
    file_count = format_count(len({proposal.file for proposal in proposals}), "new file")
    print_note(f"{output}: added {format_count(len(proposals), 'column')} of {file_count}")


def _create_proposer(model: Optional[Path], forests: bool) -> "Proposer":
    from simon.columns.classifier import ColumnClassifier
    from simon.training.labelling.proposals import compute_confidences

    if forests:
        with require_extra("train"):
            from simon.training.labelling.forests import ForestProposer
        return ForestProposer()
    classifier = ColumnClassifier.load(model)

    def propose_for_table(table: "Table") -> List[Tuple[Sequence[str], float]]:
        labels = [column.labels for column in classifier.annotate(table)]
        return list(zip(labels, compute_confidences(classifier.scores(table))))

    return propose_for_table


def _download_files(portal: "Portal", directory: Path, query: Optional[str], limit: int) -> None:
    saved_count = 0
    with show_progress_bar("Collecting", limit) as advance:
        for result in portal.collect(directory, query, limit):
            if result.error:
                print_error(f"skipped {result.url[:200] or 'a resource'}: {result.error}")
            else:
                saved_count += 1
                advance()
    if not saved_count:
        raise InputError("the portal returned no CSV file")


def _propose_for_files(files: List[Path], proposer: "Proposer") -> List["Proposal"]:
    from simon.training.labelling.corrections import read_labelling_table
    from simon.training.labelling.proposals import propose_labels

    proposals = []
    with show_progress_bar("Labelling", len(files)) as advance:
        for file in files:
            try:
                if not str(file.resolve()).isprintable():
                    raise InputError(f"{file}: a sheet cannot hold this name; rename the file")
                proposals += propose_labels(file, read_labelling_table(file), proposer)
            except InputError as error:
                print_error(f"skipped {error}")
            advance()
    return proposals
