"""Whether a note is in a language that the default encoders cannot read."""

from domain.text import STOP_WORDS, words

NOTICE = (
    "The note does not look English, and the default encoders read only English, so passages are chosen by their "
    "words alone. For better pages, set SOURCEBOOK_EMBEDDER to a multilingual model, such as "
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2."
)
_LAST_LATIN_LETTER = "\u024f"
# Common function words of European languages that are not English words too.
_FOREIGN = frozenset(
    """aber auch das der ein eine einen für ich ist mit nicht oder sich sind und warum welche wie wir zu
    avec ce cette dans des du est et je le les nous ou pas pour qu quel quelle qui sont une
    como cómo cuál del el es las los para pero por qué que se una che di gli il perché sono não uma são
    een het hoe niet voor zijn och att är inte hur jak jest nie się czy""".split()  # noqa: SIM905
)


def is_foreign(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    if 4 * sum(letter > _LAST_LATIN_LETTER for letter in letters) > len(letters):
        return True
    found = words(text)
    foreign = sum(word in _FOREIGN for word in found)
    return foreign >= 2 and foreign > sum(word in STOP_WORDS for word in found)
