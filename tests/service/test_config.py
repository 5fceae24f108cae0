import json
import logging
import re

import pytest

from domain.errors import InputError
from domain.settings import Settings
from service.config import load_settings
from service.consent import SAFE_IN_VAULT
from service.logs import Formatter, current_run
from service.user_files import parse_yaml

OWN = "config/sourcebook/settings.env"


@pytest.fixture
def own_file(tmp_path):
    (tmp_path / OWN).parent.mkdir(parents=True)
    return tmp_path / OWN


@pytest.fixture
def yaml_file(tmp_path):
    (tmp_path / "vault").mkdir()
    return tmp_path / "vault" / "sourcebook.yaml"


def test_flag_beats_environment_beats_own_file_beats_vault_beats_default(yaml_file, own_file, monkeypatch):
    assert load_settings().max_queued == 1000
    yaml_file.write_text("max_queued: 4")
    assert load_settings().max_queued == 4
    own_file.write_text("SOURCEBOOK_MAX_QUEUED=3")
    assert load_settings().max_queued == 3
    monkeypatch.setenv("SOURCEBOOK_MAX_QUEUED", "2")
    assert load_settings().max_queued == 2
    assert load_settings(max_queued=1).max_queued == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_files_read_the_same_however_they_were_saved(yaml_file, own_file, encoding, newline):
    dotenv = ['export TAVILY_API_KEY = "tvly-1"  # mine', "SOURCEBOOK_MODEL=", "SOURCEBOOK_TOKEN=“café”", "not ours"]
    own_file.write_bytes(newline.join(dotenv).encode(encoding))
    yaml_file.write_bytes(newline.join(["Blocked-Domains:", "\t- café.test", "keep days:\xa07"]).encode(encoding))
    settings = load_settings()
    assert (settings.tavily_api_key.get_secret_value(), settings.token.get_secret_value()) == ("tvly-1", "café")
    assert (settings.model, settings.blocked_domains, settings.keep_days) == (None, ["café.test"], 7)


def test_each_vault_gets_its_own_absolute_state_folder(monkeypatch, tmp_path):
    monkeypatch.delenv("SOURCEBOOK_STATE")
    one, other = load_settings(vault="a/notes"), load_settings(vault="b/notes")
    assert one.vault == tmp_path / "a/notes"
    assert one.state.is_absolute() and one.state != other.state


def test_paths_in_the_vaults_file_start_from_the_vault(yaml_file):
    yaml_file.write_text("sources: [Clippings]")
    assert load_settings().sources == [str(yaml_file.parent / "Clippings")]


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (
            OWN,
            "SOURCEBOOK_MODLE=x",
            r"SOURCEBOOK_MODLE in .*settings.env is not a setting. Did you mean SOURCEBOOK_MODEL\?",
        ),
        (OWN, "SOURCEBOOK_CONCURRENCY=many", "SOURCEBOOK_CONCURRENCY in .*settings.env is not valid: .*integer"),
        (OWN, 'SOURCEBOOK_TOKEN="hunter22', "Cannot read SOURCEBOOK_TOKEN in .*settings.env"),
        (OWN, "SOURCEBOOK_TOKEN: hunter22", "Cannot read SOURCEBOOK_TOKEN in .*settings.env"),
        (OWN, "SOURCEBOOK_MAX_ROLLBACKS=2", "SOURCEBOOK_MAX_ROLLBACKS in .*settings.env is not a setting.*emove it"),
        ("vault/sourcebook.yaml", "concurency: 2", r"Did you mean concurrency\?"),
        ("vault/sourcebook.yaml", "tavily_api_key: hunter22", "does not belong .* Set TAVILY_API_KEY"),
        ("vault/sourcebook.yaml", "keep_days: 1\nkeep_days: 2", "line 2: found duplicate key"),
        ("vault/sourcebook.yaml", "keep_days=1", "one `name: value` on each line"),
    ],
)
def test_a_bad_setting_gets_one_line_without_its_value(yaml_file, own_file, tmp_path, name, text, said):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=said) as refusal:
        load_settings()
    assert "\n" not in str(refusal.value) and "hunter22" not in str(refusal.value)


def test_no_place_address_or_secret_is_on_the_vaults_safe_list():
    for name in SAFE_IN_VAULT:
        assert not re.search(r"Path|Secret", str(Settings.model_fields[name].annotation))
        assert not re.search(r"(url|hosts|folder|model|contact)s?$", name)


def test_variables_that_kubernetes_adds_are_not_misspellings(monkeypatch):
    for name in ("SOURCEBOOK_PORT", "SOURCEBOOK_API_SERVICE_HOST", "SOURCEBOOK_PORT_80_TCP_ADDR"):
        monkeypatch.setenv(name, "1")
    assert load_settings().token is None


def test_logs_carry_the_run_and_hide_keys():
    settings = load_settings(openai_api_key="sk-12345678", database_url="postgresql://me:s3cret@db/runs")
    error = RuntimeError("refused sk-12345678")
    record = logging.LogRecord("app", logging.ERROR, "", 0, "tried %s", ("s3cret",), (RuntimeError, error, None))
    token = current_run.set("run-7")
    line = json.loads(Formatter(settings, as_json=True).format(record))
    current_run.reset(token)
    assert (line["run_id"], line["message"]) == ("run-7", "tried [hidden]")
    assert line["traceback"] == "RuntimeError: refused [hidden]"


@pytest.mark.parametrize(
    "text", ["q:\n\t- id: 1\n\t\ttext: a", "q:\n  - id: 1\n\ttext: a", "```yaml\nq: [{id: 1, text: a}]\n```"]
)
def test_yaml_may_have_tabs_or_a_fence(text):
    assert parse_yaml(text, "the plan") == {"q": [{"id": 1, "text": "a"}]}
