"""Small structured cases, stored and signed as a reviewer would."""

from app.case.model import Case, Drug, Patient, Reaction, Report
from app.case.records import Record
from app.operations import import_records
from app.review.verbs import criteria, status
from inference.analysis import Quantity


def case(id, drugs, reactions, age=None, sex=None, received=None, narrative="Reported.", **fields):
    return Case(
        "sheet",
        id,
        narrative,
        report=fields.pop("report", Report(received=received)),
        patient=fields.pop("patient", Patient(age=None if age is None else Quantity(age, "a"), sex=sex)),
        drugs=tuple(Drug(each, role="suspect") if isinstance(each, str) else each for each in drugs),
        reactions=tuple(Reaction(each) if isinstance(each, str) else each for each in reactions),
        **fields,
    )


def store(workspace, *cases):
    return import_records.store(workspace, [Record(each, "test", follows_up=True) for each in cases]).new


def sign(workspace, number):
    review = workspace.review(number)
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))
