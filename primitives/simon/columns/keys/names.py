"""What the names of tables and columns say about keys."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from typing import Iterable, NamedTuple, Sequence, Tuple

from simon.columns.keys import vocabulary
from simon.parsing.text import casefold_and_strip_accents

Words = Tuple[str, ...]

EXACT, QUALIFIED, ABBREVIATED, PARTIAL, RELATED = 1.0, 0.85, 0.7, 0.55, 0.4
"""The grades of similarity to `customers`: `customer`, `billing_customer`, `cust`,
`customer_type` and `custody`."""

_WORD_BOUNDARY = re.compile(r"(?<=[^\W\dA-Z_])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_INFLECTION = re.compile(r"(?<=\w{3})(?:[aeiouysx]|(?<=e)n)+$")
_KEY_WORDS = vocabulary.ID_WORDS | vocabulary.CODE_WORDS
_MAX_WORDS, _MAX_PREFIX_LENGTH, _MAX_ABBREVIATION_LENGTH = 12, 3, 5


class ColumnName(NamedTuple):
    words: frozenset[str]
    stems: tuple[Words, ...]
    """The readings of the name without its key words. The first is the likeliest."""
    key_strength: float
    """1 for `customer_id`, less for `customer_no` or `custid`, and 0 for `customer`."""
    is_generic: bool
    """Whether the name says only that the column is a key."""
    is_quantity: bool


class TableName(NamedTuple):
    words: frozenset[str]
    """Those of the whole name, with its schema and affixes."""
    entity: Words
    """What a row is."""
    column_prefix: str
    """An abbreviation with which the table's columns start, such as `c` in `c_custkey`."""


def split_words(name: str) -> Words:
    return tuple(_WORD.findall(casefold_and_strip_accents(_WORD_BOUNDARY.sub(" ", name))))[
        :_MAX_WORDS
    ]


@lru_cache(maxsize=2**14)
def get_root(word: str) -> str:
    """`word` without the endings in which its singular and plural may differ."""
    return _INFLECTION.sub("", vocabulary.IRREGULAR_PLURALS.get(word, word))


def parse_table_names(names: Sequence[str], columns: Sequence[Sequence[str]]) -> list[TableName]:
    """A word that nearly all tables share, such as an application's prefix, names no entity."""
    unqualified = [split_words(name.rpartition(".")[2]) for name in names]
    counts = Counter(word for words in unqualified if len(words) > 1 for word in set(words))
    shared = {word for word, count in counts.items() if count >= max(0.8 * len(names), 3)}
    shared -= {words[0] for words in unqualified if len(words) == 1}
    ignored = shared | vocabulary.TABLE_AFFIXES | vocabulary.CONNECTIVES
    parsed = []
    for name, words, column_names in zip(names, unqualified, columns):
        entity = tuple(word for word in words if word not in ignored and not word.isdigit())
        entity = entity or words
        prefix = _find_column_prefix("".join(entity), column_names)
        parsed.append(TableName(frozenset(split_words(name)), entity, prefix))
    return parsed


def parse_column_name(name: str, table: TableName) -> ColumnName:
    all_words = split_words(name)
    words = all_words[1:] if all_words[:1] == (table.column_prefix,) else all_words
    stem = _remove_key_words(words)
    stems = [stem]
    strength = 0.0
    if vocabulary.ID_WORDS.intersection(words):
        strength = 1.0
    elif vocabulary.CODE_WORDS.intersection(words):
        strength = 0.7
    elif stem and (split_stem := _remove_key_affix(stem)):
        strength = 0.6
        stems.insert(0, split_stem)
    if len(words) < len(all_words) and not stem:
        stems.append(_remove_key_words(all_words))
    if vocabulary.PREPOSITIONS.intersection(stem):
        stems.append(tuple(word for word in stem if word not in vocabulary.PREPOSITIONS))
    is_count = words[:1] in (("num",), ("number",), ("no",), ("n",), ("nb",)) and (
        "of" in words or (len(words) > 1 and words[-1].endswith("s"))
    )
    has_quantity_word = not vocabulary.QUANTITY_WORDS.isdisjoint(words)
    is_quantity = is_count or (has_quantity_word and not strength)
    return ColumnName(
        words=frozenset(words).union(stems[0]),
        stems=tuple(filter(None, stems)),
        key_strength=0.0 if is_quantity else strength,
        is_generic=bool(words) and vocabulary.ROW_WORDS.issuperset(stems[0]),
        is_quantity=is_quantity,
    )


def compare_stems(stems: Iterable[Words], entity: Words) -> float:
    """How well the best of a column's `stems` names `entity`, from 0 to `EXACT`."""
    return max((_compare_words(stem, entity) for stem in stems), default=0.0) if entity else 0.0


def compare_to_own_table(column: ColumnName, table: TableName) -> float:
    """How well `column` is named as the key of its own table."""
    if column.is_generic:
        return EXACT
    similarity = compare_stems(column.stems, table.entity)
    if similarity == QUALIFIED:  # `parent_category_id` is not the key of `categories`.
        return RELATED
    # In a key's name, even one or two letters may abbreviate the table: `au_id`, `sid`.
    is_initial = any(
        _is_subsequence("".join(stem), "".join(table.entity)) and len("".join(stem)) <= 2
        for stem in column.stems
    )
    return max(similarity, ABBREVIATED * bool(is_initial and column.key_strength))


def mentions(entity: Words, other: Words) -> bool:
    """Whether a longer name, such as `film_actor` or `orderdetails`, has `other` in it."""
    root = _join_roots(other)
    return (
        bool(root)
        and root != _join_roots(entity)
        and (root in _join_roots(entity) or root in "".join(entity))
    )


def list_index_terms(words: Words) -> set[str]:
    """Terms of which two names share at least one if `compare_stems` finds them similar."""
    joined = "".join(words)
    terms = {f"={_join_roots(words)}", f"={get_root(joined)}", f"$={get_root(joined)[-4:]}"}
    terms.add("^" + ("".join(word[0] for word in words) if len(words) > 1 else joined))
    for word in words:
        consonants = word[0] + re.sub("[aeiou]", "", word[1:])
        terms.update([get_root(word), word[:3], word[:2] + "-", consonants[:2] + "-"])
    return terms


def _find_column_prefix(entity: str, column_names: Sequence[str]) -> str:
    first_words = [words[0] for words in map(split_words, column_names) if len(words) > 1]
    for word, count in Counter(first_words).most_common(1):
        is_shared = count >= max(0.8 * len(column_names), 2) and word not in _KEY_WORDS
        if is_shared and len(word) <= _MAX_PREFIX_LENGTH and _is_subsequence(word, entity):
            return word
    return ""


def _remove_key_words(words: Words) -> Words:
    return tuple(
        word
        for word in words
        if word not in _KEY_WORDS and word not in vocabulary.CONNECTIVES and not word.isdigit()
    )


def _remove_key_affix(words: Words) -> Words:
    for suffix in vocabulary.KEY_SUFFIXES:
        if words[-1].endswith(suffix):
            return (*words[:-1], words[-1][: -len(suffix)])
    for prefix in vocabulary.KEY_PREFIXES:
        if words[0].startswith(prefix) and len(words[0]) >= len(prefix) + 3:
            return (words[0][len(prefix) :], *words[1:])
    return ()


def _join_roots(words: Words) -> str:
    return "".join(map(get_root, words))


@lru_cache(maxsize=2**14)
def _compare_words(stem: Words, entity: Words) -> float:
    joined_stem, joined_entity = "".join(stem), "".join(entity)
    if joined_entity in (joined_stem, f"{joined_stem}s"):
        return EXACT
    stem_root, entity_root = get_root(joined_stem), get_root(joined_entity)
    stem_roots, entity_roots = tuple(map(get_root, stem)), tuple(map(get_root, entity))
    if stem_root == entity_root or sorted(stem_roots) == sorted(entity_roots):
        return EXACT - 0.05  # `state` and `status` have one root.
    if stem_roots[-len(entity) :] == entity_roots or _has_suffix(stem_root, entity_root):
        return QUALIFIED
    if len(stem) == len(entity) and all(map(_is_abbreviation, stem, entity)):
        return ABBREVIATED
    if entity_roots[-len(stem) :] == stem_roots or _has_suffix(entity_root, stem_root):
        return ABBREVIATED - 0.05  # `line_id` for `invoice_lines`.
    is_acronym = len(entity) > 1 and joined_stem == "".join(word[0] for word in entity)
    if (
        is_acronym
        or set(entity_roots) <= set(stem_roots)
        or set(stem_roots) <= set(entity_roots)
        or (len(stem) > len(entity) and all(map(_is_abbreviation, stem[::-1], entity[::-1])))
        or (len(stem) == 1 and _is_abbreviation(joined_stem, joined_entity))
    ):
        return PARTIAL
    is_related = any(len(word) >= 4 and word[:4] == other[:4] for word in stem for other in entity)
    return RELATED * is_related


def _has_suffix(word: str, suffix: str) -> bool:
    return len(suffix) >= 4 and len(word) >= len(suffix) + 3 and word.endswith(suffix)


def _is_abbreviation(word: str, other: str) -> bool:
    short, long = sorted([word, other], key=len)
    if get_root(short) == get_root(long):
        return True
    if long.startswith(short):
        return len(short) >= 3
    return 3 <= len(short) <= _MAX_ABBREVIATION_LENGTH and (
        _is_subsequence(short, long) and sum(letter in "aeiou" for letter in short[1:]) <= 1
    )


def _is_subsequence(short: str, long: str) -> bool:
    """Both must also start with the same letter."""
    letters = iter(long)
    return short[:1] == long[:1] and all(letter in letters for letter in short)
