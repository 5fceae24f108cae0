"""`sourcebook --help`: the commands by task, with the daily ones first."""

from typing import Any

from typer.core import TyperGroup

TASKS = {
    "Every day": ["research", "ask", "verify", "search", "runs", "resume", "serve"],
    "Set up": ["setup", "settings", "doctor"],
    "Guide a run": ["show", "answer", "steer", "cancel", "keep"],
    "Research as an assistant": ["sources", "draft", "experiment"],
    "Check and change the wiki": [
        "check",
        "history",
        "diff",
        "undo",
        "redo",
        "conflicts",
        "resolve",
        "tidy",
        "reindex",
    ],
    "Build on it": ["topic", "merge", "split", "rename"],
    "Share it": ["export", "publish"],
    "Keep it fresh": ["signals", "digest", "revise", "review", "conclude", "inbox", "references", "upkeep"],
    "Longer work": ["deepread", "inquiries", "inquiry", "proposals", "notebook", "skills"],
    "Run as a service": ["worker", "mcp", "chat", "agentcore"],
}


class ByTask(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        widest = max(map(len, self.commands))
        room = formatter.width - widest - 6
        for task, names in TASKS.items():
            with formatter.section(task):
                formatter.write_dl(
                    [(name.ljust(widest), self.commands[name].get_short_help_str(room)) for name in names]
                )

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """Write the help's list of commands and then its options, since a newcomer looks for the commands first."""
        self.format_commands(ctx, formatter)
        with formatter.section("Options"):
            formatter.write_dl([row for option in self.get_params(ctx) if (row := option.get_help_record(ctx))])
