"""From examples, seed words and raw text to a trained pipeline."""

from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .. import __version__
from ..doc.learned import TRAINED_ON, digests_of
from ..metrics.outcomes import QUOTED
from ..pipeline.finder.roles import are_learnable
from ..pipeline.language_filter import LanguageFilter
from .assembly import load_base
from .examples import ExampleSource, check, read_examples
from .linear import train_linear
from .network import train_network
from .options import Options, Report, Words
from .raw import Text
from .starts import default_start, named_start


def train(
    labelled: Iterable[ExampleSource] | str | Path = (),
    *,
    raw: Iterable[Text] | Text = (),
    seeds: Words | None = None,
    roles: Words | None = None,
    **options: Any,
) -> Language:
    """A pipeline that finds in raw text what these examples mark. Its report is `nlp.meta["report"]`.

    `labelled` has annotated Docs, dicts, tuples `(arg1, arg2, label)` or files, or is a dict of each label's texts.
    `raw` has texts, Docs or `Path`s.
    `seeds` has words to expect with a label, and `roles` the names of a label's roles, the head last. The other
    keywords are the fields of `Options`.
    """
    settings = Options(**options)
    base, lang = str(settings.base) if settings.base else None, settings.lang
    sources = [labelled] if isinstance(labelled, str | Path | Doc | dict) else labelled
    texts = [raw] if isinstance(raw, Text) else raw
    start = named_start(base)
    scheme = start.scheme if start and settings.scheme == Options.scheme else settings.scheme
    nlp = start.pipeline(scheme, lang) if start else load_base(base, lang)
    with nlp.memory_zone():  # so that the vocabulary, which is saved, forgets the user's words
        readable = LanguageFilter(nlp, settings.skipped)
        examples, notes = read_examples(
            sources, nlp, label_column=settings.label_column, scheme=scheme, readable=readable
        )
        notes += check(examples)
        if start or not are_learnable(examples):
            start = start or default_start(base, examples)
            trained, report = train_network(start, examples, texts, seeds, roles, settings, notes)
        else:
            trained, report = nlp, train_linear(nlp, examples, texts, seeds, roles, settings, notes)
        trained.meta[TRAINED_ON] = digests_of(examples, (start or nlp).meta.get(TRAINED_ON, ""))
    settings.show(report)
    trained.meta.update(
        name="discsemi_custom", version="0.0.0", discsemi_version=__version__, report=_without_text(report)
    )
    return trained


def _without_text(report: Report) -> Report:
    """The report as it travels with the model: it names examples by their place alone."""
    report = deepcopy(report)
    findings = report["findings"]
    for example in findings["misses"] + findings["false"] if findings else ():
        for key in QUOTED:
            del example[key]
    return report
