"""Ranks levels by the numbers in them: `3`, `18-24`, `under $5k`, `stage 2`, `1 - poor`."""

from __future__ import annotations

import re
from typing import Any, Mapping, NamedTuple, Sequence

_PLAIN = r"[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf)"
_BRACKETED_INTERVAL = re.compile(rf"[(\[]\s*({_PLAIN})\s*[,;]\s*({_PLAIN})\s*[)\]]")
_NUMBER = re.compile(
    r"(?:(?P<grouped>[1-9]\d{0,2}(?:[.,'\s]\d{3})+(?!\d|[.,]\d{3}))(?P<cents>[.,]\d+)?"
    r"|(?P<decimal>\d+(?:[.,]\d+)?|(?<!\w)\.\d+))(?:st|nd|rd|th|er|[º°ª])?"
    r"(?:\s?(?P<magnitude>k|mil|million|millions|millones|mio|bn|billion|lakhs?|wan|тыс|млн)\b)?"
)
_MAGNITUDES = {
    None: 1,
    "k": 1e3,
    "mil": 1e3,
    "bn": 1e9,
    "billion": 1e9,
    "wan": 1e4,
    "lakh": 1e5,
    "lakhs": 1e5,
    "тыс": 1e3,
}
_MINUS = re.compile(r"(?:^|[<>=≤≥(]|[-–]\s|\b[^\W\d]{2,}\s)\s*[-−][$€£]?$")

# The words below are in lower case, without accents.
_UNDER = """< ≤ under below less fewer lower younger up upto before earlier menos menor menores
hasta ate antes abaixo moins jusqu avant unter weniger bis vor meno fino sotto onder minder jonger
tot ponizej do mindre менее меньше до
within alle pod alatt alti kurang"""
_OVER = """> ≥ + over above more greater higher older plus least after later mas mayor mayores mais
acima apres uber mehr ab alter oltre piu boven meer ouder vanaf powyzej wiecej mer mere более
больше старше свыше yli nad felett uzeri peste lebih beyond"""
_CONJUNCTIONS = """to and or than from between through at of a al de y o e ou entre et que von
und oder als da di van en dan of od i til till от и"""
_UNDER_WORDS, _OVER_WORDS = frozenset(_UNDER.split()), frozenset(_OVER.split())
_INTERVAL_WORDS = _UNDER_WORDS | _OVER_WORDS | frozenset(_CONJUNCTIONS.split())
_RATE_WORDS = frozenset(["/", "per", "por", "par", "pro", "a", "every"])
_AGE_WORDS = frozenset(["age", "ages", "aged", "old"])
_ZERO_WORDS = frozenset(
    [
        "none",
        "never",
        "zero",
        "ninguno",
        "nenhum",
        "aucun",
        "keine",
        "geen",
        "no",
        "nil",
        "ninguna",
        "nessuno",
        "无",
        "なし",
    ]
)
_DAYS_IN_UNIT = {
    r"s|sec\w*|se[gk]und\w*": 1 / 86_400,
    r"分|分钟|min|mins|minu\w+": 1 / 1440,
    r"小时|時間|h|hrs?|hours?|horas?|heures?|stunden?|or[ae]|uur|uren": 1 / 24,
    r"天|日|d|days?|dias?|jours?|tag|tagen?|giorn[oi]|dag|dagen": 1,
    r"周|週間|wks?|weeks?|weken|semanas?|semaines?|wochen?|settiman[ae]": 7,
    r"月|mos?|months?|mes|meses|mois|monat|monaten?|mes[ei]|maand|maanden": 30.4375,
    r"年|yrs?|years?|anos?|ans?|annees?|jahr|jahren?|ann[oi]|jaar|jaren": 365.25,
}

_NUMBER_WORDS = [
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
]
# Rewrites of other spellings into those above.
_REWRITES = {
    **{rf"\b{word}\b": str(value) for value, word in enumerate(_NUMBER_WORDS)},
    r"\bonce\b": "1 time",
    r"\btwice\b": "2 times",
    r"\b(than|under|over|within) an? (?=hour|day|week|month|year)": r"\1 1 ",
    "及?(以下|以内|未満|未满)|少于|小于|不足|不到|低于": " < ",
    "及?以上|大于|超过|高于|超": " > ",
    r"至|到|から|[个個ヶか](?=月)": " ",
    "[万萬]": " wan ",
}

# A level's position in a list, as in `1 - poor`, `b) 18-24`, `level 3: high` or `poor (1)`.
_ENUMERATIONS = (
    re.compile(
        r"(?P<stem>[^\d<>-]*)(?P<position>-?\d+)(?:\s*[-–=:._)\]]\s*[^\W\d]|[.:)]\s|_[<>]?\d+\D).*"
    ),
    re.compile(r"(?P<stem>\(?)(?P<position>[a-z])[.):]\s.+"),
    re.compile(r"\D+(?P<stem>[(\[])(?P<position>-?\d+)[)\]]"),
)
_LOOSE_ENUMERATION = re.compile(
    r"(?P<stem>[^\d<>-]*)(?P<position>\d{1,2})(?:[\s–=:.)-]*[^\W\d]\D*)?"
)
_YEAR_AND_PART = re.compile(r"(?P<stem>\D*)(?P<year>\d{4})\s?[-/:]?\s?[qhtswm]?(?P<part>\d\d?)")
_PART_AND_YEAR = re.compile(r"(?P<stem>[qhtswm]?)(?P<part>\d\d?)[-/\s](?P<year>(?:19|20)\d\d)")


class _Interval(NamedTuple):
    bounds: list[float]
    units: list[str]
    """The unit of each bound, or an empty string."""
    open_side: int
    """-1 if the interval has no lower bound, 1 if it has no upper bound, otherwise 0."""
    words: frozenset[str]


def rank_by_numbers(texts: Sequence[str]) -> Mapping[str, Any]:
    """A sort key for each of the normalized `texts`, by the notation that most of them follow."""
    rankers = (
        _rank_plain_numbers,
        _rank_periods,
        _rank_enumerated,
        _rank_intervals,
        _rank_loosely_enumerated,
    )
    return max((rank_texts(texts) for rank_texts in rankers), key=len)


def _rank_plain_numbers(texts: Sequence[str]) -> Mapping[str, Any]:
    """Plain numbers, and intervals in bracket notation."""
    ranks: dict[str, tuple[float, ...]]
    ranks = {text: (float(text),) for text in texts if re.fullmatch(_PLAIN, text)}
    for match in filter(None, map(_BRACKETED_INTERVAL.fullmatch, texts)):
        ranks[match.string] = tuple(map(float, match.groups()))
    return ranks


def _rank_periods(texts: Sequence[str]) -> Mapping[str, Any]:
    """Parts of years, such as `2020-q1` or `q1 2020`."""
    matches = (_YEAR_AND_PART.fullmatch(text) or _PART_AND_YEAR.fullmatch(text) for text in texts)
    return {
        match.string: (int(match["year"]), int(match["part"]))
        for match in matches
        if match and not match[0].isdigit()
    }


def _rank_enumerated(texts: Sequence[str]) -> Mapping[str, Any]:
    for enumeration in _ENUMERATIONS:
        matches = [match for match in map(enumeration.fullmatch, texts) if match]
        ranks = {
            match.string: ord(match["position"])
            if match["position"].isalpha()
            else float(match["position"])
            for match in matches
        }
        if len({match["stem"] for match in matches}) == 1:
            # The ends of a scale often have words while its middle has none.
            ranks.update({text: float(text) for text in texts if re.fullmatch(r"-?\d+", text)})
            if len(set(ranks.values())) == len(ranks) >= 0.8 * len(texts):
                return ranks
    return {}


def _rank_loosely_enumerated(texts: Sequence[str]) -> Mapping[str, Any]:
    """`1 poor` or `stage 2b`. Without a separator, the numbers must be consecutive."""
    matches = [match for match in map(_LOOSE_ENUMERATION.fullmatch, texts) if match]
    positions = {int(match["position"]) for match in matches}
    if len({match["stem"] for match in matches}) != 1 or max(positions) > len(positions):
        return {}
    if not matches[0]["stem"] and len(positions) < len(matches):
        return {}
    return {match.string: (int(match["position"]), match.string) for match in matches}


def _rank_intervals(texts: Sequence[str]) -> Mapping[str, Any]:
    # An `m` is a million beside thousands or money. Elsewhere it may be metres or minutes.
    has_millions = any(re.search(r"\d\s?k\b|[$€£]", text) for text in texts)
    expanded = (
        re.sub(r"(?<=\d)\s?m\b", " million", text) if has_millions else text for text in texts
    )
    intervals = {
        text: interval for text, interval in zip(texts, map(_parse_interval, expanded)) if interval
    }
    factors = _get_unit_factors(list(intervals.values()))
    if not intervals or factors is None:
        return {}
    ranks = {text: (0.0, 0, 0.0) for text in texts if text in _ZERO_WORDS}
    for text, interval in intervals.items():
        bounds = [
            bound * factors.get(unit, 1) for bound, unit in zip(interval.bounds, interval.units)
        ]
        if bounds[0] <= bounds[-1]:
            ranks[text] = (bounds[0], interval.open_side, bounds[-1])
    return ranks


def _parse_interval(text: str) -> _Interval | None:
    text = text.replace("_", " ")
    for pattern, replacement in _REWRITES.items():
        text = re.sub(pattern, replacement, text)
    numbers = list(_NUMBER.finditer(text))
    if len(numbers) not in (1, 2):
        return None
    bounds = [_parse_bound(number) for number in numbers]
    factors = [_MAGNITUDES.get(number["magnitude"], 1e6) for number in numbers]
    if factors[0] == 1 and bounds[0] <= bounds[-1]:
        factors[0] = factors[-1]  # As in "10-20k".

    words = re.findall(r"[^\W\d]+|[<>≤≥+/]", _NUMBER.sub(" ", text))
    open_side = (not _OVER_WORDS.isdisjoint(words)) - (not _UNDER_WORDS.isdisjoint(words))
    units = [_find_unit(text[number.end() :]) for number in numbers]
    amounts = [bound * factor for bound, factor in zip(bounds, factors)]
    if len(numbers) == 2:
        return _Interval(amounts, units, 0, frozenset(words) - _INTERVAL_WORDS)
    # With a single bound, a conjunction such as the "a" of "a1" is part of a code.
    return _Interval(
        amounts, units, open_side, frozenset(words) - (_INTERVAL_WORDS if open_side else set())
    )


def _parse_bound(number: re.Match[str]) -> float:
    digits = number["decimal"] or re.sub(r"\D", "", number["grouped"]) + (number["cents"] or "")
    is_negative = _MINUS.search(number.string[: number.start()])
    return float(digits.replace(",", ".")) * (-1 if is_negative else 1)


def _find_unit(text: str) -> str:
    words = re.findall(r"[^\W\d]+", _NUMBER.sub(" ", text))
    return next((word for word in words if word not in _INTERVAL_WORDS), "")


def _get_unit_factors(intervals: Sequence[_Interval]) -> dict[str, float] | None:
    """The factor that converts each unit to a common one, or None if the units are incompatible."""
    if any(interval.words & {"am", "pm"} for interval in intervals):
        return None
    days = {
        unit: factor
        for unit in {unit for interval in intervals for unit in interval.units}
        for names, factor in _DAYS_IN_UNIT.items()
        if re.fullmatch(names, unit)
    }
    if len(set(days.values())) > 1:
        has_time_units = all(
            unit in days or not bound
            for interval in intervals
            for bound, unit in zip(interval.bounds, interval.units)
        )
        is_rate = any(interval.words & _RATE_WORDS for interval in intervals)
        return days if has_time_units and not is_rate else None
    # The first letters of a word are the same in the singular and the plural.
    ignored = _AGE_WORDS | days.keys()
    stems = [{word.rstrip("s")[:4] for word in item.words - ignored} for item in intervals]
    longest_stems = max(stems, key=len, default=set())
    return {} if all(stem <= longest_stems for stem in stems) else None
