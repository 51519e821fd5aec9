"""The case that results, block by block, with the suggestions that are still open."""

from dataclasses import dataclass, replace

from PySide6.QtGui import QResizeEvent

from app.case.fields import SECTION_TITLES, format_value
from app.case.followup import SINGLE_SECTIONS
from app.review.items import Item
from app.review.state import Review
from app.review.summaries import summary
from app.review.verbs import form, spans
from ui.session import ReviewSession
from ui.widgets.row_list import Row, RowList

# The section of the rows that are no block of the case.
_FOLDED = "folded"


@dataclass
class _Place:
    section: str
    row: Row
    item: Item | None = None
    height: int = 0

    @property
    def keys(self) -> list[tuple[str, str]]:
        return [(self.section, each) for each in (self.item.ids if self.item else [""])]


class CaseList(RowList):
    """While a case is open, what is removed keeps its row and no row shrinks, so nothing slides under the pointer."""

    def __init__(self, session: ReviewSession) -> None:
        super().__init__("Case", lambda position: self._places[position].row, wraps=True)
        self._session = session
        self._places: list[_Place] = []
        self._revision = 0
        self._following = False
        self.setSelectionMode(RowList.SelectionMode.SingleSelection)
        self.selectionModel().currentChanged.connect(self._chosen)
        self.activated.connect(lambda index: self._edit(self._places[index.row()]))
        self.pressed_button.connect(
            lambda position, symbol: session.attempt(lambda: self._press(self._places[position], symbol))
        )
        session.opened.connect(self._forget)
        session.changed.connect(self._show)
        session.selected.connect(self._follow)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            for position, place in enumerate(self._places):
                place.height = self.height_for(place.row)
                self.setRowHeight(position, place.height)

    def _forget(self) -> None:
        self.reset_to(0)
        self._places = []

    def _show(self) -> None:
        review, places = self._session.review, []
        if review:
            places = self._among_earlier(review, _places(review, self._session.confident))
            self._revision = review.revision
        for place in places:
            place.height = max(place.height, self.height_for(place.row))
        self._places = places
        self.reset_to(len(places), [place.height for place in places])
        self._follow(scroll=False)

    def _among_earlier(self, review: Review, places: list[_Place]) -> list[_Place]:
        """These rows with their earlier heights, and after each the rows that have been removed there."""
        position = {key: at for at, place in enumerate(places) for key in place.keys}
        removed: dict[int, list[_Place]] = {}
        last = 0
        for old in self._places:
            if (at := next((position[key] for key in old.keys if key in position), None)) is not None:
                places[at].height, last = max(places[at].height, old.height), at
            # A new analysis only replaces suggestions, and a block that was retyped stands elsewhere.
            elif old.item and not review.item(old.item.ids) and (old.row.struck or review.revision != self._revision):
                row = replace(old.row, glyph="", tone="quiet", tag="removed", corner="", buttons=(), struck=True)
                removed.setdefault(last, []).append(replace(old, row=row))
        return [each for at, place in enumerate(places) for each in (place, *removed.get(at, ()))]

    def _follow(self, scroll: bool = True) -> None:
        session, self._following = self._session, True
        folded = session.current.folded_of(session.span) if session.span and not session.item_chosen else None
        item = folded or session.item
        if item or not self.hasFocus():
            self.choose(next((at for at, each in enumerate(self._places) if item and each.item is item), None), scroll)
        self._following = False

    def _chosen(self) -> None:
        if not self._following and self.currentIndex().isValid():
            place = self._places[self.currentIndex().row()]
            if place.section == _FOLDED and place.item and not place.row.struck:
                self._session.select(place.item.mentions[0])
            else:
                self._session.select(item=None if place.row.struck else place.item)

    def _edit(self, place: _Place) -> None:
        if not place.row.struck and place.section != _FOLDED:
            self._session.form_wanted.emit(place.section, place.item.ids if place.item else [], "", [])

    def _press(self, place: _Place, symbol: str) -> None:
        review = self._session.current
        if place.item and symbol == "check":
            self._session.do(spans.accept_items(review, [place.item]))
        elif place.item and symbol == "x":
            self._session.do((spans.reject_open if place.item.in_case else form.remove_item)(review, place.item))
        else:
            self._edit(place)


def _places(review: Review, confident: float) -> list[_Place]:
    places = []
    serious = {id(item) for criterion in review.criteria.values() for item in criterion.reactions}
    for section in list(SECTION_TITLES)[:-1]:
        if section not in SINGLE_SECTIONS:
            places.append(_Place(section, Row(SECTION_TITLES[section].upper(), buttons=("plus",), heading=True)))
        for item in review.items[section]:
            places.append(_Place(section, _row(review, item, confident, id(item) in serious), item))
            for dosage in item.dosages:
                row = Row("", summary(dosage) or "Dosage", "circle-help" * dosage.contradicted, "warning", indent=1)
                places.append(_Place("dosages", row, dosage))
            if section == "reactions":
                places += [_Place(_FOLDED, Row("", f"sign: {sign.title}", indent=1), sign) for sign in item.folded]
    if aside := review.items["report"][0].folded:
        places.append(_Place(_FOLDED, Row("MENTIONED, BUT NOT IN THE CASE", heading=True)))
        places += [_Place(_FOLDED, Row("", item.title), item) for item in aside]
    return places


def _row(review: Review, item: Item, confident: float, serious: bool) -> Row:
    waiting = bool(review.open_spans(item))
    doubtful = waiting and review.doubt(item) < confident
    glyph, tone = (
        ("circle-help", "warning") if doubtful else ("circle-dashed", "accent") if waiting else ("check", "good")
    )
    if not item.spans and (item.imported or item.section in SINGLE_SECTIONS):
        glyph, tone = "dot", "quiet"
    title, tag = (
        item.title or SECTION_TITLES[item.section],
        format_value(item.value("role"), "choice") or "serious" * serious,
    )
    differs = "differs" * item.contradicted
    return Row(
        title, summary(item, but=("role", "signs")), glyph, tone, tag, differs, "warning", ("check", "x") * waiting
    )
