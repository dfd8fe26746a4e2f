"""Columns of quantities, in the notations of Europe and the Americas."""

from __future__ import annotations

import numpy as np

from simon.training.synthetic import distributions, vocabulary
from simon.training.synthetic.random_source import RandomSource
from simon.training.synthetic.registry import (
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

# fmt: off
_CURRENCIES = {
    "${}": 12, "$ {}": 1, "€{}": 2, "{} €": 4, "{}€": 2, "€ {}": 1, "£{}": 3, "¥{}": 1, "R$ {}": 2,
    "USD {}": 1, "{} USD": 1, "{} EUR": 1.5, "EUR {}": 1, "CHF {}": 0.7, "{} kr": 0.7, "{} zł": 0.5,
    "{} ₽": 0.4, "₹{}": 0.5, "US${}": 0.5, "{} $": 1, "{} GBP": 0.4, "{} SEK": 0.3, "MXN {}": 0.3,
    "{}元": 0.3, "{}円": 0.3, "{} Kč": 0.2, "C${}": 0.2, "₩{}": 0.2,
}
# fmt: on


def _choose_separators(rng: RandomSource, grouping_probability: float) -> tuple[str, str]:
    """The grouping separator and the decimal mark."""
    if rng.language in ("en", "zh", "ja", "ko") or rng.country == "MX" or rng.bernoulli(0.35):
        group, point = ",", "."
    elif rng.country == "CH":
        group, point = "'", "."
    elif rng.language in ("fr", "pl", "sv", "ru", "fi", "cs"):
        group, point = rng.choose(" ", " ", "\xa0", "\u202f"), ","
    else:
        group, point = ".", ","
    return group if rng.bernoulli(grouping_probability) else "", point


def format_numbers(
    rng: RandomSource, values: np.ndarray, decimals: int, grouping_probability: float = 0.15
) -> list[str]:
    """`values` in one number format of the column's locale."""
    group, point = _choose_separators(rng, grouping_probability)
    spec = f"{{:{',' if group else ''}.{decimals}f}}"
    cells = list(map(spec.format, (values.round(decimals) + 0.0).tolist()))
    if decimals and rng.bernoulli(0.55):
        suffix = rng.choose("", ".0")
        cells = [cell.rstrip("0") for cell in cells]
        cells = [cell[:-1] + suffix if cell[-1] == "." else cell for cell in cells]
    return "\n".join(cells).translate({ord(","): group, ord("."): point}).split("\n")


def _format_signs(rng: RandomSource, cells: list[str]) -> list[str]:
    negative = rng.choose_weighted({"-{}": 16, "({})": 3, "{}-": 1, "−{}": 0.4})
    positive = "+" if rng.bernoulli(0.015) else ""
    return [negative.format(cell[1:]) if cell[0] == "-" else positive + cell for cell in cells]


def get_number_label(values: np.ndarray) -> tuple[str]:
    return ("int",) if np.all(values == values.round()) else ("float",)


@register_generator("int", 13)
def generate_integers(rng: RandomSource, row_count: int) -> SyntheticColumn:
    values, topic = rng.choose_weighted(distributions.WHOLE)(rng, row_count)
    values = values.astype(float).round()
    cells = format_numbers(rng, values, rng.choose_weighted({0: 88, 1: 10, 2: 2}))
    if topic == "change":
        cells = _format_signs(rng, cells)
    if values.min() == 0 and values.max() == 1:
        return SyntheticColumn(
            cells, topic, header_noise=HeaderNoise.NONE, unknown_labels=("boolean", "categorical")
        )
    same_width = row_count > 5 and values.min() >= 1000 and len(set(map(len, cells))) == 1
    return SyntheticColumn(
        cells, topic, header_noise=HeaderNoise.LOW if same_width else HeaderNoise.MEDIUM
    )


@register_generator("float", 11)
def generate_decimals(rng: RandomSource, row_count: int) -> SyntheticColumn:
    values, topic = rng.choose_weighted(distributions.FRACTIONAL)(rng, row_count)
    decimals = rng.choose_weighted(
        {1: 18, 2: 26, 3: 13, 4: 11, 5: 6, 6: 9, 7: 3, 9: 3, 12: 2, 15: 4}
    )
    if topic == "price" and rng.bernoulli(0.8):
        decimals = 2
    decimals = min(decimals, max(1, 16 - len(str(int(np.abs(values).max())))))
    values = values.round(decimals)
    cells = format_numbers(rng, values, decimals, 0.35 if topic in ("price", "change") else 0.12)
    if topic in ("price", "change"):
        cells = _format_signs(rng, cells)
    elif rng.bernoulli(0.03):
        cells = [cell[1:] if cell.startswith("0.") and cell[2:] != "0" else cell for cell in cells]
    return SyntheticColumn(
        cells, topic, labels=get_number_label(values), header_noise=HeaderNoise.MEDIUM
    )


@register_generator("float", 0.8)
def generate_mostly_integers(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Integers and a few decimals, which make the column `float`."""
    values, topic = rng.choose_weighted(distributions.WHOLE)(rng, row_count)
    values = values.astype(float).round()
    for row in rng.choose_distinct(range(row_count), rng.log_randint(1, max(1, row_count // 10))):
        values[row] += rng.choose(0.5, 0.25, 0.75, rng.randint(1, 99) / 100)
    return SyntheticColumn(format_numbers(rng, values, 2), topic, header_noise=HeaderNoise.MEDIUM)


@register_generator("float", 0.7)
def generate_scientific_numbers(rng: RandomSource, row_count: int) -> SyntheticColumn:
    values = rng.np.lognormal(rng.uniform(-22, 6), rng.uniform(0.5, 4), row_count)
    if rng.bernoulli(0.3):
        values *= rng.np.choice([-1, 1], row_count)
    spec = rng.choose("{:.2e}", "{:.3E}", "{:.6e}", "{:.18e}", "{:g}", "{:.4g}", "{!r}")
    cells = list(map(spec.format, values.tolist()))
    label = get_number_label(np.array(cells, float))
    return SyntheticColumn(cells, rng.choose("feature", "measure", "ratio"), labels=label)


@register_generator("money", 1.4)
def generate_money(rng: RandomSource, row_count: int) -> SyntheticColumn:
    values, topic = distributions.sample_prices(rng, row_count)
    template = rng.choose_weighted(_CURRENCIES)
    templates = rng.choose_many(
        rng.choose_distinct(list(_CURRENCIES), 3) if rng.bernoulli(0.06) else [template], row_count
    )
    amounts = format_numbers(rng, np.abs(values), rng.choose(2, 2, 2, 0), 0.7)
    cells = [
        ("-" if value < 0 else "") + item.format(amount)
        for value, item, amount in zip(values.tolist(), templates, amounts)
    ]
    return SyntheticColumn(_format_signs(rng, cells), topic)


@register_generator("percentage", 1)
def generate_percentage(rng: RandomSource, row_count: int) -> SyntheticColumn:
    values = 100 * rng.np.beta(rng.log_uniform(0.4, 8), rng.log_uniform(0.4, 8), row_count)
    if rng.bernoulli(0.25):
        values = rng.np.normal(2, rng.log_uniform(1, 80), row_count)
    form = rng.choose_weighted({"{}%": 15, "{} %": 5, "%{}": 1})
    cells = [
        form.format(cell) for cell in format_numbers(rng, values, rng.choose(0, 0, 1, 1, 2, 2, 3))
    ]
    return SyntheticColumn(cells, rng.choose("ratio", "ratio", "change"))


@register_generator("year", 1.8, headers="year")
def generate_year(rng: RandomSource, row_count: int) -> SyntheticColumn:
    last = rng.randint(1995, 2030) if rng.bernoulli(0.9) else rng.randint(1850, 2100)
    span = rng.log_randint(2, 160)
    ages = rng.choose(
        rng.np.integers(0, span + 1, row_count), rng.np.exponential(span / 3, row_count)
    )
    suffix = ".0" if rng.bernoulli(0.08) else ""
    cells = [f"{last - age}{suffix}" for age in ages.astype(int).tolist()]
    header_noise = HeaderNoise.MEDIUM if row_count > 5 else HeaderNoise.LOW
    return SyntheticColumn(
        cells, header_noise=header_noise, unknown_labels=("categorical", "ordinal")
    )


@register_generator("measurement", 1.7, headers="measure")
def generate_measurement(rng: RandomSource, row_count: int) -> SyntheticColumn:
    group = rng.choice(vocabulary.get_entries("unit", rng.choose(rng.language, rng.language, "en")))
    units, _, headers = group.partition("=")
    chosen = rng.choose_distinct(units.split(","), rng.choose(1, 1, 1, 1, 2))
    values = rng.np.lognormal(rng.uniform(1, 6), rng.uniform(0.2, 1), row_count)
    values = np.array(rng.sample_column(values.tolist(), row_count, 0.7))
    # Without a space, "12m" may be minutes or millions.
    space = " " if "m" in chosen or (chosen[0] < "\u3000" and rng.bernoulli(0.7)) else ""
    numbers = format_numbers(rng, values, rng.choose(0, 0, 1, 2))
    cells = [
        number + space + unit for number, unit in zip(numbers, rng.choose_many(chosen, row_count))
    ]
    return SyntheticColumn(
        cells, header_terms=tuple(headers.split(",")) if rng.bernoulli(0.7) else ()
    )


@register_generator(
    "float",
    0.7,
    headers="""en:views|followers|installs|population|market cap|downloads|revenue|subscribers|
    volume|likes|budget|sales|reach es:seguidores|visitas|población fr:abonnés|vues de:aufrufe|
    umsatz|einwohner pt:seguidores|visualizações it:visualizzazioni ru:просмотры zh:播放量|
    粉丝数|销量 ja:再生回数""",
)
def generate_multiplier_numbers(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Quantities such as `19M`, `8,73M` and `1.2万`."""
    suffixes: tuple[str, ...] = rng.choose(
        ("K", "M", "B"), ("K", "M", "B"), ("k", "M", "bn"), (" thousand", " million", " billion")
    )
    scales = [1, 1e3, 1e6, 1e9]
    if rng.language in ("zh", "ja"):
        suffixes, scales = ("万", "亿" if rng.language == "zh" else "億"), [1, 1e4, 1e8]
    values = rng.np.lognormal(np.log(rng.log_uniform(3e4, 3e8)), rng.uniform(0.4, 2.2), row_count)
    values[0] = max(values[0], 2e4)
    indices = np.searchsorted(scales, values.clip(1, 9e11), side="right") - 1
    mantissas = format_numbers(
        rng, values.clip(1, 9e11) / np.take(scales, indices), rng.choose(0, 1, 1, 2), 0
    )
    cells = [
        mantissa + ("", *suffixes)[index] for mantissa, index in zip(mantissas, indices.tolist())
    ]
    return SyntheticColumn(cells, header_noise=HeaderNoise.MEDIUM, unknown_labels=("int",))
