"""A case as an export's writer is given it."""

from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from app.case.model import Case
from app.case.originals import Original
from app.case.states import CaseStatus


class Timing(NamedTuple):
    """When a report of the case was due, and when it was submitted."""

    due: date | None = None
    submitted: date | None = None
    days_late: int | None = None  # 0 where it was on time
    reason: str | None = None
    receiver: str | None = None


@dataclass(frozen=True)
class OutgoingCase:
    """One case to write. It holds only imported values and what a reviewer accepted or entered."""

    case: Case
    number: int  # unique in the workspace, unlike the source's id
    version: int
    status: CaseStatus
    signed_by: str | None = None
    signed_at: str | None = None  # ISO 8601, with its offset
    # C.1.11: "nullification" or "amendment", with its reason.
    change: tuple[str, str] | None = None
    # The id under which it first left in a final E2B file. A receiver would take any other for a new case.
    sent_as: str | None = None
    documents: tuple[Original, ...] = ()  # C.1.6.1.r, each with its title as its name
    linked: tuple[str, ...] = ()  # C.1.10.r
    case_number: str | None = None  # in the site's pattern
    approved_by: str | None = None
    approved_at: str | None = None
    sent_before: bool = False  # the file's receiver has had the case
    timing: Timing = field(default_factory=Timing)  # of the case as it stands
    submissions: tuple[Timing, ...] = ()  # each report that was sent
