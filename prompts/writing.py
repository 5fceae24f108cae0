"""From findings to prose."""

from typing import Literal

from domain.note import Intent
from prompts.prompt import Phrase, Prompt, Reply, Text, at_most


class Statement(Reply):
    cites: list[int] = at_most(4)
    text: Text
    inferred: bool


class Passage(Reply):
    kind: Literal["paragraph", "steps", "verbatim"]
    sentences: list[Statement] = at_most(8)


class TableRow(Reply):
    label: Phrase
    cells: list[Statement | None] = at_most(5)


class Table(Reply):
    columns: list[Phrase] = at_most(5)
    rows: list[TableRow] = at_most(8)


class Part(Reply):
    heading: Phrase
    table: Table | None
    blocks: list[Passage] = at_most(5)


class Article(Reply):
    summary: list[Statement] = at_most(3)
    sections: list[Part] = at_most(7)


WRITE = Prompt(
    "write",
    "strong",
    Article,
    """
Write the wiki page that answers this note, from the numbered findings alone, in the note's language. Its reader is
sharp and busy, and should prefer it to ten search results.

Open with a `summary` of one to three sentences that gives the answer itself. Arrange the rest by `shape`, in sections
with short, neutral topic headings. Write connected paragraphs that move from the main point to its reasons and limits,
not a tour of the sources. Say each thing once, the summary included. Skip findings that do not help and sections with
no evidence: a short answer makes a short page. Where findings disagree, give both. No introductions, filler, Markdown,
addresses or citation marks. If `written` lists headings, you are continuing that page: leave the summary empty.

Each sentence is checked alone against the findings that it `cites`, and replaced by the bare quote if it fails. So:
- Make one point in it, name its subject, and cite the one finding that states it; two only if it needs both.
- Keep numbers, units, names, negations and hedges as the finding has them. Add nothing from your own knowledge.
- A conclusion or recommendation of yours is `inferred`: it cites its premises and adds no number or name. Use few.

A `steps` block is a numbered procedure. A `verbatim` block prints the cited findings as they are, with empty text: use
it for code, lists and wording that matters. Use a `table` only to set several subjects (rows) against the same criteria
(columns, not counting the labels); a cell is a very short sentence naming its row's subject, or null with no evidence.
""",
    guided=True,
)

SHAPES: dict[Intent, str] = {
    "comparison": "A table of the options by criteria; then which is better on each criterion; then the trade-offs.",
    "procedural": "Prerequisites; then the steps in order; then decision points and what can go wrong.",
    "exploratory": "The landscape first; then its kinds or parts, and how they relate.",
    "evaluative": "The criteria; the evidence for and against; then an inferred recommendation with its caveats.",
    "primer": "Principles, deep dive, evolution, practice, application; each opens with a one-line definition.",
}


class Rewording(Reply):
    id: int
    text: Text


class Rewordings(Reply):
    statements: list[Rewording] = at_most(30)


REWORD = Prompt(
    "reword",
    "strong",
    Rewordings,
    """
Each of these statements failed a check against its quotes, for the `problem` given. Rewrite each as one plain sentence
that its quotes fully support. Stay close to their words, name the subject, keep their numbers, names, negations and
hedges exactly, and drop whatever they do not say. This is the only retry. Give empty text when no faithful sentence
would make the point, and the quote will be printed instead.
""",
)
