"""Ways in (command line, REST, web pages, MCP), the run service behind them, and wiring."""

import gc

# At Python's default of 700, reading a long document or importing LangGraph keeps setting off full collections.
gc.set_threshold(20_000)
