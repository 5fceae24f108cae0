"""SRT and WebVTT transcripts: cues joined into sentences, each with the time at which it starts."""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from domain.decoding import decode
from domain.errors import UnreadableError
from tools.reading.content import Block, Content, Raw

_TIMING = re.compile(r"(?m)^[ \t]*(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,]\d+)?[^\S\n]*-->.*\n?")
_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>")
_STYLING = re.compile(r"</?(?:[bicuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}")
_SENTENCE_END = re.compile(r"""[.!?。！？]["'”’)\]]*$""")
_LONGEST_SECONDS, _LONGEST_TEXT = 30, 1000  # machine-made captions have no full stops


class _Cue(NamedTuple):
    seconds: int
    speaker: str
    text: str


def read(raw: Raw) -> Content:
    said: list[_Cue] = []
    for cue in _parse_cues(decode(raw.data, raw.charset)):
        last = said[-1] if said else None
        is_near = last and last.speaker == cue.speaker and 0 <= cue.seconds - last.seconds < _LONGEST_SECONDS
        if last and is_near and len(last.text) < _LONGEST_TEXT and not _SENTENCE_END.search(last.text):
            said[-1] = last._replace(text=f"{last.text} {cue.text}")
        else:
            said.append(cue)
    if not said:
        raise UnreadableError("it holds no timed captions")
    return Content([Block(f"{who}: {text}" if who else text, place=_format_time(start)) for start, who, text in said])


def _parse_cues(text: str) -> Iterator[_Cue]:
    timings = list(_TIMING.finditer(text))
    shown = ""
    for timing, end in zip(timings, [*(each.start() for each in timings[1:]), len(text)], strict=False):
        # After a blank line come comments and the next cue's name. Careless files leave the blank line out.
        closing = "\n\n" if end == len(text) else ""
        body, *rest = re.split(r"\n[^\S\n]*\n", text[timing.end() : end].lstrip(" \n") + closing)
        body = body if rest else re.sub(r"(?:^|\n)\d+\s*$", "", body)
        lines = [unescape(_STYLING.sub("", line)).strip() for line in body.split("\n")]
        fresh = lines[1:] if lines[0] == shown else lines  # rolling captions repeat the line before
        shown = lines[-1]
        hours, minutes, seconds = (int(each or 0) for each in timing.groups())
        voice = _VOICE.search(body)
        if any(fresh):
            yield _Cue(3600 * hours + 60 * minutes + seconds, voice[1].strip() if voice else "", " ".join(fresh))


def _format_time(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
