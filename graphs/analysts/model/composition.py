"""Turning the model's article into a draft. It supplies words and finding numbers; all evidence is copied by code."""

import re
from collections.abc import Sequence

from domain.claim import Claim
from domain.page import Block, Draft, Row, Section
from domain.plan import Plan
from domain.text import digest, stems
from graphs.analysts.model.counsel import Counsel
from graphs.analysts.model.memory import in_turns, is_within
from graphs.analysts.model.questions import makes_claim
from prompts.writing import Article, Passage, Statement, Table

_CITATION_MARK = re.compile(r"\s+\[\^?\d+(?:\s*,\s*\d+)*\](?:\[\d+\])*(?=[.!?]?$)")
_PLAINLY = 0.5


class Composition:
    def __init__(self, plan: Plan, counsel: Counsel) -> None:
        self.draft = Draft(title=plan.title, tags=plan.tags)
        self._plan, self._counsel = plan, counsel
        self._given: dict[int, Claim] = {}
        self._cited: dict[str, str] = {}  # from a finding's id to that of the first statement that cites it
        self._premises: dict[str, Claim] = {}
        self._wordings: set[str] = set()

    def add(self, article: Article, given: dict[int, Claim]) -> None:
        self._given = given
        if not self.draft.claims() and (claims := self._claims(article.summary)):
            self.draft.summary = [Block(kind="paragraph", claims=claims)]
        for part in article.sections:
            blocks = self._table(part.table) if part.table else []
            blocks += [block for passage in part.blocks for block in self._blocks(passage)]
            if blocks:
                self._section(self._heading(part.heading, blocks[0].all_claims()[0])).blocks += blocks

    def add_quotes(self, findings: Sequence[Claim]) -> None:
        for finding in findings:
            if quote := self._quoted(finding):
                self._section(self._topic(finding)).blocks.append(Block(claims=[quote]))

    def finished(self, findings: Sequence[Claim]) -> Draft:
        """Every premise is on the page, and so is an answer to each sub-question that has one."""
        self.add_quotes(list(self._premises.values()))
        cited = [finding for finding in findings if finding.id in self._cited]
        covered = {finding.question for finding in findings if any(is_within(finding, other) for other in cited)}
        for finding in in_turns(findings):
            if finding.question not in covered and finding.relevance > _PLAINLY:
                covered.add(finding.question)
                self.add_quotes([finding])
        for claim in self.draft.claims():
            claim.premises = list(dict.fromkeys(self._cited[name] for name in claim.premises))
        return self.draft

    def _section(self, heading: str) -> Section:
        if all(section.heading != heading for section in self.draft.sections):
            self.draft.sections.append(Section(heading=heading))
        return next(section for section in self.draft.sections if section.heading == heading)

    def _topic(self, claim: Claim) -> str:
        return claim.supports or claim.evidence[0].label

    def _heading(self, text: str, first: Claim) -> str:
        if makes_claim(text := text.strip("#* ")):
            self._counsel.refuse(text, "a heading may not make a claim")
            return self._topic(first)
        return text or self._topic(first)

    def _blocks(self, passage: Passage) -> list[Block]:
        if passage.kind == "verbatim":
            cited = [finding for statement in passage.sentences for finding in self._findings(statement)]
            return [Block(claims=[quote]) for finding in cited if (quote := self._quoted(finding))]
        claims = self._claims(passage.sentences)
        if passage.kind == "steps":
            return [Block(kind="step", claims=[claim]) for claim in claims]
        return [Block(kind="paragraph", claims=claims)] if claims else []

    def _table(self, table: Table) -> list[Block]:
        columns = table.columns
        if table.rows and all(len(row.cells) == len(columns) - 1 for row in table.rows):
            columns = columns[1:]  # it named the column of labels too
        if not columns or any(len(row.cells) != len(columns) for row in table.rows):
            # Nobody can tell which criterion a cell belongs to, but each is a sentence that stands alone.
            cells = [cell for row in table.rows for cell in row.cells if cell]
            return [Block(claims=[claim]) for claim in self._claims(cells)]
        labels = [row.label for row in table.rows]
        rows = [Row(label=r.label, cells=[self._cell(cell, r.label, labels) for cell in r.cells]) for r in table.rows]
        rows = [row for row in rows if any(row.cells)]
        return [Block(kind="table", columns=columns, rows=rows)] if rows else []

    def _cell(self, cell: Statement | None, label: str, labels: list[str]) -> list[Claim]:
        """A true sentence in the wrong row would be false, so its evidence must name what sets this row apart."""
        if not cell or not (findings := self._findings(cell)):
            return []
        own = stems(label).difference(*(stems(other) for other in labels if other != label)) or stems(label)
        if own and not own & stems(" ".join(f"{f.evidence[0].label} {f.evidence[0].quote}" for f in findings)):
            self._counsel.refuse(f"{label}: {cell.text}", "the cell's quote is not about its row")
            return []
        return self._claims([cell])

    def _claims(self, statements: Sequence[Statement]) -> list[Claim]:
        return [claim for statement in statements if (claim := self._claim(statement))]

    def _claim(self, statement: Statement) -> Claim | None:
        wording = _CITATION_MARK.sub("", statement.text)
        if not (findings := self._findings(statement)) or wording in self._wordings:
            return None
        if not wording:
            return self._quoted(findings[0])
        self._wordings.add(wording)
        # A finding that is not yet on the page leads: it lends its id, and its quote if the wording fails.
        findings.sort(key=lambda finding: finding.id in self._cited)
        lead, own_id = findings[0], "c-" + digest(wording, length=10)
        evidence = lead.evidence if len(findings) == 1 else [finding.evidence[0] for finding in findings]
        claim = lead.model_copy(update={"wording": wording, "evidence": evidence}).model_copy(deep=True)
        if statement.inferred:
            self._premises |= {finding.id: finding for finding in findings}
            claim.id, claim.confidence, claim.premises = own_id, "inferred", [finding.id for finding in findings]
            return claim
        claim.id = own_id if lead.id in self._cited else lead.id
        for finding in findings:
            self._cited.setdefault(finding.id, claim.id)
        return claim

    def _quoted(self, finding: Claim) -> Claim | None:
        if finding.id in self._cited:
            return None
        self._cited[finding.id] = finding.id
        return finding.model_copy(deep=True)

    def _findings(self, statement: Statement) -> list[Claim]:
        if statement.cites and all(number in self._given for number in statement.cites):
            return [self._given[number] for number in dict.fromkeys(statement.cites)]
        if statement.text:
            reason = "it cites a finding that the model was not given" if statement.cites else "it cites nothing"
            self._counsel.refuse(statement.text, reason)
        return []
