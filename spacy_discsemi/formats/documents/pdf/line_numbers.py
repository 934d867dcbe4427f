"""The numbers beside the lines of a bill, a pleading or a manuscript."""

from collections.abc import Iterator
from itertools import pairwise

from .page import LINE_NUMBERS, Page, Run, joined, rows, text_of


def drop_line_numbers(pages: list[Page]) -> None:
    """Sentences run on past them, as they do not past the numbers of clauses or rows. One page shows that for all."""
    found = [(page, series) for page in pages for series in _series(page)]
    places = {round(series[-1].centre) for page, series in found if _counts_lines(series, page)}
    for page, series in found:
        if any(round(series[-1].centre) + shift in places for shift in range(-8, 9)):
            page.drop(LINE_NUMBERS, [[run] for run in series])


def _series(page: Page) -> Iterator[list[Run]]:
    """Numbers that count up evenly, in a strip of the page that has nothing else."""
    runs = [run for run in page.runs if not run.turns]
    strips: list[list[Run]] = []
    for run in sorted((run for run in runs if run.text.isdecimal() and not run.text[5:]), key=lambda run: run.left):
        if not strips or run.left > strips[-1][0].right + 0.3 * run.size:
            strips.append([])
        strips[-1].append(run)
    for strip in strips[:2] + strips[2:][-2:]:
        strip.sort(key=lambda run: run.baseline)
        steps = {int(below.text) - int(run.text) for run, below in pairwise(strip) if int(below.text) != 1}
        if len(steps) < 2 and steps <= {1, 2, 3, 4, 5, 10} and _stands_clear(strip, runs):
            yield strip


def _stands_clear(strip: list[Run], runs: list[Run]) -> bool:
    """A column of a table has a header above it, and a page's number has no text beside it."""
    left, right = min(run.left for run in strip), max(run.right for run in strip)
    top, bottom = strip[0].baseline - 2.2 * strip[0].size, strip[-1].baseline + 0.5 * strip[0].size
    own = set(map(id, strip))
    others = [run for run in runs if top < run.baseline < bottom and id(run) not in own]
    return (len(strip) > 1 or bool(others)) and not any(run.left < right and left < run.right for run in others)


def _counts_lines(series: list[Run], page: Page) -> bool:
    """Whether a good part of the numbered lines go on from a full line, or many numbers have no line at all."""
    own, numbered, texts = set(map(id, series)), [], []
    for line in rows(run for run in page.runs if not run.turns):
        if words := [run for run in line if id(run) not in own]:
            texts.append(joined(words, text_of(words)))
            numbered.append(len(words) < len(line))
    if len(series) >= 20 and series[0].text == "1" and sum(numbered) < 0.8 * len(series) and texts:
        return True
    if len(series) == 1 and not (series[0].text == "5" and any(numbered[4:7])):
        return False
    margin = max((text.right for text in texts), default=0.0)
    run_on = [_runs_on(*pair, margin) for pair, has in zip(pairwise(texts), numbered[1:], strict=True) if has]
    return 3 * sum(run_on) >= len(run_on) > 0 and any(stop in text_of(texts) for stop in ".;。")


def _runs_on(above: Run, line: Run, margin: float) -> bool:
    is_full = above.width > 15 * above.size and margin - above.right < 0.3 * above.width
    is_open = above.text[-1].isalpha() or above.text[-1] in ",-"
    return is_full and is_open and line.text[0].isalpha() and (not line.text[0].isupper() or above.text.isupper())
