"""The package's own formats, as a plugin."""

from functools import partial

from ..plugins import Format, hookimpl
from ..views import page, svg
from .documents import brat, docbin, jsonl, label_studio, text
from .single import write_each
from .tables import rels
from .treebanks import dis, gum, pdtb, rs3, scidtb, tokens


@hookimpl
def discsemi_formats() -> dict[str, Format]:
    plain = Format(text.read, raw=True)
    return {
        **dict.fromkeys((".txt", ".text", ".md", ".markdown"), plain),
        "": Format(pdtb.read_or_text, raw=True),
        ".jsonl": Format(jsonl.read, jsonl.write, raw=True),
        ".json": Format(label_studio.read),
        ".spacy": Format(docbin.read, docbin.write),
        ".rsd": Format(gum.read),
        ".rels": Format(rels.read),
        ".conllu": Format(gum.read_conllu),
        ".tok": Format(tokens.read),
        ".rs3": Format(rs3.read, rs3.write),
        ".rs4": Format(rs3.read),
        ".dis": Format(dis.read),
        ".dep": Format(scidtb.read),
        ".ann": Format(brat.read, brat.write),
        **dict.fromkeys((".html", ".htm"), Format(write=page.write)),
        ".svg": Format(write=partial(write_each, write=svg.write)),
    }
