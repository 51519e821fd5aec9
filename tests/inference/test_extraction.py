"""The shipped pack on sentences of our own, on odd text, and on a fixed sample of dev."""

import unicodedata
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference import evaluation
from inference.extraction import tags
from inference.training import corpora

PLAIN = "She developed a rash after amoxicillin 500 mg."


def analyse(analyser, text):
    (result,) = analyser.analyse([text])
    for entity in result["entities"]:
        entity["words"] = text[entity["start"] : entity["end"]]
    return result


def found(analyser, text):
    return {(entity["words"], entity["type"]) for entity in analyse(analyser, text)["entities"]}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "He had headache, dizziness and itching on naproxen.",
            {"headache": "ade", "dizziness": "ade", "itching": "ade", "naproxen": "drug"},
        ),
        ("Patient with a history of asthma. Hives after cefalexin.", {"asthma": "disease", "Hives": "ade"}),
        (
            "Femme de 61 ans, vomissements sous tramadol 50 mg.",
            {"61 ans": "age", "vomissements": "ade", "tramadol": "drug", "50 mg": "dose"},
        ),
        ("아스피린을 복용한 후 두통이 발생함.", {"아스피린": "drug", "두통": "ade"}),
    ],
)
def test_plain_reports(analyser, text, expected):
    assert set(expected.items()) <= found(analyser, text)


@pytest.mark.parametrize(
    ("text", "assertion"),
    [
        ("She denied any nausea.", "negated"),
        ("The nausea resolved.", "occurred"),
        ("There was no improvement in the nausea.", "occurred"),
    ],
)
def test_what_negates(analyser, text, assertion):
    assert [e["assertion"] for e in analyse(analyser, text)["entities"] if e["words"] == "nausea"] == [assertion]


def test_a_drug_that_is_listed_as_concomitant_is_one(analyser):
    text = "Rash after cefaclor. Concomitant medication: atenolol 50 mg daily."
    roles = {e["words"]: e["role"] for e in analyse(analyser, text)["entities"] if e["type"] == "drug"}
    assert roles == {"cefaclor": "suspect", "atenolol": "concomitant"}


def test_a_span_ends_with_its_paragraph_and_without_a_stray_bracket(analyser):
    spans = found(analyser, "Rash after methotrexate (MTX). History: spinal stenosis\n\nTests: none")
    assert ("MTX", "drug") in spans and not any("\n" in words for words, _ in spans)


@pytest.mark.parametrize("text", ["", " \n", "?!... --", "😀😀", "\0"])
def test_text_without_words_has_no_spans(analyser, text):
    assert found(analyser, text) == set()


@pytest.mark.parametrize("before", ["😀👩‍⚕️ ", "Report\r\n\r\n", "ﬁ ½ ™ … ", "e\u0301te\u0301. ", "\ufeff"])
def test_offsets_count_code_points(analyser, before):
    assert {("rash", "ade"), ("amoxicillin", "drug"), ("500 mg", "dose")} <= found(analyser, before + PLAIN)


@pytest.mark.parametrize("text", ["Éruption cutanée et fièvre après céfixime.", "아스피린을 복용한 후 두통이 발생함."])
def test_decomposed_text_gives_the_same_spans(analyser, text):
    decomposed = found(analyser, unicodedata.normalize("NFD", text))
    assert {(unicodedata.normalize("NFC", words), kind) for words, kind in decomposed} == found(analyser, text) != set()


@given(st.integers(0, 2**32), st.integers(1, 5))
def test_the_tags_are_the_best_in_which_no_span_goes_on_without_beginning(seed, words):
    scores = np.random.default_rng(seed).normal(size=(words, 5)).astype(np.float32)
    lawful = (
        path
        for path in product(range(5), repeat=words)
        if all(tag not in (2, 4) or before in (tag - 1, tag) for before, tag in pairwise((0, *path)))
    )
    assert tuple(tags._viterbi(scores)) == max(lawful, key=lambda path: scores[range(words), path].sum())


def test_the_end_of_100000_characters_without_a_full_stop_is_read(analyser):
    text = "the ward round went on as usual and nothing was noted " * 1852 + "then he had a seizure and died"
    result = analyse(analyser, text)
    assert ("seizure", len(text) - 16) in {(entity["words"], entity["start"]) for entity in result["entities"]}
    assert result["look_first"] and result["outcomes"]["death"]["predicted"]


@given(
    st.lists(
        st.sampled_from([*PLAIN.split(), " ", " ", "\r\n", "두통이", "fièvre"]) | st.text(max_size=4), max_size=30
    ).map("".join)
)
def test_spans_are_whole_trimmed_and_apart(analyser, text):
    result = analyse(analyser, text)
    spans = [entity for entity in result["entities"] if entity["type"] != "causality"]
    assert all(entity["words"] == entity["words"].strip() != "" and entity["end"] <= len(text) for entity in spans)
    assert all(one["end"] <= other["start"] for one, other in pairwise(spans))
    assert all(max(link["head"], link["tail"]) < len(result["entities"]) for link in result["relations"])


@pytest.mark.parametrize(
    ("corpus", "count", "floors"),
    [
        ("fda_vaers", 30, {"lenient all": 0.81, "relation all": 0.59}),
        ("phee", 200, {"lenient ade": 0.89, "lenient drug": 0.89}),
        ("quaero", 200, {"lenient ade|disease": 0.79, "lenient drug": 0.77}),
        ("korean", 60, {"lenient all": 0.68}),
        ("written", 400, {"lenient all": 0.925, "relation all": 0.835, "label role": 0.83, "whole frames": 0.71}),
    ],
)
def test_no_regression_on_a_fixed_sample_of_dev(analyser, shared, corpus, count, floors):
    gold = (corpora.written("dev") if corpus == "written" else corpora.public(shared, f"{corpus}.dev"))[:count]
    scores = evaluation.evaluate(gold, analyser.analyse([document["text"] for document in gold]))
    assert {name: scores[name]["f1"] for name, floor in floors.items() if scores[name]["f1"] < floor} == {}


@pytest.mark.parametrize(
    ("text", "words", "amount"),
    [
        ("She takes clonidine .2mg at night and felt dizzy.", ".2mg", 0.2),
        ("Given epinephrine 1:1000 .3 mL for hives.", ".3 mL", 0.3),
        ("Somnolence sous alprazolam ,5 mg le soir.", ",5 mg", 0.5),
    ],
)
def test_a_dose_takes_in_its_decimal_point(analyser, text, words, amount):
    doses = [each for each in analyse(analyser, text)["entities"] if each["type"] == "dose"]
    assert (words, amount) in [(each["words"], each.get("value", {}).get("amount")) for each in doses]


@pytest.mark.parametrize("days", ["4-13 March 2025", "March 4-13, 2025", "from 4 to 13 March 2025"])
def test_a_range_of_days_is_two_dates(analyser, days):
    entities = analyse(analyser, f"She took amoxicillin {days} and had a rash.")["entities"]
    assert [each["value"] for each in entities if each["type"] == "date"] == ["2025-03-04", "2025-03-13"]


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("She had a cardiac arrest after amiodarone and survived.", []),
        ("A man who has survived eleven years with a sarcoma had a rash after docetaxel.", []),
        ("Il a survécu à un choc anaphylactique après amoxicilline.", []),
        ("Hepatitis after isoniazid. The patient did not survive.", ["fatal"]),
        ("Hépatite sous isoniazide. Elle n'a pas survécu.", ["fatal"]),
    ],
)
def test_survival_is_no_outcome_unless_it_is_denied(analyser, text, outcomes):
    assert [each["value"] for each in analyse(analyser, text)["entities"] if each["type"] == "outcome"] == outcomes
