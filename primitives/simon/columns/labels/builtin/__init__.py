"""The built-in labels, by the stage of training that introduces them."""

from simon.columns.labels.builtin import commerce, computing, general, people, places, times

_SPECS = {
    spec.name: spec
    for group in (general, people, commerce, places, times, computing)
    for spec in group.SPECS
}

BASE_LABELS, CATEGORY_LABELS, GEOGRAPHIC_LABELS = (
    tuple(_SPECS[name] for name in names.split())
    for names in (
        "address boolean datetime email float int phone text uri",
        "categorical ordinal",
        "state city postal_code latitude longitude country country_code",
    )
)
PAPER_LABELS = BASE_LABELS + CATEGORY_LABELS + GEOGRAPHIC_LABELS
EXTENDED_LABELS = tuple(spec for spec in _SPECS.values() if spec not in PAPER_LABELS)
STRUCTURAL_LABELS = frozenset(name for name, spec in _SPECS.items() if spec.is_structural)

_ADDED_IN_V1 = """identifier uuid money percentage year time duration ip_address list vector json
coordinates county person_name organization currency_code language month weekday empty"""
V1_LABEL_NAMES = frozenset([*(spec.name for spec in PAPER_LABELS), *_ADDED_IN_V1.split()])
"""Frozen. In a model or an annotation of format version 1, every other label is the user's."""
