"""The properties of a note or a page, as the web pages show them."""

from markupsafe import Markup

from vault.obsidian.html import Links, inline_html

_SHOWN_ELSEWHERE = ("title", "tags", "sourcebook")


def render_properties(properties: dict[str, object], links: Links) -> dict[str, list[Markup]]:
    """Return each property's values as HTML, leaving out empty properties and those shown elsewhere on the page."""
    items = {name: _flatten_value(value) for name, value in properties.items() if name not in _SHOWN_ELSEWHERE}
    return {name: [inline_html(text, links) for text in texts] for name, texts in items.items() if texts}


def _flatten_value(value: object) -> list[str]:
    match value:
        case None | "":
            return []
        case bool():
            return ["yes" if value else "no"]
        case [[str(name)]]:  # YAML reads a link without quotes as a list in a list
            return [f"[[{name}]]"]
        case list():
            return [text for each in value for text in _flatten_value(each)]
        case dict():
            return [f"{name}: {', '.join(_flatten_value(each))}" for name, each in value.items()]
    return [str(value)]
