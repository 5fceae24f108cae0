import json

import pytest
import sqlalchemy as sa
from prometheus_client.parser import text_string_to_metric_families

from service.runs.advance import advance
from service.store.journal import StoredJournal
from tests.support.documents import claim, document
from tests.support.service import NOTE
from tests.support.vaults import conflict, publication


def problem(reply, status):
    assert (reply.status_code, reply.headers["content-type"]) == (status, "application/problem+json"), reply.text
    assert reply.json()["status"] == status and reply.json()["title"]
    return reply.json()["detail"]


def events(reply):
    return [json.loads(line[6:]) for line in reply.text.splitlines() if line.startswith("data: ")]


def figures(client):
    families = text_string_to_metric_families(client.get("/metrics").text)
    return {(sample.name, *sample.labels.values()): sample.value for family in families for sample in family.samples}


def test_a_run_from_note_to_page(client):
    started = client.post("/v1/runs", json={"note": NOTE})
    assert (started.status_code, started.json()["status"]) == (202, "queued")
    url, run_id = started.headers["location"], started.json()["id"]
    advance(client.services, run_id)
    pause = client.get(url).json()["pause"]
    assert "does not offer" in problem(
        client.post(f"{url}/approval", json={"pause_id": pause["id"], "action": "x"}), 422
    )
    problem(client.post(f"{url}/approval", json={"pause_id": "older", "action": "approve"}), 409)
    approval = {"pause_id": pause["id"], "action": "approve"}
    accepted = client.post(f"{url}/approval", json=approval)
    assert (accepted.status_code, accepted.json()["pause"]) == (202, None)
    problem(client.post(f"{url}/approval", json=approval), 409)
    advance(client.services, run_id)

    run = client.get(url).json()
    [evidence, *_] = run["claims"][0]["evidence"]
    assert run["outcome"] == "created" and evidence["quote"] in run["claims"][0]["text"]
    assert (client.services.settings.vault / evidence["capture"]).is_file()
    assert client.get("/v1/runs").json() == {"runs": [run], "next": None}
    assert "publish" in [step["data"].get("node") for step in client.get(f"{url}/trace").json()]

    everything = events(client.get(f"{url}/events"))
    assert everything[-1]["data"] == {"status": "done", "outcome": "created"}
    assert events(client.get(f"{url}/events", headers={"Last-Event-ID": "5"})) == everything[5:]
    assert client.get(f"{url}/events", headers={"Last-Event-ID": str(len(everything))}).status_code == 204

    measured = figures(client)
    assert measured["sourcebook_runs_ended_total", "created"] == 1
    assert not measured.get(("sourcebook_quality_score_count",))  # a reading list has no score
    assert measured["sourcebook_node_seconds_count", "publish"] == 1


def test_a_conflict_is_resolved_and_the_resolution_undone(client):
    one, other = (document(name, f"The kiln reached {heat} degrees.") for name, heat in (("Log", 900), ("Diary", 1200)))
    flagged = conflict(claim(one), claim(other), "later").model_copy(update={"status": "flagged"})
    client.services.vault.publish(publication("Kiln", one, other, conflicts=[flagged], run="0123abcd-4567"))
    assert client.get("/v1/check").json() == {"ok": True, "problems": []}
    assert "1200 degrees" in client.get("/v1/diff", params={"ref": "0123abcd"}).json()["diff"]

    def unresolved():
        return [each["id"] for each in client.get("/v1/conflicts").json()["conflicts"]]

    assert unresolved() == [flagged.id]
    resolved = client.post(f"/v1/conflicts/{flagged.id}/resolution", json={"choice": "keep_new"})
    assert (resolved.json()["status"], unresolved()) == ("resolved", [])
    [latest, _] = client.get("/v1/history", params={"ref": "Kiln"}).json()["revisions"]
    assert client.post("/v1/undo", json={"ref": latest["id"]}).json()["undoes"] == latest["id"]
    assert unresolved() == [flagged.id]
    problem(client.get("/v1/diff", params={"ref": "../elsewhere.md"}), 404)


def test_a_topic_that_the_user_adds_is_researched(client):
    run_id = client.post("/v1/runs", json={"note": NOTE, "auto_approve": True}).json()["id"]
    assert client.post(f"/v1/runs/{run_id}/steer", json={"topic": "Does moss have roots?"}).status_code == 202
    advance(client.services, run_id)
    assert "t1" in [each["question"] for each in client.get(f"/v1/runs/{run_id}").json()["rounds"]]


def test_metrics_count_every_process(each_database, client, open_services):
    run_id = client.post("/v1/runs", json={"note": NOTE}).json()["id"]
    for seconds in (0.02, 3):
        journal = StoredJournal(open_services().store, run_id)
        journal.emit("step", "search", node="search", seconds=seconds)
        journal.emit("provider_error", "Refused", provider="tavily")
        journal.count(prompt_tokens=100, cost=0.25)
    measured = figures(client)
    assert measured[("sourcebook_queue_depth",)] == measured["sourcebook_runs", "queued"] == 1
    assert measured["sourcebook_provider_errors_total", "tavily"] == 2
    assert [measured["sourcebook_node_seconds_bucket", le, "search"] for le in ("0.01", "1.0", "+Inf")] == [0, 1, 2]
    assert (measured[("sourcebook_prompt_tokens_total",)], measured[("sourcebook_cost_dollars_total",)]) == (200, 0.5)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"note": " \n"}, "The note is empty"),
        ({"note": "x" * 100_001}, "over 100 kB"),
        ({"note": NOTE, "depth": "deep"}, "depth: "),
        ({"note": NOTE, "autoapprove": True}, "autoapprove: "),
        ({"note": NOTE, "sources": ["."]}, "not a source of this server"),
        ({"note": NOTE, "sources": ["web"]}, "not a source of this server"),
        ([], "must be a JSON object"),
    ],
)
def test_a_bad_request_starts_nothing(client, body, said):
    assert said in problem(client.post("/v1/runs", json=body), 422)
    assert client.get("/v1/runs").json()["runs"] == []


def test_unknown_things_are_problems_too(client):
    for path in ("/v1/runs/none", "/v1/runs/none/events", "/v1/nothing"):
        problem(client.get(path), 404)
    problem(client.post("/v1/runs/none/cancel"), 404)
    problem(client.delete("/v1/runs"), 405)


def test_a_full_queue_answers_429_but_still_honours_a_known_key(connect):
    client, once = connect(max_queued=1), {"json": {"note": NOTE}, "headers": {"Idempotency-Key": "k"}}
    first = client.post("/v1/runs", **once).json()
    refused = client.post("/v1/runs", json={"note": NOTE})
    assert "queued already" in problem(refused, 429) and int(refused.headers["retry-after"]) > 0
    assert client.post("/v1/runs", **once).json() == first
    assert client.post(f"/v1/runs/{first['id']}/cancel").json()["status"] == "aborted"
    assert client.post("/v1/runs", json={"note": NOTE}).status_code == 202


def test_without_its_store_the_server_is_alive_and_not_ready(client):
    assert client.get("/healthz").status_code == 200
    client.services.database.write(sa.text("drop table runs"))
    problem(client.get("/healthz"), 503)
    assert client.get("/livez").status_code == 200


def test_verify_and_compare_run_the_real_checks(client):
    source = "The kiln reached 900 degrees on Monday. It cooled overnight."
    verdicts = [
        client.post("/v1/verify", json={"claim": f"The kiln reached {heat} degrees.", "source": source}).json()
        for heat in (900, 1200)
    ]
    assert [verdict["verdict"] == "supported" for verdict in verdicts] == [True, False] and verdicts[0]["quotes"]
    said = "The Eiffel Tower was completed in {}."
    pairs = [{"a": said.format(1889), "b": other} for other in (said.format(1925), "Moss has no true roots.")]
    assert [client.post("/v1/compare", json=pair).json()["conflict"] for pair in pairs] == [True, False]
    assert "empty" in problem(client.post("/v1/compare", json={"a": " ", "b": "x"}), 422)
