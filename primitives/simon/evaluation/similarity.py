"""The agreement of an annotator with the manual column types of D3M datasets."""

from __future__ import annotations

from dataclasses import asdict, astuple, dataclass
from statistics import fmean
from typing import AbstractSet, Any, Callable, Iterable, Protocol, Sequence

from simon.errors import InputError
from simon.evaluation.datasets import Dataset, read_manual_types

# The manual D3M types use the members of each pair interchangeably.
_COARSE_TYPES = {"integer": "real", "boolean": "categorical"}


class TypePrediction(Protocol):
    """The predicted types of a column, such as a `ColumnAnnotation` or a `OneType`."""

    @property
    def type(self) -> str: ...

    @property
    def types(self) -> AbstractSet[str]: ...


Annotator = Callable[[Dataset], Iterable[TypePrediction]]
"""Returns a prediction for each column of a dataset's main table, in order."""


@dataclass(frozen=True)
class OneType:
    """The prediction of a tool that gives each column a single D3M type."""

    type: str

    @property
    def types(self) -> AbstractSet[str]:
        return {self.type}


@dataclass(frozen=True)
class ColumnComparison:
    """One column's manual and predicted types."""

    position: int
    name: str
    manual: str
    type: str
    types: tuple[str, ...]


@dataclass(frozen=True)
class Scores:
    """Each is a mean over a dataset's columns, or the mean of that over datasets."""

    similarity: float
    """The paper's score: the fraction of columns whose manual type is among their types."""
    types_per_column: float
    """More types would raise similarity for free, so report the two together."""
    strict_accuracy: float
    """The fraction of columns whose `type` is the manual type."""
    coarse_accuracy: float
    """Strict accuracy with integer equal to real, and boolean equal to categorical."""


@dataclass(frozen=True)
class DatasetResult:
    """An annotator's predictions on one dataset."""

    dataset: Dataset
    columns: tuple[ColumnComparison, ...]
    """The columns that have a manual type."""

    @property
    def scores(self) -> Scores:
        return Scores(
            fmean(column.manual in column.types for column in self.columns),
            fmean(len(column.types) for column in self.columns),
            fmean(column.manual == column.type for column in self.columns),
            fmean(_coarsen_type(c.manual) == _coarsen_type(c.type) for c in self.columns),
        )

    @property
    def disagreements(self) -> list[ColumnComparison]:
        return [column for column in self.columns if column.manual != column.type]


def compare(dataset: Dataset, annotate: Annotator) -> DatasetResult:
    """Run `annotate` on `dataset` and pair its predictions with the manual types.

    Raises:
        InputError: If the manual types cannot be read, or a typed column has no prediction.
    """
    manual = read_manual_types(dataset)
    predictions = list(annotate(dataset))
    if out_of_range := [index for index in manual if not 0 <= index < len(predictions)]:
        raise InputError(
            f"{dataset.doc}: column {out_of_range[0]} has a manual type, "
            f"but the table has {len(predictions)} columns"
        )
    columns = [
        ColumnComparison(
            index,
            name,
            manual_type,
            predictions[index].type,
            tuple(sorted(predictions[index].types)),
        )
        for index, (name, manual_type) in sorted(manual.items())
    ]
    return DatasetResult(dataset, tuple(columns))


def mean_scores(results: Iterable[DatasetResult]) -> Scores:
    """Return the mean of each score over `results`, with equal weight for each dataset."""
    return Scores(*map(fmean, zip(*(astuple(result.scores) for result in results))))


def infer_pandas_types(dataset: Dataset) -> list[OneType]:
    """Return the paper's baseline: the dtypes of `read_csv`, with `object` as a string."""
    import pandas as pd

    try:
        frame = pd.read_csv(
            dataset.csv, low_memory=False, index_col=False, encoding_errors="replace"
        )
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{dataset.csv}: pandas cannot read it: {cause}") from error
    types_by_kind = {"i": "integer", "u": "integer", "f": "real", "b": "boolean"}
    return [OneType(types_by_kind.get(dtype.kind, "string")) for dtype in frame.dtypes]


def build_score_table(
    results: Sequence[DatasetResult], baselines: Sequence[DatasetResult]
) -> dict[str, Any]:
    """Return the paper's Table 1 as plain data: one row per dataset, and their mean."""

    def build_row(
        group: Sequence[DatasetResult], baseline: Sequence[DatasetResult]
    ) -> dict[str, Any]:
        paper = [score for result in group if (score := result.dataset.paper_score) is not None]
        return {
            "columns": sum(len(result.columns) for result in group),
            **asdict(mean_scores(group)),
            "pandas": mean_scores(baseline).similarity,
            # A mean over a subset of the datasets is not comparable with the other means.
            "paper": fmean(paper) if len(paper) == len(group) else None,
        }

    return {
        "datasets": [
            {"name": result.dataset.name, **build_row([result], [baseline])}
            for result, baseline in zip(results, baselines)
        ],
        "overall": build_row(results, baselines),
    }


def _coarsen_type(column_type: str) -> str:
    return _COARSE_TYPES.get(column_type, column_type)
