"""The formats in which one page can be exported."""

from typing import Literal, NamedTuple

Format = Literal["html", "markdown", "docx", "pdf", "bibtex", "csl-json", "csv"]


class FileType(NamedTuple):
    suffix: str
    media_type: str


FORMATS: dict[Format, FileType] = {
    "html": FileType(".html", "text/html"),
    "markdown": FileType(".md", "text/markdown"),
    "docx": FileType(".docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
    "pdf": FileType(".pdf", "application/pdf"),
    "bibtex": FileType(".bib", "application/x-bibtex"),
    "csl-json": FileType(".json", "application/vnd.citationstyles.csl+json"),
    "csv": FileType(".csv", "text/csv"),
}
