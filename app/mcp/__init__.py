"""The MCP server: the service layer as tools for an assistant."""
