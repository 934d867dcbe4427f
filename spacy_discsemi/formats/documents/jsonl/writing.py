"""A Doc's text and annotations as plain data."""

from spacy.tokens import Doc

from ....doc import annotations as ann
from ....doc.annotations import Pair, Relation, Unit
from ....doc.context import quotation
from ....doc.findings import Finding, get_findings, has_findings
from ...json_text import Record
from .keys import LEDGER, beside, extra_keys
from .ledger import ledger_of
from .remarks import Remarks


def to_record(doc: Doc) -> Record:
    """Layers that the Doc lacks are left out."""
    writer, stored = _Writer(doc), ann.stored(doc)
    relations, findings = ann.get_relations(doc), get_findings(doc)
    layers: Record = {}
    if has_findings(doc):
        layers["findings"] = list(map(writer.finding, findings))
    if stored["edus"] is not None:
        layers["edus"] = [{"start": edu[0], "end": edu[1]} | writer.remarks.on(edu) for edu in ann.edu_offsets(doc)]
    if stored["relations"] is not None:
        layers["relations"] = list(map(writer.relation, relations))
    if stored["pairs"] is not None and ("relations" not in layers or writer.remarks.has_pairs(doc)):
        layers["pairs"] = [writer.link(pair) | writer.remarks.on(pair) for pair in ann.get_pairs(doc)]
    if stored["connectives"] is not None:
        layers["connectives"] = list(map(writer.unit, ann.get_connectives(doc)))
    if nesting := stored["nesting"]:
        layers["nesting"] = nesting
    if starts := stored["sentence_starts"]:
        layers["sentence_starts"] = list(starts)
    if pages := stored["pages"]:
        layers["page_starts"] = list(pages)
    if ledger := ledger_of(doc, relations, findings):
        layers[LEDGER] = ledger
    return beside({"id": ann.doc_id(doc), "text": writer.text, **extra_keys(doc)}, layers)


class _Writer:
    def __init__(self, doc: Doc) -> None:
        self.text, self.remarks = doc.text, Remarks.of(doc)

    def unit(self, unit: Unit) -> Record:
        words = quotation(unit, self.text)
        return {"text": words, "spans": [list(piece) for piece in unit.offsets]} | self.remarks.on(unit)

    def link(self, pair: Pair | Relation) -> Record:
        return {"score": pair.score, "head": pair.head, "arg1": self.unit(pair.arg1), "arg2": self.unit(pair.arg2)}

    def relation(self, r: Relation) -> Record:
        return self._with_remarks(
            r,
            {"scheme": r.scheme, "label": r.label, "source": r.source, "nucleus": r.nuclearity, **self.link(r)}
            | {"connective": r.marker and self.unit(r.marker)}
            | {"extent1": self.unit(r.extent1), "extent2": self.unit(r.extent2), "roles": r.role_sides}
            | _filled({"kind": r.kind, "page": r.page}),
        )

    def finding(self, f: Finding) -> Record:
        return self._with_remarks(
            f,
            {"scheme": f.scheme, "label": f.label, "score": f.score, "source": f.source, "head": f.head}
            | {"roles": {name: self.unit(unit) for name, unit in f.roles.items()}}
            | _filled({"section": f.section, "page": f.page}),
        )

    def _with_remarks(self, item: Finding | Relation, record: Record) -> Record:
        return record | beside(self.remarks.on(item), record)


def _filled(record: Record) -> Record:
    return {key: value for key, value in record.items() if value}
