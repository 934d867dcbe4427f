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

LICENCES = {"all": "CC BY-NC-SA 4.0", "open": "CC BY-SA 4.0"}
GUM = {"name": "GUM V11.1.0", "url": "https://github.com/amir-zeldes/gum", "license": "CC BY 4.0 (annotations)"}
MINILM = {
    "name": "all-MiniLM-L6-v2",
    "url": "https://huggingface.co/sentence-transformers/all-MiniLM-L6-v2",
    "license": "Apache 2.0",
}
ROBERTA = {"name": "roberta-base", "url": "https://huggingface.co/FacebookAI/roberta-base", "license": "MIT"}


def rounded(weights: np.ndarray) -> np.ndarray:
    """Each weight with 8 significant bits. The files stay float32, and compress to under half."""
    bits = np.ascontiguousarray(weights, dtype="float32").view("uint32")
    return ((bits + 0x8000) & 0xFFFF0000).view("float32")


def round_weights(model: Model) -> None:
    for node in model.walk():
        for name in filter(node.has_param, node.param_names):
            node.set_param(name, rounded(node.get_param(name)))  # type: ignore[arg-type]


def save(nlp: Language, output: Path) -> None:
    if (output / "config.cfg").exists():
        shutil.rmtree(output)
    output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    StringStore().to_disk(output / "vocab" / "strings.json")  # the words of the corpus, which no component needs


def main(checkpoint: Path, output: Path, genres: str = "all", name: str = "discsemi", teacher: bool = False) -> None:
    """With --teacher, the pipeline runs RoBERTa or has learned from it."""
    nlp = spacy.load(checkpoint)
    for optional in {"pdtb", "discsemi_coherence"} & set(nlp.pipe_names):
        nlp.disable_pipe(optional)
    for _, pipe in nlp.components:
        round_weights(pipe.model)  # type: ignore[attr-defined]
    nlp.config["paths"] = dict.fromkeys(nlp.config["paths"])
    nlp.meta.pop("_sourced_vectors_hashes", None)
    nlp.meta.update(
        name=name,
        version=spacy_discsemi.__version__,
        description="Discourse units and their RST relations.",
        license=LICENCES[genres],
        sources=[GUM] + [MINILM] * ("minilm" in nlp.config.to_str()) + [ROBERTA] * teacher,
        spacy_version=">=3.8.7,<3.9",
        requirements=["spacy-discsemi"],
        performance={},
    )
    save(nlp, output)


if __name__ == "__main__":
    typer.run(main)
