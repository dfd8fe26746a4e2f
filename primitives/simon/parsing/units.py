"""Currencies, physical units and multipliers."""

from __future__ import annotations

import re
from collections import Counter

CURRENCY_PATTERN = (
    r"(?:us|ca|c|au|a|nz|hk|s|r|mx|ar|cl|col|rd)?\$|[€£¥₹₽₩₺₴₪₫₱฿¢元円]|zł|kč|kr\.?|ft|lei|руб\.?|s/\.?"
    r"|usd|eur|euros?|gbp|chf|jpy|cny|cad|aud|nzd|brl|mxn|ars|clp|cop|pen|uyu|inr|rub|zar"
    r"|sek|nok|dkk|isk|pln|czk|huf|ron|bgn|uah|hkd|sgd|krw"
)
"""Frozen, because the statistics that stored models read count exactly these as currencies."""

POINT_CURRENCIES = frozenset(
    [
        "$",
        "US$",
        "A$",
        "NZ$",
        "HK$",
        "S$",
        "£",
        "¥",
        "円",
        "元",
        "₩",
        "₹",
        "₱",
        "฿",
        "₪",
        "USD",
        "GBP",
    ]
)
"""Amounts in these usually have a decimal point."""

UNIT_KINDS = ("money", "percentage", "measurement")

_UNITS = """mg g kg t oz lb lbs µg mcg µm nm mm cm m km in inch inches ft feet yd mi miles meters
m² km² cm² ft² sqm sqft sq_ft sq_m ha acres ml cl dl L hl m³ cm³ cc gal °C °F ℃ ° km/h kph mph m/s
kn W kW mW MW GW Wh kWh MWh GWh V kV mV mA mAh Ah hp bhp PS Nm rpm Pa hPa kPa MPa bar mbar psi mmHg
Hz kHz MHz GHz dB J kJ cal kcal KB MB GB TB KiB MiB GiB TiB kbps Mbps Gbps px dpi ppm ppb bpm mpg
km/l kmpl mg/L mg/dL g/L mmol/L µg/m³ g/km кг г км м см мм л м² 平米 平方米
平方公里 平 ㎡ 米 厘米 公里 千米 公斤 千克 克 斤 吨 升 毫升 亩 坪"""
_UNIT_SET = frozenset(unit.replace("_", " ") for unit in _UNITS.split())
_LOWER_CASE_COUNTS = Counter(unit.lower() for unit in _UNIT_SET)
# Other letter cases are accepted only where they cannot mean another unit or a multiplier.
_UNITS_BY_LOWER_CASE = {
    unit.lower(): unit
    for unit in _UNIT_SET
    if _LOWER_CASE_COUNTS[unit.lower()] == 1 and unit not in ("m", "g", "t", "mm", "MB", "ft")
}
_MULTIPLIERS = {
    **dict.fromkeys(["k", "K", "thousand", "Tsd.", "千"], 3),
    **dict.fromkeys(["万", "萬"], 4),
    **dict.fromkeys(["M", "MM", "mn", "million", "Million", "Mio", "Mio."], 6),
    **dict.fromkeys(["亿", "億"], 8),
    **dict.fromkeys(["B", "bn", "Bn", "billion", "Billion", "Mrd", "Mrd."], 9),
}
_EQUIVALENT_UNITS = {"eur": "€", "euro": "€", "euros": "€", "gbp": "£", "us$": "usd", "lbs": "lb"}
_CURRENCY = re.compile(CURRENCY_PATTERN, re.IGNORECASE)
_LOWER_CASE_SUFFIXES = {
    suffix.lower().translate(str.maketrans("²³", "99")) for suffix in (*_UNIT_SET, *_MULTIPLIERS)
} | {suffix.lower() for suffix in _UNIT_SET}


def get_unit_kind(unit: str) -> str:
    """One of `UNIT_KINDS`. `ft` is feet, and `Ft` forints."""
    return "percentage" if unit == "%" else "measurement" if unit in _UNIT_SET else "money"


def normalize_unit(unit: str) -> str:
    """A key that is equal for spellings of one unit."""
    key = unit if unit in _UNIT_SET else unit.lower().rstrip(".")
    return _EQUIVALENT_UNITS.get(key, key)


def split_suffix(suffix: str, has_currency: bool) -> tuple[int, str | None] | None:
    """The power of ten and the unit that `suffix` gives a number, or None if it is unknown."""
    multipliers = {**_MULTIPLIERS, "m": 6, "b": 9} if has_currency else _MULTIPLIERS
    if suffix in multipliers:
        return multipliers[suffix], None
    if suffix in _UNIT_SET or suffix.lower() in _UNITS_BY_LOWER_CASE:
        unit = suffix if suffix in _UNIT_SET else _UNITS_BY_LOWER_CASE[suffix.lower()]
        return None if has_currency else (0, unit)
    for multiplier, exponent in {**multipliers, "m": 6}.items():
        rest = suffix[len(multiplier) :].strip()
        if suffix.startswith(multiplier) and _CURRENCY.fullmatch(rest) and not has_currency:
            return exponent, rest
    return None


def may_be_suffix(suffix: str) -> bool:
    """Whether the suffix of a normalized shape is a unit or a multiplier in some letter case."""
    return suffix in _LOWER_CASE_SUFFIXES
