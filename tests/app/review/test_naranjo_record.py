import pytest

from app.case.model import Case, Drug, Reaction
from app.review import naranjo_record
from app.review.causality_matrix import Matrix
from app.review.state import Review
from app.review.verbs import causality, form
from app.settings import Settings

CASE = Case("text", "1", "", drugs=(Drug("warfarin", "suspect"),), reactions=(Reaction("melena"),))
# As release 0.1.0 wrote it.
OLD = """Score 9. Are there earlier conclusive reports of this reaction? Yes. Did the reaction appear after the drug was
given? Yes. Did it improve when the drug was stopped or an antagonist was given? Yes. Did it return when the drug was
given again? Yes. Could other causes have brought it about on their own? No. Did it return on a placebo? No. Was the
drug found at a toxic level? No. Was it worse at a higher dose, or milder at a lower one? No. Had the patient reacted
like this to the same or a similar drug? No. Was it confirmed by objective evidence? No."""


def answers(review):
    (item,) = review.accepted_items["assessments"]
    return naranjo_record.answers(review, item)


@pytest.fixture
def old():
    review, pair = Review(1, (CASE,), Settings()), {"drug": "warfarin", "reaction": "melena", "method": "Naranjo"}
    return review.after(form.add_item(review, "assessments", pair | {"statement": OLD.replace("\n", " ")}))


def test_the_statement_of_the_last_release_is_read(old):
    assert list(answers(old).values()) == [True] * 4 + [False] * 6


@pytest.mark.parametrize("given", [{"after_drug": True, "placebo": False}, {}])
def test_answers_outlast_a_rewritten_statement(old, given):
    review = old.after(causality.score_naranjo(Matrix(old).cell(0, 0), "ana", given | {"rechallenge": None}))
    assert review.case.assessments[0].statement.startswith(f"Score {3 if given else 0}.")
    typed = {"statement": "Was it confirmed by objective evidence? Yes."}
    assert answers(review.after(form.set_fields(review, review.items["assessments"][0], typed))) == given
