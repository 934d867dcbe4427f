"""`count`: from findings to the share of documents that have each label."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...analysis.counts import Counts, Document, Part, Tally, ranked
from ...analysis.mentions import Mention
from ...analysis.records import Records
from ...analysis.rows import Cell
from .grouping import grouped
from .reading import Findings
from .sample import Documents, Sample


def count(
    findings: Documents,
    *,
    checked: Documents | None = None,
    by: str | None = None,
    per: str | None = None,
    where: Mapping[str, Sequence[str]] | None = None,
    only: str | None = None,
) -> Records:
    """A row for each label, the commonest first: `label`, `found`, `share`, `low`, `high` and `examples`.

    `findings` is a model's output for every document, as a file, Docs, or dicts laid out as in JSONL. `checked` is a
    random sample of them with a person's findings, joined by id. Without it, `share`, `low` and `high` are None.

    `by` names a role whose words are grouped and counted in place of the labels, and `per` a field of the documents
    to split by. `where` keeps the findings that have, in each role that it names, one of the words. `only` names the
    scheme, if there are several.
    """
    counts = tallied(findings, checked=checked, by=by, per=per, where=where, only=only)
    rows = Records(counts.rows())
    rows.columns = counts.columns
    return rows


def tallied(
    findings: Documents,
    *,
    checked: Documents | None,
    by: str | None,
    per: str | None,
    where: Mapping[str, Sequence[str]] | None,
    only: str | None,
) -> Counts:
    sample = None if checked is None else Sample(checked, only)
    source = Findings(findings, sample, by=by, per=per, where=where or {}, only=only)
    documents: Iterable[Document] = source
    rows: list[Mention] = []
    if by:
        documents, rows = grouped(source, by)
    tallies: dict[Cell, Tally] = defaultdict(Tally)
    spellings: dict[str, str] = {}
    for document in documents:
        tallies[document.part].add(document.mentions, document.checked)
        for mention in (*document.mentions, *(document.checked or ())):
            spellings.setdefault(mention.label.lower(), mention.label)
    if sample:
        sample.check_fairness(list(tallies.values()))
    parts = [
        Part(value, tally.documents, len(tally.checked), ranked(tally.counts(spellings, by)))
        for value, tally in sorted(tallies.items(), key=lambda item: _order(item[0]))
    ]
    return Counts(parts, by, per, source.condition, rows)


def _order(value: Cell) -> tuple[bool, float, str]:
    """Numbers by their size, then words, and last the documents without a value."""
    try:
        return False, float(str(value)), ""
    except ValueError:
        return value is None, float("inf"), str(value).lower()
