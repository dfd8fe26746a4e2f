"""Columns of place names, postal codes, addresses and coordinates."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

import numpy as np

from simon.training.synthetic import gazetteer, vocabulary
from simon.training.synthetic.generators.numbers import format_numbers
from simon.training.synthetic.random_source import RandomSource, format_rows
from simon.training.synthetic.registry import (
    CARDINALITY_LABELS,
    HeaderNoise,
    SyntheticColumn,
    register_generator,
)

# fmt: off
_POSTAL_MASKS = {
    "GB": ("??! #??", "??!# #??", "?! #??", "?!# #??"), "CA": ("?#? #?#",), "NL": ("!### ??",),
    "BR": ("#####-###",), "PT": ("!###-###",), "PL": ("##-###",), "SE": ("!## ##",),
    "CZ": ("!## ##",), "GR": ("!## ##",), "JP": ("###-####",), "AU": ("!###",), "AT": ("!###",),
    "CH": ("!###",), "DK": ("!###",), "IN": ("!#####",), "RU": ("!#####",), "CN": ("!#####",),
    "CO": ("######",), "HU": ("!###",), "RO": ("######",), "AR": ("!###", "?!###???"),
    "CL": ("!##0000",), "TW": ("!##", "!####"), "BE": ("!##0",),
}
_COMMON_COUNTRIES = (
    "US", "GB", "DE", "FR", "CA", "CN", "JP", "IN", "BR", "ES", "IT", "AU", "MX", "NL", "RU", "SE",
    "CH", "KR", "ZA", "AR", "PL", "BE", "PT", "AT", "NO", "DK", "IE", "TR", "CO", "CL", "NZ", "FI",
)
_PAIRS = {
    "{y}, {x}": 4, "({y}, {x})": 4, "{y},{x}": 3, "POINT ({x} {y})": 4, "POINT({x} {y})": 1,
    "{y} {x}": 1, "{y};{x}": 0.5, "({y}°, {x}°)": 0.3,
}
# fmt: on


def _choose_country(rng: RandomSource, countries: list[str]) -> str:
    return rng.country if rng.country in countries and rng.bernoulli(0.8) else rng.choice(countries)


def _misspell_name(rng: RandomSource, name: str) -> str:
    index = rng.randrange(len(name))
    return (
        name[:index] + rng.choose("", name[index] * 2) + name[index + 1 :]
        if len(name) > 4
        else name
    )


def _build_name_column(
    rng: RandomSource,
    row_count: int,
    names: list[str],
    label: str,
    header_noise: HeaderNoise = HeaderNoise.HIGH,
) -> SyntheticColumn:
    cells = rng.sample_column(names, row_count)
    if rng.bernoulli(0.15):
        cells = list(map(vocabulary.strip_accents, cells))
    if rng.bernoulli(0.15):
        fraction = rng.log_uniform(0.01, 0.15)
        cells = [_misspell_name(rng, cell) if rng.bernoulli(fraction) else cell for cell in cells]
    return SyntheticColumn(
        cells,
        label,
        header_noise=header_noise if len(set(cells)) > 3 else HeaderNoise.LOW,
        unknown_labels=CARDINALITY_LABELS,
    )


def sample_nearby_zips(rng: RandomSource) -> list[tuple[str, str, str, str]]:
    zips = gazetteer.load_us_zips()
    count = rng.log_randint(40, len(zips))
    start = rng.choose(rng.randint(0, len(zips) - count), rng.randint(0, len(zips) - count) // 3)
    return zips[start : start + count : 1 + count // 5000]


@register_generator("city", 1.9)
def generate_city(rng: RandomSource, row_count: int) -> SyntheticColumn:
    if rng.language != "en" and rng.bernoulli(0.5):
        return _build_name_column(
            rng, row_count, gazetteer.get_local_city_names(rng.locale), "city"
        )
    local = gazetteer.load_cities_by_country()[rng.country]
    largest = (local if rng.bernoulli(0.65) else gazetteer.load_cities())[
        : rng.log_randint(30, 6000)
    ]
    if rng.country == "US" and rng.bernoulli(0.05):
        names = [
            f"{item['name']}, {item['admin1code']}" for item in local[: rng.log_randint(30, 3000)]
        ]
        return _build_name_column(rng, row_count, names, "city")
    return _build_name_column(rng, row_count, [item["name"] for item in largest], "city")


@register_generator("city", 1.1)
def generate_small_town(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """Place names that are mostly absent from the lexicon."""
    if rng.country == "US" and rng.bernoulli(0.75):
        names = sorted({town for _, town, _, _ in sample_nearby_zips(rng)})
        return _build_name_column(rng, row_count, names, "city", HeaderNoise.MEDIUM)
    return _build_name_column(
        rng, row_count, vocabulary.get_faker_values(rng.locale, "city"), "city", HeaderNoise.LOW
    )


@register_generator("state", 2.4)
def generate_state(rng: RandomSource, row_count: int) -> SyntheticColumn:
    country = _choose_country(rng, list(gazetteer.load_regions(1)))
    if rng.language == "en" and rng.bernoulli(0.25):
        country = rng.choose(
            rng.choice(_COMMON_COUNTRIES), rng.choice(list(gazetteer.load_regions(1)))
        )
    names = gazetteer.get_state_names(country, rng.choose(rng.language, rng.language, "en"))
    if rng.bernoulli(0.3):
        names = list(map(gazetteer.shorten_region_name, names))
    if rng.bernoulli(0.08):
        others = rng.choose_distinct(_COMMON_COUNTRIES, 6)
        names = names + [name for item in others for name in gazetteer.get_state_names(item, "en")]
    header_noise = HeaderNoise.HIGH if country == rng.country else HeaderNoise.MEDIUM
    return _build_name_column(rng, row_count, names, "state", header_noise)


@register_generator("state", 1.4)
def generate_state_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    country = rng.country
    if country not in gazetteer.LETTERED_STATES:
        country = rng.choose("US", rng.choice(gazetteer.LETTERED_STATES))
    prefix = f"{country}-" if rng.bernoulli(0.04) else ""
    codes = [prefix + code for code, _ in gazetteer.load_regions(1)[country]]
    cells = rng.sample_column(codes, row_count, 0.45)
    header_noise = HeaderNoise.HIGH if len(set(cells)) > 6 else HeaderNoise.LOW
    return SyntheticColumn(
        cells,
        rng.choose("state", "state", "state_code"),
        header_noise=header_noise,
        unknown_labels=CARDINALITY_LABELS,
    )


@register_generator("county", 2)
def generate_county(rng: RandomSource, row_count: int) -> SyntheticColumn:
    if rng.country == "US":
        counties = gazetteer.load_us_counties()
        state_code = rng.choose("", rng.choice(counties)[0], rng.choice(counties)[0])
        names = [name for code, name in counties if code == state_code or not state_code]
        if rng.bernoulli(0.6):
            names = list(map(gazetteer.strip_county_suffix, names))
        return _build_name_column(rng, row_count, names, "county", HeaderNoise.MEDIUM)
    regions = gazetteer.load_regions(2)
    if (
        rng.country not in regions
        and rng.language in vocabulary.load_word_file("words.tsv")["county"]
    ):
        # ISO 3166-2 lacks this level here, and most such regions are named after a town.
        forms = vocabulary.get_entries("county", rng.language)
        names = [
            rng.choice(forms).format(town)
            for town in gazetteer.get_local_city_names(rng.locale)[20:500]
        ]
        return _build_name_column(rng, row_count, names, "county", HeaderNoise.LOW)
    country = _choose_country(rng, list(regions))
    column = _build_name_column(
        rng, row_count, [name for _, name in regions[country]], "county", HeaderNoise.MEDIUM
    )
    return (
        replace(column, topic="province")
        if gazetteer.has_second_level_provinces(country)
        else column
    )


@register_generator("country", 2)
def generate_country(rng: RandomSource, row_count: int) -> SyntheticColumn:
    language = rng.choose(rng.language, rng.language, "en")
    names = gazetteer.get_country_names(language)
    if rng.bernoulli(0.35):
        names = [
            name
            for code, name in zip(gazetteer.get_country_codes(2), names)
            if code in _COMMON_COUNTRIES
        ]
    elif language == "en" and rng.bernoulli(0.3):
        names = gazetteer.get_formal_country_names()
    if language == "en" and rng.bernoulli(0.4):
        names = names + rng.choose_distinct(vocabulary.get_entries("country_alias"), 8)
    return _build_name_column(rng, row_count, names, "country")


@register_generator("country_code", 1.8)
def generate_country_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    codes = rng.choose(
        gazetteer.get_country_codes(2), gazetteer.get_country_codes(3), list(_COMMON_COUNTRIES)
    )
    if len(codes[0]) == 2 and rng.bernoulli(0.25):
        codes = [*rng.choose_distinct(codes, rng.log_randint(5, 60)), "NA"]
    cells = rng.sample_column(codes, row_count, 0.35)
    if set(cells) == {"NA"}:
        cells[0] = rng.country
    header_noise = HeaderNoise.HIGH if len(set(cells)) > 6 else HeaderNoise.LOW
    return SyntheticColumn(
        cells,
        rng.choose("country", "country_code"),
        header_noise=header_noise,
        unknown_labels=CARDINALITY_LABELS,
    )


def sample_postal_codes(rng: RandomSource, count: int) -> list[str]:
    if rng.country == "US":
        codes = [code for code, *_ in rng.choose_many(sample_nearby_zips(rng), count)]
        fraction = rng.choose_weighted({0.0: 8, 0.2: 1, 1.0: 1})
        extras = rng.fill_mask(rng.choose("-####", "-####", "-####", "####"), count)
        return [
            code + extra if rng.bernoulli(fraction) else code for code, extra in zip(codes, extras)
        ]
    masks = _POSTAL_MASKS.get(rng.country, (rng.choose("#####", "####0", "###00"),))
    codes = rng.choose_distinct(
        [code for mask in masks for code in rng.fill_mask(mask, count)], count
    )
    shared = rng.choose(0, 0, 1, 2) if len(masks) == 1 else 0
    codes = [codes[0][:shared] + code[shared:] for code in codes]
    if rng.bernoulli(0.15):
        codes = [code.replace(" ", "").replace("-", "") for code in codes]
    return codes


@register_generator("postal_code", 3, headers="postal_code")
def generate_postal_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    cells = rng.build_column(lambda count: sample_postal_codes(rng, count), row_count, 0.4)
    header_noise = HeaderNoise.MEDIUM
    if all(map(str.isdigit, cells)):
        if rng.country != "US" or len(set(cells)) < 10:
            header_noise = HeaderNoise.LOW
        if rng.bernoulli(0.25):
            suffix = rng.choose("", "", ".0")
            cells = [f"{int(cell)}{suffix}" for cell in cells]
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=CARDINALITY_LABELS)


@lru_cache(maxsize=None)
def _get_street_stems(locale: str) -> list[str]:
    ordinals = ["1st", "2nd", "3rd", *(f"{number}th" for number in range(4, 21)), "42nd", "125th"]
    common = vocabulary.get_entries("street_stem") + ordinals
    names = vocabulary.get_names(locale, "last")
    return names + common * (len(names) // len(common)) if locale[:2] == "en" else names


def sample_streets(rng: RandomSource, count: int) -> list[str]:
    if rng.language not in ("en", "es", "fr", "de", "pt", "it", "nl") or rng.bernoulli(0.35):
        return rng.randomize_digits(
            rng.choose_many(vocabulary.get_faker_values(rng.locale, "street_address"), count)
        )
    variants = rng.choose_many(vocabulary.get_entries("street", rng.language), count)
    stems = rng.choose_many(_get_street_stems(rng.locale), count)
    numbers = rng.np.lognormal(6.5 if rng.country in ("US", "CA") else 3.3, 1.2, count) + 1
    return list(map(str.format, variants, numbers.astype(int).tolist(), stems))


@register_generator("address", 3, headers="address")
def generate_address(rng: RandomSource, row_count: int) -> SyntheticColumn:
    def sample_values(count: int) -> list[str]:
        if rng.bernoulli(0.12):
            return rng.randomize_digits(
                rng.choose_many(vocabulary.get_faker_values(rng.locale, "address"), count)
            )
        zips = rng.choose_many(sample_nearby_zips(rng), count)
        towns = [town["name"] for town in gazetteer.load_cities_by_country()[rng.country][:300]]
        templates: tuple[str, ...] = ("{street}, {code} {town}", "{street}, {town}")
        if rng.country == "US":
            templates = ("{street}, {us}", "{street} {us}", "{street}\n{us}", "{street}, {town}")
        return format_rows(
            rng.choice(templates) if rng.bernoulli(0.35) else "{street}",
            street=lambda: sample_streets(rng, count),
            code=lambda: sample_postal_codes(rng, count),
            town=lambda: rng.repeat_levels(towns, count),
            us=lambda: [f"{town}, {region} {code}" for code, town, _, region in zips],
        )

    return SyntheticColumn(
        rng.build_column(sample_values, row_count, 0.8), unknown_labels=("text",)
    )


@register_generator(None, 0.25, headers="apartment")
def generate_apartment_line(rng: RandomSource, row_count: int) -> SyntheticColumn:
    variants = rng.choose_many(vocabulary.get_entries("apartment", rng.language), row_count)
    cells = list(map(str.format, variants, rng.randints(1, rng.choose(12, 40, 900), row_count)))
    return SyntheticColumn(cells, unknown_labels=CARDINALITY_LABELS)


def sample_points(rng: RandomSource, count: int) -> np.ndarray:
    """Latitudes and longitudes around one city, across one country or over the world."""
    local = gazetteer.load_cities_by_country()[rng.country]
    centers, spread = rng.choose(
        ([rng.choice(local[:60])], rng.log_uniform(0.02, 0.3)),
        ([rng.choice(rng.choose(local, gazetteer.load_cities()))], rng.log_uniform(0.02, 2.5)),
        (local, 0.1),
        (gazetteer.load_cities(), rng.choose(0.1, 0.1, 12)),
    )
    points = np.array(
        [(item["latitude"], item["longitude"]) for item in rng.choose_many(centers, count)]
    )
    return (points + rng.np.normal(0, spread, points.shape)).clip((-89.9, -179.9), (89.9, 179.9))


def _build_degrees_column(rng: RandomSource, row_count: int, axis: int) -> SyntheticColumn:
    values = np.array(
        rng.build_column(lambda count: sample_points(rng, count)[:, axis].tolist(), row_count, 0.75)
    )
    decimals = rng.choose(2, 3, 4, 4, 5, 5, 6, 6, 6, 7, 8, 9, 12, 14)
    if row_count > 30 and rng.bernoulli(0.06):
        values[rng.randints(0, row_count - 1, rng.log_randint(1, row_count // 20))] = 0
    # Many decimals with a small variance are rare outside coordinates.
    is_clustered = decimals > 4 and row_count > 15 and values.std() < 0.4
    cells = format_numbers(rng, values, decimals, grouping_probability=0)
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.LOW if is_clustered else HeaderNoise.NONE
    )


@register_generator("latitude", 2, headers="latitude")
def generate_latitude(rng: RandomSource, row_count: int) -> SyntheticColumn:
    return _build_degrees_column(rng, row_count, axis=0)


@register_generator("longitude", 2, headers="longitude")
def generate_longitude(rng: RandomSource, row_count: int) -> SyntheticColumn:
    return _build_degrees_column(rng, row_count, axis=1)


@register_generator("coordinates", 0.8, headers="coordinates")
def generate_coordinates(rng: RandomSource, row_count: int) -> SyntheticColumn:
    y, x = sample_points(rng, row_count).round(rng.randint(3, 12)).T
    cells = format_rows(rng.choose_weighted(_PAIRS), y=y.tolist, x=x.tolist)
    return SyntheticColumn(cells)


@register_generator("geometry", 0.7, headers="shape")
def generate_geometry(rng: RandomSource, row_count: int) -> SyntheticColumn:
    points = sample_points(rng, 60) * rng.choose(1, 1, 1, 9000)  # Degrees, or projected metres.
    if rng.bernoulli(0.3):
        point, (name, depth) = (
            "[{x}, {y}]",
            rng.choose(("Polygon", 2), ("MultiPolygon", 3), ("LineString", 1)),
        )
        members = [f'"type": "{name}"', '"coordinates": ' + "[" * depth + "{}" + "]" * depth]
        template = "{{" + ", ".join(rng.choose_distinct(members, 2)) + "}}"
    else:
        point = "{x} {y}"
        template = rng.choose(
            "POLYGON (({}))",
            "MULTIPOLYGON ((({})))",
            "LINESTRING ({})",
            "MULTILINESTRING (({}))",
            "LINESTRING({})",
            "SRID=4326;POLYGON(({}))",
        )
    vertices = [point.format(x=x, y=y) for y, x in points.round(rng.randint(3, 12)).tolist()]
    outlines = vocabulary.join_samples(rng, vertices, rng.randints(4, 9, row_count), ", ")
    return SyntheticColumn(list(map(template.format, outlines)))


@register_generator(
    "continent",
    0.6,
    headers="""en:continent|region|continent name|world region|continent code|~ continent
    es:continente fr:continent de:kontinent|erdteil pt:continente it:continente nl:werelddeel|
    continent pl:kontynent ru:континент|часть света zh:大洲|洲 ja:大陸""",
)
def generate_continent(rng: RandomSource, row_count: int) -> SyntheticColumn:
    if rng.bernoulli(0.15):
        cells = rng.choose_many(("AF", "AS", "EU", "NA", "OC", "SA"), row_count)
        cells[0] = "EU"
        header_noise = HeaderNoise.MEDIUM if len(set(cells)) > 4 else HeaderNoise.NONE
        return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=("categorical",))
    names = gazetteer.get_continent_names(rng.language, splits_americas=rng.bernoulli(0.6))
    return SyntheticColumn(
        rng.repeat_levels(rng.choose_distinct(names, 7), row_count), unknown_labels=("categorical",)
    )


@register_generator(
    "region_code",
    3.2,
    headers="""en:region code|area code id|district code|geo code|admin code|municipality code|
    county code|geography code|adm2 pcode es:código municipio|código región|cod provincia
    fr:code région|code commune de:gemeindeschlüssel|regionalschlüssel pt:código município
    it:codice comune|codice regione nl:gemeentecode|regiocode pl:kod gminy|teryt sv:kommunkod|
    länskod fi:kuntakoodi cs:kód obce ru:код региона|октмо zh:行政区划代码|地区编码
    ja:市区町村コード ko:행정구역코드""",
)
def generate_region_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    masks, _, headers = rng.choice(vocabulary.get_entries("region_code", rng.language)).partition(
        "="
    )
    mask = rng.choice(masks.split(","))
    if mask == "fips":
        codes = gazetteer.load_us_county_codes()
        start = rng.randrange(len(codes) - 30)
        codes = rng.choose(codes, codes[start : start + rng.log_randint(20, 300)])
    else:
        # Official codes are hierarchical: a few prefixes, each with serial numbers.
        serial_width = min(3, len(mask) - len(mask.rstrip("#")))
        prefix_mask = mask[: len(mask) - serial_width]
        prefixes = rng.fill_mask(prefix_mask, rng.choose(1, 3, 20, 60)) if prefix_mask else [""]
        serials = (
            range(1, rng.log_randint(8, min(10**serial_width - 1, 400)) + 1)
            if serial_width > 1
            else range(1, 10)
        )
        codes = sorted(
            {
                (prefix + str(serial).zfill(serial_width))[: len(mask)]
                for prefix in prefixes
                for serial in serials
            }
        )
    cells = rng.sample_column(codes, row_count, 0.4)
    if rng.bernoulli(0.3):
        cells.sort()
    is_numeric = all(map(str.isdigit, cells))
    if is_numeric and rng.bernoulli(0.3):
        cells = [str(int(cell)) for cell in cells]
    return SyntheticColumn(
        cells,
        header_noise=HeaderNoise.NONE if is_numeric else HeaderNoise.LOW,
        unknown_labels=("categorical",),
        header_terms=tuple(headers.split(",")) if rng.bernoulli(0.85) else (),
    )


@register_generator(
    "airport_code",
    0.7,
    headers="""en:airport|iata|origin|dest|airport code|iata code|icao|destination|
    departure airport|arrival airport|from|to|station es:aeropuerto|origen|código iata
    fr:aéroport|code iata de:flughafen|abflughafen pt:aeroporto|icao origem it:aeroporto
    ru:аэропорт zh:机场代码|出发机场 ja:空港コード""",
)
def generate_airport_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    airports = gazetteer.load_airports()
    major = [airport for airport in airports if "International" in airport["name"]]
    domestic = [
        airport for airport in rng.choose(airports, major) if airport["country"] == rng.country
    ]
    key = rng.choose("iata", "iata", "iata", "icao")
    codes = [
        airport[key]
        for airport in rng.choose(major, airports, domestic or major, domestic or major)
    ]
    cells = rng.sample_column(codes, row_count)
    header_noise = HeaderNoise.MEDIUM if len(set(cells)) > 8 else HeaderNoise.NONE
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=("categorical",))


@register_generator(
    "time_zone",
    0.6,
    headers="""en:timezone|time zone|tz|~ timezone|zone|tz name|tzid|local timezone
    es:zona horaria fr:fuseau horaire de:zeitzone pt:fuso horário it:fuso orario nl:tijdzone
    ru:часовой пояс zh:时区 ja:タイムゾーン""",
)
def generate_time_zone(rng: RandomSource, row_count: int) -> SyntheticColumn:
    cities = rng.choose(gazetteer.load_cities(), gazetteer.load_cities_by_country()[rng.country])
    names = [city["timezone"] for city in cities[:1500]]
    if rng.bernoulli(0.35):
        names = rng.choice(vocabulary.get_entries("time_zone")).split(",")
    return SyntheticColumn(rng.sample_column(names, row_count), unknown_labels=("categorical",))


@register_generator("county", 0.4, headers="province")
def generate_province_code(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """The letter codes of Italian provinces, among them NA, NO and SI."""
    rng.locale = "it_IT"
    codes = [code for code, _ in gazetteer.load_regions(2)["IT"] if code.isalpha()]
    cells = rng.sample_column(codes, row_count)
    cells[0] = rng.choose("MI", "TO", "NO", "SI", "RM")
    header_noise = HeaderNoise.LOW if len(set(cells)) > 6 else HeaderNoise.NONE
    return SyntheticColumn(cells, header_noise=header_noise, unknown_labels=CARDINALITY_LABELS)


@register_generator("country_code", 0.6, headers="country")
def generate_few_country_codes(rng: RandomSource, row_count: int) -> SyntheticColumn:
    """One to three codes, which only the header distinguishes from booleans and other codes."""
    codes = rng.choose(
        [rng.country],
        [rng.country],
        ["US"],
        ["USA"],
        ["NO", "SI"],
        ["NO"],
        ["NO", "SE", "DK"],
        ["US", "CA"],
        ["ZA", "NA", "BW"],
    )
    cells = [codes[0], *rng.repeat_levels(codes, row_count - 1)]
    terms = rng.choose((), ("country", "country code", "~ country", "ctry", "iso2", "country iso"))
    return SyntheticColumn(
        cells, header_noise=HeaderNoise.NONE, unknown_labels=CARDINALITY_LABELS, header_terms=terms
    )


@register_generator(
    "address",
    0.7,
    headers="""en:street|street name|cross street|road|intersection|on street|location|block
    es:calle|nombre vía fr:rue|nom de voie de:straße|straßenname pt:logradouro|rua it:via|
    toponimo nl:straat|straatnaam pl:ulica ru:улица zh:街道|道路名称 ja:通り名""",
)
def generate_street_name(rng: RandomSource, row_count: int) -> SyntheticColumn:
    names = vocabulary.get_faker_values(rng.locale, "street_name")
    if rng.language in vocabulary.load_word_file("words.tsv")["street"]:
        forms = [
            form.replace("{0}", "").strip(" ,")
            for form in vocabulary.get_entries("street", rng.language)[:5]
            if "{1}" in form
        ]
        stems = rng.choose_many(_get_street_stems(rng.locale), 400)
        names = [rng.choice(forms).format("", stem) for stem in stems]
    if rng.bernoulli(0.2):
        names = vocabulary.join_samples(rng, names, [2] * 300, rng.choose(" & ", " / ", " at "))
    return SyntheticColumn(
        rng.sample_column(names, row_count, 0.4),
        header_noise=HeaderNoise.MEDIUM,
        unknown_labels=("text",),
    )
