"""The simulation's sentences, and reading them off a page with patterns that owe nothing to the product's parser."""

import re

VERBS = ("gets to", "climbs to", "heats to")  # a writer's words for the source's "reaches"
FACT = re.compile(rf"Kiln \d+ (?:reaches|likes|{'|'.join(VERBS)}) \d+ degrees")
MARK = r"\[\^\S+?\]"
TAGS = r"(?:[\s>]+\*\([\w,\s>]+\)\*)?+"
CITATION = rf"(?:{MARK})++{TAGS}"
ENDING = rf"(?:{MARK})*+{TAGS}"  # of a writer's sentence, which may have no footnote
DISPUTES = re.compile(r"(?ms)^- \*\*(?:Contested|Possible).*?\^b-\w+(?:\n  [^\n]*)*")
NOT_PROSE = re.compile(rf"{DISPUTES.pattern}|^{MARK}:[^\n]*(?:\n    [^\n]*)*")


def flatten(text):
    return re.sub(r"[\s>]+", " ", re.sub(MARK, "", text))


def facts(text):
    return FACT.findall(flatten(text))


def facts_of(claims):
    return {fact for claim in claims for fact in facts(claim.statement)}


def ground(fact):
    """The source's sentence, of which this may be a writer's wording."""
    return re.sub("|".join(VERBS), "reaches", fact)


def grounds(found):
    return set(map(ground, found))


def spaced(fact):
    """A pattern for the sentence, wherever a footnote stands in it or a formatter has broken its lines."""
    return rf"(?:{MARK})?[\s>]+".join(fact.split()) + r"\."


def prose_of(text):
    return NOT_PROSE.sub("", text.partition("\n---\n")[2])


def find_remarked(prose):
    """By each remark that the user put behind a sentence, the source's sentence that it now stands behind."""
    found = re.findall(rf'({FACT.pattern})\."?(?: \*\([\w, ]+\)\*)?((?: Remark\d+x\.)+)', flatten(prose))
    return {remark: ground(fact) for fact, remarks in found for remark in remarks.split()}


def list_landmarks(prose):
    """The ids of the blocks, and the user's lines below them, in order."""
    return re.findall(r"(?<=\^)b-\w+|Below\d+x", prose)


def list_tables(prose):
    """Each run of lines that start with a bar, as rows of cells."""
    found = re.findall(r"(?m)(?:^[> ]*\|.*\n)+", prose)
    return [[[cell.strip() for cell in line.split("|")[1:-1]] for line in each.splitlines()] for each in found]
