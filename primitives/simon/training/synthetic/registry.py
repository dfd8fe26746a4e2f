"""The registry of column generators, and the column that a generator returns."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum
from typing import Callable

from simon.training.synthetic.random_source import RandomSource

CARDINALITY_LABELS = ("categorical", "text")
"""The labels that depend only on how often the names in a column repeat."""


class HeaderNoise(Enum):
    """The fractions of generic, random and misleading headers that a column's cells tolerate."""

    HIGH = (0.15, 0.1, 0.15)
    MEDIUM = (0.18, 0.14, 0.0)
    LOW = (0.05, 0.0, 0.0)
    NONE = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class SyntheticColumn:
    """Clean cells, before a header and corruptions are added."""

    cells: list[str]
    topic: str = ""
    """A topic of headers.tsv, which overrides the generator's `headers`."""
    labels: tuple[str, ...] = ()
    """Overrides the generator's `label`. Ancestors are implied."""
    header_noise: HeaderNoise = HeaderNoise.HIGH
    unknown_labels: tuple[str, ...] = ()
    """The labels that are neither true nor false, which training ignores."""
    header_terms: tuple[str, ...] = ()
    """Headers that suit these cells only, which override `topic`."""


GeneratorFunction = Callable[[RandomSource, int], SyntheticColumn]


@dataclass(frozen=True)
class ColumnGenerator:
    """A registered generator. `register_generator` describes the fields."""

    function: GeneratorFunction
    label: str | None
    weight: float
    topic: str
    can_be_constant: bool

    def __call__(self, rng: RandomSource, row_count: int) -> SyntheticColumn:
        column = self.function(rng, row_count)
        labels = column.labels or ((self.label,) if self.label else ())
        return replace(column, topic=column.topic or self.topic, labels=labels)


GENERATORS: list[ColumnGenerator] = []
INLINE_HEADERS: dict[str, dict[str, list[str]]] = {}
"""The header terms that decorators give, by function name and language."""


def register_generator(
    label: str | None, weight: float, headers: str = "", can_be_constant: bool = True
) -> Callable[[GeneratorFunction], ColumnGenerator]:
    """Register the decorated `function(rng, row_count)` as a generator.

    Args:
        label: The label of its columns, or None if no label applies.
        weight: Its sampling frequency, relative to all other generators.
        headers: Its usual headers, the most common first, as in `"en:mac|mac address de:mac"`,
            where ~ is replaced by an entity such as "customer". Or a topic of headers.tsv, which
            holds the shared and the long lists. If empty, each column must set its `topic`.
        can_be_constant: Whether one repeated value still has the label.
    """

    def register(function: GeneratorFunction) -> ColumnGenerator:
        topic = headers
        _, *parts = re.split(r"(?:^|\s)([a-z]{2}):", headers)
        if parts:
            topic = function.__name__
            INLINE_HEADERS[topic] = {
                language: [term.strip() for term in terms.split("|")]
                for language, terms in zip(parts[::2], parts[1::2])
            }
        GENERATORS.append(ColumnGenerator(function, label, weight, topic, can_be_constant))
        return GENERATORS[-1]

    return register
