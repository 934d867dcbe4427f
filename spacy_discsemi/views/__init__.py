"""Ways to show an analysis to a reader."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Text that cannot drive a terminal."""
    return _CONTROL.sub("\ufffd", str(text))
