import json
import pickle
import subprocess
import sys

import pandas as pd
import pyarrow as pa
import pytest
import simon
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.columns.casting import CastError
from simon.columns.results import TableAnnotation
from simon.sklearn import Caster, ColumnSelector
from stdnum.gb import nhs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

LABELS = {
    "sku": {"parent": "identifier", "pattern": r"XK-\d{4}-EU"},
    "plan": {"values": ["none", "free", "team"]},
    "patient_number": {"checksum": "gb.nhs", "personal_data": "direct"},
}
SKUS = [f"XK-{1000 + 37 * index}-EU" for index in range(20)]
PATIENTS = [*filter(nhs.is_valid, map(str, range(9434765000, 9434765400)))][:20]
TABLE = {"a": SKUS, "b": ["free", "team", "none", "free"] * 5, "c": PATIENTS}
TABLE["d"] = [index * index % 17 + 0.5 for index in range(20)]


def cast_cells(cells, result=None, **options):
    return simon.cast(pa.table({"a": cells}), result, **options)["a"].to_pylist()


def test_annotate_assigns_labels_by_pattern_values_and_checksum():
    result = simon.annotate(TABLE, labels=LABELS)
    assert result["a"].labels[:2] == ("sku", "identifier")
    assert (result["b"].labels, result["b"].missing) == (("plan", "categorical"), ())
    assert (result["c"].labels[0], result["c"].type) == ("patient_number", "string")
    assert result["c"].personal_data == "direct"
    assert result["d"] == simon.annotate(TABLE)["d"]


def test_annotate_needs_most_cells_to_follow_the_label():
    result = simon.annotate({"a": SKUS[:15] + ["other"] * 5}, labels=LABELS)
    assert "sku" not in result["a"].labels


def test_pattern_matches_the_whole_trimmed_cell_case_sensitively():
    cells = [*SKUS, " XK-0001-EU ", "xk-0001-eu", "XK-0001-EUR", "", "N/A"]
    column = simon.annotate({"a": cells}, labels=LABELS)["a"]
    assert [misfit.cell for misfit in column.misfits] == ["xk-0001-eu", "XK-0001-EUR"]
    assert column.missing == ("N/A",)


def test_cast_rejects_cells_that_break_a_saved_declaration(tmp_path):
    simon.annotate({"a": SKUS}, labels=LABELS).save(path := tmp_path / "types.json")
    later = ["XK-9999-EU", "XK-99-EU", "NULL"]
    with pytest.raises(CastError, match=r"row 2.*declared label 'sku'"):
        cast_cells(later, path)
    assert cast_cells(later, path, misfits="null") == ["XK-9999-EU", None, None]
    assert cast_cells(later[:2], path, misfits="keep") == later[:2]


def test_cast_applies_labels_to_a_saved_annotation():
    saved = simon.annotate({"a": SKUS})
    assert cast_cells([*SKUS, "x"], saved, labels=LABELS, misfits="null") == [*SKUS, None]


def test_edit_of_the_labels_removes_the_declaration():
    result = simon.annotate({"a": SKUS}, labels=LABELS).edit("a", labels=["text"])
    assert cast_cells(["x"], result) == ["x"]


@pytest.mark.parametrize("dtype", ["int64", "float64", "category"])
def test_annotate_validates_typed_columns(dtype):
    frame = pd.DataFrame({"a": [*map(int, PATIENTS), 9434765918]}).astype(dtype)
    column = simon.annotate(frame, labels=LABELS)["a"]
    assert (column.labels[0], [misfit.row for misfit in column.misfits]) == ("patient_number", [21])
    cells = simon.cast(frame, labels=LABELS, misfits="null")["a"]
    assert (cells[:20].tolist(), cells.isna().sum()) == (PATIENTS, 1)


def test_annotate_finds_one_invalid_cell_in_a_sampled_column():
    cells = [f"N{index:06}" for index in range(150_000)]
    cells[123_456] = "N12345x"
    column = simon.annotate({"a": cells}, labels={"node": {"pattern": r"N\d{6}"}})["a"]
    assert (column.misfit_count, column.misfits[0].row) == (1, 123_457)


def test_declared_label_inherits_the_type_of_its_parent():
    labels = {"even": {"parent": "int", "pattern": r"\d*[02468]"}}
    cells = [str(2 * index) for index in range(10)]
    assert cast_cells([*cells, "7"], labels=labels, misfits="null") == [*range(0, 20, 2), None]


def test_value_list_gives_the_order_of_an_ordinal_label():
    labels = {"tier": {"parent": "ordinal", "values": ["seed", "sprout", "oak"]}}
    column = simon.annotate({"a": ["oak", "seed"] * 5}, labels=labels)["a"]
    assert column.order == ("seed", "sprout", "oak")


def test_child_of_a_declared_label_must_follow_both():
    labels = {**LABELS, "early_sku": {"parent": "sku", "pattern": r"..-1\d+-.."}}
    column = simon.annotate({"a": [*SKUS, "ZZ-1000-EU"]}, labels=labels)["a"]
    assert (column.labels[:3], column.misfit_count) == (("early_sku", "sku", "identifier"), 1)


def test_declared_label_replaces_the_builtin_label_of_its_name():
    table = {"a": SKUS, "b": [f"https://example.org/page/{index}" for index in range(20)]}
    assert "uri" in simon.annotate(table)["b"].labels
    result = simon.annotate(table, labels={"uri": {"pattern": "XK.*"}})
    assert ["uri" in column.labels for column in result] == [True, False]
    assert result["a"].custom_labels == ("uri",)


def test_declared_label_keeps_the_personal_data_that_the_model_found():
    table = {"email": [f"user{index}@example.org" for index in range(20)]}
    column = simon.annotate(table, labels={"login": {"pattern": r".+@example\.org"}})[0]
    assert (column.labels[0], column.personal_data) == ("login", "direct")


def test_override_can_name_a_declared_label():
    column = simon.annotate({"a": [SKUS[0], "x", "y"]}, overrides={"a": "sku"}, labels=LABELS)["a"]
    assert column.misfit_count == 2


def test_model_saves_and_pickles_its_declared_labels(tmp_path):
    model = simon.ColumnClassifier.load().declare(LABELS)
    model.save(tmp_path / "model")
    expected = simon.annotate(TABLE, labels=LABELS)
    assert simon.annotate(TABLE, tmp_path / "model") == expected
    assert simon.annotate(TABLE, pickle.loads(pickle.dumps(model))) == expected
    assert ColumnSelector("plan", model=model)(pd.DataFrame(TABLE)) == ["b"]
    assert "sku" not in simon.annotate(TABLE)["a"].labels


def test_caster_validates_later_tables():
    caster = Caster(labels=LABELS).fit(pd.DataFrame({"a": SKUS}))
    with pytest.raises(CastError, match="declared label 'sku'"):
        caster.transform(pd.DataFrame({"a": ["XK-1-EU"]}))


def test_report_and_schema_accept_labels():
    assert "patient_number" in simon.report(TABLE, labels=LABELS).to_html()
    even = {"even": {"pattern": r"\d*[02468]"}}
    assert simon.schema({"a": ["2", "48", "16"]}, "arrow", labels=even).types != [pa.int64()]


@pytest.mark.slow
def test_commands_accept_a_label_file(tmp_path):
    (tmp_path / "labels.toml").write_text("[sku]\npattern = 'XK-\\d{4}-EU'\n")
    (tmp_path / "table.csv").write_text("\n".join(["article", *SKUS, "XK-1-EU"]))

    def run_command(*arguments):
        command = [sys.executable, "-m", "simon", *arguments, "--labels", tmp_path / "labels.toml"]
        return subprocess.run(command, capture_output=True, text=True)

    saved = json.loads(run_command("annotate", tmp_path / "table.csv", "-f", "json").stdout)
    assert TableAnnotation.from_dict(saved)[0].declarations[0].pattern == r"XK-\d{4}-EU"
    process = run_command("cast", tmp_path / "table.csv", "--check")
    assert (process.returncode, "declared label 'sku'" in process.stderr) == (1, True)


@pytest.mark.slow
@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.sampled_from([None, "identifier", "int", "float", "ordinal", "text"]),
    st.sampled_from([{"pattern": r"\d\d"}, {"values": ["10", "12", "NA"]}, {"checksum": "luhn"}]),
    st.lists(
        st.sampled_from(["10", "12", " 12", "18", "1,2", "7", "07", "x", "NA", "", "1.250"]),
        min_size=1,
    ),
)
def test_cell_is_invalid_in_the_annotation_exactly_when_a_cast_rejects_it(parent, keys, cells):
    labels = {"code": {**keys, "parent": parent} if parent else keys}
    result = simon.annotate({"a": cells[:20]}, overrides={"a": "code"}, labels=labels)
    values = cast_cells(cells[:20], result, misfits="null", decimal_mark=".")
    rejected = [
        row
        for row, (cell, value) in enumerate(zip(cells, values), 1)
        if value is None and cell not in ("", *result[0].missing)
    ]
    assert [misfit.row for misfit in result[0].misfits] == rejected


def test_saved_annotation_hides_the_invalid_cells_of_a_personal_label():
    result = simon.annotate({"a": [*PATIENTS, "9434765918"]}, labels=LABELS)
    assert result[0].misfit_count == 1
    saved = json.dumps(result.to_dict())
    assert "943476" not in saved + simon.report({"a": [*PATIENTS, "9434765918"]}, result).to_html()
    assert cast_cells(["1"], TableAnnotation.from_dict(json.loads(saved)), misfits="null") == [None]


@pytest.mark.parametrize(
    ("name", "keys", "expected"),
    [
        ("login", {"parent": "identifier"}, "direct"),
        ("email", {}, "direct"),
        ("login", {"personal_data": "indirect"}, "indirect"),
    ],
)
def test_declared_label_keeps_a_column_protected_unless_it_has_a_category(name, keys, expected):
    table = {"email": [f"user{index}@example.org" for index in range(20)]}
    column = simon.annotate(table, labels={name: {"pattern": r".+@example\.org", **keys}})[0]
    assert (column.labels[0], column.personal_data) == (name, expected)


def test_saved_annotation_hides_the_declared_values_of_a_protected_column():
    labels = {"condition": {"values": ["asthma", "gout", "none"], "personal_data": "sensitive"}}
    cells = ["asthma", "gout", "none"] * 5
    result = simon.annotate({"a": cells}, labels=labels)
    assert "asthma" in json.dumps(result.to_dict(show_values=True))
    assert "asthma" not in json.dumps(result.to_dict())
    loaded = TableAnnotation.from_dict(result.to_dict())
    assert loaded[0].is_protected
    assert cast_cells(cells, loaded) == cells
    assert cast_cells([*cells, "flu"], loaded, labels=labels, misfits="null") == [*cells, None]
