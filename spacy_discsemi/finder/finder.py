"""The network behind `fit`, `predict` and `save`."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Self

import numpy as np
import srsly
from spacy.tokens import Doc
from thinc.api import Model, fix_random_seed

from ..doc.examples import Example
from ..doc.findings import Finding
from ..errors import PipelineError
from ..files import replacing
from ..layout import ruled_outline
from ..metrics.findings import match
from ..ml.layers import get_param
from .calibration import Calibration, calibrate
from .decoding import decode
from .learning import Schedule, learn
from .loss import lesson
from .network import Network
from .scheme import Scheme, scheme_of

LEAST_TAUGHT = 0.12  # the least score of a finding that a student is told of


class NetworkFinder:
    """It owns `encoder`, which must have weights by the time of `fit`, and tunes it."""

    def __init__(self, encoder: Model) -> None:
        self.encoder = encoder
        self.calibration = Calibration()
        self._network: Network | None = None

    @property
    def scheme(self) -> Scheme:
        return self._trained().scheme

    @property
    def labels(self) -> tuple[str, ...]:
        """No labels until it has learned."""
        return tuple(self.scheme.labels) if self._network else ()

    def fit(self, examples: Sequence[Example], schedule: Schedule | None = None) -> Self:
        """Learn from the examples. A finder that has learned before goes on from there, even with other labels."""
        schedule, scheme = schedule or Schedule(), scheme_of(examples)
        fix_random_seed(schedule.seed)
        if self._network:
            self._network = self._network.for_scheme(self.scheme.followed_by(scheme))
        elif scheme.labels:
            self._network = Network(self.encoder, scheme)
            self._network.initialize()
        else:
            raise PipelineError("The examples have no finding to learn from. Mark some, and train again.")
        lessons = [lesson(example, self.scheme) for example in examples if ruled_outline(example.doc).forms]
        learn(self._network, lessons, schedule)
        self.calibration = Calibration()
        return self

    def use_scheme(self, scheme: Scheme) -> Self:
        """Give just these labels and roles from now on. Those that it knew keep their weights."""
        self._network = self._trained().for_scheme(scheme)
        return self

    def calibrate(self, examples: Sequence[Example]) -> Self:
        """Set the scores and the threshold on whole documents that were not learned from."""
        chances, right = [], []
        for example in examples:
            found = sorted(decode(self._trained(), example.doc)[0], key=lambda finding: -finding.score)
            chances += [finding.score for finding in found]
            right += [number is not None for number in match(example.findings, found)]
        self.calibration = calibrate(chances, right, sum(len(example.findings) for example in examples))
        return self

    def predict(self, docs: Iterable[Doc], *, threshold: float | None = None) -> list[list[Finding]]:
        """Each Doc's findings in text order. Without a `threshold`, the calibrated one is used."""
        return [self.calibration.apply(decode(self._trained(), doc)[0], threshold) for doc in docs]

    def teach(self, doc: Doc) -> Example:
        """The Doc as an example for a student, with doubtful findings too, and with this finder's states."""
        found, states = decode(self._trained(), doc)
        found = self.calibration.apply(found, LEAST_TAUGHT)
        return Example(doc, found, weights=[finding.score for finding in found], states=states.astype("float16"))

    def save(self, path: Path) -> None:
        """Write the file that `from_bytes` reads."""
        with replacing(path) as scratch:
            scratch.write_bytes(self.to_bytes())

    def to_bytes(self) -> bytes:
        """The scheme, the calibration and the weights, which are rounded to 16 bits."""
        network = self._trained()
        weights = [node.ops.to_numpy(get_param(node, name)).astype("float16") for node, name in network.params()]
        scheme = asdict(network.scheme)
        return srsly.msgpack_dumps({"scheme": scheme, "calibration": self.calibration, "weights": weights})

    def from_bytes(self, data: bytes) -> Self:
        saved = srsly.msgpack_loads(data)
        network = Network(self.encoder, Scheme(**saved["scheme"]))
        if len(params := network.params()) != len(saved["weights"]):
            raise PipelineError("These weights are those of a finder over another encoder. Use its config.")
        for (node, name), weights in zip(params, saved["weights"], strict=True):
            node.set_param(name, node.ops.xp.asarray(np.array(weights, dtype="float32")))
        self._network, self.calibration = network, Calibration(*saved["calibration"])
        return self

    def _trained(self) -> Network:
        if self._network is None:
            raise PipelineError("This finder has learned nothing yet. Call fit, or load a trained one.")
        return self._network
