"""Cached vocabulary: Faker values for each locale, and the word files beside this module."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from pathlib import Path

from faker import Faker

from simon.training.synthetic.random_source import RandomSource


@lru_cache(maxsize=None)
def _get_faker(locale: str) -> Faker:
    # Faker 35 fails to draw Chilean names without their weights.
    faker = Faker(locale, use_weighting=locale == "es_CL")
    if locale == "it_IT":
        # Faker lists these towns in the order of a set, which differs between processes.
        addresses = faker.provider("faker.providers.address")
        addresses.cities = sorted(addresses.cities)
    return faker


@lru_cache(maxsize=None)
def get_faker_values(locale: str, method: str) -> list[str]:
    """Distinct one-line values of a Faker method, independent of the order of calls."""
    generator = _get_faker(locale)[locale]
    generator.seed_instance(f"{locale} {method}")
    sample_values = getattr(generator, method)
    values = (sample_values() for _ in range(3000 if locale == "en_US" else 500))
    return sorted({str(value).strip().replace("\n", ", ") for value in values})


@lru_cache(maxsize=None)
def get_names(locale: str, variant: str) -> list[str]:
    """All "first" or "last" names that Faker has for a locale."""
    provider = _get_faker(locale)[locale].provider("faker.providers.person")
    lists = (
        f"{variant}_names",
        f"{variant}_names_female",
        f"{variant}_names_male",
        f"unisex_{variant}_names",
    )
    return sorted({name for item in lists for name in getattr(provider, item, ()) if name})


@lru_cache(maxsize=None)
def load_word_file(file_name: str) -> dict[str, dict[str, list[str]]]:
    """The entries of a word file beside this module, by topic and language."""
    topics: dict[str, dict[str, list[str]]] = {}
    for line in Path(__file__).with_name(file_name).read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            topic, *groups = line.split("\t")
            for group in groups:
                language, _, text = group.partition(":")
                topics.setdefault(topic, {}).setdefault(language, []).extend(text.split("|"))
    return topics


def get_entries(topic: str, language: str = "en", file_name: str = "words.tsv") -> list[str]:
    """The entries of `topic` in `language`, or in English if there are none."""
    by_language = load_word_file(file_name)[topic]
    return by_language.get(language) or by_language["en"]


@lru_cache(maxsize=None)
def get_words(locale: str) -> list[str]:
    """Common words of a locale's language."""
    if locale.startswith("en_") and locale != "en_US":
        return get_words("en_US")
    curated = load_word_file("words.tsv")["content"].get(locale[:2], [])
    if locale[:2] in ("zh", "ja"):
        return sorted({*curated, *get_faker_values(locale, "word")})
    # Faker has only Latin filler for some languages; their job titles are real words.
    jobs = {
        word.strip(",()/").lower()
        for job in get_faker_values(locale, "job")
        for word in job.split()
    }
    return sorted({*curated, *get_faker_values(locale, "word"), *filter(str.isalpha, jobs)})


def sample_phrases(rng: RandomSource, count: int, min_words: int, max_words: int) -> list[str]:
    """`count` phrases of `min_words` to `max_words` common words."""
    space = "" if rng.language in ("zh", "ja") else " "
    return join_samples(
        rng, get_words(rng.locale), rng.randints(min_words, max_words, count), space
    )


def join_samples(
    rng: RandomSource, items: list[str], lengths: list[int], separator: str
) -> list[str]:
    """For each of `lengths`, that many of `items` joined by `separator`."""
    stream = rng.choose_many(items, sum(lengths))
    cells, start = [], 0
    for length in lengths:
        cells.append(separator.join(stream[start : start + length]))
        start += length
    return cells


@lru_cache(maxsize=1 << 16)
def strip_accents(text: str) -> str:
    letters = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", "".join(c for c in letters if not "\u0300" <= c < "\u0370"))


@lru_cache(maxsize=None)
def get_slugs(locale: str, variant: str) -> list[str]:
    """Words, "first" names or "last" names in plain ASCII, as in web and e-mail addresses."""
    source = get_words(locale) if variant == "word" else get_names(locale, variant)
    plain = [strip_accents(text).lower() for text in source]
    usable = [text for text in plain if text.isascii() and text.isalpha()]
    return usable if len(usable) > 50 else get_slugs("en_US", variant)
