"""A written page over two small documents, and the words with which a writer revises it."""

import re

from domain.run import Answer, Request
from service.runs.advance import advance

NOTE = "We need a room at the boathouse for five hours. What does it cost, and how do we book?"
PLAN = {"title": "Boathouse", "tags": ["boats"], "questions": [{"id": "q1", "text": "What does the boathouse cost?"}]}
SOURCES = {
    "Terms": [
        "The small room costs 28 crowns an hour. The small room has a piano.",
        "Send the hire form two weeks ahead.",
        "Bring proof of insurance, unless you are a member.",
        "The loft seats forty people.",
        "```sh\nbook --room small\n```",
    ],
    "Harbour": ["The slipway closes at dusk.", "Cars must be parked behind the chandlery."],
}
DRAFT = """\
# Boathouse
**Book the small room.**[^judgement] It costs 28 crowns an hour.[^T-1]
Your five hours come to 140 crowns.[^note][^=5 * 28]

## What to do
1. Send the hire form two weeks ahead.[^T-2] I would ask for the key too.
2. Bring proof of insurance, unless you are a member.[^T-3]
    - [ ] Look for the *policy* tonight.[^T-3][^judgement]
3. Book it with `book`:[^T-5]
   ```sh
   book --room small
   ```

## The place
### Rooms

| Room | Seats | Music |
| --- | --- | --- |
| Small | — | It has a piano[^T-1] |
| Loft | Forty[^T-4] | None |

### Outside
The slipway closes at dusk,[^H-1] so I would start early. Cars must be parked behind the chandlery.[^H-2]

> Dear Ann,
> may we have the small room?

## Open questions
- Whether the kitchen is included.
"""


def write_sources(folder, **changed):
    for title, paragraphs in (SOURCES | changed).items():
        (folder / f"{title}.md").write_text("\n\n".join([f"# {title}", *paragraphs]), encoding="utf-8")


def with_refs(draft, reader):
    """The draft with real references for `[^T-1]` and the like, where T is the first letter of a document."""
    labels = {each.source[0]: reader.read(each.source).passages[0].ref[:-2] for each in reader.documents().documents}
    return re.sub(r"\[\^([A-Z])-", lambda found: f"[^{labels[found[1]]}-", draft)


def edits(*pairs):
    return "\n".join(f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE" for old, new in pairs)


def cited(page, words):
    """These words as the page's draft has them, with the marks that follow."""
    return re.search(rf"{re.escape(words)}(?:\[\^[^\]]+\])*", page)[0]


def write_page(services, folder):
    """Have the page written through the service, over these sources in the folder."""
    write_sources(folder)
    run = services.runs.start(
        Request(note=NOTE, sources=[str(folder)], researcher="agent", auto_approve=True), plan=PLAN
    )
    advance(services, run.id)
    hand_in(services, run.id, DRAFT)


def hand_in(services, run_id, draft):
    draft = with_refs(draft, services.lookups.reader(run_id))
    services.runs.answer(run_id, Answer(action="submit", draft=draft, final=True))
    advance(services, run_id)


MOORING = """\
# Mooring
**Come before dark.**[^judgement] The slipway closes at dusk.[^H-1] See [[Boathouse]] for rooms.

## Getting there
Cars must be parked behind the chandlery.[^H-2] The loft seats forty people.[^T-4]

## Papers
- [ ] Send the hire form two weeks ahead.[^T-2]
- Bring proof of insurance, unless you are a member.[^T-3]
"""


def write_another(services, folder, draft=MOORING, note=NOTE):
    """Have a further page written over the same sources, with the same tag."""
    request = Request(note=note, sources=[str(folder)], researcher="agent", auto_approve=True, new_page=True)
    run = services.runs.start(request, plan=PLAN | {"title": draft.partition("\n")[0][2:]})
    advance(services, run.id)
    hand_in(services, run.id, draft)
    if services.runs.get(run.id).pause:  # it strays from the note
        services.runs.answer(run.id, Answer(action="approve"))
        advance(services, run.id)
