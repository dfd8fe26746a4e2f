"""The text models by name, and their settings."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, fields, replace
from typing import Any, Mapping, Sequence, Union

from simon.errors import InputError

MIN_CELL_LENGTH = 20
"""The three pooling layers of the paper's network reduce a shorter cell to length 0."""


@dataclass(frozen=True)
class NgramSettings:
    """The default model has no settings: it selects its configuration on held-out data."""


@dataclass(frozen=True)
class SvmSettings:
    language: str = "english"
    cost: float = 1.0


@dataclass(frozen=True)
class KernelSettings:
    vectors: str = ""
    """Pretrained vectors: a spaCy pipeline's directory, or a fastText `.bin` or `.vec` file."""
    extra_words: int = 200_000
    """This many of the most frequent pretrained words are kept even if no document has them."""


@dataclass(frozen=True)
class EncoderSettings:
    encoder: str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class CnnSettings:
    sequence_length: int = 200
    words: int = 30_000
    regions: tuple[int, ...] = (1, 3)
    filters: int = 256
    dropout: float = 0.3
    learning_rate: float = 0.004
    batch_size: int = 32
    epochs: int = 12
    vectors: str = ""
    """As in `KernelSettings`. If it is empty, vectors are trained on the corpus."""
    dimensions: int = 64
    """The size of vectors that are trained on the corpus. Pretrained ones are reduced to it."""
    word_dropout: float = 0.0
    """The probability with which training deletes each word, which also shortens an epoch."""
    vector_dropout: float = 0.0
    """The dropout rate on the components of the word vectors."""


@dataclass(frozen=True)
class CharacterSettings:
    network: str = field(default="fast", metadata={"choices": ("fast", "paper")})
    cell: str = field(default="sentence", metadata={"choices": ("sentence", "line")})
    max_cells: int = 16
    max_len: int = 100
    learning_rate: float = 0.003
    batch_size: int = 16
    epochs: int = 12


Settings = Union[
    NgramSettings, SvmSettings, KernelSettings, EncoderSettings, CnnSettings, CharacterSettings
]

_TABLE_2_EXTRAS: dict[str, Any] = {"dimensions": 300, "word_dropout": 0.5, "vector_dropout": 0.1}
"""The paper uses neither kind of dropout, but has five times the training documents."""

MODELS: dict[str, Settings] = {
    "ngrams": NgramSettings(),
    "svm": SvmSettings(),
    "kernel": KernelSettings(),
    "encoder": EncoderSettings(),
    "cnn": CnnSettings(),
    # Table 2 of the Averbis paper.
    "cnn-a": CnnSettings(191, 29_524, (15,), 560, 0.10, 0.0017, 32, 12, **_TABLE_2_EXTRAS),
    "cnn-b": CnnSettings(410, 48_736, (7,), 975, 0.03, 0.0022, 64, 20, **_TABLE_2_EXTRAS),
    "characters": CharacterSettings(),
    # Sections 4.2.3 and 4.2.4 of the SIMON paper, which gives no learning rate or batch size.
    "paper-tweets": CharacterSettings("paper", "line", 10, 280, 0.001, 16),
    "paper-email": CharacterSettings("paper", "sentence", 500, 100, 0.001, 16),
}


SEARCH_RANGES: dict[str, tuple[Any, Any, bool]] = {
    "sequence_length": (50, 1000, True),
    "words": (10_000, 50_000, False),
    "regions": (3, 18, False),
    "filters": (200, 2000, True),
    "dropout": (0.0, 0.7, False),
    "learning_rate": (1e-4, 5e-2, True),
    "batch_size": (16, 256, True),
}
"""Table 1 of the Averbis paper: the inclusive bounds, and whether to sample on a log scale."""


def resolve_settings(models: Sequence[str], overrides: Mapping[str, Any]) -> dict[str, Settings]:
    """Each model's settings with `overrides` applied. Raises `InputError` on an invalid one."""
    for name in models or [""]:
        if name not in MODELS:
            raise InputError(f"there is no model {name!r}; choose from {', '.join(MODELS)}")
    known = {declared.name for name in models for declared in fields(MODELS[name])}
    for setting in overrides.keys() - known:
        available = ", ".join(sorted(known)) or "none"
        raise InputError(f"{' + '.join(models)} has no setting {setting!r}; it takes {available}")
    return {name: _apply_overrides(MODELS[name], overrides) for name in models}


def _apply_overrides(settings: Settings, overrides: Mapping[str, Any]) -> Settings:
    changes = {}
    for declared in fields(settings):
        if declared.name in overrides:
            value = _parse_value(declared.name, overrides[declared.name], declared.default)
            choices = declared.metadata.get("choices")
            if choices and value not in choices:
                raise InputError(f"{declared.name} must be {' or '.join(choices)}, not {value!r}")
            changes[declared.name] = value
    changed = replace(settings, **changes)
    if isinstance(changed, CharacterSettings) and changed.max_len < MIN_CELL_LENGTH:
        raise InputError(f"max_len must be at least {MIN_CELL_LENGTH}, not {changed.max_len}")
    return changed


def _parse_value(name: str, value: Any, default: Any) -> Any:
    """Convert `value`, which may be command-line text, to the type of `default`."""
    if isinstance(default, str):
        return str(value)
    if isinstance(default, tuple):
        items = value if isinstance(value, (list, tuple)) and value else str(value).split(",")
        return tuple(_parse_value(name, item, default[0]) for item in items)
    try:
        number = type(default)(str(value))
    except ValueError:
        number = math.nan
    if name.endswith("dropout"):
        is_valid, expected = 0 <= number < 1, "at least 0 and below 1"
    else:
        is_valid = 0 < number < math.inf
        expected = "a positive integer" if isinstance(default, int) else "a positive number"
    if not is_valid:
        raise InputError(f"{name} must be {expected}, not {value!r}")
    return number
