"""The states of a case, and the steps that lead from one to the next. The values are what is stored."""

from enum import StrEnum, auto

from app.case.fields import display_name
from app.errors import UserError
from resources.translations import tr, tr_later


class Stage(StrEnum):
    """How far the models have come. A follow-up, or analysing again, leads back to `WAITING`."""

    WAITING = auto()
    TRIAGED = auto()
    ANALYSED = auto()
    FAILED = auto()


# The work that a case awaits at a stage, and the stage that it leads to. Work that fails leads to `FAILED`.
STAGE_TRANSITIONS = {Stage.WAITING: ("triage", Stage.TRIAGED), Stage.TRIAGED: ("extraction", Stage.ANALYSED)}


class CaseStatus(StrEnum):
    TO_REVIEW = auto()
    AWAITING_APPROVAL = auto()
    SIGNED_OFF = auto()
    SUBMITTED = auto()
    CLOSED = auto()

    def allows(self, step: "Step") -> bool:
        return self in TRANSITIONS[step][0]

    def after(self, step: "Step") -> "CaseStatus":
        sources, target, refusal = TRANSITIONS[step]
        if self not in sources:
            raise UserError(tr(refusal, status=display_name(self)))
        return target


class Step(StrEnum):
    SIGN_OFF = auto()
    SEND_FOR_APPROVAL = auto()
    APPROVE = auto()
    SEND_BACK = auto()
    SUBMIT = auto()
    REFUSAL = auto()
    CLOSE = auto()
    AMENDMENT = auto()
    NULLIFICATION = auto()


TO_REVIEW, AWAITING_APPROVAL, SIGNED_OFF, SUBMITTED, CLOSED = CaseStatus
# Signed, and still to be sent.
SIGNED = (AWAITING_APPROVAL, SIGNED_OFF)
# Signed, and approved where that is asked for.
FINAL = (SIGNED_OFF, SUBMITTED)
_NOT_AWAITED = tr_later("This case does not await approval.")
_UNSENT = tr_later("Only a case that has been submitted can be amended or nullified.")
# The statuses that a step may start from, the one that it leads to, and what any other case is told.
# Any case can also be reopened, which takes its status back.
TRANSITIONS = {
    Step.SIGN_OFF: ({TO_REVIEW}, SIGNED_OFF, tr_later("This case is already {status}.")),
    Step.SEND_FOR_APPROVAL: ({SIGNED_OFF}, AWAITING_APPROVAL, tr_later("Only a case that is signed can be approved.")),
    Step.APPROVE: ({AWAITING_APPROVAL}, SIGNED_OFF, _NOT_AWAITED),
    Step.SEND_BACK: ({AWAITING_APPROVAL}, TO_REVIEW, _NOT_AWAITED),
    Step.SUBMIT: ({SIGNED_OFF}, SUBMITTED, tr_later("Only a case that is signed off can be marked as submitted.")),
    Step.REFUSAL: ({SUBMITTED}, SIGNED_OFF, tr_later("Only a case that has been submitted can be refused.")),
    Step.CLOSE: (
        {TO_REVIEW, AWAITING_APPROVAL, SIGNED_OFF, CLOSED},
        CLOSED,
        tr_later("This case has been submitted. Nullify it, so that the receiver is told."),
    ),
    Step.AMENDMENT: ({SUBMITTED}, TO_REVIEW, _UNSENT),
    Step.NULLIFICATION: ({SUBMITTED}, SIGNED_OFF, _UNSENT),
}
