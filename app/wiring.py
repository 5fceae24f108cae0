"""Binds the graph's protocols to the real tools."""

from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.model import ModelAnalyst
from tools.model import open_judges, open_model
from tools.verify import ConflictDetector, Verifier
from vault.store import Vault

from app.ratings import load_ratings
from domain.analyst import Analyst
from domain.protocols import Cache, Encoders, Journal
from domain.run import Request
from domain.settings import Settings
from graphs.workbench import Workbench
from tools.encoders import load_encoders
from tools.index import CachedEncoders
from tools.library import open_library


def open_encoders(settings: Settings) -> Encoders:
    assert settings.state is not None
    return CachedEncoders(load_encoders(settings), settings.state / "index", reranker_name=settings.reranker)


def open_checks(settings: Settings, cache: Cache, journal: Journal | None = None) -> tuple[Verifier, ConflictDetector]:
    encoders, judges = open_encoders(settings), open_judges(settings, cache, journal)
    return Verifier(encoders, settings, judges), ConflictDetector(encoders, settings, judges[0] if judges else None)


def assemble(request: Request, settings: Settings, journal: Journal, cache: Cache) -> Workbench:
    vault, encoders = Vault(settings), open_encoders(settings)
    library = open_library(request.sources, settings, cache, journal, vault.is_ours, request.refresh)
    encoder_analyst = EncoderAnalyst(library, encoders, settings, journal)
    analyst: Analyst = encoder_analyst
    if model := open_model(settings, cache, journal):
        analyst = ModelAnalyst(model, encoder_analyst, library, encoders, settings, journal)
    verifier, detector = open_checks(settings, cache, journal)
    ratings = load_ratings(vault.root)
    return Workbench(settings, journal, cache, analyst, library, encoders, verifier, detector, vault, ratings)
