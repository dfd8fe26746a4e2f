"""`data_transformation.column_parser.Simon`."""

from typing import Any, Dict, List, Optional, Sequence

import numpy as np
import pyarrow as pa
from d3m.container import DataFrame, ndarray
from d3m.metadata import hyperparams, params
from d3m.metadata.base import NO_VALUE
from d3m.primitive_interfaces.base import CallResult
from d3m.primitive_interfaces.unsupervised_learning import UnsupervisedLearnerPrimitiveBase

from simon._utils.arrow import cast_to_text, is_text_type
from simon.columns.results import ColumnAnnotation
from simon.d3m import semantic_types as st
from simon.d3m.applying import match_profiles
from simon.d3m.calls import check_timeout, run_call
from simon.d3m.descriptions import CONTROL, build_primitive_metadata
from simon.d3m.frames import Column, build_outputs, list_columns, read_columns, select_columns
from simon.d3m.hyperparameters import ColumnHyperparams, ResultHyperparams, make_bool_hyperparameter
from simon.d3m.parse_specs import (
    INVALID_CELLS_KEY,
    dump_invalid_cells,
    dump_parse_spec,
    load_parse_spec,
)
from simon.d3m.parsing import (
    PARSED_TYPES,
    ParsedColumn,
    get_annotation,
    parse_cells,
    resolve_annotations,
)
from simon.d3m.profiles import Profile


class Params(params.Params):
    profiles: Optional[Sequence[Any]]


class Hyperparams(ColumnHyperparams, ResultHyperparams):
    parse_semantic_types = hyperparams.Set(
        hyperparams.Enumeration(PARSED_TYPES, st.FLOAT),
        PARSED_TYPES,
        semantic_types=CONTROL,
        description="The types of the columns to parse.",
    )
    parse_categorical_target_columns = make_bool_hyperparameter(
        False, "Also parse targets that are classes."
    )
    on_misfit = hyperparams.Enumeration(
        ["warn", "raise"],
        "warn",
        semantic_types=CONTROL,
        description="With `warn`, an invalid cell becomes NaN and is listed in the metadata, an "
        "ambiguous column stays text, and both are logged. `raise` raises an error instead.",
    )
    day_first = hyperparams.Enumeration[Optional[bool]](
        [None, True, False],
        None,
        semantic_types=CONTROL,
        description="For dates whose cells do not tell day from month.",
    )
    decimal_mark = hyperparams.Enumeration[Optional[str]](
        [None, ".", ","],
        None,
        semantic_types=CONTROL,
        description="For numbers whose cells do not tell.",
    )


class SimonColumnParser(
    UnsupervisedLearnerPrimitiveBase[DataFrame, DataFrame, Params, Hyperparams]
):
    """
    Parses columns of text by their semantic types. Replaces `column_parser.Common`.

    It reads local number formats, money and percentages, and all the dates of a column by one
    format. After one of SIMON's profilers it reads them as that profiler found them, and gives
    them their true types in place of Text. `fit` decides the format of any other column.
    """

    metadata = build_primitive_metadata(
        "data_transformation.column_parser.Simon",
        "Parse columns by their semantic types",
        ["DATA_CONVERSION"],
        ["parser", "semantic types", "numbers", "dates", "tabular"],
    )

    # There is no constructor, because stored pickles pass every argument of the inherited one.
    _training_inputs: Optional[DataFrame] = None
    _profiles: Optional[List[Profile]] = None

    def set_training_data(self, *, inputs: DataFrame) -> None:
        self._training_inputs, self._profiles = inputs, None

    def fit(
        self, *, timeout: Optional[float] = None, iterations: Optional[int] = None
    ) -> CallResult[None]:
        """Decide which columns to parse, and by which formats. There are no iterations."""
        inputs = self._training_inputs
        if inputs is not None and self._profiles is None:
            self._profiles = run_call(lambda: self._fit_frame(inputs), timeout)
        return CallResult(None)

    def produce(
        self,
        *,
        inputs: DataFrame,
        timeout: Optional[float] = None,
        iterations: Optional[int] = None,
    ) -> CallResult[DataFrame]:
        """The inputs, with numbers in place of text. Dates become seconds since 1970.

        An unfitted parser uses the formats that `fit` would decide on these inputs.
        """
        return CallResult(run_call(lambda: self._parse_frame(inputs), timeout))

    def get_params(self) -> Params:
        return Params(profiles=self._profiles and [profile.to_dict() for profile in self._profiles])

    def set_params(self, *, params: Params) -> None:
        profiles = params and params["profiles"]  # Release 0.1.0 stored None.
        self._training_inputs = None
        self._profiles = profiles and list(map(Profile.from_dict, profiles))

    def _fit_frame(self, inputs: DataFrame) -> List[Profile]:
        return self._infer_profiles(inputs, list_columns(inputs, inputs.metadata))

    def _infer_profiles(self, inputs: DataFrame, columns: List[Column]) -> List[Profile]:
        pairs = [
            (column, annotation)
            for column in select_columns(columns, self.hyperparams)
            if (annotation := get_annotation(column)) and self._should_parse(column, annotation)
        ]
        table = read_columns(inputs, [column for column, _ in pairs])
        annotations = {
            index: annotation
            for index, ((_, annotation), cells) in enumerate(zip(pairs, table.columns))
            if is_text_type(cells.type)
        }
        return [
            Profile(pairs[index][0].index, annotation.name, parse_spec=dump_parse_spec(annotation))
            for index, annotation in resolve_annotations(
                table, annotations, self.hyperparams
            ).items()
        ]

    def _parse_frame(self, inputs: DataFrame) -> DataFrame:
        columns = list_columns(inputs, inputs.metadata)
        if self._profiles is None:
            profiles = self._infer_profiles(inputs, columns)
        else:
            profiles = match_profiles(self._profiles, columns)
        table = read_columns(inputs, [columns[profile.index] for profile in profiles])
        values, updates = {}, {}
        for profile, cells in zip(profiles, table.columns):
            check_timeout()
            if profile.parse_spec and is_text_type(cells.type):
                column, text = columns[profile.index], cast_to_text(cells)
                annotation = load_parse_spec(column.name, profile.parse_spec, "string")
                parsed = parse_cells(text, annotation, self.hyperparams["on_misfit"])
                values[column.index] = parsed.values
                updates[column.index] = _build_update(column, annotation, text, parsed)
        return build_outputs(inputs, columns, updates, self.hyperparams, values)

    def _should_parse(self, column: Column, annotation: ColumnAnnotation) -> bool:
        holds_classes = annotation.type in ("boolean", "categorical") and column.has_any(st.TARGETS)
        return (
            column.structural_type in (str, None)
            and st.URI_OF_TYPE[annotation.type] in self.hyperparams["parse_semantic_types"]
            and (not holds_classes or self.hyperparams["parse_categorical_target_columns"])
        )


def _build_update(
    column: Column, annotation: ColumnAnnotation, cells: pa.Array, parsed: ParsedColumn
) -> Dict[str, Any]:
    values, semantic_types = parsed.values, column.semantic_types
    if annotation.labels or not annotation.fixed:  # Our profiler may have written Text for it.
        uri = st.URI_OF_TYPE[annotation.type]
        if uri == st.INTEGER and values.dtype == float and (values > np.floor(values)).any():
            uri = st.FLOAT
        others = [other for other in semantic_types if other not in st.COLUMN_TYPES]
        roles = [st.TIME] if uri == st.DATE_TIME else []
        semantic_types = (*dict.fromkeys([uri, *others, *roles]),)
    number_type = int if values.dtype.kind in "iu" else float
    update = {
        "semantic_types": semantic_types,
        "structural_type": ndarray if annotation.type == "realVector" else number_type,
    }
    if parsed.invalid_mask.any():
        update[INVALID_CELLS_KEY] = dump_invalid_cells(
            cells, parsed.invalid_mask, annotation.is_protected
        )
    elif INVALID_CELLS_KEY in column.metadata:
        update[INVALID_CELLS_KEY] = NO_VALUE
    return update
