"""Where a strftime pattern finds its fields in a shape.

A shape is a cell with each digit replaced by 0: `00 March 0000`. A million dates have only a few
shapes, so Python can afford to look at each one.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Mapping

from simon.errors import InputError
from simon.parsing.dates import words
from simon.parsing.text import casefold_and_strip_accents

SERIAL_PATTERN = "%J"
"""Beyond C, `%J` counts days as spreadsheets do, `%Q` milliseconds since 1970, and `%f` is a
fraction of one to nine digits."""

_ALIASES = {
    **{"F": "%Y-%m-%d", "D": "%m/%d/%y", "T": "%H:%M:%S", "R": "%H:%M", "r": "%I:%M:%S %p"},
    **{"e": "%d", "k": "%H", "l": "%I", "P": "%p", "B": "%b", "h": "%b", "A": "%a", "Z": "%z"},
}
# The minimum and maximum digits. Adjacent to another number, a field must have the maximum.
_DIGITS = {
    **{"Y": (4, 4), "y": (2, 2), "j": (1, 3), "f": (1, 9), "s": (1, 11), "Q": (1, 14)},
    **dict.fromkeys("mdHIMS", (1, 2)),
}
_OTHER_FIELDS = {
    "J": r"(?P<J>0{2,5})(?:[.,](?P<f>0{1,9})0*)?",
    "b": rf"(?P<b>{words.WORD})\.?",
    "a": rf"(?P<a>{words.WORD})\.?",
    "p": rf"(?:{words.BEFORE_NOON}|(?P<pm>{words.AFTER_NOON}))",
    "z": (
        r"(?:(?:utc|gmt)?(?P<zone_sign>[-+])(?P<zone_hours>00?)(?::?(?P<zone_minutes>00))?"
        r"|(?P<zone_name>[a-z]{1,4}))"
    ),
}
_SAME_FIELD = str.maketrans("ybIQ", "YmHs")
_TOKEN = re.compile(r"%.?|[0-9]{1,9}|\s+|.", re.DOTALL)
_TRAILING_TIME = re.compile(r"(?<=[^%\s,])(?:T|[_:-]|,?\s[^%]*)(?:%[HIMSfp][^%]*)+$")


@dataclass(frozen=True)
class Layout:
    """What one shape holds under one pattern."""

    spans: Mapping[str, tuple[int, int]]
    """The first byte and the width of each field that is written in digits."""
    word_values: Mapping[str, int]
    """The value of each field that is written with a word or a sign."""


@dataclass(frozen=True)
class Pattern:
    """A compiled strftime pattern."""

    directives: frozenset[str]
    forms: tuple[re.Pattern[str], ...]
    """The whole pattern, then the same without each of its optional parts."""

    def has_any(self, directives: str) -> bool:
        """Whether it holds any of these."""
        return not self.directives.isdisjoint(directives)

    @property
    def has_date(self) -> bool:
        return self.has_any("YysQJ")

    @property
    def has_zone(self) -> bool:
        return self.has_any("zsQ")

    def match_shape(self, shape: str) -> Layout | None:
        for form in self.forms:
            match = form.fullmatch(shape)
            if match:
                return _build_layout(match)
        return None


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Pattern:
    expanded = re.sub(r"%[-#:]?(.)", lambda m: _ALIASES.get(m[1], "%" + m[1]), pattern.strip())
    directives = [
        token[1:] for token in _TOKEN.findall(expanded) if token[0] == "%" and token != "%%"
    ]
    error = _find_error(directives)
    if error:
        raise InputError(f"the date format {pattern!r} {error}")
    return Pattern(
        frozenset(directives), tuple(_compile_form(form) for form in _list_forms(expanded))
    )


def is_day_first(pattern: str) -> bool:
    return bool(re.search("%d.*%[mbB]", pattern))


def swap_day_and_month(pattern: str) -> str | None:
    """The pattern with which `pattern` could be confused, if there is one."""
    if not re.search("%[dm].*%[dm].*%[Yy]", pattern):
        return None
    return re.sub("%[dm]", lambda field: "%m" if field[0] == "%d" else "%d", pattern)


def _find_error(directives: list[str]) -> str | None:
    for directive in directives:
        if directive not in _DIGITS and directive not in _OTHER_FIELDS:
            return f"holds %{directive}, which is not supported"
    fields = set("".join(directives).translate(_SAME_FIELD))
    if len(fields) < len(directives) or ("j" in fields and fields & set("md")):
        return "gives one field twice"
    if "J" in fields:
        return "mixes a serial date with other fields" if len(fields) > 1 else None
    if "s" in fields:
        return "mixes an epoch time with other fields" if fields - set("sf") else None
    if "Y" not in fields and (fields & set("mdja") or "H" not in fields):
        return "needs a year, or else only a time of day"
    if "I" in directives and "p" not in fields:
        return "needs %p to go with %I"
    for field, larger in ("dm", "MH", "SM", "fS", "pH"):
        if field in fields and larger not in fields:
            return f"needs %{larger} to go with %{field}"
    return None


def _list_forms(expanded: str) -> list[str]:
    """A cell may omit its fraction, its seconds or its whole time if that is zero."""
    forms = [expanded, re.sub(r"[.,:]%f", "", expanded)]
    if "%f" not in forms[-1]:
        forms.append(re.sub(r"[:.]%S", "", forms[-1]))
    if "%p" in expanded and "%S" not in forms[-1]:
        forms.append(re.sub(r"[:.]%M", "", forms[-1]))
    if re.search("%[dj]", expanded):
        forms.append(_TRAILING_TIME.sub("", expanded))
    return list(dict.fromkeys(forms))


def _compile_form(form: str) -> re.Pattern[str]:
    tokens = ["", *_TOKEN.findall(form), ""]
    parts = []
    for index, (before, token, after) in enumerate(zip(tokens, tokens[1:], tokens[2:])):
        if _is_number(token):
            parts.append(_build_number_regex(token, form, _is_number(before) or _is_number(after)))
        elif token[0] == "%":
            parts.append(_OTHER_FIELDS.get(token[1:], "%"))
        elif token[0] in "0123456789":
            # A shape does not show digits, so they become a field whose name says what it must be.
            parts.append(f"(?P<literal_{index}_{token}>{'0' * len(token)})")
        elif (before, after) == ("%d", "%H") and token in ("T", " "):
            parts.append(r"(?:t|\s+)")
        elif token.isspace():
            parts.append(r"\s*" if after in ("%p", "%z") else r"\s+")
        else:
            parts.append(re.escape(token))
    return re.compile(rf"\s*{''.join(parts)}\s*", re.IGNORECASE)


def _is_number(token: str) -> bool:
    return token[:1] == "%" and token[1:] in _DIGITS


def _build_number_regex(token: str, form: str, is_adjacent_to_number: bool) -> str:
    name = token[1:]
    min_digits, max_digits = _DIGITS[name]
    # With no date beside it, 3:2 is a score or a ratio.
    is_bare_clock = name in "MS" and not re.search("%[Yy]", form)
    if (is_adjacent_to_number and name != "f") or is_bare_clock:
        min_digits = max_digits
    digits = f"(?P<{name}>0{{{min_digits},{max_digits}}})"
    if name == "d" and "%b" in form:
        return f"{digits}{words.ORDINAL_ENDING}?"
    return f"(?P<epoch_sign>-)?{digits}" if name in "sQ" else digits


def _build_layout(match: re.Match[str]) -> Layout | None:
    spans, word_values = {}, {}
    for name, text in match.groupdict().items():
        if text is None:
            continue
        if text[0] == "0":
            spans[name] = (len(match.string[: match.start(name)].encode()), len(text))
            continue
        value = _get_word_value(name, text)
        if value is None:
            return None
        word_values[name] = value
    return Layout(spans, word_values)


@lru_cache(maxsize=4096)
def _get_word_value(name: str, text: str) -> int | None:
    if name in ("a", "b"):
        return words.get_numbers_by_name("month" if name == "b" else "weekday").get(
            casefold_and_strip_accents(text)
        )
    if name == "zone_name":
        return words.ZONE_HOURS.get(text.lower())
    # The rest are flags: a minus sign, or the afternoon.
    return int(text != "+")
