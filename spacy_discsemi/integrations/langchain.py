"""A LangChain text splitter over `chunks`."""

from collections.abc import Callable
from copy import deepcopy
from pathlib import Path

from ..analysis.chunks import Chunk, chunks
from ..errors import DiscsemiError
from .parsing import CONTEXT, HEADINGS, parsed

try:
    from langchain_core.documents import Document
    from langchain_text_splitters import TextSplitter
except ImportError as error:
    raise ImportError(
        "The text splitter needs the extra 'langchain'. In a clone of spacy-discsemi, run: pip install \".[langchain]\""
    ) from error


class DiscourseTextSplitter(TextSplitter):
    """Cuts where the links of the discourse are weakest. Sizes are in characters, or by `length_function`.

    A document's content is a slice of its source, and its context is in the metadata. With `prepend_context` the
    content begins with that context; `start_index` is still where the slice starts. Either way it keeps `chunk_size`.
    """

    def __init__(
        self,
        chunk_size: int = 4000,
        chunk_overlap: int = 0,
        *,
        length_function: Callable[[str], int] = len,
        add_start_index: bool = False,
        prepend_context: bool = False,
        model: str | Path = "en",
    ) -> None:
        super().__init__(chunk_size, chunk_overlap, length_function, add_start_index=add_start_index)
        if chunk_overlap == chunk_size:
            raise DiscsemiError(f"chunk_overlap must be less than chunk_size, but both are {chunk_size}.")
        self._prepend_context, self._model = prepend_context, str(model)

    def split_text(self, text: str) -> list[str]:
        return [self._content(chunk) for chunk in self._chunks(text)]

    def create_documents(self, texts: list[str], metadatas: list[dict] | None = None) -> list[Document]:
        """As in the base class, but with exact offsets: a search for the chunk's text may find an earlier copy."""
        documents = []
        for text, given in zip(texts, metadatas or [{}] * len(texts), strict=True):
            for chunk in self._chunks(text):
                metadata = deepcopy(given) | {HEADINGS: " > ".join(chunk.headings), CONTEXT: chunk.context}
                if self._add_start_index:
                    metadata["start_index"] = chunk.start
                documents.append(Document(self._content(chunk), metadata=metadata))
        return documents

    def _chunks(self, text: str) -> list[Chunk]:
        with parsed(text, self._model) as doc:
            return chunks(doc, self._chunk_size, length=self._length_function, overlap=self._chunk_overlap)

    def _content(self, chunk: Chunk) -> str:
        return chunk.text_with_context if self._prepend_context else chunk.text
