"""Rewrites a pipeline that names the original SIMON primitive so that it names this package's."""

from __future__ import annotations

import argparse
import copy
import json
import logging
from pathlib import Path
from typing import Any, Mapping, Sequence

from d3m import exceptions, utils
from d3m.metadata.pipeline import Pipeline, PrimitiveStep

from simon._utils.files import write_atomically
from simon.d3m.compatible_profiler import SimonCompatibleProfiler
from simon.errors import InputError, SimonError

logger = logging.getLogger(__name__)

ORIGINAL_ID = "d2fa8df2-6517-3c26-bafc-87b701c4043a"

# Version 1.2.2 of the original had these, and 1.2.3 removed them.
_REMOVED_FIELDS = (("hyperparams", "max_chars"), ("arguments", "outputs"))


def migrate_pipeline(description: Mapping[str, Any]) -> dict[str, Any]:
    """Replace the original primitive in every step, including those of nested sub-pipelines.

    Args:
        description: A pipeline's JSON structure. It is not modified.

    Returns:
        The new structure. It has the same id, and a new digest if `description` has one.

    Raises:
        InputError: No step names the original, or a step's hyperparameters are invalid.
    """
    migrated = copy.deepcopy(dict(description))
    if not _migrate_steps(migrated):
        raise InputError(f"no step names the original primitive's id, {ORIGINAL_ID}")
    return migrated


def _migrate_steps(pipeline: dict[str, Any]) -> bool:
    """Modify `pipeline` in place, and return whether it changed."""
    has_changed = False
    for index, step in enumerate(pipeline.get("steps", ())):
        if step["type"] == "SUBPIPELINE":
            has_changed |= _migrate_steps(step["pipeline"])
        elif step["type"] == "PRIMITIVE" and step["primitive"]["id"] == ORIGINAL_ID:
            _migrate_step(step, index)
            has_changed = True
    if has_changed and "digest" in pipeline:
        # The public way to a digest resolves every primitive, and those may not be installed.
        pipeline["digest"] = utils.compute_digest(
            Pipeline._canonical_pipeline_description(pipeline)
        )
    return has_changed


def _migrate_step(step: dict[str, Any], index: int) -> None:
    step["primitive"] = PrimitiveStep(primitive=SimonCompatibleProfiler).to_json_structure()[
        "primitive"
    ]
    for section, name in _REMOVED_FIELDS:
        if step.get(section, {}).pop(name, None):
            logger.warning(
                "step %d: removed %r from %s, because it is not used", index, name, section
            )
            if not step[section]:
                del step[section]
    try:
        PrimitiveStep.from_json_structure(step)
    except (exceptions.InvalidArgumentValueError, exceptions.InvalidArgumentTypeError) as error:
        raise InputError(f"step {index}: {error}") from error


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m simon.d3m.migrate", description=__doc__)
    parser.add_argument("pipeline", type=Path, help="the pipeline's JSON file")
    parser.add_argument("-o", "--output", type=Path, help="default: standard output")
    options = parser.parse_args(arguments)
    logging.basicConfig(format="%(message)s")
    try:
        description = json.loads(options.pipeline.read_bytes())
        text = json.dumps(migrate_pipeline(description), indent=2) + "\n"
        if options.output is None:
            print(text, end="")
        else:
            with write_atomically(options.output) as temporary_path:
                temporary_path.write_text(text)
    except (OSError, SimonError) as error:
        raise SystemExit(f"{options.pipeline}: {error}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise SystemExit(f"{options.pipeline}: not a D3M pipeline in JSON: {error!r}") from error


if __name__ == "__main__":
    main()
