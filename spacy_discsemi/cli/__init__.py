"""The `discsemi` command, a module a subcommand. They import the library when they run, so `--help` is quick."""

import os
import signal
import sys
from contextvars import copy_context

import typer

from ..errors import DiscsemiError, LanguageError
from ..views import printable
from .annotate import annotate
from .autolabel import autolabel
from .coherence import coherence
from .common import PARTIAL, say
from .convert import convert
from .count import count
from .evaluate import evaluate
from .label import label
from .plugins import plugins
from .predict import predict
from .sample import sample
from .train import train

app = typer.Typer(
    help="Discourse analysis for spaCy: split text into units, link them, and say how they relate.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (annotate, count, label, autolabel, train, sample, predict, evaluate, convert, coherence, plugins):
    app.command()(command)


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files are removed, as after Ctrl-C
    try:
        try:
            copy_context().run(app)  # what a command's options set ends with it
        finally:
            sys.stdout.flush()
    except LanguageError as error:
        say(f"discsemi: {error}")
        sys.exit(PARTIAL)
    except DiscsemiError as error:
        sys.exit(f"discsemi: {printable(error)}")
    except MemoryError:
        sys.exit("discsemi: out of memory. Split the input, or use fewer --jobs.")
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        # Standard output is closed or full, and Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1 if isinstance(error, BrokenPipeError) else f"discsemi: {printable(error)}")
