"""True and false, in words or digits."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, get_byte_lengths
from simon.parsing.formats import (
    ColumnFormat,
    FormatContext,
    InferredFormat,
    IssueKind,
    ParseResult,
)

# A boolean column uses one language, so F, S and N are codes. Entry 0 is in every language.
# Frozen, because the statistics that stored models read count exactly these.
_LANGUAGES = (
    ("true yes", "false no"),
    ("t", "f"),
    ("y", "n"),
    ("on", "off"),
    ("sí sì si sim s", "não nao n"),
    ("verdadero verdadeiro vero vrai v", "falso faux f"),
    ("oui o", "non n"),
    ("ja j wahr", "nein n falsch"),
    ("ja j waar", "nee n onwaar"),
    ("ja j sant sand sann", "nej nei n falskt falsk usann"),
    ("kyllä tosi", "ei epätosi"),
    ("tak prawda", "nie fałsz"),
    ("ano áno pravda", "ne nie nepravda"),
    ("da", "ne nu"),
    ("igen igaz", "nem hamis"),
    ("evet doğru", "hayır hayir yanlış"),
    ("ναι", "όχι οχι"),
    ("да истина так", "нет ложь ні не"),
    ("是 はい 예", "否 いいえ 아니요"),
)
_TRUE_WORDS, _FALSE_WORDS = (
    tuple(dict.fromkeys(" ".join(side).split())) for side in zip(*_LANGUAGES)
)
_WORD_IDS = {word: index for index, word in enumerate(_TRUE_WORDS + _FALSE_WORDS)}
_WORDS = pa.array(_WORD_IDS, TEXT)
_MAX_WORD_LENGTH = max(len(word.encode()) for word in _WORD_IDS)
_WORDS_BY_LANGUAGE = [
    [tuple(dict.fromkeys(" ".join(side).split())) for side in zip(_LANGUAGES[0], language)]
    for language in _LANGUAGES
]
_IS_IN_LANGUAGE = np.array(
    [[word in true + false for true, false in _WORDS_BY_LANGUAGE] for word in _WORD_IDS]
)
_DIGIT = re.compile(r"[01]([.,]0+)?")
_FLAG_PAIRS = ({"y", "n"}, {"t", "f"}, {"on", "off"})
"""Pairs of short words that nearly always mean true and false if a column has both."""


def parse_booleans(values: pa.Array, format: ColumnFormat) -> ParseResult:
    """A boolean has few distinct values, for which Python is faster than Arrow's kernels."""
    meanings = {
        **dict.fromkeys(map(_normalize_word, format.false_values), 0),
        **dict.fromkeys(map(_normalize_word, format.true_values), 1),
    }
    words = map(_normalize_word, values.to_pylist())
    codes = np.array(
        [int(word[0]) if _DIGIT.fullmatch(word) else meanings.get(word, -1) for word in words], int
    )
    result = ParseResult(pa.array(codes == 1))
    result.add_issue(IssueKind.INVALID, codes < 0, "is neither true nor false")
    return result


def infer_boolean_format(
    values: pa.Array, counts: np.ndarray, context: FormatContext, partial: ColumnFormat
) -> InferredFormat:
    """Complete `partial` with the words of the language that spells the most rows."""
    if partial.true_values or partial.false_values:
        return InferredFormat(replace(partial, dtype=pa.bool_()))
    raw_words, rows = values.to_pylist(), np.zeros(len(_LANGUAGES))
    words = list(map(_normalize_word, raw_words))
    for word, count in zip(words, counts.tolist()):
        if word in _WORD_IDS:
            rows += count * _IS_IN_LANGUAGE[_WORD_IDS[word]]
    true_values, false_values = _WORDS_BY_LANGUAGE[rows.argmax()]
    format = replace(partial, dtype=pa.bool_(), true_values=true_values, false_values=false_values)
    matched_words = {*words} & {*true_values, *false_values}
    is_code = not context.is_declared and _may_be_codes(matched_words, raw_words, context)
    return InferredFormat(format, "the cells may be codes" if is_code else None)


def count_boolean_word_rows(
    values: pa.Array, among: np.ndarray, weights: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """For each column of a batch, the highest row count of any one language's boolean words."""
    short = np.flatnonzero(among & (get_byte_lengths(values) <= _MAX_WORD_LENGTH))
    if not len(short):
        return np.zeros(len(offsets) - 1)
    word_ids = pc.index_in(values.take(short), _WORDS).to_numpy(zero_copy_only=False)
    indices, word_ids = short[word_ids >= 0], word_ids[word_ids >= 0].astype(int)
    rows = np.zeros((len(offsets) - 1, len(_LANGUAGES)))
    columns = np.searchsorted(offsets, indices, side="right") - 1
    np.add.at(rows, columns, _IS_IN_LANGUAGE[word_ids] * weights[indices, None])
    return np.asarray(rows.max(axis=1))


def _may_be_codes(words: set[str], raw_words: list[str], context: FormatContext) -> bool:
    """`ON` is also Ontario, `NO` and `SI` are countries, and `S` and `N` hemispheres."""
    if not words or words in _FLAG_PAIRS or any(len(word.encode()) > 2 for word in words):
        return False
    if "category" in context.header_kinds:
        return True
    is_usual = words == {"y"} or (words == {"no"} and "NO" not in raw_words)
    return len(words) == 1 and not is_usual and "flag" not in context.header_kinds


def _normalize_word(word: str) -> str:
    return word.strip().lower()
