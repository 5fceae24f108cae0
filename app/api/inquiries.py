"""Routes for long documents, long inquiries and the researcher's skills."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import Field

from app.http.dependencies import Body, Shared
from domain.page import Researcher
from features.inquiries import arcs, assessing, proposing, reading
from service.inquiries import items
from service.runs.view import Run
from tools.guidance import Profile, load_profile, read_skill_file

router = APIRouter(prefix="/v1", tags=["inquiries"])


class NewReading(Body):
    document: str
    hint: str = ""
    researcher: Researcher | None = None
    auto_approve: bool = False


class Promotion(items.Wording, Body):
    pass


class NewItem(Promotion):
    type: items.Kind = "curiosity"


class NewAssessment(Body):
    sources: list[str] = []
    auto_approve: bool = False
    feed_item: str | None = None
    researcher: Researcher | None = None


class Verdict(Body):
    status: items.Status
    reason: str = ""


class Topic(Body):
    topic: str = Field(max_length=500)


class Jotting(Body):
    text: str


@router.get("/documents")
def list_documents(
    shared: Shared, q: str = "", limit: Annotated[int, Query(ge=1, le=1000)] = 200
) -> dict[Literal["documents"], list[reading.Readable]]:
    """The documents in the server's sources whose name holds `q`."""
    return {"documents": reading.list_documents(shared, q, limit)}


@router.post("/readings", status_code=202)
def deepread(body: NewReading, shared: Shared) -> Run:
    """Queue reading notes on a document, named by its id in `/v1/documents`."""
    return reading.read_offered(shared, **dict(body))


@router.get("/inquiries")
def list_inquiries(shared: Shared) -> items.Inventory:
    """Each inquiry's phase, what would move it on, and its items."""
    return items.read_inventory(shared.vault)


@router.post("/inquiries/items", status_code=201)
def add_item(body: NewItem, shared: Shared) -> items.Item:
    return arcs.add(shared, body.type, arcs.parse_wording(**dict(body)))


@router.post("/inquiries/items/{id}/promote")
def promote_item(id: str, body: Promotion, shared: Shared) -> items.Item:
    """Move an item one step: curiosity, hypothesis, candidate law, theory, monitor."""
    return arcs.promote(shared, id, body)


@router.post("/inquiries/items/{id}/assess", status_code=202)
def assess_item(id: str, body: NewAssessment, shared: Shared) -> Run:
    """Queue a search for evidence on both sides. Its result is in the item once the run is done."""
    return assessing.assess(shared, id, **dict(body))


@router.post("/inquiries/items/{id}/conclude")
def conclude_item(id: str, body: Verdict, shared: Shared) -> items.Item:
    return arcs.conclude(shared, id, **dict(body))


@router.post("/inquiries/proposals")
def propose_hypotheses(body: Topic, shared: Shared) -> proposing.Proposals:
    """What to look into about a topic. Nothing is saved."""
    return proposing.propose(shared, body.topic)


@router.get("/notebook")
def list_notebook(shared: Shared) -> dict[Literal["days"], list[str]]:
    return {"days": items.list_notebook_days(shared.vault)}


@router.post("/notebook")
def write_in_notebook(body: Jotting, shared: Shared) -> dict[Literal["days"], list[str]]:
    return {"days": [arcs.jot(shared, body.text)]}


@router.get("/skills")
def list_skills(shared: Shared) -> Profile:
    """The skills and guidance in force, and the files that are left out."""
    return load_profile(shared.vault.root)


@router.get("/skills/{name}")
def read_skill(name: str, shared: Shared) -> dict[Literal["text"], str]:
    """The text of a skill's file."""
    return {"text": read_skill_file(shared.vault.root, name).text}
