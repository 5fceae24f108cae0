"""Messages and mailboxes, with their attachments."""

import re
from collections.abc import Iterator
from datetime import date
from email import message_from_bytes, policy
from email.message import EmailMessage, MIMEPart
from itertools import groupby
from typing import Any

import quotequail

from domain.decoding import decode
from domain.errors import UnreadableError
from tools.reading.admission import refuse_private_note
from tools.reading.boilerplate import strip_furniture, strip_invisible
from tools.reading.content import Block, Content, Raw, prefix_place
from tools.reading.formats import detect_format, extract
from tools.reading.html import parse
from tools.reading.inline import apply_styles
from tools.reading.plain import parse_plain_text
from tools.reading.walk import extract_blocks

_ENVELOPE = re.compile(rb"(?m)^From \S+ .*\d{4}.*\n(?=[\w-]+:)")
_BODIES = ("html", "plain")  # HTML keeps tables and lists that the plain copy loses
_QUOTED = "Quoted from an earlier message"


def read(raw: Raw) -> Content:
    # An editor that saves mail as text may leave it in UTF-16, or with a byte order mark.
    is_marked = raw.data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff"))
    data = (decode(raw.data).encode() if is_marked else raw.data).lstrip()
    data = data if b"\n" in data else data.replace(b"\r", b"\n")
    parts = [each for each in _ENVELOPE.split(data) if each.strip()] if raw.suffix == ".mbox" else [data]
    messages = [message_from_bytes(re.sub(rb"(?m)^>(?=From )", b"", each), policy=policy.default) for each in parts]
    if not any(message["from"] or message["subject"] for message in messages):
        raise UnreadableError("it is not mail: it names no sender or subject")
    if len(messages) == 1:
        return _read_message(messages[0], raw)
    content = Content([])
    for number, message in enumerate(messages, 1):
        one = _read_message(message, raw)
        blocks = prefix_place(one.blocks, f"message {number}")
        content.blocks += (block._replace(headings=(one.title, *block.headings)) for block in blocks)
        content.omissions += one.omissions
    return content


def _read_message(message: EmailMessage, raw: Raw) -> Content:
    sent = getattr(message["date"], "datetime", None)
    day: date | None = sent.date() if sent else None
    sender = next((each.display_name or each.addr_spec for each in getattr(message["from"], "addresses", ())), "")
    people = [Block(f"{name}: {message[name]}") for name in ("From", "To") if message[name]]
    own, quoted = (
        ", ".join(filter(None, [sender and f"{how} {sender}", str(day or "")])) for how in ("from", "quoted by")
    )
    content = Content([], str(message["subject"] or ""), day)
    for block in people + _read_body(message):
        content.blocks += prefix_place([block], quoted if _QUOTED in block.headings else own)
    for attachment in _iter_attachments(message, message.get_body(_BODIES)):
        _add_attachment(content, attachment, raw)
    return content


def _read_body(message: EmailMessage) -> list[Block]:
    body = message.get_body(_BODIES)
    if body is None:
        return []
    text = decode(_decode_payload(body), body.get_content_charset())
    # Outlook, and any program that forwards, puts the earlier message below a header and marks none of its lines.
    if body.get_content_subtype() == "html":
        blocks, thread = _read_html(text), quotequail.unwrap_html(text + "<p>") or {}
        own = len(_read_html(thread.get("html_top", "")))
    else:
        thread = quotequail.unwrap(text) or {}
        top = thread.get("text_top", "")
        cut = text.find(top) + len(top) if thread.get("type") == "forward" else len(text)
        own = len(blocks := _read_plain(text[:cut]))
        blocks += _read_plain(text[cut:])
    is_marked = any(_QUOTED in block.headings for block in blocks[own : own + 2])
    if thread.get("type") != "forward" or is_marked:
        return blocks
    return blocks[:own] + [block._replace(headings=(_QUOTED,)) for block in blocks[own:]]


def _read_html(markup: str) -> list[Block]:
    root = parse(markup + "<p>")
    apply_styles(root, "".join(root.xpath("//style/text()")))
    strip_invisible(root)
    strip_furniture(root)
    for quote in root.xpath("//blockquote[@type='cite' or contains(@class, 'gmail_quote')]"):
        quote[:0] = parse(f"<h6>{_QUOTED}</h6><p></p>").find("body")
        quote[1].text, quote.text = quote.text, None
    return extract_blocks(root)


def _read_plain(text: str) -> list[Block]:
    blocks: list[Block] = []
    for is_quoted, lines in groupby(text.split("\n"), lambda line: line.startswith(">")):
        found = parse_plain_text("\n".join(re.sub(r"^(> ?)+", "", line) for line in lines))
        blocks += (block._replace(headings=(_QUOTED,)) if is_quoted else block for block in found)
    return blocks


def _iter_attachments(part: Any, body: MIMEPart | None) -> Iterator[EmailMessage]:
    """Yield every part of a message except the body and its alternative forms, however deeply it is nested."""
    if part.get_content_maintype() != "multipart":
        yield from [] if part is body else [part]
        return
    for each in part.iter_parts():
        if part.get_content_subtype() != "alternative" or each.get_content_maintype() != "text":
            yield from _iter_attachments(each, body)


def _decode_payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _add_attachment(content: Content, attachment: EmailMessage, raw: Raw) -> None:
    name = attachment.get_filename() or attachment.get_content_type()
    is_logo = attachment.get_content_maintype() == "image" and attachment["content-id"]
    if is_logo or attachment.get_content_subtype().endswith("-signature"):
        return
    try:
        if attachment.get_content_type() == "message/rfc822":
            inner = _read_message(attachment.get_content(), raw)
        else:
            file = raw._replace(data=_decode_payload(attachment), name=name, charset=attachment.get_content_charset())
            refuse_private_note(name, file.data)
            inner = extract(detect_format(file, attachment.get_content_type(), is_named=True), file)
    except UnreadableError as error:
        content.omissions.append(f"its attachment {name} was skipped, as {error}")
        return
    blocks = prefix_place(inner.blocks, f"attachment {name}")
    content.blocks += (block._replace(headings=(name, *block.headings)) for block in blocks)
    content.omissions += (f"in {name}, {omission}" for omission in inner.omissions)
