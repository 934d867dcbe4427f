"""`discsemi_coherence`: learns from raw text whether three sentences belong together, and scores documents by it."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, logsumexp
from spacy.attrs import IS_STOP
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..doc.annotations import store, stored
from ..errors import AnnotationError, PipelineError
from ..layout import ruled_outline
from ..ml.cliques import BOUNDARY, Cliques
from ..ml.geometry import bit_sets
from ..ml.layers import Array
from ..plugins import required
from .base import DiscoursePipe, Loss
from .loading import load_pipeline
from .pretrained import copy_weights

POOL = 32  # held-out documents whose sentences serve each other as negatives
BAG = 4096  # bits that stand for a sentence's words


class CliqueData(NamedTuple):
    """The true cliques of a batch, and the document of each sentence."""

    cliques: Cliques
    articles: np.ndarray


class CoherenceScorer(DiscoursePipe):
    """Sets `doc._.coherence` and `doc._.sentence_coherence`. It needs no annotations to learn."""

    def __init__(self, nlp: Language, name: str, model: Model, *, negatives: Sequence[str]) -> None:
        super().__init__(nlp, name, model, None, seen=0)  # `seen` documents: where a resumed corpus goes on
        if not negatives:
            raise PipelineError(f"'{name}' needs at least one kind of negative, such as order or topic.")
        self.samplers = required(nlp.meta, name, "discsemi_negative_samplers", negatives)
        model.get_ref("output").set_dim("nO", len(negatives))

    def predict(self, docs: Iterable[Doc]) -> list[np.ndarray]:
        """For each sentence, the probability of the clique around it against an even mix of the negatives."""
        self.require_weights()
        predictions = []
        for doc in docs:
            chances = np.ones(len(ruled_outline(doc).sentences))
            if len(chances) > 1:
                logits = self._judge(self.states(doc), clique_data([doc], [0], whole=True).cliques)
                chances = expit(np.log(len(self.samplers)) - logsumexp(-logits.astype(float), axis=1))
            predictions.append(chances)
        return predictions

    def set_annotations(self, docs: Iterable[Doc], predictions: list[np.ndarray]) -> None:
        for doc, chances in zip(docs, predictions, strict=True):
            sentences = ruled_outline(doc).units(ruled_outline(doc).opens_sentence)
            scores = np.maximum(chances, 1e-4).round(4).tolist()
            store(doc, coherence=[(start, end, score) for (start, end), score in zip(sentences, scores, strict=True)])

    def _judge(self, states: Array, cliques: Cliques) -> np.ndarray:
        return self.model.ops.to_numpy(self.model.get_ref("body").predict((states, cliques)))

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None, resume: str | None = None
    ) -> None:
        """`resume` is the folder of a checkpoint whose weights, and place in the corpus, training starts from."""
        if not any(len(ruled_outline(example.predicted).sentences) > 2 for example in islice(get_examples(), 1000)):
            raise AnnotationError(
                f"'{self.name}' learns from runs of three sentences, but the raw text is too short to give any. "
                "Give whole documents, not a sentence a document."
            )
        self.initialize_model(get_examples)
        if resume and nlp:
            checkpoint = load_pipeline(resume)
            if self.name not in checkpoint.component_names:
                raise PipelineError(f"The checkpoint {resume} has no component '{self.name}' to resume from.")
            saved: dict[str, Any] = dict(checkpoint.components)
            for name, pipe in (*self._upstream.items(), (self.name, self)):
                copy_weights(saved[name].model, pipe.model, resume)
            self.cfg["seen"] = saved[self.name].cfg["seen"]

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[Cliques, Loss] | None:
        self.cfg["seen"] += len(examples)
        return self.clique_query(clique_data([example.predicted for example in examples], starts))

    def clique_query(self, given: CliqueData) -> tuple[Cliques, Loss] | None:
        """Every true clique with a new negative of each kind, so that each output sees a balanced batch."""
        if not len(given.cliques.members):
            return None
        cliques, truth = self._corrupt(given, np.random.default_rng(np.random.randint(1 << 31)))

        def loss(logits: np.ndarray) -> tuple[float, np.ndarray]:
            margins = truth * logits
            return float(np.logaddexp(0, -margins)[truth != 0].sum()), -truth * expit(-margins)

        return cliques, loss

    def _corrupt(self, given: CliqueData, random: np.random.Generator) -> tuple[Cliques, np.ndarray]:
        """True and false cliques, and for each output whether a clique is true (1), false (-1) or not its kind (0)."""
        true = given.cliques.members
        members = [true, *(sampler(true, given.articles, random) for sampler in self.samplers.values())]
        truth = np.vstack([np.ones(len(self.samplers)), -np.eye(len(self.samplers))]).repeat(len(true), axis=0)
        return given.cliques._replace(members=np.concatenate(members)), truth

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        """Accuracy on balanced cliques that are judged one by one, for each kind of negative and on average."""
        random, marks = np.random.default_rng(0), []
        for docs in minibatch((example.predicted for example in examples if len(example.predicted)), POOL):
            given = clique_data(docs, np.cumsum([0, *map(len, docs)])[:-1].tolist())
            if len(given.cliques.members):
                cliques, truth = self._corrupt(given, random)
                states = self.model.ops.xp.concatenate([self.states(doc) for doc in docs])
                marks.append(np.stack([truth * self._judge(states, cliques) > 0, truth != 0]))
        if not marks:
            return {"cliques_acc": None}
        right, judged = np.concatenate(marks, axis=1).sum(axis=1)
        each = {f"cliques_{name}_acc": float(share) for name, share in zip(self.samplers, right / judged, strict=True)}
        return {"cliques_acc": float(right.sum() / judged.sum()), **each}


def clique_data(docs: Sequence[Doc], starts: Sequence[int], *, whole: bool = False) -> CliqueData:
    """The cliques of these Docs. An excerpt has a boundary symbol only where its article begins or ends."""
    rows, lengths, members = [], [], [np.zeros((0, 3), dtype=int)]
    bags = []
    articles: list[int] = []
    for number, (doc, start) in enumerate(zip(docs, starts, strict=True)):
        layout = ruled_outline(doc)
        count = len(layout.sentences)
        opens, closes = (not whole and stored(doc)["excerpt"]) or (True, True)
        chain = [*[BOUNDARY] * opens, *range(len(articles), len(articles) + count), *[BOUNDARY] * closes]
        if count > 1 and len(chain) > 2:
            members.append(np.lib.stride_tricks.sliding_window_view(chain, 3))
        rows.append(start + layout.tokens)
        lengths.append(np.diff(layout.sentences).ravel())
        telling = (layout.stems >= 0) & (doc.to_array(IS_STOP)[layout.tokens] == 0)
        bags.append(bit_sets(count, layout.sentence[telling], layout.stems[telling], BAG))
        articles += [number] * count
    return CliqueData(Cliques(*map(np.concatenate, (rows, lengths, members, bags))), np.array(articles))
