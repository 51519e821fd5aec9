"""Recording causality and expectedness for the cells of the matrix."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

from app.errors import UserError
from app.review import naranjo_record
from app.review.actions import Action
from app.review.causality_matrix import FRENCH, NARANJO, WHO_UMC, Cell, Matrix
from app.review.decisions import Change
from app.review.items import Item
from app.review.state import Review
from app.review.verbs.form import remove_item, set_fields
from resources.translations import tr

# The grades of the French method. The intrinsic score runs to I4 in the method of 1985 and to I6 in that of 2011, so
# it is recorded as given and not worked out.
FRENCH_GRADES = {
    "chronology": ("C0", "C1", "C2", "C3"),
    "semiology": ("S0", "S1", "S2", "S3"),
    "intrinsic": ("I0", "I1", "I2", "I3", "I4", "I5", "I6"),
    "bibliography": ("B0", "B1", "B2", "B3", "B4"),
}


class _Writer:
    """Gathers what one command writes to any number of assessments."""

    def __init__(self, review: Review, reviewer: str | None = None) -> None:
        self._review, self._reviewer = review, reviewer
        self.values: dict[str, Any] = {}
        self._free = (name for n in count(1) if f"item/{(name := f'assessments.new{n}')}" not in review.decisions)

    def put(self, item: Item, typed: Mapping[str, Any]) -> None:
        self.values |= set_fields(self._review, item, typed, accept_rest=False).values

    def add(self, cell: Cell, typed: Mapping[str, Any]) -> None:
        name = next(self._free)
        self.values[f"item/{name}"] = "added"
        self.put(Item("assessments", [name]), _pair(cell) | {k: v for k, v in typed.items() if v is not None})

    def remove(self, item: Item) -> None:
        self.values |= remove_item(self._review, item).values

    def ours(self, cell: Cell, method: str, typed: Mapping[str, Any]) -> None:
        """Changes the company's record by this method. One that is left with nothing to say is removed."""
        record = cell.by_method(method)
        now = {name: getattr(record[0], name) if record else None for name in ("result", "expected", "rechallenge")}
        now |= typed
        signed = {"method": method if now["result"] else None, "source": "company", "by": self._reviewer}
        if all(now[name] is None for name in ("result", "expected", "rechallenge")):
            if record:
                self.remove(record[1])
        elif record:
            self.put(record[1], {**typed, **signed})
        else:
            self.add(cell, {**typed, **signed})


def assess(cell: Cell, reviewer: str, **typed: Any) -> Change:
    """The company's `result` by WHO-UMC, `expected` or `rechallenge`. None takes one back."""
    writer, own = _Writer(cell.review, reviewer), cell.by_method(WHO_UMC)
    if "expected" in typed:
        typed["label_version"] = None if typed["expected"] is None else cell.proposal.label_version
    # A pair has one rechallenge and one expectedness, so they are changed wherever they stand.
    for name in [name for name in ("rechallenge", "expected") if name in typed]:
        elsewhere = [record for record in cell.holding(name) if record is not own]
        for _, item in elsewhere:
            writer.put(item, {name: typed[name]})
        if elsewhere and not (own and getattr(own[0], name) is not None):
            del typed[name]
    if typed.keys() - {"label_version"}:
        writer.ours(cell, WHO_UMC, typed)
    return _change(cell, writer)


def take_proposals(review: Review, cells: Sequence[Cell], reviewer: str) -> Change:
    """The proposed category, with the expectedness and rechallenge where they are proposed and not yet recorded."""
    if not cells:
        raise UserError(tr("Every pair of a suspect drug and a reaction is assessed already."))
    writer = _Writer(review, reviewer)
    for cell in cells:
        proposal = cell.proposal
        typed: dict[str, Any] = {"result": proposal.who_umc.value}
        if proposal.expected.value is not None and not cell.holding("expected"):
            typed |= {"expected": proposal.expected.value, "label_version": proposal.label_version}
        if proposal.rechallenge.value and not cell.holding("rechallenge"):
            typed["rechallenge"] = proposal.rechallenge.value
        writer.ours(cell, WHO_UMC, typed)
    if len(cells) == 1:
        return _change(cells[0], writer)
    return Change(Action.of("assess_several", count=len(cells)), writer.values)


def score_naranjo(cell: Cell, reviewer: str, answers: Mapping[str, bool | None] | None) -> Change:
    writer = _Writer(cell.review, reviewer)
    writer.ours(cell, NARANJO, {"result": None} if answers is None else naranjo_record.values(answers))
    return _change(cell, writer)


def grade_french(cell: Cell, reviewer: str, grades: Iterable[str | None], of_reporter: bool = False) -> Change:
    """With no grade, the record is taken back."""
    writer, result = _Writer(cell.review, reviewer), " ".join(filter(None, grades)) or None
    if of_reporter:
        return set_reported(cell, result, FRENCH)
    writer.ours(cell, FRENCH, {"result": result})
    return _change(cell, writer)


def reporters_record(cell: Cell, french: bool = False) -> Item | None:
    """What the reporter said of this pair, by the French method or else in any other way, unless a file stated it."""
    items = (item for each, item in cell.reported if each.source != "other" and (each.method == FRENCH) == french)
    return next((item for item in items if not item.imported), None)


def set_reported(cell: Cell, result: str | None, method: str | None = None) -> Change:
    """The reporter's own assessment. It names a method only where the reporter did."""
    writer, item = _Writer(cell.review), reporters_record(cell, method == FRENCH)
    if item and result:
        writer.put(item, {"result": result, "source": "reporter"})
    elif item:
        writer.remove(item)
    elif result:
        writer.add(cell, {"result": result, "method": method, "source": "reporter"})
    return _change(cell, writer)


def place_reported(matrix: Matrix, item: Item, places: Sequence[tuple[int, int]]) -> Change:
    """Gives these cells a result of the report's that named no pair."""
    writer = _Writer(matrix.review)
    first, *others = (matrix.cell(*place) for place in places)
    said = {name: item.value(name) for name in ("result", "method", "by", "statement")}
    said["source"] = item.value("source") or "reporter"
    writer.put(item, _pair(first) | {"source": said["source"]})
    for cell in others:
        writer.add(cell, said)
    return Change(Action.of("place_assessment", count=len(places)), writer.values)


def _pair(cell: Cell) -> dict[str, Any]:
    return {"drug": cell.drug.name, "reaction": cell.reaction.wording}


def _change(cell: Cell, writer: _Writer) -> Change:
    return Change(Action.of("assess", drug=cell.drug.name, reaction=cell.reaction.wording), writer.values)
