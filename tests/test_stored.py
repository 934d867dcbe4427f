"""What users stored must keep opening. `fixtures/format-N` was written in format N, and is never written again."""

import json
import shutil

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import DiscsemiError, formats
from spacy_discsemi.formats.documents.jsonl import to_record
from spacy_discsemi.formats.tables import Table
from spacy_discsemi.pipeline.versions import FORMAT


@pytest.fixture(params=range(1, FORMAT + 1))
def folder(root, request):
    return root / f"tests/fixtures/format-{request.param}"


@pytest.fixture
def records(folder):
    return [json.loads(line) for line in (folder / "docs.jsonl").read_text().splitlines()]


def as_written(doc, record):
    """The Doc's record, less what is worked out from the rest and was not yet written when `record` was."""
    later = {"extent1", "extent2", "roles", "predicted", "checksums"}
    later -= {key for relation in record["relations"] for key in relation}
    found = to_record(doc)
    return found | {"relations": [{key: r[key] for key in r.keys() - later} for r in found["relations"]]}


def test_a_pipeline_gives_what_it_gave(folder, records):
    nlp = spacy.load(folder / "pipeline")
    for record, before in zip(records, formats.read(folder / "docs.spacy", nlp), strict=True):
        doc = nlp(record["text"])
        relations = [r | {"score": pytest.approx(r["score"], abs=0.002)} for r in record["relations"]]
        assert as_written(doc, record) == record | {"id": None, "relations": relations}
        assert doc._.coherence == pytest.approx(before._.coherence, abs=0.002)
    assert {relation["scheme"] for relation in records[1]["relations"]} == {"rst", "custom"}


@pytest.mark.parametrize("name", ["docs.jsonl", "docs.spacy"])
def test_documents(folder, records, blank, name):
    docs = formats.read(folder / name, blank)
    assert [as_written(doc, record) for doc, record in zip(docs, records, strict=True)] == records


def test_a_sheet(folder):
    assert [(*row.texts, *row.labels) for row in Table(folder / "sheet.xlsx").labelled()] == [
        ("If the alarm sounds,", "you must leave the harbour.", "obligation"),
        ("you must leave the harbour.", "We stayed because the wind rose.", "none"),
    ]


@pytest.mark.parametrize("load", [spacy.load, spacy_discsemi.load])
def test_a_newer_pipeline_is_refused(folder, tmp_path, load):
    meta = shutil.copytree(folder / "pipeline", tmp_path / "newer") / "meta.json"
    meta.write_text(json.dumps(json.loads(meta.read_text()) | {"discsemi_format": FORMAT + 1}))
    with pytest.raises(DiscsemiError, match=f"format {FORMAT + 1}.*Upgrade"):
        load(meta.parent)
