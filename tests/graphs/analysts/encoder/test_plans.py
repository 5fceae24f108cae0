import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.analyst import Brief, Focus
from domain.errors import InputError
from domain.note import Exchange, Note
from graphs.analysts.encoder.clauses import clauses, single_question
from graphs.analysts.encoder.languages import is_foreign


def test_a_messy_note_becomes_its_real_questions(study):
    plan = study.plan(
        "The shed is full again, thinking of a compost heap. Do they attract rats? and how do i stop the smell\n"
        "- unrelated: renew passport\n[[Garden jobs]] #garden"
    )
    assert plan.title == "Compost heap"
    assert [question.text for question in plan.questions] == [
        "Do compost heaps attract rats?",
        "How do I stop the smell?",
    ]
    assert plan.tags[:2] == ["garden", "compost-heap"]
    assert "passport" not in plan.model_dump_json()


@pytest.mark.parametrize(
    ("note", "title"),
    [
        ("---\ntitle: My heap\n---\nwhy does it smell", "My heap"),
        ("What is the best soil for ferns?", "Best soil for ferns"),
        ("keep getting blackfly on the beans. what can we spray?", "Blackfly on the beans"),
        ("How deep must a pond be?", "How deep must a pond be"),
        ("Please write a detailed report on peat-free compost, including its cost.", "Peat-free compost"),
        ("is it worth keeping bees in town? we have a flat roof", "Keeping bees in town"),
        ("请为我调研苔藓的养护方法，包括光照和浇水。", "苔藓的养护方法"),
    ],
)
def test_titles(study, note, title):
    assert study.plan(note).title == title


@pytest.mark.parametrize(
    ("note", "intent"),
    [
        ("clay or plastic for the new pots? we forget to water", "comparison"),
        ("need a checklist for starting a heap", "procedural"),
        ("is a wormery worth it for us?", "evaluative"),
        ("a primer on soil, please", "primer"),
        ("why does our heap smell or attract flies when we go away for a week in the summer?", "exploratory"),
    ],
)
def test_intent(study, note, intent):
    assert study.analyst.observe(Note.parse(note)).intent == intent


def test_beliefs_about_the_world_are_assertions_and_ones_own_affairs_are_not(study):
    note = "We have a small yard. Compost heaps never attract rats. Maybe the soil is too wet. Where should it go?"
    seen = study.analyst.observe(Note.parse(note))
    assert seen.assertions == ["Compost heaps never attract rats."]
    assert seen.assumptions == ["Maybe the soil is too wet"]


def test_a_question_that_names_nothing_joins_the_subject(study):
    plan = study.plan("Our compost heap smells of ammonia. What's the recommended fix?")
    assert [question.text for question in plan.questions] == [
        "Compost heap smells of ammonia: what's the recommended fix?"
    ]


def test_a_vault_tag_that_fits_is_reused(study):
    tags = study.plan("why does our compost heap smell?", known_tags=["taxes", "Composting", "cycling"]).tags
    assert "Composting" in tags and not {"taxes", "cycling"} & set(tags)


def test_the_interview_asks_two_things_at_a_time_and_each_once(study):
    note = Note.parse("NPK for our tomatoes")
    brief = Brief(note=note, observation=study.analyst.observe(note))
    narrow, asked = study.analyst.survey(brief), []
    while questions := study.analyst.interview(brief):
        assert len(questions) <= 2 and not set(questions) & set(asked)
        asked += questions
        brief.interview.append(Exchange(questions=questions, answer="I don't know"))
    assert "NPK" in asked[0]
    assert len(study.analyst.survey(brief)) > len(narrow)


def test_a_long_note_gives_short_queries_that_change_with_the_strategy(open_study):
    analyst = open_study(sources=["searxng"]).analyst
    note = Note.parse(
        "How do we keep rats out of the compost? " + " ".join(f"Bed {n} has mulch{n}." for n in range(150))
    )
    plan = open_study().plan(note.text)
    tried = []
    for number, strategy in enumerate(["direct", "reword", "lateral", "negative", "community"], 1):
        focus = Focus(note=note, plan=plan, question=plan.questions[0], tried=tried, round=number, strategy=strategy)
        queries = analyst.next_step(focus).queries
        assert queries and not set(queries) & set(tried)
        tried = tried + queries
    assert max(len(query.split()) for query in tried + analyst.survey(Brief(note=note))) <= 14


def test_feedback_in_words_points_to_editing_the_plan(study):
    with pytest.raises(InputError, match="--plan"):
        study.analyst.revise(study.plan("compost"), "nothing on rats")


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
    assert bool(single_question(Note.parse(note))) == is_single


def test_a_wrapped_line_is_one_clause_and_a_list_is_several():
    note = "Our neighbours have complained about the smell from the heap at the\nend of the garden.\n- rats\n- flies"
    assert [clause.tidy[-10:] for clause in clauses(Note.parse(note))] == ["the garden", "Rats", "Flies"]


def test_other_languages_are_noticed():
    assert is_foreign("Warum riecht der Kompost und wie kann ich das ändern?")
    assert is_foreign("Почему пахнет компост?")
    assert not is_foreign("Who directed Les Misérables in Los Angeles?")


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
