"""Applies profiles to the metadata of the training data, or of other data with its columns."""

from __future__ import annotations

import json
import logging
from collections import defaultdict
from dataclasses import replace
from typing import Any, Mapping, Sequence

import pyarrow as pa
from d3m import container
from frozendict import FrozenOrderedDict

from simon._utils.arrow import cast_to_text, is_text_type
from simon.columns.classifier import ColumnClassifier
from simon.columns.schemas.common_parser import LOSSY_TYPES, match_misread_cells
from simon.d3m import semantic_types as st
from simon.d3m.calls import check_timeout
from simon.d3m.frames import Column, Updates, build_outputs, list_columns, read_columns
from simon.d3m.parse_specs import (
    INVALID_CELLS_KEY,
    PARSE_SPEC_KEY,
    dump_invalid_cells,
    load_parse_spec,
)
from simon.d3m.profiles import Profile, infer_profiles
from simon.errors import InputError
from simon.parsing.formats import ColumnFormat

logger = logging.getLogger(__name__)


def profile_frame(
    frame: container.DataFrame, model: ColumnClassifier, hyperparams: Mapping[str, Any]
) -> container.DataFrame:
    """Infer the profiles of `frame` and apply them to it."""
    columns = list_columns(frame, frame.metadata)
    profiles = infer_profiles(frame, columns, model, hyperparams)
    return build_outputs(frame, columns, build_updates(profiles, columns), hyperparams)


def build_updates(profiles: Sequence[Profile], columns: Sequence[Column]) -> Updates:
    """The metadata changes that `profiles` make to `columns`."""
    updates = {}
    for profile in profiles:
        current_types = columns[profile.index].semantic_types
        dropped = {*profile.removed, *(st.COLUMN_TYPES if profile.column_type else ())}
        new_types = [
            profile.column_type,
            *(uri for uri in current_types if uri not in dropped),
            *profile.added,
        ]
        update: dict[str, object] = {
            "semantic_types": tuple(dict.fromkeys(filter(None, new_types)))
        }
        if profile.parse_spec:
            update[PARSE_SPEC_KEY] = json.dumps(
                {"written_as": profile.column_type, **profile.parse_spec}
            )
        if profile.invalid_cells:
            update[INVALID_CELLS_KEY] = profile.invalid_cells
        if profile.foreign_key and "foreign_key" not in columns[profile.index].metadata:
            resource_id, column_name = profile.foreign_key
            update["foreign_key"] = FrozenOrderedDict(
                type="COLUMN", resource_id=resource_id, column_name=column_name
            )
        updates[profile.index] = update
    return updates


def align_profiles(
    profiles: Sequence[Profile],
    frame: container.DataFrame,
    columns: Sequence[Column],
    on_misfit: str,
) -> list[Profile]:
    """The profiles of the training data, matched to the columns of `frame` and checked on them."""
    matched = {profile.index: profile for profile in match_profiles(profiles, columns)}
    if on_misfit == "ignore":
        return list(matched.values())

    checked = [
        profile
        for profile in matched.values()
        if st.TYPE_OF_URI.get(profile.column_type) in LOSSY_TYPES
    ]
    table = read_columns(frame, [columns[profile.index] for profile in checked])
    for profile, cells in zip(checked, table.columns):
        check_timeout()
        if is_text_type(cells.type):
            matched[profile.index] = _check_cells(profile, cast_to_text(cells), on_misfit)
    return list(matched.values())


def _check_cells(profile: Profile, cells: pa.Array, on_misfit: str) -> Profile:
    """Widen the type, or record the cells that `column_parser.Common` would misread."""
    column_type, format, is_protected = st.TYPE_OF_URI[profile.column_type], ColumnFormat(), False
    if profile.parse_spec:
        annotation = load_parse_spec(profile.name, profile.parse_spec, column_type)
        format, is_protected = annotation.to_format(), annotation.is_protected
    if column_type == "dateTime" and not format.date_pattern:
        return profile
    mask = match_misread_cells(column_type, cells, format)
    if not mask.any():
        return profile
    if column_type == "integer" and on_misfit == "widen":
        float_mask = match_misread_cells("real", cells, format)
        if float_mask.sum() < mask.sum():
            profile, mask = replace(profile, column_type=st.FLOAT), float_mask
        if not mask.any():
            return profile
    message = (
        f"column {profile.name!r} has cells that column_parser.Common would lose as "
        f"{column_type}, the type from fit (first: row {mask.argmax() + 1})"
    )
    if on_misfit == "raise":
        raise InputError(f"{message}; set `on_misfit='widen'` to continue")
    # The later steps were fitted on this type, so it cannot become Text.
    logger.warning("%s; they are listed in %s", message, INVALID_CELLS_KEY)
    return replace(profile, invalid_cells=dump_invalid_cells(cells, mask, is_protected))


def match_profiles(profiles: Sequence[Profile], columns: Sequence[Column]) -> list[Profile]:
    """Each profile at the index of the column with its name. Repeated names match in order."""
    if all(
        profile.index < len(columns) and columns[profile.index].name == profile.name
        for profile in profiles
    ):
        return list(profiles)
    indices = defaultdict(list)
    for column in columns:
        indices[column.name].append(column.index)
    matched = []
    for profile in sorted(profiles, key=lambda profile: profile.index):
        if not indices[profile.name]:
            raise InputError(
                f"column {profile.name!r} was in the training data, but is not in the inputs"
            )
        matched.append(replace(profile, index=indices[profile.name].pop(0)))
    return matched
