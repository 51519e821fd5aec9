"""Which reports are one case, in what order its versions count, and what importing again does."""

import time
from datetime import date, timedelta
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from app.case.followup import merged_case
from app.case.model import Arrival, Case, Dosage, Drug, Patient, Reaction, Report, Reporter
from app.case.records import Record
from app.e2b import versions
from app.errors import UserError
from app.intake.files import ImportOptions
from app.operations import analyse_cases, import_files, import_records, update_cases, verify_workspace
from app.operations.find_duplicates import likely_duplicates
from app.operations.update_cases import AS_RECEIVED
from app.review import checks
from app.review.text import ReviewText
from app.review.verbs import criteria, form, spans, status
from app.store import queue
from app.store.workspace import Workspace
from inference.analysis import Quantity

OUTCOMES = {"recovered": 1, "recovering": 2, "not_recovered": 3, "fatal": 5}


def r2(version=1, id="X-77", sender="North", worldwide=None, day=None, text="A rash.", sex=2, age=40, **parts):
    reactions, day = parts.get("reactions", {"rash": "recovering"}), day or f"202403{version:02}"
    return "".join(
        [
            f"<ichicsr><ichicsrmessageheader><messagesenderidentifier>{parts.get('gateway', sender)}"
            "</messagesenderidentifier></ichicsrmessageheader><safetyreport>",
            f"<safetyreportversion>{version}</safetyreportversion>" * bool(version),
            f"<safetyreportid>{id}</safetyreportid><transmissiondate>{parts.get('sent', day)}</transmissiondate>",
            "<serious>1</serious><seriousnessdeath>1</seriousnessdeath>" * ("fatal" in reactions.values()),
            f"<receivedate>20240301</receivedate><receiptdate>{day}</receiptdate>",
            f"<companynumb>{worldwide}</companynumb>" * bool(worldwide),
            "<casenullification>1</casenullification>" * parts.get("nullified", False),
            f"<sender><senderorganization>{sender}</senderorganization></sender><patient>",
            f"<patientonsetage>{age}</patientonsetage><patientonsetageunit>801</patientonsetageunit>" * bool(age),
            f"<patientsex>{sex}</patientsex>",
            *(
                f"<reaction><primarysourcereaction>{name}</primarysourcereaction>"
                f"<reactionoutcome>{OUTCOMES[outcome]}</reactionoutcome></reaction>"
                for name, outcome in reactions.items()
            ),
            *(
                f"<drug><drugcharacterization>1</drugcharacterization><medicinalproduct>{name}</medicinalproduct></drug>"
                for name in parts.get("drugs", ["allopurinol"])
            ),
            f"<summary><narrativeincludeclinical>{text}</narrativeincludeclinical></summary>",
            "</patient></safetyreport></ichicsr>",
        ]
    )


@pytest.fixture
def take(workspace, tmp_path):
    """Imports these contents, as files, in one go."""

    def receive(*contents, day=None, into=workspace, **choices):
        paths = [tmp_path / f"{n}.{'xml' if text[0] == '<' else 'csv'}" for n, text in enumerate(contents)]
        for path, text in zip(paths, contents, strict=True):
            path.write_text(text, "utf-8")
        summary = import_files.import_paths(into, paths, ImportOptions(**choices), day)
        assert (summary.failures, verify_workspace.verify(into)) == ([], [])
        return summary

    return receive


def names(parts):
    return [part.name for part in parts]


def counts(summary):
    return len(summary.new), summary.updated, summary.skipped


def signed(workspace, review):
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


THREE = [
    r2(1, text="A rash began.", drugs=["colchicine"]),
    r2(2, text="The rash spread.", reactions={"rash": "recovering", "fever": "recovered"}),
    r2(3, text="The skin came off.", reactions={"rash": "not_recovered"}, age=None),
]


@pytest.mark.both_databases
@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_senders_last_version_is_the_case_in_any_order_of_arrival(workspace, take, order, together):
    for files in [[THREE[n] for n in order]] if together else [[THREE[n]] for n in order]:
        take(*files, day=AS_RECEIVED)
    case = workspace.review(1).case
    assert (case.narrative, names(case.drugs), case.patient.age) == ("The skin came off.", ["allopurinol"], None)
    assert [(each.name, each.outcome) for each in case.reactions] == [("rash", "not_recovered")]
    assert (case.report.day_zero, case.report.latest_information) == ("2024-03-01", "2024-03-03")
    assert counts(take(*THREE, day=AS_RECEIVED)) == (0, 0, 3)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ({"R2.safetyreportversion": "9"}, {"R2.safetyreportversion": "10"}),
        ({"C.1.5": "20240301", "C.1.2": "20240320"}, {"C.1.5": "20240305", "C.1.2": "20240306"}),
        ({"C.1.5": "20240301", "C.1.2": "20240302180000+0900"}, {"C.1.5": "20240301", "C.1.2": "20240302110000+01"}),
        ({"C.1.2": "2024139", "N.2.r.4": "20240302"}, {"C.1.2": "20240101", "N.2.r.4": "202403021200"}),
    ],
)
def test_the_order_is_read_from_the_senders_own_stamps(older, newer):
    older, newer = (Case("E2B", "1", "", kept=kept) for kept in (older, newer))
    assert (versions.is_older(older, newer), versions.is_older(newer, older)) == (True, False)


def test_an_older_version_or_the_same_one_sent_again_leaves_a_signed_case_signed(workspace, take):
    take(THREE[2], day="2024-03-04")
    before = signed(workspace, workspace.review(1))
    assert counts(
        take(THREE[0], THREE[2].replace("missiondate>20240303", "missiondate>20240309"), day="2024-03-10")
    ) == (0, 0, 2)
    assert (workspace.review(1).status, workspace.review(1).seriousness_confirmed) == (before.status, True)


def test_an_older_version_that_was_held_for_longer_gives_day_zero(workspace, take):
    take(THREE[2], day="2024-03-20")
    take(THREE[0], day="2024-03-02")
    report = workspace.review(1).case.report
    assert (report.day_zero, report.latest_information) == ("2024-03-02", "2024-03-20")


def test_a_correction_drops_what_was_accepted_of_it_and_keeps_the_other_decisions(workspace, take, analyser):
    told = "She took methotrexate and prednisone. She developed hepatitis and a rash. She died."
    take(r2(text=told, drugs=["methotrexate", "prednisone"], reactions={"hepatitis": "fatal", "rash": "recovering"}))
    list(analyse_cases.analyse(workspace, analyser))
    review = workspace.review(1)
    review = workspace.apply(review, spans.accept_items(review, review.open_items))
    assert review.items["drugs"][0].mentions
    for section, at, typed in (("drugs", 0, {"manufacturer": "Gone"}), ("drugs", 1, {"manufacturer": "Kept"})):
        review = workspace.apply(review, form.set_fields(review, review.items[section][at], typed))
    review = workspace.apply(review, form.set_fields(review, review.items["reactions"][1], {"severity": "mild"}))
    workspace.apply(review, criteria.decide(review, {"death": review.items["reactions"][:1]}))
    summary = take(r2(2, text="She took prednisone and developed a rash.", drugs=["prednisone", "metolazone"]))
    assert "drops hepatitis, methotrexate" in summary.warnings[0]
    list(analyse_cases.analyse(workspace, analyser))
    review = workspace.review(1)
    for case in (review.case, review.proposed):
        assert [(drug.name, drug.manufacturer) for drug in case.drugs] == [("prednisone", "Kept"), ("metolazone", None)]
        assert [(each.name, each.severity) for each in case.reactions] == [("rash", "mild")]
    assert not review.criteria["death"].applies
    assert ("field Drug of methotrexate", "methotrexate", None) in [row[5:8] for row in workspace.history(1)]


def test_a_new_version_leaves_what_a_letter_or_another_sender_added(workspace, take):
    same = {"worldwide": "FR-NORTH-77"}
    take(r2(1, **same), r2(2, "B-1", "South", reactions={"sepsis": "fatal"}, text="Sepsis.", **same))
    import_records.typed_follow_up(workspace, workspace.review(1), "The ward rang about a fall.", None)
    take(r2(3, reactions={"urticaria": "recovered"}, text="It was urticaria.", **same))
    case = workspace.review(1).case
    assert (sorted(names(case.reactions)), case.seriousness["death"]) == (["sepsis", "urticaria"], True)
    assert case.narrative.split("\n\n") == ["Sepsis.", "It was urticaria.", "The ward rang about a fall."]


def test_another_senders_older_copy_overwrites_nothing(workspace, take):
    same = {"worldwide": "FR-NORTH-77"}
    take(r2(5, reactions={"rash": "not_recovered"}, **same), r2(9, "B-1", "South", day="20240302", **same))
    assert workspace.review(1).case.reactions[0].outcome == "not_recovered"


def test_a_nullification_that_repeats_nothing_drops_nothing(workspace, take):
    take(r2(1), r2(2, text="Sent in error.", reactions={}, drugs=[], nullified=True))
    case = workspace.review(1).case
    assert (names(case.reactions), "nullifies" in case.notes["Change"]) == (["rash"], True)


@pytest.mark.both_databases
@pytest.mark.parametrize(
    ("first", "second", "cases"),
    [
        ({}, {"sender": "South"}, 2),
        ({"gateway": "HUB"}, {"gateway": "HUB", "sender": "South"}, 2),
        ({"id": "0042"}, {"id": "42"}, 2),
        ({"worldwide": "2024-001"}, {"worldwide": "2024-001", "sender": "South"}, 2),
        ({"worldwide": "FR-NORTH-042"}, {"worldwide": "FR-NORTH-42"}, 2),
        ({"worldwide": "FR-PV-1"}, {"worldwide": "FR-PV-1", "sender": "South", "sex": 1, "age": 9}, 2),
        ({}, {"sender": " NORTH"}, 1),
        ({}, {"worldwide": "FR-NORTH-77"}, 1),
        ({"worldwide": "FR-NORTH-77"}, {}, 1),
        ({"worldwide": "FR-NORTH-77"}, {"worldwide": "FR-NORTH-77", "sender": "South", "id": "9"}, 1),
    ],
)
def test_an_id_means_something_only_with_its_sender(workspace, take, first, second, cases):
    take(r2(1, **first))
    assert counts(take(r2(2, text="More.", **second))) == (cases - 1, 2 - cases, 0)


def test_a_vaers_follow_up_outlasts_the_first_report_read_after_it(workspace):
    def report(received, outcome):
        case = Case("VAERS", "7", f"Told on {received}.", report=Report(received=received, outcome=outcome))
        return Record(case, "test", follows_up=True)

    import_records.store(workspace, [report("2021-05-01", "recovered"), report("2021-01-01", "not_recovered")])
    case = workspace.review(1).case
    assert (case.report.outcome, case.narrative.count("Told on")) == ("recovered", 2)


CLINIC = "Age,Sex,Suspect drug,Reaction\n" + "15,M,Menveo,fainting\n" * 3 + "16,M,Menveo,fainting\n"


@pytest.mark.both_databases
def test_equal_rows_are_several_patients_and_the_same_file_adds_nothing(workspace, take, monkeypatch):
    monkeypatch.setattr(import_records, "BATCH", 2)
    assert counts(take(CLINIC, CLINIC)) == (4, 0, 4)
    assert counts(take(CLINIC.replace(",", ";"))) == (0, 0, 4)
    assert counts(take(CLINIC + "15,M,Menveo,fainting\n")) == (1, 0, 4)
    assert len({review.case.id for review in queue.reviews(workspace, range(1, 6))}) == 5


@pytest.mark.both_databases
@pytest.mark.parametrize("id", ["", "K7"])
def test_importing_again_completes_the_first_import(workspace, take, id):
    sheet = f"Case ID,Onset,Suspect drug,Drug started,Narrative\n{id},06/07/2023,abacavir,02/07/2023,Fever.\n"
    take(sheet)
    review = workspace.review(1)
    workspace.apply(review, criteria.confirm(review))
    assert counts(take(sheet, date_order="dmy")) == counts(take(sheet, day="2023-08-01")) == (0, 1, 0)
    later = take(sheet, date_order="mdy", day="2023-09-01")
    assert (counts(later), "stored dates stand" in later.warnings[0]) == ((0, 0, 1), True)
    review = workspace.review(1)
    case = review.case
    assert (case.report.onset, case.drugs[0].dosages[0].start, case.notes) == ("2023-07-06", "2023-07-02", {})
    assert (case.report.day_zero, case.report.latest_information) == ("2023-08-01", None)
    assert (len(review.versions), review.seriousness_confirmed) == (1, True)
    assert queue.lines(workspace, [1])[1].due == "2023-10-30"


def test_a_column_that_is_mapped_the_second_time_fills_the_first_case(workspace, take):
    sheet = "Narrative,Zork,Blip\nA cough.,lisinopril,She was admitted.\n"
    take(sheet)
    assert counts(take(sheet, columns={"Zork": "drug"})) == (0, 1, 0)
    assert counts(take(sheet, columns={"Zork": "drug", "Blip": "narrative"})) == (0, 1, 0)
    review = workspace.review(1)
    assert (names(review.case.drugs), "admitted" in review.text.text) == (["lisinopril"], True)


@pytest.mark.parametrize(("submitted", "after"), [(False, "to_review"), (True, "submitted")])
def test_a_completed_case_is_signed_anew_unless_it_was_sent(workspace, take, submitted, after):
    take(r2())
    review = signed(workspace, workspace.review(1))
    if submitted:
        workspace.apply(review, status.submit(review, date(2024, 3, 9), None))
    take(r2(), day="2024-03-02")
    review = workspace.review(1)
    assert (review.status.name, review.case.report.day_zero) == (after, None if submitted else "2024-03-02")


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="a process cannot change its time zone here")
@pytest.mark.parametrize("days_ahead", [0, 1, 2])
def test_the_time_zone_does_not_change_a_report(take, tmp_path, monkeypatch, days_ahead):
    sheet = f"Date received,Narrative\n{date.today() + timedelta(days_ahead)},Dizzy after doxazosin.\n"
    read = []
    try:
        for zone in ("WEST+12", "EAST-14"):
            monkeypatch.setenv("TZ", zone)
            time.tzset()
            assert counts(take(sheet)) == ((0, 0, 1) if read else (1, 0, 0))
            with Workspace(tmp_path / zone, create=True) as there:
                read.append(there.review(*take(sheet, into=there).new).case)
    finally:
        monkeypatch.undo()
        time.tzset()
    assert read[0] == read[1]


LISTING = "Case ID,Age,Sex,Suspect drug,Reaction,Outcome,Narrative\n"


@pytest.mark.parametrize(
    "row", ["3,81,F,digoxin,bradycardia,Fatal,Slow pulse on digoxin.", "3,,,,,Fatal,Died at home."]
)
def test_a_row_that_returns_with_a_death_reaches_its_case_once_the_reviewer_agrees(workspace, take, row):
    take(LISTING + "3,81,F,digoxin,bradycardia,Recovering,Slow pulse on digoxin.", day="2024-01-10")
    take(LISTING + "3,25,M,ibuprofen,rash,Recovered,Another ward counts from 1 too.")
    first = signed(workspace, workspace.review(1))
    assert likely_duplicates(workspace, first) == []
    (number,) = take(LISTING + row, day="2024-02-01").new
    assert workspace.review(1).status == first.status
    update = workspace.review(number)
    assert 1 in [other.number for other, _ in likely_duplicates(workspace, update)]
    import_records.merge_as_follow_up(workspace, update, first)
    review = workspace.review(1)
    assert (review.status.name, review.case.report.outcome, review.criteria["death"].applies) == (
        "to_review",
        "fatal",
        True,
    )
    assert (review.case.report.day_zero, review.case.report.latest_information) == ("2024-01-10", "2024-02-01")
    assert counts(take(LISTING + row, day="2024-03-01")) == (0, 0, 1)


def test_a_merged_follow_up_leaves_signed_values_and_shows_its_own_beside_them(workspace, suggested):
    first = suggested(
        "A [54-year-old|age] [man|sex] on [lithium|drug#d suspect] for [low mood|disease for:d] had a "
        "[tremor|ade#t], and is [recovering|outcome recovering of:t].",
        id="A",
    )
    first = workspace.apply(first, spans.accept_items(first, first.open_items))
    age = next(span for span in first.spans.by_id.values() if span.type == "age")
    first = workspace.apply(first, spans.relabel(first, age, "value", Quantity(45, "a")))
    first = workspace.apply(first, form.set_fields(first, first.items["drugs"][0], {"indication": "mania"}))
    first = signed(workspace, first)
    second = suggested(
        "More.",
        id="B",
        patient=Patient(age=Quantity(45.5, "a"), sex="female"),
        drugs=(Drug("Lithium", "concomitant", indication="low mood"),),
        reactions=(Reaction("tremor", outcome="recovered"),),
    )
    import_records.merge_as_follow_up(workspace, second, first)
    review = workspace.review(first.number)
    case, (drug,) = review.case, review.case.drugs
    assert (case.patient.age.amount, case.patient.sex, drug.role, drug.indication) == (45, "male", "suspect", "mania")
    assert case.reactions[0].outcome == "recovered"
    assert "Sex is male, but the follow-up says female." in [check.message for check in checks.cautions(review)]
    assert verify_workspace.verify(workspace) == []


@pytest.mark.parametrize("typed", [True, False])
def test_a_follow_up_that_repeats_a_corrected_dose_does_not_bring_it_back(workspace, suggested, typed):
    wrong, right = (Quantity(amount, "mg", basis="administration") for amount in (500, 50))
    first = suggested("[Losartan|drug#d suspect] [500 mg|dose of:d] [daily|frequency of:d].", id="A")
    first = workspace.apply(first, spans.accept_items(first, first.open_items))
    (row,) = first.items["drugs"][0].dosages
    change = (
        form.set_fields(first, row, {"dose": right}) if typed else spans.relabel(first, row.parts[0], "value", right)
    )
    first = signed(workspace, workspace.apply(first, change))
    second = suggested("More.", id="B", drugs=(Drug("losartan", "suspect", dosages=(Dosage(wrong, lot="Z9"),)),))
    import_records.merge_as_follow_up(workspace, second, first)
    assert [(each.dose, each.lot) for each in workspace.review(1).case.drugs[0].dosages] == [(right, "Z9")]


def test_a_merge_on_an_outdated_view_changes_neither_case(workspace, suggested):
    first, second = suggested("[Rash|ade].", id="A"), suggested("[Fever|ade].", id="B")
    workspace.apply(second, spans.accept_items(second, second.open_items))
    with pytest.raises(UserError, match="changed this case first"):
        import_records.merge_as_follow_up(workspace, second, first)
    assert len(workspace.review(first.number).versions) == 1


def test_a_letter_completes_a_dosage_and_never_undoes_a_death():
    dose = Quantity(5, "mg")
    first = Case("sheet", "1", "", drugs=(Drug("x", dosages=(Dosage(dose, lot="L1"),)),))
    first = replace(first, reactions=(Reaction("stroke", outcome="fatal"),))
    letter = Case("sheet", "1", "", drugs=(Drug("X", dosages=(Dosage(route="oral"),)),), arrival=Arrival("letter"))
    case = merged_case([first, replace(letter, reactions=(Reaction("Stroke", outcome="recovering"),))])
    assert (case.drugs[0].dosages, case.reactions[0].outcome) == ((Dosage(dose, route="oral", lot="L1"),), "fatal")


_SENTENCES = st.lists(st.sampled_from(["Rash. ", "No fever\n", "Died.\n\n", "발진.", "Took  5 mg. "]), max_size=5)


@given(st.lists(_SENTENCES.map("".join), min_size=2, max_size=5))
def test_the_text_only_grows_and_what_is_in_force_is_the_last_version(narratives):
    cases = [
        Case("E2B", "1", text, arrival=Arrival("version", (n,)) if n else None) for n, text in enumerate(narratives)
    ]
    text = ReviewText.of(cases)
    assert text.text.startswith(ReviewText.of(cases[:-1]).text)
    for word in ("Rash", "fever", "Died", "발진", "mg"):
        assert (word in text.in_force()) == (word in narratives[-1])


@pytest.mark.both_databases
def test_many_follow_ups_are_worked_out_once_and_without_the_lock(workspace, colleague, monkeypatch):
    records = [Record(Case("VAERS", "7", f"Visit {n} was uneventful."), "test", True) for n in range(200)]
    import_records.store(workspace, records[:1])
    derive, derived = update_cases.queue_rows.derive, []

    def interrupted(review):
        derived.append(len(review.versions))
        if len(derived) == 1:
            seen = colleague.review(1)
            colleague.apply(seen, form.add_item(seen, "reactions", {"name": "rash"}))
        return derive(review)

    monkeypatch.setattr(update_cases.queue_rows, "derive", interrupted)
    assert counts(import_records.store(workspace, records[1:])) == (0, 199, 0)
    assert derived == [200, 1, 200]
    assert (names(workspace.review(1).case.reactions), verify_workspace.verify(workspace)) == (["rash"], [])


def test_a_letter_from_another_person_adds_a_reporter_and_changes_nothing_of_the_first(workspace):
    doctor = Reporter("Ada", "Okafor", telephone="555 0142", qualification="physician")
    son = Reporter(family_name="Lind", qualification="consumer")
    reporters = (doctor, son, Reporter(family_name="Okafor", city="Leeds"), Reporter("Per", "Lind"))
    letters = [Record(Case("sheet", f"L{n}", f"Day {n}.", reporter=each), "test") for n, each in enumerate(reporters)]
    first, *later = import_records.store(workspace, letters).new
    for number in later:
        import_records.merge_as_follow_up(workspace, workspace.review(number), workspace.review(first))
    assert workspace.review(first).case.reporters == (replace(doctor, city="Leeds"), replace(son, given_name="Per"))
