"""What a second process gains on a folder of PDFs, for each kind of output. Start-up is included.

Usage: python benchmarks/jobs.py PDFS [--copies 20]
"""

import shutil
import tempfile
from pathlib import Path

import typer
from commands import measure
from tables import print_table

RUNS = [("out.jsonl",), ("out.csv",), ("out.xlsx", "--only", "causal")]


def main(pdfs: Path, copies: int = 20):
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch, "pdfs"), []
        for number in range(copies):
            shutil.copytree(pdfs, folder / str(number), ignore=lambda _, names: [n for n in names if n[-4:] != ".pdf"])
        for name, *options in RUNS:
            outputs = [Path(scratch, f"{jobs}-{name}") for jobs in (1, 2)]
            one, two = (
                measure("annotate", folder, *options, "-o", output, "--jobs", jobs).seconds
                for jobs, output in enumerate(outputs, 1)
            )
            same = outputs[0].read_bytes() == outputs[1].read_bytes()
            rows.append([f"`{' '.join([*options, '-o', name])}`", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}", same])
        print(f"{len(list(folder.rglob('*.pdf')))} PDFs")
        print_table(["Output", "One job, s", "Two jobs, s", "Ratio", "Same bytes"], rows)


if __name__ == "__main__":
    typer.run(main)
