"""Conversions that depend on a column's name, its neighbors or the file's separator."""

import csv
from datetime import datetime

import pytest
import simon

COMMA_NEIGHBOR = {"width": ["1,5", "2,25", "3,75"]}
POINT_NEIGHBOR = {"depth": ["1.5", "2.25", "3.75"]}
TEXT_NEIGHBOR = {"item": ["pen", "ink", "pad"]}


@pytest.fixture
def cast_cells(tmp_path):
    def cast_first_column(name, cells, neighbors=TEXT_NEIGHBOR, separator=","):
        path = tmp_path / "table.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            rows = [[name, *neighbors], *zip(cells, *neighbors.values())]
            csv.writer(file, delimiter=separator).writerows(rows)
        return simon.cast(path)[name].tolist()

    return cast_first_column


@pytest.mark.parametrize("symbol", ["$", "£"])
@pytest.mark.parametrize(
    ("neighbors", "separator"), [({**COMMA_NEIGHBOR, **POINT_NEIGHBOR}, ","), (TEXT_NEIGHBOR, ";")]
)
def test_cast_reads_grouping_commas_after_leading_sign(cast_cells, symbol, neighbors, separator):
    cells = [f"{symbol}12,364", f"{symbol}1,200", f"{symbol}8,751"]
    assert cast_cells("price", cells, neighbors, separator) == [12364, 1200, 8751]


@pytest.mark.parametrize(
    ("name", "cells", "neighbors"),
    [
        ("price", ["£12,364", "£1,200", "£875"], COMMA_NEIGHBOR),
        ("precio", ["$12.500", "$8.990", "$25.000"], POINT_NEIGHBOR),
        ("Einwohner", ["12.345", "8.120", "860"], POINT_NEIGHBOR),
        ("population", ["12,345", "8,120", "860"], COMMA_NEIGHBOR),
    ],
)
def test_cast_raises_if_cells_contradict_neighbor_mark(cast_cells, name, cells, neighbors):
    with pytest.raises(simon.CastError, match="decimal_mark"):
        cast_cells(name, cells, neighbors)


@pytest.mark.parametrize(
    ("name", "cells", "neighbors", "expected"),
    [
        ("price", ["$3.459", "$3.500", "$2.999"], POINT_NEIGHBOR, [3.459, 3.5, 2.999]),
        ("prix", ["1,459 $", "1,500 $", "1,399 $"], COMMA_NEIGHBOR, [1.459, 1.5, 1.399]),
        ("lat", ["52,520", "48,137", "50,110"], TEXT_NEIGHBOR, [52.52, 48.137, 50.11]),
        ("Preis", ["CHF 5.-", "CHF 12.50", "CHF 1'200.-"], TEXT_NEIGHBOR, [5, 12.5, 1200]),
        ("Preis", ["5,– €", "12,50 €", "1.200,-- €"], TEXT_NEIGHBOR, [5, 12.5, 1200]),
        ("balance", ["5.00-", "12.50", "7-"], TEXT_NEIGHBOR, [-5, 12.5, -7]),
        ("height", ["1.75m", "1.8m", "2m"], TEXT_NEIGHBOR, [1.75, 1.8, 2]),
        ("revenue", ["$1.5B", "$200m", "$3B"], TEXT_NEIGHBOR, [1.5e9, 2e8, 3e9]),
        (
            "Datum",
            ["03.04.2021", "05.06.2021", "01.02.2020"],
            TEXT_NEIGHBOR,
            [datetime(2021, 4, 3), datetime(2021, 6, 5), datetime(2020, 2, 1)],
        ),
    ],
)
def test_cast_converts_semicolon_separated_cells(cast_cells, name, cells, neighbors, expected):
    assert cast_cells(name, cells, neighbors, ";") == expected


def test_cast_reads_grouping_commas_before_yen_sign(cast_cells):
    assert cast_cells("価格", ["1,200円", "800円", "15,000円"]) == [1200, 800, 15000]


def test_cast_keeps_leading_rows_of_words_above_numbers(cast_cells):
    grades, teachers = ["PK", "K", "1", "2", "3"], ["Ada", "Bo", "Chen", "Dara", "Emil"]
    assert cast_cells("grade", grades, {"teacher": teachers}) == grades


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("temperature", ["273K", "300.5K", "77K"]),
        ("concentration", ["0.5 M", "1.0 M", "2.5 M"]),
        ("size", ["32B", "34B", "36B"]),
        ("file size", ["512B", "1.5K", "3.1M"]),
        ("revenue", ["1.5m", "2.3m", "12m"]),
        ("followers", ["1.5m", "2.3m", "200k"]),
        ("branch", ["00", "10", "20"]),
        ("date", ["15/03/2564", "25/12/2563", "01/05/2562"]),
        ("date", ["1400/03/15", "1399/12/25", "1398/05/01"]),
        ("日付", ["R3.3.15", "R2.12.25", "R4.1.17"]),
        ("created", ["2021-03-05 14:00 CST", "2021-07-05 09:30 CST", "2021-08-05 09:30 CST"]),
        ("duration", ["12:30", "03:45", "22:10"]),
        ("Uhrzeit", ["9.30", "10.15", "14.00"]),
        ("Datum", ["1.3.", "15.3.", "2.4."]),
        ("sort code", ["20-10-15", "30-11-22", "12-05-19"]),
        ("price", ["12.50", "13,75", "14.20"]),
        ("N/S", ["S", "N", "S"]),
    ],
)
def test_cast_keeps_cells_with_two_meanings_as_text(cast_cells, name, cells):
    assert cast_cells(name, cells) == cells
