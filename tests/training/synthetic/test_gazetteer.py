import pytest
from simon.columns.labels.registry import BUILTIN_LABELS

pytest.importorskip("faker")

from simon.training.synthetic import generate
from simon.training.synthetic.gazetteer import build_word_lists

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def word_lists():
    return build_word_lists()


@pytest.mark.parametrize(
    ("key", "examples"),
    [
        ("country", ["germany", "allemagne", "россия", "usa"]),
        ("country_code", ["na", "deu"]),
        ("state", ["ohio", "bayern", "bavaria", "sao paulo"]),
        ("state_code", ["tx", "nsw"]),
        ("city", ["munich", "münchen", "москва"]),
        ("county", ["cook county", "cook", "gironde"]),
        ("us_zip", ["02134"]),
        ("given_name", ["maria"]),
        ("family_name", ["smith"]),
        ("currency_code", ["eur"]),
        ("language", ["french", "deutsch", "pt"]),
        ("month", ["enero", "fevrier", "oct"]),
        ("weekday", ["montag", "tue"]),
    ],
)
def test_word_lists_hold_local_spellings_in_lower_case(word_lists, key, examples):
    assert set(examples) <= set(word_lists[key])


def test_word_lists_stay_small_enough_to_ship(word_lists):
    assert sum(map(len, word_lists.values())) < 185_000


def test_some_city_columns_are_mostly_absent_from_the_word_list(word_lists):
    known = set(word_lists["city"])
    fractions = [
        sum(cell.lower() in known for cell in column.cells) / len(column.cells)
        for column in generate([BUILTIN_LABELS["city"]], 80, seed=0)
        if "" not in column.cells
    ]
    assert min(fractions) < 0.3
    assert max(fractions) > 0.9
