"""Sentences by rule: the windows in which an encoder reads. A segmenter then decides, so a doubtful end is none."""

import re

from .cues import ENGLISH

_BOUNDARY = re.compile(
    r"""(?:(?<=[a-z]{2})(?:(?:\.(?=[A-Z])|(?P<glued>[!?]++))(?=[A-Za-z][a-z]*+(?:,?\s\w|['’]|[.!?](?!\S)))
        |\.\d{1,3}(?:[-–,]\d{1,3})*+\s++(?=[A-Z]))
      |(?<![.!?…])[.!?…]++[¹²³⁰⁴-⁹]*+
        (?:["'”’»“«)\]]|\s{1,3}[”’)\]]|\s{0,3}\[\s?\d{1,3}\s?\]|\s{1,3}[\U0001F300-\U0001FAFF☀-➿]\ufe0f?+)*+\s++
      |[。！？।؟۔។။]++[”’」』）]*+\s*+)(?=\S)""",
    re.VERBOSE,
)
_END = re.compile(r"[.!?…。！？][\"'”’)\]*_\s]*$")
_LAST_WORD = re.compile(r"[\w.]+\Z")
_NEXT_WORD = re.compile(r"[^\W\d]+")
_CITED = re.compile(r"[A-Z][a-z]{0,4}\.|[\d§]|[(\[]\d")  # what follows an abbreviation in a citation
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)*[^\W\d]")
_LABELLED = re.compile(  # a letter that is no initial. At the start of a sentence it would number a title
    r"[a-z,] (?i:annex(?:ure)?|appendix|attachment|exhibit|schedule|section|part|article|clause|chapter|table|figure"
    r"|form|option|plan|phase|stage|step|type|class|category|grade|group|level|zone|block|building|gate|series"
    r"|vitamin|hepatitis|influenza)\s[A-Z]\Z"
)
_TITLES = frozenset(
    "mr mrs ms dr prof st mt gen gov sen rep rev hon lt col sgt capt fr messrs vs cf viz approx incl esp "
    "bzw vgl".split()
)
_BEFORE_NUMBERS = frozenset(
    "no nos nr vol vols pp fig figs eq eqs sec sect art ch chap para tab ref refs ca est al ed op ext tel max min "
    "jan feb mar apr jun jul aug sep sept oct nov dec abs".split()
)


def is_ended(words: str) -> bool:
    return bool(_END.search(words[-20:]))


def sentence_starts(text: str, start: int, end: int) -> list[int]:
    """Where the sentences of the block `text[start:end]` begin."""
    starts = [start]
    for match in _BOUNDARY.finditer(text, start, end):
        following = text[match.end()]
        if following in ",;:.!?…" or (following.islower() and not (match["glued"] or text[starts[-1]].islower())):
            continue
        if match[0].strip() == "." and (
            last := _LAST_WORD.search(text[max(match.start() - 20, start) : match.start()])
        ):
            word = last[0].lower()
            opener = (after := _NEXT_WORD.match(text, match.end())) and after[0] in ENGLISH.openers
            is_label = len(word) == 1 and _LABELLED.search(text, max(match.start() - 20, starts[-1]), match.start())
            if word in _TITLES or (_INITIALS.fullmatch(word) and word != "i" and not (opener or is_label)):
                continue
            if len(word) < 7 and last[0].istitle() and _CITED.match(text, match.end()):
                continue
            if word in _BEFORE_NUMBERS and not following.isalpha():
                continue
            if word.replace(".", "").isdigit() and match.start() - len(word) == starts[-1]:
                continue  # the number of a section
        position = match.end()
        if following == '"' and text[position + 1 : position + 2] == " " and text.count('"', starts[-1], position) % 2:
            position += 2  # tokenised text sets a closing quotation mark apart
        if position < end:
            starts.append(position)
    return starts
