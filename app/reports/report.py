"""A report: its contents, what it says of itself, and the id that its figures give it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256

import msgspec

from app.case.problems import labelled
from app.errors import UserError
from app.reports import compliance, listing, summary, tabulation
from app.reports.request import TITLES, Basis, CutOff, Kind, Request
from app.reports.selection import Selection
from app.reports.snapshot import Snapshot
from app.reports.tables import Contents, Figure, LazyRows, Table, as_text
from app.review import wording
from resources.translations import tr
from resources.translations.formats import number

_CONTENTS: dict[Kind, Callable[[Selection], Contents]] = {
    "listing": listing.contents,
    "tabulation": tabulation.contents,
    "compliance": compliance.contents,
    "summary": summary.contents,
}


@dataclass(frozen=True)
class Report:
    selection: Selection
    contents: Contents

    @property
    def request(self) -> Request:
        return self.selection.request

    @property
    def cut_off(self) -> CutOff:
        return self.selection.snapshot.cut_off

    @property
    def has_cases(self) -> bool:
        """Without any, its zeros would only say that no work has been done yet."""
        snapshot = self.selection.snapshot
        return bool(snapshot.cases or (self.request.kind == "compliance" and snapshot.duties))

    @property
    def title(self) -> str:
        return TITLES[self.request.kind]

    @property
    def subject(self) -> str:
        return subject_of(self.request, self.cut_off)

    @cached_property
    def id(self) -> str:
        """A digest of what was asked and counted, so a report that is made again shows whether it is the same."""
        selection = self.selection
        digest = sha256(msgspec.json.encode((self.request, self.cut_off, selection.basis)))
        digest.update(msgspec.json.encode([(case.number, case.entry) for case in selection.interval]))
        if self.request.kind == "compliance":
            digest.update(
                msgspec.json.encode([(e.number, e.sending, e.reason) for e in selection.snapshot.duties or ()])
            )
        for figure in self._figures():
            digest.update(msgspec.json.encode((figure.value, figure.cases)))
        return digest.hexdigest()[:10].upper()

    @property
    def particulars(self) -> dict[str, tuple[str, str]]:
        """Each with its label."""
        basis, cut_off = self.selection.basis, self.cut_off
        found = {
            "organisation": (tr("Organisation"), basis.organisation),
            "product": (tr("Product"), self.request.product or tr("All products")),
            "period": (tr("Period"), period_of(self.request, cut_off)),
            "cut_off": (
                tr("Cut-off"),
                tr("{day}, at audit entry {entry}", day=as_text(cut_off.day), entry=number(cut_off.entry)),
            ),
            "meddra": ("MedDRA", None if self.request.kind == "compliance" else basis.meddra or tr("Not loaded")),
            "id": (tr("Report id"), self.id),
        }
        return {name: (label, value) for name, (label, value) in found.items() if value}

    def said(self, *names: str) -> list[str]:
        """Those of these particulars that it has."""
        return [labelled(*each) for name, each in self.particulars.items() if name in names]

    def reworded(self) -> "Report":
        """In the language that is spoken now. Its figures and its id are the same."""
        return build(self.request, self.selection.snapshot, self.selection.basis)

    def behind(self, figure: Figure) -> Table:
        return figure.detail or listing.of_cases(self.selection, figure.cases)

    def _figures(self) -> Iterator[Figure]:
        yield from (each.figure for each in (*self.contents.counts, *self.contents.remarks))
        for table in self.contents.tables:
            for row in () if isinstance(table.rows, LazyRows) else table.rows:
                yield from (cell for cell in row.cells if isinstance(cell, Figure))


def build(request: Request, snapshot: Snapshot, basis: Basis) -> Report:
    day = snapshot.cut_off.day
    if request.since and request.since > (request.until or request.since):
        raise UserError(tr("The period ends before it begins."))
    if request.since and request.since > day:
        raise UserError(tr("The period begins after the cut-off, {day}.", day=as_text(day)))
    # A report cannot speak for days that had not come.
    until = min(request.until or day, day)
    by = request.by if request.kind == "summary" else "ward"
    selection = Selection(msgspec.structs.replace(request, until=until, by=by), snapshot, basis)
    contents = _CONTENTS[request.kind](selection)
    if request.product and not selection.of_product:
        unknown = tr(
            "No signed case has “{product}” as a suspect drug. Check its spelling, and the product register.",
            product=request.product,
        )
        contents = replace(contents, needs=unknown)
    return Report(selection, contents)


def period_of(request: Request, cut_off: CutOff) -> str:
    since, until = request.since, request.until or cut_off.day
    return wording.period(since.isoformat(), until.isoformat()) if since else tr("Up to {day}", day=as_text(until))


def subject_of(request: Request, cut_off: CutOff) -> str:
    return " · ".join((request.product or tr("All products"), period_of(request, cut_off)))
