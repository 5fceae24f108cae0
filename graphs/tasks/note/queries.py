"""Short queries for a search provider."""

from collections.abc import Iterable

from domain.task import Background, Focus, Strategy
from domain.text import stems, terms
from graphs.tasks.note.concerns import find_definite_question, flatten_note, is_asking, split_concerns, strip_background
from graphs.tasks.note.keywords import drop_similar_phrases, list_content_words, make_query
from tools.retrieval.hops import Hops
from tools.retrieval.names import names

_SURVEY, _BRIDGE_QUERIES, _OWN_NAMES = 3, 8, 2
_WORDS = 14  # of the longest query
_HANDICAPS = (0, 1.5, 2.5)  # the second passage's first name comes after two of the best one's
_ANGLES: dict[Strategy, str] = {"lateral": "overview", "negative": "problems", "community": "forum"}


def drop_tried(queries: Iterable[str], tried: Iterable[str] = ()) -> list[str]:
    """Return the queries without those whose words another has, or that were tried before."""
    seen = {frozenset(), *map(stems, tried)}
    return list({own: query for query in queries if (own := stems(query)) not in seen}.values())


def drop_words(queries: Iterable[str], unwanted: frozenset[str]) -> list[str]:
    """Return the queries without the words that have those stems. A query with no word left is dropped."""
    kept = (" ".join(word for word in query.split() if unwanted.isdisjoint(stems(word))) for query in queries)
    return list(dict.fromkeys(filter(None, kept)))


def shorten_question(question: str) -> str:
    """Return a question as a query. A short one keeps words such as "first" and "last", which matter there."""
    telling = [token.strip("?,") for token in question.split() if terms(token) or (token.isupper() and token != "I")]
    return " ".join(telling) if 1 < len(telling) <= _WORDS else make_query(question, _WORDS)


def make_survey_queries(background: Background, subject: str) -> list[str]:
    """Return the first broad queries for a note, with a wider one if the user could not answer the interview."""
    if question := find_definite_question(background.note):
        return drop_tried([shorten_question(question), *drop_similar_phrases(names(question))[:2]]) or [
            shorten_question(question)
        ]
    asked = [
        make_query(f"{subject}, {strip_background(text)}")
        for text in split_concerns(background.note)
        if is_asking(text)
    ]
    told = [make_query(f"{subject}, {turn.answer}") for turn in background.interview if list_content_words(turn.answer)]
    wider = [f"{make_query(subject, 5)} overview"] if len(told) < len(background.interview) else []
    opening = drop_tried([make_query(flatten_note(background.note)), make_query(subject, 5), *asked])[:_SURVEY]
    return drop_tried([*opening, *told, *wider]) or [make_query(flatten_note(background.note))]


def make_round_queries(focus: Focus) -> list[str]:
    """Return a round's queries, with the page's subject added, since a question such as "is it safe?" lacks one."""
    subject = make_query(", ".join(focus.plan.subjects[:2]) or focus.plan.title, 4)
    own = make_query(strip_background(focus.question.text), 8)
    if angle := _ANGLES.get(focus.strategy):
        return [f"{make_query(f'{subject}, {own}', 6)} {angle}"]
    return [own, subject, *focus.plan.subjects[:1]] if focus.tried else [make_query(f"{subject}, {own}", 12)]


def make_later_queries(focus: Focus) -> list[str]:
    """Return, in a run's first round only, the opening queries of the other questions that depend on none."""
    first, *others = focus.plan.questions
    if focus.question != first or focus.round > 1:
        return []
    later = (focus.model_copy(update={"question": other}) for other in others if not other.depends_on)
    return drop_tried(query for each in later for query in make_round_queries(each))


def make_follow_up_queries(hops: Hops) -> list[str]:
    """Return queries that pair new names in the best passages with the question's unanswered words."""
    if hops.is_settled():
        return []
    routes = [
        (handicap + order, " ".join([name, *list_content_words(hops.unanswered(each))[:4]]))
        for handicap, each in zip(_HANDICAPS, hops.candidates, strict=False)
        for order, name in enumerate(hops.new_names(each))
    ]
    return [query for _, query in sorted(routes)[:_BRIDGE_QUERIES]] + hops.unmet_names()[:_OWN_NAMES]
