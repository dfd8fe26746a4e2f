"""Labels that say how a column behaves."""

from simon.columns.labels.constraints import CODE_COMPANIONS, NOT_NUMERIC
from simon.columns.labels.spec import D3M_TYPES, SCHEMA_ORG, Constraint, LabelSpec

SPECS = (
    # Where a code cannot be told from a count, low thresholds give a column both labels.
    LabelSpec(
        "int",
        "whole numbers",
        type="integer",
        uri=SCHEMA_ORG + "Integer",
        parser="number",
        threshold=0.1,
        is_structural=True,
    ),
    LabelSpec(
        "categorical",
        "categories",
        type="categorical",
        uri=D3M_TYPES + "CategoricalData",
        threshold=0.15,
        is_structural=True,
    ),
    LabelSpec(
        "ordinal",
        "ordered levels",
        "categorical",
        uri=D3M_TYPES + "OrdinalData",
        threshold=0.6,
        is_structural=True,
    ),
    LabelSpec(
        "float",
        "decimal numbers",
        type="real",
        uri=SCHEMA_ORG + "Float",
        parser="number",
        is_structural=True,
    ),
    LabelSpec(
        "text",
        "free words",
        type="string",
        uri=SCHEMA_ORG + "Text",
        threshold=0.25,
        constraints=(NOT_NUMERIC,),
        is_structural=True,
    ),
    LabelSpec(
        "boolean",
        "true-or-false flags",
        type="boolean",
        uri=SCHEMA_ORG + "Boolean",
        parser="boolean",
        compatible_labels=("categorical", "int"),
        threshold=0.3,
    ),
    LabelSpec(
        "identifier",
        "identifiers",
        uri=SCHEMA_ORG + "identifier",
        threshold=0.3,
        compatible_labels=CODE_COMPANIONS,
        roles=("key", "code"),
    ),
    LabelSpec(
        "empty",
        "no values",
        type="unknown",
        constraints=(
            Constraint(lambda statistics: statistics.value_count == 0, "the column has values"),
        ),
    ),
)
