"""SIMON in scikit-learn: a column selector, and a transformer that casts."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from typing import Any, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from simon.api import Model, annotate, load_model
from simon.columns.casting import CastOptions, cast_table
from simon.columns.casting.containers import convert_to_input_type, to_pandas
from simon.columns.casting.driver import CastResult, warn_of_findings
from simon.columns.inference.overrides import Overrides
from simon.columns.labels.declared import DeclaredLabels
from simon.columns.serialization import TYPES
from simon.errors import InputError
from simon.parsing.numbers.parser import MAX_EXACT_INTEGER
from simon.tables.sources import read_table

__all__ = ["Caster", "ColumnSelector"]


class ColumnSelector:
    """Selects the columns of a `ColumnTransformer` step by what they mean.

    A column is selected if it has one of `labels` and none of `exclude`. With `types`, its one D3M
    type must be among them too, so selectors of different types never select the same column.
    """

    def __init__(
        self,
        *labels: str,
        exclude: str | Sequence[str] = (),
        types: str | Sequence[str] = (),
        model: Model = None,
        overrides: Overrides | None = None,
    ) -> None:
        self.labels, self.exclude, self.types = labels, _to_tuple(exclude), _to_tuple(types)
        self.model, self.overrides = model, overrides

    def __call__(self, X: Any) -> list[Any]:
        """The names of the columns, or their indices if the table has no names."""
        model = load_model(self.model)
        _check_choices(self.labels + self.exclude, list(model.declared_registry), "labels")
        _check_choices(self.types, TYPES, "types")
        result = annotate(_to_frame(X), model, overrides=self.overrides)
        names = _get_names(X)
        return [
            index if names is None else column.name
            for index, column in enumerate(result)
            if (not self.labels or set(self.labels) & set(column.labels))
            and (not self.types or column.type in self.types)
            and not set(self.exclude) & set(column.labels)
        ]

    def __repr__(self) -> str:
        named = {"exclude": self.exclude, "types": self.types}
        given = [*map(repr, self.labels), *(f"{k}={list(v)}" for k, v in named.items() if v)]
        return f"ColumnSelector({', '.join(given)})"


class Caster(TransformerMixin, BaseEstimator):
    """Learns each column's type in `fit`, and casts every later table to the same.

    The parameters are those of `simon.annotate` and `simon.cast`. A missing value comes out as NaN,
    which is what scikit-learn's imputers look for. After `fit`, `annotation_` is the annotation
    and `schema_` the Arrow schema.
    """

    labels: DeclaredLabels | None = None  # For pickles that predate the parameter.

    def __init__(
        self,
        model: Model = None,
        use_names: bool = True,
        overrides: Overrides | None = None,
        misfits: str = "stop",
        day_first: bool | None = None,
        decimal_mark: str | None = None,
        missing: Sequence[str] = (),
        labels: DeclaredLabels | None = None,
    ) -> None:
        self.model = model
        self.use_names = use_names
        self.overrides = overrides
        self.misfits = misfits
        self.day_first = day_first
        self.decimal_mark = decimal_mark
        self.missing = missing
        self.labels = labels

    def fit(self, X: Any, y: Any = None) -> Caster:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        frame = _to_frame(X)
        table = read_table(frame)
        if not table.rows:
            raise InputError("there are no rows to learn the types from")
        annotation = annotate(table, self.model, self.use_names, self.overrides, labels=self.labels)
        typed = cast_table(table, annotation, self._build_options())
        warn_of_findings(table.reading, typed.findings)
        self.annotation_, self.schema_ = annotation, typed.table.schema
        self.n_features_in_ = len(table.names)
        if (names := _get_names(X)) is not None:
            self.feature_names_in_ = np.array(names, dtype=object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        self.categories_ = {
            index: column.combine_chunks().dictionary.to_pylist()
            for index, column in enumerate(typed.table.columns)
            if hasattr(column.type, "ordered")
        }
        return self._build_output(X, frame, typed)

    def transform(self, X: Any) -> Any:
        check_is_fitted(self, "schema_")
        frame = _to_frame(X)
        table = read_table(frame)
        if len(table.names) != self.n_features_in_:
            raise InputError(
                f"X has {len(table.names)} features, but Caster is expecting "
                f"{self.n_features_in_} features as input"
            )
        self._check_names(_get_names(X))
        table = replace(table, names=self.schema_.names)
        typed = cast_table(table, self.annotation_, self._build_options(), schema=self.schema_)
        warn_of_findings(table.reading, typed.findings)
        return self._build_output(X, frame, typed)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> np.ndarray:
        check_is_fitted(self, "schema_")
        if input_features is None:
            numbered = [f"x{index}" for index in range(self.n_features_in_)]
            return np.array(getattr(self, "feature_names_in_", numbered), dtype=object)
        if len(input_features) != self.n_features_in_:
            raise InputError("input_features should have length equal to the number of columns")
        self._check_names(list(input_features))
        return np.array(input_features, dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = []
        return tags

    def _more_tags(self) -> dict[str, Any]:
        """The same tags, as scikit-learn asks for them before 1.6."""
        return {"allow_nan": True, "X_types": ["2darray", "string"], "preserves_dtype": []}

    def _build_options(self) -> CastOptions:
        return CastOptions(self.misfits, self.day_first, self.decimal_mark, self.missing)

    def _check_names(self, names: list[str] | None) -> None:
        fitted = getattr(self, "feature_names_in_", ())
        for name, expected in zip(names or (), fitted):
            if name != expected:
                raise InputError(f"column {name!r} stands where `fit` saw {expected!r}")

    def _build_output(self, X: Any, frame: Any, result: CastResult) -> Any:
        setting = getattr(self, "_sklearn_output_config", get_config())
        container = setting.get("transform") or get_config().get("transform_output", "default")
        typed = convert_to_input_type(frame, result.table, result.unchanged_indices)
        # `set_output` would build its frame from an array, in which all columns have one dtype.
        if container != "default" and not isinstance(typed, pd.DataFrame):
            is_ready = type(typed).__module__.startswith(container)
            typed = typed if is_ready else to_pandas(result.table)
        if not isinstance(typed, pd.DataFrame):
            return typed
        columns = {
            index: _convert_for_estimators(
                cells.reset_index(drop=True), self.categories_.get(index)
            )
            for index, (_, cells) in enumerate(typed.items())
        }
        frame = pd.DataFrame(columns)
        frame.index, frame.columns = typed.index, typed.columns
        if container == "polars":
            import polars

            return polars.from_pandas(frame.set_axis(self.get_feature_names_out(), axis=1))
        return frame if container == "pandas" or isinstance(X, pd.DataFrame) else frame.to_numpy()


def _convert_for_estimators(cells: pd.Series, levels: list[Any] | None) -> pd.Series:
    """NaN for each missing value, and the codes that the categories had in `fit`."""
    if levels is not None and hasattr(cells, "cat"):
        return cells.cat.set_categories(list(dict.fromkeys([*levels, *cells.cat.categories])))
    if cells.dtype == object and isinstance(next(iter(cells.dropna()), None), Decimal):
        return cells.astype("float64")
    if isinstance(cells.array, (pd.arrays.IntegerArray, pd.arrays.BooleanArray)):
        floats = cells.astype("float64")
        if not (floats.abs() >= MAX_EXACT_INTEGER).any():
            return floats
        cells = cells.astype(object)
    return cells.where(cells.notna(), np.nan) if cells.dtype == object else cells


def _to_frame(X: Any) -> Any:
    if issparse(X):
        raise InputError("sparse input is not supported: its columns are numbers already")
    if hasattr(X, "columns") or isinstance(X, dict):
        return X
    cells = np.asarray(X, dtype=object if isinstance(X, list) else None)
    if cells.ndim != 2:
        raise InputError(f"Reshape your data to rows and columns; it has shape {cells.shape}")
    if cells.dtype.kind == "c":
        raise InputError("Complex data not supported")
    if not cells.shape[1]:
        raise InputError(f"0 feature(s) (shape={cells.shape}) while a minimum of 1 is required.")
    return pd.DataFrame(cells)


def _get_names(X: Any) -> list[str] | None:
    """As in scikit-learn, a table has names only if all are text."""
    names = list(
        X if isinstance(X, dict) else getattr(X, "column_names", getattr(X, "columns", ()))
    )
    return names if names and all(isinstance(name, str) for name in names) else None


def _to_tuple(names: str | Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _check_choices(given: Sequence[str], known: Sequence[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"{name!r} is not one of the {what}: {', '.join(known)}")
