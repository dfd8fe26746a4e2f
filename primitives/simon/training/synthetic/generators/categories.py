"""Columns of flags, categories and ordered levels."""

from __future__ import annotations

from simon.parsing.ordinals import load_scales
from simon.training.synthetic import gazetteer, vocabulary
from simon.training.synthetic.gazetteer import get_month_names, get_weekday_names
from simon.training.synthetic.random_source import RandomSource
from simon.training.synthetic.registry import (
    CARDINALITY_LABELS,
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

# fmt: off
_LETTER_MASKS = ("?", "?", "??", "???", "????", "?#", "?##", "??#", "#?", "??-#", "?_??", "?##.#")
_NUMBER_MASKS = ("!#", "!##", "!0", "!00", "!###", "0#", "0##", "###", "!####", "!#0", "!#####")
_CURRENCIES = ("USD", "EUR", "GBP", "JPY", "CAD", "AUD", "CHF", "CNY", "BRL", "MXN", "SEK", "INR")
_LANGUAGE_TAGS = (
    "en-US", "es-ES", "fr-FR", "de-DE", "pt-BR", "it-IT", "nl-NL", "ru-RU", "zh-CN", "ja-JP",
    "ko-KR", "ar-SA", "pl-PL", "sv-SE", "tr-TR", "hi-IN", "vi-VN", "da-DK", "fi-FI", "el-GR",
)
# fmt: on


def _sample_level_count(rng: RandomSource, row_count: int, max_count: int) -> int:
    return rng.log_randint(2, max(2, min(max_count, row_count // 3)))


def _build_categorical_column(
    cells: list[str], topic: str, header_noise: HeaderNoise = HeaderNoise.HIGH
) -> SyntheticColumn:
    is_mostly_distinct = len(set(cells)) > 0.6 * len(cells)
    return SyntheticColumn(
        cells,
        topic,
        labels=("categorical",),
        header_noise=header_noise,
        unknown_labels=("text",) if is_mostly_distinct else (),
    )


def _sample_two_levels(rng: RandomSource, first: str, second: str, row_count: int) -> list[str]:
    fraction = rng.choose(rng.uniform(0.2, 0.8), rng.log_uniform(0.01, 0.3))
    rest = [
        first if uniform_value < fraction else second
        for uniform_value in rng.np.random(row_count).tolist()
    ]
    return [*rng.sample([first, second], 2), *rest][:row_count]


@register_generator("boolean", 2, headers="boolean")
def generate_boolean_words(rng: RandomSource, row_count: int) -> SyntheticColumn:
    pairs = vocabulary.get_entries("boolean", rng.choose(rng.language, rng.language, "en"))
    true, false = rng.choice(pairs).split(",")
    cells = _sample_two_levels(rng, true, false, row_count)
    if rng.bernoulli(0.04):
        cells = [cell[0] if rng.bernoulli(0.2) and true[0] != false[0] else cell for cell in cells]
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.HIGH if row_count > 1 else HeaderNoise.LOW
    )


@register_generator("boolean", 1.5, headers="boolean")
def generate_boolean_digits(rng: RandomSource, row_count: int) -> SyntheticColumn:
    suffix = ".0" if rng.bernoulli(0.12) else ""
    cells = _sample_two_levels(rng, "1" + suffix, "0" + suffix, row_count)
    header_noise = HeaderNoise.MEDIUM if row_count > 5 else HeaderNoise.NONE
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=("int",))


@register_generator("categorical", 0.7)
def generate_two_codes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Zeros and ones that encode two classes, not false and true."""
    cells = _sample_two_levels(rng, "1", "0", row_count)
    return SyntheticColumn(cells, rng.choose("code", "category"), header_noise=HeaderNoise.MEDIUM)


@register_generator("categorical", 3)
def generate_common_levels(rng: RandomSource, row_count: int) -> SyntheticColumn:
    topic, _, levels = rng.choice(vocabulary.get_entries("levels", rng.language)).partition("=")
    options = levels.split(",")
    chosen = rng.choose_distinct(options, rng.randint(2, len(options) + 2))
    return _build_categorical_column(rng.repeat_levels(chosen, row_count), topic)


@register_generator("categorical", 3)
def generate_word_levels(rng: RandomSource, row_count: int) -> SyntheticColumn:
    count = _sample_level_count(rng, row_count, rng.choose(8, 30, 400))
    levels = vocabulary.sample_phrases(rng, count, 1, rng.choose(1, 1, 2, 3, 4, 8))
    style = rng.choose_weighted({" ": 12, "_": 2, "-": 1, " / ": 0.4, " & ": 0.4})
    levels = [level.replace(" ", style, 1 if len(style) > 1 else -1) for level in levels]
    if rng.bernoulli(0.08):
        codes = rng.fill_mask(rng.choose("## - ", "?: ", "### ", "?## "), count)
        levels = [code + level for code, level in zip(codes, levels)]
    return _build_categorical_column(rng.repeat_levels(levels, row_count), "category")


@register_generator("categorical", 0.7)
def generate_faker_levels(rng: RandomSource, row_count: int) -> SyntheticColumn:
    phrases = vocabulary.get_faker_values(
        rng.locale, rng.choose("bs", "catch_phrase", "file_extension")
    )
    levels = rng.choose_distinct(phrases, _sample_level_count(rng, row_count, 300))
    return _build_categorical_column(rng.repeat_levels(levels, row_count), "category")


@register_generator("categorical", 2)
def generate_letter_codes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    count = _sample_level_count(rng, row_count, 60)
    levels = rng.fill_mask(rng.choice(_LETTER_MASKS), count)
    if rng.bernoulli(0.25):
        stem = rng.choice(vocabulary.get_words(rng.locale)) + rng.choose("", " ", "_", "-")
        levels = [f"{stem}{number + 1}" for number in range(count)]
    if set(levels) <= set("YNTFSJOV"):
        levels.append("B")
    return _build_categorical_column(
        rng.repeat_levels(levels, row_count), rng.choose("category", "code"), HeaderNoise.MEDIUM
    )


@register_generator("categorical", 0.3)
def generate_flag_lookalikes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Letters that would be booleans under another header."""
    letters, topic = rng.choose(
        ("NS", "area"), ("NS", "area"), ("F", "category"), ("S", "category")
    )
    cells = _sample_two_levels(rng, letters[0], letters[-1], row_count)
    return _build_categorical_column(cells, topic, HeaderNoise.NONE)


@register_generator("categorical", 3, headers="code")
def generate_number_codes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    count = _sample_level_count(rng, row_count, rng.choose(6, 12, 80))
    if rng.bernoulli(0.5):
        first = rng.choose(0, 1, 1, 1) if count > 2 else 1
        levels = [str(first + level) for level in range(count)] + rng.choose([], [], ["9"], ["99"])
        rng.shuffle(levels)
    else:
        levels = rng.fill_mask(rng.choice(_NUMBER_MASKS), count)
    if rng.bernoulli(0.06):
        levels = [f"{int(level)}.0" for level in levels]
    cells = rng.repeat_levels(levels, row_count)
    unknown_labels = ("boolean",) if set(cells) <= {"0", "1", "0.0", "1.0"} else ()
    return SyntheticColumn(cells, header_noise=HeaderNoise.LOW, unknown_labels=unknown_labels)


@register_generator("categorical", 1.2, headers="class")
def generate_class_numbers(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """The target of a classification task, its classes numbered."""
    count, first = _sample_level_count(rng, row_count, rng.choose(5, 30, 300)), rng.choose(0, 1, 1)
    levels = [str(first + level) for level in range(count)]
    if count == 2 and rng.bernoulli(0.3):
        levels = ["-1", "1"]
    if rng.bernoulli(0.6):
        rng.shuffle(levels)
    return SyntheticColumn(rng.repeat_levels(levels, row_count), header_noise=HeaderNoise.NONE)


@register_generator("categorical", 0.3)
def generate_calendar_lookalikes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Names, of which only some are also months or weekdays."""
    calendar = get_month_names(rng.locale, "wide") + get_weekday_names(rng.locale, "wide")
    others = rng.choose(vocabulary.get_names(rng.locale, "first"), vocabulary.get_words(rng.locale))
    levels = rng.choose_distinct(calendar, rng.randint(2, 7)) + rng.choose_distinct(
        others, rng.randint(2, 5)
    )
    return _build_categorical_column(
        rng.choose_many(levels, row_count), "category", HeaderNoise.MEDIUM
    )


def _sample_unimodal(rng: RandomSource, levels: list[str], row_count: int) -> list[str]:
    """`row_count` of `levels`, from a unimodal distribution."""
    positions = rng.np.beta(rng.log_uniform(0.9, 4), rng.log_uniform(0.9, 2.5), row_count) * len(
        levels
    )
    return [levels[index] for index in positions.astype(int).clip(0, len(levels) - 1).tolist()]


@register_generator("ordinal", 2.8, can_be_constant=False)
def generate_worded_scale(rng: RandomSource, row_count: int) -> SyntheticColumn:
    scale = rng.choice(load_scales())
    # A scale has more levels than any column. The first synonym of a level is the most common.
    steps = sorted(rng.choose_distinct(range(len(scale)), rng.choose(3, 4, 5, 5, 5, 7, len(scale))))
    use_first_synonym = rng.bernoulli(0.7)
    synonyms = [scale[step] for step in steps]
    levels = [item[0] if use_first_synonym else rng.choice(item) for item in synonyms]
    if rng.bernoulli(0.08):
        separator = rng.choose(" - ", ". ", " ", "=")
        levels = [f"{rank}{separator}{level}" for rank, level in enumerate(levels, 1)]
    elif rng.bernoulli(0.08):
        levels = [level.replace(" ", "_") for level in levels]
    cells = _sample_unimodal(rng, levels, row_count)
    if len(set(cells)) < 3:
        return SyntheticColumn(
            cells,
            "scale",
            labels=("categorical",),
            header_noise=HeaderNoise.LOW,
            unknown_labels=("ordinal",),
        )
    return SyntheticColumn(cells, rng.choose("scale", "scale", "question"))


@register_generator("ordinal", 0.9, can_be_constant=False)
def generate_intervals(rng: RandomSource, row_count: int) -> SyntheticColumn:
    step, topic = rng.choose((5, "age_band"), (10, "age_band"), (50, "band"), (10_000, "band"))
    start = rng.choose(step, 2 * step, 18 if step < 50 else step)
    edges = [start + step * index for index in range(rng.randint(3, 10))]
    amount = rng.choose("{}", "{:,}", "${:,}", "{} €") if step > 50 else "{}"
    between = rng.choose("{}-{}", "{}-{}", "{} - {}", "[{}, {})", "({}-{}]", "{}–{}")
    below, worded, above = rng.choice(vocabulary.get_entries("band", rng.language)).split(",")
    between, gap = rng.choose(between, between, worded), rng.choose(0, 1, 1)
    levels = [between.format(amount.format(e), amount.format(e + step - gap)) for e in edges[:-1]]
    if rng.bernoulli(0.7):
        lowest, highest = amount.format(edges[0]), amount.format(edges[-1])
        levels = [below.format(lowest), *levels, above.format(highest)][rng.choose(0, 1) :]
    return SyntheticColumn(_sample_unimodal(rng, levels, row_count), topic)


@register_generator("ordinal", 2, can_be_constant=False)
def generate_numeric_scale(rng: RandomSource, row_count: int) -> SyntheticColumn:
    low, high, topic = rng.choose_weighted(
        {
            (1, 5, "rating"): 7,
            (1, rng.choose(3, 4, 6, 7, 10), "rating"): 6,
            (0, rng.choose(3, 4, 5, 10), "rating"): 3,
            (1, rng.choose(4, 5, 5, 7), "question"): 2,
            (1, 12, "month_number"): 2.5,
            (1, 4, "quarter"): 1,
            rng.choose((0, 6, "weekday"), (1, 7, "weekday")): 1,
        }
    )
    suffix = ".0" if rng.bernoulli(0.08) else ""
    levels = [f"{level}{suffix}" for level in range(low, high + 1)]
    is_unimodal = topic in ("rating", "question")
    cells = (
        _sample_unimodal(rng, levels, row_count)
        if is_unimodal
        else rng.choose_many(levels, row_count)
    )
    if not is_unimodal:  # The numbers of months, quarters and weekdays are not a rating scale.
        return SyntheticColumn(cells, topic, ("categorical", "int"), HeaderNoise.LOW, ("ordinal",))
    return SyntheticColumn(cells, topic, labels=("ordinal", "int"), header_noise=HeaderNoise.LOW)


def _build_calendar_column(
    rng: RandomSource, names: list[str], row_count: int, label: str
) -> SyntheticColumn:
    if rng.bernoulli(0.5):
        names = [name.rstrip(".") for name in names]
    cells = rng.choose_many(names[: rng.choose(len(names), len(names), 5)], row_count)
    return SyntheticColumn(
        cells, label, header_noise=HeaderNoise.HIGH if row_count > 5 else HeaderNoise.LOW
    )


@register_generator("month", 0.7)
def generate_month(rng: RandomSource, row_count: int) -> SyntheticColumn:
    names = get_month_names(rng.locale, rng.choose("wide", "wide", "abbreviated"), "stand-alone")
    return _build_calendar_column(rng, names, row_count, "month")


@register_generator("weekday", 0.7)
def generate_weekday(rng: RandomSource, row_count: int) -> SyntheticColumn:
    names = get_weekday_names(rng.locale, rng.choose("wide", "wide", "abbreviated"))
    return _build_calendar_column(rng, names, row_count, "weekday")


@register_generator("currency_code", 0.7, headers="currency")
def generate_currency_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    cells = rng.sample_column(
        rng.choose(_CURRENCIES, _CURRENCIES, gazetteer.get_currency_codes()), row_count
    )
    return SyntheticColumn(cells, unknown_labels=CARDINALITY_LABELS)


@register_generator("language", 0.9, headers="language")
def generate_language(rng: RandomSource, row_count: int) -> SyntheticColumn:
    longer = gazetteer.get_language_codes()
    codes = [tag[:2] for tag in _LANGUAGE_TAGS] if rng.bernoulli(0.7) else list(longer)
    names = gazetteer.get_language_names(rng.language, codes)
    tags = [tag.replace("-", rng.choose("-", "-", "_")) for tag in _LANGUAGE_TAGS]
    values = rng.choose(names, names, names, codes, codes, tags, [longer[code] for code in codes])
    cells = rng.sample_column(values, row_count)
    is_informative = len(set(cells)) > 5 or len(values[0]) > 3
    return SyntheticColumn(
        cells,
        header_noise=HeaderNoise.MEDIUM if is_informative else HeaderNoise.LOW,
        unknown_labels=CARDINALITY_LABELS,
    )


@register_generator("boolean", 1.2)
def generate_one_hot(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """One column of a one-hot encoding, whose header is a variable and one of its levels."""
    cells = ["0"] * row_count
    for row_index in rng.choose_distinct(range(row_count), rng.log_randint(1, row_count // 2 + 1)):
        cells[row_index] = "1"
    header = rng.choice(sample_one_hot_headers(rng, 2))
    header_noise = HeaderNoise.LOW if row_count > 5 else HeaderNoise.NONE
    return SyntheticColumn(
        cells, header_noise=header_noise, unknown_labels=("int",), header_terms=(header,)
    )


def sample_one_hot_headers(rng: RandomSource, count: int) -> list[str]:
    """The headers of up to `count` columns that encode one variable."""
    topic, _, text = rng.choice(vocabulary.get_entries("levels", rng.language)).partition("=")
    levels = rng.choose(
        text.split(","), text.split(","), [str(level + 1) for level in range(count)]
    )
    if rng.bernoulli(0.2):
        topic, levels = rng.choose(
            ("country", gazetteer.get_country_names("en")),
            ("month", get_month_names("en_US", "wide")),
            ("color", vocabulary.get_entries("color")),
        )
    variable = (
        rng.choice(vocabulary.get_entries(topic, rng.language, "headers.tsv")[:8])
        .replace("~", "")
        .strip()
    )
    separator = rng.choose("_", "_", "_", "=", ".", " ")
    return [variable + separator + level for level in rng.choose_distinct(levels, count)]


@register_generator("categorical", 0.8)
def generate_constant_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """One or two short codes that are also codes of countries, states, currencies or languages."""
    states = [code for code, _ in gazetteer.load_regions(1)["US"]]
    codes = rng.choose(
        gazetteer.get_country_codes(2),
        gazetteer.get_country_codes(3),
        states,
        gazetteer.get_currency_codes(),
    )
    candidates = [
        code for code in codes if code not in ("NA", "NO", "US", "USA", "USD", "EUR", "GBP")
    ]
    cells = rng.repeat_levels(rng.choose_distinct(candidates, rng.choose(1, 1, 2)), row_count)
    return SyntheticColumn(
        cells, rng.choose("category", "code", "status"), header_noise=HeaderNoise.LOW
    )
