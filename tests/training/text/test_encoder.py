import json

import numpy as np
import pytest
from scipy.special import erf, softmax

pytest.importorskip("tokenizers")

from safetensors.numpy import save_file
from simon import SimonError, TextClassifier
from simon.models.network import Network
from simon.text.encoder import MAX_TOKENS, load_tokenizer
from simon.training.text.bert import build_bert_graph
from tokenizers import Tokenizer, models, pre_tokenizers

WORDS = ["?", "match", "goal", "coach", "recipe", "oven", "flavour"]
CONFIG = {
    "model_type": "bert",
    "hidden_act": "gelu",
    "hidden_size": 16,
    "num_attention_heads": 2,
    "num_hidden_layers": 1,
    "layer_norm_eps": 1e-12,
}
LAYER = "encoder.layer.0."


@pytest.fixture
def weights():
    shapes = {"embeddings.word_embeddings.weight": (len(WORDS), 16)}
    shapes["embeddings.position_embeddings.weight"] = 128, 16
    shapes["embeddings.token_type_embeddings.weight"] = 2, 16
    square = ["self.query", "self.key", "self.value", "output.dense"]
    layers = {f"{LAYER}attention.{name}": (16, 16) for name in square}
    layers.update({f"{LAYER}intermediate.dense": (24, 16), f"{LAYER}output.dense": (16, 24)})
    for name in ("embeddings", f"{LAYER}attention.output", f"{LAYER}output"):
        layers[f"{name}.LayerNorm"] = (16,)
    for name, shape in layers.items():
        shapes.update({f"{name}.weight": shape, f"{name}.bias": shape[:1]})
    random = np.random.RandomState(0)
    return {name: random.normal(0, 0.6, shape).astype(np.float32) for name, shape in shapes.items()}


@pytest.fixture
def directory(weights, tmp_path):
    tokenizer = Tokenizer(models.WordLevel({word: index for index, word in enumerate(WORDS)}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    save_file(weights, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    return tmp_path


def test_build_bert_graph_matches_numpy_reference(weights):
    def dense(hidden, name):
        return hidden @ weights[f"{LAYER}{name}.weight"].T + weights[f"{LAYER}{name}.bias"]

    def norm(hidden, name):
        hidden = (hidden - hidden.mean(1, keepdims=True)) / hidden.std(1, keepdims=True)
        return hidden * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    tokens = [1, 4, 2]
    rows = {"word": tokens, "position": [0, 1, 2], "token_type": [0, 0, 0]}
    hidden = sum(
        weights[f"embeddings.{name}_embeddings.weight"][index] for name, index in rows.items()
    )
    hidden = norm(hidden, "embeddings")
    roles = [np.hsplit(dense(hidden, f"attention.self.{n}"), 2) for n in ("query", "key", "value")]
    mixed = np.hstack([softmax(q @ k.T / 8**0.5, axis=1) @ v for q, k, v in zip(*roles)])
    hidden = norm(hidden + dense(mixed, "attention.output.dense"), f"{LAYER}attention.output")
    wide = dense(hidden, "intermediate.dense")
    hidden = norm(
        hidden + dense(wide * (1 + erf(wide / 2**0.5)) / 2, "output.dense"), f"{LAYER}output"
    )

    inputs = {"tokens": np.array([tokens], np.int64)}
    (vector,) = Network(build_bert_graph(CONFIG, weights)).run(inputs, "vector")
    np.testing.assert_allclose(vector, hidden.mean(axis=0), atol=0.03)


def test_build_bert_graph_accepts_gamma_and_beta(weights):
    renamed = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
        for name, array in weights.items()
    }
    assert build_bert_graph(CONFIG, renamed) == build_bert_graph(CONFIG, weights)


def test_fit_loads_encoder_from_directory(directory, posts):
    texts, labels = posts
    classifier = TextClassifier("encoder", encoder=directory).fit(texts, labels)
    assert classifier.predict([*texts[:2], ""])[:2] == [["sport"], ["food"]]


def test_fit_rejects_other_architecture(directory, posts):
    (directory / "config.json").write_text(json.dumps({**CONFIG, "model_type": "mpnet"}))
    with pytest.raises(SimonError, match="not a BERT encoder: it is a mpnet"):
        TextClassifier("encoder", encoder=directory).fit(*posts)


def test_load_tokenizer_overrides_stored_truncation_and_padding():
    model = {"type": "WordLevel", "vocab": {"?": 0, "goal": 1}, "unk_token": "?"}
    truncation = {"direction": "Left", "max_length": 4, "strategy": "LongestFirst", "stride": 0}
    padding = {"strategy": {"Fixed": 4}, "direction": "Right", "pad_to_multiple_of": None}
    padding.update(pad_id=0, pad_type_id=0, pad_token="?")
    content = {"version": "1.0", "model": model, "truncation": truncation, "padding": padding}
    content.update(pre_tokenizer={"type": "Whitespace"}, added_tokens=[])
    tokenizer = load_tokenizer(json.dumps(content).encode())
    assert tokenizer.encode("goal").ids == [1]
    assert tokenizer.encode("goal " * MAX_TOKENS + "other").ids == [1] * MAX_TOKENS
