"""Production rules and border nodes (Hernault et al. 2011, section 3.2), on phrases projected from dependencies.

A word with dependents projects one phrase, named after its part of speech, whose children are the word's own tag
and the dependents' nodes in text order. A word without dependents is a leaf.
"""

from spacy.tokens import Token

from .view import Features, View

_PHRASES = {"NOUN": "NP", "PROPN": "NP", "PRON": "NP", "NUM": "NP", "ADP": "PP", "ADJ": "ADJP", "ADV": "ADVP"}


def _tag(token: Token) -> str:
    return token.tag_ or token.pos_


def _node(token: Token, children: list[Token]) -> str:
    if not children:
        return _tag(token)
    if token.pos_ not in ("VERB", "AUX"):
        return _PHRASES.get(token.pos_, "XP")
    roles = {child.dep_ for child in children}
    return "SBAR" if "mark" in roles else "S" if any("subj" in role for role in roles) else "VP"


def rules(view: View) -> Features:
    """The rules of the subtrees that hold just each argument's words, those from tag to word included."""
    for side, tokens in enumerate(view.tokens):
        below: dict[Token, list[Token]] = {token: [] for token in tokens}
        for token in tokens:
            if token.head != token and token.head in below:
                below[token.head].append(token)
        for token, children in below.items():
            yield f"{side} {_tag(token)} -> {token.lower_}", 1.0
            if children:
                nodes = (_tag(t) if t == token else _node(t, below[t]) for t in sorted([token, *children]))
                yield f"{side} {_node(token, children)} -> {' '.join(nodes)}", 1.0


def border(view: View) -> Features:
    """Tag and lexical head of Nw and Nr, the sisters that meet at the border, and of their parent Np."""
    if len(view.tokens) != 2 or not all(view.tokens) or view.places[0].last + 1 != view.places[1].first:
        return
    left, right = ([token, *token.ancestors] for token in (view.tokens[0][-1], view.tokens[1][0]))
    if left[-1] != right[-1]:
        return
    parent = next(token for token in left if token in right)
    nodes = {"Np": (_node(parent, list(parent.children)), parent)}
    for name, path in (("Nw", left), ("Nr", right)):
        token = path[max(path.index(parent) - 1, 0)]
        nodes[name] = (_tag(token) if token == parent else _node(token, list(token.children)), token)
    for name, (tag, token) in nodes.items():
        yield f"{name} tag {tag}", 1.0
        yield f"{name} head {token.lower_}", 1.0
