"""A written page reads as its writer meant it, and keeps the merge's promises without a footnote on each sentence."""

import html
import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.claim import Calculation, Span
from domain.page import Block, Draft, Row, Section
from tests.support.documents import claim, document
from tests.support.vaults import (
    as_revision,
    dossier,
    edit,
    formatted,
    open_vault,
    publication,
    said,
    text_of,
    without_footnotes,
)
from tests.support.written import HIRE, RULES, boathouse, paragraph, quote, says
from vault.audit import audit
from vault.merging.base import Base
from vault.merging.merge import merge
from vault.merging.shown import find_shown_claims
from vault.obsidian.html import to_html
from vault.pages.render import render_body
from vault.pages.update import with_block_ids

H, R = f"s{HIRE.id[:4]}", f"s{RULES.id[:4]}"


def body_of(*blocks):
    return render_body(with_block_ids(Draft(title="T", sections=[Section(heading="H", blocks=list(blocks))])))


def update(vault, **options):
    news = document(f"News {len(vault.history())}", f"The boathouse was painted in week {len(vault.history())}.")
    return vault.publish(as_revision(vault, publication("Boathouse", news, updates="Boathouse", **options)))


@pytest.fixture
def text(vault):
    vault.publish(boathouse())
    return lambda: text_of(vault, "Boathouse")


def test_the_page_is_the_writers_markdown(vault, text):
    page = re.sub(r" \^b-\w+|sum-\w+", "", text())
    for expected in (
        f"> **Book the small room: your five hours cost 140 crowns.**[^{H}-1][^] I would ask for the key",
        f"- [ ] Send [the hire form](https://boathouse.example/hire) two weeks ahead.[^{H}-2]\n",
        f"- [ ] Be insured, unless you are a member.[^{H}-3]\n",
        "## Details\n\n### The day\n**Timing:** start early. ",
        f"Twenty people fit[^{H}-1], but the slipway shuts at *dusk*.[^{R}-1] ",
        f"The form takes a fortnight. It has to be sent in first.[^{H}-2] ",
        "A caterer asks 90 crowns. Ferries run until 23:00. *(unsourced)*\n",
        f"Run this:[^{H}-5] *(adapted)*\n```sh\nbook --room small\n  --hours 5\n```\n\n",
        "```python\nhours = 5\n\nprint(hours * 28)\n```",
        "| **Loft** | Yes | None |",
        "> Dear Ann,  \n> may we have the small room? We need five hours.\n>\n> - Saturday would suit us.",
        "Written by your assistant, and read again by a subagent of your assistant. A footnote means",
        "[^]: Calculated: 5 × 28 = 140\n",
        f'[^{H}-3]: Hire terms (Local): "Bring proof of insurance. … Members need no insurance of their own." · [[',
        f'[^{R}-1]: [Harbour rules](https://harbour.example/rules) (Local): "The slipway closes at dusk."',
        f'[^{H}-1]: Hire terms (Local): "The small room costs 28 crowns an hour. It seats twenty." · [[',
        f"[^{H}-5]: Hire terms (Local): `book --room small` ↵ `--hours 2`",
    ):
        assert expected in page
    assert len(re.findall(r"(?m)^\[\^", page)) == 6 and not re.search("judgement|unverified|Your note", page)
    assert said(vault, "Boathouse") == [each.statement for each in boathouse().draft.claims()] and audit(vault) == []
    assert vault.publish(boathouse(updates="Boathouse")).outcome == "unchanged"


def test_the_last_lines_say_when_nobody_read_it_again(vault):
    vault.publish(boathouse(read_by=""))
    assert "Written by your assistant, with no second reader." in text_of(vault, "Boathouse")


def test_the_writers_own_sentences_are_no_facts(vault, text):
    facts = [each.statement for each in vault.vouched(vault.page("Boathouse"))]
    assert "The form takes a fortnight." in facts and not {"Timing: start early.", "Buy a cake.", "Yes"} & {*facts}


@pytest.mark.parametrize("style", [(), ("gfm", 40), ("obsidian", "no")])
def test_a_tick_is_no_edit_and_survives_updates(vault, text, style):
    edit(vault, "Boathouse", "- [ ] Be insured", "- [x] Be insured")
    file = vault.root / vault.page("Boathouse").path
    file.write_text(formatted(text(), *style) if style else text())
    assert not vault.page("Boathouse").base.has_user_text(text())
    other = document("Insurer", "Hirers need insurance, members aside.")
    again = says("Be insured, unless you are a member.", quote(HIRE, 3), quote(other, 1))
    vault.publish(as_revision(vault, publication("Boathouse", HIRE, other, claims=[again], updates="Boathouse")))
    assert re.search(rf"- \[x\] Be insured, unless you are a\s+member.\[\^{H}-3\]\[\^s{other.id[:4]}-1\]", text())
    assert len(said(vault, "Boathouse")) == len(boathouse().draft.claims()) and audit(vault) == []


@pytest.mark.parametrize(
    ("old", "new", "gone"),
    [
        (" I would ask for the key a day early.", "", "I would ask"),
        ("Buy a cake. ", "", "Buy a cake."),
        ("a day early", "a week early", "I would ask"),
        ("best of all", "least of all", "Dr. Lund"),
        ("Dear Ann,", "Hello Ann,", "Dear Ann"),
        ("may we have", "could we have", "Dear Ann"),
        ("Twenty people fit", "Thirty people fit", "Twenty people"),
        ("shuts at", "opens at", "Twenty people"),
        ("**Timing:**", "**Weather:**", "Timing"),
        ("a fortnight", "a month", "The form takes"),
        ("| Yes | None |", "| Yes | Six |", "None"),
        ("| **Loft** | Yes |", "| **Loft** | No |", "Yes"),
        ("hours * 28", "hours * 30", "hours = 5"),
        ("Buy a cake.", "Buy a cake. Ask Jo first.", None),
    ],
)
def test_an_edit_beside_uncited_sentences_is_kept_and_costs_no_other(vault, text, old, new, gone):
    before = said(vault, "Boathouse")
    edit(vault, "Boathouse", old, new)
    edited = without_footnotes(text()).partition("\n---\n")[2]
    lost = [each for each in before if gone and each.startswith(gone)][-1:]
    assert sorted(said(vault, "Boathouse") + lost) == sorted(before)
    update(vault, summary=[], sections=[Section(heading="News", blocks=[paragraph(says("It is open again today."))])])
    vault.publish(boathouse(updates="Boathouse"))
    vault.undo("Boathouse")
    vault.redo("Boathouse")
    unchanged = (line for line in edited.splitlines() if "Written by" not in line)
    assert [line for line in unchanged if line not in text()] == [] and audit(vault) == []
    assert sorted(said(vault, "Boathouse") + lost) == sorted([*before, "It is open again today."])


def test_a_run_keeps_its_footnote_when_its_last_sentence_is_deleted(vault, text):
    edit(vault, "Boathouse", f" It has to be sent in first.[^{H}-2]", "")
    update(vault)
    assert f"The form takes a fortnight.[^{H}-2] A caterer" in text() and "sent in first" not in text()


def test_a_line_that_is_all_bold_arrives_and_stays(vault, text):
    bold = says("Is the form due early?", quote(HIRE, 2), marked=[("Is the form due early?", "strong")])
    vault.publish(as_revision(vault, publication("Boathouse", HIRE, claims=[bold], updates="Boathouse")))
    update(vault)
    assert text().count(f"**Is the form due early?**[^{H}-2]") == 1


def test_a_deleted_block_of_own_sentences_stays_deleted(vault, text):
    edit(vault, "Boathouse", re.search(r"- \[ \] Buy a cake.*\n", text())[0], "")
    update(vault)
    vault.publish(boathouse(updates="Boathouse"))
    assert "cake" not in text() and "plums" not in text()


def test_what_a_writer_repeats_is_kept(vault):
    fact, yes = says("The form takes a fortnight.", quote(HIRE, 2)), says("Yes.")
    rows = [Row(label=name, cells=[[yes]]) for name in ("A", "B")]
    blocks = [paragraph(yes, fact, yes), Block(kind="table", columns=["Fits"], rows=rows)]
    vault.publish(
        publication("Boathouse", HIRE, summary=[paragraph(fact)], sections=[Section(heading="H", blocks=blocks)])
    )
    update(vault)
    page = without_footnotes(text_of(vault, "Boathouse"))
    assert (page.count("a fortnight"), page.count("Yes.")) == (2, 4)


def test_a_dossiers_summary_costs_its_pages_nothing(vault):
    run = dossier()
    fact = says("Let a kiln cool down slowly.", quote(run.documents[0], 1))
    run.draft.summary = [paragraph(fact)]
    run.draft.pages[0].sections = [Section(heading="H", blocks=[paragraph(fact)])]
    pages = vault.publish(run).pages
    assert [(vault.root / path).read_text().count("cool down slowly") for path in pages] == [1, 1, 0]


def test_a_footnote_gives_the_date_and_status_of_its_source():
    old = document("Leaflet", "Take one a day.", published=date(2019, 5, 1)).model_copy(update={"status": "outdated"})
    assert 'Leaflet (Local, 2019-05-01, outdated): "Take one a day."' in body_of(paragraph(says("One.", quote(old, 1))))


def test_search_adds_nothing_to_it(vault, text):
    before = text()
    published = vault.publish(
        publication("Boathouse", document("Zoo", "A ticket costs 9 crowns."), updates="Boathouse")
    )
    assert (published.outcome, text()) == ("unchanged", before) and "search alone" in published.warnings[0]


def test_a_footnote_holds_its_quote_unless_the_page_prints_it_as_a_quotation():
    source = document("Leaflet", "Take one every six hours, unless you have kidney disease.")
    for claims, is_repeated in (
        ([claim(source)], False),
        ([says(source.passage(1).text, quote(source, 1))], True),
        ([says("Take one every six hours.", quote(source, 1))], True),
    ):
        assert ("kidney" in body_of(paragraph(*claims)).splitlines()[-1]) == is_repeated


@pytest.mark.parametrize(
    ("language", "kept"), [("typescript", True), ("diff", True), ("dataviewjs", False), ("query", False)]
)
def test_code_keeps_its_language_unless_obsidian_would_run_it(language, kept):
    assert (language in body_of(paragraph(says("x", kind="code", language=language)))) == kept


def test_page_links_nested_spans_and_unsafe_addresses():
    marked = [("Regatta budget", "page", "Regatta budget"), ("the costs", "page", "Costs"), ("run it now", "strong")]
    marked += [("now", "emphasis"), ("this", "link", "javascript:alert(1)")]
    sentence = says("See Regatta budget and the costs, then run it now, not this.", marked=marked, literals=[(39, 45)])
    assert "See [[Regatta budget]] and [[Costs|the costs]], then **`run it` *now***, not this." in body_of(
        paragraph(sentence)
    )


signs = [*"ab1 \\*_`[]()<>#^|&!$%=~-.:\"'苔", ". B", "\n", "&amp;", "://", " ^p1", "[^1]", "[[x]]"]
wordings = st.lists(st.sampled_from(signs), min_size=1, max_size=12).map(lambda each: f"W{''.join(each)}".strip())
places = st.integers(0, 12)
kinds = st.sampled_from([("strong", ""), ("emphasis", ""), ("link", "https://a.example/(b)"), ("citation", HIRE.id)])


@st.composite
def sentences(draw):
    wording, spans = draw(wordings), []
    for kind, target in draw(st.lists(kinds, max_size=3)):
        start, end = sorted(min(draw(places), len(wording)) for _ in range(2))
        spans.append(Span(start=end if kind == "citation" else start, end=end, kind=kind, target=target))
    evidence = [quote(HIRE, 2)] if draw(st.booleans()) else []
    return says(wording, *evidence).model_copy(update={"spans": spans})


@settings(max_examples=200, deadline=None)
@given(st.lists(sentences(), min_size=1, max_size=3), st.sampled_from(["paragraph", "item"]), st.booleans())
def test_any_sentence_shows_its_own_text_and_is_known_again(claims, kind, is_quoted):
    body = body_of(Block(kind=kind, claims=claims, is_quoted=is_quoted))
    assert [each for each in claims if each not in find_shown_claims(claims, body)] == []
    page = f"---\nid: p\n---\n{body}"
    assert merge(Base.of(page), page, page) == page
    markup = to_html(body).partition("</h2>")[2].partition("<section")[0]
    visible = html.unescape(re.sub(r"<sup>.*?</sup>|<[^>]*>", "", str(markup)))
    assert "".join(visible.split()) == "".join("".join(each.wording for each in claims).split())
    assert set(re.findall(r'href="([^#"]+)"', markup)) <= {"https://a.example/%28b%29"}


def test_a_sum_that_is_written_out_or_in_a_cell_gets_no_footnote():
    sums = [Calculation(expression="5 × 28", result="140")]
    for wording, has_footnote in (("You pay 140.", True), ("You pay 5 × 28 = 140.", False)):
        assert ("Calculated" in body_of(paragraph(says(wording, calculations=sums)))) == has_footnote
    assert "Calculated" not in body_of(paragraph(says("140", calculations=sums, context="Small room, Price")))


def test_the_format_rises_with_the_first_written_page_and_never_falls(tmp_path):
    vault = open_vault(tmp_path)
    ferries, tides = (publication(name, document(name, f"{name} run daily.")) for name in ("Ferries", "Tides"))
    for run, expected in ((ferries, 2), (boathouse(), 3), (tides, 3)):
        vault.publish(run)
        assert (vault.root / "meta/format.json").read_text() == f'{{"format":{expected}}}\n'
