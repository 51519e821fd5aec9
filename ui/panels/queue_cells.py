"""What the inbox and the narrow list say of a case."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from app.case.dates import named_day
from app.case.states import CaseStatus, Stage
from app.review.queue_entry import DEATH, MAYBE_DEATH, shown_concern, shown_patient
from app.store.queue import QueueLine
from resources.translations import tr, tr_context
from resources.translations.formats import number
from ui.panels.queue_filters import STATUSES
from ui.widgets.row_list import Row

UNREACHABLE = tr("The server cannot be reached")
_FINISHED: dict[str, tuple[str, str]] = {
    CaseStatus.AWAITING_APPROVAL: ("eye", "accent"),
    CaseStatus.SIGNED_OFF: ("check", "good"),
    CaseStatus.SUBMITTED: ("send", "good"),
    CaseStatus.CLOSED: ("archive", "quiet"),
}


class Cell(NamedTuple):
    words: str
    tone: str = "text"
    icon: str = ""
    chip: bool = False
    bold: bool = False
    hint: str = ""


class Column(NamedTuple):
    title: str
    order: str
    width: int  # in digits. Those with none share what is left
    cell: Callable[[QueueLine], Cell]
    descending: bool = False  # whether its order starts from the greatest


def seriousness(line: QueueLine) -> Cell:
    concern = shown_concern(line.concern)
    if line.serious:
        tone = "danger" if line.priority >= MAYBE_DEATH else "warning"
        icon = "octagon-alert" if line.priority >= DEATH else "triangle-alert"
        hint = tr("The narrative says more than the report's tick boxes.") * line.beyond_ticks
        return Cell(concern + " !" * line.beyond_ticks, tone, icon, chip=True, hint=hint)
    if line.concern:
        return Cell(concern, "quiet", "shield-check")
    if line.stage == Stage.WAITING:
        return Cell(tr("not yet read"), "quiet", "circle-dashed")
    return Cell(
        tr("nothing raised"), "quiet", "circle", hint=tr("This does not mean that it is not serious. You decide that.")
    )


def due(line: QueueLine, brief: bool = False) -> Cell:
    if line.days_late:
        return Cell(
            tr("{days} d late", days=number(line.days_late)), "danger", hint=tr("It was submitted after its due date.")
        )
    if not line.due:
        unknown = line.serious and line.status == CaseStatus.TO_REVIEW
        return (
            Cell(tr("no date"), "warning", hint=tr("Without day zero it may be overdue already."))
            if unknown
            else Cell("")
        )
    days = (date.fromisoformat(line.due) - date.today()).days
    if days > 0:
        words = tr("{days} d", days=number(days)) if brief else tr("in {days} d", days=number(days))
    else:
        words = tr("{days} d overdue", days=number(-days)) if days else tr("today")
    return Cell(words, "danger" if days <= 3 else "text", bold=days <= 0, hint=named_day(line.due))


def status(line: QueueLine) -> Cell:
    if line.signer and line.status == CaseStatus.TO_REVIEW:
        return Cell(tr("Sent back"), "warning", "undo-2", hint=tr("It was sent back to {signer}.", signer=line.signer))
    if line.days_late:
        return Cell(tr("Submitted late"), "danger", "send")
    icon, tone = _FINISHED.get(line.status, ("", "quiet"))
    return Cell(STATUSES[line.status], tone, icon)


def _reactions(line: QueueLine) -> Cell:
    """Before anything is named, the narrative's first words stand in."""
    return Cell(line.reactions or "") if line.reactions or line.drugs else Cell(line.summary, "quiet")


COLUMNS = (
    Column(tr("Case"), "number", 13, lambda line: Cell(line.case_number, bold=True)),
    Column(tr("Source"), "id", 14, lambda line: Cell(line.source, "quiet")),
    Column(tr("Seriousness"), "risk", 22, seriousness, descending=True),
    Column(tr("Patient"), "age", 12, lambda line: Cell(shown_patient(line.patient))),
    Column(tr("Suspect drugs"), "drugs", 0, lambda line: Cell(line.drugs or "")),
    Column(tr("Reactions"), "reactions", 0, _reactions),
    Column(tr_context("column", "Due"), "due", 14, due),
    Column(tr("Status"), "status", 20, status),
    Column(tr("Assignee"), "assignee", 11, lambda line: Cell(line.assignee or "")),
    Column(
        tr_context("column", "Received"),
        "received",
        12,
        lambda line: Cell(named_day(line.received), "quiet"),
        descending=True,
    ),
)


def narrow_row(line: QueueLine | None) -> Row:
    if line is None:
        return Row("…", UNREACHABLE)
    concern, deadline = seriousness(line), due(line, brief=True)
    return Row(
        line.case_number,
        " · ".join(filter(None, (line.assignee, shown_patient(line.patient), line.summary))),
        status(line).icon or concern.icon,
        concern.tone,
        concern.words * bool(line.concern),
        deadline.words,
        "danger" if deadline.tone == "danger" else "quiet",
    )
