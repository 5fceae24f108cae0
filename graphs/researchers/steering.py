"""What the user says to a run while it researches: a topic to add, or that it is enough."""

from collections.abc import Iterable
from itertools import count

from domain.plan import Question
from graphs.context import RunContext
from graphs.state import Brief


def apply_steering(brief: Brief, run: RunContext) -> tuple[Brief, list[str]]:
    """Return the brief with the user's new wishes in it, and the topics that they added."""
    said = run.journal.steering()
    fresh = said[brief.steering_seen :]
    topics = [wish.topic for wish in fresh if wish.topic]
    stopped = "you said that it was enough" if any(wish.enough for wish in fresh) else brief.stopped
    return add_topics(brief, run, topics).model_copy(update={"steering_seen": len(said), "stopped": stopped}), topics


def add_topics(brief: Brief, run: RunContext, topics: Iterable[str]) -> Brief:
    """Return the brief with a question in its plan for each new topic, and show that plan to the user."""
    questions = list(brief.plan.questions)
    for text in topics:
        taken = {question.id for question in questions}
        name = next(name for number in count(1) if (name := f"t{number}") not in taken)
        if text.strip() and len(questions) < 100 and all(text != question.text for question in questions):
            questions.append(Question(id=name, text=text[:2000], added=True))
    if questions == brief.plan.questions:
        return brief
    run.journal.show(plan=(plan := brief.plan.model_copy(update={"questions": questions})))
    return brief.model_copy(update={"proposal": plan})
