from tests.support.staging import staged

NOTE = "Do heat pumps still work below freezing?"


def test_nothing_is_written_before_approval_and_abort_ends_the_run(desk):
    run = desk.research(NOTE, auto_approve=False)
    assert (run.pause["kind"], run.pause["actions"]) == ("plan", ["approve", "modify", "abort"])
    assert run.answer("abort").outcome == "aborted"
    assert not list(desk.vault.rglob("*.md"))


def test_each_change_holds_and_none_is_an_approval(desk):
    run = desk.research(NOTE, auto_approve=False)
    run.answer("modify", plan={"title": "Frost", "tags": ["wood ash", "#Wood-Ash"]})
    run.answer("modify", plan={"questions": ["How is frost cleared from the outdoor coil?"]})
    assert run.pause["kind"] == "plan"
    assert (run.shown["plan"]["title"], run.shown["plan"]["tags"]) == ("Frost", ["wood-ash"])
    run.answer("approve")
    assert run.state["page"].endswith("/Frost.md")
    assert "reversing the cycle" in run.markdown


def test_a_change_that_cannot_be_followed_says_why_and_keeps_the_plan(desk):
    run = desk.research(NOTE, auto_approve=False)
    plan = run.shown["plan"]
    run.answer("modify", plan={"questions": [{"id": "a", "text": "A?", "depends_on": ["a"]}]})
    assert "cycle" in run.pause["message"]
    assert run.answer("modify", feedback="nothing on cost yet").pause["kind"] == "plan"
    assert run.shown["plan"] == plan


def test_an_action_that_is_not_offered_asks_again(desk):
    run = desk.research(NOTE, auto_approve=False).answer("publish")
    assert run.pause["kind"] == "plan"
    assert run.answer("approve").outcome == "created"


def test_the_interview_asks_two_at_a_time_until_it_knows(desk):
    def interview(context, brief):
        return [] if len(brief.interview) == 2 else ["Why?", "For whom?", "When?"]

    run = desk.research(NOTE, staged(interview=interview), interview=True, auto_approve=False)
    assert run.pause["details"] == {"questions": ["Why?", "For whom?"]}
    assert run.answer("answer", feedback="A cold house").pause["kind"] == "interview"
    assert run.answer("answer", feedback="I don't know").pause["kind"] == "plan"
    assert [turn["answer"] for turn in run.state["exchanges"]] == ["A cold house", "I don't know"]


def test_the_interview_can_be_skipped(desk):
    run = desk.research(NOTE, interview=True)
    assert run.pause["kind"] == "interview"
    assert run.answer("skip").outcome == "created"
