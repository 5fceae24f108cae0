"""Generated requests against the OpenAPI schema. No worker runs, so no generated note is ever researched."""

import sys
import time
from pathlib import Path

import pytest

from domain.run import Request
from service.runs.advance import advance
from tests.support.service import NOTE, Process, Server, eventually

OPTIONS = ["--checks=not_a_server_error", "--phases=coverage,fuzzing", "--max-examples=10", "--seed=1", "--no-shrink"]


def cancel_questions(services):
    """`POST /v1/ask` waits minutes for its run, which no worker takes here."""
    time.sleep(1)
    for row in services.store.list_recent("queued", 20):
        if row.request.get("answer_only"):
            services.runs.cancel(row.id)


@pytest.mark.slow
def test_no_request_gets_a_5xx(services, library, tmp_path):
    request = Request(note=NOTE, sources=[str(library)])
    published = services.runs.start(request.model_copy(update={"auto_approve": True}))
    waiting = services.runs.start(request)
    # Ids taken from earlier responses change what the fuzzer draws, which it reports as a failure of its own.
    config = "[phases.fuzzing.extra-data-sources]\nresponses = false\n"
    # An event stream lasts as long as its run, so it is given one that has ended.
    for run, routes in ((published, "events"), (waiting, "approval|steer|resume|trace|cancel")):
        advance(services, run.id)
        config += f'[[operations]]\ninclude-path-regex = "^/v1/runs/.*/({routes})$"\nparameters.id = "{run.id}"\n'
    (tmp_path / "schemathesis.toml").write_text(config)
    with Server(tmp_path, library, {"SOURCEBOOK_CONCURRENCY": "0", "SOURCEBOOK_RATE_LIMIT": "0"}) as server:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", *OPTIONS]
        with Process(command, tmp_path) as fuzzer:
            eventually(lambda: cancel_questions(services) or fuzzer.process.poll() is not None, 600)
            assert fuzzer.wait() == 0, fuzzer.output + server.output[-3000:]
