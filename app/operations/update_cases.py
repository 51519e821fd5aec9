"""Adds reports to cases that are stored: as follow-ups, or as what completes an earlier import."""

from collections.abc import Sequence
from dataclasses import dataclass
from dataclasses import replace as with_fields
from typing import NamedTuple

import msgspec
from msgspec.structs import replace
from sqlalchemy import Connection, select

from app import e2b
from app.case import reimport
from app.case.dates import is_before
from app.case.followup import Merger, admit_version, place_report, resolve, versions_in_force
from app.case.model import Arrival, Case, Reporter
from app.case.records import Record, located
from app.case.states import SIGNED, CaseStatus, Stage
from app.e2b import versions as senders
from app.review import carryover
from app.review.actions import Action
from app.review.state import Review
from app.store import audit, originals, queue_rows, search, site, tables
from app.store.case_rows import load, write_decisions
from app.store.report_identity import IncomingReport, StoredReport, fingerprint, is_senders
from app.store.value_changes import of_decisions, value_changes
from inference.text.folding import fold_words
from resources.translations import tr

# As a day zero: the date that the file gives as received is when this organisation got the report.
AS_RECEIVED = "received"
# The date in these listings is the regulator's own, so it is never when this organisation got the report.
_DATED_BY_REGULATOR = ("FAERS", "EudraVigilance", "DAEN")
_FINISHED = ("status", "change", "acknowledgement")


@dataclass(frozen=True)
class Addition:
    """A report for a known case: one that is `held` already, a `letter`, or else its source's next version."""

    incoming: IncomingReport
    day: str | None = None
    held: StoredReport | None = None
    letter: bool = False
    # It is the case itself, without what it told of other patients.
    narrows: bool = False


def with_receipt_date(case: Case, day: str | None, follow_up: bool = False) -> Case:
    """With the day on which the site got it. For a follow-up that is its latest information, and never day zero."""
    day = None if day == AS_RECEIVED and case.source in _DATED_BY_REGULATOR else day
    report, as_received = case.report, day == AS_RECEIVED
    first = report.day_zero or (report.received if as_received else day)
    latest = report.latest_information or (e2b.latest_information(case) if as_received else None)
    if follow_up and not latest:
        first, latest = None, first
    return replace(case, report=replace(report, day_zero=first, latest_information=latest))


def version_row(number: int, version: int, case: Case, incoming: IncomingReport) -> dict[str, object]:
    record, origin = msgspec.json.encode(case).decode(), incoming.record.origin
    return {"case": number, "number": version, "fingerprint": incoming.fingerprint, "origin": origin, "record": record}


def import_event(number: int, version: int, case: Case, record: Record) -> audit.AuditEvent:
    action = Action.of(f"import_{case.arrival.kind if case.arrival else 'first'}", origin=record.origin)
    digest = fingerprint(msgspec.json.encode(case))
    changes = [(f"version/{version}", None, digest), *originals.sealed(version, record.originals)]
    return audit.AuditEvent("import", action, number, changes)


def remember_sources(connection: Connection, stored: Sequence[tuple[int, int, IncomingReport]]) -> None:
    """Each report's originals, and the digest of its cells."""
    originals.add(connection, [(number, version, a.record.originals) for number, version, a in stored])
    rows = [{"key": a.record.raw, "case": number, "version": version} for number, version, a in stored if a.record.raw]
    if rows:
        connection.execute(tables.report_keys.insert(), rows)


class _Result(NamedTuple):
    review: Review
    changes: list[audit.Difference]
    rows: queue_rows.QueueRows


class Update:
    """All that one import adds to one case. It is worked out on a reading connection, which keeps nobody waiting."""

    def __init__(self, connection: Connection, number: int, additions: Sequence[Addition]) -> None:
        (self.seen,) = load(connection, [number])
        self.additions, self.updated = additions, 0
        self.warnings: list[str] = []
        table = tables.versions
        rows = connection.execute(select(table).where(table.c.case == number).order_by(table.c.number)).all()
        self._versions, self._places = resolve(msgspec.json.decode(row.record, type=Case) for row in rows)
        self._standing, self._fingerprints = versions_in_force(self._versions), {row.fingerprint for row in rows}
        self._merger: Merger | None = None
        self._new: list[tuple[int, Case, IncomingReport]] = []
        for addition in additions:
            self._take(addition)
        self._result = self._work_out() if self._new else None

    def write(self, connection: Connection, who: str) -> "Update":
        """Returns what was written, which is worked out anew if the case has changed meanwhile."""
        cases, number = tables.cases, self.seen.number
        if not self._result:
            return self
        state = connection.execute(select(cases.c.revision, cases.c.stage).where(cases.c.number == number)).one()
        if tuple(state) != (self.seen.revision, self.seen.stage) or site.settings(connection) != self.seen.settings:
            return Update(connection, number, self.additions).write(connection, who)
        review, changes = self._result.review, self._result.changes
        connection.execute(tables.versions.insert(), [version_row(number, *each) for each in self._new])
        remember_sources(connection, [(number, version, incoming) for version, _, incoming in self._new])
        line: dict[str, object] = {"stage": review.stage, "revision": review.revision}
        if not self.seen.imported.report.worldwide_id:
            named = (a.identity for _, case, a in self._new if case.report.worldwide_id and a.identity)
            line["identity"] = next(named, cases.c.identity)
        connection.execute(cases.update().where(cases.c.number == number).values(line))
        if decided := {key: new for key, _, new in of_decisions(changes)}:
            write_decisions(connection, number, decided)
        events = [import_event(number, version, case, a.record) for version, case, a in self._new]
        events[-1].changes.extend(changes)
        audit.record(connection, who, events)
        queue_rows.write(connection, [self._result.rows])
        search.add_keys(connection, search.keys_of(review))
        return self

    def _take(self, addition: Addition) -> None:
        case = addition.incoming.record.case
        if addition.held:
            self._read_again(addition, addition.held)
        elif addition.narrows:
            self._store(addition, replace(case, arrival=Arrival("split", tuple(self._standing))))
        elif addition.incoming.fingerprint in self._fingerprints:
            return
        elif addition.letter:
            self._add_if_new(addition, replace(_beside(self.seen.case.reporter, case), arrival=Arrival("letter")))
        elif is_senders(case):
            self._restate(addition)
        elif is_before(case.report.received, next(reversed(self._standing.values())).report.received):
            self._add_earlier(addition)
        else:
            self._add_if_new(
                addition, replace(with_receipt_date(case, addition.day, follow_up=True), arrival=Arrival("version"))
            )

    def _read_again(self, addition: Addition, held: StoredReport) -> None:
        if (place := self._places[held.version - 1]) is None:
            self._take_day_zero(addition)
            return
        known, case = self._versions[place - 1], addition.incoming.record.case
        if held.by == "cells" and reimport.has_more_text(known, case):
            self._add_if_new(addition, replace(case, arrival=Arrival("letter")))
            return
        if reimport.dates_differ(known, case):
            self._warn(addition, tr("It was imported before with its dates read another way. The stored dates stand."))
        self._complete(
            addition, place, reimport.complete_reading(known, self._dated_at(place, addition), held.by != "cells")
        )

    def _dated_at(self, place: int, addition: Addition) -> Case:
        arrival = self._versions[place - 1].arrival
        follow_up = place > 1 and not (arrival and arrival.kind == "earlier")
        return with_receipt_date(addition.incoming.record.case, addition.day, follow_up)

    def _complete(self, addition: Addition, place: int, case: Case) -> None:
        if case != self._versions[place - 1]:
            self._store(addition, replace(case, arrival=Arrival("reread", (place,))))

    def _restate(self, addition: Addition) -> None:
        case = addition.incoming.record.case
        sent = {place: each for place, each in self._standing.items() if is_senders(each)}
        own = {place: each for place, each in sent.items() if senders.is_same_sender(each, case)}
        same = (place for place, each in own.items() if _content(each) == _content(case))
        if any(senders.is_older(case, each) for each in own.values()):
            self._store(
                addition, replace(with_receipt_date(case, addition.day), arrival=Arrival("superseded")), counted=False
            )
            self._warn(
                addition, tr("It is older than the version that the case has, so it is kept only for the record.")
            )
            self._take_day_zero(addition)
        elif place := next(same, None):
            # Sent again. Its new stamps are kept, since later versions are ordered against them.
            known = self._versions[place - 1]
            again = reimport.complete_reading(known, self._dated_at(place, addition), dates_only=True)
            self._store(addition, replace(again, kept=case.kept, arrival=Arrival("reread", (place,))), again != known)
        elif not own and any(senders.is_older(case, each) for each in sent.values()):
            self._add_earlier(addition)
        else:
            # A nullification need not repeat the case that it withdraws.
            arrival = Arrival("version", () if senders.nullifies(case) else tuple(own))
            self._store(addition, replace(with_receipt_date(case, addition.day, follow_up=True), arrival=arrival))

    def _take_day_zero(self, addition: Addition) -> None:
        """An older version tells nothing but that the case may have been held for longer."""
        first, day = self._versions[0], with_receipt_date(addition.incoming.record.case, addition.day).report.day_zero
        known = first.report.day_zero
        if day and (not known or is_before(day, known)):
            report = replace(first.report, day_zero=day, latest_information=first.report.latest_information or known)
            self._complete(addition, 1, replace(first, report=report))

    def _add_earlier(self, addition: Addition) -> None:
        case = replace(with_receipt_date(addition.incoming.record.case, addition.day), arrival=Arrival("earlier"))
        self._store(addition, case)

    def _add_if_new(self, addition: Addition, case: Case) -> None:
        merger = self._merger or Merger(self._standing.values())
        if merger.add(case):
            self._store(addition, case)
        self._merger = merger

    def _store(self, addition: Addition, case: Case, counted: bool = True) -> None:
        assert case.arrival
        self._merger = None
        self._fingerprints.add(addition.incoming.fingerprint)
        place = place_report(self._versions, case)
        self._places.append(place)
        if case.arrival.kind != "reread" and place:
            self._standing = admit_version(self._standing, place, case)
        elif place in self._standing:
            self._standing[place] = self._versions[place - 1]
        self._new.append((len(self._places), case, addition.incoming))
        self.updated += counted
        for warning in addition.incoming.record.warnings if counted else ():
            self._warn(addition, warning)

    def _warn(self, addition: Addition, warning: str) -> None:
        self.warnings.append(located(addition.incoming.record.origin, warning))

    def _work_out(self) -> _Result:
        seen = self.seen
        review = with_fields(seen, versions=tuple(self._versions), revision=seen.revision + 1)
        places = carryover.id_changes(seen.imported, review.imported)
        followed = len(review.versions) > len(seen.versions)
        if seen.decisions:
            review = carryover.carry_over(seen, review, places)
        if followed:
            review = with_fields(review, stage=Stage.WAITING)
        if followed or _outdates_sign_off(seen, review):
            review = review.with_decisions(dict.fromkeys(_FINISHED))
        changes = audit.differences(seen.decisions, {**dict.fromkeys(seen.decisions), **review.decisions})
        if dropped := _dropped(seen.imported, places):
            self.warnings.append(
                located(seen.imported.id, tr("The sender's new version drops {dropped}.", dropped=dropped))
            )
        return _Result(review, changes + value_changes(seen, review, places), queue_rows.derive(review))


def _beside(primary: Reporter, letter: Case) -> Case:
    """Another person's letter adds a reporter. Laid over the first, it would make one person of the two."""
    for name in ("family_name", "qualification"):
        known, given = (fold_words(getattr(each, name)) for each in (primary, letter.reporter))
        if known and given:
            return letter if known == given else replace(letter, reporter=Reporter(), other_reporters=letter.reporters)
    return letter


def _content(case: Case) -> Case:
    report = replace(case.report, day_zero=None, latest_information=None)
    return replace(senders.without_envelope(case), report=report, arrival=None)


def _outdates_sign_off(seen: Review, completed: Review) -> bool:
    """A completed case that is still to be sent is signed anew. Any other is reopened only if it proves graver."""
    if seen.status.name == CaseStatus.TO_REVIEW:
        return False
    if any(each.reported and not seen.criteria[name].reported for name, each in completed.criteria.items()):
        return True
    if seen.status.name not in SIGNED or "change" in seen.decisions:
        return False
    return _values(seen) != _values(completed)


def _values(review: Review) -> list[dict[str, object]]:
    return [{name: row.value(name) for name in row.entries} for row in review.accepted_rows()]


def _dropped(case: Case, places: carryover.IdChanges) -> str:
    return ", ".join(
        part.name
        for section in ("reactions", "drugs")
        for at, part in enumerate(getattr(case, section))
        if places[f"{section}.{at}"] is None
    )
