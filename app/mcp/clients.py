"""Setting Sourcebook up in an assistant: where each client keeps its MCP servers and skills, and what goes there."""

import json
import os
import platform
import shutil
import sys
from collections.abc import MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from domain.errors import InputError
from domain.run import Json
from domain.settings import Settings
from prompts.assistant import SKILL
from service.settings_files import is_secret, variable

NAME = "sourcebook"
PLACES = ("vault", "state", "git_dir", "settings_file")  # settings that the entry holds, so each client has its own
# By default Codex waits one second, and then begins without a server's tools. To mark our server as required would
# make it wait too, but would stop Codex whenever a source's disk is not there.
_GRACE = "mcp_optional_startup_grace_ms"
# Where the user's settings, encoders and certificates lie. A client passes on few variables, or has no shell's at all.
_FOLDERS = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "HF_HOME", "SSL_CERT_FILE")
# These may hold a password, so an entry can only name them.
_NETWORK = [
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"),
    *("AWS_SESSION_TOKEN", "HF_ENDPOINT", "HF_TOKEN"),
]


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
    desktop = _find_desktop_folder() / "claude_desktop_config.json"
    keys = [variable(name) for name in Settings.model_fields if is_secret(name)]
    # Codex passes on only the variables that are named. Its limit on a call includes the user's time at our questions.
    codex_options = {"env_vars": [*keys, *_NETWORK], "startup_timeout_sec": 60, "tool_timeout_sec": 600}
    return {
        "claude-code": Client(
            "Claude Code", Path(moved or home) / ".claude.json", claude / "skills", {"type": "stdio"}
        ),
        "claude-desktop": Client("Claude Desktop", desktop, None),
        "cursor": Client("Cursor", home / ".cursor/mcp.json", home / ".cursor/skills", {"type": "stdio"}),
        "codex": Client("Codex", codex / "config.toml", home / ".agents/skills", codex_options),
    }


def _find_desktop_folder() -> Path:
    """Return the folder of Claude Desktop's settings. As an MSIX package, it reads a roaming folder of its own."""
    home, system = Path.home(), platform.system()
    if system == "Darwin":
        return home / "Library/Application Support/Claude"
    if system != "Windows":
        return Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config") / "Claude"
    packages = Path(os.environ.get("LOCALAPPDATA") or home / "AppData/Local") / "Packages"
    packaged = next(packages.glob("Claude_*/LocalCache/Roaming/Claude"), None)
    return packaged or Path(os.environ.get("APPDATA") or home / "AppData/Roaming") / "Claude"


def build_entry(client: Client, sources: Sequence[str], settings: Settings) -> Json:
    """Return the entry in a client's configuration that starts our MCP server.

    It holds no secret. Its paths are absolute, since a client starts the server in any folder and without the user's
    PATH.
    """
    command = shutil.which(NAME, path=Path(sys.executable).parent)
    start = [] if command else ["-P", "-m", "app"]
    places = {variable(name): getattr(settings, name) for name in PLACES}
    places |= {name: os.environ.get(name) for name in _FOLDERS}
    return client.options | {
        "command": command or sys.executable,
        "args": [*start, "mcp", *(part for source in sources for part in ("--source", source))],
        "env": {name: str(Path(path).expanduser().resolve()) for name, path in places.items() if path},
    }


def add_entry(client: Client, text: str, entry: Json) -> str:
    """Return the configuration text with our entry added. All else stays, including variables that the user added."""
    try:
        config: Any = tomlkit.parse(text) if client.is_toml else json.loads(text.strip() or "{}")
    except (ValueError, TOMLKitError) as error:
        raise InputError(
            f"Cannot read {client.config}: {error}. Mend it, or leave out --install and add the entry by hand."
        ) from None
    if client.is_toml and _GRACE not in config:
        config[_GRACE] = tomlkit.item(10_000).comment("Keep this line above the first [table].")
    servers = (
        config.setdefault("mcp_servers" if client.is_toml else "mcpServers", {}) if isinstance(config, dict) else None
    )
    if not isinstance(servers, MutableMapping) or not isinstance(old := servers.get(NAME, {}), dict):
        raise InputError(f"{client.config} is not laid out as {client.title} expects. Mend it, then try again.")
    merged = {**old, **entry, "env": {**old.get("env", {}), **entry["env"]}}
    if "env_vars" in entry:
        merged["env_vars"] = entry["env_vars"] + [n for n in old.get("env_vars", []) if n not in entry["env_vars"]]
    servers[NAME] = merged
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


def back_up(path: Path) -> None:
    """Copy the file, if there is one, to a name beside it. The copy keeps its permissions, since it may hold keys."""
    try:
        if path.exists():
            shutil.copy(path, path.with_name(f"{path.name}.before-{NAME}"))
    except OSError as error:
        raise InputError(f"Cannot keep a copy of {path}: {error.strerror}. Make its folder writable.") from None


def _replace_file(path: Path, text: str) -> None:
    """Write the file atomically, with its old permissions and a backup beside it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    fresh = path.with_name(f"{path.name}.new")
    if path.exists():
        if path.read_bytes() == text.encode():
            return
        back_up(path)
        shutil.copy(path, fresh)
    fresh.write_bytes(text.encode())
    fresh.replace(path)
