"""A document's coherence as plain data and for the terminal."""

import textwrap
from collections.abc import Iterator
from typing import Any

from rich.text import Text
from spacy.tokens import Doc

from ..doc.annotations import doc_id, stored
from . import printable

WEAKEST = 3


def to_record(doc: Doc) -> dict[str, Any]:
    text = doc.text
    scored = stored(doc)["coherence"] or ()
    sentences: list[dict[str, Any]] = [{"start": start, "end": end, "score": score} for start, end, score in scored]
    weakest = sorted(sentences, key=lambda sentence: sentence["score"])[: WEAKEST if len(sentences) > 1 else 0]
    return {
        "id": doc_id(doc),
        "coherence": doc._.coherence,
        "log_probability": doc._.coherence_log_probability,
        "sentences": sentences,
        "weakest": [{**sentence, "text": text[sentence["start"] : sentence["end"]]} for sentence in weakest],
    }


def show_coherence(record: dict[str, Any]) -> Iterator[Text]:
    summary = f"  coherence {record['coherence']:.2f} over {len(record['sentences'])} sentences"
    yield Text.assemble((printable(record["id"]), "bold"), summary)
    numbers = {sentence["start"]: number for number, sentence in enumerate(record["sentences"], 1)}
    for sentence in record["weakest"]:
        place = f"  {sentence['score']:.2f}  sentence {numbers[sentence['start']]:<3} "
        yield Text.assemble((place, "dim"), printable(textwrap.shorten(sentence["text"], 85, placeholder="…")))
