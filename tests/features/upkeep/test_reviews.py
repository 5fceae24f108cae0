import json
from datetime import date, timedelta

import pytest

from domain.errors import InputError
from features.upkeep.reviews import conclude, review
from features.upkeep.signals import list_signals
from service.ratings import RATINGS, load_ratings
from tests.support.vaults import dossier, edit, text_of
from vault.audit import audit

pytestmark = pytest.mark.usefixtures("clock")
SITES = [f"https://{site}/a" for site in ("clay.example", "www.nist.gov", "reddit.com", "blog.mine.example")]


@pytest.fixture
def services(open_services):
    return open_services()


def test_the_user_may_type_the_date_and_an_unclear_one_is_a_signal(services, publish):
    page, typed = publish(services), "2027-03-01"
    for retyped, said in {
        "5 April 2027": None,
        "13/02/2027  # soon": "since 2027-02-13",
        "03/04/2027": "could be 4 March 2027 or 3 April 2027",
        "in 2 weeks": "is not a date",
    }.items():
        edit(services.vault, page.id, f"next_review: {typed}", f"next_review: {(typed := retyped)}")
        assert [said in signal.message for signal in list_signals(services)] == [True] * bool(said)
    review(services, page.id, "still_valid", next_review="in 2 weeks")
    assert "next_review: 2027-03-15\n" in text_of(services.vault, page.id) and list_signals(services) == []


def test_an_impossible_date_is_a_signal(services, publish):
    edit(services.vault, publish(services).id, "next_review: 2027-03-01", "next_review: 2027-02-30")
    assert [signal.kind for signal in list_signals(services)] == ["review_date"]


def test_classic_theory_lifts_the_cap_for_good_and_confidence_rises_once_a_day(services, publish, clock):
    page = publish(services)
    assert review(services, page.id, "still_valid").next_review == date.today() + timedelta(30)
    assert review(services, page.id, "still_valid", classic="Plain physics").review_confidence == 1
    clock.shift(timedelta(days=90))
    again = review(services, page.id, "still_valid")
    assert (again.next_review, again.review_confidence) == (date.today() + timedelta(90), 2)


@pytest.mark.parametrize(
    ("conclusion", "options", "said"),
    [
        ("adopted", {"classic": " "}, "needs a reason"),
        ("adopted", {"next_review": "2027-01-01"}, "not in the future"),
        ("adopted", {"next_review": "4.5.2027"}, "could be"),
        ("refuted", {"next_review": "tomorrow"}, "takes no"),
        ("superseded", {"by": "Stoneware firing"}, "itself"),
        ("superseded", {"by": "Nothing"}, "no page"),
    ],
)
def test_a_bad_conclusion_changes_nothing(services, publish, conclusion, options, said):
    page = publish(services)
    with pytest.raises(InputError, match=said):
        conclude(services, page.id, conclusion, **options)
    assert services.vault.page(page.id) == page


def test_adoption_appends_to_the_users_table_once(services, publish):
    page, mine = publish(services, origins=SITES), b"# my table\r\nmine.example: 1  # never"
    (services.vault.root / RATINGS).write_bytes(mine)
    for _ in range(2):
        conclude(services, page.id, "adopted")
    assert (services.vault.root / RATINGS).read_bytes().startswith(mine + b"\r\n")
    assert load_ratings(services.vault.root) == {"mine.example": 1, "clay.example": 3, "nist.gov": 3.5}


@pytest.mark.parametrize("table", ["{mine.example: 1}", "mine.example: high"])
def test_a_table_that_cannot_be_extended_is_left_alone(services, publish, table):
    page = publish(services)
    (services.vault.root / RATINGS).write_text(table)
    result = conclude(services, page.id, "adopted")
    assert result.conclusion == "adopted" and "credibility.yaml" in result.warnings[0]
    assert (services.vault.root / RATINGS).read_text() == table


def test_retired_pages_say_so_and_can_be_adopted_again(services, publish, library):
    old, new = publish(services, sources=[str(library)]), publish(services, "Porcelain", due=None)
    conclude(services, old.id, "superseded", reason="Too thin", by="Porcelain")
    text = text_of(services.vault, old.id)
    assert 'superseded_by: "[[Porcelain]]"' in text and "superseded by Porcelain on 2027-03-01" in text
    assert list_signals(services) == [] and "next_review" not in text and audit(services.vault) == []
    with pytest.raises(InputError, match="Adopt it again"):
        review(services, old.id, "update")

    assert review(services, old.id, "outdated").page == "wiki/archive/Stoneware firing.md"
    request = services.store.row(review(services, old.id, "research").run.id).request
    assert request["new_page"] and not request["auto_approve"] and request["note"] == "What about Stoneware firing?"

    assert conclude(services, old.id, "adopted").page == old.path
    text = text_of(services.vault, old.id)
    assert "You marked" not in text and "superseded" not in text and services.vault.page(new.id).version == 1


def test_a_verdict_on_an_index_holds_for_the_pages_that_have_none_of_their_own(services):
    def standings():
        pages = vault.dossier(vault.page("Kilns"), with_retired=True)
        return [(page.path.rpartition("/")[0], page.properties.get("conclusion")) for page in pages]

    vault, home, archived = services.vault, "wiki/dossiers/Kilns", ("wiki/archive", "outdated")
    vault.publish(dossier().model_copy(update={"next_review": date.today()}))
    assert [signal.kind for signal in list_signals(services)].count("review") == 3
    review(services, "Kilns", "still_valid")
    assert "review" not in [signal.kind for signal in list_signals(services)]
    conclude(services, "Kilns", "refuted")
    assert standings() == [(home, "refuted")] * 3
    vault.undo("Kilns")
    assert standings() == [(home, None)] * 3

    review(services, "Kilns - Part 2", "outdated", reason="Vents have changed")
    review(services, "Kilns", "outdated")
    assert standings() == [archived] * 3 and not (vault.root / home).exists()
    conclude(services, "Kilns", "adopted")
    assert standings() == [(home, "adopted"), (home, "adopted"), archived]
    conclude(services, "Kilns - Part 2", "adopted")
    assert standings() == [(home, "adopted")] * 3 and audit(vault) == []


def test_an_update_asks_all_of_the_pages_questions_of_the_offered_sources_only(open_services, publish, library):
    services = open_services(offered=[str(library)])
    page = publish(services, sources=["/private/folder"])
    with pytest.raises(InputError, match="offers none"):
        review(services, page.id, "update")
    with pytest.raises(InputError, match="not a source of this server"):
        review(services, page.id, "update", sources=["/private/folder"])

    publish(services, "Glazes", sources=[str(library)], updates=page.id)
    run = review(services, page.id, "update").run
    asked = [question["text"] for question in services.store.row(run.id).request["proposal"]["questions"]]
    assert asked == run.note.split("\n\n") == ["What about Glazes?", "What about Stoneware firing?"]
    assert run.sources == [str(library)] and "does not offer 1" in services.runs.get(run.id).warnings[0]


def test_adopting_removes_the_notice_that_an_earlier_release_stored(services, publish):
    page = publish(services)
    conclude(services, page.id, "refuted")
    stored = json.loads((file := services.vault.root / f"meta/pages/{page.id}.json").read_text())
    stored["notices"] = [stored.pop("retirement"), "This page is partial."]
    file.write_text(json.dumps(stored))
    conclude(services, page.id, "adopted")
    text = (services.vault.root / page.path).read_text()
    assert "You marked" not in text and "This page is partial." in text
