"""Columns of dates, times of day and durations."""

from __future__ import annotations

import numpy as np

from simon.training.synthetic.gazetteer import get_month_names, get_weekday_names
from simon.training.synthetic.random_source import RandomSource, format_rows
from simon.training.synthetic.registry import (
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)
from simon.training.synthetic.vocabulary import get_entries

_DAY = 86400
_YEAR = 31_557_600
# fmt: off
_DATES = {
    "{Y}-{m:02}-{d:02}": 26, "{m}/{d}/{Y}": 7, "{m:02}/{d:02}/{Y}": 8, "{d:02}/{m:02}/{Y}": 9,
    "{d}/{m}/{Y}": 2, "{m}/{d}/{y:02}": 3, "{d:02}/{m:02}/{y:02}": 3, "{d:02}.{m:02}.{Y}": 6,
    "{d}.{m}.{Y}": 1, "{d:02}.{m:02}.{y:02}": 1.5, "{d:02}-{m:02}-{Y}": 3, "{m:02}-{d:02}-{Y}": 1,
    "{d:02}-{m:02}-{y:02}": 0.5, "{Y}/{m:02}/{d:02}": 3, "{Y}/{m}/{d}": 1, "{Y}.{m:02}.{d:02}": 1,
    "{Y}-{m}-{d}": 0.5, "{d:02}-{b}-{Y}": 2, "{d}-{b}-{y:02}": 2, "{d:02}{b}{Y}": 0.7,
    "{d} {b} {Y}": 2, "{d} {B} {Y}": 3, "{B} {d}, {Y}": 3, "{b} {d}, {Y}": 2, "{b} {d:02} {Y}": 1,
    "{A}, {B} {d}, {Y}": 1, "{a}, {d:02} {b} {Y}": 1.5, "{A} {d} {B} {Y}": 1,
    "{a} {m}/{d}/{Y}": 0.4, "{Y}-{b}-{d:02}": 0.4, "{d:02}/{b}/{Y}": 0.5,
}
_MONTHS = (
    "{Y}-{m:02}", "{Y}-{m:02}", "{m:02}/{Y}", "{Y}/{m:02}", "{B} {Y}", "{b} {Y}", "{b}-{y:02}",
    "{b}-{Y}", "{Y}M{m:02}", "{Y} {b}", "{m:02}-{Y}", "{m}/{Y}",
)
_DIGITS = {
    "{Y}{m:02}{d:02}": 8, "{Y}{m:02}{d:02}{H:02}{M:02}{S:02}": 1.5, "{Y}{m:02}": 1,
    "{Y}{m:02}{d:02}{H:02}{M:02}": 0.5, "{Y}{m:02}{d:02}T{H:02}{M:02}{S:02}": 1,
}
_CLOCKS = {
    "{H:02}:{M:02}:{S:02}": 10, "{H:02}:{M:02}": 7, "{H}:{M:02}": 3, "{I}:{M:02} {p}": 3,
    "{I:02}:{M:02}:{S:02} {p}": 3, "{I}:{M:02}:{S:02} {p}": 1, "{I}:{M:02}{p}": 1,
    "{H:02}:{M:02}:{S:02}.{f:03}": 1.5, "{H}:{M:02}:{S:02}": 1,
}
_LOCAL_CLOCKS = {
    "en": "{I} {p}", "fr": "{H}h{M:02}", "pt": "{H:02}h{M:02}", "de": "{H}:{M:02} Uhr",
    "nl": "{H}.{M:02} uur", "es": "{H}:{M:02} h", "zh": "{H}时{M:02}分", "ja": "{H}時{M:02}分",
}
_ZONES = ("", "", "Z", "Z", ".000Z", ".{f:03}Z", ".{f:03}{g:03}", "+00:00", "+01:00", "-05:00",
          "+0200", ".000", " UTC")
_DURATIONS = (
    "{h}:{m:02}:{s:02}", "{h:02}:{m:02}:{s:02}", "{h}:{m:02}:{s:02}", "{h}:{m:02}", "{M}:{s:02}",
    "{M}:{s:02}.{f:03}", "{h}h {m}m", "{h}h {m}min", "{h}h{m:02}m{s:02}s", "{M}m {s}s", "{M} min",
    "{h} hr {m} min", "PT{M}M", "PT{h}H{m}M", "PT{M}M{s}S", "P{d}D", "P{d}DT{H}H{m}M", "{M}.{s}s",
    "{d} days {H:02}:{m:02}:{s:02}", "{d}d {H}h", "{M} ms", "{h} h",
)
# fmt: on


def sample_instants(rng: RandomSource, row_count: int, earliest: int = 1930) -> np.ndarray:
    """Seconds since 1970: a regular series, or scattered over some days or some decades."""
    end = int((rng.triangular(max(earliest + 5, 1985), 2032, 2022) - 1970) * _YEAR)
    max_length = end - (earliest - 1970) * _YEAR
    if rng.bernoulli(0.3):
        step = min(rng.choose(60, 900, 3600, _DAY, _DAY, _DAY, 7 * _DAY), max_length // row_count)
        return end // _DAY * _DAY - step * np.arange(row_count)[::-1]
    span = min(int(rng.log_uniform(10 * _DAY, 120 * _YEAR)), max_length)
    instants = end - np.array(rng.build_column(lambda n: rng.randints(0, span, n), row_count, 0.75))
    resolution = rng.choose(1, 1, 1, 1, 60, 60, 900, 3600, _DAY)
    return (np.sort(instants) if rng.bernoulli(0.4) else instants) // resolution * resolution


def format_instants(rng: RandomSource, template: str, instants: np.ndarray) -> list[str]:
    """The instants in a template whose fields are named as in strftime."""
    days = instants // _DAY
    months = days.astype("M8[D]").astype("M8[M]")
    year, month = np.divmod(months.astype(int) + 1970 * 12, 12)
    hour = instants // 3600 % 24
    locale = rng.locale if rng.language not in ("zh", "ja", "ko") else "en_US"
    return format_rows(
        template,
        Y=year.tolist,
        y=lambda: (year % 100).tolist(),
        m=lambda: (month + 1).tolist(),
        d=lambda: (days - months.astype("M8[D]").astype(int) + 1).tolist(),
        B=lambda: np.take(get_month_names(locale, "wide"), month).tolist(),
        b=lambda: np.take(get_month_names(locale, "abbreviated"), month).tolist(),
        A=lambda: np.take(get_weekday_names(locale, "wide"), (days + 3) % 7).tolist(),
        a=lambda: np.take(get_weekday_names(locale, "abbreviated"), (days + 3) % 7).tolist(),
        H=hour.tolist,
        I=lambda: ((hour + 11) % 12 + 1).tolist(),
        p=lambda: np.where(hour < 12, "AM", "PM").tolist(),
        M=lambda: (instants // 60 % 60).tolist(),
        S=lambda: (instants % 60).tolist(),
        f=lambda: (instants * 7919 % 1000).tolist(),
        g=lambda: (instants * 613 % 997).tolist(),
    )


def choose_date_template(rng: RandomSource) -> str:
    if rng.bernoulli(0.03 if rng.language == "en" else 0.15):
        return rng.choice(get_entries("long_date", rng.language))
    return rng.choose_weighted(_DATES)


def sample_recent_dates(rng: RandomSource, count: int) -> list[str]:
    return format_instants(
        rng, choose_date_template(rng), rng.np.integers(30 * _YEAR, 58 * _YEAR, count)
    )


@register_generator("datetime", 3.4, headers="date")
def generate_date(rng: RandomSource, row_count: int) -> SyntheticColumn:
    instants = sample_instants(rng, row_count, rng.choose(1930, 1930, 1800))
    if np.ptp(instants) < 10 * _DAY:
        instants = instants[-1] - _DAY * np.arange(row_count)[::-1]
    cells = format_instants(rng, choose_date_template(rng), instants)
    if rng.bernoulli(0.04):
        others = format_instants(rng, choose_date_template(rng), instants)
        cells = [rng.choose(cell, cell, other) for cell, other in zip(cells, others)]
    return SyntheticColumn(cells)


@register_generator("datetime", 0.9)
def generate_year_and_month(rng: RandomSource, row_count: int) -> SyntheticColumn:
    instants = rng.np.integers(
        rng.choose(rng.randint(0, 50), 49) * _YEAR, rng.randint(51, 58) * _YEAR, row_count
    )
    template = rng.choose(rng.choice(_MONTHS), rng.choice(_MONTHS), "{Y}-{m:02}")
    cells = format_instants(rng, template, instants)
    return SyntheticColumn(cells, rng.choose("date", "period", "month_number"))


@register_generator("datetime", 2.2)
def generate_timestamp(rng: RandomSource, row_count: int) -> SyntheticColumn:
    template = rng.choose_weighted(
        {
            "{Y}-{m:02}-{d:02}"
            + rng.choose("T", " ")
            + "{H:02}:{M:02}:{S:02}"
            + rng.choice(_ZONES): 9,
            choose_date_template(rng)
            + rng.choose(" ", " ", " ", ", ")
            + rng.choose_weighted(_CLOCKS): 10,
            "{a} {b} {d:02} {H:02}:{M:02}:{S:02} " + rng.choose("", "+0000 ", "PDT ") + "{Y}": 0.7,
            "{a}, {d:02} {b} {Y} {H:02}:{M:02}:{S:02} " + rng.choose("GMT", "-0700"): 0.7,
        }
    )
    cells = format_instants(rng, template, sample_instants(rng, row_count, 1980))
    return SyntheticColumn(cells, rng.choose("date", "timestamp"))


@register_generator("datetime", 0.8, headers="date")
def generate_digit_date(rng: RandomSource, row_count: int) -> SyntheticColumn:
    cells = format_instants(rng, rng.choose_weighted(_DIGITS), sample_instants(rng, row_count))
    is_informative = len(set(cells)) > 8 and len(cells[0]) > 6
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.MEDIUM if is_informative else HeaderNoise.NONE
    )


@register_generator("datetime", 0.6, headers="timestamp")
def generate_epoch(rng: RandomSource, row_count: int) -> SyntheticColumn:
    instants = sample_instants(rng, row_count, 2002)
    is_daily = rng.bernoulli(0.25)
    instants -= instants % _DAY * is_daily
    if rng.bernoulli(0.4):
        instants = instants * 1000 + rng.np.integers(
            0, 1 if is_daily else rng.choose(1, 1000), row_count
        )
    return SyntheticColumn(
        list(map(str, instants.tolist())),
        rng.choose("timestamp", "date"),
        header_noise=HeaderNoise.NONE,
    )


@register_generator("time", 1.3, headers="time")
def generate_time_of_day(rng: RandomSource, row_count: int) -> SyntheticColumn:
    hours = rng.np.normal(rng.uniform(8, 19), rng.log_uniform(1.5, 12), row_count)
    resolution = rng.choose(1, 1, 60, 60, 300, 900, 1800, 3600)
    template = rng.choose_weighted(_CLOCKS)
    if rng.bernoulli(0.12):
        template = _LOCAL_CLOCKS.get(rng.language, template)
    cells = format_instants(
        rng, template, (hours * 3600).astype(int) % _DAY // resolution * resolution
    )
    return SyntheticColumn(cells, header_noise=HeaderNoise.MEDIUM)


@register_generator("duration", 1.4, headers="duration")
def generate_duration(rng: RandomSource, row_count: int) -> SyntheticColumn:
    if rng.bernoulli(0.25):
        units = get_entries("time_unit", rng.language)
        indices = rng.choose_many(rng.choose_distinct(units, rng.choose(1, 1, 3)), row_count)
        amounts = rng.randints(1, rng.choose(12, 30, 180), row_count)
        return SyntheticColumn([f"{n} {unit}" for n, unit in zip(amounts, indices)])
    template = rng.choice(_DURATIONS)
    typical = 9e5 if "{d}" in template else rng.log_uniform(2e3, 2e5) if "{h" in template else 600
    seconds = rng.np.lognormal(np.log(typical), rng.uniform(0.3, 1.1), row_count).astype(int)
    cells = format_rows(
        template,
        d=lambda: (seconds // _DAY).tolist(),
        h=lambda: (seconds // 3600).tolist(),
        H=lambda: (seconds // 3600 % 24).tolist(),
        M=lambda: (seconds // 60).tolist(),
        m=lambda: (seconds // 60 % 60).tolist(),
        s=lambda: (seconds % 60).tolist(),
        f=lambda: rng.randints(0, 999, row_count),
    )
    leading = [cell.partition(":")[0] for cell in cells]
    resembles_time = all(part.isdigit() and int(part) < 24 for part in leading)
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.LOW if resembles_time else HeaderNoise.HIGH
    )


@register_generator(
    "duration",
    0.8,
    headers="""en:time|elapsed|finish time|pace|duration|net time|split|lap time|result|best time|
    total time|length|run time es:tiempo|duración|ritmo fr:temps|durée de:zeit|dauer|laufzeit
    pt:tempo it:tempo|durata nl:tijd|duur ja:タイム|所要時間""",
)
def generate_stopwatch_times(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Durations shaped like times of day, which cluster around one value or exceed 24 hours."""
    typical = rng.choose(rng.log_uniform(200, 3000), rng.log_uniform(3e3, 2e4), 7e4)
    spread = 0.8 if typical > 2e4 else rng.uniform(0.1, 0.5)
    seconds = rng.np.lognormal(np.log(typical), spread, row_count).astype(int).tolist()
    long = rng.choose("{0}:{1:02}:{2:02}", "{0}:{1:02}:{2:02}", "{0:02}:{1:02}:{2:02}")
    short = rng.choose("{1}:{2:02}", "{1:02}:{2:02}", long) if typical < 2e4 else long
    cells = [
        (short if total < 3600 else long).format(total // 3600, total // 60 % 60, total % 60)
        for total in seconds
    ]
    return SyntheticColumn(cells, header_noise=HeaderNoise.MEDIUM)


@register_generator(
    "period",
    1.4,
    headers="""en:period|quarter|fiscal year|season|week|school year|year quarter|
    academic year|fy|reporting period|term|year|years|iso week|fiscal quarter es:periodo|
    trimestre|temporada|curso|semana fr:période|trimestre|saison|année scolaire|semaine
    de:zeitraum|quartal|schuljahr|saison|kalenderwoche pt:período|trimestre|safra it:periodo|
    anno scolastico|trimestre|stagione nl:periode|kwartaal|schooljaar pl:okres|kwartał
    ru:период|квартал zh:季度|学年|期间 ja:四半期|期間|年度""",
)
def generate_period(rng: RandomSource, row_count: int) -> SyntheticColumn:
    years = rng.np.integers(rng.randint(1950, 2022), 2026, row_count)
    years = np.sort(years) if rng.bernoulli(0.5) else years
    local = rng.choice(get_entries("period", rng.language))
    template = rng.choose(rng.choice(get_entries("period")), local)
    end_years = years + (
        rng.np.integers(1, rng.choose(2, 2, 12), row_count) if "{Z}" in template else 1
    )
    cells = format_rows(
        template,
        Y=years.tolist,
        y=lambda: (years % 100).tolist(),
        Z=end_years.tolist,
        z=lambda: (end_years % 100).tolist(),
        q=lambda: rng.randints(1, 4, row_count),
        h=lambda: rng.randints(1, 2, row_count),
        w=lambda: rng.randints(1, 52, row_count),
    )
    header_noise = HeaderNoise.NONE if cells[0].isdigit() else HeaderNoise.HIGH
    return SyntheticColumn(
        cells, header_noise=header_noise, unknown_labels=("categorical", "ordinal")
    )


@register_generator("datetime", 0.5, headers="date")
def generate_serial_dates(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Days since 1899-12-30, as spreadsheets store dates."""
    days = sample_instants(rng, row_count, 1985) / _DAY + 25569
    template = rng.choose("{:.0f}", "{:.0f}", "{:.0f}", "{:.0f}.0", "{:.5f}")
    return SyntheticColumn(list(map(template.format, days.tolist())), header_noise=HeaderNoise.NONE)
