"""Vectorized extraction and hashing of terms."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from typing import Callable, Iterator, Sequence, Tuple

import numpy as np

HASH_BITS = 22
STEM_LENGTH = 5
OPENING_LENGTH = 250
MAX_PREFIX_LENGTH = 12

_BASE = 0x01000193
_MIXER = np.uint32(0x9E3779B1)
_SPACE, _LETTER, _SYMBOL = range(3)
# A batch fits in the CPU cache, and a row index and a hash fit in 32 bits together.
_BATCH_CHARACTERS = 1 << 17
_BATCH_TEXTS = 1 << (32 - HASH_BITS)

Terms = Tuple[np.ndarray, np.ndarray]
"""The text index and the hash of each term occurrence."""


def hash_terms(
    texts: Sequence[str], term_type: str
) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """For each batch of `texts`, yield its size and each term's text index and hash."""
    if term_type == "opening":
        texts = [text[:OPENING_LENGTH] for text in texts]
    ends = np.cumsum([len(text) for text in texts])
    start = 0
    while start < len(texts):
        stop = int(np.searchsorted(ends, ends[start] + _BATCH_CHARACTERS, side="right"))
        batch = texts[start : min(stop, start + _BATCH_TEXTS)]
        rows, hashes = (
            np.concatenate(arrays)
            for arrays in zip(*TERM_EXTRACTORS[term_type](_TextBuffer(batch)))
        )
        hashes ^= hashes >> 15
        hashes *= _MIXER
        yield len(batch), rows, hashes >> (32 - HASH_BITS)
        start += len(batch)


class _TextBuffer:
    """Texts concatenated as code points, with a newline before and after each."""

    def __init__(self, texts: Sequence[str]) -> None:
        encoded = "\n".join(["", *texts, ""]).encode("utf-32-le", "surrogatepass")
        self.codes = np.frombuffer(encoded, np.uint32)
        self.lengths = np.array([len(text) for text in texts])
        self.starts = np.cumsum(self.lengths + 1) - self.lengths
        self.text_indices = np.arange(len(texts), dtype=np.uint32)

    def get_rows(self, positions: np.ndarray) -> np.ndarray:
        """The text index of each of the ascending `positions`."""
        offsets = np.searchsorted(positions, self.starts)
        return np.repeat(self.text_indices, np.diff(offsets, append=len(positions)))

    def tokenize(self) -> tuple[np.ndarray, np.ndarray, Callable[..., np.ndarray]]:
        """The start and end of each word or symbol, and a span hasher for the folded text."""
        folded = _build_folding_table().take(self.codes, mode="clip")
        classes = folded.astype(np.uint8)
        is_letter, is_token = classes == _LETTER, classes != _SPACE
        is_boundary = ~(is_letter[:-1] & is_letter[1:])
        starts = np.flatnonzero(is_boundary & is_token[1:]) + 1
        ends = np.flatnonzero(is_boundary & is_token[:-1]) + 1
        return starts, ends, _make_span_hasher(folded >> 8)


def _extract_words(buffer: _TextBuffer) -> list[Terms]:
    """Each token's prefix, as a language-independent stem, and each longer token in full."""
    starts, ends, hash_spans = buffer.tokenize()
    rows = buffer.get_rows(starts)
    long_tokens = np.flatnonzero(ends - starts > STEM_LENGTH)
    return [
        (rows, hash_spans(starts, np.minimum(ends, starts + STEM_LENGTH))),
        (rows.take(long_tokens), hash_spans(starts.take(long_tokens), ends.take(long_tokens))),
    ]


def _extract_bigrams(buffer: _TextBuffer) -> list[Terms]:
    starts, ends, hash_spans = buffer.tokenize()
    rows, hashes = buffer.get_rows(starts), hash_spans(starts, ends)
    is_same_text = rows[:-1] == rows[1:]
    return [(rows[1:][is_same_text], (hashes[:-1] * _MIXER + hashes[1:])[is_same_text])]


def _extract_character_trigrams(buffer: _TextBuffer) -> list[Terms]:
    """Case-sensitive character trigrams. Other lengths cost more time than they add accuracy."""
    rows, codes = np.repeat(buffer.text_indices, buffer.lengths + 1), buffer.codes[1:]
    hashes = (codes[:-2] * np.uint32(_BASE) + codes[1:-1]) * np.uint32(_BASE) + codes[2:]
    is_same_text = rows[:-2] == rows[2:]
    return [(rows[2:][is_same_text], hashes[is_same_text])]


def _extract_prefixes(buffer: _TextBuffer) -> list[Terms]:
    """Each prefix of a code or date, such as an ISBN's publisher code or a date's year."""
    rows, last = np.nonzero(np.arange(MAX_PREFIX_LENGTH) < buffer.lengths[:, None])
    starts = buffer.starts[rows]
    return [(buffer.text_indices[rows], _make_span_hasher(buffer.codes)(starts, starts + last + 1))]


def _extract_value(buffer: _TextBuffer) -> list[Terms]:
    return [
        (
            buffer.text_indices,
            _make_span_hasher(buffer.codes)(buffer.starts, buffer.starts + buffer.lengths),
        )
    ]


TERM_EXTRACTORS = {
    "words": _extract_words,
    "opening": _extract_words,
    "pairs": _extract_bigrams,
    "characters": _extract_character_trigrams,
    "prefixes": _extract_prefixes,
    "value": _extract_value,
}


def _make_span_hasher(codes: np.ndarray) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Return a function that computes the polynomial hash of spans from prefix sums."""
    powers, inverses = _compute_powers(max(len(codes), 2 * _BATCH_CHARACTERS))
    sums = np.zeros(len(codes) + 1, np.uint32)
    np.cumsum(codes * powers[: len(codes)], dtype=np.uint32, out=sums[1:])
    return lambda starts, ends: (sums.take(ends) - sums.take(starts)) * inverses.take(starts)


@lru_cache(maxsize=2)
def _compute_powers(count: int) -> list[np.ndarray]:
    bases = [_BASE, pow(_BASE, -1, 1 << 32)]
    return [np.cumprod(np.full(count, base, np.uint32), dtype=np.uint32) for base in bases]


@lru_cache(maxsize=1)
def _build_folding_table() -> np.ndarray:
    """For each code point below U+20000: its folded form << 8 | its character class."""
    return np.array([_fold_character(chr(code)) for code in range(0x20000)], np.uint32)


def _fold_character(character: str) -> int:
    if character.isspace():
        return _SPACE
    category = unicodedata.category(character)
    # Chinese and Japanese put no space between words, so each of their characters is a token.
    in_word = category[0] in "LMN" and not "\u3040" <= character <= "\u9fff"
    folded = "0" if category == "Nd" else character.lower()[0]
    return ord(folded) << 8 | (_LETTER if in_word else _SYMBOL)
