"""The second reader of an assistant's draft, when no judge is named: the assistant's subagent, or the assistant."""

from domain.problem import WHOLE_PAGE, Problem
from domain.records import Table
from domain.run import SecondReader
from graphs.context import RunContext
from prompts.catalogue import read_overrides
from prompts.judging import READERS_TOOLS, REVIEW, UNREAD
from tools.draft import Context

_PART = 26_000  # characters
SHEET = Table("check", str)["sheet"]
READERS: dict[SecondReader, str] = {"subagent": "a subagent of your assistant", "self": "your assistant itself"}


def prepare_sheet(run: RunContext, markdown: str, context: Context) -> None:
    """Store the draft's sheet, under the prompt that a named judge would get."""
    prompt = read_overrides(run.settings.prompt_folder).get(REVIEW.name, REVIEW.instructions)
    tools = READERS_TOOLS.format(run=run.journal.run_id[:8])
    sheet = "\n\n".join([prompt.strip(), tools.strip(), run.checker.sheet(markdown, context)])
    run.journal.save(SHEET, sheet)


def split_sheet(sheet: str) -> list[str]:
    """Return the sheet in parts that an assistant's client shows whole, cut between lines."""
    parts = [""]
    for line in sheet.splitlines(keepends=True):
        if parts[-1] and len(parts[-1]) + len(line) > _PART:
            parts.append("")
        parts[-1] += line
    return parts


def make_reminder(run: RunContext) -> Problem:
    """Return the doubt that tells the assistant to have its draft read."""
    return Problem(text=WHOLE_PAGE, kind="doubt", reason=UNREAD.format(run=run.journal.run_id[:8]))
