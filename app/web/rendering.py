"""Templates, and the two replies that a page's route gives: a page or a redirect."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePath
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from app.web.diffs import mark_differences, parse_diff
from domain.errors import StaleError, VaultError
from domain.experiment import visible
from domain.page import Conflict, Side
from service.services import Services
from vault.obsidian.html import Links, to_html
from vault.obsidian.rules import fragment
from vault.pages.footnotes import footnote_label
from vault.pages.ledger import is_due
from vault.storage.names import stem

NAVIGATION = [
    ("/", "Research"),
    ("/check", "Check"),
    ("/inbox", "Inbox"),
    ("/wiki", "Wiki"),
    ("/inquiries", "Inquiries"),
    ("/upkeep", "Upkeep"),
    ("/dashboard", "Dashboard"),
]


def page_url(ref: str) -> str:
    """Return the web address of a page, given its id, or of any Markdown file in the vault, given its path or name."""
    return "/wiki/" + quote(ref, errors="replace")


def tag_url(tag: str) -> str:
    return "/wiki?" + urlencode({"tag": tag})


def wikilink_url(target: str, anchor: str) -> str:
    return page_url(target) + fragment(anchor)


def format_time(time: datetime) -> Markup:
    """Return an HTML `<time>` element in UTC. The page's script converts it to the reader's time zone."""
    time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    return Markup('<time datetime="{}">{}</time>').format(time.isoformat(), f"{time.day} {time:%b %Y, %H:%M} UTC")


def format_count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def format_name(name: str) -> str:
    return name.replace("_", " ").capitalize()


def shorten_source(source: str) -> str:
    """Shorten an absolute path to its last two parts. Return any other source as it is."""
    path = PurePath(source)
    return "/".join(path.parts[1:][-2:]) or source if path.is_absolute() else source


def _get_statement(side: Side) -> str:
    return side.sentence or (side.claim.statement if side.claim else side.text)


templates = Environment(
    loader=PackageLoader("app.web"), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
templates.filters |= {
    "differences": mark_differences,
    "page_url": page_url,
    "tag_url": tag_url,
    "moment": format_time,
    "counted": format_count,
    "score": lambda value: "–" if value is None else f"{value:.2f}",
    "dollars": lambda cost: f"${cost:.4f}" if 0 < cost < 0.01 else f"${cost:.2f}",
    "words": format_name,
    "stem": stem,
    "visible": visible,
    "source_name": shorten_source,
    "footnote": footnote_label,
    "conflict": Conflict.model_validate,
    "statement": _get_statement,
    "diff": parse_diff,
    "contrast": lambda conflict: mark_differences(_get_statement(conflict.old), _get_statement(conflict.new)),
    "draft": to_html,  # its captures are not in the vault yet, so it has no links
    "markdown": lambda text: to_html(text, Links(page=wikilink_url, tag=tag_url)),
}
templates.tests["due"] = is_due


def render(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    """Render a template that extends base.html, with the counts in its menu, for a visitor who has been let in."""
    services: Services = request.app.state.services
    frame = {"waiting": services.store.count("waiting"), "signed_in": bool(services.settings.token)}
    with suppress(VaultError):  # runs are still shown, and the vault's own pages tell what is wrong
        frame["due"] = services.vault.count_due()
    return render_bare(request, template, status, **frame | context)


def render_bare(request: Request, template: str, status: int = 200, /, **context: object) -> HTMLResponse:
    """Render a template without reading the services, so that it works before sign-in and during an outage."""
    frame = {"navigation": NAVIGATION, "here": request.url.path, "waiting": 0, "due": 0, "signed_in": False}
    frame["refused"] = status >= 400
    text = templates.get_template(template).render(frame | context)
    return HTMLResponse(text.encode(errors="replace"), status)


def choose_status(error: Exception | None) -> int:
    """Return the HTTP status of a form's page: 200 with no error, 409 for a stale form, and otherwise 422."""
    return 200 if error is None else 409 if isinstance(error, StaleError) else 422


def redirect(address: str) -> RedirectResponse:
    """Return a 303 redirect, so that reloading the page does not send the form again."""
    return RedirectResponse(address, 303)
