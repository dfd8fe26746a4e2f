"""`data_cleaning.column_type_profiler.Simon`, the path of the original SIMON primitive."""

from typing import Dict, Optional

from d3m.metadata import hyperparams

from simon.d3m import profiler
from simon.d3m import semantic_types as st
from simon.d3m.descriptions import (
    CONTROL,
    PROFILER_ALGORITHMS,
    PROFILER_KEYWORDS,
    TUNING,
    build_primitive_metadata,
)
from simon.d3m.hyperparameters import make_bool_hyperparameter, make_detected_type_set

_INHERITED = profiler.Hyperparams.configuration


class Hyperparams(profiler.Hyperparams):
    """The types, ranges and defaults of version 1.2.3 of the original primitive."""

    detect_semantic_types = make_detected_type_set(
        [*st.ORIGINAL_TYPES, *st.PERSONAL_DATA_TYPES.values()]
    )
    statistical_classification = make_bool_hyperparameter(
        True, _INHERITED["statistical_classification"].description, CONTROL
    )
    max_rows = hyperparams.UniformInt(
        100, 2000, 500, semantic_types=TUNING, description=_INHERITED["max_rows"].description
    )
    p_threshold = hyperparams.Uniform(
        0,
        1,
        0.9,
        upper_inclusive=True,
        semantic_types=TUNING,
        description=_INHERITED["p_threshold"].description,
    )


class SimonCompatibleProfiler(profiler.FittedProfilerBase[Hyperparams]):
    """
    `profiler.Simon` with the path, hyperparameters, defaults and arguments of the original SIMON
    primitive. Like the original, it writes `AmericanPhoneNumber` for phone numbers and `FileName`
    for URIs.

    `python -m simon.d3m.migrate` rewrites a pipeline that names the original's id.
    """

    metadata = build_primitive_metadata(
        "data_cleaning.column_type_profiler.Simon",
        "Learn the semantic types of columns, with the original SIMON interface",
        PROFILER_ALGORITHMS,
        PROFILER_KEYWORDS,
    )

    def __init__(
        self,
        *,
        hyperparams: Hyperparams,
        random_seed: int = 0,
        volumes: Optional[Dict[str, str]] = None,
    ) -> None:
        """`volumes` is not read, because the model is part of the package."""
        super().__init__(hyperparams=hyperparams, random_seed=random_seed, volumes=volumes)
