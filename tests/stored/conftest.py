"""What users stored must keep opening. `fixtures/format-N` was written in format N, and is never written again."""

import json

import pytest


@pytest.fixture(scope="session")
def fixtures(root):
    return root / "tests/fixtures"


@pytest.fixture(scope="session")
def read_records():
    """The lines of a JSONL file as they stand, without the package's reader."""
    return lambda path: [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.fixture(scope="session")
def assert_same():
    """Check that Docs have all that stored JSONL records say of them, with scores that differ by `within` at most."""

    def check(docs, records, *, within=1e-6, ignore=()):
        for doc, record in zip(docs, records, strict=True):
            assert doc.text == record["text"]
            assert [(e.start_char, e.end_char) for e in doc._.edus] == [(e["start"], e["end"]) for e in record["edus"]]
            if "connectives" in record:
                assert list(map(quoted, doc._.connectives)) == record["connectives"]
            relations = sorted(map(as_item, doc._.relations), key=place)
            stored = sorted(record["relations"], key=place)
            assert list(map(place, relations)) == list(map(place, stored))
            for relation, item in zip(relations, stored, strict=True):
                keys = (relation.keys() & item.keys()) - set(ignore)
                expected = {key: item[key] for key in keys} | {"score": pytest.approx(item["score"], abs=within)}
                assert {key: relation[key] for key in keys} == expected

    return check


def as_item(relation):
    """A relation under the keys of format 2's JSONL."""
    plain = {name: getattr(relation, name) for name in ("scheme", "label", "score", "head", "page")}
    units = {name: quoted(getattr(relation, name)) for name in ("arg1", "arg2", "extent1", "extent2")}
    connective = quoted(relation.marker) if relation.marker else None
    return plain | units | {"connective": connective, "nucleus": relation.nuclearity, "roles": relation.role_sides}


def quoted(unit):
    return {"text": unit.text, "spans": [list(span) for span in unit.offsets]}


def place(item):
    return item["scheme"], item["arg1"]["spans"], item["arg2"]["spans"], item["label"]
