"""Calendar dates in English text, however they are written."""

import re
from dataclasses import dataclass

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
# May and March are also verbs, and the short forms are also words and names: those need their capital.
_MONTH = (
    r"(?P<month>(?i:january|february|april|june|july|august|september|october|november|december)|May|MAY|March|MARCH"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\b\.?|(?:may|march)(?= \d)"
    r"|(?:JAN|FEB|MAR|APR|JUN|JUL|AUG|SEPT?|OCT|NOV|DEC)\b)(?![^\W\d])"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,]\d{1,3}\b)"
_YEAR = r"(?P<year>[12]\d{3})(?!\d)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"\b{_YEAR}[-/](?P<month>0[1-9]|1[0-2])[-/]{_DAY}",
        rf"(?<![\d./])(?P<day>1[3-9]|[23]\d)[./](?P<month>0?[1-9]|1[0-2])[./]{_YEAR}",
        rf"(?<![\d./])(?P<month>0?[1-9]|1[0-2])/(?P<day>1[3-9]|[23]\d)/{_YEAR}",
        rf"\b{_DAY} (?:of )?{_MONTH}(?! \d\d?\b(?!:))(?:,? {_YEAR})?",
        rf"\b{_MONTH} (?:the )?{_DAY}(?: ?, ?{_YEAR}| (?P<bare_year>[12]\d{{3}})\b)?",
        rf"\b{_MONTH}(?:,| of)? {_YEAR}",
        rf"(?<=[a-z,] ){_MONTH}(?! [A-Z])",
    )
]


@dataclass(frozen=True)
class Date:
    text: str
    month: int
    day: int | None
    year: int | None

    def fits(self, other: "Date") -> bool:
        """Return whether both can be the same day."""
        parts = ((self.month, other.month), (self.day, other.day), (self.year, other.year))
        return all(ours == theirs or None in (ours, theirs) for ours, theirs in parts)


def split_dates(text: str) -> tuple[list[Date], str]:
    """Return the dates in the text, and the text with each date reduced to its year."""
    found: list[Date] = []

    def take(match: re.Match[str]) -> str:
        parts = match.groupdict()
        name, day, year = parts["month"], parts.get("day"), parts.get("year") or parts.get("bare_year")
        month = int(name) if name.isdigit() else _MONTHS.index(name[:3].casefold()) + 1
        found.append(Date(match.group(), month, int(day) if day else None, int(year) if year else None))
        return f"; {year or ''};"

    for form in _FORMS:
        text = form.sub(take, text)
    return found, text
