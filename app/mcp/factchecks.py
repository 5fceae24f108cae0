"""The MCP tool that starts the check of a user's document."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from app.mcp.research import describe_outcome
from app.mcp.toolset import FETCHES, WAIT, Toolset, Wait, tool
from domain.errors import InputError
from domain.page import Researcher

if TYPE_CHECKING:
    from features.factchecks import Upload


class CheckTools(Toolset):
    @tool(FETCHES)
    def check_document(
        self,
        text: Annotated[str, Field(description="The document, word for word.")] = "",
        name: Annotated[str, Field(description="Or its name, if it lies among the sources.")] = "",
        sources: Annotated[list[str] | None, Field(description="Of this server's; by default all but search.")] = None,
        researcher: Researcher = "agent",
        wait_seconds: Wait = WAIT,
    ) -> str:
        """Check the user's document against the sources and its links. Follow the brief, then call submit_draft."""
        from features.factchecks import Upload, start_check

        if bool(text) == bool(name):
            raise InputError("Give the document either as text or by its name.")
        run = start_check(
            self._services, self._open(name) if name else Upload.of_text(text), sources, researcher, by="assistant"
        )
        run = self._wait(run, wait_seconds)
        return f"run_id: {run.id}\n{describe_outcome(run)}"

    def _open(self, name: str) -> "Upload":
        from features.factchecks import Upload

        document, _ = self._services.lookups.reader(None).find(name)
        if "://" in document.origin:
            raise InputError("That is a web page. Give its text.")
        return Upload.of_file(Path(document.origin), self._services)
