"""The dated drugs, reactions and tests of a case, in order of time, with the suspect drugs and reactions first."""

from dataclasses import dataclass
from datetime import date

from app.case.dates import PartialDate
from app.review.items import Item
from app.review.state import Review
from app.review.wording import period


@dataclass(frozen=True)
class TimelineEntry:
    """A date known only to its month or year is drawn at its first day. Its words keep the true precision."""

    item: Item
    start: date | None
    end: date | None
    words: str


def timeline_entries(review: Review) -> list[TimelineEntry]:
    dated = [(drug, row.value("start"), row.value("end")) for drug in review.items["drugs"] for row in drug.dosages]
    dated += [(item, item.value("start"), item.value("end")) for item in review.items["reactions"]]
    dated += [(item, item.value("date"), item.value("date")) for item in review.items["tests"]]
    report, patient = review.items["report"][0], review.items["patient"][0]
    death = patient.value("death_date")
    dated += [(report, report.value("onset"), None), (patient, death, death)]
    found = [
        TimelineEntry(item, _day(start), _day(end), period(start, end))
        for item, start, end in dated
        if _day(start) or _day(end)
    ]
    return sorted(found, key=lambda entry: (_is_background(entry.item), entry.start or entry.end or date.min))


def _is_background(item: Item) -> bool:
    return item.section == "tests" or item.value("role") in ("concomitant", "past", "treatment")


def _day(value: str | None) -> date | None:
    parsed = PartialDate.parse(value)
    return parsed.first if parsed else None
