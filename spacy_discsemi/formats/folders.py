"""The files that a folder stands for."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from ..errors import FileError, NoTextError
from ..files import STDIN, extension
from ..plugins import Format
from .earlier import earlier_outputs
from .registry import readable

Skipped = Callable[[Path, str], object]  # is told each file or folder that is passed over, and why


def raw_files(path: Path, text_column: str, skipped: Skipped) -> list[Path]:
    """The file itself, or the files of documents under a folder, in order."""
    if not path.is_dir():
        return [_existing(path)]
    formats, files = readable(), []
    for file in _walk(path, skipped):
        if reason := _why_not_raw(file, formats.get(extension(file)), text_column):
            skipped(file, reason)
        else:
            files.append(file)
    if not files:
        endings = ", ".join(name for name, found in formats.items() if name and found.raw)
        raise FileError(path, f"holds no file of documents that ends in {endings}.")
    outputs = earlier_outputs(files, text_column)
    for file in outputs:
        skipped(file, "is an earlier output for this folder.")
    return [file for file in files if file not in outputs]


def _why_not_raw(file: Path, found: Format | None, text_column: str) -> str | None:
    if not extension(file):
        return "has no extension. To read it as text, name it."
    if found is None:
        return f"'{extension(file)}' files are not read."
    try:
        if not found.raw or (found.sources and found.sources(file, text_column) is None):
            return "holds annotations. To read its text, name it."
    except NoTextError as error:
        return error.problem
    except FileError:
        pass  # it is meant to be read, and its fault is reported then
    return None


def annotated_files(path: Path) -> list[Path]:
    """The file itself, or the files of annotations under a folder, of which there must be one."""
    if files := annotated_if_any(path):
        return files
    endings = ", ".join(name for name, found in readable().items() if name and _may_be_annotated(found))
    exports = "A .json file counts only if Label Studio exported it."
    remedy = "Give raw documents, such as PDFs, to `discsemi annotate` or `discsemi label` first."
    raise FileError(path, f"holds no annotations: no file ends in {endings}. {exports} {remedy}")


def annotated_if_any(path: Path) -> list[Path]:
    """The file itself, or the files of annotations under a folder, in order, less those that are another's context."""
    if not path.is_dir():
        return [_existing(path)]
    formats = readable()
    visible = _walk(path, lambda file, reason: None)
    files = [file for file in visible if extension(file) in formats and _is_annotated(file, formats[extension(file)])]
    context = {
        ((file.parent / folder).resolve(), file.stem, other)
        for file in files
        for folder, other in formats[extension(file)].companions
    }
    return [file for file in files if not context or (file.parent.resolve(), file.stem, extension(file)) not in context]


def _may_be_annotated(found: Format) -> bool:
    return found.annotated is not False and bool(found.annotated or found.is_written or not found.raw)


def _is_annotated(file: Path, found: Format) -> bool:
    return found.annotated(file) if callable(found.annotated) else _may_be_annotated(found)


def _existing(path: Path) -> Path:
    if path != STDIN and not path.exists():
        raise FileError(path, "no such file or folder. Check the name.")
    return path


def _walk(folder: Path, skipped: Skipped) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        skipped(folder, f"cannot be read ({error.strerror}).")
        return
    for entry in entries:
        if reason := _why_not_entered(entry):
            skipped(entry, reason)
        elif entry.is_dir():
            yield from _walk(entry, skipped)
        else:
            yield entry


def _why_not_entered(entry: Path) -> str | None:
    if entry.name.startswith((".", "~$")):  # Office keeps such a file beside one that is open
        return "is hidden."
    with suppress(OSError):
        if entry.is_file():
            return None
        if entry.is_symlink() and entry.is_dir():
            return "is a link to a folder. To read it, name it."
        if (entry / "config.cfg").is_file() and (entry / "meta.json").is_file():
            return "is a saved pipeline."
        if entry.is_dir():
            return "holds the shards of a run." if entry.suffix == ".resume" else None
    return "is neither a file nor a folder that can be read."
