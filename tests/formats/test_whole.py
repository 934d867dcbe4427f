"""Files that are one document travel unread."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

from spacy_discsemi import formats
from spacy_discsemi.doc import annotations as ann
from spacy_discsemi.errors import FileError
from spacy_discsemi.files import encoded_as
from spacy_discsemi.formats.documents import whole
from spacy_discsemi.formats.inputs import Inputs, size_of, to_doc

FIXTURES = Path(__file__).parents[1] / "fixtures/documents"


def source_of(path):
    (source,) = Inputs([path], root=path.parent).sources(pytest.fail)
    return pickle.loads(pickle.dumps(source))


@pytest.mark.parametrize("name", ["writer-one-column.pdf", "writer.docx", "lease.html", "lease.md"])
def test_a_source_is_read_without_its_file(name, tmp_path, blank):
    path = Path(shutil.copy(FIXTURES / name, tmp_path))
    (expected,), source = formats.read(path, blank), source_of(path)
    assert size_of(source) == path.stat().st_size
    path.unlink()
    doc = to_doc(source, blank)
    assert (ann.doc_id(doc), doc.text, ann.stored(doc)["pages"]) == (name, expected.text, ann.stored(expected)["pages"])


def test_a_source_keeps_the_encoding_and_is_told_apart_by_it_and_by_its_bytes(tmp_path, blank):
    (path := tmp_path / "a.txt").write_bytes("Паром".encode("koi8-r"))
    with encoded_as("koi8-r"):
        source = source_of(path)
    assert to_doc(source, blank).text == "Паром"
    same_bytes = source_of(path)
    assert repr(source) != repr(same_bytes) == repr(source_of(path))
    path.write_text("Ferry")
    assert repr(source_of(path)) != repr(same_bytes)


def test_a_damaged_file_fails_only_when_it_is_read(tmp_path, blank):
    (path := tmp_path / "a.pdf").write_bytes(b"%PDF-1.4")
    source = source_of(path)
    assert source.content.data == b"%PDF-1.4"
    with pytest.raises(FileError, match=r"a\.pdf.*damaged"):
        to_doc(source, blank)


def test_a_folder_without_annotations_is_read_as_raw_text(tmp_path, blank):
    for name in ("writer-one-column.pdf", "writer.docx", "lease.md"):
        shutil.copy(FIXTURES / name, tmp_path)
    docs = list(formats.read(tmp_path, blank))
    assert [doc.text for doc in docs] == [(FIXTURES / "lease.md").read_text()] * 3
    with pytest.raises(FileError, match=r"holds no annotations.*discsemi annotate"):
        formats.files_in(tmp_path, raw=False)
    formats.write(docs[:1], tmp_path / "labels.jsonl")
    assert len(list(formats.read(tmp_path, blank))) == 1


def test_checking_a_folder_converts_no_file(tmp_path, monkeypatch):
    files = [Path(shutil.copy(FIXTURES / name, tmp_path)) for name in ("lease.html", "writer-one-column.pdf")]
    result = {"text": "It sank.", "coherence": 0.5, "weakest": None}
    for name, origin in (("x.jsonl", "elsewhere.pdf"), ("y.jsonl", files[1].name)):
        (tmp_path / name).write_text(json.dumps(result | {"id": origin}))
    monkeypatch.setattr(whole, "record_of", lambda unread, path: pytest.fail(f"{path} was read"))
    assert formats.files_in(tmp_path, raw=True) == [*files, tmp_path / "x.jsonl"]
