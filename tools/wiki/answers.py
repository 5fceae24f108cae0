"""Answers made only of what the vault already says: claims that we vouch for, and the user's own words."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date

from pydantic import BaseModel, Field

from domain.addresses import hide_credentials
from domain.asking import Turn
from domain.claim import Claim, ClaimKind, Confidence, Evidence
from domain.errors import NotFoundError, VaultError, tolerate_missing_encoder
from domain.frontmatter import split_frontmatter
from domain.obsidian import remove_comments
from domain.page import Page
from domain.text import sentences, squeeze, stems, words
from tools.reading.masking import mask_text
from tools.verify import invented
from tools.verify.names import unknown_lowercase_names
from tools.wiki.days import find_days
from tools.wiki.search import MAX_QUERY, Result, WikiSearch, validate_query
from vault.merging.remarks import list_remarks
from vault.pages.captures import path_of
from vault.pages.ledger import Ledger
from vault.storage.disk import read_text

PRONOUNS = frozenset({"it", "its", "they", "them", "their", "that", "this", "these", "those"})
_PAGES = 8
_WEIGHED = 24  # statements that the reranker reads
_MOST = 5
_MARGIN = 4.0  # logits below the best answer from which a statement is only on the subject
_SAME_DAY = 2.5  # logits that the reranker gives for a shared date alone, whatever is asked about that day
_LONG_PASSAGE = 500  # characters from which a note's paragraph is taken in sentences
_MOST_WORDS = 0.75  # of the question's, which a statement must hold when there is no reranker
_GOING_ON = frozenset({"and", "but", "or", "about"})  # as in "and in winter?" or "what about dogs?"
_LIST_MARK = re.compile(r"^(?:> ?|[-*+] |\d+[.)] |\[[ xX]\] )+")
_AMOUNT = re.compile(r"\b(?:at|to|for|than|above|below|over|under|an?) [-−$€£]?(?!\d{4}\b)\d[\d,.]*(?: ?°[CF]?)?")


class CitedClaim(BaseModel):
    id: str
    text: str
    confidence: Confidence
    paraphrased: bool
    kind: ClaimKind = "fact"
    evidence: list[Evidence]
    page: str
    title: str
    is_outdated: bool = Field(default=False, exclude=True)  # then it is never given as an answer
    block: str  # the id of the block that holds it on its page


class OwnWords(BaseModel):
    """A passage that the user wrote, in a note or on a page. No source stands behind it."""

    text: str
    page: str
    title: str


class Reply(BaseModel):
    question: str
    known: bool
    claims: list[CitedClaim] = []
    notes: list[OwnWords] = []
    outdated: list[str] = []  # the pages on which a statement would answer, were it not outdated
    related: list[Result] = []  # the nearest pages, whether or not they answer
    warnings: list[str] = []


Statement = CitedClaim | OwnWords


def ask(
    wiki: WikiSearch,
    question: str,
    only: Callable[[Ledger], list[Claim]] | None = None,
    earlier: Sequence[Turn] = (),
) -> Reply:
    """Answer a question with the vault's cited claims and the user's own words, or say that it is not known.

    `only` chooses the claims of a page that may answer. With it, the user's own words are not read.
    A follow-up to `earlier` questions is first put to the pages that answered the last of them.
    """
    question = validate_query(question)
    if earlier and (reply := _follow_up(wiki, question, earlier)):
        return reply
    results = wiki.search(question, 8 * _PAGES if only else 2 * _PAGES)
    results = [result for result in results if result.kind == "page" or not only]
    statements = _read_statements(wiki, results, only)
    days = _find_dated_notes(wiki, question)
    return _make_reply(wiki, question, statements, results, lambda among: _find_answers(wiki, question, among, days))


def _follow_up(wiki: WikiSearch, question: str, earlier: Sequence[Turn]) -> Reply | None:
    """Return the answer from the last answer's pages, or None if the question stands alone and they lack it.

    What has the follow-up's own words is weighed against both questions, so that the last answer is not given again.
    Failing that, a pronoun is taken to mean the subject of the best of those pages.
    """
    both = " ".join([*(turn.question for turn in earlier[-2:]), question])[-MAX_QUERY:]
    results = [result for result in wiki.search(both, 2 * _PAGES) if result.page in earlier[-1].pages]
    wanted = stems(question)

    def choose(among: list[Statement]) -> list[Statement]:
        having = [each for each in among if len(wanted & stems(each.text)) >= _MOST_WORDS * len(wanted) > 0]
        if having:
            return _select_answers(wiki, both, having, {}) or _find_answers(wiki, question, having, {})
        if not among or PRONOUNS.isdisjoint(words(question)):
            return []
        return _find_answers(wiki, f"{results[0].title.lower()}: {question}", among, {})

    reply = _make_reply(wiki, question, _read_statements(wiki, results, None), results, choose)
    return reply if reply.known or reply.outdated or (results and not stands_alone(question)) else None


def stands_alone(question: str) -> bool:
    """Whether a question names its own subject: it has no pronoun, goes on from nothing, and is no single word."""
    said = words(question)
    return len(stems(question)) > 1 and PRONOUNS.isdisjoint(said) and _GOING_ON.isdisjoint(said[:2])


def _read_statements(
    wiki: WikiSearch, results: list[Result], only: Callable[[Ledger], list[Claim]] | None
) -> list[Statement]:
    statements: dict[str, Statement] = {}
    for result in [result for result in results if result.kind in ("page", "note")][:_PAGES]:
        for statement in _read_page(wiki, result, only) if result.kind == "page" else _read_note(wiki, result):
            if statement.text not in statements or _is_outdated(statements[statement.text]):
                statements[statement.text] = statement
    return list(statements.values())


def _make_reply(
    wiki: WikiSearch,
    question: str,
    statements: list[Statement],
    results: list[Result],
    choose: Callable[[list[Statement]], list[Statement]],
) -> Reply:
    chosen = choose([each for each in statements if not _is_outdated(each)])
    outdated = choose(list(filter(_is_outdated, statements)))
    return Reply(
        question=question,
        known=bool(chosen),
        claims=[each for each in chosen if isinstance(each, CitedClaim)],
        notes=[each for each in chosen if isinstance(each, OwnWords)],
        outdated=list(dict.fromkeys(each.page for each in outdated)),
        related=results[:3],
        warnings=wiki.warnings,
    )


def _find_answers(wiki: WikiSearch, question: str, among: list[Statement], days: dict[str, str]) -> list[Statement]:
    """Return the statements that answer the question, or none if they are about something else of the kind."""
    chosen = _select_answers(wiki, question, among, days) if among else []
    asked, answered = _strip_false_names(question), " ".join(_add_context(each, days) for each in chosen)
    return [] if invented(asked, answered) or unknown_lowercase_names(asked, answered) else chosen


def _is_outdated(statement: Statement) -> bool:
    return isinstance(statement, CitedClaim) and statement.is_outdated


def _find_dated_notes(wiki: WikiSearch, question: str) -> dict[str, str]:
    """Return the path of each note about a day that the question names, with the question's words for that day."""
    mentions = find_days(question, date.today())
    return {place.path: words for day, words in mentions for place in wiki.files.places(wiki.files.dated(day))}


def _strip_false_names(question: str) -> str:
    """Return the question without its first capital and its amounts, which would be mistaken for names."""
    return _AMOUNT.sub("", question[0].lower() + question[1:])


def _read_page(wiki: WikiSearch, result: Result, only: Callable[[Ledger], list[Claim]] | None) -> list[Statement]:
    try:
        page = wiki.vault.page(result.page)
        # An outdated statement is weighed too, so that the user learns why there is no answer.
        claims = only(page) if only else [c for c in wiki.vault.shown(page) if c.evidence and not c.is_own]
        own = [] if only else _read_remarks(wiki, page)
    except (NotFoundError, VaultError) as error:
        wiki.warn(str(error))
        return []
    return [] if page.is_retired else [*(_cite_claim(claim, page) for claim in claims), *own]


def _read_remarks(wiki: WikiSearch, page: Ledger) -> list[OwnWords]:
    """Return what the user has written on the page or reworded there, without their comments and secrets."""
    text = remove_comments(split_frontmatter(read_text(wiki.vault.root / page.path) or "")[1], strictly=True)
    remarks = (remark.text for remark in list_remarks(page.base, text) if not remark.text.startswith("#"))
    plain = (hide_credentials(mask_text(_LIST_MARK.sub("", remark))) for remark in remarks)
    return list(_split_own_words(plain, page.path, page.title))


def _cite_claim(claim: Claim, page: Page) -> CitedClaim:
    return CitedClaim(
        id=claim.id,
        text=claim.text,
        confidence=claim.confidence,
        paraphrased=claim.is_paraphrase,
        kind=claim.kind,
        evidence=[each.model_copy(update={"capture": path_of(each)}) for each in claim.evidence if not each.falls],
        is_outdated=claim.is_outdated,
        page=page.path,
        title=page.title,
        block=next(block.id for block in page.blocks() if any(each.id == claim.id for each in block.all_claims())),
    )


def _read_note(wiki: WikiSearch, result: Result) -> Iterator[OwnWords]:
    document = wiki.files.document_at(result.page)
    return _split_own_words((each.text for each in (document.passages if document else ())), result.page, result.title)


def _split_own_words(paragraphs: Iterable[str], page: str, title: str) -> Iterator[OwnWords]:
    for paragraph in paragraphs:
        for text in sentences(paragraph) if len(paragraph) > _LONG_PASSAGE else [paragraph]:
            if text and not text.endswith(("?", "？")) and text != title:  # a question is no answer
                yield OwnWords(text=squeeze(text), page=page, title=title)


def _add_context(statement: Statement, days: dict[str, str]) -> str:
    text = statement.text if statement.title in statement.text else f"{statement.title}: {statement.text}"
    return f"On {days[statement.page]}: {text}" if statement.page in days else text


def _select_answers(
    wiki: WikiSearch, question: str, statements: list[Statement], days: dict[str, str]
) -> list[Statement]:
    """Return the few statements that answer the question, best first."""
    if not (wanted := stems(question)):
        return []
    texts = [_add_context(each, days) for each in statements]
    shares = [len(wanted & stems(text)) / len(wanted) for text in texts]
    order = sorted(range(len(texts)), key=lambda number: -shares[number])
    with tolerate_missing_encoder(wiki.warn, "answers are chosen by their words alone"):
        weighed = _shortlist_texts(wiki, question, texts, order)
        logits = dict(zip(weighed, wiki.encoders.rerank(question, [texts[n] for n in weighed]), strict=True))
        logits = {n: logit - _SAME_DAY if statements[n].page in days else logit for n, logit in logits.items()}
        bar = max(wiki.settings.ask_threshold, max(logits.values(), default=0) - _MARGIN)
        return [statements[n] for n in sorted(logits, key=lambda n: -logits[n]) if logits[n] >= bar][:_MOST]
    return [statements[number] for number in order if shares[number] >= _MOST_WORDS][:_MOST]


def _shortlist_texts(wiki: WikiSearch, question: str, texts: list[str], by_words: list[int]) -> list[int]:
    """Return the indexes of the texts to rerank: half chosen by shared words, and half by meaning."""
    if len(texts) <= _WEIGHED:
        return by_words
    rest = sorted(by_words[_WEIGHED // 2 :])[: 4 * _WEIGHED]
    vectors = wiki.encoders.embed([question, *(texts[number] for number in rest)])
    by_meaning = (-(vectors[1:] @ vectors[0])).argsort(kind="stable")[: _WEIGHED // 2]
    return by_words[: _WEIGHED // 2] + [rest[int(number)] for number in by_meaning]
