"""A finder's findings and its scores from raw text, for the terminal."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from rich.table import Table
from rich.text import Text

from ..doc.annotations import Relation, Unit
from . import printable
from .figures import percent, table

LONGEST = 100  # characters of an argument in an example of an error


def show_findings(findings: Sequence[Relation], width: int) -> Iterator[Text]:
    """Each finding's score and label, and under them each argument with its role."""
    for r in findings:
        label, page = printable(f"{r.scheme}: {r.label}"), f"  page {r.page}" if r.page else ""
        yield Text.assemble((f"\n{r.score:.2f} ", "dim"), (label, "cyan"), (page, "dim"))
        plain = (
            dict.fromkeys(("arg1", "arg2"), "dependent") | {r.head: "head"}
            if r.head
            else {"arg1": "arg1", "arg2": "arg2"}
        )
        names = {side: role for role, side in r.role_sides.items()} or plain
        sides: dict[Any, Unit] = {"arg1": r.arg1} if r.arg1 == r.arg2 else {"arg1": r.arg1, "arg2": r.arg2}
        margin = max(map(len, names.values())) + 7
        for side, unit in sides.items():
            lines = textwrap.wrap(printable(" ".join(unit.text.split())), max(min(width, 130) - margin, 24))
            for number, line in enumerate(lines):
                name = "" if number else f"     {names[side]}"
                yield Text.assemble((printable(name.ljust(margin)), "dim"), line)


def show_outcomes(scores: dict[str, Any]) -> Iterator[Table | Text]:
    """Precision, recall and F1 from raw text, overall and by label, with examples of the errors."""
    overall = table("Found in raw text", "model", "95% interval")
    for key, name in (("p", "Precision"), ("r", "Recall"), ("f", "F1")):
        value, low, high = (percent(scores[key][part]) for part in ("value", "low", "high"))
        overall.add_row(name, value, f"{low} to {high}")
    yield overall
    yield Text(
        f"{scores['found']:,} findings for {scores['relations']:,} relations, of which no candidate covers "
        f"{percent(scores['uncovered'])}%.\nA finding is right if its label is, and half of each argument.\n"
    )
    yield by_label("Found, by label", scores["labels"])
    for key, title in (("misses", "Some misses"), ("false", "The surest false findings")):
        if scores[key]:
            yield Text(f"\n{title}", "bold")
        for example in scores[key]:
            score = f" ({example['score']:.2f})" if "score" in example else ""
            start, end = example["spans1"][0][0], example["spans2"][-1][1]
            yield Text(printable(f"  {example['label']}{score}: {example['document']}, characters {start} to {end}"))
            quoted = (example[side] for side in ("arg1", "arg2") if example.get(side))
            yield from (Text(printable(f"      {_shortened(text)}"), "dim") for text in quoted)
    yield Text()


def by_label(title: str, labels: dict[str, dict[str, float]]) -> Table:
    figures = table(title, "precision", "recall", "F1", "count")
    for label, scores in labels.items():
        figures.add_row(Text(printable(label)), *(percent(scores[key]) for key in "prf"), str(scores["count"]))
    return figures


def _shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= LONGEST else f"{text[: LONGEST - 33]} … {text[-30:]}"
