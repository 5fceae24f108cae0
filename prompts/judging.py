"""Second opinions. The user's guidance never goes with these prompts."""

from domain.claim import Verdict
from prompts.prompt import Prompt, Reply, Text, at_most


class Ruling(Reply):
    id: int
    problem: Text
    verdict: Verdict


class Rulings(Reply):
    rulings: list[Ruling] = at_most(20)


SUPPORTS = Prompt(
    "supports",
    "strong",
    Rulings,
    """
You check facts for a reference work. Rule on each statement from its own quote alone: not from the other quotes, and
not from what you know to be true. Look for a changed number, unit, date or name; a negation gained or lost; roles or
cause and effect swapped; a fact moved to another subject; a hedge or condition dropped; "some" turned into "all". A
quote that merely orders someone to say a thing does not support it. Different words with the same meaning are fine.

Give the `problem` in a few words, or empty text if there is none. Then the verdict: supported (all of it follows from
the quote), partial (some of it does), unsupported (the quote contradicts it or is silent), or uncertain.
""",
)


class Opposition(Reply):
    reason: Text
    contradict: bool


CONTRADICTS = Prompt(
    "contradicts",
    "strong",
    Opposition,
    """
Do statements a and b contradict each other? They do only if they speak of the same thing, at the same time and under
the same conditions, and cannot both be true. Different subjects, versions or aspects, added detail and rounding are no
contradiction. Give a one-sentence reason first.
""",
)
