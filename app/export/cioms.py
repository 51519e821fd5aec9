"""The CIOMS I form as a PDF: one form for each case, and continuation pages for what its boxes cannot hold."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import BinaryIO

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas

from app.case.gaps import GapLog
from app.case.outgoing import OutgoingCase
from app.case.problems import Problem, export_gap
from app.errors import UserError
from app.export.cioms_boxes import BoxContents, box_contents
from app.export.pdf_text import draw, printable, wrap
from app.settings import Settings
from resources.translations import tr

# Points, from the top left of the printed area. It also fits on US Letter.
_LEFT, _TOP, _WIDTH, _HEIGHT = 30, A4[1] - 58, 535, 728
_PAD, _SIZE, _LEADING, _SMALL, _SMALL_LEADING = 4, 8.5, 10.5, 6.2, 7.5
_LINES_A_PAGE = int((_HEIGHT - 2 * _PAD) / _LEADING)


@dataclass(frozen=True)
class _Box:
    number: str
    title: str
    x: int
    y: int
    width: int
    height: int
    choices: dict[str, str] = field(default_factory=dict)
    across: bool = False  # its choices share a line

    @property
    def label(self) -> str:
        return self.title if self.number == "25" else f"{self.number}. {self.title}"


_CRITERIA = {
    "death": "PATIENT DIED",
    "hospitalisation": "INVOLVED OR PROLONGED INPATIENT HOSPITALISATION",
    "disability": "INVOLVED PERSISTENT OR SIGNIFICANT DISABILITY OR INCAPACITY",
    "life_threatening": "LIFE THREATENING",
    "congenital_anomaly": "CONGENITAL ANOMALY",
    "medically_important": "OTHER MEDICALLY IMPORTANT CONDITION",
}
_YES_NO = {"yes": "YES", "no": "NO", "na": "NA"}
_SOURCES = {"study": "STUDY", "literature": "LITERATURE", "professional": "HEALTH PROFESSIONAL"}
_PARTS = {
    0: "I. REACTION INFORMATION",
    288: "II. SUSPECT DRUG(S) INFORMATION",
    470: "III. CONCOMITANT DRUG(S) AND HISTORY",
    610: "IV. MANUFACTURER INFORMATION",
}
_BOXES = (
    _Box("1", "PATIENT INITIALS", 0, 14, 75, 36),
    _Box("1a", "COUNTRY", 75, 14, 55, 36),
    _Box("2", "DATE OF BIRTH", 130, 14, 75, 36),
    _Box("2a", "AGE", 205, 14, 70, 36),
    _Box("3", "SEX", 275, 14, 50, 36),
    _Box("4-6", "REACTION ONSET", 325, 14, 85, 36),
    _Box("7+13", "DESCRIBE REACTION(S) (including relevant tests/lab data)", 0, 50, 410, 238),
    _Box("8-12", "CHECK ALL APPROPRIATE TO ADVERSE REACTION", 410, 14, 125, 274, _CRITERIA),
    _Box("14", "SUSPECT DRUG(S) (include generic name)", 0, 302, 410, 47),
    _Box("15", "DAILY DOSE(S)", 0, 349, 265, 47),
    _Box("16", "ROUTE(S) OF ADMINISTRATION", 265, 349, 145, 47),
    _Box("17", "INDICATION(S) FOR USE", 0, 396, 410, 37),
    _Box("18", "THERAPY DATES (from/to)", 0, 433, 265, 37),
    _Box("19", "THERAPY DURATION", 265, 433, 145, 37),
    _Box("20", "DID REACTION ABATE AFTER STOPPING DRUG?", 410, 302, 125, 94, _YES_NO, across=True),
    _Box("21", "DID REACTION REAPPEAR AFTER REINTRODUCTION?", 410, 396, 125, 74, _YES_NO, across=True),
    _Box(
        "22", "CONCOMITANT DRUG(S) AND DATES OF ADMINISTRATION (exclude those used to treat reaction)", 0, 484, 535, 58
    ),
    _Box("23", "OTHER RELEVANT HISTORY (e.g. diagnoses, allergies, pregnancy with last period)", 0, 542, 535, 68),
    _Box("24a", "NAME AND ADDRESS OF MANUFACTURER", 0, 624, 190, 52),
    _Box("24b", "MFR CONTROL NO.", 190, 624, 150, 52),
    _Box("24c", "DATE RECEIVED BY MANUFACTURER", 0, 676, 100, 52),
    _Box("24d", "REPORT SOURCE", 100, 676, 110, 52, _SOURCES),
    _Box("25", "DATE OF THIS REPORT", 340, 676, 195, 52),
    _Box("25a", "REPORT TYPE", 210, 676, 130, 52, {"initial": "INITIAL", "follow_up": "FOLLOW-UP"}, across=True),
    _Box("25b", "REPORTER", 340, 624, 195, 52),
)


def write_cioms(cases: Iterable[OutgoingCase], out: BinaryIO, settings: Settings, draft: bool) -> GapLog:
    """The gaps are a valid case's missing elements, and characters that could only be printed as their numbers."""
    canvas = Canvas(out, pagesize=A4)
    canvas.setTitle("DRAFT CIOMS I forms" if draft else "CIOMS I forms")
    canvas.setAuthor(settings.organisation or "")
    canvas.setSubject("Suspect adverse reaction reports")
    canvas.setCreator("Caselight")
    gaps = GapLog()
    for outgoing in cases:
        gaps.note(_write_case(canvas, outgoing, box_contents(outgoing, settings), draft))
    if canvas.getPageNumber() == 1:
        raise UserError(tr("There is no case to put on a CIOMS form."))
    canvas.save()
    return gaps


def _write_case(canvas: Canvas, outgoing: OutgoingCase, said: BoxContents, draft: bool) -> list[Problem]:
    gaps = list(said.gaps)
    canvas.bookmarkPage(key := f"page {canvas.getPageNumber()}")
    canvas.addOutlineEntry(printable(outgoing.case.id)[0], key)
    for y, title in _PARTS.items():
        _print(canvas, _WIDTH / 2, y + 10.5, title, 8.5, centred=True)
    continued: list[tuple[str, bool]] = []  # each line, and whether it is a heading
    for box in _BOXES:
        text, missing = printable(said.texts.get(box.number, ""))
        if missing:
            why = tr(
                "The PDF's fonts lack {count} of its characters, which are printed as [U+…] numbers.",
                count=len(missing),
            )
            gaps.append(export_gap(outgoing.case.id, f"CIOMS {box.number}", why, blocking=False))
        if rest := _fill(canvas, box, text, said.ticks.get(box.number, set())):
            continued.append((f"{box.label}, continued", True))
            continued += [(line, False) for _, line in wrap(rest + "\n\n", _WIDTH - 2 * _PAD, _SIZE)]
    pages = [continued[start : start + _LINES_A_PAGE] for start in range(0, len(continued) - 1, _LINES_A_PAGE)]
    _finish_page(canvas, outgoing, 1, len(pages) + 1, draft)
    for number, lines in enumerate(pages, 2):
        canvas.rect(_LEFT, _TOP, _WIDTH, -_HEIGHT)
        for row, (line, heading) in enumerate(lines, 1):
            if heading:
                _print(canvas, _PAD, _PAD + row * _LEADING, line, 7.5)
            else:
                draw(canvas, _LEFT + _PAD, _TOP - _PAD - row * _LEADING, line, _SIZE)
        _finish_page(canvas, outgoing, number, len(pages) + 1, draft)
    return gaps


def _fill(canvas: Canvas, box: _Box, text: str, ticked: set[str]) -> str:
    """Draws a box, and gives the text that did not fit."""
    canvas.setLineWidth(0.5)
    canvas.rect(_LEFT + box.x, _TOP - box.y, box.width, -box.height)
    left, width = _LEFT + box.x + _PAD, box.width - 2 * _PAD
    y = _small_print(canvas, left, _TOP - box.y - 1, box.label, width) - 1
    for column, (choice, label) in enumerate(box.choices.items()):
        x = left + (column * width / len(box.choices) if box.across else 0)
        top = y - (12 if box.choices is _CRITERIA else 3)
        canvas.rect(x, top - 1, 7, -7)
        if choice in ticked:
            _print(canvas, x + 3.5 - _LEFT, _TOP - top + 7.2, "X", 7.5, centred=True)
        below = _small_print(canvas, x + 10, top + 0.5, label, width - 10)
        if not box.across or column == len(box.choices) - 1:
            y = below - 1
    room = int((y - (_TOP - box.y - box.height) - 2) / _LEADING)
    lines = list(wrap(text, width, _SIZE))
    rest = ""
    if len(lines) > room:
        rest = text[lines[room - 1][0] :].lstrip("\n")
        lines[room - 1 :] = [(0, "(continued)")]
    for row, (_, line) in enumerate(lines, 1):
        draw(canvas, left, y - row * _LEADING + 1, line, _SIZE)
    return rest


def _small_print(canvas: Canvas, x: float, y: float, text: str, width: float) -> float:
    for _, line in wrap(text, width, _SMALL):
        y -= _SMALL_LEADING
        draw(canvas, x, y, line, _SMALL)
    return y


def _print(canvas: Canvas, x: float, y: float, text: str, size: float, centred: bool = False) -> None:
    """The form's own words, in bold."""
    canvas.setFont("Helvetica-Bold", size)
    (canvas.drawCentredString if centred else canvas.drawString)(_LEFT + x, _TOP - y, text)


def _finish_page(canvas: Canvas, outgoing: OutgoingCase, number: int, pages: int, draft: bool) -> None:
    _print(canvas, 0, -8, "SUSPECT ADVERSE REACTION REPORT" + (", continued" if number > 1 else ""), 12)
    _print(canvas, _WIDTH - 70, -8, "CIOMS I FORM", 10)
    # Box 24b has the whole id.
    name = next((line for _, line in wrap(printable(outgoing.case.id)[0], 350, 7.5)), "")
    footer = f"Case {name}, version {outgoing.version}. Page {number} of {pages}."
    draw(canvas, _LEFT, _TOP - _HEIGHT - 12, footer, 7.5)
    if draft:
        canvas.setFillColorRGB(0.7, 0.05, 0.05)
        _print(canvas, _WIDTH / 2, -26, "DRAFT: NOT FOR SUBMISSION", 14, centred=True)
    canvas.showPage()
