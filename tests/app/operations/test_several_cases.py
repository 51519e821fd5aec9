from datetime import date, timedelta

import pytest
from msgspec.structs import replace

from app.case.model import UNREAD_FILES, Case, Drug, Patient, Reaction, Report, Reporter
from app.case.records import Record
from app.errors import UserError
from app.operations import analyse_cases, case_files, import_records, several_cases, verify_workspace
from app.operations.several_cases import Batch
from app.review import site_defaults
from app.review.verbs import criteria, form
from app.settings import Settings
from inference.analysis import Quantity

MILD = "Mild [itching|ade] at the injection site for a day. Recovered."
PHYSICIAN = Reporter(qualification="physician")


@pytest.fixture
def report(suggested):
    """A valid report that lists its own drug and reaction, and is like no other."""
    made = []

    def make(text=MILD, score=0.99, **fields):
        place = len(made)
        usual = {
            "patient": Patient(age=Quantity(20 + 7 * place, "a"), sex=("male", "female")[place % 2]),
            "reporter": PHYSICIAN,
            "drugs": (Drug(f"vaccine {'ABCDEFGH'[place]}", role="suspect"),),
            "reactions": (Reaction("Injection site pruritus"),),
        }
        made.append(suggested(text, id=f"R{place}", score=score, **usual | fields))
        return made[-1].number

    return make


def signing(workspace, as_reported=False, defaults=False):
    return several_cases.sign_off(workspace, 0.9, False, as_reported, defaults)


def causes(workspace, numbers, task, reason=None):
    return {each.number: each.cause for each in Batch(workspace, numbers, task, reason).run().left_out}


@pytest.mark.both_databases
def test_plain_cases_are_signed_each_with_its_own_entries(workspace, report):
    numbers = [report(), report("A small [rash|ade] on the arm, gone by the evening.")]
    assert causes(workspace, numbers, signing(workspace)) == {}
    for number in numbers:
        review = workspace.review(number)
        assert (review.status.name, review.status.by) == ("signed_off", workspace.reviewer)
        assert review.status.signed.reactions == review.with_decisions({"status": None}).case.reactions
        assert len(review.case.reactions) == 2 and not any(review.case.seriousness.values())
        actions = list(dict.fromkeys(row.action for row in workspace.history(number)))
        assert (actions[0], actions[2]) == ("Sign off", "Rule out seriousness")
    assert not verify_workspace.verify(workspace)


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("Mild [itching|ade]. She died two days later.", {}),
        ("Légère [rougeur|ade]. Le patient est décédé le lendemain.", {}),
        ("가벼운 [발진|ade] 후 환자는 사망하였다.", {}),
        ("Mild [itching|ade]. Her brother died last year.", {}),
        ("Mild [itching|ade]. He was admitted to hospital.", {}),
        ("Mild [itching|ade] and [anaphylaxis|ade].", {}),
        ("", {}),
        (MILD, {"seriousness": {"death": True}}),
        (MILD, {"seriousness": {"disability": True}}),
        (MILD, {"patient": Patient(sex="male", death_date="2024-01-02")}),
        (MILD, {"report": Report(outcome="fatal")}),
        (MILD, {"report": Report(serious=True)}),
        (MILD, {"report": Report(emergency_visit=True)}),
        (MILD, {"reactions": (Reaction("Rash", outcome="fatal"),)}),
        (MILD, {"reactions": (Reaction("Death"),)}),
        (MILD, {"reactions": (Reaction("Sudden death"),)}),
        (MILD, {"reactions": (Reaction("Completed suicide"),)}),
        (MILD, {"reactions": (Reaction("Stevens-Johnson syndrome"),)}),
        (MILD, {"report": Report(reporter_comment="Patient décédé depuis.")}),
        (MILD, {"notes": {"Remarks": "died on the ward"}}),
        (MILD, {"reactions": (Reaction("Hospitalisation"),)}),
        (MILD, {"notes": {UNREAD_FILES: "letter.pages"}}),
    ],
)
def test_a_sign_of_seriousness_is_never_swept_along(workspace, report, text, fields):
    number = report(text, **fields)
    finishing = (
        several_cases.confirm_not_serious,
        signing(workspace),
        signing(workspace, as_reported=True),
        several_cases.close(workspace, "not_reportable"),
    )
    for task in finishing:
        assert list(causes(workspace, [number], task, "Tidying")) == [number]
    assert workspace.review(number).decisions == {}


def test_a_death_that_someone_ruled_out_and_an_unread_report_are_left_out_too(workspace, report):
    review = workspace.review(report("[Itching|ade]. She died."))
    workspace.apply(review, criteria.decide(review, dict.fromkeys(review.criteria)), "A slip")
    (unread,) = import_records.store(workspace, [Record(Case("sheet", "U", "A rash."), "test")]).new
    assert causes(workspace, [review.number, unread], signing(workspace, as_reported=True)) == {
        review.number: "It tells of a death.",
        unread: "Its analysis has not finished.",
    }


def test_a_follow_up_that_comes_while_a_case_is_judged_is_judged_too(workspace, report):
    number = report()

    def overtaken(review):
        if len(review.versions) == 1:
            import_records.typed_follow_up(workspace, review, "He died this morning.", None)
        return signing(workspace)(review)

    assert list(causes(workspace, [number], overtaken)) == [number]
    assert workspace.review(number).status.name == "to_review"


def test_a_doubtful_suggestion_keeps_a_case_back_unless_the_report_is_signed_as_it_came(workspace, report):
    listed, narrated = report(score=0.5), report("A [sore arm|ade], now gone.", score=0.5, reactions=())
    assert "“itching”" in causes(workspace, [listed], signing(workspace))[listed]
    assert list(causes(workspace, [listed, narrated], signing(workspace, as_reported=True))) == [narrated]
    assert [each.name for each in workspace.review(listed).status.signed.reactions] == ["Injection site pruritus"]


def test_a_report_that_is_signed_as_it_came_keeps_the_reporter_that_its_narrative_names(workspace, analyser):
    workspace.change_settings(Settings(reporter=PHYSICIAN))
    text = "This is a spontaneous report from a contactable consumer. She had a sore arm for a day."
    parts = {"drugs": (Drug("vaccine", role="suspect"),), "reactions": (Reaction("Pain in extremity"),)}
    import_records.store(workspace, [Record(Case("VAERS", "1", text, patient=Patient(sex="female"), **parts), "test")])
    list(analyse_cases.analyse(workspace, analyser))
    assert not causes(workspace, [1], signing(workspace, as_reported=True, defaults=True))
    case = workspace.review(1).case
    assert (case.reporter.qualification, case.report.report_type) == ("consumer", "spontaneous")


def test_a_failed_check_keeps_a_case_back_unchanged(workspace, report):
    invalid, torn = report(reporter=Reporter()), report("A [78-year-old|age] had mild [itching|ade]. Recovered.")
    found = causes(workspace, [invalid, torn], signing(workspace, as_reported=True))
    assert "No identifiable reporter" in found[invalid] and "the narrative says 78" in found[torn]
    assert workspace.review(invalid).decisions == workspace.review(torn).decisions == {}


def test_day_zero_goes_to_serious_cases_too_and_replaces_none_without_a_reason(workspace, report):
    numbers = [report("He died."), report(report=Report(day_zero="2024-01-05"))]
    found = causes(workspace, numbers, several_cases.set_report_field("day_zero", "2024-02-01", False))
    assert list(found) == numbers[1:] and "2024-01-05" in found[numbers[1]]
    assert not causes(workspace, numbers, several_cases.set_report_field("day_zero", "2024-02-01", True), "Misread")
    assert {workspace.review(number).case.report.day_zero for number in numbers} == {"2024-02-01"}
    with pytest.raises(UserError, match="future"):
        several_cases.set_report_field("day_zero", str(date.today() + timedelta(1)), False)


def test_a_signed_case_is_not_reopened_by_the_way_and_a_valid_one_is_not_closed_as_invalid(workspace, report):
    signed, valid, invalid = report(), report("A [sore arm|ade], now gone."), report(reporter=Reporter())
    Batch(workspace, [signed], signing(workspace)).run()
    assert list(causes(workspace, [signed], several_cases.set_report_field("report_type", "study", True), "x"))
    closing = several_cases.close(workspace, "invalid")
    assert list(causes(workspace, [signed, valid, invalid], closing, "No reporter")) == [signed, valid]
    assert not causes(workspace, [signed, invalid], several_cases.reopen, "Second look")
    assert {workspace.review(number).status.name for number in (signed, invalid)} == {"to_review"}


def test_the_usual_values_are_proposed_only_where_there_is_none_and_taken_only_when_asked(workspace, report):
    usual = Reporter(qualification="pharmacist", family_name="Roux")
    workspace.change_settings(Settings(country="FR", report_type="spontaneous", reporter=usual))
    bare, named = report(reporter=Reporter()), report(report=Report(report_type="study"))
    foreign = report(report=Report(country="US"))
    assert site_defaults.proposed(workspace.review(named)) == {"reporter": {"country": "FR"}}
    review = workspace.review(foreign)
    assert site_defaults.proposed(review) == {"report": {"report_type": "spontaneous"}}
    cleared = workspace.apply(review, form.set_fields(review, review.items["report"][0], {"report_type": None}))
    assert site_defaults.proposed(cleared) == {}
    assert workspace.review(bare).proposed.reporter == Reporter()
    assert list(causes(workspace, [bare], signing(workspace))) == [bare]
    assert not causes(workspace, [bare], signing(workspace, defaults=True))
    case = workspace.review(bare).case
    assert (case.reporter, case.report.report_type) == (replace(usual, country="FR"), "spontaneous")


def test_a_case_with_an_attached_file_is_left_to_be_read(workspace, report, tmp_path):
    (tmp_path / "certificate.txt").write_text("Certificate of death")
    review = case_files.attach(workspace, workspace.review(report()), [tmp_path / "certificate.txt"])
    assert list(causes(workspace, [review.number], signing(workspace))) == [review.number]
