"""What is left before a case can be sent."""

import dataclasses
import random

import pytest
from msgspec.structs import replace

from app import e2b
from app.case.dates import named_day
from app.case.fields import FIELD_BY_NAME, parse_value
from app.case.model import Code, Reporter
from app.operations.export_cases import outgoing_case
from app.operations.readiness import asked_at_sign_off, to_settle, what_is_left
from app.review.verbs import criteria, form, spans, whole_case
from app.review.wording import spoken
from inference.analysis import Quantity

REPORT = "A [woman|sex] had a [rash|ade] and [fever|ade] on [cefaclor|drug suspect]."
CODE = Code("MedDRA", "10000001", "A term", "27.0")


def setting(section, name, value, index=0):
    return lambda review: form.set_fields(review, review.items[section][index], {name: value})


STEPS = (
    lambda review: spans.accept_items(review, review.open_items or review.items["drugs"]),
    criteria.confirm,
    setting("report", "report_type", "spontaneous"),
    setting("report", "day_zero", "2024-05-02"),
    setting("reporter", "country", "FR"),
    setting("reporter", "qualification", "physician"),
    setting("reactions", "code", CODE),
    setting("reactions", "code", CODE, 1),
)


def test_the_list_looks_past_the_suggestions_and_each_line_names_its_field(suggested):
    left = what_is_left(suggested(REPORT, "2024-05-02", reporter=Reporter(qualification="physician")))
    assert [(each.message, each.section, each.field) for each in left] == [
        ("Decide 4 suggestions.", "suggestions", None),
        ("Confirm the seriousness.", "seriousness", None),
        ("Give the report type.", "report", "report_type"),
        ("Give the reporter's country.", "reporter", "country"),
        ("Code 2 reactions in MedDRA.", "reactions", "code"),
    ]


def test_whatever_the_order_of_work_the_list_is_empty_only_when_the_export_takes_the_case(suggested):
    fresh = suggested(REPORT)
    for seed in range(8):
        review = fresh
        for step in random.Random(seed).sample(STEPS, len(STEPS)):
            review = review.after(step(review))
            refused = any(gap.blocking for gap in e2b.check(outgoing_case(review), review.settings))
            for as_it_stands in (False, True):
                assert to_settle(what_is_left(review, as_it_stands=as_it_stands)) or not refused
        assert (what_is_left(review), refused) == ([], False)


def test_a_site_without_e2b_or_without_meddra_is_asked_nothing_about_them(workspace, suggested):
    review = suggested(REPORT, reporter=Reporter(qualification="physician"))
    for step in STEPS[:2]:
        review = workspace.apply(review, step(review))
    left = what_is_left(review)
    assert asked_at_sign_off(left, has_meddra=True) == left != []
    assert asked_at_sign_off(left, has_meddra=False) == []
    workspace.change_settings(replace(review.settings, sender_id=None, receiver_id=None))
    left = what_is_left(workspace.review(review.number))
    assert to_settle(left) == asked_at_sign_off(left, has_meddra=True) == []
    assert "Give the report type." in [each.message for each in left]


@pytest.mark.parametrize(
    ("interval", "words"),
    [
        ((1, "d"), "once daily"),
        ((8, "h"), "three times daily"),
        ((2, "d"), "every other day"),
        ((3, "wk"), "every 3 weeks"),
    ],
)
def test_a_frequency_is_said_as_an_officer_says_it_and_can_be_typed_so(interval, words):
    spec = FIELD_BY_NAME["dosages"]["interval"]
    assert spoken(spec, Quantity(*interval)) == words and parse_value(spec, words) == Quantity(*interval)


def test_a_date_keeps_its_precision():
    assert [named_day(each) for each in ("2024-03-04", "2024-03", "2024")] == ["4 Mar 2024", "Mar 2024", "2024"]


def test_accepting_all_gives_an_american_report_no_other_sites_country(suggested):
    review = suggested(REPORT)
    american = dataclasses.replace(review, versions=(replace(review.versions[0], source="VAERS"),))
    assert [each.after(whole_case.accept_all(each)).case.reporter.country for each in (review, american)] == [
        "FR",
        "US",
    ]
