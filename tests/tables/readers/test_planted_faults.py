"""Seeded tables in random dialects and layouts, with planted faults: true cells or a refusal."""

import random

import pytest
from simon.errors import InputError
from simon.tables.batches import concat_batches
from simon.tables.reading import check_rows_intact
from simon.tables.sources import TableStream

NAMES = ["id", "Name", "unit price", "größe", "day", "x1", "note", "level", "count"]
WORDS = ["oak", "New York", "Smith, J", '12" pipe', "a;b", "O'Neil", "é", "C:\\temp", "x\ny", "ash"]
VALUE_GENERATORS = [
    lambda rng: str(rng.randint(-50, 5000)),
    lambda rng: f"{rng.uniform(0, 100):.2f}",
    lambda rng: f"20{rng.randint(10, 24)}-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}",
    lambda rng: f"{rng.randint(0, 9999):05}",
]
STYLES = ["minimal", "all", "backslash", "single", "spaced", "aligned"]
FUZZ_CASES = 25

pytestmark = pytest.mark.slow


def generate_table(rng, style):
    words = [word for word in WORDS if style != "aligned" or "\n" not in word]
    generators = [
        rng.choice(VALUE_GENERATORS),
        lambda rng: rng.choice(words),
        *rng.choices(
            [*VALUE_GENERATORS, lambda rng: f"K{rng.randint(1, 99)}"], k=rng.randint(0, 3)
        ),
    ]
    rng.shuffle(generators)
    rows = [[generate(rng) for generate in generators] for _ in range(rng.choice([6, 12, 50]))]
    return [rng.sample(NAMES, len(generators)), *rows]


def format_cell(cell, style, separator):
    if style == "single":
        return "'" + cell.replace("'", "''") + "'"
    if style != "all" and not set(cell) & {separator, '"', "\n"}:
        return cell
    if style == "backslash":
        return '"' + cell.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return '"' + cell.replace('"', '""') + '"'


def format_rows(table, style, separator, rng):
    if style == "aligned":
        widths = [max(map(len, column)) for column in zip(*table)]
        justify = [rng.choice([str.ljust, str.rjust]) for _ in widths]
        return ["  ".join(f(*pair) for f, *pair in zip(justify, row, widths)) for row in table]
    delimiter = separator + " " * (style == "spaced")
    return [delimiter.join(format_cell(cell, style, separator) for cell in row) for row in table]


def add_layout(lines, separator, rng):
    header, *rows = lines
    for line in rng.sample(
        [header, "# sensor replaced", "# paused, resumed", ""], rng.randint(0, 2)
    ):
        rows.insert(rng.randint(1, len(rows) - 1), line)
    preambles = [[], [], ["# logger 4"], ["Report for the year", ""]]
    if separator:
        preambles.append([f"Site{separator}Oak Hill", f"Owner{separator}Board", ""])
    return [*rng.choice(preambles), header, *rows]


def plant_fault(table, lines, separator, rng):
    """Write some cells unquoted that need quotes. `table` keeps the true cells."""
    row, column = rng.randint(1, len(table) - 3), rng.randrange(len(table[0]))
    cells = rng.choice([[f"1{separator}200"], ['"', '"'], ['"Big'], ['"Big', '12"'], ['"A" b']])
    for index, cell in enumerate(cells, row):
        table[index][column] = cell
        parts = [format_cell(other, "minimal", separator) for other in table[index]]
        lines[index] = separator.join([*parts[:column], cell, *parts[column + 1 :]])


def read_checked(path, batch_bytes):
    batches = list(TableStream(path, batch_bytes=batch_bytes))
    for batch in batches:
        check_rows_intact(batch)
    return concat_batches(batches)


def generate_case(rng, style, has_fault=False):
    table = generate_table(rng, style)
    separator = "" if style == "aligned" else rng.choice(",;|" + "\t" * (style != "spaced"))
    lines = format_rows(table, style, separator, rng)
    if has_fault:
        plant_fault(table, lines, separator, rng)
    line_end = rng.choice(["\n", "\r\n"])
    return table, line_end.join(add_layout(lines, separator, rng)) + line_end


@pytest.mark.parametrize("style", STYLES)
def test_any_dialect_and_layout_gives_true_cells(write_file, list_rows, style):
    rng = random.Random(style)
    for _ in range(40):
        table, content = generate_case(rng, style)
        for batch_bytes in (2**20, 150):
            assert list_rows(read_checked(write_file(content), batch_bytes)) == table, content


def test_planted_fault_gives_true_cells_or_line_number(write_file, list_rows):
    rng = random.Random(0)
    for _ in range(100):
        table, content = generate_case(rng, "minimal", has_fault=True)
        outcomes = []
        for batch_bytes in (2**20, 150):
            try:
                outcomes.append(list_rows(read_checked(write_file(content), batch_bytes)) == table)
            except InputError as error:
                outcomes.append("refused" if "line " in str(error) else str(error))
        assert outcomes in ([True, True], ["refused", "refused"]), content


@pytest.mark.parametrize("style", STYLES)
def test_corrupt_text_is_read_alike_in_any_batch_size_or_refused(write_file, list_rows, style):
    rng = random.Random(style)
    for _ in range(FUZZ_CASES):
        characters = list(generate_case(rng, style)[1])
        for _ in range(rng.randint(1, 8)):
            replacement = rng.choice([*"\"',;|\t\n\r \\#=\0\ufeff", "", '="', "   ", "\n\n"])
            characters[rng.randrange(len(characters))] = replacement
        path, outcomes = write_file("".join(characters)), []
        for batch_bytes in (2**20, 60):
            try:
                outcomes.append(list_rows(read_checked(path, batch_bytes)))
            except InputError:
                outcomes.append("refused")
        assert outcomes[0] == outcomes[1], path.read_bytes()
