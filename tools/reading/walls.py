"""Pages that stand in for the one that was asked for: checks for robots, and demands for scripts or a sign-in."""

import re

from domain.errors import UnreadableError
from tools.reading.content import Block
from tools.reading.elements import Element

_DEMAND = re.compile(
    r"(?i)((^|[.!?,] )|please |you (must|need to|have to) )(enable|turn on|allow|activate|accept)\b[^.]{0,40}"
    r"\b(javascript|js|scripts|cookies)\b"
    r"|\b(this|our) (web ?)?(site|page|app|application) (requires|needs|uses) (javascript|scripts|cookies)"
    r"|\b(javascript|cookies) (is|are|must be) (disabled|required|not available|enabled|turned)"
    r"|work (properly )?without javascript|^(just a moment|access denied|loading)\W*$"
    r"|(subscribe|sign in|log in) to (continue|read)"
)
_CHECK = re.compile(
    r"(?i)(checking|verifying) your (browser|connection)|are you a (robot|human)"
    r"|(verify(ing)?|confirm|prove|mak(e|ing) sure) (that )?you( are|['’]re) (not )?(a )?(human|(ro)?bot)"
)
# What the challenge pages of Anubis, Fastly, Cloudflare and DataDome load, in any language.
_CHALLENGE = re.compile(
    r"anubis_challenge|/\.within\.website/x/cmd/anubis/|/_fs-ch-\w+/(assets/styles|errors)|_cf_chl_opt|captcha-delivery"
)
_REMAINDER = 150  # characters beside a demand that still make no article
_LONGEST_CHALLENGE = 2000


def has_challenge_markup(root: Element) -> bool:
    return bool(
        _CHALLENGE.search(
            " ".join(root.xpath("//script/text() | //script/@src | //iframe/@src | //link/@href | //@id"))
        )
    )


def moves_on(root: Element) -> bool:
    """Return whether the page replaces itself with another."""
    return any(meta.get("http-equiv", "").lower() == "refresh" for meta in root.iter("meta"))


def refuse_wall(blocks: list[Block], is_challenge: bool, is_passing: bool) -> None:
    """Raise `UnreadableError` for a wall. The flags are from `has_challenge_markup` and `moves_on`."""
    length = sum(len(block.text) for block in blocks)
    if length > _LONGEST_CHALLENGE:
        return
    rest = [block for block in blocks if not (_DEMAND.search(block.text) or _CHECK.search(block.text))]
    is_announced = any(_CHECK.match(block.text) or _CHECK.match("".join(block.headings[:1])) for block in blocks[:1])
    if is_challenge or (is_announced and length < 4 * _REMAINDER) or (is_passing and len(rest) < len(blocks)):
        raise UnreadableError("it is a site's check for robots; save the page from a browser instead")
    if len(rest) < len(blocks) and length <= 4 * _REMAINDER and sum(len(block.text) for block in rest) < _REMAINDER:
        raise UnreadableError("it only asks for scripts, cookies or a sign-in; save the page from a browser instead")
