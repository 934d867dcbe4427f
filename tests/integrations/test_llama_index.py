"""The node parser, against LlamaIndex itself."""

import asyncio
import copy
import pickle
from itertools import pairwise

import pytest

pytest.importorskip("llama_index.core")

from llama_index.core import Document, MockEmbedding, VectorStoreIndex
from llama_index.core.ingestion import IngestionPipeline
from llama_index.core.schema import MetadataMode
from llama_index.core.utils import get_tokenizer

from spacy_discsemi import DiscsemiError
from spacy_discsemi.integrations.llama_index import DiscourseNodeParser


def texts(nodes):
    return [node.get_content(MetadataMode.EMBED) for node in nodes]


def test_nodes_have_metadata_offsets_and_relationships(lease):
    source = Document(text=lease, metadata={"file": "lease.md"})
    nodes = DiscourseNodeParser(chunk_size=30, tokenizer=str.split)([source, Document(text="")])
    assert texts(nodes)[1].startswith("file: lease.md\nchunk_context: Lease\nIf you move out, you must:\n\n- return")
    assert nodes[-1].metadata["chunk_headings"] == "Lease > Rent"
    assert source.metadata == {"file": "lease.md"} and source.excluded_embed_metadata_keys == []
    assert all(lease[n.start_char_idx : n.end_char_idx] == n.text and n.ref_doc_id == source.id_ for n in nodes)
    for before, after in pairwise(nodes):
        assert lease[before.end_char_idx : after.start_char_idx].isspace()
        assert (before.next_node.node_id, after.prev_node.node_id) == (after.node_id, before.node_id)


@pytest.mark.parametrize("tokenizer", [None, list])
@pytest.mark.parametrize("template", ["{metadata_str}\n\n{content}", "{content} ({metadata_str}) {content}"])
def test_what_models_see_keeps_the_limit(lease, tokenizer, template):
    size = 240 if tokenizer else 70
    metadata = {"file": "lease.md", "owner": "the harbour office"}
    source = Document(text=lease, metadata=metadata, text_template=template, excluded_embed_metadata_keys=["owner"])
    nodes = DiscourseNodeParser(chunk_size=size, chunk_overlap=8, tokenizer=tokenizer)([source])
    tokenize = tokenizer or get_tokenizer()
    assert size / 2 < max(len(tokenize(node.get_content(MetadataMode.LLM))) for node in nodes) <= size
    assert any(after.start_char_idx < before.end_char_idx for before, after in pairwise(nodes))


def test_context_can_stay_out_of_the_embedding(lease):
    source = Document(text=lease, excluded_embed_metadata_keys=["chunk_context"])
    node = DiscourseNodeParser(chunk_size=40)([source])[1]
    assert node.get_content(MetadataMode.EMBED) == node.text
    assert "If you move out" in node.get_content(MetadataMode.LLM)


def test_the_options_of_every_node_parser(lease):
    parser = DiscourseNodeParser(
        chunk_size=40, include_metadata=False, include_prev_next_rel=False, id_func=lambda i, source: f"{source.id_}{i}"
    )
    nodes = asyncio.run(parser.acall([Document(text=lease, id_="lease", metadata={"file": "lease.md"})]))
    assert (nodes[1].node_id, nodes[1].metadata, nodes[1].prev_node) == ("lease1", {}, None)


def test_in_an_ingestion_pipeline(lease):
    parser, embedding = DiscourseNodeParser(chunk_size=50), MockEmbedding(embed_dim=4)
    pipeline = IngestionPipeline(transformations=[parser, embedding])
    nodes = pipeline.run(documents=[Document(text=lease)])
    assert texts(nodes) == texts(parser([Document(text=lease)])) and all(node.embedding for node in nodes)
    assert [node.id_ for node in pipeline.run(documents=[Document(text=lease)])] == [node.id_ for node in nodes]
    [hit] = VectorStoreIndex(nodes, embed_model=embedding).as_retriever(similarity_top_k=1).retrieve("keys")
    assert hit.text in lease


def test_copies_split_alike(lease):
    parser = DiscourseNodeParser(chunk_size=30, chunk_overlap=5, tokenizer=str.split)
    expected = texts(parser([Document(text=lease)]))
    for other in (pickle.loads(pickle.dumps(parser)), copy.deepcopy(parser)):
        assert texts(other([Document(text=lease)])) == expected
    assert '"chunk_size": 30' in parser.to_json()


def test_a_tokenizer_that_cannot_be_pickled_is_not_dropped():
    parser = DiscourseNodeParser(tokenizer=lambda text: text.split())
    with pytest.raises((pickle.PicklingError, AttributeError)):
        pickle.dumps(parser)
    assert parser.tokenizer("a b") == ["a", "b"]


def test_mistakes():
    with pytest.raises(ValueError, match="chunk_overlap must be less than 10"):
        DiscourseNodeParser(chunk_size=10, chunk_overlap=10)
    with pytest.raises(DiscsemiError, match="leave no room"):
        DiscourseNodeParser(chunk_size=10)([Document(text="Hello.", metadata={"note": "word " * 20})])
    with pytest.raises(DiscsemiError, match="no pipeline 'absent'"):
        DiscourseNodeParser(model="absent")([Document(text="Hello.")])
