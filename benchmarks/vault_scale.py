"""How the time to publish one page grows with the vault: `python -m benchmarks.vault_scale [SMALL LARGE]`.

`build_vault` is for other benchmarks too. It writes the files that publishing would, without a commit for each.
"""

import os
import random
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from domain.claim import Claim, Evidence
from domain.page import Block, Draft, Section
from domain.plan import Plan, Question
from domain.publication import Publication
from domain.settings import Settings
from domain.source import Document, Passage
from domain.text import digest
from vault.changes.publish import Receipt
from vault.changes.revisions import HISTORY, PageVersion, Revision, record_path
from vault.merging.base import Base
from vault.obsidian import frontmatter
from vault.pages.captures import render_capture
from vault.pages.ledger import Ledger
from vault.pages.render import render_page
from vault.pages.update import with_block_ids
from vault.storage import names
from vault.storage.git import Git
from vault.store import Vault

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aeiou"]
_WORDS = [first + second + end for first in _SYLLABLES for second in _SYLLABLES for end in "nl"]


def invent(number: int, tag_count: int, library: Path = Path("/library")) -> Publication:
    """A page of five quotes in made-up words. As in real vaults, a few tags are on very many pages."""
    chance = random.Random(number)
    title = f"{' '.join(chance.sample(_WORDS, 2)).capitalize()} {number}"
    tags = list(dict.fromkeys(_WORDS[int(tag_count ** chance.random()) - 1] for _ in range(3)))
    texts = (f"{title} {' '.join(chance.sample(_WORDS, 20) + tags)}." for _ in range(5))
    passages = tuple(Passage(number=n, text=text) for n, text in enumerate(texts, 1))
    source = Document(origin=str(library / f"{number}.md"), title=title, passages=passages)
    blocks = [Block(claims=[Claim.quoting(Evidence.of(source, each.number, each.text))]) for each in passages]
    draft = Draft(title=title, tags=tags, summary=blocks[:1], sections=[Section(heading="Findings", blocks=blocks[1:])])
    plan = Plan(title=title, questions=[Question(id="q1", text=f"What is {title}?")], sources=[str(library)])
    return Publication(run_id=f"run-{number}", note=title, plan=plan, draft=draft, documents=[source])


def _files(run: Publication, now: datetime) -> tuple[Revision, dict[str, str]]:
    page_id, source = "p-" + digest(run.run_id, length=10), run.documents[0]
    path = f"{names.SYNTHESES}/{run.draft.title}.md"
    page = Ledger(**dict(with_block_ids(run.draft)), id=page_id, path=path, created=now, updated=now, runs=[run.run_id])
    page.base = Base.of(markdown := render_page(page, str))
    receipt = Receipt(run=run.run_id, page=page_id, outcome="created", plan=run.plan)
    version = PageVersion(id=page_id, path=path, version=1, outcome="created")
    return Revision(
        id=page_id[2:], time=now, summary=f"Create {page.title}", kind="other", run=run.run_id, pages=[version]
    ), {
        path: markdown,
        names.ledger_path(page_id): page.model_dump_json(indent=1, exclude_defaults=True),
        names.capture_path(source.title, source.id): render_capture(source),
        names.note_path(run.run_id): frontmatter.render({"sourcebook": "note"}) + run.note,
        names.plan_path(run.run_id): receipt.model_dump_json(),
    }


def build_vault(settings: Settings, pages: int, library: Path = Path("/library")) -> Vault:
    """A committed vault of `invent(0, pages // 5)` and so on. Only the last page's tags have concept pages."""
    vault, now, revisions = Vault(settings), datetime.now(UTC), []
    for folder in (names.SYNTHESES, "meta/pages", "meta/plans", HISTORY, "raw/sources", "raw/notes"):
        (vault.root / folder).mkdir(parents=True)
    for number in range(pages - 1):
        revision, files = _files(invent(number, pages // 5, library), now)
        revisions.append(revision)
        for path, text in files.items():
            (vault.root / path).write_text(text, encoding="utf-8")
        (vault.root / record_path(revision.id)).write_text(revision.model_dump_json(), encoding="utf-8")
    log = (f"- {now:%F %R} UTC · {r.summary} · created {names.link(r.pages[0].path)} ^{r.id}\n" for r in revisions)
    (vault.root / names.LOG).write_text(frontmatter.render({"sourcebook": "log"}) + "".join(log), encoding="utf-8")
    _import_into_git(vault.root)
    vault.publish(invent(pages - 1, pages // 5, library))  # writes the index and the tag graph, and fills the cache
    return vault


def _import_into_git(root: Path) -> None:
    git = Git(root, None, root)
    git.run("init", "--quiet")
    git.run("-c", "core.bigFileThreshold=1", "add", ".")  # straight into one pack
    git.run(
        "-c", "user.name=Benchmark", "-c", "user.email=benchmark@localhost", "commit", "--no-gpg-sign", "-qm", "Fill"
    )


def _timed_publication(vault: Vault, run: Publication) -> tuple[float, float]:
    """Seconds of CPU, git's included, and of wall time."""
    cpu, wall = sum(os.times()[:4]), time.perf_counter()
    vault.publish(run)
    return sum(os.times()[:4]) - cpu, time.perf_counter() - wall


def main(small: int = 1_000, large: int = 10_000) -> int:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        vaults = {
            size: build_vault(Settings(vault=Path(folder, str(size)), state=Path(folder, "state")), size)
            for size in (small, large)
        }
        # Taking turns spreads any other load over both.
        rounds = [[_timed_publication(vaults[size], invent(size + n, size // 5)) for size in vaults] for n in range(15)]
    ratios = []
    for number, clock in enumerate(("CPU", "wall")):
        first, second = (median(each[size][number] for each in rounds) for size in (0, 1))
        ratios.append(second / first)
        print(f"{clock}: {first:.3f} s at {small} pages, {second:.3f} s at {large}; ratio {second / first:.2f}")
    return int(max(ratios) > 3)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
