"""Finds passwords, which have no form of their own, by the words that introduce them.

Detectors made for source code do not look in prose. Placeholders, references and descriptions are left as they are.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

Span = tuple[int, int]

_PASSWORD = (
    r"pass(?:word|wd|[ _-]?phrase|code)|passwort|kennwort|mot de passe|contraseña|wachtwoord|пароль|密码|パスワード"
    r"|(?:seed|recovery) phrase|(?:wi-?fi|wlan|network) key|client_secret|api_key|secret_key|requirepass"
    r"|(?<![a-z])(?:pwd?|psk|senha)|(?<=[a-z][_.-])pass|(?<![\w-])pass(?=[\"']?[:=])"
)
_CODE = r"(?<![a-z])pin(?:[ _-]?(?:code|number))?|(?:door|alarm|gate|safe|recovery|backup|unlock|access)[ _-]code"
_KEY = (
    r"(?-i:_KEY)|secret|token|credentials?|bearer|authorization[\"']?: *[\"']?basic"
    r"|(?:api|access|account|auth|app|client|encryption|licen[cs]e|master|private|recovery|secret|signing)[ _-]?key"
)
# Finding these in lowered text is many times quicker than trying the labels at every place.
_HINTS = re.compile(
    "pass|pw|psk|pin|code|secret|token|credential|bearer|authorization|key|identified|phrase"
    "|kennwort|contraseña|wachtwoord|senha|пароль|密码|パスワード"
)
_LABEL = re.compile(
    rf"(?i)(?:(?P<password>{_PASSWORD}|(?-i:IDENTIFIED BY))|(?P<code>{_CODE})|{_KEY})(?:[_-]?\d)?(?![a-z0-9_])"
)
_CLOSING = r"""(?:\\?["'`*\]]){0,2}(?: \([^()\n]{1,30}\))?"""
_WHOSE = r"(?: (?:for|of|to|on|at|für|de|du)(?: [\w@'’/-]+(?:\.\w+)*){1,5}?)?"
_JOINT = re.compile(
    rf"(?i){_CLOSING}(?:(?P<tag>>)(?=[^<\n]+</)"
    rf"|{_WHOSE}[ \t]*(?P<sign>=>|:=|[:：=](?![=:]|//)| [-–—→] )(?:\*\*)?[ \t]*"
    rf"|{_WHOSE}(?P<verb> (?:(?:is|was|remains|ist|lautet|est|es)(?: now| still)?:?"
    r"|(?:(?:is|was|has been) )?(?:set|reset|changed) to|to)) +|[ \t]+)"
)
_QUOTED = re.compile(r""""((?:[^"\\\n]|\\.){1,200})"|'([^'\n]{1,200})'|`([^`\n]{1,200})`|[“„‘«]([^”“’»\n]{1,200})""")
_BARE = re.compile(r"""\S+?(?=[.,;:)\]}*。]*(?:\s|["'`](?!\w)|$)|[;&][\w ]+=|</)""")
_WORDS = re.compile(r"(?m)[^\W\d_]+(?:[ _-][^\W_]+){0,23}?(?=[ \t]*(?:$|[.;,](?:\s|$)|[;&]\w+=| #|</)| \w+[:=])")
_IN_COMMAND = (
    re.compile(r"""://[^\s:/@"']*:([^\s/"']+)@(?=[\w\[])"""),
    re.compile(r"""curl\b[^\n|]{0,200}? (?:-u ?|--user[ =])["']?[^\s:]+:([^\s"']+)"""),
    re.compile(r"""(?:mysql\w*\b[^\n|]{0,200}? -p|sshpass -p ?)["']?([^\s"']+)"""),
)
_PLACEHOLDER = re.compile(
    r"(?i)[<\[{(].*[>\]})]|[<\[{(]\W*[a-z_ -]*|\$[{(].*|\$(?-i:[A-Z_0-9]+|[a-z_]+)|%\(?\w+[%)]s?|%s"
    r"|[\W_x]*|.*(?:\.\.\.|…|\*{3}|x{5}).*"
    r"|(?:your|example|dummy|sample|insert|replace)[\w -]*|.*[_-]here|.*example(?:key)?"
    r"|(?:(?:my|the|new|old|some|user|db|api|access)[ _-]?)*(?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|value)"
    r"|change[ _-]?(?:me|it)|foo|bar|todo|tbd|n/a|true|false|yes|no|on|off|null|none|nil|undefined"
    r"|str|string|text|bytes|char|varchar|int|integer|bool|boolean|any|md5|scram-sha-256|sha-?\d+|utf-?8"
)
# A call, a subscript, an option, a path or an address.
_REFERENCE = re.compile(
    r"""[A-Za-z_.:]+[(\[](?:["'].*|[A-Za-z_.]*)|--?[a-z][a-z-]*(?:=.*)?|[~.]*/[a-z][\w./-]+|\w+://.*"""
)
_VARIABLE = re.compile(r"[A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]+)+|(?i:[a-z_]*(?:password|passwd|pwd?|secret|token|key))")
_PLAIN_WORD = re.compile(r"[(\[]?(?:[^\W\d_][^\W\dA-Z_]*|[A-Z]+)(?:[-_/'’](?:[^\W\d_][^\W\dA-Z_]*|[A-Z]+))*[?!]?")
_FUNCTION_WORD = re.compile(
    r"(?i)(?<!\S)(?:an?|the|this|that|it|its|your?|is|are|be|to|of|in|on|for|with|from|by|at|as|if|and|or|not|see|ask)(?!\S)"
)
# What a sentence says about a password when it does not give it.
_DESCRIPTION = re.compile(
    r"(?i).*(?:ed|ing|ble|ive|ly|ary|ory|ous|ent|less)|(?:in|un)?(?:correct|valid|secure|safe|known|set|available)"
    r"|wrong|right|empty|blank|optional|weak|strong|long|short|good|bad|fine|ok|given|sent|shown|hidden|lost|stolen|read"
    r"|kept|found|chosen|written|forgotten|unique|random|private|public|enough|important|simple|easy|below|above|here|there"
    r"|often|always|never|also|then|now|still|first|case-\w+"
)
_MENTION = re.compile("passw|passphrase|kennwort|mot de passe|contraseña|login:|wifi:|wi-fi:|credentials")
_NEAR = 60  # characters
_TOKEN = re.compile(r"""(?<![^\s"'`(“‘=:])[\w!#$%&*@?+-]{7,40}(?=[.,;)]*(?:[\s"'`”’]|$))""")
# A word with digits, and with a capital or a symbol: so "Kestrel42", but neither "sha256" nor "PBKDF2".
_STRONG = re.compile(r"(?=.*[a-z]{3})(?=.*\d)(?:(?=.*[!#$%&*@?])|(?=.*[A-Z])(?=.*\d.*\d))")
_MEASURE = re.compile(r"\d{1,3}(?:[.,]\d+)*[+%]?|\d+-[a-z]+(?:-[a-z]+)*|[A-Z]+\d*-[a-z]+ed")


def find_passwords(text: str) -> Iterator[Span]:
    """Yield the place of each value that a label, a command or an address shows to be secret."""
    for label in _find_labels(text):
        if (joint := _JOINT.match(text, label.end())) and (span := _find_value_after(text, label, joint)):
            yield span
    yield from _find_near_mentions(text)
    for pattern in _IN_COMMAND:
        yield from (found.span(1) for found in pattern.finditer(text) if not is_placeholder(found[1]))


@lru_cache(maxsize=1024)
def classify_label(name: str) -> str:
    """Return `password`, `code` or `key` if a column or heading of this name holds such secrets."""
    if len(name) > 60:
        return ""
    name = re.sub(r"(?i)(?<!s)s?(?: \(.*\))?[:\s]*$", "", name)
    label = next((found for found in _LABEL.finditer(name) if found.end() == len(name)), None)
    return (label.lastgroup or "key") if label and len(name.split()) <= 4 else ""


def is_secret_value(value: str, kind: str) -> bool:
    """Return whether a value that stands alone under such a label, as in a table's cell, is a secret."""
    if is_placeholder(value) or _FUNCTION_WORD.search(value) or value.count(" ") > 6:
        return False
    if kind == "password":
        return not (value.isalpha() and _DESCRIPTION.fullmatch(value))
    return _looks_like_secret(value, kind)


def is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def looks_like_password(token: str) -> bool:
    """Return whether a token is neither a word, a quantity, a placeholder nor a reference."""
    is_ordinary = _PLAIN_WORD.fullmatch(token) or _MEASURE.fullmatch(token) or _REFERENCE.fullmatch(token)
    return len(token) >= 4 and not is_ordinary and not is_placeholder(token)


def is_prose(text: str) -> bool:
    return bool(_FUNCTION_WORD.search(text))


def _find_labels(text: str) -> Iterator[re.Match[str]]:
    lowered, end = _lower(text), 0
    for hint in _HINTS.finditer(lowered):
        for label in _LABEL.finditer(text, max(end, hint.start() - 12), hint.end() + 30):
            if label.start() < hint.end():
                end = label.end()
                yield label


def _find_near_mentions(text: str) -> Iterator[Span]:
    """Yield the spans of password-like tokens that stand within a few words of a mention of a password."""
    for mention in _MENTION.finditer(_lower(text)):
        first, last = max(0, mention.start() - _NEAR), mention.end() + _NEAR
        for token in _TOKEN.finditer(text, first, last + 40):
            if token.start() < last and _STRONG.match(token[0]) and looks_like_password(token[0]):
                yield token.span()


def _lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # only that letter would change its length


def _looks_like_secret(value: str, kind: str) -> bool:
    """Return whether a value is shaped like a secret of this kind: a numeric code, or a long random key."""
    if kind == "code":
        return bool(re.fullmatch(r"(?=(?:\D*\d){4})[\w#*-]+(?: \d+)*", value))
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    is_long = (len(value) >= 8 and is_mixed) or (len(value) >= 20 and value.isalnum())
    return bool(is_long) and " " not in value and not _PLAIN_WORD.fullmatch(value) and not _REFERENCE.fullmatch(value)


def _find_value_after(text: str, label: re.Match[str], joint: re.Match[str]) -> Span | None:
    """Return the span of the secret after a label and its `joint` (such as ": " or " is "), or None."""
    kind, start = label.lastgroup or "key", joint.end()
    quoted, bare = _QUOTED.match(text, start), _BARE.match(text, start, start + 4000)
    span = quoted.span(quoted.lastindex or 0) if quoted else bare.span() if bare else None
    if span is None or is_placeholder(value := text[span[0] : span[1]]):
        return None
    is_code = joint[0] == " = " or ("=" in joint[0] and text.startswith((",", ")"), span[1]))
    if not quoted and is_code and _VARIABLE.fullmatch(value):
        return None
    if kind != "password":
        if quoted and joint["sign"] and len(value) >= 16 and " " not in value and not _REFERENCE.fullmatch(value):
            return span
        is_count = kind == "code" and not joint.lastgroup and not value.isdecimal()
        return span if _looks_like_secret(value, kind) and not is_count else None
    if quoted:
        is_argument = text[start] in "'\"" and not is_prose(value)
        is_given = joint.lastgroup or is_argument or (" " not in value and looks_like_password(value))
        return span if is_given and value == value.strip() else None
    if looks_like_password(value) and (joint.lastgroup or re.search(r"\d", value)):
        return span
    return _find_words_after(text, label, joint, span)


def _find_words_after(text: str, label: re.Match[str], joint: re.Match[str], first: Span) -> Span | None:
    """Return the span of a password made of ordinary words after a label, or None.

    Such words count only where they end the line or the sentence, and do not describe the password.
    """
    value, words = text[first[0] : first[1]], _WORDS.match(text, first[0])
    if _REFERENCE.fullmatch(value) or (_DESCRIPTION.fullmatch(value) and joint["verb"]):
        return None
    if joint["sign"] == "=" and joint.end() - label.end() == 1:
        return first
    if not words or is_prose(words[0]) or label[0] == "passwd":  # which is also a file and a command
        return None
    if joint["verb"]:
        is_whole = " " not in words[0] or "phrase" in label[0].lower()
        return words.span() if is_whole and joint["verb"].lower() != " to" else None
    if words[0].lower() in ("required", "optional"):
        return None
    return words.span() if joint["tag"] or (joint["sign"] and " " not in joint["sign"]) else None
