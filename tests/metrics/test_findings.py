import random
import runpy
import time
from dataclasses import replace

import pytest

from spacy_discsemi import Finding, Relation, Unit, formats
from spacy_discsemi.formats.documents.jsonl import to_record
from spacy_discsemi.metrics.counts import prf
from spacy_discsemi.metrics.findings import match, match_relations

TEXT = "If the primary disk fails, we switch to it. Nobody is paged."


def relation(doc, first, second, label="rule", head="arg2"):
    starts = doc.text.index(first), doc.text.index(second)
    units = [Unit(doc, [(start, start + len(part))]) for start, part in zip(starts, (first, second), strict=True)]
    return Relation(*units, label, head=head)


@pytest.mark.parametrize(
    ("first", "second", "least", "expected"),
    [
        ("If the primary disk fails,", "we switch to it.", 1.0, 0),  # punctuation does not count
        ("primary disk fails", "we switch", 0.5, 0),  # 3 of 5, and 2 of 4
        ("primary disk fails", "we switch", 0.6, None),
        ("disk fails", "we switch to it", 0.5, None),  # 2 of 5
        ("If the primary disk fails", "to it. Nobody", 0.5, None),  # 2 shared of 5 in all
        ("If the primary disk fails", "Nobody is paged", 0.0, 0),
    ],
)
def test_each_argument_must_overlap(blank, first, second, least, expected):
    gold = relation(blank(TEXT), "If the primary disk fails", "we switch to it")
    assert match_relations([gold], [relation(blank(TEXT), first, second)], least=least) == [expected]


def test_labels_and_heads_count_when_asked(blank):
    gold = relation(blank(TEXT), "disk fails", "we switch")
    other_label, other_head = replace(gold, label="cause"), replace(gold, head="arg1")
    assert match_relations([gold], [other_label, other_head]) == [None, 0]
    assert match_relations([gold], [other_label], labels=False) == [0]
    assert match_relations([gold], [other_head, gold], head=True) == [None, 0]


def test_gold_relations_are_matched_once_and_in_order(blank):
    doc = blank(TEXT)
    close, exact = relation(doc, "primary disk fails", "we switch"), relation(doc, "disk fails", "we switch")
    assert match_relations([close, exact], [exact] * 3) == [0, 1, None]
    assert match_relations([], [exact]) == [None]
    assert match_relations([exact], []) == []


def test_chinese_is_compared_by_character(blank):
    doc = blank("因为风太大了，渡轮停在港口。")
    gold = relation(doc, "因为风太大了", "渡轮停在港口")
    assert match_relations([gold], [relation(doc, "因为", "渡轮停在港口"), relation(doc, "风太大了", "停在港口")]) == [
        None,
        0,
    ]


@pytest.mark.parametrize("star", [False, True])
def test_ten_thousand_relations_in_one_document(blank, star):
    doc = blank("we wait " * 10_001)
    units = [Unit(doc, [(8 * i, 8 * i + 7)]) for i in range(10_001)]
    gold = [Relation(units[0 if star else i], units[i + 1], "next") for i in range(10_000)]
    started = time.process_time()
    assert match_relations(gold, gold[::-1]) == list(range(10_000))[::-1]
    assert time.process_time() - started < 3


def test_prf():
    assert prf(2, 4, 8) == pytest.approx({"p": 1 / 2, "r": 1 / 4, "f": 1 / 3})
    assert prf(0, 0, 0) == {"p": 0, "r": 0, "f": 0}


def disturbed(doc, rng):
    """A copy of the Doc with each relation twice, its ends moved and now and then its label or head changed."""

    def shortened(unit):
        start, end = unit.offsets[0]
        return Unit(doc, [(start, end - rng.choice([0, rng.randrange(end - start)]))])

    copy = doc.copy()
    copy._.relations = [
        Relation(shortened(r.arg1), shortened(r.arg2), rng.choice([r.label] * 3 + ["other"]), head=head)
        for r in doc._.relations
        for head in rng.sample(["arg1", "arg2"], 2)
    ]
    return copy


@pytest.mark.parametrize("task", ["rules", "microtexts", "cnc"])
def test_agreement_with_the_reference(root, shared, blank, task):
    reference, tasks = runpy.run_path(shared / "findings.py"), runpy.run_path(root / "benchmarks/tasks.py")
    docs = tasks["read_task"](shared / "corpora/tasks", task, "dev", blank)
    rng = random.Random(0)
    found = [disturbed(doc, rng) for doc in docs]
    records, found_records = reference["read"](shared / f"corpora/tasks/{task}/dev.jsonl"), list(map(to_record, found))

    for least in 0.5, 0.9:
        expected = reference["score"](records, found_records, least=least)[2]
        assert 100 * tasks["f1"](docs, found, least) == pytest.approx(expected)
    matches = [
        i for a, b in zip(docs, found, strict=True) for i in match_relations(a._.relations, b._.relations, head=True)
    ]
    precision = 100 * sum(i is not None for i in matches) / len(matches)
    assert precision == pytest.approx(reference["score"](records, found_records, head=True)[0])

    chosen, texts = tasks["first_documents"](docs, 1, 50)
    expected_chosen, expected_rest = reference["first_documents"](records, 1, 50)
    assert [doc.text for doc in chosen] == [record["text"] for record in expected_chosen]
    assert texts == [record["text"] for record in expected_rest]

    for doc, found_doc, record in zip(docs, found, records, strict=True):
        for r in found_doc._.relations:
            row = r.arg1.offsets, r.arg2.offsets
            assert tasks["answer"](doc, *row) == reference["answer"](record, *row)


def finding(doc, label="duty", **roles):
    """A role is a quotation, or a list of them."""
    pieces = {name: [parts] if isinstance(parts, str) else parts for name, parts in roles.items()}
    spans = {name: [(doc.text.index(p), doc.text.index(p) + len(p)) for p in parts] for name, parts in pieces.items()}
    return Finding(label, {name: Unit(doc, offsets) for name, offsets in spans.items()})


@pytest.mark.parametrize(
    ("roles", "expected"),  # whether it matches by its head, by its condition, and completely
    [
        ({"action": "switch to it", "subject": "we", "condition": "primary disk fails"}, (True, True, True)),
        ({"action": "switch to", "subject": "we", "condition": "disk fails"}, (True, False, False)),  # 2 of 5
        ({"action": "switch to", "condition": ["If the", "fails"]}, (True, True, False)),  # 3 of 5; no subject
        ({"action": "switch to", "subject": "we", "condition": "If the primary", "x": "paged"}, (True, True, False)),
        ({"subject": "we", "action": "switch to it"}, (True, False, False)),  # the gold one's head counts
        ({"action": "switch", "subject": "we", "condition": "primary disk fails"}, (False, False, False)),  # 1 of 3
        ({"deed": "switch to it"}, (False, False, False)),
        ({"label": "right", "action": "switch to it"}, (False, False, False)),
    ],
)
def test_findings_by_hand(blank, roles, expected):
    gold = [finding(blank(TEXT), action="switch to it", subject="we", condition="If the primary disk fails")]
    found = [finding(blank(TEXT), **roles)]
    ways = {}, {"role": "condition"}, {"complete": True}
    assert tuple(match(gold, found, **way) == [0] for way in ways) == expected
    assert match(gold, found, role="deadline") == [None]


def test_ten_thousand_findings_with_one_subject(blank):
    doc = blank("we wait " * 10_001)
    subject, *units = (Unit(doc, [(8 * i, 8 * i + 7)]) for i in range(10_001))
    gold = [Finding("duty", {"action": unit, "subject": subject}) for unit in units]
    started = time.process_time()
    for way in {}, {"role": "subject"}, {"complete": True}:
        assert match(gold, gold[::-1], **way) == list(range(10_000))[::-1]
    assert time.process_time() - started < 6


@pytest.mark.parametrize("options", [{}, {"complete": True}, {"complete": True, "least": 0.9}])
def test_findings_agree_with_the_reference(shared, blank, options):
    reference, path = runpy.run_path(shared / "findings.py"), shared / "corpora/tasks/norms/dev.jsonl"
    rng = random.Random(0)

    def changed(true):
        roles = {}
        for name, unit in true.roles.items():
            *rest, (start, end) = unit.offsets
            if name == true.head or rng.random() < 0.9:
                roles[name] = Unit(unit.doc, [*rest, (start, end - rng.choice([0, rng.randrange(end - start)]))])
        return Finding(rng.choice([true.label] * 4 + ["other"]), roles)

    records, found_records, matches = reference["read"](path), [], []
    for record, doc in zip(records, formats.read(path, blank), strict=True):
        found = [changed(true) for true in doc._.findings * 2]
        items = [{"label": f.label, "roles": {n: {"spans": u.offsets} for n, u in f.roles.items()}} for f in found]
        found_records.append({"id": record["id"], "findings": items})
        matches += match(doc._.findings, found, **options)
    precision = 100 * sum(i is not None for i in matches) / len(matches)
    assert 10 < precision < 50
    assert precision == pytest.approx(reference["score_findings"](records, found_records, **options)[0])
