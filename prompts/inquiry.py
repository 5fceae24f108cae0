"""Proposing hypotheses from what the vault holds."""

from prompts.prompt import Prompt, Reply, Text, at_most


class Hypothesis(Reply):
    statement: Text
    falsified_if: Text
    builds_on: int


class Hypotheses(Reply):
    hypotheses: list[Hypothesis] = at_most(5)


HYPOTHESES = Prompt(
    "hypotheses",
    "strong",
    Hypotheses,
    """
Propose up to five hypotheses about the topic that would be worth testing, given the numbered findings, open questions
and conflicts. Each is one plain declarative sentence that goes beyond what is already found and could turn out false.
Prefer those that would settle an open question or explain a conflict. In `falsified_if`, state as a fact the
observation that would refute it. In `builds_on`, give the id that it chiefly comes from. Use no number, name or
address that the data lacks.
""",
    guided=True,
)
