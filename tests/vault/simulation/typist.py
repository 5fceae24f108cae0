"""What the user does to a page in an editor. Each step returns the facts that may leave, or None if it had no place."""

import re

from tests.support.vaults import formatted
from tests.vault.simulation.facts import CITATION, ENDING, NOT_PROSE, list_tables, spaced
from vault.merging.base import units_of


class Typist:
    def __init__(self, chance, numbers, clone, name):
        self.chance, self.numbers, self.clone, self.name = chance, numbers, clone, name
        self.file = clone.file(name)

    def rewrite(self, pattern, replacement):
        """Edits the page outside its disputes and footnotes. Says whether there was such a place."""
        text = self.file.read_text()
        places = list(re.finditer(pattern, NOT_PROSE.sub(lambda hidden: "\0" * len(hidden[0]), text)))
        if found := places and self.chance.choice(places):
            self.file.write_text(text[: found.start()] + found.expand(replacement) + text[found.end() :])
        return bool(found)

    def type(self, pattern, replacement, kind="Mine"):
        mine = f"{kind}{next(self.numbers)}x"
        if not self.rewrite(pattern, replacement.replace("MINE", mine)):
            return None
        self.clone.typed[self.name].add(mine)
        return set()

    def add(self, is_apart=False):
        places = [
            (r"\Z", "\nMINE.\n"),
            (r"(?m)^## .*\n", r"\g<0>\nMINE.\n\n"),
            (r"\nversion: \d+", r"\g<0>\nMINE: kept"),
            (r"(?m)^- .*\^b-\w+\n(?! )", r"\g<0>  - MINE\n", "Below"),
            (r"(?m)^(\d+\. ).*\^b-\w+\n(?! )", r"\g<0>\1MINE.\n", "Below"),
            (r"(?m)^Kiln.*\^b-\w+\n", r"\g<0>\nMINE.\n\n", "Below"),
        ]
        return self.type(*self.chance.choice(places[:3] if is_apart else places))

    def tabulate(self):
        """Adds a row or a column to a table."""
        if not (tables := list_tables(self.clone.views[self.name].prose)):
            return None
        header, _, *rows = table = self.chance.choice(tables)
        lines = "".join(r"\| *" + r" *\| *".join(map(re.escape, row)) + r" *\|\n" for row in table)
        mine, place = f"Cell{next(self.numbers)}x", self.chance.randrange(1, len(header))
        if self.chance.random() < 0.7:
            row = [f"Own{next(self.numbers)}x", *(mine if n == place else "" for n in range(1, len(header)))]
            table.insert(self.chance.randint(2, len(table)), row)
        else:
            chosen = self.chance.choice(rows)
            for row, cell in zip(table, [f"Own{next(self.numbers)}x", "---", *[""] * len(rows)], strict=True):
                row.insert(place, mine if row is chosen else cell)
        if not self.rewrite(lines, "".join(f"| {' | '.join(row)} |\n" for row in table).replace("\\", r"\\")):
            return None
        self.clone.typed[self.name].add(mine)
        self.clone.cells[mine] = header[place]
        return set()

    def choose_fact(self):
        shown = sorted(self.clone.shown[self.name])
        return self.chance.choice(shown) if shown else "Nothing"

    def strike(self, fact):
        self.clone.deleted[self.name].add(fact)
        return {fact}

    def delete(self):
        fact = self.choose_fact()
        alone = rf'(?m)^(?:> )?- \*\*[^*]+\*\*[\s>]+"{spaced(fact)}"{CITATION}[\s>]+\^b-\w+\n(?! )'
        ending = CITATION if "reaches" in fact else ENDING
        done = (
            self.rewrite(spaced(fact) + ending + " ?", "") or self.rewrite(alone, "") or self.rewrite(spaced(fact), "…")
        )
        return self.strike(fact) if done else None

    def reword(self):
        fact = self.choose_fact()
        done = self.type(spaced(fact) + (r"(?=\[\^)" if "reaches" in fact else ""), "MINE is how I would put it.")
        return None if done is None else self.strike(fact)

    def annotate(self):
        fact = self.choose_fact()
        return self.type(spaced(fact) + (f'"?{CITATION}' if "reaches" in fact else ENDING), r"\g<0> MINE.", "Remark")

    def tick(self):
        return set() if self.rewrite(r"- \[ \] ", "- [x] ") else None

    def format(self):
        style = self.chance.choice(["gfm", "obsidian"]), self.chance.choice(["keep", "no", 40, 72])
        root, view = self.clone.vault.root, self.clone.views[self.name]
        others = sorted(root.glob("raw/sources/*")) + sorted(root.glob("wiki/concepts/*"))
        for file in (self.file, *self.chance.sample(others, self.chance.random() < 0.3)):
            file.write_text(formatted(file.read_text(), *style))
        text, base = self.file.read_text(), view.page.base
        before, after = ({unit.key for unit in units_of(each) if base.wrote(unit)} for each in (view.text, text))
        changed = {key for key in before - after if key in text or key[0] != "["}  # it drops uncited footnotes
        assert not changed, f"formatting is an edit of {changed}:\n{text}"
        return set()
