"""The reports that one report is parted into: one for each patient, a parent's and a child's, or a copy."""

from collections.abc import Container, Sequence
from itertools import groupby

from msgspec.structs import replace

from app.case.fields import age_in_years
from app.case.model import ABOUT_PARENT, Case, Drug, Parent
from app.errors import UserError
from app.review.state import Review
from inference.particulars import sentence_owners
from inference.particulars.sentence_owners import CHILD, EVERYONE, PARENT
from inference.scheme import SUSPECT_ROLES
from inference.text.sentences import sentences
from resources.translations import tr

_IDS = dict.fromkeys(("worldwide_id", "first_sender", "other_id", "linked_report"))
_OF_ONE_PATIENT = dict.fromkeys(
    ("expedited", "onset", "outcome", "emergency_visit", "serious", "reporter_comment", "sender_comment")
)
# The elements by which a receiver would take a copy for the case that it was made from.
_ID_ELEMENTS = ("N.", "C.1.1", "C.1.2", "C.1.8", "C.1.9", "C.3.", "R2.safetyreportversion")
_YOUNGEST_PARENT = 10


def sentences_of(review: Review) -> list[str]:
    text = review.imported.narrative
    return [text[start:end] for start, end in sentences(text)]


def proposed_patients(review: Review) -> list[int]:
    return list(sentence_owners.of_patients(sentences_of(review)))


def proposed_parent_and_child(review: Review) -> list[int]:
    return list(sentence_owners.of_parent_and_child(sentences_of(review)))


def is_childs(review: Review) -> bool:
    """Whether the case's own patient is the child, so that it is the parent who needs a new case."""
    patient = review.proposed.patient
    age = age_in_years(patient.age)
    return age < _YOUNGEST_PARENT if age is not None else patient.age_group in ("foetus", "neonate", "infant")


def as_parent(review: Review) -> Parent:
    """The case's patient, as its child's case will name them."""
    patient = review.proposed.patient
    return Parent(
        initials=patient.initials, age=patient.age, sex=patient.sex, last_menstrual_period=patient.last_menstrual_period
    )


def by_patient(review: Review, owners: Sequence[int], patients: int) -> list[Case]:
    """The first is what the case itself keeps. `owners` has a patient, or EVERYONE, for each sentence."""
    if patients < 2 or max(owners, default=EVERYONE) > patients:
        raise UserError(tr("Give at least two patients, and none of the sentences to a patient beyond them."))
    first, *others = (_text(review, owners, (EVERYONE, patient)) for patient in range(1, patients + 1))
    if review.imported.narrative.strip() and not all((first, *others)):
        raise UserError(tr("Each patient needs at least one sentence."))
    return [replace(review.imported, narrative=first), *(_new_patient(review, text) for text in others)]


def by_parent_and_child(review: Review, owners: Sequence[int]) -> list[Case]:
    """What the case itself keeps, and the other's report. The child's tells of the parent under a heading."""
    parents, childs = (_text(review, owners, (EVERYONE, each)) for each in (PARENT, CHILD))
    if review.imported.narrative.strip() and not (parents and childs):
        raise UserError(tr("The parent and the child each need at least one sentence."))
    about = {ABOUT_PARENT: text} if (text := _text(review, owners, (PARENT,))) else {}
    own = review.imported
    if is_childs(review):
        return [replace(own, narrative=childs, sections=own.sections | about), _new_patient(review, parents)]
    child = replace(_new_patient(review, childs), sections=about, parent=as_parent(review))
    return [replace(own, narrative=parents), child]


def copy_of(review: Review) -> Case:
    """All that was imported, accepted or typed, without the ids that are this case's alone."""
    case = review.case
    kept = {key: value for key, value in case.kept.items() if not key.startswith(_ID_ELEMENTS)}
    report = replace(case.report, **_IDS)
    return replace(case, source=_derived(case), report=report, kept=kept, arrival=None, own_narrative=None)


def _new_patient(review: Review, narrative: str) -> Case:
    case = review.case
    report = replace(case.report, **_IDS, **_OF_ONE_PATIENT, kept={})
    drugs = _listed_suspects(review)
    new = Case(_derived(case), case.id, narrative, report=report, drugs=drugs, notes=case.notes, scans=case.scans)
    return replace(new, reporter=case.reporter, other_reporters=case.other_reporters)


def _listed_suspects(review: Review) -> tuple[Drug, ...]:
    """A form's suspects, as corrected, are the report's subject. Other drugs and the text's details are not."""
    typed = {key: value for key, value in review.decisions.items() if key.startswith(("field/drugs.", "item/drugs."))}
    form = Review(review.number, review.versions, review.settings, decisions=typed)
    listed = (drug for item, drug in zip(form.items["drugs"], form.case.drugs, strict=True) if item.imported)
    return tuple(drug for drug in listed if drug.role in SUSPECT_ROLES)


def _derived(case: Case) -> str:
    """Its dates are still read as its source writes them, but its id means nothing to that source."""
    return f"{case.source.partition('/')[0]}/derived"


def _text(review: Review, owners: Sequence[int], wanted: Container[int]) -> str:
    text = review.imported.narrative
    places = list(sentences(text))
    if len(owners) != len(places):
        raise UserError(tr("The report's text has changed meanwhile. Nothing was done."))
    runs = groupby(zip(places, owners, strict=True), key=lambda each: each[1] in wanted)
    kept = [[place for place, _ in run] for keep, run in runs if keep]
    return "\n\n".join(text[run[0][0] : run[-1][1]] for run in kept)
