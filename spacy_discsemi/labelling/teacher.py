"""Findings that a person corrects in place of marking them: those in a file of documents, or a saved finder's."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ..doc.findings import SINGLE, get_findings, has_findings
from ..doc.rows import NONE
from ..errors import AnnotationError
from ..formats.documents import jsonl
from ..formats.json_text import Record
from ..pipeline.finder.component import Finder
from ..pipeline.loading import load_pipeline
from .cards import SUGGESTED, CardFinding, bare_doc
from .scheme import PLAIN, Names, Scheme, merged, names_of


class FileTeacher:
    """Reads the findings of one scheme, and notes their labels and roles. Given `labels`, it leaves out all others."""

    def __init__(self, only: str | None, labels: Collection[str] = ()) -> None:
        self.only, self.name = only, only
        self.wanted = {label.lower() for label in labels}
        self.labels: dict[str, Names] = {}

    @property
    def scheme(self) -> Scheme:
        return Scheme.of_model(self.name or Scheme.name, dict(sorted(self.labels.items())))

    def read(self, record: Record) -> Sequence[CardFinding] | None:
        """None if nothing was looked for in the document. What cannot be placed in its text is not suggested."""
        if not ("findings" in record or "relations" in record):
            return None
        doc = bare_doc(record["text"])
        try:
            jsonl.annotate(doc, record)
        except AnnotationError:
            return None
        found = [f for f in get_findings(doc) if self.only in (None, f.scheme) and self._wants(f.label.lower())]
        for finding in found:
            self.name = self.name or finding.scheme
            if finding.scheme != self.name:
                raise AnnotationError(
                    f"The documents have findings of {self.name!r} and {finding.scheme!r}. Choose one with --only."
                )
            self.labels[finding.label] = merged(self.labels.get(finding.label, ()), names_of(list(finding.roles)))
        findings = sorted(found, key=lambda finding: finding.start_char)
        return [CardFinding.of(finding, SUGGESTED) for finding in findings] if has_findings(doc) else None

    def _wants(self, label: str) -> bool:
        return label in self.wanted if self.wanted else label != NONE


class SavedTeacher:
    """A linear finder that `train` saved. It cannot go on learning, so it only suggests."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        plain = SINGLE if finder.role_names == list(SINGLE) else PLAIN
        labels = {label: tuple(finder.roles.get(label, plain)) for label in finder.labels if label != NONE}
        self.scheme = Scheme.of_model(finder.scheme, labels)

    @classmethod
    def load(cls, base: str | None, lang: str | None) -> "SavedTeacher | None":
        if not (base and Path(base).expanduser().is_dir()):
            return None
        nlp = load_pipeline(base, lang)
        finders = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Finder)]
        return cls(finders[-1]) if finders else None

    def find(self, text: str) -> list[CardFinding]:
        (findings,) = self.finder.predict([self.finder.base.parse(text)])
        return [CardFinding.of(finding, SUGGESTED) for finding in findings]
