"""When a case is due."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

from app.assessment import facts
from app.case.dates import PartialDate, end_of_month, is_before, named_day
from app.case.fields import display_name
from app.case.model import Case
from app.receivers import RECEIVERS, Receiver
from app.settings import Account, Profile, Settings
from app.terminology.codebook import lies_in
from resources.translations import tr, tr_later, tr_plural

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
_Origin = Literal["day_zero", "follow_up"]
_UNKNOWN = {
    "day_zero": tr_later("Clock unknown: day zero is missing. {kind}: {allowed} ({profile})."),
    "follow_up": tr_later("Clock unknown: the follow-up's day of receipt is missing. {kind}: {allowed} ({profile})."),
}
_COUNTED = {
    "day_zero": tr_later("{kind}: {allowed}, from day zero, {day} ({profile})."),
    "follow_up": tr_later("{kind}: {allowed}, from the follow-up's day of receipt, {day} ({profile})."),
}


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
        reason = tr("The case was sent, and neither an amendment nor follow-up that is not significant starts a clock.")
        return Deadline(None, expedited, reason, "no_clock")
    day_zero = case.report.day_zero
    if clock.kind == "follow_up":
        return _counted(profile, days, expedited, kind, "follow_up", clock.since)
    if clock.since and expedited is not False and is_before(day_zero, clock.since):
        once = tr("Not sent yet, and once not serious")
        earlier = _counted(profile, profile.non_serious, expedited, once, "day_zero", day_zero)
        later = _counted(profile, days, expedited, kind, "follow_up", clock.since)
        return min(earlier, later, key=lambda each: each.due or date.max)
    return _counted(profile, days, expedited, kind, "day_zero", day_zero)


def _counted(
    profile: Profile, days: int | None, expedited: bool | None, kind: str, origin: _Origin, day: str | None
) -> Deadline:
    parts = {"kind": kind, "profile": display_name(profile.name)}
    if days is None and not profile.quarterly:
        return Deadline(None, expedited, tr("{kind}: it goes in the periodic report ({profile}).", **parts), "periodic")
    parts["allowed"] = (
        tr("until a month after the quarter's end") if days is None else tr_plural("{n} day", "{n} days", days)
    )
    if (start := PartialDate.parse(day)) is None:
        return Deadline(None, expedited, tr(_UNKNOWN[origin], **parts), "unknown")
    first = named_day(start.first)
    parts["day"] = tr("{day}, the earliest day that it can mean", day=first) if start.uncertain_days else first
    if days is None:
        due = end_of_month(start.first, 1 + -start.first.month % 3)
    else:
        due = start.first + timedelta(min(days, (date.max - start.first).days))
    return Deadline(due, expedited, tr(_COUNTED[origin], **parts))


def _allowance(case: Case, profile: Profile, decided: bool) -> tuple[int | None, bool | None, str]:
    held = facts.criteria(case)
    # A fatal outcome counts even against the reviewer's "not serious", until that contradiction is settled.
    fatal = facts.fatal_outcome(case)
    if not decided:
        days = _shortest(
            profile.fatal_unexpected, profile.serious_unexpected, profile.serious_expected, profile.non_serious
        )
        reported = True if held or fatal or case.report.serious else None
        return days, reported, tr("Seriousness is not confirmed, so the shortest deadline holds")
    if not held and not fatal:
        return profile.non_serious, False, tr("Not serious")
    grave = fatal or "death" in held or "life_threatening" in held
    unexpected = profile.fatal_unexpected if grave else profile.serious_unexpected
    kind = tr("Fatal or life-threatening") if grave else tr("Serious")
    if unexpected == profile.serious_expected:
        days = unexpected
    elif (expected := _expected(case)) is None:
        days = _shortest(unexpected, profile.serious_expected)
        kind = tr("{serious}, and expectedness is not decided, so the shortest deadline holds", serious=kind)
    else:
        days = profile.serious_expected if expected else unexpected
        kind = tr("{serious} and expected", serious=kind) if expected else tr("{serious} and unexpected", serious=kind)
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
