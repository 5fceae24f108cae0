"""How people ask for things: the words around a request, which say nothing about its subject."""

import re

from domain.text import CJK

WH = r"(?:what|whats|why|how|where|when|which|who|whom|whose)"
AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|should|would|will|has|have)"
_SUBJECT = r"(?:i|we|you|it|they|there|this|that|these|those|the|a|an|my|our|any\w*|people)"
ASKING = rf"(?:{WH}\b|{AUXILIARY} {_SUBJECT}\b)"

_OPENS_QUESTION = re.compile(rf"(?i)(?!when (?:i|we|you|it|the)\b)(?:{ASKING}|(?:is|are|does|can|should) )")
_CHINESE_QUESTION = re.compile("什么|哪|如何|怎[么样]|是否|能否|为何|多少|吗|还是")
_COURTESY = (
    r"please|(?:can|could) you|you could|help me|i(?: would|'d) like(?: you)?(?: to know| to)?"
    r"|i (?:need|want) (?:help|assistance|you to)(?: writing| with)?"
    r"|(?:the|this) (?:final )?(?:analysis|report|research|review|paper|study) (?:should|must)(?: be \w+ around)?"
    r"|(?:act(?:ing)? )?as an? [\w -]{3,90},"
    r"|(?:i |we )?(?:also )?(?:want|need) to (?:know|understand|find out)|no idea(?= wh| how)"
    r"|(?:i'?m |i am |i )?(?:(?:not sure|unsure|curious|worried|confused)(?: about)?|wonder(?:ing)?(?: about)?)"
)
_TASK = (
    r"research|investigate|analy[sz]e|summari[sz]e|discuss|explain|describe|explore|examine|identify|categori[sz]e"
    r"|provide|cover|find out|look into|tell me|write|draft|create|conduct|prepare|gather|collect|compile|trace"
    r"|evaluate|assess|elaborate|focus|present|include|list(?= the| all)"
)
_PRODUCT = (
    r"(?:an? )?(?:(?:detailed|comprehensive|brief|thorough|in-depth|research|literature),? )*"
    r"(?:paper|report|review|study|analysis|explanation|overview|summary|details) (?:to|on|of|about|and|analy[sz]ing)"
)
_REQUEST = re.compile(
    rf"(?i)(?:(?:{_COURTESY}|{_PRODUCT}|(?:{_TASK})(?:,? and|,| on| about| into)?) "
    r"(?!(?:is|are|was|has|shows|says)\b))+"
)
_CHINESE_REQUEST = re.compile(
    r"(?:请你?|麻烦|[为帮给]我|我想要?(?:知道|了解|学习)?|调研|总结|收集|整理|分析|研究一下|学习一下|一下|并且?|以及|另外|同时|此外|针对|例如|而且|或者|，)+"
)
_ASKS_WITHIN = re.compile(
    r"(?i)^(?:i |we )?(?:want|need) |, (?:please|provide|explain|describe) |调研|分析|总结|列举|考虑|趋势"
)
_OPENER = re.compile(
    r"(?i)(?:(?:and|but|so|also|plus|ok|okay|hmm+|btw|anyway|additionally|furthermore|finally|specifically|then|oh)"
    r"[,:]? |(?:idea|question|q|note|thought|problem|goal|context): )+"
)
_AFTERTHOUGHT = re.compile(r"(?i) (?:either|too|as well|though|please)(?=[,.?!]|$)")
_ERRAND = re.compile(
    r"(?i)(?:unrelated|off.?topic|to.?do\b|reminder:|note to self|p\.?s\b|remind me|remember to|don'?t forget|thanks"
    r"|thank you|look into (?:it|this|that)\b|顺便|别忘|谢谢"
    r"|(?:also:? )?(?:ask|ping|buy|book|renew|call|phone|pick up) (?:the|an?|my|some|\w+ (?:re|about|on)|\w+\W*$))"
)
_APOSTROPHES = re.compile(r"(?i)\b(?:(does|do|did|is|was|were|has|ca|wo)nt|(what|that)s)\b")


def _after(pattern: re.Pattern[str], text: str) -> str:
    opening = pattern.match(text)
    return (text[opening.end() :] or text) if opening else text


def without_request(text: str) -> str:
    """What is wanted, without the words that ask for it."""
    return _after(_CHINESE_REQUEST, _after(_REQUEST, text))


def without_opener(text: str) -> str:
    return _after(_OPENER, text.strip())


def is_request(text: str) -> bool:
    return without_request(text) != text or bool(_ASKS_WITHIN.search(text))


def is_errand(text: str) -> bool:
    return bool(_ERRAND.match(text)) and "?" not in text


def is_question(text: str) -> bool:
    return text.endswith(("?", "？")) or bool(_OPENS_QUESTION.match(text) or _CHINESE_QUESTION.search(text))


def capitalised(text: str) -> str:
    """With a capital first letter, unless the first word is an identifier or has capitals of its own."""
    first = text.split(" ", 1)[0].rstrip(",:?")
    is_plain = re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*", first) and first.islower()
    return text[:1].upper() + text[1:] if is_plain else text


def tidied(text: str) -> str:
    """Fit for a plan or a heading."""
    wanted = without_request(text)
    bare = _AFTERTHOUGHT.sub("", wanted).rstrip(" .,:;!?？。！，：") or wanted
    bare = _APOSTROPHES.sub(lambda word: f"{word[1]}n't" if word[1] else f"{word[2]}'s", bare)
    mark = "？" if re.search(f"[{CJK}]", bare) else "?"
    asks = is_question(text) if wanted == text else is_question(bare) and bool(re.match(AUXILIARY, bare))
    return capitalised(re.sub(r"\bi\b(?!\.)", "I", bare)) + mark * asks
