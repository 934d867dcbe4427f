"""What a text's layout says before any model reads it: blocks, sentences, and what is not prose."""

from .blocks import KINDS, Block, read_blocks
from .outline import Outline, outline

__all__ = ["KINDS", "Block", "Outline", "outline", "read_blocks"]
