"""An English model leaves other languages alone. The texts are model-written."""

import json
import re
import textwrap
import warnings

import pytest
import spacy

import spacy_discsemi
from spacy_discsemi import Relation, Unit, formats
from spacy_discsemi.errors import LanguageError, LanguageWarning, PipelineError
from spacy_discsemi.layout import language_of, outline, read_blocks
from spacy_discsemi.ml import transformer
from spacy_discsemi.training import assembly

ENGLISH = "The ferry stayed in port because the wind rose."
GERMAN = (
    "Die Fähre blieb im Hafen, weil der Wind auffrischte. Wenn der Sturm nachlässt, fahren wir morgen früh. "
    "Obwohl es regnete, warteten viele Reisende geduldig am Kai."
)
CHINESE = "因为风太大，渡轮留在了港口。如果明天天气好，我们就出发。虽然下着雨，很多旅客还在码头等候。"
OTHERS = {
    "German (de)": GERMAN,
    "Chinese (zh)": CHINESE,
    "French (fr)": "Le ferry est resté au port parce que le vent se levait. Si la tempête se calme, nous partirons.",
    "Spanish (es)": "El ferri se quedó en el puerto porque el viento arreciaba. Si la tormenta amaina, saldremos hoy.",
    "Russian (ru)": "Паром остался в порту, потому что поднялся ветер. Если шторм утихнет, мы отправимся утром.",
    "Hindi (hi)": "हवा तेज़ होने के कारण नाव बंदरगाह में ही रही। अगर तूफ़ान थम गया, तो हम कल सुबह निकलेंगे।",
    "Korean (ko)": "바람이 강해져서 배는 항구에 머물렀습니다. 폭풍이 지나가면 우리는 내일 아침에 출발할 것입니다.",
    "Thai (th)": "เรือจอดอยู่ที่ท่าเพราะลมแรงมาก ถ้าพายุสงบลงเราจะออกเดินทางพรุ่งนี้เช้า",
    "Japanese (ja)": "風が強くなったので、フェリーは港に留まりました。嵐が収まれば、明日の朝に出発します。",
}


@pytest.mark.parametrize(("language", "text"), OTHERS.items())
def test_other_languages_are_named(language, text):
    assert language_of(text) == language
    assert language_of(re.match(r"[^.।。]*.?", text)[0]) == language
    assert language_of(f"# 1\n\n{text}\n\n```\nx = 1\n```\n" * 500) == language


@pytest.mark.parametrize(
    "text",
    [
        f"{GERMAN}\n\n```python\nfrom os import path\nwith path as it:\n    if not it: pass\n```",
        f"{GERMAN}\n\nThis email is confidential and intended for the recipient.",
        f"我读了The Lord of the Rings。{CHINESE}",
        "今天下雨。我们不去了。明天再说。",
        "U kunt online of aan de balie betalen. Als de storm gaat liggen, vertrekken we morgen vroeg.",
        "bonjour, le colis n'est pas encore arrivé. si vous avez un moment, appelez la banque. merci",
    ],
)
def test_a_little_english_or_few_capitals_do_not_hide_a_language(text):
    assert language_of(text)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Pascal wrote: «Le cœur a ses raisons que la raison ne connaît point. On le sait en mille choses.» I agree.",
        "My teacher said 「雨が降ったら、明日の試合は中止になりますので注意してください」 so I stayed home.",
        "Works by Čiurlionis hang in Kaunas. Other notable artists include Jurgis Mačiūnas, Petras Kalpokas, Šarūnas "
        "Sauka, Antanas Žmuidzinavičius, plus several younger painters working abroad.",
        "Authors: 王小明, 李建国, 张伟, 刘芳, 陈静, 杨洋, 赵磊, 黄敏, 周杰",
        "Dinner menu\nzuppa di ceci\nrisotto ai funghi\npollo alla cacciatora\ntorta della nonna con crema",
        "Guten Tag!",
        "Serve à la carte at noon.",
        "Café staff serve crème brûlée daily.",
        "Casa de la Trova (Calle Heredia), Casa de las Tradiciones.",
        "Cultúrlann na hÉireann holds a céilí on Friday nights.",
        f'He wrote: "{GERMAN}"',
        f"Her reply:\n\n> {GERMAN}",
        f"The notice on the pier was in German, and none of us could read it. {GERMAN}",
        f"Sample:\n\n```\n{GERMAN}\n```",
        "Present: Saarbrücken, Besançon, Łódź, São Paulo, Zürich, Málaga, Tromsø, Plzeň, Győr. Absent: Nîmes, Umeå.",
        "def suma(valores):\n    total = 0\n    for valor in valores:\n        total += valor\n    return total\n",
        "lol u gonna trade wheat 4 ore\nnah sry dont hav any\nk np mayb nxt turn",
        "Lorem ipsum dolor sit amet, consectetur adipiscing elit. Sed do eiusmod tempor incididunt ut labore.",
    ],
)
def test_short_texts_code_and_quotations_are_not_foreign(text):
    assert language_of(text) is None


def test_no_english_document_or_sentence_of_the_acceptance_texts_is_foreign(shared, nlp):
    lines = [line for path in shared.glob("acceptance/*texts.jsonl") for line in path.read_text().splitlines()]
    texts = [json.loads(line)["text"] for line in lines]
    assert texts and not [part for text in texts for part in (text, *text.split(". ")) if language_of(part)]


@pytest.mark.parametrize("text", [GERMAN, CHINESE, "Wenn der Sturm nachlässt, fahren wir morgen."])
def test_a_foreign_doc_gets_no_relations_and_one_warning(text):
    nlp, host = spacy_discsemi.load(), spacy.blank("en")
    for optional in ("pdtb", "causal"):
        nlp.enable_pipe(optional)
    host.add_pipe("discsemi")
    for pipeline in (nlp, host):
        with pytest.warns(LanguageWarning, match="xx_trf") as caught:
            foreign, english = pipeline.pipe([text, ENGLISH])
        assert len(caught) == 1
        assert (foreign._.relations, foreign._.connectives) == ([], []) and english._.relations


def test_a_foreign_doc_is_still_chunked_between_its_sentences(nlp):
    with pytest.warns(LanguageWarning):
        doc = nlp(CHINESE)
    assert [chunk.text for chunk in spacy_discsemi.chunks(doc, 20)] == [f"{part}。" for part in CHINESE.split("。")[:3]]


def test_lang_en_overrides_it(nlp):
    host = spacy.blank("de")
    host.add_pipe("discsemi", config={"lang": "en"})
    with pytest.warns(LanguageWarning):
        declined = nlp(GERMAN)
    with warnings.catch_warnings(action="error", category=LanguageWarning):
        assert host(GERMAN)._.relations and spacy_discsemi.load(lang="EN-us")(declined)._.relations


@pytest.mark.parametrize(("lang", "message"), [("de", "not 'de'. Use xx_trf"), ("German", "not a language's code")])
def test_an_english_model_takes_no_other_language(lang, message):
    with pytest.raises(PipelineError, match=message):
        spacy_discsemi.load(lang=lang)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts").mkdir()
    for name, text in (("a.txt", ENGLISH), ("b.txt", GERMAN)):
        (tmp_path / "texts" / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "command",
    [
        "annotate texts -o out.jsonl",
        "annotate texts/b.txt",
        "coherence texts",
        "sample texts -o out.csv",
        "train --seed cause=because --raw texts -o out",
    ],
)
def test_commands_skip_it_and_say_what_to_use(cli, folder, command):
    result = cli(*command.split())
    assert result.returncode == 3
    assert all(part in result.stderr for part in ("b.txt", "German", "-m xx_trf")) and "a.txt" not in result.stderr
    assert "Hafen" not in result.stdout + "".join(path.read_text() for path in folder.glob("out.*"))
    assert cli(*command.split(), "--lang", "en", "--force").returncode == 0


def test_a_line_of_jsonl_is_named_by_its_id(cli, folder):
    records = [{"id": "first", "text": ENGLISH}, {"id": "second", "text": CHINESE}]
    (folder / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    result = cli("annotate", "in.jsonl", "-o", "-")
    assert "in.jsonl, line 2, document second: skipped, because it is in Chinese" in result.stderr
    assert [json.loads(line)["id"] for line in result.stdout.splitlines()] == ["first"]


@pytest.mark.parametrize("command", ["train rows.tsv -o out", "predict rows.tsv -o out.tsv", "evaluate rows.tsv"])
def test_short_rows_are_judged_together(cli, folder, command):
    rows = [sentence.replace(", ", "\t") + "\tcausal-cause\n" for sentence in GERMAN.split(". ")]
    (folder / "rows.tsv").write_text("arg1\targ2\tlabel\n" + "".join(rows), encoding="utf-8")
    result = cli(*command.split())
    assert result.returncode == 3 and "rows.tsv: skipped, because it is in German" in result.stderr
    assert not list(folder.glob("out*"))


def test_one_foreign_row_is_named_and_the_model_is_written(cli, folder, root):
    sheet = (root / "assets/examples/harbour/labels.csv").read_text(encoding="utf-8").splitlines()
    row = {"arg1": GERMAN, "label": "advice"}
    cells = (json.dumps(row.get(name, ""), ensure_ascii=False) for name in sheet[0].split(","))
    (folder / "rows.csv").write_text("\n".join([*sheet[:13], ",".join(cells)]), encoding="utf-8")
    result = cli("train", "rows.csv", "-o", "out")
    assert result.returncode == 3 and "in row 14: skipped" in result.stderr and (folder / "out/config.cfg").exists()


def test_a_later_pipeline_reads_what_an_english_one_left(nlp):
    with pytest.warns(LanguageWarning):
        assert assembly.load_base("none", "de")(nlp(GERMAN))._.pairs
    assert spacy.load("spacy_discsemi", config={"components.discsemi_segmenter.check_language": False})(GERMAN)._.edus


def annotated(nlp, text):
    doc = nlp.make_doc(text)
    doc._.relations = [Relation(Unit(doc, ((0, 24),)), Unit(doc, ((25, 46),)), "causal-cause", head="arg1")]
    return doc


def test_evaluate_leaves_out_foreign_gold(nlp):
    with pytest.warns(LanguageWarning, match="German"):
        assert spacy_discsemi.evaluate(nlp, [annotated(nlp, ENGLISH), annotated(nlp, GERMAN)])["documents"] == 1
    with pytest.raises(LanguageError):
        spacy_discsemi.evaluate(nlp, [annotated(nlp, GERMAN)])


def test_predict_passes_on_no_gold_label_of_a_skipped_document(nlp, tmp_path):
    docs = [annotated(nlp, text) for text in (ENGLISH, GERMAN)]
    formats.write(docs, tmp_path / "gold.ann")
    (tmp_path / "gold.ann").rename(tmp_path / "gold")
    with pytest.warns(LanguageWarning):
        spacy_discsemi.predict(nlp, tmp_path / "gold", tmp_path / "out.jsonl", scheme="pdtb")
    assert [doc.text for doc in formats.read(tmp_path / "out.jsonl", nlp)] == [ENGLISH]
    assert "pdtb" in nlp.disabled


def test_without_the_extra_another_language_has_no_base_and_is_told_why(cli, folder, monkeypatch):
    monkeypatch.setattr(transformer, "find_spec", lambda name: None)
    assert (assembly.default_base("de"), assembly.default_base(None)) == ("none", "en")
    for command in ("sample texts/b.txt -o out.csv", "train --seed grund=weil -o out"):
        result = cli(*command.split(), "--lang", "de")
        assert result.returncode == 0 and "xx_trf would add" in result.stderr and "[transformers]" in result.stderr


@pytest.mark.parametrize("width", [20, 30, 40])
def test_wrapped_text_is_one_block(width):
    wide = "\n".join(textwrap.wrap(CHINESE * 3, width))
    for text in (wide, textwrap.fill(GERMAN * 2, 2 * width)):
        assert len(read_blocks(text)) == 1


def test_english_words_do_not_judge_another_languages_lines():
    """In English no line could end in "an" or "of"."""
    german = "wir kommen morgen früh um acht an\nbringst du bitte etwas zu essen mit\nich rufe dich später noch an\ngut"
    assert len(read_blocks(german)) == 4
    assert len(outline(spacy.blank("de")("ich rufe dich an\nbis dann")).blocks) == 2
    assert len(read_blocks("we will be there at eight with an\numbrella")) == 1


def test_english_conjunctions_are_not_cut_from_another_languages_extents(blank):
    first, second = "Nous avons atteint notre but,", "parce que tout le monde a travaillé pendant la nuit entière."
    doc = blank(f"{first} {second}")
    doc._.edus = spans = [(0, len(first)), (len(first) + 1, len(doc.text))]
    doc._.relations = [Relation(*(Unit(doc, (span,)) for span in spans), "causal-cause", head="arg1")]
    assert doc._.relations[0].roles["effect"].text == "Nous avons atteint notre but"
