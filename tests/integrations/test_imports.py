"""The other libraries are optional."""

import subprocess
import sys
from importlib import import_module

import pytest


@pytest.mark.parametrize(
    ("module", "library", "extra"),
    [
        ("langchain", "langchain_core.documents", "langchain"),
        ("llama_index", "llama_index.core.node_parser", "llama-index"),
    ],
)
def test_a_missing_library_names_its_extra(monkeypatch, module, library, extra):
    monkeypatch.setitem(sys.modules, library, None)
    monkeypatch.delitem(sys.modules, f"spacy_discsemi.integrations.{module}", raising=False)
    with pytest.raises(ImportError, match=rf"pip install \"\.\[{extra}\]\""):
        import_module(f"spacy_discsemi.integrations.{module}")


def test_the_package_imports_neither():
    code = "import sys, spacy_discsemi.integrations; spacy_discsemi.chunks; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "spacy_discsemi.analysis.chunks" in modules
    assert not [name for name in modules if name.startswith(("langchain", "llama_index"))]
