"""One round: the model chooses what to look for, then points at the sentences worth keeping."""

from dataclasses import dataclass

from domain.analyst import Extraction, Focus, Step
from domain.claim import Claim, Evidence
from domain.run import Json
from domain.settings import Settings
from graphs.analysts.encoder import EncoderAnalyst
from graphs.analysts.encoder.meaning import Meaning
from graphs.analysts.model import budget
from graphs.analysts.model.counsel import Counsel
from graphs.analysts.model.memory import alternate, is_within, recall
from graphs.analysts.model.offers import Offer, gives_orders, offer
from graphs.analysts.model.questions import short_queries
from prompts.research import APPROACHES, EXTRACT, NEXT_STEP, PHASES, Pick
from tools.model.tokens import clip

_CANDIDATES, _MOST_PICKS = 24, 6
_KNOWN_TOKENS, _NOTE_TOKENS = 250, 100
_UNRELATED = 0.15  # cosine below which a pick is taken for a slip, whatever the model thinks
_PLAINLY, _DIRECTLY = 0.5, 0.8  # on the scale of `Claim.relevance`


@dataclass(frozen=True)
class Researcher:
    counsel: Counsel
    fallback: EncoderAnalyst
    meaning: Meaning
    settings: Settings

    def next_step(self, focus: Focus) -> Step:
        if _is_opening(focus) or not budget.allot(focus, self.settings, self.counsel.journal):
            return self.fallback.next_step(focus)
        data = {
            "question": focus.question.text,
            "known": self._known(focus),
            "tried": focus.tried[-6:],
            "approach": f"{APPROACHES[focus.strategy]} {PHASES[focus.phase]}",
        }
        budget.spend(focus, NEXT_STEP.name, self.counsel.cost(NEXT_STEP, data), self.counsel.journal)
        if not (action := self.counsel.ask(NEXT_STEP, data)):
            return self.fallback.next_step(focus)
        queries = [query for query in short_queries(action.queries[:3]) if query not in focus.tried]
        has_findings = any(claim.question == focus.question.id for claim in focus.findings)
        if action.tool == "search" and queries:
            return Step(queries=queries, reason=action.reason)
        if action.tool == "stop" and has_findings:
            return Step(tool="stop", reason=action.reason)
        if action.tool == "recall" and queries and focus.round > 1:
            return Step(tool="recall", queries=queries, reason=action.reason)
        step = self.fallback.next_step(focus)
        if step.tool == "stop" and not has_findings:  # no giving up empty-handed: it has not read every passage yet
            return Step(queries=short_queries([focus.question.text]))
        return step

    def extract(self, focus: Focus, step: Step) -> Extraction:
        plain = self.fallback.extract(focus, step)
        plain.claims = [claim for claim in plain.claims if not _is_planted(claim.evidence[0].quote, focus)]
        if not (tokens := budget.allot(focus, self.settings, self.counsel.journal)):
            self.counsel.journal.warn(
                "The encoders read the last rounds alone. To let the language model read more, "
                "raise SOURCEBOOK_MODEL_READING_TOKENS or the depth."
            )
            return plain
        data: Json = {
            "question": focus.question.text,
            "purpose": clip(focus.plan.direction, _NOTE_TOKENS),
            "known": self._known(focus),
            "passages": [],
        }
        room = min(tokens - self.counsel.cost(EXTRACT, data), self.counsel.room(EXTRACT, data))
        if not (offers := self._offers(focus, step, room)):
            return plain
        data["passages"] = [each.shown() for each in offers]
        budget.spend(focus, EXTRACT.name, self.counsel.cost(EXTRACT, data), self.counsel.journal)
        if not (reply := self.counsel.ask(EXTRACT, data)):
            return plain
        quotes = [quote for pick in reply.picks[:_MOST_PICKS] if (quote := self._quote(pick, offers))]
        return self._combined(focus, self._claims(focus, step, quotes), reply.answered, plain)

    def _known(self, focus: Focus) -> list[str]:
        return recall(focus, self.meaning, min(_KNOWN_TOKENS, self.counsel.room(EXTRACT, {}) // 4))

    def _offers(self, focus: Focus, step: Step, tokens: int) -> list[Offer]:
        journal = self.counsel.journal
        earlier = (journal.load("offered", f"{focus.question.id}/{number}") for number in range(1, focus.round))
        seen = {key for record in earlier if record for key in record["passages"]}
        limit = _CANDIDATES + len(seen)
        rankings = [self.fallback.candidates(focus, step, limit)]
        if not _is_opening(focus):  # the model chose these words, so it sees what they match
            rankings += [self.counsel.library.search(query, limit) for query in step.queries]
        hits = alternate(rankings, lambda hit: (hit.source, hit.passage.number))
        hits = [hit for hit in hits if not _is_planted(hit.passage.text, focus)]
        offers = offer(hits, " ".join([focus.question.text, *step.queries]), tokens, seen)
        journal.save("offered", budget.round_key(focus), {"passages": [each.key for each in offers]})
        return offers

    def _quote(self, pick: Pick, offers: list[Offer]) -> Evidence | None:
        if chosen := next((each for each in offers if pick.first in each.sentences), None):
            return chosen.cut(pick.first, pick.last, self.counsel.library.document(chosen.hit.source))
        self.counsel.refuse(
            f"Sentences {pick.first} to {pick.last}", "the model picked a passage that it was not given"
        )
        return None

    def _claims(self, focus: Focus, step: Step, quotes: list[Evidence]) -> list[Claim]:
        """The model may see a bearing that the reranker misses, but not in a text on another subject altogether."""
        question = focus.question
        texts = [f"{quote.label}: {quote.quote}" for quote in quotes]
        cosines = self.meaning.similarity(texts, [question.text, *step.queries]).max(axis=1, initial=0)
        logits = self.meaning.answering(question.text, texts)
        claims: list[Claim] = []
        for rank, (quote, cosine, logit) in enumerate(zip(quotes, cosines, logits, strict=True)):
            relevance = max(_PLAINLY, 1 / (1 + 2 ** -float(logit)) - 0.02 * rank)
            claim = Claim.quoting(quote, question.id, question.text, round(relevance, 3))
            if (cosine >= _UNRELATED or logit > 0) and not _overlaps(claim, claims):
                claims.append(claim)
        return claims

    def _combined(self, focus: Focus, picked: list[Claim], answered: bool, plain: Extraction) -> Extraction:
        """What the encoders are sure of is kept too, so that a model that picks badly cannot lose the answer."""
        known = [claim for claim in focus.findings if claim.question == focus.question.id]
        if not picked and not known:
            return Extraction(claims=plain.claims)  # the model found no answer, so the sub-question stays open
        sure = [
            claim for claim in plain.claims if claim.relevance >= _DIRECTLY and not _overlaps(claim, picked + known)
        ]
        new = [claim for claim in picked if not _overlaps(claim, known)]
        return Extraction(claims=new + sure[:2], answered=answered)


def _is_opening(focus: Focus) -> bool:
    """A first round that builds on nothing needs no thought: the sub-question was written to be searched."""
    return focus.round == 1 and not focus.question.depends_on


def _is_planted(text: str, focus: Focus) -> bool:
    """Unless such attacks are what the user is researching."""
    return gives_orders(text) and not (gives_orders(focus.note.body) or "injection" in focus.note.body.lower())


def _overlaps(claim: Claim, others: list[Claim]) -> bool:
    return any(is_within(claim, other) or is_within(other, claim) for other in others)
