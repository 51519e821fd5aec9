"""An answer or a box belongs to its own label, in the triage and in the spans."""
# ruff: noqa: E501

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.text.folding import fold
from inference.triage.cues import CueFinder

# Each form with the criteria that count in it, by their initials: death, hospitalisation, life-threatening, disability.
FORMS = """
Patient died: No :: -
Death: no\\nhospitalised: yes :: h
death: no\\nadmitted to hospital on Friday :: h
Recovered: no Died: yes :: d
Allergies: no\\nDeath: Yes :: d
No allergies no Death: Yes :: d
Results in death: No Seriousness criteria-Life threatening: Yes Seriousness criteria-Caused/prolonged hospitalization: No :: l
It was not serious, with seriousness criteria-Results in death: No; Life threatening: No :: -
Cause of the patient's death: none :: d
Found at 6:30, rushed in, pronounced dead, cause SIDS: :: d
Death: No Hospitalization: No The rash cleared. :: -
Did the event result in the death of the patient? No :: -
Died (yes/no): no\\nIf yes, date of death:\\nWas an autopsy performed?\\nOutcome: recovering :: -
When did the patient die?\\nDate: 3 May\\nAutopsy: yes :: d
_ Death\\nX Hospitalisation\\n__ Life-threatening :: h
Death=N, Hospitalised=Y, Disabling=Y :: h i
Did the patient die? No. Was the patient admitted to hospital? Yes :: h
Did the patient die? Yes :: d
Did the reaction result in death? No :: -
Death (Y/N): N :: -
Death - No\\nHospitalisation - Yes :: h
Death\\tNo\\nLife-threatening\\tYes :: l
| Death | No |\\n| Hospitalisation | Yes | :: h
Death ........ No :: -
Death No\\nHospitalisation Yes :: h
Death | Hospitalised | Disabled\\nNo | Yes | No :: h
Hospitalised | Death\\nNo | Yes :: d
| Death | Life-threatening |\\n|---|---|\\n| N | Y | :: l
Décès\\tHospitalisation\\nNon\\tOui :: h
사망   입원   장애\\n아니오   예   아니오 :: h
사망 | 입원\\nX | O :: h
Death | Hospitalised\\n | X :: h
Death | Hospitalised\\n☒ | ☐ :: d
Death Hospitalised\\nNo Yes :: h
Age | Sex | Death\\n54 | F | No :: -
Death | Hospitalised\\nNo | No\\nYes | No :: d
Outcome | Death\\nAutopsy | No :: d
Reaction | Outcome | Fatal\\nrash | recovered | No :: -
Drug | Reaction | Outcome | Fatal\\nwarfarin | bleed | ongoing | No\\nwarfarin | stroke | unknown | Yes :: d
Sex | Male | Outcome | Death\\nAge | seventy | Autopsy | No :: d
Recovered | Death\\nNo | 2026-11-02 :: d
Death:\\nNo\\nHospitalisation:\\nYes :: h
Death\\nNo\\nHospitalisation\\nYes :: h
Death:\\nHospitalisation: yes :: h
Death: Yes/No\\nHospitalisation: Yes/No :: -
Death: N/A. Disability: none :: -
Patient died: unknown :: -
Death or life-threatening: no :: -
Mild cough on ramipril Death: No :: -
Fatal: no (recovered) :: -
Outcome: recovered\\nDate of death: ____\\nCause of death:\\nReporter: nurse :: -
Date of death:\\nAutopsy: N/A\\nCause of death: ____ :: -
Death: no\\nCause of death: none\\nAutopsy performed: no :: -
Patient alive: no :: d
Product expired: yes :: -
Cause of death: unknown :: d
Cause of death: none :: d
Autopsy: no :: d
Death related to the drug: no :: d
Was the death expected? No :: d
Treatment before death: none :: d
Date died: unknown :: d
She died: no autopsy was done. :: d
She died - no cause was found. :: d
The patient died no\\nautopsy was done :: d
Patient died at home treatment received: no :: d
Patient died cause of death: n/a :: d
DEATH:\\nDate: 3 May\\nCause: sepsis :: d
Death:\\n- cause: sepsis :: d
Death:\\nThe patient was found in bed. :: d
Hospitalised: no\\nThe patient died at home. :: d
☐ Death ☒ Hospitalisation ☐ Disability :: h
☒ Death ☐ Hospitalisation :: d
☒ Death ☐ None :: d
Death ☒ None ☐ :: d
Death ☐ Hospitalisation ☒ Disability ☐ :: h
Death ☒ Hospitalisation ☐ :: d
Death: ☐ Hospitalisation: ☒ :: h
Seriousness ☐ Death ☒ Hospitalisation :: h
Seriousness: [ ] death [x] life-threatening [ ] disability :: l
Seriousness: death [ ], life-threatening [X], disability [ ]. She went home. :: l
Death [ ] Hospitalisation [x] Outcome: recovered :: h
Death[ ] Hospitalisation[x] she is well now :: h
( ) Death (x) Hospitalisation :: h
Death () Hospitalisation (*) :: h
- [ ] Death\\n- [x] Hospitalisation :: h
1. Death ☐\\n2. Hospitalisation ☑ :: h
☐ patient died\\n☒ life threatening\\n☐ involved persistent or significant disability :: l
☐ The reaction led to the patient's death\\n☐ Autopsy done :: -
□ Death\\n□ Hospitalisation :: -
○ Fatal ● Recovered ○ Unknown :: -
○ Fatal\\n● Recovered :: -
\uf0a8 Death \uf0fe Hospitalisation :: h
Death ✗ Hospitalisation ✓ :: h
Death ✗ :: d
Death ☐ Yes ☒ No Hospitalisation ☒ Yes ☐ No :: h
Death ☒ Yes ☐ No\\nHospitalisation ☐ Yes ☐ No ☒ Unknown :: d
Death: Yes ☐ No ☒\\nLife-threatening: Yes ☒ No ☐ :: l
Death: Yes [x] No [ ] :: d
Patient died?\\n☐ Yes\\n☒ No :: -
Patient died?\\n☒ Yes\\n☐ No :: d
Patient died: ☒ No :: -
Patient died: ☒ Yes :: d
☐ Yes ☒ No Patient died\\n☒ Yes ☐ No Hospitalised :: h
Death ☐ Yes ☐ No :: -
☒ Not hospitalised ☐ Hospitalised :: -
☒ Non-fatal :: -
☐ Recovered Patient died on Monday. :: d
☐ Recovered ☐ Hospitalised the patient died on Monday :: d
☐ Death\\nHe died a week after this form was filled in. :: d
□ Patient died of sepsis :: d
■ No hospitalisation was needed :: -
The patient died on ( ) at home. :: d
Décès : non\\nHospitalisation : oui :: h
Hospitalisation : non\\nDécès : oui :: d
Le patient est-il décédé ? Non :: -
Pronostic vital engagé : non ; invalidité ou incapacité : non :: -
Décès lié au médicament : non :: d
Cause du décès : inconnue :: d
Date du décès : __/__/____ :: -
Décès : non expliqué :: d
Gravité : ☐ Décès ☒ Hospitalisation ou prolongation d'hospitalisation ☐ Mise en jeu du pronostic vital :: h
Décès ☐ Oui ☒ Non :: -
Décès : oui ☒ non ☐ :: d
사망: 아니오\\n입원: 예 :: h
입원: 없음\\n사망: 있음 :: d
사망 여부 : 무, 입원 여부 : 유 :: h
사망： 해당 없음 :: -
사망 여부: X\\n입원 여부: O :: h
사망(X) 입원(O) :: h
사망( ) 입원(X) :: h
사망(-), 입원(+) :: h
□사망 ■입원 또는 입원기간 연장 □생명의 위협 :: h
■ 사망 □ 입원 □ 해당 없음 :: d
사망□ 입원■ 생명의 위협□ :: h
□ 사망\\n□ 중대한 불구나 기능저하\\n■ 기타 :: -
사망 □ 예 ■ 아니오 :: -
사망 원인: 불명 :: d
사망과의 인과관계: 없음 :: d
□ 경과\\n○ 환자 사망 :: d
□ 패혈증으로 사망 :: d
■ 경과\\n□ 다음 날 환자가 사망함 :: d
생존 여부: 아니오 :: d
"""
INITIALS = {"death": "d", "hospitalisation": "h", "life_threatening": "l", "disability": "i"}
ROWS = [row.replace("\\n", "\n").replace("\\t", "\t").split(" :: ") for row in FORMS.strip().split("\n")]
MILD = "Mild rash after naproxen, gone the next day.\n"
EMPTY_FORMS = [
    "☐ Patient died\n☐ Life-threatening\n☐ Admitted to hospital\n☐ Permanent disability\n☐ Intensive care",
    "Death: No. Hospitalisation: No. Life-threatening: No. Autopsy: No.",
    "Death [ ] Life-threatening [ ] Hospitalisation [ ]",
    "Décès : non\nHospitalisation : non\nMise en jeu du pronostic vital : non",
    "□ 사망 □ 생명의 위협 □ 입원",
]


def counted(text):
    cues = CueFinder().find(fold(text).text, None)
    return {INITIALS.get(cue.criterion) for cue in cues if not cue.hint and not cue.set_aside} - {None}


@pytest.mark.parametrize(("form", "expected"), ROWS)
def test_the_criteria_that_a_form_states(form, expected):
    spellings = (form, form.upper(), form.replace("\n", "\r\n"), unicodedata.normalize("NFD", form), MILD + form)
    assert [counted(text) for text in spellings] == [set(expected.split()) - {"-"}] * len(spellings)


LABELS = [
    {"d": "Death", "h": "Hospitalisation", "l": "Life-threatening", "i": "Disability"},
    {"d": "patient died", "h": "admitted to hospital", "l": "life threatening", "i": "permanent disability"},
    {"d": "Décès", "h": "Hospitalisation", "l": "Mise en jeu du pronostic vital", "i": "Invalidité"},
    {"d": "사망", "h": "입원", "l": "생명의 위협", "i": "중대한 불구"},
]
# The field when the answer is no, and when it is yes.
STYLES = [
    *((f"{{}}: {no}", f"{{}}: {yes}") for no, yes in (("No", "Yes"), ("non", "oui"), ("없음", "있음"), ("N", "Y"))),
    *((f"{no} {{}}", f"{yes} {{}}") for no, yes in (("☐", "☒"), ("[ ]", "[x]"), ("□", "■"), ("(-)", "(+)"))),
    *((f"{{}} {no}", f"{{}} {yes}") for no, yes in (("☐", "☑"), ("[ ]", "[X]"), ("□", "■"), ("(-)", "(+)"))),
    ("{} ☐ Yes ☒ No", "{} ☒ Yes ☐ No"),
    ("{} : oui [ ] non [x]", "{} : oui [x] non [ ]"),
]


@settings(derandomize=True, deadline=None, max_examples=400)
@given(
    st.sampled_from(LABELS),
    st.sampled_from(STYLES),
    st.sampled_from(["\n", "\r\n", "\n\n", " ", "   ", ", ", "; ", ". ", " | "]),
    st.permutations("dhli"),
    st.sets(st.sampled_from("dhli")),
)
def test_any_form_states_exactly_what_was_ticked(labels, style, separator, order, ticked):
    assert counted(MILD + separator.join(style[name in ticked].format(labels[name]) for name in order)) == ticked


@pytest.mark.parametrize("form", EMPTY_FORMS)
def test_what_a_form_denies_raises_no_probability(analyser, form):
    (triage,) = analyser.triage([MILD + form])
    assert not triage.look_first and all(outcome.probability < 0.1 for outcome in triage.outcomes.values())


@pytest.mark.parametrize("form", ["☒ Patient died ☐ Disability", "Admitted: no\nDécès : oui", "입원: 무\n사망: 유"])
def test_a_ticked_death_is_predicted(analyser, form):
    (triage,) = analyser.triage([MILD + form])
    assert triage.look_first and triage.outcomes["death"].predicted


@pytest.mark.parametrize(
    ("text", "occurred", "negated"),
    [
        ("Drug: naproxen\nItching: no\nNausea: yes\nFever: no\nRash: yes", ["Nausea", "Rash"], ["Itching", "Fever"]),
        ("Drug: naproxen\nReaction: nausea\nDeath: No", ["nausea"], ["Death"]),
        ("Drug: naproxen\nFever: no\nVomiting since Monday", ["Vomiting"], ["Fever"]),
        ("Drug: naproxen\nFever: no\nShe denies vomiting", [], ["Fever", "vomiting"]),
        ("Nausea after warfarin.\nWarfarin stopped: no", ["Warfarin"], ["stopped"]),
        ("Drug: naproxen\n☒ Rash\n☐ Itching\n☒ Nausea\n☐ Patient died", ["Rash", "Nausea"], ["Itching", "died"]),
        ("After naproxen: (-) fever, (+) rash, (-) chills", ["rash"], ["fever", "chills"]),
        ("Seen after naproxen. Nausea/vomiting (-/+), headache (++).", ["vomiting", "headache"], ["Nausea"]),
        ("Médicament : tramadol\nNausées : oui\nVertiges : non\nPrurit : oui", ["Nausées", "Prurit"], ["Vertiges"]),
        ("약물: 트라마돌\n구토: 예\n어지러움: 아니오\n입원: 무\n사망: 예", ["구토", "사망"], ["어지러움", "입원"]),
    ],
)
def test_a_span_takes_the_answer_to_its_own_label(analyser, text, occurred, negated):
    (result,) = analyser.analyse([text])
    found = {text[e["start"] : e["end"]]: e for e in result["entities"]}
    expected = dict.fromkeys(occurred, "occurred") | dict.fromkeys(negated, "negated")
    assert {words: found[words]["assertion"] for words in expected} == expected
    assert found[negated[0]]["assertion_source"] in ("answered_label", "tick_box", "plus_minus")
    assert not any("\n" in words or words.casefold() in ("no", "yes", "oui", "non", "예", "무") for words in found)


@pytest.mark.parametrize(
    "text",
    [
        "Nausea on codeine. The reaction was not fatal.",
        "Nausées sous codéine. Évolution non fatale.",
        "Her pen had expired in March and she felt sick.",
        "The nasal spray expired last year and stung a little.",
        "My glucose meter died so I skipped a dose.",
        "La pile de la pompe est morte, glycémie normale.",
    ],
)
def test_no_death_is_proposed(analyser, text):
    (result,) = analyser.analyse([text])
    assert not result["outcomes"]["death"]["predicted"]
    assert not [p for p in result["prompts"] if p["criterion"] == "death" and "set_aside" not in p]
    assert not [e for e in result["entities"] if e.get("value") == "fatal" and e["assertion"] == "occurred"]
