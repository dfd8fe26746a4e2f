"""Labels about time."""

from simon.columns.labels.constraints import CODE_COMPANIONS, NOT_NUMERIC, WORDS_PATTERN
from simon.columns.labels.spec import SCHEMA_ORG, LabelSpec
from simon.columns.profiling.statistics import YEAR_RANGE

SPECS = (
    LabelSpec(
        "datetime",
        "dates",
        type="dateTime",
        uri=SCHEMA_ORG + "DateTime",
        parser="date",
        roles=("time",),
    ),
    LabelSpec("time", "times of day", parser="time"),
    LabelSpec(
        "year",
        "years",
        "int",
        value_range=YEAR_RANGE,
        threshold=0.25,
        roles=("calendar",),
        compatible_labels=CODE_COMPANIONS,
    ),
    LabelSpec(
        "month",
        "names of months",
        "ordinal",
        pattern=WORDS_PATTERN,
        constraints=(NOT_NUMERIC,),
        roles=("calendar",),
    ),
    LabelSpec(
        "weekday",
        "names of weekdays",
        "ordinal",
        pattern=WORDS_PATTERN,
        constraints=(NOT_NUMERIC,),
        roles=("calendar",),
    ),
    LabelSpec("duration", "lengths of time with their units", pattern=r".*\d.*[^\d.,].*|p.*\d.*"),
    LabelSpec(
        "period",
        "quarters, weeks or spans of years",
        pattern=r".*\d.*",
        compatible_labels=("categorical", "ordinal"),
        roles=("digits", "calendar"),
    ),
)
