"""HTML, e-mail and subtitles, and the Markdown that all such readers write."""

import subprocess
import sys
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from spacy_discsemi import formats, limits
from spacy_discsemi.errors import FileError
from spacy_discsemi.formats.documents import html, mail, subtitles
from spacy_discsemi.formats.documents.markdown import Element, tidy, to_markdown, to_record

FIXTURES = Path(__file__).parents[1] / "fixtures/documents"
MARKDOWN = MarkdownIt("commonmark").enable("table")
SIGNS = [*"* ** _ ` ``` ~~~ # > | [ ] ( ) ]: ! < <b> &amp; \\ = --- 1986. a b".split(), " ", " ", "\n"]
PROSE = "The ferry stayed in port because the wind rose."


@pytest.fixture
def read():
    def read_content(reader, content):
        data = content if isinstance(content, bytes) else content.encode()
        return to_record(reader.read(data, Path("a")), "a")["text"]

    return read_content


@given(st.lists(st.sampled_from(SIGNS), max_size=12).map("".join).map(tidy).filter(bool))
def test_a_paragraph_stays_text(text):
    text = text.replace("* ", "*a ")  # a typed bullet opens a list item
    tokens = MARKDOWN.parse(to_markdown([Element(text)]))
    assert [token.type for token in tokens] == ["paragraph_open", "inline", "paragraph_close"]
    assert "".join("\n" if child.type == "softbreak" else child.content for child in tokens[1].children) == text


@pytest.mark.parametrize("text", ["2 * 3 * 4 < 25 & so on", "a_b and c_d", "#1 is C:\\temp*", "[1] is (a) note"])
def test_nothing_is_escaped_without_need(text):
    assert to_markdown([Element(text)]) == text + "\n"


def test_the_libraries_are_imported_late():
    code = (
        "import sys; from spacy_discsemi.formats.documents import html, mail, pdf, subtitles, word; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pypdfium2", "docx", "webvtt"} & set(loaded)


def test_a_page_gives_the_text_that_it_was_made_of(blank):
    expected = (FIXTURES / "lease.md").read_text().replace("(a)", "a.").replace("(b)", "b.").replace("(c)", "c.")
    assert next(formats.read(FIXTURES / "lease.html", blank)).text == expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("", ""),
        (
            '<ol start="3"><li>a<ol type="i"><li>b<li value="4">c</ol><li><p>d<p>e</ol>',
            "3. a|   i. b|   iv. c|4. d|   e",
        ),
        ("<ol reversed><li>a<li>b</ol>", "2. a|1. b"),
        ("<h2>A <i>b</i>c<a href='#x'>¶</a></h2>d<br>e<br><br># f", "## A bc|d\ne|\\# f"),
        ("<blockquote>Go.<sup><a href='#n'>[1]</a></sup> Now.</blockquote>", "> Go. Now."),
        ("<p>a<!-- b -->c<span hidden>d</span> e<script>f</script></body></html><p>g", "ac e|g"),
        ("<pre>Typed\nprose.</pre><pre><code>x = 1</code></pre>", "Typed\nprose.|```\nx = 1\n```"),
        ("<p>Go.</p><aside>Mind it.</aside><p>Press <button>OK</button>.", "Go.|Mind it.|Press OK."),
        ("<p>- # 4 is free<p>2. > 3", "- \\# 4 is free|2. \\> 3"),
        ("<table><tr><td><h1>A</h1>b<td>c</table>", "# A|b|c"),
    ],
)
def test_html_structure(read, markup, expected):
    assert read(html, markup).removesuffix("\n") == expected.replace("|", "\n\n")


def test_html_table(read):
    assert read(html, "<table><tr><th>a<th>b<tr><td><td><p>c</table>") == "| a | b |\n| --- | --- |\n|  | c |\n"


@pytest.mark.parametrize(
    "markup",
    [
        "<header>Harbour news</header><nav>Menu</nav><main>{}</main><aside>Read on.</aside><footer>Ours.</footer>",
        "<div class='sidebar'>Read on.</div><div>{}</div><div id='footer'>Ours.</div>",
        "<ul><li><a href='/'>Home</a><li><a href='/a'>About</a></ul><p>{}",
        "<body class='sidebar'><form>{}</form>",
        "<nav><a href='/'>Home</a><p>{}",
        "<main></main><div class='has-sidebar'>{}</div>",
        "<article><aside>{}</aside></article>",
        "<header><a href='/'>Harbour</a><p>{}</header><button>Share</button>",
        "<font>" * 1000 + "{}",
    ],
)
def test_html_keeps_the_prose_and_nothing_around_it(read, markup):
    assert read(html, markup.format(PROSE)) == PROSE + "\n"


def test_html_keeps_short_sentences_beside_the_main_part(read):
    markup = f"<header>Be calm.</header><main>{PROSE * 9}</main><p>Stop if a rash appears.</p><footer>Ours.</footer>"
    assert read(html, markup) == f"Be calm.\n\n{PROSE * 9}\n\nStop if a rash appears.\n"


@pytest.mark.parametrize(("declared", "encoding"), [("", "utf-8"), ("", "utf-16"), ("<meta charset=koi8-r>", "koi8-r")])
def test_html_encodings(read, declared, encoding):
    assert read(html, f"{declared}<p>Паром</p>".encode(encoding)) == "Паром\n"


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("shift_jis", "cp932", "① 雨なら"),
        ("gb2312", "gb18030", "下雨—镕𠀀"),
        ("ks_c_5601-1987", "cp949", "똠 비"),
        ("windows-874", "cp874", "ขอบคุณ"),
        ("iso-2022-jp", "iso2022_jp", "雨なら"),
        ("iso-8859-9", "cp1254", "“Yağmur”"),
        ("iso-8859-1", "utf-8", "Saved again: café"),
        ("utf-16", "utf-8", "No wide text"),
    ],
)
def test_a_charset_means_what_it_does_in_browsers(read, label, codec, text):
    assert read(html, f"<meta charset={label}><p>{text}".encode(codec)) == text + "\n"
    assert read(mail, f"Content-Type: text/plain; charset={label}\n\n{text}".encode(codec)) == text + "\n"


def test_an_encoding_is_never_guessed(read):
    assert read(html, "<meta charset=iso-8859-1>“Café”".encode("cp1252")) == "“Café”\n"
    with pytest.raises(FileError, match="not UTF-8"):
        read(html, "<p>Café ".encode() + b"\xff")
    with pytest.raises(FileError, match="text/plain, a byte after 'No' is not UTF-8"):
        read(mail, b"Subject: a\n\nNo\xe8 je")


def test_html_limits(read, monkeypatch):
    with pytest.raises(FileError, match="nested too deeply"):
        read(html, "<div>" * 5000 + PROSE)
    with pytest.raises(FileError, match="binary"):
        read(html, (FIXTURES / "writer.docx").read_bytes())
    monkeypatch.setattr(limits, "MARKUP", 10)
    with pytest.raises(FileError, match="MiB of markup"):
        read(html, PROSE)


def message(plain=None, rich=None, **options):
    letter = EmailMessage()
    letter["Subject"] = "Monday"
    if plain:
        letter.set_content(plain, **options)
    if rich:
        letter.add_alternative(rich, subtype="html")
    letter.add_attachment("Not read.", filename="a.txt")
    return letter.as_bytes()


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (message("The café is shut.", charset="latin-1", cte="base64"), "The café is shut.\n"),
        (message(rich=f"<style>p {{}}</style><p>{PROSE}"), PROSE + "\n"),
        (message("You may not go.", "You may <s>not</s> go."), "You may go.\n"),
        (message("This message needs a mail program that shows HTML.", "<p>Pay now."), "Pay now.\n"),
        (message(PROSE, "<img src='cid:a'>"), PROSE + "\n"),
        (message(rich="<a href=a>Lease</a><p>Sign it.<footer>Or lose it"), "Lease\n\nSign it.\n\nOr lose it\n"),
        (message("> Why \n> not?\n\nIt \nrained.", params={"format": "flowed"}), "> Why not?\n\nIt rained.\n"),
        (message("# 4 is free.\n-- \nThe office"), "\\# 4 is free.\n\n--\n\nThe office\n"),
    ],
    ids=["encoded", "html", "both", "stub", "picture", "links", "flowed", "signs"],
)
def test_mail_gives_its_body(read, data, expected):
    assert read(mail, data) == expected


@pytest.mark.parametrize(("data", "problem"), [(message(), "only attachments"), (PROSE, "no headers")], ids=["a", "b"])
def test_mail_without_a_message_is_refused(read, data, problem):
    with pytest.raises(FileError, match=problem):
        read(mail, data)


SUBRIP = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>We stayed</i> in

2
00:00:06,000 --> 00:00:07,000 X1:4
port until

1986

3
00:00:07,000 --> 00:00:08,000
- Why?
- Wind.

4
00:00:20,000 --> 00:00:21,000
Later it fell below
7
"""
WEBVTT = """WEBVTT - Harbour
Kind: captions

NOTE Not spoken

opening
00:01.000 --> 00:02.000 align:start
<v Skipper>We <00:01.500><c>stayed</c>

00:02.000 --> 00:03.000
<v Skipper>in port &amp; slept.

00:03.000 --> 00:04.000
<v Mate>No.
No.
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_subtitles_are_running_speech(read, line_end):
    expected = "We stayed in port until 1986\n\nWhy?\n\nWind.\n\nLater it fell below 7\n"
    assert read(subtitles, SUBRIP.replace("\n", line_end)) == expected
    assert read(subtitles, WEBVTT.replace("\n", line_end)) == "We stayed in port & slept.\n\nNo. No.\n"


def test_struck_subtitles_are_left_out(read):
    assert read(subtitles, "1\n00:00:01,000 --> 00:00:02,000\nWe <s>never</s> stay.") == "We stay.\n"


def test_rolling_captions_are_read_once(read):
    shown = [" \nwe stayed", "we stayed\nin port", "in port\nall day"]
    cues = "".join(f"\n\n00:0{i}.000 --> 00:0{i + 1}.000\n{text}" for i, text in enumerate(shown))
    assert read(subtitles, "WEBVTT" + cues) == "we stayed in port all day\n"


def test_malformed_subtitles_are_refused(read):
    with pytest.raises(FileError, match="line 6: the cue's times"):
        read(subtitles, SUBRIP.replace("00:00:06,000", "00:00:6"))
    with pytest.raises(FileError, match="no subtitles"):
        read(subtitles, PROSE)
