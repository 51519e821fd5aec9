"""Values as they are typed, proposed and shown."""

from dataclasses import replace

import pytest

from app.case.fields import FIELD_BY_NAME, parse_value
from app.case.model import Case, Drug, Reporter
from app.review import site_defaults
from app.review.queue_entry import queue_row
from app.review.state import Review
from app.review.wording import spoken
from app.settings import Settings
from app.store.audit_rows import _quoting
from inference.analysis import Quantity
from inference.values import rules
from resources.translations.language import speaking

SITE = Settings(country="IE", report_type="study", reporter=Reporter(qualification="pharmacist", family_name="Roux"))


@pytest.mark.parametrize(("typed", "code"), [("Ireland", "IE"), ("allemagne", "DE"), ("UK", "GB"), ("pt", "PT")])
def test_a_country_is_typed_by_its_name_or_its_code(typed, code):
    assert parse_value(FIELD_BY_NAME["reporter"]["country"], typed) == code


@pytest.mark.parametrize(("state", "country"), [("OH", {"country": "US"}), ("FR", {})])
def test_vaers_stands_for_its_reporters_and_the_site_never_does(state, country):
    review = Review(0, (Case("VAERS", "1", "A sore arm.", notes={"State": state}),), SITE)
    expected = {"report": {"report_type": "spontaneous"}, "reporter": {"organisation": "VAERS", **country}}
    assert site_defaults.proposed(review) == expected


def test_a_language_of_one_country_proposes_that_country(analysed):
    review = analysed("환자는 아목시실린 복용 후 발진이 생겼다.")
    assert site_defaults.proposed(replace(review, settings=SITE))["reporter"]["country"] == "KR"


def test_the_inbox_names_an_interacting_drug_among_the_suspects():
    drugs = (Drug("warfarin", role="interacting"), Drug("senna", role="concomitant"))
    assert queue_row(Review(0, (Case("sheet", "1", "", drugs=drugs),), SITE))["drugs"] == "warfarin"


def test_a_unit_is_spoken_also_before_a_slash():
    assert spoken(FIELD_BY_NAME["dosages"]["dose"], Quantity(25, "[iU]/kg")) == "25 IU/kg"


@pytest.mark.parametrize("layer", ["", "s", "p"])
def test_the_audit_trail_quotes_the_words_of_any_layer(layer):
    assert _quoting("A nurse rang.", f"span/{layer}2-7") == "span “nurse”"


def test_the_assessors_that_rules_name_are_translated_and_a_reports_own_words_are_not():
    field = FIELD_BY_NAME["assessments"]["by"]
    with speaking("fr"):
        assert spoken(field, "physician") == "médecin" and spoken(field, "Dr_Roe {x}") == "Dr_Roe {x}"
    with speaking("ko"):
        assert not any(spoken(field, rule.value).isascii() for rule in rules.rules("assessor"))
