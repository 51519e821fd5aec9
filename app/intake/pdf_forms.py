"""Finds the forms in a PDF. What is no known form is left to `pdf.py`."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

import pypdfium2
from pypdfium2 import raw

from app.case.records import Failure, Record
from app.errors import UserError
from app.intake import (
    columns,
    form_records,
    form_text,
    known_forms,
    own_cioms,
    pdf_fields,
    pdf_page,
    printed_forms,
    printed_pages,
    printed_words,
    xfa,
)
from app.intake.form_answers import BLANK, Answer, plain_name
from app.intake.form_case import Cell
from app.intake.form_records import Chosen
from app.intake.known_forms import Layout
from app.io import sources
from app.io.pages import open_pdf
from app.io.sources import Source
from inference.analysis import DateOrder
from resources.translations import for_storage, tr

# It takes the pages to leave out, and gives the report that the others hold.
ReadPages = Callable[[Collection[int]], Iterator[Record | Failure]]


@dataclass
class _Form:
    answers: list[Answer] = field(default_factory=list)
    pages: list[int] = field(default_factory=list)  # those that hold nothing but the form
    layout: Layout | None = None
    more: list[Cell] = field(default_factory=list)
    told: list[str] = field(default_factory=list)  # deaths that are printed among its fields
    is_xfa: bool = False
    has_drawings: bool = False


def read(source: Source, chosen: Chosen, order: DateOrder | None, pages: ReadPages) -> Iterator[Record | Failure]:
    with open_pdf(source.content()) as document:
        forms, count = _forms(document), len(document)
    first, taken = forms[0], {page for form in forms for page in form.pages}
    if not (first.layout or first.is_xfa):
        for item in pages(()):
            if isinstance(item, Record) and first.answers:
                item = form_records.mapped(item, first.answers, chosen, order)
            yield item
        return
    others = list(_beside(pages, taken, source.name)) if len(taken) < count else []
    # Beside several forms, nothing says whose a letter is.
    beside = others.pop(0) if len(forms) == 1 and others and isinstance(others[0], Record) else None
    assert not isinstance(beside, Failure)
    for form in forms:
        origin = (
            source.name
            if len(forms) == 1
            else for_storage("{origin}, page {n}", origin=source.name, n=form.pages[0] + 1)
        )
        try:
            yield _record(form, origin, chosen, order, beside)
        except UserError as error:
            yield Failure(origin, str(error))
    yield from others


def to_map(source: Source) -> list[Answer]:
    """The fields of a form that has no layout."""
    with open_pdf(source.content()) as document:
        form = _Form() if document.get_formtype() == raw.FORMTYPE_NONE else _forms(document)[0]
    return [] if form.layout else form.answers


def _beside(pages: ReadPages, taken: Collection[int], name: str) -> Iterator[Record | Failure]:
    try:
        yield from pages(taken)
    except sources.FILE_ERRORS as error:
        yield Failure(for_storage("{origin}, the pages beside its form", origin=name), sources.error_message(error))


def _record(form: _Form, origin: str, chosen: Chosen, order: DateOrder | None, beside: Record | None) -> Record:
    if form.layout:
        more = [*form.more, *(Cell(for_storage("Printed on the form"), "comments", text) for text in form.told)]
        record = form_records.known(form.layout, form.answers, origin, order, more, beside)
    else:
        lines = [*(each.line for each in form.answers if each.line), *form.told]
        text = "\n\n".join(filter(None, (beside.case.narrative if beside else "", "\n".join(lines))))
        if not (any(each.is_filled for each in form.answers) or form.told or beside):
            raise UserError(tr(BLANK))
        record = form_records.mapped(form_records.with_text(beside, text, origin), form.answers, chosen, order)
    warnings = (tr("It has drawings or stamps on its form, which were not read."),) if form.has_drawings else ()
    return replace(record, warnings=(*record.warnings, *warnings))


def _forms(document: pypdfium2.PdfDocument) -> list[_Form]:
    """At least one, which may be empty."""
    kind = document.get_formtype()
    each = [] if kind in (raw.FORMTYPE_NONE, raw.FORMTYPE_XFA_FULL) else list(_pages_with_fields(document))
    whole_forms = [replace(page, layout=found) for page in each if (found := known_forms.layout_of(page.answers))]
    if len(whole_forms) > 1:
        return whole_forms
    form = _Form(has_drawings=any(page.has_drawings for page in each))
    for page in each:
        form.answers += page.answers
        form.pages += page.pages
        form.told += page.told
    if kind in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        data = _labelled(xfa.answers(document), form.answers)
        # A program that knows only one of the two fills in that one.
        if kind == raw.FORMTYPE_XFA_FULL or _filled(data) > _filled(form.answers):
            form.answers, form.is_xfa = [*data, *(each for each in form.answers if not each.name)], True
        if kind == raw.FORMTYPE_XFA_FULL:
            form.pages = list(range(len(document)))  # they only ask for another viewer
    form.layout = known_forms.layout_of(form.answers)
    forms = [form] if form.layout or form.is_xfa else list(_printed(document)) or [form]
    if forms[0].layout or form.is_xfa:
        taken = {page for each in forms for page in each.pages}
        forms[0].pages += [at for at in range(len(document)) if at not in taken and _is_void(document, at, form.layout)]
    return forms


def _filled(answers: Sequence[Answer]) -> int:
    return sum(each.is_filled for each in answers if each.name)


def _pages_with_fields(document: pypdfium2.PdfDocument) -> Iterator[_Form]:
    for index in range(len(document)):
        with closing(document[index]) as page:
            fields = pdf_fields.fields(document, page)
            if all(each.is_comment for each in fields):
                continue
            boxes = [each.area for each in fields if each.ticked is not None]
            found = form_text.read_filled_form(fields, pdf_page.phrases(page, boxes))
        told = printed_words.told_deaths("\n".join(form_text.in_reading_order((), found.printed)))
        has_drawings = any(each.is_comment and not each.value for each in fields)
        yield _Form(found.answers, [index], told=told, has_drawings=has_drawings)


def _labelled(data: Sequence[Answer], shown: Sequence[Answer]) -> list[Answer]:
    """What is printed beside a field says more than its name does."""
    labels = {plain_name(each.name).rpartition(".")[2]: each for each in shown if each.name and each.label}

    def labelled(answer: Answer) -> Answer:
        last = answer.name.rpartition(".")[2]
        page = labels.get(last)
        is_named_only = answer.label == form_text.label_from(last) or not answer.label
        return replace(answer, label=page.label) if page and is_named_only else answer

    return list(map(labelled, data))


def _printed(document: pypdfium2.PdfDocument) -> Iterator[_Form]:
    for printed in printed_pages.forms(document):
        answers, more = printed_forms.answers(printed.layout, printed.contents), list[Cell]()
        if known_forms.layout_of(answers):
            if printed.is_own:
                answers, more = own_cioms.taken_apart(answers)
            outside = "\n".join(printed.outside)
            more += [Cell(for_storage("Printed over the form"), None, outside)] if outside else []
            told = printed_words.told_deaths(outside)
            yield _Form(answers, printed.pages, printed.layout, more, told, has_drawings=printed.has_drawings)


def _is_void(document: pypdfium2.PdfDocument, index: int, layout: Layout | None) -> bool:
    """An empty page, or the form's own instructions."""
    with closing(document[index]) as page:
        said = columns.words(pdf_page.text_of(page))
        is_empty = not said and not raw.FPDFPage_CountObjects(page) and not raw.FPDFPage_GetAnnotCount(page)
    return is_empty or any(words in said for words in (layout.instructions if layout else ()))
