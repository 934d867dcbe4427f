"""The arguments' lengths, places and direction, and how much they repeat each other."""

from .view import Features, View


def position(view: View) -> Features:
    for (role, words), place in zip(view.by_role(), view.places, strict=True):
        yield f"{role} length {min(len(words).bit_length(), 5)}", 0.4
        yield f"{role} opens {place.opens_sentence}", 0.5
        yield f"{role} closes {place.closes_sentence}", 0.3
        yield f"{role} at {(place.first // 16).bit_length()}", 0.4
    if len(view.places) == 2:
        first, second = view.places
        together = first.sentence == second.sentence
        gap = (max(second.first - first.last - 1, 0) // 4).bit_length()
        shared = {word for word in view.words[0] if len(word) > 3} & set(view.words[1])
        for key in (f"head {view.head}", f"together {together}", f"{view.head} {together}", f"{view.head} gap {gap}"):
            yield key, 0.7
        apart = (second.sentence - first.sentence).bit_length()
        whole = [(place.opens_sentence, place.closes_sentence) for place in view.places]
        for key in (f"sentences {apart}", f"{view.head} sentences {apart}", f"{view.head} {together} {whole}"):
            yield key, 0.6
        yield f"blocks {min(second.block - first.block, 3)}", 0.4
        yield f"capitals {[forms[0][0].isupper() for forms in view.forms]}", 0.4
        yield f"shared {min(len(shared), 2)}", 0.4
