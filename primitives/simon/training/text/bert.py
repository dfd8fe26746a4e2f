"""Converts BERT weights to an 8-bit ONNX graph, without PyTorch or TensorFlow."""

from __future__ import annotations

from typing import Any, Mapping

import numpy as np
from onnx import TensorProto, helper, numpy_helper

_ORT_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators.


def build_bert_graph(config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> bytes:
    """A graph from the `tokens` of texts, shaped (texts, length), to the mean `vector` of each."""
    graph = _GraphBuilder(config, weights)
    hidden = graph.add_embeddings("tokens")
    for layer in range(config["num_hidden_layers"]):
        name = f"encoder.layer.{layer}"
        hidden = graph.add_residual(
            hidden, graph.add_attention(hidden, name), f"{name}.attention.output"
        )
        intermediate = graph.add_node(
            "Gelu", graph.add_dense(hidden, f"{name}.intermediate.dense"), domain=_ORT_DOMAIN
        )
        hidden = graph.add_residual(hidden, intermediate, f"{name}.output")
    graph.nodes.append(helper.make_node("ReduceMean", [hidden], ["vector"], axes=[1], keepdims=0))

    tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, ["texts", "length"])
    vector = helper.make_tensor_value_info(
        "vector", TensorProto.FLOAT, ["texts", config["hidden_size"]]
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "bert", [tokens], [vector], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_ORT_DOMAIN, 1)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


class _GraphBuilder:
    """Each `add_*` method appends nodes and returns the name of their output."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.config = config
        self.weights = {_normalize_name(name): array for name, array in weights.items()}
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add_node(self, operator: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [item if isinstance(item, str) else self._add_constant(item) for item in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def add_embeddings(self, tokens: str) -> str:
        codes, scales = _quantize_matrix(self._get_weight("embeddings.word_embeddings.weight"), 127)
        rows = self.add_node("Cast", self.add_node("Gather", codes, tokens), to=TensorProto.FLOAT)
        words = self.add_node("Mul", rows, self.add_node("Gather", scales[:, None], tokens))
        positions = self._get_weight("embeddings.position_embeddings.weight")
        positions = positions + self._get_weight("embeddings.token_type_embeddings.weight")[0]
        length = self.add_node("Shape", tokens, start=1)
        used = self.add_node("Slice", positions, np.zeros(1, np.int64), length)
        return self._add_layer_norm(self.add_node("Add", words, used), "embeddings")

    def add_attention(self, hidden: str, name: str) -> str:
        heads = self.config["num_attention_heads"]
        size = self.config["hidden_size"] // heads

        def project_heads(role: str, order: list[int]) -> str:
            projected = self.add_dense(hidden, f"{name}.attention.self.{role}")
            shape = np.array([0, -1, heads, size], np.int64)
            return self.add_node(
                "Transpose", self.add_node("Reshape", projected, shape), perm=order
            )

        logits = self.add_node(
            "MatMul", project_heads("query", [0, 2, 1, 3]), project_heads("key", [0, 2, 3, 1])
        )
        probabilities = self.add_node(
            "Softmax", self.add_node("Mul", logits, np.array(size**-0.5, np.float32))
        )
        context = self.add_node("MatMul", probabilities, project_heads("value", [0, 2, 1, 3]))
        context = self.add_node("Transpose", context, perm=[0, 2, 1, 3])
        return self.add_node("Reshape", context, np.array([0, -1, heads * size], np.int64))

    def add_residual(self, hidden: str, branch: str, name: str) -> str:
        return self._add_layer_norm(
            self.add_node("Add", hidden, self.add_dense(branch, f"{name}.dense")), name
        )

    def add_dense(self, hidden: str, name: str) -> str:
        # Only 7 bits, as sums of 8-bit products overflow on processors without VNNI.
        codes, scales = _quantize_matrix(self._get_weight(f"{name}.weight"), 63)
        inputs = hidden, codes.T, scales, "", self._get_weight(f"{name}.bias")
        return self.add_node("DynamicQuantizeMatMul", *inputs, domain=_ORT_DOMAIN)

    def _add_layer_norm(self, hidden: str, name: str) -> str:
        scale, shift = (
            self._get_weight(f"{name}.LayerNorm.{suffix}") for suffix in ("weight", "bias")
        )
        epsilon = self.config["layer_norm_eps"]
        return self.add_node("LayerNormalization", hidden, scale, shift, epsilon=epsilon)

    def _get_weight(self, name: str) -> np.ndarray:
        return np.asarray(self.weights[name], np.float32)

    def _add_constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)


def _normalize_name(name: str) -> str:
    """Checkpoints converted from TensorFlow name the LayerNorm parameters `gamma` and `beta`."""
    return name.replace("bert.", "", 1).replace(".gamma", ".weight").replace(".beta", ".bias")


def _quantize_matrix(matrix: np.ndarray, max_code: int) -> tuple[np.ndarray, np.ndarray]:
    """Integer codes of magnitude at most `max_code`, and the scale of each row."""
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-9) / np.float32(max_code)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
