"""The quotes that best serve an idea note, and which of its concerns each one meets."""

from collections.abc import Sequence

import numpy as np

from domain.protocols import Library
from graphs.analysts.encoder.grounding import is_addressed
from graphs.analysts.encoder.meaning import Floats, Meaning, ranking
from graphs.analysts.encoder.phrases import is_vague, wants_a_kind_of_answer
from graphs.analysts.encoder.pool import pooled
from graphs.analysts.encoder.quotes import Pick
from graphs.analysts.encoder.selection import Selection
from graphs.analysts.encoder.statements import Statements

_OFF_TOPIC = 0.22  # a passage's similarity to the note
_SHARE_OF_BEST = 0.45  # of that similarity
_LONG_ODDS = -4.0  # against the best sentence
_AMONG_THE_BEST = -1.0
_BEST_SHARE = 0.3  # of the sentences: a small library is not copied out to fill a page
_ALWAYS = 4  # sentences that count as the best, however few there are
_SIMILAR, _REPEAT = 0.8, 0.88  # between sentences: the second adds less, and adds nothing
_CROWDING = 0.035  # what a sentence loses for each one already taken for its part of the note
_NEAR, _PLAIN = 0.3, 0.5  # of `_meeting`
_DOUBT = 0.04  # what `_meeting` loses for each unit of log-odds against a sentence
_IN_CONTEXT = 0.65  # of the best passage's similarity to the note
_ALSO_PLAIN = 0.18  # further behind a concern's best answer, a sentence only shares its subject


def study(concerns: Sequence[str], library: Library, meaning: Meaning, budget: int) -> list[Pick]:
    """Best first, in at most `budget` words. Nothing when the sources are about something else."""
    pool = pooled(concerns, library, meaning)
    if not pool.hits:
        return []
    statements = Statements(pool, meaning)
    closeness = max(statements.passage_fit.max(), statements.in_context.max()) + 0.01 * statements.answering.max()
    best = [pool.previews[index] for index in ranking(pool.scores())[:10]]
    if not is_addressed(pool.gist, float(closeness), best, library, meaning):
        return []
    scores = statements.scores()
    meeting = _meeting(statements, scores, concerns)
    selection = Selection(statements.all, library)
    selection.fill(_worth(statements, scores, meeting), budget, lambda taken: _discount(statements, taken))
    top = float(np.interp(statements.passage_fit.max(), [0.2, 0.35, 0.6], [0.3, 0.6, 1.0]))
    picks = []
    for quote, held in selection.quotes.items():
        met = meeting[:, held].max(axis=1)
        nearest = tuple(concerns[row] for row in ranking(met) if met[row] >= _NEAR)
        # The best sentence is as relevant as the sources are close to the note; the others fall away from it.
        relevance = top * (1 + 0.12 * max(float(scores[held].max()), _LONG_ODDS))
        if is_plain := met.max() >= _PLAIN:
            relevance = max(0.5, (relevance + min(1.0, float(met.max()) + 0.3)) / 2)
        picks.append(Pick(quote, round(relevance, 3), nearest[0] if is_plain else "", nearest))
    return sorted(picks, key=lambda pick: -pick.relevance)


def _meeting(statements: Statements, scores: Floats, concerns: Sequence[str]) -> Floats:
    """For each concern and sentence: their similarity, raised or lowered by the reranker."""
    near = statements.in_context + 0.02 * (np.minimum(statements.answering, 6) + 3)
    # "Does it need a restart?" is answered word for word by a passage on restarting something else.
    plain = near + _DOUBT * (np.minimum(scores + 0.5, 0) + np.minimum(statements.passage_scores + 1.5, 0))
    plain[plain < plain.max(axis=1, keepdims=True) - _ALSO_PLAIN] = 0
    plain[:, statements.passage_fit < _IN_CONTEXT * statements.passage_fit.max()] = 0
    near = np.maximum(near, [statements.by_listed_item(concern) for concern in concerns])
    near = np.maximum(
        near, (_NEAR + 0.01) * np.outer(list(map(wants_a_kind_of_answer, concerns)), scores > _AMONG_THE_BEST)
    )
    meeting: Floats = np.where(plain >= _PLAIN, plain, np.minimum(near, _PLAIN - 0.01))
    meeting[[is_vague(concern) for concern in concerns]] = 0  # "why?" is met by no sentence in particular
    return meeting


def _worth(statements: Statements, scores: Floats, meeting: Floats) -> Floats:
    floor = max(_OFF_TOPIC, _SHARE_OF_BEST * statements.passage_fit.max())
    on_topic = np.maximum(statements.fit, statements.passage_fit) >= floor
    least = max(_LONG_ODDS, scores[ranking(scores)[: max(_ALWAYS, int(_BEST_SHARE * len(scores)))][-1]])
    worth: Floats = np.exp(scores) * ((on_topic & (scores >= least)) | (meeting.max(axis=0) >= _PLAIN))
    for row in meeting:  # a concern that the sources plainly meet gets its answer
        if row.max() >= _PLAIN:
            worth[row.argmax()] = max(worth[row.argmax()], 0.4)
    return worth


def _discount(statements: Statements, taken: list[int]) -> Floats:
    """A second source may say the same again, which corroborates or contradicts; one source may not."""
    likeness, is_same_source = statements.likeness[taken], statements.sources[taken][:, None] == statements.sources
    parts = statements.closest_part
    crowd = (parts[taken][:, None] == parts).sum(axis=0)
    kept: Floats = np.exp(-6 * np.maximum(0, likeness.max(axis=0, initial=0) - _SIMILAR) - _CROWDING * crowd)
    kept[((likeness >= _REPEAT) & is_same_source).any(axis=0)] = 0
    return kept
