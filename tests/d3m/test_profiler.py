import json
import pickle

import pytest
from d3m import container, exceptions
from simon import ColumnClassifier, SimonError
from simon.d3m import semantic_types as st

PROFILER = "schema_discovery.profiler.Simon"
TRANSFORMER = "schema_discovery.column_type_profiler.Simon"
AGES = [str(18 + row * 7 % 61) for row in range(60)]


def list_all_types(d3m, frame):
    return [d3m.get_types(frame, column_index) for column_index in range(frame.shape[1])]


def test_profiler_writes_types_and_roles(d3m, shops):
    typed = d3m.profile_frame(shops)
    assert d3m.get_types(typed, "d3mIndex") == {"Integer", "PrimaryKey"}
    assert d3m.get_types(typed, "shop_id") == {"Text", "identifier", "UniqueKey"}
    assert d3m.get_types(typed, "city") >= {"City", "Attribute"}
    assert d3m.get_types(typed, "opened") == {"DateTime", "Time", "Attribute"}
    assert d3m.get_types(typed, "open_sundays") == {"Boolean", "Attribute"}
    assert d3m.get_types(typed, "staff") == {"Integer", "Attribute"}
    assert d3m.get_types(typed, "area") == {"Float", "Attribute"}
    assert d3m.get_types(typed, "outcome") >= {"CategoricalData", "Target", "TrueTarget"}
    assert "Attribute" not in d3m.get_types(typed, "outcome")
    typed.metadata.check(typed)


def test_profiler_does_not_modify_inputs(d3m, shops):
    before = list_all_types(d3m, shops)
    assert d3m.profile_frame(shops).equals(shops)
    assert list_all_types(d3m, shops) == before


def test_transformer_matches_fitted_profiler(d3m, shops):
    typed = d3m.create_primitive(TRANSFORMER).produce(inputs=shops).value
    assert list_all_types(d3m, typed) == list_all_types(d3m, d3m.profile_frame(shops))


def test_declared_types_change_only_with_overwrite(d3m):
    frame = d3m.build_frame({"age": AGES}, age=[st.CATEGORICAL, st.ATTRIBUTE, "urn:mine"])
    assert d3m.get_types(d3m.profile_frame(frame), "age") == {
        "CategoricalData",
        "Attribute",
        "mine",
    }
    overwritten = d3m.get_types(d3m.profile_frame(frame, overwrite=True), "age")
    assert overwritten - {"age", "indirect"} == {"Integer", "Attribute", "mine"}


def test_existing_target_is_the_only_target(d3m):
    frame = d3m.build_frame(
        {"age": AGES, "ill": ["yes", "no"] * 30},
        age=[st.UNKNOWN, st.SUGGESTED_TARGET],
        ill=[st.UNKNOWN, st.TARGET, st.TRUE_TARGET],
    )
    typed = d3m.profile_frame(frame)
    assert d3m.get_types(typed, "ill") == {"CategoricalData", "Target", "TrueTarget"}
    assert "TrueTarget" not in d3m.get_types(typed, "age")


@pytest.mark.parametrize(
    ("index", "types"),
    [
        (["0", "0", "1", "1"] * 15, {"Integer", "PrimaryMultiKey"}),
        ([f"{row:03}" for row in range(60)], {"Text", "PrimaryKey"}),
    ],
)
def test_index_gets_lossless_type(d3m, index, types):
    assert d3m.get_types(d3m.profile_frame(d3m.build_frame({"d3mIndex": index})), 0) == types


def test_produce_matches_reordered_columns(d3m, shops):
    later = shops.iloc[:1].select_columns(range(shops.shape[1] - 1, -1, -1))
    typed = d3m.fit_profiler(shops).produce(inputs=later).value
    assert list_all_types(d3m, typed)[::-1] == list_all_types(d3m, d3m.profile_frame(shops))


def test_produce_raises_on_missing_column(d3m, shops):
    with pytest.raises(SimonError, match="'city' was in the training data"):
        d3m.fit_profiler(shops).produce(inputs=shops.remove_columns([2]))


def test_produce_widens_integer_to_float(d3m):
    later = d3m.build_frame({"age": ["31", "2.5"]})
    typed = d3m.fit_profiler(d3m.build_frame({"age": AGES})).produce(inputs=later).value
    for parser in ("Common", "Simon"):
        assert list(d3m.parse_frame(typed, parser)["age"]) == [31, 2.5]


def test_produce_reports_invalid_cells(d3m, caplog):
    train, later = d3m.build_frame({"age": AGES}), d3m.build_frame({"age": ["31", "forty"]})
    assert "Integer" in d3m.get_types(d3m.fit_profiler(train).produce(inputs=later).value, "age")
    assert "column 'age' has cells that column_parser.Common would lose" in caplog.text
    with pytest.raises(SimonError, match="column 'age'"):
        d3m.fit_profiler(train, on_misfit="raise").produce(inputs=later)
    caplog.clear()
    d3m.fit_profiler(train, on_misfit="ignore").produce(inputs=later)
    assert not caplog.text


def test_profiler_round_trips_through_pickle_and_params(d3m, shops):
    fitted, fresh = d3m.fit_profiler(shops), d3m.create_primitive(PROFILER)
    fitted.get_params().validate()
    fresh.set_params(params=fitted.get_params())
    expected = fitted.produce(inputs=shops).value.metadata.to_internal_simple_structure()
    for copy in (fresh, pickle.loads(pickle.dumps(fitted))):
        assert copy.produce(inputs=shops).value.metadata.to_internal_simple_structure() == expected


def test_produce_raises_before_fit(d3m, shops):
    unfitted = pickle.loads(pickle.dumps(d3m.create_primitive(PROFILER)))
    with pytest.raises(exceptions.PrimitiveNotFittedError):
        unfitted.produce(inputs=shops)
    with pytest.raises(exceptions.InvalidStateError):
        unfitted.fit()


@pytest.mark.parametrize(
    ("hyperparams", "names", "typed"),
    [
        ({"use_columns": (2,)}, "iab", "--+"),
        ({"exclude_columns": (2,)}, "iab", "++-"),
        ({"return_result": "append"}, "iabab", "+--++"),
        ({"return_result": "append", "replace_index_columns": False}, "iabiab", "---+++"),
        ({"return_result": "new", "use_columns": (2,)}, "ib", "-+"),
        ({"return_result": "new", "use_columns": (2,), "add_index_columns": False}, "b", "+"),
    ],
)
def test_return_result_arranges_columns(d3m, hyperparams, names, typed):
    cells = {"i": list(map(str, range(60))), "a": AGES, "b": AGES[::-1]}
    outputs = d3m.profile_frame(
        d3m.build_frame(cells, i=[st.UNKNOWN, st.PRIMARY_KEY]), **hyperparams
    )
    assert "".join(outputs.columns) == names
    assert outputs.T.values.tolist() == [cells[name] for name in names]
    assert "".join("+-"["UnknownType" in types] for types in list_all_types(d3m, outputs)) == typed
    outputs.metadata.check(outputs)


def test_detect_semantic_types_limits_output(d3m, shops):
    typed = d3m.profile_frame(shops, detect_semantic_types=(st.FLOAT,))
    assert d3m.get_types(typed, "staff") == d3m.get_types(typed, "area") == {"Float"}
    assert d3m.get_types(typed, "opened") == {"UnknownType"}


def test_labels_and_unknown_type_are_optional(d3m, shops):
    assert "City" not in d3m.get_types(
        d3m.profile_frame(shops, multi_label_classification=False), "city"
    )
    assert "UnknownType" in d3m.get_types(
        d3m.profile_frame(shops, remove_unknown_type=False), "city"
    )


def test_overrides_set_column_labels(d3m, shops):
    typed = d3m.profile_frame(shops, overrides=("staff=postal_code,categorical",))
    assert d3m.get_types(typed, "staff") == {
        "postalCode",
        "indirect",
        "CategoricalData",
        "Attribute",
    }
    for setting, cause in (("staf=int", "did you mean 'staff'"), ("staff", "not COLUMN=LABEL")):
        with pytest.raises(SimonError, match=cause):
            d3m.profile_frame(shops, overrides=(setting,))


def test_statistical_classification_decides_ordinal(d3m):
    frame = d3m.build_frame({"weight": ["61.5", "72.25", "80.75"] * 20})
    typed = d3m.profile_frame(frame, statistical_classification=True)
    assert d3m.get_types(typed, 0) == {"Float", "OrdinalData", "Attribute"}


def test_max_rows_does_not_limit_lossless_check(d3m):
    frame = d3m.build_frame({"age": [AGES[0], "2.5", *AGES * 5]})
    assert "Float" in d3m.get_types(d3m.profile_frame(frame, max_rows=50), "age")


def test_model_loads_from_directory(d3m, shops, tmp_path):
    with pytest.raises(SimonError, match="not a model"):
        d3m.profile_frame(shops, model=str(tmp_path))
    ColumnClassifier.load().save(tmp_path)
    assert "Integer" in d3m.get_types(d3m.profile_frame(shops, model=str(tmp_path)), "staff")


@pytest.mark.parametrize("path", [PROFILER, TRANSFORMER])
def test_metafeatures_have_one_row_per_column(d3m, shops, path):
    features = d3m.create_primitive(path).produce_metafeatures(inputs=shops).value
    assert list(features["column"]) == list(shops.columns)
    staff = features.iloc[list(shops.columns).index("staff")]
    assert (list(staff["semantic types"]), staff["type"]) == (["int"], "integer")
    assert 0.5 < staff["probabilities"][0] <= 1


@pytest.mark.parametrize(
    "cells",
    [{"a": []}, {"a": ["1"]}, {"a": ["", ""]}, {"a": [1, "x", None, 2.5]}, {"a": [1.5, 2.5]}, {}],
)
def test_profiler_accepts_degenerate_frames(d3m, cells):
    frame = container.DataFrame(cells)
    typed = d3m.fit_profiler(frame).produce(inputs=frame.copy()).value
    assert typed.equals(frame)
    assert all("Attribute" in types for types in list_all_types(d3m, typed))


def test_duplicate_names_keep_separate_types(d3m, shops):
    twins = shops.select_columns([3, 5])
    for column_index in (0, 1):
        twins.metadata = twins.metadata.update_column(column_index, {"name": "x"})
    typed = d3m.fit_profiler(twins).produce(inputs=twins.copy()).value
    assert ["DateTime" in types for types in list_all_types(d3m, typed)] == [True, False]


def test_duplicate_names_match_in_order(d3m, shops):
    def select_duplicates(positions):
        frame = shops.select_columns(positions)
        for column_index in (len(positions) - 2, len(positions) - 1):
            frame.metadata = frame.metadata.update_column(column_index, {"name": "x"})
        return frame

    typed = (
        d3m.fit_profiler(select_duplicates([3, 5]))
        .produce(inputs=select_duplicates([0, 3, 5]))
        .value
    )
    assert ["DateTime" in types for types in list_all_types(d3m, typed)] == [False, True, False]


def test_override_of_excluded_column_is_ignored(d3m):
    frame = d3m.build_frame({"zip": ["60614"], "age": ["31"]})
    typed = d3m.profile_frame(frame, overrides=("zip=postal_code",), exclude_columns=(0,))
    assert d3m.get_types(typed, "zip") == {"UnknownType"}


def test_produce_lists_cells_that_common_parser_would_misread(d3m):
    dates = [f"03/{day:02}/2021" for day in range(1, 29)]
    profiler = d3m.fit_profiler(d3m.build_frame({"age": AGES[:28], "date": dates}))
    inputs = d3m.build_frame({"age": ["2.5", "forty"], "date": ["23/04/2021", "03/04/2021"]})
    typed = profiler.produce(inputs=inputs).value
    listed = [
        json.loads(typed.metadata.query_column(index)["simon_invalid_cells"]) for index in (0, 1)
    ]
    assert listed == [[{"row": 2, "cell": "forty"}], [{"row": 1, "cell": "23/04/2021"}]]
    assert d3m.parse_frame(typed, "Common")["age"][0] == 2.5


@pytest.mark.parametrize(
    ("label", "codes"),
    [
        ("identifier", [f"ST-{number:03}" for number in range(30)]),
        ("postal_code", [f"0{2100 + number}" for number in range(30)]),
        ("categorical,int", [*map(str, range(29)), "X"]),
        ("categorical,int", [f"{number:03}" for number in range(30)]),
    ],
)
def test_repeating_codes_are_categorical(d3m, label, codes):
    typed = d3m.profile_frame(d3m.build_frame({"a": codes * 4}), overrides=(f"a={label}",))
    assert d3m.get_types(typed, "a") >= {"CategoricalData", "Attribute"}
    for parser in ("Common", "Simon"):
        values = d3m.parse_frame(typed, parser)["a"]
        assert (values.dtype.kind in "iu", values.nunique()) == (True, 30)


def test_repeating_documents_stay_text(d3m):
    documents = [f"The parcel arrived {days} days late and the box was open." for days in range(30)]
    typed = d3m.profile_frame(d3m.build_frame({"a": documents * 2}), overrides=("a=text",))
    assert "Text" in d3m.get_types(typed, "a")


def test_personal_columns_get_semantic_type_and_no_cells_in_metadata(d3m):
    cells = {
        "email": [f"user{number}@example.org" for number in range(60)],
        "rank": ["low", "medium", "high"] * 20,
    }
    overrides = ("rank=person_name,ordinal",)
    typed = d3m.profile_frame(d3m.build_frame(cells), overrides=overrides)
    for frame in (typed, d3m.parse_frame(typed)):
        text = json.dumps(frame.metadata.to_json_structure())
        assert text.count("urn:simon:personal_data:direct") == 2
        assert "example.org" not in text
        assert "medium" not in text


@pytest.mark.parametrize(
    ("name", "expected"), [("account_number", "Text"), ("order_id", "Integer")]
)
def test_profiler_types_a_key_of_account_numbers_as_text(d3m, name, expected):
    cells = [str(12_345_678 + 1_013 * index) for index in range(30)]
    frame = d3m.build_frame({name: cells}, **{name: [st.PRIMARY_KEY, st.UNKNOWN]})
    assert expected in d3m.get_types(d3m.profile_frame(frame), name)
