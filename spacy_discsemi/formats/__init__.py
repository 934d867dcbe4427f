"""Files to Docs and back, a module a format. The extension of a file picks the format."""

import logging
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy.lang.lex_attrs import LEX_ATTRS
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import FileError
from ..files import has_content, read_text, replacing
from ..store import check_not_lost
from .folders import annotated_files, annotated_if_any, raw_files
from .inputs import Inputs
from .losses import left_out, skip, tallying
from .registry import input_format, output_format, reader_of

__all__ = ["files_in", "read", "read_gold", "read_texts", "reader_of", "write"]

logger = logging.getLogger("spacy_discsemi")


def read(path: str | Path, nlp: Language, *, raw: bool = False, text_column: str = "text") -> Iterator[Doc]:
    """The documents of a file, or of the files under a folder, with their annotations, in `nlp`'s tokens.

    A folder stands for its files of annotations. If it has none, or with `raw`, it stands for those of raw text.
    """
    annotated = [] if raw else annotated_if_any(Path(path))
    for file in annotated or files_in(Path(path), raw=True, text_column=text_column):
        yield from Inputs([file], text_column).docs(nlp)


def read_gold(path: Path, nlp: Language, label_column: str = "label", known: Collection[str] = ()) -> Iterator[Doc]:
    """The annotated documents of a file or folder, as they are scored. `known` are the labels of the model."""
    for file in files_in(path, raw=False):
        gold = input_format(file).gold
        docs = gold(file, nlp, label_column.strip().lower(), known) if gold else None
        yield from read(file, nlp) if docs is None else docs


def read_texts(path: Path) -> Iterator[tuple[object, str]]:
    """The id and text of each document of any length in a file or folder of raw text.

    A folder's bad documents are logged and passed over.
    """
    report = partial(logger.warning, "Skipped %s") if path.is_dir() else skip
    for _, record in Inputs(files_in(path, raw=True)).records(report):
        yield record["id"], record["text"]


def files_in(path: Path, *, raw: bool, text_column: str = "text") -> list[Path]:
    """The file itself, or a folder's files of raw text or of annotations, in order."""
    if not raw:
        return annotated_files(path)
    return raw_files(path, text_column, lambda file, reason: logger.warning("Skipped %s: %s", file, reason))


def write(docs: Iterable[Doc], path: str | Path) -> Counter[str]:
    """Write the documents to a file, whole or not at all, and count what was left out.

    In a format that holds one document a file, several documents make `path` a folder.
    """
    target = Path(path)
    found = output_format(target)
    if found.prepare:
        return assemble(map(found.prepare, _checked(docs)), target)
    assert found.write
    return _write_whole(partial(found.write, _checked(docs)), target)


def prepare(doc: Doc, ending: str) -> object:
    """What the writer of such files needs of a Doc, as plain data for `assemble`. For most it is the Doc itself."""
    found = output_format(Path("output").with_suffix(ending))
    return found.prepare(doc) if found.prepare else doc.to_bytes(exclude=["tensor"])


def assemble(parts: Iterable[Any], path: Path) -> Counter[str]:
    """As `write`, from prepared documents. Each Doc has a vocabulary of its own, which is freed with it."""
    if writer := output_format(path).assemble:
        return _write_whole(partial(writer, parts), path)
    return write((Doc(Vocab(lex_attr_getters=LEX_ATTRS)).from_bytes(data) for data in parts), path)


def _write_whole(writer: Callable[[Path], None], path: Path) -> Counter[str]:
    with tallying() as losses, replacing(path, lambda scratch: _make_room(scratch, path)) as scratch:
        writer(scratch)
    return losses


def _checked(docs: Iterable[Doc]) -> Iterator[Doc]:
    for doc in docs:
        check_not_lost(doc)
        yield doc


def _make_room(scratch: Path, path: Path) -> None:
    """Put in place what a writer left beside its file. Nothing but the named file is ever replaced."""
    if path.is_dir() and has_content(path):
        raise FileError(
            path, "is a folder with files in it, which is never replaced. Remove it or choose another name."
        )
    others = {file: path.with_name(file.name) for file in scratch.parent.iterdir() if file != scratch}
    for file, target in others.items():
        if target.exists() and read_text(target) != read_text(file):
            if file.name not in output_format(path).settings:
                raise FileError(target, f"would go with {path.name}, but holds another text. Choose another name.")
            left_out(f"changes to the {file.name} that was there")
    for file, target in others.items():
        if not target.exists():
            file.replace(target)
