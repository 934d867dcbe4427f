"""The report of `train`, for the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.table import Table
from rich.text import Text

from . import printable
from .terminal import percent, table


def show_report(report: dict[str, Any]) -> Iterator[Table | Text]:
    grouping = f"grouped by document ({report['documents']} documents)"
    if not report["by_document"]:
        grouping = "by row, since there are fewer than five documents; on new documents the scores may be lower"
    yield Text(f"{report['rows']} labelled rows. Cross-validation in {report['folds']} folds, {grouping}.\n")
    overall = table("", "model", "95% interval", "majority baseline")
    for key, name in (("accuracy", "Accuracy"), ("macro_f", "Macro-F1")):
        value, low, high = (percent(report[key][part]) for part in ("value", "low", "high"))
        overall.add_row(name, value, f"{low} to {high}", percent(report["majority"][key]))
    yield overall
    if report["accuracy"]["low"] <= report["majority"]["accuracy"]:
        yield Text(
            printable(f"The model is not clearly more accurate than always saying {report['majority']['label']!r}.")
        )
    yield Text("These scores are for pairs like the labelled ones. On raw text, expect less.\n")
    labels = table("Label", "precision", "recall", "F1", "count")
    for label, own in report["labels"].items():
        labels.add_row(Text(printable(label)), *(percent(own[key]) for key in "prf"), str(own["count"]))
    yield labels
    if report["confusions"]:
        yield Text("\nCommonest confusions", "bold")
        yield from (Text(printable("{count:4}  {label}, taken for {guess}".format(**c))) for c in report["confusions"])
    if report["doubtful"]:
        yield Text("\nRows most likely to be mislabelled", "bold")
        line = "  {row}: labelled {label}, looks like {guess} ({score:.2f})"
        yield from (Text(printable(line.format(**row))) for row in report["doubtful"])
    yield Text(f"\n{_raw_text(report['raw_text'])}\n{_more_labels(report['more_labels']['macro_f'])}")
    shares = sorted(report["shares"].items(), key=lambda share: -share[1])
    yield Text(printable("Sources of features: " + ", ".join(f"{name} {share:.0%}" for name, share in shares)), "dim")


def _change(gain: dict[str, float]) -> str:
    return "{:+.1f} macro-F1 ({:+.1f} to {:+.1f})".format(*(100 * gain[key] for key in ("value", "low", "high")))


def _raw_text(raw: dict[str, Any]) -> str:
    if "macro_f" not in raw:
        return (
            f"Raw text: too little to learn from ({raw['pairs']} pairs)."
            if raw["characters"]
            else "Raw text: none was given."
        )
    gain = raw["macro_f"]
    verdict = "helped" if gain["low"] > 0 else "hurt" if gain["high"] < 0 else "made no clear difference"
    return f"Raw text {verdict}: {_change(gain)}, from a sample of {raw['pairs']:,} pairs."


def _more_labels(gain: dict[str, float]) -> str:
    verdict = (
        "are still paying off"
        if gain["low"] > 0
        else "may still pay off"
        if gain["high"] > 0.02
        else "have stopped paying off"
    )
    return f"More labels {verdict}: the second half of them brought {_change(gain)}."
