"""An inquiry's items. Each is a Markdown file whose properties are its whole state, so the user may edit any."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from domain.assessment import Thesis, is_same_statement
from domain.dates import parse_day
from domain.errors import InputError, NotFoundError, VaultError
from domain.plan import Line
from domain.skill import Sentences
from tools.guidance import describe_invalid_property
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape
from vault.storage.disk import mark_in, read_text
from vault.storage.names import link, name_key, stem
from vault.store import Vault

FOLDER = "inquiries"
Kind = Literal["curiosity", "hypothesis", "candidate_law", "theory", "monitor"]
Status = Literal["active", "superseded", "refuted"]
KINDS: tuple[Kind, ...] = get_args(Kind)
_MOVES_ON: dict[Kind, str] = {
    "curiosity": "It is restated as a claim that could be false.",
    "hypothesis": "Evidence has been weighed, and it has a scope and falsification criteria.",
    "candidate_law": "It survives attempts to falsify it, and something explains why it holds.",
    "theory": "Its falsification criteria are put under watch.",
    "monitor": "Evidence meets a falsification criterion, or a better account supersedes it.",
}
UNASSESSED = {"assessed": None, "assessed_as": "", "assessment": "", "challenged": None}
_Spelled = BeforeValidator(lambda name: re.sub(r"[ -]", "_", str(name).strip().lower()).removeprefix("falsification_"))


class Wording(BaseModel):
    """What the user says of an item, when they add or promote it. An empty field is left as it is."""

    statement: Line = Field(default="", max_length=500)
    inquiry: Line = Field(default="", max_length=200)
    scope: Line = Field(default="", max_length=500)
    falsified_if: Sentences = Field(default=[], max_length=10)
    moves_on: Line = Field(default="", max_length=500)


class Item(Wording):
    id: Line = Field(pattern=r"^[\w-]+$")
    path: str  # relative to the vault
    type: Annotated[Kind, _Spelled]
    status: Annotated[Status, _Spelled] = "active"
    sources: Sentences = []  # of its last assessment
    assessment: Line = ""  # a link to the page with the evidence
    assessed: date | None = None
    assessed_as: Line = ""  # its statement on that day
    next_assessment: date | None = None
    challenged: date | None = None  # since when new evidence against it waits for the user's verdict
    conjecture: Annotated[bool, BeforeValidator(lambda value: value is True)] = False  # kept from a theory sketch

    @property
    def thesis(self) -> Thesis:
        return Thesis(statement=self.statement, scope=self.scope, falsified_if=self.falsified_if)

    @property
    def page(self) -> str:
        return self.assessment.strip("[]")

    def lacking(self) -> list[str]:
        needed = ["statement", "scope", "falsified_if"] if self.type in KINDS[2:] else ["statement"]
        return [name for name in needed if not getattr(self, name)]


class Arc(BaseModel):
    name: str
    phase: Kind | Literal["closed"]  # of its furthest active item
    moves_on: str
    items: list[Item]

    @property
    def candidate_laws(self) -> list[Item]:
        return [item for item in self.items if (item.type, item.status) == ("candidate_law", "active")]


class Inventory(BaseModel):
    inquiries: list[Arc]
    problems: list[str]  # files that cannot be read

    @property
    def items(self) -> list[Item]:
        return [item for arc in self.inquiries for item in arc.items]


def read_inventory(vault: Vault) -> Inventory:
    arcs: dict[str, list[Item]] = {}
    problems = []
    for file in sorted((vault.root / FOLDER).rglob("[!.]*.md")):
        path = file.relative_to(vault.root).as_posix()
        try:
            if mark_in(text := read_text(file) or "").startswith("f-"):
                item = _parse_item(path, text)
                arcs.setdefault(item.inquiry.casefold(), []).append(item)
        except (InputError, OSError) as error:
            problems.append(f"{path} is left out: {error}")
    return Inventory(inquiries=[_build_arc(items) for items in arcs.values()], problems=problems)


def _parse_item(path: str, text: str) -> Item:
    if not (properties := frontmatter.load(frontmatter.split(text)[0])):
        raise InputError("its properties are not valid YAML, or hold a day that does not exist. Mend them.")
    fields = {name: value for name, value in properties.items() if value not in (None, "")}
    days = {name: parse_day(str(fields[name])) for name in {"assessed", "next_assessment", "challenged"} & set(fields)}
    try:
        item = Item.model_validate({"inquiry": stem(path)} | fields | days | {"path": path})
    except ValidationError as error:
        raise InputError(f"{describe_invalid_property(error)}. Mend it.") from None
    if lacking := item.lacking():
        raise InputError(f"a {format_kind(item.type)} needs the property `{lacking[0]}`. Add it.")
    # Evidence on other words says nothing about these.
    return (
        item
        if is_same_statement(item.assessed_as or item.statement, item.statement)
        else item.model_copy(update=UNASSESSED)
    )


def _build_arc(items: list[Item]) -> Arc:
    items.sort(key=lambda item: (item.status != "active", -KINDS.index(item.type)))
    if (lead := items[0]).status != "active":
        return Arc(name=lead.inquiry, phase="closed", moves_on="A new item reopens it.", items=items)
    return Arc(name=lead.inquiry, phase=lead.type, moves_on=lead.moves_on or _MOVES_ON[lead.type], items=items)


def format_kind(kind: str) -> str:
    return kind.replace("_", " ")


def find(vault: Vault, ref: str) -> Item:
    """Return the item with this id, file name or statement, or raise `NotFoundError`."""
    listed = read_inventory(vault)
    for item in listed.items:
        if (
            ref.strip().casefold() == item.id
            or is_same_statement(ref, item.statement)
            or name_key(ref) == name_key(item.path)
        ):
            return item
    raise NotFoundError(
        " ".join([f"There is no item {ref[:80]}. `sourcebook inquiries` lists them.", *listed.problems])
    )


def record(vault: Vault, item: Item, event: str, changes: Mapping[str, object], detail: str = "") -> Item:
    """Change the item's properties, and add a dated line to it and to the notebook. `detail` is Markdown."""

    def edit(text: str) -> str:
        if not mark_in(text):
            raise VaultError(f"{item.path} was moved or changed just now. Try again.")
        return _append_line(with_properties(text, changes), f"- {date.today()}: {event}.{detail}")

    add_to_notebook(vault, f"{link(item.path)}: {event}.{detail}")
    vault.rewrite(item.path, edit, f"{event}: {item.thesis.short}", kind="inquiry", subject=item.id)
    return find(vault, item.id)


def with_properties(text: str, changes: Mapping[str, object]) -> str:
    yaml, body = frontmatter.split(text)
    # From an empty base, only the properties that we force are touched.
    merged = frontmatter.merge({}, frontmatter.split(frontmatter.render(changes))[0], yaml, forced=changes)
    return frontmatter.join(merged, body)


def _append_line(text: str, line: str) -> str:
    """Return the text with the line appended, unless it already ends with it, as after a crash and a retry."""
    return text if text.rstrip().endswith(line) else f"{text.rstrip()}\n{line}\n"


def add_to_notebook(vault: Vault, markdown: str) -> str:
    """Add a line to today's page of the notebook, and return its path."""
    key, summary = f"notebook {date.today()}", "Write in the notebook"
    path = vault.find_file(key) or vault.write_file(key, f"notebook/Notebook {date.today()}.md", "## Work\n", summary)
    vault.rewrite(path, lambda text: _append_line(text, f"- {markdown}"), summary, kind="notebook")
    return path


def list_notebook_days(vault: Vault, limit: int = 30) -> list[str]:
    """Return the paths of the notebook's latest daily pages, newest first."""
    days = sorted((vault.root / "notebook").glob("Notebook *.md"), reverse=True)[:limit]
    return [day.relative_to(vault.root).as_posix() for day in days]


def quote_text(text: str) -> str:
    return f" “{escape(text)}”" if text else ""
