"""`xx_trf`. The texts are model-written."""

import json
import pickle
import textwrap

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_discsemi
from spacy_discsemi.errors import PipelineError
from spacy_discsemi.training.assembly import default_base

CONDITIONS = {
    "en": ("If the storm passes", "we will sail tomorrow", "{}, {}."),
    "de": ("Wenn der Sturm nachlässt", "fahren wir morgen", "{}, {}."),
    "fr": ("Si la tempête se calme", "nous partirons demain", "{}, {}."),
    "ru": ("Если шторм утихнет", "мы отправимся завтра", "{}, {}."),
    "zh": ("如果明天天气好", "我们就出发", "{}，{}。"),
    "ja": ("もし嵐が収まれば", "明日の朝に出発します", "{}、{}。"),
}


def text_in(lang):
    condition, consequence, frame = CONDITIONS[lang]
    return frame.format(condition, consequence)


def roles(doc):
    return [{role: " ".join(unit.text.split()) for role, unit in r.roles.items()} for r in doc._.relations]


@pytest.fixture(scope="module")
def xx(transformer_pipeline):
    return transformer_pipeline("xx_trf")


@pytest.mark.parametrize("lang", CONDITIONS)
def test_labels_extents_and_roles_in_each_language(xx, lang):
    condition, consequence, _ = CONDITIONS[lang]
    assert roles(xx(text_in(lang))) == [{"condition": condition, "consequence": consequence}]


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["因为", "的", "，", "。", " ", "  ", "\n", "z.B.", "ฝนตก", "ู", "𠀀", "2", "é"])))
def test_tokens_keep_the_text(xx, parts):
    text = "".join(parts)
    assert xx(text).text == text


def test_scripts_without_spaces_are_cut_however_long(xx):
    assert [token.text for token in xx.make_doc("我们采取的措施")] == ["我们", "采取", "的", "措施"]
    for run in ("因为风太大渡轮留在了港口", "ถ้าฝนตกเราจะอยู่บ้าน"):
        assert max(map(len, xx.make_doc(run * 200))) < 8


def test_lang_chooses_the_rules(xx):
    german = spacy_discsemi.load("xx_trf", lang="de")
    assert [len(nlp.make_doc("z.B. bzw.")) for nlp in (german, xx)] == [2, 4]
    assert pickle.loads(pickle.dumps(german.tokenizer))("bzw.")[0].text == "bzw."
    assert len(spacy_discsemi.load("xx_trf", lang="fra").make_doc("!?" * 1000)) == 1
    for lang in ("ja", "sw"):  # spaCy needs a dictionary for one, and does not know the other
        assert spacy_discsemi.load("xx_trf", lang=lang)(text_in("ja"))._.relations


def test_wrapping_and_spaces_between_chinese_words_change_nothing(xx):
    text = "因为风太大，渡轮留在了港口。如果明天天气好，我们就出发。虽然下着雨，很多旅客还在码头等候。"
    variants = text, "\n".join(textwrap.wrap(text, 20)), " ".join(token.text for token in xx.make_doc(text))
    plain, *others = (["".join(edu.text.split()) for edu in xx(variant)._.edus] for variant in variants)
    assert len(plain) == 6 and others == [plain, plain]


@pytest.mark.parametrize(("host_lang", "lang"), [("de", "de"), ("zh", "zh"), ("en", "zh"), ("xx", "fr")])
def test_as_a_guest(xx, tmp_path, host_lang, lang):
    host = spacy.blank(host_lang)
    tokens = [token.text for token in host(text_in(lang))]
    host.add_pipe("discsemi", config={"model": "xx_trf"})
    host.to_disk(tmp_path)
    for doc in (host(text_in(lang)), spacy.load(tmp_path)(text_in(lang))):
        assert roles(doc) == roles(xx(text_in(lang))) and [token.text for token in doc] == tokens


def test_a_conjunction_between_items_is_no_unit(xx):
    doc = xx("Wenn der Mieter auszieht, muss er:\n\n- die Räume streichen und\n- die neue Anschrift mitteilen.")
    assert "die Räume streichen und" in [edu.text for edu in doc._.edus]


def test_another_lang_picks_it(xx, cli, tmp_path):
    (tmp_path / "a.txt").write_text(text_in("de"), encoding="utf-8")
    result = cli("annotate", tmp_path / "a.txt", "--lang", "de", "-o", "-")
    assert [r["label"] for r in json.loads(result.stdout)["relations"]] == ["contingency-condition"]
    assert default_base("de") == "xx_trf"


def test_a_finder_trained_in_english_runs_on_german(xx, root, tmp_path):
    lines = (root / "benchmarks/data/parallel_rules.tsv").read_text(encoding="utf-8").splitlines()[1:]
    rules = [line.split("\t") for line in lines if line.startswith(("obligation", "advice"))]
    rows = [(*english.split(" | "), label) for label, english, *_ in rules]
    spacy_discsemi.train(rows, base="xx_trf").to_disk(tmp_path)
    nlp = spacy_discsemi.load(tmp_path, lang="de")
    found = [(label, [r.label for r in nlp(german.replace("| ", ""))._.relations]) for label, _, german, _ in rules]
    assert sum(guesses == [label] for label, guesses in found) >= 12


def test_a_saved_tokenizer_is_confined_to_its_folder(xx, tmp_path):
    xx.to_disk(tmp_path / "model")
    config = tmp_path / "model/config.cfg"
    config.write_text(config.read_text().replace('"FacebookAI/xlm-roberta-base"', json.dumps(str(tmp_path)), 1))
    with pytest.raises(PipelineError, match="outside its folder"):
        spacy_discsemi.load(tmp_path / "model")
