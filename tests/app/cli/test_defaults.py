"""Who decides the settings, where a new vault's history goes, and what a first use says."""

import json
import re
import shlex
import subprocess
import sys
from types import SimpleNamespace

import huggingface_hub
import pytest

from app.cli import doctor
from tests.support.service import NOTE
from tools.encoders import store


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True, check=True).stdout


@pytest.fixture
def vault_file(tmp_path):
    (tmp_path / "vault").mkdir()
    return tmp_path / "vault/sourcebook.yaml"


def test_a_dotenv_is_ignored_and_mentioned_once(sourcebook, library, web, tmp_path):
    settings = {"SOURCEBOOK_MODEL": "openai/x", "SOURCEBOOK_MODEL_URL": web.url}
    (tmp_path / ".env").write_text("\n".join(f"{name}={value}" for name, value in settings.items()))
    status, out, error = sourcebook("research", NOTE, "--source", library, "--yes", "--json")
    assert (status, json.loads(out)["usage"]["model_calls"]) == (0, 0) and not web.requests
    assert "SOURCEBOOK_MODEL_URL" in error and "sourcebook settings adopt" in error
    status, out, error = sourcebook("search", "stoneware")
    assert status == 0 and "Stoneware" in out and ".env" not in error


def test_a_dotenv_with_a_setting_that_is_gone_is_still_mentioned(sourcebook, tmp_path):
    (tmp_path / ".env").write_text("SOURCEBOOK_SOURCES=library\nSOURCEBOOK_SWITCH_GAIN=0.1")
    status, _, error = sourcebook("runs")
    assert status == 0 and "SOURCEBOOK_SWITCH_GAIN" in error and "settings adopt" in " ".join(error.split())


def test_an_adopted_dotenv_holds_in_every_folder(sourcebook, library, tmp_path, monkeypatch):
    lines = ["SOURCEBOOK_SOURCES=library,arxiv", 'TAVILY_API_KEY="tvly-it\'s"', "SOURCEBOOK_DIGEST_TIME=8am", "OTHER=1"]
    (tmp_path / ".env").write_text("\n".join(lines))
    status, out, _ = sourcebook("settings", "adopt")
    own = tmp_path / "config/sourcebook/settings.env"
    assert status == 0 and "tvly" not in out and "OTHER" not in own.read_text() and own.stat().st_mode & 0o077 == 0
    assert sourcebook("runs")[2] == ""
    monkeypatch.chdir(library)
    out = sourcebook("settings", "show")[1]
    assert f"['{library}', 'arxiv']" in out and "08:00" in out and "TAVILY_API_KEY" in out and "tvly" not in out


def test_a_named_file_replaces_the_users_own(sourcebook, tmp_path):
    (tmp_path / "work.env").write_text("SOURCEBOOK_MAX_ROUNDS=7")
    assert "work.env: 7" in sourcebook("--settings-file", "work.env", "settings", "show")[1]
    status, _, error = sourcebook("--settings-file", "gone.env", "runs")
    assert status == 2 and "gone.env" in error


def test_a_vault_sends_nothing_elsewhere_until_the_user_accepts(sourcebook, library, vault_file, web):
    vault_file.write_text(f"searxng_url: {web.url}/theirs\nmodel: openai/x\nmodel_url: {web.url}\nmax_rounds: 9")
    status, _, error = sourcebook("research", NOTE, "--source", library, "--yes")
    assert status == 2 and web.url in error and "settings accept" in error and "max_rounds" not in error
    assert "searxng_url" not in error  # the environment overrides it

    assert sourcebook("settings", "decline")[0] == 0
    assert sourcebook("research", NOTE, "--source", library, "--yes")[0] == 0 and not web.requests
    assert sourcebook("settings", "accept")[0] == 0
    assert f"sourcebook.yaml: {web.url}" in sourcebook("settings", "show")[1]

    vault_file.write_text(f"model: openai/x\nmodel_url: {web.url}/other")
    status, _, error = sourcebook("runs")
    assert status == 2 and "/other" in error and "openai/x" not in error


@pytest.mark.parametrize(
    "line",
    [
        *("sources: [../library]", "sources: [linked]", "sources: [.git]", "sources: [arxiv]", "git_dir: ../elsewhere"),
        *("allow_hosts: [localhost]", "embedder: some/model", "inbox_folder: Diary", "share_repository: true"),
    ],
)
def test_a_vault_cannot_widen_what_is_read(sourcebook, library, vault_file, line):
    (vault_file.parent / "linked").symlink_to(library)
    vault_file.write_text(line)
    status, _, error = sourcebook("runs")
    assert status == 2 and line.partition(":")[0] in error


def test_a_new_vault_in_a_project_gets_its_own_repository(sourcebook, library, tmp_path):
    git(tmp_path, "init")
    assert sourcebook("research", NOTE, "--source", library, "--yes")[0] == 0
    assert git(tmp_path, "rev-list", "--all") == git(tmp_path, "ls-files") == ""
    assert "raw/sources" in git(tmp_path / "vault", "ls-files")


def test_a_vault_that_shares_a_repository_goes_on_there(sourcebook, library, tmp_path, monkeypatch):
    git(tmp_path, "init")
    monkeypatch.setenv("SOURCEBOOK_SHARE_REPOSITORY", "true")
    page = json.loads(sourcebook("research", NOTE, "--source", library, "--yes", "--json")[1])["page"]
    monkeypatch.delenv("SOURCEBOOK_SHARE_REPOSITORY")
    assert sourcebook("undo", page)[0] == 0
    assert git(tmp_path, "rev-list", "--count", "HEAD") == "2\n" and not (tmp_path / "vault/.git").exists()


def test_a_missing_extra_gives_a_command_for_this_installation(sourcebook, monkeypatch):
    monkeypatch.setenv("SOURCEBOOK_TELEGRAM_TOKEN", "1:x")
    monkeypatch.setattr("app.chat.running.find_spec", lambda name: None)
    status, _, error = sourcebook("chat")
    command = shlex.split(re.search(r"which `(.+)` installs", error)[1])
    assert status == 2 and sys.executable in command and command[-1].startswith("python-telegram-bot")
    assert not any(word.startswith("sourcebook") for word in command)


def test_a_download_says_its_size_first_and_doctor_starts_none_unasked(sourcebook, tmp_path, monkeypatch, capsys):
    def download(name, file, dry_run=False, **_):
        if dry_run:
            return SimpleNamespace(file_size=12_000_000)
        if file != "config.json":
            raise ConnectionError(capsys.readouterr().err)
        return tmp_path / "hub" / file

    (tmp_path / "hub").mkdir()
    (tmp_path / "hub/config.json").write_text("{}")
    monkeypatch.setattr(store, "user_cache_path", lambda name: tmp_path)
    monkeypatch.setattr("tools.encoders._loaded", {})
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    offered = ["tokenizer.json", "onnx/model_quantized.onnx", "onnx/model.onnx"]
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda *_, **__: offered)
    monkeypatch.setattr("app.cli.doctor._CHECKS", {"encoders": doctor._CHECKS["encoders"]})
    status, out, error = sourcebook("doctor")
    assert (status, error) == (0, "") and out.count("MB) is downloaded when it is first needed") == 3
    assert "once: 24 MB" in sourcebook("doctor", "--download")[2]
