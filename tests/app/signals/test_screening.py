"""Screening a workspace, as the page and the command do."""

import csv
from datetime import date

import pytest
from msgspec.structs import replace
from openpyxl import load_workbook

from app.case.model import Dosage, Drug, Reaction
from app.errors import UserError
from app.operations import backgrounds, copy_workspace, demo_history, import_files, verify_workspace
from app.operations.coding import Coder
from app.operations.find_signals import SignalFinder, period, why_empty
from app.settings import LabelledReaction, Product
from app.signals import one_pair
from app.signals.alerts import Alert
from app.signals.levels import Level
from app.signals.population import Restriction
from app.signals.screening import Basis, Options
from app.signals.verdicts import SignalStatus
from app.store import queue
from app.store.audit import AuditFilter
from app.store.workspace import Workspace
from tests.app.signals.made_cases import case, sign, store
from tests.app.terminology.releases import write_release

QUARTER = {
    "DEMO23Q1.txt": "primaryid$caseid$caseversion$fda_dt$age$age_cod$sex\n"
    "11$1$1$20230301$81$YR$F\n21$2$1$20230214$6$MON$M\n31$3$1$20230102$$$\n",
    "DRUG23Q1.txt": "primaryid$caseid$drug_seq$role_cod$drugname$prod_ai\n11$1$1$PS$COUMADIN$WARFARIN SODIUM\n"
    "11$1$2$C$LANOXIN$DIGOXIN\n21$2$1$PS$AMOXIL$AMOXICILLIN\n31$3$1$SS$AMOXIL$AMOXICILLIN\n",
    "REAC23Q1.txt": "primaryid$caseid$pt\n11$1$Melaena\n21$2$Rash\n31$3$Melaena\n",
    "OUTC23Q1.txt": "primaryid$caseid$outc_cod\n11$1$HO\n",
}


def written(folder, files):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return folder


def screen(workspace, include_unreviewed=True, **options):
    return SignalFinder(Coder(workspace)).screen(Options(include_unreviewed, **options))


def by_pair(found, values=None):
    values = found.n if values is None else values
    return {(s.drug.lower(), s.reaction.name): values[row] for row in range(len(found)) for s in [found.subject(row)]}


def row_of(found, drug, reaction):
    return by_pair(found, range(len(found)))[drug, reaction]


def test_brands_salts_spellings_and_lowest_level_terms_count_once_a_case(workspace, tmp_path):
    numbers = store(
        workspace,
        case("A", ["Xarelto", "RIVAROXABAN"], ["Stomach bleed", "gastric haemorrhage", "Melaena"]),
        case("B", ["rivaroxaban"], ["Gastric haemorrhage", "odd feeling"]),
        case("C", ["Metformin hydrochloride", "magnesium sulfate"], ["Anaemia"]),
        case("D", ["metformin", "magnesium"], ["Anaemia"]),
    )
    for number in numbers:  # before there is any dictionary
        sign(workspace, number)
    with pytest.raises(UserError, match="needs MedDRA"):
        screen(workspace, level=Level.SOC)
    Coder(workspace).load(write_release(tmp_path / "release"))
    workspace.change_settings(replace(workspace.settings, products=(Product(("Xarelto",), "rivaroxaban"),)))
    assert by_pair(screen(workspace, False)) == {
        ("rivaroxaban", "Gastric haemorrhage"): 2,
        ("rivaroxaban", "Melaena"): 1,
        ("rivaroxaban", "odd feeling"): 1,
        ("metformin", "Anaemia"): 2,
        ("magnesium", "Anaemia"): 1,
        ("magnesium sulfate", "Anaemia"): 1,
    }
    found = screen(workspace, level=Level.HLT)
    assert (by_pair(found)["rivaroxaban", "Gut bleeding"], found.unplaced) == (2, 1)
    lines = SignalFinder(Coder(workspace)).lines(
        found, row := row_of(found, "rivaroxaban", "Gut bleeding"), one_pair.study(found, row).cells[0]
    )
    assert [(line.number, bool(line.pair)) for line in lines] == [(1, True), (2, True)]
    narrow, broad = (screen(workspace, level=level) for level in (Level.SMQ, Level.SMQ_BROAD))
    assert by_pair(narrow) == {("rivaroxaban", "Bleeding (SMQ)"): 2, ("rivaroxaban", "Gut bleeding (SMQ)"): 2}
    assert narrow.expected.tolist() == [1, 1]  # the cases outside every query still count
    assert by_pair(broad)["metformin", "Bleeding (SMQ)"] == 2


@pytest.mark.parametrize(
    ("restriction", "kept"),
    [
        (Restriction(*period("2023", "2023", None)), [1, 3]),
        (Restriction(*period("", "2023-06", None)), [1]),
        (Restriction(since=date(2024, 2, 29)), [2]),
        (Restriction(serious=True), [2]),
        (Restriction(serious=False), []),
        (Restriction(youngest=18, under=65), [1]),
        (Restriction(sex="male"), [2]),
    ],
)
def test_a_restriction_leaves_out_what_is_unknown(workspace, restriction, kept):
    store(
        workspace,
        case("A", ["a"], ["Rash"], 18, "female", "2023-06-30"),
        case("B", ["a"], ["Rash"], 65, "male", "2024-02-29", seriousness={"hospitalisation": True}),
        case("C", ["a"], ["Rash"], received="2023"),
        case("D", ["a"], ["Rash"]),
    )
    assert screen(workspace, restriction=restriction).reports.number.tolist() == kept


def test_the_first_cases_raise_events_unlabelled_reactions_and_a_lot(workspace):
    label = Product(("Norivax",), label_version="1", reactions=(LabelledReaction("syncope"),))
    workspace.change_settings(replace(workspace.settings, products=(label,), important_events=("hiccups",)))
    grave = [Reaction(name, criteria=("hospitalisation",)) for name in ("Syncope", "Gout")]
    lots = [Drug("Norivax", "suspect", dosages=(Dosage(lot=lot),)) for lot in ("NV-12", "nv12", "NV 12", "NV13")]
    store(
        workspace,
        case("A", ["Norivax"], [*grave, "Agranulocytose", "Seizure", "Hiccups", "Rash"]),
        *(case(f"L{at}", [drug], ["Abscess", "Rash"][: 1 + at // 2]) for at, drug in enumerate(lots)),
    )
    found = screen(workspace)
    assert {reaction: Alert(int(each)) for (_, reaction), each in by_pair(found, found.alerts).items() if each} == {
        "Gout": Alert.UNLABELLED,
        "Agranulocytose": Alert.DESIGNATED,
        "Seizure": Alert.IMPORTANT,
        "Hiccups": Alert.IMPORTANT,
        "Abscess": Alert.LOT,
    }
    assert list(found.clusters.values()) == [{"NV12": 3}]


@pytest.mark.both_databases
def test_an_assessed_signal_returns_with_a_new_case_and_keeps_its_trail(workspace, colleague, tmp_path):
    sign(workspace, *store(workspace, case("A", ["warfarin"], ["Stomach bleed"])))
    finder = SignalFinder(coder := Coder(workspace))
    found, theirs = finder.screen(Options()), screen(colleague, False)
    with pytest.raises(UserError, match="needs a reason"):
        finder.assess(found, 0, SignalStatus.KNOWN, " ")
    finder.assess(found, 0, SignalStatus.KNOWN, "In the label")
    with pytest.raises(UserError, match="has just assessed this signal: “In the label”"):
        SignalFinder(Coder(colleague)).assess(theirs, 0, SignalStatus.REFUTED, "No")
    assert not finder.screen(Options()).to_look_at.any()

    coder.load(write_release(tmp_path / "release"))  # its wording becomes a preferred term
    sign(workspace, *store(workspace, case("B", ["Warfarin"], ["Gastric haemorrhage"])))
    found = finder.screen(Options())
    assert (found.to_look_at.tolist(), found.new_cases.tolist()) == ([True], [1])
    finder.assess(found, 0, SignalStatus.MONITORED, "A second one")
    assert [each.reason for each in finder.screen(Options()).verdicts[0]] == ["In the label", "A second one"]
    last = workspace.history(AuditFilter(kinds=("signal",)))[0]
    assert (last.old, last.new, last.reason) == ("known, cases: 1", "monitored, cases: 2", "A second one")
    assert verify_workspace.verify(workspace) == []


@pytest.mark.both_databases
def test_a_background_is_counted_apart_and_each_report_once(workspace, colleague, tmp_path):
    store(workspace, case("A", ["warfarin"], ["MELAENA"]))
    about, failures = backgrounds.load(colleague, [written(tmp_path / "q1", QUARTER)])
    assert (about.reports, about.first, about.last, failures) == (3, "2023-01-02", "2023-03-01", [])
    later = {name: text.replace("20230214", "20230414").replace("Rash", "Gout") for name, text in QUARTER.items()}
    backgrounds.load(workspace, sorted(written(tmp_path / "q2", later).iterdir()))
    assert queue.counts(workspace) == {"to_review": 1} and len(screen(workspace).reports) == 1

    pooled = screen(workspace, basis=Basis.POOLED)
    assert (pooled.n.tolist(), pooled.own.tolist(), pooled.expected.tolist()) == ([2], [1], [1.5])
    _, theirs = SignalFinder(Coder(workspace)).lines(pooled, 0, one_pair.study(pooled, 0).cells[0])
    assert theirs[1:7] == ("FAERS 1", False, "2023-03-01", 81, "female", True)
    infants = screen(workspace, basis=Basis.BACKGROUND, restriction=Restriction(under=1, serious=False))
    assert by_pair(infants) == {("amoxicillin", "Gout"): 1}
    with Workspace(tmp_path / "copy", create=True) as copy:
        copy_workspace.copy(workspace, copy)
        assert screen(copy, basis=Basis.POOLED).n.tolist() == [2]
    for number in backgrounds.loaded(workspace):
        backgrounds.remove(workspace, number)
    with pytest.raises(UserError, match="No background is loaded"):
        screen(workspace, basis=Basis.POOLED)


def test_a_file_that_is_no_background_is_refused_and_nothing_is_stored(workspace, tmp_path):
    folder = written(tmp_path / "odd", {"DEMO23Q1.txt": QUARTER["DEMO23Q1.txt"], "a.csv": "x,y\n1,2\n"})
    for path in (folder, folder / "a.csv", tmp_path / "absent.zip"):
        with pytest.raises(UserError, match="No report with a suspect drug and a reaction"):
            backgrounds.load(workspace, [path])
    assert backgrounds.loaded(workspace) == {}


def test_vaers_reports_that_are_cases_too_count_once(workspace, shared):
    paths = sorted((shared / "intake").glob("2021VAERS*.csv"))
    backgrounds.load(workspace, paths)
    import_files.import_paths(workspace, paths)
    own, pooled, alone = (screen(workspace, basis=basis) for basis in Basis)
    assert len(own.reports) > 400 and by_pair(own) == by_pair(pooled) == by_pair(alone)


def test_an_empty_screening_says_what_it_needs(workspace):
    def needs(*arguments, **options):
        finder = SignalFinder(Coder(workspace))
        return why_empty(finder.screen(Options(*arguments, **options)), finder.unreviewed)

    assert "no cases" in needs()
    store(workspace, case("A", [], ["Rash"]))
    assert "Only signed cases" in needs() and "both a suspect drug and a reaction" in needs(True)
    store(workspace, case("B", ["a"], ["Rash"]))
    assert needs(True) is None and "restriction" in needs(True, restriction=Restriction(sex="male"), strata=("age",))


def test_the_command_writes_the_documented_columns(workspace, run, tmp_path):
    listed = [("=cmd", "Rash")] * 3 + [("=cmd", "Gout"), ("b", "Rash"), ("b", "Gout"), ("b", "Gout"), ("b", "Cough")]
    store(workspace, *(case(str(at), [drug], [reaction]) for at, (drug, reaction) in enumerate(listed)))
    command = ("signals", "-w", workspace.folder, "-o")
    code, _, errors = run(*command, target := tmp_path / "signals.csv")
    assert (code, len(target.read_text().splitlines())) == (0, 1) and "Only signed cases count" in errors
    assert run(*command, target, "--include-unreviewed")[0] == 0
    with target.open(newline="") as lines:
        rows = {(row["drug"], row["reaction"]): row for row in csv.DictReader(lines)}
    rash, cough = rows["'=cmd", "Rash"], rows["b", "Cough"]
    assert ",".join(list(rash)[:12]) == "drug,reaction,n,expected,prr,ror,ror_low,ror_high,ic,ic025,ebgm,eb05"
    assert [float(rash[name]) for name in ("n", "n_unreviewed", "expected", "prr", "ror")] == [3, 3, 2, 3, 9]
    assert (cough["prr"], cough["ror"], cough["ror_low"], float(cough["ic"])) == ("", "", "", pytest.approx(0.5849625))
    assert run(*command, tmp_path / "signals.xlsx", "--include-unreviewed", "--stratify", "year")[0] == 0
    book = load_workbook(tmp_path / "signals.xlsx")
    assert ("=cmd", "Rash", 3) in [row[:3] for row in book["Signals"].values]
    assert dict(book["Method"].values)["unreviewed cases"] == 8
    assert ".csv or .xlsx" in run(*command, tmp_path / "signals.pdf")[2]
    assert "ends before it begins" in run(*command, target, "--since", "2024", "--until", "2023")[2]


def test_the_demo_shows_its_planted_signals_and_is_whole(workspace):
    demo_history.add(workspace)
    found = screen(workspace, False)
    first = found.ranked()[0]
    assert (found.subject(first).drug, found.subject(first).reaction.name) == (
        "Veltrazine",
        "Drug-induced liver injury",
    )
    assert all(passed[first] for passed in found.passed.values())
    assert list(found.clusters.values()) == [{"NV2450": 5}]
    study = one_pair.study(found, first)
    sizes = list(map(len, study.over_time.reports.values()))
    assert sizes == sorted(sizes) and sizes[-1] == found.n[first] == len(study.subgroups.reports["all"])
    for measure, estimate in found.estimates.items():
        assert study.over_time.estimates[measure].low[-1] == pytest.approx(estimate.low[first])
    assert verify_workspace.verify(workspace) == []
