"""Plain data on a Doc, in the `attrs` of an empty span group.

That is the one place on a Doc that survives `DocBin`, multiprocessing and retokenising. `Doc.from_docs` and
`Doc.to_json` copy a group's spans and not its `attrs`, so to them the group shows one span that carries the data.
"""

import json
from collections.abc import Iterator
from typing import Unpack, cast

from spacy.tokens import Doc, Span, SpanGroup
from spacy.vocab import Vocab

from ..errors import AnnotationError
from .entries import Entries
from .joining import Data, Part, join

STORE = "discsemi"
VERSION = 2

_NOTHING = dict.fromkeys(Entries.__annotations__)


class _Group(SpanGroup):
    """It holds no span, which retokenising would corrupt, but makes one whenever it is iterated."""

    def __iter__(self) -> Iterator[Span]:
        if len(self.doc):
            yield _Carrier(self.doc, 0, 1)


class _Carrier(Span):
    """Its id is a string, not a hash, so the data enters the vocabulary only if a Doc is made from it."""

    @property
    def kb_id(self) -> str:  # type: ignore[override]
        data = {"length": len(self.doc.text), "entries": self.doc.spans[STORE].attrs}
        return json.dumps(data, default=lambda value: value.tolist(), separators=(",", ":"))

    kb_id_ = kb_id


def stored(doc: Doc) -> Entries:
    """The store's entries. One that was never set is None."""
    return cast(Entries, _NOTHING | _entries(doc))


def store(doc: Doc, **entries: Unpack[Entries]) -> None:
    """Replace entries of the store. Copies of a Doc may share the old data, so it is never changed in place."""
    doc.spans[STORE] = _Group(doc, name=STORE, attrs={**_entries(doc), **entries, "version": VERSION})


def copy_store(source: Doc, target: Doc) -> None:
    if entries := _entries(source):
        store(target, **entries)


def check_not_lost(doc: Doc) -> None:
    """Refuse a Doc that spaCy made from others without their annotations, lest it seem to have none."""
    if _entries(doc) or not len(doc):
        return
    if STORE in doc.spans:
        raise AnnotationError(
            "This Doc was copied or joined from Docs whose discourse annotations did not all come along. Run the "
            "pipeline on it: nlp(doc). Or annotate every part, and if one comes from a DocBin, a copy or another "
            "process, read its doc._.edus before you call Doc.from_docs or to_json."
        )


def _entries(doc: Doc) -> Data:
    """The store's data. A plain group, as spaCy makes on loading or joining Docs, is turned into ours."""
    if STORE not in doc.spans:
        return {}
    group = doc.spans[STORE]
    entries = _checked(group.attrs or _carried(group))
    if entries and not isinstance(group, _Group):
        doc.spans[STORE] = _Group(doc, name=STORE, attrs=entries)
    return entries


def _checked(entries: Data) -> Data:
    if entries.get("version", VERSION) > VERSION:
        raise AnnotationError(f"This Doc's annotations have format {entries['version']}. Upgrade spacy-discsemi.")
    return _from_version_1(entries) if entries.get("version") == 1 else entries


def _from_version_1(entries: Data) -> Data:
    """That version did not say who made a relation. A person's had a score of 1, or a remark."""
    noted = json.loads(entries.get("remarks") or "{}")

    def source(r: Data) -> str:
        has_remark = json.dumps([r["scheme"], r["label"], r["arg1"], r["arg2"]]) in noted
        return "person" if r["score"] == 1 or has_remark else "model"

    relations = entries.get("relations")
    return {**entries, "relations": relations and [{**r, "source": source(r)} for r in relations], "version": VERSION}


def _carried(group: SpanGroup) -> Data:
    """What the group's spans carry, or nothing if that does not cover the text."""
    parts = []
    for span in group:
        data = json.loads(span.kb_id_)
        parts.append(Part(span.start_char, data["length"], _checked(data["entries"])))
    if not parts:
        return {}
    text = group.doc.text
    ends = [0, *(part.start + part.length for part in parts)]
    starts = [*(part.start for part in parts), len(text)]
    if any(end > start or text[end:start].strip() for end, start in zip(ends, starts, strict=True)):
        return {}
    return join(parts)


def bare_copy(doc: Doc, vocab: Vocab) -> Doc:
    """The Doc's tokens with no annotation."""
    return Doc(vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])
