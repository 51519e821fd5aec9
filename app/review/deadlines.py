"""Which clock a case is on, and what the reviewer says of a follow-up to a case that was sent."""

from datetime import date
from typing import Any, NamedTuple

import msgspec

from app.assessment.clock import Clock, Deadline, deadline, profile_for
from app.case import dates
from app.case.dates import named_day
from app.case.fields import display_name
from app.case.states import CaseStatus
from app.errors import UserError
from app.review import deliveries
from app.review.actions import Action
from app.review.decisions import Change, FieldDecision, decision_at
from app.review.state import Review
from app.settings import Account
from resources.translations import tr
from resources.translations.formats import listed

# The place of the follow-up before which an unsent case was confirmed as not serious.
NOT_SERIOUS_BEFORE = "not_serious_before"
LATEST_INFORMATION = "field/report/latest_information"


class Significance(msgspec.Struct, frozen=True, omit_defaults=True):
    significant: bool
    received: str | None = None


class FollowUp(NamedTuple):
    """One that the receiver does not have yet. Until it is judged, it counts as significant."""

    place: int
    received: str | None
    significant: bool | None


def case_deadline(review: Review) -> Deadline:
    """The earliest of those of the receivers that are still to get the case."""
    accounts = deliveries.waiting(review) or review.settings.accounts * (review.status.name == CaseStatus.SUBMITTED)
    none = Deadline(None, None, tr("It is due to none of the site's receivers."), "no_clock")
    # A clock that is unknown may have run out already.
    found = (deadline_for(review, each) for each in accounts)
    return min(found, key=lambda each: each.due or (date.min if each.lacking == "unknown" else date.max), default=none)


def deadline_for(review: Review, account: Account) -> Deadline:
    held = deliveries.held_by(review, account.receiver)
    clock = clock_of(review if held is review.submission else review.seen_by(held))
    profile = profile_for(review.case, account, review.settings)
    return deadline(review.case, profile, review.seriousness_confirmed, clock)


def unsent_follow_ups(review: Review) -> list[FollowUp]:
    """Those that came since the case was last submitted."""
    if not review.submission:
        return []
    found = []
    for place in range(review.submission.versions + 1, len(review.versions) + 1):
        said = decision_at(review.decisions, _key(place), Significance)
        received = (said and said.received) or _received(review, place)
        found.append(FollowUp(place, received, said.significant if said else None))
    if found and (typed := _typed_latest(review)) and typed not in [each.received for each in found]:
        found[-1] = found[-1]._replace(received=typed)
    # The analysis may find a death only after the reviewer has answered.
    if found and all(each.significant is False for each in found) and _new_criteria(review):
        found = [each._replace(significant=None) for each in found]
    return found


def unjudged_follow_ups(review: Review) -> list[FollowUp]:
    waiting = unsent_follow_ups(review) if review.status.name == CaseStatus.TO_REVIEW else []
    return [each for each in waiting if each.significant is None or (each.significant and not each.received)]


def judge_follow_ups(review: Review, follow_ups: list[FollowUp]) -> Change:
    """Records whether each is significant, and when it came."""
    refuse_before_day_zero(review, *(each.received for each in follow_ups))
    before = {each.place: each for each in unsent_follow_ups(review)}
    values: dict[str, Any] = {_key(e.place): Significance(bool(e.significant), e.received) for e in follow_ups}
    imported, known = review.imported.report.latest_information, before | {each.place: each for each in follow_ups}
    if all(each.significant is False for each in known.values()) and (graver := _new_criteria(review)):
        raise UserError(
            tr("The case now tells of {criteria}, and that is significant.", criteria=listed(map(display_name, graver)))
        )
    latest = dates.latest(*(each.received for each in known.values()))
    if latest and latest != review.case.report.latest_information:
        values[LATEST_INFORMATION] = FieldDecision(latest, imported)
    moved = any(before[each.place].received not in (None, each.received) for each in follow_ups)
    significant = any(each.significant for each in follow_ups)
    return Change(
        Action.of("significant" if significant else "not_significant"),
        values,
        tr("The follow-up's day of receipt sets its deadline. Why is it changed?") if moved else None,
    )


def refuse_before_day_zero(review: Review, *received: str | None) -> None:
    day_zero = review.case.report.day_zero
    if any(dates.is_before(day, day_zero) for day in received):
        raise UserError(tr("A follow-up cannot have come before day zero, {day_zero}.", day_zero=named_day(day_zero)))


def clock_of(review: Review) -> Clock:
    if not review.submission:
        place = review.decisions.get(NOT_SERIOUS_BEFORE)
        return Clock("initial", _received(review, place) if place else None)
    if not (follow_ups := unsent_follow_ups(review)):
        # A reviewer who moves "Latest information" on has heard something new.
        typed = _typed_latest(review)
        return Clock("follow_up", typed) if typed else Clock("minor")
    days = [each.received for each in follow_ups if each.significant is not False]
    return Clock("follow_up", dates.earliest(*days)) if days else Clock("minor")


def _new_criteria(review: Review) -> list[str]:
    """The criteria that hold now, and did not in what was sent."""
    sent = review.submission.criteria if review.submission else ()
    return [name for name, criterion in review.criteria.items() if criterion.applies and name not in sent]


def _received(review: Review, place: int) -> str | None:
    report = review.versions[place - 1].report
    return report.latest_information or report.day_zero


def _typed_latest(review: Review) -> str | None:
    latest, sent = review.case.report.latest_information, review.submission
    new = sent and dates.is_newer(latest, sent.latest_information)
    return latest if new and LATEST_INFORMATION in review.decisions else None


def _key(place: int) -> str:
    return f"follow_up/{place - 1}"
