"""The trees that the readers of HTML and XML formats walk."""

from typing import TypeAlias

from lxml import etree

Element: TypeAlias = etree._Element


def get_local_name(element: Element) -> str:
    """Return the element's tag without its namespace or prefix."""
    return str(element.tag).rpartition("}")[2].rpartition(":")[2]
