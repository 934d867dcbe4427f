"""Stored documents open whole, and what a person corrected in them stays."""

import pytest

from spacy_discsemi import formats

STORED = {  # a file, and the JSONL that was written for the same documents
    "format-1/docs.jsonl": "format-1/docs.jsonl",
    "format-1/docs.spacy": "format-1/docs.jsonl",
    "format-2/docs.jsonl": "format-2/docs.jsonl",
    "format-2/docs.spacy": "format-2/docs.jsonl",
    "format-2/documents/output.jsonl": "format-2/documents/output.jsonl",
    "format-2/documents/output.spacy": "format-2/documents/output.jsonl",
    "format-2/documents/pdf.jsonl": "format-2/documents/pdf.jsonl",
    "format-2/documents/pdf.spacy": "format-2/documents/pdf.jsonl",
    "format-2/pipelines/en.jsonl": "format-2/pipelines/en.jsonl",
    "format-2/documents/finder.spacy": "format-2/pipelines/en.jsonl",
    "format-2/pipelines/en_open.jsonl": "format-2/pipelines/en_open.jsonl",
    "format-2/documents/units.spacy": "format-2/pipelines/en_open.jsonl",
    "format-2/pipelines/none.jsonl": "format-2/pipelines/none.jsonl",
    "format-2/documents/several.spacy": "format-2/pipelines/none.jsonl",
}
RELABELLED = ("rst", "contingency-condition", "Visitors may use the slipway", "when the berth is free.", "arg1")
SHORTENED = ("causal", "cause", "The ferry stayed", "the wind rose", "arg1")
TURNED = ("rst", "adversative-concession", "The quay is old,", "but it is safe.", "arg1")
NOTED = ("causal", "cause", "The race was cancelled", "the crane broke", "arg1")
CORRECTED = {RELABELLED, SHORTENED, TURNED}


@pytest.fixture
def documents(fixtures):
    return fixtures / "format-2/documents"


def claim(relation):
    return relation.scheme, relation.label, relation.arg1.text, relation.arg2.text, relation.head


def relations_in(path, nlp):
    return [relation for doc in formats.read(path, nlp) for relation in doc._.relations]


def unstored(name):
    """Extents are worked out on reading. Those of the lease follow its numbered clauses, which may be read anew."""
    return ("extent1", "extent2") if "pdf" in name else ()


@pytest.mark.parametrize("name", STORED)
def test_documents_open_whole(fixtures, name, blank, read_records, assert_same):
    assert_same(formats.read(fixtures / name, blank), read_records(fixtures / STORED[name]), ignore=unstored(name))


@pytest.mark.parametrize("name", STORED)
def test_nothing_is_lost_when_they_are_written_again(fixtures, name, blank, read_records, assert_same, tmp_path):
    records = read_records(fixtures / STORED[name])
    formats.write(formats.read(fixtures / name, blank), tmp_path / "again.jsonl")
    assert_same(formats.read(tmp_path / "again.jsonl", blank), records, ignore=unstored(name))
    for again, record in zip(read_records(tmp_path / "again.jsonl"), records, strict=True):
        del record["relations"]
        assert {key: again.get(key) for key in record} == record


def test_brat(documents, blank, read_records, assert_same):
    assert_same(formats.read(documents / "brat", blank), read_records(documents / "output.jsonl"))


@pytest.mark.parametrize("name", ["output.jsonl", "output.spacy", "finder.spacy", "pdf.jsonl", "brat"])
def test_a_models_relations_are_not_taken_for_a_persons(documents, name, blank):
    assert {relation.source for relation in relations_in(documents / name, blank)} == {"model"}


@pytest.mark.parametrize("name", ["corrected.jsonl", "corrected.spacy"])
def test_corrections_are_known_as_a_persons(documents, name, blank):
    by_hand = {claim(relation) for relation in relations_in(documents / name, blank) if relation.source == "person"}
    assert by_hand - {NOTED} == CORRECTED


@pytest.mark.parametrize("name", ["corrected.jsonl", "corrected.spacy"])
def test_corrections_survive_another_model_and_the_rest_is_replaced(
    documents, name, cli, blank, read_records, tmp_path
):
    options = ["-m", documents.parent / "pipelines/further-trained", "--scheme", "pdtb", "--scheme", "causal"]
    before = {(claim(relation), relation.score) for relation in relations_in(documents / name, blank)}
    source = documents / name
    for output in (tmp_path / "once.jsonl", tmp_path / "twice.jsonl"):
        run = cli("annotate", source, *options, "-o", output)
        assert run.returncode == 0, run.stderr
        after = relations_in(output, blank)
        assert {claim(r) for r in after if (claim(r), r.score) in before} == {*CORRECTED, NOTED}
        items = [item for record in read_records(output) for item in record["relations"]]
        assert [(item["arg2"]["text"], item["note"]) for item in items if "note" in item] == [
            ("the crane broke", "Ask the yard.")
        ]
        source = output


def test_corrections_survive_the_default_model(documents, cli, blank, tmp_path):
    run = cli("annotate", documents / "corrected.jsonl", "--scheme", "causal", "-o", tmp_path / "again.jsonl")
    assert run.returncode == 0, run.stderr
    assert {claim(relation) for relation in relations_in(tmp_path / "again.jsonl", blank)} >= {*CORRECTED, NOTED}
