"""Binds the graph's protocols to the real tools."""

from functools import partial

from domain.analyst import Analyst
from domain.note import Note
from domain.protocols import Cache, Encoders, Journal, Judge, Library
from domain.run import Request
from domain.settings import Settings
from domain.skill import fitting
from graphs.analysts.assessing import AssessingAnalyst
from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.model import ModelAnalyst
from graphs.analysts.reading import ReadingAnalyst
from graphs.workbench import Workbench
from service.ratings import load_ratings
from tools.draft import Checker, Verifier
from tools.draft.judging import Panel
from tools.guidance import Profile, load_profile
from tools.lookup import open_encoders, open_lookup
from tools.model import LanguageModel, open_judges, open_model
from tools.model.judge import judge_models
from tools.retrieval import Scorer
from tools.verify import ConflictDetector
from vault.browse import link_name

Tools = tuple[Library, Encoders, Settings, Journal]


def open_checks(settings: Settings, cache: Cache, journal: Journal | None = None) -> tuple[Verifier, ConflictDetector]:
    encoders, judges = open_encoders(settings), open_judges(settings, cache, journal)
    panel = Panel(judge_models(settings, cache, journal), journal) if judges else None
    return Verifier(encoders, settings, panel), ConflictDetector(encoders, settings, judges[0] if judges else None)


def _guidance(profile: Profile, request: Request) -> str:
    """With the skill that the plan names or, while there is no plan, the one that it will name."""
    if request.proposal:
        return profile.guidance(profile.skills.get(request.proposal.skill or ""))
    return profile.guidance(fitting(profile.skills.values(), Note.parse(request.note).prose))


def _analyst(
    request: Request, model: LanguageModel | None, guidance: str, judge: Judge | None, *tools: *Tools
) -> Analyst:
    if request.kind == "reading":
        return ReadingAnalyst(request.sources[0], *tools)
    if request.kind == "assessment":
        return AssessingAnalyst(Note.parse(request.note), judge, *tools)
    return ModelAnalyst(model, guidance, *tools) if model else EncoderAnalyst(*tools)


def assemble(request: Request, settings: Settings, journal: Journal, cache: Cache) -> Workbench:
    if request.researcher == "encoders":
        settings = settings.model_copy(update={"model": None, "judges": []})
    lookup = open_lookup(request.sources, settings, cache, journal, request.refresh)
    vault, encoders, library = lookup.vault, lookup.encoders, lookup.library
    model, (verifier, detector) = open_model(settings, cache, journal), open_checks(settings, cache, journal)
    profile = load_profile(vault.root) if request.kind == "synthesis" else Profile()
    for problem in profile.problems:
        journal.warn(problem)
    guidance = _guidance(profile, request)
    return Workbench(
        settings=settings,
        journal=journal,
        cache=cache,
        analyst=_analyst(request, model, guidance, detector.judge, library, encoders, settings, journal),
        library=library,
        encoders=encoders,
        detector=detector,
        vault=vault,
        ratings=load_ratings(vault.root),
        skills=profile.skills,
        guidance=guidance,
        lookup=lookup,
        checker=Checker(lookup, verifier, Scorer(encoders, journal).similarity, partial(link_name, vault), journal),
        model=model,
    )
