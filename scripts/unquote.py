"""Run Python with these arguments, less the quotes around them, which weasel leaves in place on Windows."""

import subprocess
import sys


def unquoted(argument: str) -> str:
    return argument[1:-1] if len(argument) > 1 and argument[0] == argument[-1] == "'" else argument


if __name__ == "__main__":
    sys.exit(subprocess.call([sys.executable, *map(unquoted, sys.argv[1:])]))
