import json
import random

import pytest

WORDS = {
    "sport": ["match", "goal", "coach", "league", "striker"],
    "tennis": ["racket", "serve", "volley", "baseline", "tiebreak"],
    "food": ["recipe", "oven", "flavour", "kitchen", "dinner"],
    "bread": ["yeast", "dough", "crust", "loaf", "sourdough"],
}
FILLER = ["the", "a", "of", "today", "new", "about", "with", "über"]


@pytest.fixture(scope="session")
def make_documents():
    """Documents with a title and a body, and their labels, which cycle through `choices`."""

    def make(choices, count=60, seed=0):
        rng = random.Random(seed)
        labels = [choices[number % len(choices)] for number in range(count)]
        documents = []
        for entry in labels:
            words = [word for label in entry for word in rng.choices(WORDS[label], k=4)]
            words += rng.choices(FILLER, k=6)
            rng.shuffle(words)
            documents.append({"title": " ".join(words[:2]), "body": " ".join(words[2:])})
        return documents, labels

    return make


@pytest.fixture
def write(tmp_path):
    """Writes text, or records as JSON Lines, and gives the path."""

    def write_file(name, content):
        if not isinstance(content, str):
            content = "".join(json.dumps(record) + "\n" for record in content)
        (tmp_path / name).write_bytes(content.encode())
        return str(tmp_path / name)

    return write_file
