"""Which narrative leaves, from import to sign-off and beyond."""

import pytest
from lxml import etree
from msgspec.structs import replace

from app.case.model import Arrival, Case, Drug, Patient, Reaction
from app.case.states import CaseStatus
from app.export.cioms_boxes import box_contents
from app.operations.export_cases import ExportRequest, export, outgoing_case
from app.review import checks
from app.review.case_narrative import narrative_of
from app.review.decisions import Status
from app.review.state import Review
from app.review.verbs import criteria, form, narrative, status
from app.settings import Settings

LETTER = "Dear Sir, my patient (record 448812) had a rash. Ring 555 0101."
FIELDS = {"patient": Patient(sex="male"), "reactions": (Reaction("rash"),), "drugs": (Drug("ramipril", "suspect"),)}


def confirmed(*versions):
    review = Review(1, versions or (Case("text", "1", LETTER, **FIELDS),), Settings())
    return review.after(criteria.confirm(review))


def recovered(review):
    return review.after(form.set_fields(review, review.items["reactions"][0], {"outcome": "recovered"}))


def sent(review):
    case = outgoing_case(review).case
    return case.own_narrative or case.narrative


def test_the_draft_follows_the_fields_and_the_letter_stays_at_home():
    review = recovered(confirmed())
    assert "The patient recovered from rash." in sent(review)
    box = box_contents(outgoing_case(review), Settings()).texts["7+13"]
    assert sent(review) in box and "448812" not in box


@pytest.mark.parametrize("kind", ["e2b-r3", "e2b-r2"])
def test_e2b_carries_it(workspace, suggested, tmp_path, kind):
    review = suggested(LETTER, **FIELDS)
    review = workspace.apply(review, narrative.edit(review, "A rash <&> followed."))
    export(workspace, ExportRequest(kind, target := tmp_path / "out.xml", draft=True))
    text = "".join(etree.parse(target, etree.XMLParser(load_dtd=False)).getroot().itertext())
    assert "A rash <&> followed." in text and "448812" not in text


def test_a_draft_export_of_a_case_that_nobody_has_begun_keeps_its_report():
    assert sent(Review(1, (Case("text", "1", LETTER),), Settings())) == LETTER


def test_sign_off_freezes_it_and_an_earlier_sign_off_keeps_its_text(monkeypatch):
    review = confirmed()
    signed, text = review.after(status.sign_off(review, "ana")), sent(review)
    earlier = review.with_decisions({"status": Status(CaseStatus.SIGNED_OFF, "ana", None, review.case)})
    monkeypatch.setattr("app.review.case_narrative.draft", None)
    assert (sent(signed), sent(earlier)) == (text, LETTER)


def test_an_edited_one_stays_and_says_what_changed_until_it_is_confirmed():
    review = confirmed()
    review = recovered(review.after(narrative.edit(review, "Mine.")))
    review = review.after(narrative.edit(review, "Mine, still."))
    assert (sent(review), dict(narrative_of(review).changed)) == (
        "Mine, still.",
        {"outcome": "The patient recovered from rash."},
    )
    assert [each.section for each in checks.cautions(review)].count("narrative") == 1
    review = review.after(narrative.confirm(review))
    assert (sent(review), narrative_of(review).changed) == ("Mine, still.", {})
    assert "a présenté" in sent(review.after(narrative.redraft("fr")))
    assert narrative_of(review.after(narrative.edit(review, " \n"))).origin == "drafted"


def test_a_senders_narrative_stays_and_a_later_letter_is_told_from_the_fields():
    first = Case("E2B", "1", "The sender's account.", **FIELDS)
    assert sent(recovered(confirmed(first))) == first.narrative
    text = sent(recovered(confirmed(first, replace(first, narrative=LETTER, arrival=Arrival("letter")))))
    assert text.startswith("The sender's account.\n\nThe case after follow-up:")
    assert "recovered from rash" in text and "448812" not in text
