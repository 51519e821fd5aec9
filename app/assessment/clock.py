"""When a case is due."""

from dataclasses import dataclass
from datetime import date, timedelta

from app.assessment import facts
from app.assessment.periods import before, period
from app.case.model import Case
from app.settings import Profile

PROFILES = {
    profile.name: profile
    for profile in (
        Profile(),
        Profile("US", serious_expected=None, non_serious=None),
        Profile("Trials", fatal_unexpected=7, serious_expected=None, non_serious=None),
        Profile("Korea", non_serious=None, quarterly=True),
    )
}


@dataclass(frozen=True)
class Deadline:
    due: date | None
    expedited: bool | None  # the proposal for C.1.7
    reason: str


def deadline(case: Case, profile: Profile, decided: bool) -> Deadline:
    """`decided` says that the reviewer has confirmed seriousness. Until then the shortest deadline holds."""
    days, expedited, kind = _allowance(case, profile, decided)
    if days is None and not profile.quarterly:
        return Deadline(None, expedited, f"{kind}: it goes in the periodic report ({profile.name}).")
    report = case.report
    restarted = before(report.day_zero, report.latest_information)
    start = period(report.latest_information if restarted else report.day_zero)
    allowed = "due by the end of the quarter" if days is None else f"{days} days"
    if start is None:
        return Deadline(None, expedited, f"Clock unknown: day zero is missing. {kind}: {allowed} ({profile.name}).")
    origin = f"{'the latest information' if restarted else 'day zero'}, {start.first}"
    if start.first != start.last:
        origin += ", the earliest day that it can mean"
    if days is None:
        due = date(start.first.year, (start.first.month + 2) // 3 * 3, 28)
        days = (due.replace(day=31 if due.month in (3, 12) else 30) - start.first).days
    due = start.first + timedelta(min(days, (date.max - start.first).days))
    return Deadline(due, expedited, f"{kind}: {allowed} from {origin} ({profile.name}).")


def _allowance(case: Case, profile: Profile, decided: bool) -> tuple[int | None, bool | None, str]:
    held = facts.criteria(case)
    # A fatal outcome counts even against the reviewer's "not serious", until that contradiction is settled.
    fatal = facts.fatal_outcome(case)
    if not decided:
        days = _shortest(
            profile.fatal_unexpected, profile.serious_unexpected, profile.serious_expected, profile.non_serious
        )
        reported = True if held or fatal or case.report.serious else None
        return days, reported, "Seriousness is not confirmed, so the shortest deadline holds"
    if not held and not fatal:
        return profile.non_serious, False, "Not serious"
    grave = fatal or "death" in held or "life_threatening" in held
    unexpected = profile.fatal_unexpected if grave else profile.serious_unexpected
    kind = "Fatal or life-threatening" if grave else "Serious"
    if unexpected == profile.serious_expected:
        days = unexpected
    elif (expected := _expected(case)) is None:
        days = _shortest(unexpected, profile.serious_expected)
        kind += ", and expectedness is not decided, so the shortest deadline holds"
    else:
        days = profile.serious_expected if expected else unexpected
        kind += " and expected" if expected else " and unexpected"
    return days, days is not None, kind


def _shortest(*days: int | None) -> int | None:
    return min((count for count in days if count is not None), default=None)


def _expected(case: Case) -> bool | None:
    """Whether each serious reaction is recorded as expected for each suspect drug."""
    serious = [reaction for reaction in case.reactions if reaction.criteria or reaction.outcome == "fatal"]
    if not set(facts.criteria(case)) <= {name for reaction in serious for name in reaction.criteria}:
        # A criterion that is placed on no reaction may belong to any of them.
        serious = list(case.reactions)
    records = [facts.recorded_expectedness(case, drug, each) for drug in facts.suspects(case) for each in serious]
    if any(record and not record.expected for record in records):
        return False
    return True if records and all(records) else None
