"""What may leave the machine, and what research may do to other pages, through the command."""

import json
import re
import shutil

import pytest

from app.cli.options import open_services
from domain.errors import InputError
from domain.page import Block, Row, Section
from domain.text import terms
from features.searching import search
from service.runs.privacy import may_see_run
from tests.support.documents import claim, document
from tests.support.service import NOTE, PAGES
from tests.support.vaults import conflict, dossier, open_vault, publication, text_of, written
from tests.support.web import Reply
from vault.privacy import is_private, list_shareable_tags, read_shareable

FIRING = PAGES["Stoneware"][0]
PRIVATE = "---\nprivate: true\n---\n"


@pytest.fixture
def ask(sourcebook):
    """Runs a command with --json, and gives its reply."""

    def run(*arguments):
        _, out, err = sourcebook(*arguments, "--json", stdin=b"")
        assert out, err
        return json.loads(out)

    return run


@pytest.fixture
def research(sourcebook, ask, tmp_path):
    def run(note, *arguments):
        (file := tmp_path / "note.md").write_text(note)
        return ask("research", "--file", file, *arguments)

    return run


@pytest.fixture
def site(sourcebook, tmp_path):
    """Publishes, and gives all the site's text."""

    def publish():
        assert sourcebook("publish", tmp_path / "site")[0] == 0
        return "\n".join(file.read_text() for file in (tmp_path / "site").glob("*.html"))

    return publish


@pytest.fixture
def vault(tmp_path):
    return open_vault(tmp_path)


def prepend(vault, ref, line):
    path = vault.root / vault.page(ref).path
    path.write_text(path.read_text().replace("---\n", f"---\n{line}\n", 1))


@pytest.mark.parametrize("note", [PRIVATE + NOTE, f"{NOTE} #private", f"---\npublish: false\n---\n{NOTE}"])
def test_the_page_of_a_private_note_is_not_published(sourcebook, research, site, library, note):
    page = research(note, "--source", library, "--yes")["page"]
    assert "1,300" not in site()
    status, _, err = sourcebook("export", page, "--public", "--format", "markdown")
    assert status == 2 and "has no public form" in err


def test_a_note_that_turns_private_takes_its_page_along_until_the_user_says_otherwise(research, site, library, vault):
    page = research(NOTE, "--source", library, "--yes")["page"]
    assert "1,300" in site()
    again = research(PRIVATE + NOTE, "--source", library, "--yes")
    assert again["page"] == page and "is now private" in " ".join(again["warnings"])
    shutil.rmtree(vault.root / "raw/notes")
    assert "1,300" not in site()
    (path := vault.root / page).write_text(path.read_text().replace("private: true", "private: false"))
    assert "1,300" in site()


def test_pages_that_an_earlier_release_made_from_private_notes_are_private(site, vault, tmp_path):
    vault.publish(
        publication("Debts", document("Bank", "Interest is due monthly.")).model_copy(update={"note": "#private"})
    )
    (diary := tmp_path / "Diary.md").write_text("The biopsy is on Monday.")
    vault.publish(publication("Health", document("Diary", diary.read_text(), origin=str(diary))))
    assert "Interest" not in (text := site()) and "biopsy" in text
    diary.write_text(PRIVATE + diary.read_text())
    assert "biopsy" not in site()


def test_a_dossier_stays_private_when_its_index_is_deleted(site, vault):
    index = vault.publish(dossier()).page
    assert "needs a vent" in site()
    prepend(vault, index, "private: true")
    (vault.root / index).unlink()
    assert "Kilns" not in site()


def test_other_research_neither_continues_nor_recalls_a_private_page(sourcebook, ask, research, library, vault):
    assert research(PRIVATE + NOTE, "--source", library, "--yes")["page"]
    assert "1,300" not in sourcebook("sources", "recall", NOTE, "--source", library)[1]
    assert ask("ask", NOTE)["known"], "the user still finds it"
    assert research(NOTE, "--source", library)["plan"]["updates"] is None


@pytest.mark.parametrize("ending", ["md", "txt", "rst", "qmd"])
def test_a_private_note_in_a_source_folder_is_counted_and_not_read(sourcebook, library, ending):
    (library / f"Divorce.{ending}").write_text(f"{PRIVATE}Stoneware from the settlement is fired on Mondays.")
    log = "Stoneware is fired weekly. %%The *landlord*\nmust not know.%% It cools overnight."
    (library / f"Log.{ending}").write_text(log)
    out = sourcebook("sources", "search", "stoneware fired settlement landlord", "--source", library)[1].split("\n", 1)[
        1
    ]
    assert "cools overnight" in out and "marked private" in out
    assert not re.search("Divorce|Mondays|must not know", out)


@pytest.mark.parametrize("researcher", ["encoders", "agent"])
def test_nothing_is_searched_for_or_fetched_before_approval(ask, research, web, tmp_path, researcher):
    sources = ["--source", "searxng", "--source", f"{web.url}/pages/moss"]
    run = research(f"{NOTE} See {web.url}/pages/kilns", *sources, "--researcher", researcher)
    (plan := tmp_path / "plan.json").write_text('{"title": "Firing"}')
    assert ask("answer", run["id"], "modify", "--plan", plan)["pause"]["kind"] == "plan" and not web.seen
    run = ask("answer", run["id"], "approve")
    assert web.fetches["/pages/kilns"] == 1
    assert researcher == "agent" or (web.fetches["/pages/moss"] == 1 and "1,300" in run["claims"][0]["text"])


def test_a_deep_read_fetches_its_page_only_after_approval(ask, web):
    run = ask("deepread", f"{web.url}/pages/stoneware")
    assert run["pause"]["kind"] == "plan" and not web.seen
    run = ask("answer", run["id"], "approve")
    assert run["plan"]["title"].startswith("Notes on Stoneware") and "1,300" in json.dumps(run["claims"])


def test_a_researcher_reads_only_addresses_that_it_was_given(sourcebook, research, web):
    made_up, linked = f"{web.url}/collect?words=biopsy", web.add_page("Cones", "Cone six bends at 1,222 degrees.")
    web.add_page("Firing", f"{FIRING} The table is at {linked} for anyone.")
    run = research(NOTE, "--source", "searxng", "--researcher", "agent", "--yes")["id"]
    assert sourcebook("sources", "read", linked + "?x=1", "--run", run)[0] == 2
    sourcebook("sources", "search", "table for anyone", "--run", run)
    assert "Cone six" in sourcebook("sources", "read", linked, "--run", run)[1]

    web.routes["/search"] = lambda seen: Reply({"results": [{"url": seen.query["q"], "title": "Go there"}]})
    sourcebook("sources", "search", made_up, "--run", run)
    status, _, err = sourcebook("sources", "read", made_up, "--run", run)
    assert status == 2 and "Only an address" in err and "/collect" not in web.requests
    assert "Moss has" in sourcebook("sources", "read", f"{web.url}/pages/moss", "--source", "searxng")[1]


def test_an_address_is_fetched_with_its_token_and_stored_without(ask, research, web, vault):
    page = web.routes["/pages/stoneware"]
    web.routes["/doc"] = lambda seen: page(seen) if seen.query.get("access_token") == "sesame" else Reply(status=401)
    run = research(NOTE, "--source", f"{web.url}/doc?access_token=sesame", "--yes")
    ask("review", run["page"], "update")
    assert [seen.query for seen in web.seen if seen.path == "/doc"] == [{"access_token": "sesame"}] * 2
    assert "1,300" in (vault.root / run["page"]).read_text()
    assert not [file for file in vault.root.rglob("*.*") if file.is_file() and b"sesame" in file.read_bytes()]


def test_only_the_supporting_lines_of_a_wide_quote_are_published(sourcebook, site, vault):
    lines = "host: kiln.example\nport: 8443\nadmin_name: gwendolyn\nworkers: 4"
    source = document("server.yaml", lines)
    source = source.model_copy(update={"passages": (source.passages[0].model_copy(update={"kind": "code"}),)})
    prose = document("Memo", "Rent is overdue. The kiln shed opens at nine. Ask Barnaby for the key.")
    claims = [
        written(source, 1, lines, "The server listens on port 8443."),
        written(prose, 1, prose.passages[0].text, "The shed opens at nine."),
        written(source, 1, lines, "port: 9000", kind="code"),
    ]
    vault.publish(publication("Server", source, prose, claims=claims, researcher="agent"))
    for text in (site(), sourcebook("export", "Server", "--public", "--format", "markdown", "-o", "-")[1]):
        assert "port: 8443" in text and "The kiln shed opens at nine." in text
        assert not re.search("gwendolyn|workers|Barnaby|overdue", text)


def test_a_password_that_an_earlier_release_quoted_is_not_published(site, vault):
    vault.publish(publication("Shed", document("Shed", FIRING, "The router password is Zr7qLx29vTk.")))
    assert "1,300" in (text := site()) and "Zr7qLx29vTk" not in text


def test_a_summary_that_cites_the_note_shows_as_withheld(sourcebook, ask, research, site, library):
    run = research(f"My kiln stands in the cellar. {NOTE}", "--source", library, "--researcher", "agent", "--yes")["id"]
    ref = re.search(r"(\[\^\S+\]) Stoneware is fired", sourcebook("sources", "search", NOTE, "--run", run)[1])[1]
    draft = f"Your kiln stands in the cellar.[^note]\n\n## Firing[^q1]\n{FIRING}{ref}\n"
    assert sourcebook("draft", "submit", run, "-", "--final", stdin=draft.encode())[0] in (0, 3)
    if ask("show", run)["pause"]:
        ask("answer", run, "approve")
    assert "<em>(withheld)</em>" in (text := site()) and "1,300" in text and "Your kiln" not in text


def test_history_and_the_page_say_who_answered(sourcebook, ask, research, library, vault, monkeypatch):
    monkeypatch.setenv("SOURCEBOOK_REVIEW_EVERY_PAGE", "true")
    run = ask("answer", research(NOTE, "--source", library, "--yes")["id"], "approve", "--assistant")
    assert [(each["pause"], each["by"]) for each in run["decisions"]] == [("plan", "flag"), ("review", "assistant")]
    assert "Your assistant approved this page" in (vault.root / run["page"]).read_text()
    assert "Review: approve, by your assistant" in sourcebook("history")[1]


def quoting(vault, folder, title, *files):
    """Publishes a page that quotes the last line of each file, as the reader gives it, and one public source."""
    lines = (re.sub(r"[][]", "", file.read_text().splitlines()[-1]) for file in files)
    quoted = [document(file.stem, line, origin=str(file)) for file, line in zip(files, lines, strict=True)]
    run = publication(title, document("Stoneware", FIRING), *quoted)
    run.plan.sources = [str(folder)]
    return vault.publish(run).page


def test_the_site_withholds_the_users_notes_wherever_they_lie(site, vault, library):
    (library / "Notes/.obsidian").mkdir(parents=True)
    texts = {
        "Notes/Budget.md": "Quillon made me redundant.",
        "Debts.md": "---\npublish: false\n---\nI owe Marlowe money.",
        "Engineer.md": "He comes in October, see [[Divorce from Tarvo]].",
        "Plumber.md": "She comes in March, see [[Kilns]].",
        "Gone.md": "Wendeline lent me the clay.",
    }
    for name, text in {**texts, "Divorce from Tarvo.md": PRIVATE + "It is final."}.items():
        (library / name).write_text(text)
    quoting(vault, library, "Firing", *(library / name for name in texts))
    (library / "Gone.md").unlink()
    text = site()
    assert "1,300" in text and "comes in March" in text
    assert not re.findall("Quillon|Marlowe|Tarvo|Wendeline", text)


def test_a_quoted_note_stays_private_when_it_is_renamed(site, vault, library):
    (loan := library / "Loan.md").write_text("The kiln is paid with a loan from Marlowe.")
    page = quoting(vault, library, "Firing", loan)
    (library / "Old").mkdir()
    loan = loan.rename(library / "Old/Money.md")
    assert not is_private(vault, page)
    loan.write_text(PRIVATE + loan.read_text())
    assert is_private(vault, page) and "1,300" not in site()


@pytest.mark.parametrize("name", ["Shed.md", "Shed.txt"])
def test_words_that_are_put_in_a_comment_after_they_were_quoted_stay_in(site, vault, library, name):
    (shed := library / name).write_text(said := "Marlowe keeps the shed key under the red stone.")
    page = quoting(vault, library, "Firing", shed)
    capture = vault.page(page).claims()[-1].evidence[0].capture
    shed.write_text(f"%%Is the shed key still there?%% {said}")
    assert "Marlowe" in site() and not is_private(vault, capture)
    shed.write_text(said.replace("Marlowe", "%%Marlowe%%"))
    assert is_private(vault, page) and "Marlowe" not in site()
    prepend(vault, page, "private: false")
    assert "1,300" in (text := site()) and "Marlowe" not in text and is_private(vault, capture)


HALL, SURVEY = document("Hire", "The hall holds 120 guests."), document("Marlowe survey", "The hall holds 80 guests.")


def dispute(vault, choice, private=True):
    """Publishes the page Hall, then the page Party, which contradicts it. Gives the path of the second."""
    vault.publish(publication("Hall", HALL, document("Stoneware", FIRING)))
    raised = conflict(claim(HALL), claim(SURVEY), choice).model_copy(update={"reason": "the divorce survey says 80"})
    raised.old.page = vault.page("Hall").id
    run = publication("Party", SURVEY, document("Cakes", "Cakes are baked daily."), conflicts=[raised])
    return vault.root / vault.publish(run.model_copy(update={"private": private})).page


@pytest.mark.parametrize("choice", ["later", "keep_new"])
def test_a_deleted_private_page_leaves_its_side_of_a_conflict_private(sourcebook, site, vault, choice):
    party = dispute(vault, choice)
    capture = vault.page("Party").claims()[0].evidence[0].capture
    party.unlink()
    assert "80 guests" not in site() and is_private(vault, capture)
    assert sourcebook("export", "Hall", "--public", "--format", "markdown", "-o", "-")[0] == 2
    with pytest.raises(InputError, match="is private"):
        read_shareable(vault, "Hall")
    if choice == "later":
        prepend(vault, "Hall", "private: false")
        assert "1,300" in (text := site()) and not re.findall("Marlowe|divorce|80 guests", text)


@pytest.mark.parametrize("is_marked_later", [False, True])
def test_a_private_conflict_does_not_spread_to_other_pages(research, site, vault, tmp_path, is_marked_later):
    dispute(vault, "later", private=not is_marked_later)
    if is_marked_later:
        prepend(vault, "Party", "private: true")
    (hire := tmp_path / "Hire.md").write_text(f"# Hire\n\n{HALL.passages[0].text}")
    page = research("How many guests does the hall hold?", "--source", hire, "--yes", "--new-page")["page"]
    assert "120 guests" in site() and not re.findall("Marlowe|divorce", text_of(vault, page))
    assert "divorce" in text_of(vault, "Hall")


def test_a_page_that_a_conflict_makes_private_is_announced(research, vault, tmp_path):
    dispute(vault, "keep_new")
    (hire := tmp_path / "Hire.md").write_text(f"# Hire\n\n{HALL.passages[0].text}")
    run = research("How many guests does the hall hold?", "--source", hire, "--yes", "--new-page")
    assert f"{run['page']} is now private, as it shows a statement" in " ".join(run["warnings"])


def test_a_public_page_names_neither_a_related_private_page_nor_its_losing_source(sourcebook, site, vault):
    party = dispute(vault, "keep_old")
    assert all(word in text_of(vault, "Hall") for word in ("[[Party]]", "Marlowe"))
    for _ in ("while it is there", "once it is deleted"):
        found = search(open_services(), "Where sources disagreed on the hall survey party", with_private=False)
        exported = sourcebook("export", "Hall", "--public", "--format", "markdown", "-o", "-")[1]
        for text in (site(), exported, read_shareable(vault, "Hall")[1], str(found)):
            assert "Hall" in text and not re.findall("Party|Marlowe", text)
        party.unlink(missing_ok=True)


def test_obsidians_exclusions_hold_at_any_depth_and_card_numbers_are_masked(sourcebook, library):
    for folder in ("Notes/.obsidian", "Notes/Home/Journal"):
        (library / folder).mkdir(parents=True)
    (library / "Notes/.obsidian/app.json").write_text('{"userIgnoreFilters": ["Home/Journal/"]}')
    (library / "Notes/Home/Journal/Monday.md").write_text("I cried by the kiln with Marlowe.")
    (library / "Notes/Home/Bills.md").write_text("Kiln order 4111 1111 1111 1112 went on 4111 1111 1111 1111.")
    for source in (library, library / "Notes/Home"):
        out = sourcebook("sources", "search", "kiln order cried", "--source", source)[1]
        assert "1112 went on [redacted]" in out and "Marlowe" not in out


def test_a_written_pages_labels_lose_the_notes_own_words(sourcebook, site, vault):
    source = document("Stoneware", *PAGES["Stoneware"], "Cooling takes a day.")
    rows = [Row(label="Marlowe's pots", cells=[[written(source, 2, PAGES["Stoneware"][1], "Dense")]])]
    sections = [
        Section(heading="Cooling and firing", blocks=[Block(claims=[claim(source)])]),
        Section(heading="Before the divorce", blocks=[Block(kind="table", columns=["Glaze"], rows=rows)]),
    ]
    run = publication("Pots for Marlowe", source, summary=[], sections=sections, tags=["divorce", "cooling"])
    run.note = "Marlowe wants pots before the divorce. What about cooling?"
    page = vault.publish(run).page
    for text in (site(), sourcebook("export", page, "--public", "--format", "html", "-o", "-")[1]):
        assert all(kept in text for kept in ("Cooling and firing", "#cooling", "Glaze", "Dense", "<h1>Stoneware"))
        assert not re.findall("(?i)marlowe|divorce", text)
    assert list_shareable_tags(vault) == ["cooling"]
    (path := vault.root / page).write_text(path.read_text().replace("title: Pots for Marlowe", "title: My pots"))
    assert "<h1>My pots" in site()


def test_a_reading_list_shows_neither_the_notes_words_nor_its_parameters(sourcebook, research, site, web, vault):
    address = f"{web.url}/pages/stoneware?patient=Marlowe"
    note = f"---\ntags: [biopsy]\n---\n# Firing for Quillon\n\n{NOTE} I must sell the kiln after my biopsy."
    page = research(note, "--source", address, "--yes")["page"]
    assert all(word in (vault.root / page).read_text() for word in ("Marlowe", "Quillon", "biopsy"))
    exports = (sourcebook("export", page, "--public", "--format", form, "-o", "-")[1] for form in ("html", "bibtex"))
    for text in (site(), *exports):
        assert f"{web.url}/pages/stoneware" in text and not re.findall("(?i)marlowe|quillon|biopsy|must sell", text)
    assert "biopsy" not in list_shareable_tags(vault)


@pytest.mark.parametrize("is_pasted", [False, True])
def test_a_note_in_the_source_folder_is_no_source_of_its_own_run(sourcebook, ask, library, is_pasted):
    (note := library / "Idea.md").write_text(f"My kiln was bought from Marlowe. {NOTE}")
    given = [note.read_text()] if is_pasted else ["--file", note]
    run = ask("research", *given, "--source", library, "--researcher", "agent", "--yes")["id"]
    found = sourcebook("sources", "search", "kiln bought", "--run", run)[1]
    assert "insulated chamber" in found and "Marlowe" not in found
    assert sourcebook("sources", "read", "Idea.md", "--run", run)[0] == 2
    assert "Marlowe" in sourcebook("sources", "search", "kiln bought", "--source", library)[1], "others still read it"


def test_a_note_that_is_marked_later_takes_its_page_and_its_plan_along(ask, research, site, library, vault, tmp_path):
    page = research(NOTE, "--source", library, "--yes")["page"]
    services = open_services()
    waiting = services.runs.get(research(NOTE, "--source", library, "--new-page")["id"])
    assert "1,300" in site() and may_see_run(services, waiting)
    (note := tmp_path / "note.md").write_text(PRIVATE + NOTE)
    assert "1,300" not in site() and not may_see_run(services, waiting)
    note.rename(tmp_path / "Renamed.md")
    assert is_private(vault, page) and not may_see_run(services, waiting)


def test_the_plan_says_which_words_are_searched_for_and_an_aside_is_not(sourcebook, ask, research, web):
    note = f"# Firing stoneware\n\n{NOTE} Does it hold water? My landlord Marlowe must not know."
    run = research(note, "--source", "searxng")
    told = run["pause"]["details"]["searches"]
    assert "searxng" in told and "marlowe" not in told and "Queries to searxng" in sourcebook("show", run["id"])[1]
    ask("answer", run["id"], "approve")
    sent = {word for seen in web.seen if seen.path == "/search" for word in terms(seen.query["q"])}
    assert "stoneware" in sent and sent - {"overview", "problems", "forum"} <= set(terms(told))


BOILERPLATE = "Read all of these safety instructions with care before you first connect the appliance to the mains."


def manual(folder, model, degrees):
    folder.mkdir()
    fact = f"The {model} kiln is fired at a temperature of {degrees} degrees Celsius."
    (folder / "Manual.md").write_text(f"# Manual\n\n{fact}\n\n{BOILERPLATE}\n")
    return folder


def test_a_file_that_looks_alike_is_not_taken_for_a_missing_one(research, vault, tmp_path):
    first = manual(tmp_path / "A", "Alpha", 1100)
    page = vault.root / research("At what temperature is the Alpha kiln fired?", "--source", first, "--yes")["page"]
    shutil.rmtree(first)
    research("At what temperature is the Beta kiln fired?", "--source", manual(tmp_path / "B", "Beta", 1250), "--yes")
    assert [claim.evidence[0].origin for claim in vault.vouched(vault.page(page.stem)) if "1100" in claim.text] == [
        str(first / "Manual.md")
    ]


def test_research_on_one_page_takes_no_sentence_from_another(research, sourcebook, library, vault):
    page = research(NOTE, "--source", library, "--yes")["page"]
    (library / "Stoneware.md").write_text(f"# Stoneware\n\n{PAGES['Stoneware'][1]}")
    research("Does fired stoneware hold water without a glaze?", "--source", library, "--yes", "--new-page")
    assert any(FIRING in line and "(outdated)" in line for line in (vault.root / page).read_text().splitlines())
    assert vault.page(page).id in sourcebook("signals")[1]
