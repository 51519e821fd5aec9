"""The case that results, block by block, with the suggestions that are still open."""

from collections.abc import Iterator
from typing import NamedTuple

from app.case.fields import FIELDS, show
from app.case.followup import SINGLE_SECTIONS
from app.review.items import Item
from app.review.state import Review
from app.review.verbs import form, spans
from ui.desk import Desk
from ui.widgets.rows import Row, Rows

TITLES = {
    "reactions": "Reactions",
    "drugs": "Drugs",
    "tests": "Tests",
    "history": "History",
    "assessments": "Causality",
    "patient": "Patient",
    "report": "Report",
    "reporter": "Reporter",
    "parent": "Parent",
    "dosages": "Dosage",
}
# Values that would say nothing without their field's name.
_PREFIXES = {
    "start": "from",
    "end": "to",
    "indication": "for",
    "interval": "every",
    "lot": "lot",
    "duration": "for",
    "code": "→",
}
_NAMED = (
    "day_zero",
    "latest_information",
    "received",
    "onset",
    "birth_date",
    "last_menstrual_period",
    "death_date",
    "gestation",
)


class _Place(NamedTuple):
    section: str
    item: Item | None = None
    drug: Item | None = None


class CaseList(Rows):
    def __init__(self, desk: Desk) -> None:
        super().__init__("Case", self._row_at)
        self._desk = desk
        self._places: list[_Place] = []
        self._rows: dict[int, Row] = {}
        self._review: Review | None = None
        self._following = False
        self.setSelectionMode(Rows.SelectionMode.SingleSelection)
        self.selectionModel().currentChanged.connect(self._chosen)
        self.activated.connect(lambda index: self._edit(self._places[index.row()]))
        self.pressed_button.connect(
            lambda position, symbol: desk.attempt(lambda: self._press(self._places[position], symbol))
        )
        desk.opened.connect(self.scrollToTop)
        desk.changed.connect(self._show)
        desk.selected.connect(self._follow)

    def _show(self) -> None:
        review, self._places = self._desk.review, []
        if review:
            for section in list(TITLES)[:-1]:
                self._places += [_Place(section)] * (section not in SINGLE_SECTIONS)
                for item in review.items[section]:
                    self._places += [_Place(section, item), *(_Place("dosages", row, item) for row in item.dosages)]
        self._review, self._rows = review, {}
        self.reset_to(len(self._places))
        heights = self.height_of(1), self.height_of(2)
        for position, place in enumerate(self._places):
            self.setRowHeight(position, heights[bool(place.item and not place.drug and any(_details(place.item)))])
        self._follow()

    def _row_at(self, position: int) -> Row:
        """A long report has hundreds of rows, so each is worded when it comes into view."""
        if self._review and position not in self._rows:
            self._rows[position] = _row(self._review, self._places[position], self._desk.confident)
        return self._rows[position]

    def _follow(self) -> None:
        item, self._following = self._desk.item, True
        if item or not self.hasFocus():
            self.choose(next((at for at, place in enumerate(self._places) if item and place.item is item), None))
        self._following = False

    def _chosen(self) -> None:
        if not self._following and self.currentIndex().isValid():
            self._desk.select(item=self._places[self.currentIndex().row()].item)

    def _edit(self, place: _Place) -> None:
        self._desk.form_wanted.emit(place.section, place.item.ids if place.item else [], "", [])

    def _press(self, place: _Place, symbol: str) -> None:
        review = self._desk.current
        if place.item and symbol == "✓":
            self._desk.do(spans.accept_items(review, [place.item]))
        elif place.item and symbol == "✗":
            self._desk.do((spans.reject_open if place.item.in_case else form.remove_item)(review, place.item))
        else:
            self._edit(place)


def summary(item: Item) -> str:
    return " · ".join(filter(None, _details(item)))


def _details(item: Item) -> Iterator[str]:
    for spec in FIELDS[item.section]:
        if spec.name not in item.entries or spec.name in ("name", "site", "role"):
            continue
        if (value := item.value(spec.name)) is None or (spec.kind == "code" and spec.name != "code"):
            continue
        if (spec.name == "text" and item.value("dose")) or (spec.name == "value" and item.value("result")):
            continue
        if spec.kind == "flag":
            yield spec.label.lower() if value else ""
        else:
            prefix = spec.label.lower() if spec.name in _NAMED else _PREFIXES.get(spec.name, "")
            yield f"{prefix} {getattr(value, 'term', None) or show(value, spec.kind)}".strip()


def _row(review: Review, place: _Place, confident: float) -> Row:
    if not (item := place.item):
        return Row(TITLES[place.section].upper(), buttons="+", heading=True)
    rivals = "differs" * any(entry.rival for entry in item.entries.values())
    if place.drug:
        return Row(summary(item) or "Dosage", corner=rivals, corner_tone="warning", indent=1)
    waiting = bool(review.open_marks(item))
    doubtful = waiting and review.doubt(item) < confident
    glyph, tone = ("?", "warning") if doubtful else ("○", "accent") if waiting else ("✓", "good")
    if not item.marks and (item.imported or item.section in SINGLE_SECTIONS):
        glyph, tone = "▪", "quiet"
    held = [name for name, criterion in review.criteria.items() if any(item is each for each in criterion.reactions)]
    tag = show(item.value("role"), "choice") or "serious" * bool(held)
    return Row(item.title or TITLES[item.section], summary(item), glyph, tone, tag, rivals, "warning", "✓✗" * waiting)
