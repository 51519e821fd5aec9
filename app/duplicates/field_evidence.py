"""What two cases' fields say for and against one event. A field that either lacks says nothing."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from app.assessment import facts
from app.case.dates import PartialDate, named_day
from app.case.fields import age_in_years, display_name, format_age
from app.case.model import Case, Drug, Reaction
from app.duplicates import traits
from app.duplicates.evidence import Evidence
from app.duplicates.tokens import words
from app.duplicates.weights import rarity
from resources.translations import tr, tr_plural
from resources.translations.formats import country_name, listed

# Everyone at one vaccination session shares the drug, lot, dates and country, so together they count no more than this.
_MOST_FOR_SETTING = 5.5
# Reactions come in clusters, so each further one that is shared says less than its rarity.
_MOST_FOR_REACTIONS = 4.0
_NEAR_DAYS, _FAR_DAYS = 3, 60
_NAMED = 5
_SHOWN: dict[str, Callable[[str], str]] = {"sex": display_name, "country": country_name}


def evidence(a: Case, b: Case) -> list[Evidence]:
    """Of all but `identity` and `reactions`."""
    setting = list(_setting(a, b))
    scale = _MOST_FOR_SETTING / max(_MOST_FOR_SETTING, sum(each.weight for each in setting if each.weight > 0))
    setting = [Evidence(min(weight, weight * scale), reason) for weight, reason in setting]
    sex = _text("sex", a.patient.sex, b.patient.sex, 0.7, -4)
    return [*sex, *age(a, b), *setting]


def identity(a: Case, b: Case) -> Iterator[Evidence]:
    """What belongs to one report or one person."""
    if any(traits.normalised_id(x.report.linked_report) in traits.all_ids(y) for x, y in ((a, b), (b, a))):
        yield Evidence(-30, tr("One names the other as a linked report."))
    if traits.given_ids(a) & traits.all_ids(b) or traits.given_ids(b) & traits.all_ids(a):
        yield Evidence(14, tr("They share a report id."))
    elif set(map(_numbering, traits.given_ids(a))) & set(map(_numbering, traits.given_ids(b))):
        yield Evidence(-4, tr("One sender seems to have numbered them as two reports."))
    one, other = a.patient, b.patient
    yield from _text("record number", one.record_number, other.record_number, 7, -1.5)
    yield from _text("patient's initials", one.initials, other.initials, 4, -3)
    yield from _date("date of birth", one.birth_date, other.birth_date, 5, -4)
    yield from _date("date of death", one.death_date, other.death_date, 5, -4)


def is_other_patient(a: Case, b: Case) -> bool:
    """Whether two that bear one id are still about two people. One differing field may be a correction."""
    one, other = a.patient, b.patient
    found = [
        *_text("record number", one.record_number, other.record_number, 1, -1),
        *_text("initials", one.initials, other.initials, 1, -1),
        *_text("sex", one.sex, other.sex, 0, -1),
        *_date("date of birth", one.birth_date, other.birth_date, 1, -1),
        *age(a, b),
    ]
    drugs = traits.drugs(a), traits.drugs(b)
    return sum(each.weight < 0 for each in found) + (all(drugs) and not _shared(*drugs)) > 1


def _numbering(report_id: str) -> str:
    return re.sub("[0-9]", "0", report_id)


def age(a: Case, b: Case) -> Iterator[Evidence]:
    one, other = age_in_years(a.patient.age), age_in_years(b.patient.age)
    if one is None or other is None:
        return
    younger, gap = min(one, other), round(abs(one - other), 3)
    both = listed((format_age(a.patient.age), format_age(b.patient.age)))
    # Infants are vaccinated at set ages, so many share one.
    weight, alike, near = (1.5, gap < 0.05, 0.2) if younger < 2 else (3.0, int(one) == int(other), 1.0)
    if alike:
        yield Evidence(weight, tr("Same age: {both}.", both=both if gap else format_age(a.patient.age)))
    elif gap <= near or younger == int(max(one, other)) > 0:
        yield Evidence(weight / 3, tr("Close in age: {both}.", both=both))
    else:
        yield Evidence(-4.5, tr("Different age: {both}.", both=both))


def reactions(a: Case, b: Case) -> Iterator[Evidence]:
    one, other = traits.reactions(a), traits.reactions(b)
    if shared := _shared(one, other):
        weight = sum(max(map(rarity, words(name)), default=0) for name in shared) / 2
        share = len(shared) / max(len(shared), min(len(one), len(other)))
        yield Evidence(
            min(weight, _MOST_FOR_REACTIONS) * share, tr("Reactions in both: {names}.", names=_listed(shared))
        )
    elif one and other:
        yield Evidence(-2, tr("No reaction is in both."))


def _setting(a: Case, b: Case) -> Iterator[Evidence]:
    one, other = traits.drugs(a), traits.drugs(b)
    if shared := _shared(one, other):
        yield Evidence(1 + len(shared) / 2, tr("Drugs in both: {names}.", names=_listed(shared)))
    elif one and other:
        yield Evidence(-2, tr("No drug is in both."))
    lots = traits.lots(a), traits.lots(b)
    if all(lots):
        yield Evidence(2.5, tr("They share a lot.")) if lots[0] & lots[1] else Evidence(-2, tr("The lots differ."))
    yield from _date("onset", traits.onset(a), traits.onset(b), 3.5, -2.5)
    yield from _date("first dose", traits.first_dose(a), traits.first_dose(b), 3, -2.5)
    yield from _text("country", a.report.country, b.report.country, 0.2, -3)


def _shared(one: Sequence[Drug | Reaction], other: Sequence[Drug | Reaction]) -> dict[str, str]:
    """By reported name or coded term, and once each where an item agrees in both."""
    named = {name for item in other for name in facts.names(item)}
    found = {min(common): item.name for item in one if (common := facts.names(item) & named)}
    return dict(sorted(found.items()))


def _listed(shared: dict[str, str]) -> str:
    names, more = ", ".join(list(shared.values())[:_NAMED]), len(shared) - _NAMED
    return tr_plural("{names} and {n} more", "{names} and {n} more", more, names=names) if more > 0 else names


def _text(label: str, one: str | None, other: str | None, same: float, different: float) -> Iterator[Evidence]:
    if (left := traits.normalised_id(one)) and (right := traits.normalised_id(other)):
        shown = _SHOWN.get(label, str)
        label, one, other = display_name(label), shown(one or ""), shown(other or "")
        if left == right:
            yield Evidence(same, tr("Same {label}: {one}.", label=label, one=one))
        else:
            yield Evidence(different, tr("Different {label}: {one} and {other}.", label=label, one=one, other=other))


def _date(label: str, one: str | None, other: str | None, same: float, different: float) -> Iterator[Evidence]:
    left, right = PartialDate.parse(one), PartialDate.parse(other)
    if not (left and right):
        return
    label, one, other = display_name(label), named_day(one), named_day(other)
    gap = max(left.days_until(right)[0], right.days_until(left)[0])
    vague = max(left.uncertain_days, right.uncertain_days)
    if gap <= 0 and not vague:
        yield Evidence(same, tr("Same {label}: {one}.", label=label, one=one))
    elif gap <= _NEAR_DAYS:
        yield Evidence(
            same / (3 if vague <= 31 else 10),
            tr("Close {label}: {one} and {other}.", label=label, one=one, other=other),
        )
    elif not vague and (left.first.year, left.first.month, left.first.day) == _swapped(right.first):
        yield Evidence(
            same / 3,
            tr("Same {label} if day and month were swapped: {one} and {other}.", label=label, one=one, other=other),
        )
    else:
        yield Evidence(
            different * (2 if gap > _FAR_DAYS else 1),
            tr("Different {label}: {one} and {other}.", label=label, one=one, other=other),
        )


def _swapped(day: date) -> tuple[int, int, int]:
    return day.year, day.day, day.month
