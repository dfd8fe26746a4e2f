import gzip
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

pytest.importorskip("ckanapi")
pytest.importorskip("openpyxl")

from simon.cli import main
from simon.errors import InputError
from simon.training.labelling import ckan, read_sheet
from simon.training.labelling.ckan import Portal

CSV = b"email,staff\n" + b"".join(b"shop%d@example.org,%d\n" % (n, n) for n in range(20))
ROWS_MAX = 2  # A portal's `ckan.search.rows_max`, which overrules a larger `rows`.
SEARCH_PATH = "/api/action/package_search"


class Handler(BaseHTTPRequestHandler):
    """`package_search` as CKAN's API guide describes it, and valid and faulty resources."""

    def do_GET(self):
        server, url = self.server, urlsplit(self.path)
        server.requested.append(url.path)
        if queued := server.queued_responses.get(url.path):
            self.respond(*queued.pop(0))
        elif url.path == SEARCH_PATH:
            self.search(dict(parse_qsl(url.query)))
        elif url.path == "/slow.csv":
            self.respond(200, b"", {"Content-Length": 10**4})
            with suppress(OSError):
                while not server.closing.wait(0.05):
                    self.wfile.write(b"1")
        else:
            responses = {
                "/good.csv": (200, CSV),
                "/large.csv": (200, CSV * 100),
                "/packed.csv": (200, gzip.compress(CSV * 100), {"Content-Encoding": "gzip"}),
                "/archive.csv": (200, gzip.compress(CSV)),
                "/login.csv": (200, b"\n<!DOCTYPE html><p>Sign in"),
                "/cut.csv": (200, CSV[:50], {"Content-Length": len(CSV)}),
                "/error.csv": (200, b' {"success": false, "error": "Not found"}\n'),
                "/brackets.csv": (200, b"[id],[name]\n1,a\n"),
                "/empty.csv": (200, b""),
                "/moved.csv": (302, b"", {"Location": "/good.csv"}),
                "/offsite.csv": (302, b"", {"Location": server.localhost_url + "/secret.csv"}),
            }
            self.respond(*responses.get(url.path, (404, b"<html>Not found")))

    def search(self, requested):
        start = int(requested.get("start", 0))
        if start >= self.server.fails_from:
            error = {"__type": "Search Error", "message": "Search error: Solr is down"}
            return self.respond(409, json.dumps({"success": False, "error": error}).encode())
        matches = [
            d
            for d in self.server.datasets
            if requested["q"] == "*:*" or requested["q"] in d["name"]
        ]
        page = matches[start : start + min(int(requested.get("rows", 10)), ROWS_MAX)]
        result = {"count": len(matches), "results": page, "sort": requested["sort"], "facets": {}}
        return self.respond(
            200, json.dumps({"help": "", "success": True, "result": result}).encode()
        )

    def respond(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.localhost_url = f"http://localhost:{self.server_port}"
        self.datasets, self.requested, self.fails_from = [], [], 10**6
        self.queued_responses = {}
        self.closing = threading.Event()

    def publish(self, name, url="/good.csv", file_format="CSV"):
        number = len(self.datasets)
        url = self.url + url if url.startswith("/") else url
        resource = {"id": f"../resource-{number}", "url": url, "format": file_format}
        self.datasets.append({"id": f"id-{number}", "name": name, "resources": [resource]})


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Server() as instance:
        threading.Thread(target=instance.serve_forever, args=[0.01], daemon=True).start()
        yield instance
        instance.closing.set()
        instance.shutdown()


def collect(server, directory, query=None, limit=100, timeout=30):
    return list(Portal(server.url, timeout, max_bytes=10_000).collect(directory, query, limit))


def test_collect_reads_every_page_and_saves_only_csv(server, tmp_path):
    for number in range(5):
        server.publish(f"shops-{number}", "/moved.csv")
    server.publish("report", file_format="PDF")
    server.datasets.append({"id": "bare", "name": "bare", "resources": None})
    collect(server, tmp_path)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CSV] * 5


def test_collect_applies_query_and_limit(server, tmp_path):
    for name in ["parks", "shops-a", "shops-b", "shops-c"]:
        server.publish(name)
    collect(server, tmp_path, "shops", limit=2)
    assert sorted(path.name[:7] for path in tmp_path.iterdir()) == ["shops-a", "shops-b"]


@pytest.mark.parametrize(
    ("url", "error"),
    [
        ("/gone.csv", "the server returned HTTP 404"),
        ("/large.csv", "it is larger than 0.01 MB"),
        ("/packed.csv", "it is larger than 0.01 MB"),
        ("/archive.csv", "it is a web page or an archive"),
        ("/login.csv", "it is a web page or an archive"),
        ("/cut.csv", "the connection failed"),
        ("/empty.csv", "it is empty"),
        ("/error.csv", "it is JSON, not CSV"),
        pytest.param("/slow.csv", "it took more than 2 s", marks=pytest.mark.slow),
        ("", "not an http:// or https:// address"),
    ],
)
def test_collect_skips_bad_resource_and_continues(server, tmp_path, url, error):
    server.publish("bad", url)
    server.publish("good")
    results = collect(server, tmp_path, timeout=2 if url == "/slow.csv" else 30)
    assert [result.error for result in results] == [error, None]
    assert list(tmp_path.iterdir()) == [results[1].path]


def test_collect_rejects_local_file_and_other_private_host(server, tmp_path):
    (tmp_path / "secret.csv").write_bytes(CSV)
    for url in (
        (tmp_path / "secret.csv").as_uri(),
        server.localhost_url + "/secret.csv",
        "/offsite.csv",
    ):
        server.publish("private", url)
    errors = [result.error for result in collect(server, tmp_path / "tables")]
    private = "localhost is neither public nor the portal's own host"
    assert errors == ["not an http:// or https:// address", private, private]
    assert "/secret.csv" not in server.requested


def test_collect_uses_distinct_file_names_inside_directory(server, tmp_path):
    for name in ["../../up", "..", "a\\b:c\0", "x" * 500, "同じ", "同じ"]:
        server.publish(name)
    collect(server, tmp_path / "tables")
    saved = list(tmp_path.rglob("*.csv"))
    assert len(saved) == 6
    assert {path.parent for path in saved} == {tmp_path / "tables"}


def test_collect_resumes_without_downloading_twice(server, tmp_path):
    for number in range(5):
        server.publish(f"shops-{number}")
    server.fails_from = 2
    with pytest.raises(InputError, match=r"Solr is down.*run again"):
        collect(server, tmp_path)
    server.fails_from = 10**6
    collect(server, tmp_path)
    assert len(list(tmp_path.iterdir())) == server.requested.count("/good.csv") == 5


def test_collect_raises_on_non_ckan_address(server, tmp_path):
    with pytest.raises(InputError, match="not that of a CKAN API"):
        list(Portal(server.url + "/blog").collect(tmp_path, None, 1))
    with pytest.raises(InputError, match="not an http"):
        Portal("127.0.0.1")


@pytest.mark.parametrize("path", [SEARCH_PATH, "/good.csv"])
@pytest.mark.parametrize("status", [429, 503])
def test_collect_retries_transient_status(server, tmp_path, monkeypatch, path, status):
    delays = []
    monkeypatch.setattr(ckan.time, "sleep", delays.append)
    server.publish("shops")
    server.queued_responses[path] = [(status, b"Busy", {"Retry-After": 7}), (status, b"Busy")]
    [result] = collect(server, tmp_path)
    assert (result.path.read_bytes(), delays) == (CSV, [7, 2])


@pytest.mark.parametrize(
    ("response", "request_count", "message"),
    [
        ((503, b"<html>Busy", {"Retry-After": 0}), 4, "returned HTTP 503$"),
        ((429, b"Busy", {"Retry-After": 3600}), 1, "HTTP 429; retry after 3600 s"),
        ((500, b"<html>Error"), 1, "returned HTTP 500"),
        ((403, b"<html>Forbidden"), 1, "returned HTTP 403"),
        ((404, b'{"error": true, "message": "No service"}'), 1, "not that of a CKAN API"),
        ((200, b'{"success": true, "result": []}'), 1, "not that of a CKAN API"),
    ],
)
def test_collect_names_cause_of_failed_search(server, tmp_path, response, request_count, message):
    server.queued_responses[SEARCH_PATH] = [response] * 9
    with pytest.raises(InputError, match=message):
        collect(server, tmp_path)
    assert len(server.requested) == request_count


def test_collect_saves_csv_that_starts_with_bracket(server, tmp_path):
    server.publish("shops", "/brackets.csv")
    assert [result.error for result in collect(server, tmp_path)] == [None]


def test_label_command_downloads_and_labels(server, tmp_path, capsys):
    server.publish("bad", "/gone.csv")
    server.publish("shops")
    sheet = tmp_path / "labels.xlsx"
    assert main(["label", str(tmp_path / "tables"), "--ckan", server.url, "-o", str(sheet)]) == 0
    assert f"skipped {server.url}/gone.csv" in capsys.readouterr().err
    assert next(read_sheet(sheet)).labels == {"email"}
