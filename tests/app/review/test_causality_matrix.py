import io
from datetime import UTC, datetime

from lxml import etree

from app import e2b
from app.case.model import Assessment, Case, Drug, Reaction
from app.operations.export_cases import outgoing_case
from app.review.causality_matrix import Matrix, left_to_assess
from app.review.state import Review
from app.review.verbs import causality, form, spans
from app.settings import Settings

FIELDS = {"drugs": (Drug("warfarin", "suspect"), Drug("iron", "concomitant"))}
FIELDS["reactions"] = (Reaction("rash"), Reaction("cough"))
REVIEW = Review(1, (Case("text", "1", "", **FIELDS),), Settings())


def assessed(review, **typed):
    return review.after(causality.assess(Matrix(review).cell(0, 0), "ana", **typed))


def in_e2b(review):
    """The source, method and result of each assessment."""
    out = io.BytesIO()
    e2b.write_r2([outgoing_case(review)], out, e2b.Batch("1", datetime.now(UTC), Settings(), draft=True))
    blocks = etree.fromstring(out.getvalue()).iter("drugreactionrelatedness")
    return [
        tuple(map(each.findtext, ("drugassessmentsource", "drugassessmentmethod", "drugresult"))) for each in blocks
    ]


def test_each_source_and_method_leaves_as_its_own_assessment():
    review = assessed(REVIEW, result="unlikely")
    review = review.after(causality.set_reported(Matrix(review).cell(0, 0), "certain"))
    review = review.after(causality.grade_french(Matrix(review).cell(0, 0), "ana", ["C1", "S2", None, "B3"]))
    review = review.after(causality.grade_french(Matrix(review).cell(0, 0), "ana", ["C2"], of_reporter=True))
    assert in_e2b(review) == [
        ("Sender", "WHO-UMC", "unlikely"),
        ("Primary source", None, "certain"),
        ("Sender", "French", "C1 S2 B3"),
        ("Primary source", "French", "C2"),
    ]


def test_the_reporters_sentence_leaves_as_an_assessment_of_the_only_pair(suggested):
    review = suggested("[Rash|ade] on [ramipril|drug suspect]. {probable|It is probably related.}")
    review = review.after(spans.accept_items(review, review.open_items))
    assert in_e2b(review) == [("Primary source", None, "probable")]
    assert left_to_assess(review) == 1


def test_expectedness_alone_is_no_causality_and_an_emptied_record_goes():
    review = assessed(REVIEW, expected=False)
    assert (in_e2b(review), Matrix(review).cell(0, 0).expected, left_to_assess(review)) == ([], False, 2)
    assert assessed(review, expected=None).case.assessments == ()


def test_taking_all_leaves_a_decision_alone():
    review = assessed(REVIEW, result="certain")
    review = review.after(causality.take_proposals(review, Matrix(review).open_cells(), "ana"))
    assert [each.result for each in review.case.assessments] == ["certain", "unassessable"]


def test_an_assessment_follows_its_reaction():
    review = assessed(REVIEW, result="certain")
    renamed = review.after(form.set_fields(review, review.items["reactions"][0], {"name": "urticaria"}))
    assert Matrix(renamed).cell(0, 0).result("WHO-UMC") == "certain"
    assert review.after(form.remove_item(review, review.items["reactions"][0])).case.assessments == ()


def test_what_came_in_is_not_ours_and_keeps_the_one_rechallenge():
    came = Assessment("related", "warfarin", "rash", by="MAH", rechallenge="not_done")
    review = Review(1, (Case("E2B", "1", "", assessments=(came,), **FIELDS),), Settings())
    cell = Matrix(review := assessed(review, rechallenge="recurred")).cell(0, 0)
    assert (cell.assessed, cell.reported[0][0].by) == (False, "MAH")
    assert [each.rechallenge for each in review.case.assessments] == ["recurred"]


def test_what_was_typed_in_the_last_format_is_the_companys():
    typed = {"drug": "warfarin", "reaction": "rash", "method": "WHO-UMC", "result": "possible", "by": "ana"}
    review = REVIEW.after(form.add_item(REVIEW, "assessments", typed))
    assert in_e2b(review) == [("ana", "WHO-UMC", "possible")]
    assert in_e2b(assessed(review, result="probable")) == [("Sender", "WHO-UMC", "probable")]
