"""What a case says, where it may say it in more than one place."""

import re
from functools import lru_cache

from msgspec.structs import replace

from app.case.dates import PartialDate, earliest, latest
from app.case.model import CRITERIA, Assessment, Case, Drug, Reaction
from inference.scheme import SUSPECT_ROLES
from inference.text.folding import fold_key, fold_words
from inference.text.rule_files import any_word

_UNKNOWN = re.compile(f"(?:patient )?{any_word('unknown_value')}?")
_DEATH = re.compile(any_word("death_as_reaction"))


def known_words(value: str | None) -> str | None:
    """A field's folded words without punctuation, unless they only say that it is unknown."""
    words = fold_words(value)
    return None if _UNKNOWN.fullmatch(words) else words


def names(item: Drug | Reaction) -> set[str]:
    """The reported name, also with its site, and the coded term."""
    worded = item.wording if isinstance(item, Reaction) else None
    return {fold_key(name) for name in {item.name, worded, item.code.term if item.code else None} if name} - {""}


def is_suspect(drug: Drug) -> bool:
    return drug.role in SUSPECT_ROLES and bool(drug.name.strip())


def suspects(case: Case) -> list[Drug]:
    return [drug for drug in case.drugs if is_suspect(drug)]


def is_linked(drug: Drug, reaction: Reaction) -> bool:
    """Whether the reaction is linked to this drug."""
    return any(fold_key(name) in names(drug) for name in reaction.suspected_drugs)


def criteria(case: Case) -> list[str]:
    """The seriousness criteria that hold, for the case or for any reaction."""
    carried = {name for reaction in case.reactions for name in reaction.criteria}
    return [name for name in CRITERIA if case.seriousness.get(name) or name in carried]


def serious_reactions(case: Case) -> list[Reaction]:
    """A criterion that is placed on no reaction may belong to any of them."""
    serious = [reaction for reaction in case.reactions if reaction.criteria or reaction.outcome == "fatal"]
    placed = {name for reaction in serious for name in reaction.criteria}
    return serious if set(criteria(case)) <= placed else list(case.reactions)


def fatal_outcome(case: Case) -> bool:
    return case.report.outcome == "fatal" or any(reaction.outcome == "fatal" for reaction in case.reactions)


def died(case: Case) -> bool:
    patient = case.patient
    named = any(_names_a_death(reaction.name) for reaction in case.reactions)
    entered = bool(patient.death_date or patient.cause_of_death)
    return named or entered or "death" in criteria(case) or fatal_outcome(case)


@lru_cache(maxsize=1 << 14)
def _names_a_death(reaction: str) -> bool:
    return bool(_DEATH.fullmatch(fold_words(reaction)))


def onset(case: Case, reaction: Reaction) -> str | None:
    return reaction.start or case.report.onset


def outcome(case: Case, reaction: Reaction) -> str | None:
    """The event's outcome stands for each reaction's, but a death does not make every reaction fatal."""
    shared = None if case.report.outcome == "fatal" and len(case.reactions) > 1 else case.report.outcome
    known = reaction.outcome or shared
    return None if known == "unknown" else known


def assessments(case: Case, drug: Drug, reaction: Reaction) -> list[Assessment]:
    """Those that name this drug and this reaction. One that leaves either out means the only one that there is."""

    def means(named: str | None, item: Drug | Reaction, candidates: int) -> bool:
        return fold_key(named) in names(item) if named else candidates == 1

    return [
        each
        for each in case.assessments
        if means(each.reaction, reaction, len(case.reactions)) and means(each.drug, drug, len(suspects(case)))
    ]


def with_its_pair(case: Case, assessment: Assessment) -> Assessment:
    """With the drug and the reaction that it leaves out, where the case has only one that it can mean."""
    drugs = suspects(case)
    return replace(
        assessment,
        drug=assessment.drug or (drugs[0].name if len(drugs) == 1 else None),
        reaction=assessment.reaction or (case.reactions[0].wording if len(case.reactions) == 1 else None),
    )


def recorded_expectedness(case: Case, drug: Drug, reaction: Reaction) -> Assessment | None:
    return next((each for each in reversed(assessments(case, drug, reaction)) if each.expected is not None), None)


def reactions(case: Case) -> list[Reaction]:
    return [reaction for reaction in case.reactions if reaction.name.strip()]


def wordings(item: Drug | Reaction) -> str:
    """Every way that the case names it, a line each."""
    reported = item.wording if isinstance(item, Reaction) else item.name
    return f"{reported}\n{item.code.term}" if item.code and item.code.term else reported


def event_text(case: Case) -> str:
    """The text that tells of this event, and so not the history, allergies or other medicines."""
    reported = (case.narrative, case.sections.get("Tests"), case.sections.get("Reporter's comments"))
    return "\n".join(filter(None, (*reported, case.report.reporter_comment)))


def first_dose(drug: Drug) -> str | None:
    return earliest(*(dosage.start for dosage in drug.dosages if PartialDate.parse(dosage.start)))


def last_dose(drug: Drug) -> str | None:
    """Unknown while any regimen has no end."""
    ends = [dosage.end for dosage in drug.dosages]
    return latest(*ends) if all(map(PartialDate.parse, ends)) else None


def is_of_trial(case: Case) -> bool:
    return (case.report.report_type, case.report.study_type) == ("study", "trial")
