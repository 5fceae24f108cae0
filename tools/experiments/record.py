"""An experiment as a document, which is cited and captured like any source, and from which it can be run again."""

import base64
import hashlib
import os
import platform
from collections.abc import Callable
from datetime import UTC, datetime

from domain.experiment import PLOTS, Proposal, Terms, visible
from domain.settings import Settings
from domain.source import Document, Passage, PassageKind
from domain.text import squeeze
from tools.experiments import sandbox, supplies
from tools.experiments.sandbox import Ending
from tools.experiments.watching import Limits

OUTPUT, OUTCOME, ENVIRONMENT, PACKAGES = "Output", "Outcome", "Environment", "Packages asked for"
_PLOTS, _TIME, _SCRIPT = "Plots", "Time", "Script"


def limits_of(settings: Settings) -> Limits:
    return Limits(settings.experiment_seconds, settings.experiment_memory_mb, settings.experiment_disk_mb)


def require_runnable(proposal: Proposal) -> Proposal:
    """Return the checked proposal, or raise if it cannot run here, so that the user is not asked to approve it."""
    proposal = proposal.checked()
    sandbox.require_sandbox()
    if proposal.packages:
        supplies.require_installer()
    return proposal


def conduct(
    terms: Terms, title: str, origin: str, settings: Settings, check_cancelled: Callable[[], None]
) -> tuple[int, Document]:
    """Run an approved script in the sandbox, and return its exit status and a document that records the run."""
    limits, started = limits_of(settings), datetime.now(UTC)
    with sandbox.open_workspace(terms.script) as folder:
        mounts = supplies.build_mounts(terms.sources, settings, folder / "masked", check_cancelled)
        target = sandbox.locate_site_packages(folder)
        if complaint := terms.packages and supplies.install(terms.packages, target):
            ending, outcome = Ending(1, complaint), "The script did not run: its packages could not be installed."
        else:
            ending = sandbox.run(folder, mounts.arguments, limits, check_cancelled)
            outcome = _describe_outcome(ending)
        packages = ", ".join(supplies.list_installed(target)) or "none"
    plots = {name: f"{PLOTS}/{hashlib.sha256(data).hexdigest()[:16]}.png" for name, data in ending.plots.items()}
    passages: list[Passage] = []

    def add(heading: str, *texts: str, kind: PassageKind = "item", plot: str = "") -> None:
        for text in filter(None, texts if kind == "code" else (visible(squeeze(text)) for text in texts)):
            passages.append(Passage(number=len(passages) + 1, text=text, kind=kind, headings=(heading,), plot=plot))

    add(OUTPUT, *ending.output.splitlines())
    for name, data in ending.plots.items():
        said = f"The script saved the plot {name}." if data else f"{name} was not kept: it is no PNG of up to 1 MB."
        add(_PLOTS, said, plot=plots[name] if data else "")
    add(OUTCOME, outcome)
    machine = f"{platform.system()} {platform.release()}, {platform.machine()}, {os.cpu_count()} processors"
    add(ENVIRONMENT, f"It ran in Python {platform.python_version()} on {machine}.", f"Packages: {packages}.")
    add(ENVIRONMENT, *mounts.descriptions, f"Limits: {limits}.")
    add(_TIME, f"It started on {started:%Y-%m-%d at %H:%M:%S} UTC.")
    add(PACKAGES, *terms.packages)
    add(_SCRIPT, terms.script, kind="code")
    return ending.exit_status, Document(
        origin=origin,
        title=f"{'Failed experiment' if ending.exit_status else 'Experiment'}: {title}",
        passages=tuple(passages),
        published=started.date(),
        plots={plots[name]: base64.b64encode(data).decode() for name, data in ending.plots.items() if data},
    )


def _describe_outcome(ending: Ending) -> str:
    if ending.stopped:
        return f"The script was stopped: it reached the {ending.stopped}."
    return f"The script {'failed' if ending.exit_status else 'finished'} with exit status {ending.exit_status}."


def lines_of(record: Document, heading: str) -> list[str]:
    return [passage.text for passage in record.passages if passage.headings == (heading,)]


def proposal_in(record: Document) -> Proposal:
    return Proposal(script="".join(lines_of(record, _SCRIPT)), packages=lines_of(record, PACKAGES))
