"""A vault and runs with something on every screen of the browser."""

from datetime import date

from domain.experiment import Terms
from domain.proposals import Edit
from domain.run import ACTIONS, Request
from features import answering
from features.factchecks import Upload, start_check
from features.proposals.deciding import file_proposal
from features.proposals.patches import draft_patch
from features.upkeep import references
from service.runs.advance import advance
from tests.support.documents import claim, document
from tests.support.pauses import DETAILS, paused
from tests.support.proposals import LESSON, PLANTED, finished_run, inquiry_with_laws
from tests.support.service import NOTE, PAGES
from tests.support.upkeep import rewrite, write_page
from tests.support.vaults import conflict, publication
from tests.support.written import boathouse
from vault.pages.footnotes import cited_by

DIARY = """---
tags: [places/city]
seen: "[[Boathouse]]"
---
A ==fine== day at [[Boathouse]], and then [[Nara]]. #⛵

- [x] Pay
- [ ] Row

> [!warning]
> Mind the tide.

| Day | Boat | Crew | From | To | Weather |
| --- | --- | --- | --- | --- | --- |
| Monday | Skiff | Two | Slipway | Lighthouse | Fair |
"""


def furnish(visitor, library):
    """Fills the visitor's vault and run store, and returns the address of each screen by name."""
    fixed = "check inbox runs wiki history conflicts dashboard upkeep upkeep/intake upkeep/references inquiries"
    fixed += " upkeep/documents inquiries/reading inquiries/skills inquiries/proposals"
    plain = {"research": "/"} | {name: f"/{name}" for name in fixed.split()}
    return plain | _write_pages(visitor, library) | _start_runs(visitor, library) | _inquire(visitor.services, library)


def address_first_quote(page):
    block = next(iter(page.blocks()))
    return f"/wiki/{page.id}?cite={next(iter(cited_by(block.claims[0])))}&block={block.id}"


def _write_pages(visitor, library):
    vault = visitor.vault
    vault.publish(boathouse().model_copy(update={"next_review": date(2020, 1, 31)}))
    (vault.root / "Diary.md").write_text(DIARY, encoding="utf-8")
    hot, cool = (document(name, f"A kiln reaches {heat} degrees.") for name, heat in (("Book", 1200), ("Blog", 900)))
    vault.publish(publication("Kilns", hot, cool, conflicts=[conflict(claim(hot), claim(cool), "later")]))
    write_page(visitor.services, library)
    rewrite(library, "1,300", "1,280")
    boats = vault.page("Boathouse")
    return {
        "page": f"/wiki/{boats.id}",
        "evidence": address_first_quote(boats),
        "outdated": address_first_quote(vault.page("Firing")),
        "note": "/wiki/Diary",
        "tag": "/wiki?tag=pottery",
        "backlinks": "/backlinks/Boathouse",
        "unwritten": "/wiki/Nara",
        "missing": "/nowhere",
        "review": f"/upkeep/pages/{boats.id}",
        "reshape": f"/reshape/{boats.id}",
        "search": "/search?q=kiln",
    }


def _start_runs(visitor, library):
    services, sources = visitor.services, [str(library)]
    runs = {f"pause {kind}": paused(visitor, kind) for kind in DETAILS}
    runs["pause experiment"] = script = paused(visitor)
    terms = Terms(script="print(5 * 28)", sources={}, limits="60 seconds").model_dump()
    pause = {"kind": "experiment", "details": terms, "actions": ACTIONS["experiment"]}
    services.store.update(script, pause=services.store.row(script).pause | pause)
    runs["run"] = services.runs.start(Request(note=NOTE, sources=sources, auto_approve=True)).id
    memo = Upload.of_text(f"{PAGES['Moss'][0]} The ferry leaves at nine.")
    runs["checked"] = start_check(services, memo, sources, None).id
    asked = answering.start(services, NOTE, sources)[1].id
    for run in (runs["run"], runs["checked"], asked):
        advance(services, run)
    return {name: f"/runs/{run}" for name, run in runs.items()} | {"answer": f"/ask?run={asked}"}


def _inquire(services, library):
    law = inquiry_with_laws(services)[0]
    references.keep(services.vault, "https://clay.example/glazes", None, "Glazes")
    change = Edit(reason="A figure lacked its unit.", new=f"{LESSON} {PLANTED}")
    patch = file_proposal(services, draft_patch(services, finished_run(services, library).id, edit=change))
    return {
        "item": f"/inquiries/items/{law.id}",
        "laws": "/inquiries/laws?inquiry=Clay",
        "proposal": f"/inquiries/proposals/{patch.id}",
    }
