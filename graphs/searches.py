"""What a plan's approval says about the words that will go to search providers."""

from domain.text import terms
from graphs.context import RunContext
from graphs.state import State
from graphs.tasks.note.concerns import find_aside_words, flatten_note
from graphs.tasks.note.queries import drop_words
from tools.retrieval import Scorer
from tools.web.strategy import list_providers


def describe_searches(state: State, run: RunContext) -> str:
    """Return which words may go to which providers, or nothing if the plan names none."""
    plan, note = state.plan, state.parsed_note
    if not (providers := ", ".join(list_providers(plan.sources, run.settings))):
        return ""
    if state.kind == "factcheck":
        return f"Queries to {providers} may hold any word of the document."
    if (researcher := state.researcher_given(run.settings.model)) != "encoders":
        writer = "Your assistant" if researcher == "agent" else "The model"
        return f"{writer} writes the queries for {providers}, and may use any word of your note or of what it reads."
    asides = find_aside_words(note, Scorer.for_note(note.prose, run.encoders, run.settings, run.journal), plan)
    texts = [note.title, flatten_note(note), plan.title, *plan.subjects, *(each.text for each in plan.questions)]
    words = " ".join(drop_words(terms(" ".join([*texts, *(turn.answer for turn in state.exchanges)])), asides))
    return (
        f"Queries to {providers} may hold these words of yours, and names from the passages that are found: {words}. "
        "To keep a word back, abort and put it in a %%comment%%."
    )
