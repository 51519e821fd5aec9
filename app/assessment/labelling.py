"""Expectedness, against the site's list of labelled reactions."""

from functools import lru_cache

from app.assessment import facts
from app.assessment.conclusion import Conclusion
from app.assessment.words import stated
from app.case.model import Case, Code, Drug, Reaction
from app.settings import Product, Settings
from app.terminology.products import products_of
from inference.coding.words import tokens
from inference.text.folding import fold_words
from resources.translations import tr, tr_later

# By what sets the reaction apart from the label's.
_LISTED = {
    "": tr_later("The label of {product} (version {version}) lists “{term}”."),
    "fatal": tr_later(
        "The label of {product} (version {version}) lists “{term}”, but does not say that it can be fatal."
    ),
    "severe": tr_later("The label of {product} (version {version}) lists “{term}”, but this reaction is more severe."),
}


def label_of(drug: Drug, settings: Settings) -> Product | None:
    """By its whole name or substance, since a combination or another form has a label of its own.

    There is none where the drug may be several products whose labels differ.
    """
    found = [each for each in products_of(drug, settings.products) if each.label_version]
    return found[-1] if found and all(each.reactions == found[-1].reactions for each in found) else None


def expectedness(case: Case, drug: Drug, reaction: Reaction, label: Product | None) -> Conclusion[bool]:
    if record := facts.recorded_expectedness(case, drug, reaction):
        return Conclusion(record.expected, tr("As recorded in the case."))
    if label is None:
        return Conclusion(None, tr("The product register holds no single label for {drug}.", drug=drug.name))
    where = {"product": label.names[0], "version": label.label_version}
    listed = {words: each.wording for each in label.reactions if (words := _words(each.wording))}
    coded = reaction.code.term if reaction.code else None
    names = [words for name in (f"{reaction.site or ''} {reaction.name}", coded) if (words := _words(name or ""))]
    # The label's wordings of the same preferred term are further names of the reaction.
    names += [_words(each.wording) for each in label.reactions if _same_preferred_term(each.code, reaction.code)]
    if facts.outcome(case, reaction) == "fatal" or "death" in reaction.criteria:
        grade = "fatal"
    elif stated("severe", reaction.severity or ""):
        grade = "severe"
    else:
        grade = ""
    for words, term in listed.items():
        qualifier = (grade and stated(grade, term)) or (grade != "fatal" and reaction.severity) or ""
        if any(words == name | _words(qualifier) for name in names) and (not grade or stated(grade, term)):
            return Conclusion(True, tr(_LISTED[""], term=term, **where))
    if same := next((listed[name] for name in names if name in listed), None):
        return Conclusion(not grade, tr(_LISTED[grade], term=same, **where))
    if not reaction.bleeding and not grade and (unsited := listed.get(_words(reaction.name))):
        return Conclusion(
            None,
            tr(
                "The label of {product} (version {version}) lists “{term}”. Judge whether the site makes this "
                "reaction more specific.",
                term=unsited,
                **where,
            ),
        )
    if wider := next((term for words, term in listed.items() if any(words < name for name in names)), None):
        return Conclusion(
            False,
            tr(
                "The label of {product} (version {version}) lists “{term}”, but this reaction is more specific.",
                term=wider,
                **where,
            ),
        )
    return Conclusion(False, tr("The label of {product} (version {version}) does not list it.", **where))


def _same_preferred_term(one: Code | None, other: Code | None) -> bool:
    if not (one and other and one.code and one.system == other.system):
        return False
    return one.code == other.code or (one.preferred or one.code) == (other.preferred or other.code)


@lru_cache(maxsize=1 << 14)  # a label is read again for each reaction of each case
def _words(term: str) -> frozenset[str]:
    return frozenset(tokens(fold_words(term)))
