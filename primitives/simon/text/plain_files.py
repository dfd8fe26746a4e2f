"""Documents without named fields: a directory per class, and headerless label-and-text rows."""

from __future__ import annotations

import logging
import os
import re
from pathlib import Path
from typing import Iterable, Iterator, Sequence

from simon.errors import InputError
from simon.text.documents import UNNAMED_FIELD, Document, normalize_labels, split_labels
from simon.text.lines import read_text_lines

FASTTEXT_PREFIX = "__label__"

_SYSTEM_FILE = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini|.*~", re.IGNORECASE)
_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')
_log = logging.getLogger(__name__)


def read_directory(directory: Path, encoding: str | None) -> Iterator[Document]:
    """Read each file below a subdirectory as a document whose label is that subdirectory's name.

    If there is no subdirectory, the files of `directory` are unlabelled documents. The id is the
    relative path. Hidden files, backups and file manager metadata are skipped.
    """
    paths = [path.relative_to(directory) for path in _list_files(directory)]
    has_classes = any(len(path.parts) > 1 for path in paths)
    skipped = [path for path in paths if has_classes and len(path.parts) == 1]
    if skipped:
        message = "%s: skipped %d files outside the class directories (first: %s)"
        _log.warning(message, directory, len(skipped), skipped[0])
    for path in paths:
        if not has_classes or len(path.parts) > 1:
            text = "".join(read_text_lines(directory / path, encoding)).replace("\r\n", "\n")
            labels = normalize_labels(path.parts[:1]) if has_classes else None
            yield Document(path.as_posix(), {UNNAMED_FIELD: text}, labels, str(directory / path))


def parse_fasttext_lines(lines: Iterable[tuple[str, str]]) -> Iterator[Document]:
    """Parse located lines in which each token that starts with `__label__` is a label."""
    for number, (location, line) in enumerate(lines, 1):
        tokens, start = line.split(), len(FASTTEXT_PREFIX)
        labels = [token[start:] for token in tokens if token.startswith(FASTTEXT_PREFIX)]
        if not all(labels):
            raise InputError(f"{location}: expected a label directly after {FASTTEXT_PREFIX}")
        text = " ".join(token for token in tokens if not token.startswith(FASTTEXT_PREFIX))
        yield Document(str(number), {UNNAMED_FIELD: text}, normalize_labels(labels), location)


def split_tab_line(line: str) -> list[str]:
    """Split at tabs. A quote is literal unless quotes enclose the whole cell."""
    return [
        match[1].replace('""', '"') if (match := _QUOTED_CELL.fullmatch(cell)) else cell
        for cell in line.split("\t")
    ]


def parse_pairs(
    rows: Sequence[Sequence[str]], locations: Sequence[str], header: bool | None
) -> list[Document] | None:
    """Parse rows of a label and a text in either order. Return None if the first is a header.

    The label column has fewer distinct values, or else the shorter ones. If `header` is None, the
    first row counts as a document only if its label recurs and its text has several words.
    """
    if header:
        return None
    columns = [[row[index].strip() for row in rows] for index in (0, 1)]
    labels, texts = sorted(columns, key=lambda cells: (len(set(cells)), sum(map(len, cells))))
    is_recurring = any(
        set(split_labels(labels[0])) & set(split_labels(cell)) for cell in labels[1:]
    )
    # Scripts without spaces between words are not ASCII.
    is_sentence = len(texts[0].split()) > 1 or not texts[0].isascii()
    if header is None and not (is_recurring and is_sentence):
        return None
    return [
        Document(str(number), {UNNAMED_FIELD: text}, split_labels(label), location)
        for number, (label, text, location) in enumerate(zip(labels, texts, locations), 1)
    ]


def _list_files(directory: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    if directory.resolve() in ancestors:
        raise InputError(f"{directory}: a symbolic link points to its own ancestor")
    try:
        names = sorted(name for name in os.listdir(directory) if not _SYSTEM_FILE.fullmatch(name))
    except OSError as error:
        raise InputError(f"{directory}: {error.strerror}") from error
    for path in map(directory.joinpath, names):
        yield from _list_files(path, (*ancestors, directory.resolve())) if path.is_dir() else [path]
