"""The audit behind `sourcebook check`: captures, quotes, citations, links and scores. It changes nothing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path
from typing import get_args

from pydantic import BaseModel

from domain.claim import Evidence
from domain.errors import VaultError
from domain.obsidian import FOOTNOTE_REFERENCE
from domain.page import Conflict
from domain.source import Document, SourceKind
from domain.text import words
from vault.changes.conflicts import CONFLICTS, OLD_CONFLICTS, Conflicts, Filed, claims_of
from vault.changes.revisions import HISTORY, OLD_HISTORY, History, Revision
from vault.derived.lookup import find_page
from vault.derived.tag_file import TAG_GRAPH, TagGraph
from vault.merging.base import Base, units_of
from vault.merging.cutting import list_sentences
from vault.merging.labels import CALCULATED, OUR_LABEL, shorten_label
from vault.merging.meaning import normalize_text, plain
from vault.merging.merge import require_mergeable
from vault.merging.shown import wording_shown
from vault.merging.units import split_units
from vault.obsidian import frontmatter
from vault.obsidian.markup import find_wikilinks, without_code
from vault.pages.captures import parse_capture, path_of, read_capture
from vault.pages.footnotes import cited_by, footnote_label, gather_footnotes, working_of
from vault.pages.ledger import Ledger, Tracked, read_ledger
from vault.storage.disk import PAGE_ID, list_files, mark_of, read_record, read_text
from vault.storage.names import file_name, ledger_path, name_key, name_keys
from vault.storage.transaction import PENDING
from vault.store import Vault

_KIND = "|".join(get_args(SourceKind))
_LINK = r"\[\[.+#\^p\d+\|.+\]\]"
_DEFINITION = re.compile(
    rf"\[\^s\w+-\d+\]: .+ \((?:{_KIND})[,)].* · {_LINK} · \S|\[\^sum-\w+\]: {CALCULATED}\S"
    rf"|\[\^\w+-\d+\]: \[(?:{_KIND})\] .* — \S.* \| Claim: .+{_LINK}\) \| Evidence: \S"  # of earlier releases
)
_BARE_LINK = re.compile(r"(?<!\]\()(?<![\w/=])https?://[^\s>]+")


class Problem(BaseModel):
    path: str  # relative to the vault
    kind: str  # capture, quote, citation, link, score, duplicate, damaged, stale or unfinished
    message: str

    def __str__(self) -> str:
        return self.message if self.message.startswith(self.path) else f"{self.path}: {self.message}"


def audit(vault: Vault, ref: str | None = None) -> list[Problem]:
    """Check one page, or every file of ours. The user's own notes are never judged."""
    with vault.reading() as catalogue:
        catalogue.refresh()
        ids = [find_page(catalogue, ref)] if ref else catalogue.column("SELECT id FROM pages ORDER BY path")
        auditor = _Auditor(vault.root)
        problems = [problem for page_id in ids for problem in auditor.check_page(page_id, catalogue.path(page_id))]
        catalogue.refresh_notes()
        for copy, path in catalogue.copies().items():
            if ref is None or path == catalogue.path(ids[0]):
                message = f"It has the id of {path}, which is the one kept up to date. Remove `id` from the copy."
                problems.append(Problem(path=copy, kind="duplicate", message=message))
        if ref is None:
            problems += auditor.check_records()
            problems += auditor.check_uncited_captures()
            for path, mark in catalogue.database.execute("SELECT path, mark FROM notes WHERE mark != ''"):
                problems += auditor.check_other_file(path, mark)
    return list({(problem.path, problem.message): problem for problem in problems}.values())


class _Auditor:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.files = list_files(root, suffix="", skip=("meta/pages", "meta/plans"))
        # A vault inside a larger Obsidian vault may link to the notes around it.
        outer = next((folder for folder in root.parents if (folder / ".obsidian").is_dir()), None)
        around = list_files(outer, suffix="", skip=(root.relative_to(outer).as_posix(),)) if outer else []
        self.names = name_keys(self.files + around)
        self.checked: set[str] = set()

    def check_page(self, page_id: str, path: str) -> Iterator[Problem]:
        try:
            ledger = read_ledger(self.root, page_id)
        except VaultError as error:
            yield Problem(path=ledger_path(page_id), kind="damaged", message=str(error))
            return
        if ledger and path:
            text = read_text(self.root / path) or ""
            documents: dict[str, Document] = {}
            yield from self._check_quotes(ledger, path, documents)
            yield from self._check_markdown(path, text, ledger.base)
            if ledger.is_stale(text):  # the other checks would take its older text for the user's edits
                message = "An older version was saved over the current one. Run `sourcebook tidy` to merge the two."
                yield Problem(path=path, kind="stale", message=message)
                return
            yield from _check_citations(ledger, path, text)
            yield from _check_marks(ledger, path, text)
            yield from _check_edited_quotations(ledger, path, text, documents)
            yield from _check_scores(ledger, path, text)

    def _check_quotes(self, ledger: Ledger, path: str, documents: dict[str, Document]) -> Iterator[Problem]:
        """Yield a problem for each quote that its capture lacks.

        The captures that are read are added to `documents`.
        """
        claims = ledger.claims() + [claim for conflict in ledger.disputes for claim in claims_of(conflict)]
        for evidence in (each for claim in claims for each in claim.evidence):
            self.checked.add(path_of(evidence))
            try:
                if evidence.source not in documents:
                    documents[evidence.source] = read_capture(self.root, evidence)
            except VaultError as error:
                yield Problem(path=path_of(evidence), kind="capture", message=str(error))
                continue
            if not documents[evidence.source].holds(evidence.quote, evidence.passage):
                message = f"“{evidence.quote[:60]}” is not in passage {evidence.passage} of {path_of(evidence)}."
                yield Problem(path=path, kind="quote", message=message)

    def _check_markdown(self, path: str, text: str, base: Base, is_page: bool = True) -> Iterator[Problem]:
        try:
            require_mergeable(path, text, base)
        except VaultError as error:
            yield Problem(path=path, kind="damaged", message=str(error))
        yaml, body = frontmatter.split(text)
        linking = (entry for name, entry in frontmatter.entries(yaml).items() if name != "title")  # a title is text
        for target, anchor in find_wikilinks("".join([*linking, body])):
            if target and name_key(target) not in self.names:
                yield Problem(path=path, kind="link", message=f"The link [[{target}]] leads nowhere.")
            elif not target and anchor.startswith("^") and not re.search(rf"\s{re.escape(anchor)}\b", text):
                yield Problem(path=path, kind="link", message=f"The link [[#{anchor}]] leads nowhere.")
        yield from _check_footnotes(path, body, base, is_page)

    def check_other_file(self, path: str, mark: str) -> Iterator[Problem]:
        """Yield the problems of a file of ours that has no ledger. The log is skipped, as it may name deleted pages."""
        if mark == "index" or mark.startswith("f-"):
            yield from self._check_markdown(path, read_text(self.root / path) or "", Base(), is_page=False)
        elif mark.startswith("p-") and not (self.root / ledger_path(mark)).exists():
            yield Problem(path=path, kind="damaged", message=f"Its ledger {ledger_path(mark)} is missing.")

    def check_uncited_captures(self) -> Iterator[Problem]:
        for path in self.files:
            if path.startswith("raw/sources/") and path not in self.checked and mark_of(self.root / path) == "capture":
                try:
                    parse_capture(read_text(self.root / path) or "", path)
                except VaultError as error:
                    yield Problem(path=path, kind="capture", message=str(error))

    def check_records(self) -> Iterator[Problem]:
        kinds: dict[str, type[BaseModel]] = {OLD_CONFLICTS: Conflicts, OLD_HISTORY: History, TAG_GRAPH: TagGraph}
        folders: dict[str, type[BaseModel]] = {"meta/files": Tracked, CONFLICTS: Filed, HISTORY: Revision}
        for folder, kind in folders.items():
            kinds |= {path: kind for path in self.files if path.startswith(f"{folder}/") and path.endswith(".json")}
        ledgers = list_files(self.root, ".json", folder="meta/pages/")
        copies = [path for path in ledgers if not PAGE_ID.fullmatch(Path(path).stem)]
        for path, kind in kinds.items():
            try:
                record = read_record(self.root, path, kind)
            except VaultError as error:
                yield Problem(path=path, kind="damaged", message=str(error))
                continue
            named = record.conflict if isinstance(record, Filed) else record
            if isinstance(named, Revision | Tracked | Conflict) and Path(path).stem != file_name(named.id):
                copies.append(path)
        for path in copies:
            message = (
                "It is a copy of a record, as sync tools leave them. Delete it, or put it in the original's place."
            )
            yield Problem(path=path, kind="duplicate", message=message)
        if (self.root / PENDING).exists():
            message = "A change is under way or was interrupted. Resume its run; any other write completes it too."
            yield Problem(path=PENDING, kind="unfinished", message=message)


def _check_footnotes(path: str, body: str, base: Base, is_page: bool) -> Iterator[Problem]:
    units = split_units(body)
    definitions = {unit.key[2:-1]: plain(unit.text) for unit in units if unit.is_footnote}
    prose = without_code("\n".join(unit.text for unit in units if not unit.is_footnote))
    # A formatter drops escapes that only Obsidian needs, so a quote of ours may seem to hold an address or a footnote.
    parts = (part for unit in units if not (unit.is_footnote or base.wrote(unit)) for part in unit.parts)
    typed = without_code("\n".join(part.text for part in parts if not base.own(part)))
    for label in FOOTNOTE_REFERENCE.findall(prose):
        is_ours = re.fullmatch(OUR_LABEL, label)
        if label not in definitions and (is_ours or f"[^{label}]" in typed):
            yield Problem(path=path, kind="citation", message=f"The footnote [^{label}] has no definition.")
        elif is_ours and not _DEFINITION.match(definitions[label]):
            message = f"The footnote [^{label}] must give title, source type, passage and place, or a sum's working."
            yield Problem(path=path, kind="citation", message=message)
    for address in _BARE_LINK.findall(typed) if is_page else ():  # a list of references may well hold them
        yield Problem(path=path, kind="link", message=f"{address} is a bare link. Give it a title, or cite it.")


def _check_citations(ledger: Ledger, path: str, text: str) -> Iterator[Problem]:
    footnotes = gather_footnotes(ledger)
    for unit in units_of(text):
        label = unit.key[2:-1]
        if not unit.is_our_footnote or not (footnote := footnotes.get(shorten_label(label))):
            continue
        shown = plain(unit.text)
        if not footnote.evidence:
            if not any(normalize_text(working_of(claim)) in shown for claim in footnote.claims):
                yield Problem(path=path, kind="citation", message=f"The sum in the footnote [^{label}] was changed.")
        elif not any(f"{each.source}#^p{each.passage}|" in shown for each in footnote.evidence):
            yield Problem(path=path, kind="citation", message=f"The footnote [^{label}] does not open its passage.")


def _check_marks(ledger: Ledger, path: str, text: str) -> Iterator[Problem]:
    """Yield a problem for each sentence of ours that has been given the footnote of a passage that it does not cite."""
    allowed: dict[str, set[str]] = defaultdict(set)
    for block in ledger.blocks():
        code = [claim for claim in block.claims if claim.kind == "code"]  # its footnotes stand on the line above
        for claim in block.all_claims():
            for each in (claim, *code):
                allowed[wording_shown(claim)] |= {*cited_by(each), *map(footnote_label, each.evidence)}
    for unit in (each for each in units_of(text) if each.has_statements and not ledger.base.wrote(each)):
        for part in filterfalse(ledger.base.own, list_sentences(ledger.base.split_known(unit))):
            versions = (normalize_text(part.wording), normalize_text(part.words).strip('"…'))
            said = next((each for each in versions if each in allowed), "")
            for label in sorted(part.labels - allowed[said]) if said else ():
                message = f"“{said[:60]}” does not rest on the passage that [^{label}] opens. Restore its footnote."
                yield Problem(path=path, kind="citation", message=message)


def _check_edited_quotations(ledger: Ledger, path: str, text: str, documents: dict[str, Document]) -> Iterator[Problem]:
    """Yield a problem for each cited quotation that the user edited into words that its source does not have."""
    quoted = {footnote_label(claim.evidence[0]): claim.evidence[0] for claim in ledger.claims() if not claim.wording}
    for unit in units_of(text):
        edited = (part for part in unit.parts if unit.key.startswith("b-") and not ledger.base.own(part))
        for part in () if ledger.base.wrote(unit) else edited:
            sources = (quoted[label] for label in part.labels if label in quoted)
            if any(_is_misquoted(plain(part.text), each, documents.get(each.source)) for each in sources):
                message = f"The quotation in ^{unit.key} was changed. Restore it, or drop its quotation marks."
                yield Problem(path=path, kind="quote", message=message)


def _is_misquoted(text: str, evidence: Evidence, document: Document | None) -> bool:
    """Return whether the text quotes words that the cited passage lacks. A shorter or longer quote is fine."""
    text = text.replace(f"[^{evidence.source}-{evidence.passage}]", mark := f"[^{footnote_label(evidence)}]")
    before, closing, _ = text.rpartition(f'"{mark}')
    if not closing or " ".join(words(evidence.quote)) in " ".join(words(before)):
        return False
    passages = document.passages[evidence.passage - 1 :][: len(evidence.shapes)] if document else ()
    source = " ".join(words(" ".join(passage.text for passage in passages) or evidence.quote))
    return any(" ".join(words(part)) not in source for part in re.split(r"…|\.\.\.", before.rpartition('"')[2]))


def _check_scores(ledger: Ledger, path: str, text: str) -> Iterator[Problem]:
    for name, value in ledger.scores.measured().items():
        if not 0 <= value <= 1:
            yield Problem(path=path, kind="score", message=f"Its {name} score of {value} is not between 0 and 1.")
    shown = frontmatter.find_edits(ledger.base.properties, frontmatter.split(text)[0]).get("quality_score")
    if shown is not None:
        message = f"quality_score is {shown}, but its parts give {ledger.scores.overall}."
        yield Problem(path=path, kind="score", message=message)
