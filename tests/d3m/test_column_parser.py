import json
import pickle
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from d3m import container
from simon import SimonError
from simon.d3m import semantic_types as st
from simon.d3m.pipelines import PARSER

DAYS = [datetime(2001, 1, 2, tzinfo=timezone.utc) + timedelta(37 * step) for step in range(40)]
AMOUNTS = [1000.5 + 731.25 * step for step in range(40)]


def parse_declared(d3m, cells, semantic_type, **hyperparams):
    return list(
        d3m.parse_frame(d3m.build_frame({"a": cells}, a=[semantic_type]), **hyperparams)["a"]
    )


def fit_with_label(d3m, cells, label):
    return d3m.fit_profiler(d3m.build_frame({"a": cells}), overrides=(f"a={label}",))


def produce_and_parse(d3m, profiler, cells, **hyperparams):
    return d3m.parse_frame(
        profiler.produce(inputs=d3m.build_frame({"a": cells})).value, **hyperparams
    )


def test_parser_matches_common_parser_on_declared_types(d3m):
    columns = {
        "key": ([st.INTEGER, st.PRIMARY_KEY], ["0", "1", "9007199254740993"]),
        "count": ([st.INTEGER], ["4", "", "007"]),
        "size": ([st.FLOAT], ["1.500", "?", "-2e3"]),
        "kind": ([st.CATEGORICAL], ["red", " red", ""]),
        "sex": ([st.BOOLEAN], ["M", "F", "M"]),
        "day": ([st.DATE_TIME], ["2020-02-03", "", "1950-12-31"]),
        "year": ([st.DATE_TIME], ["1990", "2001", "1749"]),
        "zoned": ([st.DATE_TIME], ["2020-02-03T04:05:06+02:00"] * 3),
        "clock": ([st.DATE_TIME], ["04:05:06", "23:00:00", ""]),
        "note": ([st.TEXT], ["a", "b", "c"]),
        "class": ([st.CATEGORICAL, st.TARGET], ["x", "y", "x"]),
    }
    frame = d3m.build_frame(
        {name: cells for name, (_, cells) in columns.items()},
        **{name: types for name, (types, _) in columns.items()},
    )
    ours, theirs = d3m.parse_frame(frame), d3m.parse_frame(frame, "Common")
    for column_index, name in enumerate(columns):
        np.testing.assert_equal(list(ours[name]), list(theirs[name]), name)
        assert dict(ours.metadata.query_column(column_index)) == dict(
            theirs.metadata.query_column(column_index)
        )
    assert list(frame["count"]) == columns["count"][1]


@pytest.mark.parametrize(
    ("label", "cells", "values", "types"),
    [
        ("money", [f"${amount:,.2f}" for amount in AMOUNTS], AMOUNTS, {"Float", "money"}),
        ("float", [str(amount).replace(".", ",") for amount in AMOUNTS], AMOUNTS, {"Float"}),
        ("percentage", ["12%", "50%"], [0.12, 0.5], {"Float", "percentage"}),
        ("int", ["1,200,000", "15"], [1200000, 15], {"Integer"}),
        ("boolean", ["Yes", "no", "n/a"], [1, 0, np.nan], {"Boolean"}),
        ("ordinal", ["high", "low", "medium"], [2, 0, 1], {"CategoricalData", "OrdinalData"}),
        (
            "datetime",
            [day.strftime("%d/%m/%Y") for day in DAYS],
            [day.timestamp() for day in DAYS],
            {"DateTime", "Time"},
        ),
        ("vector", ["[1, 2.5]", "[3, 4]"], [[1, 2.5], [3, 4]], {"FloatVector", "vector", "list"}),
    ],
)
def test_parser_applies_parse_spec_and_updates_type(d3m, label, cells, values, types):
    outputs = produce_and_parse(d3m, fit_with_label(d3m, cells, label), cells)
    np.testing.assert_equal(np.array(list(outputs["a"])), values)
    assert d3m.get_types(outputs, "a") == types | {"Attribute"}
    outputs.metadata.check(outputs)


def test_parser_uses_formats_from_fit(d3m):
    dates = fit_with_label(d3m, [day.strftime("%d/%m/%Y") for day in DAYS], "datetime")
    assert (
        produce_and_parse(d3m, dates, ["02/01/2001"], on_misfit="raise")["a"][0]
        == DAYS[0].timestamp()
    )
    amounts = fit_with_label(d3m, ["1.200,50", "7,25"], "float")
    assert produce_and_parse(d3m, amounts, ["1.200"], on_misfit="raise")["a"][0] == 1200
    levels = fit_with_label(d3m, ["low", "medium", "high"], "ordinal")
    assert produce_and_parse(d3m, levels, ["High"], on_misfit="raise")["a"][0] == 2
    with pytest.raises(SimonError, match="'vast' is not one of"):
        produce_and_parse(d3m, levels, ["vast"], on_misfit="raise")


def test_parser_ignores_parse_spec_after_type_change(d3m):
    typed = d3m.profile_frame(d3m.build_frame({"a": ["1", "2"]}), overrides=("a=int",))
    typed.metadata = typed.metadata.update_column(0, {"semantic_types": [st.TEXT]})
    assert list(d3m.parse_frame(typed)["a"]) == ["1", "2"]


def test_parser_reports_invalid_cell(d3m, caplog):
    np.testing.assert_equal(parse_declared(d3m, ["1.5", "soon"], st.FLOAT), [1.5, np.nan])
    assert "column 'a', row 2: 'soon' is not a number" in caplog.text
    with pytest.raises(SimonError, match="column 'a', row 2: 'soon'"):
        parse_declared(d3m, ["1.5", "soon"], st.FLOAT, on_misfit="raise")


def test_parser_leaves_ambiguous_dates_as_text(d3m, caplog):
    cells = ["02/01/2001", "03/04/2001"]
    assert parse_declared(d3m, cells, st.DATE_TIME, day_first=True)[0] == DAYS[0].timestamp()
    assert not caplog.text
    assert parse_declared(d3m, cells, st.DATE_TIME) == cells
    assert "the hyperparameter day_first=True" in caplog.text
    with pytest.raises(SimonError, match="the hyperparameter day_first=True"):
        parse_declared(d3m, cells, st.DATE_TIME, on_misfit="raise")


def test_parser_preserves_fractions_and_large_integers(d3m):
    assert parse_declared(d3m, ["1", "2.5"], st.INTEGER) == [1, 2.5]
    assert parse_declared(d3m, ["9007199254740993", ""], st.INTEGER)[0] == 9007199254740993


def test_parser_respects_column_and_type_selection(d3m):
    frame = d3m.build_frame(
        {"a": ["1"], "b": ["2"], "c": ["3"]}, a=[st.FLOAT], b=[st.FLOAT], c=[st.INTEGER]
    )
    frame.index = [7]
    outputs = d3m.parse_frame(
        frame, exclude_columns=(0,), parse_semantic_types=(st.FLOAT,), return_result="append"
    )
    assert outputs.loc[7].tolist() == ["1", "2", "3", 2.0]
    outputs.metadata.check(outputs)


def test_parser_accepts_table_without_rows(d3m, shops):
    typed = d3m.profile_frame(shops)
    numeric = [list(d3m.parse_frame(rows).select_dtypes("number")) for rows in (typed[:0], typed)]
    assert numeric[0] == numeric[1] != []


def test_parser_accepts_frame_without_structural_types(d3m):
    frame = container.DataFrame({"a": ["1.5", None, "3.25"], "b": [0.5, 1.5, 2.75]})
    np.testing.assert_equal(
        d3m.parse_frame(d3m.profile_frame(frame)).values, frame.astype(float).values
    )


def test_parser_does_not_hash_ratings_with_invalid_cells(d3m):
    cells = ["1", "2", "3", "4", "5"] * 8 + ["don't know"]
    profiler = fit_with_label(d3m, cells, "ordinal,int")
    assert "CategoricalData" in d3m.get_types(
        profiler.produce(inputs=d3m.build_frame({"a": cells})).value, "a"
    )
    assert list(produce_and_parse(d3m, profiler, cells)["a"][:5]) == [1, 2, 3, 4, 5]


def get_invalid_cells(frame):
    return json.loads(frame.metadata.query_column(0).get("simon_invalid_cells", "[]"))


@pytest.mark.parametrize(
    ("semantic_type", "training_cells", "cell", "expected"),
    [
        (st.DATE_TIME, ["23/04/2021", "01/02/2021"], "03/04/2021", 1617408000),
        (st.DATE_TIME, ["04/23/2021", "01/02/2021"], "03/04/2021", 1614816000),
        (st.DATE_TIME, ["03/04/2021", "01/02/2021"], "23/04/2021", "23/04/2021"),
        (st.DATE_TIME, ["2021-04-23"], "1990", np.nan),
        (st.FLOAT, ["7,25", "13,5"], "1.200", 1200),
        (st.FLOAT, ["7.25", "13.5"], "1.200", 1.2),
        (st.FLOAT, ["7.25", "13.5"], "3,5", np.nan),
    ],
)
def test_fitted_parser_keeps_format_of_declared_column(
    d3m, semantic_type, training_cells, cell, expected
):
    parser = d3m.fit_profiler(d3m.build_frame({"a": training_cells}, a=[semantic_type]), PARSER)
    parser.get_params().validate()
    inputs = d3m.build_frame({"a": [cell]}, a=[semantic_type])
    np.testing.assert_equal(
        pickle.loads(pickle.dumps(parser)).produce(inputs=inputs).value["a"][0], expected
    )


@pytest.mark.parametrize(
    ("label", "training_cells", "cells", "option", "expected"),
    [
        (
            "datetime",
            ["03/04/2021", "01/02/2021"],
            ["03/04/2021", "04/23/2021"],
            {"day_first": True},
            1617408000,
        ),
        ("float", ["1,250", "3,400"], ["1,250", "2.5"], {"decimal_mark": ","}, 1.25),
    ],
)
def test_ambiguous_training_column_stays_text_without_option(
    d3m, label, training_cells, cells, option, expected
):
    profiler = fit_with_label(d3m, training_cells, label)
    outputs = produce_and_parse(d3m, profiler, cells)
    assert list(outputs["a"]) == cells
    assert "Text" in d3m.get_types(outputs, "a")
    assert produce_and_parse(d3m, profiler, cells, **option)["a"][0] == expected


@pytest.mark.parametrize(
    ("column_name", "cells", "invalid_cell"),
    [
        ("price", [f"{amount:.2f}" for amount in AMOUNTS], "3,5"),
        ("price", [f"${amount:,.2f}" for amount in AMOUNTS], "€12.50"),
        ("count", [str(step * 37) for step in range(40)], "1,250"),
        ("date", [day.strftime("%d/%m/%Y") for day in DAYS], "04/23/2021"),
        ("date", [day.strftime("%Y-%m-%d") for day in DAYS], "2021-02-30"),
        ("paid", ["yes", "no"] * 20, "später"),
        ("size", ["low", "medium", "high"] * 20, "vast"),
    ],
)
def test_invalid_cell_changes_no_other_and_stays_in_metadata(d3m, column_name, cells, invalid_cell):
    profiler = d3m.fit_profiler(d3m.build_frame({column_name: cells}))
    clean, dirty = (
        d3m.parse_frame(profiler.produce(inputs=d3m.build_frame({column_name: rows})).value)
        for rows in (cells, [invalid_cell] * 25 + cells)
    )
    np.testing.assert_equal(list(dirty[column_name]), [np.nan] * 25 + list(clean[column_name]))
    assert get_invalid_cells(dirty) == [{"row": row, "cell": invalid_cell} for row in range(1, 26)]
    assert get_invalid_cells(clean) == []
    dirty.metadata.to_json_structure()


def test_parser_widens_formats_without_changing_values(d3m):
    amounts = fit_with_label(d3m, ["$1,200", "$35", "$1,200,000"], "money")
    assert list(produce_and_parse(d3m, amounts, ["$1,200.50", "$7"])["a"]) == [1200.5, 7]
    counts = d3m.fit_profiler(d3m.build_frame({"a": [str(step * 37) for step in range(40)]}))
    cells = ["9007199254740993", "0.1234567890123456789012", ""]
    outputs = produce_and_parse(d3m, counts, cells)
    np.testing.assert_equal(list(outputs["a"]), [2**53 + 1, float(cells[1]), np.nan])
    assert get_invalid_cells(outputs) == []


def test_sampled_profiler_takes_format_from_all_rows(d3m):
    cells = [f"0{day}/0{month}/2021" for day in range(1, 10) for month in range(1, 10)]
    cells.insert(1, "23/04/2021")
    typed = d3m.profile_frame(d3m.build_frame({"a": cells}), max_rows=20, overrides=("a=datetime",))
    assert d3m.parse_frame(typed, on_misfit="raise")["a"][2] == 1612137600  # 1 February.


def test_numbers_that_a_float_would_round_stay_text(d3m):
    cells = [f"{99999999999999 - step * 7919}.99" for step in range(40)]
    typed = d3m.profile_frame(d3m.build_frame({"balance": cells}))
    assert list(d3m.parse_frame(typed)["balance"]) == cells
    assert list(d3m.parse_frame(typed, "Common")["balance"]) == cells
