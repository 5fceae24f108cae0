"""A fact is one sentence: conflicts, edits and repeats act on it alone."""

import re

import pytest

from domain.page import Block, Row, Section
from features.exports.page import export_page
from tests.support.documents import claim, document
from tests.support.vaults import as_revision, conflict, edit, publication, said, text_of, without_footnotes, written
from vault.audit import audit

LOADING, HEAT, COOLING = (
    "Loading the kiln takes an hour.",
    "The kiln reached 900 degrees.",
    "Cooling the kiln takes a night.",
)
HOTTER = "The kiln reached 1200 degrees."
LOG = document("Log", f"{LOADING} {HEAT} {COOLING}")
RIVAL = document("Rival", HOTTER)
WORDINGS = {LOADING: "You load it in one hour.", HEAT: "It got up to 900 degrees.", COOLING: "One night cools it down."}


def dispute(choice, old=None):
    return conflict(old or claim(LOG), claim(RIVAL), choice, (old.statement if old else HEAT, HOTTER))


def update(vault, *sources, **options):
    run = publication("Kilns", *sources, updates="Kilns", **options)
    return vault.publish(as_revision(vault, run) if vault.page("Kilns").is_written else run)


def standing(vault, ref="Kilns"):
    return [each.statement for each in vault.vouched(vault.page(ref))]


def paragraph(**options):
    claims = [written(LOG, 1, quote, wording) for quote, wording in WORDINGS.items()]
    return publication("Kilns", LOG, summary=[Block(kind="paragraph", claims=claims)], sections=[], **options)


@pytest.mark.parametrize("at_once", [True, False])
def test_only_the_disputed_sentence_leaves_and_undo_brings_it_back(vault, at_once):
    vault.publish(publication("Kilns", LOG))
    before = text_of(vault, "Kilns").partition("\n---\n")[2]
    update(vault, RIVAL, conflicts=[dispute("keep_new" if at_once else "later")], run="rival")
    vault.resolve(dispute(None).id, "keep_new")
    assert said(vault) == [LOADING, HOTTER, COOLING] and HEAT not in text_of(vault, "Kilns")
    assert audit(vault) == []
    vault.undo("rival")
    assert text_of(vault, "Kilns").partition("\n---\n")[2] == before and vault.conflicts() == []
    vault.redo("rival")
    assert said(vault) == [LOADING, HOTTER, COOLING] and vault.conflicts()[0].choice == "keep_new"


def test_an_answer_holds_for_every_page_and_wording_of_the_quote_and_cuts_no_prose(vault):
    both = written(LOG, 1, f"{HEAT} {COOLING}", "It gets to 900 degrees, and takes a night of cooling.")
    report = written(LOG, 1, HEAT, "One source has 900 degrees, and the other 1200.")
    report.evidence += claim(RIVAL).evidence
    vault.publish(paragraph())
    vault.publish(publication("Firing", LOG, RIVAL, claims=[both, report]))
    vault.publish(publication("Leads", LOG))
    before = text_of(vault, "Kilns").partition("\n---\n")[2]
    # As earlier releases recorded it: the side is a writer's sentence with all of its evidence.
    vault.publish(publication("Rival", RIVAL, conflicts=[dispute("keep_both", both)]))
    assert without_footnotes(text_of(vault, "Kilns")).count("(contested)") == 1
    vault.resolve(vault.conflicts()[0].id, "keep_new")
    assert said(vault) == [*WORDINGS.values()] and standing(vault) == [WORDINGS[LOADING], WORDINGS[COOLING]]
    assert len(said(vault, "Firing")) == 2 and standing(vault, "Firing") == [report.wording]
    assert said(vault, "Leads") == [LOADING, HOTTER, COOLING]
    vault.publish(publication("Later", LOG, claims=[written(LOG, 1, HEAT, "Expect 900 degrees inside.")], run="later"))
    assert said(vault, "Later") and not standing(vault, "Later") and audit(vault) == []
    vault.undo(vault.history("Rival")[-1].run)
    assert text_of(vault, "Kilns").partition("\n---\n")[2] == before and standing(vault, "Later")


def test_a_settled_conflict_is_remembered_whichever_way_round_it_is_met(vault):
    vault.publish(publication("Kilns", LOG))
    update(vault, RIVAL, conflicts=[dispute("keep_new")])
    again = conflict(claim(RIVAL), claim(LOG, quote=f"{HEAT} {COOLING}"), "later").model_copy(update={"id": "x-other"})
    assert update(vault, LOG, RIVAL, conflicts=[again]).outcome == "unchanged"
    assert [(each.choice, each.new.sentence) for each in vault.conflicts()] == [("keep_new", HOTTER)]
    assert "you chose Rival over Log" in vault.page("Kilns").decisions[0].text


@pytest.mark.parametrize(
    ("place", "remark"), [(r"\[\^\S+\]", " Ask Jo."), (r"\^b-\w+", " Ask Jo."), (r"\^b-\w+", "\n>   - Ask Jo.")]
)
def test_an_annotated_loser_stays_and_the_user_is_told(vault, place, remark):
    page = vault.root / vault.publish(publication("Kilns", LOG, claims=[claim(LOG, quote=HEAT)])).page
    page.write_text(re.sub(f"900 degrees.*?{place}", rf"\g<0>{remark}", page.read_text(), count=1))
    update(vault, RIVAL, conflicts=[conflict(claim(LOG, quote=HEAT), claim(RIVAL), "later")])
    (warning,) = vault.resolve(vault.conflicts()[0].id, "keep_new").warnings
    assert HEAT in warning and "because you wrote in or beside it" in warning
    assert HEAT in page.read_text() and "Ask Jo." in page.read_text() and said(vault) == [HOTTER]


@pytest.mark.parametrize("typed", [None, "", "It was 950 C, I think."])
def test_a_sentence_does_not_return_inside_a_longer_quote(vault, typed):
    page = vault.root / vault.publish(publication("Kilns", LOG, claims=[claim(LOG, quote=HEAT)])).page
    if typed is not None:
        page.write_text(re.sub(".*900 degrees.*" if not typed else f'"{HEAT}"', typed, page.read_text(), count=1))
    update(vault, LOG)
    assert [page.read_text().count(each) for each in (LOADING, HEAT, COOLING)] == [1, typed is None, 1]
    assert (typed or "") in page.read_text() and audit(vault) == []


def test_a_deleted_sentence_stays_so_beside_a_writers_version_of_it(vault):
    vault.publish(publication("Kilns", LOG, claims=[claim(LOG), written(LOG, 1, LOADING, WORDINGS[LOADING])]))
    edit(vault, "Kilns", f"{LOADING} {HEAT}", "…")
    update(vault, RIVAL)
    assert said(vault) == [COOLING, HOTTER, WORDINGS[LOADING]]
    assert LOADING not in without_footnotes(text_of(vault, "Kilns"))


def test_neighbouring_sentences_that_stay_for_the_users_sake_are_each_said_once(vault):
    vault.publish(publication("Kilns", LOG))
    edit(vault, "Kilns", LOADING, "…")
    update(vault, corrected := document("Log", f"{LOADING} {HEAT} {HOTTER}"))
    edit(vault, "Kilns", cited := f'{HOTTER}"[^s{corrected.id[:4]}-1]', f"{cited} Ask Jo.")
    update(vault, document("Glazes", "Wood ash melts into a glaze."))
    assert [text_of(vault, "Kilns").count(each) for each in (HEAT, HOTTER, "Ask Jo.")] == [1, 1, 1]


def test_a_sentence_that_leans_on_its_heading_is_another_fact_elsewhere(vault):
    gas, wood = (
        document(name, f"{name} kilns are common. This kind needs a tall chimney.") for name in ("Gas", "Wood")
    )
    vault.publish(publication("Kilns", gas, wood))
    assert text_of(vault, "Kilns").count("tall chimney") == 2


@pytest.mark.parametrize("typed", ["", "I load it much faster.", "It is false that You load it in one hour."])
def test_the_other_sentences_of_an_edited_paragraph_are_still_ours(vault, typed):
    vault.publish(paragraph())
    edit(vault, "Kilns", WORDINGS[LOADING], typed)
    assert said(vault) == [WORDINGS[HEAT], WORDINGS[COOLING]]
    old = vault.vouched(vault.page("Kilns"))[0]
    update(vault, RIVAL, conflicts=[dispute("keep_new", old)])
    assert standing(vault) == [WORDINGS[COOLING], HOTTER] and typed in text_of(vault, "Kilns")
    retold = [claim(LOG, quote=LOADING), written(LOG, 1, LOADING, "An hour goes on the loading.")]
    assert update(vault, LOG, claims=retold).outcome == vault.publish(paragraph(updates="Kilns")).outcome == "unchanged"


def test_exports_tell_an_edited_sentence_from_its_neighbours(vault):
    vault.publish(paragraph())
    edit(vault, "Kilns", WORDINGS[HEAT], "It got much hotter.")
    whole, public = (export_page(vault, "Kilns", "markdown", public).data.decode() for public in (False, True))
    assert re.search(r"much hotter\. \*\(edited\)\* One night", whole) and whole.count("(edited)") == 1
    assert "much hotter" not in public and WORDINGS[LOADING] in public and WORDINGS[COOLING] in public


def test_a_deleted_sentence_outlasts_undo_and_redo_until_the_user_puts_it_back(vault, page):
    update(vault, LOG, claims=[claim(LOG, quote=HEAT), claim(LOG, quote=COOLING)], run="log")
    line = re.search(f".*{COOLING}.*\n", page.read_text())[0]
    page.write_text(page.read_text().replace(line, ""))
    vault.undo("log")
    vault.redo("log")
    assert COOLING not in page.read_text()
    edit(vault, "Kilns", "## Findings\n", f"## Findings\n{line}")
    assert COOLING in said(vault)


def test_an_edited_row_is_the_users_while_the_others_follow(vault):
    rows = [Row(label=name, cells=[[claim(LOG, quote=quote)]]) for name, quote in (("Load", LOADING), ("Heat", HEAT))]
    vault.publish(
        publication(
            "Kilns",
            LOG,
            summary=[],
            sections=[Section(heading="T", blocks=[Block(kind="table", columns=["Log"], rows=rows)])],
        )
    )
    edit(vault, "Kilns", f'"{LOADING}"', "Two hours.")
    update(vault, RIVAL, conflicts=[conflict(claim(LOG, quote=HEAT), claim(RIVAL), "keep_new")])
    assert re.search(r"\*\*Load\*\* \| Two hours.*\n\| \*\*Heat\*\* \| .*1200 deg", text_of(vault, "Kilns"))
    assert said(vault) == [HOTTER]


@pytest.mark.parametrize(("is_gone", "heat"), [(True, HEAT), (True, HOTTER), (False, HEAT)])
def test_a_source_has_moved_only_if_it_is_gone_and_another_has_its_content(vault, tmp_path, is_gone, heat):
    old = document("Log", LOADING, HEAT, COOLING, origin=str(tmp_path / "log.md"))
    vault.publish(publication("Kilns", old))
    if not is_gone:
        (tmp_path / "log.md").touch()
    update(vault, document("Log", LOADING, heat, COOLING, origin=str(tmp_path / "moved/log.md")))
    origins = {each.origin for found in vault.page("Kilns").claims() for each in found.evidence}
    assert HEAT in said(vault) and (old.origin not in origins) == (is_gone and heat == HEAT)
