"""The declaration of one label."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Callable, NamedTuple
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from simon._utils.arrow import match_pattern
from simon.columns.labels.detectors import Detector
from simon.columns.labels.schemes import Scheme, select_scheme
from simon.columns.profiling.statistics import ColumnStatistics
from simon.parsing.declarations import Declaration

SCHEMA_ORG = "http://schema.org/"
D3M_TYPES = "https://metadata.datadrivendiscovery.org/types/"
PERSONAL_DATA_CATEGORIES = ("direct", "sensitive", "indirect")
"""From the strongest."""

_INHERITED_FIELDS = (
    *("type", "parser", "pattern", "validator", "schemes", "value_range"),
    *("compatible_labels", "roles", "personal_data"),
)


class Constraint(NamedTuple):
    """A fact about a whole column that must hold for it to get a label."""

    predicate: Callable[[ColumnStatistics], np.ndarray]
    violation_message: str


@dataclass(frozen=True)
class LabelSpec:
    """One meaning that a column can have. Unset fields come from the parent."""

    name: str
    description: str
    """A plural noun phrase, as it reads in a reason."""
    parent: str | None = None
    type: str | None = None
    """The D3M column type that the label implies."""
    uri: str | None = None
    """The label's semantic type in D3M metadata, where a standard one exists. Not inherited."""
    parser: str | None = None
    """What converts the cells: `number`, `boolean`, `date`, `time` or `vector`."""
    pattern: str | None = None
    """An RE2 pattern that each normalized cell matches in full."""
    validator: Callable[[str], bool] | None = None
    """A test, such as a checksum, of each normalized cell that matches `pattern`."""
    schemes: tuple[Scheme, ...] = ()
    """Alternative formats, such as those of several countries. One must hold for the whole column.
    Those with a checksum come first."""
    value_range: tuple[float, float] | None = None
    """The inclusive bounds of each parsed number."""
    constraints: tuple[Constraint, ...] = ()
    """Added to those of the parent."""
    compatible_labels: tuple[str, ...] = ()
    """The structural labels that may accompany this one, apart from its ancestors."""
    roles: tuple[str, ...] = ()
    """Any of `location`, `time`, `calendar` (a year or its part, so later tables have other
    values), `key` (distinct cells name the rows), `code` (a cell such as
    `NA` or `ON` is a value), `digits` (a cell is never cast to a number, even if it has only
    digits), `fixed_width` (a short cell may have lost leading zeros) and
    `birth` (dates of birth, so a two-digit year is never in the future)."""
    personal_data: str | None = None
    """`direct`, `sensitive` or `indirect`."""
    detectors: tuple[Detector, ...] = ()
    """What finds the label's values inside free text. Not inherited."""
    threshold: float = 0.5
    """The score at which a newly trained model assigns the label. Not inherited."""
    is_structural: bool = False
    """Whether the label says how a column behaves. A column has one other built-in label at most,
    with its ancestors. Not inherited."""
    is_custom: bool = False
    """Whether a user defined the label."""
    declaration: Declaration | None = None
    """What every raw cell must pass, if a user declared the label. Not inherited."""

    @property
    def semantic_type(self) -> str:
        return self.uri or f"urn:simon:label:{quote(self.name, safe='')}"

    def inherit_from(self, parent: LabelSpec) -> LabelSpec:
        fields = {name: getattr(self, name) or getattr(parent, name) for name in _INHERITED_FIELDS}
        constraints = tuple(dict.fromkeys(parent.constraints + self.constraints))
        return replace(self, constraints=constraints, **fields)

    def match_values(self, values: pa.Array) -> np.ndarray:
        """The mask of the normalized `values` that pass `pattern`, `validator` and `schemes`.

        If there are `schemes`, `values` must come from one column.
        """
        mask = match_pattern(values, self.pattern) if self.pattern else np.ones(len(values), bool)
        if self.validator:
            mask[mask] = list(map(self.validator, values.filter(mask).to_pylist()))
        if self.schemes and mask.any():
            candidates = values.filter(mask).to_pylist()
            scheme = select_scheme(self.schemes, candidates)
            mask[mask] = list(map(scheme.match_value, candidates)) if scheme else False
        return mask


def build_custom_spec(name: str) -> LabelSpec:
    """The spec of a label that a model learned from a user's examples."""
    return LabelSpec(name, f"like the examples of {name}", is_custom=True)
