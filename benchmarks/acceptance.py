"""Boundaries and links in short texts of many layouts.

Usage: python benchmarks/acceptance.py texts.jsonl [--model en]
"""

import json
import re
from pathlib import Path

import typer

import spacy_discsemi
from spacy_discsemi.doc.annotations import dependent_and_head
from spacy_discsemi.metrics.scoring import coarse


def check(nlp, records):
    """For "boundaries" and "links": a description of each marked case, and whether the pipeline got it right."""
    marks = {"boundaries": [], "links": []}
    for record in records:
        text, doc = record["text"], nlp(record["text"])
        starts = {edu.start_char for edu in doc._.edus}
        for at in record["starts"]:
            marker = re.search(r"(?m)^[ \t>|]*(?:[-*#]+|\(?\w{1,3}[.)])?[ \t]*\Z", text[:at])
            marker = marker or re.search(r"(?:<[^<>]*>|&\w+;|[•\u200b] ?)+\Z", text[:at])
            found = starts & set(range(marker.start() if marker else at, at + 1))
            marks["boundaries"].append((f"{record['id']}: start at {text[at : at + 25]!r}", bool(found)))
        for at in record["no_starts"]:
            marks["boundaries"].append((f"{record['id']}: no start at {text[at : at + 25]!r}", at not in starts))
        for link in record["links"]:
            right = any(
                coarse(relation.label) in link["labels"]
                and all(
                    any(start <= at < end for start, end in unit.offsets)
                    for unit, at in zip(dependent_and_head(relation), (link["at"], link["to"]), strict=True)
                )
                for relation in doc._.relations
            )
            marks["links"].append((f"{record['id']}: link at {link['cue']!r}", right))
    return marks


def main(texts: Path, model: str = "en"):
    records = [json.loads(line) for line in texts.read_text(encoding="utf-8").splitlines()]
    for kind, marks in check(spacy_discsemi.load(model), records).items():
        missed = [case for case, right in marks if not right]
        print(f"{kind}: {len(marks) - len(missed)} of {len(marks)}, {100 - 100 * len(missed) / len(marks):.1f}%")
        print("".join(f"  missed: {case}\n" for case in missed), end="")


if __name__ == "__main__":
    typer.run(main)
