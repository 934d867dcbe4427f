"""The findings of a line of JSONL as mentions. Only a line that is out of the ordinary goes through a Doc."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language

from .. import limits
from ..analysis.mentions import Mention
from ..doc.roles import TREE_SCHEMES
from ..doc.rows import NONE
from ..doc.units import Ranges
from ..errors import FileError
from ..layout.tokenizing import bound_words
from ..plugins import Source
from .documents import jsonl
from .documents.jsonl.keys import holds_findings
from .documents.jsonl.tools import MALFORMED
from .json_text import Record


class MentionReader:
    """Reads findings; the parser's links only where a line has no list of findings, or `only` names their scheme."""

    def __init__(self, path: Path, only: str | None = None) -> None:
        self.path, self.only = path, only
        self.nlp = bound_words(Language(max_length=limits.FILE))

    def read(self, record: Record) -> list[Mention]:
        try:
            return list(self._mentions(record))
        except MALFORMED:
            with self.nlp.memory_zone():
                record = jsonl.to_record(jsonl.to_doc(Source(self.path, None, record), self.nlp))
        if not holds_findings(record) and record.get("relations") is None:
            problem = f"the document {record['id']!r} has no list of findings. Run `discsemi annotate` first."
            raise FileError(self.path, problem)
        return list(self._mentions(record))

    def _mentions(self, record: Record) -> Iterator[Mention]:
        name, text = str(record["id"]), record["text"]
        has_findings = holds_findings(record) and (self.only not in TREE_SCHEMES or record.get("relations") is None)
        for item in record["findings"] if has_findings else record["relations"]:
            label, score = item["label"].strip(), float(item.get("score", 1.0))
            if not (label and 0 <= score <= 1):
                raise ValueError(item)
            given = _roles(item) if has_findings else _sides(item)
            roles = {role: _offsets(value, text) for role, value in given.items()}
            if label.lower() != NONE:
                yield Mention(name, item.get("scheme") or "custom", label, score, roles, text)


def _roles(finding: Record) -> Record:
    head = finding.get("head") or next(iter(finding["roles"]), None)
    return {head: finding["roles"][head]} | finding["roles"]


def _sides(relation: Record) -> Record:
    """A relation's arguments, whole, under the names of their roles."""
    names = {side: role for role, side in (relation.get("roles") or {}).items()}
    sides = ("arg2", "arg1") if relation.get("head") == "arg2" else ("arg1", "arg2")
    return {names.get(side, side): relation.get(f"extent{side[-1]}") or relation[side] for side in sides}


def _offsets(value: Any, text: str) -> Ranges:
    if isinstance(value, dict) and value.get("spans"):
        spans = tuple((start, end) for start, end in value["spans"])
    else:
        words = value if isinstance(value, str) else value["text"]
        spans = ((text.index(words), text.index(words) + len(words)),)
    if not all(0 <= start < end <= len(text) and text[start:end].strip() for start, end in spans):
        raise ValueError(spans)
    return spans
