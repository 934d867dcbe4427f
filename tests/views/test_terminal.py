from spacy_discsemi import Finding
from spacy_discsemi.views.terminal import show_doc


def test_a_finding_shows_its_section_and_the_lead_in_that_reverses_it(blank):
    doc = blank("**5.2 Use**. The Buyer shall not:\n\n(a) sell the goods; or\n\n(b) copy the _manual_.")
    action = doc.char_span(doc.text.index("copy"), len(doc.text) - 1, alignment_mode="expand")
    doc._.findings = [Finding("prohibition", {"action": action}, "rules")]
    _, title, lead_in, role = (" ".join(str(line).split()) for line in show_doc(doc, 100, units=False))
    assert title == "1.00 rules: prohibition 5.2 Use by a person"
    assert (lead_in, role.rstrip(".")) == ("under The Buyer shall not:", "action copy the manual")
