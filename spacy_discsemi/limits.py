"""The most that is read. Each limit lies well above real files, and docs/reference/limits.md lists them."""

DOCUMENT = 5_000_000  # characters
WORD = 500  # characters without white space that are still split into tokens, which takes quadratic time
FILE = 256 << 20  # bytes of a file that is held in memory, after unpacking
LINE = 128 << 20  # bytes
WORKBOOK = 100 << 20  # bytes, after unpacking
MARKUP = 64 << 20  # bytes of HTML, of a Word file's XML or of subtitles, after unpacking
PAGES = 5_000  # of a PDF
PAGE = 200_000  # characters on one page of a PDF
PACKING = 200  # how many times its size a file may unpack to
NESTING = 10_000  # levels of brackets or XML elements


def unpacked(packed: int) -> int:
    """How many bytes that many packed ones may give."""
    return PACKING * packed + (32 << 20)
