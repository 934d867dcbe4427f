"""A saved pipeline reads nothing outside its folder."""

import shutil

import pytest
import spacy
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import load_config

from spacy_discsemi import DiscsemiError, load
from spacy_discsemi.ml import transformer
from spacy_discsemi.pipeline.confinement import confine

REFUSED = "nothing outside its folder"


@pytest.fixture
def folder(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("discsemi_clauses")
    nlp.add_pipe("sentencizer")
    nlp.to_disk(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture
def reader(tmp_path):
    srsly.write_json(tmp_path / "outside.json", ["private"])
    return {"@readers": "srsly.read_json.v1", "path": str(tmp_path / "outside.json")}


def edit(folder, changes):
    config = load_config(folder / "config.cfg")
    for place, value in changes.items():
        *sections, key = place.split(".")
        spacy.util.dot_to_object(config, ".".join(sections))[key] = value
    config.to_disk(folder / "config.cfg")


@pytest.mark.parametrize(
    "changes",
    [
        lambda reader: {"components.discsemi_clauses.openers": reader},
        lambda reader: {"components.discsemi_clauses.openers": [reader]},
        lambda reader: {"corpora.words": reader, "components.discsemi_clauses.openers": "${corpora.words}"},
        lambda reader: {"nlp.tokenizer": reader},
        lambda reader: {"nlp.after_creation": {"@callbacks": "spacy.copy_from_base_model.v1", "tokenizer": "other"}},
        lambda reader: {"components.sentencizer.scorer": {"@misc": "spacy.KBFromFile.v1", "kb_path": reader["path"]}},
        lambda reader: {"components.sentencizer": {"source": "other"}},
        lambda reader: {"components./other": {"factory": "sentencizer"}, "nlp.pipeline": ["/other"]},
        lambda reader: {"components.vocab": {"factory": "discsemi", "model": "other"}, "nlp.pipeline": ["vocab"]},
    ],
)
def test_a_config_that_reaches_out_is_refused(folder, reader, changes):
    edit(folder, changes(reader))
    with pytest.raises(DiscsemiError, match=REFUSED):
        load(folder)


def test_the_commands_refuse_it_too(folder, reader, cli, root):
    edit(folder, {"components.discsemi_clauses.openers": reader})
    result = cli("annotate", root / "assets/examples/ferry.md", "-m", folder)
    assert result.returncode == 1 and REFUSED in result.stderr and "private" not in result.stderr


def test_a_guest_is_held_to_the_same(folder, reader, tmp_path):
    host = spacy.blank("en")
    host.add_pipe("discsemi", config={"model": str(folder)})
    host.to_disk(tmp_path / "host")
    shutil.rmtree(folder)
    assert load(tmp_path / "host")("We left.")._.edus
    edit(tmp_path / "host/discsemi", {"components.discsemi_clauses.openers": reader})
    with pytest.raises(DiscsemiError, match=REFUSED):
        load(tmp_path / "host")


@pytest.mark.parametrize("part", ["config.cfg", "vocab", "vocab/strings.json"])
def test_a_link_out_is_refused(folder, tmp_path, part):
    (folder / "notes").symlink_to(tmp_path)
    (tmp_path / "latest").symlink_to(folder)
    load(tmp_path / "latest")
    (folder / part).rename(tmp_path / "moved")
    (folder / part).symlink_to(tmp_path / "moved")
    with pytest.raises(DiscsemiError, match="is a link"):
        load(folder)


def test_the_caller_may_override(folder, reader):
    nlp = load(folder, config={"components.discsemi_clauses.openers": reader}, exclude=["sentencizer"])
    assert nlp.get_pipe("discsemi_clauses").openers == {"private"} and nlp.pipe_names == ["discsemi_clauses"]


def test_another_packages_component_may_name_files_in_the_folder_only(folder, reader):
    Language.factory("word_list", default_config={"words_path": None}, func=lambda nlp, name, words_path: Doc.copy)
    edit(folder, {"components.sentencizer": {"factory": "word_list", "words_path": reader["path"]}})
    with pytest.raises(DiscsemiError, match="words_path"):
        load(folder)
    edit(folder, {"components.sentencizer.words_path": str(folder / "words.json")})
    assert load(folder).get_pipe_meta("sentencizer").factory == "word_list"


def test_stock_components_and_earlier_formats_load(root, tmp_path):
    nlp = spacy.blank("en")
    for name in ("tok2vec", "senter", "span_ruler", "attribute_ruler"):
        nlp.add_pipe(name)
    nlp.initialize()
    nlp.to_disk(tmp_path)
    for path in (tmp_path, *root.glob("tests/fixtures/format-*/pipeline")):
        assert load(path).config == spacy.load(path).config


@pytest.fixture
def with_transformer(folder, monkeypatch):
    """Loads the pipeline with an encoder over a transformer, and gives the arguments that the transformer got."""
    made = []
    monkeypatch.setattr(transformer, "FrozenTransformer", lambda *arguments: made.append(arguments))
    monkeypatch.setattr(spacy.pipeline.Tok2Vec, "from_disk", lambda *arguments, **options: None, raising=False)
    model = {"@architectures": "discsemi.FrozenTransformer.v1", "width": 8, "depth": 1, "rows": 10, "layers": 1}
    model |= {"name": "FacebookAI/roberta-base", "digest": None, "cache": "${paths.cache}"}

    def run(config=None, **settings):
        component = {"factory": "tok2vec", "model": model | settings}
        edit(folder, {"paths.cache": "elsewhere", "components.tok2vec": component, "nlp.pipeline": ["tok2vec"]})
        load(folder, config=config)
        return made.pop()

    return run


def test_only_the_caller_names_a_cache(with_transformer):
    assert with_transformer()[2] is None
    assert with_transformer({"paths.cache": "mine"})[2] == "mine"


def test_a_transformer_lies_on_the_hub_or_in_the_folder(with_transformer, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "local").mkdir()
    for name in (str(tmp_path / "local"), "local", "../local"):
        with pytest.raises(DiscsemiError, match=REFUSED):
            with_transformer(name=name)
    assert with_transformer({"components.tok2vec.model.name": "local"})[0].name == "local"
    assert with_transformer(name=str(folder / "roberta"))[0].name == str(folder / "roberta")


@pytest.mark.parametrize("files", [{"../out.json": b""}, {"code.py": b""}, {"kwargs": {"trust_remote_code": True}}])
def test_a_saved_transformer_brings_no_code(tmp_path, files):
    model = {"@architectures": "spacy-transformers.TransformerModel.v3", "name": "/where/it/was/trained"}
    config = {"nlp": {}, "components": {"transformer": {"factory": "transformer", "model": model}}}
    (tmp_path / "transformer").mkdir()

    def check(tokenizer):
        shims = [[], [srsly.msgpack_dumps({"tokenizer": tokenizer})]]
        srsly.write_msgpack(tmp_path / "transformer/model", {"shims": shims})
        confine(config, tmp_path, {})

    check({"tokenizer.json": b"", "kwargs": {"use_fast": True}})
    with pytest.raises(DiscsemiError, match="brings code"):
        check(files)
