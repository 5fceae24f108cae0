"""What earlier checks of a run have found and said, so that nothing is examined or raised twice."""

from pydantic import BaseModel

from domain.claim import Judgement
from domain.problem import Problem
from domain.records import Table
from domain.text import digest
from tools.draft.judging import Ruling
from tools.draft.statements import Statement


class CheckRecord(BaseModel):
    judgements: dict[str, Judgement] = {}
    rulings: dict[str, Ruling | None] = {}  # of each statement that the judges were shown
    omissions: list[Ruling] = []
    shown: set[str] = set()  # the doubts

    def get_ruling(self, statement: Statement) -> Ruling | None:
        return self.rulings.get(identify_statement(statement))

    def has_shown(self, doubt: Problem) -> bool:
        return identify_doubt(doubt) in self.shown

    def make_doubt(self, text: str, reason: str, passage: str = "") -> Problem:
        """Return a doubt, marked as seen if the writer has had it before."""
        doubt = Problem(text=text, kind="doubt", reason=reason, passage=passage)
        doubt.seen = self.has_shown(doubt)
        return doubt


RECORD = Table("check", CheckRecord, sparse=True)["findings"]


def identify_statement(statement: Statement) -> str:
    """Return the key under which a statement's checks are cached. It changes with its heading and marks."""
    marks = repr((statement.marks, statement.literals, statement.own))
    return digest(statement.heading, statement.reading, marks, length=20)


def identify_doubt(doubt: Problem) -> str:
    return digest(doubt.text, doubt.reason, length=12)
