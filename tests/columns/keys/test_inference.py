import runpy
from pathlib import Path

import pyarrow as pa
import pytest
import simon
from simon.columns.keys import foreign, samples
from simon.columns.keys.inference import AnnotatedTable, infer_keys
from simon.columns.profiling import distinct
from simon.tables.databases.constraints import ForeignKey, TableConstraints
from simon.tables.rows import open_source

GENERATOR = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "key_schemas.py"))
SCHEMAS = GENERATOR["read_schemas"]()
LONG = 5 * samples.SAMPLE_ROWS


def infer(declared=None, **tables):
    sources = {name: open_source(table) for name, table in tables.items()}
    annotated = {
        name: AnnotatedTable(
            source, simon.annotate(source), (declared or {}).get(name, TableConstraints())
        )
        for name, source in sources.items()
    }
    return {name: keys.constraints for name, keys in infer_keys(annotated).items()}


def list_references(constraints):
    return {(key.columns[0], key.table, key.references[0]) for key in constraints.foreign_keys}


@pytest.mark.parametrize("name", SCHEMAS)
def test_infer_keys_finds_the_keys_of_synthetic_schemas(name):
    database = GENERATOR["generate_database"](SCHEMAS[name], seed=7)
    inferred = infer(**{name: table.columns for name, table in database.items()})
    wrong = [n for n in database if list(inferred[n].primary_key) != database[n].primary_key]
    expected = {(n, *key) for n in database for key in database[n].foreign_keys}
    found = {(n, *key) for n in database for key in list_references(inferred[n])}
    assert len(wrong) <= 1
    assert found <= expected
    assert len(expected - found) <= 1


def test_infer_keys_ignores_small_integers_that_a_key_holds_by_chance():
    inferred = infer(
        users={"id": range(1, 101)},
        regions={"id": range(1, 6)},
        reviews={
            "id": range(1, 51),
            "rating": [1, 2, 3, 4, 5] * 10,
            "status_id": [1, 2, 3, 4, 5] * 10,
            "user_count": [*range(1, 26)] * 2,
        },
    )
    assert [constraints.foreign_keys for constraints in inferred.values()] == [(), (), ()]


def test_infer_keys_follows_values_where_names_say_nothing():
    keys = [number * 37 + 1000 for number in range(200)]
    inferred = infer(t1={"c1": keys}, t2={"c1": range(300), "c2": keys[:100] * 3})
    assert list_references(inferred["t2"]) == {("c2", "t1", "c1")}
    assert inferred["t1"] == TableConstraints(("c1",), (), ("c1",))


def test_infer_keys_matches_integers_however_they_are_stored():
    cells = ["1.0", "2.0", "", "3.0", "NULL", " 2.0"] * 5
    inferred = infer(teams={"id": [1, 2, 3]}, players={"id": range(30), "team_id": cells})
    assert inferred["players"] == TableConstraints(
        ("id",), (ForeignKey(("team_id",), "teams", ("id",)),), ("id",)
    )


def test_infer_keys_accepts_a_text_key_that_is_named_like_a_quantity():
    inferred = infer(
        sizes={"size": ["XS", "XL"]}, shirts={"id": range(6), "size": ["XS", "XL"] * 3}
    )
    assert list_references(inferred["shirts"]) == {("size", "sizes", "size")}


def test_infer_keys_links_a_table_of_details_to_its_owner():
    ids = {"customer_id": range(1, 21)}
    inferred = infer(customer_info=ids, customers=ids)
    assert list_references(inferred["customer_info"]) == {
        ("customer_id", "customers", "customer_id")
    }
    assert not inferred["customers"].foreign_keys


def test_infer_keys_tells_upper_from_lower_case():
    assert infer(links={"id": ["aB", "Ab", "ab"], "n": [1, 1, 2]})["links"].primary_key == ("id",)


def test_infer_keys_checks_uniqueness_in_rows_outside_the_sample():
    ids = [*range(LONG)]
    ids[100] = ids[101]
    pairs = {"order_id": [n // 2 for n in range(LONG)], "line": [1, 2] * (LONG // 2)}
    assert infer(lines=pairs)["lines"].primary_key == ("order_id", "line")
    pairs["line"][101] = 1
    inferred = infer(events={"id": ids}, lines=pairs)
    assert [constraints.primary_key for constraints in inferred.values()] == [(), ()]


@pytest.mark.parametrize("max_hashes", [2**24, 2**12])
def test_infer_keys_counts_every_orphan(monkeypatch, max_hashes):
    monkeypatch.setattr(distinct, "MAX_IN_MEMORY_HASHES", max_hashes)
    references = [n * 7 % LONG for n in range(LONG // 2)] * 2
    references[100:103] = [LONG + 5] * 3
    inferred = infer(users={"id": range(LONG)}, posts={"id": range(LONG), "user_id": references})
    assert inferred["posts"].foreign_keys == (ForeignKey(("user_id",), "users", ("id",), 3),)


def test_infer_keys_prefers_declared_constraints():
    declared = TableConstraints(("code",), (ForeignKey(("user_id",), "teams", ("id",)),))
    posts = {"id": [1, 2, 3], "code": [*"abc"], "user_id": [1, 2, 2], "team_id": [1, 1, 2]}
    inferred = infer({"posts": declared}, users={"id": [1, 2]}, teams={"id": [1, 2]}, posts=posts)
    assert inferred["posts"].primary_key == ("code",)
    assert list_references(inferred["posts"]) == {
        ("user_id", "teams", "id"),
        ("team_id", "teams", "id"),
    }


def test_infer_keys_counts_orphans_for_each_declared_key_of_one_column():
    keys = tuple(ForeignKey(("n",), table, ("n",)) for table in "abc")
    parents = {"a": {"id": [1, 2], "n": [5, 6]}, "b": {"id": [1, 2], "n": [6, 7]}}
    inferred = infer({"t": TableConstraints((), keys)}, t={"n": [5, 5, 6, 7]}, **parents)
    assert [key.orphan_count for key in inferred["t"].foreign_keys] == [1, 2, 0]


def test_infer_keys_gives_two_tables_with_equal_keys_one_direction():
    keys = [f"K{number:04}" for number in range(50)]
    inferred = infer(a={"sku": keys, "x": keys}, b={"sku": keys})
    assert list_references(inferred["b"]) == {("sku", "a", "sku")}
    assert "sku" not in {key.columns[0] for key in inferred["a"].foreign_keys}


def test_infer_keys_skips_columns_that_a_key_cannot_name():
    table = pa.table([[1, 2], [3, 4], [5, 6]], names=["id", "id", ""])
    assert infer(t=table, empty={}) == {"t": TableConstraints(), "empty": TableConstraints()}


def test_infer_keys_compares_a_bounded_number_of_pairs_for_each_column(monkeypatch):
    pairs, compare = [], foreign.compare_names
    monkeypatch.setattr(
        foreign, "compare_names", lambda *pair: pairs.append(pair) or compare(*pair)
    )
    tables = {}
    for copy in range(60):
        tables[f"users_{copy}"] = {"id": range(1, 9)}
        tables[f"posts_{copy}"] = {"id": range(1, 17), "user_id": [*range(1, 9)] * 2}
    inferred = infer(**tables)
    assert len(pairs) < 25 * 180
    for copy in range(60):
        assert list_references(inferred[f"posts_{copy}"]) == {("user_id", f"users_{copy}", "id")}
