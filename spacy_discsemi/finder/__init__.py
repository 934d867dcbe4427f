"""The finder as one network: each word may anchor a finding, takes a label, and points at the edges of its roles."""

from .finder import NetworkFinder
from .learning import Schedule

__all__ = ["NetworkFinder", "Schedule"]
