"""The drafted narrative says what the fields hold, in each language, and nothing else."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from app.case import fields
from app.case.model import (
    CRITERIA,
    Assessment,
    Case,
    Condition,
    Dosage,
    Drug,
    Investigation,
    Parent,
    Patient,
    Reaction,
    Report,
    Reporter,
)
from app.prose.narrative import as_text, draft
from app.prose.phrases import LANGUAGES, Phrases
from inference import scheme
from inference.analysis import Quantity
from inference.text.rule_files import by_language
from inference.values import ROUTES

DOSAGE = Dosage(Quantity(2.5, "mg", "administration"), Quantity(12, "h"), "2024-01", "2024-03-01", route="oral")
CASE = Case(
    "text",
    "1",
    "Dear Sir, ring me on 555 0101.",
    report=Report("spontaneous", day_zero="2024-03-10"),
    reporter=Reporter("Ida", "Brandt", "Lakeside Clinic", "555 0101", "pharmacist", street="4 Mill Lane"),
    patient=Patient(
        "QZ", "H-4471", "1943-02-07", Quantity(81, "a"), sex="female", death_date="2024-03-05", autopsy=False
    ),
    history=(Condition("asthma"),),
    drugs=(
        Drug("apixaban", "suspect", indication="AF", action="withdrawn", dosages=(DOSAGE,)),
        Drug("PCC", "treatment"),
    ),
    reactions=(Reaction("epistaxis", start="2024-03-01", outcome="fatal", criteria=("death", "hospitalisation")),),
    tests=(Investigation("Hb", "2024-03-02", value=Quantity(7.1, "g/dL", comparator="<")),),
    assessments=(Assessment("possible", source="reporter"),),
)
TOLD = {
    "en": """This spontaneous report was received from a pharmacist on 10 March 2024. It concerns an 81-year-old female
    patient. The medical history included asthma. The patient received the suspect drug apixaban (2.5 mg twice daily,
    orally, from January 2024 to 1 March 2024) for AF. On 1 March 2024, the patient experienced epistaxis. Epistaxis
    caused or prolonged hospitalisation. Test results on 2 March 2024 were as follows: Hb <7.1 g/dL. Apixaban was
    withdrawn. The patient was treated with PCC. The outcome of epistaxis was fatal. The patient died on 5 March 2024.
    No autopsy was performed. The reporter assessed the causal role of apixaban in epistaxis as possible.""",
    "fr": """Cette notification spontanée a été reçue d'un pharmacien le 10 mars 2024. Le cas concerne une patiente âgée
    de 81 ans. Ses antécédents comprennent : asthma. La patiente a reçu le médicament suspect apixaban (2,5 mg deux fois
    par jour, par voie orale, de janvier 2024 au 1er mars 2024) pour AF. Le 1er mars 2024, la patiente a présenté
    l'effet indésirable suivant : epistaxis. Une hospitalisation, ou sa prolongation, a été nécessaire (epistaxis). Les
    examens réalisés le 2 mars 2024 ont montré : Hb <7,1 g/dL. Le traitement par apixaban a été arrêté. La patiente a
    été traitée par PCC. L'évolution a été fatale (epistaxis). La patiente est décédée le 5 mars 2024. Aucune autopsie
    n'a été pratiquée. Le notificateur a évalué l'imputabilité d'apixaban dans la survenue d'epistaxis comme
    possible.""",
    "ko": """본 사례는 2024년 3월 10일에 약사로부터 접수된 자발적 보고이다. 환자는 81세 여성이다.
    보고된 병력은 asthma이다. 환자는 AF에 대해 의심 약물인 apixaban(2.5 mg 1일 2회, 경구,
    2024년 1월부터 2024년 3월 1일까지) 투여를 받았다. 2024년 3월 1일에 발현한 이상사례는 epistaxis이다.
    epistaxis 때문에 입원 또는 입원 기간의 연장이 필요하였다. 2024년 3월 2일의 검사 결과는 다음과 같았다:
    Hb <7.1 g/dL. apixaban 투여를 중단하였다. 치료를 위해 PCC 투여가 이루어졌다. epistaxis의 결과는 사망이었다.
    환자는 2024년 3월 5일에 사망하였다. 부검은 시행되지 않았다.
    epistaxis에 대한 apixaban의 인과성에 관한 보고자의 평가는 ‘가능함’이다.""",
}


def told(case, lang="en"):
    return " ".join(as_text(draft(case, lang)).split())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_a_case_is_told_in_the_usual_order_without_identifiers(lang):
    assert told(CASE, lang) == " ".join(TOLD[lang].split())


@pytest.mark.parametrize("lang", LANGUAGES)
def test_nothing_is_said_of_an_empty_case(lang):
    assert told(Case("text", "1", "She died."), lang) == ""


@pytest.mark.parametrize(
    "death",
    [
        {"seriousness": {"death": True}},
        {"report": Report(outcome="fatal")},
        {"patient": Patient(death_date="2024")},
        {"reactions": (Reaction("rash", outcome="recovered"), Reaction("sepsis", criteria=("death",)))},
    ],
)
def test_a_death_is_told_wherever_the_case_holds_it(death):
    assert "The patient died" in told(Case("text", "1", "", **death))


def test_a_strength_is_not_told_as_a_dose():
    dosage = Dosage(Quantity(500, "mg", "strength"), Quantity(8, "h"))
    assert "(three times daily)" in told(replace(CASE, drugs=(Drug("x", "suspect", dosages=(dosage,)),)))


def test_a_vaccine_is_given_on_a_day_and_many_reactions_are_named_once():
    names, drug = ("fever", "chills", "myalgia"), Drug("flu vaccine", "suspect", dosages=(Dosage(start="2024-03-01"),))
    made = tuple(Assessment("possible", reaction=name, source="company") for name in names)
    text = told(Case("text", "1", "", drugs=(drug,), reactions=tuple(map(Reaction, names)), assessments=made))
    assert "flu vaccine (on 1 March 2024)" in text and "flu vaccine in each of the reactions as possible" in text


def test_the_words_of_a_case_are_never_read_as_a_template():
    name = r"{drug} [x] <sex> \1 mRNA"
    assert f"experienced {name}." in told(replace(CASE, reactions=(Reaction(name),)))
    assert Phrases("en").sentence("actions.withdrawn", drugs=["mRNA-1"]) == "mRNA-1 was withdrawn."


@pytest.mark.parametrize("lang", LANGUAGES)
def test_each_language_has_every_sentence_and_every_code(lang):
    table, english = by_language("prose")[lang], by_language("prose")["en"]
    free = ("forms", "ages", "unit_names", "methods", "sex")
    for group in (name for name, value in english.items() if isinstance(value, dict) and name not in free):
        assert {name for name in english[group] if not name.endswith("_many")} <= table[group].keys(), group
    codes = {"routes": ROUTES, "reporters": fields.QUALIFICATIONS, "age_groups": fields.AGE_GROUPS}
    codes |= {"actions": scheme.CHOICES["action"], "situations": fields.SITUATIONS, "outcomes": fields.OUTCOMES}
    assert all(set(names) <= table[group].keys() for group, names in codes.items())


def maybe(*values):
    return st.sampled_from((None, *values))


def some(kind):
    return st.lists(kind, max_size=3).map(tuple)


DATES, SPANS = maybe("2021", "2021-04", "2021-04-01", "2021-02-31"), maybe(Quantity(1, "d"), Quantity(3, "wk"))
DRUGS, EVENTS = st.sampled_from(("alphamab", "betanib")), st.sampled_from(("itch", "cough"))
DOSAGES = st.builds(Dosage, maybe(Quantity(4, "[iU]/kg")), SPANS, DATES, DATES, SPANS, maybe(*ROUTES), lot=maybe("L"))
CASES = st.builds(
    Case,
    *[st.just("")] * 3,
    report=st.builds(Report, maybe(*fields.REPORT_TYPES), day_zero=DATES, onset=DATES, outcome=maybe(*fields.OUTCOMES)),
    reporter=st.builds(Reporter, qualification=maybe(*fields.QUALIFICATIONS)),
    patient=st.builds(Patient, age=SPANS, sex=maybe(*fields.SEXES), age_group=maybe(*fields.AGE_GROUPS)),
    parent=st.builds(Parent, age=SPANS, sex=maybe(*fields.SEXES)),
    history=some(st.builds(Condition, st.just("gout"), start=DATES, end=DATES)),
    drugs=some(
        st.builds(Drug, DRUGS, maybe(*scheme.ROLES), action=maybe(*scheme.CHOICES["action"]), dosages=some(DOSAGES))
    ),
    reactions=some(
        st.builds(
            Reaction,
            EVENTS,
            start=DATES,
            end=DATES,
            outcome=maybe(*fields.OUTCOMES),
            criteria=some(st.sampled_from(CRITERIA)),
        )
    ),
    assessments=some(
        st.builds(
            Assessment,
            maybe(*scheme.CATEGORIES),
            st.none() | DRUGS,
            st.none() | EVENTS,
            rechallenge=maybe(*fields.RECHALLENGES),
            expected=maybe(True, False),
            source=maybe(*fields.ASSESSORS),
        )
    ),
)


@given(CASES)
def test_any_case_gives_whole_sentences_that_name_each_drug_and_reaction(case):
    for lang in LANGUAGES:
        text = as_text(draft(case, lang))
        assert not re.search(r"[{}<>\[\]_]|None|\( ?\)|  | [,.]|,,|\.\.", text), text
        assert all(each.name in text.lower() for each in (*case.drugs, *case.reactions, *case.history))
        assert set(re.findall(r"\d{4}", text)) <= {"2021"}
