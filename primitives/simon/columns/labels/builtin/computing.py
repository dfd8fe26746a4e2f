"""Labels about computing. Where a pattern is exact, a low score is enough to test it."""

from simon.columns.labels.constraints import (
    CODE_COMPANIONS,
    NAME_COMPANIONS,
    NOT_NUMERIC,
    NUMBERED_KEY_ROLES,
)
from simon.columns.labels.spec import SCHEMA_ORG, LabelSpec
from simon.parsing.vectors import VECTOR_PATTERN

_OCTET = r"(25[0-5]|2[0-4]\d|[01]?\d?\d)"
_IPV6 = r"([\da-f]{1,4}:){7}[\da-f]{1,4}|[\da-f:]*::[\da-f:.]*"

SPECS = (
    LabelSpec(
        "uri",
        "web addresses",
        uri=SCHEMA_ORG + "URL",
        pattern=r".*(:/|\S\.[a-z]{2}).*|\w+:\S+",
        roles=("key",),
    ),
    LabelSpec(
        "ip_address",
        "IP addresses",
        pattern=rf"(({_OCTET}\.){{3}}{_OCTET}(:\d+)?|{_IPV6})(/\d+)?",
        roles=("key",),
        personal_data="direct",
        threshold=0.1,
    ),
    LabelSpec(
        "mac_address",
        "MAC addresses",
        pattern=r"[\da-f]{2}([\s:.-]?[\da-f]{2}){5,7}|[\da-f]{1,2}([:-][\da-f]{1,2}){5,7}",
        roles=("key", "digits"),
        personal_data="direct",
    ),
    LabelSpec(
        "uuid",
        "UUIDs",
        "identifier",
        pattern=r"\{?[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}\}?",
        threshold=0.1,
    ),
    LabelSpec("list", "lists of items"),
    LabelSpec(
        "vector",
        "lists of numbers",
        "list",
        type="realVector",
        parser="vector",
        pattern=VECTOR_PATTERN,
    ),
    LabelSpec(
        "json", "JSON objects", type="json", pattern=r"\{.*\}|\[\s*(\{.*\})?\s*\]", threshold=0.1
    ),
    LabelSpec(
        "hostname",
        "domain or host names",
        pattern=r"(\*?\.|\w+\\)?[\pL\d_-]+(\.[\pL\d_-]+)*[.$]?(:\d+)?",
        constraints=(NOT_NUMERIC,),
        compatible_labels=CODE_COMPANIONS,
        roles=("key",),
    ),
    LabelSpec(
        "hash",
        "hexadecimal digests",
        "identifier",
        pattern=r"(0x|\\x|[a-z]+\d*[:=_-])?[\da-f]{7,128}|[\da-f]{2}(:[\da-f]{2}){15,}",
        roles=NUMBERED_KEY_ROLES,
    ),
    LabelSpec(
        "file_path",
        "file names or paths",
        pattern=r".*[/\\].*|.*\.[a-z\d][\w+~-]{0,11}",
        constraints=(NOT_NUMERIC,),
        compatible_labels=CODE_COMPANIONS,
        roles=("key",),
    ),
    LabelSpec(
        "mime_type",
        "media types",
        uri=SCHEMA_ORG + "encodingFormat",
        pattern=r"(application|audio|binary|chemical|font|image|inode|message|model|multipart|text|video|x-\w+|\*)/[\w.+*-]+(\s?[;,].*)?",
        compatible_labels=CODE_COMPANIONS,
    ),
    LabelSpec(
        "user_agent",
        "user agent strings",
        pattern=r".*[a-z].*(/\s?v?\d|\(.*\)).*",
        compatible_labels=NAME_COMPANIONS,
    ),
    LabelSpec(
        "version",
        "version numbers",
        uri=SCHEMA_ORG + "version",
        pattern=r"\D{0,14}\d.{0,40}",
        compatible_labels=("categorical", "ordinal"),
        roles=("digits",),
    ),
    LabelSpec(
        "color",
        "colors, by name or code",
        uri=SCHEMA_ORG + "color",
        pattern=r".*[^\d\s.-].*|\d{6}",
        compatible_labels=NAME_COMPANIONS,
        roles=("digits",),
    ),
)
