"""The training loop."""

import logging
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from thinc.api import Adam, Model, set_dropout_rate

from ..ml.layers import Dense
from .loss import Lesson, backpropagate
from .network import Network

WARM_UP = 0.06  # the share of the steps in which the rate rises. It then falls to nothing

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    epochs: int = 12
    rate: float = 2e-3
    dropout: float = 0.25
    batch_words: int = 800
    seed: int = 0


def learn(network: Network, lessons: Sequence[Lesson], schedule: Schedule) -> None:
    shuffler = random.Random(schedule.seed)
    batches = [
        batch
        for _ in range(schedule.epochs)
        for batch in _batches(shuffler.sample(lessons, len(lessons)), schedule.batch_words)
    ]
    optimizer = Adam(schedule.rate, beta2=0.98, L2=0.01, grad_clip=0.1, use_averages=False)
    set_dropout_rate(network.model, schedule.dropout)
    imitator, losses = _imitator(network, lessons), []
    for step, batch in enumerate(batches):
        done = (step + 0.5) / len(batches)
        optimizer.learn_rate = schedule.rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        losses.append(backpropagate(network, batch, imitator))
        for model in filter(None, (network.model, imitator)):
            model.finish_update(optimizer)
        if len(losses) == 100:
            logger.info("Step %d of %d: loss %.4f", step + 1, len(batches), sum(losses) / len(losses))
            losses = []


def _imitator(network: Network, lessons: Sequence[Lesson]) -> Model | None:
    widths = [lesson.states.shape[1] for lesson in lessons if lesson.states is not None]
    sample = network.model.ops.alloc2f(1, network.encoder.get_dim("nO"))
    return Dense(widths[0]).initialize(X=sample) if widths else None


def _batches(lessons: Sequence[Lesson], words: int) -> Iterator[list[Lesson]]:
    batch, size = [], 0
    for lesson in lessons:
        batch.append(lesson)
        size += len(lesson.labels)
        if size >= words:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
