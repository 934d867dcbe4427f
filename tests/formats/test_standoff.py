"""brat, the PDTB annotator's files, and DISRPT's marks and labels."""

import json

import pytest
import spacy
from spacy.language import Language

from spacy_discsemi import DiscsemiError, Relation, Unit, formats
from spacy_discsemi.formats.treebanks.disrpt import SHARED_LABELS, shared_label, write_marks

TEXT = "If it rains,\nthen we stay. Zoë left."
ANN = """T1\tArgument 3 11\tit rains
T2\tArgument 18 25\twe stay
T3\tCondition 0 2;13 17\tIf then
E1\tCondition:T3 Effect:T2 Cause:T1
A1\tDegree E1 High
T4\tArgument 27 35\tZoë left
R1\tSequence Arg1:T4 Arg2:T2\t
"""


def pipe_line(kind, connective, sense, arg1, arg2):
    fields = {0: kind, 1: connective, 8: sense, 14: arg1, 20: arg2}
    return "|".join(fields.get(i, "") for i in range(34)) + "\n"


PIPE = pipe_line("Explicit", "0..2;13..17", "Contingency.Condition.Arg2-as-cond", "18..25", "3..11")
PIPE += pipe_line("EntRel", "", "", "0..25", "27..35") + pipe_line("Implicit", "", "Temporal", "0..25", "27..35")
PIPE += pipe_line("Implicit", "", "Expansion", "0..25", "")


@pytest.fixture
def folder(tmp_path):
    files = {"a.txt": TEXT, "a.ann": ANN, "pdtb/gold/00/wsj_1": PIPE, "pdtb/raw/00/wsj_1": TEXT}
    for name, text in (files | {"pdtb/gold/00/wsj_2": "", "pdtb/raw/00/wsj_2": "Hi.", "pdtb/README": "Hi."}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
    return tmp_path


@pytest.fixture
def rich(blank):
    doc = blank("If it\r\nrains,\nthen 🌧 we\tstay. Zoë left.")
    doc._.edus = [(0, 13), (14, 29), (30, 39)]
    first, second, third = (Unit(doc, (edu,)) for edu in [(0, 13), (14, 29), (30, 39)])
    doc._.connectives = [split := Unit(doc, ((0, 2), (14, 18)))]
    doc._.relations = [
        Relation(first, second, "contingency-condition", score=0.25, head="arg2", nuclearity="arg2", marker=split),
        Relation(Unit(doc, ((0, 13), (14, 29))), third, "joint-list", head="arg1", nuclearity="both"),
        Relation(Unit(doc, ((3, 12),)), third, "contingency.cause+belief", "pdtb", kind="implicit"),
    ]
    return doc


@pytest.mark.parametrize("name", ["out.ann", "out.jsonl", "out.spacy"])
def test_round_trip(rich, blank, tmp_path, name):
    assert not formats.write([rich], tmp_path / name)
    (back,) = formats.read(tmp_path / name, blank)
    assert (back.text, back._.relations, back._.connectives) == (rich.text, rich._.relations, rich._.connectives)
    assert [edu.text for edu in back._.edus] == [edu.text for edu in rich._.edus]


def test_edits_made_in_brat_are_read(rich, blank, tmp_path):
    formats.write([rich, rich], tmp_path / "out.ann")
    assert "contingency_cause_belief\tArg1:" in (tmp_path / "out.ann/annotation.conf").read_text()
    path = tmp_path / "out.ann/document.ann"
    text = path.read_text()
    assert "T1\tEDU 0 5;7 13\tIf it rains,\n" in text
    path.write_text(text.replace("R1\tcontingency-condition", "R1\tjoint-list") + "R9\tjoint-list Arg1:T3 Arg2:T2\n")
    relabelled, *_, drawn = next(formats.read(path, blank))._.relations
    assert {(r.label, r.nuclearity, r.score) for r in (relabelled, drawn)} == {("joint-list", "both", 1)}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_brat_events_and_relations(folder, blank, newline):
    (folder / "a.txt").write_text(TEXT, encoding="utf-8", newline=newline)
    docs = list(formats.read(folder / "a.ann", blank))
    assert [(r.label, r.arg1.text, r.arg2.text, r.head, r.connective) for r in docs[0]._.relations] == [
        ("Condition", "it rains", "we stay", "arg2", "If then"),
        ("Sequence", "we stay", "Zoë left", "arg1", None),
    ]
    assert formats.write(formats.read(folder / "a.ann", blank), folder / "a.jsonl") == {"attributes and notes": 1}


def test_brat_never_replaces_a_text(cli, folder, rich):
    with pytest.raises(DiscsemiError, match=r"a\.txt: .*holds another text"):
        formats.write([rich], folder / "a.ann")
    assert (folder / "a.ann").read_text() == ANN and not (folder / "annotation.conf").exists()
    assert cli("annotate", folder / "a.txt", "-o", folder / "a.ann", "--force").returncode == 0


def test_a_pdtb_folder(folder, blank):
    doc, empty = formats.read(folder / "pdtb", blank)
    assert [(r.scheme, r.kind, r.label, r.arg1.text, r.connective) for r in doc._.relations] == [
        ("pdtb", "explicit", "contingency.condition", "it rains", "If then"),
        ("pdtb", "implicit", "temporal", TEXT[:25], None),
    ]
    assert (len(doc._.connectives), empty.text, empty._.relations) == (1, "Hi.", [])
    (folder / "pdtb/raw/00/wsj_1").unlink()
    with pytest.raises(DiscsemiError, match="wsj_1: its text is missing"):
        list(formats.read(folder / "pdtb/gold", blank))


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("a.ann", "27 35", "27 99", "line 6: T4: .*outside the text"),
        ("a.ann", "3 11", "4 12", "line 1: T1: it quotes 'it rains'"),
        ("a.ann", "3 11", "3 x", "line 1: T1: expected"),
        ("a.ann", "Arg1:T4", "Arg1:T8", "line 7: R1: it refers to 'T8'"),
        ("a.ann", "Arg1:T4 ", "", "line 7: R1: .*two arguments"),
        ("a.ann", "T2\t", "T1\t", "line 2: T1: line 1 has the same id"),
        ("pdtb/gold/00/wsj_1", "18..25", "18..99", "line 1: 18..99 .*outside"),
        ("pdtb/gold/00/wsj_1", "18..25", "18-25", "line 1: expected offsets"),
        ("pdtb/gold/00/wsj_1", "Temporal", "", "line 3: .*no sense"),
        ("pdtb/gold/00/wsj_1", "EntRel||||", "EntRel", "line 2: .*34 fields"),
    ],
)
def test_malformed_files(folder, blank, name, old, new, message):
    (folder / name).write_text((folder / name).read_text().replace(old, new))
    with pytest.raises(DiscsemiError, match=message):
        list(formats.read(folder / name, blank))


def test_real_brat_files(shared, blank):
    (doc,) = formats.read(shared / "corpora/formats/brat", blank)
    assert len(doc._.relations) == 34
    assert ("too big", "fail", "too to") in [(r.arg1.text, r.arg2.text, r.connective) for r in doc._.relations]


@Language.component("fixed_marks")
def fixed_marks(doc):
    assert not doc._.edus and not doc._.connectives
    doc._.edus, doc._.connectives = [(0, 2), (3, len(doc.text))], [Unit(doc, ((3, 13),))]
    return doc


@pytest.mark.parametrize(
    ("task", "marks"),
    [
        ("segments", "Seg=B-seg _ MSeg=a-b|Seg=B-seg Seg=O _ Seg=O Seg=O"),
        ("connectives", "Conn=O _ MSeg=a-b|Conn=B-conn Conn=I-conn _ Conn=I-conn Conn=O"),
    ],
)
def test_marks_go_into_a_copy(tmp_path, blank, task, marks):
    words = [(1, "Go", "BeginSeg=Yes"), ("2-3", "assoon", "_"), (2, "as", "MSeg=a-b"), (3, "soon", "_")]
    words += [(3.1, "x", "_"), (4, "as", "_"), (5, '"', "Seg=B-Conn")]
    rows = ["# newdoc id = a", *("\t".join([str(i), form, *"_" * 7, misc]) for i, form, misc in words), "", ""]
    (tmp_path / "in.conllu").write_text("\n".join(rows))
    nlp = spacy.blank("en")
    with pytest.raises(DiscsemiError, match=f"does not mark {task}"):
        write_marks(tmp_path / "in.conllu", tmp_path / "out.conllu", nlp, nlp.pipe, task)
    nlp.add_pipe("fixed_marks")
    write_marks(tmp_path / "in.conllu", tmp_path / "out.conllu", nlp, nlp.pipe, task)
    copy = (tmp_path / "out.conllu").read_text().split("\n")
    assert [row.split("\t")[:9] for row in copy] == [row.split("\t")[:9] for row in rows]
    assert [row.split("\t")[9] for row in copy[1:-2]] == marks.split()
    before, after = (next(formats.read(tmp_path / name, blank)) for name in ("in.conllu", "out.conllu"))
    assert [unit.text for unit in before._.connectives] == ['"']
    assert [unit.text for unit in after._.connectives] == ["assoon as"] * (task == "connectives")


def test_shared_labels(nlp):
    assert len(set(SHARED_LABELS.values())) == 17
    assert set(nlp.get_pipe("discsemi_classifier").labels) <= set(SHARED_LABELS)
    with pytest.raises(DiscsemiError, match="'advice' has no shared"):
        shared_label("advice")


def test_shared_labels_agree_with_disrpt(disrpt):
    theirs = json.loads((disrpt / "utils/mapping_disrpt25.json").read_text())
    for label in set(SHARED_LABELS) - set(SHARED_LABELS.values()):
        # Their table lists some senses at the third level only.
        below = {shared for name, shared in theirs.items() if name.startswith(f"{label}.")}
        assert {shared_label(label)} == ({theirs[label]} if label in theirs else below), label


@pytest.mark.parametrize("spans", ["0..2;13..17;", ";0..2;;13..17", "0..2; 13..17 ;", "0..2,13..17"])
def test_pdtb_span_lists_as_they_are_left(folder, blank, spans):
    (folder / "pdtb/gold/00/wsj_1").write_text(PIPE.replace("0..2;13..17", spans))
    assert next(formats.read(folder / "pdtb", blank))._.relations[0].connective == "If then"


def test_a_fragment_starts_after_the_indent(blank, tmp_path):
    doc = blank("If the gate is left open\n    after dark, the warden locks it.")
    doc._.relations = [Relation(doc[:9], doc[10:14], "rule", "custom")]
    formats.write([doc], tmp_path / "a.ann")
    assert "Argument 0 24;29 39\tIf the gate is left open after dark\n" in (tmp_path / "a.ann").read_text()
