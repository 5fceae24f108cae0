import json
import os
import re
import tomllib
from pathlib import Path
from unittest.mock import patch

import pytest

from app.mcp.clients import list_clients
from domain.note import split_frontmatter
from service.config import load_settings


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("client", ["claude-code", "claude-desktop", "cursor"])
def test_the_printed_entry_is_json_with_absolute_paths_and_nothing_is_written(sourcebook, library, home, client):
    before = set(home.rglob("*"))
    entry = json.loads(sourcebook("setup", client, "--source", "library")[1])["mcpServers"]["sourcebook"]
    assert Path(entry["command"]).is_file() and entry["args"][-3:] == ["mcp", "--source", str(library)]
    assert (entry["env"]["SOURCEBOOK_VAULT"], set(home.rglob("*"))) == (str(home / "vault"), before)


def test_installing_keeps_the_users_settings_and_can_be_repeated(sourcebook, library, home):
    (config := home / ".codex/config.toml").parent.mkdir()
    mine = '# Mine.\nmodel = "any"\n\n[mcp_servers.other]\ncommand = "other"\n'
    config.write_text(mine)
    config.chmod(0o600)
    for _ in range(2):
        assert sourcebook("setup", "codex", "--source", library, "--install")[0] == 0
    assert re.sub(r"mcp_optional_startup_grace_ms.*\n", "", config.read_text()).startswith(mine)
    assert config.stat().st_mode & 0o777 == 0o600
    assert tomllib.loads(config.read_text())["mcp_optional_startup_grace_ms"] == 10_000
    assert set(tomllib.loads(config.read_text())["mcp_servers"]) == {"other", "sourcebook"}
    assert config.with_name("config.toml.before-sourcebook").read_text() == mine

    skill = home / ".agents/skills/sourcebook/SKILL.md"
    properties, body = split_frontmatter(skill.read_text())
    assert properties["name"] == skill.parent.name and 0 < len(properties["description"]) <= 1024
    for words in set(re.findall(r"`sourcebook ((?:[a-z]+ )+)", body)):
        assert sourcebook(*words.split(), "--help")[0] == 0


def test_the_shells_keys_and_settings_reach_a_server_that_gets_only_its_entry(sourcebook, library, home, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(home / "elsewhere"))
    (own := home / "elsewhere/sourcebook/settings.env").parent.mkdir(parents=True)
    own.write_text(before := "# Mine.\nTAVILY_API_KEY=the-older-key\nSOURCEBOOK_MAX_COST=2\n")
    monkeypatch.setenv("TAVILY_API_KEY", "the-shells-key")
    monkeypatch.setenv("SOURCEBOOK_REVIEW_EVERY_PAGE", "1")
    assert "TAVILY_API_KEY" in sourcebook("setup", "cursor", "--source", library)[2] and own.read_text() == before

    said = sourcebook("setup", "cursor", "--source", library, "--install")[1]
    config = (home / ".cursor/mcp.json").read_text()
    assert "TAVILY_API_KEY" in said and "the-shells-key" not in said + config
    assert own.stat().st_mode & 0o777 == 0o600 and "SOURCEBOOK_VAULT" not in own.read_text()
    assert own.with_name("settings.env.before-sourcebook").read_text() == before
    with patch.dict(os.environ, {"HOME": str(home), **json.loads(config)["mcpServers"]["sourcebook"]["env"]}, True):
        settings = load_settings()
    assert settings.tavily_api_key.get_secret_value() == "the-shells-key"
    assert (settings.review_every_page, settings.max_cost, settings.vault) == (True, 2, home / "vault")


def test_codex_is_told_which_variables_to_pass_on_besides_the_users(sourcebook, library, home):
    (config := home / ".codex/config.toml").parent.mkdir()
    config.write_text('[mcp_servers.sourcebook]\nenv_vars = ["MINE", "HTTPS_PROXY"]\n')
    sourcebook("setup", "codex", "--source", library, "--install")
    names = tomllib.loads(config.read_text())["mcp_servers"]["sourcebook"]["env_vars"]
    assert {"MINE", "HTTPS_PROXY", "TAVILY_API_KEY"} < set(names) and len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("system", "folder"),
    [
        ("Darwin", "Library/Application Support/Claude"),
        ("Windows", "roaming/Claude"),
        ("Windows", "local/Packages/Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude"),
    ],
)
def test_claude_desktop_gets_the_file_that_it_reads(home, monkeypatch, system, folder):
    monkeypatch.setattr("platform.system", lambda: system)
    for name, place in {"XDG_CONFIG_HOME": "xdg", "APPDATA": "roaming", "LOCALAPPDATA": "local"}.items():
        monkeypatch.setenv(name, str(home / place))
    for made in ("roaming/Claude", folder):
        (home / made).mkdir(parents=True, exist_ok=True)
    assert list_clients()["claude-desktop"].config == home / folder / "claude_desktop_config.json"


def test_a_damaged_configuration_is_named_and_left_alone(sourcebook, library, home):
    (config := home / ".claude.json").write_text("{oops")
    status, _, error = sourcebook("setup", "claude-code", "--source", library, "--install")
    assert (status, config.read_text()) == (2, "{oops") and ".claude.json" in error
