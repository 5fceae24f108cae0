"""A capable language model's replies to the example note, played back through each provider's real SDK."""

from pathlib import Path

import pytest

from tests.support.model import ALL_PROVIDERS, recorded_replies
from tests.support.research import Desk

EXAMPLES = Path(__file__).parents[4] / "examples"


@pytest.mark.parametrize("provider", ALL_PROVIDERS)
def test_the_recorded_conversation_gives_its_page(tmp_path, server, provider):
    server.script = recorded_replies()
    desk = Desk(tmp_path, **server.settings(provider), model_window=128_000)
    run = desk.research((EXAMPLES / "note.md").read_text(encoding="utf-8"), sources=[str(EXAMPLES / "library")])
    assert [call.prompt for call in server.calls] == ["plan", "converse", "converse", "converse", "review"]
    assert (run.outcome, run.journal.warnings, run.shown["rejected"]) == ("created", [], [])
    assert "- [ ] Get quotes that state each room's heat loss" in run.markdown
    assert "| **Cold spells** | Output and efficiency fall" in run.markdown
    assert f"read again by a language model ({provider}/scripted)" in run.markdown
