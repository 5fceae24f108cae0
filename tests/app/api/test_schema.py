"""Generated requests against the OpenAPI schema. No worker runs, so no generated note is ever researched."""

import sys
from pathlib import Path

import pytest

from app.runs.advance import advance
from domain.run import Request
from tests.support.service import NOTE, Process, Server


@pytest.mark.slow
def test_no_request_gets_a_5xx(services, library, tmp_path):
    published, waiting = (
        services.runs.start(Request(note=NOTE, sources=[str(library)], auto_approve=yes)) for yes in (1, 0)
    )
    for run in (published, waiting):
        advance(services, run.id)
    # An event stream lasts as long as its run, so it is given one that has ended.
    (tmp_path / "schemathesis.toml").write_text(
        f'[[operations]]\ninclude-path = "/v1/runs/{{id}}/events"\nparameters = {{ id = "{published.id}" }}\n'
        f'[[operations]]\ninclude-path-regex = "/(approval|steer|resume|trace)$"\nparameters = {{ id = "{waiting.id}" }}\n'
    )
    with Server(tmp_path, library, {"SOURCEBOOK_CONCURRENCY": "0", "SOURCEBOOK_RATE_LIMIT": "0"}) as server:
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json", "--seed", 1]
        options = ["--checks", "not_a_server_error", "--phases", "coverage,fuzzing", "--max-examples", 10]
        with Process(
            [*command, *options, "--no-shrink", "--include-path-regex", "^/(v1|sign|metrics)"], tmp_path
        ) as fuzzer:
            assert fuzzer.wait() == 0, fuzzer.output + server.output[-3000:]
