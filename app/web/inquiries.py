"""The pages for inquiries, reading notes and skills."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from pydantic import BaseModel

from app.http.dependencies import Shared
from app.web.notes import offered_sources
from app.web.rendering import choose_status, page_url, redirect, render
from domain.assessment import describe_sides, sort_claims
from domain.errors import InputError, StaleError
from domain.page import Researcher
from features.inquiries import arcs, assessing, proposing, reading
from service.inquiries import items, results
from service.services import Services
from tools.guidance import load_profile
from vault.browse import read_inside

router = APIRouter(prefix="/inquiries", include_in_schema=False)


class ItemForm(BaseModel):
    """The fields of all the forms on an item. Each form sends only some of them."""

    action: Literal["promote", "assess"] | items.Status | None = None
    seen: str = ""  # the item's type and status when the form was shown
    type: items.Kind = "curiosity"
    statement: str = ""
    inquiry: str = ""
    scope: str = ""
    falsified_if: str = ""
    moves_on: str = ""
    reason: str = ""
    sources: list[str] = []
    feed_item: str = ""
    researcher: Researcher | None = None

    def wording(self) -> items.Wording:
        return arcs.parse_wording(
            **dict(self) | {"falsified_if": list(filter(str.strip, self.falsified_if.splitlines()))}
        )


@router.get("")
def inventory(request: Request, shared: Shared) -> Response:
    return _render_inventory(request, shared, ItemForm())


@router.post("")
def add(form: Annotated[ItemForm, Form()], request: Request, shared: Shared) -> Response:
    try:
        return redirect(f"/inquiries/items/{arcs.add(shared, form.type, form.wording()).id}")
    except InputError as error:
        return _render_inventory(request, shared, form, str(error))


def _render_inventory(request: Request, shared: Services, typed: ItemForm, error: str = "") -> Response:
    context = {
        "listed": items.read_inventory(shared.vault),
        "days": items.list_notebook_days(shared.vault, 7),
        "kinds": items.KINDS,
    }
    return render(request, "inquiries.html", 422 if error else 200, typed=typed, error=error, **context)


@router.get("/items/{ref}")
def show_item(ref: str, request: Request, shared: Shared) -> Response:
    return _render_item(request, shared, ref, ItemForm())


@router.post("/items/{ref}")
def act(ref: str, form: Annotated[ItemForm, Form()], request: Request, shared: Shared) -> Response:
    try:
        item = items.find(shared.vault, ref)
        if form.seen not in ("", f"{item.type} {item.status}"):
            now = f"a {items.format_kind(item.type)}" if item.status == "active" else item.status
            raise StaleError(f"Nothing was recorded: the item has changed meanwhile, and is now {now}. Choose again.")
        if form.action is None:
            raise InputError("Nothing was recorded. Press one of the buttons.")
        if form.action == "assess":
            run = assessing.assess(shared, ref, form.sources, feed_item=form.feed_item, researcher=form.researcher)
            return redirect(f"/runs/{run.id}")
        if form.action == "promote":
            return redirect(f"/inquiries/items/{arcs.promote(shared, ref, form.wording()).id}")
        return redirect(f"/inquiries/items/{arcs.conclude(shared, ref, form.action, form.reason).id}")
    except (InputError, StaleError) as error:
        return _render_item(request, shared, ref, form, error)


def _render_item(
    request: Request, shared: Services, ref: str, sent: ItemForm, error: Exception | None = None
) -> Response:
    item = items.find(shared.vault, ref)
    wording = ItemForm(statement=item.statement, scope=item.scope, falsified_if="\n".join(item.falsified_if))
    run, evidence = results.find_pending_run(shared, item), results.open_evidence(shared.vault, item.page)
    context = {
        "item": item,
        "typed": sent if sent.action == "promote" else wording,
        "reason": sent.reason,
        "following": next(iter(items.KINDS[items.KINDS.index(item.type) + 1 :]), None),
        "record": read_inside(shared.vault, item.path) or "",
        "run": run,
        "evidence": evidence,
        "is_current": bool(assessing.find_current_page(shared, item)),
        "sides": describe_sides(sort_claims(evidence)) if evidence else "",
        "researcher": sent.researcher or (run.researcher if run else evidence and evidence.researcher),
        "model": shared.settings.model,
        "news": assessing.list_news(shared, item),
        "offered": offered_sources(shared),
    }
    return render(request, "inquiries_item.html", choose_status(error), error=error, **context)


@router.post("/proposals")
def propose(request: Request, shared: Shared, topic: Annotated[str, Form(max_length=500)] = "") -> Response:
    return render(request, "inquiries_proposals.html", topic=topic, found=proposing.propose(shared, topic))


@router.post("/notebook")
def jot(shared: Shared, text: Annotated[str, Form()] = "") -> Response:
    return redirect(page_url(arcs.jot(shared, text)))


@router.get("/reading")
def documents(request: Request, shared: Shared, q: str = "") -> Response:
    listed = reading.list_documents(shared, q)
    return render(request, "inquiries_reading.html", documents=listed, q=q, model=shared.settings.model)


@router.post("/reading")
def deepread(
    shared: Shared,
    document: Annotated[str, Form()],
    hint: Annotated[str, Form()] = "",
    researcher: Annotated[Researcher | None, Form()] = None,
) -> Response:
    return redirect(f"/runs/{reading.read_offered(shared, document, hint, researcher=researcher).id}")


@router.get("/skills")
def skills(request: Request, shared: Shared) -> Response:
    return render(request, "inquiries_skills.html", researcher=load_profile(shared.vault.root))
