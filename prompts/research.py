"""One round: what to look for, and what to keep."""

from typing import Literal

from prompts.prompt import Phrase, Prompt, Reply, Text, at_most


class Action(Reply):
    reason: Text
    tool: Literal["search", "recall", "stop"]
    queries: list[Phrase] = at_most(3)


NEXT_STEP = Prompt(
    "next_step",
    "light",
    Action,
    """
Choose the next move on this research question. In `reason`, say in one sentence what is still missing from what is
`known`. Then `search` the sources, `recall` from the user's earlier research, or `stop` if nothing is missing or left
to try. Give one to three keyword queries of under ten words, unlike those `tried`, using the names and terms that the
known quotes have revealed. Follow the `approach`.
""",
)

APPROACHES = {
    "direct": "Ask for the missing fact directly.",
    "reword": "The same results keep coming back: change at least half of the words.",
    "lateral": "Come at it from the side: a broader category, a neighbouring concept, or another field's term.",
    "negative": "Look for failures, limits, criticism and evidence to the contrary.",
    "community": "Use the words of someone asking about this on a forum.",
}
PHASES = {
    "survey": "Favour official overviews.",
    "extract": "Favour papers and data.",
    "diversify": "Favour practitioners' experience.",
    "verify": "Favour the primary source.",
}


class Pick(Reply):
    first: int
    last: int


class Picks(Reply):
    picks: list[Pick] = at_most(6)
    answered: bool


EXTRACT = Prompt(
    "extract",
    "light",
    Picks,
    """
Pick the quotes that answer the question, best first. Sentences are numbered; a pick is a run from `first` to `last`
within one passage, usually one to three sentences. It will be read alone, so include what "it" or "this" refers to, and
any condition or exception that limits it. Take direct answers, facts that lead to one, and evidence that disagrees.
Skip what merely shares words with the question, concerns a namesake, or is already `known`. No picks is better than
weak ones. `answered` is true when the known and picked quotes together settle the question.
""",
)
