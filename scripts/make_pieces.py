"""Make the encoder's frozen word-piece vectors: the input embeddings of all-MiniLM-L6-v2 (Apache 2.0), reduced."""

import hashlib
from pathlib import Path

import numpy as np
import typer
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from sklearn.decomposition import PCA

from spacy_discsemi.files import replacing

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
DIGESTS = {
    "model.safetensors": "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
    "vocab.txt": "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
}


def download(name: str) -> Path:
    path = Path(hf_hub_download(MODEL, name))
    if hashlib.sha256(path.read_bytes()).hexdigest() != DIGESTS[name]:
        raise SystemExit(f"{path} is not the {name} of {MODEL} that this workflow was made with.")
    return path


def main(output: Path, width: int = 192) -> None:
    pieces = download("vocab.txt").read_text(encoding="utf-8").splitlines()
    vectors = load_file(download("model.safetensors"))["embeddings.word_embeddings.weight"]
    kept = [i for i, piece in enumerate(pieces) if not piece.startswith("[unused")]
    reduced = PCA(width, svd_solver="full").fit_transform(vectors[kept])
    # The encoder normalises each word's vector, so a byte a number and no scale is all that it needs.
    quantised = np.clip(np.round(reduced * (24 / reduced.std())), -127, 127).astype("int8")
    with replacing(output) as scratch:
        np.savez_compressed(scratch, pieces=np.array([pieces[i] for i in kept]), vectors=quantised)


if __name__ == "__main__":
    typer.run(main)
