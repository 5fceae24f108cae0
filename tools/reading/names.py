"""Authors' names, parted into given and family names by BibTeX's rules."""

from collections.abc import Iterable

from domain.decoding import clean
from domain.paper import OTHERS, Name
from domain.text import squeeze

_MOST_AUTHORS = 100  # the record is kept with every quote, and some papers have thousands
_SUFFIXES = ("Jr", "Jr.", "Sr", "Sr.", "II", "III", "IV")


def parse_names(names: Iterable[str]) -> tuple[Name, ...]:
    """Parse names such as "Ada van Lind" and "van Lind, Ada". One in braces is an organisation's."""
    return limit_names([_parse_name(name) for each in names if (name := squeeze(clean(each)))])


def limit_names(names: list[Name]) -> tuple[Name, ...]:
    return (*names[:_MOST_AUTHORS], OTHERS) if len(names) > _MOST_AUTHORS else tuple(names)


def _parse_name(name: str) -> Name:
    from bibtexparser.middlewares.names import parse_single_name_into_parts  # imported late: few files name authors

    rest, _, ending = name.rpartition(" ")
    name, suffix = (rest.rstrip(","), [ending]) if rest and ending in _SUFFIXES else (name, [])
    parts = parse_single_name_into_parts(name, strict=False)
    return Name(family=" ".join([*parts.von, *parts.last, *parts.jr, *suffix]), given=" ".join(parts.first))
