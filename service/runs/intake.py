"""Prepares what a client asks for: checks it, and settles its sources, page, privacy and researcher."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from domain.actors import Actor
from domain.errors import InputError
from domain.note import Note
from domain.page import Researcher
from domain.plan import Plan
from domain.run import Json, Request
from domain.settings import Settings
from service.runs import sources
from service.runs.privacy import is_private_page
from service.runs.view import Run
from tools.reading.masking import mask_note

if TYPE_CHECKING:
    from vault.store import Vault

_ONLY_A_WRITER = "That page is written prose, which search alone never changes."


@dataclass(frozen=True)
class Intake:
    settings: Settings
    vault: "Callable[[], Vault]"
    offered: Sequence[str] | None  # the sources among which a server's clients choose

    def prepare(self, request: Request, also: Sequence[str], plan: Json | None) -> Request:
        """Return the request as its run will store it. Raises `InputError` if no run could carry it out."""
        request = self._resolve_inputs(request, also)
        self._require_possible(request)
        request = request if plan is None else self._attach_plan(request, plan)
        request.private = self.require_shareable(request.updates, request.started_by) or request.private
        is_search = request.researcher_given(self.settings.model) == "encoders" and not request.reruns
        if is_search and self.is_written(request.updates):
            request.researcher = self._choose_reviser(request)
        return request

    def _resolve_inputs(self, request: Request, also: Sequence[str]) -> Request:
        """Return the request with its note's secrets masked, and its sources and page by their full names."""
        note = mask_note(Note.parse(request.note).written)
        wanted = request.sources if "sources" in request.model_fields_set else []
        needs_sources = wanted or not request.checks  # a document to check may cite its own
        chosen = self.choose_sources(wanted, also) if needs_sources else []
        changes = {"note": note, "sources": [] if request.wiki_only else chosen}
        return request.model_copy(update=changes | {"updates": self._resolve_page(request.updates)})

    def _require_possible(self, request: Request) -> None:
        if request.columns:
            Plan.proposed({"questions": ["?"], "columns": request.columns})  # raises, before a run is made
        if request.updates and request.new_page:
            raise InputError("A run cannot both update a page and make a new one. Choose one of them.")
        if request.researcher == "model" and not self.settings.model:
            raise InputError("No model is named. Set SOURCEBOOK_MODEL, or choose the researcher agent or encoders.")
        if request.experiments and request.researcher_given(self.settings.model) == "encoders":
            raise InputError("Search alone writes no experiment. Name a model, or choose the researcher agent.")

    def edit_plan(self, run: Run, changes: Json, by: Actor, has_model: bool) -> Plan:
        """Return the run's plan with a client's changes, which pass the same checks as a new request."""
        assert run.plan
        plan = run.plan.edited(changes)
        if plan.sources != run.plan.sources:
            if not plan.sources:
                raise InputError("The plan is not valid: it has no sources. Keep at least one.")
            plan.sources = self.choose_sources(plan.sources, also=[*run.sources, *run.plan.sources])
        if run.kind == "factcheck" and (plan.updates or plan.pages or plan.questions[1:]):
            raise InputError("The check of a document has one question, and writes no page. Change only what it reads.")
        if plan.updates != run.plan.updates:
            plan.updates = self._resolve_page(plan.updates)
            self.require_shareable(plan.updates, by)
            if run.researcher != "agent" and not has_model and self.is_written(plan.updates):
                raise InputError(f"{_ONLY_A_WRITER} Leave `updates` empty, or use `sourcebook revise`.")
        if plan.skill and not re.fullmatch(r"[\w][\w -]*", plan.skill):
            raise InputError("The plan is not valid: skill must be a name. Remove it or correct it.")
        if run.kind != "factcheck":  # whose documents are the addresses that it cites
            self._resolve_documents(plan, {*run.plan.documents, *run.plan.struck}, Note.parse(run.note))
        return plan

    def _resolve_documents(self, plan: Plan, known: set[str], note: Note) -> None:
        """Give each document that is new to the plan its full name, or raise `InputError` if there is no such."""
        from service.runs.plan_documents import DocumentNames  # imported late: few commands list a folder

        names = DocumentNames(plan, note.urls, self.settings, self.vault().is_ours)
        for listed in (plan.struck, *(question.documents for question in plan.questions)):
            listed[:] = dict.fromkeys(name if name in known else names.resolve(name) for name in listed)

    def _attach_plan(self, request: Request, fields: Json) -> Request:
        """Return the request with a client's own plan, whose sources and page are checked and replace the request's."""
        plan = Plan.proposed({"depth": request.depth} | fields)
        plan.sources = self.choose_sources(plan.sources) if plan.sources else request.sources
        changes = {
            "sources": plan.sources,
            "updates": self._resolve_page(plan.updates) or request.updates,
            "proposal": plan,
        }
        return request.model_copy(update=changes)

    def choose_sources(self, wanted: Sequence[str], also: Sequence[str] = ()) -> list[str]:
        """Return the wanted sources if the caller may name them, or by default the offered or configured ones."""
        wanted = wanted or self.offered or self.settings.sources
        if self.offered is None:
            return sources.named(wanted)
        return sources.choose_offered(wanted, list(dict.fromkeys([*self.offered, *also])))

    def is_written(self, page: str | None) -> bool:
        """Whether the page, or one in the dossier that it leads, is a writer's prose."""
        return page is not None and any(each.is_written for each in self.vault().dossier(self.vault().page(page)))

    def _choose_reviser(self, request: Request) -> Researcher:
        """Return who revises a written page when no model is named: the user's assistant."""
        if request.researcher or request.is_private:
            reason = "" if request.researcher else " It is private, so no assistant gets it unless you say so."
            raise InputError(f"{_ONLY_A_WRITER}{reason} Name a model, or choose the researcher agent.")
        return "agent"

    def require_shareable(self, page: str | None, asker: Actor) -> bool:
        """Return whether the page to update is private. Raises if an assistant asks, since the brief would show it."""
        is_private = bool(page and is_private_page(self.vault(), page))
        if is_private and asker == "assistant":
            raise InputError("That page is private, so only the user can have it updated.")
        return is_private

    def _resolve_page(self, ref: str | None) -> str | None:
        """Return the vault's own path for a page's title, path or id."""
        return self.vault().page(ref).path if ref else None
