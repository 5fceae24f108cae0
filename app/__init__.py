"""Ways in (command line, REST, web pages, MCP), the run service behind them, and wiring."""
