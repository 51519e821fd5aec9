from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from app import assessment
from app.assessment import NARANJO, PROFILES, bleeds, completeness, contradictions, deadline, findings, naranjo
from app.case.fields import FIELDS, OUTCOMES, RECHALLENGES
from app.case.model import (
    CRITERIA,
    Assessment,
    Case,
    Code,
    Dosage,
    Drug,
    Investigation,
    Parent,
    Patient,
    Reaction,
    Report,
    Reporter,
)
from app.prose.letter import worded
from app.prose.phrases import LANGUAGES
from app.settings import LabelledReaction, Product, Settings
from inference import scheme
from inference.analysis import Quantity

DOSAGE = Dosage(dose=Quantity(5, "mg"), start="2024-03-01", end="2024-03-05")
WARFARIN = Drug("warfarin", "suspect", indication="atrial fibrillation", action="withdrawn", dosages=(DOSAGE,))
MELENA = Reaction("melena", start="2024-03-04", outcome="recovered", bleeding=True)
REPORT = Report(report_type="spontaneous", day_zero="2024-03-10", country="FR")
PATIENT = Patient(age=Quantity(78, "a"), sex="female")
BLANK = Case("text", "0", "")


def case(drug=None, reaction=None, **changes):
    """A complete case, but for the changes."""
    whole = Case(
        "text",
        "1",
        "Melena on warfarin.",
        report=REPORT,
        reporter=Reporter(qualification="physician"),
        patient=PATIENT,
        drugs=(replace(WARFARIN, **drug or {}),),
        reactions=(replace(MELENA, **reaction or {}),),
    )
    return replace(whole, **changes)


def pair(one, *labelled):
    product = Product(("Warfarin",), label_version="7", reactions=tuple(map(LabelledReaction, labelled or ())))
    return assessment.pairs(one, Settings(products=(product,) if labelled else ()))[0]


def test_a_complete_case_raises_nothing():
    assert findings(case(), Settings()) == []
    assert completeness(case()) == assessment.Completeness(1.0, ())


def test_a_blank_case_lacks_all_four_criteria():
    assert [each.section for each in assessment.validity(BLANK)] == ["reporter", "patient", "drugs", "reactions"]


def test_a_concomitant_drug_makes_no_valid_case_but_a_death_without_a_reaction_does():
    assert [each.field for each in assessment.validity(case({"role": "concomitant"}))] == ["role"]
    assert assessment.validity(case(reactions=(), seriousness={"death": True})) == []


def test_unknown_meets_no_criterion_but_a_masked_value_does():
    unknown = case({"name": "Unknown"}, {"name": "inconnu"}, reporter=Reporter(family_name="N/A"))
    assert len(assessment.validity(replace(unknown, patient=Patient(initials="UNK", record_number="미상")))) == 4
    assert assessment.validity(case(reporter=Reporter(family_name="MSK"), patient=Patient(initials="PRIVACY"))) == []


@pytest.mark.parametrize("name", ["No adverse event", "Pas d'effet indésirable", "이상사례 없음"])
def test_no_adverse_event_is_no_reaction(name):
    assert [each.message for each in assessment.validity(case(reaction={"name": name}))] == ["No reaction."]


@pytest.mark.parametrize("name", ["Abortion spontaneous", "fausse couche", "유산"])
def test_a_miscarriage_is_not_the_mothers_death(name):
    fatal = {"name": name, "outcome": "fatal", "criteria": ("death",)}
    assert [each.field for each in contradictions(case(reaction=fatal))] == ["outcome"]
    assert contradictions(case(reaction=fatal, patient=Patient(age_group="foetus"))) == []


@pytest.mark.parametrize(
    ("profile", "criteria", "expected", "decided", "due"),
    [
        ("EU", (), None, False, date(2024, 3, 25)),
        ("EU", (), None, True, date(2024, 6, 8)),
        ("US", ("hospitalisation",), None, True, date(2024, 3, 25)),
        ("US", ("hospitalisation",), True, True, None),
        ("Trials", ("life_threatening",), False, True, date(2024, 3, 17)),
        ("Korea", (), None, True, date(2024, 4, 30)),
    ],
)
def test_deadlines(profile, criteria, expected, decided, due):
    one = case(reaction={"criteria": criteria}, assessments=(Assessment(expected=expected),))
    assert deadline(one, PROFILES[profile], decided).due == due


def test_the_sources_date_starts_no_clock():
    one = case(report=Report(received="2024-03-10"), seriousness={"hospitalisation": True})
    assert deadline(one, PROFILES["EU"], True).due is None
    assert [(each.field, each.level) for each in findings(one, Settings())] == [("day_zero", "warn")]


@pytest.mark.parametrize(
    ("one", "field"),
    [
        (case(reaction={"outcome": "fatal"}), "outcome"),
        (case(reaction={"criteria": ("death",)}), "outcome"),
        (case(report=replace(REPORT, outcome="fatal")), "outcome"),
        (case(patient=replace(PATIENT, death_date="2024-03-08")), "death"),
        (case(reaction={"start": "2024-02"}), "start"),
        (case(reaction={"end": "2024-03-02"}), "end"),
        (case({"dosages": (replace(DOSAGE, end="2023"),)}), "end"),
        (case(report=replace(REPORT, day_zero="2024-03-02")), "day_zero"),
        (case(report=replace(REPORT, serious=True)), None),
        (case(patient=replace(PATIENT, birth_date="1960-01-01")), "age"),
        (case(patient=replace(PATIENT, age_group="infant")), "age_group"),
        (case(patient=replace(PATIENT, sex="male"), narrative="She is pregnant."), "sex"),
        (case(narrative="Positive rechallenge.", assessments=(Assessment(rechallenge="not_done"),)), "rechallenge"),
    ],
)
def test_a_contradiction_names_its_field(one, field):
    assert [each.field for each in contradictions(one)] == [field]


def test_a_vague_date_contradicts_nothing_that_it_may_agree_with():
    assert contradictions(case(reaction={"start": "2024"}, patient=replace(PATIENT, birth_date="1945"))) == []


def test_a_reaction_may_precede_a_drug_that_is_not_blamed_for_it():
    later = Drug("omeprazole", "suspect", dosages=(Dosage(start="2024-03-06"),))
    assert contradictions(case(reaction={"suspected_drugs": ("warfarin",)}, drugs=(WARFARIN, later))) == []


@pytest.mark.parametrize("name", ["influenza vaccine", "vaccin grippal", "코로나 백신", "infliximab"])
def test_a_vaccine_or_biological_needs_its_lot(name):
    assert [(each.section, each.field) for each in assessment.situations(case({"name": name}))] == [("dosages", "lot")]
    assert len(assessment.situations(case({"name": name, "dosages": (Dosage(lot="unknown"),)}))) == 1
    assert assessment.situations(case({"name": name, "dosages": (Dosage(lot="EL1284"),)})) == []


def test_a_child_exposed_in_the_womb_is_linked_to_its_parent():
    one = case(narrative="The baby was exposed in utero.")
    assert "linked_report" in [each.field for each in assessment.situations(one)]
    assert "linked_report" not in [
        each.field for each in assessment.situations(replace(one, parent=Parent(sex="female")))
    ]


def test_an_important_event_prompts_until_it_is_serious():
    def prompted(name, settings, criteria=()):
        return any(
            "important" in each.message
            for each in findings(case(reaction={"name": name, "criteria": criteria}), settings)
        )

    assert prompted("anaphylaxis", Settings())
    assert prompted("hiccups", Settings(important_events=("Hiccups",)))
    assert not prompted("hiccups", Settings())
    assert not prompted("anaphylaxis", Settings(), ("medically_important",))


@pytest.mark.parametrize(
    ("start", "onset"),
    [
        ("2024-03-04", "3 days"),
        ("2024-03-01", "same day"),
        ("2024-04", "31 to 60 days"),
        ("2024-02-29", "1 day before the drug"),
        ("2024", None),
        (None, None),
    ],
)
def test_time_to_onset_keeps_the_precision_of_its_dates(start, onset):
    assert pair(case(reaction={"start": start})).onset.value == onset


@pytest.mark.parametrize(
    ("drug", "reaction", "abated"),
    [
        ({}, {}, True),
        ({}, {"outcome": "not_recovered"}, False),
        ({}, {"outcome": None}, None),
        ({}, {"start": "2024-03-09"}, None),
        ({}, {"end": "2024-03-04"}, None),
        ({"action": "unchanged"}, {}, None),
        ({"action": "restarted"}, {"outcome": "not_recovered"}, None),
    ],
)
def test_dechallenge(drug, reaction, abated):
    assert pair(case(drug, reaction)).dechallenge.value is abated


@pytest.mark.parametrize(
    ("one", "category"),
    [
        (case(reaction={"evidence": ("INR",)}, assessments=(Assessment(rechallenge="recurred"),)), "certain"),
        (case(), "probable"),
        (case({"action": None}), "possible"),
        (case(reaction={"alternative_causes": ("ulcer",)}), "possible"),
        (case(drugs=(WARFARIN, Drug("aspirin", "suspect"))), "possible"),
        (case(reaction={"start": "2024-02-01"}), "unlikely"),
        (case(reaction={"uncertain": True}), "conditional"),
        (case(reaction={"start": "2024-12-01"}), "conditional"),
        (case({"dosages": (), "action": None}), "unassessable"),
    ],
)
def test_who_umc(one, category):
    assert pair(one).who_umc.value == category


@pytest.mark.parametrize(
    ("reaction", "labelled", "expected"),
    [
        ({}, (), None),
        ({}, ("Melaena",), True),
        ({}, ("rash",), False),
        ({"name": "black stools", "code": Code("own", term="Melaena")}, ("melaena",), True),
        ({"name": "bleeding", "site": "cerebral"}, ("bleeding",), False),
        ({"name": "bleeding", "site": "cerebral"}, ("cerebral bleeding",), True),
        ({"name": "rash", "site": "arm", "bleeding": False}, ("rash",), None),
        ({"severity": "mild"}, ("melena",), True),
        ({"severity": "severe"}, ("melena",), False),
        ({"severity": "severe"}, ("melena", "severe melena"), True),
        ({"outcome": "fatal"}, ("melena",), False),
        ({"outcome": "fatal"}, ("fatal melena",), True),
    ],
)
def test_expectedness(reaction, labelled, expected):
    found = pair(case(reaction=reaction), *labelled)
    assert (found.expected.value, found.label_version) == (expected, "7" if labelled else None)


def test_a_recorded_expectedness_outranks_the_label():
    found = pair(case(assessments=(Assessment(expected=False, label_version="6"),)), "melena")
    assert (found.expected.value, found.label_version) == (False, "6")


def test_naranjo_is_prefilled_only_with_what_the_case_says():
    answers = {key: answer.value for key, answer in pair(case(), "melena").naranjo.items()}
    assert [key for key, value in answers.items() if value is not None] == [
        "earlier_reports",
        "after_drug",
        "dechallenge",
    ]
    assert naranjo(answers) == (4, "possible")


def test_naranjo_runs_from_minus_four_to_thirteen():
    best = {key: question.yes > question.no for key, question in NARANJO.items()}
    assert naranjo(best) == (13, "definite")
    assert naranjo({key: not value for key, value in best.items()}) == (-4, "doubtful")
    assert naranjo({}) == (0, "doubtful")
    assert naranjo({"after_drug": True, "rechallenge": True, "dechallenge": True}) == (5, "probable")


@pytest.mark.parametrize(
    ("levels", "major"),
    [
        ([(12.1, "g/dL", "2024-02-01"), (101, "g/L", "2024-03-04")], True),
        ([(7.1, "g/dL", "2024-03-04")], None),
        ([(7.1, "g/dL", "2024-03-04"), (11, "g/dL", "2024-03-08")], None),
        ([(13, "g/dL", None), (8, "g/dL", None)], None),
        ([(13, "g/dL", "2023-01-01"), (8, "g/dL", "2023-02-01")], None),
    ],
)
def test_haemoglobin_must_fall_with_the_bleed(levels, major):
    tests = tuple(Investigation("Hb", day, value=Quantity(amount, unit)) for amount, unit, day in levels)
    assert bleeds(case(tests=tests))[0].major.value is major


def test_a_death_makes_only_the_fatal_bleed_major():
    assert bleeds(case(reaction={"outcome": "fatal"}))[0].major.value is True
    assert bleeds(case(reaction={"outcome": None}, seriousness={"death": True}))[0].major.value is None


def test_blood_loss_is_not_charged_to_every_bleed():
    reactions = (replace(MELENA, evidence=("Hb",)), Reaction("epistaxis"))
    one = case(narrative="Hb fell from 13 to 8 g/dL.", reactions=reactions, tests=(Investigation("Hb", result="8"),))
    assert [(each.tests, each.major.value) for each in bleeds(one)] == [(("Hb 8",), True), ((), None)]


@pytest.mark.parametrize(
    ("one", "score", "missing"),
    [
        (case({"dosages": ()}), 0.45, ("time to onset", "dose")),
        (case(reaction={"start": "2024"}), 0.7, ("exact time to onset",)),
        (case({"dosages": (replace(DOSAGE, start="2024-03"),)}), 0.9, ("exact time to onset",)),
        (case(patient=Patient(age_group="elderly")), 0.63, ("sex", "exact age")),
        (case(reactions=(MELENA, replace(MELENA, outcome="unknown"))), 0.85, ("outcome",)),
        (case(drugs=()), 0, ("suspect drug",)),
    ],
)
def test_vigigrade(one, score, missing):
    assert completeness(one) == assessment.Completeness(score, missing)


def test_questions_ask_once_for_what_is_missing():
    asked = assessment.questions(
        case(reactions=(Reaction("rash"), Reaction("fever"), Reaction("cough", outcome="recovered")))
    )
    assert assessment.OpenQuestion("outcome", ("rash", "fever")) in asked
    assert not [question for question in asked if question.name in ("age", "dose")]
    assert assessment.OpenQuestion("death_cause") in assessment.questions(case(seriousness={"death": True}))


def maybe(values):
    return st.sampled_from((None, *values))


DATES = maybe(("2024", "2024-03", "2024-03-04", "2023-12-31", "0001-01-01", "9999-12-31", "2024-02-30", "soon"))
NAMES = st.sampled_from(("", "{0}", "melena", "warfarin", "뇌출혈")) | st.text(max_size=8)
DOSAGES = st.tuples(st.builds(Dosage, start=DATES, end=DATES))
DRUGS = st.builds(Drug, NAMES, maybe(scheme.ROLES[:3]), action=maybe(scheme.CHOICES["action"]), dosages=DOSAGES)
HELD = st.lists(st.sampled_from(CRITERIA), max_size=1).map(tuple)
REACTIONS = st.builds(Reaction, NAMES, start=DATES, end=DATES, outcome=maybe(OUTCOMES), criteria=HELD)
CASES = st.builds(
    case,
    narrative=st.text(max_size=40),
    drugs=st.lists(DRUGS, max_size=3).map(tuple),
    reactions=st.lists(REACTIONS, max_size=3).map(tuple),
    report=st.builds(Report, day_zero=DATES, onset=DATES, outcome=maybe(OUTCOMES)),
    patient=st.builds(Patient, birth_date=DATES, death_date=DATES),
)


@given(CASES)
def test_any_case_gets_allowed_values_with_reasons(one):
    product = Product(("warfarin",), label_version="1", reactions=(LabelledReaction("melena"),))
    for each in assessment.pairs(one, Settings(products=(product,))):
        assert each.who_umc.value in scheme.CATEGORIES
        assert each.rechallenge.value in (None, *RECHALLENGES)
        assert list(each.naranjo) == list(NARANJO)
        assert all(answer.reason for answer in (each.onset, each.expected, each.who_umc, *each.naranjo.values()))
    for finding in findings(one, Settings()):
        fields = CRITERIA if finding.section == "seriousness" else [f.name for f in FIELDS.get(finding.section, ())]
        assert finding.field in (None, *fields)
    assert 0 <= completeness(one).score <= 1
    assert all(bleed.major.reason for bleed in bleeds(one))
    assert all("?" in worded(each, one, lang) for each in assessment.questions(one) for lang in LANGUAGES)
