"""What is shown for a value is taken when it is typed back, in each language."""

import random
import tomllib
from datetime import date, timedelta
from pathlib import Path

import pytest

from app.case import fields
from app.case.fields import FIELD_BY_NAME, REGIONAL_FIELDS, english_name, format_value, parse_value
from app.case.model import CRITERIA
from app.case.states import CaseStatus
from app.errors import UserError
from app.review import site_defaults
from app.review.wording import editable, period, spoken
from app.settings import SENDER_TYPES
from app.store.roles import Role
from inference import scheme
from inference.analysis import Quantity
from resources.translations.formats import country_name
from resources.translations.language import LANGUAGES, speaking

SPECS = [*(spec for specs in FIELD_BY_NAME.values() for spec in specs.values()), *REGIONAL_FIELDS["account"]]
DOSE = FIELD_BY_NAME["dosages"]["dose"]
TIMES = ("a", "mo", "wk", "d", "h")
# The units of each kind of amount, and the greatest that is tried.
AMOUNTS = {
    "dose": (("mg", "g", "ug", "mL", "[iU]", "{DF}", "mg/kg", "mg/m2", "ug/kg", "[iU]/kg", "mmol"), 3000),
    "duration": ((*TIMES, "min"), 60),
    "age": (TIMES, 110),
    "weight": (("kg",), 200),
    "test_result": (("g/dL", "mmol/L", "umol/L", "[iU]/L", "U/L", "%", "ng/mL", "10*9/L", "mm[Hg]", "Cel"), 3000),
}


@pytest.fixture(params=LANGUAGES)
def language(request):
    with speaking(request.param):
        yield request.param


def values_of(spec, draw):
    if spec.kind in ("choice", "flag"):
        return spec.choices or (True, False)
    if spec.kind == "country":
        return "FR", "KR", "US", "DE", "CI"
    if spec.kind == "date":
        days = [(date(2024, month, 1) - timedelta(365 * draw.randrange(60) - 9)).isoformat() for month in range(1, 13)]
        return [day[:length] for day in days for length in (4, 7, 10)]
    if spec.reads_as == "height":
        return Quantity(172, "cm"), Quantity(49.5, "cm")
    units, most = AMOUNTS[spec.reads_as]
    amounts = [1, 1.5, 2, 6, 8, 12, 24, *(round(draw.uniform(1, most), digits) for digits in (0, 1, 2, 3, 3))]
    return [Quantity(amount, unit) for unit in units for amount in amounts]


def measured(value):
    """Once daily is a day apart, or 24 hours."""
    if not isinstance(value, Quantity):
        return value
    return (value.amount * 24, "h") if value.unit == "d" else (value.amount, value.unit)


@pytest.mark.parametrize("kind", ["choice", "flag", "country", "date", "quantity"])
def test_a_shown_value_is_taken_back(language, kind):
    draw, wrong = random.Random(21), []
    specs = {(spec.reads_as, spec.choices, spec.name == "interval"): spec for spec in SPECS if spec.kind == kind}
    for spec in specs.values():
        for value in values_of(spec, draw):
            for shown in {spoken(spec, value), editable(spec, value), format_value(value, kind)}:
                try:
                    back = parse_value(spec, shown)
                except UserError:
                    back = None
                if measured(back) != measured(value):
                    wrong.append((spec.name, shown, back))
    assert wrong == []


def test_each_example_can_be_typed(language):
    assert all(parse_value(spec, spec.hint) for spec in SPECS if spec.example)


@pytest.mark.parametrize("language", ["fr"], indirect=True)
def test_a_date_typed_in_french_has_its_day_first_unless_the_site_says_otherwise(language):
    assert fields.parse_date("04/12/2024", None) == fields.parse_date("04/12/24", None) == "2024-12-04"
    assert fields.parse_date("04/12/2024", "mdy") == "2024-04-12"
    assert fields.parse_date("2024-04-12", None) == "2024-04-12"
    assert fields.parse_date("mars 2024", None) == "2024-03"


def test_both_readings_of_a_typed_date_are_named_by_their_months():
    with pytest.raises(UserError, match="4 Dec 2024 or 12 Apr 2024"):
        fields.parse_date("04/12/2024", None)


def test_the_usual_country_is_offered_by_its_name(language):
    assert country_name("DE") in site_defaults.describe({"reporter": {"country": "DE"}})


def test_a_decimal_comma_is_never_dropped(language):
    assert parse_value(DOSE, "2,5 mg").amount == 2.5
    with pytest.raises(UserError):
        parse_value(DOSE, "1,500 mg")


@pytest.mark.parametrize(
    ("language", "dose", "age", "days"),
    [
        ("en", "1.125 mg", "64 years", "3 Feb – 9 Mar 2024"),
        ("fr", "1,125 mg", "64 ans", "3 févr. – 9 mars 2024"),
        ("ko", "1.125 mg", "64세", "2024년 2월 3일 – 3월 9일"),
    ],
    indirect=["language"],
)
def test_values_are_shown_as_the_language_writes_them(language, dose, age, days):
    assert spoken(DOSE, Quantity(1.125, "mg")) == dose
    assert spoken(FIELD_BY_NAME["patient"]["age"], Quantity(64, "a")) == age
    assert period("2024-02-03", "2024-03-09") == days


def test_the_catalogues_are_given_every_code():
    listed = tomllib.loads(Path(fields.__file__).with_name("codes.toml").read_text("utf-8"))["names"]
    codes = {choice for spec in SPECS for choice in spec.choices}
    codes |= {value for key, _, values in scheme.LABELS for value in (key, *values) if isinstance(value, str)}
    codes |= {*scheme.TYPES, *scheme.LINKS, *scheme.OUTCOMES, *CRITERIA, *fields.SITUATIONS, *FIELD_BY_NAME}
    assert set(map(english_name, {*codes, *CaseStatus, *Role, *SENDER_TYPES})) <= set(listed)
