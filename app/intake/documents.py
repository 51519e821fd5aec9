"""A word processor's file as a report: a letter, a known form, or a form whose labels fill the case."""

from collections.abc import Callable
from dataclasses import replace

from app.case.records import Record
from app.errors import UserError
from app.intake import (
    doc,
    docx,
    empty_fields,
    form_records,
    hwp,
    known_forms,
    picture_boxes,
    plain_text,
    rtf,
    word_form,
)
from app.intake.form_answers import BLANK, Answer
from app.intake.form_case import Cell
from app.intake.word_form import CELL_END, ROW_END, Document
from app.io import limits
from app.io.sources import Source
from inference.analysis import DateOrder
from resources.translations import for_storage, tr

_TEXTS: dict[str, Callable[[bytes], str]] = {".doc": doc.text, ".rtf": rtf.text, ".hwp": hwp.text, ".hwpx": hwp.text}
SUFFIXES = (".docx", *_TEXTS)
# Fewer answers than this, in a file without fields, are a letter's heading.
_FEWEST_ANSWERS = 3


def read(source: Source, chosen: form_records.Chosen, order: DateOrder | None) -> Record:
    document = _opened(source)
    warnings = (tr("It has pictures, which were not read."),) if document.has_pictures else ()
    if (known := word_form.known(document.rows)) and known_forms.layout_of(known[1]):
        layout, answers, outside = known
        more = [
            Cell(for_storage("Beside the form"), "comments", outside),
            Cell(for_storage("In its margins"), None, document.margins),
        ]
        record = form_records.known(layout, answers, source.name, order, [cell for cell in more if cell.text])
        return replace(record, warnings=(*warnings, *record.warnings))
    answers = _answers(document)
    if word_form.is_blank(document, answers):
        raise UserError(tr(BLANK))
    record = plain_text.record(document.text, source.name, warnings=warnings)
    record = form_records.mapped(record, answers, chosen, order) if answers else record
    return picture_boxes.noted(record, document.unread_boxes)


def text(source: Source) -> str:
    return _opened(source).text


def to_map(source: Source) -> list[Answer]:
    """The fields of a form that has no layout."""
    document = _opened(source)
    return [] if word_form.known(document.rows) else _answers(document)


def _answers(document: Document) -> list[Answer]:
    answers = word_form.answers(document.readable_rows)
    if len(answers) > limits.FORM_FIELDS or (len(answers) < _FEWEST_ANSWERS and not document.fields):
        return []
    return answers


def _opened(source: Source) -> Document:
    if source.suffix == ".docx":
        return docx.opened(source)
    content = source.content()
    # Word itself saves Rich Text under the name `.doc`.
    marked = (rtf.text if rtf.is_in(content) else _TEXTS[source.suffix])(content).replace("\0", "")
    limits.check_length(marked)
    rows: list[list[str]] = []
    for row in marked.split(ROW_END) if ROW_END in marked else ():
        # Nothing marks where a table begins, so the lines before its first cell's last count as paragraphs.
        first, *others = row.split(CELL_END)
        *before, own = first.split("\n")
        rows += [[first, *others]] if word_form.opens_a_box(first) else [*([line] for line in before), [own, *others]]
    said = marked.replace(CELL_END, "\t").replace(ROW_END, "\n")
    unread = picture_boxes.unread_lines(said)
    return Document(empty_fields.removed(picture_boxes.removed(said, bool(unread))), rows, unread_boxes=unread)
