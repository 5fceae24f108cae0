"""The LangGraph agent. Start reading at `research.py`."""
