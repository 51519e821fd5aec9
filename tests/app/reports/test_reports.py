"""What the listing, the tabulation and the summary count, and that a report comes out the same later."""

import random
from collections import Counter
from datetime import date, timedelta

import pytest
from msgspec.structs import replace
from sqlalchemy import select

from app.case.model import Assessment, Code, Dosage, Drug, Patient, Reaction, Report, Reporter
from app.errors import UserError
from app.operations import export_cases, make_report, verify_workspace
from app.operations.coding import Coder
from app.operations.make_report import ReportMaker
from app.reports import periods
from app.reports.request import Term
from app.review.verbs import form, status
from app.settings import Product
from app.store import pairs, tables
from app.store import site as site_table
from inference.analysis import Quantity
from tests.app.reports.site import counts, grid, imported, made, serious, sign, signed
from tests.app.terminology.releases import CODES, write_release

MARCH = {"since": date(2024, 3, 1), "until": date(2024, 3, 31)}
IN_PERIOD, UNSIGNED = "Cases in the period", "Not signed yet, of any product or period"


@pytest.fixture
def with_meddra(workspace, tmp_path):
    Coder(workspace).load(write_release(tmp_path / "27.1"))
    return workspace


def coded(wording, term, *criteria):
    return Reaction(wording, code=Code("MedDRA", CODES[term], term, "27.1"), criteria=criteria)


def submitted(workspace, *reactions, **fields):
    review = signed(workspace, *reactions, **fields)
    return workspace.apply(review, status.submit(review, date(2024, 3, 12), None))


def test_the_tabulation_counts_each_term_once_a_case_under_its_primary_organ_class(with_meddra):
    site = with_meddra
    bleed = coded("bleeding stomach", "Stomach bleed", "hospitalisation")
    signed(site, bleed, coded("gastric bleed", "Gastric haemorrhage"), coded("queasy", "Feeling queasy"))
    signed(site, coded("sick", "Nausea"), "Pyrexia", "odd feeling", day="2023-12-31")
    signed(site, coded("sick", "Nausea", "disability"), report=Report("study", study_type="other"))
    signed(site, coded("hot", "Pyrexia", "hospitalisation"), report=Report("study", study_type="trial"))
    signed(site, "Nausea", day="2024-04-01")
    signed(site, "Nausea", drugs=("aspirin", Drug("warfarin", "concomitant")))
    report = made(site, "tabulation", "Warfarin", **MARCH)
    assert grid(report) == [
        ["General disorders", 0, 0, 0, 1, 1, 0, 0, 0, 0],
        ["Pyrexia", 0, 0, 0, 1, 1, 0, 0, 0, 0],
        ["Gut disorders", 1, 1, 1, 2, 3, 1, 1, 0, 0],
        ["Gastric haemorrhage", 1, 1, 0, 0, 1, 0, 0, 0, 0],
        ["Nausea", 0, 0, 1, 2, 2, 1, 1, 0, 0],
        ["Not coded, or not in this MedDRA release", 0, 0, 0, 1, 1, 0, 0, 0, 0],
        ["odd feeling", 0, 0, 0, 1, 1, 0, 0, 0, 0],
        ["All reactions", 1, 1, 1, 4, 5, 1, 1, 0, 0],
        ["All cases", 1, 1, 0, 1, 2, 1, 1, 0, 0],
    ]
    assert grid(report, "Clinical trials")[1] == ["Pyrexia", 1, 1, 0, 0]
    gut = report.contents.tables[0].rows[2].cells[5]
    assert [row.case for row in report.behind(gut).rows] == [1, 2]
    assert (counts(report)["With a reaction that has no organ class"], report.contents.needs) == ([2], "")


def test_without_meddra_wordings_are_counted_and_the_report_says_what_it_needs(workspace):
    signed(workspace, "Rash")
    signed(workspace, "Rash", "RASH.")
    report = made(workspace, "tabulation")
    assert [(row[0], row[4]) for row in grid(report)[1:-2]] == [("Rash", 2)]
    assert "need MedDRA" in report.contents.needs


@pytest.mark.parametrize(
    ("product", "expected"),
    [("Thinex", [1, 2, 3]), ("clotaban", [1, 2, 3, 4]), ("Duothin", [4]), ("aspirin", [4, 5]), ("clot", [])],
)
def test_a_product_is_found_by_its_names_and_its_substance(workspace, product, expected):
    register = (Product(("Thinex", "Thinex Forte"), "clotaban"), Product(("Duothin",), "clotaban + aspirin"))
    workspace.change_settings(replace(workspace.settings, products=register))
    for drug in ("THINEX 20 mg", "clotaban", Drug("Thinex forte", "interacting"), "Duothin", "Aspirin 100mg"):
        signed(workspace, "rash", drugs=(drug,))
    report = made(workspace, "listing", product)
    assert (counts(report)[IN_PERIOD], "spelling" in report.contents.needs) == (expected, not expected)


def test_a_line_says_what_was_signed_and_names_nobody(workspace):
    dosage = Dosage(Quantity(5, "mg"), Quantity(1, "d"), "2024-01-10", "2024-03-01", route="oral", lot="L7")
    signed(
        workspace,
        serious("melena", "death", start="2024-02-29"),
        "nausea",
        id="X1",
        drugs=(Drug("warfarin", "suspect", action="withdrawn", dosages=(dosage,)), Drug("ramipril", "concomitant")),
        patient=Patient("P.K.", age=Quantity(75, "a"), sex="male"),
        reporter=Reporter(family_name="Moreau", qualification="pharmacist", country="FR"),
        assessments=(Assessment("probable", "warfarin", "melena", source="reporter"),),
    )
    report = made(workspace, "listing")
    assert grid(report) == [
        [
            f"{workspace.review(1).case_number}\nX1",
            "5 Mar 2024",
            "Spontaneous, France\npharmacist",
            "75 years\nmale",
            "warfarin: 5 mg once daily, oral, 10 Jan – 1 Mar 2024, lot L7, withdrawn",
            "melena: serious, 29 Feb 2024 (after 50 d), fatal\nnausea: outcome unknown",
            "Death",
            "melena: probable (reporter)",
        ]
    ]
    assert [row[5:] for row in grid(report, "Reactions")] == [
        ["yes", "29 Feb 2024", "50", "fatal"],
        ["no", "", "", "unknown"],
    ]


@pytest.mark.parametrize("made_id", ["Text-0A1B2C3D4E", "Row-0A1B2C3D4E-2", "New-6F243B"])
def test_a_case_that_came_without_an_id_is_listed_by_its_number_alone(workspace, made_id):
    signed(workspace, "nausea", id=made_id)
    assert grid(made(workspace, "listing"))[0][0] == workspace.review(1).case_number


def test_e2b_is_the_usual_format_once_meddra_is_loaded(workspace, request):
    assert export_cases.usual_format(workspace) == "xlsx"
    request.getfixturevalue("with_meddra")
    assert export_cases.usual_format(workspace) == "e2b-r3"


def test_the_summary_joins_spellings_of_a_ward_and_counts_a_case_once(workspace):
    signed(workspace, serious("bleed", "death"), "rash", drugs=("warfarin", "aspirin"), ward="Cardiology")
    signed(workspace, "rash", ward="CARDIOLOGY ")
    signed(workspace, "rash", ward="Cardiology", day="2024-01-20")
    signed(workspace, serious("rash"), ward="unknown")
    report = made(workspace, "summary", since=date(2023, 1, 1), until=date(2024, 3, 31))
    assert grid(report) == [
        ["Cardiology", 3, 1, 1, 2],
        ["warfarin", 3, 1, 1, 2],
        ["aspirin", 1, 1, 1, 0],
        ["Not stated", 1, 1, 0, 0],
        ["warfarin", 1, 1, 0, 0],
        ["All cases", 4, 2, 1, 2],
    ]
    assert [row[:2] for row in grid(report, "By month")[:3]] == [["Jan 2024", 1], ["Feb 2024", 0], ["Mar 2024", 3]]
    assert grid(report, "By reaction") == [["rash", 4, 1, 3], ["bleed", 1, 1, 0]]
    assert grid(made(workspace, "summary", by="reporter"))[0][:2] == ["Not stated", 4]


def test_the_ward_is_read_from_a_sheets_own_column(workspace):
    for heading in ("WARD", "Service déclarant", "진료과", "Département", "Ward of the court"):
        signed(workspace, "rash", notes={heading: "B2"})
    assert [row[:2] for row in grid(made(workspace, "summary"))[::2]][:2] == [["B2", 3], ["Not stated", 2]]


def test_a_case_without_day_zero_is_placed_by_its_import_and_named(workspace):
    signed(workspace, "rash", day=None)
    assert counts(made(workspace, "listing", **MARCH))[IN_PERIOD] == []
    assert counts(made(workspace, "listing", since=date.today()))["No day zero, placed by the day of import"] == [1]


@pytest.mark.both_databases
def test_a_report_comes_out_the_same_whatever_happens_to_its_cases(with_meddra, tmp_path):
    site, who = with_meddra, with_meddra.reviewer
    site.change_settings(replace(site.settings, products=(Product(("Thinex",), "warfarin"),)))
    for number in range(1, 7):
        (submitted if number in (2, 4, 6) else signed)(site, coded("dizzy", "Dizziness"), id=str(number))
    waiting = imported(site, "Gout")
    first = {kind: made(site, kind, "Thinex", **MARCH) for kind in ("listing", "tabulation", "summary")}
    for report in first.values():
        make_report.write(site, report, tmp_path / "report.xlsx")
    before = {kind: (grid(report), counts(report)) for kind, report in first.items()}

    recoded = site.apply(site.review(1), status.reopen(site.review(1)), "Wrong term")
    gout = Code("MedDRA", CODES["Gout"], "Gout", "27.1")
    sign(site, site.apply(recoded, form.set_fields(recoded, recoded.items["reactions"][0], {"code": gout})))
    imported(site, coded("dizzy", "Dizziness"), serious("Melaena"), id="2", narrative="More.", day="2024-05-01")
    site.apply(site.review(3), status.close(site.review(3), "duplicate", who), "Same as 1")
    site.apply(site.review(4), status.revise(site.review(4), "nullification", "No patient", who), "No patient")
    site.apply(site.review(5), status.reopen(site.review(5)), "To look again")
    sign(site, waiting)
    Coder(site).load(write_release(tmp_path / "28", "28.0", demoted={"Dizziness": "Vertigo"}))
    now = made(site, "tabulation", "Thinex", **MARCH)
    site.change_settings(replace(site.settings, products=()))

    assert [row[:1] + row[5:6] for row in grid(now)[1:3]] == [["Gout", 2], ["Vertigo", 2]]
    assert {label: cases for label, cases in counts(now).items() if "," in label} == {
        UNSIGNED: [5],
        "Nullified, left out": [4],
        "Duplicates, left out": [3],
        "Under review again, counted as last signed": [2],
    }
    for kind, report in first.items():
        again = ReportMaker(Coder(site)).again(report.id.lower())
        assert (grid(again), counts(again), again.particulars) == (*before[kind], report.particulars)
    assert before["tabulation"][0][1][:6] == ["Dizziness", 0, 0, 6, 6, 6]
    assert (len(make_report.saved(site)), verify_workspace.verify(site)) == (3, [])


def test_a_report_whose_record_was_changed_is_not_passed_off_as_the_same(workspace, tmp_path):
    signed(workspace, "rash")
    make_report.write(workspace, report := made(workspace, "listing"), tmp_path / "report.pdf")
    with workspace.database.writing() as connection:
        other = replace(report.selection.basis, terms={"rash": Term("itch")})
        site_table.put(connection, f"report_basis/{report.id}", other)
    with pytest.raises(UserError, match="no longer comes out with the same figures"):
        ReportMaker(Coder(workspace)).again(report.id)


def test_an_earlier_cut_off_knows_nothing_of_later_work(workspace):
    signed(workspace, "rash")
    assert counts(made(workspace, "listing", as_of=date.today() - timedelta(1)))[IN_PERIOD] == []
    with pytest.raises(UserError, match="future"):
        made(workspace, "listing", as_of=date.today() + timedelta(1))
    with pytest.raises(UserError, match="ends before it begins"):
        made(workspace, "listing", since=date(2024, 2, 1), until=date(2024, 1, 1))


def test_a_case_that_its_sender_nullified_is_left_out_from_then_on(workspace, tmp_path):
    signed(workspace, "rash", id="N")
    make_report.write(workspace, report := made(workspace, "listing"), tmp_path / "report.xlsx")
    imported(workspace, "rash", id="N", narrative="Withdrawn.", kept={"C.1.11.1": "1"})
    assert counts(made(workspace, "listing"))["Nullified, left out"] == [1]
    assert counts(ReportMaker(Coder(workspace)).again(report.id))[IN_PERIOD] == [1]


def test_reports_and_signals_count_the_same_cases_after_any_steps(workspace):
    chance, who, taken = random.Random(7), workspace.reviewer, Counter()
    steps = {
        "sign": lambda r: sign(workspace, r),
        "submit": lambda r: workspace.apply(r, status.submit(r, date(2024, 3, 12), None)),
        "reopen": lambda r: workspace.apply(r, status.reopen(r), "Why not"),
        "close": lambda r: workspace.apply(r, status.close(r, "duplicate", who), "A copy"),
        "amend": lambda r: workspace.apply(r, status.revise(r, "amendment", "A slip", who), "A slip"),
        "undo": lambda r: workspace.undo(r, "A slip"),
        "follow": lambda r: imported(workspace, "rash", id=r.imported.id, narrative=f"More {chance.random()}."),
    }
    for _ in range(4):
        imported(workspace, "rash")
    for name in chance.choices(list(steps), (5, 4, 1, 1, 1, 2, 2), k=90):
        try:
            steps[name](workspace.review(chance.randint(1, 4)))
        except UserError:
            continue
        taken[name] += 1
        with workspace.database.reading() as connection:
            counted = sorted(connection.scalars(select(tables.counted_cases.c.case).where(pairs.counts(False))))
        assert counts(made(workspace, "listing"))[IN_PERIOD] == counted, name
    assert set(taken) == set(steps)


def test_the_usual_periods_are_whole():
    found = {name: tuple(map(str, days)) for name, days in periods.usual(date(2024, 3, 31)).items()}
    assert found["last_month"] == ("2024-02-01", "2024-02-29")
    assert found["last_quarter"] == ("2023-10-01", "2023-12-31")
    assert found["last_half_year"] == ("2023-07-01", "2023-12-31")
    assert found["last_year"] == ("2023-01-01", "2023-12-31")
    assert found["last_12_months"] == ("2023-04-01", "2024-03-31")
    assert periods.typed_day("Feb 2024", None, last=True) == date(2024, 2, 29)
