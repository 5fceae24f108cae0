"""A real Ollama with a 135M model, whose poor answers make a good test of the guards. `.ci/ollama.sh` starts it."""

import os

import pytest

from domain.text import squeeze
from tools.verify import invented


@pytest.mark.ollama
def test_a_tiny_model_completes_a_run_with_every_statement_anchored(desk):
    model = {"model": "ollama/smollm2-test", "model_url": os.environ["TEST_OLLAMA_URL"], "model_reply_tokens": 128}
    run = desk.research("How long must a wood kiln cool?", settings=model | {"model_window": None}, depth="quick")
    while run.pause:
        run.answer({"review": "approve", "conflict": "later", "escalation": "continue"}[run.pause["kind"]])
    print(
        run.journal.usage(), *run.journal.warnings, run.shown["plan"], run.shown.get("rejected"), run.markdown, sep="\n"
    )
    assert run.outcome == "created"
    assert "two days" in run.markdown
    assert any(kind == "reply" for kind, _ in desk.cache.entries), "the model never gave a valid reply"
    for claim in run.claims:
        for evidence in claim.evidence:
            assert squeeze(evidence.quote) in squeeze((desk.vault / evidence.capture).read_text(encoding="utf-8"))
        assert not invented(claim.statement, " ".join(f"{item.label} {item.quote}" for item in claim.evidence))
