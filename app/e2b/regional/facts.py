"""What conditions may ask of a report beyond its elements.

| Key | In | Holds |
|---|---|---|
| `_channel` | The report | The name of the receiver's channel that it goes to |
| `_came_to` | The report | The receiver that an imported report was addressed to |
| `_sent_before`, `_abroad` | The report | Whether the receiver has had the case; whether the case is foreign to it |
| `_meddra_age` | The report | By how many releases its MedDRA version is behind |
| `_role` | A drug | G.k.1 |
| `_assessments` | A drug or reaction | Its blocks of G.k.9.i.2.r, with `_related` as `yes` or `no` |
| `_chosen` | A document | That a reviewer chose it, and can hold it back |
| `_email_withheld` | A reporter | That masking took the e-mail address |
"""

from collections import defaultdict
from datetime import date, timedelta
from functools import lru_cache

from app.assessment.clock import is_foreign
from app.case.outgoing import OutgoingCase
from app.e2b.blocks import Block, link
from app.receivers import Receiver


def add_origin(report: Block, outgoing: OutgoingCase, receiver: Receiver) -> None:
    case = outgoing.case
    report["_came_to"] = case.kept.get("N.2.r.3")
    # A report that was addressed to this receiver was sent to it, by the system that the site had then.
    report["_sent_before"] = outgoing.sent_before or receiver.has_id(report["_came_to"])
    report["_abroad"] = is_foreign(case, receiver)


def add_contents(report: Block, today: date) -> None:
    version = next((each["E.i.2.1a"] for each in report.get("E.i", ()) if "E.i.2.1a" in each), "")
    if (age := _releases_behind(version, today)) is not None:
        report["_meddra_age"] = str(age)
    if assessments := report.get("G.k.9.i.2.r"):
        for kind, key in (("drug", "G.k"), ("reaction", "E.i")):
            linked = defaultdict(list)
            for each in assessments:
                linked[link(each, kind)].append(each)
            for block in report.get(key, ()):
                block["_assessments"] = linked[link(block, kind)]


@lru_cache(maxsize=16)
def _releases_behind(version: str, today: date) -> int | None:
    """MedDRA 27.0 is of March 2024, and 27.1 of September. Each is in force from a Monday two months later."""
    major, _, minor = version.partition(".")
    if not major.isdecimal():
        return None
    firsts = (date(today.year, month, 1) for month in (5, 11))
    in_force = 2 * (today.year - 1997) - 1 + sum(today >= first + timedelta(-first.weekday() % 7) for first in firsts)
    return max(in_force - 2 * int(major) - (minor == "1"), 0)
