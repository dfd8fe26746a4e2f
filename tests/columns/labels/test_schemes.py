import random

import pyarrow as pa
import pytest
import simon
from simon._utils.arrow import TEXT
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.columns.labels.schemes import select_scheme
from simon.parsing.declarations import load_checksum
from stdnum import luhn


def match_cells(label, cells):
    return BUILTIN_LABELS[label].match_values(pa.array([cell.lower() for cell in cells], TEXT))


@pytest.mark.parametrize(
    ("label", "valid", "invalid"),
    [
        ("iban", "GB82 WEST 1234 5698 7654 32", "GB83 WEST 1234 5698 7654 32"),
        ("credit_card", "4111-1111-1111-1111", "4111-1111-1111-1112"),
        ("credit_card", "**** **** **** 1111", "**** **** **** ****"),
        ("isin", "US0378331005", "US0378331006"),
        ("gtin", "36000291452", "36000291453"),
        ("isbn", "0-306-40615-2", "0-306-40615-3"),
        ("vin", "1M8GDM9AXKP042788", "1M8GDM9A1KP042788"),
        ("imei", "49-015420-323751-8", "49-015420-323751-9"),
        ("national_id", "12345678Z", "12345678A"),
        ("national_id", "***.425.345-**", "***.***.***-A*"),
        ("national_id", "131052-308T", "131052-308U"),
        ("tax_id", "DE 136 695 976", "DE 136 695 977"),
        ("bic", "DEUT DE FF", "DEUT 12 FF"),
    ],
)
def test_match_values_accepts_real_spellings_and_rejects_wrong_check_digits(label, valid, invalid):
    assert match_cells(label, [valid, valid, invalid]).tolist() == [True, True, False]


@pytest.mark.parametrize("label", ["national_id", "tax_id", "credit_card", "gtin", "isbn", "imei"])
@pytest.mark.parametrize("length", [10, 11, 12, 13, 14, 15, 16])
def test_match_values_rejects_random_digits(label, length):
    rng = random.Random(length)
    cells = [str(rng.randrange(10 ** (length - 1), 10**length)) for _ in range(100)]
    assert match_cells(label, cells).mean() < 0.3


def test_match_values_needs_one_scheme_for_the_whole_column():
    schemes = [scheme for scheme in BUILTIN_LABELS["national_id"].schemes if scheme.checksum]
    candidates = map(str, random.Random(0).sample(range(10**10, 10**11), 400))
    cells = [cell for cell in candidates if select_scheme(schemes, [cell])]
    assert len(cells) > 50
    assert match_cells("national_id", cells).mean() < 0.8


def test_every_scheme_names_a_stdnum_format():
    names = {scheme.checksum for spec in BUILTIN_LABELS.values() for scheme in spec.schemes}
    assert not any(load_checksum(name)("") for name in names if isinstance(name, str))


def test_annotate_lists_a_wrong_check_digit_as_a_mismatch():
    payloads = [str(400000000000000 + 7919 * index) for index in range(30)]
    cells = [payload + luhn.calc_check_digit(payload) for payload in payloads]
    table = {"a": [*cells, "4111111111111112"]}
    column = simon.annotate(table, overrides={"a": "credit_card"})["a"]
    assert (column.type, column.misfit_count) == ("string", 0)
    assert [mismatch.row for mismatch in column.mismatches] == [31]
