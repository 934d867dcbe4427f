"""The speech of `.srt` and `.vtt` files. A new speaker, or a pause after a sentence, opens a paragraph."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ...errors import FileError
from ...files import decode_text
from .html import check_size
from .markdown import Content, Element, tidy
from .omissions import STRUCK, Omission

if TYPE_CHECKING:
    from webvtt.models import Caption, Timestamp

PAUSE = 2.0  # seconds

_TIME = r"(?:\d{1,4}:)?[0-5]?\d:[0-5]?\d[.,]\d{1,3}"
_TIMING = re.compile(rf"({_TIME}) ?--> ?({_TIME})")
_MEANT_AS_TIMING = re.compile(r"\d\d?:\d\S{0,20} ?-{1,2}>")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,80})? ([^<>]{1,200})>")
_TAG = re.compile(r"</?(?:[biusvc]|font|lang|ruby|rt)(?:[. ][^<>]{0,200})?>|<\d[\d:.]{5,15}>|\{\\[^{}]{0,200}\}", re.I)
_STRUCK = re.compile(r"<s>(.{0,500}?)</s>", re.IGNORECASE)
_TURN = re.compile(r"(?:>>+|[-–—](?!\d)) ?")
_SENTENCE_END = re.compile(r"[.!?…。！？♪\])]\W{0,2}$")


class _Line(NamedTuple):
    text: str
    new_speaker: bool
    after_pause: bool


def read(data: bytes, path: Path) -> Content:
    import webvtt

    text = decode_text(data, path)
    check_size(path, len(text))
    cues = webvtt.from_string(_as_webvtt(text, path)).captions
    paragraphs: list[list[str]] = []
    for line in _speech(cues):
        if not paragraphs or line.new_speaker or (line.after_pause and _may_end(paragraphs[-1][-1], line.text)):
            paragraphs.append([])
        paragraphs[-1].append(line.text)
    struck = [
        Omission(STRUCK, cue.start, words) for cue in cues for line in cue.lines for words in _STRUCK.findall(line)
    ]
    return Content([Element(" ".join(lines)) for lines in paragraphs], left_out=struck)


def _as_webvtt(text: str, path: Path) -> str:
    """SubRip is WebVTT with decimal commas and no header. Its cues are numbered, and may hold empty lines."""
    lines = [line.strip() for line in text.splitlines()]
    is_webvtt = text.lstrip().startswith("WEBVTT")
    rewritten = ["WEBVTT", ""]
    for number, line in enumerate(lines, 1):
        if timing := _TIMING.match(line):
            if rewritten[-1].isdecimal():  # the cue's number
                rewritten.pop()
            rewritten += ["", f"{timing[1]} --> {timing[2]}".replace(",", ".")]
        elif _MEANT_AS_TIMING.match(line):
            raise FileError(path, "the cue's times cannot be read. Write 00:01:02,500 --> 00:01:04,000.", number)
        elif line or (is_webvtt and not _TIMING.match(rewritten[-1])):
            rewritten.append(line.replace("-->", "--&gt;"))
    if text.strip() and not is_webvtt and not any(map(_TIMING.match, lines)):
        raise FileError(path, "has no subtitles: no line gives a cue's times. If it is plain text, name it .txt.")
    return "\n".join(rewritten)


def _speech(cues: list["Caption"]) -> Iterator[_Line]:
    """Rolling captions show each line again above the next one; it is spoken once."""
    speaker, end, last = "", 0.0, ""
    rolling = 4 * sum(_rolls_on(before, cue) for before, cue in pairwise(cues)) >= len(cues)
    for cue in cues:
        pause = _seconds(cue.start_time) - end >= PAUSE
        for raw in cue.lines:
            text, voice = _plain(raw), _VOICE.search(raw)
            if not text or (rolling and text == last):
                continue
            turn = _TURN.match(text)
            new_voice = voice is not None and voice[1] != speaker
            if spoken := text[turn.end() :] if turn else text:
                yield _Line(spoken, bool(turn) or new_voice, pause)
            speaker, last, pause = voice[1] if voice else speaker, text, False
        end = _seconds(cue.end_time)


def _rolls_on(before: "Caption", cue: "Caption") -> bool:
    return len(cue.lines) > 1 and _plain(cue.lines[0]) in map(_plain, before.lines)


def _plain(line: str) -> str:
    return tidy(unescape(_TAG.sub("", _STRUCK.sub("", line))))


def _seconds(time: "Timestamp") -> float:
    return 3600 * time.hours + 60 * time.minutes + time.seconds + time.milliseconds / 1000


def _may_end(line: str, following: str) -> bool:
    return bool(_SENTENCE_END.search(line[-3:])) and not following[0].islower()
