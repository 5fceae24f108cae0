"""Two written pages, on a ferry and a castle, which some questions need together."""

from domain.run import Request
from service.runs.advance import advance
from tests.support.revising import hand_in

DOCUMENTS = {
    "Ferry": [
        "In summer the ferry leaves every 20 minutes.",
        "In winter the ferry leaves every two hours.",
        "A ferry ticket costs 12 crowns.",
    ],
    "Castle": ["A ticket for the castle costs 30 crowns.", "In winter the castle garden is closed."],
}
PAGES = {
    "Ferry": "# Taking the ferry\nIn summer the ferry leaves every 20 minutes.[^F-1] "
    "In winter the ferry leaves every two hours.[^F-2] A ferry ticket costs 12 crowns.[^F-3] I would sit on deck.",
    "Castle": "# Visiting the castle\nA ticket for the castle costs 30 crowns.[^C-1] "
    "In winter the castle garden is closed.[^C-2]",
}
BOTH = "What do the ferry and the castle cost together?"
TABLE = """\
# Tickets and winter
The ferry is the cheaper of the two.[^F-3][^C-1][^judgement]

| Document | Ticket price | In winter | Dogs |
| --- | --- | --- | --- |
| Castle | 30 crowns[^C-1] | The garden is closed[^C-2] | not stated |
| Ferry | 12 crowns[^F-3] | Leaves every two hours[^F-2] | Not stated. |
"""
COLUMNS = ["Ticket price", "In winter", "Dogs"]


def write_documents(folder, **changed):
    for title, paragraphs in (DOCUMENTS | changed).items():
        (folder / f"{title}.md").write_text("\n\n".join([f"# {title}", *paragraphs]), encoding="utf-8")


def write_pages(services, folder):
    write_documents(folder)
    for name, draft in PAGES.items():
        note = f"What should I know about the {name.lower()}?"
        request = Request(note=note, sources=[str(folder / f"{name}.md")], researcher="agent", auto_approve=True)
        run = services.runs.start(request, also=request.sources, plan={"questions": [note]})
        advance(services, run.id)
        hand_in(services, run.id, draft)


def mark_of(brief, words):
    """The reference that a brief gives for the statement with these words."""
    line = next(line for line in brief.splitlines() if line.startswith("- ") and words in line and "[^" in line)
    return line[line.index("[^") :]
