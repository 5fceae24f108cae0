"""The MCP tools that start a deep read or an assessment, with the assistant as its researcher."""

from typing import Annotated

from pydantic import Field

from app.mcp.replies import summarize_run
from app.mcp.toolset import FETCHES, WAIT, Toolset, tool
from domain.run import Json


class InquiryTools(Toolset):
    @tool(FETCHES)
    def deep_read(self, document: str, hint: Annotated[str, Field(description="What it is read for.")] = "") -> Json:
        """Plan reading notes on one source document, by its name. Go on as after start_research."""
        from features.inquiries.reading import deepread

        found, _ = self._services.lookups.reader(None).find(document)
        run = deepread(self._services, found.origin, hint, researcher="agent", by="assistant")
        return summarize_run(self._wait(run, WAIT))

    @tool(FETCHES)
    def assess_hypothesis(
        self,
        statement: Annotated[str, Field(description="An inquiry's item, or its id.")],
        add: Annotated[bool, Field(description="Add it as a new one.")] = False,
        sources: list[str] | None = None,
    ) -> Json:
        """Plan to sort the evidence for and against a statement. Go on as after start_research."""
        from features.inquiries import arcs, assessing

        chosen = self._runs.intake.choose_sources(sources) if sources else []  # before anything is added
        ref = arcs.add(self._services, "hypothesis", arcs.parse_wording(statement=statement)).id if add else statement
        run = assessing.assess(self._services, ref, chosen, researcher="agent", by="assistant")
        return summarize_run(self._wait(run, WAIT))
