"""The proposed case, by the shipped model on a real database."""

import json
import random
from dataclasses import replace

import pytest

from app.case.model import Case, Reaction
from app.errors import UserError
from app.review import site_defaults
from app.review.proposal import proposed_case
from app.review.state import Review
from app.review.training_labels import labels
from app.review.verbs import form, signs, spans
from app.settings import Settings
from inference import scheme
from inference.deciding import decider

BLEED = (
    "A 68-year-old woman with atrial fibrillation took Eliquis (apixaban) 5 mg twice daily from 3 March 2024. "
    "On 20 April 2024 she had black stools and dizziness, and was admitted with a gastrointestinal haemorrhage. "
    "Apixaban was stopped and she was given omeprazole. The bleeding resolved."
)


def names(review, section):
    return [item.name.casefold() for item in review.items[section]]


def span(review, words):
    return next(each for each in review.spans.by_id.values() if each.words == words)


def test_one_bleed_is_one_reaction_and_a_brand_is_its_substance(analysed):
    case = proposed_case(analysed(BLEED), 1)
    (reaction,), (suspect, treatment) = case["reactions"], case["drugs"]
    assert (reaction["name"], reaction["outcome"]) == ("gastrointestinal haemorrhage", "recovered")
    assert reaction["signs"] == ["black stools", "dizziness"]
    assert (suspect["role"], suspect["action"], suspect["indication"]) == (
        "suspect",
        "withdrawn",
        "atrial fibrillation",
    )
    assert [(row["dose"], row["interval_hours"], row["start"]) for row in suspect["dosages"]] == [
        ("5 mg", 12, "2024-03-03")
    ]
    assert (treatment["name"], treatment["role"]) == ("omeprazole", "treatment")
    assert [each["name"] for each in case["history"]] == ["atrial fibrillation"]


@pytest.mark.parametrize(
    "text",
    [
        "After amoxicillin he had a headache, nausea and diarrhoea. All symptoms resolved within two days.",
        "Sous amoxicilline, cet homme a eu des céphalées, des nausées et une diarrhée. Tous les symptômes ont disparu.",
        "남자 환자로 아목시실린 복용 후 두통, 오심, 설사 발생. 이틀 뒤 증상 모두 소실됨.",
    ],
)
def test_an_outcome_that_is_told_once_reaches_every_reaction(analysed, text):
    case = proposed_case(analysed(text), 1)
    assert [each.get("outcome") for each in case["reactions"]] == ["recovered"] * 3
    assert case["sex"] == "male"


def test_a_death_has_its_date_and_cause_and_is_never_accepted_in_bulk(workspace, analysed):
    review = analysed(
        "A 71-year-old man on methotrexate developed pancytopenia and septic shock on 2 May 2023. "
        "He died of septic shock on 6 May 2023."
    )
    case = proposed_case(review, 0)
    assert (case["death_date"], case["cause_of_death"]) == ("2023-05-06", "septic shock")
    assert "death" in case["serious"]
    left = workspace.apply(review, spans.accept_confident(review, 0)).case
    assert (left.patient.death_date, left.patient.cause_of_death) == (None, None)
    assert "fatal" not in [reaction.outcome for reaction in left.reactions]


def test_a_prediction_ticks_no_criterion(analysed):
    review = analysed("Two days after the vaccine he had a massive stroke with left hemiplegia, and was intubated.")
    assert review.triage.look_first and any(each.predicted for each in review.criteria.values())
    assert not any(review.criteria[name].applies for name in ("death", "disability"))


def test_signs_leave_with_their_reaction_until_one_is_made_a_reaction(workspace, analysed):
    review = analysed(BLEED)
    review = workspace.apply(review, spans.accept_items(review, review.items["reactions"]))
    assert [(each.name, each.signs) for each in review.case.reactions] == [
        ("gastrointestinal haemorrhage", ("black stools", "dizziness"))
    ]
    review = workspace.apply(review, signs.promote(review, span(review, "dizziness")))
    assert {each.name: each.signs for each in review.case.reactions} == {
        "dizziness": (),
        "gastrointestinal haemorrhage": ("black stools",),
    }
    diagnosis = next(item for item in review.items["reactions"] if item.name != "dizziness")
    review = workspace.apply(review, signs.nest_under(review, span(review, "dizziness"), diagnosis))
    assert [each.signs for each in review.case.reactions] == [("black stools", "dizziness")]


def test_the_signs_of_a_rejected_diagnosis_are_suggested_in_its_place(workspace, analysed):
    review = analysed(BLEED)
    review = workspace.apply(review, form.remove_item(review, review.items["reactions"][0]))
    assert names(review, "reactions") == ["black stools", "dizziness"] and not review.case.reactions


def test_a_fatal_reaction_cannot_become_a_sign(analysed):
    review = analysed("On clozapine she developed a rash. Later she developed myocarditis and died of the myocarditis.")
    rash = next(item for item in review.items["reactions"] if item.name == "rash")
    with pytest.raises(UserError, match="fatal outcome"):
        signs.nest_under(review, span(review, "myocarditis"), rash)


def test_a_coded_term_and_the_narratives_wording_are_one_reaction(analysed):
    review = analysed("He had a fever the day after the flu vaccine.", reactions=(Reaction("Pyrexia"),))
    (item,) = review.items["reactions"]
    assert (item.name, [each.words for each in item.mentions]) == ("Pyrexia", ["fever"])


def test_a_listed_term_takes_in_a_wording_of_its_meaning_but_no_opposite_or_graver_event(analysed):
    listed = tuple(map(Reaction, ("Tinnitus", "Hypertension", "Hypersensitivity")))
    review = analysed("After the injection she had ringing in the ears, anaphylaxis and hypotension.", reactions=listed)
    words = {item.name: [each.words for each in item.mentions] for item in review.items["reactions"]}
    assert words["Tinnitus"] and not words["Hypertension"] and not words["Hypersensitivity"]
    assert words["anaphylaxis"] == ["anaphylaxis"]


def test_a_reviewed_case_teaches_its_decisions(workspace, analysed):
    review = analysed(BLEED)
    review = workspace.apply(review, spans.accept_items(review, [*review.items["reactions"], review.items["drugs"][0]]))
    answer = labels(workspace.apply(review, signs.promote(review, span(review, "dizziness"))))["answer"]
    assert [(each["names"][0], each["signs"]) for each in answer["reactions"]] == [
        ("dizziness", []),
        ("gastrointestinal haemorrhage", [["black stools"]]),
    ]
    assert {"eliquis", "apixaban"} <= {name.casefold() for name in answer["drugs"][0]["names"]}
    assert ["omeprazole"] in answer["optional"]


@pytest.mark.parametrize("seed", range(6))
def test_no_finding_or_drug_is_hidden_in_any_text(analysed, seed):
    chance, sentences = random.Random(seed), [*BLEED.split(". "), "발열 없음", "ATCD : HTA\n- asthme", "()", "😀 J3"]
    words = " ".join(chance.choices(sentences, k=8)).split(" ")
    review = analysed(" ".join(word for word in words if chance.random() > 0.15))
    stated = [s for s in review.spans.by_id.values() if s.type in ("drug", *scheme.FINDINGS) and s.entity.occurred]
    assert stated and all(review.items_of(each) or review.folded_of(each) for each in stated)
    assert all(each.name in review.text.text for each in stated)


def test_a_long_report_is_decided_in_parts_and_its_last_line_counts(analysed, monkeypatch):
    monkeypatch.setattr(decider, "MOST_SPANS", 20)
    review = analysed(" ".join([BLEED] * 4) + " She later developed sepsis and died.")
    assert names(review, "reactions").count("gastrointestinal haemorrhage") == 1
    assert "sepsis" in names(review, "reactions") and review.criteria["death"].applies


def test_the_command_proposes_what_the_window_does(run, tmp_path, analysed, analyser):
    texts = [{"id": 1, "text": BLEED}, {"id": "empty", "text": ""}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, texts)))
    assert run("propose", tmp_path / "in.jsonl", "-o", tmp_path / "out.jsonl", "--device", "cpu")[0] == 0
    bleed, empty = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    assert bleed == {"id": 1, **proposed_case(analysed(BLEED), analyser.pack.manifest.confident)}
    assert (empty["id"], empty["reactions"], empty["drugs"]) == ("empty", [], [])


@pytest.mark.parametrize(
    ("text", "patient"),
    [
        ("Night note 26/11/20: 84F, 44kg, on enoxaparin, with a haematoma.", (84, "female")),
        ("Pharmacy call. 42M on voriconazole has hallucinations.", (42, "male")),
        ("Incident form. Pt: M / 45, wheeze after iohexol.", (45, "male")),
        ("Garde. H 33a, priapisme sous quétiapine.", (33, "male")),
        ("경과기록 F/36. 메티마졸 복용 후 발열.", (36, "female")),
        ("Rash after cefazolin. 16F Foley was placed.", (None, None)),
        ("Rash after cefazolin. Temp: 94F.", (None, None)),
    ],
)
def test_age_and_sex_in_one_word(analysed, text, patient):
    case = proposed_case(analysed(text), 1)
    assert (case.get("age_years"), case.get("sex")) == patient


def test_accepting_every_suggestion_exports_what_was_proposed(workspace, analysed):
    review = analysed(
        "A 52-year-old female patient received BNT162B2 on 04Jan2021 at single dose for COVID-19 immunization. "
        "On 05Jan2021 she experienced a headache. Medical history included asthma."
    )
    proposed = review.proposed
    assert (proposed.drugs[0].indication, [each.name for each in proposed.history]) == (
        "COVID-19 immunization",
        ["asthma"],
    )
    review = workspace.apply(review, spans.accept_items(review, review.open_items))
    assert (review.case.drugs, review.case.history) == (proposed.drugs, proposed.history) and not review.open_items
    (aside,) = review.items["report"][0].folded
    review = workspace.apply(review, spans.accept(review, aside.mentions[0]))
    assert {each.name for each in review.case.history} == {"asthma", "COVID-19 immunization"}


@pytest.mark.parametrize(
    ("name", "died"),
    [("Sudden death", True), ("DÉCÈS", True), ("사망", True), ("Foetal death", False), ("Fear of death", False)],
)
def test_a_death_that_is_listed_only_as_a_reaction_is_proposed(name, died):
    case = Case("sheet", "1", "A little tired.", reactions=(Reaction(name),))
    assert Review(0, (case,), Settings()).criteria["death"].applies == died


def test_the_sites_country_is_not_proposed_for_a_report_in_a_foreign_language(analysed):
    review = analysed("Une éruption est apparue chez la patiente après la prise d'amoxicilline.")
    for country, proposed in (("BE", {"reporter": {"country": "BE"}}), ("KR", {})):
        assert site_defaults.proposed(replace(review, settings=Settings(country=country))) == proposed


def test_two_drugs_with_like_names_stay_two_and_keep_their_own_doses(analysed):
    text = (
        "Elle prenait de la colchicine 1 mg par jour pour une goutte. La clarithromycine 500 mg deux fois par jour "
        "a été ajoutée pour une bronchite. Une pancytopénie est apparue, et la colchicine a été arrêtée."
    )
    doses = {d["name"]: [row["dose"] for row in d["dosages"]] for d in proposed_case(analysed(text), 1)["drugs"]}
    assert doses == {"colchicine": ["1 mg"], "clarithromycine": ["500 mg"]}
