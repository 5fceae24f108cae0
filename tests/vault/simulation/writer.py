"""A writer who is given a page, and hands it back with a few changes of any kind."""

from domain.claim import Span
from domain.page import Block, Row, Section
from tests.support.vaults import written
from tests.support.written import says
from tests.vault.simulation.facts import VERBS, facts, facts_of, grounds
from vault.pages.ledger import map_claims

CHANGES = {"add_prose": 5, "add_sentence": 2, "add_table": 2, "drop": 3, "reword": 3, "update": 3, "shuffle": 4}
CHANGES |= {"move": 3, "move_sentence": 2, "rename": 2, "reshape": 1, "change_table": 4}
SHAPES = [{"kind": "paragraph"}, {"kind": "paragraph", "is_quoted": True}, {"is_task": True}, {"kind": "step"}]


class Writer:
    def __init__(self, chance, numbers, sources, given):
        self.chance, self.numbers, self.sources = chance, numbers, sources
        self.draft = given.model_copy(deep=True)
        for block in self.draft.blocks():
            block.id = ""  # a writer hands in Markdown, which has none

    def revise(self, *changes):
        for change in changes or self.chance.choices(
            list(CHANGES), list(CHANGES.values()), k=self.chance.randint(1, 3)
        ):
            getattr(self, change)()
        self.draft = map_claims(self.draft, lambda claim: claim)
        return self.draft if self.draft.claims() else self.revise("add_prose")

    def pick(self, items):
        return self.chance.choice(items) if (items := list(items)) else None

    def insert(self, items, item):
        items.insert(self.chance.randint(0, len(items)), item)

    def quotes(self):
        """The sources' sentences that the draft does not have yet, each with its document and passage."""
        said = grounds(facts_of(self.draft.claims()))
        found = ((s, p.number, fact) for s in self.sources for p in s.passages for fact in facts(p.text))
        return [each for each in found if each[2] not in said]

    def restate(self, source, passage, fact):
        claim = written(source, passage, f"{fact}.", f"{fact}.".replace("reaches", VERBS[0]))
        if self.chance.random() < 0.2:
            place = claim.wording.index(f" {VERBS[0]}")
            claim.spans = [Span(start=place, end=place, kind="citation", target=source.id)]
        return claim

    def add_sentence(self, claims=None):
        """Neighbours often cite one passage, and so share a footnote."""
        if claims is None and (claims := self.pick(b.claims for b in self.draft.blocks() if b.claims)) is None:
            return
        if (quotes := self.quotes()) and self.chance.random() < 0.7:
            self.insert(claims, self.restate(*self.chance.choice(quotes[:4])))
        else:
            own = f"Kiln {500 + next(self.numbers)} likes 7 degrees."
            self.insert(claims, says(own, unsourced=self.chance.random() < 0.3))

    def choose_blocks(self, may_be_summary=True):
        if may_be_summary and self.chance.random() < 0.2:
            return self.draft.summary
        if not self.draft.sections or self.chance.random() < 0.25:
            self.insert(self.draft.sections, section := Section(heading=f"Part {next(self.numbers)}"))
            return section.blocks
        return self.pick(self.draft.sections).blocks

    def add_prose(self):
        shape = self.chance.choice(SHAPES)
        blocks = self.choose_blocks(may_be_summary="is_quoted" not in shape)
        place = self.chance.randint(0, len(blocks))
        for _ in range(3 if shape.get("kind") == "step" else 1):
            blocks.insert(place, block := Block(**shape))
            for _ in range(self.chance.randint(1, 1 if block.kind == "step" else 3)):
                self.add_sentence(block.claims)

    def add_table(self):
        table = Block(kind="table", columns=[f"Column {next(self.numbers)}" for _ in range(2)])
        self.insert(self.choose_blocks(may_be_summary=False), table)
        self.add_row(table)
        self.add_row(table)

    def add_row(self, table):
        self.insert(table.rows, row := Row(label=f"Row {next(self.numbers)}", cells=[[] for _ in table.columns]))
        for cell in self.chance.sample(row.cells, self.chance.randint(1, len(row.cells))):
            self.add_sentence(cell)

    def change_table(self):
        if not (table := self.pick(block for block in self.draft.blocks() if block.rows)):
            return
        change, order = self.chance.choice(["row", "label", "rows", "add", "drop", "order"]), range(len(table.columns))
        if change == "row":
            self.add_row(table)
        elif change == "label":
            self.pick(table.rows).label = f"Row {next(self.numbers)}"
        elif change == "rows":
            self.chance.shuffle(table.rows)
        elif change == "add":
            table.columns.insert(place := self.chance.choice(order), f"Column {next(self.numbers)}")
            for row in table.rows:
                row.cells.insert(place, [])
                self.add_sentence(row.cells[place])
        else:
            order = self.chance.sample(order, max(1, len(order) - (change == "drop")))
            table.columns = [table.columns[n] for n in order]
            for row in table.rows:
                row.cells = [row.cells[n] for n in order]

    def replace(self, old, new):
        self.draft = map_claims(self.draft, lambda claim: new if old and claim.id == old.id else claim)

    def drop(self):
        if block := self.pick(block for block in self.draft.blocks() if block.all_claims()):
            for claim in block.all_claims() if self.chance.random() < 0.5 else [self.pick(block.all_claims())]:
                self.replace(claim, None)

    def reword(self):
        if old := self.pick(claim for claim in self.draft.claims() if claim.citations):
            verb = self.pick(each for each in VERBS if each not in old.wording)
            wording = old.evidence[0].quote.replace("reaches", verb)
            if facts(wording)[0] not in facts_of(self.draft.claims()):
                self.replace(old, says(wording, *old.evidence))

    def update(self):
        """An outdated statement gives way to what the sources say of that kiln now, if they say anything."""
        if old := self.pick(claim for claim in self.draft.claims() if claim.is_outdated):
            now = self.pick(each for each in self.quotes() if each[2].split()[1] == old.wording.split()[1])
            self.replace(old, now and self.restate(*now))

    def shuffle(self):
        sections = self.draft.sections
        lists = [sections, self.draft.summary, *(s.blocks for s in sections), *(b.claims for b in self.draft.blocks())]
        self.chance.shuffle(self.pick(each for each in lists if len(each) > 1) or [])

    def move(self):
        if blocks := self.pick(filter(None, [self.draft.summary, *(each.blocks for each in self.draft.sections)])):
            block = blocks.pop(self.chance.randrange(len(blocks)))
            self.insert(self.choose_blocks(may_be_summary=not (block.is_quoted or block.rows)), block)

    def move_sentence(self):
        places = [cell for b in self.draft.blocks() for cell in [b.claims, *(c for row in b.rows for c in row.cells)]]
        if len(places := list(filter(None, places))) > 1:
            source, target = self.chance.sample(places, 2)
            self.insert(target, source.pop(self.chance.randrange(len(source))))

    def rename(self):
        if section := self.pick([*self.draft.sections, None]):
            section.heading = f"Part {next(self.numbers)}"
        else:
            self.draft.title = f"Title {next(self.numbers)}"

    def reshape(self):
        if block := self.pick(block for block in self.draft.blocks() if block.claims):
            block.kind, block.is_task, block.is_quoted = self.chance.choice(["paragraph", "item", "step"]), False, False
