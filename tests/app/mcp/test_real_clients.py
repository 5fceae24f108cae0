"""A note becomes a page in real clients, which `sourcebook setup` has configured. .ci/assistants.sh installs them."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from platformdirs import user_cache_path

from tests.support.service import PAGES, ROOT

pytestmark = pytest.mark.slow
# No network but loopback, and no process outlives the test.
ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.fixture
def research_in(library, tmp_path, encoders):
    def research(client, program):
        """Returns the client's requests to its model, and the vault's log."""
        if not (shutil.which(program) and shutil.which("unshare") and shutil.which("ip")):
            pytest.skip(f"needs {program}, unshare and ip")
        encoders.embed(["This downloads the embedder, which cannot be done without a network."])
        (cache := (home := tmp_path / "home") / ".cache/sourcebook").mkdir(parents=True)
        (cache / "encoders").symlink_to(user_cache_path("sourcebook") / "encoders")
        variables = {"HOME": str(home), "PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), "HF_HUB_OFFLINE": "1"}
        command = [sys.executable, "-m", "tests.support.assistants.session", client, library, home / "record.json"]
        subprocess.run([*ISOLATED, *command], env=variables, cwd=home, check=True, timeout=600)

        record, fact = json.loads((home / "record.json").read_text()), PAGES["Stoneware"][0]
        *_, returned, sheet, published = record["replies"]
        assert "No second reader has seen it" in returned and f"(cited) {fact}" in sheet
        assert fact in (home / "KnowledgeVault" / published.partition("Created: ")[2].splitlines()[0]).read_text()
        return record["requests"], (home / "KnowledgeVault/log.md").read_text()

    return research


def test_claude_code_loads_the_skill_and_puts_the_plan_to_the_user(research_in):
    requests, log = research_in("claude-code", "claude")
    assert "sourcebook: Research a question" in json.dumps(requests[0])
    assert "This server's sources" in json.dumps(requests[-1])
    assert "by your assistant" not in log


def test_codex_has_the_tools_and_the_skill_in_its_first_turn(research_in):
    requests, log = research_in("codex", "codex")
    assert "start_research" in json.dumps(requests[0]["tools"]) and "sourcebook/SKILL.md" in json.dumps(requests[0])
    assert "by your assistant" not in log


def test_the_inspector_carries_a_run_on_though_each_call_has_a_new_server(research_in):
    (listed,), log = research_in("inspector", "mcp-inspector-cli")
    assert "start_research" in [tool["name"] for tool in listed["tools"]] and "Plan: approve, by your assistant" in log
