"""A case's suspect drugs against its reactions, with the reporter's and the company's assessments apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from app.assessment import Pair, causality, facts
from app.case.model import Assessment, Drug, Reaction
from app.review.items import Item
from app.review.state import Review
from inference.text.folding import fold_key

WHO_UMC, NARANJO, FRENCH = "WHO-UMC", "Naranjo", "French"
Record = tuple[Assessment, Item]


def is_ours(item: Item) -> bool:
    """Format 0002 has no source. There, what was typed is the company's, and all else came with the report."""
    source = item.value("source")
    return source == "company" if source else not (item.imported or item.mentions or item.value("by") == "reporter")


@dataclass(frozen=True)
class Cell:
    review: Review
    drug: Drug
    reaction: Reaction
    records: list[Record]

    @cached_property
    def proposal(self) -> Pair:
        return causality.pair(self.review.case, self.drug, self.reaction, self.review.settings)

    @property
    def ours(self) -> list[Record]:
        return [record for record in self.records if is_ours(record[1])]

    @property
    def reported(self) -> list[Record]:
        """The results that came with the report, the reporter's own first."""
        found = [record for record in self.records if record[0].result and not is_ours(record[1])]
        return sorted(found, key=lambda record: record[0].source != "reporter")

    @property
    def assessed(self) -> bool:
        """By the company, with any method."""
        return any(each.result for each, _ in self.ours)

    def by_method(self, method: str) -> Record | None:
        """The WHO-UMC record also holds the expectedness, and has no method while it has no category."""
        return next((record for record in self.ours if (record[0].method or WHO_UMC) == method), None)

    def result(self, method: str) -> str | None:
        return record[0].result if (record := self.by_method(method)) else None

    def holding(self, field: str) -> list[Record]:
        return [record for record in self.records if getattr(record[0], field) is not None]

    @property
    def expected(self) -> bool | None:
        """As recorded."""
        return held[-1][0].expected if (held := self.holding("expected")) else None


class Matrix:
    """Its rows are reactions. Two episodes of one reaction, or two blocks of one drug, share their assessments."""

    def __init__(self, review: Review) -> None:
        self.review, case = review, review.case
        self.drugs = list({drug.name: drug for drug in reversed(facts.suspects(case))}.values())[::-1]
        self.reactions = list({each.wording: each for each in reversed(facts.reactions(case))}.values())[::-1]
        self._records: dict[tuple[int, int], list[Record]] = defaultdict(list)
        self._cells: dict[tuple[int, int], Cell] = {}
        # The results that do not say which pair they mean, each with the pairs that it may.
        self.unplaced: list[tuple[Record, list[tuple[int, int]]]] = []
        for record in zip(case.assessments, review.accepted_items["assessments"], strict=False):
            each = facts.with_its_pair(case, record[0])
            rows, columns = _named(each.reaction, self.reactions), _named(each.drug, self.drugs)
            if rows and columns:
                self._records[rows[0], columns[0]].append(record)
            elif each.result and not record[1].imported and not is_ours(record[1]):
                rows, columns = rows or list(range(len(self.reactions))), columns or list(range(len(self.drugs)))
                self.unplaced.append((record, [(row, column) for row in rows for column in columns]))

    def cell(self, row: int, column: int) -> Cell:
        if (place := (row, column)) not in self._cells:
            self._cells[place] = Cell(self.review, self.drugs[column], self.reactions[row], self._records[place])
        return self._cells[place]

    def cells(self) -> list[Cell]:
        return [self.cell(row, column) for row in range(len(self.reactions)) for column in range(len(self.drugs))]

    def open_cells(self) -> list[Cell]:
        return [cell for cell in self.cells() if not cell.assessed]


def left_to_assess(review: Review) -> int | None:
    """None where there is no pair."""
    matrix = Matrix(review)
    return len(matrix.open_cells()) if matrix.drugs and matrix.reactions else None


def _named(name: str | None, items: Sequence[Drug | Reaction]) -> list[int]:
    """The places of what bears this name. "Bleeding" means "bleeding (nose)" only if nothing is called just that."""
    exact = [at for at, each in enumerate(items) if getattr(each, "wording", each.name) == name]
    return exact or [at for at, each in enumerate(items) if name and fold_key(name) in facts.names(each)]
