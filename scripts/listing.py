"""Coordinations in an annotated Doc set out as contracts have them: as items under a lead-in, inline or in lines."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from string import ascii_lowercase

from editing import Edit, edited
from spacy.language import Language
from spacy.tokens import Doc

from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.doc import trees
from spacy_discsemi.doc.trees import SAME_UNIT, Link, Links
from spacy_discsemi.layout import outline

_MODAL = re.compile(r"\b(?:must|shall|may|should|will|can|cannot|could|would)(?: not)? (?=[a-z])")
_INFINITIVE = re.compile(r"\bto (?=(?!the |an? )[a-z]+ )")
_SUBORDINATOR = re.compile(r"(?:(?:only |even )?if|unless|when|where|(?:provided|except) that) ", re.IGNORECASE)
_CONJUNCTION = re.compile(r"(?:and/or|and|or|nor),? (?=\S)")
_NO_VERB = re.compile(
    r"(?:i|you|he|she|it|we|they|the|an?|th(?:is|at|ese|ose|ere|en)|to|in|if|when|not|is|are|was|were|ha[sd]|did"
    r"|must|shall|may|should|will|can|could|would|\w+(?:ed|ing|[^s]s))\b|[^a-z]"
)
_PHRASE = r"[\w'-]+(?: (?!and |or )[\w'-]+){0,4}"
_NOUNS = re.compile(
    rf"\b(?:includes?|including|such as|provide|of|for|with|are) "
    rf"({_PHRASE}(?:, (?!and |or ){_PHRASE})+,? (?:and|or) {_PHRASE})[.,;]?$"
)
_NUMERALS = "i ii iii iv v vi vii viii ix x".split()


@dataclass
class Listing:
    lead: int  # the EDU that is cut into a lead-in and the first item
    cuts: list[int]  # the characters in it at which items begin
    members: list[int]  # the EDUs that head further items
    starts: list[int]  # the first EDU of each of those
    inline: bool = False


def with_lists(nlp: Language, doc: Doc, chance: random.Random) -> Doc:
    """The Doc with most of its coordinations as lists."""
    links = trees.get_links(doc)
    listings = [found for found in _listings(doc, links) if chance.random() < (0.9 if found.members else 0.4)]
    if not listings:
        return doc
    text, edus, edits = doc.text, ann.edu_offsets(doc), []
    pieces = [[edu] for edu in edus]
    for listing in listings:
        listing.inline, items = chance.random() < 0.5, list(listing.cuts)
        for i in listing.starts:
            if conjunction := _CONJUNCTION.match(text, edus[i][0], edus[i][1]):
                pieces[i - 1][-1] = pieces[i - 1][-1][0], conjunction.end() - 1
                pieces[i][0] = conjunction.end(), pieces[i][0][1]
            items.append(pieces[i][0][0])
        for cut in listing.cuts:
            start, end = pieces[listing.lead].pop()
            pieces[listing.lead] += [(start, cut - 1), (cut, end)]
        edits += _markers(text, items, chance, inline=listing.inline)
    restructured = doc.copy()
    restructured._.edus = [piece for parts in pieces for piece in parts]
    ann.store(restructured, sentence_starts=ann.stored(doc)["sentence_starts"])
    trees.set_links(restructured, _relinked(links, listings, [len(parts) for parts in pieces]))
    markers = {ann.dependent_and_head(r)[0].start_char: r.marker for r in trees.tree_relations(doc)}
    restructured._.relations = [
        *(replace(r, marker=markers.get(ann.dependent_and_head(r)[0].start_char)) for r in restructured._.relations),
        *(r for r in doc._.relations if r.scheme != "rst"),
    ]
    return edited(nlp, restructured, edits)


def _listings(doc: Doc, links: Links) -> Iterator[Listing]:
    """At most one in a sentence, and only in sentences of plain words."""
    layout, edus, dependents = outline(doc), ann.edu_offsets(doc), trees.dependents_of(links)
    words = layout.words_in(edus)[:, 0]
    sentence, taken = layout.sentence[words].tolist(), set(layout.sentence[layout.marked | (layout.kind > 0)].tolist())
    texts = [layout.text[start:end] for start, end in edus]
    for lead, text in enumerate(texts):
        members = [
            i
            for i in dependents[lead]
            if (link := links[i]) and link.label.startswith("joint") and i > lead and sentence[i] == sentence[lead]
        ]
        starts = [_first_under(i, dependents) for i in members]
        cuts = _cuts(text, [texts[i] for i in starts])
        spaced = all(layout.text[edus[i - 1][1] : edus[i][0]] == " " for i in starts)
        plain = not any((link := links[i]) and link.label == SAME_UNIT for i in dependents[lead])
        if cuts and spaced and plain and sentence[lead] not in taken and len(cuts) + len(members) <= len(_NUMERALS):
            taken.add(sentence[lead])
            yield Listing(lead, [edus[lead][0] + cut for cut in cuts], members, starts)


def _first_under(edu: int, dependents: dict[int | None, list[int]]) -> int:
    while dependents[edu] and dependents[edu][0] < edu:
        edu = dependents[edu][0]
    return edu


def _cuts(lead: str, members: list[str]) -> list[int]:
    """Where items begin inside the lead: after a modal if verbs follow, after `if` if clauses do, or at its nouns."""
    if not members:
        nouns = _NOUNS.search(lead)
        gaps = re.finditer(r",? (?:and|or) |, ", nouns[1]) if nouns else ()
        return [nouns.start(1), *(nouns.start(1) + gap.end() for gap in gaps)] if nouns else []
    if not _CONJUNCTION.match(members[-1]):
        return []
    bare = [member[match.end() :] if (match := _CONJUNCTION.match(member)) else member for member in members]
    if not any(map(_NO_VERB.match, bare)) and (modal := _MODAL.search(lead) or _INFINITIVE.search(lead)):
        return [modal.end()]
    opener = _SUBORDINATOR.match(lead)
    return [opener.end()] if opener and opener.end() < len(lead) else []


def _markers(text: str, items: list[int], chance: random.Random, *, inline: bool) -> list[Edit]:
    """An edit before each item, and a colon after the lead-in."""
    symbols = chance.choice([ascii_lowercase, _NUMERALS, [str(n) for n in range(1, 11)]])
    gap = " " if inline else chance.choice(["\n", "\n\n"])
    edits = [Edit(at, at, f"({symbol}) ", False) for at, symbol in zip(items, symbols, strict=False)]
    if not inline:
        edits = [Edit(edit.start - 1, edit.end, gap + edit.text, False) for edit in edits]
    if not inline or chance.random() < 0.4:
        edits.append(Edit(items[0] - 2, items[0] - 1, text[items[0] - 2] + ":"))
        edits[0] = Edit(items[0], items[0], f"{gap.strip(' ')}({symbols[0]}) ", False)
    if chance.random() < 0.6:
        commas = (text.rfind(",", at - 6, at) for at in items[1:])
        edits += [Edit(at, at + 1, ";") for at in commas if at >= 0 and text[at + 2 : at + 5].strip() in ("and", "or")]
    return edits


def _relinked(links: Links, listings: list[Listing], counts: list[int]) -> Links:
    """The links over the new EDUs. Inline, the first item continues its lead-in; on a line, it elaborates that."""
    places = [sum(counts[:i]) for i in range(len(counts))]
    result: Links = [None] * sum(counts)
    for place, link in zip(places, links, strict=True):
        result[place] = link and replace(link, head=places[link.head])
    for listing in listings:
        lead = places[listing.lead]
        label = SAME_UNIT if listing.inline else "elaboration-additional"
        result[lead + 1] = Link(lead, label, listing.inline, -1)
        for item in range(lead + 2, lead + 1 + len(listing.cuts)):
            result[item] = Link(lead + 1, "joint-list", True, 0)
        for place in places[listing.lead + 1 : max(listing.members, default=0) + 1]:
            if (link := result[place]) and link.head == lead:
                result[place] = replace(link, head=lead + 1)
    return result
