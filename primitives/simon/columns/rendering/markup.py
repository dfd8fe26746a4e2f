"""An HTML builder that escapes every plain string."""

from __future__ import annotations

from html import escape

from simon._utils.printing import escape_control_characters


class Markup(str):
    """HTML built by `build_tag`, which is not escaped again."""


def build_tag(selector: str, *children: str, **attributes: object) -> Markup:
    """Return an HTML element.

    Args:
        selector: The element's name and classes, as in `td.name`.
        *children: Its content. A string that is not `Markup` is escaped.
        **attributes: Its attributes. `data_key` is written as `data-key`, and None is omitted.
    """
    name, *classes = selector.split(".")
    attributes = {"class": " ".join(classes) or None, **attributes}
    attribute_text = "".join(
        f' {key.replace("_", "-")}="{_escape_text(str(value))}"'
        for key, value in attributes.items()
        if value is not None
    )
    content = "".join(
        child if isinstance(child, Markup) else _escape_text(child) for child in children
    )
    return Markup(f"<{name}{attribute_text}>{content}</{name}>")


def _escape_text(text: str) -> str:
    return escape(escape_control_characters(text))
