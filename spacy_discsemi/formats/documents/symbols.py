"""Fonts that draw other signs than their letters: an `m` in Symbol shows as µ."""

UNKNOWN = "\ufffd"
UNKNOWN_SIGNS = "signs that cannot be read"

_SYMBOL_FROM_32 = " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼"
_SYMBOL_FROM_161 = "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪\ufffd⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"


def _signs(letters: str, signs: str) -> dict[int, str]:
    return dict(zip(map(ord, letters), signs, strict=True))


_FONTS = {
    "symbol": dict(enumerate(_SYMBOL_FROM_32, 32)) | dict(enumerate(_SYMBOL_FROM_161, 161)),
    "wingdings": _signs("(*CDJKLlnopqruvx¡§¨«Øßàáâçèïðóûüýþ\x9f", "☎✉👍👎☺😐☹●■☐☐☐☐◆❖☒○▪☐★➢←→↑↓←→⇦⇨⇔✗✓☒☑•"),
    "wingdings 2": _signs("*OPQRST£\x97", "☐✗✓☒☑☒☒☐•"),
    "wingdings 3": {},
    "webdings": _signs("acr", "✓☐✗"),
    "zapf dingbats": _signs("345678lno", "✓✔✕✖✗✘●■☐"),
    "mt extra": {},
}
_PRIVATE = 0xF000  # Word adds it to the codes of such fonts


def in_font(text: str, font: str) -> str:
    """The signs that the text shows in that font."""
    signs = _FONTS.get(font.lower())
    if signs is None:
        return text
    return "".join(_sign(letter, signs) for letter in text)


def symbol(code: int, font: str) -> str:
    """The sign that a font has at that place."""
    sign = in_font(chr(code), font) if 0 < code < 0x110000 else UNKNOWN
    return UNKNOWN if _PRIVATE <= ord(sign) <= _PRIVATE + 255 else sign


def _sign(letter: str, signs: dict[int, str]) -> str:
    code = ord(letter) - _PRIVATE if ord(letter) >> 8 == _PRIVATE >> 8 else ord(letter)
    return chr(code) if code > 255 or chr(code).isspace() else signs.get(code, UNKNOWN)
