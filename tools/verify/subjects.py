"""Whether two sentences are about the same thing. Without this check, half of all harmless pairs look contradictory."""

from domain.text import stems
from tools.verify.analysis import Sentence, closeness
from tools.verify.names import fold

ALIKE = 0.6  # share of their words that two sentences need in common when no name ties them
_NAME_ENDINGS = frozenset({"university", "company", "corporation", "inc", "ltd", "jr"})
_KINDS_OF_DOCUMENT = "article doc document faq guide handbook log manual memo new notes old report review source study"


def has_same_subject(a: Sentence, b: Sentence) -> bool:
    if any(b.instances.get(noun, number) != number for noun, number in a.instances.items()):
        return False
    return not _are_different_entries(a, b) and (_share_subject(a, b) or _reports(a, b) or _reports(b, a))


def _share_subject(a: Sentence, b: Sentence) -> bool:
    if " than " in a.text and " than " in b.text and not (a.numbers or b.numbers):
        # Comparisons must be of the same two things; the other way round, also in the same words.
        return a.speaks_of(b) and b.speaks_of(a) and (bool(a.topic & b.topic) or a.words == b.words)
    if a.subject and b.subject:
        return _has_same_name(a, b)
    if a.subject or b.subject:
        return _refers_to(b, a) if a.subject else _refers_to(a, b)
    if not _are_alike(a, b):
        return False
    if a.points_back or b.points_back:
        return _find_title_subject(a) == _find_title_subject(b)
    return _are_nested(a.topic, b.topic) and not (
        (a.leans_on_label or b.leans_on_label) and _have_different_titles(a, b)
    )


def _are_alike(a: Sentence, b: Sentence) -> bool:
    return 2 * len(a.context & b.context) >= ALIKE * (len(a.context) + len(b.context))


def _reports(outer: Sentence, inner: Sentence) -> bool:
    """Return whether `outer` reports `inner`, as "The trial disproved the claim that X is safe" reports "X is safe"."""
    if inner.leans_on_label or len(inner.words) < 3 or inner.topic <= outer.topic:
        return False
    if inner.words <= outer.words and not outer.subject:
        return True
    clause = Sentence(outer.text.partition(" that ")[2])
    return closeness(clause, inner) >= ALIKE and not clause.leans_on_label and _share_subject(clause, inner)


def _has_same_name(a: Sentence, b: Sentence) -> bool:
    """Return whether the two subjects are one name. Yale is Yale University, but Paris is not Paris Hilton."""
    ours, theirs = (name[:-1] if name[1:] and name[-1] in _NAME_ENDINGS else name for name in (a.subject, b.subject))
    return ours[-1] == theirs[-1] and _are_nested(frozenset(ours), frozenset(theirs))


def _are_nested(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _find_title_subject(statement: Sentence) -> frozenset[str]:
    """Return the stems of what the statement's source title names. A title like "Report 2" names nothing."""
    named = stems(fold(statement.title)) - stems(_KINDS_OF_DOCUMENT)
    return named if any(sum(map(str.isalpha, word)) > 1 for word in named) else frozenset()


def _refers_to(unnamed: Sentence, named: Sentence) -> bool:
    """Return whether "it" or "the film" can be the named subject: its label must say so, if that names anything."""
    name = stems(" ".join(named.subject))
    if name <= unnamed.topic:
        return _are_alike(unnamed, named)
    if not unnamed.points_back and unnamed.opening.partition(" of ")[2][:1].isupper():
        return False  # "the second season of Fargo" names its own subject
    about = _find_title_subject(unnamed) - stems(unnamed.title.partition(" (")[2])
    is_title = name <= about and 2 * len(name) > len(about)
    return unnamed.leans_on_label and (not about or is_title or name == stems(fold(unnamed.heading)))


def _have_different_titles(a: Sentence, b: Sentence) -> bool:
    """Return whether their titles make two things of "the airport", as North Airport and South Airport do."""
    ours, theirs = _find_title_subject(a), _find_title_subject(b)
    if not (ours - theirs and theirs - ours):
        return False
    return _name_different_things(a, b) or bool(a.topic & ours & theirs) or len(a.words ^ b.words) > 2


def _name_different_things(a: Sentence, b: Sentence) -> bool:
    return bool(a.label_names - b.label_names and b.label_names - a.label_names)


def _are_different_entries(a: Sentence, b: Sentence) -> bool:
    """Return whether the statements are from different entries, such as two sections of a manual or two namesakes."""
    if a.title == b.title:
        about_title = a.topic == b.topic == stems(a.title)
        return bool(a.heading and b.heading) and a.heading != b.heading and not (about_title and not a.identifiers)
    namesakes = a.title.partition(" (")[0] == b.title.partition(" (")[0]
    name = stems(" ".join(a.subject or b.subject))
    namesakes |= bool(name & stems(a.title) & stems(b.title)) and _name_different_things(a, b)
    return namesakes or bool(a.identifiers and b.identifiers and a.identifiers != b.identifiers)
