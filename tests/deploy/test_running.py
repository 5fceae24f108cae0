"""The very commands and settings of the deployment files, against a real PostgreSQL."""

import json
import re
import shutil
from contextlib import ExitStack

import httpx
import pytest

from tests.support.containers import (
    IMAGE_COMMAND,
    IMAGE_HEALTHCHECK,
    Container,
    compose_config,
    kubernetes_objects,
    output,
    write_dotenv,
)
from tests.support.service import NOTE, ROOT, Process, commits, eventually, free_port, write_library

pytestmark = [pytest.mark.slow, pytest.mark.postgres]
DASHBOARD = json.loads((ROOT / "deploy/grafana/dashboard.json").read_text(encoding="utf-8"))
QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
ALERTS = (ROOT / "deploy/prometheus/alerts.yml").read_text(encoding="utf-8")


@pytest.fixture
def stack():
    with ExitStack() as processes:
        yield processes


def client(container, token):
    headers = {"Authorization": f"Bearer {token}", "Host": "sourcebook.example.com"}
    return httpx.Client(base_url=container.url, headers=headers, trust_env=False, timeout=120)


def research(http, source):
    run = http.post("/v1/runs", json={"note": NOTE, "sources": [source], "auto_approve": True}).raise_for_status()
    address = f"/v1/runs/{run.json()['id']}"
    eventually(lambda: http.get(address).json()["status"] not in ("queued", "running"))
    run = http.get(address).json()
    assert run["outcome"] == "created", run
    return run


def from_compose(service, home):
    folders = {mount["target"]: home / mount["source"] for mount in service.get("volumes", [])}
    folders |= dict.fromkeys(service["tmpfs"], home / "tmp")
    return Container(service.get("command") or IMAGE_COMMAND, service.get("environment", {}), folders, 8000)


def test_compose_researches_searches_and_is_monitored(postgres, stack, tmp_path):
    library = write_library(tmp_path / "papers")
    write_dotenv(tmp_path, "LIBRARY_FOLDER=./papers", "SOURCEBOOK_VAULT=~/on-the-laptop")
    services = compose_config(tmp_path)["services"]
    containers = {name: from_compose(services[name], tmp_path) for name in ("api", "worker", "chroma")}
    api, _, chroma = containers.values()
    database = "postgresql://{POSTGRES_USER}:{POSTGRES_PASSWORD}@postgres:5432/{POSTGRES_DB}"
    elsewhere = {database.format(**services["postgres"]["environment"]): postgres, "chroma:8000": chroma.address}
    processes = {name: stack.enter_context(each.start(tmp_path, elsewhere)) for name, each in containers.items()}
    token = api.settings["SOURCEBOOK_TOKEN"]
    prometheus, prometheus_url = start_prometheus(stack, tmp_path, api, token)
    for name, container in containers.items():
        check = services[name]["healthcheck"]["test"][1:] if "healthcheck" in services[name] else IMAGE_HEALTHCHECK
        probe = container.local(re.findall(r"http://[^']+", check[-1])[0])
        eventually(lambda name=name, probe=probe: processes[name].answers(probe))
        output(*map(str, container.argv(check)))

    http = client(api, token)
    run = research(http, str(library))
    assert run["id"] in processes["worker"].output and len(commits(tmp_path / "vault")) == 1
    found = http.get("/v1/search", params={"q": "stoneware"}).json()
    assert found["results"][0]["page"] == run["page"] and not found["warnings"]
    collections = f"{chroma.url}/api/v2/tenants/default_tenant/databases/default_database/collections"
    assert len(httpx.get(collections, trust_env=False).json()) == 1
    assert httpx.get(f"{api.url}/v1/runs", trust_env=False).status_code == 401

    assert_every_metric_is_served(http.get("/metrics").text)
    eventually(lambda: prometheus.answers(f"{prometheus_url}/-/ready"))
    eventually(lambda: query(prometheus_url, 'sourcebook_runs{job="sourcebook", status="done"} == 1'))
    for expression in QUERIES:
        query(prometheus_url, re.sub(r"\$__\w+", "1m", expression))
    rules = httpx.get(f"{prometheus_url}/api/v1/rules", trust_env=False).json()["data"]["groups"][0]["rules"]
    assert len(rules) == ALERTS.count("- alert:")


def start_prometheus(stack, home, api, token):
    folder, address = shutil.copytree(ROOT / "deploy/prometheus", home / "prometheus"), f"127.0.0.1:{free_port()}"
    (folder / "token").write_text(token)
    config = folder / "prometheus.yml"
    text = config.read_text().replace("/run/secrets", str(folder)).replace("api:8000", api.address)
    assert re.findall(r"targets: (.*)", text) == [f'["{api.address}"]']
    config.write_text(text.replace("15s", "1s"))
    command = ["prometheus", "--config.file", config, "--web.listen-address", address, "--storage.tsdb.path", "data"]
    return stack.enter_context(Process(command, folder)), f"http://{address}"


def query(prometheus_url, expression):
    reply = httpx.get(f"{prometheus_url}/api/v1/query", params={"query": expression}, trust_env=False)
    assert reply.status_code == 200, f"{expression}: {reply.text}"
    return reply.json()["data"]["result"]


def assert_every_metric_is_served(text):
    """A counter with labels is declared before it has a sample, as provider errors are in a healthy run."""
    served = set(re.findall(r"(?m)^sourcebook_\w+", text)) | set(re.findall(r"# TYPE (\w+) counter", text))
    named = set(re.findall(r"sourcebook_\w+", " ".join([ALERTS, *QUERIES])))
    assert len(named) > 10 and named <= served


def from_kubernetes(objects, name, home, secret):
    pod = objects["Deployment", name]["spec"]["template"]["spec"]
    [spec] = pod["containers"]
    settings = objects["ConfigMap", spec["envFrom"][0]["configMapRef"]["name"]]["data"] | secret
    settings |= {each["name"]: each["value"] for each in spec.get("env", [])}
    volumes = {each["name"]: f"{name}-{each['name']}" if "emptyDir" in each else "shared" for each in pod["volumes"]}
    folders = {mount["mountPath"]: home / volumes[mount["name"]] for mount in spec["volumeMounts"]}
    [port] = spec["ports"]
    probes = [spec[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")]
    assert {probe["port"] for probe in probes} == {port["name"]}
    return Container(spec["args"], settings, folders, port["containerPort"]), [probe["path"] for probe in probes]


def test_pods_that_share_only_the_volume_and_the_database_publish_and_stop_cleanly(postgres, stack, tmp_path):
    (tmp_path / "shared").mkdir()
    library, objects = write_library(tmp_path / "shared/library"), kubernetes_objects()
    secret = {"SOURCEBOOK_TOKEN": "a-token-for-this-test", "SOURCEBOOK_DATABASE_URL": postgres}
    pods = [from_kubernetes(objects, f"sourcebook-{name}", tmp_path, secret) for name in ("api", "worker")]
    (api, _), _ = pods
    api.settings["SOURCEBOOK_SOURCES"] += ",/data/library"  # the run must not reach the web
    processes = [stack.enter_context(container.start(tmp_path, {})) for container, _ in pods]
    for process, (container, probes) in zip(processes, pods, strict=True):
        for url in (container.url + path for path in probes):
            eventually(lambda process=process, url=url: process.answers(url))

    http = client(api, secret["SOURCEBOOK_TOKEN"])
    run = research(http, str(library))
    assert (tmp_path / "shared/vault" / run["page"]).is_file()
    assert http.get("/v1/search", params={"q": "stoneware"}).json()["results"][0]["page"] == run["page"]
    assert http.get("/v1/check").json()["ok"]
    for process in processes:
        process.process.terminate()
    assert [process.wait() for process in processes] == [0, 0]
