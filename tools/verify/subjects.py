"""Whether two sentences are about the same thing. Without this gate, half of all harmless pairs look contradictory."""

from domain.text import stems
from tools.verify.names import fold
from tools.verify.statements import Statement

_NAME_ENDINGS = frozenset({"university", "company", "corporation", "inc", "ltd", "jr"})
_KINDS_OF_DOCUMENT = stems(
    "article document faq guide handbook log manual memo new notes old report review source study"
)


def same_subject(a: Statement, b: Statement) -> bool:
    if any(b.instances.get(noun, number) != number for noun, number in a.instances.items()):
        return False
    if a.subject and b.subject:
        return _same_name(a, b) and not _different_entries(a, b)
    if a.subject or b.subject:
        named, other = (a, b) if a.subject else (b, a)
        return _refers_to(other, named) and not _different_entries(a, b)
    if a.leans_on_label or b.leans_on_label:
        return _same_topic(a, b) and (a.points_back or b.points_back or _nested(a.topic, b.topic))
    return _nested(a.topic, b.topic) and not _different_entries(a, b)


def mentions_subject(a: Statement, b: Statement) -> bool:
    """A looser test: one names what the other is about, and they do not each introduce a thing of their own."""
    if (a.introduces and b.introduces) or a.label or b.label:
        return False
    return any(one.subject and other.names.issuperset(one.subject) for one, other in ((a, b), (b, a)))


def introduce_different_things(a: Statement, b: Statement) -> bool:
    return bool(a.introduces and b.introduces and a.subject and b.subject) and not _same_name(a, b)


def _same_name(a: Statement, b: Statement) -> bool:
    """Ann Richards is Dorothy Ann Richards and Yale is Yale University, but Paris is not Paris Hilton."""
    ours, theirs = (name[:-1] if name[1:] and name[-1] in _NAME_ENDINGS else name for name in (a.subject, b.subject))
    return ours[-1] == theirs[-1] and _nested(frozenset(ours), frozenset(theirs))


def _nested(ours: frozenset[str], theirs: frozenset[str]) -> bool:
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


def _refers_to(unnamed: Statement, named: Statement) -> bool:
    """Whether "it" or "the film" can be the named subject: its label must say so, if it has one."""
    name = stems(" ".join(named.subject))
    if name <= unnamed.topic:
        return True
    if not unnamed.points_back and unnamed.opening.partition(" of ")[2][:1].isupper():
        return False  # "the second season of Fargo" names its own subject
    return unnamed.leans_on_label and (not unnamed.label or name <= stems(fold(unnamed.label)))


def _same_topic(a: Statement, b: Statement) -> bool:
    """For sentences that say "it" or "the default": the labels must not name different things."""
    if _different_entries(a, b) or _name_different_things(a, b):
        return False
    if not (a.label and b.label) or a.label == b.label:
        return True
    ours, theirs = (stems(side.label.partition(" › ")[0]) - _KINDS_OF_DOCUMENT for side in (a, b))
    if a.points_back or b.points_back:
        return ours == theirs
    if ours <= theirs or theirs <= ours:
        return True
    topic = a.topic & b.topic
    # "The airport" under North Airport and under South Airport is two airports.
    return not topic & ours & theirs and bool(topic & (ours | theirs) or len(a.words & b.words) >= 3)


def _name_different_things(a: Statement, b: Statement) -> bool:
    return bool(a.label_names - b.label_names and b.label_names - a.label_names)


def _different_entries(a: Statement, b: Statement) -> bool:
    """Two sections of one document, two entries of a reference, or namesakes such as Heat (film) and Heat (novel)."""
    (title, _, heading), (other_title, _, other_heading) = a.label.partition(" › "), b.label.partition(" › ")
    if title == other_title:
        about_title = a.topic == b.topic == stems(title)
        return bool(heading and other_heading) and heading != other_heading and not (about_title and not a.identifiers)
    namesakes = title.partition(" (")[0] == other_title.partition(" (")[0]
    name = stems(" ".join(a.subject))
    namesakes |= bool(name & stems(title) & stems(other_title)) and _name_different_things(a, b)
    return namesakes or bool(a.identifiers and b.identifiers and a.identifiers != b.identifiers)
