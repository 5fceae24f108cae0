"""Short queries for a search provider."""

from collections.abc import Iterable

from domain.task import Background, Focus, Strategy
from domain.text import stems, terms
from graphs.tasks.note.concerns import asks, concerns, definite_question, gist, point
from graphs.tasks.note.keywords import content, distinct, keywords
from tools.retrieval.hops import Hops
from tools.retrieval.names import names

_SURVEY, _BRIDGE_QUERIES, _OWN_NAMES = 3, 8, 2
_WORDS = 14  # of the longest query
_HANDICAPS = (0, 1.5, 2.5)  # the second passage's first name comes after two of the best one's
_ANGLES: dict[Strategy, str] = {"lateral": "overview", "negative": "problems", "community": "forum"}


def untried(queries: Iterable[str], tried: Iterable[str] = ()) -> list[str]:
    seen = {frozenset(), *map(stems, tried)}
    return list({own: query for query in queries if (own := stems(query)) not in seen}.values())


def drop_words(queries: Iterable[str], unwanted: frozenset[str]) -> list[str]:
    """Return the queries without the words that have those stems. A query with no word left is dropped."""
    kept = (" ".join(word for word in query.split() if unwanted.isdisjoint(stems(word))) for query in queries)
    return list(dict.fromkeys(filter(None, kept)))


def plainly(question: str) -> str:
    """A short question keeps all its telling words: "first" and "last" matter there."""
    telling = [token.strip("?,") for token in question.split() if terms(token) or (token.isupper() and token != "I")]
    return " ".join(telling) if 1 < len(telling) <= _WORDS else keywords(question, _WORDS)


def survey(background: Background, subject: str) -> list[str]:
    """When the user could not answer the interview, the search is wider."""
    if question := definite_question(background.note):
        return untried([plainly(question), *distinct(names(question))[:2]]) or [plainly(question)]
    asked = [keywords(f"{subject}, {point(text)}") for text in concerns(background.note) if asks(text)]
    told = [keywords(f"{subject}, {turn.answer}") for turn in background.interview if content(turn.answer)]
    wider = [f"{keywords(subject, 5)} overview"] * (len(told) < len(background.interview))
    opening = untried([keywords(gist(background.note)), keywords(subject, 5), *asked])[:_SURVEY]
    return untried([*opening, *told, *wider]) or [keywords(gist(background.note))]


def for_question(focus: Focus) -> list[str]:
    """A concern such as "does it need a restart?" is searched with the page's subject."""
    subject = keywords(", ".join(focus.plan.subjects[:2]) or focus.plan.title, 4)
    own = keywords(point(focus.question.text), 8)
    if angle := _ANGLES.get(focus.strategy):
        return [f"{keywords(f'{subject}, {own}', 6)} {angle}"]
    return [own, subject, *focus.plan.subjects[:1]] if focus.tried else [keywords(f"{subject}, {own}", 12)]


def ahead(focus: Focus) -> list[str]:
    """In a run's first round: the opening queries of the other sub-questions that wait for no answer."""
    first, *others = focus.plan.questions
    if focus.question != first or focus.round > 1:
        return []
    later = (focus.model_copy(update={"question": other}) for other in others if not other.depends_on)
    return untried(query for each in later for query in for_question(each))


def onward(hops: Hops) -> list[str]:
    """The names that the best passages bring in, each with what is still unanswered; then the question's own."""
    if hops.is_settled():
        return []
    routes = [
        (handicap + order, " ".join([name, *content(hops.unanswered(each))[:4]]))
        for handicap, each in zip(_HANDICAPS, hops.candidates, strict=False)
        for order, name in enumerate(hops.new_names(each))
    ]
    return [query for _, query in sorted(routes)[:_BRIDGE_QUERIES]] + hops.unmet_names()[:_OWN_NAMES]
