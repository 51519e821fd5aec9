"""Expectedness, against the site's list of labelled reactions."""

from app.assessment import facts
from app.assessment.conclusion import Conclusion
from app.assessment.words import stated
from app.case.model import Case, Code, Drug, Reaction
from app.settings import Product, Settings
from app.terminology.products import products_of
from inference.coding.words import tokens
from inference.text.folding import fold_words


def label_of(drug: Drug, settings: Settings) -> Product | None:
    """By its whole name or substance, since a combination or another form has a label of its own.

    There is none where the drug may be several products whose labels differ.
    """
    found = [each for each in products_of(drug, settings.products) if each.label_version]
    return found[-1] if len({each.reactions for each in found}) == 1 else None


def expectedness(case: Case, drug: Drug, reaction: Reaction, label: Product | None) -> Conclusion[bool]:
    if record := facts.recorded_expectedness(case, drug, reaction):
        return Conclusion(record.expected, "As recorded in the case.")
    if label is None:
        return Conclusion(None, f"The product register holds no single label for {drug.name}.")
    where = f"The label of {label.names[0]} (version {label.label_version})"
    listed = {words: each.wording for each in label.reactions if (words := _words(each.wording))}
    coded = reaction.code.term if reaction.code else None
    names = [words for name in (f"{reaction.site or ''} {reaction.name}", coded) if (words := _words(name or ""))]
    # The label's wordings of the same preferred term are further names of the reaction.
    names += [_words(each.wording) for each in label.reactions if _same_preferred_term(each.code, reaction.code)]
    if facts.outcome(case, reaction) == "fatal" or "death" in reaction.criteria:
        grade, graded = "fatal", "does not say that it can be fatal"
    elif stated("severe", reaction.severity or ""):
        grade, graded = "severe", "this reaction is more severe"
    else:
        grade = graded = ""
    for words, term in listed.items():
        qualifier = (grade and stated(grade, term)) or (grade != "fatal" and reaction.severity) or ""
        if any(words == name | _words(qualifier) for name in names) and (not grade or stated(grade, term)):
            return Conclusion(True, f"{where} lists “{term}”.")
    if same := next((listed[name] for name in names if name in listed), None):
        return Conclusion(not grade, f"{where} lists “{same}”{f', but {graded}' * bool(grade)}.")
    if not reaction.bleeding and not grade and (unsited := listed.get(_words(reaction.name))):
        return Conclusion(None, f"{where} lists “{unsited}”. Judge whether the site makes this reaction more specific.")
    if wider := next((term for words, term in listed.items() if any(words < name for name in names)), None):
        return Conclusion(False, f"{where} lists “{wider}”, but this reaction is more specific.")
    return Conclusion(False, f"{where} does not list it.")


def _same_preferred_term(one: Code | None, other: Code | None) -> bool:
    if not (one and other and one.code and one.system == other.system):
        return False
    return one.code == other.code or (one.preferred or one.code) == (other.preferred or other.code)


def _words(term: str) -> frozenset[str]:
    return frozenset(tokens(fold_words(term)))
