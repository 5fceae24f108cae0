"""Topic pages, and merging, splitting and renaming, with the real service."""

import pytest

from domain.errors import InputError
from domain.plan import Plan
from domain.run import Answer, Request
from features import reshaping
from features.upkeep import suggestions
from features.upkeep.reviews import review
from features.upkeep.signals import list_signals
from features.upkeep.updating import start_update
from service.runs.advance import advance
from tests.support.revising import PLAN, SOURCES, cited, edits, hand_in, write_another, write_page, write_sources
from tests.support.vaults import edit, text_of
from vault.audit import audit
from vault.browse import find
from vault.privacy import is_private
from vault.topics import list_members

pytestmark = pytest.mark.slow
PARKING = "Cars must be parked behind the chandlery."


@pytest.fixture
def services(open_services, library):
    services = open_services([str(library)])
    write_page(services, library)
    write_another(services, library)
    services.runs.on_queued = lambda run_id: advance(services, run_id)
    return services


def open_pause(services, run):
    return services.runs.get(run.id).pause.details


def signals(services, kind):
    return [each for each in list_signals(services) if each.kind == kind]


def write_below(vault, page, words, remark):
    """Add a paragraph of the user's below the line that has these words."""
    line = next(line for line in text_of(vault, page).split("\n") if words in line)
    edit(vault, page, line, f"{line}\n\n{remark}")


def test_a_topic_page_is_written_from_the_pages_and_goes_out_of_date_with_them(services, library, monkeypatch):
    vault = services.vault
    listed = (vault.root / "wiki/concepts/boats (concept).md").read_text()
    assert "- [[Mooring]]: *Come before dark. The slipway closes at dusk." in listed
    assert "- [[Boathouse]]: *Book the small room. It costs 28" in (vault.root / "wiki/index.md").read_text()
    assert not signals(services, "topic")
    monkeypatch.setattr(suggestions, "ENOUGH", 2)
    assert [each.command for each in signals(services, "topic")] == ["sourcebook topic boats"]

    run = reshaping.start_topic(services, "#Boats")
    assert reshaping.start_topic(services, "boats").id == run.id
    brief = open_pause(services, run)["brief"].partition("## The topic")[2]
    assert "140 crowns" not in brief and "ask for the key" not in brief and "Whether the kitchen" in brief
    facts = " ".join(cited(brief, each) for each in ("It costs 28 crowns an hour.", PARKING))
    hand_in(services, run.id, f"# Boats\n{facts} See [[Boathouse]] and [[Mooring]].")
    page = vault.page("wiki/topics/Boats.md")
    assert {each.title for claim in page.claims() for each in claim.evidence} == {"Terms", "Harbour"}
    assert page.type == "topic" and not page.gaps and not audit(vault)
    assert "## Overview\n- [[Boats]]" in (vault.root / "wiki/concepts/boats (concept).md").read_text()
    assert not signals(services, "topic") and not signals(services, "new_statements")

    write_another(services, library, "# Music\nThe small room has a piano.[^T-1]", "Has the room a piano?")
    assert "Music" in signals(services, "new_statements")[0].message
    given = open_pause(services, again := review(services, "Boats", "update").run)
    assert "# Music" in given["brief"]
    hand_in(services, again.id, given["page"])
    assert not signals(services, "new_statements")

    write_sources(library, Harbour=[SOURCES["Harbour"][0], "Cars go on the quay."])
    assert page.path in [each.page for each in signals(services, "outdated")]
    assert not is_private(vault, "Boats")
    edit(vault, "Mooring", "type:", "private: true\ntype:")
    assert is_private(vault, "Boats")
    assert {each.title for each in list_members(vault, "boats")} == {"Boathouse", "Music"}


def test_a_merge_keeps_facts_text_and_links_and_can_be_undone(services, library):
    vault = services.vault
    write_another(
        services, library, "# Music\nThe small room has a piano.[^T-1] See [[Mooring]].", "Has the room a piano?"
    )
    (mine := vault.root / "Trip.md").write_text("Read [[Mooring]].")
    write_below(vault, "Mooring", PARKING, "Ann has a permit.[^1]\n\n[^1]: She said so.")
    edit(vault, "Mooring", "See [[Boathouse]] for rooms.", "See [[Boathouse]] for rooms. Ask Tom as well.")
    edit(vault, "Mooring", "## Papers", "## Mine\n- Oars\n\n## Papers")
    write_below(vault, "Boathouse", "ask for the key", "   The key is heavy.[^1]\n\n[^1]: It is iron.")
    assert [each.subject for each in signals(services, "merge")] == ["Mooring"]

    run = reshaping.start_merge(services, "Mooring", "Boathouse")
    given = open_pause(services, run)
    assert "Ann has a permit" in given["brief"]
    loft = "| **Loft** | " + cited(given["page"], "Forty") + " | None |\n"
    hand_in(services, run.id, given["page"].replace(loft, ""))
    assert "The loft seats forty people." in open_pause(services, run)["dropped"]
    services.runs.answer(run.id, Answer(action="more"))
    hand_in(services, run.id, given["page"].replace(loft, "") + "\n## Loft\n" + "The loft seats forty people.[^T-4]")
    if services.runs.get(run.id).pause:
        services.runs.answer(run.id, Answer(action="approve"))

    def require_merged():
        text, signpost = text_of(vault, "Boathouse"), text_of(vault, "Mooring")
        assert "Ann has a permit.[^1b]" in text and "[^1b]: She said so." in text and "[^1]: It is iron." in text
        assert text.count("Ask Tom as well.") == 1 and text.index(PARKING) < text.index("Ann has")
        assert text.index("Written by") < text.index("## Mine\n- Oars")
        assert "merged into [[Boathouse]]" in signpost and not any(each in signpost for each in ("Ann", "Tom", "dusk"))
        assert "[[Boathouse|Mooring]]" in text_of(vault, "Music") and mine.read_text() == "Read [[Mooring]]."
        assert "Mooring" not in [each.title for each in vault.catalogue()]
        assert "[[Mooring]]" not in (vault.root / "wiki/index.md").read_text()
        assert not audit(vault) and not signals(services, "merge")

    require_merged()
    assert set(vault.page("Mooring").runs) < set(vault.page("Boathouse").runs)
    assert vault.undo("Mooring").summary == "Undo: Merge Mooring into Boathouse"
    text, other = text_of(vault, "Boathouse"), text_of(vault, "Mooring")
    assert not any(each in text for each in ("Ann has", "She said", "Tom")) and "The key is heavy." in text
    assert other.index(PARKING) < other.index("Ann has") < other.index("## Mine\n- Oars") < other.index("## Papers")
    assert "Ask Tom" in other and "She said so" in other and "merged" not in other
    assert "See [[Mooring]]" in text_of(vault, "Music") and "[[Mooring]]" in (vault.root / "wiki/index.md").read_text()
    assert not audit(vault)
    vault.redo("Boathouse")
    require_merged()


def test_a_split_takes_the_users_text_along_and_can_be_undone(services):
    vault = services.vault
    write_below(vault, "Mooring", PARKING, "Ann has a permit.")
    write_below(vault, "Mooring", "Bring proof", "Mine is in the car.")
    edit(vault, "Mooring", "[ ] Send", "[x] Send")
    edit(vault, "Mooring", "type:", "publish: false\ntype:")
    before = {claim.id for claim in vault.page("Mooring").claims()}
    run = reshaping.start_split(services, "Mooring", "Papers: what to bring")
    page = open_pause(services, run)["page"]
    hand_in(services, run.id, edits(("## Papers", "See [[Papers: what to bring]].\n\n# Papers: what to bring")))

    old, new = (vault.page(each) for each in ("Mooring", "Papers what to bring"))
    assert before < {claim.id for each in (old, new) for claim in each.claims()} and len(new.claims()) == 2
    assert services.runs.get(run.id).pages == [old.path, new.path] and "Bring proof" in page
    assert "Ann has" in text_of(vault, old.id) and "Mine is" not in text_of(vault, old.id)
    assert "Mine is in the car." in text_of(vault, new.id) and new.properties == {"publish": False}
    assert not audit(vault) and "[x] Send" in text_of(vault, new.id)
    vault.undo("Mooring")
    assert "[x] Send" in (text := text_of(vault, "Mooring"))
    assert text.index("Bring proof") < text.index("Mine is in the car.") and not (vault.root / new.path).exists()


def test_a_renamed_page_still_answers_to_its_old_name(services):
    vault, page = services.vault, services.vault.page("Boathouse")
    write_below(vault, "Boathouse", "slipway", "It is steep.")
    run = review(services, "Boathouse", "update", note="Shorter.").run
    assert reshaping.rename(services, "Boathouse", "Hiring a room").path == "wiki/syntheses/Hiring a room.md"
    reshaping.rename(services, "Boathouse", "Room hire")
    assert "is now [[Room hire]]" in (vault.root / page.path).read_text() and find(vault, "Boathouse")[2].id == page.id
    assert "[[Room hire|Boathouse]]" in text_of(vault, "Mooring") and "It is steep." in text_of(vault, page.id)
    assert sorted(each.title for each in vault.catalogue()) == ["Mooring", "Room hire"] and not audit(vault)

    hand_in(services, run.id, edits(("I would ask for the key too.", "")))
    assert services.runs.get(run.id).page == "wiki/syntheses/Room hire.md"
    for revision in [each for each in vault.history(page.id) if each.summary.startswith("Rename")]:
        vault.undo(revision.id)
    assert (vault.page("Room hire").path, vault.page(page.id).title) == (page.path, "Boathouse")
    assert "See [[Boathouse]]" in text_of(vault, "Mooring") and "It is steep." in text_of(vault, page.id)
    assert not audit(vault)

    edit(vault, "Mooring", "type:", "private: true\ntype:")
    for reason, refused in {
        "already has a file": lambda: reshaping.rename(services, "Boathouse", "mooring"),
        "Give a title": lambda: reshaping.start_split(services, "Boathouse", " "),
        "itself": lambda: reshaping.start_merge(services, "Boathouse", "Room hire"),
        "only the user": lambda: reshaping.start_merge(services, "Mooring", "Boathouse", by="assistant"),
        "no assistant gets": lambda: reshaping.start_merge(services, "Mooring", "Boathouse"),
        "there is one": lambda: reshaping.start_topic(services, "boats"),
    }.items():
        with pytest.raises(InputError, match=reason):
            refused()
    assert Plan.proposed(PLAN | {"reshape": {"kind": "merge", "subject": "Mooring"}}).reshape is None


def test_two_pages_of_a_dossier_are_merged_and_the_dossier_follows(services, library):
    vault, asked = services.vault, {"Cars": "Where are cars parked?", "Slipway": "When does the slipway close?"}
    plan = {"title": "Quay", "questions": [{"text": text, "page": name} for name, text in asked.items()]}
    request = Request(note="Parking and the slipway", researcher="agent", auto_approve=True, new_page=True)
    run = services.runs.start(request, plan=plan)
    hand_in(services, run.id, f"# Quay\n# Cars\n{PARKING}[^H-2]\n# Slipway\nThe slipway closes at dusk.[^H-1]")
    before = text_of(vault, "Quay").partition("## Pages")[2]
    for other, reason in (("Boathouse", "same dossier"), ("Quay", "index")):
        with pytest.raises(InputError, match=reason):
            reshaping.start_merge(services, "Quay - Cars", other)

    run = reshaping.start_merge(services, "Quay - Cars", "Quay - Slipway")
    hand_in(services, run.id, f"{open_pause(services, run)['page']}\n{PARKING}[^H-2]")
    assert PARKING in text_of(vault, "Quay - Slipway") and not audit(vault)
    assert [text_of(vault, "Quay").count(f"[[Quay - {name}]]") for name in asked] == [0, 1]

    run = start_update(services, vault.page("Quay"), note="Shorten it.", researcher="agent")
    assert [(q.text, q.page) for q in services.runs.get(run.id).plan.questions] == [
        (text, "Slipway") for text in asked.values()
    ]
    assert open_pause(services, run)["page"].count(PARKING) == 1
    services.runs.answer(run.id, Answer(action="abort"))

    vault.undo("Quay - Slipway")
    assert text_of(vault, "Quay").partition("## Pages")[2] == before and not audit(vault)
    assert [[PARKING in each.text for each in page.claims()] for page in vault.dossier(vault.page("Quay"))[1:]] == [
        [True],
        [False],
    ]
