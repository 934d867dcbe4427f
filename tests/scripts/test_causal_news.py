import causal_news
import pytest
from causal_corpus import make_doc


@pytest.mark.parametrize(
    ("link", "cause", "count"),
    [("due to", "low pay", 1), ("", "to win a rise", 0), ("if", "pay fell", 0), ("", "demanding a rise", None)],
)
def test_purposes_and_conditions_are_no_causes(blank, link, cause, count):
    text = " ".join(f"Staff struck {link} {cause}".split())
    passage = causal_news.as_passage(make_doc(blank, "a", text, [((text.index(cause), len(text)), (0, 12))]))
    assert (passage and len(passage["findings"])) == count
