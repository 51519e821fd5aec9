"""The Excel workbook: which sheets it has, and what each column holds."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import BinaryIO

from app.assessment import facts
from app.case.dates import whole_day
from app.case.fields import FIELDS, REACTION_LISTS, TIME_UNITS, Field, Value, age_in_years, display_name, format_value
from app.case.gaps import GapLog
from app.case.model import CRITERIA, Case, Code, Dosage, Part
from app.case.outgoing import OutgoingCase
from app.case.problems import export_gap
from app.export.xlsx_writer import LONG_TEXT, Column, Content, SheetWriter, WorkbookWriter
from inference.analysis import Quantity
from inference.scheme import SUSPECT_ROLES
from resources.translations import tr
from resources.translations.language import ENGLISH, speaking

DRAFT = "DRAFT: cases as they stand, signed off or not. Not for submission."

_KEY = (Column("Case number", 10), Column("Case id", 18))
_WIDTHS = {"date": 13, "flag": 13, "country": 11, "choice": 17, "text": 22, "paragraph": 50}
_BLANKS = dict.fromkeys(_WIDTHS, (None,)) | {"quantity": (None,) * 2, "code": (None,) * 3}
# The blocks that share the row of their case, with the word that keeps their headings apart.
_CASE_BLOCKS = {"patient": "", "report": "", "reporter": "Reporter: ", "parent": "Parent: "}
_TIMING = (
    Column("Due", 13),
    Column("Submitted", 13),
    Column("Days late", 11),
    Column("Reason for the delay", 30, wrap=True),
    Column("Submitted to"),
)
AUDIT = (
    Column("Entry", 9),
    Column("When (UTC)", 20),
    Column("Who"),
    Column("Case"),
    Column("Action"),
    Column("What", 30, wrap=True),
    Column("Old value", 40, wrap=True),
    Column("New value", 40, wrap=True),
    Column("Reason", 30, wrap=True),
    Column("Model pack"),
)


def write_workbook(
    cases: Iterable[OutgoingCase], audit: Iterable[Sequence[str | int | datetime | None]], out: BinaryIO, draft: bool
) -> GapLog:
    """Reads `cases` once and then `audit` once, whose rows are (number, when, who, case, action, what, old, new,
    reason, pack). Nothing reaches `out` until both have been read. A gap names each text too long for its cell."""
    gaps = GapLog()
    book = WorkbookWriter(DRAFT, "9C1C1C") if draft else WorkbookWriter("Caselight cases")
    if draft:
        notice = SheetWriter(book, "Draft", (Column(DRAFT, 90, wrap=True),))
        notice.add(("The column “Status” of the sheet “Cases” says which cases a reviewer has signed off.",))
    # Other programs read the sheets, so they are English. Only the gaps are in the user's language.
    with speaking(ENGLISH):
        sheets = {name: SheetWriter(book, name, (*_KEY, *columns), len(_KEY)) for name, columns in _layout().items()}
    trail = SheetWriter(book, "Audit", AUDIT)
    sheets["Submissions"] = SheetWriter(book, "Submissions", (*_KEY, *_TIMING), len(_KEY))
    for outgoing in cases:
        case = outgoing.case
        with speaking(ENGLISH):
            rows = list(_rows(outgoing))
        for name, row in rows:
            for heading in sheets[name].add((outgoing.number, case.id, *row)):
                message = tr("This text is too long for one cell. It is whole on the sheet “{sheet}”.", sheet=LONG_TEXT)
                gaps.note([export_gap(case.id, f"{name}: {heading}", message, blocking=False)])
    with speaking(ENGLISH):
        moved = [(entry[0], heading) for entry in audit for heading in trail.add(entry[: len(AUDIT)])]
    for number, heading in moved:
        message = tr(
            "The text of entry {number} is too long for one cell. It is whole on the sheet “{sheet}”.",
            number=number,
            sheet=LONG_TEXT,
        )
        gaps.note([export_gap(None, f"Audit: {heading}", message, blocking=False)])
    book.save(out)
    return gaps


def _layout() -> dict[str, list[Column]]:
    criteria = [Column(display_name(criterion).capitalize(), 16) for criterion in CRITERIA]
    return {
        "Cases": [
            Column("Status", 12),
            Column("Suspect drugs", 28, wrap=True),
            Column("Reactions", 36, wrap=True),
            *criteria,
            Column("Serious by the source", 13),
            Column("Narrative", 80, wrap=True),
            Column("Age in years", 10),
            *(column for block, prefix in _CASE_BLOCKS.items() for column in _columns(block, prefix)),
            Column("Source", 12),
            Column("Version", 10),
            Column("Signed by"),
            Column("Signed at (UTC)", 20),
            Column("Approved by"),
            Column("Approved at (UTC)", 20),
            Column("Change"),
            Column("Reason for the change", 30, wrap=True),
            Column("Case narrative", 80, wrap=True),
            Column("Site's case number", 16),
            *_TIMING,
        ],
        "Reactions": [
            *_columns("reactions"),
            *criteria,
            *(Column(label, 24, wrap=True) for label in REACTION_LISTS.values()),
        ],
        "Drugs and dosages": [
            *_columns("drugs"),
            Column("Special situations"),
            Column("Regimen", 11),
            *_columns("dosages"),
        ],
        "Tests": _columns("tests"),
        "History": _columns("history"),
        "Assessments": _columns("assessments"),
        "Other reporters": _columns("other_reporters"),
        "Other fields": [Column("Heading", 28), Column("Text", 100, wrap=True)],
    }


def _rows(outgoing: OutgoingCase) -> Iterator[tuple[str, Sequence[Content]]]:
    case = outgoing.case
    yield "Cases", _case_row(outgoing, case)
    for reaction in case.reactions:
        criteria = ("yes" if criterion in reaction.criteria else None for criterion in CRITERIA)
        links = ("; ".join(getattr(reaction, name)) for name in REACTION_LISTS)
        yield "Reactions", (*_cells("reactions", reaction), *criteria, *links)
    for drug in case.drugs:
        described = (*_cells("drugs", drug), "; ".join(map(display_name, drug.situations)))
        for number, dosage in enumerate(drug.dosages or (Dosage(),), 1):
            yield "Drugs and dosages", (*described, number if drug.dosages else None, *_cells("dosages", dosage))
    for block in ("tests", "history", "assessments", "other_reporters"):
        for part in getattr(case, block):
            yield display_name(block).capitalize(), _cells(block, part)
    for field in (*case.sections.items(), *case.notes.items()):
        yield "Other fields", field
    for timing in outgoing.submissions:
        yield "Submissions", timing


def _case_row(outgoing: OutgoingCase, case: Case) -> Sequence[Content]:
    seriousness = case.seriousness | dict.fromkeys(facts.criteria(case), True)
    if facts.fatal_outcome(case):
        seriousness["death"] = True
    return (
        display_name(outgoing.status),
        "; ".join(drug.name for drug in case.drugs if drug.role in SUSPECT_ROLES),
        "; ".join(reaction.wording for reaction in case.reactions),
        *(format_value(seriousness.get(criterion)) for criterion in CRITERIA),
        format_value(case.report.serious),
        case.narrative,
        age_in_years(case.patient.age),
        *(cell for block in _CASE_BLOCKS for cell in _cells(block, getattr(case, block))),
        case.source,
        outgoing.version,
        outgoing.signed_by,
        datetime.fromisoformat(outgoing.signed_at) if outgoing.signed_at else None,
        outgoing.approved_by,
        datetime.fromisoformat(outgoing.approved_at) if outgoing.approved_at else None,
        *(outgoing.change or (None, None)),
        case.own_narrative,
        outgoing.case_number,
        *outgoing.timing,
    )


def _columns(block: str, prefix: str = "") -> list[Column]:
    columns = []
    for field in FIELDS[block]:
        label = prefix + field.label.lower() if prefix else field.label
        if field.kind == "quantity":
            columns += [Column(label, 11), Column(f"{label} unit", 11)]
        elif field.kind == "code":
            columns += [Column(label, 24), Column(f"{label} (code)", 14), Column(f"{label} (dictionary)", 18)]
        else:
            columns.append(Column(label, _WIDTHS[field.kind], wrap=field.kind == "paragraph"))
    return columns


def _cells(block: str, part: Part) -> list[Content]:
    cells: list[Content] = []
    for field in FIELDS[block]:
        value = getattr(part, field.name)
        cells += _BLANKS[field.kind] if value is None else _spread(field, value)
    return cells


def _spread(field: Field, value: Value) -> Sequence[Content]:
    if isinstance(value, Quantity):
        unit = TIME_UNITS[value.unit] + "s" if value.unit in TIME_UNITS else value.unit
        # "<5" stays text, so that no sum or filter takes it for 5.
        amount = f"{value.comparator}{value.amount:.10g}" if value.comparator else value.amount
        return amount, f"{unit} ({value.basis})" if value.basis in ("strength", "total") else unit
    if isinstance(value, Code):
        return value.term, value.code, " ".join(filter(None, (value.system, value.version)))
    text = format_value(value, field.kind)
    # A month, a year and a source's impossible date stay text.
    return ((whole_day(text) or text) if field.kind == "date" else text,)
