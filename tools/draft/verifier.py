"""Whether the cited passages support a statement. Drafts, `/v1/verify` and `verify_claim` all ask `Verifier.verify`."""

from dataclasses import dataclass

from domain.claim import Judgement
from domain.errors import tolerate_missing_encoder
from domain.protocols import Encoders
from domain.settings.encoders import EncoderSettings
from domain.source import Document, Passage
from domain.text import squeeze, words
from tools.draft import rules
from tools.draft.citing import Cited
from tools.draft.judging import Panel, Ruling
from tools.draft.quotes import choose_quotes
from tools.draft.rules import Case
from tools.draft.sheet import Sheet
from tools.draft.statements import Manuscript, Marks, Paragraph, Part, Statement
from tools.verify.distortions import find_distortion, find_misattribution
from tools.verify.restating import restate_figures
from tools.verify.windows import Windows, split_clauses

_CONTRADICTED = 0.9


@dataclass(frozen=True)
class Verifier:
    encoders: Encoders
    settings: EncoderSettings
    panel: Panel | None = None

    def verify(self, case: Case, ruling: Ruling | None = None, trusted: bool = False) -> Judgement:
        """Return whether the passages support the statement: by the rules, then a judge's ruling or else the entailer.

        A `trusted` writer needs only the rules, since nearly all of the entailer's doubts about its drafts are
        needless.
        """
        if reason := rules.objection(case):
            return Judgement(verdict="unsupported", reason=reason)
        if trusted:
            return Judgement(verdict="supported")
        if ruling:
            verdict = "unsupported" if ruling.problem else "supported"
            return Judgement(verdict=verdict, reason=ruling.problem, agreement=ruling.agreement)
        causes: list[str] = []
        with tolerate_missing_encoder(causes.append):
            return self._entail(case)
        return Judgement(verdict="uncertain", reason=causes[0])

    def verify_text(self, claim: str, source: str) -> Judgement:
        """Check a claim of unknown authorship as a draft's statement that cites the whole of `source`."""
        if not words(claim) or not words(source):
            return Judgement(verdict="unsupported", reason="There is no statement, or no evidence.")
        paragraphs = filter(None, map(str.strip, source.split("\n\n")))
        passages = tuple(Passage(number=number, text=text) for number, text in enumerate(paragraphs, 1))
        document = Document(origin="", title="", passages=passages)
        statement = Statement(squeeze(claim), Marks(refs=["source"]))
        case = Case(statement, [Cited(document, passage, f"source-{passage.number}") for passage in passages])
        if not self.panel or rules.objection(case):
            return self.verify(case)
        quotes = choose_quotes(statement.text, case.cited)
        quoted = [each for each in case.cited if each.passage.number in {quote.passage for quote in quotes}]
        manuscript = Manuscript(parts=[Part(paragraphs=[Paragraph("paragraph", statements=[statement])])])
        reading = self.panel.read(Sheet(manuscript, {statement: quoted}), [statement])
        judgement = self.verify(case, reading.rulings.get(statement))
        return judgement.model_copy(update={"quotes": judgement.quotes or [quote.quote for quote in quotes]})

    def _entail(self, case: Case) -> Judgement:
        """Return the entailer's verdict.

        It reads clause by clause, since it would pass a sentence that is half true.
        """
        texts = [each.text for each in case.cited] + ([case.note] if case.statement.marks.note else [])
        source, text = "\n".join(texts), case.statement.reading
        if squeeze(case.statement.text) in map(squeeze, texts):
            return Judgement(verdict="supported", quotes=[case.statement.text])
        windows, label = Windows(source), case.cited[0].label if case.cited else ""
        found = [
            self._confirm(clause, windows, label)
            for clause in split_clauses(restate_figures(text, windows.closest(text)))
        ]
        quotes = list(dict.fromkeys(quote for each in found for quote in each.quotes))
        if reason := next((each.reason for each in found if each.reason), ""):
            return Judgement(verdict="unsupported", reason=reason, quotes=quotes)
        confirmed = [each.verdict == "supported" for each in found]
        if all(confirmed):
            return Judgement(verdict="supported", quotes=quotes)
        if any(confirmed):
            return Judgement(verdict="partial", reason="What it cites supports only part of it.", quotes=quotes)
        return Judgement(verdict="unsupported", reason="It does not plainly follow from what it cites.", quotes=quotes)

    def _confirm(self, clause: str, windows: Windows, label: str) -> Judgement:
        """Return the verdict on one clause, with a reason only if the source speaks against it."""
        closest = windows.closest(clause)
        if bent := find_distortion(clause, closest) or find_misattribution(clause, " ".join(windows.sentences)):
            return Judgement(verdict="unsupported", reason=f"{bent.capitalize()}.", quotes=[closest])
        best, nearest, contradiction = 0.0, [closest], 1.0
        for window in windows.candidates(clause):
            premise = f"{label}: {' '.join(window)}" if label else " ".join(window)
            entailed, _, contradicted = map(float, self.encoders.entail([(premise, clause)])[0])
            if entailed >= self.settings.entailment_threshold:
                return Judgement(verdict="supported", quotes=window)
            (best, nearest), contradiction = max((best, nearest), (entailed, window)), min(contradiction, contradicted)
        reason = "The quote says otherwise." if contradiction >= _CONTRADICTED else ""
        return Judgement(verdict="unsupported", reason=reason, quotes=nearest)
