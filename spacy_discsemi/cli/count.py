import shlex
from pathlib import Path
from typing import Annotated

import typer

from ..errors import FileError, name_of
from .common import Encoding, Force, by_label, check_output, console, say


def count(
    findings: Annotated[Path, typer.Argument(help="The JSONL output of annotate.")],
    checked: Annotated[
        Path | None, typer.Option(metavar="SAMPLE", help="A random sample of those documents that a person corrected.")
    ] = None,
    by: Annotated[
        str | None, typer.Option(metavar="ROLE", help="Group this role's words, and count the groups.")
    ] = None,
    per: Annotated[str | None, typer.Option(metavar="FIELD", help="Split by this field of the documents.")] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE=WORD,WORD", help="Count only findings with such a word there. May be repeated."),
    ] = None,
    only: Annotated[str | None, typer.Option(metavar="SCHEME", help="The scheme, if the file has several.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="A .xlsx, .csv, .tsv or .html file.")] = None,
    encoding: Encoding = None,
    force: Force = False,
) -> None:
    """Count the documents that have each label, and estimate the true shares from a checked sample."""
    from ..files import replacing
    from ..formats.tables.counts import write_counts
    from ..tasks.counting import tallied
    from ..views.counts import show_counts, summary, to_html

    if output and output.suffix.lower() not in (".xlsx", ".csv", ".tsv", ".html"):
        raise FileError(output, "counts are written as .xlsx, .csv, .tsv or .html.")
    check_output(output, [findings, *filter(None, [checked])], force)
    words = by_label(where, "--where takes a role and its words, as in effect=fell,fall")
    counts = tallied(findings, checked=checked, by=by, per=per, where=words, only=only)
    if output is None:
        console().print(*show_counts(counts), sep="\n")
    else:
        with replacing(output) as scratch:
            if output.suffix.lower() == ".html":
                scratch.write_text(to_html(counts), encoding="utf-8", newline="\n")
            else:
                write_counts(counts, scratch)
    say(summary(counts))
    if not checked:
        source = shlex.join([name_of(findings), *(["--only", only] if only else [])])
        say(f"For one, run `discsemi label {source} --check 200 -o sample.jsonl`, then add --checked.")
    if by and counts.grouped and output and output.suffix.lower() == ".xlsx":
        say("To make the groups a scheme, rename them in the column label, and give the workbook to `discsemi train`.")
