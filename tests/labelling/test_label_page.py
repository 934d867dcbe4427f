"""The page in a real browser, against the real command."""

import json
import re
import subprocess
import sys

import pytest

import spacy_discsemi
from spacy_discsemi import formats
from spacy_discsemi.formats.samples import draw

RULE = "🔑 If the wind rises, you must stay in the <b>inner</b> harbour. Boats are small. They tip easily."
SUBJECTS = ["the tide turns", "fog comes in", "the gate is shut", "ice forms", "a flag is up", "night falls"]
DEEDS = ["call the office", "slow down", "wear a jacket", "show a light", "wait outside", "pay the fee"]


@pytest.fixture
def label(browser, tmp_path):
    """Run the command on these texts, and open its page. The page may raise no error and fetch nothing else."""
    runs, page, seen = [], browser.new_page(), []
    page.on("pageerror", lambda error: seen.append(error))
    page.on("request", lambda request: request.url.startswith(("http://127.0.0.1:", "data:")) or seen.append(request))

    def run(texts, *options):
        records = ({"text": text} if isinstance(text, str) else text for text in texts)
        (tmp_path / "texts.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        command = [sys.executable, "-m", "spacy_discsemi", "label", "texts.jsonl", "-o", "labels.jsonl", "--no-browser"]
        runs.append(subprocess.Popen([*command, *options], cwd=tmp_path, stdout=subprocess.PIPE, text=True))
        page.goto(runs[-1].stdout.readline().strip())
        page.wait_for_selector("#passage:not(:empty)", timeout=90_000)
        return page, runs[-1]

    yield run
    page.close()
    for process in runs:
        process.kill()
        process.communicate()
    assert seen == []


def press(page, *keys):
    for key in keys:
        if key in ("Enter", "k"):
            page.wait_for_function("() => performance.now() - shownAt > GLANCE")
        page.keyboard.press(key)
        page.evaluate("queue")


def marked(page):
    page.evaluate("queue")
    return [(side.get_attribute("data-role"), side.inner_text()) for side in page.locator("#passage .side").all()]


def place_of(page, word):
    """The middle of a word's height, at its two ends."""
    box = page.evaluate(
        """word => {
            const nodes = document.createTreeWalker(byId("passage"), NodeFilter.SHOW_TEXT);
            while (!nodes.nextNode().data.includes(word));
            const node = nodes.currentNode;
            const range = new Range(), start = node.data.indexOf(word);
            range.setStart(node, start), range.setEnd(node, start + word.length);
            return range.getBoundingClientRect().toJSON();
        }""",
        word,
    )
    return [(x, box["y"] + box["height"] / 2) for x in (box["left"] + 5, box["right"] - 5)]


def drag(page, first, last):
    page.mouse.move(*place_of(page, first)[0])
    page.mouse.down()
    page.mouse.move(*place_of(page, last)[1])
    page.mouse.up()
    page.evaluate("queue")


def saved(tmp_path):
    lines = map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())
    return [
        [(r["label"], r["arg1"]["text"], r["arg2"]["text"], r["head"]) for r in line["relations"]] for line in lines
    ]


def test_by_keyboard_and_mouse_and_through_a_kill(label, tmp_path, violations):
    options = "--labels", "duty,<i>why</i>", "--seed", "duty=must", "--roles", "duty=trigger,rule"
    page, process = label([RULE], *options)
    assert marked(page) == [("trigger", "If the wind rises"), ("rule", "you must stay in the <b>inner</b> harbour")]
    assert page.locator("i, #passage b").count() == 0
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert violations(page) == []
    press(page, "Enter")
    assert "Accept or reject" in page.inner_text("#error")
    press(page, "q", "Shift+ArrowRight", "r", "ArrowRight", "s")
    assert [text for _, text in marked(page)][1].endswith("Boats are small") and marked(page)[0] == (
        "rule",
        "the wind rises",
    )
    press(page, "u", "Control+z", "r")
    page.mouse.click(*place_of(page, "stay")[0])
    assert marked(page) == [("trigger", "the wind rises"), ("rule", "you must stay")]
    press(page, "a", *["ArrowDown", "x"] * (page.locator(".finding").count() - 1), "Escape")
    drag(page, "They", "easily")
    drag(page, "Boats", "small")
    page.click("#labels button:nth-child(2)")
    assert marked(page) == [("head", "Boats are small"), ("dependent", "They tip easily")]

    process.kill()
    process.wait()
    press(page, "Enter")
    assert "does not answer" in page.inner_text("#error") and saved(tmp_path) == []
    page, process = label([RULE], *options)
    press(page, "n", " ", "ArrowRight", " ", "2", "Enter")
    assert saved(tmp_path) == [
        [
            ("duty", "the wind rises", "you must stay", "arg2"),
            ("<i>why</i>", "Boats are small", "They tip easily", "arg1"),
            ("<i>why</i>", "If the wind rises", "Boats are small", "arg2"),
        ]
    ]
    page.fill("#names li:nth-child(1) input", "task")
    press(page, "Tab", "Control+a")
    page.keyboard.type("reason")
    press(page, "Enter")
    page.click("#finished button")
    page.wait_for_selector("#document:has-text('reopened')")
    assert page.locator(".finding .label").all_inner_texts() == ["task", "reason", "reason"]
    process.terminate()  # as Ctrl-C does, which a job in the background would ignore
    assert process.wait(30) == 0


def test_the_finder_learns_is_measured_and_is_saved(label, browser, tmp_path):
    texts = [f"Boat {len(a)} is old. If {a}, you must {b}." for a in SUBJECTS for b in DEEDS]
    page, _ = label(texts, "--labels", "duty")

    def finish(count):
        for _ in range(count):
            page.wait_for_selector("#passage:not(:empty)", timeout=90_000)
            while page.locator(".finding.suggested").count():
                press(page, "a")
            press(page, "Enter")

    press(page, "x", "Enter")  # a slip
    finish(14)
    page.wait_for_selector("#progress:has-text('learned from 14')", timeout=90_000)
    assert re.search(r"If .*, you must", page.inner_text("#finished .disputed"))
    assert page.locator("#finished .disputed").count() == 1 and "0 findings" in page.inner_text("#finished .disputed")
    page.check("#measure")
    finish(7)
    assert re.match(r"Precision 100% \(\d+ to 100\)", page.inner_text("#estimate"))

    other = browser.new_page()
    other.goto(page.url)
    other.wait_for_selector("#passage:not(:empty)")
    press(page, "k")
    other.wait_for_function("text => byId('passage').textContent === text", arg=page.text_content("#passage"))
    other.close()

    page.click("#save")
    page.wait_for_selector("#model:has-text('Saved in labels-model')", timeout=120_000)
    (found,) = spacy_discsemi.load(tmp_path / "labels-model")("If the rope breaks, you must tell us.")._.relations
    assert (found.label, found.arg2.text) == ("duty", "you must tell us")


def test_passages_without_suggestions(label, tmp_path):
    page, _ = label(["Boats are small. They tip easily.", "Ships are large. They stay upright."], "--labels", "why")
    press(page, "n", " ")
    page.evaluate("refresh()")
    press(page, " ", "a")
    page.wait_for_function("() => performance.now() - shownAt > GLANCE")
    page.dblclick("[data-key=Enter]")
    page.evaluate("queue")
    assert [len(relations) for relations in saved(tmp_path)] == [1]


def findings_in(tmp_path, blank):
    return [
        [(f.scheme, f.label, f.source, {name: unit.text for name, unit in f.roles.items()}) for f in doc._.findings]
        for doc in formats.read(tmp_path / "labels.jsonl", blank)
    ]


def found(scheme, label, **roles):
    return {"scheme": scheme, "label": label, "score": 0.8, "source": "model", "roles": roles}


def test_a_models_findings_of_many_roles_are_corrected(label, tmp_path, blank, violations):
    text = "If fog comes, the crew must slow down within an hour and may anchor, when night falls. Boats are small."
    findings = [
        found("rules", "obligation", action="must slow down within an hour", subject="crew", exception="If fog comes"),
        found("rules", "permission", action="are small"),
    ]
    page, _ = label([{"text": text, "findings": findings}])
    press(page, "Shift+E", "Delete", "Shift+S", "q", "Shift+ArrowLeft", "Shift+D")
    drag(page, "within", "hour")
    press(page, "Shift+C", *["ArrowLeft"] * 2, " ")
    drag(page, "when", "falls")
    press(page, "+", "Shift+C")
    assert [role for role, _ in marked(page)] == ["condition", "subject", "action", "deadline", "condition"]
    assert violations(page) == []
    press(page, "a", "x")
    page.mouse.move(*place_of(page, "may")[0])
    page.mouse.down()
    page.mouse.move(*place_of(page, "anchor")[1])
    page.evaluate("getSelection().collapseToEnd()")  # as Chromium does at times
    page.mouse.up()
    press(page, "2")
    drag(page, "the", "crew")
    page.click("#roles button:has-text('subject')")
    assert findings_in(tmp_path, blank) == []
    press(page, "Enter")
    rule = {"action": "must slow down within an hour", "subject": "the crew", "deadline": "within an hour"}
    assert findings_in(tmp_path, blank) == [
        [
            ("rules", "obligation", "person", rule | {"condition": "If fog comes when night falls"}),
            ("rules", "permission", "person", {"action": "may anchor", "subject": "the crew"}),
        ]
    ]


def test_a_sample_is_checked(label, tmp_path, blank):
    text = "The ladder slipped. He fell."
    reports = [
        {"id": i, "text": text, "findings": [found("falls", f"c{i}", cause="ladder slipped")]} for i in range(10)
    ]
    page, process = label(reports, "--check", "3")
    press(page, "k", "Enter", "a", "Enter", "0", "Enter", "x")
    assert page.inner_text("#document").endswith("(3 of 3)")
    page.mouse.click(*place_of(page, "fell")[0])
    press(page, "2", "Enter")
    assert "The sample is checked" in page.inner_text("#prompt")
    first = draw(tmp_path / "texts.jsonl", 1)[0]["id"]
    assert findings_in(tmp_path, blank) == [
        [("falls", name, "person", {"cause": words})]
        for name, words in [(f"c{first}", "ladder slipped"), ("c9", "ladder slipped"), ("c1", "He fell")]
    ]
    process.terminate()
    assert process.wait(30) == 0


def test_mistakes_end_it_with_a_message(cli, root, tmp_path):
    text, output = root / "assets/examples/ferry.md", tmp_path / "labels.jsonl"
    (tmp_path / "empty.txt").write_text("")
    for arguments, message in [
        ((text, "-o", output), "Name your labels"),
        ((text, "--labels", "a", "-o", tmp_path / "labels.csv"), "must end in .jsonl"),
        ((tmp_path / "empty.txt", "--labels", "a", "-o", output), "no prose"),
        ((text, "--roles", "a=who,Who,deed", "-o", output), "must be different names"),
        ((text, "--check", "5", "-o", output), "has no findings"),
        ((text, "--check", "5", "-m", "rules", "-o", output), "Leave out -m"),
        ((text, "--labels", "a", "--base", "absent", "-o", output), "absent"),
    ]:
        result = cli("label", *arguments, "--no-browser")
        assert result.returncode == 1 and message in result.stderr
    assert not output.exists()
