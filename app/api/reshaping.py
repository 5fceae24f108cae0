"""Routes that build on the wiki's pages: topic pages, and merging, splitting and renaming."""

from fastapi import APIRouter
from pydantic import BaseModel

from app.http.dependencies import Body, Shared
from features import reshaping
from service.runs.view import Run

router = APIRouter(prefix="/v1", tags=["vault"])


class NewTopic(Body):
    tag: str
    note: str = ""


class NewMerge(Body):
    page: str
    into: str
    note: str = ""


class NewName(Body):
    page: str
    title: str


class NewSplit(NewName):
    note: str = ""


class Renamed(BaseModel):
    id: str
    title: str
    page: str  # relative to the vault


@router.post("/topics", status_code=202)
def write_topic(body: NewTopic, shared: Shared) -> Run:
    """Queue a run that writes or revises the topic page of a tag."""
    return reshaping.start_topic(shared, body.tag, body.note)


@router.post("/merges", status_code=202)
def merge(body: NewMerge, shared: Shared) -> Run:
    """Queue a run that merges a page into another."""
    return reshaping.start_merge(shared, body.page, body.into, body.note)


@router.post("/splits", status_code=202)
def split(body: NewSplit, shared: Shared) -> Run:
    """Queue a run that moves part of a page to a new one with this title."""
    return reshaping.start_split(shared, body.page, body.title, body.note)


@router.post("/renames")
def rename(body: NewName, shared: Shared) -> Renamed:
    """Give a page a new title and file name."""
    page = reshaping.rename(shared, body.page, body.title)
    return Renamed(id=page.id, title=page.title, page=page.path)
