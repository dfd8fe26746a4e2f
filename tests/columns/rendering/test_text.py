from dataclasses import replace

from simon.columns.rendering.text import render_text
from simon.columns.results import ColumnAnnotation, Misfit, TableAnnotation

CITY = ColumnAnnotation("城市", "string", ("city",), {"city": 0.99}, "cities or towns")
AGE = ColumnAnnotation(
    "",
    "integer",
    ("int",),
    {"int": 0.9},
    "whole numbers: 1,200 cells, 80 distinct, nearly all numbers, from 0 to 99",
    misfit_count=2,
    misfits=(Misfit(7, "old\n\x1b[2J"),),
)
RESULT = TableAnnotation((CITY, AGE), 1200, "people.csv", {"separator": ";"})


def test_str_lists_read_notes_columns_and_invalid_cells():
    assert str(RESULT).splitlines() == [
        "people.csv: 1,200 rows, 2 columns, 1 doubtful (?)",
        "Cells are separated by semicolons.",
        "",
        "column  type     labels  score  reason",
        "城市    string   city    0.99   cities or towns",
        f"(1)     integer  int     0.90?  {AGE.reason}",
        "",
        '(1) has 2 invalid cells: "old\\n\\x1b[2J" in row 7, ...',
    ]


def test_render_text_wraps_reasons_to_width():
    for width in (55, 80):
        text = render_text(RESULT.to_dict(), width)
        assert max(map(len, text.splitlines())) <= width
        assert AGE.reason in " ".join(text.split())


def test_str_marks_low_score_and_ambiguous_date():
    for doubtful in (replace(CITY, scores={"city": 0.4}), replace(CITY, other_format="%d/%m/%Y")):
        assert "?" in str(TableAnnotation((doubtful,), 5))
    assert "?" not in str(TableAnnotation((CITY,), 5))


def test_repr_truncates_wide_table_and_str_does_not():
    wide = TableAnnotation((CITY,) * 100, 5)
    assert repr(wide).endswith("and 40 more columns")
    assert str(wide).count("城市") == 100


def test_str_shows_size_of_table_without_columns():
    assert str(TableAnnotation((), 0)) == "Table: 0 rows, 0 columns"
