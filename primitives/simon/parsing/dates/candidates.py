"""The strftime patterns that could have written a shape, such as `00/00/0000 00:00`."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import product

from simon.parsing.dates import words
from simon.parsing.text import casefold_and_strip_accents

# Dates with no separator, by their number of digits. The likelier come first.
_COMPACT = {
    6: ["%Y%m", "%y%m%d", "%d%m%y", "%m%d%y"],
    8: ["%Y%m%d", "%d%m%Y", "%m%d%Y"],
    10: ["%Y%m%d%H", "%s"],
    12: ["%Y%m%d%H%M"],
    13: ["%Q"],
    14: ["%Y%m%d%H%M%S"],
}
# The fields that the numbers of a date can be, by their widths: `n` is one digit or two.
_NUMERIC_ORDERS = {
    "4nn": ["Ymd"],
    "nn4": ["dmY", "mdY"],
    "nn2": ["dmy", "mdy"],
    "2nn": ["ymd"],
    "4n": ["Ym"],
    "n4": ["mY"],
}
_ORDERS_WITH_MONTH_NAME = {
    "n4": ["dY"],
    "4n": ["Yd"],
    "n2": ["dy"],
    "2n": ["yd"],
    "4": ["Y"],
    "2": ["y"],
}
# Patterns that have the right fields, but more often stand for something other than a date.
_UNLIKELY = re.compile(
    r"""
      %[Yymd],\s*%[Yymd].*%m | %m,\s*%[Yyd] | %[Yyd],\s*%m   # a list of numbers
    | ^%Y[.\s:]%m$ | ^%m[\s:]%Y$                             # a decimal, or two numbers
    | %[Bb].*%y.*%d | %[md][年년]                             # a year at the wrong index
    | ^(?!.*%d)(?!%[Bb]\.?(-|/|\s?['’]|)%y$).*%y             # "May 12" is a day, "May-12" a month
    | ^(?!.*%d)(?=.*%[Yy]).*%[AaHI]                          # a weekday or a time, but no day
    | %[Bb].*%[Aa].*%[Yy]                                    # "mar, 2 mar": the weekday is first
    | ^%[HI].%M\s?(%p\s?)?%z$                                # opening hours, 10:00-12:00
    """,
    re.VERBOSE,
)

_FILLERS = """T of the at on de del a la las el à le às il ore alle um am den der Uhr om uur kl klo
h hs hrs r roku o г года р року в 年 月 日 号 년 월 일"""
_FILLER_SPELLINGS = {word.lower(): word for word in _FILLERS.split()}
_PUNCTUATION = frozenset(" ,./-_:\\'’()")
_TOKEN = re.compile(rf"0+(?:{words.ORDINAL_ENDING}(?![a-z]))?|{words.WORD}|.")

_HALF_DAY = rf"(?:{words.BEFORE_NOON}|{words.AFTER_NOON})"
_CLOCK = re.compile(
    rf"""
    (?P<early>(?![ap]){_HALF_DAY}\ ?)?
    (?<!0)(?P<digits>
        00?:00?(?::00?(?:[.,]0{{1,9}})?)?(?!0|:0)
      | 00?[時时点시]\ ?00?[分분](?:\ ?00?[秒초])?
      | 00?\ ?h\ ?00(?!0)
      | (?<=[0,a-z]\ )00?\.00(?:\.00(?:\.0{{1,9}})?)?(?![0.])
      | 00?(?:\.00)?(?=\ ?{_HALF_DAY}(?![a-z]))
      | 00?\.00(?=\ u[hu]r)
      | (?<=000000[t_ -])0000(?:00(?:\.0{{1,9}})?)?(?!0)
    )
    (?P<late>\ ?{_HALF_DAY}(?![a-z]))?
    (?P<zone>\ ?(?:(?:utc|gmt)?[-+]00(?::?00)?(?![0/.-])|(?:utc|gmt)[-+]0
        |(?:{"|".join(words.ZONE_HOURS)})(?![a-z])))?
    """,
    re.VERBOSE,
)


@lru_cache(maxsize=8192)
def guess_formats(shape: str) -> tuple[str, ...]:
    """The candidate patterns for a shape. Only parsing the cells' digits can confirm one."""
    shape = " ".join(shape.lower().split())
    if re.fullmatch("0+", shape):
        return tuple(_COMPACT.get(len(shape), ()))
    if shape == "00000000.0":
        return ("%Y%m%d.0",)
    if re.fullmatch(r"0{10}\.0{1,9}", shape):
        return ("%s.%f",)
    formats = _guess_date_formats(shape, "", [""])
    for clock in _CLOCK.finditer(shape):
        before, after = shape[: clock.start()], shape[clock.end() :]
        formats += _guess_date_formats(before, after, _guess_clock_formats(clock))
    return tuple(format for format in formats if not _UNLIKELY.search(format))


def _guess_clock_formats(clock: re.Match[str]) -> list[str]:
    fields = iter(["%H", "%M", "%S"])
    format = re.sub("0{1,2}", lambda _: next(fields, "%f"), clock["digits"])
    format = re.sub("(%f)+", "%f", format)
    format = re.sub(_HALF_DAY, "%p", f"{clock['early'] or ''}{format}{clock['late'] or ''}")
    if clock["zone"]:
        space, zone = re.findall("( ?)(.+)", clock["zone"])[0]
        format += space + ("%Z" if zone.isalpha() and zone != "z" else "%z")
    return [format.replace("%H", "%I"), format] if "%p" in format else [format]


def _guess_date_formats(before: str, after: str, clocks: list[str]) -> list[str]:
    """The patterns for the text before and after a time of day."""
    head, tail = _TOKEN.findall(before), _TOKEN.findall(after)
    if head and head[0] in _PUNCTUATION:
        return []
    if len(head) > 1 and head[0] in _FILLER_SPELLINGS and head[1][0] == "0":
        return []  # R3.4.15 is a release number, or a date in the Japanese era Reiwa.
    choices = [*map(_list_directives, head), clocks, *map(_list_directives, tail)]
    if not all(choices) or sum(len(choice) > 1 for choice in choices) > 3:
        return []
    return [format for parts in product(*choices) for format in _assign_numbers(parts)]


def _list_directives(token: str) -> list[str]:
    """What a token may stand for. Digits stay as they are, until all of them are known."""
    if token[0] == "0":
        return ["0" * token.count("0")]
    if token in _PUNCTUATION:
        return [token]
    name = casefold_and_strip_accents(token)
    forms = {"%B": ("month", "full"), "%b": ("month", "short")}
    forms.update({"%A": ("weekday", "full"), "%a": ("weekday", "short")})
    filler = [_FILLER_SPELLINGS[token]] if token in _FILLER_SPELLINGS else []
    return filler + [
        code for code, form in forms.items() if name in words.get_numbers_by_name(*form)
    ]


def _assign_numbers(parts: tuple[str, ...]) -> list[str]:
    """The patterns that result from assigning a field to each run of digits."""
    template = "".join("{}" if part[:1] == "0" else part for part in parts)
    widths = "".join(str(min(len(part), 9)) for part in parts if part[:1] == "0")
    months, weekdays = (len(re.findall(names, template)) for names in ("%[Bb]", "%[Aa]"))
    has_clock = "%H" in template or "%I" in template
    if months > 1 or weekdays > 1:
        return []
    if not widths:
        return [template] if has_clock and not months and not weekdays else []
    if widths in ("6", "8") and has_clock and not months:
        return [template.format(date) for date in _COMPACT[int(widths)]]
    return [
        template.format(*("%" + field for field in order))
        for key, orders in (_ORDERS_WITH_MONTH_NAME if months else _NUMERIC_ORDERS).items()
        if re.fullmatch(key.replace("n", "[12]"), widths)
        for order in orders
    ]
