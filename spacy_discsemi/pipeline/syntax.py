"""`discsemi_syntax`: enough syntax for a finder to see phrases and each argument's main verb."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import AnnotationError
from ..layout import Outline, outline
from ..ml import syntax
from ..ml.syntax import CLASSES, PHRASES, ROLES, TAGS, Parse
from .base import DiscoursePipe, Loss

_ALIASES = {"csubj": "nsubj", "iobj": "obj"}


class SyntaxReader(DiscoursePipe):
    """Writes nothing on a Doc: a finder asks it for a parse. It learns from Universal Dependencies."""

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterable[Doc]:
        return stream

    def parse(self, doc: Doc) -> Parse:
        """The Doc must have words."""
        layout = outline(doc)
        outputs = self.model.get_ref("body").predict((self.states(doc), _windows(layout)))
        return syntax.decode(self.model.ops.to_numpy(outputs), layout.sentences)

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None) -> None:
        if not any(example.reference.has_annotation("DEP") for example in get_examples()):
            raise AnnotationError(f"'{self.name}' learns from dependency trees, but no training document has any.")
        self.initialize_model(get_examples)

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[np.ndarray, Loss] | None:
        parts, words = [], 0
        for example, start in zip(examples, starts, strict=True):
            layout = outline(example.predicted)
            if example.reference.has_annotation("DEP") and len(layout.tokens):
                tags, heads = gold_syntax(example)
                heads = np.where(heads < 0, -1, words + heads)
                parts.append((start + _windows(layout), tags, heads, words + layout.sentences))
                words += len(layout.tokens)
        if not parts:
            return None
        rows, tags, heads, sentences = map(np.concatenate, zip(*parts, strict=True))
        return rows, partial(syntax.get_loss, tags, heads, sentences)


def _windows(layout: Outline) -> np.ndarray:
    """For each word, the tokens of the word before it, of itself and of the next."""
    return layout.tokens[np.clip(np.arange(len(layout.tokens))[:, None] + [-1, 0, 1], 0, len(layout.tokens) - 1)]


def gold_syntax(example: Example) -> tuple[np.ndarray, np.ndarray]:
    """For each word of the predicted Doc: a tag of each kind, and the word that is its head. -1 is unknown."""
    tokens = outline(example.predicted).tokens.tolist()
    word_of = {token: word for word, token in enumerate(tokens)}
    token_heads, relations = example.get_aligned_parse(projectivize=False)
    classes = example.get_aligned("POS", as_string=True)
    heads = np.array([word_of.get(token_heads[token], -1) if relations[token] else -1 for token in tokens])
    tags = np.zeros((len(tokens), len(TAGS)), dtype=int)
    for word, token in enumerate(tokens):
        name = (relations[token] or "").lower().partition(":")[0]
        role = _ALIASES.get(name, name)
        tags[word, 0] = CLASSES.index(classes[token]) if classes[token] in CLASSES else 0
        tags[word, 1] = ROLES.index(role) if role in ROLES else 0
    edges = _subtrees(heads, tags[:, 0] != CLASSES.index("PUNCT"))
    for word in np.argsort(edges[:, 1] - edges[:, 0], kind="stable"):
        first, last = edges[word]
        if first < last:
            tags[first, 2] = tags[last, 3] = 1 + tags[word, 1] * (tags[word, 1] < len(PHRASES))
    tags[heads < 0] = -1
    return tags, heads


def _subtrees(heads: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """The first and last word under each word, of those that are `counted`."""
    edges = np.repeat(np.arange(len(heads))[:, None], 2, axis=1)
    for word in np.flatnonzero(counted).tolist():
        above = word
        while heads[above] not in (-1, above):
            above = heads[above]
            edges[above] = min(edges[above, 0], word), max(edges[above, 1], word)
    return edges
