"""The fields of a PDF form's page, as they were filled in."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import pypdfium2
from pypdfium2 import raw

from app.errors import UserError
from app.intake import plain_text, printed_words
from app.intake.pdf_page import Area
from app.io import limits
from resources.translations import tr
from resources.translations.formats import number

_BOXES = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_LISTS = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_COMMENTS = (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_TEXT)
_DRAWINGS = (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP)


@dataclass(frozen=True, eq=False)
class PdfField:
    area: Area
    value: str = ""  # of a box: what it stands for in its group, such as "Yes"
    name: str = ""
    hint: str = ""  # the tool tip
    ticked: bool | None = None  # None for all but a box
    is_comment: bool = False  # typed or drawn onto the page, outside the form's own fields

    @property
    def is_filled(self) -> bool:
        return bool(self.value) if self.ticked is None else self.ticked


def fields(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> list[PdfField]:
    found = list(islice(_fields(document, page), limits.FIELDS + 1))
    if len(found) > limits.FIELDS:
        raise UserError(tr("A page has more than {limit} fields.", limit=number(limits.FIELDS)))
    return found


def _fields(document: pypdfium2.PdfDocument, page: pypdfium2.PdfPage) -> Iterator[PdfField]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & raw.FPDF_ANNOT_FLAG_HIDDEN and (
                field := _field(document.formenv, annotation)
            ):
                yield field
        finally:
            raw.FPDFPage_CloseAnnot(annotation)


def _field(form: object, annotation: object) -> PdfField | None:
    rect = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    area = Area(left, bottom, right, top)
    if raw.FPDFAnnot_GetSubtype(annotation) in (*_COMMENTS, *_DRAWINGS):
        return PdfField(area, _text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"), is_comment=True)
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind not in (*_BOXES, *_LISTS, raw.FPDF_FORMFIELD_TEXTFIELD):
        return None
    name = _text(raw.FPDFAnnot_GetFormFieldName, form, annotation)
    hint = _text(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
    value = _text(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in _BOXES:
        meaning = _text(raw.FPDFAnnot_GetFormFieldExportValue, form, annotation)
        # Some programs set the field's value and leave the box's look as it was.
        stored = _text(raw.FPDFAnnot_GetStringValue, annotation, b"V")
        ticked = bool(raw.FPDFAnnot_IsChecked(form, annotation)) or (stored not in ("", "Off") and stored == meaning)
        return PdfField(area, meaning, name, hint, ticked)
    if kind in _LISTS:
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = (at for at in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, at))
        value = "; ".join(_text(raw.FPDFAnnot_GetOptionLabel, form, annotation, at) for at in chosen) or value
        value = "" if printed_words.is_prompt(value) else value
    return PdfField(area, value, name, hint)


def _text(get: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(size := get(*arguments, None, 0))
    get(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return plain_text.normalise_text(buffer.raw.decode("utf-16-le", "replace").rstrip("\0"))
