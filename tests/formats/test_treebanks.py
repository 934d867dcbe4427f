"""The tree formats: rs3, rs4, dis, rsd and SciDTB."""

import json
import random
import shutil
import tarfile
from xml.dom import minidom

import pytest

from spacy_discsemi import DiscsemiError, Relation, formats
from spacy_discsemi.doc.trees import Link, discourse_tree, set_links

RS3 = """<rst><header><relations>
<rel name="cause" type="rst"/><rel name="list" type="multinuc"/>
</relations></header><body>
<segment id="9">Café news</segment>
<segment id="7" parent="2" relname="list">

We stayed </segment>
<segment id="1" parent="2" relname="list"> and read</segment>
<segment id="4" parent="2" relname="cause"> as it rained &amp; blew.</segment>
<group id="2" type="multinuc" parent="3" relname="span"/>
<group id="3" type="span"/>
</body></rst>"""
DIS = """( Root (span 1 4)
  ( Satellite (leaf 1) (rel2par attribution) (text _!Ames (the "boss") said_!) )//TT_ERR
  ( Nucleus (span 2 3) (rel2par span)
    ( Nucleus (leaf 2) (rel2par List) (text _!sales rose :)_!) )
    ( Nucleus (leaf 3) (rel2par List) (text _!and costs fell.<P>_!) )
  )
  ( Satellite (leaf 4) (rel2par comment-e) (text _!Good._!) )
)"""
NODES = [(0, -1, "ROOT", "null"), (1, 0, "We built a tool ", "ROOT"), (2, 1, "( a parser ) ", "elab-addition")]
NODES += [(3, 1, "for text . <S>", "same-unit")]
DEP = json.dumps({"root": [dict(zip(("id", "parent", "text", "relation"), n, strict=True)) for n in NODES]}, indent=1)
SAMPLES = {".rs3": RS3, ".dis": DIS, ".dep": DEP}


@pytest.fixture
def read(tmp_path, blank):
    def from_text(suffix, text, encoding="utf-8"):
        (tmp_path / f"in{suffix}").write_bytes(text.encode(encoding))
        (doc,) = formats.read(tmp_path / f"in{suffix}", blank)
        return doc

    return from_text


def links(doc):
    return sorted((r.label, r.arg1.text, r.arg2.text, r.head, r.nuclearity) for r in doc._.relations)


def shape(doc):
    return [(node.edus, node.relation, node.role) for node in discourse_tree(doc).walk()]


def check_editable(path):
    """What rstWeb and RSTTool need of a file."""
    xml = minidom.parse(str(path))
    nodes = {n.getAttribute("id"): n for tag in ("segment", "group") for n in xml.getElementsByTagName(tag)}
    declared = {(rel.getAttribute("name"), rel.getAttribute("type")) for rel in xml.getElementsByTagName("rel")}
    assert {kind for _, kind in declared} == {"rst", "multinuc"}
    assert sum(not node.hasAttribute("parent") for node in nodes.values()) == 1
    for node in filter(lambda node: node.hasAttribute("parent"), nodes.values()):
        name, above = node.getAttribute("relname"), nodes[node.getAttribute("parent")].getAttribute("type")
        assert (name, above) == ("span", "span") or (name, "rst") in declared or (name, above) in declared
    assert all(segment.firstChild.data.strip() for segment in xml.getElementsByTagName("segment"))


@pytest.mark.parametrize(
    ("start", "encoding"),
    [("", "utf-8"), ("", "latin-1"), ("", "utf-16"), ('\n<?xml version="1.0" encoding="ISO-8859-1"?>', "latin-1")],
)
def test_rs3_as_editors_save_it(read, start, encoding):
    doc = read(".rs3", (start + RS3).replace("\n", "\r\n"), encoding)
    assert doc.text == "Café news\n\nWe stayed and read as it rained & blew."
    assert links(doc) == [
        ("cause", "We stayed", "as it rained & blew.", "arg1", "arg1"),
        ("list", "We stayed", "and read", "arg1", "both"),
    ]


def test_dis_with_the_quirks_of_rst_dt(read):
    doc = read(".out.dis", DIS)
    assert doc.text == 'Ames (the "boss") said sales rose :) and costs fell.\n\nGood.'
    assert links(doc) == [
        ("List", "sales rose :)", "and costs fell.", "arg1", "both"),
        ("attribution", 'Ames (the "boss") said', "sales rose :)", "arg2", "arg2"),
        ("comment-e", "sales rose :)", "Good.", "arg1", "arg1"),
    ]


def test_scidtb(read):
    doc = read(".edu.txt.dep", DEP, "utf-8-sig")
    assert links(doc) == [("elab-addition", "We built a tool for text .", "( a parser )", "arg1", None)]


def test_rsd_without_its_conllu(tiny_gum, tmp_path, blank, gold):
    (doc,) = formats.read(shutil.copy(tiny_gum / "rst/dependencies/GUM_news_ferry.rsd", tmp_path), blank)
    assert "did n't argue ." in doc.text and len(doc._.relations) == len(gold[1]._.relations)


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        (".rs3", 'id="3" type="span"', 'id="3" type="span" parent="2" relname="span"', "line 10: node 2: .*cycle"),
        (".rs3", '"4" parent="2"', '"4" parent="8"', "line 9: node 4: its parent 8 does not exist"),
        (".rs3", 'id="1"', 'id="7"', "line 8: each segment needs an id of its own"),
        (".rs3", ' relname="cause"', "", "line 9: node 4: .*no relname"),
        (".rs3", 'relname="span"', 'relname="cause"', "line 11: node 3: .*no nucleus"),
        (".rs3", "&amp;", "&", "line 9: not well-formed"),
        (".rs3", "<rst>", '<!DOCTYPE rst [<!ENTITY x SYSTEM "in.rs3">]><rst>', "line 1: the entity 'x'"),
        (".rs3", "<rst>", '<!DOCTYPE rst SYSTEM "own.dtd"><rst>&x;', "line 1: the entity 'x'"),
        (".rs3", "segment", "part", "holds no EDUs"),
        (".dis", "leaf 3", "leaf 5", "line 5: expected leaf 3"),
        (".dis", "\n  )\n", "\n", "line 1: .*never closed"),
        (".dis", "(rel2par comment-e)", "", "line 7: .*no rel2par"),
        (".dis", "rose :)_!", "rose", "line 4: expected one tree"),
        (".dep", '"parent": 0', '"parent": 2', "EDU .: its heads form a cycle"),
        (".dep", '"parent": 0', '"parent": 7', "EDU 1: its head 7 is no EDU"),
        (".dep", '"id": 2', '"id": "b"', "entry 3"),
        (".dep", '"id": 2,', '"id": 2', "line 17: not JSON"),
    ],
)
def test_malformed_files(read, suffix, old, new, message):
    with pytest.raises(DiscsemiError, match=rf"in\{suffix}.*{message}"):
        read(suffix, SAMPLES[suffix].replace(old, new))


def test_rs3_round_trip(read, gold, nlp, root, tmp_path, blank):
    both_ways = read(".rs3", RS3)
    set_links(both_ways, [Link(1, "list"), None, Link(1, "list", True), Link(1, "list")])
    parsed = nlp((root / "assets/examples/ferry.md").read_text())
    for doc in [*gold, parsed, read(".rs3", RS3), read(".dis", DIS), both_ways, nlp("Hello.")]:
        formats.write([doc], tmp_path / "out.rs3")
        check_editable(tmp_path / "out.rs3")
        (back,) = formats.read(tmp_path / "out.rs3", blank)
        assert (links(back), shape(back)) == (links(doc), shape(doc))


def test_random_trees_keep_every_relation(blank, tmp_path):
    rng = random.Random(0)
    kinds = [("attribution", False), ("list", False), ("list", True), ("same-unit", True)]

    def attach(first, stop, head, heads):
        while first < stop:
            end = rng.randint(first + 1, stop)
            own = rng.randrange(first, end)
            heads[own] = Link(head, *rng.choice(kinds if head < own else kinds[:2]))
            attach(first, own, own, heads)
            attach(own + 1, end, own, heads)
            first = end

    for _ in range(200):
        doc, heads, root = blank("a b c d e f g"), [None] * 7, rng.randrange(7)
        doc._.edus = [doc[i : i + 1] for i in range(7)]
        attach(0, root, root, heads)
        attach(root + 1, 7, root, heads)
        set_links(doc, heads)
        assert not formats.write([doc], tmp_path / "out.rs3")
        assert links(next(formats.read(tmp_path / "out.rs3", blank))) == links(doc)


def test_nesting_survives_jsonl(read, tmp_path, blank):
    doc = read(".dis", DIS)
    formats.write([doc], tmp_path / "out.jsonl")
    assert shape(next(formats.read(tmp_path / "out.jsonl", blank))) == shape(doc)


def test_any_text_gives_valid_xml_and_losses_are_counted(blank, tmp_path):
    doc = blank("]]> <a> \x01& d")
    doc._.edus = a, b, c, d = (0, 3), (4, 7), (8, 10), (11, 12)
    a, b, c, d = (doc.char_span(*edu) for edu in (a, b, c, d))
    doc._.relations = [
        Relation(a, b, 'x:"<y>"', head="arg1", score=0.5),
        Relation(a, c, "span", head="arg1"),
        Relation(b, d, "crossing", head="arg1"),
        Relation(a, b, "sense", "pdtb"),
    ]
    assert formats.write([doc], tmp_path / "out.rs3") == {
        "relations of other schemes or without a head": 1,
        "relations that do not fit one tree": 1,
        "spellings of labels that rstWeb refuses": 2,
        "scores": 1,
        "characters that XML forbids": 1,
    }
    check_editable(tmp_path / "out.rs3")
    (back,) = formats.read(tmp_path / "out.rs3", blank)
    assert (back.text, len(back._.relations)) == ("]]> <a> \ufffd& d", 2)


def test_convert_makes_a_folder_and_says_what_it_left_out(cli, tiny_gum, tmp_path):
    result = cli("convert", tiny_gum / "dep", "-o", tmp_path / "trees.rs3")
    assert "is a folder" in result.stderr and len(list((tmp_path / "trees.rs3").glob("GUM_*.rs3"))) == 4
    assert "never replaced" in cli("convert", tiny_gum / "dep", "-o", tmp_path / "trees.rs3", "--force").stderr
    (tmp_path / "a.rs4").write_text(RS3.replace("</body>", '<secedges><secedge source="1"/></secedges></body>'))
    assert "secondary edges: 1" in cli("convert", tmp_path / "a.rs4", "-o", tmp_path / "a.jsonl").stderr
    assert cli("convert", tmp_path / "a.jsonl", "-o", tmp_path / "a.rs3").stderr == ""


def test_ids_cannot_leave_the_folder_or_collide(gold, tmp_path):
    docs = [doc.copy() for doc in gold]
    for doc, name in zip(docs, ["../../a", "A", "..", None], strict=True):
        doc.spans["discsemi"].attrs = {**doc.spans["discsemi"].attrs, "id": name}
    formats.write(docs, tmp_path / "out.rs3")
    assert {path.name for path in tmp_path.glob("*/*")} == {"a.rs3", "A~2.rs3", "document.rs3", "document~2.rs3"}


def test_real_rs3_and_scidtb_files(shared, blank, tmp_path):
    folder = shared / "corpora/formats"
    docs = {path.name: next(formats.read(path, blank)) for path in folder.glob("rs3-*/*.rs3")}
    assert links(docs["maz-00001.latin1.rs3"]) == links(docs["maz-00001.rs3"]) != []
    for doc in docs.values():
        assert not formats.write([doc], tmp_path / "out.rs3")
        check_editable(tmp_path / "out.rs3")
        assert links(next(formats.read(tmp_path / "out.rs3", blank))) == links(doc)
    assert [len(doc._.edus) for doc in formats.read(folder / "scidtb", blank)] == [17, 13, 8]


def test_gums_formats_agree(shared, blank, tmp_path):
    with tarfile.open(shared / "corpora/gum-11.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, (m for m in archive if "GUM_bio_byron" in m.name), filter="data")
    rs4, dis, rsd, pdtb = (
        next(formats.read(next(tmp_path.rglob(name)), blank))
        for name in ("rstweb", "lisp_nary", "dependencies", "pdtb")
    )
    assert shape(rs4) == shape(dis) == shape(rsd) and links(rs4) == links(dis)
    (rels,) = formats.read(next(tmp_path.rglob("*.rels")), blank)
    senses = [sorted((r.scheme, r.kind, r.label) for r in doc._.relations) for doc in (pdtb, rels)]
    assert senses[0] == senses[1] != []


@pytest.mark.parametrize("kind", ['type="span"', 'type="constit"', ""])
@pytest.mark.parametrize("declaration", ['<rel name="list" type="multinuc"/>', ""])
def test_members_make_their_group_multinuclear(read, kind, declaration):
    saved = RS3.replace('"2" type="multinuc"', f'"2" {kind}').replace('<rel name="list" type="multinuc"/>', declaration)
    assert links(read(".rs3", saved)) == links(read(".rs3", RS3))


def declared(path):
    rels = minidom.parse(str(path)).getElementsByTagName("rel")
    return {(rel.getAttribute("name"), rel.getAttribute("type")) for rel in rels}


def test_rs3_declares_the_whole_scheme(nlp, tmp_path):
    formats.write([nlp("We left because it rained.")], tmp_path / "out.rs3")
    assert {name for name, _ in declared(tmp_path / "out.rs3")} == {
        "same-unit",
        *nlp.get_pipe("discsemi_classifier").labels,
    }


def test_rs3_declares_what_its_source_and_its_neighbours_do(read, tmp_path):
    edited = read(".rs3", RS3.replace("<relations>", '<relations><rel name="R&amp;D" type="rst"/>'))
    formats.write([edited, read(".dis", DIS)], tmp_path / "out.rs3")
    for path in (tmp_path / "out.rs3/in.rs3", tmp_path / "out.rs3/in~2.rs3"):
        assert {("R&D", "rst"), ("cause", "rst"), ("comment-e", "rst")} < declared(path)
        assert ("joint-list", "multinuc") not in declared(path)


def test_scidtb_with_numbers_as_text_or_floats(read):
    saved = DEP.replace('"id": 2', '"id": "2"').replace('"parent": 1', '"parent": 1.0')
    assert links(read(".dep", saved)) == links(read(".dep", DEP))


@pytest.mark.parametrize(
    ("written", "text"), [("下雨了， OK。", "下雨了， OK。下雨了， OK。"), ("?", "下雨 了 ， OK 。下雨 了 ， OK 。")]
)
def test_conllu_without_space_marks_is_spaced_as_its_text_comment(tmp_path, blank, written, text):
    words = (f"{i}\t{word}" + "\t_" * 8 + "\n" for i, word in enumerate(["下雨", "了", "，", "OK", "。"], 1))
    sentence = f"# text = {written}\n{''.join(words)}\n"
    (tmp_path / "a.conllu").write_text(sentence * 2, encoding="utf-8")
    assert [doc.text for doc in formats.read(tmp_path / "a.conllu", blank)] == [text]
