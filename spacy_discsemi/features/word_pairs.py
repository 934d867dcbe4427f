"""Every lemma of the first argument with every lemma of the second (Hernault et al. 2011, section 3.2)."""

from itertools import product

from .view import Features, View

MOST_LEMMAS = 60  # of an argument, which keeps the number of pairs bounded


def word_pairs(view: View) -> Features:
    lemmas = [[t.lemma_.lower() for t in tokens if not t.is_punct][:MOST_LEMMAS] for tokens in view.tokens]
    return ((f"{a} {b}", 1.0) for a, b in product(*lemmas)) if len(lemmas) == 2 else ()
