"""The rules for a report's particulars and headings."""

import random
import unicodedata

import pytest

from inference.analysis import Entity, Extraction
from inference.encoder.tokens import tokenise
from inference.extraction.borders import adjust_borders
from inference.extraction.tags import Span
from inference.particulars.headings import headings
from inference.particulars.spans import read, with_particulars
from inference.particulars.subjects import subjects
from inference.scheme import TYPES

LETTER = (
    "Pharmacie des Tilleuls\nTél : 01 99 00 11 22 Fax : 01 99 00 11 23\n\nMadame,\n"
    "Mme Irène FAVRE, née le 21/06/1950 (IPP 7700123), a saigné.\nCordialement,\nAndré Noël, pharmacien"
)


def given(text):
    return {each.fills.partition(".")[2]: each.value or each.words(text) for each in read(text)[0]}


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_letter_gives_its_patient_and_its_writer_however_it_was_saved(form, line_end):
    assert given(unicodedata.normalize(form, LETTER.replace("\n", line_end))) == {
        "organisation": "Pharmacie des Tilleuls",
        "telephone": "01 99 00 11 22",
        "initials": "IF",
        "birth_date": "21/06/1950",
        "record_number": "7700123",
        "given_name": "André",
        "family_name": "Noël",
        "qualification": "pharmacist",
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "This is a spontaneous report from a contactable nurse (patient).",
            {"report_type": "spontaneous", "qualification": "other_health_professional"},
        ),
        ("Reporter: ☐ Physician ☒ Pharmacist", {"qualification": "pharmacist"}),
        ("보고자: 의사 ☐ 약사 ☒ 간호사 ☐", {"qualification": "pharmacist"}),
        (
            "환자명: 김철수\n보고자: 약사 박지민",
            {"initials": "ㄱㅊㅅ", "qualification": "pharmacist", "family_name": "박", "given_name": "지민"},
        ),
        (
            'From: "Lund, Eva" <el@example.org>\nA rash.',
            {"family_name": "Lund", "given_name": "Eva", "email": "el@example.org"},
        ),
        (
            "Literature case: Roe A, Poe B. Gout after a diuretic. J Invent. 2020;4:1-3.",
            {"literature": "Roe A, Poe B. Gout after a diuretic. J Invent. 2020;4:1-3"},
        ),
        # A doctor's title does not tell a physician from a pharmacist.
        ("A rash.\nRegards,\nDr Eva Lund", {"given_name": "Eva", "family_name": "Lund"}),
        ("Une éruption.\nDr X, médecin généraliste", {"qualification": "physician"}),
        ("Une éruption. Dr Roy, médecin généraliste.", {"family_name": "Roy", "qualification": "physician"}),
        ("Une éruption. Déclaré par le Dr Roy, pharmacien.", {"family_name": "Roy", "qualification": "pharmacist"}),
        ("Le Dr X, médecin généraliste à Lyon, nous signale une éruption.", {"qualification": "physician"}),
        ("Appel du Dr X, médecin généraliste : une éruption.", {"qualification": "physician"}),
        ("Dr Lund, general practitioner, reports a rash.", {"family_name": "Lund", "qualification": "physician"}),
        ("A rash. Reported by Dr X (GP).", {"qualification": "physician"}),
        # The writer only passes the report on.
        (
            "Case received from a physician. A rash.\nRegards,\nEva Lund\neva@example.org",
            {"qualification": "physician"},
        ),
    ],
)
def test_particulars(text, expected):
    assert given(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "She received mRNA-1273 and had a spontaneous abortion.",
        "Seen by Dr Eva Lund, cardiologist, at Northfield Hospital.",
        "Elle a consulté le Dr Roy, médecin généraliste.",
        "Une éruption. Le Dr Roy, dermatologue, signale une biopsie normale.",
        "Un souffle a été signalé par le Dr Roy, cardiologue.",
        "A rash. Dr Lund, dermatologist, saw her today.",
        "Husband's DOB: 12 May 1950",
        "DOB: 12 May 1950\nDOB: 13 May 1951",
        "DOB: 00/00/0000\nPatient initials: UNK",
        "A rash.\nRegards,\nEva Lund\nDrug Safety Officer\neva@example.org",
        "From: Eva Lund <e@example.org>\nSee below.\nFrom: Tom Ray <t@example.org>\nA rash.",
        "Two patients developed a rash.\nPatient initials: A.B.",
        "He had gout, as others have described. Roe A, Poe B. Gout after a diuretic. J Invent. 2020;4:1-3.",
        "주민등록번호: 580302-1234567",
    ],
)
def test_doubt_gives_nothing(text):
    assert given(text) == {}


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Trois résidents ont présenté une éruption.", ["several_patients"]),
        ("A boy who was exposed in utero to valproate.", ["mother_and_child"]),
        ("Two patients had a rash. This is the first of two reports.", []),
        ("In the literature, five patients developed gout.", []),
        ("She is pregnant, and her mother has asthma.", []),
    ],
)
def test_other_patients(text, kinds):
    assert [each.kind for each in subjects(text)] == kinds


@pytest.mark.parametrize(
    ("text", "kind", "reach"),
    [
        ("PMH: asthma, gout. A rash began.", "history", "asthma, gout."),
        ("PMH: asthma, then developed a rash", "history", "asthma"),
        ("ANTECEDENTS\n- asthme\n- goutte\nÉruption le 3 mai.", "history", "- asthme\n- goutte"),
        ("Antécédents :\nasthme\ngoutte\n\nurticaire", "history", "asthme\ngoutte"),
        ("과거력: 천식 / 부작용: 발진", "history", "천식"),
        ("Family history:\nReaction seen: rash", "family", ""),
        ("7. Medical history\n8. Rash", "history", ""),
        ("[퇴원약] 페브릭\n발진 호전", "discharge", "페브릭"),
        ("Sender's Comments: Gout is listed.; Reported Cause(s) of Death: sepsis", "comment", "Gout is listed."),
    ],
)
def test_a_heading_governs_only_as_far_as_it_reaches(text, kind, reach):
    heading = headings(text)[0]
    assert (heading.kind, text[heading.body : heading.end].strip()) == (kind, reach)


def settled(analyser, text):
    (found,) = analyser.decide([(text, None, None, [])])
    return {each.words(text): each for each in found.entities}


def test_headings_settle_the_models_spans(analyser):
    found = settled(
        analyser,
        "Family history: epilepsy, stroke\nPMH: migraine\nHome medications: omeprazole\n"
        "She developed hives after amoxicillin.\nDischarge medications: cetirizine\n\n"
        "Company comment: Anaphylaxis is a listed reaction.",
    )
    assert {found[words].assertion for words in ("epilepsy", "stroke")} == {"other_person"}
    assert (found["migraine"].type, found["hives"].type, found["hives"].aside) == ("disease", "ade", False)
    assert (found["omeprazole"].role, found["cetirizine"].role) == ("concomitant", "treatment")
    assert found["Anaphylaxis"].aside or not found["Anaphylaxis"].occurred


@pytest.mark.parametrize(
    ("text", "words", "expected"),
    [
        ("Company comment: gout is listed.", "gout", ("ade", "occurred", True)),
        ("Company comment: sudden death is unlisted.", "sudden death", ("ade", "occurred", False)),
        ("He had gout.\nCompany comment: gout is listed.", "gout", ("ade", "occurred", False)),
        ("A rash.\nRegards,\nDr Eva Lund\nStroke Physician", "Stroke", ("ade", "occurred", True)),
        ("A rash.\nRegards,\nDr Eva Lund\nPS fever too", "fever", ("ade", "occurred", False)),
        ("PMH: gout", "gout", ("disease", "occurred", False)),
        ("Family history: father, sudden death", "sudden death", ("ade", "other_person", False)),
        ("Family history: nil, sudden death at home", "sudden death", ("ade", "occurred", False)),
    ],
)
def test_what_becomes_of_a_reaction(text, words, expected):
    starts = [at for at in range(len(text)) if text.startswith(words, at)]
    found = Extraction(tuple(Entity(at, at + len(words), "ade", "model", 0.9, "occurred") for at in starts))
    last = with_particulars(text, found).entities[len(starts) - 1]
    assert (last.type, last.assertion, last.aside) == expected


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("rash\n- fever", ["rash", "fever"]),
        ("toux\nAntécédents : asthme", ["toux", "asthme"]),
        ("abdominal\npain", ["abdominal\npain"]),
    ],
)
def test_no_span_runs_across_a_heading_or_a_list_line(analyser, text, pieces):
    tokens = tokenise(analyser._extractor._tokenizer, text)
    spans = adjust_borders(text, tokens, [Span(0, len(tokens) - 1, TYPES.index("ade"), 0.9)])
    assert [text[tokens.starts[each.first] : tokens.ends[each.last]] for each in spans] == pieces


def test_an_identifier_is_no_lot_and_its_label_no_test():
    misread = Entity(0, 3, "test_name", "model", 0.9), Entity(4, 10, "lot", "model", 0.9)
    (number,) = with_particulars("MRN 770012", Extraction(misread)).entities
    assert (number.fills, number.value) == ("patient.record_number", "770012")


def test_any_mixture_of_lines_gives_spans_within_the_text_that_do_not_overlap():
    chance, pieces = (
        random.Random(1),
        [*LETTER.split(), "\n", "\n\n", "PMH:", "Reporter:", "☐", "e\u0301", "보고자:", "- "],
    )
    for _ in range(300):
        text = " ".join(chance.choices(pieces, k=chance.randrange(30)))
        borders = [at for each in with_particulars(text, Extraction()).entities for at in (each.start, each.end)]
        assert borders == sorted(borders) and all(0 <= at <= len(text) for at in borders)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("This case was received from a dentist in Spain and concerns a boy.", {"country": "ES"}),
        ("Report from a nurse in the United Kingdom about a rash.", {"country": "GB"}),
        ("Report from a nurse in Oncology about a rash.", {}),
        ("Report from ward nurse about Ireland's new vaccine.", {}),
        (
            "Report from practice nurse (Una Keane, Lakeside Clinic, Canada).\nShe had a rash.",
            {"given_name": "Una", "family_name": "Keane", "organisation": "Lakeside Clinic", "country": "CA"},
        ),
    ],
)
def test_the_source_of_a_report_comes_with_its_place(text, expected):
    assert given(text) == {"qualification": "other_health_professional", **expected}


@pytest.mark.parametrize(("text", "end", "kept"), [("G2P1", 1, False), ("7A was the lot", 2, True), ("G2P1", 4, True)])
def test_a_letter_cut_out_of_a_code_is_no_lot(analyser, text, end, kept):
    tokens = tokenise(analyser._extractor._tokenizer, text)
    lot = Span(0, tokens.covering(0, end).stop - 1, TYPES.index("lot"), 0.9)
    assert bool(adjust_borders(text, tokens, [lot])) == kept


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Reported by his pharmacist.", "pharmacist"),
        ("She had a rash. Reported by her GP on 3 May.", "physician"),
        ("A rash. This case was reported by the patient's daughter.", "consumer"),
        ("A rash.\nReport received from their district nurse", "other_health_professional"),
        ("Une éruption. Déclaré par son pharmacien.", "pharmacist"),
        ("Cas signalé par son médecin traitant le 3 mai.", "physician"),
        ("Une éruption. Signalé par l'infirmière.", "other_health_professional"),
        ("발진이 발생하였다. 담당 약사가 보고함.", "pharmacist"),
        ("본 사례는 간호사에 의해 보고되었다.", "other_health_professional"),
        ("Confusion was reported by his wife.", None),
        ("He fell. Reported by his wife to be confused.", None),
        ("CT of the head. Reported by the radiologist.", None),
        ("Une confusion a été signalée par son épouse.", None),
        ("어지러움을 환자가 보고하였다.", None),
    ],
)
def test_a_sentence_that_only_says_who_reported(text, expected):
    assert given(text).get("qualification") == expected


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("보고자: 약사 박서연 (02-555-0134)", "02-555-0134"),
        ("보고자: 약사 박서연, 02)555-0134", "02)555-0134"),
        ("Reporter: Dr Eva Lund (020 7946 0123)", "020 7946 0123"),
        ("Reporter: Dr Eva Lund, (202) 555-0134", "(202) 555-0134"),
    ],
)
def test_a_bracket_belongs_to_a_telephone_number_only_around_its_area_code(text, number):
    assert given(text)["telephone"] == number
