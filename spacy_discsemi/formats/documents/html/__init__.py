"""A web page's main text as Markdown. Nothing is fetched, and no script is run."""

import re
from pathlib import Path

from bs4.dammit import EncodingDetector

from .... import limits
from ....errors import FileError
from ..charsets import labelled_text
from ..markdown import Content
from .main_text import main_text
from .page import Page


def read(data: bytes, path: Path) -> Content:
    page = _page(data, None, path)
    blocks, around = main_text(page.found)
    return Content(blocks, left_out=page.left_out + around)


def read_whole(data: bytes, path: Path, charset: str | None = None) -> Content:
    """HTML that has no site around it: a message, or a part of a Word file."""
    page = _page(data, charset, path)
    return Content([block.element for block in page.found], left_out=page.left_out)


def check_size(path: Path, size: int) -> None:
    if size > limits.MARKUP:
        raise FileError(path, f"has more than {limits.MARKUP >> 20} MiB of markup. Split it.")


def _page(data: bytes, charset: str | None, path: Path) -> Page:
    from lxml import etree

    check_size(path, len(data))
    markup = labelled_text(data, charset or EncodingDetector.find_declared_encoding(data[:4096], is_html=True), path)
    # Where browsers go on, the parser stops reading at the closing tags, and ends an <s> at the first paragraph in it.
    markup = re.sub(r"</(?:body|html)\s{0,9}>", "", markup, flags=re.IGNORECASE)
    markup = re.sub(r"(</?)(?:s|strike)(?=[\s>])", r"\1del", markup, flags=re.IGNORECASE)
    markup = re.sub(r"(</?)(?:m|mml|math):(?=m|semantics|annotation)", r"\1", markup)  # MathML with a prefix
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    root = etree.fromstring(markup.encode(errors="replace") or b" ", parser)
    if errors := parser.error_log.filter_from_fatals():
        raise FileError(path, "the HTML is nested too deeply or damaged. Save it again from a browser.", errors[0].line)
    try:
        return Page(etree.Element("html") if root is None else root)
    except RecursionError:
        raise FileError(path, "a formula or a style sheet is nested too deeply. Remove it.") from None
