"""A public transformer's files: fetched once, and checked against a digest."""

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..errors import PipelineError

FILES = ("config.json", "tokenizer.json", "model.safetensors")
PINNED = {"FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b"}  # for configs that name no revision


class Checkpoint(NamedTuple):
    name: str  # on the Hugging Face hub, or a local folder
    revision: str | None
    digest: str | None


def digest_of(folder: Path) -> str:
    total = hashlib.sha256()
    for name in FILES:
        with (folder / name).open("rb") as file:
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


@cache
def folder_of(checkpoint: Checkpoint) -> Path:
    """A local folder, or a download that is kept in Hugging Face's cache."""
    name, digest = checkpoint.name, checkpoint.digest
    try:
        folder = Path(name) if Path(name).is_dir() else _download(name, checkpoint.revision or PINNED.get(name))
        found = digest_of(folder)
    except Exception as error:
        raise PipelineError(f"The transformer {name} cannot be fetched. It needs the network once. {error}") from error
    if digest and found != digest:
        raise PipelineError(
            f"The files of {name} in {folder} are not the ones that this pipeline was trained on (digest {found}, "
            f"not {digest}). Delete that folder to download them again."
        )
    return folder


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
    if not all(isinstance(path, str) for path in paths):
        paths = [hf_hub_download(name, file, revision=revision) for file in FILES]
    return Path(str(paths[0])).parent
