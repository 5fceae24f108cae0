"""MCP tools for runs and the vault. Each tool's docstring is what the assistant reads about it."""

from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, Field

from app.mcp.consent import AtPause, AtStart, read_choice
from app.mcp.replies import summarize_run
from app.mcp.toolset import FETCHES, READS, RECORDS, REPLACES, WAIT, RunId, Toolset, Wait, tool
from app.statement import Statement
from domain.claim import Judgement
from domain.decoding import clean
from domain.errors import InputError
from domain.page import Researcher
from domain.plan import Depth
from domain.run import Answer, Json, Outcome, Request, SecondReader, Status

if TYPE_CHECKING:
    from features import answering
    from features.searching import Found

_PART = 30_000  # characters of a page in one reply

Offset = Annotated[int, Field(ge=0, description="The next_offset of the previous part.")]
Limit = Annotated[int, Field(ge=1, le=100)]


class RunSummary(BaseModel):
    id: str
    title: str
    status: Status
    outcome: Outcome | None
    page: str | None


class RunSummaries(BaseModel):
    runs: list[RunSummary]


class PageText(BaseModel):
    page: str
    markdown: str
    users_own: bool  # a note that the user wrote, with no checked source behind it
    next_offset: int | None


class Tools(Toolset):
    @tool(REPLACES)
    def start_research(
        self,
        note: Annotated[str, Field(description="An idea or a question, in the user's words.")],
        sources: Annotated[list[str] | None, Field(description="Some of this server's; by default all.")] = None,
        depth: Depth = "standard",
        auto_approve: Annotated[bool, Field(description="Research without pausing on the plan.")] = False,
        wait_seconds: Wait = WAIT,
        researcher: Annotated[Researcher | None, Field(description="agent, if you will read and write.")] = None,
        plan: Annotated[
            Json | None,
            Field(description="Yours: title, tags, questions; for a table, columns, rows."),
        ] = None,
        updates: Annotated[str | None, Field(description="The page to revise, if the user names one.")] = None,
        dossier: Annotated[bool, Field(description="Several linked pages and an index, if the user asks.")] = False,
        *,
        consent: AtStart,
    ) -> Json:
        """Plan research on a note. The run pauses for the plan's approval, and ends by writing a cited page.

        With the researcher agent it then waits for your draft: follow the brief in that pause's details.

        While its status is queued or running, call read_run. When it is waiting, call answer_pause.
        """
        action, by = read_choice(consent, "approve" if auto_approve else "show_plan")
        request = Request(note=note, sources=sources or [], depth=depth, auto_approve=action == "approve")
        request.started_by, request.approved_by = "assistant", by
        request.researcher, request.updates, request.dossier = researcher, updates, dossier
        return summarize_run(self._wait(self._runs.start(request, plan=plan), wait_seconds))

    @tool(READS)
    def read_run(self, run_id: RunId, wait_seconds: Wait = WAIT, offset: Offset = 0) -> Json:
        """A run's open pause, or its page, claims and gaps, once it has paused or ended. read_page has the quotes."""
        return summarize_run(self._wait(self._runs.get(run_id), wait_seconds), offset)

    @tool(READS)
    def list_runs(self, status: Status | None = None, limit: Limit = 20) -> RunSummaries:
        """Recent runs, newest first. Those with the status waiting need an answer."""
        from service.runs.privacy import may_see_run

        runs = [run for run in self._runs.recent(status, limit).runs if may_see_run(self._services, run, "assistant")]
        return RunSummaries(runs=[RunSummary.model_validate(run, from_attributes=True) for run in runs])

    @tool(REPLACES)
    def answer_pause(
        self,
        run_id: RunId,
        pause_id: Annotated[str, Field(description="The id of the run's open pause.")],
        action: Annotated[str, Field(description="One of that pause's actions.")],
        plan: Annotated[Json | None, Field(description="With modify: the fields of the plan to replace.")] = None,
        feedback: Annotated[str | None, Field(description="The user's words, or what you looked for.")] = None,
        wait_seconds: Wait = WAIT,
        draft: Annotated[str | None, Field(description="With submit.")] = None,
        final: bool = False,
        reader: SecondReader | None = None,
        *,
        consent: AtPause,
    ) -> Json:
        """Give the user's decision on a plan, a held draft, a conflict or a question, and carry the run on.

        Where the client can, the user is asked to confirm it. Otherwise it is recorded as yours.
        """
        chosen, by = read_choice(consent, action)
        if chosen is None:
            raise InputError(
                "The user did not confirm that answer, so the run still waits. Ask them what they want. If they saw no "
                f"question, they can answer with `sourcebook resume {run_id[:8]}` in a terminal; then call read_run."
            )
        given = Answer(action=action, plan=plan, feedback=feedback, draft=draft, final=final, reader=reader)
        answer = given if chosen == action else Answer(action=chosen)
        return summarize_run(self._wait(self._runs.answer(run_id, answer, pause_id, by), wait_seconds))

    @tool(REPLACES)
    def resume_run(self, run_id: RunId, wait_seconds: Wait = WAIT) -> Json:
        """Continue a failed run from where it stopped, once the cause in its error is mended."""
        return summarize_run(self._wait(self._runs.resume(run_id), wait_seconds))

    @tool(REPLACES)
    def cancel_run(self, run_id: RunId) -> Json:
        """Stop a run for good. It publishes nothing."""
        return summarize_run(self._runs.cancel(run_id))

    @tool(RECORDS)
    def search(self, query: str, limit: Limit = 10) -> "Found":
        """Find pages in the vault by tags, meaning and words. A result of kind note is the user's own writing."""
        from features import searching

        return searching.search(self._services, query, limit, with_private=False)

    @tool(FETCHES)
    def ask(
        self,
        question: str,
        sources: Annotated[list[str] | None, Field(description="Also answer from these; [] for all.")] = None,
        wait_seconds: Wait = WAIT,
        researcher: Annotated[Researcher | None, Field(description="agent, to answer across pages yourself.")] = None,
        after: Annotated[str | None, Field(description="The id of the answer that this follows up.")] = None,
    ) -> "answering.Answer":
        """The vault's claims that answer a short question, with their quotes. Notes are the user's own words.

        If it returns a brief, follow it and call submit_draft. No page is written unless the user wants keep_answer.
        """
        from features import answering

        reply, asked = answering.start(self._services, question, sources, researcher, after, by="assistant")
        return answering.wait_for_answer(self._services, reply, asked, wait_seconds)

    @tool(REPLACES)
    def keep_answer(self, run_id: RunId, wait_seconds: Wait = WAIT) -> Json:
        """Make a page of an answer that ask had written, or of a checked document."""
        return summarize_run(self._wait(self._runs.keep(run_id), wait_seconds))

    @tool(READS)
    def read_page(
        self,
        page: Annotated[str, Field(description="A title or id, or a page or capture as another tool gave it.")],
        offset: Offset = 0,
    ) -> PageText:
        """The Markdown of a page, note or captured source in the vault, unless private. A long one comes in parts."""
        from tools.reading.masking import mask_text
        from vault.privacy import read_shareable
        from vault.storage.disk import mark_in

        path, text, ledger = read_shareable(self._services.vault, page)
        text, end = mask_text(text), offset + _PART
        return PageText(
            page=path,
            markdown=text[offset:end],
            users_own=not ledger and mark_in(text) in ("", "note"),
            next_offset=end if end < len(text) else None,
        )

    @tool(READS)
    def verify_claim(
        self, claim: Statement, source: Annotated[str, Field(max_length=2_000_000, description="Text, not a path.")]
    ) -> Judgement:
        """Whether a source's text supports a claim, by the checks that guard the vault, with the deciding quotes."""
        verifier, _ = self._services.checks
        return verifier.verify_text(claim, clean(source))
