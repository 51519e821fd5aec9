"""What the receiver last got of a case. A reopened case no longer says so itself, but its audit trail does."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import msgspec
from sqlalchemy import Connection, or_, select

from app.case.model import Case
from app.case.states import CaseStatus
from app.review.decisions import Submission, decisions_under
from app.review.deliveries import DELIVERY
from app.store.database import among
from app.store.tables import audit

_TELLING = (
    select(audit.c.case, audit.c.kind, audit.c.changes)
    .where(among(audit.c.case), or_(audit.c.kind == "import", audit.c.changes.contains('"submitted"')))
    .order_by(audit.c.number)
)


class _Report(msgspec.Struct):
    latest_information: str | None = None
    day_zero: str | None = None


class _Signed(msgspec.Struct):
    report: _Report = msgspec.field(default_factory=_Report)
    seriousness: dict[str, bool] = {}


class _Status(msgspec.Struct):
    name: CaseStatus = CaseStatus.TO_REVIEW
    at: str | None = None
    signed: _Signed = msgspec.field(default_factory=_Signed)


def may_be_sent(reports: Sequence[Case], decisions: Mapping[str, Any]) -> bool:
    """A submitted case is reopened only by a follow-up or as an amendment."""
    submitted = decisions.get("status", {}).get("name") == CaseStatus.SUBMITTED
    return len(reports) > 1 or "change" in decisions or submitted or any(decisions_under(decisions, DELIVERY))


def last_submitted(connection: Connection, numbers: Collection[int], until: int | None = None) -> dict[int, Submission]:
    """Here `versions` counts every stored report, also those that are no version. `until` is an audit entry."""
    query = _TELLING if until is None else _TELLING.where(audit.c.number <= until)
    reports: Counter[int] = Counter()
    sent: dict[int, dict[str | None, Submission]] = defaultdict(dict)
    for case, kind, changes in connection.execute(query, {"among": list(numbers)}) if numbers else ():
        reports[case] += kind == "import"
        for key, *values in msgspec.json.decode(changes):
            if key != "status":
                continue
            old, new = (msgspec.convert(value or {}, _Status) for value in values)
            if new.name == CaseStatus.SUBMITTED:
                report, held = new.signed.report, frozenset(k for k, v in new.signed.seriousness.items() if v)
                latest = report.latest_information or report.day_zero
                sent[case].setdefault(new.at, Submission(reports[case], latest, held))
            elif old.name == CaseStatus.SUBMITTED and kind in ("undo", "answer"):  # marked by mistake, or refused
                sent[case].pop(old.at, None)
    return {case: list(each.values())[-1] for case, each in sent.items() if each}
