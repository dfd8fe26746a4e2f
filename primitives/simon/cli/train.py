"""`simon train`: a column model, stage by stage."""

import os
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, List, Optional

import typer
from typing_extensions import Annotated

from simon._utils.printing import escape_control_characters
from simon.cli.output import print_note
from simon.errors import InputError, require_extra
from simon.training.columns.config import STAGE_NAMES, TrainingConfig

if TYPE_CHECKING:
    from simon.evaluation.metrics import ConfusionCounts, Metrics


class Network(str, Enum):
    FAST = "fast"
    PAPER = "paper"


class Distribute(str, Enum):
    NO = "no"
    DEVICES = "devices"
    WORKERS = "workers"


Stage = Enum("Stage", {name: name for name in STAGE_NAMES}, type=str)  # type: ignore[misc]


def train(
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="MODEL", help="The output directory.")
    ],
    data: Annotated[
        Optional[List[Path]],
        typer.Argument(
            help="Sheets from simon label, .jsonl files of columns, or directories of those "
            "files or of annotated D3M datasets.",
            show_default=False,
        ),
    ] = None,
    network: Annotated[Network, typer.Option(help="The network of a new model.")] = Network.FAST,
    stage: Annotated[
        Optional[List[Stage]],
        typer.Option(help="Run only this stage; repeat for more.", show_default=False),
    ] = None,
    start: Annotated[
        Optional[str],
        typer.Option(
            "--from", metavar="MODEL", help="Start from this directory, or from 'default'."
        ),
    ] = None,
    split: Annotated[
        str, typer.Option(help="The ratio of training, validation and held-out tables.")
    ] = "60/30/10",
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, metavar="N")] = TrainingConfig.seed,
    epochs: Annotated[Optional[int], typer.Option(min=1, help="The maximum in each stage.")] = None,
    synthetic_columns: Annotated[
        int, typer.Option(min=1, help="How many to generate, for all labels together.")
    ] = TrainingConfig.synthetic_columns,
    real_columns: Annotated[
        Optional[int], typer.Option(min=1, help="Train on a sample of this many.")
    ] = None,
    batch_size: Annotated[int, typer.Option(min=1)] = TrainingConfig.batch_size,
    max_cells: Annotated[
        int, typer.Option(min=1, help="Cells that the paper's network reads.")
    ] = TrainingConfig.max_cells,
    max_len: Annotated[
        int, typer.Option(min=20, help="Characters that it reads of each.")
    ] = TrainingConfig.max_len,
    word_encoder: Annotated[
        Optional[str],
        typer.Option(metavar="NAME", help="Distil new word vectors from this sentence encoder."),
    ] = None,
    distribute: Annotated[
        Distribute, typer.Option(help="Over this machine's GPUs, or the workers in TF_CONFIG.")
    ] = Distribute.NO,
    plots: Annotated[
        Optional[Path], typer.Option(metavar="DIR", help="Draw curves and confusions here.")
    ] = None,
) -> None:
    """Train a column model, and score it on held-out tables.

    After a kill, the same command resumes from the last complete epoch.

    \b
    Examples:
      simon train -o model
      simon train columns/ -o model
      simon train labels.csv --from default -o model
      simon train --stage faker --network paper --max-cells 32 -o model
    """
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    config = TrainingConfig(
        network=network.value,
        seed=seed,
        split=_parse_split(split),
        synthetic_columns=synthetic_columns,
        real_columns=real_columns,
        epochs=epochs,
        batch_size=batch_size,
        max_cells=max_cells,
        max_len=max_len,
        word_encoder=word_encoder,
    )
    if plots:
        with require_extra("plot"):
            import matplotlib  # noqa: F401  (Fail before the training, not after it.)
    with require_extra("train"):
        from simon.training.columns.run import train_stages

    stages = [item.value for item in stage or ()]
    for result in train_stages(data or (), output, config, stages, start, distribute.value):
        if result.evaluation:
            print(
                _format_scores(f"after {result.stage}", result.evaluation.metrics.overall),
                flush=True,
            )
        else:
            print_note(f"Finished the stage {result.stage}.")
        if result.is_saved and result.evaluation:
            _print_labels(result.evaluation.metrics)
        if result.is_saved and plots:
            from simon.training.plots import save_plots

            save_plots(plots, result.model.folder.settings["stages"], result.evaluation)


def _parse_split(split: str) -> Any:
    fractions = split.split("/")
    if len(fractions) != 3 or not all(map(str.isdecimal, fractions)) or not int(fractions[0]):
        raise InputError(f"--split is three integers such as 60/30/10, not {split!r}")
    return tuple(map(int, fractions))


def _print_labels(metrics: "Metrics") -> None:
    for label, counts in metrics.per_label.items():
        if counts.support:
            print(
                _format_scores(escape_control_characters(label), counts),
                f" columns {counts.support:,}",
            )


def _format_scores(title: str, counts: "ConfusionCounts") -> str:
    return (
        f"{title:<14} F1 {counts.f1:.3f}  precision {counts.precision:.3f}  "
        f"recall {counts.recall:.3f}  binary accuracy {counts.binary_accuracy:.2%}"
    )
