"""A drug that is split off takes the regimen that the text tells with it."""

import pytest

from app.review.verbs import form, rows, spans
from inference.analysis import Quantity


@pytest.fixture
def joined(suggested):
    """Two drugs in one row, with every part on the one that the markup names."""

    def make(marked):
        review = suggested(marked)
        first, second = (drug.mentions[0].id for drug in review.items["drugs"])
        return review.with_decisions({f"link/same_as/{second}/{first}": "accepted"})

    return make


def split(review):
    (drug,) = review.items["drugs"]
    return review.after(rows.split(review, drug, rows.separable(drug)[0]))


def parts(review):
    return [[span.words for span in drug.parts] for drug in review.items["drugs"]]


@pytest.mark.parametrize("home", ["a", "b"])
@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        (
            "{A} [500 mg|dose of:@], et {B} [1 mg|dose of:@] [le soir|frequency of:@].",
            [["500 mg"], ["1 mg", "le soir"]],
        ),
        ("She took {A}. She was on [1 mg|dose of:@] of {B}.", [[], ["1 mg"]]),
        ("[500 mg|dose of:@] of {A} was added to [1 mg|dose of:@] of {B}.", [["500 mg"], ["1 mg"]]),
        ("{A} [500 mg|dose of:@], {B} [1 mg|dose of:@].", [["500 mg"], ["1 mg"]]),
        ("She took {A}. She also took {B}. It was [stopped|action withdrawn of:@].", [[], ["stopped"]]),
        ("{A} and {B} were [stopped|action withdrawn of:@].", [["stopped"], ["stopped"]]),
    ],
)
def test_each_part_goes_with_its_own_mention_and_stays_a_suggestion(joined, marked, expected, home):
    names = {"A": "[clarithromycin|drug#a suspect]", "B": "[colchicine|drug#b suspect]"}
    review = split(joined(marked.format(**names).replace("@", home)))
    assert parts(review) == expected
    assert [(drug.dosages, drug.action) for drug in review.case.drugs] == [((), None), ((), None)]


def test_an_accepted_regimen_that_moves_is_asked_about_again_and_keeps_what_was_typed(joined):
    review = joined("[Xa|drug#a suspect] was added to [Yb|drug suspect] [1 mg|dose of:a].")
    review = review.after(spans.accept_items(review, review.open_items))
    review = split(review.after(form.set_fields(review, review.items["drugs"][0].dosages[0], {"lot": "L7"})))
    assert [each.name for each in review.open_items] == ["Yb"]
    review = review.after(spans.accept_items(review, review.open_items))
    assert [[(row.dose, row.lot) for row in drug.dosages] for drug in review.case.drugs] == [
        [],
        [(Quantity(1, "mg", "administration"), "L7")],
    ]
