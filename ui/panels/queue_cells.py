"""What the inbox and the narrow list say of a case."""

from collections.abc import Callable
from datetime import date
from typing import NamedTuple

from app.case.states import CaseStatus, Stage
from app.review.queue_entry import DEATH, MAYBE_DEATH
from app.review.wording import day
from app.store.queue import QueueLine
from ui.panels.queue_filters import STATUSES
from ui.widgets.row_list import Row

UNREACHABLE = "The server cannot be reached"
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
    if line.serious:
        tone = "danger" if line.priority >= MAYBE_DEATH else "warning"
        icon = "octagon-alert" if line.priority >= DEATH else "triangle-alert"
        hint = "The narrative says more than the report's tick boxes." * line.beyond_ticks
        return Cell(line.concern + " !" * line.beyond_ticks, tone, icon, chip=True, hint=hint)
    if line.concern:
        return Cell(line.concern, "quiet", "shield-check")
    if line.stage == Stage.WAITING:
        return Cell("not yet read", "quiet", "circle-dashed")
    return Cell("nothing raised", "quiet", "circle", hint="This does not mean that it is not serious. You decide that.")


def due(line: QueueLine) -> Cell:
    if line.days_late:
        return Cell(f"{line.days_late:,} d late", "danger", hint="It was submitted after its due date.")
    if not line.due:
        unknown = line.serious and line.status == CaseStatus.TO_REVIEW
        return Cell("no date", "warning", hint="Without day zero it may be overdue already.") if unknown else Cell("")
    days = (date.fromisoformat(line.due) - date.today()).days
    words = "today" if days == 0 else f"in {days:,} d" if days > 0 else f"{-days:,} d overdue"
    return Cell(words, "danger" if days <= 3 else "text", bold=days <= 0, hint=day(line.due))


def status(line: QueueLine) -> Cell:
    if line.signer and line.status == CaseStatus.TO_REVIEW:
        return Cell("Sent back", "warning", "undo-2", hint=f"It was sent back to {line.signer}.")
    if line.days_late:
        return Cell("Submitted late", "danger", "send")
    icon, tone = _FINISHED.get(line.status, ("", "quiet"))
    return Cell(STATUSES[line.status], tone, icon)


def _reactions(line: QueueLine) -> Cell:
    """Before anything is named, the narrative's first words stand in."""
    return Cell(line.reactions or "") if line.reactions or line.drugs else Cell(line.summary, "quiet")


COLUMNS = (
    Column("Case", "number", 13, lambda line: Cell(line.case_number, bold=True)),
    Column("Source", "id", 14, lambda line: Cell(line.source, "quiet")),
    Column("Seriousness", "risk", 22, seriousness, descending=True),
    Column("Patient", "age", 12, lambda line: Cell(line.patient)),
    Column("Suspect drugs", "drugs", 0, lambda line: Cell(line.drugs or "")),
    Column("Reactions", "reactions", 0, _reactions),
    Column("Due", "due", 14, due),
    Column("Status", "status", 18, status),
    Column("Assignee", "assignee", 11, lambda line: Cell(line.assignee or "")),
    Column(
        "Received",
        "received",
        12,
        lambda line: Cell(day(line.received) if line.received else "", "quiet"),
        descending=True,
    ),
)


def narrow_row(line: QueueLine | None) -> Row:
    if line is None:
        return Row("…", UNREACHABLE)
    concern, deadline = seriousness(line), due(line)
    return Row(
        line.case_number,
        " · ".join(filter(None, (line.assignee, line.patient, line.summary))),
        status(line).icon or concern.icon,
        concern.tone,
        concern.words * bool(line.concern),
        deadline.words.removeprefix("in "),
        "danger" if deadline.tone == "danger" else "quiet",
    )
