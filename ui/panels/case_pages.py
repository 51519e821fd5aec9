"""The pages beside the case: its source, its follow-ups and its history."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby

from app.case.fields import FIELDS, SECTION_TITLES, display_name
from app.case.followup import SINGLE_SECTIONS, merged_case, versions_in_force
from app.e2b import CHANGE_NOTE
from app.review.wording import spoken
from app.store import case_names
from resources.translations import tr, tr_context, tr_stored
from resources.translations.formats import named_time
from ui.panels.case_page import CasePage
from ui.session import ReviewSession
from ui.widgets.basic import column
from ui.widgets.outline import Line, Outline

# Any other source is a name, such as E2B or VAERS.
_SOURCES = {
    "sheet": tr("Sheet"),
    "text": tr("Text"),
    "form": tr_context("to fill in", "Form"),
    "entered": tr("Typed in"),
}


class OutlinePage(CasePage):
    def __init__(self, name: str, lines: Callable[[ReviewSession], Iterable[Line]], session: ReviewSession) -> None:
        super().__init__()
        self._lines, self.outline = partial(lines, session), Outline(name)
        self.setLayout(column(self.outline))
        self.setFocusProxy(self.outline)
        self.outline.addAction(session.actions["left"])

    def refresh(self) -> None:
        self.outline.set_lines(self._lines())


def source(session: ReviewSession) -> Iterator[Line]:
    review = session.current
    case = review.imported
    kind = case.source.partition("/")[0]
    yield Line(
        f"{_SOURCES.get(kind, kind)} · {case_names.source_of(session.workspace, review.number)}",
        heading=True,
        note=tr("Analysed by the model {pack}", pack=review.pack) if review.pack else None,
    )
    ticked = [display_name(name) for name, held in case.seriousness.items() if held]
    yield Line(
        tr("Seriousness as reported"),
        note=", ".join(ticked) or (tr("serious") if case.report.serious else tr("nothing ticked")),
    )
    for name, value in case.notes.items():
        yield Line(tr_stored(name), note=tr_stored(value) if name == CHANGE_NOTE else value)
    if withdrawn := review.text.withdrawn:
        said = " ".join(review.text.text[start:end] for start, end in withdrawn)
        light = partial(_light, session, withdrawn)
        yield Line(tr("Withdrawn by the sender"), heading=True, note=said, link=tr("Light it"), follow=light)


def follow_up(number: int, session: ReviewSession) -> Iterator[Line]:
    review = session.current
    version, before = review.versions[number], merged_case(review.versions[:number])
    added = [(piece.body, piece.end) for piece in review.text.pieces if piece.version == number + 1]
    lighting = partial(_light, session, added) if added else None
    state = None if number + 1 in versions_in_force(review.versions) else tr("The sender has since replaced it.")
    yield Line(
        tr("Follow-up {number}", number=number),
        heading=True,
        note=state,
        link=tr("Light what it added"),
        follow=lighting,
    )
    yield Line(version.narrative or tr("It has no narrative."))
    yield from (Line(tr_stored(heading), heading=True, note=words) for heading, words in version.sections.items())
    changed = [
        _change(f"{SECTION_TITLES[section]}, {spec.label}", spoken(spec, old) or tr("unknown"), spoken(spec, new))
        for section in SINGLE_SECTIONS
        for spec in FIELDS[section]
        for old, new in [[getattr(getattr(each, section), spec.name) for each in (before, version)]]
        if new not in (None, old)
    ]
    if changed:
        yield Line(tr("Fields that it gives anew"), heading=True, note="\u2028".join(changed))


def _change(field: str, old: str, new: str) -> str:
    return tr("{field}: {old} → {new}", field=field, old=old, new=new)


def _light(session: ReviewSession, places: Iterable[tuple[int, int]]) -> None:
    session.tab_wanted.emit("text")
    session.select(highlighted=places)


def history(session: ReviewSession) -> Iterator[Line]:
    trail = session.workspace.history(session.current.number, latest=200)
    named = case_names.renaming(session.workspace, (words for row in trail for words in (row.action, row.reason)))
    for _, grouped in groupby(trail, lambda row: row.number):
        first, *_ = rows = list(grouped)
        fields = dict.fromkeys(
            _change(row.field, row.old or tr("nothing"), row.new or tr("nothing")) for row in rows if row.field
        )
        reason = first.reason and tr("Reason: {reason}", reason=named(first.reason))
        notes = (f"{named_time(first.when)} · {first.who}", *fields, reason)
        yield Line(named(first.action), note="\u2028".join(filter(None, notes)))
