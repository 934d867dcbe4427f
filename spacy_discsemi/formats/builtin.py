"""The package's own formats, as a plugin."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import NoTextError
from ..plugins import Format, Source, hookimpl
from ..views import listing, page, svg
from . import tables
from .documents import docbin, json_list, jsonl, rows, whole
from .labels import brat, label_studio
from .single import write_each
from .tables import findings, rels, sheets, writing
from .tables.pair_files import RelsPairs, rels_gold, table_gold, table_pairs
from .treebanks import dis, disrpt, gum, pdtb, rs3, scidtb, tokens


def _document(reader: str) -> Format:
    read, sources = partial(whole.read, reader), partial(whole.sources, reader)
    return Format(read, raw=True, sources=sources, converted=reader != "text")


def _web_page(path: Path, text_column: str) -> Iterator[Source]:
    if page.is_page(path):
        raise NoTextError(path, "is a page of the viewer. Read the documents that it was made from.")
    return whole.sources("html", path)


def _without_extension(path: Path, text_column: str) -> Iterator[Source] | None:
    return None if pdtb.is_annotation(path) else whole.sources("text", path)


def _annotations_or_text(path: Path, nlp: Language) -> Iterator[Doc]:
    return pdtb.read(path, nlp) if pdtb.is_annotation(path) else whole.read("text", path, nlp)


def _every_sense(path: Path, nlp: Language, label_column: str, known: Collection[str]) -> Iterator[Doc] | None:
    return pdtb.read(path, nlp, every_sense=True) if pdtb.is_annotation(path) else None


@hookimpl
def discsemi_formats() -> dict[str, Format]:
    lines = Format(jsonl.read, raw=True, sources=jsonl.sources, lines=True, extras=True)
    lines = replace(lines, prepare=jsonl.to_line, assemble=jsonl.write_lines)
    table = Format(tables.read, raw=True, sources=rows.sources, pairs=table_pairs, gold=table_gold)
    table = replace(table, has_labels=findings.tables_in, prepare=writing.prepare, assemble=writing.assemble)
    words = (".", ".conllu"), (".", ".tok")
    html = replace(_document("html"), sources=_web_page, annotated=False, is_view=page.is_page)
    html = replace(html, prepare=listing.prepare, assemble=page.assemble)
    return {
        **dict.fromkeys((".txt", ".text", ".md", ".markdown"), _document("text")),
        "": Format(
            _annotations_or_text, raw=True, sources=_without_extension, annotated=pdtb.is_annotation, gold=_every_sense
        ),
        ".pdf": _document("pdf"),
        ".docx": _document("word"),
        **dict.fromkeys((".html", ".htm"), html),
        ".xhtml": _document("html"),
        ".eml": _document("mail"),
        **dict.fromkeys((".srt", ".vtt"), _document("subtitles")),
        ".jsonl": replace(lines, pairs=table_pairs, gold=table_gold),
        ".ndjson": lines,
        ".json": Format(label_studio.read, raw=True, sources=json_list.sources, annotated=label_studio.is_export),
        **dict.fromkeys(sheets.EXTENSIONS, table),
        ".spacy": Format(docbin.read, docbin.write, extras=True),
        ".rsd": Format(gum.read, companions=((".", ".conllu"), ("../../dep", ".conllu"))),
        ".rels": Format(rels.read, companions=words, pairs=RelsPairs, gold=rels_gold),
        ".conllu": Format(gum.read_conllu, companions=((".", ".tok"),), mark=disrpt.write_marks),
        ".tok": Format(tokens.read, mark=disrpt.write_marks),
        ".rs3": Format(rs3.read, rs3.write),
        ".rs4": Format(rs3.read),
        ".dis": Format(dis.read),
        ".dep": Format(scidtb.read),
        ".ann": Format(brat.read, brat.write, companions=((".", ".txt"),), settings=(brat.CONFIG,)),
        ".svg": Format(write=partial(write_each, write=svg.write), is_view=lambda path: True),
    }
