"""PostgreSQL URLs, whose passwords must reach the server and nothing else."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from simon.errors import InputError

MALFORMED_URL = (
    "the URL is not of the form postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE; "
    "percent-encode special characters in its parts, such as %40 for @ and %2F for /"
)

# The scheme may name a driver, as SQLAlchemy's URLs do. libpq would take what follows a stray
# `@`, `/` or `?` in a password for the host, so such a URL must not match.
_POSTGRESQL_URL = re.compile(
    r"(?i:postgres(?:ql)?(?:\+\w+)?)://"
    r"(?:(?P<user>[^:@/?]*)(?::(?P<password>[^@/?]*))?@)?"
    r"(?P<hosts>(?:(?:\[[^\]@/]*\]|[^:@/?,\[]*)(?::\d*)?(?:,|(?=[/?]|\Z)))*)"
    r"(?P<path>/[^@?]*)?(?:\?(?P<query>[^@]*))?"
)


class PostgresqlUrl(NamedTuple):
    public: str
    """Without the password and the query, which may hold other secrets."""
    private: str
    """For libpq only."""


def parse_postgresql_url(url: str) -> PostgresqlUrl:
    """Raises `InputError`, with no part of `url` in its message, if `url` is of another form."""
    if not url.lower().startswith("postgres"):
        raise InputError("a database is a SQLite file, a DuckDB file or a postgresql:// URL")
    match = _POSTGRESQL_URL.fullmatch(url)
    if not match:
        raise InputError(MALFORMED_URL)
    user = match["user"] or ""
    location = match["hosts"] + (match["path"] or "")
    password = f":{quote(unquote(match['password']), safe='')}" if match["password"] else ""
    query = f"?{match['query']}" if match["query"] else ""
    return PostgresqlUrl(
        public=f"postgresql://{user}{'@' if user else ''}{location}",
        private=f"postgresql://{user}{password}{'@' if user or password else ''}{location}{query}",
    )
