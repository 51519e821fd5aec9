import re

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.case.model import ABOUT_PARENT, Assessment, Case, Dosage, Drug, Parent, Patient, Reaction, Report, Reporter
from app.errors import UserError
from app.export.redaction import Redaction, deidentify, free_texts, identifiers
from benchmarks.redaction import SETS, outcomes
from inference.analysis import Quantity

MARK = re.compile(r"\{([^:]+):([^}]+)\}")
KNOWN = {
    "patient": Patient(initials="JD", record_number="A-448 210", birth_date="1951-11-23"),
    "reporter": Reporter("Hélène", "Marchetti", "Valmont Santé", "555 0142", qualification="pharmacist", country="FR"),
}


def check(marked, **known):
    case = Case("text", "1", MARK.sub(r"\2", marked), **known)
    found = identifiers(case)
    assert [(each.kind, case.narrative[each.start : each.end]) for each in found] == MARK.findall(marked)
    assert deidentify(case, found).narrative == MARK.sub(r"[\1]", marked)


@pytest.mark.parametrize(
    "marked",
    [
        "Mrs {name:Ada Okafor} saw Dr. {name:J. O'Neill} on Monday. {name:Okafor}'s rash faded.",
        "PT SEEN BY DR {name:HALVORSEN} WHO SAID IT WAS HIVES.",
        "My daughter {name:Tilly} (DOB: {birth date:03/04/2015}, MRN {record number:00482913}) fainted.",
        "Call {telephone:(202) 555-0142} or {telephone:+44 20 7946 0958}, or write to {e-mail:a.b@example.org}.",
        "She lives at {address:14 Larch Hill Road, Dunmore, PA 18512}; SSN {national id:000-12-3456}.",
        "Admitted to {hospital:St. Brendan's Hospital}, then to the {hospital:Eastlake Medical Center}.",
        "Signed {name:Priya Raman}, PharmD. Patient initials: {name:K.L}.",
        "Mme {name:Le Goff}, née le {birth date:1er mars 1950}, a vu le Pr {name:Éloïse de Varenne}.",
        "M. {name:B.} est admis au {hospital:CHU de Valmont} (dossier n° {record number:2024-5531}).",
        "Domicile : {address:12 bis rue des Lilas, 69003 Lyon}, {telephone:06 39 98 12 34}.",
        "Son numéro est le {national id:2 50 03 69 123 456 78}.",
        "{name:김민준} 환자({birth date:1958년 3월 2일}생)는 {hospital:한빛대학교병원}에 입원했다.",
        "{name:김민준} 씨가 내원했다. {name:김민준}은 회복했다.",
        "Mme {name:He\u0301le\u0300ne Dupont} est partie.",
        "MR. {name:J. HALVORSEN} DIED.",
        "Patient: {name:Tamsin Orrell}\nReaction: rash",
        "Patiente\u00a0: {name:QUÉRÉ Maïwenn}, 54 ans.",
        "환자 {name:표지훈}은 발진이 있었다.",
        "Seen by Dr {name:Łukasz Żółć} and Mrs {name:Şebnem Çığ}, then by Ms {name:Harding}.",
        "PATIENT: {name:ORRELL, TAMSIN}   SEX: F",
        "She is better.\n\nKind regards,\n{name:Tamsin Orrell}\nStaff nurse",
        "Bien cordialement,\n{name:Maïwenn Quéré}",
        "확인 바랍니다.\n{name:표지훈} 드림",
        "주민번호 {national id:580302-1234567}, 연락처 {telephone:010-0000-5678}, 등록번호 {record number:20481133}.",
        "{name:박○○} 씨의 주소는 {address:서울특별시 강남구 새봄로 12}입니다.",
    ],
)
def test_identifiers_are_found(marked):
    check(marked)


@pytest.mark.parametrize(
    "text",
    [
        "MR angiography on 03/04/2024 showed MS. M. pneumoniae grew. Lot 0123456, BP 120/80, platelets 150 000.",
        "TAKEN TO THE HOSPITAL; DR SAID TO STOP. Dr's office called. Stevens-Johnson syndrome after St. John's wort.",
        "Patient: Developed Fever. PATIENT: ELDERLY FEMALE. Patient: Died.",
        "Drug name: Xarelto. QTc 520 ms. Sotalol ended. Vitamin D. Lasix 40 mg.",
        "Guillain Barre developed, then Steven Johnson syndrome. C. Difficile and E. Coli grew.",
        "환자 사망. 환자 상태는 안정적이며 심정지 환자, 백내장 환자와 달리 환자 구토 없음.",
        "FOUND IN CRIB; PER DR SIDS. DR CONFIRMED SYMPTOMS.",
        "Second dose of mRNA-1273. Seen by Dr. Fever went on, so she went to the Emergency Clinic.",
        "Examen clinique normal à l'hôpital le 01.02.2024 ; 2 cp de Doliprane, 10000 UI.",
        "고혈압 환자가 대학병원에 입원했고 주치의 선생님이 임산부 환자에게 경구 투여로 2일간 처방했다.",
    ],
)
def test_clinical_facts_are_left(text):
    check(text)


def test_the_cases_own_identifiers_need_no_cue():
    check(
        "{initials:J.D}. ({birth date:23 Nov 1951}, {record number:a448210}) told {name:HELENE marchetti} of "
        "{organisation:Valmont Santé} on 23 Nov 2021; ring {telephone:555-0142}. JDs and jd stay.",
        **KNOWN,
    )
    check("{name:최서연}이 보고했다. 최근 발진.", reporter=Reporter("서연", "최"))
    check("Cause UNKNOWN.", patient=Patient(initials="UNKNOWN"))


def test_no_identifier_is_left_anywhere_in_the_case():
    secret = {"raw": "Marchetti"}
    case = Case(
        "sheet",
        "7",
        "Rash.",
        report=Report(onset="2024-11-22", reporter_comment="Ask Marchetti.", kept=secret),
        parent=Parent("ZZ", Quantity(30, "a"), kept=secret),
        reactions=(Reaction("rash", evidence=("photo by Marchetti",), kept=secret),),
        drugs=(Drug("amoxicillin", dosages=(Dosage(text="as Marchetti said", kept=secret),)),),
        assessments=(Assessment("possible", by="Hélène Marchetti"),),
        sections={"History": "Known to Marchetti.", "narrative": "Marchetti again."},
        notes={"Contact": "Marchetti"},
        kept=secret,
        **KNOWN,
    )
    found = identifiers(case)
    assert {"History", "report.reporter_comment", "drugs.0.dosages.0.text"} < {each.field for each in found}
    assert all(free_texts(case)[each.field][each.start : each.end].endswith("Marchetti") for each in found)
    result = deidentify(case, found)
    assert not re.search("Marchetti|Hélène|Valmont|555|JD|ZZ|448|1951", msgspec.json.encode(result).decode())
    assert (result.narrative, result.sections["narrative"]) == ("Rash.", "[name] again.")
    assert (result.patient.age, result.parent.age) == (Quantity(72, "a"), Quantity(30, "a"))
    assert result.reporter == Reporter(qualification="pharmacist", country="FR")


def test_a_medicine_of_the_case_is_no_name_and_a_list_of_medicines_is_left():
    check("She took Advair Diskus daily.", drugs=(Drug("advair diskus"),))
    mistaken = Case("text", "1", "Patient: Tamsin Orrell", reactions=(Reaction("Tamsin Orrell"),))
    assert b"Orrell" not in msgspec.json.encode(deidentify(mistaken, identifiers(mistaken)))
    assert not identifiers(Case("text", "1", "Rash.", {"Other medicines": "Bupropion Eliquis"}))


@pytest.mark.parametrize("path", sorted(SETS.glob("*.toml")), ids=lambda path: path.stem)
def test_invented_identifiers_go_whole(path):
    found = [whole for *_, whole in outcomes(path)]
    assert len(found) > 170 and sum(found) / len(found) >= 0.97


def test_only_the_chosen_redactions_are_made():
    case = Case("text", "1", "Dr Aldous met the mayor.")
    assert deidentify(case, [Redaction("narrative", 18, 23, "other")]).narrative == "Dr Aldous met the [other]."


@pytest.mark.parametrize("stale", [Redaction("narrative", 2, 99, "name"), Redaction("History", 0, 1, "name")])
def test_a_redaction_that_fits_no_text_is_refused(stale):
    with pytest.raises(UserError, match="Preview"):
        deidentify(Case("text", "1", "Rash."), [stale])


@given(st.lists(st.tuples(st.integers(0, 19), st.integers(1, 6))))
def test_exactly_the_covered_characters_go(spans):
    text = "abcdefghij😀한éklmnopqrstuvw"
    covered = {at for start, length in spans for at in range(start, start + length)}
    result = deidentify(Case("text", "1", text), [Redaction("narrative", a, a + n, "?") for a, n in spans])
    assert result.narrative.replace("[?]", "") == "".join(c for at, c in enumerate(text) if at not in covered)


def test_every_reporters_town_and_the_parents_name_are_redacted_but_no_word_or_dose_that_looks_like_them():
    check(
        "The {address:Reading} desk ({address:5000 READING}) gave 5000 IU after one reading. Ask {name:quillfeather}.",
        other_reporters=(Reporter(city="Reading", postcode="5000"),),
        parent=Parent(initials="Orsolya Quillfeather"),
    )


def test_the_sentences_about_a_parent_are_redacted_as_they_were_in_the_narrative():
    text = "Until May, Zorna Quillfeather took valproate."
    case = Case("text", "1", "", sections={ABOUT_PARENT: text})
    assert deidentify(case, identifiers(case)).sections == {ABOUT_PARENT: "Until May, [name] took valproate."}
