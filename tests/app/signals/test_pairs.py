"""The stored pairs follow each case through its life."""

import dataclasses
import zipfile
from datetime import date
from pathlib import Path

import pytest
from msgspec.structs import replace
from sqlalchemy import and_, select

from app.case.model import Code, Dosage, Drug, Patient, Reaction
from app.case.records import Record
from app.operations import analyse_cases, code_wordings, import_records
from app.operations.coding import Coder
from app.operations.several_cases import Batch, reopen
from app.progress import no_progress
from app.review.verbs import status
from app.settings import Account, LabelledReaction, Product
from app.store import pairs, snapshot, tables
from app.store.overview import overview
from app.store.workspace import Workspace
from tests.app.signals.made_cases import case, sign, store
from tests.app.terminology.releases import CODES, write_release


def stored(workspace, unreviewed=False, *columns):
    cases, lines = tables.counted_cases, tables.pairs
    query = select(*(lines.c[name] if name in lines.c else cases.c[name] for name in columns or ("drug", "reaction")))
    query = query.select_from(cases.join(lines, and_(cases.c.case == lines.c.case, cases.c.signed == lines.c.signed)))
    with workspace.database.reading() as connection:
        return [
            tuple(row) for row in connection.execute(query.where(pairs.counts(unreviewed)).order_by(*lines.primary_key))
        ]


def change(workspace, number, verb, *arguments):
    review = workspace.review(number)
    return workspace.apply(review, verb(review, *arguments), "A reason")


@pytest.mark.both_databases
def test_a_signed_version_counts_until_the_next_is_signed(workspace):
    drugs = ["warfarin", Drug("aspirin", role="interacting"), Drug("ramipril", role="concomitant")]
    (number,) = store(workspace, case("A", drugs, ["Melaena"]))
    first = [("warfarin", "Melaena"), ("aspirin", "Melaena")]
    assert (stored(workspace), stored(workspace, True)) == ([], first)
    sign(workspace, number)
    assert stored(workspace) == stored(workspace, True) == first

    store(workspace, case("A", drugs, ["Melaena", "Anaemia"], narrative="Reported. Now anaemic."))
    second = stored(workspace, True)
    assert (stored(workspace), len(second)) == (first, 4)
    review = sign(workspace, number)
    assert stored(workspace) == second
    workspace.undo(review, "Signed too soon")
    assert (stored(workspace), stored(workspace, True)) == (first, second)


def test_a_signature_that_is_taken_back_no_longer_counts_but_an_amended_one_does(workspace):
    reopened, amended = store(workspace, case("A", ["warfarin"], ["Rash"]), case("B", ["aspirin"], ["Rash"]))
    sign(workspace, reopened), sign(workspace, amended)
    change(workspace, reopened, status.reopen)
    change(workspace, amended, status.submit, date.today(), None)
    change(workspace, amended, status.revise, "amendment", "A typing error", workspace.reviewer)
    assert (stored(workspace), len(stored(workspace, True))) == ([("aspirin", "Rash")], 2)


def test_duplicates_and_nullified_cases_never_count(workspace):
    withdrawn = case("C", ["warfarin"], ["Rash"], kept={"C.1.11.1": "1"})
    copy, nullified, _ = store(
        workspace, case("A", ["warfarin"], ["Gout"]), case("B", ["aspirin"], ["Rash"]), withdrawn
    )
    sign(workspace, copy), sign(workspace, nullified)
    change(workspace, copy, status.close, "duplicate", workspace.reviewer)
    change(workspace, nullified, status.submit, date.today(), None)
    review = change(workspace, nullified, status.revise, "nullification", "No patient", workspace.reviewer)
    assert stored(workspace) == stored(workspace, True) == []
    workspace.undo(review, "There was one")
    assert stored(workspace) == [("aspirin", "Rash")]


def test_a_suggestion_never_counts(workspace, suggested):
    suggested("Then came a [rash|ade].", drugs=(Drug("warfarin", role="suspect"),), reactions=(Reaction("Gout"),))
    assert stored(workspace, True) == [("warfarin", "Gout")]


def test_a_pair_holds_what_a_line_listing_needs_and_follows_the_label(workspace):
    def course(name, start, lot):
        dosages = (Dosage(start=start, lot=lot),)
        return Drug(name, "suspect", Code("list", term="rivaroxaban"), action="withdrawn", dosages=dosages)

    drugs = [
        course("Xarelto", "2024-01-01", "L1"),
        course("XARELTO 20", "2024-01-09", "L2"),
        course("x", None, "unknown"),
    ]
    bleed = Reaction("Melaena", start="2024-01-11", outcome="recovered", criteria=("hospitalisation",))
    patient = Patient(birth_date="1954-01-11", sex="female")
    store(workspace, case("A", drugs, [bleed, Reaction("Rash", start="2024-01")], patient=patient))
    columns = ("drug", "serious", "outcome", "days_to_onset", "lots", "dechallenge", "expected", "sex")
    assert stored(workspace, True, *columns) == [
        ("rivaroxaban", True, "recovered", 2, "L1\nL2", True, None, "female"),
        ("rivaroxaban", False, None, None, "L1\nL2", None, None, "female"),
    ]
    assert stored(workspace, True, "age")[0][0] == pytest.approx(70, abs=0.05)
    product = Product(("Xarelto",), "rivaroxaban", label_version="3", reactions=(LabelledReaction("rash"),))
    workspace.change_settings(replace(workspace.settings, products=(product,)))
    assert stored(workspace, True, "expected") == [(False,), (True,)]


def test_a_label_reworks_only_its_own_cases_even_when_changes_overlap(workspace, monkeypatch):
    by_number = Drug("Unnamed", "suspect", authorisation_number="FR-1")
    drugs = ["XARELTO 20 mg", "rivaroxaban", by_number, "Eliquis", "aspirin"] * 30
    store(workspace, *(case(str(at), [drug], ["Rash"]) for at, drug in enumerate(drugs)))
    xarelto = Product(
        ("Xarelto",), "rivaroxaban", "FR-1", "FR", label_version="3", reactions=(LabelledReaction("rash"),)
    )
    eliquis = Product(("Eliquis",), label_version="1", reactions=(LabelledReaction("nausea"),))
    with pytest.raises(ZeroDivisionError):
        workspace.change_settings(replace(workspace.settings, products=(xarelto,)), lambda done, total: 1 / 0)
    workspace.change_settings(replace(workspace.settings, products=(xarelto, eliquis)))
    assert stored(workspace, True, "expected") == [(True,), (True,), (True,), (False,), (None,)] * 30
    reworked, derive = [], pairs.derive
    monkeypatch.setattr(pairs, "derive", lambda review: reworked.append(review.number) or derive(review))
    edition = workspace.review(1).codebook.edition
    workspace.change_settings(
        replace(workspace.settings, products=(xarelto, replace(eliquis, reactions=xarelto.reactions)))
    )
    assert stored(workspace, True, "expected") == [(True,), (True,), (True,), (True,), (None,)] * 30
    assert (reworked, workspace.review(1).codebook.edition) == (list(range(4, 151, 5)), edition)
    workspace.change_settings(replace(workspace.settings, products=()))
    assert set(stored(workspace, True, "expected")) == {(None,)}


def test_triage_leaves_the_pairs_as_they_would_be_worked_out_anew(workspace, analyser):
    store(
        workspace, case("A", ["warfarin"], [Reaction("Fall", criteria=("disability",))], narrative="She fell and died.")
    )
    assert next(analyse_cases.analyse(workspace, analyser)).kind == "triage"
    columns = [each.name for table in (tables.pairs, tables.counted_cases) for each in table.c]
    kept, review = stored(workspace, True, *columns), workspace.review(1)
    with workspace.database.writing() as connection:
        pairs.write(connection, [pairs.derive(review)])
    assert review.criteria["death"].proposed and len(kept) == 1 and kept == stored(workspace, True, *columns)


def test_a_proposed_code_reaches_the_pairs_and_the_overview_counts_its_term_once(workspace, tmp_path):
    store(workspace, case("A", ["Warfarin"], ["Feeling queasy", "nausea"]), case("B", ["WARFARIN"], ["NAUSEA"]))
    (coder := Coder(workspace)).load(write_release(tmp_path / "release"))
    coder.catch_up()
    assert stored(workspace, True, "reaction_code") == [(CODES["Nausea"],)] * 2
    figures = overview(workspace, coder.meddra())
    assert (figures.reactions, list(figures.drugs.values())) == ({"Nausea": 2}, [2])


def test_a_workspace_of_the_last_release_gets_its_pairs(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[1] / "formats" / "0002.zip") as archive:
        archive.extractall(tmp_path)
    with Workspace(next(tmp_path.rglob("cases.sqlite")).parent) as workspace:
        workspace.apply_settings(no_progress)
        signed = {number for (number,) in stored(workspace, False, "case")}
        assert signed and all(workspace.review(number).status.is_final for number in signed)


def in_reports(workspace):
    cases = snapshot.read(workspace.database, snapshot.cut_off(workspace.database)).cases
    return [(number,) for number, each in cases.items() if each.counts]


@pytest.mark.both_databases
def test_a_signature_that_one_of_two_receivers_holds_counts_while_it_is_amended(workspace):
    workspace.change_settings(replace(workspace.settings, receivers=(Account("faers"), Account("mfds"))))
    sign(workspace, *store(workspace, case("A", ["warfarin"], ["Rash"])))
    assert change(workspace, 1, status.submit, date.today(), None, "faers").status.name == "signed_off"
    assert Batch(workspace, [1], reopen, "Tidying").run().left_out
    change(workspace, 1, status.revise, "amendment", "A typing error", workspace.reviewer)
    assert stored(workspace, False, "case") == in_reports(workspace) == [(1,)]


def test_a_nullified_case_that_a_follow_up_reopens_counts_nowhere_until_it_is_signed(workspace):
    sign(workspace, *store(workspace, case("A", ["warfarin"], ["Rash"])))
    change(workspace, 1, status.submit, date.today(), None)
    change(workspace, 1, status.revise, "nullification", "No patient", workspace.reviewer)
    store(workspace, case("A", ["warfarin"], ["Rash"], narrative="Reported. There is a patient."))
    assert stored(workspace, False, "case") == in_reports(workspace) == []
    sign(workspace, 1)
    assert stored(workspace, False, "case") == in_reports(workspace) == [(1,)]


def test_a_signed_case_that_is_imported_again_with_its_day_zero_counts_alike_in_signals_and_reports(workspace):
    sign(workspace, *store(workspace, report := case("A", ["warfarin"], ["Rash"])))
    import_records.store(workspace, [Record(report, "test", follows_up=True)], "2025-01-06")
    assert not workspace.review(1).is_finished
    assert stored(workspace, False, "case") == in_reports(workspace) == [(1,)]


def test_the_pairs_follow_a_standing_code_that_is_chosen_again(workspace, tmp_path):
    (coder := Coder(workspace)).load(write_release(tmp_path / "release"))
    store(workspace, case("A", ["warfarin"], ["An odd turn"]))
    coder.catch_up()
    (wording,) = code_wordings.left(workspace)
    wrong, right = (coder.meddra().current(CODES[name]) for name in ("Gout", "Vertigo"))
    code_wordings.settle(workspace, wording, wrong)
    store(workspace, case("B", ["aspirin"], ["An odd turn"]))
    coder.catch_up()
    code_wordings.settle(workspace, dataclasses.replace(wording, mistaken=(wrong,)), right)
    assert stored(workspace, True, "reaction") == [("Vertigo",)] * 2
