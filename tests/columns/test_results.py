import json
from datetime import date

import pytest
import simon
from simon import TableAnnotation

TABLE = {"día": ["03/04/2021", "05/06/2021"], "code": ["007", "012"], "size": ["low", "high"]}


@pytest.fixture(scope="module")
def result():
    return simon.annotate(TABLE, overrides={"día": "datetime", "size": "ordinal"})


def test_save_and_load_round_trip(result, tmp_path):
    result.save(tmp_path / "types.json")
    assert TableAnnotation.load(tmp_path / "types.json") == result


def test_edit_changes_cast_result_without_modifying_original(result, tmp_path):
    result.edit("día", format="%d/%m/%Y").edit("code", type="integer").save(tmp_path / "t.json")
    typed = simon.cast(TABLE, tmp_path / "t.json")
    assert (typed["día"][0], typed["code"]) == (date(2021, 4, 3), [7, 12])
    assert result["día"].other_format


def test_edit_raises_on_unknown_field(result):
    with pytest.raises(simon.SimonError, match="cannot edit 'typo'"):
        result.edit("code", typo="integer")


def make_annotation_json(**fields):
    return json.dumps({"columns": [{"name": "a", "type": "string", **fields}]})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format_version": 3, "columns": 7}', "format version 3.*upgrade"),
        ("[]", "not an annotation"),
        ("{", "not the JSON annotation"),
        (make_annotation_json() + "\n" + make_annotation_json(), "one table"),
        (make_annotation_json(type=None), "column 1 .* needs a name and a type"),
        (make_annotation_json(type="int"), "column 'a': type must be one of 'integer'"),
        (make_annotation_json(order="low"), "order must be a list"),
        (make_annotation_json(format="%q"), "column 'a': the date format"),
        (make_annotation_json(fromat="%Y"), "did you mean 'format'"),
    ],
)
def test_load_raises_on_invalid_file(tmp_path, text, message):
    (tmp_path / "types.json").write_text(text)
    with pytest.raises(simon.SimonError, match=f"types.json: .*{message}"):
        TableAnnotation.load(tmp_path / "types.json")
