import pytest
from simon.columns.keys import names


def parse(column, table, columns=()):
    (table_name,) = names.parse_table_names([table], [columns])
    return names.parse_column_name(column, table_name), table_name


@pytest.mark.parametrize(
    ("column", "table", "minimum"),
    [
        ("CategoryID", "categories", 0.95),
        ("idcliente", "clientes", 0.95),
        ("KundeNr", "tbl_Kunden", 0.95),
        ("person_fk", "people", 0.95),
        ("productLine", "productlines", 0.95),
        ("id_país", "shop.paises", 0.95),
        ("billing_address_id", "addresses", names.QUALIFIED),
        ("DEPTNO", "departments", names.ABBREVIATED),
        ("custkey", "dim_customer", names.ABBREVIATED),
        ("ship_via", "shippers", names.ABBREVIATED),
        ("po_id", "purchase_orders", names.PARTIAL),
    ],
)
def test_compare_stems_matches_naming_styles_that_the_index_also_finds(column, table, minimum):
    column_name, table_name = parse(column, "other")[0], parse("", table)[1]
    assert names.compare_stems(column_name.stems, table_name.entity) >= minimum - 1e-9
    terms = set().union(*map(names.list_index_terms, column_name.stems))
    assert terms & names.list_index_terms(table_name.entity)


@pytest.mark.parametrize(("column", "table"), [("shelf_id", "authors"), ("id", "ideas")])
def test_compare_stems_is_zero_for_unrelated_names(column, table):
    assert names.compare_stems(parse(column, "other")[0].stems, (table,)) == 0


def test_parse_column_name_removes_the_prefix_of_its_table():
    column, _ = parse("o_custkey", "orders", ["o_orderkey", "o_custkey", "o_total"])
    assert column.stems[0] == ("cust",)


@pytest.mark.parametrize("column", ["order_count", "num_orders", "NumberOfUsers", "units_on_order"])
def test_parse_column_name_recognizes_quantities(column):
    assert parse(column, "other")[0].is_quantity
