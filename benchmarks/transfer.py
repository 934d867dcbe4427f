"""A finder that was trained on English rows, run on the same 32 rules in English, German and Chinese.

Usage: python benchmarks/transfer.py guidance_train.csv [--base xx_trf]...
The rules are model-written and model-translated, so they are easier than real text.
"""

import csv
from pathlib import Path
from typing import Annotated

import typer
from tables import percent, print_table

import spacy_discsemi
from spacy_discsemi import Relation, Unit
from spacy_discsemi.pipeline.languages import set_language

RULES = Path(__file__).parent / "data" / "parallel_rules.tsv"
LANGUAGES = {"en": "English", "de": "German", "zh": "Chinese"}


def gold_docs(nlp, lang):
    with RULES.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            condition, rule = (part.strip() for part in row[lang].split("|"))
            doc = nlp.make_doc(row[lang].replace("| ", "").replace("|", ""))
            end = len(doc.text)
            units = Unit(doc, ((0, len(condition)),)), Unit(doc, ((end - len(rule), end),))
            doc._.relations = [Relation(*units, row["label"], "custom", head="arg2")]
            yield doc


def cell(nlp, lang):
    """An English base is made to read every language as English."""
    set_language(nlp, lang if nlp.lang == "xx" else "en")
    scores = spacy_discsemi.evaluate(nlp, list(gold_docs(nlp, lang)))
    return f"{percent(scores['model']['acc'])} / {percent(scores['findings']['f']['value'])}"


def main(rows: Path, base: Annotated[list[str] | None, typer.Option()] = None):
    table = []
    for name in base or ["en", "xx_trf"]:
        nlp = spacy_discsemi.train(rows, base=name)
        table.append([f"`{name}`", *(cell(nlp, lang) for lang in LANGUAGES)])
    print_table(["Base: accuracy on given pairs / F1 from raw text", *LANGUAGES.values()], table)


if __name__ == "__main__":
    typer.run(main)
