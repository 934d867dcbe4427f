"""Cutting a document into chunks for retrieval, where its links are weakest."""

from .chunker import Chunk, chunks

__all__ = ["Chunk", "chunks"]
