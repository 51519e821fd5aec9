"""The rules alone. Each sentence marks its one cue, with the criterion and any reason to set it aside."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.scheme import LANGUAGES
from inference.text.folding import fold
from inference.text.rule_files import by_language, merged
from inference.triage.cues import CueFinder, _language
from inference.triage.features import WINDOW, windows
from inference.triage.pattern_index import PatternIndex

IMPORTANT_EVENTS = {
    lang: [term for group in file.values() for term in group] for lang, file in by_language("important_events").items()
}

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
        "Her husband [died|death] on Tuesday. He had been on rivaroxaban.",
        "His wife, who was on warfarin, [died|death] of a bleed.",
        "Her mother [died|death other_person] of cancer. She took ibuprofen and got heartburn.",
        "A man took colchicine. His wife [found him and he was dead|death].",
        "She was warned about bleeding and [died|death] of it.",
        "Family history of diabetes, [died|death] 3 days after an insulin error.",
        "Recovered: no [Died|death]: yes",
        "He [pased away|death].",
        "The pain passed two days later.",
        "History of asthma, [admitted|hospitalisation] with bronchospasm.",
        "[DRESS|medically_important] on allopurinol.",
        "She could not dress herself.",
        "Resident found [without pulse|medically_important].",
        "The man [deid|death] in the ambulance.",
        "No [daeth|death negated] occurred.",
        "She was [hostpitalised|hospitalisation] with a rash.",
        "The skin dried, and he had a decrased and then deceased appetite on the diet.",
        "She dyed her hair.",
        "Staining for programmed death ligand 1 was weak.",
        "He had a kidney from a deceased donor.",
        "Power in the legs was grade 5/5.",
        "She felt a fear of imminent [death|death hypothetical].",
        "I took the tablets and then read that someone [died|death other_person] of them.",
        "The family withdraws care [and expires|death] at dawn.",
        "[Lethal hepatitis|death] after isoniazid.",
        "Ward doctor [called to verify|death].",
        "The pharmacist called to verify the dose.",
        "Lactic acid build-up is a rare but potentially [fatal|death hypothetical] effect.",
        "The event did not cause/[prolong hospitalization|hospitalisation negated].",
        "Her [hospital course|hospitalisation] was stormy.",
        "He was [discharged the next day|hospitalisation].",
        "Bleeding, hypotension. [ITU|hospitalisation], fluids.",
        "A 40-year-old with [spina bifida|congenital_anomaly history] had a rash.",
        "A 4-year-old has [spina bifida|congenital_anomaly]; his mother took valproate.",
        "My son was [born without a thumb|congenital_anomaly].",
        "The [baby has a hole in the heart|congenital_anomaly].",
        "The baby has no ear infection.",
        "He [turned blue|warning_sign].",
        "He never [turned blue|warning_sign negated].",
        "[HDU for 3 days|hospitalisation].",
        "She is due to be [admitted|hospitalisation hypothetical] for a new hip.",
    ],
    "fr": [
        "La toux s'est éteinte en une semaine.",
        "Le patient [s'est éteint|death] dans la nuit.",
        "Il est déclaré [Delta Charlie Delta|death] à midi.",
        "On note un [décès|death other_person] chez un frère.",
        "Elle est admise en consultation.",
        "Il est [surveillé en réanimation|hospitalisation].",
        "Homme de 50 ans, [pied bot|congenital_anomaly history], urticaire sous aspirine.",
        "Papa est [parti au ciel|death].",
        "Le patient est [decdee|death].",
        "Le bébé a les yeux collés.",
        "Il a décidé d'arrêter.",
        "[Cinq jours de réa|hospitalisation].",
        "Repos, [hospitalisation|hospitalisation hypothetical] si récidive.",
        "Guérison oui / [décès|death negated] non",
        "Elle [est née sans pouce|congenital_anomaly].",
        "Elle [ne respirait plus|warning_sign].",
        "Il est [décédé|death] hier.",
        "Elle n'est pas [décédée|death negated].",
        "Le père du patient est [mort|death other_person] d'un cancer.",
        "Son mari est [mort|death] hier. Il prenait du Xarelto.",
        "Le médecin n'impute pas le [décès|death] au traitement.",
        "Antécédents d'asthme, [hospitalisation|hospitalisation] pour bronchospasme.",
        "Je suis morte de fatigue.",
        "Aucune [hospitalisation|hospitalisation negated].",
        "Il a été [transféré en cardiologie|hospitalisation].",
        "Le [pronostic vital|life_threatening negated] n'a pas été engagé.",
        "[Œdème de Quincke|medically_important] sous ramipril.",
    ],
    "ko": [
        "환자분이 [돌아가셧|death]어요.",
        "아이가 [손가락이 하나 없이 태어났|congenital_anomaly]어요.",
        "약사가 설명을 달리 했고, 선종하고는 무관하다.",
        "아기는 눈 이상 없이 태어났다.",
        "[입원|hospitalisation negated]을 권유하였으나 거절함.",
        "[깨워도 안 일어|warning_sign]났어요.",
        "환자는 [사망|death]하였다.",
        "환자의 아버지는 암으로 [사망|death other_person]하였다.",
        "[입원|hospitalisation negated]하지 않았다.",
        "환자는 아내가 지켜보는 가운데 [사망|death]하였다.",
        "아버지가 [돌아가셨|death]습니다. 저는 아들입니다. 와파린을 드시고 계셨습니다.",
        "[입원|hospitalisation]과 약물의 인과관계는 없음.",
        "리튬 중독으로 [입원|hospitalisation] 중인 환자입니다.",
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
    assert {source.split(".")[1] for source in sources} == set(merged("important_events"))


@given(st.text())
def test_folding_leads_back_into_the_original(text):
    folded = fold(text)
    spans = [folded.original(at, at + 1) for at in range(len(folded.text))]
    assert spans == sorted(spans)
    assert all(0 <= start < end <= len(text) for start, end in spans)


@given(st.integers(1, 5 * WINDOW))
def test_windows_leave_no_token_unread(length):
    assert {token for window in windows(length) for token in range(length)[window]} == set(range(length))


ATOMS = st.sampled_from([*"ab1사망 '.^$", "abab" * 4, "[ab]", "[^a]", "[a-c]", "[)|]", r"\d", r"\.", r"\(", r"\b"])
REPEATS = st.sampled_from(["", "", "?", "*", "+", "{2}", "{0,2}", "??"])
PATTERNS = st.recursive(
    ATOMS,
    lambda inner: st.one_of(
        st.lists(inner, max_size=4).map("".join),
        st.lists(inner, min_size=2, max_size=3).map("|".join),
        st.builds("{}{}){}".format, st.sampled_from(["(?:", "(", "(?=", "(?!", "(?s:"]), inner, REPEATS),
        st.builds("{}{}".format, st.sampled_from([*"ab사 ", "[ab]"]), REPEATS),
    ),
    max_leaves=8,
)


@settings(max_examples=300)
@given(PATTERNS, st.text("ab17٣사망 -'.", max_size=40))
def test_the_index_offers_a_pattern_wherever_it_matches(pattern, text):
    index, compiled, text = (
        PatternIndex([pattern]),
        re.compile(pattern.replace(" ", r"(?:[\s-]{1,6})")),
        text + "abab" * 5,
    )
    offered = {place.start() for place in re.finditer(index.places, text) if index.candidates(place[1])}
    assert offered >= {at for at in range(len(text)) if compiled.match(text, at)}


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_phrase_has_to_be_tried_at_every_word(lang):
    """Each such phrase adds a twentieth to the time of triage."""
    rules = _language(lang, ())
    assert [rules.phrases[number][2] for number in rules.index.candidates("xq")] == []


def test_the_index_passes_over_patterns_that_open_with_another_word():
    index = PatternIndex(["(?:re ?)?admitted", "(?:was|is) dead", "died", "사망"])
    heads = ("readmitted", "re", "admitted", "was", "wasp", "rash", "사망", "사과")
    assert [index.candidates(head) for head in heads] == [[0], [0], [0], [1], [], [], [3], []]


@pytest.mark.parametrize("lang", LANGUAGES)
def test_every_pattern_compiles(lang):
    """They are compiled only when a text needs them, so a faulty one would otherwise wait for a user's report."""
    rules = _language(lang, ())
    assert all(rules.pattern(source, "after") for _, _, source in rules.phrases)
    for aside in rules.file.asides.values():
        sources = (aside.before, aside.after, aside.sentence, aside.text, aside.unless_sentence, aside.unless_text)
        assert all(rules.pattern(source, "anywhere") for source in sources)
