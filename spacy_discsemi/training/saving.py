"""Saving a trained pipeline over an old one, without losing what a user keeps in its folder."""

import io
import shutil
from pathlib import Path

from rich.console import Console
from spacy.language import Language
from spacy.util import load_config

from ..errors import name_of
from ..files import has_content, replacing
from ..views.report import show_report

_SAVED = {  # the names of the files that spaCy and its components write
    *("config.cfg", "meta.json", "tokenizer", "cfg", "model", "moves", "theta", "patterns", "trees"),
    *("strings.json", "vectors", "vectors.cfg", "key2row", "lookups.bin"),
}


def save(nlp: Language, output: Path) -> str:
    """Save the pipeline with its report, and return what its user should be told."""
    report = io.StringIO()
    Console(file=report, width=110, color_system=None).print(*show_report(nlp.meta["report"]), sep="\n")

    def make_room(scratch: Path) -> None:
        if output.is_dir() and has_content(output):
            _copy_users_files(output, scratch)
            output.resolve().rename(scratch.with_name(scratch.name + ".old"))

    with replacing(output, make_room) as scratch:
        nlp.to_disk(scratch)
        (scratch / "report.txt").write_text(report.getvalue(), encoding="utf-8")
    message = f"Saved in {name_of(output)}, with its report in report.txt."
    licence = nlp.meta["license"]
    return f"{message} It contains the base's weights, whose licence is {licence}." if licence else message


def _copy_users_files(old: Path, new: Path) -> None:
    parts = {"vocab", *_components(old)}
    for path in sorted(old.rglob("*")):
        relative = path.relative_to(old)
        is_folder = path.is_dir() and not path.is_symlink()
        in_part = relative.parts[0] in parts
        if (new / relative).exists() or (in_part and (is_folder or path.name in _SAVED)):
            continue
        (new / relative).parent.mkdir(parents=True, exist_ok=True)
        if is_folder:
            (new / relative).mkdir()
        else:
            shutil.copy2(path, new / relative, follow_symlinks=False)


def _components(folder: Path) -> list[str]:
    try:
        return list(load_config(folder / "config.cfg")["components"])
    except (OSError, ValueError, KeyError):  # a damaged pipeline, so nothing is known to be its own
        return []
