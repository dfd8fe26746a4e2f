"""The file formats and the scorer of GermEval 2019 Task 1."""

from __future__ import annotations

import re
from typing import Dict, Iterable, Iterator, Mapping, Sequence, Set

from simon._utils.files import PathLike
from simon.errors import InputError
from simon.evaluation.metrics import ConfusionCounts, Metrics, build_label_matrix
from simon.models.tree import LabelTree
from simon.text.documents import Document, normalize_labels
from simon.text.lines import read_lines

FIELDS = ("title", "body", "authors", "published", "isbn")
SUBTASKS = ("subtask_a", "subtask_b")

Submission = Dict[str, Dict[str, Set[str]]]
"""For each subtask, the labels of each book."""

_TOPIC = re.compile(r"<topic\b[^>]*>(.*?)</topic>", re.DOTALL)


def read_books(path: PathLike, encoding: str | None = None) -> Iterator[Document]:
    """Read the `<book>` elements of a file. It is not valid XML: `&` and `<` are unescaped."""
    start = ""
    lines: list[str] = []
    for location, line in _split_after_books(path, encoding):
        if line.lstrip().startswith(("<book ", "<book>")):
            if start:
                break
            start, lines = location, []
        if start:
            lines.append(line)
            if line.rstrip().endswith("</book>"):
                yield _parse_book("\n".join(lines), start)
                start = ""
        elif not line.lstrip().startswith(("<root", "</root", "<?xml")):
            raise InputError(f"{location}: expected GermEval's <book>")
    if start:
        raise InputError(f"{start}: this <book> is never closed")


def _split_after_books(path: PathLike, encoding: str | None) -> Iterator[tuple[str, str]]:
    """The file's lines, split after each `</book>`."""
    for location, line in read_lines(path, encoding):
        for segment in filter(str.strip, re.split("(?<=</book>)", line)):
            yield location, segment


def _parse_book(element: str, location: str) -> Document:
    def get_content(tag: str) -> str | None:
        _, opened, rest = element.partition(f"<{tag}>")
        text, closed, _ = rest.partition(f"</{tag}>")
        if opened and not closed:
            raise InputError(f"{location}: this book's <{tag}> is never closed")
        return text if opened else None

    fields = {name: get_content(name) or "" for name in FIELDS}
    if not fields["isbn"]:
        raise InputError(f"{location}: this book has no <isbn>")
    categories = get_content("categories")
    labels = None if categories is None else normalize_labels(_TOPIC.findall(categories))
    return Document(fields["isbn"], fields, labels, location)


def format_submission(
    documents: Sequence[Document], labels: Sequence[Sequence[str]], tree: LabelTree
) -> Iterator[str]:
    """The lines of a submission: root labels for subtask A, then all labels for subtask B."""
    for document, book_labels in zip(documents, labels):
        if re.search(r"[\t\r\n]", "".join([document.id, *book_labels])):
            raise document.make_error(
                "a submission cannot hold a tab or line break in an id or label"
            )
    roots = [
        [label for label in book_labels if tree.parents[label] is None] for book_labels in labels
    ]
    for subtask, rows in zip(SUBTASKS, [roots, labels]):
        yield subtask
        yield from (
            "\t".join([book.id, *book_labels]) for book, book_labels in zip(documents, rows)
        )


def read_submission(path: PathLike, encoding: str | None = None) -> Submission:
    """Read a submission or a gold file, which has the same format."""
    submission: Submission = {}
    books = None
    for location, line in read_lines(path, encoding):
        book, *labels = (cell.strip() for cell in line.split("\t"))
        if book in SUBTASKS:
            books = submission.setdefault(book, {})
        elif books is None:
            raise InputError(f"{location}: expected {' or '.join(SUBTASKS)}")
        else:
            books.setdefault(book, set()).update(normalize_labels(filter(None, labels)))
    return submission


def score_submission(
    gold: PathLike, run: PathLike, encoding: str | None = None
) -> dict[str, float]:
    """The micro-F1 of each subtask that both files have."""
    targets, predicted = read_submission(gold, encoding), read_submission(run, encoding)
    subtasks = [subtask for subtask in targets if subtask in predicted]
    if not subtasks:
        raise InputError(f"{run}: has no subtask in common with {gold}")
    return {name: _count_outcomes(targets[name], predicted[name]).f1 for name in subtasks}


def _count_outcomes(
    gold: Mapping[str, Iterable[str]], run: Mapping[str, Iterable[str]]
) -> ConfusionCounts:
    """Confusion counts over the books of `gold`. A book missing from `run` has no labels."""
    rows = [list(gold.values()), [run.get(book, ()) for book in gold]]
    labels = sorted(
        {label for label_lists in rows for book_labels in label_lists for label in book_labels}
    ) or [""]
    targets, predicted = (build_label_matrix(label_lists, labels) for label_lists in rows)
    return Metrics.from_matrices(targets, predicted, labels).overall
