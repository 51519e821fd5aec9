"""One VAERS report as a case."""

import re
from collections.abc import Sequence

from app.case.model import Case, Dosage, Drug, Patient, Reaction, Report
from app.case.records import Record
from app.intake import cells
from app.intake.investigations import investigation
from app.io import limits
from inference.analysis import Quantity
from inference.values.dates import Preferences
from resources.translations import for_storage

Fields = dict[str, str]

MEDDRA_VERSION = for_storage("MedDRA version of the terms")
DATES = ("RECVDATE", "RPT_DATE", "DATEDIED", "VAX_DATE", "ONSET_DATE", "TODAYS_DATE")
_SECTIONS = {
    "HISTORY": for_storage("History"),
    "CUR_ILL": for_storage("Current illness"),
    "LAB_DATA": for_storage("Tests"),
    "OTHER_MEDS": for_storage("Other medicines"),
    "ALLERGIES": for_storage("Allergies"),
}
_BOXES = {
    "DIED": "death",
    "L_THREAT": "life_threatening",
    "HOSPITAL": "hospitalisation",
    "X_STAY": "hospitalisation",
    "DISABLE": "disability",
    "BIRTH_DEFECT": "congenital_anomaly",
    "ER_ED_VISIT": "emergency_visit",
}
_NOTES = {
    "STATE": for_storage("State"),
    "CAGE_YR": for_storage("Calculated age, years"),
    "CAGE_MO": for_storage("Calculated age, part of a year"),
    "RPT_DATE": for_storage("Form completed"),
    "TODAYS_DATE": for_storage("Form completed (VAERS 2)"),
    # The first form had one box for both, so it does not show an emergency visit.
    "ER_VISIT": for_storage("Emergency room or doctor visit"),
    "OFC_VISIT": for_storage("Doctor or clinic visit"),
    "HOSPDAYS": for_storage("Days in hospital"),
    "X_STAY": for_storage("Hospital stay prolonged"),
    "RECOVD": for_storage("Recovered"),
    "VAX_DATE": for_storage("Vaccinated"),
    "NUMDAYS": for_storage("Days to onset"),
    "V_ADMINBY": for_storage("Given at"),
    "V_FUNDBY": for_storage("Paid for by"),
    "PRIOR_VAX": for_storage("Events after earlier vaccinations"),
    "FORM_VERS": for_storage("Form version"),
}
_VACCINE_NOTES = {
    "VAX_TYPE": "type",
    "VAX_DOSE": "dose in series",
    "VAX_DOSE_SERIES": "dose in series",
    "VAX_SITE": "site",
}
_PLACES = {
    "PVT": "private",
    "PUB": "public",
    "MIL": "military",
    "PHM": "pharmacy or store",
    "SCH": "school or student clinic",
    "SEN": "nursing home or senior living",
    "WRK": "workplace clinic",
    "OTH": "other",
    "UNK": "unknown",
}
_ROUTES = {"IM": "intramuscular", "SC": "subcutaneous", "ID": "intradermal", "PO": "oral", "IN": "nasal"}
_RECOVERED = {"Y": "recovered", "N": "not_recovered", "U": "unknown"}


def record(
    data: Fields, vaccines: Sequence[Fields], symptoms: Sequence[Fields], order: Preferences, origin: str
) -> Record:
    narrative = data.get("SYMPTOM_TEXT", "")
    rest = {
        name: text for name, cell in data.items() if (text := cell.strip()) and name not in ("SYMPTOM_TEXT", "ORDER")
    }
    reader = cells.CellReader()
    sections = {heading: rest.pop(name) for name, heading in _SECTIONS.items() if name in rest}
    limits.check_length(narrative, *sections.values())
    # An unticked box is unknown.
    ticked = {means for name, means in _BOXES.items() if reader.value(name, rest.get(name, ""), cells.flag)}
    if "DATEDIED" in rest:
        ticked.add("death")
    dates = {name: reader.date(_NOTES.get(name, name), rest.pop(name, ""), order) for name in DATES}
    rest |= {name: day for name, day in dates.items() if day and name in _NOTES}
    rest |= {name: _PLACES[rest[name]] for name in ("V_ADMINBY", "V_FUNDBY") if rest.get(name) in _PLACES}
    report = Report(
        received=dates["RECVDATE"],
        onset=dates["ONSET_DATE"],
        other_id=rest.pop("SPLTTYPE", None),
        outcome="fatal" if "death" in ticked else _RECOVERED.get(rest.get("RECOVD", "").upper()),
        emergency_visit="emergency_visit" in ticked or None,
    )
    patient = Patient(
        age=reader.value(for_storage("Age"), rest.pop("AGE_YRS", ""), _age) or _calculated_age(rest),
        sex=reader.value(for_storage("Sex"), rest.pop("SEX", ""), lambda text: cells.choice("sex", text)),
        death_date=dates["DATEDIED"],
    )
    identifier = rest.pop("VAERS_ID")
    notes = {_NOTES.get(name, name): text for name, text in rest.items() if name in _NOTES or name not in _BOXES}
    terms = _terms(symptoms)
    if versions := ", ".join(sorted(set(terms.values()) - {""})):
        notes[MEDDRA_VERSION] = versions
    case = Case(
        "VAERS",
        identifier,
        narrative,
        sections=sections,
        report=report,
        patient=patient,
        seriousness=dict.fromkeys(sorted(ticked - {"emergency_visit"}), True),
        reactions=tuple(Reaction(term) for term in terms if not investigation(term)),
        tests=tuple(filter(None, map(investigation, terms))),
        drugs=tuple(_vaccine(each, dates["VAX_DATE"]) for each in vaccines if each.get("VAX_NAME")),
        notes=dict(sorted((notes | reader.notes | _vaccine_notes(vaccines)).items())),
    )
    return Record(case, origin, follows_up=True, warnings=tuple(reader.warnings))


def _age(text: str) -> Quantity | None:
    return cells.quantity("age", text, "years")


def _calculated_age(fields: Fields) -> Quantity | None:
    """VAERS works it out from the birth date. CAGE_MO is a fraction of a year, and is given for infants."""
    years, fraction = (fields.get(name, "").replace(",", ".") for name in ("CAGE_YR", "CAGE_MO"))
    if (not years and not fraction) or not all(re.fullmatch(r"\d{0,3}(?:\.\d+)?", each) for each in (years, fraction)):
        return None
    return _age(f"{float(years or 0) + float(fraction or 0):g}")


def _vaccine(fields: Fields, given: str | None) -> Drug:
    lot, maker = fields.get("VAX_LOT", ""), fields.get("VAX_MANU", "")
    route = _ROUTES.get(fields.get("VAX_ROUTE", ""))
    dosage = Dosage(start=given, route=route, lot=None if cells.is_unknown(lot) else lot)
    return Drug(
        fields["VAX_NAME"],
        role="suspect",
        manufacturer=None if maker in ("", "UNKNOWN MANUFACTURER") else maker,
        dosages=() if dosage == Dosage() else (dosage,),
    )


def _vaccine_notes(vaccines: Sequence[Fields]) -> Fields:
    notes = {}
    for number, fields in enumerate(vaccines, 1):
        said = [f"{label} {fields[name]}" for name, label in _VACCINE_NOTES.items() if fields.get(name)]
        if (route := fields.get("VAX_ROUTE")) and route not in _ROUTES:
            said.append(f"route {route}")
        if said:
            notes[for_storage("Vaccine {n}", n=number)] = ", ".join(said)
    return notes


def _terms(symptoms: Sequence[Fields]) -> Fields:
    """Each term's MedDRA version, where 23.10 is 23.1. VAERS gives no codes, so its reactions have none."""
    return {
        term: re.sub(r"(?<=\.\d)0$", "", fields.get(f"SYMPTOMVERSION{number}", ""))
        for fields in symptoms
        for number in range(1, 6)
        if (term := fields.get(f"SYMPTOM{number}"))
    }
