"""Seeded random tables: what must hold of them all."""

import csv
import io
import random

import pytest
from simon.errors import InputError
from simon.tables.options import ReadOptions
from simon.tables.readers.delimited.dialect import Dialect
from simon.tables.readers.delimited.quotes import find_last_row_start
from simon.tables.sources import TableStream, read_table

NAMES = ["id", "Name", "unit price", "total", "# of items", "größe", "a/b", "kg", "x1", "note"]
WORDS = ["oak", "Total", "sum", "New York", "Smith, J", 'a "b"', "x\ny", "a;b", "a|b", "é", "#1"]
GENERATORS = [
    lambda rng: str(rng.randint(-50, 5000)),
    lambda rng: f"{rng.uniform(0, 100):.2f}",
    lambda rng: f"{rng.uniform(0, 100):.1f}".replace(".", ","),
    lambda rng: f"20{rng.randint(10, 24)}-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}",
    lambda rng: f"u{rng.randint(1, 99)}@example.org",
    lambda rng: rng.choice(["yes", "no"]),
    lambda rng: rng.choice(WORDS),
    lambda rng: " ".join(rng.choices(WORDS, k=4)),
]

pytestmark = pytest.mark.slow


def generate_table(rng):
    names = rng.sample(NAMES, rng.randint(1, 7))
    if names == ["# of items"]:
        names = ["items"]  # Alone on its line, that name cannot be told from a comment.
    generators = rng.choices(GENERATORS, k=len(names))
    missing_fraction = rng.choice([0, 0, 0.1, 0.5])
    rows = (
        [
            rng.choice(["", "NA"]) if rng.random() < missing_fraction else generate(rng)
            for generate in generators
        ]
        for _ in range(rng.choice([1, 2, 3, 5, 12, 40]))
    )
    return [names, *filter(any, rows)]


def format_table(table, rng):
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=rng.choice(",;\t|") if len(table[0]) > 1 else ",",
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(table)
    return text.getvalue()


def corrupt_text(text, rng):
    pieces = list(text)
    for _ in range(rng.randint(0, 5)):
        replacement = rng.choice([*'",;\n\r \0#', "", "\n\n", ",,", "\nTotal,1\n", '""'])
        pieces[rng.randrange(len(pieces))] = replacement
    return "".join(pieces)


@pytest.mark.parametrize("seed", range(3))
def test_read_table_round_trips_clean_table(read_content, list_rows, seed):
    rng = random.Random(seed)
    for _ in range(200):
        table = generate_table(rng)
        content = format_table(table, rng)
        assert list_rows(read_content(content)) == table, content


@pytest.mark.parametrize("seed", range(3))
def test_corrupt_file_result_is_independent_of_batch_size(write_file, list_rows, seed):
    rng = random.Random(seed)
    for _ in range(60):
        content = corrupt_text(format_table(generate_table(rng), rng), rng)
        path = write_file(content.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])))
        options = ReadOptions(footer_rows=rng.choice([None, 0, 2]))
        try:
            whole = read_table(path, options)
        except InputError:
            with pytest.raises(InputError):
                list(TableStream(path, options, batch_bytes=50))
            continue
        stream = TableStream(path, options, batch_bytes=rng.choice([9, 50, 300]))
        *_, last = stream
        assert (last.names, last.reading) == (whole.names, whole.reading), content
        assert [row for batch in stream for row in list_rows(batch)[1:]] == list_rows(whole)[1:], (
            content
        )


def test_find_last_row_start_agrees_with_csv_module(monkeypatch):
    monkeypatch.setattr("simon.tables.readers.delimited.quotes._TAIL_BYTES", 8)
    rng = random.Random(0)
    for _ in range(2000):
        text = "".join(rng.choices('"",a\n', k=rng.randint(1, 30))) + "z"
        lines = text.splitlines(keepends=True)
        reader = csv.reader(lines)
        lines_above = [0, *(reader.line_num for _ in reader)][-2]
        expected = len("".join(lines[:lines_above]))
        assert find_last_row_start(text.encode(), len(text), Dialect(",")) == expected, text
