"""MCP tools that make proposals. Only the user can accept one, on the command line or in the web pages."""

from typing import TYPE_CHECKING

from app.mcp.toolset import READS, RECORDS, RunId, Toolset, tool
from domain.proposals import Edit, Theory

if TYPE_CHECKING:
    from features.proposals.laws import Laws
    from features.proposals.records import Proposal


class ProposalTools(Toolset):
    @tool(READS)
    def read_skill(self, name: str) -> str:
        """The file of a skill, such as the one that a plan names."""
        from tools.guidance import read_skill_file

        return read_skill_file(self._services.vault.root, name).text

    @tool(RECORDS)
    def propose_skill_patch(self, run_id: RunId, edit: Edit, skill: str = "") -> str:
        """Only if the user asks: propose a small lesson about method, from a finished run, for its skill."""
        from features.proposals.patches import draft_patch

        return self._file_and_describe(draft_patch(self._services, run_id, skill, edit))

    @tool(READS)
    def list_laws(self, inquiry: str) -> "Laws":
        """An inquiry's candidate laws with their evidence, and which are related."""
        from features.proposals.laws import group_related_laws

        return group_related_laws(self._services, inquiry)

    @tool(RECORDS)
    def propose_theory(self, inquiry: str, theory: Theory) -> str:
        """Only if the user asks: sketch a theory that unifies laws. Plain text, with no number or name they lack."""
        from features.proposals.sketches import draft_sketch

        return self._file_and_describe(draft_sketch(self._services, inquiry, theory))

    def _file_and_describe(self, draft: "Proposal | None") -> str:
        from features.proposals.deciding import file_proposal

        proposal = file_proposal(self._services, draft)
        assert proposal, "only a model may find nothing to propose"
        ending = f"Show the user all this. Only they can accept it: sourcebook proposals accept {proposal.id}"
        return "\n".join([f"{proposal.title} ({proposal.status})", *proposal.lines(), ending])
