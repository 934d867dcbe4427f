"""The readers of GUM's and DISRPT's files."""

import shutil

import pytest
import spacy

from spacy_discsemi import DiscsemiError, formats

RELS = "rst/gdtb/disrpt/GUM_news_bridge.rels"


def word(index, form, misc="_"):
    return "\t".join([str(index), form, *"_" * 7, misc]) + "\n"


def test_gum_becomes_raw_text_with_rejoined_units(gold, tiny_gum, blank, summary):
    doc = gold[1]
    assert doc.text.startswith("Ferry held in port\n\nThe ferry stayed in port because the wind rose. The captain, who")
    assert len(doc._.edus) == 9
    assert [(r.label, r.arg1.text, r.arg2.text, r.nuclearity) for r in doc._.relations if "captain" in r.arg1.text] == [
        ("elaboration-attribute", "The captain, didn't argue.", "who knows the sound well,", "arg1")
    ]
    assert (doc._.relations[0].head, doc._.relations[-1].nuclearity) == ("arg2", "both")
    assert summary(next(formats.read(tiny_gum / "dep/GUM_news_ferry.conllu", blank))) == summary(doc)


@pytest.mark.parametrize(
    ("head", "message"), [("3", "line .: EDU .: its heads form a cycle"), ("9", "line 2.*no EDU"), ("x", "line 2")]
)
def test_a_broken_tree_is_refused(tiny_gum, tmp_path, blank, head, message):
    shutil.copy(tiny_gum / "dep/GUM_news_bridge.conllu", tmp_path)
    path = tmp_path / "GUM_news_bridge.rsd"
    path.write_text((tiny_gum / "rst/dependencies" / path.name).read_text().replace("\t0\tROOT", f"\t{head}\tjoint_m"))
    with pytest.raises(DiscsemiError, match=message):
        list(formats.read(path, blank))


@pytest.mark.parametrize("mark", ["Seg=B-seg", "BeginSeg=Yes", "MSeg=a-b|Seg=B-Seg"])
def test_marks_fused_forms_and_empty_nodes(tmp_path, blank, mark):
    words = [word(1, "Er", mark), word("2-3", "im"), word(2, "in", "MSeg=B-seg"), word(3, "dem"), word(3.1, "x")]
    words += [word(4, "Haus", "Seg=B-Conn|SpaceAfter=No"), word(5, ",", "Seg=O"), word(6, "#", mark)]
    (tmp_path / "a.conllu").write_text(f"# newdoc_id = a\n{''.join(words)}\n# newdoc id = b\n{word(1, 'Ja', mark)}")
    assert [[edu.text for edu in doc._.edus] for doc in formats.read(tmp_path, blank)] == [["Er im Haus,", "#"], ["Ja"]]


def test_rels_with_and_without_context(tiny_gum, tmp_path, blank):
    path = shutil.copy(tiny_gum / RELS, tmp_path)
    (alone,) = formats.read(path, blank)
    shutil.copy(tiny_gum / "dep/GUM_news_bridge.conllu", tmp_path)
    (whole,) = formats.read(tmp_path, blank)
    assert whole.text.startswith("Bridge closed") and alone.text.startswith("The council")
    for doc in (alone, whole):
        condition = doc._.relations[1]
        assert (condition.arg2.text, condition.head, condition.label) == (
            "it will open on Friday",
            "arg2",
            "contingency.condition",
        )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_rels_as_people_save_them(tiny_gum, tmp_path, blank, summary, encoding):
    header, *rows = (tiny_gum / RELS).read_text().replace("council", "café").splitlines()
    (tmp_path / "clean.rels").write_text("\n".join([header, *rows]), encoding="utf-8")
    (tmp_path / "saved.RELS").write_bytes("\r\n".join(["My pairs", header.upper(), "\t\t", *rows, ""]).encode(encoding))
    clean, saved = formats.read(tmp_path, blank)
    assert (clean.text, summary(clean)) == (saved.text, summary(saved))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1>2", "up", "line 3: dir must"),
        ("\t3-7\t", "\t3-x\t", "line 2: unit1_toks"),
        ("\t3-7\t", "\t3-99\t", "outside"),
        ("\t1>2\texplicit", "", "line 3: the header has 13"),
    ],
)
def test_malformed_rows(tiny_gum, tmp_path, blank, old, new, message):
    (tmp_path / "a.rels").write_text((tiny_gum / RELS).read_text().replace(old, new))
    with pytest.raises(DiscsemiError, match=message):
        list(formats.read(tmp_path / "a.rels", blank))


@pytest.mark.parametrize(
    ("corpus", "counts"),
    [
        ("deu.rst.pcc", (17, 275, 241)),
        ("eng.sdrt.stac", (6, 1154, 1145)),
        ("zho.rst.gcdt", (5, 1144, 1006)),
        ("eng.dep.scidtb", (154, 2130, 1933)),
    ],
)
def test_disrpt_counts(disrpt, tmp_path, corpus, counts):
    nlp, path = spacy.blank("xx"), disrpt / "data" / corpus / f"{corpus}_dev.rels"
    docs = list(formats.read(path, nlp))
    assert (len(docs), sum(len(doc._.edus) for doc in docs), sum(len(doc._.relations) for doc in docs)) == counts
    assert sum(len(doc._.edus) for doc in formats.read(path.with_suffix(".tok"), nlp)) == counts[1]
    assert sum(len(doc._.relations) for doc in formats.read(shutil.copy(path, tmp_path), nlp)) == counts[2]


def test_a_masked_corpus(disrpt, blank):
    with pytest.raises(DiscsemiError, match=r"line 2: the words are replaced by underscores"):
        list(formats.read(disrpt / "masked", blank))


def test_only_a_file_beside_it_is_a_files_context(tiny_gum, tmp_path):
    for name in ("train/data.rels", "train/data.tok", "dev/data.conllu"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [file.name for file in formats.files_in(tmp_path, raw=False)] == ["data.conllu", "data.rels"]
    assert {file.suffix for file in formats.files_in(tiny_gum, raw=False)} == {".rsd", ".rels"}
