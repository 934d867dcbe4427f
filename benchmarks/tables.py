"""Markdown tables, as the docs show them."""

from statistics import mean, pstdev


def percent(value):
    return "–" if value is None else f"{100 * value:.1f}"


def spread(values):
    return f"{percent(mean(values))} ± {percent(pstdev(values))}"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)


def both(results):
    """Accuracy and macro-F1 over samples."""
    return " / ".join(
        spread(values) if len(values) > 1 else percent(values[0]) for values in zip(*results, strict=True)
    )
