"""Small synthetic problems, with no column types, for the example pipelines to run on."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from simon.d3m.problems import MAIN_TABLE, write_problem

_ROW_COUNT = 200
_CITIES = ("Boston", "Chicago", "Denver", "Houston", "Portland", "Seattle")


def build_shop_table() -> pd.DataFrame:
    """Shops whose `sales`, and so their `outcome`, follow from their staff, area and rent."""
    random = np.random.RandomState(0)
    staff, area = random.randint(2, 60, _ROW_COUNT), random.uniform(40, 900, _ROW_COUNT)
    rent = random.uniform(800, 9000, _ROW_COUNT)
    sales = 5 * staff + area / 3 + rent / 40 + random.normal(0, 5, _ROW_COUNT)
    return pd.DataFrame(
        {
            "d3mIndex": range(_ROW_COUNT),
            "shop_id": [
                f"SH-{number}" for number in 10000 + random.permutation(90000)[:_ROW_COUNT]
            ],
            "city": random.choice(_CITIES, _ROW_COUNT),
            "opened": np.datetime64("2005-01-01") + random.randint(0, 6000, _ROW_COUNT),
            "open_sundays": random.choice(["yes", "no"], _ROW_COUNT),
            "staff": staff,
            "area": np.where(random.rand(_ROW_COUNT) < 0.03, "n/a", area.round(1)),
            "rent": [f"${amount:,.2f}" for amount in rent],
            "sales": sales.round(2),
            "outcome": np.where(sales > np.median(sales), "thriving", "struggling"),
        }
    )


def write_shop_outcomes(directory: Path) -> None:
    tables = {MAIN_TABLE: build_shop_table().drop(columns="sales")}
    write_problem(directory, tables, "outcome", "classification", {"metric": "accuracy"})


def write_related_shops(directory: Path) -> None:
    """Three tables with no declared key. A shop's `outcome` follows from its chain's region."""
    random = np.random.RandomState(0)
    regions = pd.DataFrame({"id": range(1, 13), "growth": random.normal(0, 3, 12).round(2)})
    chains = pd.DataFrame(
        {
            "id": range(1, 151),
            "region_id": random.randint(1, 13, 150),
            "parent_id": ["", *random.randint(1, 151, 149)],
        }
    )
    chain_rows = random.randint(0, 150, _ROW_COUNT)
    growth = regions["growth"].to_numpy()[chains["region_id"].to_numpy()[chain_rows] - 1]
    shops = build_shop_table()[["d3mIndex", "staff"]].assign(
        chain_id=chain_rows + 1,
        outcome=np.where(growth > np.median(growth), "thriving", "struggling"),
    )
    tables = {MAIN_TABLE: shops, "chains": chains, "regions": regions}
    write_problem(directory, tables, "outcome", "classification", {"metric": "accuracy"})


def write_labelled_shops(directory: Path) -> None:
    """The shops with three columns of product codes, which the table `labels` labels."""
    random = np.random.RandomState(0)
    codes = {
        name: [
            f"{random.choice(list('KMPT'))}X/{random.randint(1000, 9999)}-EU"
            for _ in range(_ROW_COUNT)
        ]
        for name in ("best_seller", "most_returned", "newest")
    }
    tables = {
        MAIN_TABLE: build_shop_table().drop(columns="sales").assign(**codes),
        "labels": pd.DataFrame({"column": list(codes), "label": "product_code"}),
    }
    write_problem(directory, tables, "outcome", "classification", {"metric": "accuracy"})


def write_shop_sales(directory: Path) -> None:
    tables = {MAIN_TABLE: build_shop_table().drop(columns="outcome")}
    write_problem(directory, tables, "sales", "regression", {"metric": "rSquared"})


def write_shop_reviews(directory: Path, metric: str = "accuracy") -> None:
    """Reviews in which a few of the words tell what they are about."""
    random = np.random.RandomState(0)
    filler_words = ["the", "was", "very", "we", "our", "and"]
    filler_words += ["a", "bit", "again", "today", "shop", "really"]
    topics = {
        "delivery": ["parcel", "courier", "late", "arrived", "tracking"],
        "price": ["cheap", "expensive", "discount", "bargain", "refund"],
        "staff": ["friendly", "rude", "helpful", "cashier", "manager"],
    }
    subjects = random.choice(list(topics), _ROW_COUNT)
    reviews = [" ".join(random.choice(filler_words + topics[subject], 15)) for subject in subjects]
    table = pd.DataFrame({"d3mIndex": range(_ROW_COUNT), "review": reviews, "subject": subjects})
    write_problem(directory, {MAIN_TABLE: table}, "subject", "classification", {"metric": metric})
