import json

import jsonpatch
import pytest

from domain.errors import InputError, NotFoundError, VaultError
from tests.support.documents import claim, document
from tests.support.vaults import conflict, edit, git, publication, text_of
from vault.audit import audit
from vault.browse import find_backlinks
from vault.storage.disk import list_files, signature


def snapshot(vault):
    return {path: signature(vault.root / path) for path in list_files(vault.root, "", skip=())}


def test_a_publication_is_one_commit_with_note_plan_and_capture(vault, kilns, page):
    assert git(vault.root, "log", "--format=%s") == "Create Kilns\n"
    assert git(vault.root, "status", "--porcelain") == ""
    assert "What about Kilns?" in (vault.root / "raw/notes/first.md").read_text()
    assert vault.history()[0].pages[0].scores.overall == 0.9
    assert vault.receipt("first").plan.title == "Kilns"
    assert vault.capture(vault.page("kilns").claims()[0].evidence[0]).hash == kilns.hash
    assert all(vault.is_ours(vault.root / path) for path in snapshot(vault))


def test_the_same_run_or_the_same_findings_touch_nothing(vault, kilns, page):
    before = snapshot(vault)
    assert vault.publish(publication("Kilns", kilns, run="first")).outcome == "created"
    again = vault.publish(publication("Kilns", kilns, updates="Kilns"))
    assert (again.outcome, len(again.claims)) == ("unchanged", 3)
    assert snapshot(vault) == before


def test_an_update_adds_only_what_is_new(vault, kilns, glazes):
    vault.publish(publication("Kilns", kilns, gaps=["What melts ash?", "What does it cost?"]))
    old, second = vault.page("Kilns").content(), document("Firing", "Firing takes a day.")
    known = claim(kilns, 3)
    known.evidence, known.confidence = known.evidence + claim(second).evidence, "corroborated"
    new = claim(glazes, supports="What melts ash?")
    published = vault.publish(publication("Kilns", glazes, second, claims=[new, known], updates="Kilns", run="r2"))
    page = vault.page("Kilns")
    assert (published.outcome, page.version, page.gaps) == ("updated", 2, ["What does it cost?"])
    assert [(each.id, each.confidence) for each in published.claims] == [
        (known.id, "corroborated"),
        (new.id, "plausible"),
    ]
    assert text_of(vault, "Kilns").count("Firing takes a day") == 1
    assert jsonpatch.apply_patch(old, vault.receipt("r2").patch) == page.content()


def test_a_changed_source_marks_every_page_and_an_updated_reading_list_drops_the_quote(vault, kilns, page):
    vault.publish(publication("Ovens", kilns))
    newer = document("Kilns", "A kiln is an oven for clay.", "The kiln reached 950 C.", "Firing takes a day.")
    assert len(vault.mark_changes([newer]).pages) == 2
    other = text_of(vault, "Ovens")
    assert other.count("*(outdated)*") == 1 and "950 C" not in other
    vault.publish(publication("Kilns", newer, updates="Kilns"))
    assert [each.statement for each in vault.page("Kilns").superseded] == ["The kiln reached 900 C."]
    assert "900 C" not in page.read_text() and "takes a day" in page.read_text() and "950 C" in page.read_text()
    assert text_of(vault, "Ovens") == other
    assert audit(vault) == []


def test_a_quote_that_is_not_in_its_source_is_refused(vault, kilns):
    with pytest.raises(VaultError, match="not in passage"):
        vault.publish(publication("Kilns", kilns, claims=[claim(kilns, quote="A kiln is cold.")]))
    assert snapshot(vault) == {} and vault.catalogue() == []


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(
    ("choice", "shown"),
    [("keep_old", {"900"}), ("keep_new", {"1200"}), ("keep_both", {"900", "1200"}), ("dismiss", None)],
)
def test_a_choice_reaches_both_pages_and_is_remembered(vault, kilns, glazes, page, choice, shown, at_once):
    dispute = conflict(claim(kilns, 2), claim(glazes, 2), choice if at_once else "later")
    vault.publish(publication("Glazes", glazes, conflicts=[dispute]))
    if not at_once:
        assert [entry.conflict_status for entry in vault.catalogue()] == ["detected"] * 2
        assert "Possible conflict" in page.read_text() and "1200 C" in page.read_text()
        vault.resolve(dispute.id, choice)
    assert vault.publish(publication("Glazes", glazes, updates="Glazes")).outcome == "unchanged"
    for title, own in (("Kilns", "900"), ("Glazes", "1200")):
        text = text_of(vault, title)
        assert {heat for heat in ("900", "1200") if f"{heat} C" in text} == (shown or {own})
        assert ("*(contested)*" in text) == (choice == "keep_both")
        assert "conflict_status: null" in text
    assert [(each.status, each.choice) for each in vault.conflicts()] == [("resolved", choice)]
    assert audit(vault) == []


def test_an_assertion_that_beats_the_only_finding_leaves_no_page(vault, glazes):
    lost = claim(glazes, 2)
    disputes = [conflict("Mine is cooler.", lost, "keep_old")]
    published = vault.publish(publication("Heat", glazes, claims=[lost], conflicts=disputes))
    assert (published.outcome, published.claims, vault.catalogue()) == ("unchanged", [], [])
    with pytest.raises(NotFoundError):
        vault.resolve("x-none", "dismiss")


def test_tags_make_concepts_links_and_a_graph(vault, kilns, glazes):
    vault.publish(publication("Kilns", kilns, tags=["kiln", "clay"]))
    assert vault.publish(publication("Glazes", glazes, tags=[])).page == "wiki/orphans/Glazes.md"
    more = publication("Glazes", document("More", "Salt glazes too."), tags=["Kilns"], updates="Glazes")
    assert vault.publish(more).page == "wiki/syntheses/Glazes.md"
    concept = (vault.root / "wiki/concepts/kiln (concept).md").read_text()
    assert "- [[Kilns]]: *Passages from Kilns*" in concept and "[[Glazes]]" in concept
    assert 'related: ["[[Glazes]]"]' in text_of(vault, "Kilns")
    linking = find_backlinks(vault, vault.page("Glazes").path)
    assert linking == ["wiki/concepts/kiln (concept).md", "wiki/syntheses/Kilns.md"]
    graph = json.loads((vault.root / "meta/tag-graph.json").read_text())["tags"]
    assert graph[1] == {"key": "kiln", "tag": "kiln", "pages": 2, "together": {"clay": 1}}
    assert git(vault.root, "status", "--porcelain") == ""


def test_undo_takes_back_one_run_and_keeps_later_work(vault, glazes, page):
    vault.publish(publication("Kilns", glazes, updates="Kilns", run="second"))
    assert '+> - **Glazes:** "Wood ash' in vault.diff("Kilns")
    vault.publish(publication("Kilns", document("Later", "Cones measure heat."), updates="Kilns"))
    edit(vault, "Kilns", "## Findings\n", "## Findings\nMy remark.\n\n")
    vault.undo("second")
    assert "Wood ash" not in page.read_text()
    assert "Cones measure" in page.read_text() and "My remark." in page.read_text()
    assert [each.pages[0].version for each in vault.history("Kilns")] == [4, 3, 2, 1]
    assert '+> - **Glazes:** "Wood ash' in vault.diff("second") == vault.diff(vault.history()[2].id)
    with pytest.raises(InputError, match="nothing left"):
        vault.undo("second")


@pytest.mark.parametrize("edited", [False, True])
def test_undoing_a_creation_removes_the_page_unless_the_user_wrote_in_it(vault, glazes, page, edited):
    vault.publish(publication("Glazes", glazes))
    if edited:
        page.write_text(page.read_text() + "\nMine.\n")
    vault.undo("first")
    assert page.read_text().endswith("---\nMine.\n") if edited else not page.exists()
    assert audit(vault) == []


def test_amending_sets_what_it_names_and_leaves_the_rest_to_the_user(vault, page):
    edit(vault, "Kilns", "tags: [pottery]", "tags: [mine]\nstatus: draft\nrating: 5")
    amended = vault.amend("Kilns", "Archive", lambda each: each.properties.update(status="adopted"), "wiki/archive")
    assert (amended.path, amended.tags) == ("wiki/archive/Kilns.md", ["mine"])
    assert vault.catalogue()[0].properties == {"status": "adopted", "rating": 5}
    assert git(vault.root, "status", "--porcelain") == ""


def test_another_file_of_ours_is_merged_and_followed(vault):
    path = vault.write_file("notebook", "inquiries/Notebook.md", "Phase one ^phase\n", "Start")
    moved = (vault.root / path).rename(vault.root / "Mine.md")
    moved.write_text(moved.read_text() + "\nMy idea.\n")
    assert vault.write_file("notebook", path, "Phase two ^phase\n", "Move on") == vault.find_file("notebook")
    assert moved.read_text().endswith("Phase two ^phase\n\nMy idea.\n")


def test_a_file_kept_by_hand_is_rewritten_in_one_commit(vault):
    for _ in range(2):
        vault.rewrite("meta/table.yaml", lambda text: text or "a: 1\n", "Start the table")
    assert git(vault.root, "show", "HEAD:meta/table.yaml") == "a: 1\n" and len(vault.history()) == 1
