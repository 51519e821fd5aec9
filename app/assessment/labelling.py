"""Expectedness, against the site's list of labelled reactions."""

import re

from app.assessment import facts
from app.assessment.finding import Answer
from app.case.model import Case, Drug, Reaction
from app.settings import Label, Settings


def label_of(drug: Drug, settings: Settings) -> Label | None:
    """By its reported name or substance. "Warfarin sodium" need not have warfarin's label, so no part of a name counts."""
    return next((label for label in reversed(settings.labels) if facts.fold(label.drug) in facts.names(drug)), None)


def expectedness(case: Case, drug: Drug, reaction: Reaction, label: Label | None) -> Answer[bool]:
    if record := facts.recorded_expectedness(case, drug, reaction):
        return Answer(record.expected, "As recorded in the case.")
    if label is None:
        return Answer(None, f"The settings hold no label for {drug.name}.")
    where = f"The label of {label.drug} (version {label.version})"
    listed = {_words(term): term for term in label.reactions}
    coded = reaction.code.term if reaction.code else None
    named = [_words(name) for name in (f"{reaction.site or ''} {reaction.name}", coded) if name]
    severe = [words | _words(reaction.severity or "") for words in named]
    term = next((listed[words] for words in (*severe, *named) if words in listed), None)
    if term is None:
        if wider := next((listed[words] for words in listed if words and any(words < each for each in named)), None):
            return Answer(False, f"{where} lists “{wider}”, but this reaction is more specific.")
        return Answer(False, f"{where} does not list it.")
    return Answer(True, f"{where} lists “{term}”.")


def _words(term: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", facts.fold(term)))
