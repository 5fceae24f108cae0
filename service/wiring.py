"""Binds the graph's protocols to the real tools."""

from functools import partial

from domain.note import Note
from domain.protocols import Cache, Encoders, Journal, Judge, Library
from domain.run import Request
from domain.settings import Settings
from domain.skill import fitting
from graphs.context import RunContext
from graphs.tasks.assessment import AssessmentTask
from graphs.tasks.fixed import FixedPlanTask
from graphs.tasks.model_planner import ModelPlanner
from graphs.tasks.note.task import NoteTask
from graphs.tasks.reading.task import ReadingTask
from service.ratings import load_ratings
from service.warming import start_warming
from tools.draft import Checker, Rivals, Verifier
from tools.draft.judging import Panel
from tools.encoders.at_hand import EncodersAtHand
from tools.guidance import Profile, load_profile
from tools.lookup import Lookup, open_encoders
from tools.model import LanguageModel, open_model
from tools.model.judge import ModelJudge, judge_models
from tools.own_note import OWN_NOTE, OwnNote
from tools.retrieval import Scorer
from tools.verify import ConflictDetector
from vault.browse import link_name

Tools = tuple[Library, Encoders, Settings, Journal]


def open_checks(
    settings: Settings, cache: Cache, journal: Journal | None = None, encoders: Encoders | None = None
) -> tuple[Verifier, ConflictDetector]:
    """Return the two checks. Every judge reads drafts, and the first also rules on conflicts."""
    encoders, models = encoders or open_encoders(settings), judge_models(settings, cache, journal)
    panel, judge = (Panel(models, journal), ModelJudge(models[0], journal)) if models else (None, None)
    return Verifier(encoders, settings, panel), ConflictDetector(encoders, settings, judge)


def _open_task(
    request: Request, model: LanguageModel | None, guidance: str, judge: Judge | None, *tools: *Tools
) -> NoteTask:
    """Return what plans this kind of request, and searches for it."""
    if request.kind == "reading":
        return ReadingTask(request.sources[0], *tools)
    if request.kind == "assessment":
        return AssessmentTask(Note.parse(request.note), judge, *tools)
    if request.kind == "factcheck":
        return FixedPlanTask(*tools)
    return ModelPlanner(model, guidance, *tools) if model else NoteTask(*tools)


def _choose_guidance(profile: Profile, request: Request) -> str:
    """Return the user's guidance, with the skill that the plan names or, before there is a plan, that fits the note."""
    if request.proposal:
        return profile.guidance(profile.skills.get(request.proposal.skill or ""))
    return profile.guidance(fitting(profile.skills.values(), Note.parse(request.note).prose))


def build_context(
    request: Request, settings: Settings, journal: Journal, cache: Cache, lookup: Lookup | None = None
) -> RunContext:
    """Return the tools for one run. One that asks for search alone gets no model and no judge."""
    if request.researcher == "encoders":
        settings = settings.model_copy(update={"model": None, "judges": []})
    journal.save(OWN_NOTE, OwnNote(Note.parse(request.note).body, request.note_file))
    lookup = lookup or Lookup(request.sources, settings, cache, journal, request.refresh, struck=request.unread)
    vault, encoders, library = lookup.vault, lookup.encoders, lookup.library
    if request.researcher == "agent" and request.kind == "synthesis":
        encoders = EncodersAtHand(encoders, settings, journal, may_download=lambda: bool(vault.catalogue()))
    model, (verifier, detector) = open_model(settings, cache, journal), open_checks(settings, cache, journal, encoders)
    if model:
        start_warming(settings)
    profile = load_profile(vault.root) if request.kind == "synthesis" else Profile()
    for problem in profile.problems:
        journal.warn(problem)
    guidance = _choose_guidance(profile, request)
    task = _open_task(request, model, guidance, detector.judge, library, encoders, settings, journal)
    similarity = Scorer(encoders, journal).similarity
    rivals = Rivals(lookup, similarity, reads_wiki=request.kind == "synthesis" and not request.answer_only)
    return RunContext(
        settings=settings,
        journal=journal,
        cache=cache,
        planner=task,
        searcher=task,
        library=library,
        encoders=encoders,
        detector=detector,
        vault=vault,
        ratings=load_ratings(vault.root),
        skills=profile.skills,
        guidance=guidance,
        lookup=lookup,
        checker=Checker(lookup, verifier, similarity, partial(link_name, vault), journal, rivals),
        model=model,
        kind=request.kind,
        answer_only=request.answer_only,
    )
