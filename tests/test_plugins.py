import pytest
import spacy

from spacy_discsemi import DiscsemiError, Pair, formats
from spacy_discsemi.plugins import Format, Strategy, hookimpl, manager


class Plugin:
    @hookimpl
    def discsemi_formats(self):
        return {".lines": Format(lambda path, nlp: map(nlp.make_doc, path.read_text().splitlines()))}

    @hookimpl
    def discsemi_pair_strategies(self):
        return {"ends": Strategy(lambda doc, component: [Pair(doc[:1], doc[-1:])], needs_edus=False)}


def test_a_plugin_adds_a_format_and_a_strategy(tmp_path):
    nlp, plugin = spacy.blank("en"), Plugin()
    with pytest.raises(DiscsemiError, match="unknown strategy 'ends'"):
        nlp.add_pipe("discsemi_pairs", config={"strategy": "ends"})
    manager().register(plugin)
    try:
        nlp.add_pipe("discsemi_pairs", config={"strategy": "ends"})
        (tmp_path / "a.lines").write_text("a b c\nd e")
        assert [doc._.pairs[0].arg2.text for doc in nlp.pipe(formats.read(tmp_path / "a.lines", nlp))] == ["c", "e"]
    finally:
        manager().unregister(plugin)
