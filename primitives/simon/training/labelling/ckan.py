"""Downloading the CSV resources of a CKAN portal."""

from __future__ import annotations

import hashlib
import ipaddress
import json
import re
import socket
import threading
import time
from concurrent.futures import Future, TimeoutError
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator, TypeVar
from urllib.parse import urlsplit

import ckanapi
import requests
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from simon import __version__
from simon._utils.files import write_atomically
from simon.errors import InputError

Result = TypeVar("Result")

_USER_AGENT = f"simon/{__version__}"
_PAGE_SIZE = 100
_CSV_FILTER = 'res_format:(CSV OR csv OR ".csv" OR "text/csv")'
_CSV_FORMATS = ("csv", ".csv", "text/csv")
# An archive may unpack to any size, and a web page is most often a login or an error.
_MARKUP_OR_ARCHIVE = re.compile(
    rb"\x1f\x8b|PK\x03\x04|(\xef\xbb\xbf)?\s*<(!doctype|html|\?xml)", re.I
)
_REQUEST_ERRORS = (
    *(OSError, ValueError, TimeoutError, HTTPError),
    *(ckanapi.CKANAPIError, ckanapi.ServerIncompatibleError),
)
_TRANSIENT_STATUSES = (429, 502, 503, 504)
_RETRY_DELAYS = (1, 2, 4)
"""Seconds before each retry, where the response has no `Retry-After` header."""


class _StatusError(ValueError):
    """A response with an error status."""

    def __init__(self, response: requests.Response) -> None:
        super().__init__(f"the server returned HTTP {response.status_code}")
        self.is_transient = response.status_code in _TRANSIENT_STATUSES
        self.retry_after: float | None = None
        with suppress(InvalidHeader):
            self.retry_after = Retry().parse_retry_after(response.headers.get("Retry-After", ""))


@dataclass(frozen=True)
class DownloadResult:
    """The result for one resource: saved at `path`, or skipped because of `error`."""

    url: str
    path: Path
    error: str | None = None


class Portal:
    """A CKAN portal. `timeout` bounds the total seconds of each attempt at a request."""

    def __init__(self, address: str, timeout: float = 60, max_bytes: int = 20_000_000) -> None:
        try:
            host = _parse_host(address)
        except ValueError as error:
            raise InputError(f"{address}: {error}") from error
        self._address, self._timeout, self._max_bytes = address, timeout, max_bytes
        self._session = requests.Session()
        self._session.headers["User-Agent"] = _USER_AGENT
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, _PublicHostAdapter(host))
        self._api = ckanapi.RemoteCKAN(
            address, user_agent=_USER_AGENT, get_only=True, session=self._session
        )

    def collect(self, directory: Path, query: str | None, limit: int) -> Iterator[DownloadResult]:
        """Save CSV resources that match `query` until `directory` holds `limit` of them.

        Raises:
            InputError: If a search request fails. A failed download is yielded instead.
        """
        saved_names = set()
        for name, url in self._iter_resources(query):
            path = directory / name
            if not path.exists():
                try:
                    content = self._call_with_retries(self._download, url)
                except _REQUEST_ERRORS as error:
                    yield DownloadResult(url, path, self._describe_error(error))
                    continue
                with write_atomically(path) as temporary_path:
                    temporary_path.write_bytes(content)
            saved_names.add(name)
            yield DownloadResult(url, path)
            if len(saved_names) >= limit:
                return

    def _iter_resources(self, query: str | None) -> Iterator[tuple[str, str]]:
        """Yield a safe file name and the URL of each CSV resource."""
        for dataset in self._iter_datasets(query):
            stem = re.sub(r"[^a-z0-9]+", "-", str(dataset.get("name")).lower())[:60].strip("-")
            for resource in _filter_objects(dataset.get("resources")):
                if str(resource.get("format")).strip().lower() in _CSV_FORMATS:
                    url = str(resource.get("url") or "").strip()
                    digest = hashlib.sha256(ascii(resource.get("id") or url).encode()).hexdigest()
                    yield f"{stem or 'dataset'}-{digest[:10]}.csv", url

    def _iter_datasets(self, query: str | None) -> Iterator[dict[str, Any]]:
        seen_ids: set[str] = set()
        start = 0
        while True:
            # A portal may send fewer rows than requested, so stop only at a page with no new id.
            page = self._fetch_page(query, start)
            new_datasets = [
                dataset
                for dataset in _filter_objects(page)
                if str(dataset.get("id")) not in seen_ids
            ]
            if not new_datasets:
                return
            seen_ids.update(str(dataset.get("id")) for dataset in new_datasets)
            start += len(page)
            yield from new_datasets

    def _fetch_page(self, query: str | None, start: int) -> list[Any]:
        search = {"q": query or "*:*", "fq": _CSV_FILTER, "sort": "name asc", "rows": _PAGE_SIZE}
        try:
            result = self._call_with_retries(self._search, {**search, "start": start})
            return list(result["results"])
        except (*_REQUEST_ERRORS, KeyError, TypeError) as error:
            raise InputError(
                f"{self._address}: the search failed: {self._describe_error(error)}"
                + ("; run again to resume" if start else "")
            ) from error

    def _search(self, search: dict[str, Any]) -> Any:
        options = {"timeout": self._timeout, "hooks": {"response": _check_search_status}}
        return self._api.call_action("package_search", search, requests_kwargs=options)

    def _download(self, url: str) -> bytes:
        _parse_host(url)
        deadline = time.monotonic() + self._timeout
        content = bytearray()
        with self._session.get(url, stream=True, timeout=self._timeout) as response:
            if response.status_code != 200:
                raise _StatusError(response)
            response.raw.enforce_content_length = True  # Not the default before urllib3 2.
            for chunk in response.iter_content(2**16):
                content += chunk
                if len(content) > self._max_bytes:
                    raise ValueError(f"it is larger than {self._max_bytes / 1e6:g} MB")
                if time.monotonic() > deadline:
                    raise TimeoutError
        if not content or _MARKUP_OR_ARCHIVE.match(content):
            raise ValueError("it is a web page or an archive" if content else "it is empty")
        if _is_json(content):
            raise ValueError("it is JSON, not CSV")
        return bytes(content)

    def _call_with_retries(self, request: Callable[[Any], Result], argument: Any) -> Result:
        for default_delay in _RETRY_DELAYS:
            try:
                return self._call_with_timeout(request, argument)
            except _StatusError as error:
                if not error.is_transient:
                    raise
                if error.retry_after is not None and error.retry_after > self._timeout:
                    raise ValueError(f"{error}; retry after {error.retry_after:.0f} s") from error
                time.sleep(default_delay if error.retry_after is None else error.retry_after)
        return self._call_with_timeout(request, argument)

    def _call_with_timeout(self, request: Callable[[Any], Result], argument: Any) -> Result:
        """Bound the total time in a thread, because a socket's timeout restarts at each byte."""
        result: Future[Result] = Future()

        def run() -> None:
            try:
                result.set_result(request(argument))
            except Exception as error:
                result.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return result.result(self._timeout)

    def _describe_error(self, error: Exception) -> str:
        if isinstance(error, (TimeoutError, requests.Timeout)):
            return f"it took more than {self._timeout:g} s"
        if isinstance(error, requests.exceptions.SSLError):
            return "no secure connection could be made"
        if isinstance(error, (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)):
            return "the connection failed"
        protocol_errors = (
            ckanapi.CKANAPIError,
            ckanapi.ServerIncompatibleError,
            KeyError,
            TypeError,
        )
        if type(error) in protocol_errors:
            return "the response is not that of a CKAN API"
        return " ".join(str(error).split())[:200]


class _PublicHostAdapter(requests.adapters.HTTPAdapter):
    """Rejects private hosts other than the portal's, because resource URLs are untrusted."""

    def __init__(self, portal_host: str) -> None:
        super().__init__()
        self._portal_host = portal_host

    def send(self, request: Any, *arguments: Any, **options: Any) -> requests.Response:
        host = _parse_host(request.url)
        if host != self._portal_host and not all(map(_is_public, _resolve_host(host))):
            raise ValueError(f"{host} is neither public nor the portal's own host")
        response = super().send(request, *arguments, **options)
        if response.is_redirect:
            response.close()  # Its body would be read whole, past the size cap.
        return response


def _check_search_status(response: requests.Response, **_: Any) -> None:
    """Raise on the statuses that a proxy may send without CKAN's JSON error body."""
    if response.status_code in (401, 403, 429) or response.status_code >= 500:
        response.close()
        raise _StatusError(response)


def _is_json(content: bytearray) -> bool:
    """Whether `content` is a JSON object or array, such as an API's error with status 200."""
    try:
        return isinstance(json.loads(content), (dict, list))
    except (ValueError, RecursionError):
        return False


def _parse_host(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("not an http:// or https:// address")
    return parts.hostname


def _resolve_host(host: str) -> list[str]:
    return [str(record[4][0]) for record in socket.getaddrinfo(host, None)]


def _is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address.partition("%")[0])
    return bool((getattr(parsed, "ipv4_mapped", None) or parsed).is_global)


def _filter_objects(items: Any) -> list[dict[str, Any]]:
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
