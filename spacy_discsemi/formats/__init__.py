"""Files to Docs and back, a module a format. The extension of a file picks the format."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .. import limits
from ..doc.annotations import doc_id
from ..errors import FileError
from ..files import STDIN, extension, read_text, replacing
from ..pipeline.loading import bound_words
from ..plugins import Format, supplied
from .documents import brat, jsonl, label_studio
from .losses import left_out, tallying
from .treebanks import pdtb

_UNTOKENISED = (".txt", ".text", ".md", ".markdown")
_BINARY = {".pdf": "a PDF"} | dict.fromkeys(".doc .docx .epub .jpg .odt .png .xls .zip".split(), "a binary file")
_COMPANIONS = {  # the folder and extension of the files that give a file its context
    ".rels": ((".", ".conllu"), (".", ".tok")),
    ".conllu": ((".", ".tok"),),
    ".rsd": ((".", ".conllu"), ("../../dep", ".conllu")),
}
_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{ *"[^"]*" *:')


def read(path: str | Path, nlp: Language, *, raw: bool = False) -> Iterator[Doc]:
    """The documents of a file, or of the files under a folder, with their annotations, in `nlp`'s tokens.

    With `raw`, a folder is searched for formats that hold raw text; otherwise for those that hold annotations.
    """
    for file in files_in(Path(path), raw=raw):
        yield from reader_of(file)(file, nlp)


def read_texts(path: Path) -> Iterator[tuple[Any, str]]:
    """The id and text of each document of any length in a file or folder of raw text."""
    for file in files_in(path, raw=True):
        if reader_of(file) is jsonl.read:
            yield from jsonl.read_texts(file)
            continue
        nlp = bound_words(Language(max_length=limits.FILE))
        if extension(file) in _UNTOKENISED:  # no annotation needs tokens, so the text is left as one
            nlp.tokenizer = lambda text: Doc(Vocab(), [text] if text else [], [False] if text else [])
        yield from ((doc_id(doc), doc.text) for doc in read(file, nlp))


def write(docs: Iterable[Doc], path: str | Path) -> Counter[str]:
    """Write the documents to a file, whole or not at all, and count what was left out.

    In a format that holds one document a file, several documents make `path` a folder.
    """
    path = Path(path)
    writer = writer_of(path)
    with tallying() as losses, replacing(path) as scratch:
        writer(docs, scratch)
        if scratch != path:
            _make_room(scratch, path)
    return losses


def _make_room(scratch: Path, path: Path) -> None:
    """Put in place what a writer left beside its file. Nothing but the named file is ever replaced."""
    if path.is_dir() and any(path.iterdir()):
        raise FileError(
            path, "is a folder with files in it, which is never replaced. Remove it or choose another name."
        )
    others = {file: path.with_name(file.name) for file in scratch.parent.iterdir() if file != scratch}
    for file, target in others.items():
        if target.exists() and read_text(target) != read_text(file):
            if file.name != brat.CONFIG:
                raise FileError(target, f"would go with {path.name}, but holds another text. Choose another name.")
            left_out(f"changes to the {brat.CONFIG} that was there")
    for file, target in others.items():
        if not target.exists():
            file.replace(target)
    if path.exists() and scratch.is_dir() != path.is_dir():
        path.rmdir() if path.is_dir() else path.unlink()


def files_in(path: Path, *, raw: bool) -> list[Path]:
    """The file itself, or a folder's readable files in order. Hidden files and another file's context are left out."""
    if not path.is_dir():
        if str(path) != "-" and not path.exists():
            raise FileError(path, "no such file or folder. Check the name.")
        return [path]
    formats: dict[str, Format] = supplied("discsemi_formats")
    wanted = [name for name, f in formats.items() if name and f.read and (f.raw if raw else f.write or not f.raw)]
    files = [
        file
        for file in _visible(path)
        if extension(file) in wanted or (not raw and not extension(file) and pdtb.is_annotation(file))
    ]
    if formats[".json"].read is label_studio.read:  # JSON may be anything
        files = [file for file in files if extension(file) != ".json" or label_studio.is_export(file)]
    if not files:
        exports = " A .json file counts only if Label Studio exported it." * (".json" in wanted)
        raise FileError(path, f"holds no file that ends in {', '.join(wanted)}.{exports}")
    context = {
        ((file.parent / folder).resolve(), file.stem, other)
        for file in files
        for folder, other in _COMPANIONS.get(extension(file), ())
    }
    return [file for file in files if not context or (file.parent.resolve(), file.stem, extension(file)) not in context]


def binaries_in(path: Path) -> list[Path]:
    """The PDFs and the like under a folder, which `files_in` passes over."""
    return [file for file in _visible(path) if extension(file) in _BINARY] if path.is_dir() else []


def _visible(folder: Path) -> Iterator[Path]:
    files = filter(Path.is_file, sorted(folder.rglob("*")))
    return (file for file in files if not any(part[0] == "." for part in file.relative_to(folder).parts))


def reader_of(path: Path) -> Callable[[Path, Language], Iterator[Doc]]:
    """Standard input is text, unless it opens as a JSON object does."""
    stream: Any = sys.stdin.buffer if path == STDIN else None
    return _function(Path("in.jsonl") if stream and _OBJECT.match(stream.peek(100)) else path, "read")


def writer_of(path: Path) -> Callable[[Iterable[Doc], Path], None]:
    return _function(path, "write")


def _function(path: Path, action: str) -> Callable:
    formats = {name: getattr(f, action) for name, f in supplied("discsemi_formats").items() if getattr(f, action)}
    if extension(path) not in formats or (action == "write" and path.suffix.lower() == ".gz"):
        known = ", ".join(filter(None, formats))
        binary = action == "read" and _BINARY.get(extension(path))
        problem = f"is {binary}, not a text file" if binary else f"cannot {action} '{path.suffix}' files"
        raise FileError(path, f"{problem}. Use a file that ends in one of {known}.")
    return formats[extension(path)]
