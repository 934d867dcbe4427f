"""Fetch GUM at a pinned commit, or copy it from a local folder, and check that its content is the expected one."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

import typer
from convert_gum import read_splits

REPOSITORY = "https://github.com/amir-zeldes/gum.git"
COMMIT = "72ce5ac14978a324c2fd18d49484e65292cbe316"  # V11.1.0
DIGEST = "ea4e45e9a6e02e2582cda8fa259a92f879f73eecc784387afb182729d666d9db"
LAYERS = ("dep/{}.conllu", "rst/dependencies/{}.rsd", "rst/gdtb/disrpt/{}.rels")


def wanted(gum: Path) -> list[str]:
    return sorted(layer.format(name) for names in read_splits(gum).values() for name in names for layer in LAYERS)


def digest(gum: Path) -> str:
    """A hash of the splits and of every file that training reads."""
    total = hashlib.sha256(repr(sorted((split, sorted(names)) for split, names in read_splits(gum).items())).encode())
    for name in wanted(gum):
        total.update(hashlib.sha256((gum / name).read_bytes().replace(b"\r\n", b"\n")).digest())
    return total.hexdigest()


def clone(repository: str, commit: str, folder: Path) -> None:
    folders = [str(Path(layer).parent) for layer in LAYERS]
    for command in (
        ["init", "--quiet"],
        ["remote", "add", "origin", repository],
        ["sparse-checkout", "set", "--cone", *folders],
        ["fetch", "--depth=1", "--filter=blob:none", "origin", commit],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ):
        if subprocess.run(["git", "-C", str(folder), *command]).returncode:
            raise SystemExit(f"Could not fetch {repository}. To use a local copy, pass --vars.gum FOLDER.")


def main(
    output: Path, local: str = "", repository: str = REPOSITORY, commit: str = COMMIT, expect: str = DIGEST
) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        source, copy = Path(local).expanduser() if local else Path(scratch), Path(scratch) / "checked"
        if not local:
            clone(repository, commit, source)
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
