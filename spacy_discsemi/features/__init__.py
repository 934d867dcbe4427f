"""A pair as named sparse features, a module a block."""

from .view import Block, Features, Place, View

__all__ = ["Block", "Features", "Place", "View"]
