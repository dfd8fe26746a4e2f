"""The URIs with which D3M metadata says what a column holds and what it is for."""

from d3m.container.dataset import D3M_COLUMN_TYPE_CONSTANTS_TO_SEMANTIC_TYPES as URI_OF_TYPE

from simon.columns.labels.spec import D3M_TYPES, SCHEMA_ORG
from simon.columns.serialization import PERSONAL_DATA_CATEGORIES

BOOLEAN = URI_OF_TYPE["boolean"]
CATEGORICAL = URI_OF_TYPE["categorical"]
DATE_TIME = URI_OF_TYPE["dateTime"]
FLOAT = URI_OF_TYPE["real"]
FLOAT_VECTOR = URI_OF_TYPE["realVector"]
INTEGER = URI_OF_TYPE["integer"]
JSON = URI_OF_TYPE["json"]
TEXT = URI_OF_TYPE["string"]
UNKNOWN = URI_OF_TYPE["unknown"]
COLUMN_TYPES = frozenset(URI_OF_TYPE.values()) - {UNKNOWN}
"""A column has one of these at most: d3m cannot save a dataset otherwise."""

TYPE_OF_URI = {uri: name for name, uri in URI_OF_TYPE.items()}
PERSONAL_DATA_TYPES = {name: f"urn:simon:personal_data:{name}" for name in PERSONAL_DATA_CATEGORIES}

ATTRIBUTE = D3M_TYPES + "Attribute"
CONFIDENCE = D3M_TYPES + "Confidence"
FILE_NAME = D3M_TYPES + "FileName"
ORDINAL = D3M_TYPES + "OrdinalData"
PREDICTED_TARGET = D3M_TYPES + "PredictedTarget"
PRIMARY_KEY = D3M_TYPES + "PrimaryKey"
PRIMARY_MULTI_KEY = D3M_TYPES + "PrimaryMultiKey"
SUGGESTED_TARGET = D3M_TYPES + "SuggestedTarget"
TARGET = D3M_TYPES + "Target"
TIME = D3M_TYPES + "Time"
TRUE_TARGET = D3M_TYPES + "TrueTarget"
UNIQUE_KEY = D3M_TYPES + "UniqueKey"

INDEXES = frozenset([PRIMARY_KEY, PRIMARY_MULTI_KEY])
TARGETS = frozenset([TARGET, TRUE_TARGET])
NOT_ATTRIBUTES = (
    INDEXES | TARGETS | {UNIQUE_KEY, D3M_TYPES + "Boundary", D3M_TYPES + "InstanceWeight"}
)
"""The roles of columns that are not features."""

ORIGINAL_URIS = {
    SCHEMA_ORG + "telephone": D3M_TYPES + "AmericanPhoneNumber",
    SCHEMA_ORG + "URL": FILE_NAME,
}
"""For a label's URI, the one that the original SIMON primitive writes instead."""
ORIGINAL_TYPES = (
    *(BOOLEAN, CATEGORICAL, INTEGER, FLOAT, TEXT, DATE_TIME, ORDINAL, UNKNOWN),
    *(ATTRIBUTE, TIME, TRUE_TARGET, UNIQUE_KEY, PRIMARY_KEY, PRIMARY_MULTI_KEY),
    *(SCHEMA_ORG + name for name in ("address", "City", "State", "postalCode", "email")),
    *(SCHEMA_ORG + name for name in ("Country", "addressCountry", "latitude", "longitude")),
    *ORIGINAL_URIS.values(),
)
"""The values of the original primitive's `detect_semantic_types`."""
