"""Columns of names of organizations."""

from __future__ import annotations

from simon.training.synthetic import gazetteer, vocabulary
from simon.training.synthetic.random_source import RandomSource
from simon.training.synthetic.registry import (
    CARDINALITY_LABELS,
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)


@register_generator("organization", 1.8)
def generate_organization(rng: RandomSource, row_count: int) -> SyntheticColumn:
    variant = rng.choose("firm", "firm", "institution")
    towns = gazetteer.get_local_city_names(rng.locale)[:400]
    forms = vocabulary.get_entries(variant, rng.language)
    forms = forms if rng.bernoulli(0.6) else rng.choose_distinct(forms, 4)

    def sample_values(count: int) -> list[str]:
        stems = rng.choose_many(vocabulary.get_names(rng.locale, "last"), count) + rng.choose_many(
            towns, count
        )
        if variant == "firm":
            stems += vocabulary.sample_phrases(rng, count, 1, 2) + rng.fill_mask("???", count // 3)
        return list(map(str.format, rng.choose_many(forms, count), rng.choose_many(stems, count)))

    cells = rng.build_column(sample_values, row_count, 0.5)
    return SyntheticColumn(cells, variant, unknown_labels=CARDINALITY_LABELS)


@register_generator("organization", 1.2, headers="agency")
def generate_public_body(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Ministries, departments and agencies, which are named by their subject."""
    forms = vocabulary.get_entries("agency", rng.language)
    subjects = vocabulary.get_entries("agency_subject", rng.language)
    names = [form.format(subject) for form in forms for subject in subjects]
    return SyntheticColumn(
        rng.sample_column(names, row_count, 0.2), unknown_labels=CARDINALITY_LABELS
    )


@register_generator("organization", 0.6, headers="firm")
def generate_company_brands(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Company names without a legal form, and those of Faker."""
    names = rng.choose(
        vocabulary.get_entries("company", rng.language),
        vocabulary.get_faker_values(rng.locale, "company"),
    )
    cells = rng.sample_column(names, row_count, 0.4)
    return SyntheticColumn(cells, header_noise=HeaderNoise.LOW, unknown_labels=CARDINALITY_LABELS)
