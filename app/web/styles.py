"""Where the static files are. The styles of rendered Markdown lie with the exports, which carry them along."""

from importlib.resources import files
from pathlib import Path

STATIC = Path(__file__).with_name("static")
PROSE = ("features.exports", "styles")


def list_static_addresses() -> list[str]:
    return [f"/static/{file.name}" for folder in (STATIC, files(PROSE[0]) / PROSE[1]) for file in folder.iterdir()]
