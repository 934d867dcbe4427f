"""Timing the `discsemi` command."""

import os
import subprocess
import sys
import time
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gib: float  # the peak of its largest process


def measure(*arguments):
    start = time.perf_counter()
    command = [sys.executable, "-m", "spacy_discsemi", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        raise SystemExit(f"discsemi {arguments[0]} failed.")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20)
