"""Personal data from annotation to every output that users share."""

import csv
import json
from dataclasses import replace

import pyarrow as pa
import pytest
import simon
from simon.cli import main
from simon.columns.privacy.redaction import redact_reading
from simon.columns.results import TableAnnotation

NOTES = [f"Order {number} arrived late and the box was open" for number in range(30)]
TABLE = {
    "email": [f"secret{number}@example.org" for number in range(29)] + ["secret at home"],
    "code": [str(536_904_300 + number) for number in range(30)],
    "group": ["medium", "Low", "high", "low", "low"] * 6,
    "note": ["Secret: call +44 20 7946 0958"] * 2 + NOTES[2:],
    "count": [str(number) for number in range(100, 129)] + ["ask secret@example.org"],
    "age": [str(number) for number in range(20, 49)] + ["323"],
}
OVERRIDES = {
    "email": "email",
    "code": ["int", "ethnicity"],
    "group": ["ethnicity", "ordinal"],
    "note": "text",
    "count": "int",
    "age": ["age", "int"],
}
HIDDEN_TEXTS = ("secret", "5369043", '"high"', ">high<", "7946")


def find_leaks(text):
    return [hidden for hidden in HIDDEN_TEXTS if hidden in text.lower()]


@pytest.fixture(scope="module")
def result():
    return simon.annotate(TABLE, overrides=OVERRIDES)


@pytest.fixture
def annotate_file(tmp_path, capsys):
    with (tmp_path / "people.csv").open("w", newline="") as stream:
        rows = [["Exported for Secret Jones"], [], list(TABLE), *zip(*TABLE.values())]
        csv.writer(stream).writerows([*rows, [], ["Source: Secret Jones"]])
    settings = [
        f"--set={name}={labels if isinstance(labels, str) else ','.join(labels)}"
        for name, labels in OVERRIDES.items()
    ]

    def run(*arguments):
        assert main(["annotate", str(tmp_path / "people.csv"), *settings, *arguments]) == 0
        return "".join(capsys.readouterr())

    return run


def test_personal_data_is_strongest_category_of_labels_and_contents(result):
    categories = [column.personal_data for column in result]
    assert categories == ["direct", "sensitive", "sensitive", "direct", None, "indirect"]
    assert [column.contains for column in result] == [{}, {}, {}, {"phone": 2}, {}, {}]


def test_contains_counts_rows_of_each_column_separately():
    table = {"a": NOTES, "b": ["bo@example.org wrote"] * 3 + NOTES[3:], "c": TABLE["note"]}
    result = simon.annotate(table, overrides=dict.fromkeys(table, "text"))
    assert [column.contains for column in result] == [{}, {"email": 3}, {"phone": 2}]


@pytest.mark.parametrize("container", ["arrow", pytest.param("dask", marks=pytest.mark.slow)])
def test_scan_finds_one_cell_outside_the_sample(container):
    notes = [f"Parcel {number} was left at the door" for number in range(80_000)]
    notes[71_234] = "Parcel 71234 was paid with 4111 1111 1111 1111"
    table = pa.table({"note": notes})
    if container == "dask":
        table = pytest.importorskip("dask.dataframe").from_pandas(table.to_pandas(), npartitions=3)
    [column] = simon.annotate(table, overrides={"note": "text"})
    assert (column.contains, column.personal_data) == ({"credit_card": 1}, "direct")


def test_identifiers_are_not_scanned():
    table = {"id": [f"4111 1111 1111 11{number:02}" for number in range(100)]}
    assert simon.annotate(table, overrides={"id": "identifier"})[0].personal_data is None


def test_text_output_marks_personal_columns(result):
    lines = str(result).splitlines()
    assert "sensitive" in next(line for line in lines if line.startswith("group ")).split()
    assert "note contains phone in 2 cells" in lines
    assert "email has 1 mismatching cell (hidden as personal data)" in lines
    assert 'age has 1 impossible value: "323" in row 30' in lines


@pytest.mark.parametrize("format", ["table", "json", "html", "frictionless"])
def test_annotate_command_hides_values_unless_asked(annotate_file, format):
    assert find_leaks(annotate_file("-f", format)) == []
    shown = annotate_file("-f", format, "--show-values")
    assert all(
        text in shown for text in ("Exported for Secret", "Source: Secret", "secret at home")
    )


def test_journal_hides_values_and_is_not_reused_with_show_values(annotate_file, tmp_path):
    journal = tmp_path / "journal.jsonl"
    first = annotate_file("-f", "html", "--resume", str(journal))
    assert find_leaks(journal.read_text()) == []
    assert annotate_file("-f", "html", "--resume", str(journal)) == first
    assert "secret at home" in annotate_file("--resume", str(journal), "--show-values")


@pytest.mark.parametrize(
    "render",
    [
        lambda result, **options: json.dumps(result.to_dict(**options)),
        lambda result, **options: simon.report(TABLE, result, **options).to_html(),
        lambda result, **options: json.dumps(
            simon.schema(TABLE, "frictionless", result, **options)
        ),
    ],
    ids=["to_dict", "report", "schema"],
)
def test_python_outputs_hide_values_unless_asked(result, render):
    assert find_leaks(render(result)) == []
    shown = render(result, show_values=True)
    assert "536904329" in shown
    assert "high" in shown.replace("height", "")


@pytest.mark.filterwarnings("ignore:.*count")
def test_redacted_annotation_casts_to_same_values(result, tmp_path):
    result.save(tmp_path / "hidden.json")
    result.save(tmp_path / "shown.json", show_values=True)
    assert find_leaks((tmp_path / "hidden.json").read_text()) == []
    assert TableAnnotation.load(tmp_path / "shown.json") == result
    table = pa.table(TABLE)
    expected = simon.cast(table, result, misfits="null")
    assert simon.cast(table, tmp_path / "hidden.json", misfits="null").equals(expected)


def test_annotation_without_personal_data_field_is_protected_by_its_labels(result):
    columns = tuple(replace(column, personal_data=None, contains=None) for column in result)
    assert find_leaks(simon.report(TABLE, replace(result, columns=columns)).to_html()) == []


def test_edit_updates_category_only_when_labels_are_given(result):
    assert result.edit("count", labels=["phone"])["count"].personal_data == "direct"
    assert result.edit("email", labels=["identifier"])["email"].personal_data is None
    assert result.edit("note", labels=["list"])["note"].personal_data == "direct"
    assert result.edit("code", type="string")["code"].personal_data == "sensitive"


def test_redact_reading_keeps_only_text_that_is_certainly_header():
    reading = {"set_aside": {"title": ["By Ana"], "units": ["kg"]}}
    assert redact_reading(reading) == {"set_aside": {"units": ["kg"]}}
    assert redact_reading({**reading, "ambiguous_row": "units"}) == {"ambiguous_row": "units"}
