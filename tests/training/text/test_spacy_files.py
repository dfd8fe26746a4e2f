import json

import numpy as np
import pytest
from simon import SimonError
from simon.training.text.vectors import read_pretrained_vectors

msgpack = pytest.importorskip("msgpack")

# Keys of `vocab/key2row` in spaCy's de_core_news_lg 3.8.0.
HASHES = {
    "Haus": 18326629320658941346,
    "Geschichte": 12873801250259312021,
    "haus": 17820212624685240070,
    "Größe": 7396115628881461082,
    "Computer": 4504488831397159253,
}


@pytest.fixture
def vocabulary_directory(tmp_path):
    directory = tmp_path / "package" / "pipeline" / "vocab"
    directory.mkdir(parents=True)
    (directory / "strings.json").write_text(json.dumps(["", *sorted(HASHES)]))
    (directory / "key2row").write_bytes(msgpack.packb(dict(sorted(zip(HASHES.values(), range(5))))))
    with (directory / "vectors").open("wb") as stream:
        np.save(stream, np.arange(1, 6, dtype=np.float32)[:, None])
    return directory


@pytest.mark.usefixtures("vocabulary_directory")
def test_read_pretrained_vectors_uses_most_frequent_spelling_and_adds_words(tmp_path):
    words, matrix = read_pretrained_vectors(str(tmp_path), ["größe", "maus", "computer", "haus"], 2)
    assert words == ["größe", "maus", "computer", "haus", "geschichte"]
    assert matrix.ravel().tolist() == [4, 0, 5, 1, 2]


@pytest.mark.parametrize("name", ["strings.json", "key2row", "vectors"])
def test_read_pretrained_vectors_raises_on_truncated_file(vocabulary_directory, tmp_path, name):
    path = vocabulary_directory / name
    path.write_bytes(path.read_bytes()[:-3])
    with pytest.raises(SimonError, match="not spaCy vectors"):
        read_pretrained_vectors(str(tmp_path), ["haus"])


def test_read_pretrained_vectors_raises_without_pipeline(tmp_path):
    with pytest.raises(SimonError, match="expected one spaCy pipeline, found 0"):
        read_pretrained_vectors(str(tmp_path), ["haus"])
