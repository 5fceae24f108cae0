from datetime import date, timedelta
from pathlib import Path

from domain.run import ACTIONS
from features.chat import reporting
from features.chat.intake import review_the_chat
from features.chat.messages import Place, Post
from features.chat.sweeps import Sweeps
from features.inquiries import arcs
from features.upkeep.items import list_feed_items, research_item
from service.inquiries.items import list_notebook_days, with_properties
from service.store.tables import memos
from tests.support.chat.common import ADA, BEN, OWNER
from tests.support.chat.wiki import FIRING, QUESTION
from tests.support.documents import document
from tests.support.pauses import DETAILS, paused
from tests.support.vaults import dossier, edit, publication

PRIVATE = {
    "What is the celadon glaze mixed from?": "40 parts",
    "How much is the studio rent?": "900",
    "Where is the key to the kiln shed kept?": "flowerpot",
}


def notebook_of(group):
    return "".join((group.services.vault.root / path).read_text() for path in list_notebook_days(group.services.vault))


def test_own_notes_reach_only_an_owner_directly_and_private_pages_nobody(open_group, tmp_path):
    group = open_group()
    for question, secret in PRIVATE.items():
        assert secret not in group.say(OWNER, question, mention=True)[0].text
        assert secret not in group.say(ADA, question, direct=True)[0].text
        assert (secret in group.say(OWNER, question, direct=True)[0].text) == ("celadon" not in question)
    group.say(ADA, "Why did the stoneware crack?", mention=True)
    assert f"“{FIRING}” [1]" in group.say(ADA, QUESTION, mention=True)[0].text

    output = document("Log", f"The pyrometer writes its readings to {tmp_path / 'library'}/heat.csv every minute.")
    group.services.vault.publish(publication("Pyrometer", output))
    assert "…/heat.csv" in group.say(BEN, "Where does the pyrometer write its readings?", mention=True)[0].text

    edit(group.services.vault, "Stoneware", "title:", "private: true\n[broken\ntitle:")
    assert FIRING not in group.say(BEN, QUESTION, mention=True)[0].text

    (group.services.vault.root / "meta/format.json").write_text('{"format": 99}')
    in_public, in_private = group.say(OWNER, QUESTION, mention=True)
    assert in_public.text.startswith("That did not work") and in_private.to.direct and "format 99" in in_private.text


def test_people_are_remembered_outside_git_until_they_ask_to_be_forgotten(open_group, clock):
    group = open_group(chat_channels="discord:501, discord:503")
    group.say(ADA, QUESTION, mention=True)
    group.conversation.hear(group.last)
    assert "holds water" in group.say(ADA, "Does it need a glaze?", mention=True)[0].text
    clock.shift(timedelta(days=1))
    assert "also asked" not in group.say(ADA, QUESTION, mention=True, channel="discord:503")[0].text
    answer, suggestion = group.say(ADA, QUESTION, mention=True)
    assert "You also asked about this subject on 2027-03-01" in answer.text
    assert group.say(ADA, "And who painted it?", mention=True)[0].text.startswith("Not known")

    assert not group.press(ADA, suggestion, "add_to_notebook") and not notebook_of(group)
    assert not group.say(ADA, "add to notebook", reply_to=suggestion) and not notebook_of(group)
    group.press(OWNER, suggestion, "add_to_notebook")
    assert "has been used" in group.press(OWNER, suggestion, "add_to_notebook")[0].text
    assert notebook_of(group).count("Ada asked in") == 1

    record, _ = group.say(ADA, "/record", mention=True)
    assert record.to.id == f"discord:{ADA}" and "who painted it" in record.text and "Topics: Stoneware" in record.text
    assert group.say(BEN, "/record", direct=True)[0].text == "I hold nothing about you."
    earlier = group.last.model_copy(update={"id": 1, "place": answer.to, "channel": answer.to.id})
    group.say(ADA, "/forget", direct=True)
    kept = str(group.services.database.read(memos.select()))
    assert not [trace for trace in ("Ada", "painted", "stoneware fired", f"discord:{ADA}") if trace in kept]
    assert not group.conversation.hear(earlier), "what was answered stays answered"


def test_links_and_ideas_reach_the_inbox_and_the_day_reaches_the_notebook(open_group, clock):
    group = open_group(filled=False)
    services, idea = group.services, "Maybe slow cooling keeps a stoneware glaze from crazing, [[Keys]] #private"
    group.say(ADA, idea)
    group.say(BEN, "See <https://clay.example/cones?utm_source=x>, and https://clay.example/cones again")
    group.say(BEN, "Who is bringing lunch for everybody on Friday?")
    group.say(BEN, "https://elsewhere.example/", channel="discord:503")
    [link] = list_feed_items(services)
    assert (link.link, link.bears_on) == ("https://clay.example/cones", "")
    assert "Ben in \\#kiln on Discord, 2027-03-01 12:00 ([message](https://chat.example/1))" in (
        (services.vault.root / link.path).read_text()
    )
    assert research_item(services, link.id).note.endswith("https://clay.example/cones")

    item = arcs.add(services, "hypothesis", arcs.parse_wording(statement="Slow cooling prevents crazing of the glaze"))
    assert "Only the owners" in group.say(BEN, "/sweep", mention=True)[0].text
    group.say(OWNER, "/sweep", mention=True)
    [sweep] = (sweeps := Sweeps(services)).waiting("discord")
    assert [sweeps.file(each) for each in sweeps.remembered(sweep)] == [1, 0, 0]
    [filed] = [each for each in list_feed_items(services) if each.bears_on]
    assert filed.summary == idea and filed.bears_on in item.path
    assert "[[Keys]]" not in (services.vault.root / filed.path).read_text()

    group.say(BEN, "Which cone does raku need?", mention=True)
    assert not review_the_chat(services)
    clock.shift(timedelta(days=3))
    assert review_the_chat(services) and not review_the_chat(services)
    review = notebook_of(group).partition("Chat in")[2].partition("## Work")[0]
    assert "4 messages from 2 people, and 1 item for the inbox" in review and f"[[{filed.bears_on}]]" in review
    assert "Asked and not known: “Which cone does raku need?”" in review
    assert not [each for each in ("Ada", "Ben", "[[Keys]]") if each in review]
    clock.shift(timedelta(days=30))
    review_the_chat(services)
    assert "lunch" not in str(services.database.read(memos.select().filter_by(kind="chat.heard")))


def test_announcements_and_remarks_are_opt_in_and_public(open_group, clock):
    def lively():
        return [post for text in ("Morning", "Hello", QUESTION) for post in group.say(ADA, text)]

    group = open_group()
    assert not group.posts(reporting.announce_in_chat) and not lively()
    group = open_group(filled=False, chat_posts="findings, notebook, remarks")
    group.serial, services = iter(range(100, 1000)), group.services
    assert not group.posts(reporting.announce_in_chat)
    services.vault.publish(publication("Raku", document("Raku", "Raku is taken from the kiln while it glows.")))
    services.vault.publish(publication("SECRET", document("Mine", "It is SECRET."), tags=["private"]))
    services.vault.publish(dossier())
    services.vault.publish(dossier("SECRET dossier"))
    edit(services.vault, "SECRET dossier", "type:", "private: true\ntype:")
    arcs.jot(services, "A SECRET thought")
    arcs.add(services, "curiosity", arcs.parse_wording(statement="SECRET: Does ash make a glaze run?"))
    shared = arcs.add(services, "curiosity", arcs.parse_wording(statement="Does ash make a glaze run?"))
    services.vault.rewrite(shared.path, lambda text: with_properties(text, {"publish": True}), "Share")
    arcs.conclude(services, shared.id, "refuted", "For a SECRET reason")
    finding, whole, entries = group.posts(reporting.announce_in_chat)
    assert whole.text.startswith("New in the wiki: Kilns\n“A kiln must cool")
    assert finding.text.startswith("New in the wiki: Raku\n“Raku is taken")
    assert "Refuted: Does ash make a glaze run" in entries.text and not group.posts(reporting.announce_in_chat)

    assert not group.say(ADA, QUESTION), "the channel is quiet"
    clock.shift(timedelta(hours=1))
    assert FIRING in lively()[0].text and not lively()
    clock.shift(timedelta(minutes=40))
    assert not lively(), "the last remark led to little talk, so the wait has doubled"
    clock.shift(timedelta(minutes=40))
    assert lively()


def test_an_owner_answers_every_kind_of_pause(open_group, clock):
    group = open_group(filled=False)
    services, script = group.services, "import os\n\nprint(os.cpu_count())"
    runs = {kind: paused(group, kind) for kind in DETAILS}
    runs["new"] = paused(group)
    details = {"script": script, "packages": ["numpy"]}
    pause = {"id": runs["new"], "kind": "experiment", "message": "Run it?", "details": details}
    services.store.update(runs["new"], pause=pause | {"actions": ["approve", "reject"]})
    assert [post.choice.subject for post in group.posts(reporting.send_signals_to_chat)] == []
    clock.shift(timedelta(days=4))
    sent = group.posts(reporting.send_signals_to_chat) + group.posts(reporting.send_signals_to_chat)
    posts = {kind: next(post for post in sent if post.choice.subject == run) for kind, run in runs.items()}
    assert len(sent) == len(runs) and not group.shared and not group.posts(reporting.send_signals_to_chat)
    assert all(posts[kind].choice.actions == ACTIONS[kind] for kind in DETAILS)
    assert posts["new"].verbatim == script and "Packages: numpy" in posts["new"].text
    assert "Old: Kilns are cold.\nNew: Kilns: Kilns are hot." in posts["conflict"].text

    def answered(kind):
        given = {name: value for name, value in (services.store.row(runs[kind]).answer or {}).items() if value}
        assert not given or given.pop("by") == "chat"
        return given

    group.press(ADA, posts["new"], "approve")
    group.press(OWNER, posts["new"], "keep_old")
    assert "Press a button" in group.say(OWNER, "approve, I suppose", direct=True, reply_to=posts["new"])[0].text
    assert "reply to this message" in group.press(OWNER, posts["plan"], "modify")[0].text
    assert not answered("new") and not answered("plan")
    for kind, text in {"new": "Approve.", "interview": "At home", "review": "abort the part on cost"}.items():
        group.say(OWNER, text, direct=True, reply_to=posts[kind])
    group.say(OWNER, "How hot?\nHow long?", direct=True, reply_to=posts["plan"])
    group.say(OWNER, "# Kilns\nThey are hot.[^note]", direct=True, reply_to=posts["research"])
    group.press(OWNER, posts["conflict"], "keep_both")
    assert answered("new") == {"action": "approve"} and answered("conflict") == {"action": "keep_both"}
    assert answered("interview") == {"action": "answer", "feedback": "At home"}
    assert answered("review") == {"action": "more", "feedback": "abort the part on cost"}
    assert [each["text"] for each in answered("plan")["plan"]["questions"]] == ["How hot?", "How long?"]
    assert answered("research")["action"] == "submit"
    assert "answered already" in group.press(OWNER, posts["conflict"], "keep_old")[0].text


def test_a_script_that_cannot_be_shown_whole_cannot_be_approved(open_group, clock):
    group = open_group(filled=False, discord_token="a-long-token")
    run = paused(group)
    pause = {"id": run, "kind": "experiment", "message": "Run it?", "details": {"script": "print('a-long-token')"}}
    group.services.store.update(run, pause=pause | {"actions": ["approve", "reject"]})
    clock.shift(timedelta(minutes=2))
    [post] = group.posts(reporting.send_signals_to_chat)
    assert (post.verbatim, post.choice.actions) == ("print('[hidden]')", ["reject"])
    group.press(OWNER, post, "approve")
    group.say(OWNER, "approve", direct=True, reply_to=post)
    assert group.services.runs.get(run).pause


def test_an_owner_answers_signals(open_group):
    group = open_group(filled=False)
    raku = document("Raku", "Raku is taken from the kiln.", origin="https://clay.example/raku")
    services, due = group.services, publication("Raku", raku)
    due.next_review = date.today()
    services.vault.publish(due)
    item = arcs.add(services, "hypothesis", arcs.parse_wording(statement="Ash makes a glaze run"))
    services.vault.rewrite(item.path, lambda text: with_properties(text, {"challenged": date.today()}), "Challenge")
    group.say(OWNER, "/research Kilns", mention=True)
    services.store.move(run := services.runs.recent().runs[0].id, "failed", "Cannot read the SECRET folder.")
    [failure] = group.posts(reporting.report_runs, reporting.report_runs)
    challenge, review = group.posts(reporting.send_signals_to_chat)
    assert "SECRET folder" in failure.text
    group.press(OWNER, failure, "resume")
    assert services.runs.get(run).status == "queued"
    assert group.press(OWNER, challenge, "refuted")[0].text == "Ash makes a glaze run is refuted."
    assert "is still valid" in group.say(OWNER, "still valid", direct=True, reply_to=review)[0].text
    assert "dealt with" in group.press(OWNER, review, "outdated")[0].text
    assert services.vault.page("Raku").next_review > date.today()


def test_a_reply_to_the_request_for_words_answers_the_pause(open_group, clock):
    group = open_group(filled=False)
    run = paused(group, "interview")
    clock.shift(timedelta(minutes=2))
    [post] = group.posts(reporting.send_signals_to_chat)
    [request] = group.press(OWNER, post, "answer")
    assert "Reply to this message" in request.text and not request.buttons
    assert "is answered" in group.say(OWNER, "At home", direct=True, reply_to=request)[0].text
    assert group.services.store.row(run).answer["feedback"] == "At home"


def test_a_question_can_be_researched_again_once_it_is_asked_again(open_group):
    group = open_group(filled=False)
    for _ in range(2):
        [unknown] = group.say(ADA, "Who won the regatta?", mention=True)
        assert "is queued" in group.press(OWNER, unknown, "research_this")[0].text
        assert "has been used" in group.press(OWNER, unknown, "research_this")[0].text
        group.services.runs.cancel(group.services.runs.recent().runs[0].id)


def test_hiding_a_folder_leaves_web_addresses_whole(open_group, monkeypatch):
    group = open_group(filled=False)
    monkeypatch.setattr(Path, "home", lambda: Path("/root"))
    text = "See /root/a.csv, file:///root/b.csv and https://clay.example/root-causes"
    group.outbox.post(Post(key="paths", to=Place(id="discord:501"), text=text))
    assert group.posts()[0].text == "See …/a.csv, file://…/b.csv and https://clay.example/root-causes"


def test_an_owner_who_cannot_be_reached_is_reported_only_to_the_others(open_group):
    group = open_group(filled=False, chat_owners=f"discord:{OWNER}, discord:{BEN}")
    group.outbox.failed(Post(key="lost", to=Place.of(f"discord:{OWNER}"), text="Hello"), "It timed out")
    told = [post.to.id for post in group.posts(reporting.send_signals_to_chat) if "Cannot post" in post.text]
    assert told == [f"discord:{BEN}"]
