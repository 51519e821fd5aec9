"""An open workspace. Each change to a case or to the settings is one transaction, with its audit entry."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from threading import RLock
from types import TracebackType
from typing import Any, Self

import msgspec
from sqlalchemy import Connection, select

from app.case import numbering
from app.case.dates import named_day
from app.case.fields import display_name
from app.case.states import CaseStatus
from app.errors import UserError, reporting_partial_work
from app.progress import Progress, no_progress
from app.review import approval, deliveries, timeliness
from app.review.actions import Action
from app.review.decisions import Change, ReasonNeeded
from app.review.state import Review
from app.settings import Settings
from app.store import (
    audit,
    audit_rows,
    codings,
    location,
    restating,
    roles,
    search,
    signatures,
    site,
    tables,
    workstation,
)
from app.store.case_rows import load, write_decisions
from app.store.location import Location
from app.store.login import Login
from app.store.queue_rows import refresh
from app.store.value_changes import of_decisions, value_changes
from app.terminology.products import without_labels
from resources.translations import tr

# These say what became of a case, and are no change to what was signed.
_AFTERMATH = {"status", "acknowledgement", "distinct", "assignee", "letter", "file", "linked"}
_AFTERMATH |= {approval.COMMENT, approval.SENT_BACK, deliveries.DELIVERY, deliveries.EXCUSED, timeliness.LATE}
_DAY_ZERO = "field/report/day_zero"


class Workspace:
    def __init__(self, place: str | Location, login: Login | None = None, create: bool = False) -> None:
        """Without a login, it takes the one in the environment."""
        self.place = location.locate(place)
        self.database = location.connect(self.place, login or Login.from_environment(), create)
        self.name, self.folder = self.database.name, self.database.folder
        self.shared = not isinstance(self.place, Path)
        # Held while a reviewer waits for an answer. The analysis stands aside for it between two cases.
        self.foreground = RLock()

    @property
    def reviewer(self) -> str:
        return self.database.reviewer

    @property
    def settings(self) -> Settings:
        with self.database.reading() as connection:
            return self._settings(connection)

    @property
    def set_up(self) -> bool:
        """Whether anyone has saved its settings yet."""
        with self.database.reading() as connection:
            return site.get(connection, "settings") is not None

    def review(self, number: int) -> Review:
        with self.database.reading() as connection:
            return load(connection, [number])[0]

    def apply(self, seen: Review, change: Change, reason: str | None = None, kind: audit.Kind = "edit") -> Review:
        """Stores a change that was made on the view `seen`, and returns the case as it now stands."""
        if not (event := _event(seen, change, reason, kind)):
            return seen
        with self.database.writing() as connection:
            require_current(connection, seen)
            return self._store(connection, seen, event)

    def apply_within(
        self, connection: Connection, seen: Review, change: Change, reason: str | None = None, kind: audit.Kind = "edit"
    ) -> None:
        """As `apply`, but as one part of the caller's transaction."""
        require_current(connection, seen)
        if event := _event(seen, change, reason, kind):
            self._store(connection, seen, event)

    def approve(self, seen: Review, passphrase: str, comment: str = "") -> Review:
        """A medical reviewer's signature on a case that another person has signed."""
        self.database.confirm_identity(passphrase)
        event = _event(seen, approval.approve(seen, self.reviewer, comment), None, "approval")
        assert event
        with self.database.writing() as connection:
            require_current(connection, seen)
            return self._store(connection, seen, event, confirmed=True)

    def send_back(self, seen: Review, comment: str) -> Review:
        return self.apply(seen, approval.send_back(seen, self.reviewer, comment), kind="approval")

    def comment(self, seen: Review, comment: str) -> Review:
        return self.apply(seen, approval.add_comment(seen, self.reviewer, comment), kind="comment")

    def undo(self, seen: Review, reason: str | None = None) -> tuple[Review, str]:
        """Takes back the case's last edit, as one more audited command. Also returns what that edit was."""
        with self.database.writing() as connection:
            require_current(connection, seen)
            done, _ = audit.undo_stacks(connection, seen.number)
            if not done:
                raise UserError(tr("There is nothing to undo in this case."))
            who, last = done[-1].who, done[-1].event
            if not (reason and reason.strip()):
                if seen.status.name != CaseStatus.TO_REVIEW:
                    raise ReasonNeeded(
                        tr("This case is no longer under review. Why is “{action}” undone?", action=last.action)
                    )
                if who != self.reviewer:
                    raise ReasonNeeded(
                        tr("“{action}” was done by {who}. Why is it undone?", action=last.action, who=who)
                    )
            back = [(key, new, old) for key, old, new in of_decisions(last.changes)]
            event = audit.AuditEvent(
                "undo", Action.of("undo", action=last.action), seen.number, back, reason, seen.pack
            )
            return self._store(connection, seen, event), str(event.action)

    def redo(self, seen: Review) -> tuple[Review, str]:
        with self.database.writing() as connection:
            require_current(connection, seen)
            _, undone = audit.undo_stacks(connection, seen.number)
            if not undone:
                raise UserError(tr("There is nothing to redo in this case."))
            who, last = undone[-1].who, undone[-1].event
            # A sign-off bears its reviewer's name, which nobody else may put back.
            if who != self.reviewer:
                raise UserError(tr("“{action}” was done by {who}, who alone can redo it.", action=last.action, who=who))
            event = replace(
                last, kind="redo", action=Action.of("redo", action=last.action), changes=of_decisions(last.changes)
            )
            return self._store(connection, seen, event), str(event.action)

    def history(self, of: int | audit.AuditFilter, latest: int = 1000) -> list[audit_rows.AuditRow]:
        """The latest entries of the audit trail: one case's, or those that match."""
        with self.database.reading() as connection:
            wanted = audit.AuditFilter(of) if isinstance(of, int) else of
            return list(audit_rows.rows(connection, audit.entries(connection, wanted, latest)))

    @contextmanager
    def recording(self, action: Action) -> Iterator[Connection]:
        """A transaction for something that is done to the workspace as a whole, with its audit entry."""
        with self.database.writing() as connection:
            audit.record_for_site(connection, self.reviewer, action)
            yield connection

    def change_settings(
        self,
        new: Settings,
        progress: Progress = no_progress,
        seen: Settings | None = None,
    ) -> None:
        """Given the settings as they were `seen`, it keeps what others have changed since."""
        numbering.check(new.case_numbers)
        with self.database.writing() as connection:
            old = self._settings(connection)
            before, was, after = (msgspec.structs.asdict(settings) for settings in (old, seen or old, new))
            changes = [
                (name, before[name], value) for name, value in after.items() if value not in (was[name], before[name])
            ]
            if clash := next((name for name, value, _ in changes if value != was[name]), None):
                raise UserError(
                    tr(
                        "Someone else has just changed the setting “{setting}”. Nothing was saved. Open the settings "
                        "again to see it.",
                        setting=display_name(clash),
                    )
                )
            new = msgspec.structs.replace(old, **{name: value for name, _, value in changes})
            if old.approval != new.approval:
                roles.require_administrator(self.database, connection)
                if new.approval != "none" and not roles.can_approve(roles.team(self.database, connection)):
                    raise UserError(tr("Approval needs a medical reviewer, and another person who works on cases."))
            site.put(connection, "settings", workstation.save_local_settings(self.folder, new) if self.shared else new)
            if changes:
                audit.record(
                    connection, self.reviewer, [audit.AuditEvent("site", Action.of("change_settings"), changes=changes)]
                )
            if without_labels(old.products) != without_labels(new.products):
                codings.start_edition(connection, "drug/")
            restating.start(connection, old, new)
        with reporting_partial_work(
            lambda: tr("The settings are saved, and the remaining deadlines follow when it is next opened.")
        ):
            self.apply_settings(progress)

    @property
    def settings_applied(self) -> bool:
        with self.database.reading() as connection:
            return not restating.is_pending(connection)

    def apply_settings(self, progress: Progress) -> None:
        """Works out deadlines and expectedness anew, going on from where that was last stopped."""
        while not self.settings_applied:
            with self.database.writing() as connection:
                done, last = restating.step(connection)
            progress(done, last)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self.close()

    def _settings(self, connection: Connection) -> Settings:
        settings = site.settings(connection)
        return workstation.with_local_settings(self.folder, settings) if self.shared else settings

    def _store(self, connection: Connection, seen: Review, event: audit.AuditEvent, confirmed: bool = False) -> Review:
        cases = tables.cases
        connection.execute(cases.update().where(cases.c.number == seen.number).values(revision=seen.revision + 1))
        write_decisions(connection, seen.number, {key: new for key, _, new in event.changes})
        review = codings.completed(connection, *load(connection, [seen.number]))
        if seen.status != review.status and seen.settings.approval != review.settings.approval:
            raise Outdated(tr("An administrator has just changed which cases need approval. Try again."))
        signatures.check(connection, self.reviewer, event, seen, review, confirmed)
        edited = any(key.partition("/")[0] not in _AFTERMATH for key, _, _ in event.changes)
        values = value_changes(seen, review) if edited else []
        audit.record(connection, self.reviewer, [replace(event, changes=event.changes + values)])
        # What was sent is read from the trail.
        if any(key.partition("/")[0] in ("status", deliveries.DELIVERY) for key, _, _ in event.changes):
            review = codings.completed(connection, *load(connection, [seen.number]))
        # An analysis changes no decision, but a case is not finished by someone who has not seen its latest.
        finishing = event.kind == "edit" and seen.status.name == CaseStatus.TO_REVIEW != review.status.name
        if finishing and (review.fast_triage, review.extraction) != (seen.fast_triage, seen.extraction):
            raise Outdated(tr("This case has just been analysed anew. Look at it again before you finish it."))
        refresh(connection, [review])
        search.add_keys(connection, search.keys_of(review))
        return review


def _event(seen: Review, change: Change, reason: str | None, kind: audit.Kind) -> audit.AuditEvent | None:
    """None where the change changes nothing."""
    values = msgspec.to_builtins(dict(change.values))
    question = change.needs_reason or _moves_day_zero(seen, values)
    if seen.status.name != CaseStatus.TO_REVIEW and any(key.partition("/")[0] not in _AFTERMATH for key in values):
        question = question or tr("This case is no longer under review, and the change reopens it. Why is it needed?")
        values.setdefault("status", None)
    if values.get("status", True) is None and (seen.status.name == CaseStatus.SUBMITTED or deliveries.has_left(seen)):
        values.setdefault("change", ("amendment", reason))
    if not (changes := audit.differences(seen.decisions, values)):
        return None
    if question and not (reason and reason.strip()):
        raise ReasonNeeded(question)
    return audit.AuditEvent(kind, change.action, seen.number, changes, reason, seen.pack)


def _moves_day_zero(seen: Review, values: dict[str, Any]) -> str | None:
    if _DAY_ZERO not in values or not (known := seen.case.report.day_zero):
        return None
    new = values[_DAY_ZERO]["value"] if values[_DAY_ZERO] else seen.imported.report.day_zero
    return (
        tr("Day zero is {day}, and the deadline follows from it. Why is it changed?", day=named_day(known))
        if new != known
        else None
    )


class Outdated(UserError):
    """Someone else changed the case first."""


def require_current(connection: Connection, seen: Review) -> None:
    cases = tables.cases
    if connection.scalar(select(cases.c.revision).where(cases.c.number == seen.number)) != seen.revision:
        (last,) = audit.entries(connection, audit.AuditFilter(seen.number, kinds=audit.CHANGING), 1)
        raise Outdated(
            tr(
                "{who} changed this case first: “{action}”. Your change was not made. The case is shown as "
                "it now stands.",
                who=last.who,
                action=last.event.action,
            )
        )
