"""Distinguishes a total and closing notes from the last data rows."""

from __future__ import annotations

import math
import re
from typing import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from simon.tables.cell_parsing import DECIMAL_MARKS, is_number, parse_numbers
from simon.tables.layout.blocks import RowBlock
from simon.tables.layout.cells import Row, list_non_blank

RowReader = Callable[[int], Iterable[pa.Table]]
"""Reads the cells of all data rows above a row number."""

_TOTAL = re.compile(
    r"((grand )?totals?|sum|summe|gesamt|gesamtsumme|insgesamt|totaal|totale|totalt|suma|somme"
    r"|gesamtergebnis|total (général|general|geral)|totale complessivo|eindtotaal|razem|celkem"
    r"|yhteensä|toplam|общий итог|итого|всего|合計|合计|总计|합계) ?:?",
    re.IGNORECASE,
)
_CLOSING_NOTE = re.compile(
    r"```$|# |\(\d+ rows?( affected)?\)$|(sources?|notes?|quelle|stand|fuente|fonte|bron) ?: "
    r"|©|\(c\)( ?\d{4}|opyright)|_{3,}$|\x1a$",
    re.IGNORECASE,
)
_MAX_FOOTER_ROWS = 10
_SUM_TOLERANCE = 1e-3  # Relative. Published parts and their total are rounded separately.


def count_footer_rows(tail: RowBlock, read_rows_above: RowReader) -> int:
    """How many of the table's last rows, `tail`, are notes or a total."""
    gaps = np.flatnonzero(np.diff(tail.row_numbers) > 1)
    count_after_gap = len(tail) - 1 - int(gaps[-1]) if len(gaps) else 0
    labels = tail.cells.column(0)[: len(tail) - count_after_gap]
    max_spaces = max(pc.max(pc.count_substring(labels, " ")).as_py() or 0, 1)
    count = 0
    while count < min(_MAX_FOOTER_ROWS, len(tail) - 1):
        index = len(tail) - count - 1
        row = tail.get_row(index)
        if _is_total(row, tail[: index + 1], read_rows_above):
            return count + 1
        if not _is_note(row, count < count_after_gap <= _MAX_FOOTER_ROWS, max_spaces):
            break
        count += 1
    # Where data rows look like notes, the last ones are data too.
    return 0 if count and _is_note(tail.get_row(0), count <= count_after_gap, max_spaces) else count


def _is_note(row: Row, follows_blank: bool, max_spaces: int) -> bool:
    """`max_spaces` is the most spaces in the first cell of a data row."""
    text = row[0].strip()
    if len(row) == 1:
        return text == "```"
    if not text or len(list_non_blank(row)) > 1:
        return False
    is_prose = text.count(" ") > (1 if re.search(r"^\*|: |\.$|\d{4}", text) else max_spaces)
    return bool(_CLOSING_NOTE.match(text)) or (follows_blank and is_prose)


def _is_total(row: Row, tail: RowBlock, read_rows_above: RowReader) -> bool:
    """Whether `row`, the last of `tail`, is labelled a total or unlabelled, and holds sums."""
    cells = list_non_blank(row)
    label = next((cell for cell in cells[:3] if len(cell) < 20 and _TOTAL.fullmatch(cell)), None)
    if label is None and (row[0].strip() or len(tail) < 4):
        return False
    if label and any(cell.upper().startswith("=SUM") for cell in cells):
        return True
    indices = [index for index, cell in enumerate(row) if _is_amount(cell)]
    rows_above = read_rows_above(int(tail.row_numbers[-1]))
    if label is None:
        # A single small sum may be chance.
        if not indices or len(indices) < len(cells) or (len(cells) == 1 and len(cells[0]) < 3):
            return False
        are_others_labelled = all(map(str.strip, tail.cells.column(0).to_pylist()[:-1]))
        return are_others_labelled and _count_sums(row, indices, rows_above) == len(indices)
    labels = tail.cells.column([cell.strip() for cell in row].index(label))
    if not indices or pc.sum(pc.equal(labels, labels[-1])).as_py() > 1:
        return False
    sum_count = _count_sums(row, indices, rows_above)
    # A total row may also hold an average or a year. Below one row, any copy of it is a sum.
    return 3 * sum_count >= len(indices) and (len(tail) > 2 or len(cells) == sum_count + 1)


def _is_amount(cell: str) -> bool:
    return bool(re.search("[1-9]", cell)) and is_number(cell)


def _count_sums(row: Row, indices: Sequence[int], rows_above: Iterable[pa.Table]) -> int:
    """How many cells of `row` at `indices` equal their column's sum, under some decimal mark."""
    sums = {(index, mark): 0.0 for index in indices for mark in DECIMAL_MARKS}
    for cells in rows_above:
        for index, mark in sums:
            if index < cells.num_columns:
                numbers = parse_numbers(cells.column(index), mark)
                sums[index, mark] += numbers[np.isfinite(numbers)].sum()
    totals = {mark: parse_numbers(row, mark) for mark in DECIMAL_MARKS}
    return len(
        {
            index
            for (index, mark), column_sum in sums.items()
            if math.isclose(column_sum, totals[mark][index], rel_tol=_SUM_TOLERANCE)
        }
    )
