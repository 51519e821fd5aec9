import pytest
from lxml import etree

from app import duplicates
from app.case.model import Case, Patient
from app.case.records import Record
from app.errors import UserError
from app.operations import analyse_cases, case_files, find_duplicates, import_records, related_cases, verify_workspace
from app.operations.export_cases import ExportRequest, export, outgoing_case
from app.operations.find_duplicates import likely_duplicates
from app.operations.import_files import import_paths
from app.review import attachments, checks, links, parting
from app.review.verbs import form, spans
from app.store.workspace import Outdated, Workspace
from inference.analysis import Quantity
from inference.particulars import sentence_owners
from tests.app.signals.made_cases import case, sign, store

TWO = (
    "I report two patients who had reactions to allopurinol 300 mg daily.\n"
    "Patient 1: a 61-year-old woman developed a rash and recovered.\n"
    "Patient 2: a 77-year-old man developed hepatitis. He died on 9 March 2026."
)
PREGNANCY = (
    "A 33-year-old woman took valproate 500 mg twice daily throughout her pregnancy. She was admitted with vomiting. "
    "The baby, a girl, was born with spina bifida."
)


@pytest.fixture
def arrives(workspace, analyser, tmp_path):
    def take_in(text):
        (path := tmp_path / "letter.txt").write_text(text, "utf-8")
        summary = import_paths(workspace, [path], day_zero="2026-03-10")
        list(analyse_cases.analyse(workspace, analyser))
        return workspace.review(summary.new[0]) if summary.new else summary

    return take_in


def received(workspace, folder, schema):
    export(workspace, ExportRequest("e2b-r3", folder / "out.xml", draft=True))
    schema.assertValid(etree.parse(folder / "out.xml"))
    with Workspace(folder / "receiver", create=True) as receiver:
        return [receiver.review(number).case for number in import_paths(receiver, [folder / "out.xml"]).new]


@pytest.mark.both_databases
def test_a_report_is_split_into_a_case_for_each_patient(workspace, analyser, arrives):
    whole = arrives(TWO)
    assert list(checks.other_patients(whole))
    whole = workspace.apply(whole, spans.accept_items(whole, whole.open_items))
    assert related_cases.split(workspace, whole, parting.proposed_patients(whole), 2) == [2]
    list(analyse_cases.analyse(workspace, analyser))
    first, second = workspace.review(1), workspace.review(2)
    for review, age, reaction, died in ((first, 61, "rash", False), (second, 77, "hepatitis", True)):
        case = review.proposed
        assert (case.patient.age.amount, [each.name for each in case.reactions]) == (age, [reaction])
        assert (review.criteria["death"].applies, case.drugs[0].name) == (died, "allopurinol")
        assert (case.report.day_zero, "died" in case.narrative) == ("2026-03-10", died)
        assert [each.name for each in case_files.files_of(workspace, review)] == ["letter.txt"]
        assert (list(checks.other_patients(review)), likely_duplicates(workspace, review)) == ([], [])
    assert [each.name for each in first.case.reactions] == ["rash"]
    assert (first.imported.id, links.links_of(first)) == (whole.imported.id, [(2, "same_report")])
    assert workspace.history(1)[0].action == f"Link to {second.case_number}, another patient of the same report"
    assert str(arrives(TWO)) == "0 new, 0 updated, 1 skipped, 0 failed"
    assert verify_workspace.verify(workspace) == []
    with pytest.raises(Outdated):
        related_cases.split(workspace, whole, parting.proposed_patients(whole), 2)


def test_a_childs_case_names_its_parent_and_has_none_of_her_illnesses(
    workspace, analyser, arrives, tmp_path, r3_schema
):
    mother = arrives(PREGNANCY)
    with pytest.raises(UserError, match="each need at least one sentence"):
        related_cases.part_parent_and_child(workspace, mother, [1, 1, 1])
    related_cases.part_parent_and_child(workspace, mother, parting.proposed_parent_and_child(mother))
    list(analyse_cases.analyse(workspace, analyser))
    mother, child = workspace.review(1), workspace.review(2)
    assert [[each.name for each in r.proposed.reactions] for r in (mother, child)] == [["vomiting"], ["spina bifida"]]
    assert ([each.name for each in child.proposed.drugs], child.proposed.patient.age) == (["valproate"], None)
    assert [each.criteria["hospitalisation"].applies for each in (mother, child)] == [True, False]
    assert (links.links_of(mother), links.links_of(child)) == ([(2, "child")], [(1, "parent")])
    mothers, childs = received(workspace, tmp_path, r3_schema)
    assert (childs.parent.age.amount, childs.parent.sex, "valproate" in childs.kept["D.10.7.2"]) == (33, "female", True)
    assert (childs.report.linked_report, mothers.report.linked_report) == (mothers.id, childs.id)


def test_a_copy_has_ids_of_its_own_and_links_come_and_go_on_both_sides(workspace, arrives, tmp_path, r3_schema):
    first = arrives("A 50-year-old man took metformin and had diarrhoea.")
    first = workspace.apply(first, spans.accept_items(first, first.open_items))
    copy = workspace.review(related_cases.copy(workspace, first))
    assert (copy.case.reactions, copy.case.drugs) == (first.case.reactions, first.case.drugs)
    one, other = received(workspace, tmp_path, r3_schema)
    assert (one.report.worldwide_id != other.report.worldwide_id, one.report.linked_report) == (True, None)
    related_cases.link(workspace, copy, 1, "parent")
    assert links.links_of(workspace.review(1)) == [(2, "child")]
    with pytest.raises(UserError, match="nothing to undo"):
        workspace.undo(workspace.review(2))
    with pytest.raises(UserError, match="itself"):
        related_cases.link(workspace, workspace.review(1), 1, "related")
    related_cases.link(workspace, workspace.review(1), 2, None)
    assert [links.links_of(workspace.review(number)) for number in (1, 2)] == [[], []]


@pytest.mark.parametrize(
    "marked",
    [
        "0 Three residents fell ill.|1 A man aged 90 vomited.|1 He is well.|2 A 85 y/o woman fainted.|0 All recovered.",
        "1 Case A had a rash.|2 The second patient had fever.|3 Another patient coughed.|1 Case A has recovered.",
        "1 The patient, a 40-year-old, was dizzy.|1 I saw the patient 2 days later.",
        "0 Je signale deux cas.|1 Un homme de 70 ans a chuté.|2 La deuxième patiente a vomi.|0 Cordialement,",
        "0 두 명의 환자를 보고합니다.|1 첫 번째 환자는 발진이 생겼다.|2 두 번째 환자는 65세 남자로 사망하였다.",
    ],
)
def test_whom_each_sentence_is_about(marked):
    owners, sentences = zip(*(each.split(" ", 1) for each in marked.split("|")), strict=True)
    assert list(sentence_owners.of_patients(sentences)) == list(map(int, owners))


def test_two_accounts_of_one_event_are_likely_duplicates_before_anything_is_accepted(workspace, arrives):
    arrives(
        "Ward pharmacist's note. Male, 72 years. Simvastatin 80 mg at night since 2 May 2026, with itraconazole. "
        "On 20 May 2026 rhabdomyolysis and myoglobinuria, for which he was admitted."
    )
    arrives("A 72-year-old man had a cough on ramipril in May 2026.")
    letter = arrives(
        "Dear colleague, I started my 72-year-old gentleman on simvastatin on 2 May 2026. He developed rhabdomyolysis "
        "on 20 May 2026 while he was taking itraconazole for his nails."
    )
    assert not duplicates.compare(letter.case, workspace.review(1).case).likely
    assert [other.number for other, _ in likely_duplicates(workspace, letter)] == [1]
    assert [other.number for other, _ in likely_duplicates(workspace, workspace.review(1))] == [3]


def test_a_copy_of_a_signed_case_does_not_send_that_cases_narrative(workspace):
    (number,) = store(workspace, case("A", ["warfarin"], ["Rash"], age=50))
    copy = workspace.review(related_cases.copy(workspace, sign(workspace, number)))
    copy = workspace.apply(copy, form.set_fields(copy, copy.items["patient"][0], {"age": Quantity(8, "a")}))
    assert "50" not in (outgoing_case(copy).case.own_narrative or "")


def test_a_split_takes_no_signature_away(workspace):
    (number,) = store(workspace, case("A", ["allopurinol"], ["Rash"], narrative=TWO))
    signed = sign(workspace, number)
    with pytest.raises(UserError, match="Reopen"):
        related_cases.split(workspace, signed, parting.proposed_patients(signed), 2)
    assert workspace.review(number).status == signed.status


def test_a_new_patients_case_has_the_forms_suspects_as_they_were_corrected(workspace):
    review = workspace.review(*store(workspace, case("A", ["alopurinol", "water", "salt"], ["Rash"], narrative=TWO)))
    review = workspace.apply(review, form.set_fields(review, review.items["drugs"][0], {"name": "allopurinol"}))
    review = workspace.apply(review, form.set_fields(review, review.items["drugs"][1], {"role": "concomitant"}))
    review = workspace.apply(review, form.remove_item(review, review.items["drugs"][2]))
    (second,) = related_cases.split(workspace, review, parting.proposed_patients(review), 2)
    assert [each.name for each in workspace.review(second).case.drugs] == ["allopurinol"]


@pytest.mark.both_databases
@pytest.mark.parametrize("how", ["split", "copy"])
def test_a_new_case_has_the_attached_files_and_sends_none(workspace, arrives, tmp_path, how):
    (lab := tmp_path / "lab.pdf").write_bytes(b"results")
    whole = case_files.attach(workspace, arrives(TWO), [lab])
    ((digest, entry),) = attachments.attached(whole).items()
    whole = workspace.apply(whole, attachments.send(whole, digest, entry))
    if how == "split":
        related_cases.split(workspace, whole, parting.proposed_patients(whole), 2)
    else:
        related_cases.copy(workspace, whole)
    for review, sent in ((workspace.review(1), 1), (workspace.review(2), 0)):
        _, attached = case_files.files_of(workspace, review)
        assert (attached.name, case_files.content(workspace, review, attached)) == ("lab.pdf", b"results")
        assert len(attachments.chosen(review)) == sent
    assert verify_workspace.verify(workspace) == []


def test_a_file_that_an_e2b_report_embeds_reaches_its_other_patient(workspace, arrives, tmp_path, r3_schema):
    (lab := tmp_path / "lab.pdf").write_bytes(b"results")
    whole = case_files.attach(workspace, arrives(TWO), [lab])
    workspace.apply(whole, attachments.send(whole, *next(iter(attachments.attached(whole).items()))))
    received(workspace, tmp_path, r3_schema)
    with Workspace(tmp_path / "receiver") as receiver:
        whole = receiver.review(1)
        related_cases.split(receiver, whole, parting.proposed_patients(whole), 2)
        other = receiver.review(2)
        _, attached = case_files.files_of(receiver, other)
        assert (attached.kind, case_files.content(receiver, other, attached)) == ("attached", b"results")


def test_a_search_over_many_cases_finds_what_each_case_finds_and_loads_none_twice(workspace, monkeypatch):
    told = "A woman of 61 took cefaclor for otitis on 3 May 2024, and had hives and a swollen face on 5 May 2024."
    cases = [Case("sheet", f"{letter}7", told, patient=Patient("A.B.", birth_date="1963-01-02")) for letter in "ABCD"]
    reviews = [workspace.review(n) for n in import_records.store(workspace, [Record(c, "test") for c in cases]).new]
    expected = [[other.number for other, _ in likely_duplicates(workspace, review)] for review in reviews]
    loaded, load = [], find_duplicates.load
    monkeypatch.setattr(find_duplicates, "load", lambda connection, n: loaded.extend(n) or load(connection, n))
    search = find_duplicates.DuplicateSearch(workspace)
    assert [search.numbers(review) for review in reviews] == expected and all(expected)
    assert sorted(loaded) == [2, 3, 4]
