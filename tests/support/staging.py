"""The real planner and searcher with some of their judgement replaced, to stage the runs that a rule exists for."""

from domain.claim import Claim, Evidence
from domain.plan import Question
from domain.task import Extraction, Step


class Staged:
    def __init__(self, context, methods):
        self.context, self.methods = context, methods

    def __getattr__(self, name):
        if name in self.methods:
            return lambda *given: self.methods[name](self.context, *given)
        return getattr(self.context.planner, name)


def staged(**methods):
    """For `Desk.research(stage=...)`. Each method gets the real context first."""
    return lambda context: Staged(context, methods)


def asking(*texts, **depends_on):
    questions = [
        Question(id=f"q{n}", text=text, depends_on=depends_on.get(f"q{n}", [])) for n, text in enumerate(texts, 1)
    ]
    return lambda context, brief, candidates: questions


def keep_searching(context, focus):
    return Step(queries=[f"{focus.question.text} {focus.strategy} {focus.round}"])


def quoting(context, *queries):
    """The best passage for each query, whole."""
    hits = [context.library.search(query, 1)[0] for query in queries]
    evidence = [Evidence.of(context.library.document(hit.source), hit.passage.number, hit.passage.text) for hit in hits]
    return [Claim.quoting(item, relevance=0.4) for item in evidence]


def finding(*queries, answered=True):
    return lambda context, focus, step: Extraction(claims=quoting(context, *queries), answered=answered)
