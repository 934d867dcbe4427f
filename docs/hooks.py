"""MkDocs hooks: the commands' help as a page, and the repository's own pages inside the site."""

import os
import re
from pathlib import Path

import typer
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from spacy_discsemi.cli import app

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
# Files that live outside docs/, by their place in the site.
INCLUDED = {
    "changelog.md": ROOT / "CHANGELOG.md",
    "contributing.md": ROOT / "CONTRIBUTING.md",
    "reference/models.md": ROOT / "spacy_discsemi/models/README.md",
    "reference/LICENSE-minilm.txt": ROOT / "spacy_discsemi/models/LICENSE-minilm.txt",
}
COMMANDS = "<!-- commands -->"
LINK = re.compile(r"(?<=\]\()(?!\w+:)[^)#\s]+")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for uri, source in INCLUDED.items():
        files.append(File.generated(config, uri, abs_src_path=str(source)))
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    linked = LINK.sub(lambda match: site_link(match[0], page.file.src_uri), markdown)
    return linked.replace(COMMANDS, commands()) if COMMANDS in linked else linked


def site_link(target: str, uri: str) -> str:
    """A link that holds between the repository's files, as one that holds between the site's pages."""
    places = {source: DOCS / place for place, source in INCLUDED.items()}
    file = (INCLUDED.get(uri, DOCS / uri).parent / target).resolve()
    if not file.exists():
        return target  # MkDocs reports it
    return Path(os.path.relpath(places.get(file, file), (DOCS / uri).parent)).as_posix()


def commands() -> str:
    """A section for each command, with what its `--help` prints."""
    sections = []
    for name, command in typer.main.get_command(app).commands.items():
        context = typer.Context(command, info_name=name)
        usage = " ".join(["discsemi", name, *command.collect_usage_pieces(context)])
        sections += [f"## {name}", command.help, f"```text\n{usage}\n```"]
        records = [record for parameter in command.params if (record := parameter.get_help_record(context))]
        if records:
            rows = [f"| `{names}` | {escaped(meaning)} |" for names, meaning in records]
            sections.append("\n".join(["| Parameter | Meaning |", "| --- | --- |", *rows]))
    return "\n\n".join(sections)


def escaped(text: str) -> str:
    return re.sub(r"([|\[\]*_])", r"\\\1", text).replace("<", "&lt;")
