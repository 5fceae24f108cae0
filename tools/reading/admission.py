"""Which files may be read at all. Folder listings, readers, mail attachments and experiments all ask here."""

import json
import os
import re
import stat
from collections.abc import Iterable, Sequence
from pathlib import Path

from domain.decoding import decode
from domain.errors import UnreadableError
from domain.privacy import is_marked_private, is_note_name
from tools.reading.content import Block

CREDENTIALS = "it is a file of passwords or keys, and those are never read"
LEADS_OUT = "it is a link that leads out of the source folder; name its target as a source to read it"
LEADS_TO_HIDDEN = "it leads to a hidden file, or to one of passwords or keys"
PRIVATE = "marked private"
NOT_REGULAR = "it is not a regular file"

_HIDDEN = re.compile(r"\..*|~\$.*|__MACOSX|\$RECYCLE\.BIN|Thumbs\.db|desktop\.ini", re.DOTALL)
_CREDENTIAL_NAME = re.compile(
    r"""(?ix)
    \.env(?:\..*)? | \.envrc | [._]netrc | \.(?:pgpass|npmrc|pypirc|htpasswd|git-credentials|my\.cnf|s3cfg|authinfo)
    | pgpass\.conf | kubeconfig(?:\.ya?ml)? | rclone\.conf | credentials | shadow | login\ data | key[34]\.db
    | cookies\.(?:txt|sqlite) | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)? | (?:secrets|\.ssh|\.aws|\.gnupg|\.password-store)/
    | .*\.(?:env|pem|p8|p12|pfx|ppk|jks|keystore|keychain(?:-db)?|kdbx?|1pif|1pux|psafe3|ovpn|tfvars|tfstate)
    | (?:.*[ ._-])?(?:secrets?|credentials?|passwords?|tokens?|api[_-]?keys?|service[_-]?account)
      (?:[ ._-].*)?\.(?:json|ya?ml|toml|ini|cfg|conf)
    | (?:secrets?|credentials?|password|logins)\.(?:txt|csv|json)
    | (?:.*[ ._-])?(?:passwords|access[ _-]?keys|(?:recovery|backup)[ _-]?codes)[\W\d_]*\.(?:txt|[ct]sv|xlsx?|ods|xml)
    | (?:bitwarden|lastpass|1password|dashlane|keepass\w*|nordpass|proton[ _]?pass)[ _-]?export.*\.(?:csv|json|xml|zip)
    | 1password\ emergency\ kit.*"""
)
# How key files, .netrc and the exports of password managers begin, whatever they are called.
_CREDENTIAL_START = re.compile(
    r"""(?sx)\s*(?:
    -----BEGIN\ [A-Z ]*PRIVATE\ KEY | PuTTY-User-Key-File- | AGE-SECRET-KEY- | otpauth:// | machine\s+\S+\s+login\s
    | (?:<[?!][^>]*>\s*)*<(?:KeePassFile|pwlist|passwordsafe)\b
    | \{\s*"encrypted"\s*:.*"(?:items|vaults|data)" | \{\s*"type"\s*:\s*"(?:service_account|authorized_user)"
    | [\[{].*"(?:encryptedPassword"\s*:|AUTHENTIFIANT"\s*:|designation"\s*:\s*"password"|itemUsername"\s*:)
    )"""
)
# An export has a field for each of these. A table with fewer is a document, and its passwords are masked.
_EXPORT_FIELDS = (
    re.compile(r"(?i)(?:login[ _])?(?:password|pwd|passwort|kennwort|mot de passe|contraseña)"),
    re.compile(r"(?i)(?:login[ _])?(?:user ?(?:name)?|name)|login|e-?mail|benutzername|identifiant|usuario"),
    re.compile(r"(?i)(?:login[ _])?(?:ur[li]s?|web ?site(?: address)?|site)"),
)
_START_BYTES = 20_000


def is_hidden(name: str) -> bool:
    """Return whether a file or folder is hidden, or is clutter that the system or an editor made."""
    return bool(_HIDDEN.fullmatch(name.rstrip("/")))


def is_credential_name(name: str) -> bool:
    """Return whether the name is that of a file or folder of passwords or keys. A folder's ends in a slash."""
    return bool(_CREDENTIAL_NAME.fullmatch(name))


def explain_link_refusal(path: Path, root: Path) -> str:
    """Return why a path in a source folder may not be followed to where it leads, or nothing if it may."""
    if not os.path.exists(path):  # noqa: PTH110 (Path's can raise). Opening it will fail, and say why.
        return ""
    target, top = path.resolve(), root.resolve()
    if not target.is_relative_to(top):
        return LEADS_OUT
    names = [f"{name}/" for name in target.relative_to(top).parts]
    is_closed = any(is_hidden(name) or is_credential_name(name) for name in names)
    return LEADS_TO_HIDDEN if is_closed or (names and is_credential_name(target.name)) else ""


def require_regular(mode: int) -> None:
    """Raise `UnreadableError` unless the mode is a regular file's. Reading a pipe or a device may never end."""
    if not stat.S_ISREG(mode):
        raise UnreadableError(NOT_REGULAR)


def refuse_credential_file(name: str, data: bytes) -> None:
    """Raise `UnreadableError` for a key file or an export of passwords, known by its name or its first lines."""
    start = _decode_start(data)
    has_export_header = _are_export_fields(re.split(r"[,;\t]", start.lstrip().partition("\n")[0]))
    if is_credential_name(name) or _CREDENTIAL_START.match(start) or has_export_header or _lists_logins(start, data):
        raise UnreadableError(CREDENTIALS)


def refuse_private_note(name: str, data: bytes) -> None:
    """Raise `UnreadableError` for a note with `private: true` or the tag `private`, which is never a source."""
    may_be_marked = is_note_name(name) and b"private" in data.replace(b"\0", b"").lower()
    if may_be_marked and is_marked_private(decode(data)):  # decoding is slow, so the bytes are searched first
        raise UnreadableError(PRIVATE)


def refuse_credential_table(blocks: Sequence[Block]) -> None:
    """Raise `UnreadableError` if most of a file is a table of logins, as when an export was saved as a workbook."""
    headers = set(filter(_are_export_fields, {block.columns for block in blocks}))
    if sum(block.columns in headers for block in blocks) > sum(bool(block.text.strip(" |")) for block in blocks) / 2:
        raise UnreadableError(CREDENTIALS)


def _decode_start(data: bytes) -> str:
    """Return the ASCII characters at the start of a file, which is enough to find key markers in any encoding."""
    return data[:_START_BYTES].replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", errors="ignore")


def _are_export_fields(names: Iterable[str]) -> bool:
    fields = [name.strip("\"' ") for name in names]
    return all(any(map(pattern.fullmatch, fields)) for pattern in _EXPORT_FIELDS)


def _lists_logins(start: str, data: bytes) -> bool:
    """Return whether the file is JSON with a list of logins at or near its top."""
    if not start.lstrip().startswith(("[", "{")) or not _are_export_fields(re.findall(r'"([^"]+)"\s*:', start)):
        return False
    try:
        top = json.loads(decode(data))
    except (ValueError, RecursionError, UnreadableError):
        return False
    lists = [value for value in (top.values() if isinstance(top, dict) else [top]) if isinstance(value, list)]
    records = (record for items in lists for record in items if isinstance(record, dict))
    return any(_are_export_fields(re.findall(r'"([^"]+)":', json.dumps(record))) for record in records)
