"""The researcher's tools. They answer in compact text, since an assistant pays for every word."""

from typing import TYPE_CHECKING, Annotated

from mcp.server.mcpserver import Image
from pydantic import Field

from app.mcp.toolset import FETCHES, READS, RECORDS, REPLACES, WAIT, RunId, Toolset, Wait, tool
from domain.experiment import Proposal
from domain.factcheck import describe_tally
from domain.problem import Feedback
from domain.run import Answer, SecondReader

if TYPE_CHECKING:
    from service.runs.lookups import Lookups
    from service.runs.view import Run
    from tools.lookup.replies import Spell

OfRun = Annotated[str | None, Field(description="The run that you research for. Without one, nothing is recorded.")]
Source = Annotated[str, Field(description="A document's name, a URL, a passage's REF, or a range REF..N.")]
Markdown = Annotated[str, Field(description="The whole page, edits to it, or verdicts, as the brief says.")]

_NAMES = {"documents": "list_documents", "search": "search_sources", "outline": "outline_source", "read": "read_source"}


class ResearchTools(Toolset):
    @property
    def _lookups(self) -> "Lookups":
        return self._services.lookups

    @tool(FETCHES)
    def list_documents(
        self,
        match: Annotated[str, Field(description="Words of a name or title, or a pattern such as hr/*.md.")] = "",
        run_id: OfRun = None,
        offset: int = 0,
    ) -> str:
        """List the source documents, each with its title, size, date and status."""
        return self._lookups.reader(run_id).documents(match, offset).as_text(_make_speller(run_id))

    @tool(FETCHES)
    def search_sources(
        self,
        queries: list[str],
        run_id: OfRun = None,
        within: Annotated[str, Field(description="Only this document, folder/ or pattern.")] = "",
        exact: Annotated[bool, Field(description="Find every passage with the phrase, as grep -iF does.")] = False,
        limit: Annotated[int | None, Field(description="For each query, up to 20.")] = None,
        offset: int = 0,
        papers: Annotated[bool, Field(description="On the web, also find scholarly papers.")] = False,
    ) -> str:
        """Find passages in the user's documents or on the web. Give several short queries at once."""
        results = self._lookups.reader(run_id).search(queries, limit, within, exact, offset, papers)
        return results.as_text(_make_speller(run_id))

    @tool(FETCHES)
    def outline_source(self, source: Source, run_id: OfRun = None, section: str = "") -> str:
        """A document's sections, with their sizes and ranges."""
        return self._lookups.reader(run_id).outline(source, section).as_text(_make_speller(run_id))

    @tool(FETCHES)
    def read_source(
        self,
        source: Source,
        section: Annotated[str | int, Field(description="A heading, or 'p. 5'; by default, from the start.")] = "",
        run_id: OfRun = None,
    ) -> str:
        """Read a document, section or range in order, with its tables and code. A REF comes with its neighbours."""
        return self._lookups.reader(run_id).read(source, str(section)).as_text(_make_speller(run_id))

    @tool(FETCHES)
    def view_page(
        self,
        source: Source,
        page: Annotated[str | int, Field(description="Its number, as passages show it.")],
        seen: Annotated[str, Field(description="After looking: what it shows, one whole fact to a line.")] = "",
        run_id: OfRun = None,
    ) -> Image | str:
        """See a PDF's page, for a figure or a hard table. To cite it, call again with `seen`, which gives REFs."""
        reader = self._lookups.reader(run_id)
        if seen:
            return reader.record_view(source, str(page), seen).as_text(_make_speller(run_id))
        return Image(data=reader.view(source, str(page)), format="png")

    @tool(RECORDS)
    def recall(self, question: str, run_id: OfRun = None) -> str:
        """What the user's wiki and own notes already say about a short question, with REFs that a draft may cite."""
        return self._lookups.reader(run_id).recall(question).as_text()

    @tool(FETCHES)
    def check_draft(self, run_id: RunId, draft: Markdown) -> str:
        """The errors and doubts in a draft. Nothing is published."""
        return self._lookups.check(run_id, draft).as_text()

    @tool(READS)
    def read_sheet(self, run_id: RunId, part: int = 1) -> str:
        """For the second reader of a submitted draft: what to look for, the draft, and the sections that it cites."""
        sheet = self._lookups.sheet(run_id, part=part)
        return sheet.text + (f"\n\nThe sheet goes on: call read_sheet with part {sheet.next}." if sheet.next else "")

    @tool(REPLACES)
    def submit_draft(
        self,
        run_id: RunId,
        draft: Markdown,
        final: Annotated[bool, Field(description="Let what still fails give way to its quote, or be dropped.")] = False,
        wait_seconds: Wait = WAIT,
        reader: Annotated[SecondReader | None, Field(description="Who went through its sheet, if anyone.")] = None,
    ) -> str:
        """Hand in the draft. It is checked and published, or comes back with its problems."""
        run = self._runs.answer(run_id, Answer(action="submit", draft=draft, final=final, reader=reader))
        return describe_outcome(self._wait(run, wait_seconds).without_warnings(run.warnings))

    @tool(RECORDS)
    def propose_experiment(
        self,
        run_id: RunId,
        script: Annotated[str, Field(description="Python, as the brief describes it.")],
        packages: Annotated[list[str] | None, Field(description="The names of those that it needs.")] = None,
    ) -> str:
        """Propose a script that measures something. You cannot approve it: the user does, outside this chat."""
        run = self._runs.propose(run_id, Proposal(script=script, packages=packages or []))
        if not (run := self._wait(run, WAIT)).pause:
            return describe_outcome(run)
        return (
            f"Ask the user to read and approve the script, with `sourcebook resume {run.id[:8]}` in a terminal or in "
            "the inbox of the web pages. Then call read_run: the pause's details.experiment has the passages to cite."
        )


def _make_speller(run_id: str | None) -> "Spell":
    return lambda call: call.as_function(_NAMES[call.tool], run_id=run_id)


def _describe_findings(run: "Run") -> str:
    """Return a finished check's totals, and each statement that did not hold or has a faulty citation."""
    lines = [f"Checked: {describe_tally(run.statements or [])}. read_run has every quote.", *run.warnings]
    for each in (each for each in run.statements or [] if not each.is_sound):
        faults = (f"{citation.address} {citation.in_words}." for citation in each.citations if citation.is_faulty)
        lines.append(" ".join([f"{each.number}. {each.verdict}: “{each.text}”", each.reason, *faults]).strip())
    return "\n".join(lines)


def describe_outcome(run: "Run") -> str:
    if run.outcome == "checked":
        return _describe_findings(run)
    if run.kind == "factcheck" and run.pause and run.pause.kind == "research":
        details = run.pause.details
        return Feedback.model_validate(details).as_text() if details["problems"] else str(details["brief"])
    if run.pause and run.pause.kind == "research":
        return f"Not published.\n{Feedback.model_validate(run.pause.details).as_text()}"
    if run.pause and run.pause.details.get("diff"):
        facts = (f"Would go: {fact}" for fact in run.pause.details["dropped"])
        asking = (
            f"This is the user's decision: show them the diff, then call answer_pause with pause_id {run.pause.id}."
        )
        return "\n".join([run.pause.message, *facts, run.pause.details["diff"], asking])
    if run.pause:
        return f"{run.pause.message} This is the user's decision: call read_run, and show them the pause."
    if run.outcome == "answered":
        lines = [f"{claim.text} (your own: say so)" if claim.is_own else claim.text for claim in run.claims]
        return "\n".join(["Answered, and checked:", *lines, *(f"Page: {p}" for p in run.drawn_from), *run.warnings])
    if run.outcome:
        return "\n".join(
            [
                f"{run.outcome.capitalize()}: {run.page}",
                *run.pages[1:],
                *run.changes,
                *run.warnings,
                *(f"Open: {g}" for g in run.gaps),
            ]
        )
    return run.error or f"The run is {run.status}. Call read_run."
