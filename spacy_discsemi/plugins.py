"""The hooks through which the package and other distributions supply its variable parts.

A plugin is a module under the entry-point group `spacy_discsemi` whose functions carry `@hookimpl`.
"""

import hashlib
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol

import numpy as np
import pluggy
from spacy.language import Language
from spacy.tokens import Doc

from .errors import FileError, PipelineError

if TYPE_CHECKING:
    from .doc.annotations import Pair
    from .features import Block, Features, View

GROUP = "spacy_discsemi"
BUILT_IN = "spacy_discsemi_builtin"  # the entry points of the package's own parts, which are loaded first
hookspec = pluggy.HookspecMarker(GROUP)
hookimpl = pluggy.HookimplMarker(GROUP)

Task = Literal["segments", "connectives"]
Annotate = Callable[[Sequence[Doc]], Iterable[Doc | None]]  # runs the model; None for a document that it skips


@dataclass(frozen=True)
class Unread:
    """A file that is one document, with all that another machine needs to read it."""

    id: str
    reader: str  # a module of `formats.documents`
    data: bytes
    encoding: str  # of text that is not Unicode

    def __repr__(self) -> str:
        return f"Unread({self.id!r}, {self.reader!r}, {hashlib.sha256(self.data).hexdigest()}, {self.encoding!r})"


class Source(NamedTuple):
    """A document: a line of JSONL, a record of that layout, an unread file, a serialised Doc, or why there is none."""

    path: Path
    line: int | None
    content: str | dict[str, Any] | Unread | bytes | FileError
    text_column: str = "text"  # the key under which a line has its text


class PairRow(NamedTuple):
    """A row of a file of pairs."""

    line: int
    pair: "Pair"
    labels: tuple[str, ...]
    document: str  # its name; empty if unknown
    in_context: bool = True  # False if the pair's Doc holds the pair alone
    spans: tuple[tuple[tuple[int, int], ...], ...] = ()  # where each argument of such a pair lay in its document
    roles: tuple[str, str] | None = None  # the names of the dependent and the head


class PairFile(Protocol):
    """An open file with a pair a row. Each row speaks for itself, and `predict` fills in its label."""

    endings: Collection[str]  # the extensions that its copy may have
    notes: list[str]  # warnings for the user

    def rows(self, nlp: Language, *, labelled: bool) -> Iterator[PairRow]:
        """The rows with a label, or all rows. Those of one Doc come together."""

    def write(self, guesses: dict[int, str], path: Path) -> None:
        """Write a copy with these labels, by line."""


@dataclass(frozen=True)
class Format:
    """Files to Docs and back. `read` tokenises with the pipeline that it is given and runs none of its components.

    `sources` gives a file's raw documents without tokenising them, given the name of the column of texts. It returns
    None if the file is one for `read`, and raises `NoTextError` if it has no documents, both before it is iterated.
    """

    read: Callable[[Path, Language], Iterator[Doc]] | None = None
    write: Callable[[Iterable[Doc], Path], None] | None = None
    raw: bool = False  # whether it can hold raw text, so that `annotate` looks for it in folders
    sources: Callable[[Path, str], Iterator[Source] | None] | None = None
    # Whether `train` looks for it in folders, or a test of each file. None: unless it is only read, and raw.
    annotated: Callable[[Path], bool] | bool | None = None
    lines: bool = False  # whether it is JSON Lines, which is streamed
    extras: bool = False  # whether it is written with a document's further keys, such as its chunks
    # The folder and extension of the files of the same name that go with a file, and are no documents of their own.
    companions: tuple[tuple[str, str], ...] = ()
    settings: tuple[str, ...] = ()  # the names of files that `write` adds to a folder; a user's own are kept
    # Opens a file as rows of pairs, given the name of the label column; None for a file of documents.
    pairs: Callable[[Path, str], PairFile | None] | None = None
    # For `predict`: copies a file of words to the second path, with the marks of the annotated documents.
    mark: Callable[[Path, Path, Language, Annotate, Task | None], None] | None = None
    # For `evaluate`, in place of `read`: it also gets the label column and the model's labels, and may return None.
    gold: Callable[[Path, Language, str, Collection[str]], Iterator[Doc] | None] | None = None
    is_view: Callable[[Path], bool] | None = None  # whether a file only shows results, so that it may be replaced
    # Whether a file that `sources` takes for raw documents also has labels, which `read` finds for all but `annotate`.
    has_labels: Callable[[Path], object] | None = None
    # In place of `write`, so that workers share the work: `prepare` makes plain data of a Doc, and `assemble` a file.
    prepare: Callable[[Doc], Any] | None = None
    assemble: Callable[[Iterable[Any], Path], None] | None = None
    converted: bool = False  # whether its text is costly to get, so that checking a folder does not ask for it

    @property
    def is_written(self) -> bool:
        return bool(self.write or self.assemble)


@dataclass(frozen=True)
class Strategy:
    """A way to pair up a Doc's text. `build` gets the Doc and the `discsemi_pairs` component."""

    build: Callable[[Doc, Any], list["Pair"]]
    needs_edus: bool = True
    learned: bool = False  # whether it uses the component's model


@dataclass(frozen=True)
class Problem:
    """A kind of auxiliary problem: answers that raw text gives for free, to be predicted from a pair's features.

    `answers` is a function like a block's, or the name of a block or of the parser's "labels" or "pair" vector.
    """

    answers: Callable[["View"], "Features"] | str
    masks: tuple[str, ...] = ()  # the blocks that would give the answers away
    sampled: bool = False  # whether each answer gets a classifier on its own sample of pairs, as in the paper
    default: bool = True  # whether `train` uses it unasked


# (cliques as rows of three sentence numbers, each sentence's document, a generator) -> a false clique for each
Sampler = Callable[[np.ndarray, np.ndarray, np.random.Generator], np.ndarray]


class Hooks:
    @hookspec
    def discsemi_negative_samplers(self) -> dict[str, Sampler]:
        """Ways to corrupt a clique, by the name that a config lists under `negatives`."""
        raise NotImplementedError

    @hookspec
    def discsemi_formats(self) -> dict[str, Format]:
        """Formats by file extension, such as `".jsonl"`."""
        raise NotImplementedError

    @hookspec
    def discsemi_pair_strategies(self) -> dict[str, Strategy]:
        """Pair strategies by the name that a config gives as `strategy`."""
        raise NotImplementedError

    @hookspec
    def discsemi_feature_blocks(self) -> dict[str, "Block"]:
        """Feature blocks by the name that a config gives under `blocks`."""
        raise NotImplementedError

    @hookspec
    def discsemi_auxiliary_problems(self) -> dict[str, Problem]:
        """Kinds of auxiliary problem by the name that a config gives under `problems`."""
        raise NotImplementedError


HOOKS = {
    "discsemi_formats": "format",
    "discsemi_pair_strategies": "strategy",
    "discsemi_feature_blocks": "feature block",
    "discsemi_auxiliary_problems": "auxiliary problem",
    "discsemi_negative_samplers": "negative sampler",
}
OWN = "spacy-discsemi"


@cache
def manager() -> pluggy.PluginManager:
    """Each plugin is registered under its package's name and its own, such as `my-package:modals`."""
    plugins = pluggy.PluginManager(GROUP)
    plugins.add_hookspecs(Hooks)
    if not (built_in := entry_points(group=BUILT_IN)):
        raise PipelineError(f"{OWN} was changed since it was installed. Install it again.")
    for entry in built_in:
        plugins.register(entry.load(), name=f"{OWN}:{entry.name}")
    for entry in entry_points(group=GROUP):
        name = f"{entry.dist.name if entry.dist else entry.module}:{entry.name}"
        with _blaming(name):
            plugins.register(entry.load(), name=name)
            plugins.check_pending()
    return plugins


@contextmanager
def _blaming(plugin: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        package, _, name = plugin.partition(":")
        raise PipelineError(
            f"The plugin {name or package!r} of the package {package} is broken ({error!r}). Mend or uninstall it."
        ) from error


def offers(hook: str) -> Iterator[tuple[str, str, Any]]:
    """The package, name and value of every part that is supplied for a hook, the built-in ones first."""
    for implementation in getattr(manager().hook, hook).get_hookimpls():
        with _blaming(implementation.plugin_name):
            parts = list(implementation.function().items())
        yield from ((implementation.plugin_name.partition(":")[0], name, part) for name, part in parts)


def supplied(hook: str) -> dict[str, Any]:
    """What all plugins supply for a hook, by name. A plugin overrides a built-in of the same name."""
    return {name: part for _, name, part in offers(hook)}


def required(meta: dict[str, Any], component: str, hook: str, names: Iterable[str]) -> dict[str, Any]:
    """The parts that a component's config names. The pipeline's `meta` records which other packages supply them."""
    known = {name: (package, part) for package, name, part in offers(hook)}
    for name in names:
        what = f"{HOOKS[hook]} {name!r}"
        package = known[name][0] if name in known else None
        needed = meta.get("plugins", {}).get(what)
        if needed and needed != package:
            raise PipelineError(f"'{component}' needs the {what} from the package {needed}, which is not installed.")
        if package is None:
            raise PipelineError(
                f"'{component}' has the unknown {what}. Use {', '.join(known)}, or install the plugin that supplies it."
            )
        if package != OWN:
            meta.setdefault("plugins", {})[what] = package
    return {name: known[name][1] for name in names}
