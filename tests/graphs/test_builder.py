"""What the builder adds to a plain function."""

from types import SimpleNamespace

import pytest
from langgraph.graph import START

from graphs.builder import Builder
from graphs.state import State
from tests.support.memory import MemoryJournal


def test_a_node_that_misspells_a_field_fails():
    build = Builder(State, lambda run_id, request: SimpleNamespace(journal=MemoryJournal()))
    build.add_node("finish", lambda state, run: {"page": "Kiln.md", "outcom": "created"})
    build.add_edge(START, "finish")
    with pytest.raises(TypeError, match="The node finish sets outcom, which State lacks"):
        build.graph.compile().invoke({"note": "Kilns"}, {"configurable": {"thread_id": "run"}})
