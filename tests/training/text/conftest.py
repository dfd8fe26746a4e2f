import random

import pytest


@pytest.fixture(scope="session")
def posts():
    """Short texts, and whether each is about sport or food."""
    rng = random.Random(0)
    words = {"sport": ["match", "goal", "coach"], "food": ["recipe", "oven", "flavour"]}
    labels = ["sport", "food"] * 30
    return [" ".join(rng.choices(words[label], k=5)) + ". The end." for label in labels], labels
