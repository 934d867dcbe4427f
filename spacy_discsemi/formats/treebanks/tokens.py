"""CoNLL-U and DISRPT's `.tok`: a word a line. A corpus is turned back into raw text with paragraphs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import parse_comment_line, parse_dict_value, parse_id_value
from spacy.language import Language
from spacy.tokens import Doc

from ...doc.annotations import Range, Unit, set_connectives, set_edus, store
from ...errors import FileError
from ...files import extension, read_lines
from ...layout.scripts import has_wide
from ..documents.text import make_doc

_EDU_MARKS = {("seg", "b-seg"), ("beginseg", "yes")}
_CONNECTIVE_MARKS = {"b-conn": "B", "i-conn": "I"}
_CLOSED = re.compile(r"[.!?…。！？][\s\"'”’»)\]]*$")
_NUMBERED = re.compile(r"\(?\w{1,3}[.)]|\d{1,3}|[-–—•*]")


@dataclass
class Treebank:
    """One document of a corpus. `words` are the character offsets of its words, which corpus files count from 1."""

    name: str
    line: int
    text: str = ""
    words: list[Range] = field(default_factory=list)
    edu_starts: list[int] = field(default_factory=list)  # indices into `words`
    sentence_starts: list[int] = field(default_factory=list)  # likewise
    lines: list[int] = field(default_factory=list)  # of each word
    connectives: list[list[int]] | None = None  # the first and last word of each; None where the file has no such marks

    def add_word(self, characters: Range, line: int, misc: dict) -> None:
        at = len(self.words)
        self.words.append(characters)
        self.lines.append(line)
        if not _EDU_MARKS.isdisjoint(misc.items()):
            self.edu_starts.append(at)
        mark = _CONNECTIVE_MARKS.get(misc.get("conn", "")) or _CONNECTIVE_MARKS.get(misc.get("seg", ""))
        if mark or "conn" in misc:
            found = self.connectives = self.connectives or []
            if mark == "I" and found and found[-1][1] == at - 1:
                found[-1][1] = at
            elif mark:
                found.append([at, at])

    def span(self, first: int, last: int) -> Range:
        return self.words[first][0], self.words[last][1]

    def to_bare_doc(self, nlp: Language, path: Path) -> Doc:
        """With the sentences of a CoNLL-U file. A `.tok` file has none."""
        doc = make_doc(nlp, self.text, self.name, path, self.line)
        if extension(path) == ".conllu":
            store(doc, sentence_starts=[self.words[word][0] for word in self.sentence_starts])
        return doc

    def to_doc(self, nlp: Language, path: Path) -> Doc:
        doc = self.to_bare_doc(nlp, path)
        if self.edu_starts:
            # The words of a fused form, such as German "im", share their characters: an EDU starts at the form.
            firsts = [i for i in self.edu_starts if i and self.words[i] != self.words[i - 1]]
            set_edus(doc, [self.span(first, end - 1) for first, end in pairwise([0, *firsts, len(self.words)])])
        if self.connectives is not None:
            set_connectives(doc, {Unit(doc, (self.span(first, last),)) for first, last in self.connectives})
        return doc


@dataclass
class _Form:
    """A stretch of text without spaces, and the one or more words that it stands for."""

    text: str
    space: bool
    words: list[tuple[str, int, dict]] = field(default_factory=list)  # each word, its line and its last column


@dataclass
class _Sentence:
    line: int
    comments: dict[str, str] = field(default_factory=dict)
    forms: list[_Form] = field(default_factory=list)


def read(path: Path, nlp: Language) -> Iterator[Doc]:
    return (document.to_doc(nlp, path) for document in read_treebank(path))


def read_treebank(path: Path) -> Iterator[Treebank]:
    documents: list[list[_Sentence]] = []
    for sentence in _sentences(path):
        if not documents or "newdoc id" in sentence.comments or "newdoc" in sentence.comments:
            documents.append([])
        documents[-1].append(sentence)
    if not documents:
        raise FileError(path, "holds no words.")
    sources = []
    for sentences in documents:
        check_unmasked((form.text for sentence in sentences for form in sentence.forms), path, sentences[0].line)
        sources.append(_join(sentences, sentences[0].comments.get("newdoc id") or path.stem))
    marked = any(source.connectives is not None for source in sources)
    for source in sources:
        # Older files mark connectives alone, so a document without a mark has none if another has some.
        source.connectives = (source.connectives or []) if marked else None
        yield source


def check_unmasked(words: Iterable[str], path: Path, line: int) -> None:
    masked = [not word.strip("_") for word in words]
    if 2 * sum(masked) > len(masked):
        problem = "the words are replaced by underscores. Restore the text with the corpus' own script first."
        raise FileError(path, problem, line)


def _sentences(path: Path) -> Iterator[_Sentence]:
    for filled, lines in groupby(read_lines(path), key=lambda line: bool(line[1].strip())):
        if not filled:
            continue
        sentence, fused_until = None, 0
        for number, line in lines:
            if line.startswith("#") and sentence and sentence.forms and "newdoc" in line:
                yield sentence
                sentence = None
            sentence = sentence or _Sentence(number)
            if line.startswith("#"):
                for key, value in parse_comment_line(line):
                    sentence.comments[key.replace("newdoc_id", "newdoc id")] = value or ""
                continue
            index, form, misc = _word(line, path, number)
            space = misc.get("spaceafter") != "no"
            if isinstance(index, int):
                if index > fused_until or not sentence.forms:
                    sentence.forms.append(_Form(form, space))
                sentence.forms[-1].words.append((form, number, misc))
            elif index[1] == "-":
                sentence.forms.append(_Form(form, space))
                fused_until = index[2]
        if sentence and sentence.forms:
            yield sentence


def _space_as_written(sentence: _Sentence) -> None:
    """A corpus that has no `SpaceAfter` may still give each sentence as it was written."""
    text, forms = sentence.comments.get("text", ""), sentence.forms
    if not all(form.space for form in forms) or "".join(text.split()) != "".join(form.text for form in forms):
        return
    word_ends = set(accumulate(map(len, text.split())))
    for form, end in zip(forms, accumulate(len(form.text) for form in forms), strict=True):
        form.space = end in word_ends


def _word(line: str, path: Path, number: int) -> tuple[int | tuple[int, str, int], str, dict]:
    columns = line.rstrip().split("\t")
    if len(columns) != 10 or not columns[1].strip():
        raise FileError(path, f"a word needs 10 filled columns separated by tabs; found {len(columns)}.", number)
    try:
        index = parse_id_value(columns[0].strip())
    except ParseException:
        index = None
    if index is None:
        raise FileError(path, f"the first column must be the word's number, not {columns[0]!r}.", number)
    return index, columns[1].strip(), parse_dict_value(columns[9].lower()) or {}


def _join(sentences: list[_Sentence], name: str) -> Treebank:
    document = Treebank(name, sentences[0].line)
    marked = any(key.startswith("newpar") for sentence in sentences for key in sentence.comments)
    parts: list[str] = []
    length = 0
    for before, sentence in zip([None, *sentences], sentences, strict=False):
        _space_as_written(sentence)
        gap = _gap(before, sentence, marked) if before else ""
        document.sentence_starts.append(len(document.words))
        for form in sentence.forms:
            parts += [gap, form.text]
            start, length = length + len(gap), length + len(gap) + len(form.text)
            spelt = "".join(word for word, *_ in form.words) == form.text
            for word, line, misc in form.words:
                document.add_word((start, start + len(word)) if spelt else (start, length), line, misc)
                start += len(word) * spelt
            gap = " " * form.space
    document.text = "".join(parts)
    return document


def _gap(before: _Sentence, sentence: _Sentence, marked: bool) -> str:
    """What stands between two sentences. Without paragraph marks, a change of speaker or a bare line ends one."""
    space = "" if has_wide(before.forms[-1].text[-1]) else " "
    if not marked:
        closed = _CLOSED.search("".join(form.text for form in before.forms[-4:]))
        return space if closed and before.comments.get("speaker") == sentence.comments.get("speaker") else "\n\n"
    if not any(key.startswith("newpar") for key in sentence.comments):
        return space
    item = re.search(r"\bitem\b", sentence.comments.get("newpar_block", ""))
    return "\n\n- " if item and not _NUMBERED.fullmatch(sentence.forms[0].text) else "\n\n"
