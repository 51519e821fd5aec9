"""A follow-up letter: its PDF, its dates and its reminder."""

from contextlib import closing
from datetime import date, timedelta

import pypdfium2
import pytest

from app.assessment import OpenQuestion
from app.case.model import Drug, Patient, Reaction, Reporter
from app.errors import UserError
from app.operations.write_letter import save_letter
from app.review import letters
from app.review.verbs import criteria, form, status
from app.store import queue

FIELDS = {
    "reporter": Reporter("Ida", "Brandt", title="Dr", street="4 Mill Lane", city="Ulm", postcode="89073"),
    "other_reporters": (Reporter("지은", "박"),),
    "patient": Patient("QZ", "H-4471", sex="female"),
    "drugs": (Drug("ramipril", "suspect"),),
    "reactions": (Reaction("rash"),),
}
ASKED = (OpenQuestion("age"), "Any <b>photograph</b>?")


@pytest.mark.parametrize(
    ("lang", "to", "expected"),
    [
        ("en", 0, ["Dear Dr Brandt,", "4 Mill Lane", "How old was the patient"]),
        ("fr", 0, ["89073 Ulm", "Patiente : QZ", "Quel âge avait la patiente"]),
        ("ko", 1, ["박지은 귀하", "환자의 나이는"]),
    ],
)
def test_the_pdf_is_in_the_reporters_language(workspace, suggested, tmp_path, lang, to, expected):
    review, many = suggested("A report.", **FIELDS), [f"Question {number}?" for number in range(30)]
    letter = letters.new_letter([*ASKED, *many], lang, review.case.reporters[to], "ana")
    save_letter(workspace, review, letter, target := tmp_path / "a.pdf")
    document = pypdfium2.PdfDocument(target)
    text = " ".join(" ".join(page.get_textpage().get_text_bounded() for page in document).split())
    document.close()
    assert [each for each in (*expected, ASKED[1], *many, review.case_number, "ramipril") if each not in text] == []
    assert "H-4471" not in text and "[U+" not in text


def test_a_letter_keeps_its_addressee_when_the_reporters_change(workspace, suggested, tmp_path):
    review = suggested("A report.", **FIELDS | {"other_reporters": (Reporter("Uma", "Voss"), Reporter("Pia", "Lund"))})
    letter = letters.new_letter(ASKED, "en", review.case.reporters[1], "ana")
    review = workspace.apply(review, letters.record(review, letter))
    review = workspace.apply(review, form.remove_item(review, review.items["other_reporters"][0]))
    assert [each.family_name for each in review.case.reporters] == ["Brandt", "Lund"]
    save_letter(workspace, review, letters.letters_of(review)[1], target := tmp_path / "a.pdf")
    with closing(pypdfium2.PdfDocument(target)) as document:
        text = document[0].get_textpage().get_text_bounded()
    assert "Voss" in text and "Lund" not in text


@pytest.mark.both_databases
def test_a_signed_case_is_chased_until_it_is_answered(workspace, suggested):
    review = suggested("A report.", **FIELDS)
    review = workspace.apply(review, criteria.confirm(review))
    review = signed = workspace.apply(review, status.sign_off(review, workspace.reviewer))

    def chased(**days):
        nonlocal review
        ago = {name: date.today() - timedelta(count) for name, count in days.items()}
        review = workspace.apply(review, letters.set_dates(review, 1, ago))
        return queue.matching(workspace, queue.QueueFilter(reminded=True)) == [review.number]

    review = workspace.apply(
        review, letters.record(review, letters.new_letter(ASKED, "en", review.case.reporter, "ana"))
    )
    assert [chased(sent_on=13), chased(sent_on=14), chased(remind_on=-3), chased(sent_on=40)] == [0, 1, 0, 0]
    assert [chased(remind_on=1), chased(answered_on=0)] == [1, 0]
    for wrong in ({"answered_on": 41}, {"sent_on": -1}):
        with pytest.raises(UserError):
            chased(**wrong)
    assert (review.status, letters.letters_of(review)[1].questions) == (signed.status, ASKED)
    assert "Write follow-up letter 1" in [row.action for row in workspace.history(review.number)]


def test_what_a_suggestion_answers_is_not_asked(suggested):
    asked = {each.name for each in letters.open_questions(suggested("A [woman|sex] had a [rash|ade]."))}
    assert "age" in asked and not asked & {"sex", "reaction"}


@pytest.mark.parametrize(
    ("given", "family", "expected"),
    [
        ("서연", "박", "박서연"),
        ("민", "남궁", "남궁민"),
        ("Seoyeon", "Park", "Seoyeon Park"),
        ("존", "스미스", "존 스미스"),
        (None, "박", "박"),
        (None, None, ""),
    ],
)
def test_a_korean_name_starts_with_the_family_name(given, family, expected):
    assert Reporter(given, family).full_name == expected
