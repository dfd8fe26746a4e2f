"""The metadata that the primitives and their hyperparameters share."""

from __future__ import annotations

from typing import Sequence
from uuid import NAMESPACE_URL, uuid5

from d3m.metadata.base import PrimitiveMetadata

from simon import __version__

CONTROL = ["https://metadata.datadrivendiscovery.org/types/ControlParameter"]
"""The semantic types of a hyperparameter that says what the primitive is to do."""
TUNING = ["https://metadata.datadrivendiscovery.org/types/TuningParameter"]
"""The semantic types of a hyperparameter that a tuner may set to any of its values."""

PROFILER_ALGORITHMS = ("CONVOLUTIONAL_NEURAL_NETWORK", "DATA_PROFILING")
PROFILER_KEYWORDS = ("semantic types", "column types", "profiler", "tabular")


def make_stable_id(name: str) -> str:
    """A UUID that depends on `name` alone."""
    return str(uuid5(NAMESPACE_URL, f"urn:simon:{name}"))


def build_primitive_metadata(
    path: str, name: str, algorithm_types: Sequence[str], keywords: Sequence[str]
) -> PrimitiveMetadata:
    """The metadata of the primitive at `d3m.primitives.<path>`."""
    return PrimitiveMetadata(
        {
            "id": make_stable_id(path),
            "version": __version__,
            "name": name,
            "python_path": f"d3m.primitives.{path}",
            "primitive_family": path.split(".")[0].upper(),
            "algorithm_types": algorithm_types,
            "keywords": keywords,
            # SIMON is in no package index or public repository, so these are relative to its
            # directory. d3m computes the digest from `installation`, so that has the version.
            "source": {
                "name": "SIMON",
                "contact": "file:README.md",
                "uris": ["file:README.md"],
            },
            "installation": [
                {
                    "type": "PIP",
                    "package_uri": "file:.#egg=simon-primitives",
                    "version": __version__,
                }
            ],
        }
    )
