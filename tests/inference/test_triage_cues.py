"""The rules alone. Each sentence marks its one cue, with the criterion and any reason to set it aside."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.scheme import LANGUAGES
from inference.triage import IMPORTANT_EVENTS
from inference.triage.cues import CueFinder
from inference.triage.events import EVENT_GROUPS
from inference.triage.features import WINDOW, windows
from inference.triage.folding import fold

SENTENCES = {
    "en": [
        "The patient [expired|death] at noon.",
        "The vaccine had expired.",
        "The swelling died down and I was dead tired.",
        "My mother took the tablets and [died|death].",
        "Her mother reported that the baby [died|death].",
        "The patient's father [died|death other_person] of cancer.",
        "No [deaths|death negated] occurred.",
        "No pain, and he [passed away|death] in the night.",
        "The leaflet warns of [death|death hypothetical].",
        "She [almost died|life_threatening].",
        "The [fetus died|medically_important] at 20 weeks.",
        "He was not [admitted|hospitalisation negated].",
        "He admitted that he had missed a dose.",
        "She was [admitted|hospitalisation] with a rash.",
        "[Discharge was delayed|hospitalisation] by the rash.",
        "History of [stroke|medically_important history].",
        "[Anaphylaxis|medically_important] could not be ruled out.",
        "The baby has a [cleft lip|congenital_anomaly].",
        "Resident found [without pulse|medically_important].",
    ],
    "fr": [
        "Il est [décédé|death] hier.",
        "Elle n'est pas [décédée|death negated].",
        "Le père du patient est [mort|death other_person] d'un cancer.",
        "Je suis morte de fatigue.",
        "Aucune [hospitalisation|hospitalisation negated].",
        "Il a été [transféré en cardiologie|hospitalisation].",
        "Le [pronostic vital|life_threatening negated] n'a pas été engagé.",
        "[Œdème de Quincke|medically_important] sous ramipril.",
    ],
    "ko": [
        "환자는 [사망|death]하였다.",
        "환자의 아버지는 암으로 [사망|death other_person]하였다.",
        "[입원|hospitalisation negated]하지 않았다.",
        "진료 후 집으로 돌아가셨다.",
        "복용 후 [anaphylaxis|medically_important] 발생.",
        "[뇌졸중|medically_important history] 병력이 있다.",
        "근육 경련이 있었다.",
    ],
}
MARK = re.compile(r"\[(.+)\|(.+)\]")


def cues(text, lang):
    folded = fold(text)
    return [
        (text[slice(*folded.original(cue.start, cue.end))], f"{cue.criterion} {cue.set_aside or ''}".strip())
        for cue in CueFinder().find(folded.text, lang)
        if not cue.hint
    ]


@pytest.mark.parametrize(("lang", "marked"), [(lang, line) for lang, lines in SENTENCES.items() for line in lines])
def test_sentence(lang, marked):
    assert cues(MARK.sub(r"\1", marked), lang) == MARK.findall(marked)


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_listed_event_is_found(lang):
    found = {term: {kind for _, kind in cues(term, lang)} for term in IMPORTANT_EVENTS[lang]}
    assert found == {term: {"medically_important"} for term in IMPORTANT_EVENTS[lang]}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_the_list_shows_every_group_of_the_rules(lang):
    finder = CueFinder()
    sources = {cue.source for term in IMPORTANT_EVENTS[lang] for cue in finder.find(fold(term).text, lang)}
    assert {source.split(".")[1] for source in sources} == set(EVENT_GROUPS)


@given(st.text())
def test_folding_leads_back_into_the_original(text):
    folded = fold(text)
    spans = [folded.original(at, at + 1) for at in range(len(folded.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)


@given(st.integers(1, 5 * WINDOW))
def test_windows_leave_no_token_unread(length):
    assert {token for window in windows(length) for token in range(length)[window]} == set(range(length))
