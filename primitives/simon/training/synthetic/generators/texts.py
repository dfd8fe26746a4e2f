"""Columns of free text, lists and JSON objects, and empty columns."""

from __future__ import annotations

import json
from functools import lru_cache

from simon.training.synthetic import vocabulary
from simon.training.synthetic.corruptions import sample_missing_cells
from simon.training.synthetic.generators.times import sample_recent_dates
from simon.training.synthetic.random_source import RandomSource, format_rows
from simon.training.synthetic.registry import (
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

_OTHER_SCRIPTS = ("ar_AA", "he_IL", "th_TH", "el_GR", "ru_RU", "zh_CN", "ja_JP", "hy_AM", "bn_BD")


@lru_cache(maxsize=None)
def _get_prose_words(locale: str) -> list[str]:
    """Words at about their frequency in prose: nearly half are function words."""
    content = vocabulary.get_words(locale)
    function = vocabulary.get_entries("function", locale[:2])
    if locale[:2] != "en" and function is vocabulary.get_entries("function"):
        return content
    return content + function * (len(content) * 4 // 5 // len(function) + 1)


def _sample_mentions(rng: RandomSource, count: int) -> list[str]:
    """Dates, amounts and codes to embed in prose."""
    if rng.bernoulli(0.4):
        return sample_recent_dates(rng, count)
    masks = ("!#", "$!#.##", "!#%", "https://t.co/********", "@??????", "!:!0", "??-####", "20##")
    return rng.choose_distinct(
        [m for mask in rng.choose_distinct(masks, 2) for m in rng.fill_mask(mask, count)], count
    )


def _build_text_column(
    cells: list[str], topic: str, header_noise: HeaderNoise = HeaderNoise.HIGH
) -> SyntheticColumn:
    is_ambiguous = len(cells) < 8 or len(set(cells)) < 0.6 * len(cells)
    return SyntheticColumn(
        cells,
        topic,
        labels=("text",),
        header_noise=header_noise,
        unknown_labels=("categorical",) if is_ambiguous else (),
    )


@register_generator("text", 3.6, can_be_constant=False)
def generate_prose(rng: RandomSource, row_count: int) -> SyntheticColumn:
    locale = rng.choice(_OTHER_SCRIPTS) if rng.bernoulli(0.08) else rng.locale
    unspaced = locale[:2] in ("zh", "ja", "th")
    space, comma, stop = ("", "，", "。") if unspaced else (" ", ", ", ".")
    max_length = rng.log_randint(3, 30 if row_count < 500 else 8)
    words = _get_prose_words(locale)
    openings = vocabulary.join_samples(
        rng, words, rng.randints(1, min(max_length, 7), row_count), space
    )
    if locale == rng.locale and rng.bernoulli(0.35):
        starts = rng.choose_many(vocabulary.get_entries("opening", rng.language), row_count)
        openings = starts if rng.bernoulli(0.5) else rng.choose_many(starts[:3], row_count)
    links = rng.choose_many([space] * 5 + [comma, stop + space], row_count)
    if rng.bernoulli(0.3):
        links = [f"{space}{mention}{space}" for mention in _sample_mentions(rng, row_count)]
    rests = vocabulary.join_samples(rng, words, rng.randints(2, max_length, row_count), space)
    stops = rng.choose_many(rng.choose([stop], [""], [stop, stop, "", "!", "?"]), row_count)
    cells = list(map("".join, zip(openings, links, rests, stops)))
    if rng.bernoulli(0.03):
        cells = [f"<p>{cell}</p>" for cell in cells]
    if rng.bernoulli(0.15):
        cells = rng.choose_many(cells, row_count)
    return _build_text_column(cells, "text")


@register_generator("text", 1.8, can_be_constant=False)
def generate_titles(rng: RandomSource, row_count: int) -> SyntheticColumn:
    space = "" if rng.language in ("zh", "ja") else " "
    lengths = rng.randints(1, rng.randint(3, 8), row_count)
    template = rng.choose_weighted(
        {"{a} {b}": 8, "{b}": 2, "{a}: {b}": 1, "{a} {b} ({year})": 1, "{name} {a}": 1.5}
    )
    cells = format_rows(
        template,
        a=lambda: vocabulary.sample_phrases(rng, row_count, 1, 2),
        b=lambda: vocabulary.join_samples(rng, _get_prose_words(rng.locale), lengths, space),
        year=lambda: rng.randints(1950, 2025, row_count),
        name=lambda: rng.choose_many(vocabulary.get_names(rng.locale, "last"), row_count),
    )
    return _build_text_column(cells, "title", HeaderNoise.MEDIUM)


@register_generator("text", 0.8, can_be_constant=False)
def generate_product_names(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks = ("!00 ml", "!#oz", "??-!##", "! pack", "!##GB", "XL", "!.# kg", "?!00", "!#x!# cm")
    cells = format_rows(
        rng.choose("{brand} {words} {size}", "{words}, {size}", "{brand} {size} {words} - {color}"),
        brand=lambda: rng.choose_many(
            rng.choose_distinct(vocabulary.get_names(rng.locale, "last"), 40), row_count
        ),
        words=lambda: vocabulary.sample_phrases(rng, row_count, 1, 4),
        size=lambda: rng.choose_many(
            [size for mask in masks for size in rng.fill_mask(mask, 8)], row_count
        ),
        color=lambda: rng.choose_many(
            vocabulary.get_faker_values(rng.locale, "color_name"), row_count
        ),
    )
    return _build_text_column(cells, "product")


@register_generator("list", 1.4, headers="list", can_be_constant=False)
def generate_item_list(rng: RandomSource, row_count: int) -> SyntheticColumn:
    count = rng.log_randint(5, 300)
    people = [
        f"{a} {b}"
        for a, b in zip(
            *(
                rng.choose_many(vocabulary.get_names(rng.locale, variant), count)
                for variant in ("first", "last")
            )
        )
    ]
    words = vocabulary.sample_phrases(rng, count, 1, rng.choose(1, 1, 2))
    items = rng.choose(words, words, words, people, rng.fill_mask(rng.choose("??", "?##"), count))
    template, separator, min_words = "{}", rng.choose(", ", ", ", ",", ";", "; ", "|", " | "), 1
    if rng.bernoulli(0.45):
        quote = rng.choose('"', '"', "'")
        items = [quote + item.replace(quote, "") + quote for item in items]
        template, separator, min_words = "[{}]", rng.choose(", ", ","), rng.choose(0, 1)
    lengths = [3, *rng.randints(min_words, rng.randint(3, 7), row_count - 1)]
    cells = list(map(template.format, vocabulary.join_samples(rng, items, lengths, separator)))
    return SyntheticColumn(cells)


@register_generator("vector", 0.9, headers="vector")
def generate_vector(rng: RandomSource, row_count: int) -> SyntheticColumn:
    values = rng.np.normal(rng.choose(0, 0, 50), rng.log_uniform(0.1, 100), 400)
    whole = abs(values * rng.choose(1, 5)).astype(int)
    numbers = list(map(str, rng.choose(whole, values.round(rng.randint(1, 8))).tolist()))
    template = rng.choose("[{}]", "[{}]", "{}", "{}", "({})")
    width = rng.log_randint(3, 24 if row_count < 500 else 10)
    lengths = [width] * row_count
    if rng.bernoulli(0.3):
        lengths = rng.randints(1 if template == "[{}]" else 3, width + 2, row_count)
    cells = vocabulary.join_samples(
        rng, numbers, lengths, rng.choose(",", ",", ", ", ", ", " ", ";")
    )
    return SyntheticColumn(list(map(template.format, cells)))


@register_generator("json", 0.7, headers="json")
def generate_json_object(rng: RandomSource, row_count: int) -> SyntheticColumn:
    def sample_json_values() -> list[str]:
        variant = rng.choose("words", "words", "number", "flag", "nested")
        if variant == "words":
            return [
                json.dumps(text, ensure_ascii=False) for text in rng.choose_many(texts, row_count)
            ]
        if variant == "flag":
            return rng.choose_many(("true", "false", "null"), row_count)
        return rng.fill_mask(
            rng.choose("!##", "!.##") if variant == "number" else '{"id": !##}', row_count
        )

    texts = vocabulary.sample_phrases(rng, rng.log_randint(3, 300), 1, 3)
    known = ["id", "name", "type", "value", "url", "status", "count", "lat"]
    keys = rng.choose_distinct(
        known + rng.choose_distinct(vocabulary.get_slugs(rng.locale, "word"), 8), rng.randint(1, 5)
    )
    colon, comma = rng.choose((": ", ", "), (":", ","))
    template = "{{" + comma.join(f'"{key}"{colon}{{}}' for key in keys) + "}}"
    if rng.bernoulli(0.15):
        template = f"[{template}]"
    cells = list(map(template.format, *(sample_json_values() for _ in keys)))
    return SyntheticColumn(cells, unknown_labels=("list",) if template[0] == "[" else ())


@register_generator("empty", 0.6, can_be_constant=False)
def generate_empty_cells(rng: RandomSource, row_count: int) -> SyntheticColumn:
    topic = rng.choose(
        "date", "text", "count", "price", "category", "id", "address", "phone", "uri"
    )
    return SyntheticColumn(sample_missing_cells(rng, row_count), topic)
