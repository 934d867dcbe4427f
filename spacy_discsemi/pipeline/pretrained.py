"""An encoder that starts from the weights of a trained pipeline."""

from collections.abc import Callable
from functools import partial
from typing import Any

from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model

from ..errors import PipelineError
from ..ml.layers import Array
from .loading import load_pipeline


@registry.architectures("discsemi.Pretrained.v1")
def build_pretrained(encoder: Model, source: str, frozen: bool) -> Model:
    """`encoder` with the weights of the encoder in `source`, a bundled pipeline's name or a pipeline's folder.

    The source is read when training starts. The trained pipeline holds the weights and no longer needs it.
    """
    dims: dict[str, int | None] = {"nO": encoder.get_dim("nO")}
    return Model("pretrained", _frozen if frozen else _tuned, init=partial(_init, source), layers=[encoder], dims=dims)


def _init(source: str, model: Model, X: object = None, Y: object = None) -> None:
    encoder = model.layers[0].initialize(X=X)
    pipes: list[Any] = [pipe for _, pipe in load_pipeline(source).components if hasattr(pipe, "model")]
    found = [node for pipe in pipes for node in pipe.model.walk() if node.name == encoder.name]
    if not found:
        raise PipelineError(f"{source} has no encoder of this kind. Give a pipeline with discsemi.Encoder.v1.")
    copy_weights(found[0], encoder, source)


def _tuned(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Array], Callable]:
    return model.layers[0](docs, is_train)


def _frozen(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Array], Callable]:
    # No gradient at all, since weight decay would move the weights even under a zero one.
    return model.layers[0].predict(docs), lambda d_states: []


def copy_weights(source: Model, target: Model, where: str) -> None:
    """Copy every parameter between initialised models, or say how their shapes differ."""
    ours, theirs = ([(node, name) for node in model.walk() for name in node.param_names] for model in (target, source))
    wanted, found = (
        ", ".join(f"{node.name}.{name} {node.get_param(name).shape}" for node, name in params)
        for params in (ours, theirs)
    )
    if wanted != found:
        raise PipelineError(
            f"The config does not fit the pretrained weights in {where}. Copy width, depth, rows and pieces from "
            f"its config.cfg. The weights have {found}; the config asks for {wanted}."
        )
    for (node, name), (trained, _) in zip(ours, theirs, strict=True):
        node.set_param(name, node.ops.xp.asarray(trained.ops.to_numpy(trained.get_param(name)).copy()))
