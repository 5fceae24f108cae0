"""What the deployment files say."""

import re
import shutil
import tomllib

import pytest

from service.config import load_settings
from tests.support.containers import DOCKERFILE, compose_config, kubernetes_objects, output, write_dotenv
from tests.support.service import ROOT

EXAMPLE = (ROOT / ".env.example").read_text(encoding="utf-8")


def test_the_example_env_changes_nothing_on_a_laptop(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    defaults = load_settings()
    shutil.copy(ROOT / ".env.example", ".env")
    assert load_settings(settings_file=".env").model_copy(update={"settings_file": None}) == defaults


def test_every_line_of_the_example_env_is_valid_once_uncommented(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dotenv(tmp_path, *re.findall(r"(?m)^# (\w+=.*)", EXAMPLE))
    settings = load_settings(settings_file=".env")
    assert settings.searxng_url == "http://searxng:8080" and len(settings.token.get_secret_value()) == 64


def test_the_image_is_built_from_the_packages_alone_and_does_not_run_as_root():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    needed = {*project["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"], project["project"]["readme"]}
    rules = re.findall(r"(?m)^[^#\n].*", (ROOT / ".dockerignore").read_text(encoding="utf-8"))
    assert rules[0] == "*"
    assert {rule[1:] for rule in rules if rule[0] == "!"} == needed | {"pyproject.toml", "constraints.txt"}
    assert re.findall(r"(?m)^USER (.*)", DOCKERFILE) == ["1000:1000"]


@pytest.mark.slow
@pytest.mark.parametrize("secret", ["SOURCEBOOK_TOKEN", "POSTGRES_PASSWORD", "SEARXNG_SECRET", "GRAFANA_PASSWORD"])
def test_compose_has_no_default_secret(tmp_path, secret):
    write_dotenv(tmp_path)
    (tmp_path / ".env").write_text(re.sub(rf"(?m)^{secret}=.*", "", (tmp_path / ".env").read_text()))
    with pytest.raises(AssertionError, match=f"{secret} is missing a value"):
        compose_config(tmp_path)


@pytest.mark.slow
def test_compose_publishes_only_on_loopback_and_mounts_what_exists(tmp_path):
    write_dotenv(tmp_path)
    services = compose_config(tmp_path)["services"]
    assert {name for name, each in services.items() if "profiles" not in each} == {
        "api",
        "worker",
        "postgres",
        "chroma",
    }
    assert {port["host_ip"] for each in services.values() for port in each.get("ports", [])} == {"127.0.0.1"}
    bound = [mount["source"] for each in services.values() for mount in each.get("volumes", []) if "bind" in mount]
    assert bound and all((ROOT / source.removeprefix(f"{tmp_path}/")).exists() for source in bound)
    for worker in (services["api"], services["worker"]):
        minutes, seconds = re.fullmatch(r"(\d+)m(\d+)s", worker["stop_grace_period"]).groups()
        assert 60 * int(minutes) + int(seconds) > float(worker["environment"]["SOURCEBOOK_DRAIN_SECONDS"])


@pytest.mark.slow
def test_pods_are_confined_and_given_time_to_drain():
    objects = kubernetes_objects()
    [settings] = [each["data"] for (kind, _), each in objects.items() if kind == "ConfigMap"]
    for name in ("sourcebook-api", "sourcebook-worker"):
        pod = objects["Deployment", name]["spec"]["template"]["spec"]
        assert pod["securityContext"]["runAsNonRoot"] and pod["securityContext"]["runAsUser"] == 1000
        assert pod["terminationGracePeriodSeconds"] > float(settings["SOURCEBOOK_DRAIN_SECONDS"])
        [claim] = [each["persistentVolumeClaim"] for each in pod["volumes"] if "persistentVolumeClaim" in each]
        assert objects["PersistentVolumeClaim", claim["claimName"]]["spec"]["accessModes"] == ["ReadWriteMany"]
    api = objects["Deployment", "sourcebook-api"]["spec"]["template"]["metadata"]["labels"]
    assert objects["Service", "sourcebook"]["spec"]["selector"] == api


@pytest.mark.slow
def test_each_alert_fires_on_its_trouble_and_none_on_a_healthy_service():
    assert "SUCCESS" in output("promtool", "test", "rules", ROOT / "tests/deploy/alert_cases.yml")
