"""The fields that a reviewer sees and edits. One table drives the form, its checks and the workbook's columns."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Literal

from app.case.dates import is_before, whole_day
from app.case.model import Code
from app.errors import UserError
from app.receivers import LISTS, RECEIVERS, Element
from inference import scheme
from inference.analysis import DateOrder, Quantity
from inference.particulars.fields import value_of
from inference.values import ROUTES, read_date, read_value

Value = str | bool | Quantity | Code | None
Kind = Literal["text", "paragraph", "date", "choice", "flag", "country", "quantity", "code"]

OUTCOMES = scheme.CHOICES["outcome"]
SEXES = ("female", "male")
REPORT_TYPES = ("spontaneous", "study", "other", "not_available")
STUDY_TYPES = ("trial", "individual_use", "other")
FIRST_SENDERS = ("regulator", "other")
QUALIFICATIONS = ("physician", "pharmacist", "other_health_professional", "lawyer", "consumer")
AGE_GROUPS = ("foetus", "neonate", "infant", "child", "adolescent", "adult", "elderly")
# Whose assessment it is: the person who reported, this organisation, or another body that handled the case.
ASSESSORS = ("reporter", "company", "other")
RECHALLENGES = ("recurred", "did_not_recur", "outcome_unknown", "not_done")
SITUATIONS = ("overdose", "medication_error", "misuse", "abuse", "off_label", "occupational")
TIME_UNITS = {"a": "year", "mo": "month", "wk": "week", "d": "day", "h": "hour", "min": "minute", "s": "second"}
_YEARS = {"a": 1, "mo": 1 / 12, "wk": 7 / 365.25, "d": 1 / 365.25, "h": 1 / 8766}
_WORDING = {
    "ade": "reaction",
    "disease": "history or indication",
    "er_visit": "emergency visit",
    "life_threatening": "life-threatening",
    "sequelae": "recovered with sequelae",
    "other_person": "another person",
}


@dataclass(frozen=True)
class Field:
    name: str
    label: str
    kind: Kind = "text"
    choices: tuple[str, ...] = ()
    # For a quantity, the entity type whose rules read it; for a code, the kind of dictionary.
    reads_as: str = ""
    example: str = ""
    receiver: str = ""  # that alone has this field. Its value is in the block's `regional`


_START, _END = Field("start", "Start", "date"), Field("end", "End", "date")
_DURATION = Field("duration", "Duration", "quantity", reads_as="duration", example="3 days")
_AGE = Field("age", "Age", "quantity", reads_as="age", example="64 years")
_SEX, _INITIALS = Field("sex", "Sex", "choice", SEXES), Field("initials", "Initials")
_PERIOD = Field("last_menstrual_period", "Last menstrual period", "date")
_REPORTER = (
    Field("qualification", "Qualification", "choice", QUALIFICATIONS),
    Field("given_name", "Given name"),
    Field("family_name", "Family name"),
    Field("organisation", "Organisation"),
    Field("telephone", "Telephone"),
    Field("email", "E-mail"),
    Field("country", "Country", "country"),
    Field("title", "Title"),
    Field("department", "Department"),
    Field("street", "Street"),
    Field("postcode", "Postcode"),
    Field("city", "City"),
    Field("state", "State or province"),
)
# The sender's contact, in the settings.
_CONTACT = ("department", "title", "given_name", "family_name", "street", "city", "state", "postcode", "telephone")
CONTACT_FIELDS = (
    *(spec for name in _CONTACT for spec in _REPORTER if spec.name == name),
    Field("fax", "Fax"),
    Field("email", "E-mail"),
)

FIELDS: dict[str, tuple[Field, ...]] = {
    "report": (
        Field("day_zero", "Day zero", "date"),
        Field("latest_information", "Latest information", "date"),
        Field("received", "Received by the source", "date"),
        Field("report_type", "Report type", "choice", REPORT_TYPES),
        Field("study_type", "Study type", "choice", STUDY_TYPES),
        Field("expedited", "Expedited", "flag"),
        Field("country", "Country", "country"),
        Field("onset", "Onset of the event", "date"),
        Field("outcome", "Outcome of the event", "choice", OUTCOMES),
        Field("emergency_visit", "Emergency visit", "flag"),
        Field("worldwide_id", "Worldwide id"),
        Field("first_sender", "First sent by", "choice", FIRST_SENDERS),
        Field("other_id", "Other id"),
        Field("linked_report", "Linked report"),
        Field("literature", "Literature reference", "paragraph"),
        Field("reporter_comment", "Reporter's comment", "paragraph"),
        Field("sender_comment", "Our comment", "paragraph"),
        Field("study_name", "Study name"),
        Field("study_number", "Sponsor's study number"),
        Field("study_registration", "Study registration number"),
        Field("study_country", "Study registered in", "country"),
    ),
    "reporter": _REPORTER,
    "other_reporters": _REPORTER,
    "patient": (
        _AGE,
        _SEX,
        Field("weight", "Weight", "quantity", reads_as="weight", example="61 kg"),
        Field("height", "Height", "quantity", reads_as="height", example="170 cm"),
        _INITIALS,
        Field("record_number", "Record number"),
        Field("birth_date", "Date of birth", "date"),
        Field("age_group", "Age group", "choice", AGE_GROUPS),
        _PERIOD,
        Field("gestation", "Gestation at onset", "quantity", reads_as="duration", example="12 weeks"),
        Field("history_text", "History", "paragraph"),
        Field("death_date", "Date of death", "date"),
        Field("cause_of_death", "Cause of death"),
        Field("cause_code", "Cause coded as", "code", reads_as="reaction"),
        Field("autopsy", "Autopsy done", "flag"),
    ),
    "parent": (_INITIALS, _AGE, _SEX, _PERIOD),
    "reactions": (
        Field("name", "Reaction"),
        Field("site", "Site"),
        Field("code", "Coded as", "code", reads_as="reaction"),
        Field("severity", "Severity"),
        Field("outcome", "Outcome", "choice", OUTCOMES),
        Field("start", "Onset", "date"),
        _END,
        _DURATION,
        Field("bleeding", "Bleeding", "flag"),
        Field("uncertain", "Only suspected", "flag"),
    ),
    "drugs": (
        Field("name", "Drug"),
        Field("role", "Role", "choice", scheme.ROLES),
        Field("code", "Coded as", "code", reads_as="drug"),
        Field("indication", "Indication"),
        Field("indication_code", "Indication coded as", "code", reads_as="reaction"),
        Field("action", "Action taken", "choice", scheme.CHOICES["action"]),
        Field("manufacturer", "Manufacturer"),
        Field("authorisation_number", "Authorisation number"),
        Field("authorisation_country", "Authorised in", "country"),
    ),
    "dosages": (
        Field("dose", "Dose", "quantity", reads_as="dose", example="500 mg"),
        Field("interval", "Every", "quantity", reads_as="duration", example="8 hours"),
        Field("route", "Route", "choice", ROUTES),
        Field("form", "Form"),
        _START,
        _END,
        _DURATION,
        Field("lot", "Lot"),
        Field("text", "Dosage text"),
    ),
    "tests": (
        Field("name", "Test"),
        Field("code", "Coded as", "code", reads_as="reaction"),
        Field("result", "Result"),
        Field("value", "Value", "quantity", reads_as="test_result", example="7.1 g/dL"),
        Field("date", "Date", "date"),
    ),
    "history": (Field("name", "Condition"), Field("code", "Coded as", "code", reads_as="reaction"), _START, _END),
    "assessments": (
        Field("result", "Result", "choice", scheme.CATEGORIES),
        Field("drug", "Drug"),
        Field("reaction", "Reaction"),
        Field("method", "Method"),
        Field("by", "Assessed by"),
        Field("rechallenge", "Rechallenge", "choice", RECHALLENGES),
        Field("expected", "Expected", "flag"),
        Field("label_version", "Label version"),
        Field("statement", "Statement", "paragraph"),
        Field("source", "Source", "choice", ASSESSORS),
    ),
}


def _regional(receiver: str, element: Element) -> Field:
    if element.kind == "several" or element.kind == "missing":
        return Field(element.name, element.label, example="one; another", receiver=receiver)
    choices = tuple(LISTS[element.list].codes) if element.kind == "choice" else ()
    return Field(element.name, element.label, element.kind, choices, receiver=receiver)


# The receivers' own fields. Those under "account" are settings.
REGIONAL_FIELDS = {
    section: tuple(
        _regional(name, each)
        for name, receiver in RECEIVERS.items()
        for each in receiver.elements
        if each.section == ("reporter" if section == "other_reporters" else section)
    )
    for section in (*FIELDS, "account")
}
REGIONAL_NAMES = frozenset(spec.name for specs in REGIONAL_FIELDS.values() for spec in specs)
FIELD_BY_NAME = {
    section: {spec.name: spec for spec in (*specs, *REGIONAL_FIELDS[section])} for section, specs in FIELDS.items()
}

# A reaction's lists of names, which come from its links and are not typed.
REACTION_LISTS = {
    "suspected_drugs": "Suspected drugs",
    "evidence": "Evidence",
    "alternative_causes": "Alternative causes",
    "signs": "Signs",
}
SECTION_TITLES = {
    "reactions": "Reactions",
    "drugs": "Drugs",
    "tests": "Tests",
    "history": "History",
    "assessments": "Causality",
    "patient": "Patient",
    "report": "Report",
    "reporter": "Reporter",
    "other_reporters": "Other reporters",
    "parent": "Parent",
    "dosages": "Dosage",
}


def display_name(name: str) -> str:
    """A type, label or choice as a person says it."""
    return _WORDING.get(name, name.replace("_", " "))


def format_value(value: Value, kind: Kind = "text") -> str:
    """A value as text that `parse_value` takes back."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Quantity):
        unit = TIME_UNITS[value.unit] + "s" * (value.amount != 1) if value.unit in TIME_UNITS else value.unit
        return f"{value.comparator or ''}{value.amount:.10g} {unit}"
    if isinstance(value, Code):
        return f"{value.term or ''} ({' '.join(filter(None, (value.system, value.version, value.code)))})".strip()
    return display_name(value or "") if kind == "choice" else value or ""


def age_in_years(age: Quantity | None) -> float | None:
    return round(age.amount * _YEARS[age.unit], 3) if age and age.unit in _YEARS else None


def parse_value(field: Field, typed: str, order: DateOrder | None = None) -> Value:
    """What a reviewer typed, as a value. Nothing typed is "unknown"."""
    typed = typed.strip()
    if not typed:
        return None
    match field.kind:
        case "date":
            return parse_date(typed, order)
        case "quantity":
            return _quantity(field, typed)
        case "country" if named := value_of("reporter.country", typed):
            return named
        case "country" if not re.fullmatch("[A-Za-z]{2}", typed):
            raise UserError("Give the country's two letters, such as FR, KR or US.")
        case "country":
            return typed.upper()
        case "flag" | "choice":
            allowed: tuple[Value, ...] = field.choices or (True, False)
            for choice in allowed:
                if typed in (choice, format_value(choice, "choice")):
                    return choice
            raise UserError(f"Choose one of: {', '.join(format_value(choice, 'choice') for choice in allowed)}.")
    return typed


def parse_day(typed: str, order: DateOrder | None, future: bool = False) -> date:
    if not (day := whole_day(parse_date(typed.strip(), order, future))):
        raise UserError("Give a whole date, such as 2024-03-15.")
    return day


def parse_date(typed: str, order: DateOrder | None, future: bool = False) -> str:
    readings = read_date(typed, order)
    if len(readings) > 1:
        raise UserError(f"This could be {' or '.join(readings)}. Type the one that you mean.")
    if not readings:
        raise UserError("This is not a date. Type it as 2024-03-15, 15 Mar 2024, 2024-03 or 2024.")
    if not future and is_before(date.today().isoformat(), readings[0]):
        raise UserError("This date is in the future.")
    return readings[0]


def _quantity(field: Field, typed: str) -> Quantity:
    if field.reads_as == "height" and (number := re.fullmatch(r"(\d{2,3})\s*(?:cm)?", typed)):
        return Quantity(float(number[1]), "cm")
    value = (field.name == "interval" and read_value("frequency", typed)) or read_value(field.reads_as, typed)
    if not isinstance(value, Quantity):
        raise UserError(f"Give a number with its unit, such as {field.example}.")
    if field.name == "dose" and value.basis in ("strength", "total"):
        raise UserError("Give what is taken each time. A strength or a daily total belongs in the dosage text.")
    return value
