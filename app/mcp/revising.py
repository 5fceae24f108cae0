"""MCP tools that lead from a signal, or from the user's wish, to the revision of a page."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from app.mcp.research import describe_outcome
from app.mcp.toolset import FETCHES, RECORDS, REPLACES, WAIT, Toolset, Wait, tool

if TYPE_CHECKING:
    from service.runs.view import Run


class RevisionTools(Toolset):
    @tool(RECORDS)
    def list_pages_to_revise(self) -> str:
        """What needs a writer, and why: pages that are outdated or due, topics to write up, pages to merge."""
        from features.upkeep.updating import list_revision_signals
        from vault.privacy import is_private

        signals = list_revision_signals(self._services)
        shared = [signal for signal in signals if not is_private(self._services.vault, signal.page or "")]
        return "\n".join(f"- {signal.page}: {signal.message}" for signal in shared) or "No page needs revising."

    @tool(FETCHES)
    def revise_page(
        self,
        page: Annotated[str, Field(description="Its title, path or id.")],
        note: Annotated[str, Field(description="What the user wants changed. Without it: bring it up to date.")] = "",
        sources: Annotated[list[str] | None, Field(description="Of this server's, besides the page's own.")] = None,
        wait_seconds: Wait = WAIT,
    ) -> str:
        """Start revising a page. Returns the brief, with the page as a draft: follow it, then call submit_draft."""
        from features.upkeep.updating import start_update

        ledger = self._services.vault.page(page)
        run = start_update(self._services, ledger, note=note, also=sources or [], researcher="agent", by="assistant")
        return self._brief(run, wait_seconds)

    @tool(REPLACES)
    def reshape_pages(
        self,
        action: Literal["topic", "merge", "split", "rename"],
        subject: Annotated[str, Field(description="The page. For topic: the tag.")],
        target: Annotated[
            str, Field(description="merge: the page that takes it in. split, rename: the new title.")
        ] = "",
        note: Annotated[str, Field(description="What the user wishes, if anything.")] = "",
        wait_seconds: Wait = WAIT,
    ) -> str:
        """Write a tag's topic page, or merge, split or rename a page. All but rename return a brief to follow."""
        from features import reshaping

        if action == "rename":
            return f"It is now {reshaping.rename(self._services, subject, target, 'assistant').path}"
        if action == "topic":
            return self._brief(reshaping.start_topic(self._services, subject, note, "assistant"), wait_seconds)
        start = reshaping.start_merge if action == "merge" else reshaping.start_split
        return self._brief(start(self._services, subject, target, note, "assistant"), wait_seconds)

    def _brief(self, run: "Run", wait_seconds: float) -> str:
        run = self._wait(run, wait_seconds)
        if run.pause and run.pause.kind == "research":
            return "\n\n".join([f"run_id: {run.id}", *run.warnings, run.pause.details["brief"]])
        return f"run_id: {run.id}\n{describe_outcome(run)}"
