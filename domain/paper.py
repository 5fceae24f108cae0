"""What a reference list says of a paper. A field that no source states stays empty."""

import re
from typing import Literal

from pydantic import BaseModel, ConfigDict

# The names are those of the Citation Style Language. `article` is a preprint, or a paper of no known venue.
PaperKind = Literal["article", "article-journal", "paper-conference", "chapter", "book", "thesis", "report"]
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"{}\\]+")


class Name(BaseModel):
    """A person; or, with no given name, an organisation."""

    model_config = ConfigDict(frozen=True)

    family: str
    given: str = ""


OTHERS = Name(family="others")  # ends a list of authors that is not whole


class Paper(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: PaperKind = "article"
    title: str = ""
    authors: tuple[Name, ...] = ()
    editors: tuple[Name, ...] = ()
    year: int | None = None
    venue: str = ""  # the journal, proceedings or book that it is in
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""  # or the school of a thesis, or the institution of a report
    genre: str = ""  # of a thesis or report, such as "PhD thesis"
    doi: str = ""
    arxiv: str = ""  # its identifier there
    key: str = ""  # the user's own citation key

    @property
    def author_year(self) -> str:
        """Such as "Okafor and Lind 2021". Empty unless both are known."""
        names = [name.family for name in self.authors]
        if not names or not self.year:
            return ""
        is_many = len(names) > 2 or OTHERS in self.authors
        return f"{names[0]} et al. {self.year}" if is_many else f"{' and '.join(names)} {self.year}"

    def fill_from(self, other: "Paper | None") -> "Paper":
        """Return this record, with the other's fields where it has none."""
        stated = {name: value for name, value in self if value != Paper.model_fields[name].default}
        return other.model_copy(update=stated) if other else self


def find_dois(text: str) -> list[str]:
    """Return the different DOIs in the text, without the punctuation that follows them."""
    found = (doi.rstrip(".,;:") for doi in _DOI.findall(text))
    closed = (
        doi[:-1].rstrip(".") if doi.count(")") + doi.count("]") > doi.count("(") + doi.count("[") else doi
        for doi in found
    )
    return list({doi.lower(): doi for doi in closed}.values())
