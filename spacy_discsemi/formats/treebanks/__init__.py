"""The formats of discourse corpora."""
