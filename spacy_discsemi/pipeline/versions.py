"""The format of saved pipelines."""

from typing import Any

from ..errors import PipelineError

FORMAT = 2


def check_format(meta: dict[str, Any]) -> None:
    """Record the format in a new pipeline's meta, and refuse a saved one whose format is newer."""
    if (found := meta.setdefault("discsemi_format", FORMAT)) not in range(1, FORMAT + 1):
        raise PipelineError(f"This pipeline is saved in format {found}, not {FORMAT}. Upgrade spacy-discsemi.")
