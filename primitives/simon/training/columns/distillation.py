"""Static word vectors, distilled from a multilingual sentence encoder."""

from __future__ import annotations

import json
import re
import sys
from collections import Counter, defaultdict
from itertools import chain, zip_longest
from typing import Any, Iterable, Sequence

import numpy as np

from simon.columns.features.words import VECTOR_SIZE, WordVectors, remove_diacritics, split_name
from simon.models.network import Network
from simon.text.encoder import load_tokenizer
from simon.training.examples import LabelledColumn
from simon.training.synthetic.registry import INLINE_HEADERS
from simon.training.synthetic.vocabulary import load_word_file
from simon.training.text.encoder import load_encoder, resolve_file

_VOCABULARY_SOURCES = {
    "google-bert/bert-base-uncased": 22_000,
    "google-bert/bert-base-multilingual-cased": 36_000,
}
"""WordPiece tokenizers, and how many words to take of each. They add whole European words."""

_ENCODER_WORD_COUNT = 44_000
_MIN_TABLE_COUNT = 3
_PROJECTION_WORD_COUNT = 20_000
_SUPPORTED_WORD = re.compile("[a-zßæøđłıа-я]{2,24}|[\u3040-\u30ff\u4e00-\u9fff]+|[\u1100-\u11ff]+")


def distill_word_vectors(encoder: str, columns: Iterable[LabelledColumn]) -> WordVectors:
    """Encode each word of a multilingual vocabulary alone, and keep the principal components.

    Args:
        encoder: The directory or Hugging Face name of a BERT with a Unigram tokenizer.
        columns: Their names add the words that occur in several tables.

    Raises:
        InputError: The encoder or a vocabulary cannot be loaded.
    """
    files = load_encoder(encoder).files
    spellings = _build_vocabulary(json.loads(files["tokenizer.json"]), columns)
    tokenizer = load_tokenizer(files["tokenizer.json"])
    tokens = [tokenizer.encode(spelling).ids for spelling in spellings.values()]
    vectors = _encode_tokens(Network(files["network.onnx"]), tokens)

    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    vectors -= vectors[:_PROJECTION_WORD_COUNT].mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(vectors[:_PROJECTION_WORD_COUNT].T))
    projection = (axes / np.maximum(variances, 1e-12) ** 0.25)[:, ::-1][:, :VECTOR_SIZE]
    projected = vectors @ projection
    return WordVectors.from_vectors(list(spellings), projected / projected.std())


def _build_vocabulary(
    tokenizer: dict[str, Any], columns: Iterable[LabelledColumn]
) -> dict[str, str]:
    """The spelling to encode for each normalized word, the most frequent first."""
    pieces = [piece for piece, _ in sorted(tokenizer["model"]["vocab"], key=lambda item: -item[1])]
    # A leading U+2581 marks the start of a word. Ideographs form words without it.
    words = [piece.lstrip("▁") for piece in pieces if piece[0] == "▁" or piece[0] >= "\u3040"]
    rankings = []
    for source, count in _VOCABULARY_SOURCES.items():
        vocabulary = json.loads(resolve_file(source, "tokenizer.json").read_bytes())["model"][
            "vocab"
        ]
        rankings.append(
            _select_words((word for word in vocabulary if "a" <= word.lower() < "ɐ"), count)
        )
    rankings += [_select_words(words, _ENCODER_WORD_COUNT), _list_header_words(columns)]

    # A tokenizer's spelling, with its case and diacritics, wins over that of a header.
    spellings = {
        word: spelling for ranking in reversed(rankings) for word, spelling in ranking.items()
    }
    interleaved = (word for row in zip_longest(*rankings) for word in row if word)
    return {word: spellings[word] for word in interleaved}


def _list_header_words(columns: Iterable[LabelledColumn]) -> dict[str, str]:
    """The words of the real names that several tables have, and those of the synthetic names."""
    tables = {(column.table, word) for column in columns for word in split_name(column.name)}
    counts = Counter(word for _, word in sorted(tables))
    words = (word for word, count in counts.most_common() if count >= _MIN_TABLE_COUNT)
    topics = [*load_word_file("headers.tsv").values(), *INLINE_HEADERS.values()]
    terms = (term for topic in topics for terms in topic.values() for term in terms)
    return _select_words([*words, *chain.from_iterable(map(split_name, terms))], sys.maxsize)


def _select_words(spellings: Iterable[str], count: int) -> dict[str, str]:
    """The first `count` words in a supported script, each with its first spelling."""
    selected: dict[str, str] = {}
    for spelling in spellings:
        word = remove_diacritics(spelling).lower()
        if len(selected) < count and _SUPPORTED_WORD.fullmatch(word):
            selected.setdefault(word, spelling)
    return selected


def _encode_tokens(network: Network, tokens: Sequence[list[int]]) -> np.ndarray:
    """A vector for each token sequence. Sequences of equal length share a batch."""
    indices_by_length = defaultdict(list)
    for index, sequence in enumerate(tokens):
        indices_by_length[len(sequence)].append(index)
    parts = [
        network.run({"tokens": np.array([tokens[index] for index in indices])}, "vector")
        for indices in indices_by_length.values()
    ]
    return np.vstack(parts)[np.argsort(np.concatenate(list(indices_by_length.values())))]
