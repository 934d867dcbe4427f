"""Fetch four corpora of DISRPT at their pinned commits, or copy them from a folder, and check their content."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import typer
from fetching import clone, digest_of


class Corpus(NamedTuple):
    name: str
    repository: str
    commit: str
    digest: str

    def files(self, folder: Path) -> list[Path]:
        names = (f"{self.name}_{split}.{kind}" for split in ("train", "dev", "test") for kind in KINDS)
        return [folder / self.name / name for name in names]


KINDS = ("rels", "conllu", "tok")
CORPORA = (
    Corpus(
        "eng.dep.scidtb",
        "https://github.com/disrpt/sharedtask2025.git",
        "30efe3716d6f",
        "8fbcb769a76cc447011db63ff1b95fc042d4663b7d072a8099a200e9e7ed96d8",
    ),
    Corpus(
        "eng.sdrt.stac",
        "https://github.com/disrpt/latest.git",
        "4b108292bfda",
        "c507d0e112f30b5fca1dffd5d352401b6d1f9a6a30363951fa68bb47f7ad169b",
    ),
    Corpus(
        "deu.rst.pcc",
        "https://github.com/disrpt/latest.git",
        "4b108292bfda",
        "91757ad2c2e1dad8acf7ae23a940d8bbbcbf30d8eabc0439ce9902a68edc21af",
    ),
    Corpus(
        "zho.rst.gcdt",
        "https://github.com/disrpt/sharedtask2023.git",
        "944b8c26264b",
        "383b13b35f72220c2a15f0924c94e73ca61b66794d184fb0fc236430054ccf10",
    ),
)


def fetch(corpus: Corpus, output: Path, local: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        if not local:
            clone(corpus.repository, corpus.commit, [f"data/{corpus.name}"], Path(scratch))
        top = Path(local or scratch).expanduser()
        source = top / "data" if (top / "data").is_dir() else top
        try:
            found = digest_of(corpus.files(source))
        except OSError as error:
            raise SystemExit(f"{error.filename} is missing. Give the folder that holds the corpora's.") from None
        if found != corpus.digest:
            raise SystemExit(f"{corpus.name} is not that of commit {corpus.commit}: its digest is {found}.")
        if source.resolve() != output.resolve():
            (output / corpus.name).mkdir(parents=True, exist_ok=True)
            for file, copy in zip(corpus.files(source), corpus.files(output), strict=True):
                shutil.copyfile(file, copy)


def main(output: Path, local: str = "") -> None:
    for corpus in CORPORA:
        fetch(corpus, output, local)


if __name__ == "__main__":
    typer.run(main)
