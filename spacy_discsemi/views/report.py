"""The report of `train`, for the terminal."""

from collections.abc import Iterator
from typing import Any

from rich.table import Table
from rich.text import Text

from . import printable
from .figures import percent, table
from .findings import by_label, show_outcomes


def show_report(report: dict[str, Any]) -> Iterator[Table | Text]:
    if not report["rows"]:
        yield Text(
            "This model is unmeasured: it has seed words but no examples, and its scores are rough guesses.\n"
            "Label a sheet from `discsemi sample -m`, or annotate a few passages, and train again."
        )
        return
    if report["folds"] < (1 if "start" in report else 2):
        yield Text(
            "This model is unmeasured: its examples are too few to hold any out. Add more, from other sentences."
        )
        if report.get("start", {}).get("kept"):
            yield Text(printable(f"Until then the model is {report['start']['name']!r} unchanged."))
        return
    grouping = f"grouped by document ({report['documents']} documents)"
    if not report["by_document"]:
        grouping = "by row or paragraph, since there are fewer than five documents; new documents may score lower"
    if "start" in report:
        yield from _show_network(report, grouping)
        return
    yield Text(f"{report['rows']} labelled rows. Cross-validation in {report['folds']} folds, {grouping}.\n")
    findings = report.get("findings")
    if findings:
        yield from show_outcomes(findings)
    else:
        yield Text(
            "Recall in raw text is unknown, and so is precision, until a few passages are annotated whole.\n", "bold"
        )
    if len(report["labels"]) > 1:
        yield from _show_labelling(report)
    yield Text(f"Findings need a score of {report['threshold']:.2f} or more.")
    yield Text(_raw_text(report["raw_text"]))
    if findings:
        yield Text(_more_labels(findings["more_labels"], "F1"))
    elif len(report["labels"]) > 1:
        yield Text(_more_labels(report["more_labels"]["macro_f"], "macro-F1"))
    if shares := sorted(report["shares"].items(), key=lambda share: -share[1]):
        yield Text(
            printable("Evidence for labels: " + ", ".join(f"{name} {share:.0%}" for name, share in shares)), "dim"
        )


def _show_network(report: dict[str, Any], grouping: str) -> Iterator[Table | Text]:
    held, start = report["held_out"], report["start"]
    yield Text(f"{report['rows']:,} labelled findings. {held['findings']:,} were held out for the scores, {grouping}.")
    if held["in_rows"]:
        yield Text(
            "Rows are scored in their contexts, where a finding without a row counts as false. "
            "Precision in other text is unknown until a few passages are annotated whole.",
            "bold",
        )
    if held["by_model"]:
        yield Text(f"A model labelled {held['by_model']:,} of them, so the scores measure agreement with it.", "bold")
    yield Text()
    yield from show_outcomes(report["findings"])
    if "kept" in start:
        yield from _show_adapting(start)
    if not start.get("kept"):
        yield Text(printable(f"The model started from {start['name']!r}, and in the end learned from all examples."))
    yield Text(f"Findings need a score of {report['threshold']:.2f} or more.")


def _show_adapting(start: dict[str, Any]) -> Iterator[Table | Text]:
    figures = table("On the held-out examples", "F1", "F1, complete")
    for name, key in ((f"{start['name']} as it was", "before"), ("Adapted", "after")):
        figures.add_row(Text(printable(name)), percent(start[key]["heads"]), percent(start[key]["complete"]))
    yield figures
    if start["kept"]:
        lacking = ", without your new labels or roles" * start["extended"]
        kept = (
            f"Adapting did not clearly help, so the model is {start['name']!r} unchanged{lacking}. More examples may."
        )
        yield Text(printable(kept), "bold")


def _show_labelling(report: dict[str, Any]) -> Iterator[Table | Text]:
    overall = table("Label of given pairs", "model", "95% interval", "majority baseline")
    for key, name in (("accuracy", "Accuracy"), ("macro_f", "Macro-F1")):
        value, low, high = (percent(report[key][part]) for part in ("value", "low", "high"))
        overall.add_row(name, value, f"{low} to {high}", percent(report["majority"][key]))
    yield overall
    if report["accuracy"]["low"] <= report["majority"]["accuracy"]:
        yield Text(
            printable(f"The model is not clearly more accurate than always saying {report['majority']['label']!r}.")
        )
    yield Text()
    yield by_label("Label", report["labels"])
    if report["confusions"]:
        yield Text("\nCommonest confusions", "bold")
        yield from (Text(printable("{count:4}  {label}, taken for {guess}".format(**c))) for c in report["confusions"])
    if report["doubtful"]:
        yield Text("\nRows most likely to be mislabelled", "bold")
        line = "  {row}: labelled {label}, looks like {guess} ({score:.2f})"
        yield from (Text(printable(line.format(**row))) for row in report["doubtful"])
    yield Text()


def _change(gain: dict[str, float], measure: str) -> str:
    value, low, high = (100 * gain[key] for key in ("value", "low", "high"))
    return f"{value:+.1f} {measure} ({low:+.1f} to {high:+.1f})"


def _raw_text(raw: dict[str, Any]) -> str:
    if not raw["characters"]:
        return "Raw text: none was given."
    if "taught" in raw:
        return (
            f"Raw text: the teacher found about {raw['taught']:,} relations in it. The scores above are without them."
        )
    if "macro_f" in raw:
        gain = raw["macro_f"]
        verdict = "helped" if gain["low"] > 0 else "hurt" if gain["high"] < 0 else "made no clear difference"
        return f"Raw text {verdict}: {_change(gain, 'macro-F1')}, from a sample of {raw['pairs']:,} pairs."
    if raw["located"]:
        return f"Raw text: {raw['located']:,} rows were found in it, and read in their context."
    return "Raw text: it adds little without a teacher. Try --teacher en_trf."


def _more_labels(gain: dict[str, float], measure: str) -> str:
    if gain["low"] == gain["high"]:
        return "More labels: these examples cannot tell whether more would pay off."
    verdict = (
        "are still paying off"
        if gain["low"] > 0
        else "may still pay off"
        if gain["high"] > 0.02
        else "have stopped paying off"
    )
    return f"More labels {verdict}: the second half of them brought {_change(gain, measure)}."
