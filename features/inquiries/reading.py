"""Starting a run that takes reading notes on one document."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pydantic import BaseModel

from domain.actors import Actor
from domain.errors import InputError, NotFoundError, UnreadableError
from domain.note import Note
from domain.page import Researcher
from domain.run import Request
from domain.source import PROVIDERS
from domain.text import digest, squeeze
from service.runs.sources import named
from service.runs.view import Run
from service.services import Services


class Readable(BaseModel):
    id: str
    name: str  # its address, or its path starting with the name of its source folder


def list_documents(services: Services, containing: str = "", limit: int = 200) -> list[Readable]:
    """Return the documents in the server's sources whose name contains the text, PDFs first."""
    found = [each for each, _ in _list_offered(services) if containing.casefold() in each.name.casefold()]
    return sorted(found, key=lambda each: (not each.name.lower().endswith(".pdf"), each.name))[:limit]


def read_offered(
    services: Services, document: str, hint: str = "", auto_approve: bool = False, researcher: Researcher | None = None
) -> Run:
    """Start reading notes on the offered document with this id. The id is looked up, so it cannot name a path."""
    if not (origin := next((origin for each, origin in _list_offered(services) if each.id == document), None)):
        raise NotFoundError("This server's sources hold no such document. Choose one from its list of documents.")
    return deepread(services, origin, hint, auto_approve, researcher=researcher)


def deepread(
    services: Services,
    typed: str,
    hint: str = "",
    auto_approve: bool = False,
    refresh: bool = False,
    researcher: Researcher | None = None,
    by: Actor = "user",
) -> Run:
    """Start a run that takes reading notes on the path or address `typed`, which must not come from a client."""
    [origin] = named([url2pathname(urlsplit(typed).path) if typed.startswith("file://") else typed])
    if "://" not in origin:
        _require_readable(services, origin)
    # The note must hold no address from the name or the hint, because the run would fetch it.
    name, hint = Path(origin).name, Note.parse(hint).prose if hint.strip() else ""
    note = f"Reading notes on {squeeze(name)}\n{squeeze(hint)}"
    request = Request(note=note, kind="reading", sources=[origin], auto_approve=auto_approve, refresh=refresh)
    request.researcher, request.started_by = researcher, by
    request.approved_by = "assistant" if by == "assistant" else "flag"
    return services.runs.start(request, also=[origin])


def _require_readable(services: Services, origin: str) -> None:
    from tools.reading import read_file

    if origin in PROVIDERS or Path(origin).is_dir():
        raise InputError(f"{origin} is not one document. Name a file or an address, or use `sourcebook research`.")
    if services.vault.is_ours(Path(origin)):
        raise InputError(f"{origin} is one of Sourcebook's own files, which are never sources. Name the original.")
    try:
        read_file(Path(origin), services.settings)
    except UnreadableError as error:
        raise InputError(f"Cannot read {origin}: {str(error).rstrip('.')}. Name a copy that can be read.") from None


def _list_offered(services: Services) -> list[tuple[Readable, str]]:
    from tools.index.folders import list_files

    names: dict[str, str] = {}
    for source in services.runs.offered or services.settings.sources:
        if "://" in source:
            names[source] = source
        elif source not in PROVIDERS:
            paths = list_files(Path(source), services.settings, services.vault.is_ours).stamps
            names |= {path: Path(path).relative_to(Path(source).parent).as_posix() for path in paths}
    return [(Readable(id="d-" + digest(origin, length=10), name=name), origin) for origin, name in names.items()]
