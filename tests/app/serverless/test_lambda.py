"""The Lambda functions, under the real runtime client, with PostgreSQL and moto."""

import base64
import os
import re
import time
from collections import Counter

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from app.serverless import handlers
from app.serverless.aws import load_settings_with_secrets
from app.worker.sweep import QUIET_SECONDS
from domain.errors import InputError, OutageError
from tests.support.aws import Function, Moto, sqs_event
from tests.support.service import NOTE, commits, eventually
from tools.verify.units import registry

pytestmark = pytest.mark.postgres
TOKEN = "a-token-from-secrets-manager"
TICK = {"source": "aws.events", "detail-type": "Scheduled Event", "detail": {}}
SHORT = 0.01  # seconds, so that an invocation has time for one step


@pytest.fixture(scope="module")
def moto(tmp_path_factory):
    with Moto(tmp_path_factory.mktemp("moto")) as server:
        yield server


@pytest.fixture
def aws(moto, monkeypatch):
    for name, value in moto.environment.items():
        monkeypatch.setenv(name, value)
    return moto


@pytest.fixture
def image(tmp_path):
    """Stands for all that Lambda cannot write to: the home, the working folder and the cache of encoders and units."""
    (cache := tmp_path / "image/sourcebook").mkdir(parents=True)
    registry()  # as the image's build does
    for name in ("encoders", "units"):
        (built := user_cache_path("sourcebook") / name).mkdir(parents=True, exist_ok=True)
        (cache / name).symlink_to(built)
    return cache.parent


@pytest.fixture
def start(aws, postgres, library, image, tmp_path, monkeypatch):
    """Starts a fresh instance of a function, which finds its token and its database in Secrets Manager."""
    secrets = [{"SOURCEBOOK_DATABASE_URL": os.environ["SOURCEBOOK_DATABASE_URL"]}, {"SOURCEBOOK_TOKEN": TOKEN}]
    monkeypatch.delenv("SOURCEBOOK_DATABASE_URL")
    environment = {
        "SOURCEBOOK_AWS_SECRETS": ",".join(map(aws.secret, secrets)),
        "SOURCEBOOK_SOURCES": str(library),
        "XDG_CACHE_HOME": str(image),
        "HOME": str(image),
    }
    return lambda handler: Function(handler, tmp_path, environment, cwd=image)


def deliver(aws, worker, seconds):
    """As Lambda does with a queue: the message is deleted once the function has returned. Gives its text."""
    if message := aws.receive():
        worker.invoke(sqs_event(message), seconds)
        aws.delete(message)
        return message["Body"]
    return None


def test_a_run_crosses_short_invocations_despite_lost_doubled_and_bad_messages_and_a_kill(
    aws, start, encoders, image, tmp_path
):
    encoders.embed([NOTE]), encoders.rerank(NOTE, [NOTE]), encoders.entail([(NOTE, NOTE)])  # as the image's build does
    with start("api") as api:
        assert api.http.get("/v1/runs").status_code == 401
        signed_in = api.http.post("/sign-in", data={"token": TOKEN})
        assert "Secure" in signed_in.headers["set-cookie"]

        # The run is stored although the queue refuses its message, and upkeep sends another.
        aws.sqs.delete_queue(QueueUrl=aws.queue)
        run_id = api.http.post("/v1/runs", json={"note": NOTE}).raise_for_status().json()["id"]
        aws.create_queue()
        time.sleep(QUIET_SECONDS)

        def read(tail=""):
            return api.http.get(f"/v1/runs/{run_id}{tail}").raise_for_status().json()

        def steps():
            return [event["message"] for event in read("/trace") if event["kind"] == "step"]

        with start("worker") as worker:
            worker.invoke(TICK)
            assert deliver(aws, worker, SHORT) == run_id
            assert (read()["status"], steps()) == ("queued", ["observe"])
            aws.send("no run\N{SNOWMAN}")
            assert {deliver(aws, worker, 900) for _ in range(2)} == {run_id, "no run\N{SNOWMAN}"}
            assert "names no run" in worker.output

            # A waiting run has no message, and its stream ends instead of holding the function.
            time.sleep(QUIET_SECONDS)
            worker.invoke(TICK)
            assert (read()["status"], aws.receive()) == ("waiting", None)
            stream = api.http.get(f"/v1/runs/{run_id}/events?follow=true", headers={"Last-Event-ID": "1"}).text
            assert re.findall(r"id: (\d+)", stream)[0] == "2" and '"status":"waiting"' in stream

            approval = {"pause_id": read()["pause"]["id"], "action": "approve"}
            assert api.http.post(f"/v1/runs/{run_id}/approval", json=approval).status_code == 202
            aws.send(run_id)
            for _ in range(3):
                done = len(steps())
                assert deliver(aws, worker, SHORT) == run_id
                assert len(steps()) == done + 1

            # Holding the vault's lock keeps the run from ending before its worker is killed.
            (scratch := tmp_path / "vault/.sourcebook").mkdir(parents=True, exist_ok=True)
            with FileLock(scratch / "lock"), start("worker") as doomed:
                doomed.begin(sqs_event(message := aws.receive()))
                eventually(lambda: time.sleep(1) or "grade" in steps())
                assert deliver(aws, worker, 900) == run_id  # the double, while another has the run
        assert (read()["status"], aws.receive()) == ("running", None)
        aws.release(message)

        with start("worker") as worker:
            while deliver(aws, worker, SHORT):
                pass
        run, messages = read(), Counter(event["message"] for event in read("/trace"))
        assert (run["status"], run["outcome"]) == ("done", "created")
        assert messages["Continuing from the last finished step"] == 1
        assert [messages[step] for step in ("observe", "approval", "search.write", "publish")] == [1] * 4
        assert len(commits(tmp_path / "vault")) == 1

        # The API's own index knows nothing of the workers'.
        found = api.http.get("/v1/search", params={"q": "stoneware kiln"}).json()["results"]
        assert run["page"] in [result["page"] for result in found]
        assert "1,100" in api.http.get(f"/runs/{run_id}", headers={"Accept": "text/html"}).text
        assert TOKEN not in api.output
    assert sorted(path.name for path in image.rglob("*")) == ["encoders", "sourcebook", "units"]


def test_the_api_does_not_start_without_its_token_and_tells_only_the_log(aws, monkeypatch, caplog):
    monkeypatch.setattr(handlers, "log_to_stderr", lambda settings: None)
    request = {"http": {"method": "GET", "path": "/v1/runs", "sourceIp": "192.0.2.1"}}
    reply = handlers.api({"version": "2.0", "rawPath": "/v1/runs", "requestContext": request}, None)
    assert reply["statusCode"] == 503 and b"SOURCEBOOK" not in base64.b64decode(reply["body"])
    assert "needs SOURCEBOOK_DATABASE_URL and SOURCEBOOK_TOKEN" in caplog.text


def test_secrets_prevail_over_the_environment_but_not_over_flags_and_stay_out_of_it(aws, monkeypatch):
    secret = {"TAVILY_API_KEY": "key-from-secret", "SOURCEBOOK_MODEL": "openai/secret", "SOURCEBOOK_MAX_QUEUED": 7}
    monkeypatch.setenv("SOURCEBOOK_AWS_SECRETS", aws.secret(secret))
    monkeypatch.setenv("SOURCEBOOK_MAX_QUEUED", "3")
    settings = load_settings_with_secrets(model="openai/flag", vault=None)
    assert (settings.model, settings.max_queued) == ("openai/flag", 7)
    assert settings.tavily_api_key.get_secret_value() == "key-from-secret" not in os.environ.values()


@pytest.mark.parametrize(
    ("secret", "error", "words"),
    [
        ("hunter2", InputError, "is not a JSON object"),
        ({"SOURCEBOOK_TOKN": "hunter2"}, InputError, "SOURCEBOOK_TOKN in the secret"),
        ({"SOURCEBOOK_MAX_QUEUED": "hunter2"}, InputError, "In the secrets .*max.queued"),
        (None, OutageError, "Cannot read the secret absent"),
    ],
)
def test_a_bad_secret_is_named_but_not_shown(aws, monkeypatch, secret, error, words):
    monkeypatch.setenv("SOURCEBOOK_AWS_SECRETS", aws.secret(secret) if secret else "absent")
    with pytest.raises(error, match=words) as raised:
        load_settings_with_secrets()
    assert "hunter2" not in str(raised.value)
