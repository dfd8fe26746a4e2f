"""Generates databases with known keys from the schemas in key_schemas.txt.

A line is `TABLE ROWS: COLUMN...`. A column is `NAME=GENERATOR(ARGUMENTS)` or `NAME>TABLE`, a
foreign key. `*` after a name marks the primary key. Flags after a foreign key: `?` has nulls,
`-` has only nulls, `~` is skewed, `!` has 2% orphans, `=` is unique.
"""

from __future__ import annotations

import random
import re
import string
import uuid
from collections import Counter
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from typing import Any, Callable, NamedTuple

SCHEMAS_PATH = Path(__file__).with_suffix(".txt")
WORDS = "north south east west river hill old new market station green iron salt lake mill".split()  # noqa: SIM905
NAMES = "Ada Ben Chen Dara Emil Femi Gus Hana Ivan Jo Kofi Lena Mina Noor Omar Pia".split()  # noqa: SIM905
_COLUMN = re.compile(r"(\w+)(\*?)(?:=(\w+)(?:\((.*?)\))?|>([\w.]+)([?~!=-]*))")


class KnownTable(NamedTuple):
    columns: dict[str, list[str]]
    primary_key: list[str]
    foreign_keys: set[tuple[str, str, str]]
    """The column, the referenced table and the referenced column."""


def _get_day(number: int) -> date:
    return date(2021, 1, 1) + timedelta(number)


def _encode_number(number: int, alphabet: str, length: int) -> str:
    base = len(alphabet)
    return "".join(alphabet[number // base**power % base] for power in range(length))


def _for_each_row(generate: Callable[..., Any]) -> Callable[..., list[Any]]:
    return lambda rng, count, *arguments: [generate(rng, *arguments) for _ in range(count)]


GENERATORS: dict[str, Callable[..., Any]] = {
    "serial": lambda rng, count, start=1: range(start, start + count),
    "step": lambda rng, count, start, step: range(start, start + count * step, step),
    "gaps": lambda rng, count: accumulate(rng.choice([1] * 8 + [2, 5]) for _ in range(count)),
    "days": lambda rng, count: map(_get_day, range(count)),
    "daykey": lambda rng, count: (f"{_get_day(day):%Y%m%d}" for day in range(count)),
    "code": lambda rng, count, prefix: (
        f"{prefix}{n}" for n in rng.sample(range(100, 9999), count)
    ),
    "digits": lambda rng, count, length: (
        f"{number:0{length}}" for number in rng.sample(range(10**length), count)
    ),
    "letters": lambda rng, count, length: (
        _encode_number(number, string.ascii_uppercase, length)
        for number in rng.sample(range(26**length), count)
    ),
    "title": lambda rng, count: (
        f"{WORDS[n % 15]} {WORDS[n // 15]}".title() for n in rng.sample(range(225), count)
    ),
    "email": lambda rng, count: (f"{rng.choice(NAMES)}{n}@example.org" for n in range(count)),
    "counter": _for_each_row(lambda rng: 0),
    "int": _for_each_row(lambda rng, low, high: rng.randint(low, high)),
    "money": _for_each_row(lambda rng: f"{rng.lognormvariate(4, 1):.2f}"),
    "word": _for_each_row(lambda rng: rng.choice(WORDS)),
    "text": _for_each_row(lambda rng: " ".join(rng.choices(WORDS, k=6))),
    "name": _for_each_row(lambda rng: f"{rng.choice(NAMES)} {rng.choice(WORDS).title()}"),
    "phone": _for_each_row(lambda rng: f"({rng.randint(201, 989)}) 555-{rng.randint(0, 9999):04}"),
    "date": _for_each_row(lambda rng: _get_day(rng.randrange(1000))),
    "time": _for_each_row(lambda rng: f"{_get_day(rng.randrange(1000))} 10:{rng.randrange(60):02}"),
    "uuid": _for_each_row(lambda rng: uuid.UUID(int=rng.getrandbits(128), version=4)),
}


def read_schemas(path: Path = SCHEMAS_PATH) -> dict[str, str]:
    return dict(re.findall(r"^\[(\w+)\]\n([^\[]*)", path.read_text("utf-8"), re.MULTILINE))


def generate_database(schema: str, seed: int = 0) -> dict[str, KnownTable]:
    """The tables of `schema`, with every cell as text."""
    rng = random.Random(seed)
    tables, specifications = {}, {}
    for name, row_count, line in re.findall(r"(\S+) (\d+): (.*)", schema):
        specifications[name] = int(row_count), _COLUMN.findall(line)
        tables[name] = KnownTable({}, [], set())
        for column, star, generator, text, _, _ in specifications[name][1]:
            arguments = [a if a.isalpha() else int(a) for a in text.split(",") if a]
            cells = GENERATORS[generator](rng, int(row_count), *arguments) if generator else ()
            tables[name].columns[column] = list(map(str, cells))
            tables[name].primary_key.extend([column] * bool(star))
    for name, (row_count, columns) in specifications.items():
        table = tables[name]
        for column, _, _, _, parent, flags in columns:
            if parent:
                referenced = tables[parent].primary_key[0]
                keys = tables[parent].columns[referenced]
                table.columns[column] = _draw_references(rng, keys, row_count, flags)
                table.foreign_keys.add((column, parent, referenced))
        counters = [column for column, _, generator, *_ in columns if generator == "counter"]
        if len(table.primary_key) > 1:
            _make_unique(table, counters)
    return tables


def _draw_references(rng: random.Random, keys: list[str], count: int, flags: str) -> list[str]:
    if "=" in flags:
        return [keys[index] for index in sorted(rng.sample(range(len(keys)), count))]
    weights = [1 / (rank + 1) if "~" in flags else 1 for rank in range(len(keys))]
    cells = rng.choices(keys, weights, k=count)
    for row in range(count):
        if "-" in flags or ("?" in flags and (not row or rng.random() < 0.3)):
            cells[row] = ""
        elif "!" in flags and rng.random() < 0.02:
            cells[row] = f"{cells[row]}9999"
    return cells


def _make_unique(table: KnownTable, counters: list[str]) -> None:
    """Number the rows of each parent in `counters`, drop repeated keys and sort by the key."""
    for counter in counters:
        counts: Counter[str] = Counter()
        for row, parent in enumerate(table.columns[table.primary_key[0]]):
            counts[parent] += 1
            table.columns[counter][row] = str(counts[parent])
    keys = zip(*(table.columns[column] for column in table.primary_key))
    rows = {key: row for row, key in enumerate(keys)}
    order = [rows[key] for key in sorted(rows)]
    for column, cells in table.columns.items():
        table.columns[column] = [cells[row] for row in order]
