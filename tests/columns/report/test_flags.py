import pytest
import simon
from simon.columns.rendering.html import QualityFlag


def build_section(cells, labels):
    table = {"x": cells}
    return simon.report(table, simon.annotate(table, overrides={"x": labels})).sections[0]


@pytest.mark.parametrize(
    ("cells", "labels", "expected"),
    [
        (["1,5", "2,25", "-999,0", "-999,0"], "float", [QualityFlag("2 sentinels", ["-999,0"])]),
        (["1", "2", "999"], ["identifier", "int"], []),
        (
            ["10001", "94103", "2134"],
            "postal_code",
            [QualityFlag("1 code without leading zero", ["2134"])],
        ),
        (["10001", "94103", "2134"], "int", []),
        (
            ["male", "Male", "male ", "female"],
            "categorical",
            [QualityFlag("1 level with variants", ["male ≈ Male"])],
        ),
        (
            ["Asian", "asian", "Asian"],
            ["ethnicity", "categorical"],
            [QualityFlag("1 level with variants")],
        ),
    ],
)
def test_preview_has_quality_flags(cells, labels, expected):
    assert list(build_section(cells, labels).previews[0].flags) == expected


def test_report_shows_duplicate_rows_and_impossible_values():
    table = {
        "age": ["31", "323", "31", "45", "31"],
        "town": ["Oslo", "Oslo", "Oslo", "Rome", "Rome"],
    }
    report = simon.report(table, simon.annotate(table, overrides={"age": ["age", "int"]}))
    assert report.sections[0].duplicate_rows == [3]
    for text in ("1 duplicate row", "1 impossible value", "<code>323</code> in row 2"):
        assert text in report.to_html()
