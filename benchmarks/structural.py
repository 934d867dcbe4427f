"""The experiments of Hernault et al. (2011) on GUM's RST and PDTB layers: three figures, and their tables.

Usage: python benchmarks/structural.py GUM OUTPUT [--raw FILE] [--syntax en_core_web_sm]

Raw text is segmented by rule and parsed by `--syntax`, so nothing here has seen a relation label but the classifier.
"""

import json
import random
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from matplotlib.figure import Figure
from scipy import sparse
from studies import read_rows
from tables import both, print_table

from spacy_discsemi import Pair
from spacy_discsemi.doc.annotations import get_relations
from spacy_discsemi.doc.examples import Example, finding_of
from spacy_discsemi.formats import read_gold
from spacy_discsemi.linear.logistic import fit
from spacy_discsemi.linear.matrices import count, narrow, stack, take, used_columns
from spacy_discsemi.metrics.scoring import coarse, label_scores
from spacy_discsemi.training.assembly import PAPER, add_finder, load_base, teach_openers
from spacy_discsemi.training.raw import sample_text
from spacy_discsemi.training.raw_pairs import raw_pair_features

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from convert_gum import read_splits

SIZES = (100, 300, 1000, 3000)
AMOUNTS = (10, 100, 1000, 10_000, 100_000)
COOCCURRING = 4000  # the commonest features of a block, among which co-occurrence is measured
WEAKEST = 0.01  # normalised χ² that counts

Files = Annotated[tuple[Path, Path] | None, typer.Option(help="Train and dev files or folders in place of GUM's.")]


def read_layer(layer, paths, nlp):
    """RST's classes are coarse labels with their nuclearity, and PDTB's are second-level senses, as in the paper."""

    def label(r):
        return f"{coarse(r.label)} {r.nuclearity}" if layer == "RST" else ".".join(r.label.split(";")[0].split(".")[:2])

    docs = (doc for path in paths for doc in read_gold(path, nlp))
    findings = (finding_of(Pair(r.arg1, r.arg2), label(r)) for doc in docs for r in get_relations(doc))
    return [Example(finding.doc, [finding], whole=False) for finding in findings]


class Cooccurrence:
    """Extends a vector with the features unseen in training that co-occur with its own, weighted by χ² / N."""

    def __init__(self, raw):
        self.columns = {name: used_columns(X, most=COOCCURRING) for name, X in raw.items()}
        X, total = self.join(raw), count(raw)
        together, alone = (X.T @ X).tocoo(), X.sum(axis=0) / total
        a, b = alone[together.row], alone[together.col]
        phi = (together.data / total - a * b) / np.sqrt(a * b * (1 - a) * (1 - b) + 1e-12)
        kept = phi > WEAKEST**0.5
        self.weights = sparse.csr_array((phi[kept] ** 2, (together.row[kept], together.col[kept])), together.shape)

    def join(self, blocks):
        return sparse.hstack([narrow(blocks[name], own) for name, own in self.columns.items()], "csr")

    def extend(self, train, dev):
        weights = self.weights @ sparse.diags_array((self.join(train).sum(axis=0) == 0).astype("float32"))
        return [part | {"cooccurring": self.join(part) @ weights} for part in (train, dev)]


def compare(layer, n, samples, structural, cooccurrence):
    """Each method's accuracy and macro-F1 on each sample of n rows. Large samples differ little, so one is drawn."""
    (train, labels), (dev, gold) = layer
    results = {}
    for seed in range(samples if n < min(len(labels), SIZES[-1]) else 1):
        rows = random.Random(seed).sample(range(len(labels)), n)
        names, y = np.unique(labels[rows], return_inverse=True)
        own, Y = take(train, rows), y[:, None] == np.arange(len(names))

        def logits(sources, test, Y=Y, **changes):
            model = fit(sources, Y, np.arange(len(Y)), replace(PAPER.method, balance=1.5, **changes))
            return model.logits(test), model.boost

        plain, boost = logits(own, dev)
        extended = [structural.extended(part) for part in (own, dev)]
        found = {
            "Random": np.random.default_rng(seed).random(plain.shape),
            "No semi-supervision": plain,
            "Co-occurrence": logits(*cooccurrence.extend(own, dev))[0],
            "Structural, k = 5": logits(*extended)[0],
            "Structural, k = 1": logits(*extended, k=1.0)[0],
            "No semi-supervision, balanced": plain + boost,
        }
        for method, scores in found.items():
            marks = label_scores(gold.tolist(), names[scores.argmax(axis=1)].tolist())
            results.setdefault(method, []).append((marks["acc"], marks["macro_f"]))
    return results


def draw(path, panels, x_label):
    """Each panel is a title, its results by x, and which measure it shows."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    for axes, (title, results, measure) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for method, marker in zip(next(iter(results.values())), "xos^vD", strict=True):
            values = [100 * np.array(own[method])[:, measure] for own in results.values()]
            means, spreads = ([f(own) for own in values] for f in (np.mean, np.std))
            axes.errorbar(list(results), means, spreads, marker=marker, markersize=4, capsize=2, label=method)
        axes.set(title=title, xscale="log", xlabel=x_label, ylabel=("Accuracy", "Macro-F1")[measure], ylim=(0, None))
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(path, dpi=90)


def show(title, results):
    rows = [[method, *(both(own[method]) for own in results.values())] for method in next(iter(results.values()))]
    print_table([title, *(f"{x:,}" for x in results)], rows)


def main(
    gum: Path,
    output: Path,
    raw: Annotated[str, typer.Option(help="Raw text. Default: that of the RST train split.")] = "",
    syntax: str = "en_core_web_sm",
    pairs: int = 100_000,
    samples: int = 3,
    rst: Files = None,
    pdtb: Files = None,
):
    nlp = load_base("none", "en")
    finder = add_finder(nlp, PAPER, syntax=syntax)
    layers, texts = {}, []
    for name, given, pattern in (("RST", rst, "rst/dependencies/{}.rsd"), ("PDTB", pdtb, "rst/gdtb/disrpt/{}.rels")):
        splits = [[path] for path in given or ()] or [
            [gum / pattern.format(doc) for doc in read_splits(gum)[split]] for split in ("train", "dev")
        ]
        train, dev = (read_layer(name, paths, nlp) for paths in splits)
        if name == "RST":
            teach_openers(nlp, train)
            finder.take_note(train)
            texts = list(dict.fromkeys(row.doc for row in train))
        labels = (np.array([row.findings[0].label for row in rows]) for rows in (train, dev))
        layers[name] = [(read_rows(finder, rows), own) for rows, own in zip((train, dev), labels, strict=True)]
    parts = []
    for passage in sample_text([Path(raw)] if raw else texts, 100 * pairs)[0]:
        if sum(map(count, parts)) < pairs and (part := raw_pair_features(finder, [passage.text])):
            parts.append(part)
    pool = take(stack(parts), np.random.default_rng(0).permutation(sum(map(count, parts)))[:pairs])
    by_amount = {name: {} for name in layers}
    for amount in sorted({min(amount, count(pool)) for amount in AMOUNTS}):
        own = take(pool, slice(amount))
        finder.labeller.structural.learn(own)
        methods = finder.labeller.structural, Cooccurrence(own)
        print(f"{amount:,} raw pairs pose {len(used_columns(own['word_pairs'], 30)):,} problems.", flush=True)
        for name, layer in layers.items():
            by_amount[name][amount] = compare(layer, min(SIZES[0], len(layer[0][1])), samples, *methods)
    output.mkdir(parents=True, exist_ok=True)
    draw(output / "raw-text.png", [(name, own, 1) for name, own in by_amount.items()], "Raw pairs, with 100 labels")
    for name, own in by_amount.items():
        show(f"{name}: raw pairs", own)
    by_size = {}
    for name, layer in layers.items():
        total = len(layer[0][1])
        by_size[name] = {n: compare(layer, n, samples, *methods) for n in (*(n for n in SIZES if n < total), total)}
        draw(output / f"{name.lower()}.png", [(name, by_size[name], measure) for measure in (0, 1)], "Labels")
        show(f"{name}: labels", by_size[name])
    (output / "results.json").write_text(json.dumps({"labels": by_size, "raw": by_amount}))


if __name__ == "__main__":
    typer.run(main)
