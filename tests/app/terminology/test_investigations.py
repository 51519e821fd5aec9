"""A test is coded as a test, and not as what its result may mean."""

import pytest

from app import terminology
from app.operations.coding import Coder
from app.terminology.codebook import TEST, Question
from app.terminology.lexicon import Lexicon
from tests.app.terminology.releases import write_release

TESTS = ("Blood sodium", "Blood potassium", "Low density lipoprotein", "Platelet count", "Blood creatinine")
RESULTS = ("Blood sodium decreased", "Blood sodium abnormal", "Platelet count decreased", "Blood creatinine increased")
MORE = dict.fromkeys((*RESULTS, *TESTS), ("Blood tests", "Laboratory tests", "Investigations")) | dict.fromkeys(
    ("Hyponatraemia", "Hyperkalaemia", "Thrombocytopenia"), ("Thin blood", "Vessel signs", "Vessel disorders")
)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return write_release(tmp_path_factory.mktemp("release"), more=MORE)


@pytest.fixture(scope="module")
def lexicon(release):
    return Lexicon([terminology.load(release, None)])


@pytest.mark.parametrize(
    ("wording", "term"),
    [
        ("Na", "Blood sodium"),
        ("sodium", "Blood sodium"),
        ("potassium", "Blood potassium"),
        ("platelets", "Platelet count"),
        ("créatinine", "Blood creatinine"),
        ("low density lipoprotein", "Low density lipoprotein"),
    ],
)
def test_the_bare_test_is_offered_first(lexicon, wording, term):
    question = Question(TEST, wording)
    assert lexicon.codings([question])[question].candidates[0].term == term
    assert lexicon.search(question, ()).candidates[0].term == term


@pytest.mark.parametrize("wording", ["Hyponatraemia", "Blood sodium decreased"])
def test_a_diagnosis_or_a_result_is_offered_for_a_test_but_never_sure(lexicon, wording):
    as_test, as_reaction = lexicon.codings([Question(TEST, wording)]), lexicon.codings([Question("reaction", wording)])
    ((test,), (reaction,)) = as_test.values(), as_reaction.values()
    assert reaction.sure.term == wording and reaction.sure in test.candidates and not test.sure


def test_a_case_asks_apart_for_its_tests_and_its_reactions(workspace, suggested, release):
    coder = Coder(workspace)
    coder.load(release)
    number = suggested("[Anaemia|ade]. Tests: [anaemia|test_name], [platelet count|test_name].").number
    coder.catch_up()
    case = workspace.review(number).proposed
    assert [each.code and each.code.term for each in (*case.reactions, *case.tests)] == [
        "Anaemia",
        None,
        "Platelet count",
    ]


def test_without_a_hierarchy_a_test_is_coded_like_any_wording(tmp_path):
    (write_release(tmp_path) / "MedAscii/mdhier.asc").unlink()
    (coding,) = Lexicon([terminology.load(tmp_path, None)]).codings([Question(TEST, "haemoglobin")]).values()
    assert coding.sure.term == "Haemoglobin"
