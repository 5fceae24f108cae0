"""Short queries for a search provider."""

from collections.abc import Iterable

from domain.analyst import Brief, Focus, Strategy
from domain.source import unnumbered
from domain.text import stems, terms
from graphs.analysts.encoder.clauses import clauses, gist, single_question
from graphs.analysts.encoder.hops import Trail
from graphs.analysts.encoder.phrases import content, distinct, is_vague, keywords, names

_SURVEY, _BRIDGE_QUERIES = 3, 5
_WORDS = 14  # of the longest query
_HANDICAPS = (0, 1.5, 2.5)  # the second passage's first name comes after two of the best one's
_ANGLES: dict[Strategy, tuple[str, str]] = {
    "lateral": ("overview", "alternatives"),
    "negative": ("problems", "limitations"),
    "community": ("forum", "experience"),
}


def untried(queries: Iterable[str], tried: Iterable[str] = ()) -> list[str]:
    seen = {frozenset(), *map(stems, tried)}
    return list({own: query for query in queries if (own := stems(query)) not in seen}.values())


def plainly(question: str) -> str:
    """A short question keeps all its telling words: "first" and "last" matter there."""
    telling = [token.strip("?,") for token in question.split() if terms(token)]
    return " ".join(telling) if 1 < len(telling) <= _WORDS else keywords(question, _WORDS)


def survey(brief: Brief, title: str) -> list[str]:
    """When the user could not answer the interview, the search is wider."""
    if question := single_question(brief.note):
        return untried([plainly(question), *distinct(names(question))[:2]]) or [plainly(question)]
    subject = keywords(title, 5)
    asked = [clause.tidy for clause in clauses(brief.note) if clause.asks and not is_vague(clause.text)]
    queries = untried([subject, keywords(gist(brief.note)), *(keywords(f"{subject}, {text}") for text in asked)])
    told = [keywords(f"{subject}, {turn.answer}") for turn in brief.interview if content(turn.answer)]
    wider = [f"{subject} overview"] * (len(told) < len(brief.interview))
    return untried([*queries[:_SURVEY], *told, *wider]) or [subject]


def for_question(focus: Focus) -> list[str]:
    """A clause such as "does it need a restart?" is searched with the page's subject."""
    subject, own = keywords(focus.plan.title, 4), keywords(focus.question.text, 8)
    named = " ".join(focus.plan.subjects[:2])
    if focus.strategy in _ANGLES:
        return [f"{keywords(f'{subject}, {own}', 6)} {angle}" for angle in _ANGLES[focus.strategy]]
    if focus.strategy == "reword" or focus.tried:
        titles = distinct(unnumbered(claim.evidence[0].title) for claim in focus.findings)
        return [keywords(f"{theirs}, {own}") for theirs in titles[:2]] + [own, subject, f"{keywords(own, 3)} explained"]
    return [keywords(f"{subject}, {own}", 12), keywords(f"{named}, {own}", 8), own][: 2 + (len(content(own)) > 3)]


def ahead(focus: Focus) -> list[str]:
    """In a run's first round: the opening queries of the other sub-questions that wait for no answer."""
    first, *others = focus.plan.questions
    if focus.question != first or focus.round > 1 or single_question(focus.note):
        return []
    later = (focus.model_copy(update={"question": other}) for other in others if not other.depends_on)
    return untried(query for each in later for query in for_question(each))


def onward(trail: Trail) -> list[str]:
    """The names that the best passages bring in, each with what is still unanswered."""
    if trail.is_settled():
        return []
    routes = [
        (handicap + order, " ".join([name, *content(trail.unanswered(lead))[:4]]))
        for handicap, lead in zip(_HANDICAPS, trail.leads, strict=False)
        for order, name in enumerate(trail.new_names(lead))
    ]
    return [query for _, query in sorted(routes)[:_BRIDGE_QUERIES]]
