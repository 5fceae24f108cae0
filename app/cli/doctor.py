"""Checks the installation, and says how to mend what is wrong."""

import shutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from app.cli.options import AsJson, current_settings, flags
from app.cli.terminal import print_json, say
from domain.errors import InputError, SourcebookError

if TYPE_CHECKING:
    from domain.settings import Settings

commands = typer.Typer()


@commands.command()
def doctor(
    download: Annotated[bool, typer.Option("--download", help="Fetch every encoder now, as for offline use.")] = False,
    as_json: AsJson = False,
) -> None:
    """Check the set-up, and say how to mend it. Sends no search and no prompt."""
    settings, findings = current_settings(), []
    if download:
        _download_encoders(settings)
    for name, check in _CHECKS.items():
        try:
            ok, detail = True, check(settings)
        except SourcebookError as error:
            ok, detail = False, str(error)
        findings.append({"check": name, "ok": ok, "detail": detail})
        if not as_json:
            say(detail, "" if ok else "red", lead=f"{'ok' if ok else 'FAIL':<5}{name:<10}")
    healthy = all(finding["ok"] for finding in findings)
    if as_json:
        print_json({"ok": healthy, "checks": findings})
    raise typer.Exit(0 if healthy else 1)


def _check_settings(settings: "Settings") -> str:
    from service.adoption import describe_ignored_dotenv
    from service.config import find_settings_file

    return f"Your settings file is {find_settings_file(**flags)}. {describe_ignored_dotenv(settings)}".strip()


def _check_git(settings: "Settings") -> str:
    if not (path := shutil.which("git")):
        raise InputError("git is not on the PATH. Install it: the vault's history needs it.")
    return path


def _check_vault(settings: "Settings") -> str:
    from vault.store import Vault

    (vault := Vault(settings)).require_writable()
    if not settings.vault.exists():
        return f"{settings.vault} will be created by the first page."
    return f"{settings.vault} (pages: {len(vault.catalogue())})"


def _check_run_store(settings: "Settings") -> str:
    from service.services import Services

    store = Services(settings).store
    store.database.check()
    place = "PostgreSQL" if settings.database_url else f"SQLite in {settings.state}"
    return f"{place} (waiting: {store.count('waiting')}, failed: {store.count('failed')})"


def _check_sources(settings: "Settings") -> str:
    from service.runs.sources import named
    from tools.web.strategy import ready_engines

    configured = ", ".join(name for name in ready_engines(settings) if name != "duckduckgo")
    hint = "none, so `web` uses the keyless ones (set TAVILY_API_KEY or SOURCEBOOK_SEARXNG_URL)"
    return f"By default: {', '.join(named(settings.sources))}. Configured providers: {configured or hint}."


def _check_network(settings: "Settings") -> str:
    from tools.web.addresses import parse_url
    from tools.web.network import find_proxy, ssl_context

    ssl_context()
    proxy = find_proxy(parse_url(settings.wikipedia_url))
    route = f"Through the proxy {proxy.netloc.decode()}." if proxy else "No proxy."
    slow = " Wikipedia allows 10 requests a minute until you set SOURCEBOOK_WEB_CONTACT."
    return route if settings.web_contact else route + slow


def _download_encoders(settings: "Settings") -> None:
    for trial in _list_encoder_trials(settings).values():
        trial()


def _list_encoder_trials(settings: "Settings") -> dict[str, Callable[[], object]]:
    """Return a function for each encoder that tries it on one sentence, by the encoder's name."""
    from tools.encoders import load_encoders

    encoders, text = load_encoders(settings), "Water boils when it is heated."
    return {
        settings.embedder: lambda: encoders.embed([text]),
        settings.reranker: lambda: encoders.rerank(text, [text]),
        settings.entailer: lambda: encoders.entail([(text, text)]),
    }


def _check_encoders(settings: "Settings") -> str:
    from tools.encoders.store import DOWNLOAD_MB, is_on_disk

    lines = []
    for name, trial in _list_encoder_trials(settings).items():
        if is_on_disk(name):
            trial()
            lines.append(f"{name} works.")
        else:
            size = f" ({DOWNLOAD_MB[name]} MB)" if name in DOWNLOAD_MB else ""
            lines.append(f"{name}{size} is downloaded when it is first needed, or now with --download.")
    return "\n".join(lines)


def _check_model(settings: "Settings") -> str:
    from tools.model import detect

    return "\n".join(detect(settings))


def _check_sandbox(settings: "Settings") -> str:
    """Return a line that says whether experiments can run. A missing sandbox is not a failure."""
    from tools.experiments.sandbox import SandboxError, require_sandbox

    try:
        return f"{require_sandbox()} can run experiments."
    except SandboxError as error:
        return f"Off. {error}"


_CHECKS: dict[str, Callable[["Settings"], str]] = {
    "settings": _check_settings,
    "git": _check_git,
    "vault": _check_vault,
    "runs": _check_run_store,
    "sources": _check_sources,
    "network": _check_network,
    "encoders": _check_encoders,
    "model": _check_model,
    "sandbox": _check_sandbox,
}
