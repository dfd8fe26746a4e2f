"""Labels about places."""

from functools import partial

from simon.columns.labels.constraints import (
    CODE_COMPANIONS,
    NAME_COMPANIONS,
    NOT_NUMERIC,
    WORDS_PATTERN,
)
from simon.columns.labels.spec import SCHEMA_ORG, Constraint, LabelSpec
from simon.columns.profiling.statistics import LATITUDE_RANGE, LONGITUDE_RANGE

_place = partial(LabelSpec, roles=("location",))
_place_name = partial(
    _place, pattern=WORDS_PATTERN, constraints=(NOT_NUMERIC,), compatible_labels=NAME_COMPANIONS
)
_degrees = partial(
    _place,
    parent="float",
    constraints=(Constraint(lambda statistics: ~statistics.is_whole, "every number is whole"),),
)

SPECS = (
    _place(
        "address",
        "street addresses",
        uri=SCHEMA_ORG + "address",
        pattern=r".*[^\d\s.,-].*",
        personal_data="direct",
    ),
    _place_name("city", "cities or towns", uri=SCHEMA_ORG + "City"),
    _place_name(
        "county",
        "counties or other second-level regions",
        roles=("location", "code"),
    ),
    _place_name(
        "state",
        "states or other first-level regions",
        uri=SCHEMA_ORG + "State",
        roles=("location", "code"),
    ),
    _place_name("country", "countries", uri=SCHEMA_ORG + "Country"),
    _place(
        "country_code",
        "country codes",
        uri=SCHEMA_ORG + "addressCountry",
        pattern="[a-z]{2,3}",
        compatible_labels=CODE_COMPANIONS,
        roles=("location", "code"),
    ),
    _place(
        "postal_code",
        "postal codes",
        uri=SCHEMA_ORG + "postalCode",
        pattern=r".{0,9}\d.{0,10}",
        compatible_labels=CODE_COMPANIONS,
        roles=("location", "digits", "fixed_width"),
        personal_data="indirect",
    ),
    _degrees("latitude", "latitudes", uri=SCHEMA_ORG + "latitude", value_range=LATITUDE_RANGE),
    _degrees("longitude", "longitudes", uri=SCHEMA_ORG + "longitude", value_range=LONGITUDE_RANGE),
    _place(
        "coordinates",
        "latitude and longitude pairs",
        pattern=r".*\d.*[\s,;/].*\d.*",
    ),
    _place_name(
        "continent",
        "continents",
        uri=SCHEMA_ORG + "Continent",
        roles=("location", "code"),
    ),
    _place(
        "region_code",
        "official codes of areas",
        pattern=r".{0,12}\d.{0,20}|[a-z]{2,5}|[a-z]{2}-[a-z]{1,3}",
        compatible_labels=CODE_COMPANIONS,
        roles=("location", "digits"),
    ),
    _place(
        "geometry",
        "lines or polygons as WKT or GeoJSON",
        pattern=r"(srid=\d+;\s?)?((multi)?(polygon|linestring|curve|surface)|multipoint|geometrycollection|compoundcurve|curvepolygon)\b.*"
        r"|\{.*(coordinates|polygon|linestring|geometries).*",
        threshold=0.3,
    ),
    _place(
        "airport_code",
        "airport codes",
        pattern=r"[a-z][a-z\d]{2,3}|\d[a-z\d][a-z\d]{1,2}",
        constraints=(NOT_NUMERIC,),
        compatible_labels=CODE_COMPANIONS,
        roles=("location", "code"),
    ),
    LabelSpec(
        "time_zone",
        "time zones",
        pattern=r".*\pL.*|[-+]\d\d?:?\d\d",
        compatible_labels=CODE_COMPANIONS,
        roles=("digits",),
    ),
)
