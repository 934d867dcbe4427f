"""Fetch GUM at a pinned commit, or copy it from a local folder, and check that its content is the expected one."""

import shutil
import tempfile
from pathlib import Path

import typer
from convert_gum import read_splits
from fetching import clone, digest_of

REPOSITORY = "https://github.com/amir-zeldes/gum.git"
COMMIT = "72ce5ac14978a324c2fd18d49484e65292cbe316"  # V11.1.0
DIGEST = "ea4e45e9a6e02e2582cda8fa259a92f879f73eecc784387afb182729d666d9db"
LAYERS = ("dep/{}.conllu", "rst/dependencies/{}.rsd", "rst/gdtb/disrpt/{}.rels")


def wanted(gum: Path) -> list[str]:
    return sorted(layer.format(name) for names in read_splits(gum).values() for name in names for layer in LAYERS)


def digest(gum: Path) -> str:
    """A hash of the splits and of every file that training reads."""
    splits = sorted((split, sorted(names)) for split, names in read_splits(gum).items())
    return digest_of((gum / name for name in wanted(gum)), repr(splits).encode())


def main(
    output: Path, local: str = "", repository: str = REPOSITORY, commit: str = COMMIT, expect: str = DIGEST
) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        source, copy = Path(local).expanduser() if local else Path(scratch), Path(scratch) / "checked"
        if not local:
            clone(repository, commit, [str(Path(layer).parent) for layer in LAYERS], source)
        try:
            found = digest(source)
        except OSError as error:
            raise SystemExit(f"{error.filename} is missing. Give the top folder of GUM V11.1.0.") from None
        if found != expect:
            raise SystemExit(f"{local or repository} is not GUM V11.1.0: its digest is {found}, not {expect}.")
        for name in ("splits.md", *wanted(source)):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, copy / name)
        if output.resolve() != source.resolve():
            shutil.rmtree(output, ignore_errors=True)
            copy.rename(output)


if __name__ == "__main__":
    typer.run(main)
