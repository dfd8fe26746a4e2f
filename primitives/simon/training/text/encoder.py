"""One-vs-all SVMs on the vectors of a pretrained sentence encoder."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np

from simon.errors import InputError, require_extra
from simon.models.folder import ModelFolder
from simon.text.calibration import calibrate_margins
from simon.text.encoder import Encoder
from simon.text.options import EncoderSettings
from simon.training.text.corpus import Corpus, Member, get_held_out_targets
from simon.training.text.linear import OneVsRestSvm, fit_calibration

COST = 1.0


def train_on_encoder(corpus: Corpus, settings: EncoderSettings) -> Member:
    features = load_encoder(settings.encoder)
    (vectors,) = Encoder(features).transform(corpus.texts)
    margins = np.concatenate(
        [
            OneVsRestSvm.fit(vectors[train_rows], corpus.targets[train_rows], COST).compute_margins(
                vectors[held_out]
            )
            for train_rows, held_out in corpus.splits
        ]
    )
    calibration = fit_calibration(margins, get_held_out_targets(corpus), corpus.task)
    archive = OneVsRestSvm.fit(vectors, corpus.targets, COST).to_archive(
        features, calibration, asdict(settings)
    )
    return Member(archive, calibrate_margins(margins, calibration))


def load_encoder(source: str) -> ModelFolder:
    """Load a BERT from the directory `source`, or else from that Hugging Face repository."""
    with require_extra("encoder"):
        from safetensors import SafetensorError
        from safetensors.numpy import load_file

        from simon.training.text.bert import build_bert_graph

    paths = [
        resolve_file(source, name)
        for name in ("config.json", "model.safetensors", "tokenizer.json")
    ]
    try:
        config = json.loads(paths[0].read_bytes())
        if (config["model_type"], config["hidden_act"]) != ("bert", "gelu"):
            raise ValueError(f"it is a {config['model_type']} with {config['hidden_act']}")
        graph = build_bert_graph(config, load_file(paths[1]))
    except (KeyError, TypeError, ValueError, SafetensorError) as error:
        raise InputError(f"{source}: not a BERT encoder: {error}") from error
    files = {"network.onnx": graph, "tokenizer.json": paths[2].read_bytes()}
    return ModelFolder("encoder", {}, files)


def resolve_file(source: str, name: str) -> Path:
    if Path(source).is_dir():
        if not Path(source, name).is_file():
            raise InputError(f"{source}: has no {name}")
        return Path(source, name)
    with require_extra("encoder"):
        from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, name))
    except Exception as error:  # The hub's errors have no common base class.
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"{source}: not a directory, and cannot be downloaded: {cause}") from error
