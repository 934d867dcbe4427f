"""`annotate` and `train` over shards: in processes, on a cluster, interrupted, and with bad input."""

import gzip
import json
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import spacy_discsemi
from spacy_discsemi import DiscsemiError, workers
from spacy_discsemi.formats.documents import jsonl
from spacy_discsemi.formats.inputs import Inputs
from spacy_discsemi.formats.selection import Selection
from spacy_discsemi.tasks import annotate as annotating
from spacy_discsemi.tasks.journal import journal_of
from spacy_discsemi.training.assembly import Recipe

COMMAND = [sys.executable, "-m", "spacy_discsemi", "annotate"]
DOCUMENTS = 64


@pytest.fixture(scope="module")
def corpus(root, nlp, tmp_path_factory):
    """A file of several shards, and the lines that the pipeline gives for it."""
    text = (root / "assets/examples/harbour/handbook.md").read_text()
    path = tmp_path_factory.mktemp("corpus") / "corpus.jsonl"
    records = ({"id": i, "text": text[i:] + f" Note {i}.", "padding": "x" * 25_000} for i in range(DOCUMENTS))
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    with workers.threadpool_limits(1):
        return path, "".join(jsonl.to_line(nlp(doc)) for doc in jsonl.read(path, nlp))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def wait_for(condition, process):
    while not condition():
        assert process.poll() is None
        time.sleep(0.01)


def left():
    return sorted(path.name for path in Path().iterdir())


def shards_done():
    return len(list(Path().glob("out.jsonl.resume/*.shard")))


@pytest.mark.parametrize("jobs", [1, 2])
def test_jobs_give_the_same_output(cli, corpus, jobs):
    assert cli("annotate", corpus[0], "-o", "out.jsonl", "--jobs", jobs).returncode == 0
    assert Path("out.jsonl").read_text() == corpus[1]
    assert left() == ["out.jsonl"]


@pytest.mark.parametrize(("stop", "jobs"), [(signal.SIGINT, "2"), (signal.SIGKILL, "1")])
def test_an_interrupted_run_resumes(cli, corpus, monkeypatch, stop, jobs):
    command = [*COMMAND, corpus[0], "-o", "out.jsonl", "--jobs", jobs]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a shell's background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0, preexec_fn=heed) as process:
        wait_for(lambda: shards_done() >= 2, process)
        os.killpg(process.pid, stop)
        errors = process.stderr.read()
    assert "Traceback" not in errors and ("again to resume" in errors) == (stop == signal.SIGINT)
    assert left() == ["out.jsonl.resume"]
    next(Path("out.jsonl.resume").glob("*.shard")).write_bytes(b"cut off")
    redone, run = [], annotating.Job.__call__
    monkeypatch.setattr(annotating.Job, "__call__", lambda job, shard: redone.extend(shard) or run(job, shard))
    assert "Resuming" in cli("annotate", corpus[0], "-o", "out.jsonl").stderr
    assert 0 < len(redone) < DOCUMENTS
    assert Path("out.jsonl").read_text() == corpus[1]
    assert left() == ["out.jsonl"]


def test_other_options_or_texts_never_meet_old_results():
    job, source = annotating.Job(annotating.ModelChoice("en", "f"), ".csv"), annotating.Source(Path("a"), 1, "text")
    changes = [{"model": job.model._replace(schemes=("pdtb",))}, {"ending": ".html"}, {"selection": Selection("rst")}]
    keys = {replace(job, **change).key([source]) for change in changes}
    assert len({*keys, job.key([source]), job.key([source._replace(content="texts")])}) == 5


@pytest.mark.parametrize("output", ["out.jsonl", "-"])
def test_bad_documents_are_named_and_the_rest_go_through(cli, output):
    Path("a.jsonl").write_bytes('{"text": "Café."}\n{"text": \n\0\0\n{"text": "Fine."}\n'.encode())
    Path("b.txt").write_bytes(b"%PDF-1.7")
    Path("c.txt").write_text("Last.")
    result = cli("annotate", "a.jsonl", "b.txt", "c.txt", "-o", output)
    lines = (result.stdout or Path(output).read_text()).splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["Café.", "Fine.", "Last."]
    assert result.returncode == 3
    for message in ("a.jsonl, line 2: not JSON", "a.jsonl, line 3", "b.txt: is a PDF", "3 annotated, 3 left out"):
        assert message in result.stderr


def test_a_folder_of_awkward_files(cli):
    Path("in").mkdir()
    for name in (os.fsdecode(b"caf\xe9.txt"), "b.txt"):
        Path("in", name).write_text("We left because it rained.")
    Path("in/code.md").write_text("```\nx\n```")
    Path("in/long.txt").write_text("We left.\n\n" + "x" * 40_000)
    Path("in/paper.doc").write_bytes(b"\0")
    for output, message in (("in/out.jsonl", "paper.doc"), ("out.rs3", "code.md"), ("out.xlsx", "long.txt")):
        result = cli("annotate", "in", "-o", output)
        assert result.returncode == 0 and message in result.stderr
    assert cli("annotate", "in", "-o", Path("in/out.jsonl").resolve(), "--force").returncode == 0
    assert json.loads(Path("in/out.jsonl").read_text().splitlines()[1])["id"] == "in/caf\\xe9.txt"


def test_a_damaged_first_line_and_a_cut_off_archive(cli):
    lines = [b'{"text": "a\0b"}', *(b'{"text": "Line %d."}' % i for i in range(50))]
    Path("a.jsonl.gz").write_bytes(gzip.compress(b"\n".join(lines))[:-20])
    result = cli("annotate", "a.jsonl.gz", "-o", "-")
    done = len(result.stdout.splitlines())
    assert result.returncode == 3 and done > 10
    assert "line 1: not JSON" in result.stderr and f"line {done + 2}: cannot be read" in result.stderr


def test_jsonl_on_standard_input():
    result = subprocess.run([*COMMAND, "-", "-o", "-"], input=b'{"id": 7, "text": "Hello."}', capture_output=True)
    assert json.loads(result.stdout)["id"] == 7


def test_nothing_is_written_if_nothing_goes_through(cli):
    Path("a.txt").write_bytes(b"\0\1")
    result = cli("annotate", "a.txt", "-o", "out.jsonl")
    assert (result.returncode, result.stderr.count("\n"), left()) == (1, 1, ["a.txt"])


def test_the_vocabulary_does_not_grow():
    job = annotating.Job(annotating.ModelChoice("en", annotating.fingerprint("en")), ".jsonl")
    known = len(job.nlp.vocab.strings)
    assert (
        len(job([annotating.Source(Path("a"), 1, '{"text": "Quillows blorted the snarvish grems."}')]).documents) == 1
    )
    Path("a.tok").write_text("1\tFrumious\t_\t_\t_\t_\t_\t_\t_\tSeg=B-seg\n")
    assert [len(job(shard).documents) for shard in job.shards(Inputs([Path("a.tok")]))] == [1]
    assert len(job.nlp.vocab.strings) == known


def test_a_closed_pipe_and_a_full_disk(corpus):
    with subprocess.Popen([*COMMAND, corpus[0], "-o", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""
    resource = pytest.importorskip("resource")

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    Path("a.txt").write_text("It rained, so we stayed. " * 50)
    with Path("shown").open("w") as shown:
        for output in ("-", "out.jsonl"):
            command = [*COMMAND, "a.txt", "-o", output]
            result = subprocess.run(command, stdout=shown, stderr=subprocess.PIPE, text=True, preexec_fn=small_disk)
            assert (result.returncode, result.stderr.count("\n")) == (1, 1) and "too large" in result.stderr
    assert left() == ["a.txt", "shown"]


def test_a_second_run_on_one_output_is_refused_and_deletes_nothing(cli):
    Path("a.txt").write_text("We left.")
    results = annotating.Results([b"line"], [], [], [], {})
    with journal_of(Path("out.jsonl")) as first:
        first.add("key", results)
        assert "another run is writing it" in cli("annotate", "a.txt", "-o", "out.jsonl", "--force").stderr
        assert list(first.documents()) == [b"line"]
    assert cli("annotate", "a.txt", "-o", "out.jsonl").returncode == 0
    assert left() == ["a.txt", "out.jsonl"]


def test_with_jobs_only_the_workers_load_the_model(cli, monkeypatch):
    Path("a.txt").write_text("The site went down due to a bad config.")
    monkeypatch.setattr(annotating, "_load", None)
    shown = " ".join(cli("annotate", "a.txt", "--jobs", 2, "--scheme", "causal").stdout.split())
    assert "1 The site went down" in shown and "cause a bad config" in shown


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("cluster"), 2) as (address, _, processes):
        yield address, processes


@contextmanager
def local_cluster(folder, size):
    """A scheduler and its workers, as the manual starts them, on the loopback interface alone."""
    distributed = pytest.importorskip("distributed")
    with ExitStack() as stack:

        def start(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", folder / "scheduler.json"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = start("scheduler", "--port", "0")
        processes = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(size)]
        wait_for((folder / "scheduler.json").exists, scheduler)
        with distributed.Client(scheduler_file=folder / "scheduler.json", set_as_default=False) as client:
            client.wait_for_workers(size)
            address = client.scheduler.address
        yield address, scheduler, processes


@pytest.mark.parametrize(("victim", "message"), [("worker", "has no workers"), ("scheduler", "is gone")])
def test_a_cluster_that_dies_gives_one_message(tmp_path, monkeypatch, victim, message):
    monkeypatch.setattr(workers, "PATIENCE", 3)
    with local_cluster(tmp_path, 1) as (address, scheduler, (worker,)):
        with pytest.raises(ValueError, match="invalid literal"):
            list(workers.Workers(scheduler=address).map(int, ["x"]))
        results = workers.Workers(scheduler=address).map(time.sleep, [0.2] * 50)
        next(results)
        (worker if victim == "worker" else scheduler).kill()
        with pytest.raises(DiscsemiError, match=message):
            list(results)


def test_theta_is_the_same_everywhere(root, corpus, cluster, monkeypatch):
    monkeypatch.setattr(workers, "SHARD", 5000)
    labels = root / "assets/examples/harbour/labels.csv"
    recipe = Recipe(problems=("parser_units", "connectives"), raw_characters=30_000)
    local, remote = (
        spacy_discsemi.train(labels, raw=corpus[0], recipe=recipe, **place).get_pipe("discsemi_structural").theta
        for place in ({}, {"scheduler": cluster[0]})
    )
    assert local and all(np.array_equal(remote[block][1], local[block][1]) for block in local)


def test_a_cluster_gives_the_same_output_though_a_worker_dies(corpus, cluster):
    address, processes = cluster
    with subprocess.Popen([*COMMAND, corpus[0], "-o", "out.jsonl", "--scheduler", address]) as process:
        wait_for(lambda: shards_done() >= 1, process)
        processes[0].kill()
    assert process.returncode == 0
    assert Path("out.jsonl").read_text() == corpus[1]
