"""Detectors of a label's values inside free text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property, partial
from importlib import import_module
from typing import Callable

from simon.columns.labels.validators import is_valid_iban

# RE2 has no lookaround, so the boundaries consume characters. They reject a match that is part of
# a longer token, such as a decimal, a UUID or a URL's path.
_LEFT_BOUNDARY = r"(?:^|[^\w./+-]|(?:^|\W)[./-]|[A-Za-z]\.)"
_RIGHT_BOUNDARY = r"(?:$|[^\w.-]|[.-](?:$|\W)|\.[A-Za-z]|x\d)"
_ISOLATED_LEFT_BOUNDARY = r"(?:^|[^\w ./+-]|(?:^|\D) |[A-Za-z]\.)"
_SPACE = "[ \u00a0\u202f]"
_SEPARATOR = "[ \u00a0\u202f.\u2011\u2013-]"
_GROUP_SEPARATOR = "[ \u00a0-]"

CANDIDATE_PATTERN = "|".join(
    [
        r"@[A-Za-z\d]",
        r"(?:^|[^.\d]|\D\.)\d{6}",
        r"\+\d(?:[^\w:]{0,2}\d){7}",
        r"\d{3}[^\w,.:]{1,2}\d{3}|\d{3}[^\w,:]\d\d[^\w,:]\d{3}",
        r"\d{3}\.\d{3,4}[.-][\dKk]|\.\d\d-\d{3}\.\d\d",
        rf"\d\d{_SPACE}\d{{2,3}}{_SPACE}\d\d|\d\d(?:[.-]\d\d){{4}}",
        r"[A-Z]{6}\d\d[A-Z]",
    ]
)
"""A cheap RE2 prefilter for all detectors. It rejects dates, times, amounts and coordinates."""


@dataclass(frozen=True)
class Detector:
    """One spelling of a label's values inside a text."""

    pattern: str
    """Valid in both RE2 and Python, with ASCII classes. Its group `value` is the candidate."""
    validator: Callable[[str], bool] | None = None
    """A test of the candidate, such as a checksum."""

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile(self.pattern, re.ASCII)

    def is_in(self, text: str) -> bool:
        """Return whether `text` contains a valid match."""
        position = 0
        while match := self._regex.search(text, position):
            if self.validator is None:
                return True
            # A pattern that allows spaces may also have consumed the next word or number.
            groups = match["value"].split()
            if any(self.validator("".join(groups[:end])) for end in range(len(groups), 0, -1)):
                return True
            position = match.start("value") + len(groups[0])
        return False


def _detect_token(
    pattern: str, validator: Callable[[str], bool] | None = None, left: str = _LEFT_BOUNDARY
) -> Detector:
    return Detector(f"{left}(?P<value>{pattern}){_RIGHT_BOUNDARY}", validator)


def _detect_after_keyword(
    keywords: str, pattern: str, validator: Callable[[str], bool]
) -> Detector:
    """For digits whose shape alone says too little. A few words may follow the keyword."""
    left = rf"(?:^|[^A-Za-z])(?i:{keywords})(?:[^A-Za-z\d]|[^A-Za-z\d]\D{{0,16}}[^\w./+-])?"
    return _detect_token(pattern, validator, left)


def _passes_stdnum(format_names: str, value: str) -> bool:
    return any(import_module(f"stdnum.{name}").is_valid(value) for name in format_names.split())


def _is_card_number(value: str) -> bool:
    digits = value.replace("-", "")
    if len(digits) == 13 and _passes_stdnum("ean", digits):  # German bar codes also start with 4.
        return False
    return bool(re.fullmatch(_BARE_CARD_PATTERN, digits)) and _passes_stdnum("luhn", digits)


def _is_international_phone(value: str) -> bool:
    import phonenumbers

    digits = re.sub(r"\D", "", value.replace("(0)", ""))
    try:
        number = phonenumbers.parse("+" + digits.lstrip("0"))
    except phonenumbers.NumberParseException:
        return False
    # Without the plus sign, a zero-padded identifier has the same shape.
    if not value.startswith("+") or value.count(".") == 1:
        return phonenumbers.is_valid_number(number)
    result = phonenumbers.is_possible_number_with_reason(number)
    return (len(digits) >= 10 and result == phonenumbers.ValidationResult.IS_POSSIBLE) or (
        phonenumbers.is_valid_number(number)
    )


def _is_phone_length(min_digit_count: int, max_digit_count: int, value: str) -> bool:
    is_date = re.match(r"(19|20)\d\d[-./]\d\d?[-./]\d|\d\d?[-./]\d\d?[-./](19|20)\d\d", value)
    is_year_range = re.fullmatch(r"\d{0,2}(19|20)\d\d[-/\u2013](19|20)\d\d", value)
    digit_count = sum(map(str.isdigit, value))
    return min_digit_count <= digit_count <= max_digit_count and not (is_date or is_year_range)


EMAIL_DETECTORS = (
    # The start of the domain excludes a scale suffix, as in `icon@2x.png`.
    Detector(
        r"[^\s@/:,;<>()\[\]\"']@(?:[A-Za-z]|\d[\dA-Za-wyz])"
        r"[\wà-ž.-]{0,80}\.[A-Za-z]{2}"
    ),
)

_PHONE_KEYWORDS = (
    "t[eéÉ]l|(?:t[eéÉ]l[eéÉ]|cell)?phone|tel[eéÉ]fo+n(?:o|e|u|nummer)?|call(?:ed)?|cell|celular"
    "|cellulare|mobile?|m[oóÓ]vil|portable|handy|fax|whatsapp|[тТ]ел(?:ефон)?|电话|電話|手机|전화"
)
PHONE_DETECTORS = (
    _detect_token(
        rf"\+[1-9](?:(?:{_SEPARATOR}|{_SPACE}?\(|\){_SPACE}?|/)?\d){{7,16}}",
        _is_international_phone,
    ),
    _detect_token(
        rf"00{_SPACE}?[1-9]\d{{0,2}}{_SEPARATOR}\d(?:{_SEPARATOR}?\d){{6,12}}",
        _is_international_phone,
        _ISOLATED_LEFT_BOUNDARY,
    ),
    # The North American plan, and an area code in parentheses elsewhere.
    _detect_token(
        rf"(?:(?:00)?1{_SEPARATOR})?[2-9]\d\d(?:[ -][1-9]\d\d-|\.[1-9]\d\d\.)\d{{4}}"
        rf"|1?\(\d{{2,5}}\){_SEPARATOR}?\d{{3,5}}{_SEPARATOR}\d{{4}}"
    ),
    # National numbers with the trunk prefix 0.
    _detect_token(
        rf"0[1-9](?:{_SEPARATOR}\d\d){{4}}"
        rf"|(?:\(0[1-9]\d{{0,3}}\){_GROUP_SEPARATOR}?|0[1-9]\d{{0,3}}(?:{_SPACE}|/))"
        rf"(?:\d{{2,3}}(?:{_GROUP_SEPARATOR}\d\d){{2,3}}|\d{{3,8}}(?:{_GROUP_SEPARATOR}\d{{3,4}})?)"
        r"|0[1-9]\d{0,2}-(?:\d{3,4}-\d{4}|\d{6,8})",
        partial(_is_phone_length, 10, 12),
        _ISOLATED_LEFT_BOUNDARY,
    ),
    # Sweden and Brazil.
    _detect_token(
        r"0[1-9]\d{0,2}-\d{2,3} \d{2,3} \d\d|[1-9]{2} (?:9\d|[2-9])\d{3}-\d{4}",
        partial(_is_phone_length, 8, 11),
        _ISOLATED_LEFT_BOUNDARY,
    ),
    # Mobile numbers without separators: in Western Europe, and in China beside Chinese text.
    _detect_token(r"0[67]\d{8}|07\d{9}|01[5-7]\d{8,9}", left=_ISOLATED_LEFT_BOUNDARY),
    _detect_token(r"1[3-9]\d{9}", left="[一-龥][ :：]?"),
    _detect_after_keyword(
        _PHONE_KEYWORDS,
        rf"\(?\d(?:(?:{_SEPARATOR}|\){_SPACE}?|/)?\d){{6,14}}",
        partial(_is_phone_length, 7, 15),
    ),
)

# The issuer prefixes and lengths of Visa, Mastercard, Maestro, American Express, Diners Club, JCB,
# Discover, UnionPay and Mir.
_BARE_CARD_PATTERN = (
    r"[46]\d{15}(?:\d{3})?|(?:5\d|2[2-7]|35)\d{14}|3[47]\d{13}|3[0689]\d{12}|4\d{12}"
    r"|(?:1800|2131)\d{11}|(?:5018|5020|5038|5893|6304|6759|676[1-3])\d{8}"
)
CARD_DETECTORS = (
    _detect_token(
        rf"{_BARE_CARD_PATTERN}|[2-6]\d{{3}}(?:{_GROUP_SEPARATOR}\d{{4}}){{3}}(?:{_GROUP_SEPARATOR}\d{{3}})?"
        r"|3\d{3}[ -]\d{6}[ -]\d{4,5}",
        _is_card_number,
    ),
)

IBAN_DETECTORS = (
    _detect_token(
        rf"[A-Z]{{2}}\d\d(?:{_SPACE}?[A-Z\d]){{11,30}}"
        rf"|[a-z]{{2}}\d\d{_SPACE}?(?:[a-z]{{4}})?(?:{_SPACE}?\d){{10,30}}",
        is_valid_iban,
    ),
)

_NATIONAL_ID_SHAPES = {
    "us.ssn us.itin": r"\d{3}-\d\d-\d{4}",
    "br.cpf": r"\d{3}\.\d{3}\.\d{3}-\d\d",
    "es.dni es.nie": r"(?:\d{8}|[XYZ]-?\d{7})-?[A-Z]",
    "it.codicefiscale": r"[A-Z]{6}\d\d[A-Z]\d\d[A-Z]\d{3}[A-Z]",
    "fr.nir": r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d",
    "be.nn": r"\d\d\.\d\d\.\d\d-\d{3}\.\d\d",
    "ch.ssn": r"756\.\d{4}\.\d{4}\.\d\d",
    "se.personnummer": r"(?:19|20)?\d\d[01]\d[0-3]\d-\d{4}",
    "fi.hetu": r"[0-3]\d[01]\d{3}[-A]\d{3}[\dA-Y]",
    "cz.rc": r"\d\d[0156]\d[0-3]\d/\d{4}",
    "cl.rut": r"\d\d?\.\d{3}\.\d{3}-[\dKk]",
    "mx.curp": r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d",
    "iso7064.mod_11_2": r"[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dX]",  # China
    "kr.rrn": r"\d\d[01]\d[0-3]\d-\d{7}",
}
_NATIONAL_ID_KEYWORDS = {
    "us.ssn us.itin": "ssn|itin|social security",
    "ca.sin": "social insurance",
    "br.cpf": "cpf",
    "nl.bsn": "bsn|burgerservicenummer",
    "pl.pesel": "pesel",
    "de.idnr": "steuer-?id|idnr|(?:steuer)?identifikationsnummer",
    "no.fodselsnummer": "f[øo]dselsnummer",
    "dk.cpr": "cpr",
    "ro.cnp": "cnp",
    "tr.tckimlik": "tckn|kimlik",
    "in_.aadhaar": "aadhaa?r",
}
NATIONAL_ID_DETECTORS = (
    *(
        _detect_token(pattern, partial(_passes_stdnum, format_names))
        for format_names, pattern in _NATIONAL_ID_SHAPES.items()
    ),
    *(
        _detect_after_keyword(keywords, r"\d(?:[ .-]?\d){8,12}", partial(_passes_stdnum, names))
        for names, keywords in _NATIONAL_ID_KEYWORDS.items()
    ),
    # The United Kingdom's National Insurance number has no checksum.
    _detect_token(r"[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] \d\d \d\d \d\d [A-D]"),
    _detect_after_keyword("ni|nino|national insurance", r"[A-Z]{2}\d{6}[A-D]", bool),
)
