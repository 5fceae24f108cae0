"""Binds the graph's protocols to the real tools."""

from app.ratings import load_ratings
from domain.analyst import Analyst
from domain.note import Note
from domain.protocols import Cache, Encoders, Journal
from domain.run import Request
from domain.settings import Settings
from domain.skill import fitting
from graphs.analysts.assessing import AssessingAnalyst
from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.model import ModelAnalyst
from graphs.analysts.reading import ReadingAnalyst
from graphs.workbench import Workbench
from tools.encoders import load_encoders
from tools.index import CachedEncoders
from tools.library import open_library
from tools.model import open_judges, open_model
from tools.researcher import Researcher, load_researcher
from tools.verify import ConflictDetector, Verifier
from vault.store import Vault


def open_encoders(settings: Settings) -> Encoders:
    assert settings.state is not None
    return CachedEncoders(load_encoders(settings), settings.state / "index", reranker_name=settings.reranker)


def open_checks(settings: Settings, cache: Cache, journal: Journal | None = None) -> tuple[Verifier, ConflictDetector]:
    encoders, judges = open_encoders(settings), open_judges(settings, cache, journal)
    return Verifier(encoders, settings, judges), ConflictDetector(encoders, settings, judges[0] if judges else None)


def _guidance(researcher: Researcher, request: Request) -> str:
    """With the skill that the plan names or, while there is no plan, the one that it will name."""
    if request.proposal:
        return researcher.guidance(researcher.skills.get(request.proposal.skill or ""))
    return researcher.guidance(fitting(researcher.skills.values(), Note.parse(request.note).prose))


def assemble(request: Request, settings: Settings, journal: Journal, cache: Cache) -> Workbench:
    vault, encoders = Vault(settings), open_encoders(settings)
    library = open_library(request.sources, settings, cache, journal, vault.is_ours, request.refresh)
    tools, checks = (library, encoders, settings, journal), open_checks(settings, cache, journal)
    researcher = load_researcher(vault.root) if request.kind == "synthesis" else Researcher()
    for problem in researcher.problems:
        journal.warn(problem)
    analyst: Analyst
    if request.kind == "reading":
        analyst = ReadingAnalyst(request.sources[0], *tools)
    elif request.kind == "assessment":
        analyst = AssessingAnalyst(Note.parse(request.note), checks, *tools)
    elif model := open_model(settings, cache, journal):
        analyst = ModelAnalyst(model, EncoderAnalyst(*tools), *tools, guidance=_guidance(researcher, request))
    else:
        analyst = EncoderAnalyst(*tools)
    ratings = load_ratings(vault.root)
    return Workbench(settings, journal, cache, analyst, library, encoders, *checks, vault, ratings, researcher.skills)
