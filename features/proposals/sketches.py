"""Sketching a theory that would unify candidate laws. The researcher gives the words; code gives the evidence."""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal

from domain.errors import InputError, StaleError
from domain.proposals import Theory
from domain.text import digest
from features.inquiries import arcs
from features.proposals.laws import Laws, list_candidate_laws
from features.proposals.records import CONJECTURE, Law, TheorySketch
from features.proposals.writing import ask, validate_fields
from prompts.proposals import THEORY
from service.inquiries.items import FOLDER, Item, quote_text
from service.services import Services
from tools.guidance import load_profile
from tools.model import open_model
from tools.model.tokens import clip, fitting
from vault.changes.change import file_id
from vault.changes.revisions import FileChange
from vault.obsidian.markup import escape, escape_line
from vault.pages.captures import path_of
from vault.storage.disk import list_files
from vault.storage.names import free_path, link, name_keys, stem

# A link in a property stays live in Obsidian however it is escaped, so it is refused.
_LINK = re.compile(r"\[\[|\[\^|\^\[|\]\(|\[\d")


def draft_sketch(services: Services, inquiry: str, theory: Theory | None = None) -> TheorySketch | None:
    """Return a proposed theory that unifies an inquiry's laws.

    With no `theory` the model writes one, and the result is None if no model is named or it sees nothing to unify.
    """
    found = list_candidate_laws(services, inquiry)
    return _build_sketch(services, found, theory, "agent") if theory else _sketch_by_model(services, found)


def _build_sketch(
    services: Services, found: Laws, theory: Theory, researcher: Literal["agent", "model"]
) -> TheorySketch:
    known = {law.id: law for law in found.laws}
    if unknown := [name for name in theory.laws if name not in known]:
        raise InputError(
            f"{unknown[0][:80]} is no active candidate law of {found.inquiry}. Choose among its laws' ids."
        )
    if len(laws := [law for law in found.laws if law.id in theory.laws]) < 2:
        raise InputError("A theory unifies at least two candidate laws. Name more.")
    _require_grounded(theory, laws, found.inquiry)
    name = "t-" + digest(theory.model_dump_json(), *map(_join_wording, laws), length=6)
    sketch = TheorySketch(id=name, researcher=researcher, inquiry=found.inquiry, theory=theory, laws=laws)
    arcs.require_new(services, _build_item(sketch))
    return sketch


def _join_wording(law: Law) -> str:
    return "\n".join([law.statement, law.scope, *law.falsified_if])


def _require_grounded(theory: Theory, laws: list[Law], inquiry: str) -> None:
    """Raise `InputError` if the theory has a link, or a figure, name or address that its laws and their quotes lack.

    Words in lower case are allowed, since a theory may bring new concepts.
    """
    from tools.verify.unsupported import find_unsupported

    text = "\n".join([theory.statement, theory.explanation, theory.scope, *theory.falsified_if])
    if _LINK.search(text):
        raise InputError(
            "The sketch holds a link or a citation. Write plain text: Sourcebook links each law's evidence."
        )
    for law in laws:
        text = text.replace(law.id, "it")
    # The writer may count the laws, if the count is right.
    text = re.sub(
        r"(?<!\S)\w+(?= laws\b)", lambda word: word[0] if find_unsupported(word[0], str(len(laws))) else "the", text
    )
    known = "\n".join(
        [inquiry, *map(_join_wording, laws), *(each.quote for law in laws for each in law.quotes.values())]
    )
    concepts = set(filter(str.islower, re.findall(r"\w+", text)))
    invented = re.findall(r"\bq-\w+", text) or [
        each for each in find_unsupported(text, known) if not (each.istitle() and each.lower() in concepts)
    ]
    if invented:
        cure = "Leave that out; or, if it is a term and no name, also use it in lower case."
        raise InputError(f"Its laws and their quotes do not have: {'; '.join(invented)}. {cure}")


def _sketch_by_model(services: Services, found: Laws) -> TheorySketch | None:
    if len(found.laws) < 2 or not (model := open_model(services.settings, services.cache, None)):
        return None
    guidance = clip(load_profile(services.vault.root).guidance(None), model.room(THEORY) // 4)
    laws = [
        law.model_dump(include={"id", "statement", "scope", "falsified_if"})
        | {"evidence": {heading: clip(each.quote, 120) for heading, each in law.quotes.items()}}
        for law in found.laws
    ]
    room, fault = model.room(THEORY, guidance), ""
    if len(fitting(laws, room * 3 // 4, dict)) < len(laws):
        raise InputError(f"The {len(laws)} laws do not fit the model's window. Raise SOURCEBOOK_MODEL_WINDOW.")
    for _ in range(2):
        reply = ask(model, THEORY, {"laws": laws, "fault": clip(fault, room // 5)}, guidance)
        try:
            return (
                _build_sketch(services, found, validate_fields(Theory, **dict(reply)), "model") if reply.laws else None
            )
        except InputError as error:
            fault = str(error)
    raise InputError(f"The model's sketch was refused twice, and nothing was saved. {fault}")


def _build_item(sketch: TheorySketch) -> Item:
    fields = sketch.theory.model_dump(include={"statement", "scope", "falsified_if"})
    return Item(id=sketch.id, path="", type="theory", inquiry=sketch.inquiry, conjecture=True, **fields)


def build_sketch_change(services: Services, sketch: TheorySketch) -> FileChange:
    """Return the file that accepting the sketch would write: a new item, with the laws' evidence as it is today."""
    current = {law.id: law for law in list_candidate_laws(services, sketch.inquiry).laws}
    for law in sketch.laws:
        if law.id not in current or _join_wording(current[law.id]) != _join_wording(law):
            raise StaleError(f"The law {law.id} has changed since. Reject this sketch, and ask for a new one.")
    arcs.require_new(services, item := _build_item(sketch))
    blocks = [f"> [!warning] Theory sketch\n> {CONJECTURE}", escape_line(sketch.theory.explanation)]
    blocks += [
        "## The laws that it would unify",
        "\n".join(line for law in sketch.laws for line in _format_law(current[law.id])),
    ]
    blocks += [f"## Record\n- {date.today()}: Kept from a sketch.{quote_text(item.statement)}\n"]
    text = arcs.render_properties(item, sourcebook=file_id(f"inquiry {item.id}"), conjecture=True) + "\n\n".join(blocks)
    return FileChange(path=free_path(FOLDER, item.thesis.short, name_keys(list_files(services.vault.root))), after=text)


def _format_law(law: Law) -> Iterator[str]:
    yield f"- {escape_line(law.statement)} ([[{stem(law.path)}|law]])"
    yield f"    - {law.standing}" + (f" {link(law.page)}" if law.page else "")
    for heading, each in law.quotes.items():
        yield f"    - {heading}: “{escape(each.quote)}” ([[{stem(path_of(each))}#^p{each.passage}|passage]])"
