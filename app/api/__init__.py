"""The REST API, and the guard in front of everything that the server serves."""
