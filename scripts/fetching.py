"""Folders of a git repository at a pinned commit, and a digest of files."""

import hashlib
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path


def clone(repository: str, commit: str, parts: Sequence[str], folder: Path) -> None:
    """Check out those parts alone. `commit` may be shortened, so the history is fetched, without its files."""
    folder.mkdir(exist_ok=True)
    for command in (
        ["clone", "--quiet", "--filter=blob:none", "--no-checkout", repository, "."],
        ["sparse-checkout", "set", "--cone", *parts],
        ["checkout", "--quiet", commit],
    ):
        if subprocess.run(["git", "-C", str(folder), *command]).returncode:
            raise SystemExit(f"Could not fetch {repository}. To use a local copy, name its folder in --vars.")


def digest_of(files: Iterable[Path], start: bytes = b"") -> str:
    """The same on every system, whatever git does to line ends."""
    total = hashlib.sha256(start)
    for file in files:
        total.update(hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).digest())
    return total.hexdigest()
