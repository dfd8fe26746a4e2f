import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
import uuid
from contextlib import closing
from glob import glob
from pathlib import Path
from urllib.parse import quote

import pytest

PASSWORD = "s3cr@t/pa ss"


@pytest.fixture(scope="session")
def postgresql_url():
    """The URL, without a database, of a new server on loopback that demands a password."""
    pytest.importorskip("adbc_driver_postgresql")
    programs = [*filter(None, [shutil.which("initdb")]), *glob("/usr/lib/postgresql/*/bin/initdb")]
    if not programs:
        pytest.skip("PostgreSQL is not installed")
    bin_directory = Path(programs[0]).resolve().parent
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with tempfile.TemporaryDirectory() as directory, socket.socket() as probe:

        def run_program(name, *arguments):
            prefix = ["runuser", "-u", "nobody", "--"] if is_root else []  # It refuses root.
            command = [*prefix, bin_directory / name, "-D", "data", *arguments]
            environment = {**os.environ, "PATH": os.environ["PATH"] + ":/usr/sbin:/sbin"}
            subprocess.run(command, cwd=directory, env=environment, check=True, timeout=120)

        if is_root:
            shutil.chown(directory, "nobody")
        Path(directory, "password").write_text(PASSWORD)
        os.chmod(Path(directory, "password"), 0o644)
        run_program(
            *("initdb", "--username=simon", "--pwfile=password", "--auth=scram-sha-256"),
            *("--encoding=UTF8", "--no-locale", "--no-sync"),
        )
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = f"-F -h 127.0.0.1 -p {port} -k ''"
        run_program("pg_ctl", "-o", options, "-l", "log", "-w", "start")
        yield f"postgresql://simon:{quote(PASSWORD, safe='')}@127.0.0.1:{port}"
        run_program("pg_ctl", "-m", "immediate", "-w", "stop")


@pytest.fixture
def create_database(request, tmp_path):
    """A function that runs a script in a new database of an engine and returns its path or URL."""

    def create(engine, script):
        path = str(tmp_path / f"a b?c#{uuid.uuid4().hex[:4]}.db")
        if engine == "sqlite":
            with closing(sqlite3.connect(path)) as connection:
                connection.executescript(script)
        elif engine == "duckdb":
            path = path.replace("?", "")
            with pytest.importorskip("duckdb").connect(path) as connection:
                connection.execute(script)
        else:
            server, name = request.getfixturevalue("postgresql_url"), f"db{uuid.uuid4().hex}"
            from adbc_driver_postgresql import dbapi

            path = f"{server}/{name}"
            for url, text in (f"{server}/postgres", f"CREATE DATABASE {name}"), (path, script):
                with dbapi.connect(url, autocommit=True) as link, link.cursor() as cursor:
                    for statement in filter(str.strip, text.split(";\n")):
                        cursor.executescript(statement)
        return path

    return create


@pytest.fixture(params=["sqlite", "duckdb", pytest.param("postgresql", marks=pytest.mark.slow)])
def engine(request):
    return request.param
