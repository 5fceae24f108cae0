from datetime import date, timedelta

import pytest

from features.inquiries import arcs
from features.inquiries.assessing import assess, list_news
from features.searching import search
from features.upkeep.reviews import review
from features.upkeep.signals import list_signals
from service.inquiries.items import find, read_inventory
from service.inquiries.results import find_pending_run
from tests.support.upkeep import Webhook, keep_up, rss
from tests.support.vaults import git
from vault.audit import audit

CLAIM = "Fired stoneware holds water without a glaze."
CRITERION = "Unglazed stoneware vases leaked water."
STUDY = "In our trial, fired stoneware held water without a glaze for a whole year."
REBUTTAL = "In a larger trial, the unglazed stoneware vases leaked water within a week."
MINE = "My own mugs have never leaked."


@pytest.mark.slow
def test_from_a_feed_item_to_a_refuted_monitor(clock, web, open_services, monkeypatch):
    hook = Webhook(web)
    monkeypatch.setenv("SOURCEBOOK_NOTIFY_URLS", hook.url)
    address = web.add_page("Stoneware trial", STUDY)
    web.routes["/feed"] = rss(
        ("Unglazed stoneware holds water", "A year-long trial of fired stoneware without a glaze.", address),
        ("Football results", "The home side won.", f"{web.url}/football"),
    )
    monkeypatch.setenv("SOURCEBOOK_FEEDS", f"{web.url}/feed")
    services = open_services(offered=["searxng"])
    vault = services.vault
    item = arcs.add(services, "curiosity", arcs.parse_wording(statement="Does stoneware need a glaze to hold water?"))
    keep_up(services)
    [arrived] = list_news(services, item)
    assert arrived.link == address and not web.queries

    arcs.promote(services, item.id, arcs.parse_wording(statement=CLAIM))
    run = assess(services, item.id, auto_approve=True, feed_item=arrived.id)
    keep_up(services)
    keep_up(services)
    run, item = services.runs.get(run.id), find(vault, item.id)
    assert run.outcome == "created", run
    evidence = (vault.root / run.page).read_text()
    assert STUDY in evidence.partition("## Evidence for")[2] and "## Evidence against" not in evidence
    assert "## Related, for you to weigh" in evidence and "## Open questions" not in evidence
    assert any("against" in query for query in web.queries)
    assert "A small model sorted these quotes" in evidence
    assert (item.assessed, item.challenged, vault.page(item.page).type) == (date.today(), None, "assessment")

    file = vault.root / item.path
    file.write_text(file.read_text().replace("\n---\n", f"\nmood: hopeful # for now\n---\n{MINE}\n\n", 1))
    arcs.promote(services, item.id, arcs.parse_wording(scope="Fired to maturity", falsified_if=[CRITERION]))
    phases = [arcs.promote(services, item.id, arcs.parse_wording()).type for _ in range(2)]
    assert phases == ["theory", "monitor"] and read_inventory(vault).inquiries[0].phase == "monitor"

    clock.shift(timedelta(days=30))
    for _ in range(2):
        keep_up(services)
    page = vault.page(find(vault, item.id).page).path
    assert page != run.page, "the new criterion calls for a new page"
    assert not any(alert.startswith("Challenged") for alert in hook.alerts)

    web.add_page("Leaking vases", REBUTTAL)
    clock.shift(timedelta(days=29))
    keep_up(services)
    assert not find_pending_run(services, item) and len(services.runs.recent().runs) == 2

    clock.shift(timedelta(days=70))  # two assessments were missed; one catches up
    for _ in range(3):
        keep_up(services)
    item, evidence = find(vault, item.id), (vault.root / page).read_text()
    assert len(services.runs.recent().runs) == 3 and item.next_assessment == date.today() + timedelta(30)
    assert STUDY in evidence and REBUTTAL in evidence.partition("## Evidence against")[2]
    assert "## Open questions" not in evidence
    assert (item.status, item.challenged) == ("active", date.today())
    assert hook.alerts.count(f"Challenged: {CLAIM} (urgent)") == 1

    arcs.conclude(services, item.id, "refuted", "The larger trial settles it.")
    clock.shift(timedelta(days=31))
    keep_up(services)
    assert [signal for signal in list_signals(services) if signal.kind == "challenged"] == []
    assert read_inventory(vault).inquiries[0].phase == "closed" and len(services.runs.recent().runs) == 3
    assert MINE in file.read_text() and "mood: hopeful # for now" in file.read_text()
    assert "notebook/Notebook 2027-07-08.md" in [found.page for found in search(services, "trial settles").results]
    assert audit(vault) == [] and git(vault.root, "status", "--porcelain") == ""


def test_counter_evidence_that_a_reviews_update_finds_challenges_the_item(open_services, library):
    (library / "Trial.md").write_text(STUDY)
    services = open_services(offered=[str(library)])
    item = arcs.add(services, "hypothesis", arcs.parse_wording(statement=CLAIM))
    assess(services, item.id, auto_approve=True)
    for _ in range(2):
        keep_up(services)
    item = find(services.vault, item.id)
    assert item.page and not item.challenged
    (library / "Larger trial.md").write_text("Fired stoneware does not hold water without a glaze.")
    review(services, item.page, "update")
    for _ in range(2):
        keep_up(services)
    assert find(services.vault, item.id).challenged == date.today()
