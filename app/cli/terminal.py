"""Writing to the terminal. Text from notes and sources is never markup, and never an escape sequence."""

import json
import re
import sys
import time
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def strip_controls(text: str) -> str:
    return _CONTROLS.sub("", text)


@cache
def console(*, stderr: bool) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    if hasattr(stream, "reconfigure"):
        stream.reconfigure(errors="replace")  # a legacy code page must not end the command
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def say(text: str = "", style: str = "", lead: str = "", stderr: bool = False) -> None:
    """Print a paragraph. After a `lead` such as a bullet, it wraps with a hanging indent; otherwise not at all."""
    from rich.table import Table
    from rich.text import Text

    screen = console(stderr=stderr)
    if lead and screen.is_terminal:
        grid = Table.grid()
        grid.add_column(width=len(lead), no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row(Text(strip_controls(lead), "dim"), Text(strip_controls(text), style))
        screen.print(grid)
    else:
        screen.print(Text(strip_controls(lead + text.replace("\n", "\n" + " " * len(lead))), style), soft_wrap=True)


def show_diff(diff: str) -> None:
    for line in diff.splitlines():
        say(line, {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], ""))


def section(heading: str, items: list[str], style: str = "") -> None:
    if items:
        say(f"\n{heading}", "bold")
    for item in items:
        say(item, style, lead="  - ")


def complain(message: str) -> None:
    say(f"Error: {' '.join(message.splitlines())}", "red", stderr=True)


def print_json(document: object) -> None:
    """Print the document as JSON in ASCII, which is safe in any locale and holds no control character."""
    from pydantic_core import to_jsonable_python

    print(json.dumps(to_jsonable_python(document), indent=2), flush=True)


def is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def make_progress_printer(seconds: float = 5) -> Callable[[str], None]:
    """Return a function that prints a line of progress, if that many seconds have passed without one."""
    due = time.monotonic() + seconds

    def report(message: str) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + seconds
            say(message, "dim", stderr=True)

    return report
