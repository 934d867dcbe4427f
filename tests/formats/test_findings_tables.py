import csv
import json
from pathlib import Path

import openpyxl
import pytest

import spacy_discsemi
from spacy_discsemi import DiscsemiError, Finding, formats, records
from spacy_discsemi.doc.examples import is_whole

TEXT = "# 5.2 Disputes\n\nIf it is **late**, the Buyer must pay within ten days, if asked. We may stop."
FINDINGS = [
    {"scheme": "rules", "label": "permission", "roles": {"action": "may stop", "subject": "We"}},
    {
        "scheme": "rules",
        "label": "obligation",
        "roles": {
            "action": "must pay within ten days",
            "subject": "the Buyer",
            "condition": ["If it is late", "if asked"],
            "deadline": "within ten days",
        },
    },
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def doc(blank):
    Path("in.jsonl").write_text(json.dumps({"id": "terms", "text": TEXT, "year": 2026, "findings": FINDINGS}))
    return next(formats.read("in.jsonl", blank))


def said(docs):
    findings = [finding for doc in docs for finding in doc._.findings]
    return [(f.scheme, f.label, f.head, {name: unit.text for name, unit in f.roles.items()}) for f in findings]


def test_a_row_a_finding_in_text_order(doc):
    duty, right = records(doc)
    assert duty == {
        **{"doc": "terms", "section": "5.2 Disputes", "page": None, "label": "obligation", "score": 1.0},
        **{"subject": "the Buyer", "action": "must pay within ten days", "condition": "If it is late […] if asked"},
        **{"exception": None, "deadline": "within ten days"},
        "context": "If it is late, the Buyer must pay within ten days, if asked.",
        **{"subject_spans": "[[35, 44]]", "action_spans": "[[45, 69]]", "condition_spans": "[[16, 31], [71, 79]]"},
        **{"exception_spans": None, "deadline_spans": "[[54, 69]]"},
        **{"scheme": "rules", "head_role": "action", "source": "person", "year": 2026},
    }
    assert list(right) == list(duty)


@pytest.mark.parametrize("only", [None, "causal"])
@pytest.mark.parametrize("text", ["It failed due to a leak. We left because it rained.", "Hello."])
def test_records_and_csv_are_the_same(cli, only, text):
    Path("a.txt").write_text(text)
    cli("annotate", "a.txt", "-o", "out.csv", *(["--only", only] if only else []))
    header, *rows = csv.reader(Path("out.csv").read_text(encoding="utf-8-sig").splitlines())
    found = records([(spacy_discsemi.load(only=only)(text), "a.txt")])
    assert found.columns == header and bool(rows) == (text != "Hello.")
    assert [["" if cell is None else str(cell) for cell in row.values()] for row in found] == rows


def test_records_refuse_a_scheme_that_was_not_looked_for(nlp, doc):
    for only in ("typo", "rules"):
        with pytest.raises(DiscsemiError, match=f"no scheme '{only}'. They have rst"):
            records(nlp("Hello."), only=only)
    with pytest.raises(DiscsemiError, match="They have rules"):
        records(doc, only="rule")
    assert records(nlp("Hello."), only="rst") == records([], only="rules") == []


def test_roles_that_differ_in_case_share_a_column(blank):
    roles = [{"Subject": "We", "action": "pay"}, {"subject": "You", "Action": "sign", "SUBJECT": "they"}]
    lines = [{"text": "We pay. You and they sign.", "findings": [{"label": "duty", "roles": r}]} for r in roles]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    rows = records(formats.read("in.jsonl", blank), only="custom")
    assert rows.columns[5:10] == ["Subject", "action", "context", "Subject_spans", "action_spans"]
    assert [list(row) for row in rows] == [rows.columns] * 2
    assert [(row["Subject"], row["action"], row["head_role"]) for row in rows] == [
        ("We", "pay", "Subject"),
        ("You […] they", "sign", "Subject"),
    ]


def test_a_rule_is_the_same_with_its_roles_reordered_or_its_scheme_capitalised(doc, blank):
    turned = [finding | {"roles": dict(reversed(finding["roles"].items()))} for finding in FINDINGS]
    Path("turned.jsonl").write_text(json.dumps({"text": TEXT, "findings": turned}))
    assert said(formats.read("turned.jsonl", blank)) == said([doc])
    formats.write([doc], "a.csv")
    Path("b.csv").write_text(Path("a.csv").read_text().replace(",rules,", ",Rules,"))
    assert said(formats.read("b.csv", blank)) == said(formats.read("a.csv", blank))


def test_records_carry_ids_from_batch_to_batch(nlp):
    batches = [[("We left because it rained.", {"id": f"r{n}", "site": "A", "label": "x"})] for n in (7, 8)]
    rows = [row for batch in batches for row in records(nlp.pipe(batch, as_tuples=True))]
    assert [(row["doc"], row["site"], row["input_label"]) for row in rows] == [("r7", "A", "x"), ("r8", "A", "x")]


def test_a_workbook_has_a_sheet_a_scheme(cli, doc):
    cli("annotate", "in.jsonl", "--scheme", "causal", "--scheme", "pdtb", "-o", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    assert book.sheetnames[0] == "rules" and book.sheetnames[-2:] == ["rst", "pdtb"]
    sheet = book["rules"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:T3")
    assert sheet["G2"].value == "must pay within ten days" and sheet["G2"].alignment.wrap_text
    assert sheet.row_dimensions[2].height > sheet.row_dimensions[3].height


@pytest.mark.parametrize("text", ["=1+1", "<r><t>x</t></r>", "https://a.example/b", "007"])
def test_a_cell_stays_text(blank, text):
    doc = blank("We left.")
    doc._.findings = [Finding(text, {"a": doc[:1]}, "my/scheme[1]" * 4)]
    formats.write([doc], "out.xlsx")
    cell = openpyxl.load_workbook("out.xlsx").active["D2"]
    assert (cell.value.strip(), cell.data_type, cell.hyperlink) == (text, "s", None)


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx"])
def test_a_table_is_read_again(doc, blank, name):
    formats.write([doc], name)
    (duty, right) = said(formats.read(name, blank))
    assert right == ("rules", "permission", "action", {"action": "may stop", "subject": "We"})
    assert duty[3] == FINDINGS[1]["roles"] | {"condition": "If it is late if asked"}


def test_roles_named_like_columns_come_back(blank):
    doc = blank("Ann says so here.")
    doc._.findings = [Finding("claim", {"text": doc[2:3], "source": doc[:1], "Page": doc[3:4], "head": doc[1:2]})]
    formats.write([doc], "out.csv")
    assert said(formats.read("out.csv", blank)) == said([doc])


@pytest.mark.parametrize(
    "table",
    [
        "label,subject,action,context\npermission,We,may stop,We may stop.\n",
        "Our rules\n\nText;Subject;Action;Label;Notes\nWe may stop.;We;may stop;Permission;check\n;;;;\n",
        "label,subject,action,context\npermission,We,may stop,\n",
        "label\tsubject\taction\tcondition\npermission\tWe\tmay stop\t\n",
    ],
)
def test_a_typed_table(blank, table):
    Path("typed.csv").write_text(table)
    expected = [("custom", "permission", "action", {"action": "may stop", "subject": "We"})]
    assert said(formats.read("typed.csv", blank)) == expected


def test_a_table_of_documents_is_none_of_findings(blank):
    Path("news.csv").write_text("text,label,title,author\nRain fell on Leeds.,weather,Rain,desk\n")
    assert said(formats.read("news.csv", blank)) == []


def test_annotate_takes_a_text_column_for_documents(cli):
    Path("a.csv").write_text("text,label,product,keyword\nThe kettle broke.,bad,kettle,broke\nFine.,,,\n")
    first, second = map(json.loads, cli("annotate", "a.csv", "-o", "-").stdout.splitlines())
    assert (first["product"], second["text"], "findings" in first) == ("kettle", "Fine.", False)


def test_offsets_tell_equal_words_apart(blank):
    doc = blank("Note. The Buyer must pay the Seller, and the Seller must pay the Buyer.")
    doc._.findings = [
        Finding("x", {"action": doc[verb : verb + 2], "subject": doc[verb - 2 : verb]}, "rules") for verb in (4, 12)
    ]
    formats.write([doc], "out.csv")
    (back,) = formats.read("out.csv", blank)
    assert [[unit.start_char + 6 for unit in f.roles.values()] for f in back._.findings] == [[16, 6], [52, 41]]


def test_columns_that_are_no_roles_are_kept_and_named(blank, caplog):
    header = "label,when,source,who,note,due,context\n"
    Path("a.csv").write_text(
        f"{header}x,if late,Ann,Bob,Bob,in 10 days,Ann pays Bob if late.\nx,,Bob,Ann,,,Bob pays Ann.\n"
    )
    first, second = docs = list(formats.read("a.csv", blank))
    assert [(head, list(roles)) for *_, head, roles in said(docs)] == [
        ("source", ["source", "when", "who"]),
        ("source", ["source", "who"]),
    ]
    assert "not read as roles: due." in caplog.text and records(first)[0]["due"] == "in 10 days"
    assert records(second)[0]["note"] == ""


def test_none_without_a_role_is_a_context_without_findings(blank):
    Path("a.csv").write_text("label,subject,action,context\nx,We,may stop,We may stop.\nnone,,,Nothing here.\n")
    assert [(len(doc._.findings), is_whole(doc)) for doc in formats.read("a.csv", blank)] == [(1, False), (0, True)]


def test_a_workbook_of_two_parsers_is_read_again(cli, blank):
    Path("a.txt").write_text("We left because it rained.")
    cli("annotate", "a.txt", "--scheme", "pdtb", "-o", "out.xlsx")
    assert cli("convert", "out.xlsx", "-o", "out.jsonl").returncode == 0
    assert [doc._.relations[0].label for doc in formats.read("out.jsonl", blank)] == [
        "causal-cause",
        "contingency.cause",
    ]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("x,We,may go,We may stop.", "row 3: the text does not have the words of 'action'"),
        ("x,We,,We may stop.", "row 3: its head 'action' is empty"),
        ("x,We,#NAME?,We may stop.", "line 3: '#NAME?'"),
        ("x,We,may stop,Now, we may stop.", "line 3: the header has 4 columns"),
    ],
)
def test_a_bad_row_is_named(blank, row, message):
    Path("typed.csv").write_text(f"label,subject,action,context\nx,We,may stop,We may stop.\n{row}\n")
    with pytest.raises(DiscsemiError) as error:
        list(formats.read("typed.csv", blank))
    assert message in str(error.value)


def test_a_corrected_table_trains_again(cli, root):
    handbook = root / "assets/examples/harbour/handbook.md"
    cli("annotate", handbook, "--scheme", "causal", "-o", "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    for row in list(book["causal"].rows)[1::2]:
        row[3].value = "trigger"
    book.save("corrected.xlsx")
    nlp = spacy_discsemi.train("corrected.xlsx", raw=handbook)
    findings = nlp(handbook.read_text())._.findings
    assert {finding.label for finding in findings} == {"cause", "trigger"}
    assert {tuple(finding.roles) for finding in findings} == {("effect", "cause")}
