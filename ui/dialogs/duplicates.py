"""The open case beside one that may report the same event."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QDialogButtonBox

from app.case.fields import SECTION_TITLES, display_name
from app.duplicates import Match
from app.operations import import_records
from app.review import deadlines
from app.review.state import Review
from app.review.summaries import summary
from app.review.verbs import status
from app.store import case_names
from resources.translations import for_storage, tr
from ui.dialogs.significance import SignificanceDialog
from ui.session import ReviewSession
from ui.widgets.basic import PlainLabel, button, combo_box, row
from ui.widgets.dialog import Dialog
from ui.widgets.outline import Line, Outline


class DuplicatesDialog(Dialog):
    def __init__(
        self, session: ReviewSession, found: Sequence[tuple[Review, Match]], arrived: Callable[[], None]
    ) -> None:
        super().__init__(session.window, tr("Likely duplicates"), None, tr("Decide later"))
        self._session, self._found, self._arrived = session, found, arrived
        source_of = partial(case_names.source_of, session.workspace)
        names = (f"{other.case_number} · {source_of(other.number)}" for other, _ in found)
        options = {at: tr("Compare with {case}", case=name) for at, name in enumerate(names)}
        self.which = combo_box(tr("Other case"), options)
        self._reasons, self._other = PlainLabel(wrap=True), Outline(tr("The other case"))
        self.which.currentIndexChanged.connect(self._show)
        choices = {
            tr("&Different events"): self._keep_apart,
            tr("This one &follows up the other"): lambda: self._follow_up(session.current, self.other),
            tr("The &other follows up this one"): lambda: self._follow_up(self.other, session.current),
            tr("&Close this one as a duplicate"): self._close,
        }
        for label, decide in choices.items():
            self.buttons.addButton(button(label, partial(self.attempt, decide)), QDialogButtonBox.ButtonRole.ActionRole)
        self._show()
        this_one = tr("This one: {case}", case=session.current.case_number)
        self.present(
            self.which,
            self._reasons,
            row(Outline(tr("This case"), _lines(this_one, session.current)), self._other),
            size=(1040, 640),
        )

    @property
    def other(self) -> Review:
        return self._found[self.which.currentIndex()][0]

    def _show(self) -> None:
        self._reasons.set_text(" ".join(self._found[self.which.currentIndex()][1].reasons))
        self._other.set_lines(_lines(tr("The other: {case}", case=self.other.case_number), self.other))

    def _keep_apart(self) -> None:
        self._session.do(status.keep_apart(self.other))

    def _close(self) -> None:
        change = status.close_as_copy(self._session.current, self.other, self._session.workspace.reviewer)
        self._session.do(change, self._arrived, for_storage("Duplicate of {case}", case=self.other.case_number))

    def _follow_up(self, later: Review, earlier: Review) -> None:
        import_records.merge_as_follow_up(self._session.workspace, later, earlier)
        self._session.open(earlier.number)
        self._arrived()
        if deadlines.unjudged_follow_ups(self._session.current):
            SignificanceDialog(self._session)


def _lines(title: str, review: Review) -> Iterator[Line]:
    serious = [display_name(name) for name, criterion in review.criteria.items() if criterion.applies]
    yield Line(title, heading=True, note=", ".join([display_name(review.status.name), *serious]))
    for section in ("patient", "report", "drugs", "reactions"):
        said = "; ".join(filter(None, (item.title or summary(item) for item in review.items[section])))
        yield Line(SECTION_TITLES[section], note=said or tr("not known"))
    yield Line(tr("Narrative"), heading=True)
    yield Line(review.text.text)
