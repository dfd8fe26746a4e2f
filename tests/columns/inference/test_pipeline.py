import datetime
import decimal
import pickle
import random
import subprocess
import sys
import uuid

import numpy as np
import pandas as pd
import pytest
import simon


def annotate_column(name, cells, **options):
    return simon.annotate({name: cells}, **options)[0]


def make_cells(make_cell, row_count=200, seed=0):
    rng = random.Random(seed)
    return [make_cell(rng) for _ in range(row_count)]


def one_of(*values):
    return lambda rng: rng.choice(values)


def make_date(rng):
    return datetime.date(2015, 1, 1) + datetime.timedelta(rng.randrange(3000))


WORDS = "the parcel came late but well packed and staff were kind about our broken lamp".split()  # noqa: SIM905

# Expected label, column name, cell generator, and accepted types.
CELL_CASES = [
    ("email", "contact", lambda r: f"{r.choice(WORDS)}{r.randrange(999)}@example.org", "string"),
    ("uri", "page", lambda r: f"https://example.com/{r.randrange(10**6)}", "string"),
    ("uuid", "key", lambda r: str(uuid.UUID(int=r.getrandbits(128), version=4)), "string"),
    ("ip_address", "host", lambda r: f"10.{r.randrange(256)}.7.{r.randrange(256)}", "string"),
    ("datetime", "seen", lambda r: make_date(r).strftime("%d.%m.%Y"), "dateTime"),
    ("time", "starts", lambda r: f"{r.randrange(24):02}:{r.randrange(60):02}", "string"),
    ("boolean", "vegan", one_of("Ja", "Nein"), "boolean"),
    ("float", "mass", lambda r: f"{r.gauss(700, 90):.2f}".replace(".", ","), "real"),
    ("money", "fee", lambda r: f"£{r.uniform(1, 9000):,.2f}", "real"),
    ("percentage", "share", lambda r: f"{r.randrange(100)}%", "real"),
    ("text", "remark", lambda r: " ".join(r.sample(WORDS, 9)), "string"),
    ("categorical", "fabric", one_of("wool", "linen", "silk", "cotton"), "categorical"),
    ("ordinal", "how", one_of("never", "rarely", "sometimes", "often", "always"), "categorical"),
    ("country", "pais", one_of("Alemania", "Francia", "Japón", "Perú", "Suiza"), "categorical"),
    ("city", "from", one_of("Lyon", "Hamburg", "Porto", "Turin", "Leeds", "Gdańsk"), "categorical"),
    ("phone", "call", lambda r: f"+44 20 7946 {r.randrange(10**4):04}", "string"),
    ("vector", "weights", lambda r: str([round(r.random(), 3) for _ in range(4)]), "realVector"),
    ("json", "extra", lambda r: f'{{"size": {r.randrange(900)}, "ok": true}}', "json"),
    ("weekday", "on", one_of("lundi", "mardi", "mercredi", "jeudi", "vendredi"), "categorical"),
    ("empty", "closed", one_of("", "N/A"), "unknown"),
]
# The same fields, for labels that also need the column name.
NAME_CASES = [
    ("int", "visitors", lambda r: r.choice(["", *[f"{r.randrange(40, 900)}.0"] * 9]), "integer"),
    ("float", "load", lambda r: f"{r.randrange(40, 900)}.0", "integer"),
    ("int", "number of children", one_of("0", "0", "0", "1", "1", "2", "3"), "integer"),
    ("int", "bytes_sent", lambda r: str(r.randrange(10**9, 17 * 10**8)), "integer"),
    ("year", "founded", lambda r: str(r.randrange(1850, 2020)), "integer"),
    ("categorical", "product_type", one_of("10", "20", "35", "90"), "categorical"),
    ("categorical", "sex", one_of("0", "1"), "categorical"),
    ("boolean", "has_garden", one_of("0", "1"), "boolean"),
    ("postal_code", "PLZ", lambda r: f"{r.randrange(1067, 99998):05}", "string"),
    ("phone", "telephone", lambda r: f"31255501{r.randrange(100):02}", "string categorical"),
    ("identifier", "order_id", lambda r: str(r.randrange(10**21, 10**22)), "string"),
    ("datetime", "sale_date", lambda r: make_date(r).strftime("%Y%m%d"), "dateTime"),
    ("latitude", "lat", lambda r: f"{r.uniform(47, 55):.5f}", "real"),
    ("longitude", "lon", lambda r: f"{r.uniform(6, 15):.5f}", "real"),
    ("duration", "runtime", lambda r: f"{r.randrange(9)}h {r.randrange(60)}m", "string"),
]


@pytest.mark.parametrize(("label", "name", "make_cell", "types"), CELL_CASES + NAME_CASES)
def test_annotate_infers_label_and_type(label, name, make_cell, types):
    result = annotate_column(name, make_cells(make_cell))
    assert label in result.labels
    assert result.type in types.split()
    assert set(result.scores) == set(result.labels)
    assert result.reason


@pytest.mark.parametrize(("label", "name", "make_cell", "types"), CELL_CASES)
def test_annotate_infers_label_from_cells_with_ignored_or_misleading_name(
    label, name, make_cell, types
):
    assert label in annotate_column(name, make_cells(make_cell), use_names=False).labels
    assert label in annotate_column("latitude", make_cells(make_cell)).labels


def test_annotate_ignores_name_when_use_names_is_false():
    cells = make_cells(lambda r: str(r.randrange(10000, 99999)))
    by_zip, by_price = (annotate_column(name, cells, use_names=False) for name in ("zip", "price"))
    assert by_zip.scores == by_price.scores


@pytest.mark.parametrize("seed", range(3))
def test_annotate_ignores_row_order_and_keeps_labels_in_any_column_order(seed):
    table = {
        f"{name}{'_' * index}": make_cells(make_cell, 90, seed)
        for index, (_, name, make_cell, _) in enumerate(CELL_CASES)
    }
    shuffled = {name: random.Random(seed).sample(cells, 90) for name, cells in table.items()}
    assert simon.annotate(table).columns == simon.annotate(shuffled).columns
    reversed_result = simon.annotate(dict(reversed(list(table.items()))))
    for (label, *_), annotation in zip(CELL_CASES, reversed_result.columns[::-1]):
        assert label in annotation.labels


def test_annotate_rejects_latitude_out_of_range():
    result = annotate_column("latitude", make_cells(lambda r: f"{r.uniform(60, 170):.5f}"))
    assert "latitude" not in result.labels
    assert result.type == "real"


def test_annotate_keeps_leading_zero_column_non_numeric():
    result = annotate_column("amount", make_cells(lambda r: f"{r.randrange(5000):05}"))
    assert result.type in ("string", "categorical")


def test_annotate_infers_real_from_one_decimal_in_long_column():
    cells = make_cells(lambda r: str(r.randrange(5000)), 50_000)
    assert annotate_column("distance", cells).type == "integer"
    cells[45_000] = "12.5"
    assert annotate_column("distance", cells).type == "real"


def test_annotate_lists_invalid_cells_and_missing_markers():
    cells = make_cells(lambda r: f"{r.uniform(0, 50):.1f}", 50_000)
    cells[3], cells[7], cells[44_999] = "n/a", "?", "see below"
    result = annotate_column("depth", cells)
    assert (result.type, result.missing, result.misfit_count) == ("real", ("?", "n/a"), 1)
    assert [(misfit.row, misfit.cell) for misfit in result.misfits] == [(45_000, "see below")]


def test_annotate_keeps_integer_type_with_many_suppressed_cells():
    result = annotate_column(
        "pupils", make_cells(lambda r: r.choice(["*", *map(str, r.sample(range(900), 2))]))
    )
    assert result.type == "integer"
    assert {misfit.cell for misfit in result.misfits} == {"*"}


def test_annotate_treats_na_as_value_among_codes_and_missing_among_numbers():
    assert annotate_column("country", make_cells(one_of("NA", "ZA", "BW", "KE"))).missing == ()
    assert (
        annotate_column("market", make_cells(one_of("NA", "EMEA", "APAC", "LATAM"))).missing == ()
    )
    assert annotate_column("weight", make_cells(one_of("NA", "1.5", "2.25", "7.1"))).missing == (
        "NA",
    )


def test_annotate_reports_ordinal_level_order():
    result = annotate_column("answer", make_cells(one_of("Good", "Poor", "Excellent", "Fair")))
    assert result.order == ("Poor", "Fair", "Good", "Excellent")


def test_annotate_reports_ambiguous_day_month():
    result = annotate_column(
        "due", make_cells(lambda r: f"{r.randint(1, 12):02}/{r.randint(1, 12):02}/2021")
    )
    assert {result.format, result.other_format} == {"%d/%m/%Y", "%m/%d/%Y"}
    assert "cannot be told apart" in result.reason


def test_annotate_applies_group_type_in_large_group_of_numbered_columns():
    table = {f"band{n}": make_cells(lambda r: f"{r.uniform(-1, 2):.3f}", seed=n) for n in range(30)}
    table.update(band30=make_cells(one_of("0", "1")), band31=make_cells(one_of("10", "20", "35")))
    result = simon.annotate(table)
    assert (result["band30"].type, result["band30"].labels) == ("real", ("float",))
    assert result["band31"].type != "real"
    assert simon.annotate(table, overrides={"band30": "boolean"})["band30"].type == "boolean"
    small_group = {name: table[name] for name in ("band0", "band1", "band2", "band30")}
    assert simon.annotate(small_group)["band30"].type != "real"


def test_override_affects_only_its_column():
    table = {
        "a": make_cells(lambda r: str(r.randrange(1900, 2000))),
        "b": make_cells(one_of("x", "y", "z")),
    }
    result = simon.annotate(table, overrides={"a": "postal_code"})
    assert (result["a"].labels, result["a"].type) == (("postal_code",), "string")
    assert result["b"] == simon.annotate(table)["b"]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [({"prize": "int"}, "did you mean 'price'"), ({"price": "monney"}, "did you mean 'money'")],
)
def test_misspelled_override_raises_with_suggestion(overrides, message):
    with pytest.raises(simon.SimonError, match=message):
        simon.annotate({"price": ["1"]}, overrides=overrides)


def test_statistical_option_decides_by_distinct_count():
    table = {"height": make_cells(one_of("150", "161", "178"))}
    assert "ordinal" in simon.annotate(table, statistical=True)[0].labels
    high_cardinality = {"category": make_cells(lambda r: f"kind {r.randrange(60)}")}
    assert "categorical" in simon.annotate(high_cardinality)[0].labels
    assert "categorical" not in simon.annotate(high_cardinality, statistical=True)[0].labels


def test_annotate_reads_typed_frame_without_modifying_it():
    frame = pd.DataFrame(
        {
            "weight": np.random.RandomState(0).normal(70, 9, 60),
            "visits": np.random.RandomState(0).poisson(40, 60),
            "member": [True, False] * 30,
            "joined": pd.date_range("2020-01-01", periods=60),
            "size": pd.Categorical(["s", "l", "m"] * 20, ["s", "m", "l"], ordered=True),
        }
    )
    before = frame.copy()
    result = simon.annotate(frame)
    assert [c.type for c in result] == ["real", "integer", "boolean", "dateTime", "categorical"]
    assert result["size"].order == ("s", "m", "l")
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "cells",
    [
        [],
        ["7"],
        [None, None],
        [1, "a", 2.5, None, b"\xff", decimal.Decimal(3), [1], {"a": 1}, object()],
        ["word " * 100_000, "x"],
        ["9" * 500, "1e999", "-inf"],
        ["\0", "\ud800", "\x1b[31m"],
    ],
)
def test_annotate_accepts_degenerate_columns(cells):
    frame = pd.concat([pd.Series(cells, dtype=object, name="a")] * 2, axis=1)
    first, second = simon.annotate(frame)
    assert all([first.reason, second.reason])


def test_pickled_model_gives_same_annotations():
    table = {"fee": make_cells(lambda r: f"${r.random():.2f}")}
    model = pickle.loads(pickle.dumps(simon.ColumnClassifier.load()))
    assert simon.annotate(table, model) == simon.annotate(table)


def test_annotate_imports_no_training_library():
    script = (
        "import simon, sys; simon.annotate({'a': ['1']}); "
        "print(sorted({'tensorflow', 'd3m', 'faker', 'sklearn'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("pair", ["evet hayır", "igen nem", "O N", "S N", "Ja Nein"])
def test_annotate_infers_boolean_from_localized_yes_no(pair):
    assert annotate_column("active", pair.split() * 30).type == "boolean"


@pytest.mark.parametrize("outlier", ["12345", "see note"])
def test_one_outlier_cell_changes_neither_label_nor_order(outlier):
    assert annotate_column("risk", ["low", "medium", "high"] * 300 + [outlier]).order[:1] == (
        "low",
    )
    assert (
        "country"
        in annotate_column("country", ["France", "Peru", "Japan"] * 300 + [outlier]).labels
    )


@pytest.mark.parametrize(
    ("label", "cells", "outlier"),
    [
        ("identifier", list(map(str, range(1, 500))), "oops"),
        ("year", list(map(str, range(1950, 2020))), "19999"),
        ("state", ["Ohio", "Texas", "Utah"] * 30, "bo@example.org"),
    ],
)
def test_annotate_lists_outlier_cell_in_identifier_year_and_state_columns(label, cells, outlier):
    result = annotate_column(label, [*cells, outlier])
    assert label in result.labels
    assert [entry.cell for entry in (*result.misfits, *result.mismatches)] == [outlier]
    assert bool(result.misfits) == (label == "identifier")


def test_annotate_treats_na_as_missing_among_codes_of_another_length():
    assert annotate_column("sex", ["M", "F", "NA"] * 20).missing == ("NA",)


def test_reason_reports_huge_numbers_as_out_of_range():
    assert "beyond 1e+30" in annotate_column("mass", ["2e33", "3.5e34", "1e31"]).reason


def test_annotate_infers_string_for_keys_when_one_has_a_letter():
    result = annotate_column("id", [*map(str, range(1000, 1200)), "1200A"])
    assert (result.type, result.misfits) == ("string", ())
