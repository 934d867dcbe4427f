"""What the trainable components share: checks on their place in the pipeline, and the training step."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.pipeline.tok2vec import Tok2Vec, Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example, validate_examples, validate_get_examples
from thinc.api import Model, Optimizer, set_dropout_rate

from ..doc.annotations import stored
from ..doc.units import text_length
from ..errors import AnnotationError, PipelineError
from ..layout import Outline, outline
from ..ml.layers import Array
from ..store.entries import Layer
from .span_scores import span_scores

Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


class DiscoursePipe(TrainablePipe):
    """A component whose model reads a tok2vec. It predicts Docs one by one, so no result depends on the batch."""

    layer = ""  # what the names of its scores begin with, unless that is a scheme

    def __init__(self, nlp: Language, name: str, model: Model, scorer: Callable | None, **cfg: Any) -> None:
        self.vocab, self.name, self.model, self.scorer, self.cfg = nlp.vocab, name, model, scorer, cfg
        self._upstream: dict[str, Any] = {
            name: pipe for name, pipe in nlp.components if hasattr(pipe, "find_listeners")
        }
        self._trusted, self._trained = nlp.vocab, False

    def query_and_loss(self, examples: list[Example], starts: list[int]) -> tuple[object, Loss] | None:
        """The model's query for a batch and the loss on its answer, or None without gold.

        `starts` says where each example's tokens begin among those of the batch.
        """
        raise NotImplementedError

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        docs = [example.predicted for example in examples]
        *starts, total = np.cumsum([0, *map(len, docs)]).tolist()
        if not total:
            return losses
        self.require_weights()
        set_dropout_rate(self.model, drop)
        query, get_loss = self.query_and_loss(examples, starts) or (None, None)
        with self._listening(docs):
            logits, backprop = self.model.begin_update((docs, query))
        gradient = None
        if get_loss:
            loss, d_logits = get_loss(self.model.ops.to_numpy(logits))
            # Every component's loss is per ten tokens, which weighs all decisions alike in a shared encoder.
            losses[self.name] += loss * 10 / total
            gradient = self.model.ops.asarray2f(d_logits * (10 / total))
        backprop(gradient)
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses

    @contextmanager
    def _listening(self, docs: list[Doc]) -> Iterator[None]:
        """spaCy does not link a listener that was enabled after loading. It gets a pass of the encoder to itself."""
        listener: Any = self.model.get_ref("tok2vec")
        is_unserved = listener.name == "tok2vec-listener" and listener._batch_id is None
        encoders = self._encoders_of(listener) if is_unserved and not all(doc.tensor.size for doc in docs) else []
        if not encoders or listener in encoders[-1].listeners:
            yield
            return
        listener.receive(listener.get_batch_id(docs), *encoders[-1].model.begin_update(docs))
        try:
            yield
        finally:
            listener.receive(None, None, None)

    def _encoders_of(self, listener: Tok2VecListener) -> list[Tok2Vec]:
        return [pipe for name, pipe in self._upstream.items() if listener.upstream_name in ("*", name)]

    def score(self, examples: Iterable[Example], **options: Any) -> dict[str, Any]:
        examples = list(examples)
        scores = super().score(examples, **options)
        if self.layer:
            scores |= span_scores(scores, self.layer, examples, default=self.layer != "connectives")
        return scores

    def initialize_model(self, get_examples: Callable[[], Iterable[Example]]) -> None:
        validate_get_examples(get_examples, f"{type(self).__name__}.initialize")
        self.model.initialize(X=[example.predicted for example in islice(get_examples(), 10)])

    def require_gold(self, references: Iterable[Doc], what: str, *keys: Layer) -> None:
        if not any(stored(doc)[key] for doc in references for key in keys):
            raise AnnotationError(
                f"'{self.name}' learns from {what}, but no training document has any. Set them on the reference Docs "
                "and pass those to `initialize`. If the corpus has them, it lost them on the way: turn off the "
                "reader's max_length, gold_preproc and augmenter, or read it with discsemi.Corpus.v1."
            )

    def require_weights(self) -> None:
        nodes = self.model.get_ref("body").walk()
        self._trained = self._trained or all(node.has_param(name) for node in nodes for name in node.param_names)
        if not self._trained:
            raise PipelineError(
                f"'{self.name}' is not trained. Train it with `spacy train` or `nlp.initialize` and `nlp.update`, "
                "or use the trained component 'discsemi' in its place."
            )

    def states(self, doc: Doc) -> Array:
        """The tok2vec's state for each token."""
        self.require_weights()
        tok2vec = self.model.get_ref("tok2vec")
        if isinstance(tok2vec, Tok2VecListener):
            self._check_listener(tok2vec, doc)
        elif any(node.name == "transformer-listener" for node in tok2vec.walk()) and doc._.trf_data is None:
            raise self._cut_off("transformer")
        return self.model.ops.xp.asarray(tok2vec.predict([doc])[0], dtype="float32")

    def _check_listener(self, listener: Tok2VecListener, doc: Doc) -> None:
        """A listener reads `doc.tensor`, whoever wrote it. In another pipeline, see once that it is the right one."""
        heard = doc.tensor.shape == (len(doc), listener.get_dim("nO"))
        if heard and doc.vocab is not self._trusted:
            pipes = self._encoders_of(listener)
            heard = any(np.allclose(pipe.predict([doc])[0], doc.tensor, atol=1e-3) for pipe in pipes)
        if not heard:
            raise self._cut_off("tok2vec")
        self._trusted = doc.vocab

    def _cut_off(self, encoder: str) -> PipelineError:
        return PipelineError(
            f"'{self.name}' listens to an encoder that has not run on this Doc. Keep that {encoder} enabled ahead of "
            f"it, or give the component its own copy before you source it: "
            f"source_nlp.replace_listeners('{encoder}', '{self.name}', ['model.tok2vec'])."
        )


def gold_outline(example: Example) -> Outline:
    """The predicted Doc's outline, with the reference's sentences if it has them."""
    starts, layout = stored(example.reference)["sentence_starts"], outline(example.predicted)
    return layout if starts is None else layout.with_sentences(starts)


def with_gold(example: Example, *keys: Layer) -> bool:
    """Whether the reference has one of these layers. Its offsets hold for the predicted Doc only if the texts agree."""
    if all(stored(example.reference)[key] is None for key in keys):
        return False
    if text_length(example.reference) != text_length(example.predicted):
        raise AnnotationError(
            f"An example's predicted and reference texts differ ({example.reference.text[:40]!r}…), so its character "
            "offsets cannot be used. Make both Docs from the same text, without gold_preproc or an augmenter."
        )
    return True
