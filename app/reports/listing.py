"""The line listing: one row for each case, as it was signed. It names neither the patient nor the reporter."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from app.assessment import facts, time_course
from app.case.dates import named_day, whole_day
from app.case.fields import FIELD_BY_NAME, display_name, display_title, format_age, format_value
from app.case.model import Case, Dosage, Drug, Reaction
from app.case.numbering import MADE_ID
from app.case.problems import labelled
from app.reports.selection import METHOD, Selection
from app.reports.snapshot import criteria_of, source_of
from app.reports.tables import Cell, Column, Contents, LazyRows, Row, Table
from app.review import wording
from app.terminology.counting import Counted, key_of
from resources.translations import formats, tr, tr_context, tr_later
from resources.translations.formats import country_name

_METHOD = tr_later(
    "Cases are in the order of their day zero. Days to onset run from the first dose, and are given "
    "where the case has one suspect drug and both dates are whole."
)
_EMPTY = tr_later("No signed case matches.")


def contents(selection: Selection) -> Contents:
    cases = selection.interval
    places = [(case.number, place) for case in cases for place in range(len(case.reactions))]
    reactions = LazyRows(places, partial(_reaction_rows, selection))
    tables = (
        of_cases(selection, [case.number for case in cases]),
        Table(tr_context("table", "Reactions"), _reaction_columns(), reactions, tr(_EMPTY), in_pdf=False),
    )
    return Contents(selection.counts(), tables, tuple(map(tr, (*METHOD, _METHOD))), remarks=selection.remarks())


def of_cases(selection: Selection, numbers: Sequence[int]) -> Table:
    return Table(
        tr_context("table", "Cases"),
        _case_columns(),
        LazyRows(numbers, partial(_case_rows, selection)),
        tr(_EMPTY),
        lines=3,
    )


def _case_rows(selection: Selection, numbers: Sequence[int]) -> list[Row]:
    snapshot = selection.snapshot
    signed = snapshot.fetch([number for number in numbers if number in snapshot.cases])
    unsigned = (None, None, None, tr("It was not signed at the cut-off."), None, None, None)
    return [
        Row(
            _cells(selection, snapshot.labels[n], signed[n]) if n in signed else (snapshot.labels[n], *unsigned), case=n
        )
        for n in numbers
    ]


def _cells(selection: Selection, label: str, case: Case) -> Sequence[Cell]:
    patient, serious = case.patient, facts.serious_reactions(case)
    country = country_name(case.report.country or case.reporter.country or "")
    return (
        _lines(label, case.report.worldwide_id or (None if MADE_ID.fullmatch(case.id) else case.id)),
        _date(case.report.day_zero),
        _lines(", ".join(filter(None, (_source(case), country))), display_name(case.reporter.qualification or "")),
        _lines(
            format_age(patient.age) or format_value(patient.age_group, "choice"), format_value(patient.sex, "choice")
        ),
        _lines(*map(_drug, facts.suspects(case))),
        _lines(*(_reaction(selection, case, each, each in serious) for each in facts.reactions(case))),
        _lines(*(display_title(name) for name in criteria_of(case))) or tr_context("table", "Not serious"),
        _lines(*_causality(case)),
    )


def _source(case: Case) -> str:
    if (source := source_of(case)) != "spontaneous":
        return tr_context("table", "Clinical trial") if source == "trial" else tr_context("table", "Solicited")
    if case.report.literature:
        return tr_context("table", "Literature")
    return {"spontaneous": tr_context("table", "Spontaneous"), "other": tr_context("table", "Other")}.get(
        case.report.report_type or "", tr("Type not stated")
    )


def _drug(drug: Drug) -> str:
    counted = Counted.of(drug.name, drug.code)
    name = drug.name if counted.key == key_of(drug.name) else f"{drug.name} ({counted.name})"
    action = drug.action != "unknown" and display_name(drug.action or "")
    regimens = "; ".join(filter(None, map(_regimen, drug.dosages)))
    return _described(name, display_name("interacting") * (drug.role == "interacting"), regimens, action or None)


def _regimen(dosage: Dosage) -> str:
    dose, interval, route = (
        wording.spoken(FIELD_BY_NAME["dosages"][name], getattr(dosage, name)) for name in ("dose", "interval", "route")
    )
    amount = f"{dose} {interval}".strip() if dose else dosage.text or interval
    lot = dosage.lot and tr("lot {value}", value=dosage.lot)
    return ", ".join(filter(None, (amount, route, wording.period(dosage.start, dosage.end), lot)))


def _reaction(selection: Selection, case: Case, reaction: Reaction, serious: bool) -> str:
    name, onset = selection.term(Counted.of(reaction.wording, reaction.code)).name, facts.onset(case, reaction)
    days = _days_to_onset(case, reaction)
    began = named_day(onset)
    if days is not None:
        began = (
            tr("{day} (before the drug)", day=began)
            if days < 0
            else tr("{day} (after {days} d)", day=began, days=formats.number(days))
        )
    outcome = display_name(facts.outcome(case, reaction) or "outcome_unknown")
    return _described(name, display_name("serious") * serious, began, outcome)


def _days_to_onset(case: Case, reaction: Reaction) -> int | None:
    drugs = facts.suspects(case)
    days = time_course.days_to_onset(case, drugs[0], reaction) if len(drugs) == 1 else None
    return days[0] if days and days[0] == days[1] else None


def _causality(case: Case) -> Iterable[str]:
    """A result names its drug and its reaction only where the case has several."""
    several = len(facts.suspects(case)) > 1, len(case.reactions) > 1
    for each in case.assessments:
        if each.result:
            pair = ", ".join(
                name for name, said in zip((each.drug, each.reaction), several, strict=True) if name and said
            )
            whose = ", ".join(map(display_name, filter(None, (each.source, each.method))))
            result = display_name(each.result) + f" ({whose})" * bool(whose)
            yield labelled(pair, result) if pair else result


def _reaction_rows(selection: Selection, places: Sequence[tuple[int, int]]) -> list[Row]:
    snapshot, rows = selection.snapshot, []
    signed = snapshot.fetch(list({number for number, _ in places}))
    for number, place in places:
        case, (counted, serious) = signed[number], snapshot.cases[number].reactions[place]
        reaction, term = facts.reactions(case)[place], selection.term(counted)
        named = (snapshot.labels[number], term.organ_class, term.name, term.code, reaction.wording)
        outcome = display_name(facts.outcome(case, reaction) or "unknown")
        course = (_date(facts.onset(case, reaction)), _days_to_onset(case, reaction), outcome)
        rows.append(Row((*named, format_value(serious), *course), case=number))
    return rows


def _date(iso: str | None) -> Cell:
    return whole_day(iso) or named_day(iso or "")


def _described(name: str, *details: str | None) -> str:
    return labelled(name, said) if (said := ", ".join(filter(None, details))) else name


def _lines(*texts: str | None) -> str:
    return "\n".join(dict.fromkeys(re.sub(r"[^\S\xa0]+", " ", text).strip() for text in texts if text))


def _case_columns() -> tuple[Column, ...]:
    return (
        Column(tr_context("table", "Case"), 15),
        Column(tr_context("table", "Day zero"), 17),
        Column(tr_context("table", "Source"), 21),
        Column(tr_context("table", "Patient"), 12),
        Column(tr("Suspect drugs, dose and dates"), 38),
        Column(tr("Reactions, onset and outcome"), 42),
        Column(tr_context("table", "Seriousness"), 18),
        Column(tr_context("table", "Causality"), 22),
    )


def _reaction_columns() -> tuple[Column, ...]:
    return (
        Column(tr_context("table", "Case"), 15),
        Column(tr_context("table", "Organ class"), 28),
        Column(tr_context("table", "Term"), 28),
        Column(tr_context("table", "MedDRA code"), 14),
        Column(tr_context("table", "As reported"), 28),
        Column(tr_context("table", "Serious"), 9),
        Column(tr_context("table", "Onset"), 13),
        Column(tr("Days to onset"), 14, "number"),
        Column(tr_context("table", "Outcome"), 18),
    )
