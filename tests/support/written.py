"""A page with all that a writer can put on one."""

from domain.claim import Calculation, Claim, Evidence, Span
from domain.page import Block, Row, Section
from domain.text import digest
from tests.support.documents import document
from tests.support.vaults import publication

HIRE = document(
    "Hire terms",
    "The small room costs 28 crowns an hour. It seats twenty.",
    "Send the hire form two weeks ahead.",
    "Bring proof of insurance.",
    "Members need no insurance of their own.",
    "book --room small\n  --hours 2",
)
RULES = document("Harbour rules", "The slipway closes at dusk.", origin="https://harbour.example/rules")
NOTE = document("Your note", "We need five hours.")


def quote(source, number, words=None):
    evidence = Evidence.of(source, number, words or source.passage(number).text)
    return evidence.model_copy(update={"kind": "Note"}) if source is NOTE else evidence


def says(wording, *evidence, marked=(), **fields):
    """A writer's sentence, its own if it has no evidence. `marked` are (words, kind) or (words, kind, target)."""
    spans = []
    for words, kind, *target in marked:
        start, end = wording.index(words), wording.index(words) + len(words)
        is_mark = kind in ("citation", "calculation")
        spans.append(Span(start=end if is_mark else start, end=end, kind=kind, target="".join(target)))
    fields = {"kind": "fact" if evidence or "calculations" in fields else "judgement"} | fields
    name = "c-" + digest(wording, fields.get("context", ""), length=10)
    return Claim(id=name, evidence=list(evidence), wording=wording, spans=spans, **fields)


def paragraph(*claims, **fields):
    return Block(kind="paragraph", claims=list(claims), **fields)


def boathouse(**options):
    price = quote(HIRE, 1, "The small room costs 28 crowns an hour.")
    decision = "Book the small room: your five hours cost 140 crowns."
    sums = [Calculation(expression="5 × 28", result="140")]
    summary = paragraph(
        says(decision, price, quote(NOTE, 1), calculations=sums, marked=[(decision, "strong")]),
        says("I would ask for the key a day early."),
    )
    form = [("the hire form", "link", "https://boathouse.example/hire")]
    tasks = [
        Block(is_task=True, claims=[says("Send the hire form two weeks ahead.", quote(HIRE, 2), marked=form)]),
        Block(is_task=True, claims=[says("Be insured, unless you are a member.", quote(HIRE, 3), quote(HIRE, 4))]),
        Block(is_task=True, claims=[says("Buy a cake."), says("Dr. Lund likes plums, e.g. Victorias, best of all.")]),
    ]
    both = "Twenty people fit, but the slipway shuts at dusk."
    marks = [("Twenty people fit", "citation", HIRE.id), ("dusk", "emphasis")]
    facts = paragraph(
        says("Timing: start early.", quote(RULES, 1), kind="judgement", marked=[("Timing:", "strong")]),
        says(both, quote(HIRE, 1, "It seats twenty."), quote(RULES, 1), marked=marks),
        says("The form takes a fortnight.", quote(HIRE, 2)),
        says("It has to be sent in first.", quote(HIRE, 2)),
        says("A caterer asks 90 crowns.", unsourced=True),
        says("Ferries run until 23:00.", unsourced=True),
    )
    command = says("book --room small\n  --hours 5", quote(HIRE, 5), kind="code", language="sh", adapted=True)
    command.evidence[0].shapes = ["code"]
    own_code = says("hours = 5\n\nprint(hours * 28)", kind="code", language="python")
    rows = [
        Row(
            label=name, cells=[[says("Yes", context=f"{name}, Quiet")], [says(seats, *cited, context=f"{name}, Seats")]]
        )
        for name, seats, cited in (("Small room", "Twenty", [quote(HIRE, 1, "It seats twenty.")]), ("Loft", "None", []))
    ]
    mail = [
        paragraph(says("Dear Ann,\nmay we have the small room?"), says("We need five hours."), is_quoted=True),
        Block(claims=[says("Saturday would suit us.")], is_quoted=True),
    ]
    sections = [
        Section(heading="What to do", blocks=tasks),
        Section(heading="The day", parent="Details", blocks=[facts]),
        Section(
            heading="Booking", parent="Details", blocks=[paragraph(says("Run this:"), command), paragraph(own_code)]
        ),
        Section(heading="Rooms", blocks=[Block(kind="table", columns=["Quiet", "Seats"], rows=rows)]),
        Section(heading="A mail to send", blocks=mail),
    ]
    about = {"researcher": "agent", "checked_by": ["rules"], "read_by": "a subagent of your assistant"}
    content = {"summary": [summary], "sections": sections} | about | options
    return publication("Boathouse", HIRE, RULES, NOTE, **content)
