"""Drives a run of each researcher through the command line, with a SIGKILL once in each node that they pass.

The kill comes when the node's work is done and its checkpoint is unwritten. Each life is a fork, so that the libraries
are imported only once. Arguments: the note, the source, an edited plan, and the model's name.
"""

import json
import os
import signal
import sys
from pathlib import Path

import graphs.research  # noqa: F401
import service.wiring  # noqa: F401
from app.cli import main
from service.config import load_settings
from service.services import Services
from service.store.journal import StoredJournal

KILLED, PRINTED, DRAFT = Path("killed.txt"), Path("printed.json"), Path("draft.md")
_emit = StoredJournal.emit


def emit_or_die(journal, kind, message, **data):
    if kind == "step" and data["node"] not in KILLED.read_text().split():
        KILLED.write_text(f"{KILLED.read_text()} {data['node']}")
        os.kill(os.getpid(), signal.SIGKILL)
    _emit(journal, kind, message, **data)


def life(*arguments):
    if not (child := os.fork()):
        sys.argv = ["sourcebook", *map(str, arguments), "--json"]
        os.dup2(os.open(PRINTED, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 1)
        main()
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def despite_kills(*arguments):
    status = life(*arguments)
    while status == -signal.SIGKILL:
        status = life("resume", run_id())
    return status


def run_id():
    services = Services(load_settings())
    name = services.runs.recent().runs[0].id
    services.database.engine.dispose()  # a connection must not cross a fork
    return name


if __name__ == "__main__":
    note, source, plan, model = sys.argv[1:]
    research = ("research", note, "--source", source, "--new-page")
    KILLED.touch()
    StoredJournal.emit = emit_or_die
    assert despite_kills(*research) == 3
    assert despite_kills("answer", run_id(), "modify", "--plan", plan) == 3
    assert despite_kills("answer", run_id(), "approve") == 0

    assert despite_kills(*research, "--yes", "--researcher", "agent") == 3
    assert life("sources", "search", note, "--run", run_id()) == 0
    passage = json.loads(PRINTED.read_text())["passages"][0]
    DRAFT.write_text(f"{passage['text']}[^{passage['ref']}]")
    assert despite_kills("draft", "submit", run_id(), DRAFT, "--final") == 0

    os.environ["SOURCEBOOK_MODEL"] = model
    sys.exit(despite_kills(*research, "--yes"))
