"""Set wordings that the model misreads, on the shipped pack."""

import pytest


def spans(analyser, text, key):
    (result,) = analyser.analyse([text])
    return {text[entity["start"] : entity["end"]]: entity.get(key) for entity in result["entities"]}


@pytest.mark.parametrize(
    ("text", "words", "assertions"),
    [
        ("On atorvastatin she has not been able to sleep because of pain.", "not been able to sleep", {"occurred"}),
        (
            "Toux sous amiodarone. Le scanner ne permet pas d'éliminer une fibrose.",
            "fibrose",
            {"occurred", "hypothetical"},
        ),
        ("Toux sous amiodarone. Pas de fièvre.", "fièvre", {"negated"}),
        ("Nausea on codeine. Ibuprofen is contraindicated.", "Ibuprofen", {"contraindicated"}),
        ("Rash on cefaclor. Her brother died ten years ago.", "died", {"other_person"}),
        ("She took warfarin and died.", "died", {"occurred"}),
    ],
)
def test_what_a_wording_asserts(analyser, text, words, assertions):
    assert spans(analyser, text, "assertion")[words] in assertions


@pytest.mark.parametrize(
    ("text", "denial", "illness"),
    [
        ("Medical history: asthma, NKDA. She took amoxicillin and developed a rash.", "NKDA", "asthma"),
        ("Allergies: NKA. PMH: hypertension. Hives after ibuprofen.", "NKA", "hypertension"),
        ("Hx of diabetes, N.K.D.A., NKFA. Fever after the vaccine.", "N.K.D.A", "diabetes"),
        ("Hx of diabetes, NKFA. Fever after the vaccine.", "NKFA", "diabetes"),
        ("History: gout, nkda. Nausea on allopurinol.", "nkda", "gout"),
        ("Rash on cefaclor.\nMedical history:\n[x] Asthma\n[x] NKDA", "NKDA", "Asthma"),
    ],
)
def test_no_known_allergies_in_letters_is_a_denial(analyser, text, denial, illness):
    found = spans(analyser, text, "assertion")
    assert found[illness] == "occurred"
    assert {said for words, said in found.items() if words in denial or denial in words} <= {"negated"}


def test_a_family_history_in_running_text_is_another_persons(analyser):
    text = "She has asthma. There is a family history of epilepsy and colon cancer. She had a rash on cefaclor."
    found = spans(analyser, text, "assertion")
    assert [found[each] for each in ("asthma", "epilepsy", "rash")] == ["occurred", "other_person", "occurred"]


def test_a_brand_and_its_substance_share_a_role(analyser):
    roles = spans(analyser, "She took Zoloft (sertraline hydrochloride) 50 mg daily and developed tremor.", "role")
    assert roles["Zoloft"] == roles["sertraline hydrochloride"] == "suspect"


@pytest.mark.parametrize("dot", "ㆍ·")
def test_a_korean_list_joined_by_dots_is_several_findings(analyser, dot):
    findings = ["두통", "설사", "복통"]
    assert set(findings) <= set(spans(analyser, f"메트포르민 복용 후 {dot.join(findings)}이 발생함.", "type"))


@pytest.mark.parametrize(
    ("text", "death"),
    [
        ("My Symbicort expired and I got wheezy.", False),
        ("I got a headache because the Lantus had expired.", False),
        ("Patient on warfarin expired.", True),
        ("The woman who was given the morphine expired.", True),
        ("His Ventolin expired, and he died of an asthma attack.", True),
    ],
)
def test_a_drug_that_expired_is_no_death(analyser, text, death):
    (result,) = analyser.analyse([text])
    stated = any(prompt["criterion"] == "death" and not prompt.get("set_aside") for prompt in result["prompts"])
    assert stated == result["outcomes"]["death"]["predicted"] == death
