import bz2
import gzip
import struct
from pathlib import Path

import numpy as np
import pytest
from simon import SimonError
from simon.training.text.fasttext_files import list_spellings, read_vectors

# Written by gensim 4.3.3 with `save_facebook_model`, from `FastText([["propylene", "gas", "Größe",
# "日本語"]], vector_size=2, min_count=1, bucket=53, min_n=1, max_n=4, seed=1)`.
BIN_CONTENT = Path(__file__).with_name("vectors.bin").read_bytes()
GENSIM_VECTORS = {
    "gas": [0.056687, -0.034851],
    "größe": [0.125588, -0.040176],
    "日本語": [0.020354, 0.07075],
    "propene": [0.103311, -0.018854],
    "größer": [0.079921, -0.031614],
    "日本": [-0.140936, 0.02421],
    "x": [0.000899, -0.072904],
}
COMPRESSIONS = [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)]
MATRIX_OFFSET = BIN_CONTENT.index(struct.pack("<2q", 4 + 53, 2))


def read_content(path, content, words):
    path.write_bytes(content)
    return read_vectors(str(path), list(words))


@pytest.mark.parametrize(("suffix", "compress"), COMPRESSIONS)
def test_read_vectors_matches_gensim_on_bin_file(tmp_path, suffix, compress):
    matrix = read_content(tmp_path / f"a.bin{suffix}", compress(BIN_CONTENT), GENSIM_VECTORS)
    np.testing.assert_allclose(matrix, list(GENSIM_VECTORS.values()), atol=1e-6)


def test_read_vectors_reads_unversioned_bin_file(tmp_path):
    content = BIN_CONTENT[8:84] + BIN_CONTENT[92 : MATRIX_OFFSET - 1] + BIN_CONTENT[MATRIX_OFFSET:]
    matrix = read_content(tmp_path / "a.bin", content, GENSIM_VECTORS)
    np.testing.assert_allclose(matrix, list(GENSIM_VECTORS.values()), atol=1e-6)


@pytest.mark.parametrize(("suffix", "compress"), COMPRESSIONS)
def test_read_vectors_uses_first_spelling_in_vec_file(tmp_path, suffix, compress):
    content = "3 2\r\nGröße 1 2 \r\na\xa0b 5 6 \r\ngröße 3 4 \r\n".encode()
    matrix = read_content(tmp_path / f"a.vec{suffix}", compress(content), ["maus", "größe"])
    assert matrix.tolist() == [[0, 0], [1, 2]]


def test_list_spellings_returns_first_words(tmp_path):
    (tmp_path / "a.vec").write_text("3 1\nThe 1\nof 2\nrare 3\n")
    assert list_spellings(str(tmp_path / "a.vec"), 2) == ["The", "of"]
    spellings = list_spellings(str(Path(__file__).with_name("vectors.bin")), 9)
    assert sorted(spellings) == ["Größe", "gas", "propylene", "日本語"]


def test_read_vectors_raises_on_truncated_bin_file(tmp_path):
    for size in range(0, MATRIX_OFFSET + 100, 7):
        with pytest.raises(SimonError, match="the file is truncated"):
            read_content(tmp_path / "a.bin", BIN_CONTENT[:size], GENSIM_VECTORS)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", b"not vectors", "a.vec: not fastText vectors: line 1 must contain"),
        ("a.vec", b"1 2\nhaus 1\n", "line 2 has 1 values, not 2"),
        ("a.vec", b"1 2\nhaus 1 x\n", "could not convert"),
        ("a.vec", b"2 2\nhaus 1 2\n", "ends after 1 of 2 words"),
        ("a.vec.gz", b"1 2\nhaus 1 2\n", "Not a gzipped file"),
        ("a.bin", b"not vectors" * 20, "a.bin: not fastText vectors"),
        ("a.bin", BIN_CONTENT[:72] + b"\1" + BIN_CONTENT[73:], "supervised and quantized"),
        ("a.bin", BIN_CONTENT[:8] + b"\3" + BIN_CONTENT[9:], "does not match the header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_read_vectors_raises_on_invalid_file(tmp_path, name, content, message):
    with pytest.raises(SimonError, match=message):
        read_content(tmp_path / name, content, ["haus"])


def test_read_vectors_raises_on_missing_file(tmp_path):
    with pytest.raises(SimonError, match=r"a\.vec: no such file"):
        read_vectors(str(tmp_path / "a.vec"), ["haus"])
