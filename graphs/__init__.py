"""The agent: LangGraph state, thin nodes, routing, and the analysts that nodes consult."""
