"""The screened pairs as a table. A measure that the counts cannot give is an empty cell."""

import csv
import io
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from datetime import date
from typing import BinaryIO

import numpy as np

from app.export.xlsx_writer import Column, Content, SheetWriter, WorkbookWriter
from app.progress import Progress
from app.signals.alerts import Alert
from app.signals.measures import Measure
from app.signals.screening import Screening

Writer = Callable[[Screening, Sequence[int], BinaryIO, Progress], None]

_HEADINGS = (
    *("drug", "reaction", "n", "expected", "prr", "ror", "ror_low", "ror_high", "ic", "ic025", "ebgm", "eb05"),
    *("prr_low", "prr_high", "ic975", "eb95", "n_unreviewed", "n_background", "code", "raised", "status", "new_cases"),
)
_WIDE = ("drug", "reaction", "raised")


def _rows(screening: Screening, rows: Sequence[int], progress: Progress) -> Iterator[list[Content]]:
    prr, ror, ic, ebgm = (screening.estimates[measure] for measure in Measure)
    figures = np.array([screening.expected, prr.value, *ror, *ic[:2], *ebgm[:2], *prr[1:], ic.high, ebgm.high]).T
    for done, row in enumerate(rows):
        progress(done, len(rows))
        subject, n, verdicts = screening.subject(row), int(screening.n[row]), screening.verdicts.get(row)
        yield [
            *(subject.drug, subject.reaction.name, n),
            *(float(f"{value:.7g}") if value == value else None for value in figures[row].tolist()),
            *(int(screening.unreviewed[row]), n - int(screening.own[row]), subject.reaction.code),
            " ".join((alert.name or "").lower() for alert in Alert(int(screening.alerts[row]))),
            *((verdicts[-1].status.value, int(screening.new_cases[row])) if verdicts else (None, None)),
        ]


def _write_csv(screening: Screening, rows: Sequence[int], out: BinaryIO, progress: Progress) -> None:
    text = io.TextIOWrapper(out, "utf-8", newline="")
    try:
        table = csv.writer(text)
        table.writerow(_HEADINGS)
        table.writerows(map(_inert, row) for row in _rows(screening, rows, progress))
    finally:
        text.detach()


def _inert(content: Content) -> Content:
    """A spreadsheet would run a reported name that looks like a formula."""
    return f"'{content}" if isinstance(content, str) and content.startswith(tuple("=+-@")) else content


def _write_workbook(screening: Screening, rows: Sequence[int], out: BinaryIO, progress: Progress) -> None:
    options, own = screening.options, int(screening.reports.own.sum())
    title = "Caselight signals, with unreviewed cases" if len(screening.unsigned) else "Caselight signals"
    book = WorkbookWriter(title)
    sheet = SheetWriter(book, "Signals", [Column(name, 34 if name in _WIDE else 12) for name in _HEADINGS], frozen=2)
    for row in _rows(screening, rows, progress):
        sheet.add(row)
    method: dict[str, Content] = {
        "made": date.today(),
        "signed cases": own - len(screening.unsigned),
        "unreviewed cases": len(screening.unsigned),
        "background reports": len(screening.reports) - own,
        "level": options.level.value,
        "strata": ", ".join(options.strata),
        **{name: str(value) for name, value in asdict(options.restriction).items() if value is not None},
        **{f"prior {name}": value for name, value in screening.prior._asdict().items()},
    }
    sheet = SheetWriter(book, "Method", [Column("What", 24), Column("Value", 24)])
    for line in method.items():
        sheet.add(line)
    book.save(out)


WRITERS: dict[str, Writer] = {".csv": _write_csv, ".xlsx": _write_workbook}
