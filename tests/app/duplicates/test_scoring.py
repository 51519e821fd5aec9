import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from app.case.model import Case, Code, Dosage, Drug, Patient, Reaction, Report
from app.duplicates import compare, keys, proposals
from app.duplicates.tokens import dates, words
from inference.analysis import Quantity

ENGLISH = (
    "A 74-year-old woman started rivaroxaban 20 mg on 3 January 2024 for a thrombosis of the calf. On 18 February 2024 "
    "she collapsed in her garden and was admitted with rectal bleeding. Colonoscopy showed diverticulosis."
)
FRENCH = (
    "Patiente de 81 ans sous fluindione depuis le 12 mars 2023 pour une arythmie. Le 4 août 2023, après une chute dans "
    "l'escalier, elle est hospitalisée pour un hématome du psoas. L'INR était à 6,2. "
    "Évolution favorable sous vitamine K."
)
KOREAN = (
    "통풍으로 알로푸리놀 300mg을 복용하던 67세 남자 환자로 2023년 5월 14일 전신 발진과 구강 궤양이 생겨 "
    "응급실에 내원함. 스티븐스존슨 증후군으로 진단되어 입원하였고 약물 중단 후 호전됨."
)
TEMPLATE = (
    "Information has been received from a nurse concerning a {} year old patient who on {} was vaccinated with a dose "
    "of hepatitis B vaccine. On {} the patient developed a rash. No further information is available."
)


def letter(narrative, **fields):
    return Case("text", "1", narrative, **fields)


def form(narrative="", age=74, onset="2024-02-18", reaction="rectal haemorrhage", **patient):
    drug = Drug("rivaroxaban", "suspect", dosages=(Dosage(start="2024-01-03", lot="BX-4471"),))
    person = Patient(age=Quantity(age, "a"), **{"sex": "female"} | patient)
    return letter(narrative, patient=person, reactions=(Reaction(reaction, start=onset),), drugs=(drug,))


def found(one, other):
    return bool(set(keys(one)) & set(keys(other))) and compare(one, other).likely


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (ENGLISH, ENGLISH.upper().replace("GARDEN", "GARDN")),
        (ENGLISH, ENGLISH + " Follow-up after 12 days: she has recovered and is back at home."),
        (ENGLISH, ENGLISH[90:]),
        (
            ENGLISH,
            "From the pharmacy: colonoscopy showed diverticulosis in a woman, 74, admitted 18/02/24 with rectal "
            "bleeding, who collapsed in her garden. Rivaroxaban 20 mg since 03/01/24 for calf thrombosis.",
        ),
        (FRENCH, unicodedata.normalize("NFD", FRENCH)),
        (
            FRENCH,
            "Hematome du psoas apres chute dans l'escalier le 04/08/2023, INR a 6.2, patiente de 81 ans hospitalisee. "
            "Sous fluindione depuis le 12/03/2023 pour arythmie.",
        ),
        (KOREAN, KOREAN.replace(" ", "")),
        (
            KOREAN,
            "67세 남자, 통풍으로 알로푸리놀 300mg 복용. 2023.05.14 전신발진, 구강궤양. 스티븐스존슨증후군으로 진단.",
        ),
    ],
)
def test_a_narrative_is_found_retyped_followed_up_shortened_or_retold(one, other):
    assert found(letter(one), letter(other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (TEMPLATE.format(34, "3/4/21", "3/6/21"), TEMPLATE.format(58, "11/17/20", "11/19/20")),
        ("Fever and rash.", "Fever and rash."),
        (
            FRENCH,
            "Patiente de 45 ans sous amoxicilline depuis le 2 mai 2022. Elle est hospitalisée pour une urticaire.",
        ),
        (KOREAN, "고혈압으로 암로디핀 5mg을 복용하던 52세 여자 환자로 발목 부종이 생겨 내원함. 약물 중단 후 호전됨."),
    ],
)
def test_common_wording_makes_no_duplicate(one, other):
    assert not compare(letter(one), letter(other)).likely


def test_fields_find_a_case_that_is_told_in_another_language():
    assert found(form(ENGLISH), form("Rectorragie chez une patiente anticoagulée."))


def test_a_coded_term_matches_another_wording():
    coded = replace(form(), reactions=(Reaction("rectorragie", code=Code("own", term="Rectal haemorrhage")),))
    assert "Reactions in both: rectorragie." in compare(coded, form()).reasons


def test_one_vaccination_session_does_not_make_its_patients_one():
    assert not compare(form("Sore arm.", reaction="pain"), form("Felt faint.", reaction="syncope")).likely
    assert not compare(form(), form(age=31)).likely


def test_the_same_patient_may_have_another_event():
    first = form(ENGLISH, initials="M.D.")
    later = letter("Itching.", patient=first.patient, reactions=(Reaction("pruritus", start="2024-11-02"),))
    assert not compare(first, later).likely


def test_reasons_run_from_the_strongest_for_to_the_strongest_against():
    match = compare(form(birth_date="1949-06-02", onset="2024-02-03"), form(birth_date="1949-06-02", sex="male"))
    assert match.reasons[0] == "Same date of birth: 2 Jun 1949."
    assert match.reasons[-2:] == ("Different onset: 3 Feb 2024 and 18 Feb 2024.", "Different sex: female and male.")


@pytest.mark.parametrize(
    ("onset", "reason"),
    [
        ("2024-02-05", "Close onset: 3 Feb 2024 and 5 Feb 2024."),
        ("2024-02", "Close onset: 3 Feb 2024 and Feb 2024."),
        ("2024-03-02", "Same onset if day and month were swapped: 3 Feb 2024 and 2 Mar 2024."),
    ],
)
def test_a_date_may_be_vague_or_slightly_wrong(onset, reason):
    assert reason in compare(form(onset="2024-02-03"), form(onset=onset)).reasons


@pytest.mark.parametrize("word", ["Unknown", "PRIVACY", "MSK", "N/A", "XX", "non renseigné", "미상", "-"])
def test_unknown_and_privacy_match_nothing(word):
    one = letter(
        word,
        report=Report(worldwide_id=word, other_id=word),
        patient=Patient(initials=word, record_number=word),
        reactions=(Reaction(word),),
        drugs=(Drug(word, "suspect", dosages=(Dosage(lot=word),)),),
    )
    assert (keys(one), compare(one, one).reasons) == ([], ())


def test_a_report_id_is_enough_but_a_row_number_or_a_programme_is_not():
    own = Case("sheet", "FR-ACME-2024-0117", ENGLISH)
    assert found(own, letter(KOREAN, report=Report(other_id="fr acme 2024 0117")))
    assert not compare(own, replace(own, narrative=KOREAN)).likely
    assert not compare(*(letter(text, report=Report(other_id="vsafe")) for text in (ENGLISH, KOREAN))).likely


def test_two_numbers_of_one_sender_count_against_but_two_senders_do_not():
    first, second, foreign = (
        letter("", report=Report(other_id=each)) for each in ("ACME-117", "ACME-118", "FR24-9931")
    )
    assert compare(first, second).reasons == ("One sender seems to have numbered them as two reports.",)
    assert compare(first, foreign).reasons == ()


def test_a_mother_and_her_linked_child_are_two_cases():
    mother = letter(ENGLISH, report=Report(worldwide_id="FR-ACME-117"))
    assert not compare(mother, letter(ENGLISH, report=Report(linked_report="FR-ACME-117"))).likely


def test_of_a_series_only_the_identified_patient_is_proposed():
    one = letter(ENGLISH, patient=Patient(record_number="77120"))
    lookalikes = [(at, compare(one, letter(ENGLISH))) for at in range(4)]
    others = [("unlike", compare(one, letter(KOREAN))), ("same", compare(one, one))]
    assert [name for name, _ in proposals(lookalikes[:3] + others)] == ["same", 0, 1, 2]
    assert [name for name, _ in proposals(lookalikes + others)] == ["same"]


@pytest.mark.parametrize(
    "text", ["3/14/24", "14MAR2024", "March 14th, 2024", "le 14 mars 2024", "2024-03-14", "2024년 3월 14일에"]
)
def test_a_date_is_the_same_in_any_format(text):
    assert dates(words(text)) == {(3, 14, 24)}


def test_a_long_narrative_has_few_keys_and_is_still_found():
    long = letter(ENGLISH + "".join(f" Day {day}: stable." for day in range(6000)))
    assert len(keys(long)) == 12
    assert found(long, replace(long, narrative=long.narrative + " She died."))


DATES = st.sampled_from((None, "2024", "2024-03", "2024-03-04", "2024-04-03", "0001-01-01", "2024-02-30", "soon"))
TEXTS = st.text(st.characters(), max_size=30) | st.lists(st.sampled_from((ENGLISH + KOREAN).split())).map(" ".join)
AGES = st.none() | st.builds(Quantity, st.floats(0, 120), st.sampled_from(("a", "mo", "kg")))
CASES = st.builds(
    letter,
    TEXTS,
    patient=st.builds(Patient, age=AGES, initials=TEXTS, birth_date=DATES),
    reactions=st.lists(st.builds(Reaction, TEXTS, start=DATES), max_size=2).map(tuple),
)


@settings(derandomize=True, deadline=None)
@given(CASES, CASES)
def test_any_two_cases_score_the_same_in_either_order(one, other):
    assert 0 <= compare(one, other).score == compare(other, one).score <= 1
    assert all(0 <= key < 2**32 for key in keys(one))
