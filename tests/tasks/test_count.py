"""`count`, on invented reports whose true causes are known, with a finder that misses some and invents others."""

import csv
import json
import random
import zipfile

import openpyxl
import pytest
import spacy
from bs4 import BeautifulSoup

import spacy_discsemi
from spacy_discsemi import count, formats
from spacy_discsemi.errors import DiscsemiError
from spacy_discsemi.formats.samples import draw
from spacy_discsemi.training.examples import read_examples
from spacy_discsemi.views.page import is_page

CAUSES = {
    "slip": ["the ladder slipped", "the ladder slid out"],
    "wind": ["a gust of wind blew", "the wind blew hard"],
    "faint": ["he felt dizzy"],
}


def report(name, cause, effect="He fell", label=None, **keys):
    finding = {"scheme": "falls", "label": label, "roles": {"effect": effect, "cause": cause}}
    finding |= {"score": keys.pop("score"), "source": "model"} if "score" in keys else {}
    text = f"It was report {name}. {effect} because {cause}. Nobody saw it."
    return {"id": name, "text": text, "findings": [finding] if label else [], **keys}


@pytest.fixture(scope="module")
def reports():
    """The model's documents and the true ones. It takes half of the wind for slips, and misses each faint."""
    chance, found, true = random.Random(0), [], []
    for name, label in enumerate(["slip"] * 200 + ["wind"] * 700 + ["faint"] * 100):
        cause, year = chance.choice(CAUSES[label]), chance.choice([2019, 2020])
        guess = {"slip": "slip", "wind": ["slip", "wind"][name % 2], "faint": None}[label]
        found.append(report(name, cause, label=guess, score=0.9, year=year))
        true.append(report(name, cause, label=label))
    return found, true, true[2::5]


def write(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.fixture
def files(reports, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write(tmp_path / "found.jsonl", reports[0]), write(tmp_path / "sample.jsonl", reports[2])


def test_without_a_sample_there_is_only_what_was_found(reports):
    slip, wind = rows = count(reports[0])
    assert rows.columns == ["label", "found", "share", "low", "high", "examples"] == list(slip)
    assert list(slip.values())[:5] == ["slip", 550, None, None, None]
    assert set(wind["examples"].split(" | ")) == {f"He fell because {cause}" for cause in CAUSES["wind"]}


def test_a_sample_corrects_the_order_and_adds_what_is_never_found(reports):
    rows = count(reports[0], checked=reports[2])
    assert [(row["label"], row["found"]) for row in rows] == [("wind", 350), ("slip", 550), ("faint", 0)]
    assert all(row["low"] < truth < row["high"] for row, truth in zip(rows, (0.7, 0.2, 0.1), strict=True))
    assert rows[2]["examples"] == "He fell because he felt dizzy"


def test_a_document_counts_once_and_labels_have_no_case():
    twice = report("a", "it rained", label="Rain")
    twice["findings"] += report("a", "rained", label="rain")["findings"]
    [row] = count([twice, report("b", "it snowed")], checked=[report("a", "it rained", label="RAIN")])
    assert (row["label"], row["found"], row["low"]) == ("Rain", 1, 0.5)


def test_docs_files_and_relations_give_the_same(reports, tmp_path):
    found, checked = reports[0][::25], reports[1][::50]
    docs = list(formats.read(write(tmp_path / "typed.jsonl", found), spacy.blank("en")))
    formats.write(docs, tmp_path / "written.jsonl")
    written = [json.loads(line) for line in (tmp_path / "written.jsonl").read_text().splitlines()]
    as_relations = [{"id": r["id"], "text": r["text"], "relations": r.get("relations", [])} for r in written]
    shouted = json.loads(json.dumps(found).replace('"effect": "He fell"', '"effect": "HE  FELL"'))
    expected = count(found, checked=checked, by="cause")
    for source in (docs, tmp_path / "written.jsonl", as_relations, shouted):
        assert count(source, checked=checked, by="cause") == expected


def test_each_part_is_counted_by_itself(reports):
    found = [*reports[0], report("x", "it rained", label="slip", Year="2019 "), report("y", "it rained")]
    rows = count(found, checked=reports[2], per="year")
    assert [row["year"] for row in rows] == [2019] * 3 + [2020] * 3 + [None] * 3
    assert sum(row["found"] for row in rows if row["label"] == "slip") == 551
    assert [row["share"] is None for row in rows] == [False] * 6 + [True] * 3
    names = {record["id"] for record in found if record.get("year") == 2020}
    alone = count([r for r in found if r["id"] in names], checked=[r for r in reports[2] if r["id"] in names])
    assert rows[3:6] == [{"year": 2020} | row for row in alone]


def test_groups_are_named_and_ranked_and_corrected(reports):
    wind, slip, other = count(reports[0], checked=reports[2], by="cause")
    assert wind["label"] in CAUSES["wind"]
    assert slip["label"] == slip["group"] in CAUSES["slip"]
    assert (wind["found"], slip["found"], other["label"], other["found"]) == (700, 200, "other", 0)
    assert (wind["share"], slip["share"]) == pytest.approx((0.7, 0.2), abs=0.001)


def test_where_keeps_findings_with_a_whole_word():
    effects = ["He FELL", "A fellow left", "The fall came"]
    found = [report(name, "it rained", effect, "cause") for name, effect in enumerate(effects)]
    assert count(found, where={"Effect": ["fell", "fall"]})[0]["found"] == 2


def changed(records, **keys):
    return [records[0] | keys, *records[1:]]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda sample: changed(sample, id="stray"), r"ids that are missing from the findings: 'stray'\."),
        (lambda sample: [*sample, sample[0] | {"id": "2"}], r"these occur twice: '2'\."),
        (lambda sample: changed(sample, text=sample[0]["text"] + " Or so."), r"another text in the findings: '2'"),
        (lambda sample: changed(sample, chosen_by="page"), "the labelling page chose '2'"),
        (lambda sample: changed(sample, labelling={}), "the labelling page chose '2'"),
        (lambda sample: [{"id": 2, "text": sample[0]["text"]}], "not annotated: '2'"),
        (lambda sample: [r for r in sample if r["id"] < 200], "no random sample: the model found 'slip' in 100%"),
        (lambda sample: [report(2, "it", label="up") | {"text": "He fell, it"}], "another text"),
        (lambda sample: [], "has no documents"),
    ],
)
def test_an_unfair_sample_is_refused(reports, spoil, message):
    with pytest.raises(DiscsemiError, match=message):
        count(reports[0], checked=spoil(reports[2]))


def test_a_sample_without_the_documents_that_have_no_findings_is_refused():
    found = [report(name, "it slid", label=f"kind {name % 20}" * (name % 20 < 10)) for name in range(2000)]
    with pytest.raises(DiscsemiError, match="found something in 100% of its documents, but in 50%"):
        count(found, checked=[record for record in found[:120] if record["findings"]])


def test_a_drawn_sample_must_still_be_the_draw(reports, tmp_path):
    found, true, _ = reports
    for seed in (0, 2):
        sample = draw(write(tmp_path / "true.jsonl", true), 100, seed=seed)
        assert count(found, checked=sample[3:])[0]["label"] == "wind"
        with pytest.raises(DiscsemiError, match=r"the draw also takes '\d+', .* 15 more\. .* --check 100\."):
            count(found, checked=sample[20:])
    with pytest.raises(DiscsemiError, match="the draw also takes"):
        count(found, checked=draw(write(tmp_path / "earlier.jsonl", true[:700]), 100))


@pytest.mark.parametrize("options", [{"by": "cause"}, {"where": {"cause": ["wind"]}}])
def test_a_sample_must_have_the_role_that_counts(reports, options):
    sample = json.loads(json.dumps(reports[2][::5]).replace('"cause":', '"reason":'))
    with pytest.raises(DiscsemiError, match="the sample: no finding has the role 'cause'"):
        count(reports[0], checked=sample, **options)


def test_two_schemes_are_not_mixed_because_one_has_no_name(reports):
    sample = [record | {"findings": [record["findings"][0] | {"label": "fatal"}]} for record in reports[2][::5]]
    with pytest.raises(DiscsemiError, match="has the labels 'fatal', but the findings has 'slip', 'wind'"):
        count(reports[0], checked=sample)
    own = {"id": "own", "text": "He died.", "findings": [{"label": "fatal", "roles": {"event": "died"}}]}
    with pytest.raises(DiscsemiError, match="has the schemes custom, falls"):
        count([*reports[0], own])


def test_a_field_may_be_nested_or_nan():
    years = [2019, 2019.0, 2020, float("nan"), None]
    found = [report(name, "it rained", label="rain", meta={"year": year}) for name, year in enumerate(years)]
    parts = [(row["meta.year"], row["found"]) for row in count(found, per="meta.year")]
    assert parts == [(2019, 2), (2020, 1), (None, 2)]


def test_the_chart_has_a_label_called_other_and_its_title_stays_text(cli, tmp_path):
    found = [report(label, "it rained", label=label, site="Yard!A1") for label in ("rain", "other")]
    cli("count", write(tmp_path / "found.jsonl", found), "--per", "site", "-o", path := tmp_path / "counts.xlsx")
    assert [row[0] for row in openpyxl.load_workbook(path)["chart"].values] == ["bar", "rain", "other"]
    with zipfile.ZipFile(path) as book:
        chart = BeautifulSoup(book.read("xl/charts/chart1.xml"), "xml")
    assert all(formula.text.startswith("chart!") for formula in chart.find_all("f"))


def test_a_models_output_and_another_scheme_are_no_sample(reports):
    output = [record | {"discsemi": {"annotated": True}} for record in reports[0][::10]]
    with pytest.raises(DiscsemiError, match="nothing was corrected"):
        count(reports[0], checked=output)
    rule = {"scheme": "rules", "label": "obligation", "roles": {"action": "fell"}}
    with pytest.raises(DiscsemiError, match="has the labels 'obligation', but the findings has 'slip', 'wind'"):
        count(reports[0], checked=[reports[2][0] | {"findings": [rule]}])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "reason"}, "no finding has the role 'reason'. The roles are cause, effect"),
        ({"where": {"result": ["fell"]}}, "no finding has the role 'result'"),
        ({"per": "site"}, "no document has a value under 'site'. The fields are year, id"),
        ({"per": "id"}, "more than 500 values"),
        ({"only": "rules"}, "has no scheme 'rules'. It has 'falls'"),
        ({"only": "pdtb"}, "has no scheme 'pdtb'. It has 'falls'"),
    ],
)
def test_a_mistyped_name_is_refused(reports, options, message):
    with pytest.raises(DiscsemiError, match=message):
        count(reports[0], **options)


def test_findings_must_be_of_every_document_and_one_scheme(reports, tmp_path):
    with pytest.raises(DiscsemiError, match="'a' has no list of findings"):
        count([{"id": "a", "text": "Raw text."}])
    with pytest.raises(DiscsemiError, match="lacks the documents in which nothing was found"):
        count(tmp_path / "found.xlsx")
    rule = {"scheme": "rules", "label": "obligation", "roles": {"action": "go"}}
    mixed = [*reports[0][:5], {"id": "r", "text": "You must go.", "findings": [rule]}]
    with pytest.raises(DiscsemiError, match=r"has the schemes falls, rules\. Choose one with --only"):
        count(mixed)
    assert [(row["label"], row["found"]) for row in count(mixed, only="rules")] == [("obligation", 1)]


@pytest.mark.parametrize("base", ["none", "causal"])
def test_a_sample_that_the_finder_learned_from_is_refused_and_not_drawn_again(reports, tmp_path, base, monkeypatch):
    monkeypatch.setattr("spacy_discsemi.training.tuning.learn_round", lambda *arguments: None)
    true = write(tmp_path / "true.jsonl", reports[1][:900:18])
    sample = draw(true, 8)
    spacy_discsemi.train(sample, base=base).to_disk(tmp_path / "model")
    nlp = spacy_discsemi.load(tmp_path / "model")
    assert "Nobody" not in (tmp_path / "model" / "meta.json").read_text()
    raw = write(tmp_path / "raw.jsonl", ({"id": r["id"], "text": r["text"]} for r in reports[1][:900:18]))
    formats.write(nlp.pipe(formats.read(raw, nlp)), found := tmp_path / "found.jsonl")
    with pytest.raises(DiscsemiError, match=r"the finder was trained on '\d+', .* and 3 more"):
        count(found, checked=sample)
    fresh = {record["id"] for record in draw(found, 8)}
    assert count(found, checked=[record for record in reports[1] if record["id"] in fresh])[0]["high"] > 0


def test_the_command_says_what_its_figures_are(cli, files):
    result = cli("count", files[0])
    assert result.stdout.split() == ["label", "found", "slip", "550", "wind", "350"]
    assert "no estimate" in result.stderr
    assert "--check 200" in result.stderr
    result = cli("count", files[0], "--checked", files[1], "-o", "counts.csv")
    assert "About 300 more would halve" in result.stderr
    with files[0].with_name("counts.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["high"]) for row in csv.DictReader(file)] == [
            r["high"] for r in count(files[0], checked=files[1])
        ]
    assert "exists already" in cli("count", files[0], "-o", "counts.csv").stderr
    assert "written as .xlsx" in cli("count", files[0], "-o", "counts.pdf").stderr


@pytest.mark.parametrize("ending", ["csv", "xlsx", "html"])
def test_no_findings_give_an_empty_table(cli, tmp_path, ending):
    found = write(tmp_path / "found.jsonl", [report("a", "it rained")])
    assert cli("count", found, "--checked", found, "--by", "cause", "-o", tmp_path / f"c.{ending}").returncode == 0
    assert (tmp_path / f"c.{ending}").stat().st_size


def test_the_workbook_has_a_chart_with_the_intervals(cli, files):
    cli("count", files[0], "--checked", files[1], "-o", "counts.xlsx")
    book = openpyxl.load_workbook("counts.xlsx")
    _, (label, _, share, low, high, _), *_ = book["counts"].values
    assert list(book["chart"].values)[1] == pytest.approx((label, share, share - low, high - share))
    [series] = book["chart"]._charts[0].series
    assert (series.val.numRef.f, series.errBars.plus.numRef.f) == ("chart!$B$2:$B$4", "chart!$D$2:$D$4")
    assert book["chart"]._charts[0].y_axis.scaling.max >= high  # a spreadsheet's own scale would cut the interval


def test_the_page_has_bars_that_open_marked_quotations_and_text_stays_text(cli, tmp_path):
    found = [report(name, "<script>it</script> rained", label="<b>rain" * (name < 3)) for name in range(4)]
    path = write(tmp_path / "found.jsonl", found)
    cli("count", path, "--checked", path, "-o", tmp_path / "counts.html")
    page = BeautifulSoup((tmp_path / "counts.html").read_text(), "lxml")
    assert not page.select("script")
    assert is_page(tmp_path / "counts.html")  # so it is no document of its folder
    assert page.select_one("details .name").text == "<b>rain"
    assert page.select_one(".share")["style"] == "width: 93.75%"  # of an axis that ends at 80%
    assert page.select_one("details .quoted").text == "He fell because <script>it</script> rained."
    assert [(mark["data-role"], mark.text) for mark in page.select(".side.head")] == [("effect", "He fell")]


def test_renamed_groups_are_a_scheme_for_train(cli, tmp_path):
    causes = ["the ladder slipped", "the ladder slid", "heavy rain", "a gust of wind", "an electric shock", "=1+1"]
    found = [report(name, cause, label="cause") for name, cause in enumerate(causes)]
    found.append(report(9, "he was ill", "He left", "cause"))
    path = tmp_path / "groups.xlsx"
    cli("count", write(tmp_path / "found.jsonl", found), "--by", "cause", "--where", "effect=fell", "-o", path)
    book = openpyxl.load_workbook(path)
    for label, *_ in book["counts"].iter_rows(min_row=2):
        names = {"ladder": "Ladder", "rain": "weather", "wind": "weather", "shock": None, "=": None}
        label.value = next(name for word, name in names.items() if word in label.value)
    next(row for row in book["findings"] if row[4].value == "the ladder slid")[2].value = "own label"
    book.save(path)
    examples, _ = read_examples([path], spacy.blank("en"))
    assert {(f.roles["cause"].text, f.label, f.head) for example in examples for f in example.findings} == {
        ("the ladder slipped", "ladder", "effect"),
        ("the ladder slid", "own label", "effect"),
        ("heavy rain", "weather", "effect"),
        ("a gust of wind", "weather", "effect"),
        ("he was ill", "none", "effect"),
    }


def test_groups_without_their_findings_cannot_be_trained_on(cli, files):
    cli("count", files[0], "--by", "cause", "-o", "groups.csv")
    assert "Keep the whole .xlsx" in cli("train", "groups.csv", "-o", "model").stderr
