"""Turn a trained checkpoint into a pipeline for release: smaller weights, no training paths, and its licence."""

import shutil
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.strings import StringStore
from thinc.api import Model

import spacy_discsemi
from spacy_discsemi.layout.tokenizing import split_glued
from spacy_discsemi.pipeline.loading import BUNDLED
from spacy_discsemi.pipeline.network import NetworkPipe

LICENCES = {"all": "CC BY-NC-SA 4.0", "open": "CC BY-SA 4.0"}
GUM = {"name": "GUM V11.1.0", "url": "https://github.com/amir-zeldes/gum", "license": "CC BY 4.0 (annotations)"}
MINILM = {
    "name": "all-MiniLM-L6-v2",
    "url": "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2",
    "license": "Apache 2.0",
}
ROBERTA = {"name": "roberta-base", "url": "https://huggingface.co/FacebookAI/roberta-base", "license": "MIT"}
MULTILINGUAL = [
    {"name": "Potsdam Commentary Corpus", "url": "https://github.com/disrpt/latest", "license": "CC BY-NC-SA 4.0"},
    {
        "name": "GCDT",
        "url": "https://github.com/logan-siyao-peng/GCDT",
        "license": "Apache 2.0; texts as their sources",
    },
    {"name": "xlm-roberta-base", "url": "https://huggingface.co/FacebookAI/xlm-roberta-base", "license": "MIT"},
]
RAW_TEXT = [
    {"name": "English Wikipedia", "license": "CC BY-SA 3.0"},
    {"name": "Open American National Corpus", "license": "Open for any use"},
    {"name": "Standard Ebooks", "license": "Public domain in the US; edits CC0"},
    {"name": "State of the Union messages", "license": "US public domain"},
    {"name": "9/11 Commission Report", "license": "US public domain"},
    {"name": "NIST SP 800-63-3", "license": "US public domain"},
    {"name": "MedQuAD", "license": "CC BY 4.0"},
    {"name": "Open Source Guides", "license": "CC BY 4.0"},
    {"name": "OneStopEnglish", "license": "CC BY-SA 4.0"},
    {"name": "GitHub's site policies", "url": "https://github.com/github/site-policy", "license": "CC0"},
]
FURTHER_RATE = 0.0003  # the learning rate for training a finished pipeline further


def rounded(weights: np.ndarray, bits: int = 8) -> np.ndarray:
    """Each weight with that many significant bits. The files stay float32, and compress to under half."""
    dropped = 24 - bits
    patterns = np.ascontiguousarray(weights, dtype="float32").view("uint32")
    return ((patterns + (1 << (dropped - 1))) >> dropped << dropped).view("float32")


def round_weights(model: Model, bits: int = 8) -> None:
    for node in model.walk():
        for name in filter(node.has_param, node.param_names):
            node.set_param(name, rounded(node.get_param(name), bits))  # type: ignore[arg-type]


def allow_further_training(nlp: Language) -> None:
    """`nlp.update` fills no variables in the optimizer's settings, and would stay at a warm-up's first rate, zero."""
    nlp.config["training"]["optimizer"]["learn_rate"] = FURTHER_RATE


def check_licence(nlp: Language, *others: str) -> None:
    """An open pipeline may learn only from what has its licence."""
    if nlp.meta["license"] == LICENCES["open"] and set(others) != {LICENCES["open"]}:
        raise SystemExit("This pipeline is openly licensed, so it needs --genres open and no teacher that is not.")


def save(nlp: Language, output: Path) -> None:
    if (output / "config.cfg").exists():
        shutil.rmtree(output)
    output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    StringStore().to_disk(output / "vocab" / "strings.json")  # the words of the corpus, which no component needs
    for name, pipe in nlp.components:
        if isinstance(pipe, NetworkPipe) and output.resolve().parent == BUNDLED.resolve():
            shutil.rmtree(output / name)  # the bundled pipelines share its weights
    if output.resolve() == (BUNDLED / "en").resolve():
        shutil.copyfile(output / "meta.json", BUNDLED.parent / "meta.json")  # where `spacy info` looks


def main(
    checkpoint: Path, output: Path, genres: str = "all", name: str = "discsemi", teacher: bool = False, bits: int = 8
) -> None:
    """With --teacher, the pipeline runs RoBERTa or has learned from it."""
    nlp = split_glued(spacy.load(checkpoint))
    for optional in {"pdtb", "discsemi_coherence"} & set(nlp.pipe_names):
        nlp.disable_pipe(optional)
    for _, pipe in nlp.components:
        round_weights(pipe.model, bits)  # type: ignore[attr-defined]
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    allow_further_training(nlp)
    sources = [GUM] + [MINILM] * ("minilm" in nlp.config.to_str()) + [ROBERTA] * teacher
    if nlp.lang == "xx":
        sources += MULTILINGUAL
    if "discsemi_coherence" in nlp.component_names:  # every pipeline that has read raw text has this scorer
        sources += RAW_TEXT
    nlp.meta.pop("_sourced_vectors_hashes", None)
    nlp.meta.update(
        name=name,
        version=spacy_discsemi.__version__,
        description="Discourse units and their RST relations.",
        license=LICENCES[genres],
        sources=sources,
        spacy_version=">=3.8.7,<3.9",
        requirements=["spacy-discsemi"],
        performance={},
    )
    save(nlp, output)


if __name__ == "__main__":
    typer.run(main)
