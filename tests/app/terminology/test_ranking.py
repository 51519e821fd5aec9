import json
import random

import pytest

from app.terminology import Dictionary, Term, TermIndex, load
from benchmarks import coding as benchmark

NAMES = (
    "Insomnia; Somnolence; Alopecia; Myalgia; Muscle spasms; Nausea; Vomiting; Pyrexia; Death; Sudden death; Deafness; "
    "Rash; Dyspnoea; Tinnitus; Blood potassium increased; Blood potassium decreased; Hypertension; Hypotension; "
    "Hyperthyroidism; Hypothyroidism; Bundle branch block left; Bundle branch block right; Type 1 diabetes mellitus; "
    "Type 2 diabetes mellitus; Hepatitis B; Hepatitis C; Atrioventricular block first degree; Tachycardia; "
    "Atrioventricular block second degree; Bradycardia; Weight increased; Weight decreased; Acute kidney injury"
)


def index_of(*terms, kind="reaction"):
    return TermIndex([Dictionary("Site", kind, None, tuple(Term(t) if isinstance(t, str) else t for t in terms))])


@pytest.fixture(scope="module")
def index():
    return index_of(*NAMES.split("; "))


def terms(index, wording):
    return [code.term for code in index.candidates(wording)]


@pytest.mark.parametrize(
    ("wording", "term"),
    [
        ("lay awake the whole night", "Insomnia"),
        ("handfuls of hair coming out", "Alopecia"),
        ("couldn't get enough air", "Dyspnoea"),
        ("constant whistling in one ear", "Tinnitus"),
        ("insuffisance rénale aiguë fonctionnelle", "Acute kidney injury"),
        ("des crampes dans les cuisses", "Muscle spasms"),
        ("머리가 한 움큼씩 빠져요", "Alopecia"),
        ("숨이 가빠요", "Dyspnoea"),
        ("died in her sleep", "Death"),
        ("sudden deafness", "Deafness"),
    ],
)
def test_a_wording_finds_the_term_that_means_the_same(index, wording, term):
    assert terms(index, wording)[0] == term


@pytest.mark.parametrize(
    ("wording", "term", "opposite"),
    [
        ("potassium went up", "Blood potassium increased", "Blood potassium decreased"),
        ("baisse du potassium sanguin", "Blood potassium decreased", "Blood potassium increased"),
        ("칼륨 수치 상승", "Blood potassium increased", "Blood potassium decreased"),
        ("serum potassium > 6 mmol/l", "Blood potassium increased", "Blood potassium decreased"),
        ("potassium less than 3", "Blood potassium decreased", "Blood potassium increased"),
        ("very low blood pressure", "Hypotension", "Hypertension"),
        ("갑상선 기능 항진", "Hyperthyroidism", "Hypothyroidism"),
        ("slow pulse", "Bradycardia", "Tachycardia"),
        ("new right-sided bundle block", "Bundle branch block right", "Bundle branch block left"),
        ("bloc de branche gauche complet", "Bundle branch block left", "Bundle branch block right"),
        ("diabetes, type II", "Type 2 diabetes mellitus", "Type 1 diabetes mellitus"),
        ("제1형 당뇨", "Type 1 diabetes mellitus", "Type 2 diabetes mellitus"),
        ("2nd degree heart block", "Atrioventricular block second degree", "Atrioventricular block first degree"),
        ("C형 간염 진단", "Hepatitis C", "Hepatitis B"),
    ],
)
def test_an_opposite_another_side_or_another_number_is_never_offered(index, wording, term, opposite):
    assert terms(index, wording)[0] == term
    assert opposite not in terms(index, wording)
    assert terms(index_of(opposite), wording) == []


@pytest.mark.parametrize("wording", ["NAUSEA", "severe nausea", "nausées", "hair loss", "구토", "fever"])
def test_a_plain_wording_is_automatic(index, wording):
    assert index.propose([wording])[0].automatic


@pytest.mark.parametrize(
    "wording",
    [
        *(
            "no rash",
            "pas de fièvre",
            "발진 없음",
            "nausea and vomiting",
            "nausea/vomiting",
            "mild rash?",
            "almost died",
        ),
        "serum potassium 6.1",
        "zorblat rash",
        *("bundle branch block", "diabetes mellitus", "hepatitis", "heart block", "kidney stone", "zorblat", ""),
    ],
)
def test_a_wording_that_denies_names_two_things_or_leaves_the_term_open_is_not_automatic(index, wording):
    assert not index.propose([wording])[0].automatic


def test_the_names_of_one_preferred_term_share_its_chance():
    names = ("Alopecia", "Hair loss", "Loss of hair", "Hair loss NOS")
    index = index_of(*(Term(name, f"9000000{n}", group="90000000") for n, name in enumerate(names)), "Nausea")
    assert index.propose(["severe hair loss"])[0].automatic


def test_a_name_with_two_codes_is_not_automatic():
    index = index_of(Term("Nausea", "1"), Term("Nausea", "2"))
    assert [each.automatic for each in index.propose(["nausea", "severe nausea"])] == [False, False]


def test_drugs_are_matched_by_words_alone():
    index = index_of("simvastatin", "warfarin", kind="drug")
    assert terms(index, "blood thinner") == terms(index, "pravastatine sodique") == []
    assert [(each.candidates[0].term, each.automatic) for each in index.propose(["Warfarin", "warfarn"])] == [
        ("warfarin", True),
        ("warfarin", False),
    ]


def test_making_the_vectors_reports_progress_and_can_be_stopped():
    def stop(done, total):
        if done:
            raise InterruptedError(total)

    with pytest.raises(InterruptedError, match="3000"):
        TermIndex([Dictionary("Long", "reaction", None, tuple(Term(f"Rash {n}") for n in range(3000)))], stop)


def test_drug_labels_wordings_that_were_not_trained_on(shared):
    index = TermIndex([load(shared / "coding/terms.txt", "reaction")])
    seen = {benchmark.fold_words(wording) for wording, _ in benchmark.coded(shared, "tac2017.train")}
    rows = random.Random(0).sample(benchmark.unseen(benchmark.coded(shared, "tac2017.dev"), seen), 150)
    hits = [[benchmark.term_key(name) in right for name in terms(index, wording)] for wording, right in rows]
    assert sum(any(each[:1]) for each in hits) >= 0.68 * len(rows)
    assert sum(map(any, hits)) >= 0.87 * len(rows)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_the_code_command_answers_each_line_and_invents_no_code(run, tmp_path, encoding, newline):
    lines = ["Nausea", "", "머리가 빠져요", "nausea and vomiting"]
    (tmp_path / "in.txt").write_bytes("".join(line + newline for line in lines).encode(encoding))
    (tmp_path / "terms.txt").write_text(NAMES.replace("; ", "\n"), "utf-8")
    assert run("code", tmp_path / "in.txt", "--dictionary", tmp_path / "terms.txt", "-o", tmp_path / "out")[0] == 0
    rows = [json.loads(line) for line in (tmp_path / "out").read_text("utf-8").splitlines()]
    assert [row["wording"] for row in rows] == lines
    assert rows[0]["candidates"][0] == {"term": "Nausea", "code": None}
    assert rows[1] == {"wording": "", "candidates": [], "automatic": False}
    assert rows[2]["candidates"][0]["term"] == "Alopecia"
    assert (rows[0]["automatic"], rows[3]["automatic"]) == (True, False)


@pytest.mark.parametrize(
    ("wordings", "dictionary", "output", "cause"),
    [
        ("absent.txt", "terms.csv", "out", "absent.txt cannot be read"),
        ("empty.txt", "terms.csv", "out", "is empty"),
        ("in.txt", "empty.txt", "out", "holds no terms"),
        ("in.txt", "terms.csv", "terms.csv", "would replace the input"),
    ],
)
def test_the_code_command_names_a_bad_input_and_replaces_nothing(run, tmp_path, wordings, dictionary, output, cause):
    files = {"in.txt": "rash\n", "empty.txt": "", "terms.csv": "Term,Code\nRash,7\n", "out": "earlier"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    status, _, errors = run("code", tmp_path / wordings, "--dictionary", tmp_path / dictionary, "-o", tmp_path / output)
    assert status == 1
    assert cause in errors
    assert {name: (tmp_path / name).read_text() for name in files} == files
