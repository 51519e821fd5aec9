"""The fields that a reviewer sees and edits. One table drives the form, its checks and the workbook's columns."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Literal

import msgspec

from app.case.dates import is_before, named_day, whole_day
from app.case.model import Code
from app.errors import UserError
from app.receivers import LISTS, RECEIVERS, Element
from inference import scheme
from inference.analysis import DateOrder, Quantity
from inference.text.countries import country_code
from inference.values import ORDER_OF_LANGUAGE, ROUTES, read_date, read_value
from resources.translations import Labels, tr, tr_context, tr_later, tr_plural
from resources.translations.formats import listed, number
from resources.translations.language import ENGLISH, current_language, speaking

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
_TIMES: dict[str, Callable[[int, str], str]] = {
    "a": lambda n, amount: tr_plural("{amount} year", "{amount} years", n, amount=amount),
    "mo": lambda n, amount: tr_plural("{amount} month", "{amount} months", n, amount=amount),
    "wk": lambda n, amount: tr_plural("{amount} week", "{amount} weeks", n, amount=amount),
    "d": lambda n, amount: tr_plural("{amount} day", "{amount} days", n, amount=amount),
    "h": lambda n, amount: tr_plural("{amount} hour", "{amount} hours", n, amount=amount),
    "min": lambda n, amount: tr_plural("{amount} minute", "{amount} minutes", n, amount=amount),
    "s": lambda n, amount: tr_plural("{amount} second", "{amount} seconds", n, amount=amount),
}
# The units that an officer does not say as UCUM spells them.
UNIT_NAMES = Labels({"{DF}": tr_later("tablet or other unit"), "[iU]": tr_later("IU"), "ug": "µg", "umol": "µmol"})
# A result as it is shown where only UCUM spells its unit so.
_IN_UCUM = re.compile(r"(?P<comparator>[<>]=?)?(?P<amount>-?\d+(?:\.\d+)?) (?P<unit>Cel|\S*[*\[{]\S+)")
_YEARS = {"a": 1, "mo": 1 / 12, "wk": 7 / 365.25, "d": 1 / 365.25, "h": 1 / 8766}
# Any other code is said as it is spelt. `codes.toml` lists them all for the catalogues.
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
    english: str  # its label
    kind: Kind = "text"
    choices: tuple[str, ...] = ()
    # For a quantity, the entity type whose rules read it; for a code, the kind of dictionary.
    reads_as: str = ""
    example: Quantity | str = ""  # of what may be typed
    receiver: str = ""  # that alone has this field. Its value is in the block's `regional`

    @property
    def label(self) -> str:
        return tr(self.english) if self.receiver else tr_context("field", self.english)

    @property
    def inner_label(self) -> str:
        """As it stands inside a sentence. A receiver's labels keep their capitals, since many begin with a name."""
        return self.label if self.receiver else self.label[:1].lower() + self.label[1:]

    @property
    def hint(self) -> str:
        if isinstance(self.example, str):
            return self.example and tr(self.example)
        return format_age(self.example) if self.reads_as == "age" else format_value(self.example)


_START, _END = Field("start", "Start", "date"), Field("end", "End", "date")
_DURATION = Field("duration", "Duration", "quantity", reads_as="duration", example=Quantity(3, "d"))
_AGE = Field("age", "Age", "quantity", reads_as="age", example=Quantity(64, "a"))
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
        Field("weight", "Weight", "quantity", reads_as="weight", example=Quantity(61, "kg")),
        Field("height", "Height", "quantity", reads_as="height", example=Quantity(170, "cm")),
        _INITIALS,
        Field("record_number", "Record number"),
        Field("birth_date", "Date of birth", "date"),
        Field("age_group", "Age group", "choice", AGE_GROUPS),
        _PERIOD,
        Field("gestation", "Gestation at onset", "quantity", reads_as="duration", example=Quantity(12, "wk")),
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
        Field("dose", "Dose", "quantity", reads_as="dose", example=Quantity(500, "mg")),
        Field("interval", "Every", "quantity", reads_as="duration", example=Quantity(8, "h")),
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
        Field("value", "Value", "quantity", reads_as="test_result", example=Quantity(7.1, "g/dL")),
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
        return Field(element.name, element.label, example=tr_later("one; another"), receiver=receiver)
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
REACTION_LISTS = Labels(
    {
        "suspected_drugs": tr_later("Suspected drugs"),
        "evidence": tr_later("Evidence"),
        "alternative_causes": tr_later("Alternative causes"),
        "signs": tr_later("Signs"),
    }
)
SECTION_TITLES = Labels(
    {
        "reactions": tr_later("Reactions"),
        "drugs": tr_later("Drugs"),
        "tests": tr_later("Tests"),
        "history": tr_later("History"),
        "assessments": tr_later("Causality"),
        "patient": tr_later("Patient"),
        "report": tr_later("Report"),
        "reporter": tr_later("Reporter"),
        "other_reporters": tr_later("Other reporters"),
        "parent": tr_later("Parent"),
        "dosages": tr_later("Dosage"),
    }
)


def english_name(name: str) -> str:
    """A type, label or choice in words, for what is stored or exported."""
    return _WORDING.get(name, name.replace("_", " "))


def display_name(name: str) -> str:
    """A type, label or choice as a person says it."""
    return tr_context("code", english_name(name))


def display_title(name: str) -> str:
    """As a heading or a cell begins. Any other capital stays."""
    said = display_name(name)
    return said[:1].upper() + said[1:]


def format_value(value: Value, kind: Kind = "text") -> str:
    """A value as text that `parse_value` takes back."""
    if isinstance(value, bool):
        return display_name("yes" if value else "no")
    if isinstance(value, Quantity):
        amount = (value.comparator or "") + decimal(value.amount)
        return _TIMES[value.unit](_plural_count(value), amount) if value.unit in _TIMES else f"{amount} {value.unit}"
    if isinstance(value, Code):
        return f"{value.term or ''} ({' '.join(filter(None, (value.system, value.version, value.code)))})".strip()
    return display_name(value or "") if kind == "choice" else value or ""


def english_value(value: Value, kind: Kind = "text") -> str:
    """For what is stored or exported, which is the same whoever made it."""
    with speaking(ENGLISH):
        return format_value(value, kind)


def format_age(age: Quantity | None) -> str:
    """Korean counts the years of a life with another word than those of a treatment."""
    if age is None or age.unit != "a" or age.amount < 2:
        return format_value(age)
    return tr_context("age", "{amount} years", amount=(age.comparator or "") + decimal(age.amount))


def every(interval: Quantity) -> str:
    """In French the word agrees with the unit."""
    if interval.unit in ("a", "mo", "d"):
        return tr_context("days, months or years", "every {time}", time=format_value(interval))
    return tr_context("weeks, hours or minutes", "every {time}", time=format_value(interval))


def decimal(amount: float) -> str:
    """Its thousands are not set apart, since "1,500 mg" is another dose in French than in English."""
    return f"{amount:.10g}".replace(".", _decimal_mark())


def _decimal_mark() -> str:
    return number(0.5)[1]


def _plural_count(value: Quantity) -> int:
    """A fraction below two takes the form of zero: "1.5 days", but the singular in French."""
    return 1 if value.amount == 1 else 0 if abs(value.amount) < 2 else 2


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
        case "country" if code := country_code(typed):
            return code
        case "country":
            raise UserError(tr("Give the country's name, or its letters, such as FR, KOR or US."))
        case "flag" | "choice":
            allowed: tuple[Value, ...] = field.choices or (True, False)
            for choice in allowed:
                if typed in (choice, format_value(choice, "choice"), english_value(choice, "choice")):
                    return choice
            choices = ", ".join(format_value(choice, "choice") for choice in allowed)
            raise UserError(tr("Choose one of: {choices}.", choices=choices))
    return typed


def parse_day(typed: str, order: DateOrder | None, future: bool = False) -> date:
    if not (day := whole_day(parse_date(typed.strip(), order, future))):
        raise UserError(tr("Give a whole date, such as 2024-03-15."))
    return day


def parse_date(typed: str, order: DateOrder | None, future: bool = False) -> str:
    readings = read_date(typed, order or ORDER_OF_LANGUAGE.get(current_language()))
    if len(readings) > 1:
        named = listed(map(named_day, readings), "or")
        raise UserError(tr("This could be {readings}. Type the one that you mean.", readings=named))
    if not readings:
        raise UserError(tr("This is not a date. Type it as 2024-03-15, 15 Mar 2024, 2024-03 or 2024."))
    if not future and is_before(date.today().isoformat(), readings[0]):
        raise UserError(tr("This date is in the future."))
    return readings[0]


def _quantity(field: Field, typed: str) -> Quantity:
    typed = _as_the_rules_read(field, typed)
    if field.reads_as == "height" and (height := re.fullmatch(r"(\d{2,3}(?:\.\d+)?)\s*(?:cm)?", typed)):
        return Quantity(float(height[1]), "cm")
    value = (field.name == "interval" and read_value("frequency", typed)) or read_value(field.reads_as, typed)
    if field.reads_as == "test_result" and not value and (spelt := _IN_UCUM.fullmatch(typed)):
        value = msgspec.convert(spelt.groupdict(), Quantity, strict=False)
    if not isinstance(value, Quantity):
        raise UserError(tr("Give a number with its unit, such as {example}.", example=field.hint))
    if field.name == "dose" and value.basis in ("strength", "total"):
        raise UserError(tr("Give what is taken each time. A strength or a daily total belongs in the dosage text."))
    return value


def _as_the_rules_read(field: Field, shown: str) -> str:
    """The rules assume no language. "1,125" is a decimal where Caselight writes it so, but "1,500" stays in doubt."""
    typed = re.sub(r"(?<=\d),(?!\d\d0(?!\d))(?=\d)", ".", shown) if _decimal_mark() == "," else shown
    amount = re.search(r"\d+(?:\.\d+)?", typed)
    for time in (Quantity(float(amount[0]), unit) for unit in _TIMES) if amount else ():
        if shown == (every if field.name == "interval" else format_age)(time):
            return english_value(time)
    for unit, plain in (("{DF}", "tablet"), ("[iU]", "IU")):
        typed = typed.replace(UNIT_NAMES[unit], plain).replace(unit, plain)
    return typed
