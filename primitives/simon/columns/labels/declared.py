"""Reads and validates the labels that a user declares."""

from __future__ import annotations

import os
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Iterable, Mapping, Sequence, Union

import pyarrow as pa
import pyarrow.compute as pc

from simon._utils.arrow import TEXT, match_pattern
from simon._utils.files import PathLike
from simon.columns.labels.registry import BUILTIN_LABELS, LabelRegistry
from simon.columns.labels.spec import PERSONAL_DATA_CATEGORIES, LabelSpec
from simon.errors import InputError
from simon.parsing.declarations import DECLARATION_KEYS, Declaration, load_checksum

DeclaredLabels = Union[PathLike, Mapping[str, Mapping[str, Any]]]
"""The path of a TOML file, or the same tables as a mapping."""


def load_declarations(
    labels: DeclaredLabels, registry: LabelRegistry = BUILTIN_LABELS
) -> tuple[Declaration, ...]:
    """Read and validate `labels`, whose parents may be any labels of `registry`.

    Raises:
        InputError: If the file is unreadable or invalid. The message names the label and the key.
    """
    is_path = isinstance(labels, (str, os.PathLike))
    try:
        tables = _read_toml(Path(labels)) if isinstance(labels, (str, os.PathLike)) else labels
        declarations = parse_declarations(tables)
        _check_parents(declarations, registry)
    except InputError as error:
        raise InputError(f"{labels}: {error}" if is_path else str(error)) from error
    return declarations


def parse_declarations(tables: Any) -> tuple[Declaration, ...]:
    """The declaration in each of `tables`, by label name. Raises `InputError` if one is invalid."""
    if not isinstance(tables, Mapping):
        raise InputError(f"declared labels must be a TOML file or a mapping, not {tables!r}")
    declarations = []
    for name, table in tables.items():
        try:
            declarations.append(_parse_declaration(name, table))
        except InputError as error:
            raise InputError(f"label {name!r}: {error}") from error
    return tuple(declarations)


def serialize_declarations(declarations: Iterable[Declaration]) -> dict[str, dict[str, Any]]:
    """The inverse of `parse_declarations`."""
    return {declaration.name: declaration.to_dict() for declaration in declarations}


def build_declared_spec(declaration: Declaration) -> LabelSpec:
    return LabelSpec(
        declaration.name,
        f"values of the declared label {declaration.name}",
        declaration.parent,
        roles=("code", "digits") + ("key",) * (declaration.values is None),
        personal_data=declaration.personal_data,
        is_custom=True,
        declaration=declaration,
    )


def _read_toml(path: Path) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"is not UTF-8, which TOML requires: {error}") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "; put a pattern in single quotes" if "\\" in str(error) else ""
        raise InputError(f"is not valid TOML: {error}{hint}") from error
    if not tables:
        raise InputError("declares no label; start each label with a line such as [sku]")
    return tables


def _parse_declaration(name: Any, table: Any) -> Declaration:
    if not isinstance(name, str) or not name or name != name.strip() or {*name} & {*",="}:
        raise InputError("a name must be text without a comma, an equals sign or outer spaces")
    if not isinstance(table, Mapping):
        raise InputError(f"must be a table of keys under a line such as [sku], not {table!r}")
    if (builtin := BUILTIN_LABELS.get(name)) and (
        builtin.is_structural or builtin.type == "unknown"
    ):
        raise InputError(f"is a general label and cannot be declared; use parent = {name!r}")
    for key, value in table.items():
        if key not in DECLARATION_KEYS:
            hint = _suggest_name(key, DECLARATION_KEYS) or f"; use {', '.join(DECLARATION_KEYS)}"
            raise InputError(f"unknown key {key!r}{hint}")
        if key != "values" and not (isinstance(value, str) and value):
            raise InputError(f"key {key!r} must be a non-empty string, not {value!r}")
    if not table.keys() & {"pattern", "values", "checksum"}:
        raise InputError("needs at least one of the keys 'pattern', 'values' and 'checksum'")
    values = _parse_values(table["values"]) if "values" in table else None
    declaration = Declaration(name, **{**table, "values": values})
    _check_keys(declaration)
    return declaration


def _parse_values(values: Any) -> tuple[str, ...]:
    if not isinstance(values, (list, tuple)) or not values:
        raise InputError(f"key 'values' must be a non-empty list of strings, not {values!r}")
    for value in values:
        if not (isinstance(value, str) or type(value) is int) or not str(value).strip():
            raise InputError(f"key 'values' holds {value!r}; each value must be a non-blank string")
    return tuple(dict.fromkeys(str(value).strip() for value in values))


def _check_keys(declaration: Declaration) -> None:
    if declaration.pattern:
        probe = pa.array(["a"], TEXT)
        try:
            # Compiled alone too, since `a)|(b` would be valid inside the anchoring group.
            pc.match_substring_regex(probe, declaration.pattern)
            match_pattern(probe, declaration.pattern)
        except pa.ArrowInvalid as error:
            raise InputError(f"key 'pattern' is not a valid RE2 pattern: {error}") from error
    if declaration.checksum:
        try:
            load_checksum(declaration.checksum)
        except LookupError as error:
            raise InputError(f"key 'checksum': {error}; examples are 'luhn', 'gb.nhs'") from error
    if declaration.personal_data not in (None, *PERSONAL_DATA_CATEGORIES):
        choices = ", ".join(map(repr, PERSONAL_DATA_CATEGORIES))
        raise InputError(
            f"key 'personal_data' must be one of {choices}, not {declaration.personal_data!r}"
        )
    if declaration.values:
        is_valid = declaration.match_cells(pa.array(declaration.values, TEXT))
        if not is_valid.all():
            value = declaration.values[is_valid.argmin()]
            raise InputError(f"key 'values' holds {value!r}, which fails the pattern or checksum")


def _check_parents(declarations: Sequence[Declaration], registry: LabelRegistry) -> None:
    parents = {name: spec.parent for name, spec in registry.items()}
    parents.update({declaration.name: declaration.parent for declaration in declarations})
    for declaration in declarations:
        if (parent := declaration.parent) and parent not in parents:
            hint = _suggest_name(parent, list(parents))
            raise InputError(f"label {declaration.name!r}: key 'parent': no label {parent!r}{hint}")
    for declaration in declarations:
        path = [declaration.name]
        while parent := parents[path[-1]]:
            if parent in path:
                cycle = " -> ".join([*path, parent])
                raise InputError(f"label {declaration.name!r}: key 'parent' forms a cycle: {cycle}")
            path.append(parent)


def _suggest_name(name: Any, known: Sequence[str]) -> str:
    matches = get_close_matches(str(name), known, n=1)
    return f"; did you mean {matches[0]!r}?" if matches else ""
