"""The Linked tab: the cases that the open one is linked to."""

import textwrap
from collections.abc import Iterator
from functools import partial

from app.case.fields import display_name
from app.operations import related_cases
from app.review import links
from app.review.queue_entry import shown_patient
from app.store import queue
from resources.translations import tr, tr_context
from ui.session import ReviewSession
from ui.widgets.outline import Line

KINDS: dict[links.Kind, str] = {
    "parent": tr("The parent's case"),
    "child": tr("The child's case"),
    "same_report": tr("Another patient of the same report"),
    "related": tr("A related case"),
    "copy": tr("A copy of this case"),
    "copied_from": tr("The case that this was copied from"),
}


def lines(session: ReviewSession) -> Iterator[Line]:
    linked = links.links_of(session.current)
    found = queue.lines(session.workspace, [link.number for link in linked])
    for link in linked:
        other = found[link.number]
        about = " · ".join(
            filter(None, (other.case_number, other.source, shown_patient(other.patient), display_name(other.status)))
        )
        yield Line(KINDS[link.kind], heading=True)
        summary = textwrap.shorten(other.summary, 120, placeholder="…")
        yield Line(about, note=summary, link=tr_context("command", "Open"), follow=partial(session.open, link.number))
        yield Line(
            "", link=tr("Unlink"), follow=partial(session.attempt, partial(set_link, session, link.number, None))
        )


def set_link(session: ReviewSession, other: int, kind: links.Kind | None) -> None:
    related_cases.link(session.workspace, session.current, other, kind)
    session.reload()
    session.edited.emit(session.current.number)
