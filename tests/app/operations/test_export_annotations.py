import json
from datetime import date
from types import SimpleNamespace

import pytest

from app.case.model import Drug, Patient
from app.operations import analyse_cases, export_cases, import_records
from app.operations.export_annotations import labelled_documents, unlabelled_documents
from app.review.verbs import criteria, form, links, spans, status
from inference import evaluation
from inference.analysis import Extraction, Relation

REPORT = (
    "[Melena|ade bleeding by:w] and a [rash|ade] followed [warfarin|drug#w suspect] [5 mg|dose of:w], "
    "with no [fever|ade negated]."
)


class Reviewer:
    def __init__(self, workspace, review):
        self.workspace, self.review = workspace, review

    def do(self, verb, *arguments):
        self.review = self.workspace.review(self.review.number)
        found = {span.words: span for span in self.review.spans.by_id.values()}
        change = verb(self.review, *(found.get(each, each) if isinstance(each, str) else each for each in arguments))
        self.review = self.workspace.apply(self.review, change, "A reason")
        return self

    def sign(self):
        self.do(criteria.decide, dict.fromkeys(self.review.criteria)).do(status.sign_off, self.workspace.reviewer)
        return self

    @property
    def document(self):
        return next(each for each in labelled_documents(self.workspace) if each["id"] == self.review.imported.id)


@pytest.fixture
def case(workspace, suggested):
    return lambda marked=REPORT, **fields: Reviewer(workspace, suggested(marked, **fields))


def spans_of(document):
    return {document["text"][each["start"] : each["end"]]: each for each in document["entities"]}


def unknown(document, key="ignore"):
    return [document["text"][start:end] for start, end in document[key]]


def links_of(document, key):
    words = list(spans_of(document))
    return {(words[each["head"]], each["type"], words[each["tail"]]) for each in document[key]}


def test_accepted_spans_are_labels_rejected_ones_negatives_and_the_rest_unknown(case):
    document = case().do(spans.accept, "warfarin").do(spans.reject, "rash").sign().document
    assert list(spans_of(document)) == ["warfarin", "5 mg"]
    assert unknown(document) == ["Melena", "fever"]
    assert links_of(document, "relations") == {("5 mg", "attribute_of", "warfarin")}
    assert document["frames"] == [{"drug": 0, "attributes": [1]}]
    assert evaluation.fault(document) is None


def test_labels_that_nobody_saw_or_that_a_rule_filled_are_left_out(case):
    found = spans_of(case().do(spans.accept_confident, 0.9).sign().document)
    assert found["warfarin"].keys() == {"start", "end", "type", "source", "assertion", "role"}
    assert "value" not in found["5 mg"]
    assert (found["Melena"]["bleeding"], found["rash"]["bleeding"]) == (True, False)


def test_a_span_added_by_hand_says_nothing_of_its_flags_and_its_repeats_are_unknown(case):
    reviewer = case("Epistaxis on [warfarin|drug suspect]. The epistaxis stopped.")
    document = reviewer.do(spans.add, 0, 9, "ade").sign().document
    assert "bleeding" not in spans_of(document)["Epistaxis"]
    assert unknown(document) == ["warfarin", "epistaxis"]


def test_what_the_import_holds_need_not_be_marked(case):
    reviewer = case("A [rash|ade] after Zorblat.", drugs=(Drug("ZORBLAT", role="suspect"),))
    assert unknown(reviewer.do(spans.accept, "rash").sign().document) == ["Zorblat"]


def test_the_form_overrules_a_span(case):
    reviewer = case("[Aspirin|drug#a suspect] was [reduced|action reduced of:a].").do(spans.accept, "Aspirin")
    assert (
        spans_of(reviewer.do(spans.relabel, "reduced", "value", "unchanged").sign().document)["reduced"]["value"]
        == "unchanged"
    )
    reviewer.do(form.set_fields, reviewer.review.items["drugs"][0], {"role": "concomitant", "action": "withdrawn"})
    found = spans_of(reviewer.sign().document)
    assert found["Aspirin"]["role"] == "concomitant"
    assert "value" not in found["reduced"]


def test_a_role_that_the_import_contradicts_is_no_label(case):
    reviewer = case("On [aspirin|drug suspect].", drugs=(Drug("aspirin", role="concomitant"),))
    assert "role" not in spans_of(reviewer.do(spans.accept, "aspirin").sign().document)["aspirin"]


def test_links_are_accepted_rejected_or_unknown(case, workspace, analyser):
    reviewer = case().do(spans.accept_confident, 0.9)
    reviewer.do(links.unlink, next(k for k in reviewer.review.spans.links if k.type == "caused_by"))
    later = Extraction(reviewer.review.extraction.entities, (Relation("caused_by", 1, 2, "model", 0.9),))
    analyse_cases.analyse_again(workspace, [reviewer.review.number])
    other = SimpleNamespace(
        pack=analyser.pack, workers=1, triage=analyser.triage, load=analyser.load, decide=lambda reports: [later]
    )
    list(analyse_cases.analyse(workspace, other))
    document = reviewer.sign().document
    analyse_cases.analyse_again(workspace, [reviewer.review.number])
    assert workspace.review(reviewer.review.number).stage == "analysed"
    assert links_of(document, "relations") == {("5 mg", "attribute_of", "warfarin")}
    assert links_of(document, "rejected_relations") == {("Melena", "caused_by", "warfarin")}
    assert links_of(document, "ignore_relations") == {("rash", "caused_by", "warfarin")}


def test_a_case_whose_suggestions_were_never_touched_teaches_only_its_outcomes(case):
    document = case(REPORT + " She died.").sign().document
    assert (document["entities"], unknown(document), document["complete_relations"]) == ([], [document["text"]], [])
    assert document["outcomes"] == dict.fromkeys(("death", "life_threatening", "hospitalisation", "disability"), False)


def test_a_case_that_was_signed_before_its_analysis_says_nothing_of_unmarked_words(workspace):
    reviewer = Reviewer(workspace, workspace.review(import_records.new_case(workspace, "Rash and fever.")))
    assert unknown(reviewer.do(spans.add, 0, 4, "ade").sign().document) == [" and fever."]


def test_an_undecided_causality_sentence_leaves_its_words_labelled(case):
    reviewer = case("{probable|The [rash|ade] was probably due to [it|drug suspect].}")
    document = reviewer.do(spans.accept, "rash").do(spans.reject, "it").sign().document
    assert (unknown(document), unknown(document, "ignore_causality")) == ([], [document["text"]])


def test_the_export_holds_the_signed_and_submitted_cases_alone(case, workspace, tmp_path):
    case(id="A").do(spans.accept, "rash").sign()
    case("[Hives|ade] came.", id="B").sign().do(status.submit, date(2024, 1, 1), None)
    case("[Nausea|ade] came.", id="C").do(spans.accept, "Nausea")
    export_cases.export(workspace, export_cases.ExportRequest("annotations", tmp_path / "out.jsonl"))
    written = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text(encoding="utf-8").splitlines()]
    assert [each["id"] for each in written] == ["A", "B"]
    assert written == list(labelled_documents(workspace))


def test_duplicates_share_a_group_that_later_cases_do_not_change(case, workspace):
    person = Patient(initials="QX", birth_date="1951-03-04", record_number="778812", sex="female")
    first = case("A [rash|ade] came on the arm.", id="A 1", patient=person).sign()
    alone = case("[Hives|ade] came.", id="B").sign()
    before = first.document["group"], alone.document["group"]
    likely = case("She had a [rash|ade] on her arm.", id="C", patient=person).sign()
    folded = case("Later there was [fever|ade].", id="D")
    import_records.merge_as_follow_up(workspace, folded.review, first.review)
    folded.do(status.reopen).sign()
    same_words = case("[HIVES|ade]  came.", id="E").sign()
    copy = case("[Welts|ade] were seen.", id="F")
    workspace.apply(copy.review, status.close_as_copy(copy.review, alone.review, workspace.reviewer), "Duplicate of B")
    copy.do(status.reopen).sign()
    first.sign()
    case("Hives came.", id="G"), case("A rash on her arm.", id="H", patient=person), case("A cough.", id="I")
    waiting = [each["group"] for each in unlabelled_documents(workspace)]
    assert waiting[:2] == [before[1], before[0]]
    assert len({*before, waiting[2]}) == 3
    assert [each.document["group"] for each in (first, likely, folded)] == [before[0]] * 3
    assert [each.document["group"] for each in (alone, same_words, copy)] == [before[1]] * 3


def test_a_death_that_no_span_marks_does_not_teach_that_its_words_are_none(workspace, suggested):
    reviewer = Reviewer(workspace, suggested("He had a [rash|ade] and died that night.")).do(spans.accept, "rash")
    reviewer.do(criteria.decide, dict.fromkeys(reviewer.review.criteria) | {"death": []}).do(
        status.sign_off, workspace.reviewer
    )
    assert reviewer.document["outcomes"]["death"] and "outcome" not in reviewer.document["complete"]


def test_a_later_suggestion_that_agrees_takes_no_accepted_date_away(workspace, suggested):
    marked = (
        "Warfarin from [3 March 2024|date]. Seen on [10 March 2024|date]. A [bleed|ade#b] on [12 March|date start:b]."
    )
    reviewer = Reviewer(workspace, suggested(marked))
    for words in ("3 March 2024", "bleed", "12 March"):
        reviewer.do(spans.accept, words)
    assert reviewer.review.case.reactions[0].start == "2024-03-12"
