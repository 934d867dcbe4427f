"""A LlamaIndex node parser over `chunks`."""

import pickle
from collections.abc import Callable, Sequence, Sized
from pathlib import Path
from typing import Annotated, Self

from ..analysis.chunks import Chunk, chunks
from ..errors import DiscsemiError
from .parsing import CONTEXT, HEADINGS, parsed

try:
    from llama_index.core.node_parser import NodeParser
    from llama_index.core.node_parser.node_utils import build_nodes_from_splits
    from llama_index.core.schema import BaseNode, Document, MetadataMode, TextNode
    from llama_index.core.utils import get_tokenizer, get_tqdm_iterable
    from pydantic import AfterValidator, Field, model_validator
except ImportError as error:
    raise ImportError(
        "The node parser needs the extra 'llama-index'. "
        'In a clone of spacy-discsemi, run: pip install ".[llama-index]"'
    ) from error


class DiscourseNodeParser(NodeParser):
    """Cuts where the links of the discourse are weakest. Sizes are in tokens, by `tokenizer` or LlamaIndex's own.

    A node's text is a slice of its source, and its context is metadata that models see. A node keeps `chunk_size`
    together with all the metadata that an embedding model or a language model is shown.
    """

    chunk_size: int = Field(default=1024, gt=0)
    chunk_overlap: int = Field(default=0, ge=0)
    tokenizer: Callable[[str], Sized] | None = Field(default=None, exclude=True)
    model: Annotated[str | Path, AfterValidator(str)] = "en"

    @classmethod
    def class_name(cls) -> str:
        return "DiscourseNodeParser"

    @model_validator(mode="after")
    def _check_overlap(self) -> Self:
        if self.chunk_overlap >= self.chunk_size:
            raise ValueError(f"chunk_overlap must be less than {self.chunk_size}, not {self.chunk_overlap}.")
        return self

    def __getstate__(self) -> dict[str, object]:
        pickle.dumps(self.tokenizer)  # fail here: the base class would drop it, and workers would count other tokens
        return super().__getstate__()

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: object) -> list[BaseNode]:
        sources = get_tqdm_iterable(nodes, show_progress, "Parsing nodes")
        return [node for source in sources for node in self._split(source)]

    def _split(self, source: BaseNode) -> list[TextNode]:
        """Metadata takes room too. Its templates are the user's, so the nodes are measured as models will see them."""
        [blank] = self._nodes(source, [Chunk("", 0, 0, (), context=" ")])
        room = self.chunk_size - self._size(blank) + self._count("")
        with parsed(source.get_content(MetadataMode.NONE), str(self.model)) as doc:
            while room > self.chunk_overlap:
                nodes = self._nodes(source, chunks(doc, room, length=self._count, overlap=self.chunk_overlap))
                largest = max(map(self._size, nodes), default=0)
                if largest <= self.chunk_size:
                    return nodes
                room = room * self.chunk_size // largest
        raise DiscsemiError(
            f"The metadata of {source.node_id} and the overlap leave no room for text in {self.chunk_size} tokens. "
            "Raise chunk_size, or exclude keys of the metadata."
        )

    def _nodes(self, source: BaseNode, found: list[Chunk]) -> list[TextNode]:
        nodes = build_nodes_from_splits([chunk.text for chunk in found], source, id_func=self.id_func)
        for node, chunk in zip(nodes, found, strict=True):
            node.start_char_idx, node.end_char_idx = chunk.start, chunk.end
            if self.include_metadata:
                added = {HEADINGS: " > ".join(chunk.headings), CONTEXT: chunk.context}
                node.metadata = source.metadata | {key: value for key, value in added.items() if value}
                node.excluded_embed_metadata_keys = [*node.excluded_embed_metadata_keys, HEADINGS]
                node.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, HEADINGS]
        return nodes

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """Keep the exact offsets. The base class searches for a node's text, and may find an earlier copy."""
        offsets = [(node, node.start_char_idx, node.end_char_idx) for node in nodes if isinstance(node, TextNode)]
        nodes = super()._postprocess_parsed_nodes(nodes, parent_doc_map)
        for node, start, end in offsets:
            node.start_char_idx, node.end_char_idx = start, end
        return nodes

    def _count(self, text: str) -> int:
        tokenize = get_tokenizer() if self.tokenizer is None else self.tokenizer
        return len(tokenize(text))

    def _size(self, node: TextNode) -> int:
        return max(self._count(node.get_content(mode)) for mode in (MetadataMode.EMBED, MetadataMode.LLM))
