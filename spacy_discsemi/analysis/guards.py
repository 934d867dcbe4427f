"""Keeping a spreadsheet from taking the text of a CSV cell for something else."""

import re

_FORMULA = re.compile(r"'*\s*(?:[=@]|[+-](?![\d.,]*$))")
_MONTH = r"(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]{0,6}+"
_VALUE = re.compile(
    rf"'*\s*(?:(?:true|false)\s*$|(?=(?:{_MONTH}|[ap]m|[\d\s.,:/%$€£¥()et+-])++$)\D*\d)|'*[+-]", re.IGNORECASE
)


def guarded(text: str, *, values: bool = True) -> str:
    """Text for a CSV cell, behind an apostrophe if it could pass for a formula or, with `values`, a date or number."""
    return "'" + text if _FORMULA.match(text) or (values and _VALUE.match(text)) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and guarded(text[1:]) == text else text
