"""Text, JSONL and DocBin."""

import gzip
import json

import pytest

from spacy_discsemi import DiscsemiError, files, formats, limits


@pytest.mark.parametrize("name", ["a.jsonl", "a.spacy"])
def test_round_trip(nlp, gold, tmp_path, summary, name):
    docs = [*gold, nlp("Zoë left\u2028because it rained 🌧.\r\n"), nlp("")]
    formats.write(docs, tmp_path / name)
    assert [(d.text, summary(d)) for d in formats.read(tmp_path / name, nlp)] == [(d.text, summary(d)) for d in docs]


def test_ids_and_extra_keys_are_kept(blank, tmp_path):
    record = {"id": 7, "text": "Hello.", "source": {"tags": ["a"]}}
    (tmp_path / "in.jsonl.gz").write_bytes(gzip.compress(json.dumps(record).encode()))
    formats.write(formats.read(tmp_path / "in.jsonl.gz", blank), tmp_path / "between.spacy")
    formats.write(formats.read(tmp_path / "between.spacy", blank), tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == record


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(blank, tmp_path, encoding):
    text = "The café’s “open”.\r\nCome in."
    (tmp_path / "a.TXT").write_bytes(text.encode(encoding))
    assert [doc.text for doc in formats.read(tmp_path, blank, raw=True)] == [text]


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.json"])
@pytest.mark.parametrize(
    "line",
    [
        "The café – it".encode() + b"\x92s shut.",
        "Zostaliśmy w domu.".encode("cp1250"),
        "Мы ушли.".encode("cp1251"),
        "A informação está à mão.".encode("cp1252"),
    ],
)
def test_bytes_of_an_unnamed_encoding_are_refused_with_their_line(blank, tmp_path, name, line):
    (tmp_path / name).write_bytes(b"text\r\n" + b"We left.\r\n" * 500 + line)
    with pytest.raises(DiscsemiError, match=r"line 502: a byte after .* is not UTF-8.*--encoding"):
        list(formats.read(tmp_path / name, blank))


@pytest.mark.parametrize(
    "line",
    [
        "{",
        "[]",
        '{"body": "a"}',
        '{"text": "\\ud800"}',
        '{"text": "a", "edus": [{"start": 0, "end": 9}]}',
        '{"text": "a", "relations": [3]}',
    ],
)
def test_a_bad_line_leaves_the_output_as_it_was(blank, tmp_path, line):
    (tmp_path / "in.jsonl").write_text(f'{{"text": "Fine."}}\n\n{line}\n')
    (tmp_path / "out.jsonl").write_text("old")
    with pytest.raises(DiscsemiError, match=r"in\.jsonl, line 3: "):
        formats.write(formats.read(tmp_path / "in.jsonl", blank), tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "message"), [("a.txt", "not a text file"), ("a.spacy", "not a DocBin"), ("a.doc", "cannot read")]
)
def test_binary_files(blank, tmp_path, name, message):
    (tmp_path / name).write_bytes(b"PK\x03\x04\x00\x00")
    with pytest.raises(DiscsemiError, match=message):
        list(formats.read(tmp_path / name, blank))


def test_lines_are_streamed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE", 20)
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "a.jsonl").write_bytes("caféé\r\n\r\nb\rc\nlast".encode(encoding))
        assert list(files.read_lines(tmp_path / "a.jsonl")) == list(enumerate(["caféé", "", "b", "c", "last"], 1))
    (tmp_path / "a.jsonl").write_bytes("é\n".encode() + b"\x9a\n" + b"x" * 99 + b"\nlast")
    first, stray, long, last = (str(line) for _, line in files.stream_lines(tmp_path / "a.jsonl"))
    assert (first, last) == ("é", "last") and "line 2: a byte" in stray and "line 3: the line is longer" in long
    with files.encoded_as("cp1252"), pytest.raises(DiscsemiError, match="line 3: the line is longer"):
        list(files.read_lines(tmp_path / "a.jsonl"))


@pytest.mark.parametrize(
    "text",
    [
        "Il sait où aller. Où est sa mère? Très tôt, l'élève a dû payer le coût du chèque.",
        "¿Qué pasó? ¡Nada! Y tú, ¿cómo estás?",
        "It costs £ 5, or £4. Add ½ cup and 1¾ more for 3 m² or 2 cm³.",
        "Il caffè è più caro.",
    ],
)
def test_western_text_needs_no_encoding(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode("cp1252"))
    assert files.read_text(tmp_path / "a.txt") == text


@pytest.mark.parametrize(
    "text", ["Noč je, več ni.", "Točno.", "Viz č. 5", "Jdi domů.", "Wiesz, że tak?", "On był tu.", "PAWEŁ ma", "Cieľ."]
)
def test_eastern_text_is_not_taken_for_western(tmp_path, text):
    (tmp_path / "a.txt").write_bytes(text.encode("cp1250"))
    with pytest.raises(DiscsemiError, match="--encoding"):
        files.read_text(tmp_path / "a.txt")
