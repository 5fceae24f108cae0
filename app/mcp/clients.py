"""Setting Sourcebook up in an assistant: where each client keeps its MCP servers and skills, and what goes there."""

import json
import os
import shutil
import sys
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from platformdirs import user_config_path
from tomlkit.exceptions import TOMLKitError

from domain.errors import InputError
from domain.run import Json
from domain.settings import Settings
from prompts.assistant import SKILL

NAME = "sourcebook"


@dataclass(frozen=True)
class Client:
    title: str
    config: Path
    skills: Path | None  # a client that reads none from disk has the MCP prompt
    options: Json = field(default_factory=dict)

    @property
    def is_toml(self) -> bool:
        return self.config.suffix == ".toml"


def list_clients() -> dict[str, Client]:
    home, moved = Path.home(), os.environ.get("CLAUDE_CONFIG_DIR")
    claude, codex = Path(moved or home / ".claude"), Path(os.environ.get("CODEX_HOME") or home / ".codex")
    desktop = user_config_path("Claude", appauthor=False, roaming=True) / "claude_desktop_config.json"
    patience = {"startup_timeout_sec": 60, "tool_timeout_sec": 600}  # a first search has to index the folders
    return {
        "claude-code": Client(
            "Claude Code", Path(moved or home) / ".claude.json", claude / "skills", {"type": "stdio"}
        ),
        "claude-desktop": Client("Claude Desktop", desktop, None),
        "cursor": Client("Cursor", home / ".cursor/mcp.json", home / ".cursor/skills", {"type": "stdio"}),
        "codex": Client("Codex", codex / "config.toml", home / ".agents/skills", patience),
    }


def build_entry(client: Client, sources: Sequence[str], settings: Settings) -> Json:
    """Return the entry in a client's configuration that starts our MCP server.

    It holds no secret. Its paths are absolute, since a client starts the server in any folder and without the user's
    PATH.
    """
    command = shutil.which(NAME, path=Path(sys.executable).parent)
    start = [] if command else ["-P", "-m", "app"]
    places = {
        "SOURCEBOOK_VAULT": settings.vault,
        "SOURCEBOOK_STATE": settings.state,
        "SOURCEBOOK_GIT_DIR": settings.git_dir,
        "SOURCEBOOK_SETTINGS_FILE": settings.settings_file,
    }
    return client.options | {
        "command": command or sys.executable,
        "args": [*start, "mcp", *(part for source in sources for part in ("--source", source))],
        "env": {name: str(path.expanduser().resolve()) for name, path in places.items() if path},
    }


def add_entry(client: Client, text: str, entry: Json) -> str:
    """Return the configuration text with our entry added. All else stays, including the user's additions to `env`."""
    try:
        config: Any = tomlkit.parse(text) if client.is_toml else json.loads(text.strip() or "{}")
    except (ValueError, TOMLKitError) as error:
        raise InputError(
            f"Cannot read {client.config}: {error}. Mend it, or leave out --install and add the entry by hand."
        ) from None
    servers = (
        config.setdefault("mcp_servers" if client.is_toml else "mcpServers", {}) if isinstance(config, dict) else None
    )
    if not isinstance(servers, MutableMapping) or not isinstance(old := servers.get(NAME, {}), dict):
        raise InputError(f"{client.config} is not laid out as {client.title} expects. Mend it, then try again.")
    servers[NAME] = {**old, **entry, "env": {**old.get("env", {}), **entry["env"]}}
    return tomlkit.dumps(config) if client.is_toml else json.dumps(config, indent=2, ensure_ascii=False) + "\n"


def install(client: Client, entry: Json) -> list[Path]:
    """Write our entry into the client's configuration, copy the skill, and return the paths of those files."""
    try:
        old = client.config.read_text(encoding="utf-8-sig") if client.config.exists() else ""
        files = {client.config: add_entry(client, old, entry)}
        if client.skills:
            files[client.skills / NAME / SKILL.name] = SKILL.read_text(encoding="utf-8")
        for path, text in files.items():
            _replace_file(path.resolve(), text)
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(
            f"Cannot set up {client.title}: {error}. Leave out --install, and add the entry by hand."
        ) from None
    return list(files)


def _replace_file(path: Path, text: str) -> None:
    """Write the file atomically, with a backup beside it. Both keep the old permissions, since it may hold keys."""
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh = path.with_name(f"{path.name}.new")
    if path.exists():
        if path.read_bytes() == text.encode():
            return
        shutil.copy(path, path.with_name(f"{path.name}.before-{NAME}"))
        shutil.copy(path, fresh)
    fresh.write_bytes(text.encode())
    fresh.replace(path)
