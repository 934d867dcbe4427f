"""Plain data on a Doc, in the `attrs` of an empty span group.

That is the one place on a Doc that survives `DocBin`, multiprocessing and retokenising.
"""

from typing import Any

from spacy.tokens import Doc, SpanGroup

from .errors import AnnotationError

STORE = "discsemi"
VERSION = 1


def stored(doc: Doc, key: str) -> Any:
    """One entry of the store, or None."""
    if STORE not in doc.spans:
        return None
    data = doc.spans[STORE].attrs
    if data.get("version", VERSION) > VERSION:
        raise AnnotationError(f"This Doc's annotations have format {data['version']}. Upgrade spacy-discsemi.")
    return data.get(key)


def store(doc: Doc, **entries: Any) -> None:
    """Replace entries of the store. Copies of a Doc may share the old data, so it is never changed in place."""
    stored(doc, "version")  # refuses a newer one
    data = doc.spans[STORE].attrs if STORE in doc.spans else {}
    doc.spans[STORE] = SpanGroup(doc, name=STORE, attrs={**data, **entries, "version": VERSION})


def copy_store(source: Doc, target: Doc) -> None:
    if stored(source, "version"):
        store(target, **source.spans[STORE].attrs)
