"""Numbering schemes of identifiers, of which a whole column must follow one."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Callable, NamedTuple, Sequence

from simon.parsing.declarations import load_checksum

_SEPARATORS = re.compile(r"\.0$|[\s./'‐‑–-]")
_SAMPLE_SIZE = 24


class Scheme(NamedTuple):
    """One format of an identifier, such as one country's tax numbers."""

    pattern: str
    """A regular expression for the normalized cell without spaces, dots, slashes and hyphens."""
    checksum: str | Callable[[str], bool] | None = None
    """A python-stdnum format, or a test of the upper-case cell without separators. None if the
    format has no check digit."""
    width: int = 0
    """The number of digits to which leading zeros are restored, since spreadsheets drop them."""

    def match_value(self, value: str) -> bool:
        compact = _SEPARATORS.sub("", value)
        if not _compile_pattern(self.pattern).fullmatch(compact):
            return False
        validate = load_checksum(self.checksum) if isinstance(self.checksum, str) else self.checksum
        return validate is None or validate(compact.upper().zfill(self.width))


@lru_cache(maxsize=None)
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def select_scheme(schemes: Sequence[Scheme], values: Sequence[str]) -> Scheme | None:
    """The scheme that most of a sample of one column's normalized `values` follow.

    Of equally good schemes, the first in `schemes` wins. None if no scheme accepts half of them.
    """
    sample = values[:: max(1, len(values) // _SAMPLE_SIZE)]
    best, max_failures = None, len(sample) // 2
    for scheme in schemes if sample else ():
        failure_count = 0
        for value in sample:
            failure_count += not scheme.match_value(value)
            if failure_count > max_failures:
                break
        else:
            best, max_failures = scheme, failure_count - 1
            if not failure_count:
                break
    return best
