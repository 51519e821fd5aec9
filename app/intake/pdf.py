"""The text of a PDF, with what was typed into its form fields."""

from contextlib import closing

import pypdfium2
import pypdfium2.raw

from app.errors import UserError
from app.intake import limits, texts
from app.intake.records import Record
from app.intake.sources import Source

# A scanner or a fax machine stamps a line of real text on the picture of a page.
_STAMP_CHARACTERS = 100


def read(source: Source) -> Record:
    try:
        with closing(pypdfium2.PdfDocument(source.content())) as document:
            pages, scanned = _pages(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise UserError("It has a password. Save a copy without one.") from error
        raise UserError("It is damaged, or is not a PDF.") from error
    if scanned and all(number in scanned or not text for number, text in enumerate(pages, 1)):
        raise UserError("It is a scan, with no text to read. Run text recognition (OCR) on it, or type the report in.")
    listed = ", ".join(map(str, scanned))
    notes = {"Scanned pages that were not read": listed} if scanned else {}
    warnings = (f"These pages are scans, and were not read: {listed}.",) if scanned else ()
    return texts.record("\n\n".join(filter(None, pages)), source.name, notes, warnings)


def _pages(document: pypdfium2.PdfDocument) -> tuple[list[str], list[int]]:
    if len(document) > limits.PAGES:
        raise UserError(f"It has more than {limits.PAGES:,} pages.")
    form = document.get_formtype()
    if form == pypdfium2.raw.FORMTYPE_XFA_FULL:
        raise UserError("It is a dynamic (XFA) form. Print it to a new PDF, and import that.")
    if form == pypdfium2.raw.FORMTYPE_ACRO_FORM:
        document.init_forms()
    pages, scanned = [], []
    for index in range(len(document)):
        # Flattening draws fields and comments into the page, which shows them once it is loaded again.
        with closing(document[index]) as page:
            pypdfium2.raw.FPDFPage_Flatten(page, pypdfium2.raw.FLAT_NORMALDISPLAY)
        with closing(document[index]) as page, closing(page.get_textpage()) as layer:
            # PDFium marks a hyphen at a line's end with one of these.
            text = layer.get_text_range().replace("\ufffe", "-").replace("\x02", "-").strip()
            if len(text) < _STAMP_CHARACTERS and _is_pictured(page, text):
                scanned.append(index + 1)
        pages.append(text)
        limits.check_length(*pages)
    return pages, scanned


def _is_pictured(page: pypdfium2.PdfPage, text: str) -> bool:
    width, height = page.get_size()
    bounds = [picture.get_bounds() for picture in page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])]
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(bounds) and (not text or 2 * covered > width * height)
