"""The web pages: Jinja on the server, and a little JavaScript that only adds comfort."""
