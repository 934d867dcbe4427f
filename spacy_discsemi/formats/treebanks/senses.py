"""The names of PDTB senses, such as `Contingency.Cause.Reason`."""

import re

_SENSE = re.compile(r"(?:temporal|contingency|comparison|expansion)\.", re.IGNORECASE)


def is_sense(label: str) -> bool:
    return bool(_SENSE.match(label))


def second_level(sense: str) -> str:
    return ".".join(sense.lower().split(".")[:2])
