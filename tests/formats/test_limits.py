"""Input past a limit is refused with a message, in a process that has little memory."""

import gzip
import subprocess
import sys
import zipfile
import zlib

import pytest

from spacy_discsemi import DiscsemiError, formats, limits

resource = pytest.importorskip("resource")

MEMORY = 2 << 30
MIB = b"a" * (1 << 20)
READ_ALL = """
import sys
from spacy_discsemi import DiscsemiError
from spacy_discsemi.layout.tokenizing import blank
from spacy_discsemi.training.examples import read_examples
from pathlib import Path

for name in sys.argv[1:]:
    try:
        read_examples([Path(name)], blank("en"))
    except DiscsemiError as error:
        print(error)
"""


def test_files_that_expand_or_nest_without_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    deep = limits.NESTING + 1
    packer = zlib.compressobj()
    start, block = (packer.compress(MIB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    files = {
        "a.txt.gz": (gzip.compress(MIB) * 4000, "unpacks to more than"),
        "a.jsonl.gz": (gzip.compress(MIB) * 4000, "unpacks to more than"),
        "a.spacy": (start + block * 4000, "unpacks to more than"),
        "a.dis": (b"( Root " + b"( Nucleus " * deep, "nested more than"),
        "a.rs3": (b"<rst>" + b"<body>" * deep, "nested more than"),
        "a.jsonl": (b'{"text": "a", "more": ' + b"[" * 1_000_000, "nested too deeply"),
        "a.dep": (b"[" * 1_000_000, "nested too deeply"),
        "a.json": (b"[" * 1_000_000, "nested too deeply"),
        "a.json.gz": (gzip.compress(MIB) * 4000, "unpacks to more than"),
        "long.txt": (b"a " * limits.DOCUMENT, "characters"),
        "huge.rels": (b"", "larger than"),
        "a.xlsx": (b"", "unpack"),
    }
    for name, (content, _) in files.items():
        (tmp_path / name).write_bytes(content)
    with (tmp_path / "huge.rels").open("wb") as file:
        file.truncate(2 * MEMORY)
    with zipfile.ZipFile("a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/sharedStrings.xml", MIB * 101)
    result = subprocess.run(
        [sys.executable, "-c", READ_ALL, *files],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
    )
    assert result.returncode == 0, result.stderr
    for (name, (_, message)), line in zip(files.items(), result.stdout.splitlines(), strict=True):
        assert line.startswith(name) and message in line


def test_a_tree_just_under_the_limit_is_read_and_written(blank, tmp_path):
    depth = limits.NESTING - 2
    leaf = "( Nucleus (leaf {}) (rel2par span) (text _!go on_!) )"
    levels = (leaf.format(i + 1) + "( Satellite (rel2par elaboration)" for i in range(depth))
    (tmp_path / "a.dis").write_text("( Root " + "".join(levels) + leaf.format(depth + 1) + ")" * (depth + 1))
    formats.write(formats.read(tmp_path / "a.dis", blank), tmp_path / "a.rs3")
    (doc,) = formats.read(tmp_path / "a.rs3", blank)
    assert len(doc._.relations) == depth
    assert sum(not node.children for node in doc._.discourse_tree.walk()) == depth + 1


@pytest.mark.parametrize("piece", ["a", "(", "a.", "-a", "=", "*_", "[a](", "> ", "`a", "\t|"])
def test_one_gigantic_token_or_run(nlp, piece):
    run = piece * 30_000
    doc = nlp(f"We waited.\n\n{run}\n\nNobody came.")
    assert [doc._.edus[0].text, doc._.edus[-1].text] == ["We waited.", "Nobody came."]


def test_a_document_longer_than_spacys_own_limit(cli, tmp_path, blank):
    (tmp_path / "a.md").write_text("We waited.\n\n```\n" + ("x" * 99 + "\n") * 11_000 + "```\n\nNobody came.")
    assert (tmp_path / "a.md").stat().st_size > blank.max_length
    result = cli("annotate", tmp_path / "a.md")
    assert result.returncode == 0 and "Nobody came." in result.stdout
    with pytest.raises(DiscsemiError, match="characters"):
        next(formats.read(tmp_path / "a.md", blank))
