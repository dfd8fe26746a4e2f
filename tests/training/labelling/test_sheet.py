import csv
import shutil
import subprocess
import zipfile

import pytest

openpyxl = pytest.importorskip("openpyxl")
pytest.importorskip("ckanapi")

import simon  # noqa: E402
from simon.cli import main  # noqa: E402
from simon.errors import InputError  # noqa: E402
from simon.training.labelling import read_sheet  # noqa: E402

SHOPS = {
    "email": [f"shop{number}@example.org" for number in range(30)],
    "=1+1": ["=SUM(A1:A9)", "@x", "+1", "-2+3", "a\x07b"] * 6,
    "007": [f"{number / 7:.3f}" for number in range(30)],
    "Größe": ["klein", "groß", "mittel"] * 10,
}


def write_csv(path, columns):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as stream:
        csv.writer(stream).writerows([list(columns), *zip(*columns.values())])


def run_label(sheet, *options):
    return main(["label", str(sheet.parent / "tables"), "-o", str(sheet), *options])


def read_sheet_rows(sheet):
    titles, *rows = openpyxl.load_workbook(sheet).worksheets[0].values
    return [dict(zip(titles, row)) for row in rows]


def edit_labels(sheet, corrections):
    workbook = openpyxl.load_workbook(sheet)
    for labels, column, *_ in workbook.worksheets[0].iter_rows(min_row=2):
        labels.value = corrections.get(column.value, labels.value)
    workbook.save(sheet)


def read_labels(sheet):
    return {column.name: column.labels for column in read_sheet(sheet)}


@pytest.fixture
def sheet(tmp_path):
    write_csv(tmp_path / "tables" / "=shops.csv", SHOPS)
    assert run_label(tmp_path / "labels.xlsx") == 0
    return tmp_path / "labels.xlsx"


def test_sheet_is_sorted_by_confidence_and_read_sheet_yields_whole_columns(sheet):
    confidences = [row["sure %"] for row in read_sheet_rows(sheet)]
    assert confidences == sorted(confidences)
    assert confidences[0] < confidences[-1]
    columns = {column.name: column for column in read_sheet(sheet)}
    assert {name: column.cells for name, column in columns.items()} == SHOPS
    assert columns["email"].labels == {"email"}
    assert "city" in columns["email"].unknown_labels
    assert "float" not in columns["email"].unknown_labels


def test_sheet_has_no_formula_or_formula_prefix(sheet):
    with zipfile.ZipFile(sheet) as archive:
        assert b"<f>" not in archive.read("xl/worksheets/sheet1.xml")
    assert not any(
        str(cell)[0] in "=+-@" for row in read_sheet_rows(sheet) for cell in row.values()
    )
    assert any("=SUM(A1:A9)" in row["cells"] for row in read_sheet_rows(sheet))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("Postal code; Categorical ", {"postal_code", "categorical"}),
        ("city text", {"city", "text"}),
        ("shoe size,\nordinal,", {"shoe size", "ordinal"}),
        ("None", set()),
        (None, None),
    ],
)
def test_read_sheet_normalizes_typed_labels(sheet, typed, expected):
    edit_labels(sheet, {"#4 Größe": typed})
    assert read_labels(sheet).get("Größe") == expected


@pytest.mark.parametrize(
    ("typed", "message"),
    [("catgorical", "did you mean 'categorical'"), ("none, int", "write some labels or 'none'")],
)
def test_read_sheet_names_column_of_invalid_label(sheet, typed, message):
    edit_labels(sheet, {"#4 Größe": typed})
    with pytest.raises(InputError, match=f"labels.xlsx: column '#4 Größe' .*{message}"):
        read_labels(sheet)


def test_label_rerun_adds_new_files_and_changes_no_row(sheet):
    edit_labels(sheet, {"#4 Größe": "shoe size", "#3 007": None})
    workbook = openpyxl.load_workbook(sheet)
    workbook.worksheets[0].delete_rows(2)
    workbook.worksheets[0].insert_cols(1)
    workbook.worksheets[0]["A1"], workbook.worksheets[0]["A2"] = "notes", "ask Sam"
    workbook.save(sheet)
    before, content = read_sheet_rows(sheet), sheet.read_bytes()

    assert run_label(sheet) == 0
    assert sheet.read_bytes() == content
    write_csv(
        sheet.parent / "tables" / "more" / "b.CSV", {"contact": SHOPS["email"], "n": range(30)}
    )
    assert run_label(sheet) == 0
    assert read_sheet_rows(sheet)[:-2] == before
    assert read_labels(sheet)["contact"] == {"email"}


def test_label_does_not_overwrite_unrelated_workbook(sheet, capsys):
    other = openpyxl.Workbook()
    other.active.append(["budget", "year"])
    other.save(sheet)
    content = sheet.read_bytes()
    assert run_label(sheet) == 1
    assert "one column titled 'labels'" in capsys.readouterr().err
    assert sheet.read_bytes() == content


def test_read_sheet_raises_on_changed_file(sheet):
    write_csv(sheet.parent / "tables" / "=shops.csv", dict(reversed(list(SHOPS.items()))))
    with pytest.raises(InputError, match="has changed"):
        read_labels(sheet)


def test_read_sheet_resolves_paths_relative_to_sheet(sheet, tmp_path_factory):
    before = read_labels(sheet)
    moved = shutil.move(str(sheet.parent), str(tmp_path_factory.mktemp("elsewhere")))
    assert read_labels(f"{moved}/labels.xlsx") == before


def test_label_skips_and_names_unreadable_file(sheet, capsys):
    (sheet.parent / "tables" / "bad.csv").write_bytes(b"")
    assert run_label(sheet.with_name("new.xlsx")) == 0
    assert "bad.csv: the file is empty" in capsys.readouterr().err
    assert len(read_sheet_rows(sheet.with_name("new.xlsx"))) == len(SHOPS)


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8-sig"), ("\t", "utf-16")])
def test_read_sheet_reads_csv_copy(sheet, separator, encoding):
    rows = read_sheet_rows(sheet)
    with sheet.with_suffix(".csv").open("w", newline="", encoding=encoding) as stream:
        csv.writer(stream, delimiter=separator).writerows([rows[0], *(r.values() for r in rows)])
    assert read_labels(sheet.with_suffix(".csv")) == read_labels(sheet)


def test_read_sheet_asks_for_utf_8_on_legacy_code_page(tmp_path):
    (tmp_path / "labels.csv").write_text("labels;column;file\nint;#1 Größe;a.csv\n", "cp1252")
    with pytest.raises(InputError, match=r"labels\.csv: is not UTF-8 text; save it again"):
        read_labels(tmp_path / "labels.csv")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_read_sheet_reads_libreoffice_round_trip(sheet, tmp_path):
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    before = read_labels(sheet)
    for source, suffix in (("xlsx", "ods"), ("ods", "xlsx")):
        convert = ["--convert-to", suffix, "--outdir", tmp_path, sheet.with_suffix(f".{source}")]
        sheet.with_suffix(f".{suffix}").unlink(missing_ok=True)
        subprocess.run(["soffice", profile, "--headless", *convert], check=True, timeout=300)
        assert read_labels(sheet.with_suffix(f".{suffix}")) == before


def test_fitted_model_proposes_custom_labels(sheet):
    lots = [[f"L{number}/{variant}x" for number in range(30)] for variant in range(4)]
    simon.ColumnClassifier.load().fit(lots, ["=lot"] * 4).save(sheet.parent / "model")
    write_csv(sheet.parent / "tables" / "lots.csv", {"lot": lots[0], "n": range(30)})
    assert run_label(sheet, "--model", str(sheet.parent / "model")) == 0
    assert "=lot" in read_labels(sheet)["lot"]
    assert not any(row["labels"].startswith("=") for row in read_sheet_rows(sheet))


@pytest.mark.slow
def test_forest_proposer_labels_simple_columns():
    pytest.importorskip("faker")
    from simon.tables.sources import read_table
    from simon.training.labelling.forests import ForestProposer

    table = {
        "count": [str(number) for number in range(101, 129)],
        "flag": ["yes", "no"] * 14,
        "blank": [None] * 28,
    }
    proposed = [labels for labels, _ in ForestProposer(column_count=400)(read_table(table))]
    assert proposed == [["int"], ["boolean", "categorical"], []]
