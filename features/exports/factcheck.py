"""A checked document as HTML: each statement marked, with its passage beside it. The browser shows the same."""

from collections import Counter
from pathlib import Path

from markupsafe import Markup

from domain.errors import StaleError
from domain.factcheck import VERDICT_NAMES, Verdict
from features.exports.page import Export, load_templates
from features.factchecks import Report
from service.runs.view import Run
from vault.storage.names import file_name

_SIGNS: dict[Verdict, str] = {"supported": "✓", "partial": "◐", "contradicted": "✕", "not_found": "∅", "uncertain": "?"}
_RESEARCHERS = {"agent": "an assistant", "model": "a language model", "encoders": "search alone"}


def render_report(report: Report, run: Run) -> Markup:
    """Return the document with its findings so far, as a part of a page."""
    findings = report.findings.values()
    text = (
        load_templates()
        .get_template("factcheck_report.html")
        .render(
            document=report.document,
            findings=report.findings,
            counts=Counter(each.verdict for each in findings),
            bad_citations=sum(citation.is_faulty for each in findings for citation in each.citations),
            unread=[each for each in run.addresses if each.is_faulty],
            researchers=[_RESEARCHERS[each] for each in dict.fromkeys(each.by for each in findings)],
            outdated=sum(each.outdated for each in findings),
            names=VERDICT_NAMES,
            signs=_SIGNS,
        )
    )
    return Markup(text)  # the template has escaped everything in it


def export_report(report: Report, run: Run) -> Export:
    """Return a finished check as one HTML file, which needs nothing else and holds no local path."""
    if run.outcome != "checked":
        raise StaleError(f"The check is not finished: the run is {run.status}.")
    style = Markup((Path(__file__).with_name("styles") / "factcheck.css").read_text(encoding="utf-8"))
    text = (
        load_templates()
        .get_template("factcheck.html")
        .render(
            title=report.document.title, home="", style=style, day=run.updated.date(), report=render_report(report, run)
        )
    )
    return Export(f"{file_name(report.document.title)} (checked).html", text.encode(errors="replace"))
