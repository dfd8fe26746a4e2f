"""Features from a pretrained sentence encoder, run by ONNX Runtime."""

from __future__ import annotations

from typing import Any

import numpy as np

from simon.errors import require_extra
from simon.models.folder import ModelFolder
from simon.models.network import Network
from simon.text.documents import Texts

MAX_TOKENS = 128


class Encoder:
    """Embeds a document as the mean transformer output over its first `MAX_TOKENS` tokens."""

    def __init__(self, archive: ModelFolder) -> None:
        self._tokenizer = load_tokenizer(archive.files["tokenizer.json"])
        self._network = Network(archive.files["network.onnx"])

    def transform(self, texts: Texts) -> list[np.ndarray]:
        # No batching: dynamic quantization would make a vector depend on the rest of its batch.
        return [np.stack([self._embed_text(text) for text in texts.join_fields()])]

    def _embed_text(self, text: str) -> np.ndarray:
        prefix = text[: 40 * MAX_TOKENS].encode(errors="replace").decode()
        tokens = np.array([self._tokenizer.encode(prefix).ids or [0]], np.int64)
        (vector,) = self._network.run({"tokens": tokens}, "vector")
        return vector / max(np.linalg.norm(vector), 1e-9)


def load_tokenizer(content: bytes) -> Any:
    """The tokenizer in `content`, a `tokenizer.json`, truncating to `MAX_TOKENS` and unpadded."""
    with require_extra("encoder"):
        import tokenizers

    tokenizer: Any = tokenizers.Tokenizer.from_str(content.decode())
    if not hasattr(tokenizer, "compile"):  # tokenizers 0.x: 1.0 does not support Python 3.8.
        tokenizer.enable_truncation(MAX_TOKENS)
        tokenizer.no_padding()
        return tokenizer
    tokenizer.truncation = tokenizers.Truncation(MAX_TOKENS)
    tokenizer.padding = None
    return tokenizer.compile()
