"""The checked sample, and all that would make it an unfair one."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc

from ... import formats
from ...analysis.counts import Tally
from ...analysis.mentions import Mention
from ...doc import annotations as ann
from ...doc.examples import is_annotated, marked
from ...errors import AnnotationError, FileError, name_of
from ...formats.documents import jsonl
from ...formats.json_text import Record
from ...formats.mentions import MentionReader
from ...formats.samples import BY_LOT, BY_PAGE, chosen_by, distinct, is_trained_on, is_unlikely, named, passed_over
from ...plugins import Source

Documents = str | Path | Iterable[Doc | Record]

DRAW = "Draw a sample with `discsemi label FINDINGS --check 200 -o SAMPLE`."
SKEWED = 1e-6  # a sample is no random one if what the model found in it has less than this chance
ALL_WRONG = 10  # documents; if so many have only labels that the sample never uses, it is in another scheme


def as_records(documents: Iterable[Doc | Record]) -> Iterator[Record]:
    """One without an id is numbered by its position."""
    for number, document in enumerate([documents] if isinstance(documents, Doc | dict) else documents):
        record = jsonl.to_record(document) if isinstance(document, Doc) else document
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise AnnotationError(f'Each document must be a Doc, or a dict with a "text", not {document!r:.100}.')
        yield record if record.get("id") is not None else record | {"id": number}


class Sample:
    """Each of a model's documents is offered to `join`. Then the checks say whether the two belong together."""

    def __init__(self, source: Documents, only: str | None) -> None:
        self.path = Path(source) if isinstance(source, str | Path) else Path("the sample")
        reader = MentionReader(self.path, only)
        if isinstance(source, str | Path):
            docs = list(formats.read(self.path, reader.nlp))
        else:
            docs = [jsonl.to_doc(Source(self.path, None, record), reader.nlp) for record in as_records(source)]
        records = list(distinct(as_records(docs), self.path))
        self.is_drawn = all(chosen_by(record) == BY_LOT for record in records)
        self._check_kind(docs, records)
        self.texts = {str(record["id"]): record["text"].split() for record in records}
        self.mentions = _of_one_scheme({str(record["id"]): reader.read(record) for record in records}, only, self.path)
        self._unjoined, self._changed = dict.fromkeys(self.texts), list[str]()
        self._trained: list[str] = []
        self._others: list[str] = []  # the ids that are not in the sample
        self._with_findings = 0  # of its documents, by the model
        self._all: Counter[bool] = Counter()  # the model's documents, by whether it was trained on them

    def join(self, record: Record, found: Sequence[Mention]) -> list[Mention] | None:
        """The person's findings in that document; None if it is not in the sample."""
        name = str(record["id"])
        self._all[is_trained_on(record)] += 1
        if name not in self.texts:
            self._others.append(name)
            return None
        self._with_findings += bool(found)
        self._unjoined.pop(name, None)
        if record["text"].split() != self.texts[name]:
            self._changed.append(name)
        if is_trained_on(record):
            self._trained.append(name)
        return self.mentions[name]

    def check_join(self, findings: Path, schemes: Collection[str], labels: Collection[str]) -> None:
        other = name_of(findings)
        if self._unjoined:
            raise FileError(self.path, f"has ids that are missing from {other}: {named(list(self._unjoined))}.")
        if self._changed:
            raise FileError(self.path, f"these ids have another text in {other}: {named(self._changed)}.")
        if self._trained and is_unlikely(len(self._trained), len(self.texts), self._all[True], self._all.total()):
            problem = f"the finder was trained on {named(self._trained)}, so it errs less on them than on the rest."
            raise FileError(self.path, f"{problem} Use the findings of a finder that was not, or a new sample. {DRAW}")
        if self.is_drawn and (passed := passed_over(self.texts, self._others)):
            problem = f"is no random sample of {other}: the draw also takes {named(passed)}."
            advice = f"To check those too, run `discsemi label` with --check {len(self.texts) + len(passed)}."
            raise FileError(self.path, f"{problem} {advice}")
        own = [mention for mentions in self.mentions.values() for mention in mentions]
        is_alike = self._with_findings < ALL_WRONG and any(mention.scheme in schemes for mention in own)
        if own and labels and not is_alike and not any(mention.label.lower() in labels for mention in own):
            mine, theirs = named(sorted({mention.label for mention in own})), named(sorted(labels))
            raise FileError(self.path, f"has the labels {mine}, but {other} has {theirs}. Check in the same scheme.")

    def check_role(self, role: str) -> None:
        """If a person's findings call it something else, none of them would count."""
        roles = {name.lower() for mentions in self.mentions.values() for mention in mentions for name in mention.roles}
        if roles and role.lower() not in roles:
            raise FileError(self.path, f"no finding has the role {role!r}. The roles are {', '.join(sorted(roles))}.")

    def check_fairness(self, tallies: Sequence[Tally]) -> None:
        """A sample that a user drew may have been picked for what the model found in it."""
        size, documents = len(self.texts), self._all.total()
        everywhere = sum((tally.found for tally in tallies), Counter[str]())
        here = Counter(label for tally in tallies for chances, _ in tally.checked for label in chances)
        kinds = {repr(label): (here[label], found) for label, found in everywhere.items()}
        kinds["something"] = (
            sum(bool(chances) for tally in tallies for chances, _ in tally.checked),
            sum(tally.with_findings for tally in tallies),
        )
        for kind, (sampled, found) in () if self.is_drawn else kinds.items():
            sides = (sampled, found), (size - sampled, documents - found)
            if any(is_unlikely(drawn, size, total, documents, SKEWED) for drawn, total in sides):
                shares = f"{sampled / size:.0%} of its documents, but in {found / documents:.0%} of all"
                raise FileError(self.path, f"is no random sample: the model found {kind} in {shares}. {DRAW}")

    def _check_kind(self, docs: Sequence[Doc], records: Sequence[Record]) -> None:
        if not docs:
            raise FileError(self.path, f"has no documents. {DRAW}")
        if picked := [str(record["id"]) for record in records if chosen_by(record) == BY_PAGE]:
            problem = f"the labelling page chose {named(picked)} to learn from, so they are no random sample."
            raise FileError(self.path, f"{problem} {DRAW}")
        if any(ann.stored(doc)["rows"] for doc in docs):
            raise FileError(self.path, f"has rows, which do not say what else their documents hold. {DRAW}")
        if blank := [str(record["id"]) for doc, record in zip(docs, records, strict=True) if not is_annotated(doc)]:
            advice = 'Where a document has none, write "findings": [].'
            raise FileError(self.path, f"these documents are not annotated: {named(blank)}. {advice}")
        makers = {finding.source for doc in docs for finding in marked(doc)}
        is_output = all(ann.stored(doc)["annotated"] and not ann.stored(doc)["deleted"] for doc in docs if marked(doc))
        if makers == {"model"} and is_output and not self.is_drawn:
            raise FileError(self.path, f"is a model's output in which nothing was corrected. {DRAW}")


def _of_one_scheme(by_name: dict[str, list[Mention]], only: str | None, path: Path) -> dict[str, list[Mention]]:
    """A person's findings need not name their scheme."""
    schemes = {mention.scheme for mentions in by_name.values() for mention in mentions}
    if only in schemes:
        schemes &= {only, "custom"}
    elif len(own := sorted(schemes - {"custom"})) > 1:
        raise FileError(path, f"has the schemes {', '.join(own)}. Choose one with --only.")
    return {
        name: [mention._replace(is_checked=True, score=1.0) for mention in mentions if mention.scheme in schemes]
        for name, mentions in by_name.items()
    }
