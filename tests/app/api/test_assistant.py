"""The user's assistant as researcher, through REST. Each `connect` stands for a restarted server."""

import pytest

from domain.run import Steering
from service.runs.advance import advance
from tests.support.service import NOTE
from tests.support.vaults import without_footnotes
from tools.encoders.local import LocalEncoders

PLAN = {"title": "Firing stoneware", "tags": ["pottery"], "questions": [NOTE]}
FIRED = "Stoneware is fired at between 1,100 and 1,300 degrees Celsius."


class Assistant:
    def __init__(self, client, **request):
        self.client = client
        body = {"note": NOTE, "researcher": "agent", "plan": PLAN, "auto_approve": True} | request
        self.id = client.post("/v1/runs", json=body).raise_for_status().json()["id"]
        self.url = f"/v1/runs/{self.id}"

    @property
    def run(self):
        advance(self.client.services, self.id)
        return self.client.get(self.url).json()

    def tool(self, name, **query):
        assert self.run["pause"]
        return self.client.get(f"{self.url}/sources/{name}", params=query)

    def ref(self, query):
        return self.tool("search", q=query).json()["passages"][0]["ref"]

    def answer(self, action, **more):
        body = {"pause_id": self.run["pause"]["id"], "action": action, **more}
        return self.client.post(f"{self.url}/approval", json=body)

    def submit(self, draft, **more):
        self.answer("submit", draft=draft, **more).raise_for_status()
        return self.run

    def submit_read(self, draft):
        """Submit it, read its sheet, and submit it again."""
        sheet = self.submit(draft)["pause"]["details"]["sheet"]
        assert self.client.get(f"{self.url}/sheet").json() == {"text": sheet, "next": None}
        return self.submit(draft, reader="self")

    @property
    def page(self):
        return self.client.services.settings.vault / self.run["page"]


def test_a_proposed_plan_is_approved_researched_mended_and_published(connect, library):
    assistant = Assistant(connect(), auto_approve=False)
    assert (assistant.run["pause"]["kind"], assistant.run["plan"]["title"]) == ("plan", "Firing stoneware")
    assert assistant.tool("search", q="kiln").status_code == 409
    assistant.answer("approve")
    assert f"q1: {NOTE}" in assistant.run["pause"]["details"]["brief"]
    ref = assistant.ref("stoneware temperature")

    assistant.client = connect()
    wrong = f"# Firing stoneware\n{FIRED.replace('1,300', '1,900')}[^{ref}]"
    [problem] = assistant.client.post(f"{assistant.url}/draft", json={"draft": wrong}).json()["problems"]
    details = assistant.submit(wrong)["pause"]["details"]
    assert (details["problems"][0], details["draft"], problem["kind"]) == (problem, wrong, "error")
    run = assistant.submit(f"# Firing stoneware\n{FIRED}[^{ref}] Aim for the middle.[^{ref}][^judgement]")
    assert (run["outcome"], run["coverage"]) == ("created", [{"question": "q1", "status": "answered"}])
    assert "sourcebook_quality_score_count 1" in assistant.client.get("/metrics").text
    assert [claim["kind"] for claim in run["claims"]] == ["fact", "judgement"]
    page = assistant.page.read_text()
    assert "*(judgement)*" not in page and "Stoneware (Local" in page and str(library) not in page


def test_an_update_hands_out_the_page_and_revises_it_around_the_users_edit(client):
    first = Assistant(client)
    first.submit_read(f"{FIRED}[^{first.ref('stoneware temperature')}]")
    first.page.write_text(first.page.read_text().replace("\n> [!info]", "\nMy remark.\n\n> [!info]"))
    second = Assistant(client)
    known = second.run["pause"]["details"]["page"]
    dense = f"Fired stoneware holds water even without a glaze.[^{second.ref('holds water')}]"
    assert second.submit_read(f"{known}\n\n## Water\n{dense}")["outcome"] == "updated"
    page = without_footnotes(second.page.read_text())
    assert (page.count(FIRED), page.count("My remark."), page.count("holds water")) == (1, 1, 1)


def test_a_draft_that_leaves_most_of_the_plan_open_is_held_and_more_returns_to_the_assistant(client):
    assistant = Assistant(
        client, plan=PLAN | {"questions": [NOTE, "What does studio insurance cost?", "Who sells wheels?"]}
    )
    run = assistant.submit_read(f"{FIRED}[^{assistant.ref('stoneware temperature')}]")
    assert "Most of the plan stays open" in run["pause"]["details"]["reasons"][0]
    assert run["scores"]["overall"] < 0.4 and run["gaps"] == ["What does studio insurance cost?", "Who sells wheels?"]
    assert client.post(f"{assistant.url}/steer", json={"topic": "cones"}).status_code == 409
    assistant.answer("more", feedback="Too thin")
    assert "asks for more: Too thin" in assistant.run["pause"]["details"]["brief"]


def test_a_topic_added_meanwhile_reaches_the_assistant(client):
    assistant = Assistant(client)
    draft = f"{FIRED}[^{assistant.ref('stoneware temperature')}]"
    client.services.runs.steer(assistant.id, Steering(topic="What are cones?"))
    assert assistant.submit(draft)["pause"]["details"]["problems"][0]["text"] == "What are cones?"
    assert assistant.submit(draft)["gaps"] == ["What are cones?"]


def test_bad_drafts_and_foreign_sources_are_refused_and_the_run_still_waits(client, tmp_path):
    (secret := tmp_path / "secret.md").write_text("# Secret\n\nThe key is under the mat.")
    assistant = Assistant(client)
    pause = assistant.run["pause"]
    for source in (str(secret), "../secret.md", "http://127.0.0.1:9/", "abcdef-1"):
        assert assistant.tool("read", source=source).status_code == 404
    for draft in (None, "", "x" * 70_000):
        assert assistant.answer("submit", draft=draft).status_code == 422
    assert assistant.answer("no_evidence", draft="Mine.").status_code == 422
    assert assistant.run["pause"] == pause
    assert assistant.submit("Nothing is cited.", final=True)["pause"]["kind"] == "research"
    assistant.answer("no_evidence", feedback="Looked for temperatures")
    assert (assistant.run["outcome"], assistant.run["gaps"]) == ("no_evidence", ["Looked for temperatures"])


@pytest.mark.parametrize(
    "more", [{"plan": PLAN | {"sources": ["/etc"]}}, {"plan": {"questions": []}}, {"researcher": "model"}]
)
def test_a_request_that_cannot_be_met_starts_no_run(client, more):
    assert client.post("/v1/runs", json={"note": NOTE} | more).status_code == 422
    assert client.get("/v1/runs").json()["runs"] == []


def test_a_long_section_is_paged_and_a_second_reader_gets_it_whole(client, library):
    paragraphs = [f"Entry {n} of the log. " + "The fire was stoked again. " * 20 for n in range(30)]
    (library / "Log.md").write_text("\n\n".join(["# Log", "## Firings", *paragraphs, "## Repairs", "None yet."]))
    assistant = Assistant(client)
    assert [each["section"] for each in assistant.tool("outline", source="Log.md").json()["sections"]] == [
        "Firings",
        "Repairs",
    ]
    first = assistant.tool("read", source="Log.md", section="Firings").json()
    rest = assistant.tool("read", source="Log.md", section=first["next"]).json()
    assert [each["text"] for each in first["passages"] + rest["passages"]] == [text.strip() for text in paragraphs]
    assert rest["next"] is None
    assert assistant.tool("read", source=first["next"]).json() == rest
    assert assistant.tool("read", source="Log.md", section="Firings").json() == first
    assert [each["source"] for each in assistant.tool("documents", match="log.md").json()["documents"]] == ["Log.md"]
    found = assistant.tool("search", q="entry 7 of", exact=True, within="Log.md").json()["passages"]
    assert [each["text"] for each in found] == [paragraphs[7].strip()]


def test_the_tools_work_with_no_run(connect):
    found = connect().get("/v1/sources/search", params={"q": ["moss roots", "zzqxv"]}).json()
    assert {each["query"] for each in found["passages"]} == {"moss roots"}
    client = connect()
    assert "roots" in client.get("/v1/sources/read", params={"source": found["passages"][0]["ref"]}).text
    assert client.get("/v1/sources/search", params={"q": "a", "sources": "/etc"}).status_code == 422
    assert client.get("/v1/runs").json()["runs"] == []


def test_the_web_is_searched_and_read(connect, web, open_services):
    reader = open_services().lookups.reader(None, ["searxng"])
    hit = reader.search(["stoneware temperature"]).passages[0]
    assert hit.source.startswith("http://127.0.0.1")
    assert "holds water" in reader.read(hit.source).as_text()


def test_each_verdict_on_a_draft_is_counted_once_in_the_metrics(each_database, client):
    assistant = Assistant(client)
    ref = assistant.ref("stoneware temperature")
    for figure in ("1,900", "1,900", "1,800"):
        assistant.submit(f"{FIRED}[^{ref}]\n\n{FIRED.replace('1,300', figure)}[^{ref}]")
    counted = [line for line in client.get("/metrics").text.splitlines() if line.startswith("sourcebook_verdicts_t")]
    assert counted == [
        'sourcebook_verdicts_total{verdict="supported"} 1.0',
        'sourcebook_verdicts_total{verdict="unsupported"} 2.0',
    ]


def test_an_assistants_first_page_from_its_own_plan_needs_only_the_embedder(client, monkeypatch):
    used, run = set(), LocalEncoders._run
    monkeypatch.setattr(LocalEncoders, "_run", lambda self, role, texts: used.add(role) or run(self, role, texts))
    assistant = Assistant(client)
    dense = f"Fired stoneware holds water even without a glaze.[^{assistant.ref('holds water')}]"
    draft = f"{FIRED}[^{assistant.ref('stoneware temperature')}] {dense}"
    assert (assistant.submit_read(draft)["outcome"], used) == ("created", {"embedder"})


def test_an_assistants_first_page_downloads_only_the_embedder_and_says_so(connect, library, monkeypatch):
    said = {"glossy": "Stoneware glaze turns glossy in the kiln.", "dull": "Stoneware glaze stays dull in the kiln."}
    for name, text in said.items():
        (library / f"{name}.md").write_text(f"# Stoneware glaze\n\n{text}")
    used, run = set(), LocalEncoders._run
    monkeypatch.setattr(LocalEncoders, "_run", lambda self, role, texts: used.add(role) or run(self, role, texts))
    monkeypatch.setattr("tools.encoders.at_hand.is_on_disk", lambda name: False)
    assistant = Assistant(client := connect(), plan=None)
    glazes = [f"{text}[^{assistant.ref(text)}]" for text in said.values()]
    done = assistant.submit_read(" ".join([f"{FIRED}[^{assistant.ref('stoneware temperature')}]", *glazes]))
    assert (done["outcome"], used) == ("created", {"embedder"})
    assert [role for role in ("reranker", "entailer") if f"{role}'s download" not in str(done["warnings"])] == []
    assert Assistant(client, plan=None, note="How does moss take up water?").run["plan"] and "reranker" in used
