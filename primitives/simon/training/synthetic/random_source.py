"""The seeded random source that all generators share."""

from __future__ import annotations

import math
import random
from typing import Callable, Mapping, Sequence, TypeVar

import numpy as np

T = TypeVar("T")

# fmt: off
LOCALES = {
    "en_US": 28, "en_GB": 6, "en_CA": 2, "en_AU": 2, "en_IN": 1, "es_ES": 4, "es_MX": 3, "es_CO": 1,
    "fr_FR": 7, "fr_CA": 1, "de_DE": 6, "de_AT": 1, "de_CH": 1, "pt_BR": 4, "pt_PT": 1, "it_IT": 4,
    "nl_NL": 3, "pl_PL": 2.5, "sv_SE": 2.2, "ru_RU": 2.2, "zh_CN": 3.5, "ja_JP": 3.0, "da_DK": 0.4,
    "fi_FI": 0.4, "cs_CZ": 0.4, "tr_TR": 0.4, "el_GR": 0.3, "ko_KR": 0.6,
    "hu_HU": 0.3, "ro_RO": 0.3, "id_ID": 0.4, "uk_UA": 0.3, "es_AR": 0.8, "es_CL": 0.8,
    "zh_TW": 0.6, "nl_BE": 0.5,
}
# fmt: on
_ALPHABETS = {
    "#": "0123456789",
    "!": "123456789",
    "?": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "^": "0123456789abcdef",
    "*": "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ",
}


class RandomSource(random.Random):
    """A seeded random source. `locale` is the locale of the column being generated."""

    def __init__(self, seed: int | str) -> None:
        super().__init__(seed)
        self.np = np.random.default_rng(self.getrandbits(64))
        self.locale = "en_US"
        self.pools: dict[object, list[str]] = {}
        """Values that are slow to generate, kept for later columns."""

    @property
    def language(self) -> str:
        return self.locale[:2]

    @property
    def country(self) -> str:
        return self.locale[3:]

    def bernoulli(self, probability: float) -> bool:
        return self.random() < probability

    def choose(self, *options: T) -> T:
        return self.choice(options)

    def choose_weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def log_uniform(self, low: float, high: float) -> float:
        """A number between `low` and `high` whose logarithm is uniform."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def log_randint(self, low: int, high: int) -> int:
        return int(self.log_uniform(low, high + 1))

    def randints(self, low: int, high: int, count: int) -> list[int]:
        return self.np.integers(low, high, count, endpoint=True).tolist()

    def choose_many(self, values: Sequence[T], count: int) -> list[T]:
        return [values[index] for index in self.randints(0, len(values) - 1, count)]

    def choose_distinct(self, values: Sequence[T], count: int) -> list[T]:
        """Up to `count` of `values`, without replacement."""
        return self.sample(values, min(count, len(values)))

    def repeat_levels(self, levels: Sequence[T], row_count: int) -> list[T]:
        """`row_count` of `levels`, uniform or Zipf-distributed, and sometimes sorted."""
        weights = np.arange(1.0, len(levels) + 1) ** -self.choose(0, 0, 0.5, 1, 1, 1.5, 2.2)
        indices = self.np.choice(len(levels), row_count, p=weights / weights.sum())
        if self.bernoulli(0.15):
            indices.sort()
        return [levels[index] for index in indices.tolist()]

    def build_column(
        self, sample_values: Callable[[int], list[T]], row_count: int, unique_probability: float
    ) -> list[T]:
        """A new value in each row with `unique_probability`, otherwise fewer values repeated."""
        if self.bernoulli(unique_probability):
            return sample_values(row_count)
        return self.repeat_levels(
            sample_values(self.log_randint(2, max(2, row_count * 2 // 3))), row_count
        )

    def sample_column(
        self, values: Sequence[T], row_count: int, unique_probability: float = 0.25
    ) -> list[T]:
        cells = self.build_column(
            lambda count: self.choose_distinct(values, count), row_count, unique_probability
        )
        return cells + self.choose_many(values, row_count - len(cells))

    def fill_mask(self, mask: str, count: int) -> list[str]:
        """Fill a mask: # a digit, ! a non-zero digit, ? a letter, ^ hex, * a letter or digit."""
        points = np.empty((count, len(mask)), np.uint32)
        noise = self.np.integers(0, 1 << 16, points.shape)
        for position, symbol in enumerate(mask):
            alphabet = np.frombuffer(_ALPHABETS.get(symbol, symbol).encode("utf-32-le"), np.uint32)
            points[:, position] = alphabet[noise[:, position] % len(alphabet)]
        return points.view(f"U{len(mask)}").ravel().tolist()

    def randomize_digits(self, texts: list[str]) -> list[str]:
        """`texts` with their non-zero digits resampled, which makes pooled values distinct."""
        points = np.array(texts).view(np.uint32)
        digits = (points > ord("0")) & (points <= ord("9"))
        points[digits] = self.np.integers(ord("1"), ord("9") + 1, digits.sum())
        return points.view(f"U{len(points) // len(texts)}").tolist()


def format_rows(template: str, **fields: Callable[[], Sequence[object]]) -> list[str]:
    """`template` formatted for each row. Only the `fields` that it names are evaluated."""
    columns: list[Sequence[object]] = []
    for name, sample_values in fields.items():
        before = template
        for end in "}:":
            template = template.replace("{" + name + end, "{" + str(len(columns)) + end)
        if template != before:
            columns.append(sample_values())
    return list(map(template.format, *columns))
