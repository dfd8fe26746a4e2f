"""From a Keras network to the ONNX graph that serves it."""

from __future__ import annotations

import logging
from typing import Mapping, Sequence

import numpy as np
import tensorflow as tf
import tf2onnx
from tensorflow import keras

# The oldest ONNX Runtime that we support reads these.
OPSET = 15
IR_VERSION = 8

# It warns of the state of each LSTM's dropout, which a served network does not use.
logging.getLogger("tf2onnx").setLevel(logging.ERROR)


def export_onnx(
    network: keras.Model, inputs: Mapping[str, np.ndarray], outputs: Sequence[str] = ("scores",)
) -> bytes:
    """The network as an ONNX graph that takes any number of rows shaped like `inputs`.

    The output `scores` is the sigmoid of the network's `logits`; others keep their names.
    """
    signature = [
        tf.TensorSpec((None, *tensor.shape[1:]), tensor.dtype, name=name)
        for name, tensor in inputs.items()
    ]

    @tf.function(input_signature=signature)
    def serve(*tensors: tf.Tensor) -> dict[str, tf.Tensor]:
        results = dict(network(dict(zip(inputs, tensors)), training=False))
        if "logits" in results:
            results["scores"] = tf.sigmoid(results["logits"])
        return {name: results[name] for name in outputs}

    graph, _ = tf2onnx.convert.from_function(serve, signature, opset=OPSET)
    graph.ir_version = IR_VERSION
    return bytes(graph.SerializeToString())
