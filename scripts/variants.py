"""Variants of labelled passages, made by rule: other typography, lists, and wordings that reverse a meaning."""

import re
from collections.abc import Iterator, Sequence
from random import Random

from passages import Found, Passage, findings_of, with_findings

from spacy_discsemi.doc.units import Range

_MODAL = re.compile(r"\b(?:may|shall|must|should|will)(?: not)?\b")
_PLAIN_MODAL = re.compile(r"(may|shall|must|will) (?!not\b|never\b|only\b|also\b|have\b|be\b|,)")
_NEGATIVE = re.compile(r"\b(?:no|neither|none|nothing|nor)\b", re.I)
_SENTENCE = re.compile(r"(?:^|(?<=[.?!] ))[A-Z][^.?!\n]+[.?!]", re.M)
_CASE = re.compile(r"(?:if|when|where|unless|in the event|upon|except)\b", re.I)
_ARTICLE = re.compile(r"^(?:The|An?|Each|All|Any|No|Neither|Either|You|We)\b")
_NEVER = ("In no event", "In no event", "In no case", "Under no circumstances", "At no time", "On no account")
_MARKERS = (
    "({letter}) ", "({roman}) ", "{letter}. ", "{number}. ", "({number}) ", "3.{number} ", "4.2.{number} ",
    "- ", "• ", "",
)  # fmt: skip
_CLAUSE_NUMBERS = {  # of a clause whose items have this marker, and of the next clause
    "3.{number} ": [("3. ", "4. "), ("3 ", "4 ")],
    "4.2.{number} ": [("4.2 ", "4.3 ")],
    "{number}. ": [("", "")],
}
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()
_LEAD_INS = {
    "obligation": ("shall", "must", "will", "agrees to", "undertakes to", "shall, at its own expense"),
    "prohibition": ("shall not", "must not", "may not", "will not", "agrees not to"),
    "permission": ("may", "is entitled to", "shall have the right to"),
}
_MODALITIES = {  # a consequence is a finding only where it has a condition or an exception
    "prohibition": (
        "may not", "may not", "shall not", "must not", "must never", "cannot", "{be} not permitted to",
        "{be} not allowed to", "{be} forbidden to", "{be} not to",
    ),
    "consequence": ("need not", "{be} not required to", "shall not be required to", "{be} under no obligation to"),
    "permission": ("{be} permitted to", "{be} allowed to", "{be} free to"),
    "obligation": ("{be} required to", "{be} obliged to"),
    "recommendation": ("should not", "ought to", "{be} advised to", "{be} encouraged to"),
}  # fmt: skip
_BETWEEN_CLAUSES = re.compile(r",? (?:because|when) ")
_BETWEEN_PHRASES = re.compile(r" (?:can |may |is |are |was |were )?(?:causes?|caused by|leads? to|results? in|led to) ")
_CAUSING = (
    "{cause} {can} trigger {effect}", "{cause} {can} bring on {effect}", "{cause} gave rise to {effect}",
    "{cause} resulted in {effect}", "{cause} contributed to {effect}", "{cause} was to blame for {effect}",
    "{effect} {can} be triggered by {cause}", "{effect} {can} be brought on by {cause}",
    "{effect} {can} result from {cause}", "{effect} resulted from {cause}", "{effect} stemmed from {cause}",
    "{effect} {can} arise from {cause}", "{effect} was traced to {cause}", "{effect} was attributed to {cause}",
    "{effect} was the result of {cause}", "the root cause of {effect} was {cause}", "{cause} was the cause of {effect}",
)  # fmt: skip
_NOT_CAUSING = (
    "{cause} did not cause {effect}", "{cause} does not lead to {effect}", "{effect} was not caused by {cause}",
    "{effect} was not due to {cause}", "{cause} was ruled out as the cause of {effect}",
    "{cause} played no part in {effect}", "{cause} is associated with {effect}", "{effect} did not result from {cause}",
)  # fmt: skip
_CLAUSES_CAUSING = (
    "{effect} because {cause}", "because {cause}, {effect}", "{cause}, so {effect}", "{cause}. As a result, {effect}",
    "{cause}, which is why {effect}", "{effect}. This was because {cause}", "{cause}. Consequently, {effect}",
)  # fmt: skip
_CLAUSES_NOT_CAUSING = (
    "{effect}. {doubt}{cause}", "{doubt}{effect} because {cause}", "{effect}, but not because {cause}",
    "{effect}, although {cause}", "{doubt}{effect} because {cause}", "{effect}. {doubt}{cause}",
)  # fmt: skip
_DOUBTS = (
    "There is no evidence that ", "There was no indication that ", "Nothing suggests that ", "It is not true that ",
    "It is not known whether ", "The inquiry found no evidence that ", "It could not be determined whether ",
)  # fmt: skip


def restyled(passage: Passage, random: Random) -> Passage:
    """With hard wraps, or with modal verbs or whole sentences in capitals. No offset moves."""
    text, draw = passage["text"], random.random()
    if draw < 0.35:
        text = re.sub(rf"(?=.{{{(width := random.randint(50, 90))}}})(.{{1,{width}}}) (?=\w)", "\\1\n", text)
    else:
        pattern, share = (_MODAL, 1.0) if draw < 0.6 else (_SENTENCE, 0.5)
        text = pattern.sub(lambda m: m[0].upper() if m[0].isascii() and random.random() < share else m[0], text)
    return {**passage, "text": text}


def remodalled(passage: Passage, random: Random) -> Passage | None:
    """With other words for the modal verb of one duty or right. Most of them make it a prohibition."""
    text, findings = passage["text"], findings_of(passage)
    plain = [finding for finding in findings if _is_plain(finding, text)]
    if not plain:
        return None
    chosen, label = random.choice(plain), random.choice([*_MODALITIES, "prohibition", "prohibition"])
    is_finding = label != "consequence" or bool(chosen.roles.keys() & {"condition", "exception"})
    findings = [finding for finding in findings if finding != chosen] + [chosen._replace(label=label)] * is_finding
    start, subject = chosen.head[0][0], text[slice(*chosen.roles["subject"][0])].lower()
    words = random.choice(_MODALITIES[label]).format(be="are" if subject.endswith(("s", "you", "we")) else "is")
    return _replaced(with_findings(passage, findings), start, text.index(" ", start), words)


def inverted(passage: Passage, random: Random) -> Passage | None:
    """With one duty or right as a prohibition such as "In no event shall the Buyer pay"."""
    text, findings = passage["text"], findings_of(passage)
    for chosen in (finding for finding in findings if _is_plain(finding, text) and _is_simple(finding, text)):
        (first, gap), (start, end) = chosen.roles["subject"][0], chosen.head[0]
        verb = text.index(" ", start)
        if text[first].isupper() and sum(_touches(finding, first, end) for finding in findings) == 1:
            opening = f"{random.choice(_NEVER)} {text[start:verb]} "
            words = opening + _ARTICLE.sub(lambda match: match[0].lower(), text[first:gap])
            roles = chosen.roles | {"action": [(first, end)], "subject": [(first, first)]}
            marked = with_findings(passage, [Found("prohibition", roles), *(f for f in findings if f != chosen)])
            made = _replaced(marked, first, verb, words)
            made["findings"][0]["roles"]["subject"]["spans"] = [(first + len(opening), first + len(words))]
            return made
    return None


def listed(passages: Sequence[Passage], random: Random) -> Passage | None:
    """The actions of the passages as one list under a lead-in, ahead of the first passage."""
    plain = [(p["text"], finding) for p in passages for finding in findings_of(p) if _is_plain(finding, p["text"])]
    plain = [(text, finding) for text, finding in plain if finding.head[0][1] - finding.head[0][0] < 250]
    if len(plain) < 2:
        return None
    plain = random.sample(plain, min(len(plain), random.randint(2, len(_ROMAN))))
    label, marker = random.choice(list(_LEAD_INS)), random.choice(_MARKERS)
    gap, stop = random.choice(["\n", "\n\n", "\n\n", " "] if marker else ["\n\n"]), random.choice(";;;,..")
    capitals = stop == "." or random.random() < 0.3
    subject = _capitalised(plain[0][0][slice(*plain[0][1].roles["subject"][0])])
    written, deadlines = f"{subject} {random.choice(_LEAD_INS[label])}:", []
    for number, (text, finding) in enumerate(plain):
        start, end = text.index(" ", finding.head[0][0]) + 1, finding.head[0][1]
        written += (stop + " and" * (stop != "." and number + 1 == len(plain))) * bool(number) + gap
        written += marker.format(letter=chr(ord("a") + number), roman=_ROMAN[number], number=number + 1)
        inside = [(a, b) for a, b in finding.roles.get("deadline", ()) if start <= a and b <= end]
        deadlines += [(a - start + len(written), b - start + len(written)) for a, b in inside]
        written += _capitalised(text[start:end]) if capitals else text[start:end]
    roles = {"action": [(len(subject) + 1, len(written))], "subject": [(0, len(subject))], "deadline": deadlines}
    return _opened(passages[0], written + ".\n\n", [Found(label, {role: s for role, s in roles.items() if s})])


def conditioned(passages: Sequence[Passage], random: Random) -> Passage | None:
    """Whole rules of the passages as a list under one condition or exception, ahead of the first passage."""
    found = [(passage["text"], finding) for passage in passages for finding in findings_of(passage)]
    cases = [
        (role, text[start:end])
        for text, finding in found
        for role in ("condition", "exception")
        for start, end in finding.roles.get(role, ())
        if _CASE.match(text, start) and end - start < 250
    ]
    simple = [(text, finding) for text, finding in found if _is_simple(finding, text)]
    if not cases or len(simple) < 2:
        return None
    (role, case), marker = random.choice(cases), random.choice(_MARKERS)
    gap, stop = random.choice(["\n", "\n\n", "\n\n", " "] if marker else ["\n\n"]), random.choice(";;;..")
    own, following = random.choice(_CLAUSE_NUMBERS.get(marker, [("", ""), ("7. ", "8. "), ("2.3 ", "2.4 ")]))
    written = own + _capitalised(case) + random.choice([":", ":", ", then:", ", the following applies:"])
    items, findings = random.sample(simple, min(len(simple), random.randint(3, 7))), []
    after = items.pop() if items[2:] else None  # the next clause, for which the case does not hold
    for number, (text, finding) in enumerate(items):
        written += (stop + " and" * (stop != "." and number + 1 == len(items))) * bool(number) + gap
        written += marker.format(letter=chr(ord("a") + number), roman=_ROMAN[number], number=number + 1)
        words, moved = _cut_out(finding, text, len(written))
        findings.append(moved._replace(roles=moved.roles | {role: [(len(own), len(own + case))]}))
        written += _capitalised(words) if stop == "." else _ARTICLE.sub(lambda match: match[0].lower(), words)
    if after and (marker or own):
        written += ".\n\n" + following
        words, moved = _cut_out(after[1], after[0], len(written))
        written, findings = written + _capitalised(words), [*findings, moved]
    return _opened(passages[0], written + ".\n\n", findings)


def _cut_out(finding: Found, text: str, at: int) -> tuple[str, Found]:
    """A simple rule's words, and the rule where they are written at that offset."""
    start, end = finding.roles["subject"][0][0], finding.head[0][1]
    roles = {name: [(a - start + at, b - start + at) for a, b in spans] for name, spans in finding.roles.items()}
    return text[start:end], Found(finding.label, roles)


def doubted(passage: Passage, random: Random) -> Passage | None:
    """With a denial ahead of a sentence that is little more than one cause and its effect, which then is none."""
    text, findings = passage["text"], findings_of(passage)
    for sentence in _SENTENCE.finditer(text):
        start, end = sentence.span()
        inside = [finding for finding in findings if start <= finding.head[0][0] < end]
        edges = [edge for finding in inside for spans in finding.roles.values() for span in spans for edge in span]
        if len(inside) == 1 and min(edges) == start and end - 2 <= max(edges) <= end:
            others = with_findings(passage, [finding for finding in findings if not _touches(finding, start, end)])
            return _replaced(others, start, end, random.choice(_DOUBTS) + _lowered(sentence[0]))
    return None


def reworded(passages: Sequence[Passage], random: Random) -> Passage | None:
    """A few causes and effects in other words, or denied, ahead of the first passage."""
    written, findings = "", []
    stated: list[tuple[dict[str, str], Sequence[str], Sequence[str]]]
    stated = [(sides, _CAUSING, _NOT_CAUSING) for sides in _sides(passages, _BETWEEN_PHRASES)]
    stated += [(sides, _CLAUSES_CAUSING, _CLAUSES_NOT_CAUSING) for sides in _sides(passages, _BETWEEN_CLAUSES)]
    for sides, affirming, denying in random.sample(stated, min(len(stated), 4)):
        causing, sentence, roles = random.random() < 0.55, "", dict[str, list[Range]](effect=[], cause=[])
        fillers = sides | {"can": random.choice(["can", "may"]), "doubt": random.choice(_DOUBTS)}
        for part in re.split(r"[{}]", random.choice(affirming if causing else denying)):
            if part in roles:
                start = len(written) + len(sentence)
                roles[part].append((start, start + len(sides[part])))
            sentence += fillers.get(part, part)
        written += _capitalised(sentence) + ". "
        findings += [Found("cause", roles)] * causing
    return _opened(passages[0], written + "\n\n", findings) if written else None


def variants(task: str, passages: Sequence[Passage], share: float, seed: int = 0) -> list[Passage]:
    """New passages that reverse a meaning or have a list. Each kind is about half that share of the given ones."""
    random, made = Random(seed), []
    reversers = [remodalled, remodalled, remodalled, inverted] if task == "rules" else [doubted]
    combiners, count = ([listed, conditioned], 6) if task == "rules" else ([reworded], 20)
    for _ in range(round(share * len(passages) / 2)):
        reverse = random.choice(reversers)
        reversed_ones = (reverse(passage, random) for passage in random.sample(passages, min(20, len(passages))))
        made.append(next(filter(None, reversed_ones), None))
        made += [combine(random.sample(passages, min(count, len(passages))), random) for combine in combiners]
    return [restyled(passage, random) if random.random() < 0.4 else passage for passage in made if passage]


def _is_plain(finding: Found, text: str) -> bool:
    """Whether it is surely a duty or right, with a subject, and with no negation."""
    if finding.label not in ("obligation", "permission") or "subject" not in finding.roles or finding.score < 0.8:
        return False
    start = finding.head[0][0]
    return bool(_PLAIN_MODAL.match(text, start)) and not _NEGATIVE.search(text, finding.roles["subject"][0][0], start)


def _is_simple(finding: Found, text: str) -> bool:
    """Whether it is surely a subject and then a short action, with no role outside that."""
    if (
        "subject" not in finding.roles
        or finding.score < 0.8
        or not finding.roles.keys() <= {"action", "subject", "deadline"}
    ):
        return False
    (first, gap), (start, end) = finding.roles["subject"][0], finding.head[0]
    inside = all(first <= a and b <= end for spans in finding.roles.values() for a, b in spans)
    return (
        inside
        and start == gap + 1
        and end - first < 300
        and ":" not in text[first:end]
        and bool(_MODAL.match(text, start))
    )


def _touches(finding: Found, start: int, end: int) -> bool:
    return any(a < end and start < b for spans in finding.roles.values() for a, b in spans)


def _sides(passages: Sequence[Passage], between: re.Pattern[str]) -> Iterator[dict[str, str]]:
    for passage in passages:
        for finding in findings_of(passage):
            (_, end), (start, _) = sorted(spans[0] for spans in finding.roles.values())
            if finding.score >= 0.7 and between.fullmatch(passage["text"], end, start):
                yield {role: _lowered(passage["text"][slice(*spans[0])]) for role, spans in finding.roles.items()}


def _replaced(passage: Passage, start: int, end: int, words: str) -> Passage:
    """No edge of a span may lie inside what is replaced."""
    growth = len(words) - (end - start)

    def moved(span: Range) -> Range:
        return span[0] + growth * (span[0] >= end), span[1] + growth * (span[1] > start)

    findings = [
        finding._replace(roles={role: list(map(moved, spans)) for role, spans in finding.roles.items()})
        for finding in findings_of(passage)
    ]
    return with_findings({**passage, "text": passage["text"][:start] + words + passage["text"][end:]}, findings)


def _opened(passage: Passage, opening: str, findings: Sequence[Found]) -> Passage:
    longer = _replaced(passage, 0, 0, opening)
    return with_findings(longer, [*findings, *findings_of(longer)])


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text[0].isascii() else text


def _lowered(text: str) -> str:
    return text[0].lower() + text[1:] if re.match(r"[A-Z][a-z ]", text) else text
