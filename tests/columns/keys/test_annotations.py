import json

import pytest
import simon
from simon.errors import InputError
from simon.tables import streams

CODES = ["01581", "19713", "98052", "10019"]


def describe(column):
    return column.type, column.labels, column.misfit_count


def test_annotate_database_gives_a_key_and_its_references_one_type():
    source = {
        "areas": {"area_id": CODES},
        "shifts": {"id": [1, 2]},
        "visits": {"area_id": CODES[1:] * 20, "shift_id": ["1.0", "2.0", "n/a"] * 20},
    }
    tables = simon.annotate_database(source)
    assert describe(tables["visits"]["area_id"]) == describe(tables["areas"]["area_id"])
    assert tables["visits"]["area_id"].type == "string"
    assert "identifier" in tables["visits"]["area_id"].labels
    assert describe(tables["visits"]["shift_id"]) == ("integer", ("identifier",), 0)
    assert describe(tables["shifts"]["id"]) == ("integer", ("identifier",), 0)
    typed = simon.cast(source["visits"], tables["visits"])
    assert (typed["area_id"][:1], typed["shift_id"][:3]) == (["19713"], [1, 2, None])


def test_annotate_database_keeps_the_meaning_of_a_natural_key():
    emails = [f"user{number}@example.org" for number in range(30)]
    days = [f"2024-03-{day:02}" for day in range(1, 31)]
    posts = {"id": range(60), "author": emails * 2, "day": days * 2}
    tables = simon.annotate_database(
        {"users": {"email": emails}, "days": {"day": days}, "posts": posts}
    )
    assert tables["posts"]["author"].labels == ("email", "identifier")
    assert tables["posts"]["author"].personal_data == "direct"
    assert describe(tables["posts"]["day"]) == ("dateTime", ("datetime", "identifier"), 0)


def test_annotate_database_applies_overrides_by_table_and_column():
    source = {"a": {"id": [1, 2, 3], "n": [4, 4, 9]}, "b": {"id": [1, 2, 3], "n": [4, 4, 9]}}
    tables = simon.annotate_database(source, overrides={"a.id": "text", "n": "ordinal"})
    assert [tables[name]["id"].type for name in "ab"] == ["string", "integer"]
    assert [tables[name]["n"].labels[0] for name in "ab"] == ["ordinal", "ordinal"]
    with pytest.raises(InputError, match=r"no table has the column 'c\.id'"):
        simon.annotate_database(source, overrides={"c.id": "text"})


def test_annotate_database_gives_the_same_result_for_tables_beyond_memory(tmp_path, monkeypatch):
    (tmp_path / "users.csv").write_text("id\n" + "".join(f"{n}\n" for n in range(40)))
    (tmp_path / "posts.csv").write_text(
        "id,user_id\n" + "".join(f"{n},{n % 40}\n" for n in range(99))
    )
    (tmp_path / "notes.txt").write_text("not a table")
    expected = simon.annotate_database(tmp_path)
    assert expected["posts"].foreign_keys[0].table == "users"
    monkeypatch.setattr(streams, "MAX_IN_MEMORY_BYTES", 250)
    assert simon.annotate_database(tmp_path) == expected


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no tables"),
        (["a/t.csv", "b/t.parquet"], "two files would be the table 't'"),
        ([{"a": [1]}], "a list of paths or a mapping"),
        (7, "a list of paths or a mapping"),
    ],
)
def test_annotate_database_raises_on_a_source_without_named_tables(source, message):
    with pytest.raises(InputError, match=message):
        simon.annotate_database(source)


def test_table_annotation_rejects_malformed_foreign_keys():
    saved = json.loads(json.dumps(simon.annotate_database({"t": {"id": [1]}})["t"].to_dict()))
    with pytest.raises(InputError, match="foreign_keys must be a list"):
        simon.TableAnnotation.from_dict({**saved, "foreign_keys": [{"column": "id"}]})


@pytest.mark.parametrize("personal_column", ["patients.id", "visits.patient_id"])
@pytest.mark.parametrize("prefix", ["", "P-"])
def test_annotate_database_protects_a_key_and_its_references_together(personal_column, prefix):
    ids = [f"{prefix}{77100 + 13 * number}" for number in range(30)]
    source = {"patients": {"id": ids}, "visits": {"patient_id": ids[:20] * 3}}
    tables = simon.annotate_database(source, overrides={personal_column: "username"})
    assert [table[0].personal_data for table in tables.values()] == ["direct", "direct"]
    page = simon.report(source, tables).to_html()
    assert not [cell for cell in ids if cell in page]


@pytest.mark.parametrize(
    ("name", "start"), [("account_number", 1_234_567_891), ("account_id", 7_234_567_891_234_567)]
)
def test_annotate_database_keeps_account_numbers_as_strings(name, start):
    numbers = [str(start + 98_765_431 * number) for number in range(30)]
    source = {"accounts": {name: numbers}, "payments": {name: numbers * 2}}
    tables = simon.annotate_database(source)
    assert tables["payments"].foreign_keys[0].table == "accounts"
    assert [table[0].dtype for table in tables.values()] == ["string", "string"]
