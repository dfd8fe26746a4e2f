import numpy as np
import pytest
import simon


def make_table(seed):
    random = np.random.RandomState(seed)
    row_count = random.randint(5, 600)
    return {
        "weight": random.normal(70, 9, row_count),
        "paid": random.choice(["yes", "no"], row_count).tolist(),
        "price": ["1.250"] * row_count,
        "rate": [f"{index}{'.,'[seed % 2]}5" for index in range(row_count)],
    }


def test_annotate_many_gives_the_answers_of_single_calls():
    tables = [*map(make_table, range(12)), {}]
    for shared, single in zip(simon.annotate_many(iter(tables)), map(simon.annotate, tables)):
        assert (shared.rows, len(shared)) == (single.rows, len(single))
        for actual, expected in zip(shared, single):
            assert actual.scores == pytest.approx(expected.scores, abs=0.002)
            assert (actual.type, actual.to_format()) == (expected.type, expected.to_format())


def test_annotate_many_yields_the_tables_before_an_unreadable_one(tmp_path):
    results = simon.annotate_many([make_table(0), tmp_path / "absent.csv", make_table(1)])
    assert len(next(results)) == 4
    with pytest.raises(simon.SimonError, match=r"absent\.csv"):
        next(results)
