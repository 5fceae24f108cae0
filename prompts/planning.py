"""From a note to a plan."""

from domain.note import Intent
from prompts.prompt import Phrase, Prompt, Reply, Text, at_most


class Observed(Reply):
    subjects: list[Phrase] = at_most(8)
    intent: Intent
    assertions: list[Text] = at_most(4)
    assumptions: list[Text] = at_most(3)
    ambiguities: list[Text] = at_most(3)
    queries: list[Phrase] = at_most(4)


OBSERVE = Prompt(
    "observe",
    "light",
    Observed,
    """
Someone jotted down this note and wants it researched. Notes are hasty: they mix the real question with asides, and
often describe a thing without knowing its name. Work out what the writer needs. Do not answer the note.

- subjects: the things to be researched, spelled exactly as in the note. Leave out those that occur only in asides.
- intent: comparison (choose between named options), procedural (how to do it), evaluative (is it good, true or worth
  it), primer (only when they ask to be taught a field from the start), otherwise exploratory.
- assertions: checkable facts about the world that the writer states or half remembers, copied word for word. They will
  be tested against sources. Wishes, questions and the writer's own circumstances are not assertions.
- assumptions: what the note takes for granted without saying, where being wrong would change the answer.
- ambiguities: names in the note that could mean different things, each with its readings.
- queries: keyword searches of two to eight words for a first look, one for each need, in the terms an expert would use.

An empty list is right when there is nothing to report.
""",
    guided=True,
)


class Interview(Reply):
    questions: list[Text] = at_most(2)


INTERVIEW = Prompt(
    "interview",
    "light",
    Interview,
    """
Before researching this note you may ask its writer up to two short questions. Their time is precious, so ask only what
would change the research and is not settled by the note or the interview so far. In order of worth: what they will do
with the answer; which of two confusable subjects they mean; where a fact that they assert came from; what they already
know; their constraints. Never ask them the research question itself, and never return to something they answered or
said they do not know. Return no questions once you know enough.
""",
    guided=True,
)


class SubQuestion(Reply):
    id: Phrase
    text: Text
    depends_on: list[Phrase] = at_most(3)


class Questions(Reply):
    questions: list[SubQuestion] = at_most(8)


_GOOD_QUESTIONS = """
Each sub-question goes to a search engine alone and may become a heading, so it asks one thing, in under twenty words,
and names its subject instead of saying "it". Use no name, number or address that the data lacks, and build in no
answer. Number the ids q1, q2 and so on. Fill depends_on only when a question cannot be searched until another has been
answered, as when its subject is that answer.
"""

EXPAND = Prompt(
    "expand",
    "strong",
    Questions,
    """
Break this note into the sub-questions whose answers together would satisfy its writer: as few as will do, at most
`limit`. A simple factual note needs one. Cover everything the note really asks, then whatever would test its assertions
and risky assumptions. For a comparison, ask about each option on the criteria that matter to the writer; for a
procedure, about prerequisites, steps and what goes wrong; for an evaluation, about the evidence for and against.
Respect the interview; where the writer did not know, look more widely.

`glimpses` show what a first search found. Borrow their terms where they name what the note only describes, but do not
let them pull you to a subject that the writer did not ask about.
"""
    + _GOOD_QUESTIONS,
    guided=True,
)


class Kept(Reply):
    keep: list[Phrase] = at_most(8)


ECHO = Prompt(
    "echo",
    "light",
    Kept,
    """
Hold these candidate sub-questions against the note. List the ids of those worth researching, the most important first:
the one that the writer most wants answered leads. Drop any that follows an aside or a reminder, that the writer ruled
out, or that another already covers. Keep at least one, and everything that the note really asks.
""",
    guided=True,
)


class Framing(Reply):
    title: Phrase
    direction: Text
    tags: list[Phrase] = at_most(5)
    criteria: list[Text] = at_most(4)


SYNTHESIZE = Prompt(
    "synthesize",
    "strong",
    Framing,
    """
Frame the research plan that the note's writer will be asked to approve.

- title: of the wiki page, as they would look it up in a year. A noun phrase of two to eight words in sentence case,
  naming the subject and stating no conclusion.
- direction: two or three plain sentences on what will be found out, and what is left aside. Findings are measured
  against it to detect drift, so name the subjects.
- tags: two to five topics, lower case with hyphens. Reuse `known_tags` that fit before coining any.
- criteria: what the finished page must tell them, each a short phrase that a quoted source could satisfy.

Nothing has been researched yet: state no facts, and use no name, number or address that the data lacks. Write in the
note's language.
""",
    guided=True,
)


class Revision(Framing):
    tags: list[Phrase] = at_most(20)  # the user may have added more than the model would propose
    criteria: list[Text] = at_most(20)
    intent: Intent
    subjects: list[Phrase] = at_most(12)
    questions: list[SubQuestion] = at_most(30)


REVISE = Prompt(
    "revise",
    "strong",
    Revision,
    """
The user read this research plan and wants it changed as `feedback` says. Return the whole plan with that change made.

Feedback is never approval, however mild or terse: "nothing on cost yet" points at something missing from the plan, so
add it, whereas "leave out cost" removes it. The plan already holds the user's earlier changes, so copy all that the
feedback does not touch word for word, with the same ids. Keep direction, subjects and criteria in step with the
questions. A new question gets an unused id, asks one thing and names its subject. State no facts, and use no name,
number or address that the plan and the feedback lack.
""",
    guided=True,
)

REPLAN = Prompt(
    "replan",
    "strong",
    Questions,
    """
Research on this note left `gaps`. Propose at most three new sub-questions that could close them by another route: the
term that the sources use, a narrower part, a broader category, or a name that turned up in what is `known`. Rephrasing
what was `asked` will find the same nothing. Return none if no route is promising.
"""
    + _GOOD_QUESTIONS,
    guided=True,
)
