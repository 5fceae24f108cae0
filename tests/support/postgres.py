"""A PostgreSQL server of one's own, for whoever means to crash it."""

import subprocess
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.service import ROOT

_SCRIPT = (
    ". .ci/postgres.sh; trap stop_postgres EXIT; echo $TEST_POSTGRES_URL; while read; do crash_postgres; echo; done"
)


class PrivateServer(NamedTuple):
    url: str
    shell: subprocess.Popen

    def crash(self):
        """Stop it without warning, and wait until it has recovered."""
        print(file=self.shell.stdin, flush=True)
        assert self.shell.stdout.readline() == "\n"


@contextmanager
def private_server():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["bash", "-ec", _SCRIPT], cwd=ROOT, text=True, **pipes) as shell:
        url = shell.stdout.readline().strip()
        assert url.startswith("postgresql://"), "PostgreSQL did not start"
        yield PrivateServer(url, shell)
