"""Annotations as one self-contained HTML page."""

from __future__ import annotations

from base64 import b64encode
from dataclasses import dataclass
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Sequence

from simon._utils.printing import escape_control_characters, format_count
from simon.columns.rendering.charts import Histogram, TopValues, render_chart
from simon.columns.rendering.markup import Markup, build_tag
from simon.columns.rendering.summaries import (
    AnnotationDict,
    ColumnDict,
    describe_keys,
    format_column_name,
    format_contents,
    format_overview,
    format_table_title,
    get_confidence,
    list_cell_groups,
    list_warnings,
)
from simon.tables.reading import describe

_MAX_NAME_LENGTH = 200
_MAX_CELL_LENGTH = 80
_MAX_EXPANDED_CELLS = 3
_MAX_LISTED_ROWS = 5


@dataclass(frozen=True)
class QualityFlag:
    """A suspected fault in a column's data, with the cells that show it."""

    message: str
    examples: Sequence[str] = ()


@dataclass(frozen=True)
class ColumnPreview:
    """What the page shows of one column's values."""

    examples: list[str]
    missing_count: int
    chart: Histogram | TopValues | None
    flags: Sequence[QualityFlag] = ()
    is_redacted: bool = False
    """Whether values were omitted as personal data."""


@dataclass(frozen=True)
class PageSection:
    """One table's annotation, with either no previews or one per column."""

    annotation: AnnotationDict
    previews: Sequence[ColumnPreview] = ()
    duplicate_rows: Sequence[int] = ()
    """The 1-based numbers of the rows that equal an earlier row."""


def render_page(sections: Sequence[PageSection]) -> str:
    """Return an HTML document with one table per section. It loads no external resource."""
    script = _read_asset("page.js")
    titles = [format_table_title(section.annotation) for section in sections]
    title = titles[0] if len(titles) == 1 else format_count(len(titles), "table")
    return Template(_read_asset("page.html")).substitute(
        title=build_tag("title", title),
        style=_read_asset("page.css"),
        sections="\n".join(map(_render_section, sections)),
        script=script,
        script_hash=b64encode(sha256(script.encode()).digest()).decode(),
    )


def render_iframe(sections: Sequence[PageSection]) -> str:
    """Return the page in an iframe, which isolates its style and script from a notebook's."""
    height = min(640, sum(200 + 84 * len(section.annotation["columns"]) for section in sections))
    return (
        f'<iframe sandbox="allow-scripts" title="SIMON report" style="width:100%;'
        f'height:{height}px;border:0" srcdoc="{escape(render_page(sections))}"></iframe>'
    )


def _read_asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _render_section(section: PageSection) -> Markup:
    annotation, previews = section.annotation, section.previews
    headings = list(map(_render_sort_heading, ("#", "Column", "Type and labels", "Confidence")))
    headings.append(build_tag("th", "Reason", scope="col"))
    if previews:
        headings += [build_tag("th", title, scope="col") for title in ("Examples", "Values")]
        headings.append(_render_sort_heading("Missing"))
    rows = [
        _render_row(column, index, previews[index] if previews else None, annotation["rows"])
        for index, column in enumerate(annotation["columns"])
    ]
    doubtful_count = sum(
        bool(list_warnings(column) or (previews and previews[index].flags))
        for index, column in enumerate(annotation["columns"])
    )
    table_head = build_tag("thead", build_tag("tr", *headings))
    return build_tag(
        "section",
        build_tag("h2", format_table_title(annotation)),
        build_tag("p", format_overview(annotation, doubtful_count)),
        build_tag("p.reading", " ".join(describe(annotation["reading"]))),
        *(build_tag("p.reading", line) for line in describe_keys(annotation)),
        _render_duplicate_rows(section.duplicate_rows),
        build_tag("table", table_head, build_tag("tbody", *rows)),
    )


def _render_duplicate_rows(rows: Sequence[int]) -> str:
    if not len(rows):
        return ""
    listed = ", ".join(map(str, rows[:_MAX_LISTED_ROWS])) + ", ..." * (len(rows) > _MAX_LISTED_ROWS)
    badge = build_tag("span.warning", format_count(len(rows), "duplicate row"))
    return build_tag("p.duplicates", badge, f" row {listed}")


def _render_sort_heading(title: str) -> Markup:
    return build_tag("th", build_tag("button", title, type="button"), scope="col")


def _render_row(
    column: ColumnDict, index: int, preview: ColumnPreview | None, row_count: int
) -> Markup:
    confidence, warnings = get_confidence(column), list_warnings(column)
    name = escape_control_characters(format_column_name(column, index), _MAX_NAME_LENGTH)
    type_badge = build_tag("span.type", column["type"], data_type=column["type"])
    flags = preview.flags if preview else ()
    meter = build_tag("div.meter", style=f"--fraction:{confidence:.0%}")
    cells = [
        build_tag("td.index", str(index), data_number=index),
        build_tag("th.name", name, scope="row"),
        build_tag("td", type_badge, _render_labels(column), *_render_personal_data(column)),
        build_tag("td.confidence", f"{confidence:.0%}", meter, data_number=confidence),
        build_tag(
            "td.reason",
            build_tag("div", column["reason"]),
            *(build_tag("span.warning", warning) for warning in warnings),
            *_render_invalid_cells(column),
            *map(_render_flag, flags),
        ),
    ]
    if preview:
        examples = [escape_control_characters(cell, _MAX_CELL_LENGTH) for cell in preview.examples]
        items = [build_tag("div", cell, title=cell) for cell in examples]
        if preview.is_redacted:
            items.append(build_tag("div.redacted", "personal data hidden"))
        cells += [
            build_tag("td.examples", *items),
            build_tag("td.chart", render_chart(preview.chart) if preview.chart else ""),
            _render_missing_cell(preview.missing_count, row_count),
        ]
    return build_tag("tr.doubtful" if warnings or flags else "tr", *cells)


def _render_labels(column: ColumnDict) -> Markup:
    labels = [
        build_tag("span", label, title=f"score {column['scores'].get(label, 0):.2f}")
        for label in column["labels"]
    ]
    return build_tag("div.labels", *labels)


def _render_personal_data(column: ColumnDict) -> list[Markup]:
    if not (category := column["personal_data"]):
        return []
    badge = build_tag("span.personal", f"personal: {category}", data_category=category)
    return [badge, build_tag("div.contents", format_contents(column))]


def _render_flag(flag: QualityFlag) -> Markup:
    examples = [escape_control_characters(cell, _MAX_CELL_LENGTH) for cell in flag.examples]
    badge = build_tag("span.warning", flag.message)
    return build_tag("div.flag", badge, *(build_tag("code", cell) for cell in examples))


def _render_invalid_cells(column: ColumnDict) -> list[Markup]:
    items = [
        build_tag(
            "div.invalid",
            build_tag("code", escape_control_characters(invalid["cell"], _MAX_CELL_LENGTH)),
            f" in row {invalid['row']}",
        )
        for group in list_cell_groups(column)
        for invalid in group.cells
    ]
    expanded, collapsed = items[:_MAX_EXPANDED_CELLS], items[_MAX_EXPANDED_CELLS:]
    if collapsed:
        summary = build_tag("summary", f"the next {len(collapsed)}")
        expanded.append(build_tag("details", summary, *collapsed))
    return expanded


def _render_missing_cell(missing_count: int, row_count: int) -> Markup:
    if not missing_count:
        return build_tag("td.missing", data_number=0)
    fraction = missing_count / row_count
    text = "<1%" if fraction < 0.01 else ">99%" if 0.99 < fraction < 1 else f"{fraction:.0%}"
    title = format_count(missing_count, "cell")
    return build_tag("td.missing", text, title=title, data_number=missing_count)
