"""Write the training documents of the linear `causal`, from the Causal News Corpus (CNC) and GUM's train split.

CNC sets the manner: purposes and conditions count as causes, and connectives and punctuation lie outside the
arguments. The effect is the head.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

import conllu
import spacy
import typer
from convert_gum import read_document, read_splits, unit
from spacy.language import Language
from spacy.tokens import Doc

from spacy_discsemi import Relation, Unit, formats
from spacy_discsemi.doc.annotations import Range, dependent_and_head, doc_id, store
from spacy_discsemi.files import read_text
from spacy_discsemi.formats.tables.rels import Rels
from spacy_discsemi.formats.treebanks.tokens import read_treebank

WINDOWS_MARKS = str.maketrans("\x91\x92\x93\x94\x96\x97", "‘’“”–—")
# In each pattern, the groups are the characters to delete.
SURPLUS = [
    re.compile(pattern)
    for pattern in (
        "(\ufeff)",
        r"( )(?:[,;:!?%)\]}”’]|\.(?!\d)|n't\b|'(?:s|d|m|re|ve|ll)\b|'')",
        r"[(\[{“‘`$#]( )",
        r" ’( )(?:s|t|d|m|re|ve|ll)\b",
        r"\d( )-( )[a-z]",
        r"\bRs( )\.",
        r"\b(?i:ex|anti|pro|non|co)( )-( )",
        r"(`)`|(')'",
        r"(?<![^ ])(?<!s )'( )[^'‘]+ '(?!\w)",  # a straight quotation mark that a later one closes
        r"(?<=s)( )'(?!\w)|( )'(?![^'‘]+ '(?!\w))(?!\w)",
    )
]

# For each label, whether the cause is the dependent in RST, or Arg2 in PDTB.
RST_CAUSES = {"causal-cause": True, "causal-result": False, "purpose-goal": True, "contingency-condition": True}
PDTB_CAUSES = {"reason": True, "result": False, "arg2-as-goal": True, "arg2-as-cond": True, "arg2-as-negcond": True}

PREPOSITIONS = re.compile(r"(?:because of|due to|owing to|thanks to|as a (?:result|consequence) of)\b")
# Verbs with the preposition of their object, and whether the subject is the cause.
VERBS = {(verb, ""): True for verb in ("cause", "induce", "precipitate", "prompt", "provoke", "spark", "trigger")}
VERBS |= {(verb, "by"): False for verb, _ in VERBS}
VERBS |= {("lead", "to"): True, ("result", "in"): True}
VERBS |= {("arise", "from"): False, ("result", "from"): False, ("stem", "from"): False}
WAYS = ("bridge", "corridor", "door", "gate", "highway", "path", "road", "route", "stair", "step", "street", "trail")
CUES = re.compile(
    r"(?:caus(?:e[sd]?|ing)|result(?:s|ed|ing)? (?:in|from|of)|(?:lead(?:s|ing)?|led|contribut\w+|due|owing) to"
    r"|because|thanks to|(?:trigger|prompt|spark)(?:ed|ing)|(?:stem|aris)\w* from|is why)\b"
)
OPENERS = re.compile(  # connectives that GUM does not mark as such, and the adverbs that qualify connectives
    rf"{PREPOSITIONS.pattern}|(?:in order|so as|so that|(?:that|this|which) (?:is|'s|’s|was) why)\b"
    r"|(?:just|only|simply|partly|in part|largely|mainly|especially|even|perhaps)(?= (?:because|if|so|since|to|due)\b)"
)


def make_doc(nlp: Language, name: str, text: str, causes: Iterable[tuple[Range, Range]]) -> Doc:
    """`causes` holds the characters of each cause and its effect."""
    doc = nlp.make_doc(text)
    store(doc, id=name)
    relations = []
    for cause, effect in sorted(causes, key=min):
        arg1, arg2 = (Unit(doc, (side,)) for side in sorted([cause, effect]))
        relations.append(Relation(arg1, arg2, "cause", "causal", head="arg2" if cause < effect else "arg1"))
    doc._.relations = relations
    return doc


def surplus_characters(text: str) -> list[int]:
    """The positions of the spaces that tokenising put in, and of the second halves of doubled quotation marks."""
    matches = (match for pattern in SURPLUS for match in pattern.finditer(text))
    positions = {start for match in matches for start, _ in match.regs[1:] if start >= 0}
    quotes = [match.start() for match in re.finditer('"', text)]
    begins_quoted = len(quotes) % 2 == 1 and bool(re.match(r'[^"]+ "(?: [a-z.,]|$)', text))
    for number, at in enumerate(quotes):
        opens = (number % 2 == 0) != begins_quoted
        inside = at + 1 if opens else at - 1
        if text[inside : inside + 1] == " ":
            positions.add(inside)
    return sorted(positions)


def respaced(doc: Doc, nlp: Language) -> Doc:
    """One of CNC's sentences as it was before tokenising."""
    text = doc.text.translate(WINDOWS_MARKS)
    surplus = surplus_characters(text)
    text = text.replace("``", '""').replace("''", '""').replace("`", "‘")
    natural = "".join(character for at, character in enumerate(text) if at not in surplus)

    def moved(argument: Unit) -> Range:
        start, end = argument.start_char, argument.offsets[-1][1]
        return start - bisect_left(surplus, start), end - bisect_left(surplus, end)

    causes = [(moved(cause), moved(effect)) for cause, effect in map(dependent_and_head, doc._.relations)]
    return make_doc(nlp, str(doc_id(doc)), natural, causes)


@dataclass(eq=False)
class Word:
    """A word of GUM with its gold syntax. `i` and `sentence` count through the document."""

    i: int
    sentence: int
    start: int
    end: int
    form: str
    lemma: str
    upos: str
    role: str
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)

    def child(self, *roles: str) -> "Word | None":
        return next((child for child in self.children if child.role.split(":")[0] in roles), None)

    def subtree(self) -> list["Word"]:
        below = [word for child in self.children for word in child.subtree()]
        return sorted([self, *below], key=lambda word: word.i)


class Cause(NamedTuple):
    cause: list[Word]
    effect: list[Word]

    def overlaps(self, cause: list[Word], effect: list[Word]) -> bool:
        return bool(set(self.cause) & set(cause) and set(self.effect) & set(effect))


def read_words(path: Path) -> list[Word]:
    (source,) = read_treebank(path)
    words: list[Word] = []
    for number, sentence in enumerate(conllu.parse(read_text(path))):
        rows, first = [row for row in sentence if isinstance(row["id"], int)], len(words)
        for i, row in enumerate(rows, first):
            words.append(
                Word(i, number, *source.words[i], row["form"].lower(), row["lemma"], row["upos"], row["deprel"])
            )
        for word, row in zip(words[first:], rows, strict=True):
            if row["head"]:
                word.head = words[first + row["head"] - 1]
                word.head.children.append(word)
    return words


def opening(pattern: re.Pattern[str], words: list[Word]) -> int:
    """How many of the first words the pattern matches."""
    match = pattern.match(" ".join(word.form for word in words[:6]))
    return len(match[0].split()) if match else 0


def runs(words: list[Word]) -> list[list[Word]]:
    """The stretches of consecutive words."""
    groups = groupby(enumerate(words), key=lambda item: item[1].i - item[0])
    return [[word for _, word in group] for _, group in groups]


def phrase(head: Word, without: Word | None = None) -> list[Word]:
    """The unbroken stretch of a word's subtree around it, less one branch, its own markers and independent clauses."""
    joined = [child for child in head.children if child.role == "conj" and child.child("nsubj")]
    outer = [child for child in head.children if child.role in ("case", "mark", "cc", "parataxis") and child.i < head.i]
    asides = [child for child in head.children if child.role == "parataxis"]
    cut = {word for branch in (*joined, *outer, *asides, without) if branch for word in branch.subtree()}
    return next(run for run in runs([word for word in head.subtree() if word not in cut]) if head in run)


def subject(verb: Word) -> list[Word]:
    """The subject of a verb, or what stands for it: an antecedent, or the subject that it shares."""
    stated = verb.child("nsubj", "csubj")
    if stated and stated.lemma not in ("which", "who") and not (stated.lemma == "that" and "relcl" in verb.role):
        return phrase(stated)
    if verb.head and (verb.role == "acl" or "relcl" in verb.role):
        return phrase(verb.head, without=verb)
    if verb.head and verb.role in ("conj", "xcomp") and not verb.head.child("obj"):
        return subject(verb.head)
    return []


def verb_causes(words: list[Word]) -> Iterator[Cause]:
    """As in "the storm caused a flood", "a flood caused by the storm" and "it resulted from the storm"."""
    for verb in words:
        if verb.upos != "VERB" or any(child.lemma in ("not", "never") for child in verb.children):
            continue
        for child in verb.children:
            marker = child.child("case", "mark")
            key = verb.lemma, marker.lemma if marker else ""
            if key not in VERBS or not (marker or child.role == "obj") or child.role == "xcomp" or child.i < verb.i:
                continue
            before, after = subject(verb), phrase(child)
            if verb.lemma == "lead" and (verb.child("obj") or any(word.lemma in WAYS for word in before)):
                continue
            if child.role == "obj" and (action := verb.child("xcomp")):  # caused the river to rise
                after = words[after[0].i : action.subtree()[-1].i + 1]
            yield Cause(before, after) if VERBS[key] else Cause(after, before)
            break


def preposition_causes(words: list[Word]) -> Iterator[Cause]:
    """As in "it closed due to the storm" and "the flood was due to the storm"."""
    for word in words:
        size = opening(PREPOSITIONS, words[word.i : word.i + 6])
        if not size or word.role not in ("case", "mark") or not (noun := word.head):
            continue
        cause = words[word.i + size : phrase(noun)[-1].i + 1]
        if noun.child("cop"):
            yield Cause(cause, subject(noun))
        elif noun.head and noun.role != "conj":
            yield Cause(cause, phrase(noun.head, without=noun))


def covered(words: list[Word], argument: Unit) -> list[Word]:
    return [word for word in words if any(start <= word.start < end for start, end in argument.offsets)]


def is_fronted(first: list[Word], second: list[Word]) -> bool:
    """Whether `first` is an adverbial clause of `second`. That makes it Arg2, which GUM's `dir` does not show."""
    return any(word.role == "advcl" and word.head in second for word in first)


def pdtb_causes(doc: Doc, words: list[Word], gum: Path) -> Iterator[tuple[Cause, bool]]:
    """With whether a connective states the relation. The rows are read again for the third level of their senses."""
    (source,) = read_treebank(gum / f"dep/{doc_id(doc)}.conllu")
    for row in Rels(gum / f"rst/gdtb/disrpt/{doc_id(doc)}.rels").rows:
        sense = row["orig_label"].strip().split(".")[-1]
        if sense in PDTB_CAUSES:
            first, second = (covered(words, unit(doc, source, row[f"unit{i}_toks"])) for i in (1, 2))
            arg1, arg2 = (second, first) if row["dir"] == "1>2" or is_fronted(first, second) else (first, second)
            cause = Cause(arg2, arg1) if PDTB_CAUSES[sense] else Cause(arg1, arg2)
            yield cause, row["rel_type"] == "explicit"


def rst_causes(doc: Doc, words: list[Word]) -> Iterator[tuple[Cause, bool]]:
    """With whether a connective states the relation."""
    for relation in doc._.relations:
        if relation.scheme == "rst" and relation.label in RST_CAUSES:
            first, second = covered(words, relation.extent1), covered(words, relation.extent2)
            first_is_cause = RST_CAUSES[relation.label] == (relation.head == "arg2")
            yield Cause(first, second) if first_is_cause else Cause(second, first), relation.marker is not None


def trimmed(argument: list[Word], connectives: set[Word]) -> list[Word]:
    """The longest stretch of an argument, without the connectives that open it and the punctuation at its edges."""
    pieces = []
    for piece in runs(argument):
        while piece and (size := opening(OPENERS, piece) or int(piece[0] in connectives or _is_edge(piece[0]))):
            piece = piece[size:]
        while piece and _is_edge(piece[-1]):
            piece = piece[:-1]
        pieces.append(piece)
    return max(pieces, key=len, default=[])


def _is_edge(word: Word) -> bool:
    return word.upos in ("CCONJ", "INTJ") or not re.search(r"[\w$%£€]", word.form)


def gum_causes(doc: Doc, words: list[Word], gum: Path) -> list[Cause]:
    """Causes inside a sentence, and explicit ones between neighbouring sentences. The first source of each wins."""
    connectives = {word for connective in doc._.connectives for word in covered(words, connective) if word.form != "to"}
    by_syntax = [(cause, False) for cause in (*verb_causes(words), *preposition_causes(words))]
    kept: list[Cause] = []
    for sides, explicit in chain(by_syntax, pdtb_causes(doc, words, gum), rst_causes(doc, words)):
        cause, effect = (trimmed(side, connectives) for side in sides)
        if not cause or not effect or set(cause) & set(effect):
            continue
        sentences = [word.sentence for word in cause + effect]
        if max(sentences) - min(sentences) <= int(explicit) and not any(
            other.overlaps(cause, effect) for other in kept
        ):
            kept.append(Cause(cause, effect))
    return kept


def doubtful_sentences(words: list[Word], causes: list[Cause]) -> set[int]:
    """Where two sources disagree on the direction, or a causal cue opens no argument and would teach a miss."""
    disputed = [one for one in causes if any(other.overlaps(one.effect, one.cause) for other in causes)]
    starts = {side[0].i for cause in causes for side in cause}
    cues = [word for word in words if opening(CUES, words[word.i : word.i + 6])]
    unused = [cue for cue in cues if starts.isdisjoint(range(cue.i - 2, cue.i + 5))]
    return {cue.sentence for cue in unused} | {side[0].sentence for cause in disputed for side in cause}


def passages(text: str, words: list[Word], doubtful: set[int]) -> Iterator[list[Word]]:
    """The paragraphs, cut where a doubtful sentence is left out."""
    for run in runs([word for word in words if word.sentence not in doubtful]):
        first = 0
        for at, word in enumerate(run, 1):
            if at == len(run) or "\n" in text[word.end : run[at].start]:
                yield run[first:at]
                first = at


def gum_documents(gum: Path, name: str, nlp: Language) -> Iterator[Doc]:
    doc, words = read_document(gum, name, nlp), read_words(gum / f"dep/{name}.conllu")
    text, causes = doc.text, gum_causes(doc, words, gum)
    doubtful = doubtful_sentences(words, causes)
    for number, passage in enumerate(passages(text, words, doubtful), 1):
        start, end, inside = passage[0].start, passage[-1].end, set(passage)
        ranges = [
            ((cause[0].start - start, cause[-1].end - start), (effect[0].start - start, effect[-1].end - start))
            for cause, effect in causes
            if inside.issuperset(cause + effect)
        ]
        yield make_doc(nlp, f"{name}#{number}", text[start:end], ranges)


def main(cnc: Path, gum: Path, output: Path) -> None:
    """GUM is its source folder, which has the syntax."""
    nlp, names = spacy.blank("en"), read_splits(gum)["train"]
    news = (respaced(doc, nlp) for doc in formats.read(cnc, nlp))
    formats.write(chain(news, *(gum_documents(gum, name, nlp) for name in names)), output)


if __name__ == "__main__":
    typer.run(main)
