import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.errors import InputError
from domain.note import Exchange, Note
from domain.task import Background, Focus
from graphs.tasks.note.concerns import find_definite_question, split_concerns
from graphs.tasks.note.keywords import make_query


def test_a_messy_note_becomes_its_concerns_with_the_documents_for_each(study):
    plan = study.plan(
        "Thinking of a compost heap. Do they attract rats? and how do i stop the smell\n"
        "- renew passport\n[[Garden jobs]] #garden"
    )
    assert [(question.text, question.documents) for question in plan.questions] == [
        ("Thinking of a compost heap. Do they attract rats?", ["Compost heaps.md"]),
        ("and how do i stop the smell", ["Compost heaps.md"]),
    ]
    assert "compost heap" in plan.title.lower()
    assert plan.tags[:2] == ["garden", "compost-heap"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Buy a wormery or keep the heap.", "The house is from 1930."],
        ["- sick of turning the heap every week", "- the bin is too far from the kitchen", "- what if rats get in"],
    ],
)
def test_every_concern_stays_in_the_users_words(study, lines):
    questions = study.plan("\n".join(lines)).questions
    assert [question.text for question in questions] == [line.removeprefix("- ") for line in lines]


def test_more_concerns_than_a_plan_holds_are_joined_and_not_dropped(open_study):
    asked = [f"Does {plant} like frost?" for plant in ("kale", "basil", "mint", "chard", "sage")]
    questions = open_study(max_questions=2).plan(" ".join(asked)).questions
    assert len(questions) == 2 and " ".join(question.text for question in questions) == " ".join(asked)


@pytest.mark.parametrize(
    "note",
    [
        "Will we need bigger pots if we\nmove the roses?",
        "Will we need bigger\npots for the roses?",
        "How do I empty the heap without losing my worms?",
    ],
)
def test_one_question_stays_one(study, note):
    plan = study.plan(note)
    assert [question.text for question in plan.questions] == [" ".join(note.split())]
    assert plan.title == " ".join(note.split())


@pytest.mark.parametrize(
    ("note", "title"),
    [
        ("---\ntitle: My heap\n---\nwhy does it smell", "My heap"),
        ("Please write a detailed report on peat-free compost, including its cost.", "Peat-free compost"),
        ("Marigolds repel aphids.", "On “Marigolds repel aphids”"),
        ("Clay pots crack in frost", "On “Clay pots crack in frost”"),
        ("Frost is coming. and will the clay pots crack? any tips?", "Will the clay pots crack?"),
        (
            "the cracks in our clay pots are getting worse every single year, heard they should be wrapped up before "
            "the winter. any tips?",
            "On “the cracks in our clay pots are getting worse every single year”",
        ),
    ],
)
def test_a_title_is_the_users_own_words_and_asserts_no_belief(study, note, title):
    assert study.plan(note).title == title


def test_notes_that_share_a_source_do_not_share_a_title(study):
    notes = [f"Our compost heap is a mess. We have {trouble} now. What can we do?" for trouble in ("rats", "a smell")]
    first, second = (study.plan(note).title for note in notes)
    assert first != second


def test_an_indirect_question_is_a_concern_and_no_belief(study):
    asked = ["Will clay pots crack?", "Not sure about plastic pots either, the yard is cold."]
    plan = study.plan(" ".join(asked) + "\n- renew passport")
    assert [question.text for question in plan.questions] == asked
    assert not plan.assertions and "passport" not in plan.direction


def test_tags_are_subjects_and_not_filler(study):
    tags = study.plan("mustn't lose this one. the compost heap is a known problem, rats everywhere").tags
    assert "compost-heap" in tags and not {"mustnt", "one", "known"} & set(tags)


@pytest.mark.parametrize("subject", ["C++ C#", "vitamin A", "US IT spending"])
def test_a_web_query_keeps_short_subjects_as_typed(subject):
    assert make_query(f"what about {subject}?") == subject


@pytest.mark.parametrize(
    ("note", "intent"),
    [
        ("clay vs plastic for the new pots? we forget to water", "comparison"),
        ("need a checklist for starting a heap", "procedural"),
        ("is a wormery worth it for us?", "evaluative"),
        ("a primer on soil, please", "primer"),
        ("why does our heap smell or attract flies when we go away for a week in the summer?", "exploratory"),
    ],
)
def test_intent(study, note, intent):
    assert study.task.observe(Note.parse(note)).intent == intent


def test_beliefs_about_the_world_are_assertions_and_ones_own_affairs_are_not(study):
    note = "We have a small yard. Compost heaps never attract rats. Maybe the soil is too wet.\nWhere should it go?"
    seen = study.task.observe(Note.parse(note))
    assert seen.assertions == ["Compost heaps never attract rats."]
    assert seen.assumptions == ["Maybe the soil is too wet."]


def test_a_vault_tag_that_fits_is_reused(study):
    tags = study.plan("why does our compost heap smell?", known_tags=["taxes", "Composting", "cycling"]).tags
    assert "Composting" in tags and not {"taxes", "cycling"} & set(tags)


def test_the_interview_asks_two_things_at_a_time_and_each_once(study):
    note = Note.parse("NPK for our tomatoes")
    background = Background(note=note, observation=study.task.observe(note))
    narrow, asked = study.task.survey(background), []
    while questions := study.task.interview(background):
        assert len(questions) <= 2 and not set(questions) & set(asked)
        asked += questions
        background.interview.append(Exchange(questions=questions, answer="I don't know"))
    assert "NPK" in asked[0]
    assert len(study.task.survey(background)) > len(narrow)


def test_a_long_note_gives_short_queries_that_change_with_the_strategy(open_study):
    task = open_study(sources=["searxng"]).task
    note = Note.parse(
        "How do we keep rats out of the compost? " + " ".join(f"Bed {n} has mulch{n}." for n in range(150))
    )
    plan = open_study().plan(note.text)
    tried = []
    for number, strategy in enumerate(["direct", "reword", "lateral", "negative", "community"], 1):
        focus = Focus(note=note, plan=plan, question=plan.questions[0], tried=tried, round=number, strategy=strategy)
        queries = task.choose_step(focus).queries
        assert queries and not set(queries) & set(tried)
        tried = tried + queries
    assert max(len(query.split()) for query in tried + task.survey(Background(note=note))) <= 14


def test_feedback_in_words_points_to_editing_the_plan(study):
    with pytest.raises(InputError, match="--plan"):
        study.task.revise(study.plan("compost"), "nothing on rats")


@pytest.mark.parametrize(
    ("note", "is_single"),
    [
        ("Who was the father of Albert I of Belgium?", True),
        ('Who wrote "We Are the Champions"?', True),
        ("how do I keep rats out?", False),
        ("What is peat? Why is it being banned in gardens?", False),
        ("compost heaps in winter", False),
    ],
)
def test_a_definite_question_is_told_from_a_situation(note, is_single):
    assert bool(find_definite_question(Note.parse(note))) == is_single


def test_a_wrapped_line_is_one_clause_and_a_list_is_several():
    note = "Our neighbours have complained about the smell from the heap at the\nend of the garden.\n- rats\n- flies"
    assert [text[-7:] for text in split_concerns(Note.parse(note))] == ["garden.", "rats", "flies"]


@pytest.mark.parametrize(
    "note", ["🌱", "?", "#garden", "[[Compost]]", "https://example.invalid/a", "```\nx\n```", "why"]
)
def test_a_note_with_hardly_any_words_still_gets_a_plan(study, note):
    assert study.plan(note).questions


def test_any_text_gets_a_plan_and_a_page(open_study):
    pieces = st.sampled_from(
        [*"?.,:()\n\"'-#", " ", "why ", "rats ", "vs ", "or ", "I ", "苔", "[[", "]]", "please ", "Clay "]
    )
    study = open_study()

    @settings(max_examples=25)
    @given(st.lists(pieces, max_size=14).map("".join))
    def research(text):
        assert study.page(text + "a").title

    research()
