import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
import spacy
from spacy.util import fix_random_seed

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.corpora.corpus import make_example

ROOT = Path(__file__).parents[1]
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
SMALL_ENCODER = {"@architectures": "discsemi.Encoder.v1", "width": 32, "depth": 1, "rows": 500, "pieces": None}


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def nlp():
    return spacy.load("spacy_discsemi")


@pytest.fixture(scope="session")
def transformer_pipeline():
    """Load a bundled pipeline whose transformer has been downloaded. The tests download nothing."""

    def load(name):
        pytest.importorskip("transformers")
        from huggingface_hub import try_to_load_from_cache

        config = spacy.util.load_config(ROOT / "spacy_discsemi/models" / name / "config.cfg")
        encoder = config["components"]["tok2vec"]["model"]
        if not isinstance(
            try_to_load_from_cache(encoder["name"], "model.safetensors", revision=encoder["revision"]), str
        ):
            pytest.skip(f"{encoder['name']} has not been downloaded")
        return spacy_discsemi.load(name)

    return load


@pytest.fixture(scope="session")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def shared():
    """Real corpora, which are not part of the project."""
    if not (ROOT.parent / "shared/corpora").is_dir():
        pytest.skip("../shared is absent")
    return ROOT.parent / "shared"


@pytest.fixture(scope="session")
def disrpt(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("disrpt")
    with tarfile.open(shared / "corpora/disrpt.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="session")
def tiny_gum():
    return ROOT / "assets/tiny/gum"


@pytest.fixture(scope="session")
def gold(tiny_gum, blank):
    """Four annotated documents: bridge, ferry, lake and bread."""
    return list(formats.read(tiny_gum / "rst/dependencies", blank))


@pytest.fixture(scope="session")
def fit():
    """Train a pipeline of the given components on reference Docs. Components embed a small encoder by default."""

    def train(pipes, references, *, steps=60, given=(), lang="en"):
        fix_random_seed(0)
        nlp = spacy.blank(lang)
        for name, config in pipes.items():
            nlp.add_pipe(name, config=config or {"model": {"tok2vec": SMALL_ENCODER}})
        examples = [make_example(nlp, doc, given) for doc in references]
        optimizer = nlp.initialize(lambda: examples)
        optimizer.learn_rate = 0.005
        for step in range(steps):
            nlp.update([examples[(4 * step + i) % len(examples)] for i in range(4)], sgd=optimizer)
        return nlp, examples

    return train


@pytest.fixture(scope="session")
def summary():
    """A Doc's annotations as plain values that can be compared."""

    def summarise(doc):
        relations = [
            (r.scheme, r.label, r.score, r.head, r.nuclearity, r.arg1.offsets, r.arg2.offsets, r.connective)
            for r in doc._.relations
        ]
        return [(edu.start_char, edu.end_char) for edu in doc._.edus], relations

    return summarise


def pytest_addoption(parser):
    parser.addoption("--firefox", metavar="PATH", help="Test the pages in this Firefox. It needs playwright 1.58.")


@pytest.fixture(scope="module")
def browser(pytestconfig):
    firefox = pytestconfig.getoption("firefox")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not (firefox or chromium):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        if firefox:
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=firefox)
        else:
            yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def violations():
    """The rules of accessibility that axe-core finds broken on a page, each with its first element."""
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    return lambda page: [(rule["id"], rule["nodes"][0]["html"]) for rule in axe.run(page).response["violations"]]


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run `discsemi` in this process; the result has `returncode`, `stdout` and `stderr`."""
    from spacy_discsemi.cli import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["discsemi", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        code = stop.value.code
        return subprocess.CompletedProcess(
            arguments, *((1, out, err + code) if isinstance(code, str) else (code, out, err))
        )

    return run
