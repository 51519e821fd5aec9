"""The text of a PDF, or what was filled into its form."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import filterfalse

import pypdfium2
from pypdfium2 import raw

from app.case import originals
from app.case.records import Failure, Record
from app.case.scans import ScannedWord
from app.errors import UserError
from app.intake import fax_header, form_text, pdf_fields, pdf_page, plain_text, printed_words, scans
from app.intake.form_answers import BLANK
from app.intake.pdf_fields import PdfField
from app.intake.pdf_page import Area
from app.io import limits
from app.io.pages import open_pdf
from app.io.sources import Source
from app.progress import Progress, no_progress
from resources.translations import for_storage, tr, tr_stored

# A scanner or a fax machine stamps real text on the picture of a page: a few words, or any number along its edges.
_STAMP_CHARACTERS = 100
_EDGE = 0.12
# Shares of the page. A smaller picture is a logo or a signature.
_SMALL_PICTURE, _PICTURE, _PAGE_PICTURE = 0.05, 0.15, 0.5
# So many drawings on a page without text are the outlines of its letters.
_OUTLINES = 100
# A page with more printed characters than this for each field is a letter that has fields, and its text is the report.
_PRINT_PER_FIELD = 120
_FEW_FIELDS = 5


@dataclass(frozen=True)
class _Page:
    text: str = ""
    printed: str = ""  # a form's own words, which are not facts
    is_scan: bool = False
    header: str = ""  # that a fax machine stamped on a scan
    is_blank_form: bool = False
    has_picture: bool = False  # beside its text, and large enough to be a scan
    has_drawing: bool = False
    recognised: tuple[ScannedWord, ...] = ()  # its text, where another program read that from its picture
    unlabelled: int = 0


def read(source: Source, left_out: Collection[int], progress: Progress = no_progress) -> Iterator[Record | Failure]:
    with open_pdf(content := source.content()) as document:
        pages = list(_pages(document, left_out))
    scan = scans.read_pdf(
        originals.whole_file(source.name, content),
        scanned=[at for at, page in enumerate(pages) if page.is_scan or page.has_picture],
        with_text={at for at, page in enumerate(pages) if page.text or page.header},
        recognised={at: page.recognised for at, page in enumerate(pages) if page.recognised},
        progress=progress,
    )
    scan = replace(scan, headers=(*filter(None, (page.header for page in pages)), *scan.headers))
    text = "\n\n".join(part for at, page in enumerate(pages) for part in (page.text, scan.texts.get(at)) if part)
    if not (text or scan.pages) and any(page.unlabelled for page in pages):
        raise UserError(tr("It is a form with only ticks, whose labels cannot be read. Type the report in."))
    if not (text or scan.pages) and any(page.is_blank_form for page in pages):
        raise UserError(tr(BLANK))
    unread = {
        for_storage("Pages with pictures or drawings that were not read"): _numbers(
            [page.has_drawing for page in pages]
        ),
        for_storage("Pages with ticks whose labels could not be read"): _numbers(
            [page.unlabelled > 0 for page in pages]
        ),
    }
    notes = {label: listed for label, listed in unread.items() if listed}
    warnings = tuple(tr("{label}: {pages}.", label=tr_stored(label), pages=pages) for label, pages in notes.items())
    if printed := "\n".join(page.printed for page in pages if page.printed):
        notes[for_storage("Printed on the form")] = printed
    yield scan.record(text, source.name, notes, warnings)


def _numbers(marks: Sequence[bool]) -> str:
    return ", ".join(str(number) for number, marked in enumerate(marks, 1) if marked)


def _pages(document: pypdfium2.PdfDocument, left_out: Collection[int]) -> Iterator[_Page]:
    said: list[str] = []
    for index in range(len(document)):
        if index in left_out:
            yield _Page()
            continue
        with closing(document[index]) as page:
            fields = pdf_fields.fields(document, page)
            read = _form(page, fields) if any(not field.is_comment for field in fields) else None
            if not read:
                # Flattening draws comments into the page, which shows them once it is loaded again.
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        if not read:
            with closing(document[index]) as page:
                read = _printed(page)
        said += [read.text, read.printed]
        limits.check_length(*said)
        yield read


def _form(page: pypdfium2.PdfPage, fields: Sequence[PdfField]) -> _Page:
    # A square that is printed under a field is only that field's frame.
    fields = [*fields, *_drawn_fields(page, [field.area for field in fields])]
    boxes = [field.area for field in fields if field.ticked is not None]
    found = form_text.read_filled_form(fields, pdf_page.phrases(page, boxes))
    is_letter = sum(len(phrase.text) for phrase in found.printed) > _PRINT_PER_FIELD * len(fields)
    is_letter |= len(boxes) == len(fields)  # with no field to write in, the story can only be in the print
    is_filled = any(field.is_filled for field in fields)
    # Few fields over a picture are a stamp or a signature on a scan, and no form whose print is the picture.
    is_scan = len(fields) < _FEW_FIELDS and _is_scan(page)
    printed = "" if is_letter else "\n".join(form_text.in_reading_order((), found.printed))
    lines = form_text.with_print(found) if is_letter and not is_scan else form_text.in_reading_order(found.lines)
    text = "\n".join((*lines, *printed_words.told_deaths(printed)))
    says_something = any(not line.startswith(plain_text.EMPTY_BOX) for line in text.splitlines())
    return _Page(
        text if says_something else "",
        printed,
        is_scan=is_scan,
        is_blank_form=not is_filled,
        has_drawing=any(field.is_comment and not field.value for field in fields),
        unlabelled=found.unlabelled,
    )


def _printed(page: pypdfium2.PdfPage) -> _Page:
    if _is_scan(page):
        lines = [] if pdf_page.recognised_words(page) else form_text.in_reading_order((), pdf_page.phrases(page))
        stamp, header = ("\n".join(pick(fax_header.is_one, lines)) for pick in (filterfalse, filter))
        return _Page(stamp, is_scan=True, header=header)
    text, unlabelled = pdf_page.text_of(page), 0
    if fields := _drawn_fields(page):
        found = form_text.read_filled_form(fields, pdf_page.phrases(page, [field.area for field in fields]))
        if found.lines:
            text = "\n".join(form_text.with_print(found))
            unlabelled = found.unlabelled
    recognised = pdf_page.recognised_words(page)
    has_picture = not recognised and _unread_share(page) > _PICTURE
    return _Page(text, has_picture=has_picture, recognised=recognised, unlabelled=unlabelled)


def _drawn_fields(page: pypdfium2.PdfPage, taken: Sequence[Area] = ()) -> list[PdfField]:
    free = (box for box in pdf_page.drawn_boxes(page) if not any(a.holds(box) or box.holds(a) for a in taken))
    return [PdfField(box, ticked=pdf_page.is_ticked(page, box)) for box in free]


def _is_scan(page: pypdfium2.PdfPage) -> bool:
    if not pdf_page.pictures(page) and pdf_page.count_drawings(page) < _OUTLINES:
        return False
    whole, phrases = Area(*page.get_bbox()), pdf_page.phrases(page)
    x, y = _EDGE * whole.width, _EDGE * whole.height
    middle = Area(whole.left + x / 2, whole.bottom + y, whole.right - x / 2, whole.top - y)
    body = sum(len(phrase.text) for phrase in phrases if middle.holds(phrase.area))
    share = _share(pdf_page.pictures(page), whole)
    if not body:
        return not phrases or share > _SMALL_PICTURE or pdf_page.count_drawings(page) >= _OUTLINES
    return body < _STAMP_CHARACTERS and share > _PAGE_PICTURE


def _unread_share(page: pypdfium2.PdfPage) -> float:
    """Of the page, under pictures that have no text over them, as one has after text recognition."""
    pictures, whole = pdf_page.pictures(page), Area(*page.get_bbox())
    if _share(pictures, whole) <= _PICTURE:
        return 0
    phrases = pdf_page.phrases(page)
    bare = (each for each in pictures if sum(len(p.text) for p in phrases if each.holds(p.area)) < _STAMP_CHARACTERS)
    return _share(list(bare), whole)


def _share(areas: Sequence[Area], whole: Area) -> float:
    return sum(area.width * area.height for area in areas) / max(whole.width * whole.height, 1)
