"""`coherence` for one document."""

from spacy.language import Language

from ..formats.documents.jsonl.keys import beside
from ..formats.documents.text import make_doc
from ..formats.json_text import Record
from ..plugins import Source
from ..views.coherence import to_record


def with_coherence(source: Source, record: Record, nlp: Language) -> Record:
    """The document's keys and its scores, which replace earlier scores and nothing else."""
    with nlp.memory_zone():
        scores = to_record(nlp(make_doc(nlp, record["text"], None, source.path, source.line)))
    del scores["id"]
    return record | scores if scores.keys() <= record.keys() else beside(record, scores)
