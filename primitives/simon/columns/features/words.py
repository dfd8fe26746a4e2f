"""Static multilingual word vectors, and the splitting of names and cells into their words."""

from __future__ import annotations

import re
import unicodedata
from functools import cached_property, lru_cache
from typing import Mapping, Sequence

import numpy as np

VECTOR_SIZE = 64
VECTOR_SCALE = 32
"""A stored 8-bit component is this multiple of a value with unit variance."""

_WORDS_FILE, _VECTORS_FILE = "words.txt", "word_vectors.bin"
_MAX_WORD_LENGTH = 24
_SKIP_COST = 1.6  # Of a character outside every piece. A piece costs from 1 to 2.

_DIACRITICS = re.compile("[\u0300-\u036f\u3099\u309a]")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LETTERS = re.compile(r"[^\W\d_]+")
_NAME_TOKEN = re.compile(r"[^\W\d_]+|\d+|[#%?$€/]")
FIRST_IDEOGRAPH = "\u2e80"


def remove_diacritics(text: str) -> str:
    return text if text.isascii() else _DIACRITICS.sub("", unicodedata.normalize("NFKD", text))


def split_name(name: str) -> list[str]:
    """The lower-case words of a column name. A run of digits becomes `0`."""
    text = _CAMEL_CASE_BOUNDARY.sub(" ", remove_diacritics(name[:200])).lower()
    return ["0" if token[0].isdigit() else token for token in _NAME_TOKEN.findall(text)]


class WordVectors:
    """A vector for each word of a vocabulary that is sorted by frequency. Row 0 is padding."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.files = {name: files[name] for name in (_WORDS_FILE, _VECTORS_FILE)}
        self.vectors = np.frombuffer(files[_VECTORS_FILE], np.int8).reshape(-1, VECTOR_SIZE)
        self.split_compound = lru_cache(maxsize=8192)(self._split_compound)

    @classmethod
    def from_vectors(cls, words: Sequence[str], vectors: np.ndarray) -> WordVectors:
        """Quantize `vectors`, whose components have unit variance."""
        codes = np.rint(vectors * VECTOR_SCALE).clip(-127, 127).astype(np.int8)
        return cls(
            {
                _WORDS_FILE: "\n".join(["", *words]).encode(),
                _VECTORS_FILE: bytes(VECTOR_SIZE) + codes.tobytes(),
            }
        )

    def find_cell_words(self, text: str) -> tuple[list[int], int]:
        """The rows of the known words of the lower-case `text`, and its number of words.

        Only words outside ASCII are split, as Chinese and Japanese have no spaces.
        """
        words = _LETTERS.findall(remove_diacritics(text))
        if text.isascii():
            return list(filter(None, map(self._rows.get, words))), len(words)
        rows: list[int] = []
        for word in words:
            if not word.isascii() or word in self._rows:
                rows += self.split_compound(word)
        return rows, max(len(words), len(rows))

    @cached_property
    def _rows(self) -> dict[str, int]:
        words = self.files[_WORDS_FILE].decode().split("\n")
        return dict(zip(words, range(len(words))))

    def _split_compound(self, word: str) -> tuple[int, ...]:
        """The rows of the fewest and most frequent words that cover `word`."""
        rows = self._rows
        if word in rows:
            return (rows[word],)
        word = word[-_MAX_WORD_LENGTH:]
        min_length = 1 if word[0] >= FIRST_IDEOGRAPH else 2
        best: list[tuple[float, tuple[int, ...]]] = [(0, ())]
        for end in range(1, len(word) + 1):
            cost, pieces = best[-1][0] + _SKIP_COST, best[-1][1]
            for start in range(end - min_length + 1):
                row = rows.get(word[start:end])
                if row and (total := best[start][0] + 1 + row / len(rows)) < cost:
                    cost, pieces = total, (*best[start][1], row)
            best.append((cost, pieces))
        return best[-1][1]

    def __reduce__(self) -> tuple[type, tuple[Mapping[str, bytes]]]:
        return WordVectors, (self.files,)
