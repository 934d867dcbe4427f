"""The baseline for `rules`: a finding for each modal verb, or phrase like one, in the parse of en_core_web_sm."""

import re

from spacy_discsemi import Finding, Unit

MODALS = {"must": "obligation", "shall": "obligation", "will": "obligation", "should": "recommendation"}
MODALS |= dict.fromkeys(("may", "can"), "permission")
PHRASES = {
    "obligation": r"agrees? (to|not)|undertakes? to|(is|are) (required|responsible|obligated)|(needs?|ha(s|ve)) to",
    "permission": r"(is|are) (entitled|permitted|allowed|free)|(reserves?|ha(s|ve)) the right|(hereby )?grants",
    "prohibition": r"(is|are) (prohibited|not (permitted|allowed))",
    "recommendation": r"(is|are) (recommended|encouraged)",
}
NO_DUTY = re.compile(r"\w+ (not )?(be (deemed|liable|construed|governed|entitled)|mean|survive|terminate|apply)\b")
A_RIGHT = re.compile(r"\w+ (have the right|be entitled|be free)\b")
NEGATIVE = re.compile(r"(no|neither|nothing|in no|under no)\b")
OPENERS = {
    "condition": r"if(?! any\b| appl)|when(ever)?|where|in (the event|case)|upon|once|provided|subject to|so long",
    "exception": r"unless|except|other than|without (the )?(\w+ )?(prior|written|express)",
    "deadline": r"within .*\b(hour|day|week|month|year)s?|no later than|not later than|on or before|annually|monthly",
}
INNER = {"advcl", "relcl", "acl", "pcomp", "csubj"}


def find(doc):
    return [finding for verb in doc if verb.pos_ in ("VERB", "AUX") and (finding := finding_at(verb))]


def finding_at(verb):
    if verb.dep_ in ("aux", "auxpass") or any(word.dep_ in INNER for word in (verb, *verb.ancestors)):
        return None
    doc, first = verb.doc, min(word.i for word in (verb, *verb.lefts) if word == verb or word.dep_.startswith("aux"))
    label = label_of(verb, first)
    if not label:
        return None
    chain = [verb, *(word for word in verb.ancestors if word in verb.conjuncts)]
    subject = next((word for head in chain for word in head.lefts if "subj" in word.dep_), None)
    roles = {"subject": [subtree(subject)]} if subject else {}
    end = min([verb.right_edge.i + 1, *(w.left_edge.i for w in verb.subtree if w.i > verb.i and starts_anew(w, verb))])
    for word in reversed(doc[verb.left_edge.i : end]):
        is_clause = word.dep_ in ("advcl", "prep", "advmod") and (word.head == verb or word.i > verb.i)
        span = subtree(word)
        role = next((role for role, opener in OPENERS.items() if re.match(rf"({opener})\b", span.text.lower())), None)
        if is_clause and role and not any(span.start < old.end and old.start < span.end for old in roles.get(role, ())):
            roles.setdefault(role, []).insert(0, span)
            if role != "deadline" and span.end >= end - 2 and span.start > verb.i:
                end = span.start
    words = doc[first : first + 6].text.lower()
    if A_RIGHT.match(words):
        label = "permission"
    elif NO_DUTY.match(words):
        label = "consequence" if roles.keys() & {"condition", "exception"} else None
    elif label != "recommendation" and is_negated(verb, subject):
        label = "prohibition"
    roles = {"action": [doc[first:end]]} | roles
    return label and Finding(label, {role: Unit.from_spans(*spans) for role, spans in roles.items()}, "rules")


def label_of(verb, first):
    words = verb.doc[first : first + 5].text.lower()
    is_imperative = verb.dep_ == "ROOT" and verb.tag_ == "VB" and not any("subj" in word.dep_ for word in verb.lefts)
    phrased = next((label for label, phrase in PHRASES.items() if re.match(rf"({phrase})\b", words)), None)
    return MODALS.get(verb.doc[first].lower_) or phrased or ("obligation" if is_imperative else None)


def is_negated(verb, subject):
    openings = (verb.sent, subtree(subject)) if subject else (verb.sent,)
    return any(word.dep_ == "neg" for word in verb.children) or any(NEGATIVE.match(s.text.lower()) for s in openings)


def starts_anew(word, verb):
    return word.dep_ == "conj" and word.left_edge.i > verb.i and any(left.tag_ == "MD" for left in word.lefts)


def subtree(word):
    return word.doc[word.left_edge.i : word.right_edge.i + 1]
