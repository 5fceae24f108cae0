"""Checks the verdicts that an assistant or a model hands in. Code cuts every quote, and tests each `supported`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import cast, get_args

from domain.factcheck import Finding, Sentence, Verdict, describe_rulings
from domain.page import Researcher
from domain.problem import Problem
from domain.text import squeeze
from tools.draft import Checker
from tools.draft.citing import Cited, resolve_marks
from tools.draft.judging import Ruling
from tools.draft.quotes import choose_quotes
from tools.draft.rules import Case
from tools.draft.sheet import Sheet
from tools.draft.sources import Sources
from tools.draft.statements import Manuscript, Marks, Paragraph, Part, Statement
from tools.draft.sums import check_sums
from tools.factcheck.leads import Leads

_LINE = re.compile(r"(?mi)^[-* \t]*S?(\d{1,6})[.:)*]*[ \t]+[*`]*(not[ _-]found|\w+)[*`]*(.*)$")
_MARK = re.compile(r"\[\^([^\[\]]+)\]")
_WORDS = (*get_args(Verdict), "opinion")
_ADVICE = " Add the passage that has it{}, or your sum as [^=…]. If there is none, the statement is not supported."
_REASON = 500  # characters
_FOR_PAGES = " Correct that"  # from here on, a rule's objection advises the writer of a page


@dataclass
class Outcome:
    """What came of the lines that were handed in."""

    findings: list[Finding] = field(default_factory=list)
    opinions: list[int] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    fallbacks: list[Finding] = field(default_factory=list)  # what stands for a faulty line that is never mended


@dataclass(frozen=True)
class _Line:
    sentence: Sentence
    verdict: Verdict
    reason: str
    case: Case
    fault: str


def _object_to_ruled_out(finding: Finding) -> str:
    """Return the fault of a verdict that rests on a quote which the user has ruled out.

    Beside one that stands, such a quote may show where a wrong statement came from.
    """
    is_aside = finding.verdict in ("partial", "contradicted") and not all(each.falls for each in finding.evidence)
    return "" if is_aside or finding.verdict == "not_found" else " ".join(describe_rulings(finding.evidence))


@dataclass(frozen=True)
class VerdictChecker:
    leads: Leads
    checker: Checker

    def check(self, text: str, author: Researcher, trusted: bool) -> Outcome:
        """Return the findings in lines such as `3. supported [^REF]`, and the problems of those that fail."""
        outcome, lines = Outcome(), list[_Line]()
        sentences = {each.number: each for each in self.leads.document.statements()}
        for number, (whole, word, rest) in {int(m[1]): (m[0], m[2], m[3]) for m in _LINE.finditer(text)}.items():
            word = re.sub("[ -]", "_", word.lower())
            if number not in sentences or word not in _WORDS:
                reason = f"A line is a number from 1 to {len(sentences)}, and then one of: {', '.join(_WORDS)}."
                outcome.problems.append(Problem(text=whole.strip()[:_REASON], kind="error", reason=reason))
            elif word == "opinion":
                outcome.opinions.append(number)
            else:
                lines.append(self._read(sentences[number], cast(Verdict, word), rest))
        rulings = (
            {}
            if trusted
            else self._ask_judges([each.case for each in lines if each.verdict == "supported" and not each.fault])
        )
        for line in lines:
            self._examine(line, author, trusted, rulings.get(line.case.statement), outcome)
        return outcome

    def _read(self, sentence: Sentence, verdict: Verdict, rest: str) -> _Line:
        written = [mark.strip() for mark in _MARK.findall(rest)]
        refs = [ref for mark in written if not mark.startswith("=") for ref in re.findall(r"[^\s,;^]+", mark)]
        marks = Marks(refs, sums=[mark[1:] for mark in written if mark.startswith("=")])
        cited, fault = resolve_marks(refs, self.checker.lookup.references)
        if copy := next((each for each in cited if self.leads.is_copy(each.document)), None):
            fault = f"{copy.ref} is from a copy of the checked document, which is never its own source."
            cited = [each for each in cited if not self.leads.is_copy(each.document)]
        reason = squeeze(_MARK.sub("", rest)).lstrip(".:-–— ")[:_REASON]
        if not (cited or fault) and verdict in ("supported", "partial", "contradicted"):
            fault = f"`{verdict}` needs the [^REF] of a passage that shows it."
        if not (reason or fault) and verdict in ("partial", "contradicted"):
            fault = "After the references, tell the user in a few words what the sources lack or say instead."
        return _Line(sentence, verdict, reason, Case(Statement(sentence.claim, marks), cited), fault)

    def _ask_judges(self, cases: list[Case]) -> Mapping[Statement, Ruling]:
        if not (cases and (panel := self.checker.verifier.panel)):
            return {}
        cited = {case.statement: case.cited for case in cases}
        manuscript = Manuscript(parts=[Part(paragraphs=[Paragraph("paragraph", statements=list(cited))])])
        return panel.read(Sheet(manuscript, cited), list(cited)).rulings

    def _examine(self, line: _Line, author: Researcher, trusted: bool, ruling: Ruling | None, outcome: Outcome) -> None:
        sentence, fault, advice = line.sentence, line.fault, ""
        finding = Finding(
            number=sentence.number, text=sentence.text, verdict=line.verdict, reason=line.reason, by=author
        )
        by_source: dict[str, list[Cited]] = {}
        for each in line.case.cited:
            by_source.setdefault(each.document.id, []).append(each)
        for passages in by_source.values():
            finding.evidence += choose_quotes(f"{sentence.claim} {line.reason}", passages, self.checker.similarity)
        finding.evidence = list(map(self.leads.rulings.apply, finding.evidence))
        if not fault and (fault := _object_to_ruled_out(finding)):
            advice = " Judge the statement by the other passages."
        if line.verdict == "supported" and not fault:
            fault, _, hint = self._test_support(line.case, finding, trusted, ruling).partition(_FOR_PAGES)
            advice = _ADVICE.format("".join(re.findall(r" \(such as \S+\)", hint)))
        if fault:
            finding.verdict, finding.reason = "uncertain", f"The verdict “{line.verdict}” failed its check. {fault}"
            outcome.problems.append(
                Problem(text=f"{sentence.number}. {sentence.claim}", kind="error", reason=fault + advice)
            )
        finding.citations = self.leads.rate_citations(sentence, dict.fromkeys(by_source, finding.verdict))
        (outcome.fallbacks if fault else outcome.findings).append(finding)

    def _test_support(self, case: Case, finding: Finding, trusted: bool, ruling: Ruling | None) -> str:
        """Return why the passages do not support the statement, by the checks that a page's sentence gets."""
        statement, cited, lookup = case.statement, case.cited, self.checker.lookup
        sums = check_sums({statement: cited}, "")[statement]
        if sums.fault:
            return sums.fault
        finding.calculations = sums.calculations
        sources = Sources(lookup.library, lookup.references, self.checker.similarity, cited, "")
        worked = " ; ".join([*(each.result for each in sums.calculations), *sums.operands])
        case = Case(statement, cited, worked=worked, is_common_name=sources.is_common_name)
        if (judgement := self.checker.verifier.verify(case, ruling, trusted)).verdict != "supported":
            return judgement.reason
        if not sums.calculations and (objection := sources.reference_objection(statement, cited)):
            return objection.partition(" Cite the passage")[0]
        return ""
