"""The sheet for a draft's second reader: the note, the draft, and each cited passage within its section."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from domain.source import Passage
from tools.draft.citing import Cited
from tools.draft.statements import Manuscript, Paragraph, Statement
from vault.obsidian.markup import fenced

# Characters of a section to show after a cited passage, and half as many before it. Exceptions mostly follow a rule.
REACHES = (1600, 500, 0)
_SIGNS = {"step": "(step) ", "item": "(item) "}


@dataclass(frozen=True)
class Sheet:
    manuscript: Manuscript
    cited: Mapping[Statement, Sequence[Cited]]
    note: str = ""
    aims: Sequence[str] = ()  # the plan's questions and criteria
    leads: Sequence[Cited] = ()  # what a search for those aims finds
    names: Mapping[str, str] = field(default_factory=dict)  # by which the tools know the documents, by their ids
    statuses: Mapping[str, str] = field(default_factory=dict)  # likewise, with the user's marks

    def numbers(self) -> dict[Statement, int]:
        return {statement: number for number, statement in enumerate(self.manuscript.statements(), 1)}

    def text(self, only: Collection[Statement] | None = None, reach: int = REACHES[0]) -> str:
        """Return the sheet as text. With `only`, it holds just those statements and their sources."""
        numbers = {each: n for each, n in self.numbers().items() if only is None or each in only}
        is_whole = len(numbers) == len(self.numbers())
        cited = [each for statement in numbers for each in self.cited[statement]]
        shown = {(each.document.id, passage.number) for each in cited for passage in _surroundings(each, reach)}
        leads = [each for each in self.leads if (each.document.id, each.passage.number) not in shown]
        parts = {
            "The note": fenced(self.note) if self.note else "",
            "What the page must settle": "\n".join(f"- {aim}" for aim in self.aims) if is_whole else "",
            "The draft" if is_whole else "Part of the draft (the rest is not for you to check)": "\n".join(
                self._draft(numbers, is_whole)
            ),
            "The cited sections": "\n".join(self._sections(numbers, reach)),
            "Passages that the draft does not cite": "\n".join(self._leads(leads)) if is_whole and reach else "",
        }
        return "\n\n".join(f"# {heading}\n{text.strip()}" for heading, text in parts.items() if text.strip())

    def _draft(self, numbers: Mapping[Statement, int], is_whole: bool) -> Iterator[str]:
        if self.manuscript.title:
            yield f"Title: {self.manuscript.title}"
        for part in self.manuscript.parts:
            if any(each in numbers for each in part.statements()):
                yield f"\n## {': '.join(filter(None, [part.page, part.path])) or 'The answer'}"
            for paragraph in part.paragraphs:
                shown = [each for each in paragraph.all_statements() if each in numbers]
                yield from (self._statement(each, numbers[each], paragraph) for each in shown)
        if is_whole and self.manuscript.gaps:
            yield "\n## Open questions"
            yield from (f"- {gap.text}" for gap in self.manuscript.gaps)

    def _statement(self, statement: Statement, number: int, paragraph: Paragraph) -> str:
        marks = statement.marks
        cites = [*marks.refs, *(["note"] if marks.note else [])] if marks.attributes else ["own"]
        cites += [f"={expression}" for expression in marks.sums if not statement.is_run_on]
        sign = _SIGNS.get(paragraph.kind, "") if statement in paragraph.statements[:1] else ""
        return f"S{number} [{', '.join(cites)}] {sign}{_wording(statement)}"

    def _sections(self, numbers: Mapping[Statement, int], reach: int) -> Iterator[str]:
        """Yield each cited stretch of a source, followed by the statements that cite it."""
        uses = [(each, statement) for statement in numbers for each in self.cited[statement]]
        documents = list(dict.fromkeys(each.document.id for each, _ in uses))
        uses.sort(key=lambda use: (documents.index(use[0].document.id), use[0].passage.number))
        printed: set[tuple[str, int]] = set()
        for _, group in groupby(uses, lambda use: (use[0].document.id, use[0].passage.headings[:2])):
            cited, statements = zip(*group, strict=True)
            around = {passage.number: passage for each in cited for passage in _surroundings(each, reach)}
            first, refs = cited[0], {each.ref for each in cited}
            fresh = [around[number] for number in sorted(around) if (first.document.id, number) not in printed]
            printed.update((first.document.id, passage.number) for passage in fresh)
            yield f"\n## {self._document(first)}"
            yield from _passages([first.beside(passage) for passage in fresh], refs)
            yield "The draft draws on these for:"
            yield from (f"  S{numbers[each]}: {_wording(each)}" for each in sorted(set(statements), key=numbers.get))  # type: ignore[arg-type]

    def _leads(self, leads: Sequence[Cited]) -> Iterator[str]:
        for each in leads:
            yield f"\n## {self._document(each)}"
            yield from _passages([each], ())

    def _document(self, cited: Cited) -> str:
        document = cited.document
        dated = f"dated {document.published}" if document.published else ""
        standing = self.statuses.get(document.id, document.status)
        status = f"STATUS: {standing}" if standing else ""
        facts = ", ".join(filter(None, [self.names.get(document.id, ""), dated, status]))
        return f"{document.title or 'The source'} ({facts})" if facts else document.title or "The source"


def _wording(statement: Statement) -> str:
    """Return the statement as the sheet shows it, with any clause outside its citation marked as the writer's own."""
    if statement.is_code:
        return "code:\n" + "\n".join(f"    {line}" for line in statement.text.split("\n"))
    text = statement.text
    for start, end in reversed(statement.own):
        text = f"{text[:start]} [own:{text[start:end]}]{text[end:]}"
    return " ".join((f"{statement.context}: {text}" if statement.is_cell else text).split())


def _passages(passages: Sequence[Cited], cited: Collection[str]) -> Iterator[str]:
    for previous, each in zip([None, *passages], passages, strict=False):
        if previous and each.passage.number > previous.passage.number + 1:
            yield "[…]"
        if each.passage.headings and (not previous or each.passage.headings != previous.passage.headings):
            yield f"### {' › '.join(each.passage.headings)}"
        text = each.text.replace("\n", "\n    ")  # so that no line of a source can pass for a line of the sheet
        yield f"[^{each.ref}] {'(cited) ' if each.ref in cited else ''}{text}"


def _surroundings(cited: Cited, reach: int) -> list[Passage]:
    """Return the passage with its neighbours, and with the opening of its section, which often sets the scope."""
    passages, at = cited.document.passages, cited.passage.number - 1
    before = _within(passages[max(0, at - 40) : at][::-1], reach // 2, cited.passage)
    after = _within(passages[at + 1 : at + 41], reach, cited.passage)
    return [*(cited.section[:1] if reach else []), *before, cited.passage, *after]


def _within(neighbours: Sequence[Passage], characters: int, passage: Passage) -> list[Passage]:
    """Return the first neighbours that fit in so many characters. Text under another heading counts fourfold."""
    taken = []
    for each in neighbours:
        if characters <= 0:
            break
        taken.append(each)
        is_same_section = each.headings[: len(passage.headings)] == passage.headings
        characters -= len(each.text) if is_same_section else 4 * len(each.text)
    return taken
