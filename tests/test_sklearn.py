import pickle

import numpy as np
import pandas as pd
import pytest
import simon
from simon.sklearn import Caster, ColumnSelector
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import check_estimator

TRAIN = pd.DataFrame(
    {
        "price": ["$1,200.50", "$8.25", "", "$19.99"] * 10,
        "colour": ["red", "blue", "green", "red"] * 10,
        "email": [f"user{number}@example.org" for number in range(40)],
    }
)


def test_column_selector_selects_by_label_or_type():
    assert ColumnSelector("money", "email")(TRAIN) == ["price", "email"]
    assert ColumnSelector(exclude="email")(TRAIN) == ["price", "colour"]
    assert ColumnSelector(types="real")(TRAIN.to_numpy()) == [0]
    with pytest.raises(simon.SimonError, match="'mony' is not one of the labels"):
        ColumnSelector("mony")(TRAIN)


def test_pipeline_fits_raw_cells_and_can_be_pickled():
    columns = make_column_transformer(
        (SimpleImputer(), ColumnSelector("float")),
        (OneHotEncoder(handle_unknown="ignore"), ColumnSelector("categorical")),
    )
    is_red = TRAIN["colour"] == "red"
    pipeline = make_pipeline(Caster(), columns, LogisticRegression()).fit(TRAIN, is_red)
    assert pickle.loads(pickle.dumps(pipeline)).score(TRAIN[:4], is_red[:4]) == 1


def test_caster_transform_uses_fitted_types_and_categories():
    caster = Caster().fit(TRAIN)
    typed = caster.transform(pd.DataFrame({"price": ["3"], "colour": ["amber"], "email": [""]}))
    assert typed["price"].dtype == np.float64
    assert list(typed["colour"].cat.categories) == ["blue", "green", "red", "amber"]
    with pytest.raises(simon.CastError, match="'price', row 1"):
        caster.transform(TRAIN.assign(price="free"))
    with pytest.raises(simon.SimonError, match="'email' stands where"):
        caster.transform(TRAIN[["email", "colour", "price"]])


@pytest.mark.skipif(not hasattr(Caster, "set_output"), reason="needs scikit-learn 1.2")
@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_caster_set_output_selects_frame_library(library):
    frame_library = pytest.importorskip(library)
    typed = Caster().set_output(transform=library).fit_transform(TRAIN)
    assert isinstance(typed, frame_library.DataFrame)
    assert typed["price"][0] == 1200.5


@pytest.mark.filterwarnings("ignore")
def test_caster_passes_estimator_checks():
    check_estimator(Caster())


@pytest.mark.parametrize("convert", [dict, pd.DataFrame, lambda x: pd.DataFrame(x).to_numpy()])
def test_caster_set_output_gives_numeric_dtypes(convert):
    if not hasattr(Caster, "set_output"):
        pytest.skip("needs scikit-learn 1.2")
    table = {"price": ["$8.25", "", "$19.99"] * 9, "color": ["red", "blue", "red"] * 9}
    typed = Caster().set_output(transform="pandas").fit_transform(convert(table))
    assert list(map(str, typed.dtypes)) == ["float64", "category"]


@pytest.mark.slow
def test_caster_before_table_vectorizer_learns_from_formatted_numbers():
    skrub = pytest.importorskip("skrub")
    random = np.random.default_rng(0)
    prices, weights = random.uniform(5, 5000, 300), random.uniform(1, 90, 300)
    frame = pd.DataFrame(
        {
            "price": [f"${price:,.2f}" for price in prices],
            "weight": [f"{weight:.1f}".replace(".", ",") for weight in weights],
            "zip": random.choice(["02134", "10019", "98052"], 300),
        }
    )
    target = prices + 50 * weights
    caster = Caster(overrides={"zip": "categorical"})
    pipeline = make_pipeline(caster, skrub.TableVectorizer(), LinearRegression())
    assert pipeline.fit(frame[:200], target[:200]).score(frame[200:], target[200:]) > 0.999
    assert "zip_02134" in pipeline[:2].transform(frame[200:])
    baseline = make_pipeline(skrub.TableVectorizer(), LinearRegression())
    assert baseline.fit(frame[:200], target[:200]).score(frame[200:], target[200:]) < 0.9
