"""When a case is due."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from app.assessment import facts
from app.case.dates import PartialDate, end_of_month, is_before
from app.case.model import Case
from app.receivers import RECEIVERS, Receiver
from app.settings import Account, Profile, Settings
from app.terminology.codebook import lies_in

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
    # Where there is no due date: the day to count from is `unknown`, the case is `periodic`, or no clock runs.
    lacking: Literal["unknown", "periodic", "no_clock"] | None = None


@dataclass(frozen=True)
class Clock:
    """What is still to be sent: the `initial` report, a significant `follow_up` of a sent one, or a `minor` change."""

    kind: Literal["initial", "follow_up", "minor"] = "initial"
    # The day of that follow-up, or of the one that may make serious an initial report that was not.
    since: str | None = None


INITIAL = Clock()


def profile_for(case: Case, account: Account, settings: Settings) -> Profile:
    if account.own_deadlines or not (name := RECEIVERS[account.receiver].deadlines):
        return settings.profile
    return PROFILES["Trials" if facts.is_of_trial(case) else name]


def is_foreign(case: Case, receiver: Receiver) -> bool:
    """By where it occurred, else by its reporter's country. A case from nowhere counts as domestic."""
    country = case.report.country or case.reporter.country
    return bool(country and receiver.home) and not lies_in(str(country).upper(), receiver.home)


def deadline(case: Case, profile: Profile, decided: bool, clock: Clock = INITIAL) -> Deadline:
    """`decided` says that the reviewer has confirmed seriousness. Until then the shortest deadline holds."""
    days, expedited, kind = _allowance(case, profile, decided)
    if clock.kind == "minor":
        reason = "The case was sent, and neither an amendment nor follow-up that is not significant starts a clock."
        return Deadline(None, expedited, reason, "no_clock")
    from_day_zero = ("day zero", case.report.day_zero)
    from_follow_up = ("the follow-up's day of receipt", clock.since)
    if clock.kind == "follow_up":
        return _counted(profile, days, expedited, kind, *from_follow_up)
    if clock.since and expedited is not False and is_before(case.report.day_zero, clock.since):
        earlier = _counted(
            profile, profile.non_serious, expedited, "Not sent yet, and once not serious", *from_day_zero
        )
        return min(earlier, _counted(profile, days, expedited, kind, *from_follow_up), key=lambda d: d.due or date.max)
    return _counted(profile, days, expedited, kind, *from_day_zero)


def _counted(
    profile: Profile, days: int | None, expedited: bool | None, kind: str, origin: str, day: str | None
) -> Deadline:
    if days is None and not profile.quarterly:
        return Deadline(None, expedited, f"{kind}: it goes in the periodic report ({profile.name}).", "periodic")
    allowed = "until a month after the quarter's end" if days is None else f"{days} days"
    if (start := PartialDate.parse(day)) is None:
        reason = f"Clock unknown: {origin} is missing. {kind}: {allowed} ({profile.name})."
        return Deadline(None, expedited, reason, "unknown")
    origin += f", {start.first}" + ", the earliest day that it can mean" * (start.first != start.last)
    if days is None:
        due = end_of_month(start.first, 1 + -start.first.month % 3)
    else:
        due = start.first + timedelta(min(days, (date.max - start.first).days))
    return Deadline(due, expedited, f"{kind}: {allowed}, from {origin} ({profile.name}).")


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
    serious = facts.serious_reactions(case)
    records = [facts.recorded_expectedness(case, drug, each) for drug in facts.suspects(case) for each in serious]
    if any(record and not record.expected for record in records):
        return False
    return True if records and all(records) else None
