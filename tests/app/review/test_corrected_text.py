"""A dosage text never leaves beside a corrected value that it contradicts."""

import re

import pytest
from msgspec.structs import replace

from app.case.model import Dosage, Drug
from app.case.states import CaseStatus
from app.review.decisions import Status
from app.review.verbs import form, spans
from inference.analysis import Quantity

MG_75, TWICE_DAILY, DAILY = Quantity(75, "mg"), Quantity(12, "h"), Quantity(1, "d")


def accepted(suggested, regimen):
    linked = re.sub(r"\|(\w+)\]", r"|\1 of:x]", regimen)
    review = suggested(f"[Xa|drug#x suspect] {linked}. A [rash|ade].")
    return review.after(spans.accept_items(review, review.open_items))


def corrected(review, **typed):
    return review.after(form.set_fields(review, review.items["drugs"][0].dosages[0], typed, accept_rest=False))


def text(review):
    (dosage,) = review.case.drugs[0].dosages
    assert review.items["drugs"][0].dosages[0].value("text") == dosage.text
    return dosage.text


@pytest.mark.parametrize(
    ("regimen", "typed", "expected"),
    [
        ("[750mg|dose] [1일 1회|frequency]", {"dose": MG_75}, "1일 1회"),
        ("[750mg|dose] [1일 1회|frequency]", {"interval": TWICE_DAILY}, "750mg"),
        ("[750mg|dose] [1일 1회|frequency]", {"dose": MG_75, "interval": TWICE_DAILY}, None),
        ("[750mg|dose] [1일 1회|frequency]", {"dose": None}, "1일 1회"),
        ("[750mg|dose] [1일 1회|frequency]", {"dose": Quantity(750, "mg"), "lot": "L1"}, "750mg 1일 1회"),
        ("[750 mg|dose] [daily|frequency]", {"dose": Quantity(745, "mg")}, "daily"),
        ("[750 mg|dose] [daily|frequency] [with meals|condition]", {"interval": TWICE_DAILY}, "750 mg; with meals"),
        ("[750 mg|dose] [orally|route] [daily|frequency]", {"route": "intravenous"}, "750 mg; daily"),
        ("[750 mg|dose] orally [daily|frequency]", {"route": "intravenous"}, "750 mg; daily"),
        ("[750 mg|dose] orally [daily|frequency]", {"route": "oral"}, "750 mg orally daily"),
        ("[40 mg/day|dose] [as needed|condition]", {"interval": TWICE_DAILY}, "as needed"),
        ("[20 mg|dose] (3/4 [cp|form] [le soir|frequency])", {"dose": MG_75}, "le soir"),
        ("[5 mg|dose], but not [daily|frequency]", {"dose": MG_75}, "but not daily"),
        ("[5 mg|dose] [twice weekly|frequency]", {"dose": MG_75}, "twice weekly"),
        ("[500mg|dose] [tablets|form], [two|dose] [daily|frequency]", {"interval": TWICE_DAILY}, "500mg tablets, two"),
        ("[5 mg|dose] [for 5 days|duration]", {"duration": Quantity(7, "d")}, "5 mg"),
        ("[750 mg|dose] [daily|frequency]", {"dose": MG_75, "text": "750 mg by mistake"}, "750 mg by mistake"),
    ],
)
def test_the_narratives_words_give_way(suggested, regimen, typed, expected):
    assert text(corrected(accepted(suggested, regimen), **typed)) == expected


@pytest.mark.parametrize(
    ("words", "typed", "expected"),
    [
        ("750mg 1일 1회 식후", {"dose": MG_75}, "1일 1회 식후"),
        ("750 mg once daily with meals", {"interval": TWICE_DAILY}, "750 mg; with meals"),
        ("750 mg 3 times weekly with meals", {"interval": TWICE_DAILY}, "750 mg; with meals"),
        ("750 mg twice weekly", {"interval": TWICE_DAILY}, "750 mg"),
        ("750 mg 3 times weekly", {"dose": MG_75}, "3 times weekly"),
        ("3 x 250 mg le soir", {"dose": MG_75}, "le soir"),
        ("750mg/1일1회", {"dose": MG_75}, None),
        ("750 mg t.i.d. per os", {"route": "intravenous"}, "750 mg t.i.d."),
        ("750 mg every 8 hours", {"duration": Quantity(7, "d")}, "750 mg every 8 hours"),
        ("with meals", {"dose": MG_75}, "with meals"),
    ],
)
def test_an_imported_text_gives_way(suggested, words, typed, expected):
    dosage = Dosage(Quantity(750, "mg"), DAILY, route="oral", text=words)
    review = suggested("A [rash|ade].", drugs=(Drug("Xa", "suspect", dosages=(dosage,)),))
    assert text(corrected(review, **typed)) == expected


def test_a_value_that_is_corrected_on_its_highlight_counts_too_and_undo_brings_the_words_back(workspace, suggested):
    review = suggested("[Xa|drug#x suspect] [750 mg|dose of:x] [daily|frequency of:x].")
    review = workspace.apply(review, spans.accept_items(review, review.open_items))
    dose = next(span for span in review.spans.by_id.values() if span.type == "dose")
    review = workspace.apply(review, spans.relabel(review, dose, "value", Quantity(75, "mg", "administration")))
    assert text(review) == "daily"
    assert text(workspace.undo(review)[0]) == "750 mg daily"


def test_a_case_that_was_signed_with_both_is_shown_and_sent_as_it_was_signed(suggested):
    review = corrected(accepted(suggested, "[750 mg|dose] [daily|frequency]"), dose=MG_75)
    (drug,) = review.case.drugs
    signed = replace(review.case, drugs=(replace(drug, dosages=(replace(drug.dosages[0], text="750 mg daily"),)),))
    assert text(review.with_decisions({"status": Status(CaseStatus.SIGNED_OFF, signed=signed)})) == "750 mg daily"
