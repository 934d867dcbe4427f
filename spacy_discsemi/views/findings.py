"""A finder's findings and its scores from raw text, for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.table import Table
from rich.text import Text

from ..doc.annotations import Relation
from ..doc.context import lead_ins, shown
from ..doc.findings import Finding, as_finding
from . import printable
from .figures import percent, table

LONGEST = 100  # characters of an argument in an example of an error


def with_extents(relation: Relation) -> Finding:
    """The relation as a finding whose roles are its arguments whole."""
    finding, whole = as_finding(relation), {relation.arg1: relation.extent1, relation.arg2: relation.extent2}
    return replace(finding, roles={name: whole[unit] for name, unit in finding.roles.items()})


def show_findings(findings: Sequence[Finding], width: int) -> Iterator[Text]:
    """Each finding's score, label and place, and under them its roles in text order, after any lead-in."""
    for f in findings:
        notes = [f.section, f.page and f"page {f.page}", f.source == "person" and "by a person"]
        label, place = f"{f.scheme}: {f.label}", "".join(f"  {note}" for note in notes if note)
        yield Text.assemble((f"\n{f.score:.2f} ", "dim"), (printable(label), "cyan"), (printable(place), "dim"))
        parts = [(name, unit.offsets) for name, unit in sorted(f.roles.items(), key=lambda role: role[1].offsets)]
        if leading := lead_ins(f.doc, [f.roles[f.head]]):
            parts.insert(0, ("under", tuple(leading)))
        margin = max(len(name) for name, _ in parts) + 7
        for name, offsets in parts:
            lines = textwrap.wrap(printable(shown(f.doc, offsets)), max(min(width, 130) - margin, 24))
            for number, line in enumerate(lines):
                yield Text.assemble((printable(("" if number else f"     {name}").ljust(margin)), "dim"), line)


def show_outcomes(scores: dict[str, Any]) -> Iterator[Table | Text]:
    """Precision, recall and F1 from raw text, overall and by label, with examples of the errors."""
    overall = table("Found in raw text", "model", "95% interval")
    for key, name in (("p", "Precision"), ("r", "Recall"), ("f", "F1")):
        value, low, high = (percent(scores[key][part]) for part in ("value", "low", "high"))
        overall.add_row(name, value, f"{low} to {high}")
    yield overall
    by_head = scores.get("matched_by") == "head"
    gold = _counted(scores["relations"], "gold one" if by_head else "relation")
    counts = f"{_counted(scores['found'], 'finding')} for {gold}"
    if scores["uncovered"] is not None:
        counts += f", of which no candidate covers {percent(scores['uncovered'])}%"
    yield Text(
        f"{counts}.\nA finding is right if its label is, and half of {'its head' if by_head else 'each argument'}.\n"
    )
    yield by_label("Found, by label", scores["labels"])
    if "complete" in scores:
        yield from _show_roles(scores)
    for key, title in (("misses", "Some misses"), ("false", "The surest false findings")):
        if scores[key]:
            yield Text(f"\n{title}", "bold")
        for example in scores[key]:
            score = f" ({example['score']:.2f})" if "score" in example else ""
            start, end = example["spans1"][0][0], example["spans2"][-1][1]
            yield Text(printable(f"  {example['label']}{score}: {example['document']}, characters {start} to {end}"))
            for role, text in example.get("roles", {}).items():
                yield Text(printable(f"      {role}: {_shortened(text)}"), "dim")
    yield Text()


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def _show_roles(scores: dict[str, Any]) -> Iterator[Table | Text]:
    complete = scores["complete"]
    overall = {key: complete[key]["value"] for key in "prf"} | {"count": scores["relations"]}
    yield Text()
    yield by_label("Complete, with every role", complete["labels"] | {"All labels": overall})
    yield Text()
    yield by_label("Role, with label and head", scores["roles"])


def by_label(title: str, labels: dict[str, dict[str, float]]) -> Table:
    figures = table(title, "precision", "recall", "F1", "count")
    for label, scores in labels.items():
        figures.add_row(Text(printable(label)), *(percent(scores[key]) for key in "prf"), str(scores["count"]))
    return figures


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 33]} … {text[-30:]}"
