"""What the user does to an inquiry: add an item, promote it, give a verdict, write in the notebook."""

import uuid
from datetime import date

from pydantic import ValidationError

from domain.assessment import is_same_statement
from domain.decoding import clean
from domain.errors import InputError
from domain.text import squeeze
from service.inquiries import items
from service.inquiries.items import FOLDER, KINDS, Item, Kind, Status, Wording, format_kind, quote_text
from service.inquiries.results import compute_next_check, find_pending_run
from service.services import Services
from vault.obsidian import frontmatter
from vault.obsidian.markup import escape_line
from vault.storage.names import file_name

_CURES = {"statement": "a statement", "scope": "a scope", "falsified_if": "falsification criteria"}


def parse_wording(**fields: object) -> Wording:
    try:
        return Wording.model_validate({name: value for name, value in fields.items() if value})
    except ValidationError as error:
        raise InputError(f"The {error.errors()[0]['loc'][0]} is too long. Shorten it.") from None


def add(services: Services, kind: Kind, wording: Wording) -> Item:
    """Write a new item to the vault and return it. If it names no inquiry, it starts one."""
    vault, item = services.vault, Item(id="q-" + uuid.uuid4().hex[:6], path="", type=kind, **dict(wording))
    require_new(services, item)
    item.inquiry, item.next_assessment = item.inquiry or item.thesis.short, _schedule_assessment(services, kind)
    markdown = render_properties(item) + "## Record\n"
    wish = f"{FOLDER}/{file_name(item.thesis.short)}.md"
    item.path = vault.write_file(f"inquiry {item.id}", wish, markdown, f"Start {item.thesis.short}")
    return items.record(vault, item, f"Added as a {format_kind(kind)}", {}, quote_text(item.statement))


def require_new(services: Services, item: Item) -> None:
    """Raise `InputError` if the item is incomplete, or another item has the same statement."""
    _require_complete(item)
    for other in items.read_inventory(services.vault).items:
        if other.id != item.id and is_same_statement(other.statement, item.statement):
            raise InputError(f"{other.id} says that already. Promote it, or word this one differently.")


def render_properties(item: Item, **leading: object) -> str:
    shown = ("id", "type", "status", *Wording.model_fields, "next_assessment")
    return frontmatter.render(leading | {name: getattr(item, name) for name in shown})


def promote(services: Services, ref: str, wording: Wording) -> Item:
    """Move an item to its next type, such as from hypothesis to candidate law, with any new wording.

    With a new statement, it has not been assessed.
    """
    item = require_active(items.find(services.vault, ref))
    if item.type == "monitor":
        raise InputError("A monitor is the last step: nothing is ever established. It can be refuted or superseded.")
    kind = KINDS[KINDS.index(item.type) + 1]
    changes = {"type": kind, "moves_on": "", "next_assessment": _schedule_assessment(services, kind)}
    changes |= {name: value for name, value in wording if value}
    _require_complete(promoted := item.model_copy(update=changes))
    if not is_same_statement(item.statement, promoted.statement):
        require_new(services, promoted)
        changes |= items.UNASSESSED if item.assessed else {}
        if run := find_pending_run(services, item):
            services.runs.cancel(run.id)
    return items.record(
        services.vault, item, f"Promoted to {format_kind(kind)}", changes, quote_text(promoted.statement)
    )


def conclude(services: Services, ref: str, status: Status, reason: str = "") -> Item:
    """Set an item's status and clear its challenge. `active` keeps a challenged item, or reopens a closed one."""
    item = items.find(services.vault, ref)
    event = status.capitalize() if status != "active" else "Kept active" if item.status == "active" else "Reopened"
    changes = {"status": status, "challenged": None}
    return items.record(services.vault, item, event, changes, quote_text(squeeze(clean(reason))))


def jot(services: Services, text: str) -> str:
    if not (line := squeeze(clean(text))):
        raise InputError("The notebook entry is empty. Write something to record.")
    return items.add_to_notebook(services.vault, escape_line(line))


def require_active(item: Item) -> Item:
    if item.status != "active":
        raise InputError(f"{item.id} is {item.status}. Reopen it with `sourcebook inquiry conclude {item.id} active`.")
    return item


def _schedule_assessment(services: Services, kind: Kind) -> date | None:
    return compute_next_check(services) if kind == "monitor" else None


def _require_complete(item: Item) -> None:
    if lacking := item.lacking():
        raise InputError(
            f"A {format_kind(item.type)} needs {' and '.join(_CURES[name] for name in lacking)}. Give that too."
        )
    if item.type != "curiosity" and item.statement.endswith(("?", "？")):
        raise InputError(
            f"A {format_kind(item.type)} is a claim that could be false, not a question. Give a statement."
        )
