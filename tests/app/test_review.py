"""What a reviewer's decisions make of the suggestions, on a real workspace."""

import random

import pytest

from app.case.model import Case, Drug, Patient, Reaction, Report
from app.errors import UserError
from app.intake.records import Record
from app.review import checks
from app.review.decisions import ReasonNeeded
from app.review.timeline import periods
from app.review.verbs import criteria, form, links, spans, status
from app.store import analysing, importing, queue, verifying
from inference import scheme
from inference.analysis import Quantity

BLEED = (
    "A [78-year-old|age] [woman|sex] took [warfarin|drug#w suspect] [5 mg|dose of:w] [daily|frequency of:w] from "
    "[3 March 2024|date start:w], [reduced|action reduced of:w/2] to [2 mg|dose of:w/2] on "
    "[9 April 2024|date decrease:w/2]. "
    "On [2 May 2024|date start:b] she was [admitted|hospitalisation admitted of:b] with "
    "[melena|ade#b bleeding by:w] and "
    "[nausea|ade]. No [chest pain|ade negated]. [Warfarin|drug suspect same:w] was to blame."
)


def mark(review, words):
    return next(each for each in review.marking.marks.values() if each.words == words)


def accept_all(workspace, review):
    return workspace.apply(review, spans.accept_items(review, review.open_items))


def sign(workspace, review):
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, "tester"))


def test_nothing_is_in_the_case_until_it_is_accepted(workspace, suggested):
    review = suggested(BLEED)
    assert [item.name for item in review.items["reactions"]] == ["melena", "nausea"]
    assert (review.case.reactions, review.case.drugs, review.case.patient) == ((), (), Patient())
    signed = sign(workspace, review).case
    # Calling a reaction serious accepts it, but neither its date nor anything else.
    assert [(r.name, r.criteria, r.start) for r in signed.reactions] == [("melena", ("hospitalisation",), None)]
    assert signed.drugs == ()


def test_repeated_mentions_and_their_frames_are_one_decision(workspace, suggested):
    review = suggested(BLEED)
    review = workspace.apply(review, spans.accept(review, mark(review, "Warfarin")))
    (drug,) = review.case.drugs
    assert (drug.name, drug.role, drug.action) == ("warfarin", "suspect", "reduced")
    assert [(row.dose.amount, row.start) for row in drug.dosages] == [(5, "2024-03-03"), (2, "2024-04-09")]
    assert drug.dosages[0].interval == Quantity(1, "d")
    assert [period.item.name for period in periods(review)] == ["warfarin", "warfarin", "melena"]


def test_a_negated_finding_enters_only_once_it_is_relabelled(workspace, suggested):
    review = accept_all(workspace, suggested(BLEED))
    assert "chest pain" not in [reaction.name for reaction in review.case.reactions]
    review = workspace.apply(review, spans.relabel(review, mark(review, "chest pain"), "assertion", "occurred"))
    assert review.case.reactions[-1].name == "chest pain"


def test_a_part_moves_between_regimens_and_a_link_can_be_removed(workspace, suggested):
    review = accept_all(workspace, suggested(BLEED))
    drug = mark(review, "warfarin")
    review = workspace.apply(
        review, links.move_to_frame(review, mark(review, "daily"), drug, review.marking.frames[drug.id][1])
    )
    assert [row.interval for row in review.case.drugs[0].dosages] == [None, Quantity(1, "d")]
    (cause,) = (link for link in review.marking.links if link.type == "caused_by")
    assert review.case.reactions[0].suspected_drugs == ("warfarin",)
    assert workspace.apply(review, links.unlink(review, cause)).case.reactions[0].suspected_drugs == ()


def test_an_imported_field_stands_until_the_reviewer_chooses(workspace, suggested):
    review = accept_all(workspace, suggested(BLEED, patient=Patient(age=Quantity(87, "a"))))
    assert review.case.patient.age.amount == 87
    assert "Age is 87 years, but the narrative says 78 years." in [check.message for check in checks.cautions(review)]
    patient = review.items["patient"][0]
    review = workspace.apply(review, form.set_fields(review, patient, {"age": patient.entries["age"].rival.value}))
    assert (review.case.patient.age.amount, checks.cautions(review)) == (78, [])


def test_confident_rest_leaves_seriousness_and_a_death_to_the_reviewer(workspace, suggested):
    review = suggested("He [died|outcome fatal of:s] of a [stroke|ade#s] on [apixaban|drug suspect].")
    review = workspace.apply(review, spans.accept_confident(review, 0.9))
    assert [item.name for item in review.open_items] == ["stroke"]
    with pytest.raises(UserError, match="Confirm the seriousness"):
        status.sign_off(review, "tester")


def test_lowering_reported_seriousness_needs_a_reason(workspace, suggested):
    review = suggested("[Rash|ade].", seriousness={"death": True})
    lowering = criteria.decide(review, {"death": None})
    with pytest.raises(ReasonNeeded, match="The source reported death"):
        workspace.apply(review, lowering)
    assert workspace.apply(review, lowering, "Wrong box").case.seriousness == {"death": False}
    assert workspace.review(review.number).imported.seriousness == {"death": True}
    assert workspace.history(review.number)[0].reason == "Wrong box"


def test_a_change_after_sign_off_needs_a_reason_and_reopens(workspace, suggested):
    review = sign(workspace, accept_all(workspace, suggested(BLEED)))
    change = spans.reject(review, mark(review, "nausea"))
    with pytest.raises(ReasonNeeded):
        workspace.apply(review, change)
    review = workspace.apply(review, change, "The ward corrected it")
    assert (review.status.name, len(review.case.reactions)) == ("to_review", 1)


def test_a_follow_up_keeps_decisions_and_raises_a_death(workspace, suggested, analyser):
    review = suggested(BLEED, "2024-05-03")
    review = sign(
        workspace, accept_all(workspace, workspace.apply(review, spans.reject(review, mark(review, "nausea"))))
    )
    importing.typed_follow_up(workspace, review, "The patient died on 9 May 2024.", "2024-05-10")
    list(analysing.analyse(workspace, analyser))
    review = workspace.review(review.number)
    assert (review.status.name, mark(review, "nausea").state) == ("to_review", "rejected")
    assert review.case.drugs[0].dosages[0].dose.amount == 5
    assert review.criteria["death"].applies and not review.seriousness_confirmed
    assert (review.case.report.day_zero, review.case.report.latest_information) == ("2024-05-03", "2024-05-10")


def test_a_case_folded_into_another_brings_its_corrections(workspace, suggested):
    first = suggested("[Rash|ade].", id="A", reactions=(Reaction("rash"),))
    second = accept_all(workspace, suggested("[Fever|ade] on [abacavir|drug suspect].", id="B"))
    importing.fold_into(workspace, second, first)
    assert [reaction.name for reaction in workspace.review(first.number).case.reactions] == ["rash", "Fever"]
    assert workspace.review(second.number).status.closed_as == "duplicate"


def test_the_queue_puts_deaths_then_the_unassessed_then_the_serious_first(workspace, analyser):
    reports = {
        "mild": "Mild redness at the injection site, gone the next day.",
        "ticked": "Sore arm.",
        "empty": "",
        "death": "Sore arm for two days. " * 300 + "The patient died that night.",
    }
    cases = [Case("sheet", name, text, report=Report(serious=name == "ticked")) for name, text in reports.items()]
    importing.store(workspace, [Record(case, "test") for case in cases])
    list(analysing.analyse(workspace, analyser))
    order = [review.imported.id for review in queue.reviews(workspace, queue.matching(workspace, queue.Filter()))]
    assert order == ["death", "empty", "ticked", "mild"]


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_survive_a_new_analysis_and_are_undone_exactly(workspace, suggested, analyser, seed):
    chance, review = random.Random(seed), suggested(BLEED, drugs=(Drug("aspirin", "concomitant"),))
    states = [review.decisions]
    for _ in range(25):
        one, other = chance.sample(list(review.marking.marks.values()), 2)
        start, item = chance.randrange(len(review.text.text)), chance.choice(list(review.all_items()))
        verb, *arguments = chance.choice(
            [
                (spans.accept, one),
                (spans.reject, one, True),
                (spans.retype, one, chance.choice(scheme.TYPES)),
                (spans.move_border, one, chance.choice(["start", "end"]), chance.choice([-1, 1])),
                (spans.add, start, min(start + 9, len(review.text.text)), chance.choice(scheme.TYPES)),
                (form.add_item, "reactions", {"name": f"typed {start}"}),
                (form.remove_item, item),
                *((links.link, link) for link in links.possible(one, other)),
            ]
        )
        try:
            review = workspace.apply(review, verb(review, *arguments))
        except UserError:
            continue
        states += [review.decisions] * (review.decisions != states[-1])
    accepted = {name: each.words for name, each in review.marking.marks.items() if each.state == "accepted"}
    analysing.analyse_again(workspace)
    list(analysing.analyse(workspace, analyser))
    review = workspace.review(review.number)
    assert accepted == {name: each.words for name, each in review.marking.marks.items() if each.state == "accepted"}
    for before in states[-2::-1]:
        review, _ = workspace.undo(review)
        assert review.decisions == before
    for after in states[1:]:
        review, _ = workspace.redo(review)
        assert review.decisions == after
    assert verifying.verify(workspace) == []
