"""Does one thing to several cases. Each case is one transaction, with audit entries of its own.

A task gives the changes for one case, or raises UserError to have it left out and named.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from app import assessment
from app.case.fields import FIELDS, Value, format_value
from app.case.states import CaseStatus, Step
from app.errors import UserError, reporting_partial_work
from app.operations import readiness
from app.operations.find_duplicates import likely_duplicates
from app.progress import Progress, no_progress
from app.review import checks, deliveries, site_defaults
from app.review.actions import Action
from app.review.causality_matrix import Matrix
from app.review.decisions import Change
from app.review.serious_signs import serious_signs
from app.review.state import Review
from app.review.verbs import causality, criteria, form, spans, status
from app.store import queue
from app.store.case_rows import load
from app.store.database import Unreachable
from app.store.workspace import Workspace
from resources.translations import formats, tr

Task = Callable[[Review], Sequence[Change]]
# Even a report that is signed as it came takes these. It cannot be sent without them, and VAERS has no field for them.
_TAKEN_FROM_THE_TEXT = (("reporter", "qualification"), ("report", "report_type"))
_SAMPLE = 30


class LeftOut(NamedTuple):
    number: int
    case_number: str
    source_id: str
    cause: str


@dataclass
class Batch:
    """It says what was done even after it has failed or been cancelled."""

    workspace: Workspace
    numbers: Sequence[int]
    task: Task
    reason: str | None = None
    done: int = 0
    left_out: list[LeftOut] = field(default_factory=list)

    def run(self, progress: Progress = no_progress) -> "Batch":
        with reporting_partial_work(
            lambda: tr("Cases that were done first: {count}.", count=formats.number(self.done)) if self.done else None
        ):
            for place, number in enumerate(self.numbers):
                progress(place, len(self.numbers))
                while not self._settle(self.workspace.review(number)):
                    progress(place, len(self.numbers))
        return self

    def _settle(self, review: Review) -> bool:
        """False where a colleague or the analysis changed the case after it was judged."""
        try:
            changes = self.task(review)
        except Unreachable:
            raise
        except UserError as error:
            self.left_out.append(LeftOut(review.number, review.case_number, review.imported.id, str(error)))
            return True
        with self.workspace.database.writing() as connection:
            if load(connection, [review.number]) != [review]:
                return False
            for place, change in enumerate(changes):
                seen = load(connection, [review.number])[0] if place else review
                self.workspace.apply_within(connection, seen, change, self.reason)
        self.done += 1
        return True


def assign(workspace: Workspace, reviewer: str | None) -> Task:
    """None takes them from whoever has them. Anyone may still work on an assigned case."""
    if reviewer is not None and reviewer not in workspace.database.reviewers():
        raise UserError(tr("{reviewer} is no reviewer here.", reviewer=reviewer))
    return lambda review: [status.assign(reviewer)]


def set_report_field(name: str, value: Value, replaces: bool) -> Task:
    """For day zero or the report type. Serious cases get them too, since theirs is the clock that matters most."""
    (spec,) = (each for each in FIELDS["report"] if each.name == name)
    if value is None:
        raise UserError(tr("{field} needs a value.", field=spec.label))
    if spec.kind == "date" and str(value) > date.today().isoformat():
        raise UserError(tr("{field} cannot be in the future.", field=spec.label))

    def task(review: Review) -> list[Change]:
        if (known := getattr(review.case.report, name)) == value:
            return []
        _require_under_review(review)
        if known is not None and not replaces:
            raise UserError(
                tr(
                    "{field} is {value} already. Give a reason to replace it.",
                    field=spec.label,
                    value=format_value(known, spec.kind),
                )
            )
        return [form.set_fields(review, review.items["report"][0], {name: value}, accept_rest=False)]

    return task


def confirm_not_serious(review: Review) -> list[Change]:
    _require_under_review(review)
    _refuse(serious_signs(review))
    _refuse(each.message for each in checks.other_patients(review))
    return [] if review.seriousness_confirmed else [criteria.confirm(review)]


def any_lists_its_own(workspace: Workspace, numbers: Sequence[int]) -> bool:
    """Judged by a few from all through the selection, which may be too large to read."""
    return any(map(_lists_its_own, queue.reviews(workspace, numbers[:: len(numbers) // _SAMPLE + 1])))


def sign_off(
    workspace: Workspace, confident: float, has_meddra: bool, as_reported: bool, defaults: bool, assess: bool = False
) -> Task:
    """Confirms as not serious, accepts the suggestions that score at least `confident`, and signs.

    With `as_reported`, a report that lists its own drugs and reactions is signed without the narrative's suggestions.
    With `defaults`, the site's usual values are taken where a report has none.
    With `assess`, each pair that is not assessed takes its proposed causality.
    """

    def task(review: Review) -> list[Change]:
        changes = confirm_not_serious(review)
        _refuse(each.message for each in checks.disagreements(review))
        plain = as_reported and _lists_its_own(review)
        ready = review.after(changes[0]) if changes else review
        if not plain and ready.open_items:
            ready = _then(ready, spans.accept_confident(ready, confident), changes)
            doubtful = (item.title or ready.open_spans(item)[0].words for item in ready.open_items)
            _refuse(tr("A suggestion needs your decision: “{words}”.", words=words) for words in doubtful)
        for section, name in _TAKEN_FROM_THE_TEXT if plain else ():
            if (entry := ready.items[section][0].entries.get(name)) and entry.origin == "suggested":
                accepted = spans.accept_decisions(ready, entry.spans)
                ready = _then(ready, Change(Action.of("accept", what=entry.spans[0].words), accepted), changes)
        if defaults and site_defaults.proposed(ready):
            ready = _then(ready, site_defaults.take(ready), changes)
        if assess and (cells := Matrix(ready).open_cells()):
            ready = _then(ready, causality.take_proposals(ready, cells, workspace.reviewer), changes)
        undecided = (span for span in ready.spans.by_id.values() if span.state == "suggested")
        judged = ready.with_decisions(spans.reject_decisions(undecided)) if plain else ready
        left = readiness.what_is_left(judged, as_it_stands=True)
        _refuse(each.message for each in readiness.asked_at_sign_off(left, has_meddra))
        _refuse(each.message for each in assessment.contradictions(ready.case))
        _refuse(
            tr("It may be a duplicate of {id}.", id=other.imported.id)
            for other, _ in likely_duplicates(workspace, review)
        )
        return [*changes, status.sign_off(ready, workspace.reviewer)]

    return task


def close(workspace: Workspace, closing: str) -> Task:
    def task(review: Review) -> list[Change]:
        _require_under_review(review)
        _refuse(serious_signs(review))
        if closing == "invalid" and not assessment.validity(review.proposed):
            raise UserError(tr("It has a reporter, a patient, a suspect drug and a reaction, so it may be valid."))
        return [status.close(review, closing, workspace.reviewer)]

    return task


def reopen(review: Review) -> list[Change]:
    if review.status.name == CaseStatus.SUBMITTED or deliveries.has_left(review):
        raise UserError(tr("It has been submitted. Open it to amend it."))
    return [status.reopen(review)]


def _lists_its_own(review: Review) -> bool:
    return bool(review.imported.drugs and review.imported.reactions)


def _then(review: Review, change: Change, changes: list[Change]) -> Review:
    changes.append(change)
    return review.after(change)


def _require_under_review(review: Review) -> None:
    review.status.name.after(Step.SIGN_OFF)


def _refuse(causes: Iterable[str]) -> None:
    if cause := next(iter(causes), None):
        raise UserError(cause)
