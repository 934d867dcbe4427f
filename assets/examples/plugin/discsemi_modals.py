from spacy_discsemi import Relation
from spacy_discsemi.errors import FileError
from spacy_discsemi.features import Block
from spacy_discsemi.files import read_lines
from spacy_discsemi.plugins import Format, Problem, hookimpl

MODALS = ("must", "shall", "should", "may")


def modals(view):
    return [(f"{role} {word}", 1.0) for role, words in view.by_role() for word in words if word in MODALS]


def read_rules(path, nlp):
    """A labelled pair a line: `If it rains, | you must stay. | obligation`."""
    for number, line in read_lines(path):
        cells = [cell.strip() for cell in line.split("|")]
        if cells == [""]:
            continue
        if len(cells) != 3 or not all(cells):
            raise FileError(path, "expected two clauses and a label, with | between them.", number)
        first, second, label = cells
        doc = nlp.make_doc(f"{first} {second}")
        arg1, arg2 = doc.char_span(0, len(first)), doc.char_span(len(first) + 1, len(doc.text))
        doc._.relations = [Relation(arg1, arg2, label, "custom")]
        yield doc


@hookimpl
def discsemi_feature_blocks():
    return {"modals": Block(modals)}


@hookimpl
def discsemi_auxiliary_problems():
    return {"modals": Problem(modals, masks=("modals", "words", "either", "edges"))}


@hookimpl
def discsemi_formats():
    return {".rules": Format(read_rules)}
