"""Column headers: descriptive, generic, random or misleading."""

from __future__ import annotations

from simon.training.synthetic import vocabulary
from simon.training.synthetic.corruptions import vary_case
from simon.training.synthetic.random_source import RandomSource
from simon.training.synthetic.registry import (
    INLINE_HEADERS,
    SyntheticColumn,
)

# fmt: off
_PLACEHOLDERS = (
    "col_{}", "col{}", "column{}", "Column {}", "V{}", "x{}", "var{}", "var_{}", "f{}", "field{}",
    "field_{}", "attr{}", "attribute_{}", "feature_{}", "Unnamed: {}", "{}", "c{}", "A{}", "Q{}",
)
# fmt: on
_JOINERS = {"_": 9, " ": 5, "": 2, "camel": 3, ".": 0.8, "-": 0.5}


def sample_header(rng: RandomSource, column: SyntheticColumn) -> str:
    generic_fraction, random_fraction, misleading_fraction = column.header_noise.value
    uniform_value = rng.random()
    if uniform_value < generic_fraction:
        return _sample_generic_header(rng)
    if uniform_value < generic_fraction + random_fraction:
        return _join_words(rng, _sample_random_words(rng))
    # Three distinct cells are too few to contradict a header.
    if (
        uniform_value < generic_fraction + random_fraction + misleading_fraction
        and len(set(column.cells[:50])) > 3
    ):
        return _join_words(
            rng,
            _sample_topic_words(rng, rng.choice(list(vocabulary.load_word_file("headers.tsv")))),
        )
    return _join_words(rng, _sample_topic_words(rng, column.topic, column.header_terms))


def _sample_generic_header(rng: RandomSource) -> str:
    if rng.bernoulli(0.55):
        return rng.choice(_PLACEHOLDERS).format(rng.log_randint(1, 200) - 1)
    return rng.choose(
        "", _sample_term(rng, "vague", rng.language), _sample_term(rng, "vague", "en")
    )


def _sample_random_words(rng: RandomSource) -> list[str]:
    """Random words or initials, which carry no information, like many real headers."""
    if rng.bernoulli(0.35):
        return rng.fill_mask("?" * rng.randint(2, 6) + rng.choose("", "", "#", "_##", "_???"), 1)
    return rng.choose_many(vocabulary.get_words(rng.locale), rng.choose(1, 1, 2, 2, 3))


def _sample_term(rng: RandomSource, topic: str, language: str) -> str:
    """A header term of `topic`, in which ~ is a placeholder for an entity name."""
    terms = INLINE_HEADERS.get(topic) or vocabulary.load_word_file("headers.tsv")[topic]
    options = terms.get(language) or terms["en"]
    # Each list is sorted by frequency, the most common term first.
    return options[int(len(options) * rng.random() ** 1.4)]


def _sample_topic_words(rng: RandomSource, topic: str, terms: tuple[str, ...] = ()) -> list[str]:
    language = rng.language if rng.bernoulli(0.8) else "en"
    term = rng.choice(terms) if terms else _sample_term(rng, topic, language)
    parts = term.replace("~", _sample_term(rng, "thing", language)).split()
    if rng.bernoulli(0.08):
        parts = [_abbreviate_word(rng, part) for part in parts]
    if rng.bernoulli(0.25):
        qualifier = _sample_term(rng, rng.choose("qualifier", "thing"), language)
        is_suffix = rng.bernoulli(0.8 if language in ("es", "fr", "pt", "it") else 0.15)
        parts = [*parts, qualifier] if is_suffix else [qualifier, *parts]
    if rng.bernoulli(0.07):
        parts.append(str(rng.choose(1, 2, 3, rng.randint(1, 30), rng.randint(1990, 2025))))
    return parts


def _abbreviate_word(rng: RandomSource, word: str) -> str:
    if len(word) < 6:
        return word
    consonants = word[0] + "".join(letter for letter in word[1:] if letter not in "aeiou")
    return rng.choose(word[:4], word[:5], consonants)


def _join_words(rng: RandomSource, parts: list[str]) -> str:
    joiner = rng.choose_weighted(_JOINERS)
    if joiner == "camel":
        text = "".join(map(str.capitalize, parts))
        text = text[:1].lower() + text[1:] if rng.bernoulli(0.5) else text
    elif parts and parts[-1] >= "\u3040" and rng.bernoulli(0.85):
        text = "".join(parts)
    else:
        text = vary_case(rng, [joiner.join(parts)])[0]
    return vocabulary.strip_accents(text) if rng.bernoulli(0.5) else text
