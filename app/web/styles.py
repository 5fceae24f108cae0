"""Where the static files are, and the styles that a page needs outside the server."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
STATIC_ADDRESSES = [f"/static/{file.name}" for file in STATIC.iterdir()]


def stylesheet() -> str:
    """Type, colours and rendered Markdown, for light, dark and print. It refers to no other file."""
    return "\n".join((STATIC / name).read_text(encoding="utf-8") for name in ("base.css", "prose.css"))
