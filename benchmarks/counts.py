"""`count`: how often its intervals hold the truth, how good its groups are, and what it costs.

Usage: python benchmarks/counts.py simulated
       python benchmarks/counts.py real TASKS
       python benchmarks/counts.py groups [--split tune]    (needs the extra `transformers`)
       python benchmarks/counts.py speed FINDINGS.jsonl     (the output of annotate --only causal)
       python benchmarks/counts.py reference                (needs ppi-python)
"""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

import numpy as np
import typer
from bundled_finders import LABELS, read
from scipy.stats import norm
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import normalize
from tables import percent, print_table, spread

import spacy_discsemi
from spacy_discsemi.analysis.groups import Groups
from spacy_discsemi.metrics.shares import estimate, wilson

DOCUMENTS, CHECKED, DRAWS = 4000, 200, 1000
SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5)
FINDERS = {  # recall and precision
    "Finds nothing": (0, 1),
    "Recall 30, precision 90": (0.3, 0.9),
    "Recall 90, precision 50": (0.9, 0.5),
    "F1 75": (0.75, 0.75),
    "F1 95": (0.95, 0.95),
}
BANDS = {"90 or more": 0.9, "80 to 90": 0.8, "70 to 80": 0.7, "Under 70": 0}
MINILM = "sentence-transformers/all-MiniLM-L6-v2"

app = typer.Typer(help=__doc__)


def drawn():
    """A column for each draw."""
    generator = np.random.default_rng(2023)
    return np.array([generator.choice(DOCUMENTS, CHECKED, replace=False) for _ in range(DRAWS)]).T


def normal_interval(answers, scores, all_scores):
    """That of the PPI++ paper, with the checked documents apart from the others."""
    others = DOCUMENTS - CHECKED
    covariance = (answers * scores).mean(axis=0) - answers.mean(axis=0) * scores.mean(axis=0)
    weight = (covariance / ((1 + CHECKED / others) * all_scores.var() + 1e-12)).clip(0, 1)
    errors = answers - weight * scores
    share = weight * (all_scores.sum() - scores.sum(axis=0)) / others + errors.mean(axis=0)
    reach = norm.ppf(0.975) * np.sqrt(errors.var(axis=0) / CHECKED + weight**2 * all_scores.var() / others)
    return share - reach, share + reach


def judged(answers, scores, draws):
    """How often our interval and the normal one hold the truth, and our mean width over that of Wilson's."""
    truth, alone = answers.mean(), wilson(answers[draws].mean(axis=0), CHECKED)
    _, *ours = estimate(answers[draws], scores[draws], scores.mean(), DOCUMENTS)
    intervals = ours, normal_interval(answers[draws], scores[draws], scores)
    held = [np.mean((low <= truth) & (truth <= high)) for low, high in intervals]
    return *map(percent, held), f"{np.mean(ours[1] - ours[0]) / np.mean(alone.high - alone.low):.2f}"


@app.command()
def simulated():
    """Right findings tend to score higher than wrong ones."""
    generator, draws, rows = np.random.default_rng(0), drawn(), []
    for name, (recall, precision) in FINDERS.items():
        figures = []
        for share in SHARES:
            answers, scores = np.zeros((2, DOCUMENTS))
            true = round(share * DOCUMENTS)
            right = round(recall * true)
            wrong = round(right / precision) - right
            answers[:true] = 1
            scores[:right], scores[true : true + wrong] = generator.beta(4, 1.2, right), generator.beta(3, 2.2, wrong)
            figures.append(judged(answers, scores, draws))
        rows.append([name, *(f"{held} / {width}" for held, _, width in figures)])
        if name == "F1 75":
            normal = ["F1 75, normal interval", *(held for _, held, _ in figures)]
    print_table(["Finder", *(f"{share:.0%}" for share in SHARES)], [*rows, normal])


def kinds_of(doc):
    """Each finding's label, and that with each optional role, which gives rarer kinds. They come with its score."""
    for finding in doc._.findings:
        yield finding.label, finding.score
        for role in finding.roles.keys() & {"condition", "exception", "deadline"}:
            yield f"{finding.label} with {role}", finding.score


@app.command()
def real(tasks: Path):
    """The bundled finders on passages that they did not learn from, which are repeated to make up the documents."""
    sets = [("rules", LABELS / "rules-test.jsonl.gz"), ("rules", tasks / "norms" / "dev.jsonl")]
    draws, bands = drawn(), {band: [] for band in BANDS}
    for scheme, path in [*sets, ("causal", LABELS / "causes-test.jsonl.gz")]:
        gold = read(path)
        true = [dict(kinds_of(doc)) for doc in gold]
        found = [list(kinds_of(doc)) for doc in spacy_discsemi.load(only=scheme).pipe(doc.text for doc in gold)]
        for kind in sorted(set().union(*true)):
            answers = np.resize([float(kind in own) for own in true], DOCUMENTS)
            scores = np.resize([1 - np.prod([1 - s for k, s in own if k == kind]) for own in found], DOCUMENTS)
            f1 = 2 * answers @ (scores > 0) / (answers.sum() + (scores > 0).sum())
            if answers.mean() >= 0.01:
                band = next(name for name, least in BANDS.items() if f1 >= least)
                bands[band].append((percent(answers.mean()), *judged(answers, scores, draws)))
    rows = [[band, len(own), *map(extremes, zip(*own, strict=True))] for band, own in bands.items() if own]
    print_table(["Finder's F1", "Labels", "True share", "Held", "Held, normal interval", "Width"], rows)


def extremes(figures):
    return f"{min(figures, key=float)} to {max(figures, key=float)}"


def b_cubed(kinds, groups):
    both = contingency_matrix(kinds, groups)
    precision, recall = ((both**2 / both.sum(axis=axis, keepdims=True)).sum() / len(kinds) for axis in (0, 1))
    return precision, recall, 2 * precision * recall / (precision + recall)


def minilm_vectors(phrases):
    from transformers import AutoModel, AutoTokenizer

    batch = AutoTokenizer.from_pretrained(MINILM)(list(phrases), padding=True, return_tensors="pt")
    states = AutoModel.from_pretrained(MINILM).requires_grad_(False)(**batch).last_hidden_state
    return normalize((states * batch["attention_mask"][..., None]).sum(1).numpy())


@app.command()
def groups(split: str = "test", minilm: bool = True):
    """k-means is told the true number of kinds, and runs with five seeds."""
    with gzip.open(LABELS / "cause-kinds.jsonl.gz") as lines:
        phrases, kinds = zip(
            *((r["cause"], r["kind"]) for r in map(json.loads, lines) if r["split"] == split), strict=True
        )

    def k_means(**options):
        vectors = TfidfVectorizer(**options).fit_transform(phrases)
        return [KMeans(len(set(kinds)), n_init=10, random_state=seed).fit_predict(vectors) for seed in range(5)]

    runs = {
        "Lower case without an article": [[re.sub(r"^(the|an?) ", "", phrase.lower()) for phrase in phrases]],
        "TF-IDF with k-means": k_means(),
        "The same without stop words": k_means(stop_words="english"),
        "`count --by`": [Groups(phrases).of(phrases)],
    }
    if minilm:
        ordered = sorted(set(phrases), key=len)
        batches = [minilm_vectors(ordered[start : start + 128]) for start in range(0, len(ordered), 128)]
        known = dict(zip(ordered, np.concatenate(batches), strict=True))
        by_minilm = Groups(phrases, lambda part: np.array([known[phrase] for phrase in part]))
        runs["The same over MiniLM's vectors"] = [by_minilm.of(phrases)]
    rows = []
    for name, found in runs.items():
        figures = zip(*(b_cubed(kinds, numbers) for numbers in found), strict=True)
        rows.append([name, len(set(found[0])), *(spread(f) if len(f) > 1 else percent(f[0]) for f in figures)])
    print_table(["Method", "Groups", "Precision", "Recall", "F1"], rows)


def repeated(findings, size, path):
    """The file's documents again and again under new ids, until they hold that many findings."""
    records = [json.loads(line) for line in findings.read_text(encoding="utf-8").splitlines()]
    lines = [(json.dumps({k: v for k, v in r.items() if k != "id"})[1:], len(r["findings"])) for r in records]
    with path.open("w", encoding="utf-8") as file:
        for name, (rest, own) in enumerate(cycle(lines)):
            file.write(f'{{"id": {name}, {rest}\n')
            if (size := size - own) <= 0:
                return


@app.command()
def speed(findings: Path, scale: float = 1.0):
    """Processor time and peak memory of the whole command, on Linux."""
    rows = []
    for size, options in ((1_000_000, []), (100_000, ["--by", "cause"])):
        with tempfile.TemporaryDirectory() as folder:
            repeated(findings, round(size * scale), path := Path(folder, "found.jsonl"))
            command = [sys.executable, "-m", "spacy_discsemi", "count", path, *options, "-o", "counts.xlsx"]
            _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder).pid, 0)
            assert not status
            costs = path.stat().st_size / 1e6, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
            rows.append(
                [f"`{' '.join(['count', *options])}`", f"{round(size * scale):,}", *(f"{c:,.0f}" for c in costs)]
            )
    print_table(["Command", "Findings", "File, MB", "Seconds", "Peak MB"], rows)


@app.command()
def reference():
    """The share and interval of ppi-python that tests/metrics/test_shares.py compares ours with."""
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    position = np.arange(200_000)
    chances = (position * 0.6180339887 % 1) ** 2
    answers = (position * 0.4142135624 % 1 < chances).astype(float)
    data = answers[:2000], np.sqrt(chances[:2000]), np.sqrt(chances[2000:])
    print(np.ravel([ppi_mean_pointestimate(*data), *ppi_mean_ci(*data, alpha=0.05)]).round(5).tolist())


if __name__ == "__main__":
    app()
