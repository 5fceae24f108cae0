"""Starting the check of a user's own document, and reading what came of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from domain.actors import Actor
from domain.decoding import clean
from domain.errors import InputError, NotFoundError
from domain.factcheck import Finding, UserDocument
from domain.page import Researcher
from domain.plan import Plan, Question
from domain.privacy import is_marked_private, is_note_name
from domain.records import DOCUMENT, FINDINGS
from domain.run import Request
from domain.source import PROVIDERS
from domain.text import digest
from service.runs.view import Run
from service.store.journal import StoredJournal
from service.user_files import decode_text

if TYPE_CHECKING:
    from service.services import Services

_NOTE = "Check my document against the sources."


@dataclass(frozen=True)
class Upload:
    name: str  # its ending tells the format
    data: bytes
    path: str = ""  # if it lies on this machine

    @classmethod
    def of_text(cls, text: str) -> "Upload":
        """Return pasted text as Markdown. If it has no blank line, each of its lines is a paragraph."""
        text = clean(text).strip()
        is_spaced = "\n\n" in text or text.startswith("---") or "\n|" in text or "```" in text
        return cls("Pasted text.md", (text if is_spaced else text.replace("\n", "\n\n")).encode())

    @classmethod
    def of_file(cls, path: Path, services: "Services") -> "Upload":
        try:
            with path.open("rb") as file:  # one byte over the limit is enough for the reader to refuse it
                return cls(
                    path.name, file.read(int(services.settings.max_document_mb * 1e6) + 1), os.path.realpath(path)
                )
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None

    @property
    def is_private(self) -> bool:
        return is_note_name(self.name) and is_marked_private(decode_text(self.data, self.name, len(self.data)))


@dataclass(frozen=True)
class Report:
    """A checked document with its findings, by the statement's number. While the run works, some are missing."""

    document: UserDocument
    findings: dict[int, Finding]
    settled: int  # how many statements are done, the opinions among them too


def start_check(
    services: "Services",
    upload: Upload,
    sources: Sequence[str] | None = None,
    researcher: Researcher | None = None,
    auto_approve: bool = False,
    skip_links: bool = False,
    by: Actor = "user",
    approved_by: Actor = "flag",
) -> Run:
    """Queue the check of a document. Its plan waits for approval only if the run would fetch or search.

    With `sources` of None, it has the default ones, without the search providers.
    """
    from tools.factcheck.sentences import read_user_document

    document = read_user_document(upload.data, upload.name, services.settings)
    if upload.is_private and by == "assistant":
        raise InputError("That document is private, so only the user can have it checked.")
    if sources is None:
        sources = [source for source in services.runs.intake.choose_sources([]) if source not in PROVIDERS]
    sources = services.runs.intake.choose_sources(sources) if sources else []
    addresses = [] if skip_links else document.addresses
    if not (addresses or set(sources) - {upload.path}):
        raise InputError("There is nothing to check the document against. Name a source, such as a folder of papers.")
    key = digest(document.model_dump_json())
    services.cache.put("factcheck", key, document.model_dump(mode="json", exclude_defaults=True))
    goes_online = bool(addresses) or any(source in PROVIDERS for source in sources)
    request = Request(
        note=_NOTE,
        note_file=upload.path,
        kind="factcheck",
        checks=key,
        sources=sources,
        proposal=_make_plan(document, addresses),
        new_page=True,
        researcher=researcher,
        auto_approve=auto_approve or not goes_online,
        private=upload.is_private,
        started_by=by,
        approved_by=approved_by if auto_approve else by,
    )
    return services.runs.start(request)


def _make_plan(document: UserDocument, addresses: list[str]) -> Plan:
    direction = f"Statements to check: {len(document.statements()):,}. Neither the document nor the wiki is changed."
    question = Question(id="q1", text="Which of its statements do the sources support?", documents=addresses)
    return Plan(title=document.title[:300], direction=direction, questions=[question])


def read_report(services: "Services", run: Run) -> Report:
    """Return the run's document and its findings as they stand. Raises `NotFoundError` if the run checks none."""
    journal, key = StoredJournal(services.store, run.id), services.store.row(run.id).request.get("checks")
    stored = journal.load(DOCUMENT) or (key and services.cache.get("factcheck", key))
    if not stored:
        raise NotFoundError("That run holds no checked document. Start one with `sourcebook verify`.")
    document = UserDocument.model_validate(stored)
    if run.statements is not None:
        from service.watching.findings import revisit_findings  # imported late, so that commands start quickly

        findings = revisit_findings(services, run.statements)
        return Report(document, {each.number: each for each in findings}, len(document.statements()))
    settled = journal.load_all(FINDINGS)
    return Report(document, {each.number: each for found in settled.values() for each in found}, len(settled))
