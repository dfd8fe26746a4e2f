"""Real columns from JSON Lines files, with their publishers' labels mapped to built-in ones."""

from __future__ import annotations

import gzip
import hashlib
import json
import re
from functools import lru_cache
from pathlib import Path
from typing import Any, Iterable, Iterator, Mapping, NamedTuple

import numpy as np

from simon.columns.labels.builtin import STRUCTURAL_LABELS, V1_LABEL_NAMES
from simon.columns.labels.registry import BUILTIN_LABELS
from simon.errors import InputError
from simon.training.examples import LabelledColumn

Record = Mapping[str, Any]

_INTEGER = re.compile(r"-?\d+(\.0*)?")
_MAX_LEVEL_COUNT = 40
# The licence of the first would bind the weights. The second has a racially biased column.
_EXCLUDED_TABLE = re.compile(r"\bworldcup/|boston_house_price")
# Tables of one repository resemble each other, so whole repositories serve for validation.
_VALIDATION_REPOSITORY = re.compile(
    r"(od-ms|Admindatosgobes|City-of-Kobe|oracle-samples|transparencia-mg|opendatasicilia)/.*"
    r"|fivetran/dbt_(hubspot|stripe)"
)
_CODE_NAME = re.compile(
    r"(.*[\W_])?(sex|gender|race|religion|class|label|target|category|type|group|arm|code|mode"
    r"|condition|stage|grade|site|level|method|species)"
)
_PLACEHOLDER_NAME = re.compile(r"([a-z]{1,2}|col|var|att|attr|input|feature)?[\W_]*\d*")
_AGE_NAME = re.compile(r"age|year|yr|old|edad|alter|leeftijd|^$")
_ROLE_LABELS = {"quantity": "int", "category": "categorical", "text": "text"}


class LabelAssignment(NamedTuple):
    """The labels of a column. Any label in neither set is a negative."""

    labels: frozenset[str]
    unknown_labels: frozenset[str]


class RoleAnnotation(NamedTuple):
    """A line of `model_roles.tsv`."""

    roles: list[str]
    """The defensible roles, the best first. A constant column has none."""
    labels: list[str]
    """The semantic label, if there is one."""
    allowed_labels: list[str]


def read_corpus(path: Path) -> Iterator[LabelledColumn]:
    """Yield the labelled columns of one file, except records whose `split` is `test`.

    Raises:
        InputError: The file cannot be read, or a line is not a column record.
    """
    for line_number, record in read_records(path):
        location = f"{path}, line {line_number}"
        try:
            if record.get("split") != "test" and (assignment := _assign_labels(record)):
                yield _build_column(record, assignment)
        except KeyError as error:
            raise InputError(f"{location}: the record has no {error}") from error
        except (TypeError, AttributeError) as error:
            raise InputError(f"{location}: not a column record: {error!r}") from error


def read_records(path: Path) -> Iterator[tuple[int, Record]]:
    """Yield each line of a JSON Lines file, with its number."""
    line_number = 0
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            for line_number, line in enumerate(lines, 1):
                if line.strip():
                    yield line_number, json.loads(line)
    except (OSError, EOFError, ValueError) as error:
        raise InputError(f"{path}, line {max(line_number, 1)}: cannot be read: {error}") from error


def hash_column_identity(source: str, table: str, name: str) -> str:
    """A column's key in `model_labels.tsv` and `model_roles.tsv`."""
    return hashlib.sha256("\t".join([source, table, name]).encode()).hexdigest()[:10]


@lru_cache(maxsize=None)
def load_role_annotations() -> dict[str, RoleAnnotation]:
    """The columns that were labelled with every built-in label in mind, by key."""
    return {
        key: RoleAnnotation(*map(str.split, fields))
        for *fields, keys in _read_tsv("model_roles.tsv")
        for key in keys.split()
    }


def _build_column(record: Record, assignment: LabelAssignment) -> LabelledColumn:
    is_reserved = bool(_VALIDATION_REPOSITORY.fullmatch(record.get("repo") or ""))
    return LabelledColumn(
        name=record.get("name") or "",
        cells=_get_cells(record),
        labels=assignment.labels,
        unknown_labels=assignment.unknown_labels - assignment.labels,
        table=str(record["table"]),
        source=record.get("source", ""),
        is_validation=is_reserved or record.get("split") == "dev",
    )


def _assign_labels(record: Record) -> LabelAssignment | None:
    if "labels" in record:
        labels = record["labels"]
        return LabelAssignment(
            frozenset([labels] if isinstance(labels, str) else labels), frozenset()
        )
    if "source" not in record:
        raise KeyError("labels")
    if _EXCLUDED_TABLE.search(record["table"]):
        return None
    key = hash_column_identity(record["source"], record["table"], record.get("name") or "")
    if annotation := load_role_annotations().get(key):
        return _convert_roles(annotation)
    assignment = _merge_assignments(_load_model_labels().get(key), _map_publisher_label(record))
    if assignment is None:
        return None
    labels, unknown_labels = _resolve_binary_column(assignment, record)
    if "int" in labels | unknown_labels and _AGE_NAME.search((record.get("name") or "").lower()):
        unknown_labels |= {"age"}
    return LabelAssignment(labels, unknown_labels)


def _convert_roles(annotation: RoleAnnotation) -> LabelAssignment:
    """Derive the structural labels from the roles."""
    roles, include_ancestors = annotation.roles, BUILTIN_LABELS.tree.include_ancestors
    labels = set(annotation.labels).difference(annotation.allowed_labels)
    unknown_labels = set(include_ancestors({*annotation.labels, *annotation.allowed_labels}))
    structural = [_ROLE_LABELS[role] for role in roles if role in _ROLE_LABELS]
    unknown_labels.update(structural if roles else [*STRUCTURAL_LABELS, "identifier"])

    companions = [BUILTIN_LABELS[label].compatible_labels for label in labels - STRUCTURAL_LABELS]
    for label in structural:
        is_certain = label == _ROLE_LABELS.get(roles[0]) or {*roles} == {"quantity", "category"}
        if is_certain and (label == "int" or all(label in names for names in companions)):
            labels.add(label)
    if "identifier" in roles and not annotation.labels:
        unknown_labels.add("identifier")
    return LabelAssignment(frozenset(labels), frozenset(unknown_labels))


def _merge_assignments(
    by_model: LabelAssignment | None, by_publisher: LabelAssignment | None
) -> LabelAssignment | None:
    """The model's labels, with those that the publisher disputes made unknown."""
    if by_model is None or by_publisher is None:
        return by_model or by_publisher
    disputed = by_model.labels ^ by_publisher.labels
    disputed -= by_model.unknown_labels | by_publisher.unknown_labels
    # The older model labels predate the newer built-in labels, so there the publisher decides.
    labels = (by_model.labels - disputed) | (by_publisher.labels - V1_LABEL_NAMES)
    return LabelAssignment(labels, by_model.unknown_labels | disputed)


def _resolve_binary_column(assignment: LabelAssignment, record: Record) -> LabelAssignment:
    """No publisher distinguishes a 0/1 flag from two codes, so the column's name decides."""
    labels, unknown_labels = assignment
    values = {str(cell) for cell in record["values"]} - {"", "NA", "?"}
    if values not in ({"0", "1"}, {"0.0", "1.0"}) or "boolean" not in labels | unknown_labels:
        return assignment
    name = (record.get("name") or "").lower()
    labels = labels - {"boolean", "int"} | {"categorical"}
    if _CODE_NAME.fullmatch(name):
        return LabelAssignment(labels, unknown_labels - {"boolean"} | {"gender", "ethnicity"})
    if _PLACEHOLDER_NAME.fullmatch(name):
        return LabelAssignment(labels, unknown_labels | {"boolean"})
    return LabelAssignment(labels | {"boolean"}, unknown_labels)


def _map_publisher_label(record: Record) -> LabelAssignment | None:
    assignment = _find_publisher_mapping(record["source"], record["label"] or "")
    if assignment and "stored" in assignment.unknown_labels:
        unknown_labels = _list_possible_number_labels(record)
        return LabelAssignment(assignment.labels - unknown_labels, unknown_labels)
    return assignment


@lru_cache(maxsize=None)
def _find_publisher_mapping(source: str, label: str) -> LabelAssignment | None:
    for source_pattern, label_pattern, *fields in _read_tsv("publisher_labels.tsv"):
        if re.fullmatch(source_pattern, source) and re.fullmatch(label_pattern, label):
            return _parse_assignment(*fields)
    return None


@lru_cache(maxsize=None)
def _load_model_labels() -> dict[str, LabelAssignment]:
    assignments: dict[str, LabelAssignment] = {}
    for labels, unknown_labels, keys in _read_tsv("model_labels.tsv"):
        assignments.update(dict.fromkeys(keys.split(), _parse_assignment(labels, unknown_labels)))
    return assignments


@lru_cache(maxsize=None)
def _read_tsv(name: str) -> list[list[str]]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").split("\n")
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def _parse_assignment(labels: str, unknown_labels: str) -> LabelAssignment:
    """Expand the wildcards that the header of `publisher_labels.tsv` describes."""
    words = set(unknown_labels.split())
    wildcard: Iterable[str] = ()
    if words & {"*", "+"}:
        wildcard = BUILTIN_LABELS.keys() - (set() if "*" in words else V1_LABEL_NAMES)
    words.update(label for label in wildcard if f"-{label}" not in words)
    return LabelAssignment(frozenset(labels.split()), frozenset(words))


def _list_possible_number_labels(record: Record) -> frozenset[str]:
    """The unknown labels of a column stored as numbers, which may hold codes, keys or degrees."""
    name = (record["name"] or "").lower()
    values = set(record["values"]) - {"", "NA"}
    labels = {"latitude", "longitude"} if re.search(r"lat|lon|lng|^[xy]$", name) else set()
    if all(map(_INTEGER.fullmatch, values)):
        labels |= {"year", "datetime"}
        if len(values) <= _MAX_LEVEL_COUNT:
            labels |= {"int", "categorical", "ordinal", "boolean", "identifier"}
            labels |= {"gender", "ethnicity", "region_code"}
        if len(values) == len(record["values"]) or re.search("id|cod|n[or]|num|zip|fips", name):
            labels |= {"int", "categorical", "identifier", "postal_code", "region_code"}
    return frozenset(labels)


def _get_cells(record: Record) -> list[str]:
    """A record's cells. If it has only a sample and the statistics of a column of few values,
    cells drawn to match those statistics."""
    cells = ["" if cell is None else str(cell) for cell in record["values"]]
    stats, distinct_count = record.get("stats"), record.get("n_unique")
    if not stats or not distinct_count or record["n_rows"] <= len(cells):
        return cells
    rng = np.random.RandomState(distinct_count)
    levels = sorted(set(cells))
    minimum, maximum = stats["min_val"], stats["max_val"]
    is_consecutive = 1 < distinct_count == maximum - minimum + 1 <= _MAX_LEVEL_COUNT
    if is_consecutive and all(map(_INTEGER.fullmatch, levels)):
        numbers = np.arange(int(minimum), int(maximum) + 1)
        levels = [str(number) for number in numbers]
        weights = np.exp(-np.abs(numbers - stats["mean"]) / max(stats["std_dev"], 0.1))
    elif distinct_count <= len(levels):
        weights = rng.dirichlet(np.ones(len(levels)))
    else:
        return cells
    extra_count = max(min(record["n_rows"], 500) - len(levels), 0)
    return levels + rng.choice(levels, extra_count, p=weights / weights.sum()).tolist()
