"""The package's own formats, as a plugin."""

from ..plugins import Format, hookimpl
from . import docbin, gum, jsonl, rels, text, tokens


@hookimpl
def discsemi_formats() -> dict[str, Format]:
    plain = Format(text.read, raw=True)
    return {
        **dict.fromkeys(("", ".txt", ".text", ".md", ".markdown"), plain),
        ".jsonl": Format(jsonl.read, jsonl.write, raw=True),
        ".spacy": Format(docbin.read, docbin.write),
        ".rsd": Format(gum.read),
        ".rels": Format(rels.read),
        ".conllu": Format(gum.read_conllu),
        ".tok": Format(tokens.read),
    }
