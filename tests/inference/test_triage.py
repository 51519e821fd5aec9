"""The bundled triage model, read as the queue reads it."""

import gzip
import json
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.scheme import OUTCOMES
from inference.triage import Triager

PACK = Path(__file__).parents[2] / "resources" / "pack"
MILD = {
    "en": "She had a mild headache after ibuprofen, which resolved the next day. ",
    "fr": "Elle a eu des nausées légères sous metformine, disparues le lendemain. ",
    "ko": "이부프로펜 복용 후 가벼운 두통이 있었으나 다음 날 호전되었다. ",
}
DEATHS = {
    "en": "The patient died on Monday.",
    "fr": "La patiente est décédée lundi.",
    "ko": "환자는 월요일에 사망하였다.",
}
WORDS = " ".join([*MILD.values(), *DEATHS.values(), "not admitted ER \r\n ﬁ İ œ 😀 e\u0301 ; 입원 없이"]).split(" ")


@pytest.fixture(scope="module")
def triager():
    return Triager(PACK)


@pytest.fixture(scope="module")
def assess(triager):
    return lambda text: triager.assess([text])[0]


def evidence(text, triage, outcome):
    return [text[start:end] for start, end in triage.outcomes[outcome].evidence]


@pytest.mark.parametrize(
    ("text", "outcome", "words"),
    [
        ("He took warfarin and died two days later.", "death", "died"),
        ("She was hospitalised with hyponatraemia on sertraline.", "hospitalisation", "hospitalised"),
        ("The rash on lamotrigine was life-threatening.", "life_threatening", "life-threatening"),
        ("She is disabled since taking ciprofloxacin.", "disability", "disabled"),
        ("Le patient est décédé sous méthotrexate.", "death", "décédé"),
        ("Elle a été hospitalisée pour une chute.", "hospitalisation", "hospitalisée"),
        ("와파린 복용 후 환자는 사망하였다.", "death", "사망하였다"),
        ("출혈로 입원하였다.", "hospitalisation", "입원하였다"),
    ],
)
def test_a_stated_outcome_is_predicted_with_its_words(assess, text, outcome, words):
    triage = assess(text)
    assert triage.look_first
    assert triage.outcomes[outcome].predicted
    assert evidence(text, triage, outcome) == [words]


@pytest.mark.parametrize(
    "text",
    [
        *MILD.values(),
        "Mild rash on amoxicillin. Her father died ten years ago.",
        "Nausea on metformin. He was not admitted.",
        "The patient is a nurse who works at a hospital. She had a sore arm.",
        "Severe headache after the tablets, gone by the evening.",
        "Prurit sous codéine. Sa mère est décédée il y a dix ans. Pas d'hospitalisation.",
        "복용 후 두통이 있었으나 입원하지 않았다.",
    ],
)
def test_what_only_looks_serious_is_not_flagged(assess, text):
    triage = assess(text)
    assert triage.assessed
    assert not triage.look_first


def test_an_emergency_visit_alone_proposes_no_criterion(assess):
    triage = assess("She went to the emergency room with hives and was sent home.")
    assert [name for name, outcome in triage.outcomes.items() if outcome.predicted] == ["er_visit"]
    assert [prompt.criterion for prompt in triage.prompts] == ["er_visit"]
    assert triage.serious < 0.1


@pytest.mark.parametrize("lang", MILD)
def test_a_death_in_the_last_line_of_a_long_narrative_counts(assess, lang):
    text = MILD[lang] * (100_000 // len(MILD[lang])) + DEATHS[lang]
    triage = assess(text)
    assert (triage.lang, triage.look_first, triage.outcomes["death"].predicted) == (lang, True, True)
    assert triage.outcomes["death"].evidence[0][0] > len(text) - len(DEATHS[lang])


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \r\n",
        "12345 ???",
        "Der Patient ist nach der Impfung verstorben.",
        "La paciente murió en su casa.",
        "Больной умер.",
        "Patient død.",
        MILD["en"] * 3 + "Patient gestorben.",
        MILD["en"] + "死亡",
        "患者は死亡しました。",
        MILD["en"] * 3 + "Die Patientin wurde am Morgen tot im Bett gefunden.",
    ],
)
def test_an_empty_or_foreign_text_is_not_assessed_and_goes_first(assess, text):
    triage = assess(text)
    assert (triage.assessed, triage.look_first, triage.outcomes, triage.serious) == (False, True, {}, None)


@pytest.mark.parametrize("lang", MILD)
@pytest.mark.parametrize(
    "saved", [str.upper, lambda text: unicodedata.normalize("NFD", text), lambda text: text.replace(" ", "\u00a0")]
)
def test_the_way_a_text_was_saved_changes_nothing(assess, lang, saved):
    text = MILD[lang] + DEATHS[lang]
    assert assess(saved(text)).serious == assess(text).serious


def test_a_site_term_is_plain_text_and_raises_a_prompt(assess):
    text = "Mild tendon pain (left) after the tablets."
    triage = Triager(PACK, ["Tendon pain (left)", ".*", " "]).assess([text])[0]
    assert [(text[p.start : p.end], p.criterion) for p in triage.prompts] == [
        ("tendon pain (left)", "medically_important")
    ]
    assert triage.look_first
    assert not assess(text).prompts


def test_a_term_that_was_set_aside_is_kept_for_the_reviewer(assess):
    triage = assess("Itching only, no anaphylaxis. Her brother died ten years ago.")
    assert [(p.criterion, p.set_aside) for p in triage.prompts] == [
        ("medically_important", "negated"),
        ("death", "other_person"),
    ]


@given(st.text() | st.lists(st.sampled_from(WORDS), max_size=30).map(" ".join))
def test_any_text_gets_a_coherent_answer(assess, text):
    triage = assess(text)
    spans = [(p.start, p.end) for p in triage.prompts] + [s for o in triage.outcomes.values() for s in o.evidence]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert triage.assessed or triage.look_first
    if triage.assessed:
        assert tuple(triage.outcomes) == OUTCOMES
        assert len(triage.combinations) == 8
        assert sum(triage.combinations.values()) == pytest.approx(1, abs=1e-5)
        assert triage.outcomes["death"].probability <= triage.serious <= 1


def test_real_serious_reports_are_flagged_and_most_others_are_not(triager, shared):
    with gzip.open(shared / "corpora" / "vaers.dev.jsonl.gz", "rt", encoding="utf-8") as lines:
        reports = [json.loads(line) for line in lines][::5]
    flags = [triage.look_first for triage in triager.assess([report["text"] for report in reports])]
    serious = [
        flag
        for flag, report in zip(flags, reports, strict=True)
        if any(ticked for name, ticked in report["outcomes"].items() if name != "er_visit")
    ]
    assert sum(serious) / len(serious) > 0.93
    assert sum(flags) / len(flags) < 0.4


@pytest.mark.parametrize("outcomes_only", [False, True])
def test_a_stream_of_texts_keeps_its_order_and_no_text_changes_another(analyser, outcomes_only):
    texts = ["She died. " * 150, "", *(f"Rash on day {day}." for day in range(70))]
    results = list(analyser.analyse(iter(texts), outcomes_only))
    assert [result["text"] for result in results] == texts
    for at in (0, 1, 2, 71):
        assert [results[at]] == list(analyser.analyse([texts[at]], outcomes_only))
