"""A form as a report: a known one by its layout, and any other by its labels and the site's choices."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace as with_fields

from msgspec.structs import replace

from app.case.model import CRITERIA, Case
from app.case.records import Record
from app.errors import UserError
from app.intake import cells, columns, drug_lists, form_case, known_forms, picture_boxes, plain_text, repeated_rows
from app.intake.form_answers import BLANK, Answer, plain_name
from app.intake.form_case import Cell
from app.intake.known_forms import Layout
from app.io import limits
from inference.analysis import DateOrder
from resources.translations import for_storage, tr

Chosen = Mapping[str, str | None]
_NAME_WORDS, _FEWEST_FIELDS = 4, 3
# A form's "No." or "Country" may be anybody's, and its "Start" anything's.
_NOT_GUESSED = ("id", "country", "role", "day_zero")


def known(
    layout: Layout,
    answers: Sequence[Answer],
    origin: str,
    order: DateOrder | None,
    more: Sequence[Cell] = (),
    beside: Record | None = None,
) -> Record:
    """`beside` is what the file holds outside the form, such as a covering letter."""
    given = [*known_forms.read(layout, answers), *more]
    limits.check_length(*(cell.text for cell in given), beside.case.narrative if beside else "")
    case, warnings = form_case.read(given, layout.date_order or order, layout.decimal_mark)
    grave = case.report.serious or case.seriousness or case.patient.death_date
    if not (case.narrative or case.sections or case.drugs or case.reactions or grave or beside):
        is_begun = case.patient != Case("", "", "").patient
        raise UserError(
            tr("It is a {form} form that names no reaction and no drug.", form=layout.name) if is_begun else tr(BLANK)
        )
    case = replace(case, notes=case.notes | {for_storage("Form"): layout.name})
    if beside:
        story = "\n\n".join(filter(None, (beside.case.narrative, case.narrative)))
        case = replace(
            _filled(beside.case, case), source=case.source, narrative=story, notes=beside.case.notes | case.notes
        )
    record = beside or Record(case, origin)
    record = with_fields(
        record,
        case=case if case.id else plain_text.with_id(case, "Text"),
        origin=origin,
        warnings=(*record.warnings, *warnings),
        raw=repeated_rows.digest(form_case.SOURCE, [cell.text for cell in given], case.narrative),
    )
    return picture_boxes.noted(record, [each.label for each in answers if each.is_unread])


def with_text(beside: Record | None, text: str, origin: str) -> Record:
    """`text` opens with that of `beside`, whose other parts are kept."""
    record = plain_text.record(text, origin)
    if not beside:
        return record
    return with_fields(beside, case=replace(beside.case, id=record.case.id, narrative=record.case.narrative))


def by_header(answers: Sequence[Answer]) -> dict[str, Answer]:
    """A name such as "Check Box 3" means something only in its own form, so that header names the form too."""
    form = repeated_rows.digest(sorted({each.name for each in answers}))[:6]
    found: dict[str, Answer] = {}
    for each in answers:
        # The boxes "Yes" and "No" of one question are one answer.
        same = found.get(each.label)
        if same and same.ticked is None is each.ticked and (same.is_on or each.is_on or not (same.value or each.value)):
            found[each.label] = each if each.is_filled and not same.is_filled else same
        elif each.label or each.name:
            header = label = " ".join(each.label.split()) or for_storage(
                "{label} (form {form})", label=plain_name(each.name), form=form
            )
            count = 1
            while header in found:
                header = f"{label} ({(count := count + 1)})"
            found[header] = each
    return found


def targets(answers: Mapping[str, Answer], chosen: Chosen) -> dict[str, str | None]:
    """The site's choice, or else what the label names, where no other field has the same label."""
    labels = [each.label for each in answers.values()]
    found: dict[str, str | None] = {}
    for header, answer in answers.items():
        target = columns.target_of(answer.label) if len(answer.label) <= columns.LONGEST_HEADER else None
        fits = target in CRITERIA if answer.ticked is not None else target not in _NOT_GUESSED
        found[header] = (
            chosen[header] if header in chosen else target if fits and labels.count(answer.label) == 1 else None
        )
    return found


def mapped(record: Record, answers: Sequence[Answer], chosen: Chosen, order: DateOrder | None) -> Record:
    """The form's text stays its narrative, and its answers also fill the fields that their labels stand for."""
    headed, narrative, given = by_header(answers), record.case.narrative, []
    meant = targets(headed, chosen)
    drugs = [header for header, target in meant.items() if target == "drug"]
    for header, answer in headed.items():
        target, text = meant[header], _cell_text(answer, meant[header])
        if not answer.is_filled or target in (None, "narrative") or not (header in chosen or _is_plain(target, text)):
            continue
        if target in columns.SECTION_OF:
            line = rf"(?:^|(?<=\t)){re.escape(answer.label)}[:\s]*{re.escape(answer.value)}[ ]*(?:[\n\t]|\Z)"
            narrative = re.sub(line, "", narrative, count=1, flags=re.MULTILINE).strip()
        given.append(Cell(header, target, text, _drug_of(header, target, drugs)))
    case, warnings = form_case.read(given, order, keeps_notes=False)
    # A value that could not be read is in the narrative already.
    sections = {heading: text for heading, text in case.sections.items() if narrative != record.case.narrative}
    case = replace(_filled(record.case, case), id=case.id or record.case.id, narrative=narrative, sections=sections)
    raw = repeated_rows.digest(form_case.SOURCE, record.case.narrative, [(a.name, a.is_filled) for a in answers])

    return with_fields(
        record, case=case, warnings=(*record.warnings, *warnings), raw=record.raw or raw, form=_form_key(answers, case)
    )


def _form_key(answers: Sequence[Answer], case: Case) -> str | None:
    """Two letters about one patient may share their headings, and a field for the signature."""
    fields = {plain_name(each.name) for each in answers if each.name}
    if len(fields) >= _FEWEST_FIELDS:
        return repeated_rows.digest(sorted(fields))
    has_ticks = any(each.ticked is not None for each in answers)
    is_report = case.drugs or case.reactions or has_ticks
    return repeated_rows.digest(sorted({each.label for each in answers})) if is_report else None


def _cell_text(answer: Answer, target: str | None) -> str:
    """A tick says yes, or, as under "Sex" or "Outcome", what its label says."""
    return answer.value if answer.ticked is None else "Yes" if target in columns.ANSWERS else answer.label


def _is_plain(target: str | None, text: str) -> bool:
    """Without the site's word for it, a sentence under "Reaction" or "Medical history" is left to the analysis."""
    if target in (*columns.DRUGS, "reaction"):
        is_name = len(text.split()) <= _NAME_WORDS and not any(mark in text for mark in ".,\n")
        return is_name and drug_lists.name_in(text) == text and cells.flag(text) is None
    return target not in columns.TEXTS


def _drug_of(header: str, target: str | None, drugs: Sequence[str]) -> tuple[str, int, int] | None:
    """With several drugs, "Dose 2" is about "Drug 2"."""
    if len(drugs) < 2 or target not in ("drug", *columns.OF_DRUG):
        return None
    if target == "drug":
        return "suspect", drugs.index(header) + 1, 0
    fitting = [at for at, drug in enumerate(drugs, 1) if (columns.number_in(drug) or 1) == columns.number_in(header)]
    return "suspect", fitting[0] if len(fitting) == 1 else 0, 0


def _filled(text: Case, form: Case) -> Case:
    names = ("id", "sections", "report", "reporter", "patient", "seriousness", "reactions", "drugs", "assessments")
    return replace(text, **{name: getattr(form, name) for name in names})
