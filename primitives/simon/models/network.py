"""Running an exported network with ONNX Runtime."""

from __future__ import annotations

import os
from typing import Any, Mapping

import numpy as np

# ONNX Runtime reads this variable once, as it initializes. Each worker process imports this module.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

onnxruntime.disable_telemetry_events()  # For the Windows builds that ignore the variable.


class Network:
    """An ONNX graph that maps named batches of inputs to named batches of outputs."""

    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # Callers distribute batches over threads. One thread here also keeps the
        # results independent of the core count, and leaves no thread pool to break in a fork.
        options.intra_op_num_threads = 1
        self._graph = graph
        self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._input_names = [node.name for node in self._session.get_inputs()]

    def run(
        self, inputs: Mapping[str, np.ndarray], output: str, batch_size: int = 64
    ) -> np.ndarray:
        """Return the output named `output` for all rows of `inputs`, which must not be empty."""
        parts = []
        for start in range(0, len(inputs[self._input_names[0]]), batch_size):
            feed = {name: inputs[name][start : start + batch_size] for name in self._input_names}
            parts.append(self._session.run([output], feed)[0])
        return np.concatenate(parts)

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self._graph,)
