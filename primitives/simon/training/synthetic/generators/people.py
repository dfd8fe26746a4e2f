"""Columns about people."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from simon.training.synthetic import vocabulary
from simon.training.synthetic.generators.computing import sample_domains
from simon.training.synthetic.generators.numbers import format_numbers, get_number_label
from simon.training.synthetic.generators.times import choose_date_template, format_instants
from simon.training.synthetic.random_source import LOCALES, RandomSource, format_rows
from simon.training.synthetic.registry import (
    CARDINALITY_LABELS,
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

# fmt: off
_NAMES = {
    "{first} {last}": 12, "{last}, {first}": 3, "{initial}. {last}": 1,
    "{first} {initial}. {last}": 1.5, "{last} {first}": 1, "{first} {second} {last}": 1.5,
    "{last}, {first} {initial}": 1, "{title} {first} {last}": 0.7, "{last}, {title} {first}": 0.4,
}
_US_PHONES = (
    "({a}) {b}-{c}", "({a}) {b}-{c}", "{a}-{b}-{c}", "{a}-{b}-{c}", "{a}.{b}.{c}", "{a}{b}{c}",
    "{a}{b}{c}", "+1{a}{b}{c}", "+1 {a}-{b}-{c}", "1-{a}-{b}-{c}", "({a}){b}-{c}", "{a} {b} {c}",
)
_MAILBOXES = ("{first}.{last}", "{first}{last}", "{first:.1}{last}", "{first}_{last}", "{last}{n}",
              "{first}{n}", "{first:.1}.{last}", "{first}")
_MAIL_HOSTS = ("gmail.com", "yahoo.com", "hotmail.com", "outlook.com", "example.com", "gmx.de",
               "orange.fr", "mail.ru", "qq.com", "uol.com.br", "libero.it", "example.org")
# fmt: on


def choose_name_locales(rng: RandomSource) -> list[str]:
    """The locales of the names in a column. English tables often mix several."""
    if rng.language != "en" or rng.bernoulli(0.6):
        return [rng.locale]
    others = ["es_ES", "de_DE", "fr_FR", "it_IT", "en_IN", "pl_PL", "tr_TR"]
    return [rng.locale, *rng.choose_distinct(others, 3)]


def sample_names(rng: RandomSource, locales: list[str], name_part: str, count: int) -> list[str]:
    names = [
        name
        for locale in locales
        for name in rng.choose_many(vocabulary.get_names(locale, name_part), count)
    ]
    return rng.choose_distinct(names, count)


@register_generator("person_name", 2.2, headers="person")
def generate_person_name(rng: RandomSource, row_count: int) -> SyntheticColumn:
    template = rng.choose_weighted(_NAMES)
    if rng.language in ("zh", "ja", "ko"):
        template = rng.choose(
            "{last}{first}", "{last}{first}", "{last} {first}", "{last}\u3000{first}"
        )
    locales = choose_name_locales(rng)

    def sample_values(count: int) -> list[str]:
        return format_rows(
            template,
            first=lambda: sample_names(rng, locales, "first", count),
            second=lambda: sample_names(rng, locales, rng.choose("first", "last"), count),
            last=lambda: sample_names(rng, locales, "last", count),
            initial=lambda: rng.fill_mask("?", count),
            title=lambda: rng.choose_many(("Mr.", "Mrs.", "Ms.", "Dr.", "Prof."), count),
        )

    cells = rng.build_column(sample_values, row_count, 0.7)
    return SyntheticColumn(cells, unknown_labels=CARDINALITY_LABELS)


@lru_cache(maxsize=None)
def _get_phone_masks(country: str, style: int) -> list[str]:
    """A country's example numbers, as masks with # for the subscriber digits."""
    masks = []
    for variant in (PhoneNumberType.FIXED_LINE, PhoneNumberType.MOBILE):
        number = phonenumbers.example_number_for_type(country, variant)
        if number:
            text = phonenumbers.format_number(number, style)
            digits = [index for index, symbol in enumerate(text) if symbol.isdigit()]
            free = digits[1 - len(str(number.national_number)) :]
            masks.append(
                "".join("#" if index in free else symbol for index, symbol in enumerate(text))
            )
    return masks


def _sample_phones(rng: RandomSource, count: int) -> list[str]:
    if rng.country in ("US", "CA") and rng.bernoulli(0.8):
        areas = rng.randints(201, 989, rng.log_randint(1, 200))
        return format_rows(
            rng.choice(_US_PHONES),
            a=lambda: rng.repeat_levels(areas, count),
            b=lambda: rng.randints(200, 999, count),
            c=lambda: rng.fill_mask("####", count),
        )
    if rng.bernoulli(0.2):
        return rng.choose_many(vocabulary.get_faker_values(rng.locale, "phone_number"), count)
    national, international = PhoneNumberFormat.NATIONAL, PhoneNumberFormat.INTERNATIONAL
    style = rng.choose(national, national, international, PhoneNumberFormat.E164)
    countries = [rng.country]
    if style != national and rng.bernoulli(0.3):
        countries = [locale[3:] for locale in rng.choose_distinct(list(LOCALES), 6)]
    masks = [mask for country in countries for mask in _get_phone_masks(country, style)]
    if rng.bernoulli(0.3):
        masks = ["".join(c for c in mask if c.isdigit() or c == "#") for mask in masks]
    space = rng.choose(" ", " ", " ", " ", "-", ".")
    numbers = [n for mask in masks for n in rng.fill_mask(mask.replace(" ", space), count)]
    return rng.choose_distinct(numbers, count)


@register_generator("phone", 2.4, headers="phone")
def generate_phone(rng: RandomSource, row_count: int) -> SyntheticColumn:
    cells = rng.build_column(lambda count: _sample_phones(rng, count), row_count, 0.85)
    if not all(map(str.isdigit, cells)):
        return SyntheticColumn(cells)
    if rng.bernoulli(0.15):
        suffix = rng.choose("", ".0")
        cells = [f"{int(cell)}{suffix}" for cell in cells]
    return SyntheticColumn(cells, header_noise=HeaderNoise.LOW)


@register_generator("email", 1.2, headers="email")
def generate_email(rng: RandomSource, row_count: int) -> SyntheticColumn:
    hosts = rng.choose(list(_MAIL_HOSTS), sample_domains(rng, 1), sample_domains(rng, row_count))

    def sample_mailboxes(template: str, count: int) -> list[str]:
        return format_rows(
            template + "@{host}",
            first=lambda: rng.choose_many(vocabulary.get_slugs(rng.locale, "first"), count),
            last=lambda: rng.choose_many(vocabulary.get_slugs(rng.locale, "last"), count),
            n=lambda: rng.randints(1, rng.choose(99, 9999), count),
            host=lambda: rng.choose_many(hosts, count),
        )

    def sample_values(count: int) -> list[str]:
        styles = rng.choose_distinct((*_MAILBOXES, "info", "user{n}"), rng.choose(1, 4))
        return rng.choose_distinct(
            [box for s in styles for box in sample_mailboxes(s, count // len(styles) + 1)], count
        )

    return SyntheticColumn(rng.build_column(sample_values, row_count, 0.85))


def _build_name_part_column(rng: RandomSource, name_part: str, row_count: int) -> SyntheticColumn:
    names = sample_names(rng, choose_name_locales(rng), name_part, max(row_count, 20))
    cells = rng.sample_column(names, row_count, 0.8)
    header_noise = HeaderNoise.MEDIUM if len(set(cells)) > 5 else HeaderNoise.LOW
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=CARDINALITY_LABELS)


@register_generator("first_name", 1.1, headers="given_name")
def generate_first_name(rng: RandomSource, row_count: int) -> SyntheticColumn:
    return _build_name_part_column(rng, "first", row_count)


@register_generator("last_name", 1.1, headers="family_name")
def generate_last_name(rng: RandomSource, row_count: int) -> SyntheticColumn:
    return _build_name_part_column(rng, "last", row_count)


def _sample_level_set(rng: RandomSource, topic: str) -> list[str]:
    return rng.choice(vocabulary.get_entries(topic, rng.language)).split(",")


@register_generator("gender", 1.6, headers="sex")
def generate_gender(rng: RandomSource, row_count: int) -> SyntheticColumn:
    if rng.bernoulli(0.2):
        codes = rng.choose(
            ("1", "2"), ("1", "2"), ("0", "1"), ("0", "1"), ("1", "2", "9"), ("1.0", "2.0")
        )
        return SyntheticColumn(
            rng.choose_many(codes, row_count),
            labels=("gender", "categorical"),
            header_noise=HeaderNoise.NONE,
        )
    levels = _sample_level_set(rng, "gender")
    cells = rng.choose_many(levels[:2] * rng.choose(1, 5, 30) + levels[2:], row_count)
    is_distinctive = len(levels[0]) > 1 or not levels[0].isascii() or len(set(cells)) > 1
    header_noise = HeaderNoise.MEDIUM if is_distinctive else HeaderNoise.NONE
    return SyntheticColumn(cells, labels=("gender", "categorical"), header_noise=header_noise)


@register_generator(
    "ethnicity",
    0.9,
    headers="""en:race|ethnicity|race ethnicity|ethnic group|~ race|ethnic origin|race desc|
    hispanic origin|ethnic code|victim descent es:etnia|pertenencia étnica|grupo étnico|raza
    fr:origine ethnique de:ethnie|ethnische zugehörigkeit pt:raça cor|cor|etnia it:etnia
    nl:etniciteit ru:этническая группа zh:民族|种族 ja:人種""",
)
def generate_ethnicity(rng: RandomSource, row_count: int) -> SyntheticColumn:
    levels = _sample_level_set(rng, "ethnicity")
    cells = rng.repeat_levels(levels[: rng.randint(3, len(levels) + 3)], row_count)
    is_distinctive = len(set(cells)) > 2 and (len(levels[0]) > 2 or not levels[0].isascii())
    header_noise = HeaderNoise.MEDIUM if is_distinctive else HeaderNoise.NONE
    return SyntheticColumn(cells, labels=("ethnicity", "categorical"), header_noise=header_noise)


@register_generator(
    "nationality",
    0.7,
    headers="""en:nationality|citizenship|~ nationality|nat|demonym|national origin
    es:nacionalidad fr:nationalité de:staatsangehörigkeit|nationalität pt:nacionalidade
    it:nazionalità|cittadinanza nl:nationaliteit pl:narodowość|obywatelstwo ru:национальность|
    гражданство zh:国籍 ja:国籍""",
)
def generate_nationality(rng: RandomSource, row_count: int) -> SyntheticColumn:
    cells = rng.sample_column(vocabulary.get_entries("nationality", rng.language), row_count)
    header_noise = HeaderNoise.MEDIUM if len(set(cells)) > 6 else HeaderNoise.NONE
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=CARDINALITY_LABELS)


@register_generator(
    "age",
    1.5,
    headers="""en:age|age|age years|~ age|age at ~|years old|age yrs|age in years|current age|
    victim age|age of mother|driver age es:edad|edad años|edad ~ fr:âge|âge ~ de:alter|
    lebensalter|alter in jahren pt:idade|idade anos|nu idade it:età|età anni nl:leeftijd
    pl:wiek sv:ålder da:alder fi:ikä cs:věk tr:yaş el:ηλικία hu:életkor ro:vârsta id:umur|usia
    ru:возраст uk:вік zh:年龄 ja:年齢 ko:나이|연령""",
)
def generate_age(rng: RandomSource, row_count: int) -> SyntheticColumn:
    ages = np.abs(rng.np.normal(rng.uniform(8, 70), rng.log_uniform(1.5, 22), row_count))
    decimals = rng.choose_weighted({0: 17, 1: 2, 2: 1})
    ages = ages.clip(rng.choose(0, 1, 1, 6), rng.choose(90, 105)).round(decimals)
    cells = format_numbers(rng, ages, decimals or rng.choose_weighted({0: 9, 1: 1}))
    return SyntheticColumn(
        cells, labels=("age", *get_number_label(ages)), header_noise=HeaderNoise.NONE
    )


@register_generator(
    "birth_date",
    1.1,
    headers="""en:date of birth|dob|birth date|birthday|born|birthdate|~ dob|birth dt|
    ~ birth date|date born es:fecha de nacimiento|fecha nac|nacimiento fr:date de naissance|
    né le|date naiss de:geburtsdatum|geburtstag|geb datum|geboren am pt:data de nascimento|
    dt nasc|nascimento it:data di nascita|nato il nl:geboortedatum pl:data urodzenia
    sv:födelsedatum da:fødselsdato fi:syntymäaika cs:datum narození tr:doğum tarihi
    id:tanggal lahir ru:дата рождения zh:出生日期|生日 ja:生年月日|誕生日 ko:생년월일""",
)
def generate_birth_date(rng: RandomSource, row_count: int) -> SyntheticColumn:
    first_year = rng.choose(1925, 1940, 1955, 1975, 1990, 1850)
    last_year = min(first_year + rng.randint(15, 90), 2024)
    days = rng.np.integers((first_year - 1970) * 365, (last_year - 1970) * 365, row_count)
    template = choose_date_template(rng)
    if rng.bernoulli(0.12):
        template = rng.choose(
            "{Y}{m:02}{d:02}", "{Y}-{m:02}-{d:02} 00:00:00", "{Y}-{m:02}-{d:02}T00:00:00.000"
        )
    return SyntheticColumn(
        format_instants(rng, template, days * 86400), header_noise=HeaderNoise.NONE
    )


@register_generator("job_title", 1.3, headers="job")
def generate_job_title(rng: RandomSource, row_count: int) -> SyntheticColumn:
    titles = vocabulary.get_faker_values(rng.locale, "job")
    if rng.bernoulli(0.55):
        positions = vocabulary.get_entries("position", rng.language)
        forms = ["{}"] * 6 + vocabulary.get_entries("position_form", rng.language)
        titles = list(map(str.format, rng.choose_many(forms, 300), rng.choose_many(positions, 300)))
    cells = rng.sample_column(titles, row_count, 0.15)
    header_noise = HeaderNoise.MEDIUM if len(set(cells)) > 3 else HeaderNoise.LOW
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=CARDINALITY_LABELS)


@register_generator(
    "username",
    1.2,
    headers="""en:username|user name|user|login|handle|screen name|account name|created by|
    author|nickname|modified by|src user|twitter|owner|login id|assignee es:usuario|
    nombre de usuario fr:identifiant|utilisateur|pseudo de:benutzername|benutzer pt:usuário|
    login it:utente|nome utente nl:gebruikersnaam pl:login|nazwa użytkownika ru:логин|
    имя пользователя zh:用户名|账号|昵称 ja:ユーザー名|アカウント名""",
)
def generate_username(rng: RandomSource, row_count: int) -> SyntheticColumn:
    styles = rng.choose_distinct(
        (*_MAILBOXES[:-1], "{word}{n}", "{word}_{last}", "{first}_{word}{n}", "the{word}{last:.2}"),
        rng.choose(1, 1, 3, 10),
    )
    prefix = rng.choose_weighted(
        {"": 12, "@": 2, rng.choose("CORP", "AD", "EU", "ACME") + "\\": 1.5}
    )

    def sample_values(count: int) -> list[str]:
        names = [
            name
            for style in styles
            for name in format_rows(
                prefix + style,
                first=lambda: rng.choose_many(vocabulary.get_slugs(rng.locale, "first"), count),
                last=lambda: rng.choose_many(vocabulary.get_slugs(rng.locale, "last"), count),
                word=lambda: rng.choose_many(vocabulary.get_slugs(rng.locale, "word"), count),
                n=lambda: rng.randints(1, rng.choose(99, 2005), count),
            )
        ]
        system_accounts = ["root", "admin", "SYSTEM", "guest", "svc_backup", "administrator"]
        return rng.choose_distinct(names + system_accounts[: rng.choose(0, 0, 6)], count)

    cells = rng.build_column(sample_values, row_count, 0.5)
    header_noise = HeaderNoise.MEDIUM if len(set(cells)) > 5 else HeaderNoise.NONE
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=CARDINALITY_LABELS)
