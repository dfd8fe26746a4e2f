"""Infers the order of the levels of an ordinal column.

`scales.tsv` holds a scale on each line, from low to high, with `|` between synonyms of a level.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Any, Mapping, Sequence

from simon.parsing.dates.words import load_name_lists
from simon.parsing.intervals import rank_by_numbers
from simon.parsing.text import casefold_and_strip_accents

_NON_ANSWERS = """don't know|do not know|dk|not sure|unsure|no opinion|no answer|no response|refused
|prefer not to say|prefer not to answer|not applicable|n/a|other|others|unknown|missing|not stated
|not specified|not rated|total|no sabe|no contesta|ns/nc|no aplica|otro|otros|ne sait pas|nsp|autre
|sans opinion|weiß nicht|keine angabe|sonstige|não sei|não sabe|outro|non so|altro|weet niet|anders
|geen mening|onbekend|nie wiem|trudno powiedzieć|vet inte|ved ikke|затрудняюсь ответить
|undetermined|unspecified|undefined|unclassified|unrated|ungraded|not available|not reported
|no data|can't say|cannot say|don't know/refused|decline to answer|does not apply
|all ages|unmeasured|not measured
|sin dato|sin información|no informado|non renseigné|inconnu|unbekannt|insgesamt|ignorado
|não informado|totale|totaal|其他|未知|不限|不详|その他|不明|わからない|無回答|기타"""
# A hyphen at the end is kept, because it tells the grade A- from A.
_SPACING = re.compile(r"[\s_.,'’]|-(?=.*\w)")
_WORD = re.compile(r"[一-鿿]|[^\W_一-鿿]+(?:['’]s)?")
_LEVEL_PAIR = re.compile(r"(.+?)(?:\s?[/-]\s?| to )(.+)")
# Adverbs from weak to strong. The empty entry is the adjective alone.
_INTENSIFIERS = (
    "slightly|a little|a bit|mildly|un poco|un peu|etwas|un po|een beetje",
    "somewhat|fairly|moderately|rather|partly|partially|algo|plutot|assez|eher|abbastanza|redelijk",
    "",
    "very|highly|strongly|muy|tres|sehr|muito|molto|zeer|heel|bardzo|mycket|очень",
    "extremely|completely|totally|fully|extremadamente|totalmente|extremement|vollig|ausserst",
)
_MAX_DEGREE_COUNT = 15
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "des", "on", "nie", "не", "not ")
_NEAR_ZERO = ("not at all ", "not very ", "not too ", "not so ")
_NEUTRAL = re.compile(r"neutr[ae]l?[eo]?|neutraal|(neither|ni|weder|nem) .*")
# A level with one of these words does not have the rank of its keyword.
_QUALIFIERS = frozenset(
    _WORD.findall(
        "not no non nor less more than below above under over without some very too almost semi "
        "sub pre post partial incomplete didn did sin sans ohne kein nicht pas nao incompleto "
        "incompleta 不 非 无 未 较 很"
    )
)


def infer_category_order(levels: Sequence[str]) -> tuple[str, ...] | None:
    """`levels` sorted from low to high, or None if their order is unknown.

    The result omits non-answers such as "don't know", and up to 20% of levels without a rank.
    """
    non_answers = _load_non_answers()
    normalized = {
        level: casefold_and_strip_accents(level).strip()
        for level in levels
        if _get_key(level) not in non_answers
    }
    texts = sorted(set(normalized.values()) - {""})
    rankers = (
        rank_by_numbers,
        _rank_by_scale,
        _rank_by_differing_words,
        _rank_by_intensifiers,
        _rank_by_keywords,
    )
    for rank_texts in rankers:
        ranks = rank_texts(texts)
        if len(set(ranks.values())) > 1 and len(ranks) >= max(0.8 * len(texts), len(levels) / 4):
            ranked = (level for level, text in normalized.items() if text in ranks)
            return tuple(sorted(ranked, key=lambda level: (ranks[normalized[level]], level)))
    return None


def list_scale_words() -> list[str]:
    """Every spelling of every level in `scales.tsv`, once."""
    return sorted({word for scale in load_scales() for synonyms in scale for word in synonyms})


def _rank_by_scale(texts: Sequence[str]) -> Mapping[str, Any]:
    return _select_scale({text: _look_up_level(text) for text in texts})


def _look_up_level(text: str) -> Mapping[int, float]:
    """The rank of `text` on each scale that has it. `low/medium` lies between its two parts."""
    index = _load_scale_index()
    pair = _LEVEL_PAIR.fullmatch(text)
    if _get_key(text) in index or not pair:
        return dict(index.get(_get_key(text), ()))
    left, right = (dict(index.get(_get_key(part), ())) for part in pair.groups())
    return {scale: (left[scale] + right[scale]) / 2 for scale in left if scale in right}


def _select_scale(ranks_by_text: Mapping[str, Mapping[int, float]]) -> Mapping[str, float]:
    """The ranks on the scale with the best coverage, unless an equally good scale disagrees."""
    by_scale: dict[int, dict[str, float]] = {}
    for text, ranks in ranks_by_text.items():
        for scale, rank in ranks.items():
            by_scale.setdefault(scale, {})[text] = rank
    best = max(map(_count_coverage, by_scale.values()), default=None)
    candidates = [ranks for ranks in by_scale.values() if _count_coverage(ranks) == best]
    orders = {tuple(sorted(ranks, key=ranks.__getitem__)) for ranks in candidates}
    return candidates[0] if len(orders) == 1 else {}


def _rank_by_keywords(texts: Sequence[str]) -> Mapping[str, Any]:
    """Ranks for `gold medal` or `graduated high school`, by the longest known phrase in each."""
    if len({year for text in texts for year in re.findall(r"\d{4}", text)}) > 1:
        return {}  # A month name does not rank `march 1992` against `july 1990`.
    ranks = _select_scale({text: _look_up_keyword(text) for text in texts})
    return ranks if len(set(ranks.values())) == len(ranks) >= min(3, len(texts)) else {}


def _look_up_keyword(text: str) -> Mapping[int, float]:
    words = _WORD.findall(text)[:12]
    result: dict[int, float] = {}
    covered: set[int] = set()
    for length in range(len(words), 0, -1):
        for start in range(len(words) - length + 1):
            key, span = (
                _get_key("".join(words[start : start + length])),
                set(range(start, start + length)),
            )
            is_keyword = key in _load_scale_index() and (len(key) > 2 or not key.isascii())
            if is_keyword and not span <= covered:
                covered |= span
                if _QUALIFIERS.isdisjoint(words[:start] + words[start + length :]):
                    result = {**dict(_load_scale_index()[key]), **result}
    return result


def _rank_by_intensifiers(texts: Sequence[str]) -> Mapping[str, Any]:
    """Ranks for degrees of any one adjective: `very unmotivated`, `somewhat motivated`."""
    phrases = [" ".join(_WORD.findall(text)) for text in texts]
    best: dict[str, float] = {}
    for adjective in sorted({phrase.rpartition(" ")[2] for phrase in phrases[:_MAX_DEGREE_COUNT]}):
        scale = {f"{prefix}{adjective}": rank for prefix, rank in _build_degree_prefixes().items()}
        ranks = {text: scale[phrase] for text, phrase in zip(texts, phrases) if phrase in scale}
        if len(ranks) > max(2, len(best)):
            best = ranks
    neutral = {text: 0.0 for text, phrase in zip(texts, phrases) if _NEUTRAL.fullmatch(phrase)}
    return {**best, **neutral} if best else {}


@lru_cache(maxsize=None)
def _build_degree_prefixes() -> dict[str, float]:
    """The rank of an adjective after each combination of an adverb and a negation."""
    ranks: dict[str, float] = dict(zip(_NEAR_ZERO, (-9, -0.5, -0.5, -0.5)))
    for degree, adverbs in enumerate(_INTENSIFIERS, 1):
        for adverb in adverbs.split("|"):
            ranks[f"{adverb} ".lstrip()] = degree
            ranks.update({f"{adverb} {prefix}".lstrip(): -degree for prefix in _NEGATIVE_PREFIXES})
    return ranks


def _count_coverage(ranks: Mapping[str, float]) -> tuple[int, int]:
    return len(ranks), len(set(ranks.values()))


def _rank_by_differing_words(texts: Sequence[str]) -> Mapping[str, Any]:
    """Ranks for `stage ii` or `low spend`, after removing the words that all `texts` share."""
    phrases = [re.split(r"[\s_]+|-(?=\w)", text) for text in texts]
    prefix_length = _count_common_prefix(phrases)
    suffix_length = _count_common_prefix([phrase[::-1] for phrase in phrases])
    cores = [" ".join(phrase[prefix_length : len(phrase) - suffix_length]) for phrase in phrases]
    ranks = _rank_by_scale(cores)
    return {text: ranks[core] for text, core in zip(texts, cores) if core in ranks}


def _get_key(level: str) -> str:
    return _SPACING.sub("", casefold_and_strip_accents(level))


@lru_cache(maxsize=None)
def _load_non_answers() -> frozenset[str]:
    return frozenset(map(_get_key, _NON_ANSWERS.split("|")))


@lru_cache(maxsize=None)
def load_scales() -> list[list[list[str]]]:
    lines = Path(__file__).with_name("scales.tsv").read_text(encoding="utf-8").splitlines()
    return [[level.split("|") for level in line.split("\t")] for line in lines]


@lru_cache(maxsize=None)
def _load_scale_index() -> dict[str, list[tuple[int, int]]]:
    """For each level's key, the scales that hold it and its rank on each."""
    # Full and short names share a scale, because columns mix them: "June", "July", "Sept".
    calendars: dict[tuple[str, str], list[list[str]]] = {}
    for names in load_name_lists():
        scale = calendars.setdefault((names.kind, names.language), [[] for _ in names.names])
        for synonyms, spellings in zip(scale, names.names):
            synonyms += spellings

    index: dict[str, list[tuple[int, int]]] = {}
    for scale_index, scale in enumerate([*load_scales(), *calendars.values()]):
        for rank, synonyms in enumerate(scale):
            for word in synonyms:
                index.setdefault(_get_key(word), []).append((scale_index, rank))
    return index


def _count_common_prefix(phrases: Sequence[Sequence[str]]) -> int:
    """The number of leading words that all `phrases` share."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*phrases))))
