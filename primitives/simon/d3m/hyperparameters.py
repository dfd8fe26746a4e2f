"""The hyperparameters that several primitives share."""

from collections import OrderedDict
from typing import Optional, Sequence

from d3m.metadata import hyperparams

from simon.columns.labels.registry import BUILTIN_LABELS, get_semantic_type
from simon.d3m import semantic_types as st
from simon.d3m.descriptions import CONTROL, TUNING

_DEFAULT_TYPES = tuple(
    sorted(
        {
            *map(get_semantic_type, BUILTIN_LABELS),
            *(st.FLOAT_VECTOR, st.JSON, st.UNKNOWN, *st.PERSONAL_DATA_TYPES.values()),
            *(st.ATTRIBUTE, st.TIME, st.TRUE_TARGET, st.UNIQUE_KEY, *st.INDEXES),
        }
    )
)


def make_bool_hyperparameter(
    default: bool, description: str, semantic_types: list = CONTROL
) -> hyperparams.UniformBool:
    return hyperparams.UniformBool(default, semantic_types=semantic_types, description=description)


def make_detected_type_set(default: Sequence[str]) -> hyperparams.Set:
    return hyperparams.Set(
        hyperparams.Enumeration(sorted({*_DEFAULT_TYPES, *st.ORIGINAL_TYPES}), st.TEXT),
        tuple(default),
        semantic_types=CONTROL,
        description="The semantic types and roles that may be written. Custom labels of a "
        "model are always written.",
    )


def _make_index_set(description: str) -> hyperparams.Set:
    elements = hyperparams.Hyperparameter[int](-1)
    return hyperparams.Set(elements, (), semantic_types=CONTROL, description=description)


class ColumnHyperparams(hyperparams.Hyperparams):
    """Which columns a primitive works on."""

    use_columns = _make_index_set("The indices of the only columns to work on. Empty means all.")
    exclude_columns = _make_index_set("The indices of columns to skip, if `use_columns` is empty.")

    def __setstate__(self, state: dict) -> None:
        """A pickle that predates a hyperparameter gets its default."""
        super().__setstate__({**self.defaults(), **state})


class ResultHyperparams(hyperparams.Hyperparams):
    """Where the columns that a primitive has worked on go."""

    return_result = hyperparams.Enumeration(
        ["append", "replace", "new"],
        "replace",
        semantic_types=CONTROL,
        description="Put the columns that were worked on after the inputs, in place of their "
        "originals, or in a DataFrame of their own.",
    )
    add_index_columns = make_bool_hyperparameter(True, "With `new`, also return the primary index.")
    replace_index_columns = make_bool_hyperparameter(
        True, "With `append`, still change the primary index in place."
    )


class ProfileHyperparams(ColumnHyperparams):
    """How a profiler annotates."""

    detect_semantic_types = make_detected_type_set(_DEFAULT_TYPES)
    remove_unknown_type = make_bool_hyperparameter(
        True, "Remove `UnknownType` from a column that gets a type."
    )
    overwrite = make_bool_hyperparameter(
        False, "Replace the types that columns already have, except those of keys."
    )
    overrides = hyperparams.Set(
        hyperparams.Hyperparameter[str](""),
        (),
        semantic_types=CONTROL,
        description="Labels to set, each as `COLUMN=LABEL`.",
    )
    model = hyperparams.Hyperparameter[Optional[str]](
        None,
        semantic_types=CONTROL,
        description="The directory of a column model to use in place of the default one.",
    )
    labels = hyperparams.Hyperparameter[Optional[str]](
        None,
        semantic_types=CONTROL,
        description="The path of a TOML file that declares labels by pattern, values or checksum.",
    )
    multi_label_classification = make_bool_hyperparameter(
        True, "Write every label, such as `City`, beside the column's one D3M type."
    )
    statistical_classification = make_bool_hyperparameter(
        False,
        "Let the count of distinct values, not the network, decide `categorical` and `ordinal`.",
        TUNING,
    )
    use_names = make_bool_hyperparameter(True, "Use the column names as well as the cells.", TUNING)
    max_rows = hyperparams.Union[Optional[int]](
        OrderedDict(
            every_row=hyperparams.Constant(None),
            sample=hyperparams.Bounded[int](1, None, 500),
        ),
        "every_row",
        semantic_types=TUNING,
        description="Annotate from this many evenly spaced rows. Keys, and what a parser would "
        "lose, are still checked on every row.",
    )
    p_threshold = hyperparams.Union[Optional[float]](
        OrderedDict(
            calibrated=hyperparams.Constant(None),
            fixed=hyperparams.Uniform(0, 1, 0.5, upper_inclusive=True),
        ),
        "calibrated",
        semantic_types=TUNING,
        description="The score that any label needs, in place of the model's threshold for each.",
    )


class FittedProfileHyperparams(ProfileHyperparams):
    """How a profiler annotates that applies the types from `fit` to later data."""

    on_misfit = hyperparams.Enumeration(
        ["widen", "raise", "ignore"],
        "widen",
        semantic_types=CONTROL,
        description="What to do where `column_parser.Common` would lose cells of later data under "
        "the fitted type. `widen` makes an Integer a Float if that keeps more cells, and lists the "
        "others in the metadata. `raise` raises an error, and `ignore` skips the check.",
    )
