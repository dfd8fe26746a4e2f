from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simon.parsing import ordinals
from simon.parsing.ordinals import infer_category_order, list_scale_words

ORDERS = [
    "-2|-0.5|1|1.125|2|10|1e3",
    "0,5|1,25|10",
    "<18|18-24|25-64|65+",
    "under 5|5 to 9|10 to 14|85 and over",
    "Less than $10,000|$10,000 to $19,999|$100,000 or more",
    "menos de 500 €|500 - 999 €|1.000 - 1.999 €|más de 2.000 €",
    "bis 17 Jahre|18 bis 29 Jahre|ab 30 Jahren",
    "<5k|5-20k|20k-1M|>1M",
    "-10 to -5|-5 to 0|0 to 5",
    "(-inf,0]|(0,10]|(10,100]|(100,200]",
    "age_5_9|age_10_14|age_15_plus",
    "None|1|2|3 or more",
    "1 star|2 stars|10 stars",
    "2 weeks|less than 6 months|6 months to 1 year|1-2 years|over 10 years",
    "1 - poor|2 - fair|10 - superb",
    "1 = hate it|2|3|4|5 = love it",
    "1 awful|2 so so|3 lovely",
    "meh (1)|fine (2)|wow (3)",
    "a) none|b) a handful|c) loads",
    "stage 1|stage 2a|stage 2b|stage 3",
    "level-1|level-2|level-10",
    "Stage I|Stage IV|Stage IX",
    "1st|2nd|3rd|11th",
    "Q4 2019|Q1 2020|Q2 2020",
    "Jan|March|Sept.|December",
    "enero|abril|agosto",
    "Mo|Di|Mi|So",
    "segunda-feira|quarta-feira|sábado",
    "STRONGLY_DISAGREE| Disagree |neutral|strongly-agree",
    "VeryLow|Low|High",
    "tres faible|Moyen|ÉLEVÉ",
    "low spend|medium spend|high spend",
    "XS|S|M|L|XL",
    "B-|B|B+|A-|A",
    "никогда|иногда|всегда",
    "1 Strongly Disagree|2 - Disagree|3 - Unsure of it|4 - Agree|5 Strongly Agree",
    "very unmotivated|somewhat unmotivated|neutral|somewhat motivated|very motivated",
    "not at all proud|not very proud|fairly proud|extremely proud",
    "muy incómodo|incómodo|cómodo|muy cómodo",
    "I|I/II|II|II/III|III",
    "Less than high school|Graduated high school|Bachelor's degree holder|Completed a PhD",
    "Small towns|Medium-sized towns|Large cities",
    "never|once|twice|three or more times",
    "Within a year|2-3 years|over 5 years",
    "少于15人|15-50人|150-500人|2000人以上",
    "6个月以下|1-3年|10年以上",
    "5000元以下|5000-8000元|1-2万元|10万元以上",
    "19歳以下|20～29歳|80歳以上",
    "低楼层|中楼层|高楼层",
    "18-24 yrs|25-44 yrs|65 years and over",
    "Under 1 year old|Ages 1-4|Ages 18-64|Ages 65 and older",
    "2_11-20|3_21-50|4_51+",
    "2014 - 15|2015 - 16",
    "大专|本科|硕士",
    "나쁨|보통|매우 좋음",
]


@pytest.mark.parametrize("joined_levels", ORDERS)
def test_infer_category_order_sorts_levels_from_low_to_high(joined_levels):
    levels = tuple(joined_levels.split("|"))
    assert infer_category_order(levels[::-1]) == infer_category_order(sorted(levels)) == levels


@pytest.mark.parametrize(
    "joined_levels",
    [
        "red|green|blue",
        "low",
        "low|LOW",
        "low|high|purple|tuesday",
        "500 g|2 kg|1 ton",
        "500m|1km|20km",
        "<1/month|1-3/month|1/week",
        "11 am|12 pm|1 pm",
        "12 Oak Road|7 Elm Street",
        "not high at night|never low|medium wave",
        "low fat|low salt|high fibre",
        "1992, March|1990, July|1991, September",
        "A1|A2|B1",  # Ascending as language levels, descending as credit ratings.
    ],
)
def test_infer_category_order_returns_none_for_unknown_order(joined_levels):
    assert infer_category_order(joined_levels.split("|")) is None


def test_infer_category_order_omits_non_answers_and_one_unranked_level():
    assert infer_category_order(["High", "Don't know", "Low", "Other"]) == ("Low", "High")
    assert infer_category_order(["L", "S", "one size", "M", "XL"]) == ("S", "M", "L", "XL")


def test_infer_category_order_keeps_spellings_of_a_level_adjacent():
    assert infer_category_order(["low", "High", "Low", "high"]) == ("Low", "low", "High", "high")


def test_infer_category_order_recognizes_every_listed_scale():
    lines = Path(ordinals.__file__).with_name("scales.tsv").read_text(encoding="utf-8").splitlines()
    words = set(list_scale_words())
    for line in lines:
        levels = [level.split("|") for level in line.split("\t")]
        assert words.issuperset(word for level in levels for word in level)
        for synonym_index in (0, -1):
            scale = tuple(level[synonym_index] for level in levels)
            assert infer_category_order(sorted(scale)) == scale


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text("0123 -+<.,()$kaQ٣²", max_size=7) | st.text(max_size=4), unique=True))
def test_infer_category_order_returns_a_subset_independent_of_input_order(levels):
    result = infer_category_order(levels)
    assert result == infer_category_order(levels[::-1])
    assert result is None or (set(result) <= set(levels) and len(set(result)) == len(result) > 1)
