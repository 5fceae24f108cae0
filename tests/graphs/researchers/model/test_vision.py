"""A model that can see reads a figure from a PDF's page."""

import json
import re

import pytest

from tests.support.files import pdf, pdf_lines
from tests.support.minds import Honest, turn
from tests.support.model import Calls, Raw

SEEN = "The chart shows that the wood kiln peaked at 1,280 degrees."


class Seeing(Honest):
    def converse(self, call):
        if not call.tools:
            return Raw(SEEN if "iVBORw0KGgo" in json.dumps(call.body) else "-")  # how a PNG starts in base64
        if turn(call) == 1:
            return Calls([("view", {"source": "Chart.pdf", "page": 1, "question": "How hot did it get?"})])
        return Calls([("submit", {"draft": SEEN + re.search(r"\[\^\S+\]", call.turns[-1][1])[0]})])


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_what_a_model_sees_is_cited_to_the_page_and_marked(desk, server, provider):
    (desk.folder / "Chart.pdf").write_bytes(pdf(pdf_lines("The heat of the wood kiln is in the chart.")))
    server.mind = Seeing()
    run = desk.research("How hot did the wood kiln get?", settings=server.settings(provider) | {"model_vision": True})
    if run.pause:
        run.answer("approve")
    assert SEEN in run.markdown and "p. 1, read from an image" in run.markdown
    assert "iVBORw0KGgo" not in json.dumps(run.state["memory"])
