"""The text splitter, against LangChain itself."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

pytest.importorskip("langchain_text_splitters")

from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.vectorstores import InMemoryVectorStore

from spacy_discsemi import DiscsemiError, chunks
from spacy_discsemi.integrations.langchain import DiscourseTextSplitter


def test_it_gives_the_chunks(nlp, lease):
    found = chunks(nlp(lease), 120, length=len, overlap=40)
    assert DiscourseTextSplitter(120, 40).split_text(lease) == [chunk.text for chunk in found]
    with_context = DiscourseTextSplitter(120, 40, prepend_context=True).split_text(lease)
    assert with_context == [chunk.text_with_context for chunk in found]
    assert DiscourseTextSplitter().split_text("") == []


def test_documents_have_metadata_and_exact_offsets(nlp, lease):
    source = Document(lease, metadata={"tags": ["flat"]})
    splitter = DiscourseTextSplitter(24, 6, length_function=lambda text: len(text.split()), add_start_index=True)
    documents = splitter.transform_documents([source])
    spans = [(d.metadata["start_index"], d.metadata["start_index"] + len(d.page_content)) for d in documents]
    assert spans == [(chunk.start, chunk.end) for chunk in chunks(nlp(lease), 24, overlap=6)]
    assert any(start < end for (_, end), (start, _) in pairwise(spans))
    assert documents[2].metadata["chunk_context"] == "Lease\nIf you move out, you must:"
    assert documents[-1].metadata["chunk_headings"] == "Lease > Rent"
    documents[0].metadata["tags"].append("changed")
    assert source.metadata == {"tags": ["flat"]} and documents[1].metadata["tags"] == ["flat"]
    assert "start_index" not in DiscourseTextSplitter().create_documents([lease])[0].metadata


def test_it_counts_a_hugging_face_tokenizers_tokens(lease):
    transformers = pytest.importorskip("transformers")
    from tokenizers import Tokenizer, models, pre_tokenizers

    backend = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend)
    splitter = DiscourseTextSplitter.from_huggingface_tokenizer(tokenizer, chunk_size=30, prepend_context=True)
    assert 24 < max(len(tokenizer.tokenize(text)) for text in splitter.split_text(lease)) <= 30


def test_in_a_vector_store(lease):
    documents = DiscourseTextSplitter(120, prepend_context=True).create_documents([lease], [{"source": "lease.md"}])
    store = InMemoryVectorStore.from_documents(documents, DeterministicFakeEmbedding(size=16))
    [hit] = store.similarity_search(documents[2].page_content, k=1)
    assert hit.metadata == documents[2].metadata and hit.page_content.startswith("Lease\nIf you move out")


def test_copies_and_threads_split_alike(lease):
    splitter = DiscourseTextSplitter(120, 40, model="en")
    expected = splitter.split_text(lease)
    copies = [pickle.loads(pickle.dumps(splitter)), copy.deepcopy(splitter)]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda other: other.split_text(lease), copies)) == [expected] * 2


def test_mistakes():
    with pytest.raises(DiscsemiError, match="less than chunk_size"):
        DiscourseTextSplitter(10, 10)
    with pytest.raises(DiscsemiError, match="no pipeline 'absent'"):
        DiscourseTextSplitter(model="absent").split_text("Hello.")
