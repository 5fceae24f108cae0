"""Drives the real graph in this process, with the real tools and a journal in memory."""

import dataclasses
import uuid

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from domain.claim import Claim
from domain.settings import Settings
from graphs.research import build_graph
from service.wiring import build_context
from tests.support.memory import MemoryCache, MemoryJournal


class Desk:
    """One vault, one folder of sources, and any number of runs."""

    def __init__(self, home, **settings):
        self.folder, self.vault = home / "library", home / "vault"
        self.folder.mkdir(exist_ok=True)
        self.settings = {"vault": self.vault, "state": home / "state", **settings}
        self.cache = MemoryCache()

    def add(self, title, *paragraphs):
        (self.folder / f"{title}.md").write_text("\n\n".join([f"# {title}", *paragraphs]), encoding="utf-8")

    def research(self, note, stage=None, settings=None, journal=None, **request):
        """`stage` gets the real context, and returns the planner and searcher to use."""
        run = Run(Settings(**self.settings | (settings or {})), self.cache, stage, journal)
        return run.go({"note": note, "sources": [str(self.folder)], "auto_approve": True, **request})


class Run:
    def __init__(self, settings, cache, stage=None, journal=None):
        self.journal = journal or MemoryJournal(uuid.uuid4().hex)
        self.settings, self.cache, self.stage, self.contexts = settings, cache, stage, {}
        self.graph = build_graph(self.open_context, InMemorySaver())
        self.config = {"configurable": {"thread_id": self.journal.run_id}}

    def open_context(self, run_id, request):
        key = tuple(request.sources)
        if key not in self.contexts:
            context = build_context(request, self.settings, self.journal, self.cache)
            task = self.stage(context) if self.stage else context.planner
            self.contexts[key] = dataclasses.replace(context, planner=task, searcher=task)
        return self.contexts[key]

    def go(self, given=None):
        self.graph.invoke(given, self.config, durability="sync")
        snapshot = self.graph.get_state(self.config)
        self.state, self.interrupts = snapshot.values, snapshot.interrupts
        return self

    def answer(self, action, **more):
        return self.go(Command(resume={self.interrupts[0].id: {"action": action, **more}}))

    @property
    def pause(self):
        return self.interrupts[0].value if self.interrupts else None

    @property
    def outcome(self):
        return self.state.get("outcome")

    @property
    def shown(self):
        return self.journal.shown

    @property
    def claims(self):
        return [Claim.model_validate(claim) for claim in self.shown.get("claims", [])]

    @property
    def markdown(self):
        return (self.settings.vault / self.state["page"]).read_text(encoding="utf-8")

    def events(self, kind):
        return [event for event in self.journal.events if event["kind"] == kind]
