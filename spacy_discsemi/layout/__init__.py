"""What a text's layout says before any model reads it: blocks, sentences, and what is not prose."""

from .block import KINDS, TextBlock
from .outline import Outline, outline, ruled_outline
from .reader import language_of, read_blocks

__all__ = ["KINDS", "Outline", "TextBlock", "language_of", "outline", "read_blocks", "ruled_outline"]
