"""A table across documents: its rows in the plan, its part of the brief, and what search alone can make of it."""

from domain.addresses import strip_credentials
from domain.claim import Claim, Evidence
from domain.errors import InputError, NotFoundError, tolerate_missing_encoder
from domain.page import Block, Draft, Row
from domain.plan import Plan
from domain.table import CORNER, MAX_CELLS, MAX_ROWS
from domain.text import digest, sentences, stems
from graphs.context import RunContext
from graphs.findings import verify_quotes
from prompts.research import TABLE
from tools.draft.table import RowDocument, list_row_documents
from tools.lookup.documents import filter_documents, find_document, is_pattern
from vault.pages.footnotes import inline

_PASSAGES, _SENTENCES = 3, 8  # that search weighs for one cell
_QUOTE_WORDS = range(3, 61)
_BY_SEARCH = (
    "Each cell is a sentence that search found under or near its column's words. Nobody has checked that it answers. "
    "A dash means that search found none, not that the document is silent."
)


def choose_rows(run: RunContext, plan: Plan) -> Plan:
    """Return the plan with its rows as the names of documents: by default all, and for a pattern all that fit.

    Raises `InputError` for a name that is no document, and for a table that is too large.
    """
    if not plan.columns:
        return plan
    names = [name for row in plan.rows or ["*"] for name in _name_documents(run, plan, row)]
    rows = list(dict.fromkeys(names))
    if not (rows or plan.updates):
        raise InputError("A table needs documents for its rows. Name files, a folder or addresses as its sources.")
    if len(rows) > (most := min(MAX_ROWS, MAX_CELLS // len(plan.columns))):
        raise InputError(
            f"A table with these columns has at most {most} rows, and this one would have {len(rows)}. "
            "Name fewer documents as its rows or sources, or use a pattern such as trials/*.pdf."
        )
    return plan.model_copy(update={"rows": rows})


def _name_documents(run: RunContext, plan: Plan, row: str) -> list[str]:
    library = run.library
    urls = (strip_credentials(source) for source in plan.sources if "://" in source)
    addresses = [url for url in urls if row in ("*", url)]  # they are read only after approval
    if is_pattern(row):
        if not (names := sorted(name for name, _ in filter_documents(library, row)) + addresses) and row != "*":
            raise InputError(f"No document fits the row {row}. Check the pattern.")
        return names
    try:
        return addresses or [library.name_of(find_document(library, row).origin)]
    except NotFoundError as error:
        if plan.updates:  # its row stays on the page
            return []
        raise InputError(f"The table cannot have that row. {error}") from None


def describe_table(run: RunContext, plan: Plan, is_revision: bool) -> str:
    """Return the brief's rules for the table and, for a new one, its documents and its empty rows."""
    if not plan.columns or is_revision:
        return TABLE.strip() if plan.columns else ""
    rows = _list_rows(run, plan)
    lines = [[CORNER, *map(inline, plan.columns)], ["---"] * (len(plan.columns) + 1)]
    lines += [[inline(each.label), *["…"] * len(plan.columns)] for each in rows]
    empty = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([TABLE.strip(), empty, f"In that order, the documents are: {'; '.join(e.name for e in rows)}"])


def _list_rows(run: RunContext, plan: Plan) -> list[RowDocument]:
    rows = list_row_documents(run.library, plan.rows)
    for name in sorted(set(plan.rows) - {each.name for each in rows}):
        run.journal.warn(f"The table has no row for {name}, which could not be read.")
    return rows


def search_table(run: RunContext, plan: Plan) -> Draft:
    """Return the table that search alone can make: quotes as leads, and no claim that a document is silent."""
    rows = [
        Row(label=document.label, cells=[_quote_cell(run, document, column) for column in plan.columns])
        for document in _list_rows(run, plan)
    ]
    gaps = [f"Search found nothing for any column in “{row.label}”." for row in rows if not any(row.cells)]
    table = Block(kind="table", corner=CORNER, columns=plan.columns, rows=rows)
    return Draft(title=plan.title, researcher="encoders", summary=[table], gaps=gaps, notices=[_BY_SEARCH])


def _quote_cell(run: RunContext, row: RowDocument, column: str) -> list[Claim]:
    """Return the document's best sentence that has a word of the column, in itself or in its heading."""
    run.journal.check_cancelled()
    wanted, document = stems(column), run.library.document(row.source, row.origin)
    found = [
        (hit.passage, sentence)
        for hit in run.library.search(column, _PASSAGES, [row.source])
        for sentence in sentences(hit.passage.text)
        if hit.passage.kind != "code" and len(sentence.split()) in _QUOTE_WORDS
        if wanted & stems(" ".join([*hit.passage.headings[-1:], sentence]))
    ][:_SENTENCES]
    if not found:
        return []
    best = 0
    with tolerate_missing_encoder():
        logits = run.encoders.rerank(column, [": ".join([*each.headings[-1:], text]) for each, text in found])
        best = max(range(len(found)), key=logits.__getitem__)
    claim = Claim.quoting(Evidence.of(document, found[best][0].number, found[best][1]), supports=column)
    claim.id, claim.context = "c-" + digest(claim.id, row.name, column, length=10), f"{row.label}, {column}"
    return list(filter(None, [verify_quotes(run, claim)]))
