"""Stores imported reports as new cases or as follow-ups."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from itertools import islice

from msgspec.structs import replace
from sqlalchemy import Connection

from app.case.dates import is_before, is_newer, latest
from app.case.model import Case, Report, Reporter
from app.case.originals import Original
from app.case.records import Failure, Record, located
from app.case.states import Stage
from app.errors import UserError, reporting_partial_work
from app.io import limits
from app.operations.update_cases import Addition, Update, import_event, remember_sources, version_row, with_receipt_date
from app.review import deadlines
from app.review.queue_entry import findings_row, queue_row
from app.review.state import Review
from app.review.verbs import status
from app.store import audit, case_numbers, originals, pairs, search, site, tables
from app.store.case_rows import last_number, load
from app.store.report_identity import IncomingReport, KnownCases, StoredReport, find_stored_reports, parted_as_stored
from app.store.workspace import Workspace, require_current
from resources.translations import for_storage, formats, tr

BATCH = 500
_BATCH_BYTES = 20 * limits.MB
_CASES_UPDATED_AT_ONCE = 50


@dataclass
class ImportSummary:
    new: list[int] = field(default_factory=list)
    updated: int = 0
    skipped: int = 0
    failures: list[Failure] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def total(self) -> int:
        return len(self.new) + self.updated + self.skipped + len(self.failures)

    def __str__(self) -> str:
        return tr(
            "{new} new, {updated} updated, {skipped} skipped, {failed} failed",
            new=formats.number(len(self.new)),
            updated=formats.number(self.updated),
            skipped=formats.number(self.skipped),
            failed=formats.number(len(self.failures)),
        )

    def so_far(self) -> str | None:
        """For the message of an import that was cut short."""
        if not (self.new or self.updated):
            return None
        return tr(
            "Before that, {new} new cases and {updated} updates were stored, and they stay. Import the "
            "same files again to add the rest.",
            new=formats.number(len(self.new)),
            updated=formats.number(self.updated),
        )


def store(
    workspace: Workspace,
    items: Iterable[Record | Failure],
    day_zero: str | None = None,
    progress: Callable[[ImportSummary], object] = lambda summary: None,
) -> ImportSummary:
    """A batch's new cases are one transaction. An import that was stopped is finished by running it again."""
    summary, remaining = ImportSummary(), map(_storable, items)
    with reporting_partial_work(summary.so_far):
        while batch := _next_batch(remaining):
            summary.failures += [item for item in batch if isinstance(item, Failure)]
            incoming = [IncomingReport(item) for item in batch if isinstance(item, Record)]
            with workspace.database.writing() as connection:
                incoming = parted_as_stored(connection, incoming)
                fresh, later = _classify(connection, incoming, day_zero)
                insert_cases(connection, workspace.reviewer, fresh)
            summary.new += [review.number for review, _ in fresh]
            summary.warnings += [
                located(each.record.origin, text) for _, each in fresh for text in each.record.warnings
            ]
            summary.skipped += len(incoming) - len(fresh) - sum(map(len, later.values()))
            cases = iter(later.items())
            while some := dict(islice(cases, _CASES_UPDATED_AT_ONCE)):
                _update(workspace, some, summary)
                progress(summary)
            if not later:
                progress(summary)
    return summary


def new_case(workspace: Workspace, narrative: str = "", day_zero: str | None = None) -> int:
    """A case with a blank form, for a report taken by telephone."""
    blank = Case("entered", f"New-{uuid.uuid4().hex[:6].upper()}", narrative)
    return store(workspace, [Record(blank, for_storage("the keyboard"))], day_zero).new[0]


def typed_follow_up(
    workspace: Workspace, review: Review, text: str, received: str | None, significant: bool | None = None
) -> None:
    """`significant` is the reviewer's answer, where the case has been sent."""
    deadlines.refuse_before_day_zero(review, received)
    case = Case(review.imported.source, review.imported.id, text, report=Report(latest_information=received))
    with workspace.database.writing() as connection:
        if not _add_letter(connection, workspace, review, Record(case, for_storage("the keyboard"))):
            raise UserError(tr("This says nothing that the case does not hold already."))
        (review,) = load(connection, [review.number])
        if significant is not None and (unsent := deadlines.unsent_follow_ups(review)):
            answer = deadlines.judge_follow_ups(review, [unsent[-1]._replace(significant=significant)])
            workspace.apply_within(connection, review, answer)


def merge_as_follow_up(workspace: Workspace, later: Review, earlier: Review) -> None:
    """Makes one case, with its corrections, a follow-up of another, and closes it."""
    if later.submission:
        raise UserError(
            tr("{id} has been submitted. Make the other case its follow-up, or nullify it.", id=later.imported.id)
        )
    closing = status.close(later, "duplicate", workspace.reviewer)
    report, known = later.case.report, earlier.case.report
    # A row that returns repeats the first report's date, which says nothing of when the update came.
    days = [day for day in (report.day_zero, report.latest_information) if is_newer(day, known.day_zero)]
    held_longer = report.day_zero if is_before(report.day_zero, known.day_zero) else None
    report = replace(report, day_zero=held_longer, latest_information=latest(*days))
    case = replace(later.case, source=earlier.imported.source, id=earlier.imported.id, report=report)
    with workspace.database.writing() as connection:
        require_current(connection, earlier)
        record = Record(
            case, for_storage("the case {id}", id=later.imported.id), originals=originals_of(connection, later.number)
        )
        _add_letter(connection, workspace, earlier, record)
        workspace.apply_within(connection, later, closing, for_storage("It follows up {id}", id=earlier.imported.id))


def _add_letter(connection: Connection, workspace: Workspace, review: Review, record: Record) -> bool:
    update = Update(connection, review.number, [Addition(IncomingReport(record), letter=True)])
    return bool(update.write(connection, workspace.reviewer).updated)


def originals_of(connection: Connection, number: int) -> tuple[Original, ...]:
    """For a report that is made from this case."""
    stored = {each.digest: each for each in originals.of_case(connection, number)}.values()
    return tuple(Original(each.name, each.media_type, originals.content(connection, each.digest)) for each in stored)


def _next_batch(items: Iterator[Record | Failure]) -> list[Record | Failure]:
    """It ends early where its originals are large, since they are held until it is stored, and after a slow scan."""
    batch, size = [], 0
    for item in islice(items, BATCH):
        batch.append(item)
        size += sum(len(each.content) for each in item.originals) if isinstance(item, Record) else 0
        if size > _BATCH_BYTES or (isinstance(item, Record) and item.case.scans):
            break
    return batch


def _storable(item: Record | Failure) -> Record | Failure:
    if isinstance(item, Record) and max(len(item.case.id), len(item.case.report.worldwide_id or "")) > limits.CASE_ID:
        return Failure(
            item.origin,
            tr("Its id has more than {limit} characters. Check which field is the id.", limit=limits.CASE_ID),
        )
    return item


def _classify(
    connection: Connection, incoming: list[IncomingReport], day: str | None
) -> tuple[list[tuple[Review, IncomingReport]], dict[int, list[Addition]]]:
    """The new cases, and what each known one may gain. The other reports are stored already."""
    settings, held = site.settings(connection), find_stored_reports(connection, incoming)
    known = KnownCases(connection, [each for each, stored in zip(incoming, held, strict=True) if not stored])
    number = last_number(connection)
    fresh, later, seen = [], defaultdict(list), set()
    for each, stored in zip(incoming, held, strict=True):
        if each.fingerprint in seen:
            continue
        seen.add(each.fingerprint)
        if stored:
            if _may_complete(stored, day):
                later[stored.case].append(Addition(each, day, stored))
        elif followed := known.followed_up_by(each):
            known.add(followed, each)
            later[followed].append(Addition(each, day))
        else:
            known.add(number := number + 1, each)
            case = with_receipt_date(each.record.case, day)
            if case.source == "entered" and case.reporter == Reporter():
                case = replace(case, reporter=settings.reporter)
            fresh.append((Review(number, (case,), settings), each))
    return fresh, later


def _may_complete(held: StoredReport, day: str | None) -> bool:
    """Spares a large file that is imported again from having each of its cases loaded."""
    if held.by != "content":
        return True
    return bool(day) and not (held.report.report.day_zero or held.report.report.latest_information)


def insert_cases(connection: Connection, who: str, fresh: list[tuple[Review, IncomingReport]]) -> None:
    if not fresh:
        return
    given = case_numbers.take(connection, fresh[0][0].settings.case_numbers, len(fresh))
    lines, findings, counted, words, keys = [], [], [], {}, []
    for (bare, incoming), case_number in zip(fresh, given, strict=True):
        # One at a time, since all that a review works out stays in memory for as long as it does.
        review = with_fields(bare, case_number=case_number)
        names = {"source_id": review.imported.id, "identity": incoming.identity, "case_number": case_number}
        lines.append(queue_row(review) | names | {"number": review.number, "revision": 0, "stage": Stage.WAITING})
        findings.append(findings_row(review) | {"case": review.number})
        counted.append(pairs.derive(review))
        words[review.number] = search.words_of(review)
        keys += search.keys_of(review)
    connection.execute(tables.cases.insert(), lines)
    connection.execute(tables.versions.insert(), [version_row(r.number, 1, r.imported, each) for r, each in fresh])
    remember_sources(connection, [(review.number, 1, each) for review, each in fresh])
    connection.execute(tables.findings.insert(), findings)
    pairs.add(connection, counted)
    search.add(connection, words)
    search.add_keys(connection, keys)
    audit.record(connection, who, (import_event(r.number, 1, r.imported, each.record) for r, each in fresh))


def _update(workspace: Workspace, additions: dict[int, list[Addition]], summary: ImportSummary) -> None:
    with workspace.database.reading() as connection:
        updates = [Update(connection, number, each) for number, each in additions.items()]
    with workspace.database.writing() as connection:
        updates = [update.write(connection, workspace.reviewer) for update in updates]
    for update in updates:
        summary.updated += update.updated
        summary.skipped += len(update.additions) - update.updated
        summary.warnings += update.warnings
