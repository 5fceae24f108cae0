"""Each kind of statement against its source, with no judge."""

import pytest

from domain.errors import InputError
from domain.source import Document, Passage
from tools.draft.citing import Cited
from tools.draft.parse import parse
from tools.draft.quotes import choose_quotes
from tools.draft.rules import Case, objection
from tools.verify.unsupported import missing_figures

TABLE = "| Model | Peak | Weight |\n| --- | --- | --- |\n"


@pytest.mark.parametrize(
    "draft",
    [
        "Flashing over USB takes four minutes.[^Wireless]",
        "Older boards need a 4-minute flash over USB.[^Wireless]",
        "Flash your 2019 board over USB.[^Wireless][^note]",
        "Do not load all 80 kg before you have flashed it.[^Wireless][^judgement]",
        "Three catches: one board tells another, so randomise yours before step 5 of the USB flash.[^Wireless]",
        "Orrin flashes older boards over USB, even on a Monday.[^Wireless]",
        "Pass `--keep-profiles` to the flasher.[^flasher]",
        f"{TABLE}| Ember Pro[^1300] | 1300 °C | 65 kg |",
        "**1. Switch off.** Switch the elements off at the wall.[^Switch]",
        f"{TABLE}| The other 15 kg[^=80 - 65][^1300] | 1300 °C | 65 kg |",
        "Flashing is easy, and I would do it today.",
        "The warranty lasts 3 years,[^warranty] so I would keep the receipt for 10.",
        "Try it first:\n```sh\ncurl --fail http://localhost:8080/\n```",
    ],
)
def test_sound_statements_draw_no_alarm(writer, draft):
    assert writer.problems(draft) == []


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        ("Flashing takes about 9 minutes.[^Wireless]", "“9 minutes”, but “4 minutes”"),
        ("Flashing takes about 4 hours.[^Wireless]", "“4 hours”"),
        ("Older boards from Siemens are flashed over USB.[^Wireless]", "“Siemens”"),
        ("The warranty is registered at https://orrin.example/join.[^warranty]", "orrin.example/join"),
        ("I would [register it](https://orrin.example/join).", "No source has the address"),
        ("Pass `--keep-all` to the flasher.[^flasher]", "“--keep-all”"),
        ("The Ember weighs 80 kg.[^1100]", "only the note does"),
        ("Wireless updates need a 2019 board.[^Wireless]", "only the note does"),
        ("Your unit holds 90 kg.[^note]", "The note does not have “90 kg”"),
        ("The Ember reaches up to 1101 °C.[^1100]", "“1101 °C”"),
        ("The flasher uses `/dev/ttyUSB0/keep`.[^ttyUSB0]", "“/dev/ttyUSB0/keep”"),
        ("Older boards are flashed over USB.[^Restart]", "hardly bears on it"),
        ("| Model | Lid |\n| --- | --- |\n| Ember[^1100] | Lifted by a gas spring |", "in the row “Ember Pro”"),
        ("Flashing is easy.[^abcdef-1]", "abcdef-1"),
        (f"{TABLE}| Ember Pro[^1100] | 1100 °C | – |", "cites the row “Ember”"),
        (f"{TABLE}| Ember[^1300] | 1300 °C | – |", "cites the row “Ember Pro”"),
        (f"{TABLE}| Ember[^1100] | 40 kg | – |", "Under “Peak”, the source has “1100 °C”"),
        ("Run the flasher:[^flasher]\n```\nkilnflash --erase\n```", "lacks “--erase”"),
        ("Run the flasher:[^flasher]\n```\nkilnflash https://evil.example/x\n```", "evil.example"),
        ("## Open questions\n- Whether https://evil.example has more.", "evil.example"),
        ("See [[No such page]].", "no page “No such page”"),
    ],
)
def test_a_fault_comes_back_in_words(writer, draft, reason):
    [found] = writer.problems(draft)
    assert found.kind == "error" and reason in found.reason


def test_a_fact_that_still_fails_gives_way_to_its_quote(writer):
    checked = writer.check("Flashing takes 9 minutes.[^Wireless] I would wait.")
    assert [(claim.wording, claim.statement[:12]) for claim in checked.draft.claims()] == [
        (None, "Older boards"),
        ("I would wait.", "I would wait"),
    ]
    assert checked.replaced == 1


def test_only_a_source_gets_a_footnote_and_only_an_unknown_figure_or_name_a_mark(writer):
    claims = writer.check(
        "The warranty lasts 3 years.[^warranty] Keep the receipt.[^warranty][^judgement] Yours is from 2019.[^note] "
        "Load less than 65 kg. Wait 17 days. Ask Siemens."
    ).draft.claims()
    assert [(len(claim.citations), len(claim.evidence), claim.unsourced) for claim in claims] == [
        (1, 1, False),
        (0, 1, False),
        (0, 1, False),
        (0, 0, False),
        (0, 0, True),
        (0, 0, True),
    ]


@pytest.mark.parametrize(
    ("sentence", "is_personal"),
    [
        ("Load all 80 kg.", True),
        ("That leaves 15 kg.[^1300][^=80 - 65]", True),
        ("Move the unit first.", True),
        ("Load it:\n```\nkilnctl load 80\n```", True),
        ("Switch the elements off first.", False),
    ],
)
def test_what_repeats_the_note_rests_on_it_though_it_is_not_cited(writer, sentence, is_personal):
    claim = writer.check(f"Restart the controller.[^Restart]\n\n{sentence}").draft.claims()[-1]
    assert any(item.kind == "Note" for item in claim.evidence) == is_personal


@pytest.mark.parametrize("text", ["Do it by 12 January.", "That makes 2099.", "> Please send 17 spare elements."])
def test_a_proposed_day_a_single_step_on_the_note_and_a_mail_are_not_marked(writer, text):
    assert not writer.check(f"Restart the controller.[^Restart]\n\n{text}").draft.claims()[-1].unsourced


def test_advice_that_a_later_citation_happens_to_cover_stays_the_writers_own(writer):
    claims = writer.check("Clean the lid and cool the elements. The warranty lasts 3 years.[^warranty]").draft.claims()
    assert [claim.is_own for claim in claims] == [True, False]


@pytest.mark.parametrize(
    ("text", "evidence", "missing"),
    [
        ("It ran in 2003-07.", "A programme (2003-07) for adults", []),
        ("It cost EUR 8,467.", "Average: EUR 8 467", []),
        ("It has 627.2 thousand shops.", "Shops (000): 627.2", []),
        ("It has 627.2 million shops.", "Shops (000): 627.2", ["627.2 million"]),
        ("It has 627.2 thousand shops.", "Shops: 627.2", ["627.2 thousand"]),
    ],
)
def test_a_figure_may_be_grouped_by_spaces_or_scaled_by_its_column(text, evidence, missing):
    assert missing_figures(text, evidence) == missing


def test_a_bare_answer_before_a_citation_is_the_writers_own(writer):
    claims = writer.check("Yes. Wireless updates need a 2021 board.[^Wireless]").draft.claims()
    assert [claim.is_own for claim in claims] == [True, False]


def test_a_free_paraphrase_is_quoted_by_its_meaning_and_not_by_stray_words(writer):
    meant = "The company will refund your money if the oven is sent back within a month."
    text = f"{meant} Buyers abroad pay for cash on delivery. The kiln is painted grey."
    document = Document(origin="", title="Terms", passages=(Passage(number=1, text=text),))
    cited = [Cited(document, document.passages[0], "terms-1")]
    statement = "Buyers get their cash again when they return it in the first weeks."
    assert meant not in choose_quotes(statement, cited)[0].quote
    assert meant in choose_quotes(statement, cited, writer.bench.checker.similarity)[0].quote


def test_the_quote_is_the_supporting_sentence_with_all_its_clauses(writer):
    [claim] = writer.check("Older boards are flashed over USB.[^Wireless]").draft.claims()
    assert [item.quote for item in claim.evidence] == [
        "Older boards are flashed over USB with kilnflash, which takes about 4 minutes."
    ]


def test_a_range_cites_the_passages_that_the_sentence_needs(writer):
    first = next(each.ref for each in writer.passages if "Switch" in each.text)
    [claim] = writer.check(f"Switch the elements off, and restart the controller.[^{first}..99]").draft.claims()
    assert {item.quote for item in claim.evidence} == {
        "Switch the elements off at the wall.",
        "Restart the controller.",
    }


def test_code_is_the_sources_adapted_or_the_writers_own(writer):
    exact = "kilnflash --port /dev/ttyUSB0  --keep-profiles"
    cases = [
        (exact, "[^flasher]", (False, False)),
        (exact[:29], "[^flasher]", (True, False)),
        (exact, "", (False, True)),
    ]
    for code, mark, kinds in cases:
        draft = f"Restart the controller.[^Restart]\n1. Run the flasher:{mark}\n   ```sh\n   {code}\n   ```"
        claim = writer.check(draft).draft.claims()[-1]
        assert (claim.statement, (claim.adapted, claim.is_own)) == (code, kinds)


def test_an_unknown_address_in_the_writers_own_code_is_marked_unless_it_is_a_placeholder(writer):
    for host, is_marked in (("kilns.io", True), ("shop.example", False)):
        checked = writer.check(f"Restart the controller.[^Restart]\n\nTry:\n```sh\ncurl https://{host}/x\n```")
        assert not checked.feedback.problems
        assert ("*(unsourced)*" in writer.bench.vault.preview(checked.draft)) == is_marked


def test_a_second_check_examines_only_the_changed_sentences(writer):
    draft = "Switch the elements off at the wall.[^Switch] The warranty lasts {}.[^warranty]"
    writer.check(draft.format("3 years"))
    writer.check(draft.format("three years"))
    assert writer.bench.journal.events[-1]["examined"] == 1


def test_the_writers_markup_is_kept(writer):
    draft = (
        "**Run `kilnctl soak` first.** It is *slow*.\n\n## Cover\n### Steps\n"
        "- [ ] Register at [Orrin](https://orrin.example/register).[^warranty]\n\n> Dear Orrin, please reply."
    )
    page = writer.bench.vault.preview(writer.check(draft).draft)
    for kept in ("**Run `kilnctl soak` first.** It is *slow*.", "## Cover", "### Steps", "> Dear Orrin, please reply."):
        assert kept in page
    assert "- [ ] Register at [Orrin](https://orrin.example/register).[^" in page


def test_a_numbered_list_goes_on_after_a_callout_whose_title_stays(writer):
    draft = "1. Switch the elements off.[^Switch]\n\n> [!warning] Stop here\n> It is hot.\n\n2. Wait.\n3. Go on."
    page = writer.bench.vault.preview(writer.check(f"## Steps\n{draft}").draft)
    assert all(kept in page for kept in ("> **Stop here.** It is hot.", "\n2. Wait.", "\n3. Go on."))


def test_no_other_markup_is_live(writer):
    typed = "Restart the controller.[^Restart] <small>Now</small> #tag %%so%% `= the` [x](a.html) ![a](b.png)."
    page = writer.bench.vault.preview(writer.check(f"{typed}\n```dataviewjs\nRestart\n```").draft)
    assert r"\<small>Now\</small> \#tag \%\%so\%\% = the" in page
    assert "dataviewjs" not in page and "b.png" not in page and "a.html" not in page


@pytest.mark.parametrize(
    ("more", "statuses", "gaps"),
    [
        ("", ["answered", "open"], ["How long is the warranty?"]),
        ("## Cover[^q2]\nThe warranty lasts 3 years.[^warranty]", ["answered", "answered"], []),
        (
            "## Cover\nThe warranty lasts 3 years.[^warranty]\n## Open questions\n- From when.[^q2]",
            ["answered", "partial"],
            ["From when."],
        ),
    ],
)
def test_code_adds_only_a_planned_question_that_nothing_addresses(writer, more, statuses, gaps):
    checked = writer.check(f"The controller is updated over USB.[^Wireless]\n\n{more}")
    assert ([each.status for each in checked.feedback.coverage], checked.draft.gaps) == (statuses, gaps)


@pytest.mark.parametrize(
    "draft",
    [
        "Older boards cannot be flashed over USB.[^Wireless]",
        "The warranty is generous.[^warranty]",
        "Flashing is easy.",
        "Flash it at once.[^Wireless][^judgement]",
        "Run the flasher:[^flasher]\n```\nkilnflash --port /dev/ttyUSB0\n```",
        "## Get 99 tips\nSwitch the elements off at the wall.[^Switch]",
    ],
)
def test_a_named_model_with_no_judge_keeps_only_what_the_entailer_confirms(writer, draft):
    assert writer.problems(draft) == []
    assert [each.kind for each in writer.problems(draft, trusted=False)] == ["error"]


def test_a_mark_covers_the_sentences_back_to_the_previous_one():
    text = "# T\nOne is `a. B`. Two.[^x-1] git is three[^x-2], truly.\n\n- **Label.** Four.[^x-3] Five.\n\n[^x-1]: no"
    found = [(each.text, each.marks.refs) for each in parse(text, ()).statements()]
    assert found == [
        ("One is a. B.", ["x-1"]),
        ("Two.", ["x-1"]),
        ("git is three, truly.", ["x-2"]),
        ("Label. Four.", ["x-3"]),
        ("Five.", []),
    ]


@pytest.mark.parametrize(
    ("draft", "cause"),
    [("# Only a title", "no statement"), ("word " * 20_000, "Shorten"), ("Run:[^a]\n```\nls\n\nMore.", "never closed")],
    ids=["empty", "oversized", "unclosed"],
)
def test_a_draft_that_cannot_be_read_is_refused_whole(draft, cause):
    with pytest.raises(InputError, match=cause):
        parse(draft, ())


def test_a_setting_is_not_swapped_for_its_sibling_from_elsewhere_in_the_document():
    texts = ["Set `soak_minutes` to hold the heat.", "Set `vent_minutes` to cool down."]
    document = Document(origin="", title="", passages=tuple(Passage(number=n, text=t) for n, t in enumerate(texts, 1)))
    for name, is_refused in (("soak_minutes", False), ("vent_minutes", True)):
        [statement] = parse(f"`{name}` holds the heat.[^abc123-1]", ()).statements()
        assert bool(objection(Case(statement, [Cited(document, document.passages[0], "abc123-1")]))) == is_refused


def test_an_item_that_the_statement_gives_is_quoted_though_it_adds_no_word():
    items = [
        "2 days of leave for each year of service after the age of 50",
        "a day of leave for each year of service after the age of 30",
        "half a day of leave for each year of service up to the age of 30",
        "9 days of leave for each year of service abroad",
    ]
    passages = tuple(Passage(number=n, text=text, kind="item") for n, text in enumerate(items, 1))
    document = Document(origin="", title="Leave", passages=passages)
    statement = "For each year of service they get half a day of leave up to the age of 30, a day after it, and 2 days "
    quotes = choose_quotes(f"{statement}after 50.", [Cited(document, each, "leave") for each in passages])
    assert {each.quote for each in quotes} == set(items[:3])


def test_a_verdict_in_brackets_stays_with_its_sentence_and_takes_no_citation_from_the_next():
    draft = "# Memo\n\nSMS is best. *(not found)*[^judgement] Use *(new)* ASP.NET.[^a-1] We had three. *(not found)*"
    assert [(each.text, each.marks.refs) for each in parse(draft, []).statements()] == [
        ("SMS is best. (not found)", []),
        ("Use (new) ASP.NET.", ["a-1"]),
        ("We had three. (not found)", []),
    ]
