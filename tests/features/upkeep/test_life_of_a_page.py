from datetime import date, timedelta

from domain.run import Answer, Request
from features.upkeep.reviews import conclude, review
from features.upkeep.signals import list_signals
from service.runs.advance import advance
from tests.support.service import NOTE, PAGES
from tests.support.upkeep import keep_up
from tests.support.vaults import git
from vault.audit import audit

MINE = "My own kiln runs a little hot, so I fire one cone lower."


def test_adoption_expiry_reminder_patch_and_still_valid(clock, web, hook, open_services):
    services = open_services(offered=["searxng"], public_url="https://notes.example/")
    run = services.runs.start(Request(note=NOTE))
    advance(services, run.id)
    services.runs.answer(run.id, Answer(action="modify", plan={"title": "Stoneware", "criteria": ["In Celsius"]}))
    advance(services, run.id)
    services.runs.answer(run.id, Answer(action="approve"))
    advance(services, run.id)
    page = services.vault.page("Stoneware")
    period, file = page.next_review - date.today(), services.vault.root / page.path
    assert "1,100 and 1,300" in file.read_text() and timedelta(15) <= period <= timedelta(60)

    clock.shift(timedelta(days=10))
    assert conclude(services, "Stoneware", "adopted").next_review == date.today() + period
    assert "127.0.0.1: 3.0" in (services.vault.root / "meta/credibility.yaml").read_text()
    file.write_text(file.read_text().replace("\n---\n", f"\nrating: 5\n---\n{MINE}\n\n", 1))

    clock.shift(period - timedelta(days=1))  # past the first date, but adoption restarted the clock
    keep_up(services)
    assert list_signals(services) == [] and hook.alerts == []

    clock.shift(timedelta(days=1))
    for _ in range(3):
        keep_up(services)
        clock.shift(timedelta(hours=23))
    [signal] = list_signals(services)
    assert (signal.kind, signal.severity, signal.page, signal.overdue) == ("review", "medium", page.path, False)
    assert hook.alerts == ["Review: Stoneware"]
    assert f"https://notes.example/upkeep/pages/{page.id}" in hook.received[0]["message"]

    for _ in range(3):
        clock.shift(timedelta(hours=40))
        keep_up(services)
    assert hook.alerts == ["Review: Stoneware", "Overdue: Review: Stoneware"] and list_signals(services)[0].overdue

    # The first update leaves the old text in the cache, which the second must not trust.
    for outcome in ("unchanged", "updated"):
        update = review(services, "Stoneware", "update").run
        assert review(services, "Stoneware", "update").run.id == update.id
        advance(services, update.id)
        update = services.runs.get(update.id)
        assert (update.outcome, update.page, update.plan.criteria) == (outcome, page.path, ["In Celsius"]), (
            update.pause or update.error
        )
        first, second = PAGES["Stoneware"]
        web.add_page("Stoneware", first.replace("1,100 and 1,300", "1,180 and 1,280"), second)
    assert "1,180 and 1,280" in file.read_text() and "1,100 and 1,300" not in file.read_text()

    clock.shift(timedelta(days=2))
    grades = [claim.confidence for claim in services.vault.page(page.id).claims()]
    confirmed = review(services, "Stoneware", "still_valid")
    keep_up(services)
    assert (confirmed.next_review, confirmed.review_confidence) == (date.today() + period, 1)
    assert [claim.confidence for claim in services.vault.page(page.id).claims()] == grades
    assert list_signals(services) == [] and len(hook.alerts) == 2
    assert all(text in file.read_text() for text in (MINE, "rating: 5", "conclusion: adopted"))
    assert audit(services.vault) == [] and git(services.vault.root, "status", "--porcelain") == ""
