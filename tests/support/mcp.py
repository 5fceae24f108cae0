"""The MCP server in this process, with its services already open."""

from app.mcp.server import Server


def create_server(services):
    server = Server(services.runs.offered or [])
    server.services.set_result(services)
    return server
