"""Finds a PDF's entry in the BibTeX and CSL files that lie beside it, or in a folder above it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from domain.decoding import decode
from domain.errors import UnreadableError
from domain.paper import Paper
from domain.settings import Settings
from domain.source import Document
from tools.reading.admission import explain_link_refusal, is_credential_name, is_hidden
from tools.reading.content import keep_letters
from tools.reading.references import Reference, parse_bibtex, parse_csl

_SHORTEST_TITLE = 16  # letters; a shorter one, such as "Introduction", names too many papers


class Bibliographies:
    """The bibliographies in a run's source folders. Each is read once, when a PDF near it is first used."""

    def __init__(self, roots: list[Path], settings: Settings, warn: Callable[[str], None]) -> None:
        self._roots, self._settings, self._warn = roots, settings, warn
        self._by_folder: dict[Path, list[Reference]] = {}

    def describe(self, document: Document) -> Document:
        """Return the document with the record that the user keeps of it, which goes before what it states itself."""
        path = Path(document.origin)
        root = next((root for root in self._roots if root in path.parents), None)
        if root is None or path.suffix.lower() != ".pdf":
            return document
        for folder in (folder for folder in path.parents if folder.is_relative_to(root)):
            if folder not in self._by_folder:
                self._by_folder[folder] = self._read_folder(folder, root)
            if paper := _find_entry(self._by_folder[folder], document, path.relative_to(folder).as_posix()):
                return document.model_copy(update={"paper": paper.fill_from(document.paper)})
        return document

    def _read_folder(self, folder: Path, root: Path) -> list[Reference]:
        references = []
        for file in (*sorted(folder.glob("*.[bB][iI][bB]")), *sorted(folder.glob("*.json"))):
            if is_hidden(file.name) or is_credential_name(file.name) or explain_link_refusal(file, root):
                continue
            try:
                references += self._read_file(file) if file.is_file() else []
            except (OSError, UnreadableError) as error:
                self._warn(f"Skipped {file}: {getattr(error, 'strerror', None) or error}.")
        return references

    def _read_file(self, file: Path) -> list[Reference]:
        if file.stat().st_size > self._settings.max_document_mb * 1e6:
            raise UnreadableError(self._settings.too_large)
        data = file.read_bytes()
        if file.suffix == ".json":
            with suppress(ValueError, RecursionError):  # most JSON is no bibliography
                return parse_csl(decode(data)) if b'"title"' in data.replace(b"\0", b"") else []
            return []
        references, failures = parse_bibtex(decode(data))
        if failures:
            self._warn(f"Read only part of {file}: {failures} of its entries are malformed or repeat a key.")
        return references


def _find_entry(references: list[Reference], document: Document, path: str) -> Paper | None:
    """Return the entry that names the file, or has its DOI or whole title. If several differ, none is chosen."""
    own, name, title = document.paper or Paper(), path.rpartition("/")[2], keep_letters(document.title)
    opening = {
        title,
        *(keep_letters(text) for each in document.passages[:2] for text in (*each.headings[:1], each.text)),
    }

    def is_other(paper: Paper) -> bool:
        return bool(own.doi and paper.doi and own.doi.lower() != paper.doi.lower())

    tests: list[Callable[[Paper, tuple[str, ...]], object]] = [
        lambda paper, files: any(f"/{file}".endswith(f"/{path}") for file in files),
        lambda paper, files: own.doi and own.doi.lower() == paper.doi.lower(),
        lambda paper, files: own.arxiv and own.arxiv == paper.arxiv,
        lambda paper, files: len(paper.title) > _SHORTEST_TITLE and keep_letters(paper.title) in opening,
        lambda paper, files: name == f"{paper.key}.pdf",
    ]
    for rank, test in enumerate(tests):
        found = [paper for paper, files in references if test(paper, files) and not (rank and is_other(paper))]
        if len({(keep_letters(paper.title), paper.year) for paper in found}) == 1:
            return found[0]
    return None
