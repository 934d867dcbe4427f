"""`discsemi autolabel`, against a server on this machine that fails in each way."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import openpyxl
import pytest

from spacy_discsemi import formats
from spacy_discsemi.labelling.llm import endpoint
from spacy_discsemi.labelling.llm.answers import Placed, read_answer, write_answer
from spacy_discsemi.labelling.llm.output import Output
from spacy_discsemi.labelling.llm.prompts import read_prompter
from spacy_discsemi.labelling.llm.scheme import Scheme
from spacy_discsemi.training.examples import read_examples

KEY = "sk-Zq81/hunter+Wx55"
ROLES = "--roles", "duty=who,when,action"
SCHEME = Scheme("custom", {"duty": ["action", "who", "when"]})
NAMES = "Ada Ben Cleo Dan Eve Finn Gus Hal Ivy Jo Kim Lev".split()


class Reply(NamedTuple):
    body: object
    status: int = 200
    headers: dict = {}  # noqa: RUF012


def completion(content, finish="stop", **message):
    choice = {"finish_reason": finish, "message": {"role": "assistant", "content": content, **message}}
    return Reply({"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}})


def duty(action, **others):
    return {"label": "duty", "roles": {"action": [action], **{role: [words] for role, words in others.items()}}}


def answer(*findings):
    return json.dumps({"findings": findings})


def right(name):
    return completion(answer(duty("must ring the bell", who=name, when="If fog comes")))


def error(status, message="No.", **headers):
    return Reply({"error": {"message": message}}, status, {"retry-after-ms": "1"} | headers)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        passage = [m["content"] for m in request["messages"] if m["content"].startswith("<passage>")][-1]
        name = next((name for name in NAMES if name in passage), None)
        self.server.requests.append(request | {"name": name, "headers": self.headers, "path": self.path})
        script = self.server.scripts.get(name) or [self.server.default]
        reply = script.pop(0) if len(script) > 1 else script[0]
        reply = reply(name) if callable(reply) else reply
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for header in ({"Content-Type": "application/json", "Content-Length": len(body)} | reply.headers).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """A passage is known by the name in it. It gets the replies of its script in turn, the last of them for ever."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.scripts, server.default, server.released = [], {}, right, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.released.set()
            server.shutdown()


@pytest.fixture
def server():
    with serving() as server:
        yield server


def hanging(server):
    return lambda name: server.released.wait(60) and right(name)


def asked(server):
    names = sorted(request["name"] for request in server.requests)
    server.requests.clear()
    return names


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")


def write_texts(names):
    write_lines("texts.jsonl", ({"id": name, "text": f"If fog comes, {name} must ring the bell."} for name in names))


def lines():
    path = Path("labels.jsonl")
    return list(map(json.loads, path.read_text(encoding="utf-8").splitlines())) if path.exists() else []


def ids():
    return [line["id"] for line in lines()]


@pytest.fixture
def command(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DISCSEMI_API_KEY", KEY)
    Path("guide.md").write_text("A {duty} is what someone must do.", encoding="utf-8")
    write_texts(NAMES[:3])
    return f"autolabel texts.jsonl --guide guide.md --endpoint {server.url} --llm tiny -o labels.jsonl".split()


@pytest.fixture
def autolabel(cli, command):
    return partial(cli, *command, *ROLES)


def test_answers_become_annotated_documents_of_a_model(autolabel, server, cli, blank):
    server.scripts["Ben"] = [completion(answer())]
    result = autolabel()
    assert result.returncode == 0
    assert "Labelled 3 of 3 passages. Findings: 2. Tokens: 300 sent, 30 received." in result.stderr
    assert ids() == ["Ada:0", "Ben:0", "Cleo:0"]
    request = server.requests[0]
    assert (request["path"], request["model"], request["temperature"]) == ("/v1/chat/completions", "tiny", 0)
    assert "A {duty} is what someone must do." in request["messages"][0]["content"]
    finding = request["response_format"]["json_schema"]["schema"]["properties"]["findings"]["items"]["properties"]
    assert (finding["label"]["enum"], finding["roles"]["required"]) == (["duty"], ["action", "who", "when"])

    examples, notes = read_examples(["labels.jsonl"], blank)
    assert ([(example.whole, len(example.findings)) for example in examples], notes) == ([(1, 1), (1, 0), (1, 1)], [])
    [found] = examples[0].findings
    assert (found.source, found.head) == ("model", "action")
    assert {role: unit.offsets for role, unit in found.roles.items()} == {
        "action": ((18, 36),),
        "who": ((14, 17),),
        "when": ((0, 12),),
    }
    assert cli("convert", "labels.jsonl", "-o", "labels.xlsx").returncode == 0
    header, first, _ = openpyxl.load_workbook("labels.xlsx").active.values
    assert dict(zip(header, first, strict=True)).items() >= {"label": "duty", "who": "Ada"}.items()


@pytest.mark.parametrize(
    ("script", "cause", "requests"),
    [
        ([completion(answer(), "length")], "cut off", 1),
        ([completion(None, refusal="No.")], "refused", 1),
        ([completion(answer(), "content_filter")], "refused", 1),
        ([completion("")], "empty", 1),
        ([completion('{"findings": [')], "not a JSON object", 2),
        ([completion("{}")], "not a JSON object", 2),
        ([completion("I cannot help."), completion(answer())], "not a JSON object", 2),
        ([completion(answer(duty("must ring"), duty("must sing")))], "does not have the words of 'action'", 2),
        ([completion(answer(duty("must sing"))), completion(answer())], "does not have the words", 2),
        ([completion(answer(duty("must ring"), duty("sing"))), completion(answer(duty("must ring")))], "words", 2),
        ([completion(answer(duty("must sing"))), completion(answer(), "length")], "cut off", 2),
        ([completion(answer(duty("must ring") | {"label": "song"}))], "its label is none of duty", 2),
        ([completion(answer(duty("must ring", where="fog")))], "its roles must be among", 2),
        ([completion(answer(duty("", who="Ben")))], "it has no 'action'", 2),
        ([error(400, "The context is too small.")], "400 (The context is too small.)", 1),
        ([error(500)], "500", 1 + endpoint.RETRIES),
        ([Reply("<html>")], "no chat completion", 1),
        ([Reply("<html>", headers={"Content-Type": "text/html"})], "no chat completion", 1),
        ([Reply({"choices": []})], "no chat completion", 1),
    ],
)
def test_a_failed_passage_is_named_left_out_and_asked_in_the_next_run(autolabel, server, script, cause, requests):
    server.scripts["Ben"] = list(script)
    result = autolabel()
    [message] = [line for line in result.stderr.splitlines() if "Ben:0 is left unlabelled" in line]
    assert cause in message
    assert (result.returncode, ids(), asked(server).count("Ben")) == (3, ["Ada:0", "Cleo:0"], requests)
    server.scripts.clear()
    assert (autolabel().returncode, ids(), asked(server)) == (0, ["Ada:0", "Ben:0", "Cleo:0"], ["Ben"])


@pytest.mark.parametrize("repeated", [[], [duty("comes")]])
def test_words_that_the_text_lacks_are_asked_about_once_more(autolabel, server, repeated):
    write_texts(["Ada"])
    first = answer(duty("comes"), duty("must toll the bell", who="Ada"))
    server.scripts["Ada"] = [completion(first), completion(answer(*repeated, duty("must ring the bell", who="Ada")))]
    assert autolabel().returncode == 0
    assert [f["roles"]["action"]["text"] for f in lines()[0]["findings"]] == ["comes", "must ring the bell"]
    *_, earlier, again = (message["content"] for message in server.requests[1]["messages"])
    assert earlier == first
    assert "finding 2" in again and "must toll the bell" in again and "finding 1" not in again


def test_the_wait_that_a_server_asks_for_is_kept(autolabel, server, monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr("anyio.sleep", sleep)
    server.scripts["Ben"] = [Reply({}, 429, {"Retry-After": "37"}), right]
    assert (autolabel().returncode, len(ids()), waits) == (0, 3, [pytest.approx(37, abs=2)])


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(401), "Check the key in DISCSEMI_API_KEY"),
        (error(404), "Check --llm"),
        (Reply({}, 429, {"Retry-After": "3600"}), "Retry-After: 3600"),
    ],
)
def test_a_refusal_of_all_requests_ends_the_run_and_keeps_what_is_done(autolabel, server, reply, advice):
    replies = iter([right])
    server.default = lambda name: next(replies, lambda name: reply)(name)
    result = autolabel("--jobs", 1)
    assert (result.returncode, len(ids()), len(server.requests)) == (1, 1, 2)
    assert advice in result.stderr


def test_a_run_ends_when_everything_fails(autolabel, server):
    write_texts(NAMES)
    server.default = error(400)
    result = autolabel("--jobs", 1)
    assert (result.returncode, len(server.requests), Path("labels.jsonl").exists()) == (1, 10, False)


def test_a_timeout_costs_one_passage_and_a_lost_connection_ends_the_run(autolabel, server, monkeypatch):
    monkeypatch.setattr(endpoint, "RETRIES", 0)
    write_texts(["Ben"])
    server.default = hanging(server)
    result = autolabel("--timeout", 1)
    assert (result.returncode, ids()) == (3, [])
    assert "Ben:0 is left unlabelled: no answer came within 1 s" in result.stderr
    server.default = Reply("{", headers={"Content-Length": 99})
    result = autolabel()
    assert (result.returncode, ids()) == (1, [])
    assert "cannot be reached" in result.stderr


def test_requests_run_side_by_side(autolabel, server):
    together = threading.Barrier(3, timeout=30)
    server.default = lambda name: (together.wait(), right(name))[1]
    assert (autolabel("--jobs", 3).returncode, len(server.requests)) == (0, 3)


@pytest.mark.skipif(sys.platform == "win32", reason="it sends a signal")
def test_a_stopped_run_keeps_its_work_and_resumes(command, autolabel, server):
    replies, waiting = iter([right, right]), threading.Event()
    server.default = lambda name: next(replies, lambda name: waiting.set() or hanging(server)(name))(name)
    arguments = [sys.executable, "-m", "spacy_discsemi", *command, *ROLES, "--jobs", "1"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        assert waiting.wait(120)
        assert len(ids()) == 2
        assert "another run is writing it" in autolabel().stderr
        process.send_signal(signal.SIGTERM)
        messages = process.communicate(timeout=30)[1]
    assert (process.returncode, "Traceback" in messages) == (130, False)
    assert "Labelled 2 of 3" in messages
    server.default, last = right, server.requests[-1]["name"]
    server.requests.clear()
    assert (autolabel().returncode, asked(server), ids()) == (0, [last], ["Ada:0", "Ben:0", "Cleo:0"])


def test_a_full_disk_is_reported(autolabel, monkeypatch):
    def add(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Output, "add", add)
    assert "labels.jsonl: cannot be written (No space left on device)" in autolabel().stderr


def test_a_limit_is_a_total_that_can_be_raised(autolabel, server):
    write_texts([*NAMES, *NAMES])
    autolabel("--limit", 4)
    first = asked(server)
    assert len(first) == 4 and first != NAMES[:4]
    autolabel("--limit", 4)
    assert asked(server) == []
    autolabel()
    assert sorted([*first, *asked(server)]) == NAMES


def test_a_dry_run_shows_a_prompt_and_neither_sends_nor_writes(autolabel, server):
    result = autolabel("--dry-run")
    assert (server.requests, sorted(path.name for path in Path().iterdir())) == ([], ["guide.md", "texts.jsonl"])
    autolabel()
    assert any(all(m["content"] in result.stdout for m in request["messages"]) for request in server.requests)
    assert "Passages to label: 3." in result.stderr and "tokens to be sent" in result.stderr


@pytest.mark.parametrize("change", ["another guide", "another model", "other examples or roles"])
def test_a_changed_setup_is_noticed_and_never_costs_a_persons_edits(autolabel, server, change, blank):
    autolabel()
    ada, ben, cleo = lines()
    ada["findings"][0]["label"] = "right"
    write_lines("labels.jsonl", [ada, ben, cleo := cleo | {"findings": []}])
    if change == "another guide":
        Path("guide.md").write_text("A duty is what someone has to do.", encoding="utf-8")
    options = {"another model": ["--llm", "large"], "other examples or roles": ["--roles", "ban=action"]}.get(
        change, []
    )
    asked(server)
    result = autolabel(*options)
    assert (result.returncode, asked(server)) == (1, [])
    assert f"labelled with {change}." in result.stderr
    server.default = error(401)
    autolabel(*options, "--force")
    assert lines() == [ada, ben, cleo]
    server.default = right
    assert (autolabel(*options, "--force").returncode, asked(server)) == (0, ["Ben", "Ben"])
    assert (lines()[::2], len(lines())) == ([ada, cleo], 3)
    assert [f.source for doc in formats.read("labels.jsonl", blank) for f in doc._.findings] == ["person", "model"]
    assert (autolabel(*options).returncode, asked(server)) == (0, [])


def test_a_changed_text_is_noticed_and_alone_asked_again(autolabel, server):
    autolabel()
    ada, ben, cleo = lines()
    Path("labels.jsonl").write_text("\r\n".join(map(json.dumps, [ada | {"note": "ok"}, ben, cleo])), encoding="utf-16")
    texts = Path("texts.jsonl")
    texts.write_text(texts.read_text().replace("Ada must", "Dan must").replace("Ben must", "Eve must"))
    assert "before the text of Ben changed" in autolabel().stderr
    asked(server)
    assert (autolabel("--force").returncode, asked(server)) == (0, ["Dan", "Eve"])
    assert [line["findings"][0]["roles"]["who"]["text"] for line in lines()] == ["Ada", "Dan", "Eve", "Cleo"]
    assert len(set(ids())) == 4


def test_other_labels_are_never_replaced(autolabel, server):
    write_lines("labels.jsonl", mine := [{"text": "Ring.", "findings": [duty("Ring")]}])
    assert "was not written by `discsemi autolabel`" in autolabel("--force").stderr
    assert "is also an input" in autolabel("--force", "--examples", "labels.jsonl").stderr
    assert (lines(), server.requests) == (mine, [])


@pytest.mark.parametrize("key", [KEY, ""])
def test_only_the_endpoint_is_contacted_and_with_only_its_key(autolabel, server, monkeypatch, key):
    with serving() as other:
        monkeypatch.setenv("DISCSEMI_API_KEY", key)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "secret")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: secret\nAuthorization: secret")
        for name in ("OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        server.default = Reply("", 307, {"Location": f"{other.url}/chat/completions"})
        assert "redirects" in autolabel().stderr
        assert other.requests == []
    headers = server.requests[0]["headers"]
    assert headers.get_all("Authorization") == ([f"Bearer {key}"] if key else None)
    assert "secret" not in str(headers)
    assert os.environ["OPENAI_API_KEY"] == "secret"


@pytest.mark.parametrize(
    "reply",
    [
        error(401, f"Wrong key: {KEY}."),
        error(403, "Wrong key: sk-Zq8****Wx55."),
        error(400, "x" * 285 + f" {KEY}"),
        Reply("Bearer sk-Zq81%2Fhunter%2BWx55 sk-Zq81\\/hunter+Wx55", 400),
        Reply({}, 418, {"Retry-After": KEY}),
        completion(None, refusal=KEY),
        completion(answer(duty(KEY), duty("ring") | {"label": KEY}, duty("ring", **{KEY: "fog"}))),
    ],
)
def test_the_key_is_never_shown_or_written(autolabel, server, reply):
    server.scripts["Ben"] = [reply]
    result = autolabel()
    everything = result.stdout + result.stderr + "".join(path.read_text() for path in Path().iterdir())
    assert result.returncode != 0
    assert [part for part in ("Zq8", "hunter", "Wx55") if part in everything] == []


def test_mistakes_are_named_before_anything_is_sent(cli, command, autolabel, server, monkeypatch):
    address = server.url.removeprefix("http://")
    assert "Give --examples" in cli(*command).stderr
    assert "distinct names" in autolabel("--roles", "ban=who,Who").stderr
    assert "takes an address" in autolabel("--endpoint", address).stderr
    assert "hunter" not in (message := autolabel("--endpoint", f"http://me:hunter@{address}").stderr)
    assert "without a password" in message
    assert "takes a name and a value" in autolabel("--setting", "seed").stderr
    monkeypatch.setitem(sys.modules, "openai", None)
    assert 'pip install ".[llm]"' in autolabel().stderr
    monkeypatch.setenv("DISCSEMI_API_KEY", "hunter\ntwo")
    assert "hunter" not in (message := autolabel().stderr) and "DISCSEMI_API_KEY has" in message
    assert server.requests == []


def test_settings_are_sent_and_a_refused_temperature_is_not(autolabel, server):
    server.scripts = {name: [error(400, "'temperature' does not support 0."), right] for name in ["Ada"]}
    assert autolabel("--setting", "max_tokens=50", "--setting", "reasoning_effort=low").returncode == 0
    first, second = (request for request in server.requests if request["name"] == "Ada")
    assert ("temperature" in first, "temperature" in second) == (True, False)
    assert (second["max_tokens"], second["reasoning_effort"]) == (50, "low")


def test_the_examples_give_the_scheme_and_the_most_similar_are_shown(cli, command, server):
    examples = [
        {"text": "Dogs must wear a lead at night.", "findings": [duty("must wear a lead", when="at night")]},
        {"text": "If fog comes, Ada must ring the bell.", "findings": [duty("must ring the bell", who="Ada")]},
        {"text": "Cats may roam.", "findings": [duty("may roam") | {"label": "right"}]},
        {"text": "If fog comes, the bell will ring.", "findings": []},
        {"text": "If fog comes, it is grey.", "findings": []},
    ]
    write_lines("examples.jsonl", [e | {"findings": [f | {"scheme": "yard"} for f in e["findings"]]} for e in examples])
    assert cli(*command, "--examples", "examples.jsonl", "--shots", 3).returncode == 0
    assert ids() == ["Ben:0", "Cleo:0"]
    assert lines()[0]["findings"][0]["scheme"] == "yard"
    system, *shown, _ = (message["content"] for message in server.requests[0]["messages"])
    assert "Labels: duty, right. Their roles: action, when, who." in system
    assert shown[::2] == [f"<passage>\n{examples[number]['text']}\n</passage>" for number in (0, 3, 1)]
    assert json.loads(shown[-1])["findings"][0]["roles"] == {
        "action": ["must ring the bell"],
        "when": [],
        "who": ["Ada"],
    }
    assert (
        "roles that --roles lacks: when"
        in cli(*command, "--examples", "examples.jsonl", "--roles", "Duty=who,action").stderr
    )


def test_relations_take_the_given_names_and_rows_are_not_shown(root):
    harbour, guide = root / "assets/examples/harbour", root / "assets/examples/llm/guide.md"
    prompter, _ = read_prompter(guide, [harbour / "passages.jsonl"], {"advice": ["trigger", "rule"]}, None, 4)
    assert prompter.scheme.groups == {
        ("rule", "trigger"): ["advice"],
        ("head", "dependent"): ["obligation", "permission"],
    }
    assert len(prompter.scheme.json_schema["properties"]["findings"]["items"]["anyOf"]) == 2
    shown = prompter.messages("If fog comes down, stay.")[-2]["content"]
    assert '{"rule": ["you should stay in the harbour"], "trigger": ["If fog comes down"]}' in shown
    prompter, notes = read_prompter(guide, [harbour / "labels.csv"], {}, None, 4)
    assert (list(prompter.scheme.roles), prompter.shots) == (["advice", "obligation", "permission"], [])
    assert "not shown" in notes[-1]


def actions(text, *findings):
    placed, faults = read_answer(answer(*findings), text, SCHEME)
    return [[text[start:end] for start, end in head] for head in sorted(f.head for f in placed)], len(faults)


def test_an_ellipsis_keeps_the_words_between_unless_an_end_is_in_doubt():
    text = "Ada must pay the fee to the clerk, who signs for the fee. The fee is low."
    assert actions(text, duty("must pay … the clerk")) == ([["must pay the fee to the clerk"]], 0)
    assert actions(text, duty("must pay ... for the fee")) == ([[text[4:56]]], 0)
    assert actions(text, duty("must pay … the fee")) == ([], 1)
    assert actions(text, duty("the … signs")) == ([], 1)


def test_repeated_words_are_placed_by_the_other_roles_or_in_turn():
    text = "Ada must pay. The sun rose over the bay, and all was well. Ben must pay."
    [finding], _ = read_answer(answer(duty("must pay", who="Ben")), text, SCHEME)
    assert finding.head == ((63, 71),)
    assert actions(text, duty("must pay"), duty("must pay")) == ([["must pay"], ["must pay"]], 0)
    assert actions(text, duty("must pay")) == ([], 1)


def test_an_answer_that_strays_from_the_schema_in_form_alone_is_read():
    loose = "```json\n" + answer({"label": "Duty", "roles": {"Action": "MUST  pay", "who": None}}) + "\n```"
    assert read_answer(loose, "Ada must pay.", SCHEME) == ({Placed("duty", (("action", ((4, 12),)),))}, [])


def test_an_example_that_is_read_as_an_answer_gives_its_finding():
    rng = random.Random(0)
    for _ in range(100):
        words = rng.choices("the fee is paid to a clerk".split(), k=70)
        first = rng.randrange(1, 30)
        start, end = len(" ".join(words[:first])) + 1, len(" ".join(words[: first + rng.randrange(15, 40)]))
        text, finding = " ".join(words), Placed("duty", (("action", ((start, end),)),))
        assert read_answer(write_answer([finding], text, SCHEME), text, SCHEME) == ({finding}, [])


@pytest.mark.skipif("DISCSEMI_TEST_ENDPOINT" not in os.environ, reason="DISCSEMI_TEST_ENDPOINT names no server")
def test_a_real_server_keeps_to_the_schema(cli, tmp_path, monkeypatch, root):
    """With llama.cpp: `llama-server -m MODEL.gguf`, and DISCSEMI_TEST_ENDPOINT=http://127.0.0.1:8080/v1."""
    monkeypatch.chdir(tmp_path)
    write_texts(NAMES[:2])
    result = cli(
        *("autolabel", "texts.jsonl", "--guide", root / "assets/examples/llm/guide.md", "-o", "labels.jsonl"),
        *("--examples", root / "assets/examples/harbour/passages.jsonl", "--roles", "obligation=trigger,rule"),
        *("--endpoint", os.environ["DISCSEMI_TEST_ENDPOINT"], "--llm", os.environ.get("DISCSEMI_TEST_LLM", "any")),
        *("--setting", "max_tokens=150", "--shots", 2),
    )
    print(result.stderr, lines())
    failures = [line for line in result.stderr.splitlines() if "left unlabelled" in line]
    assert len(lines()) + len(failures) == 2
    assert all(any(cause in line for cause in ("the words of", "cut off", "it has no")) for line in failures)
    assert "Tokens: 0 sent" not in result.stderr
