"""What a reviewer's decisions make of the suggestions, on a real workspace."""

import io
import random
from datetime import UTC, date, datetime

import pytest

from app import assessment, e2b
from app.case.fields import FIELD_BY_NAME
from app.case.model import Case, Drug, Patient, Reaction, Report
from app.case.records import Record
from app.errors import UserError
from app.intake import files
from app.operations import analyse_cases, import_records, verify_workspace
from app.operations.export_cases import outgoing_case
from app.review import checks, summaries
from app.review.causality_matrix import Matrix
from app.review.decisions import ReasonNeeded
from app.review.result import resulting_case
from app.review.state import Review
from app.review.text import ReviewText
from app.review.timeline import timeline_entries
from app.review.values import LONG, SpanValues
from app.review.verbs import causality, criteria, form, links, spans, status
from app.review.wording import spoken
from app.settings import Settings
from app.store import queue
from inference import scheme
from inference.analysis import Quantity
from inference.values import with_values

BLEED = (
    "A [78-year-old|age] [woman|sex] took [warfarin|drug#w suspect] [5 mg|dose of:w] [daily|frequency of:w] from "
    "[3 March 2024|date start:w], [reduced|action reduced of:w/2] to [2 mg|dose of:w/2] on "
    "[9 April 2024|date decrease:w/2]. "
    "On [2 May 2024|date start:b] she was [admitted|hospitalisation admitted of:b] with "
    "[melena|ade#b bleeding by:w] and "
    "[nausea|ade]. No [chest pain|ade negated]. [Warfarin|drug suspect same:w] was to blame."
)


def span(review, words):
    return next(each for each in review.spans.by_id.values() if each.words == words)


def accept_all(workspace, review):
    return workspace.apply(review, spans.accept_items(review, review.open_items))


def sign(workspace, review):
    review = workspace.apply(review, criteria.confirm(review))
    return workspace.apply(review, status.sign_off(review, workspace.reviewer))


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
    review = workspace.apply(review, spans.accept(review, span(review, "Warfarin")))
    (drug,) = review.case.drugs
    assert (drug.name, drug.role, drug.action) == ("warfarin", "suspect", "reduced")
    assert [(row.dose.amount, row.start) for row in drug.dosages] == [(5, "2024-03-03"), (2, "2024-04-09")]
    assert drug.dosages[0].interval == Quantity(1, "d")
    assert [period.item.name for period in timeline_entries(review)] == ["warfarin", "warfarin", "melena"]


def test_a_negated_finding_enters_only_once_it_is_relabelled(workspace, suggested):
    review = accept_all(workspace, suggested(BLEED))
    assert "chest pain" not in [reaction.name for reaction in review.case.reactions]
    review = workspace.apply(review, spans.relabel(review, span(review, "chest pain"), "assertion", "occurred"))
    assert review.case.reactions[-1].name == "chest pain"


def test_a_part_moves_between_regimens_and_a_link_can_be_removed(workspace, suggested):
    review = accept_all(workspace, suggested(BLEED))
    drug = span(review, "warfarin")
    review = workspace.apply(
        review, links.move_to_frame(review, span(review, "daily"), drug, review.spans.frames[drug.id][1])
    )
    assert [row.interval for row in review.case.drugs[0].dosages] == [None, Quantity(1, "d")]
    (cause,) = (link for link in review.spans.links if link.type == "caused_by")
    assert review.case.reactions[0].suspected_drugs == ("warfarin",)
    assert workspace.apply(review, links.unlink(review, cause)).case.reactions[0].suspected_drugs == ()


def test_an_imported_field_stands_until_the_reviewer_chooses(workspace, suggested):
    review = accept_all(workspace, suggested(BLEED, patient=Patient(age=Quantity(87, "a"))))
    assert review.case.patient.age.amount == 87
    assert "Age is 87 years, but the narrative says 78 years." in [check.message for check in checks.cautions(review)]
    patient = review.items["patient"][0]
    review = workspace.apply(review, form.set_fields(review, patient, {"age": patient.entries["age"].conflict.value}))
    assert (review.case.patient.age.amount, checks.cautions(review)) == (78, [])


def test_confident_rest_leaves_seriousness_and_a_death_to_the_reviewer(workspace, suggested):
    review = suggested("He [died|outcome fatal of:s] of a [stroke|ade#s] on [apixaban|drug suspect].")
    review = workspace.apply(review, spans.accept_confident(review, 0.9))
    assert [item.name for item in review.open_items] == ["stroke"]
    with pytest.raises(UserError, match="Confirm the seriousness"):
        status.sign_off(review, workspace.reviewer)


def test_words_read_both_as_history_and_as_a_reaction_are_not_accepted_in_bulk(workspace, suggested):
    review = suggested("Known [Gout|disease] and [asthma|disease]. A [rash|ade] came. She also has [gout|ade].")
    review = workspace.apply(review, spans.accept_confident(review, 0.9))
    assert sorted(item.name for item in review.open_items) == ["Gout", "gout"]
    review = workspace.apply(review, spans.reject(review, span(review, "gout")))
    assert [item.name for item in spans.confident_items(review, 0.9)] == ["Gout"]


@pytest.mark.parametrize(
    ("marked", "section"),
    [
        ("Patient [M|sex].R., [88 y/o|age] [female|sex].", "patient"),
        ("A [34-year-old|age] woman. Age: [43 years|age].", "patient"),
        ("Weight [61 kg|weight], or [16 kg|weight].", "patient"),
        (
            "[Rash|ade#r] on [3 May 2024|date start:r]. The [rash|ade#s] began on [9 June 2024|date start:s].",
            "reactions",
        ),
        ("[Rash|ade#r] from [9 June 2024|date start:r] to [3 May 2024|date stop:r].", "reactions"),
        ("[Rash|ade#r], [resolved|outcome recovered of:r], [ongoing|outcome not_recovered of:r].", "reactions"),
        ("[Aspirin|drug suspect] was blamed. She got [aspirin|drug treatment].", "drugs"),
        ("[Aspirin|drug#a suspect] was [stopped|action withdrawn of:a], [kept|action unchanged of:a].", "drugs"),
        ("[Aspirin|drug#a suspect] [orally|route of:a], [IV|route of:a].", "drugs"),
        ("[Aspirin|drug#a suspect] from [9 June 2024|date start:a] to [3 May 2024|date stop:a].", "drugs"),
    ],
)
def test_contradictory_values_are_never_confident(suggested, marked, section):
    review = suggested(f"{marked} Known [asthma|disease].")
    assert [item.section for item in review.open_items] == [section, "history"]
    assert [item.section for item in spans.confident_items(review, 0.01)] == ["history"]


def test_values_that_can_all_be_true_stay_confident(suggested):
    review = suggested(
        "A [woman|sex], [female|sex], had a [rash|ade#r] in [May 2024|date start:r], on [3 May 2024|date start:r]. "
        "It [improved|outcome recovering of:r] and [resolved|outcome recovered of:r]."
    )
    assert [item.section for item in spans.confident_items(review, 0.9)] == ["patient", "reactions"]


def test_a_concomitant_drug_is_no_reactions_suspected_drug(workspace, suggested):
    review = accept_all(
        workspace, suggested("[Rash|ade by:a,b] on [abacavir|drug#a suspect], [ASA|drug#b concomitant].")
    )
    assert review.case.reactions[0].suspected_drugs == ("abacavir",)
    review = workspace.apply(review, form.set_fields(review, review.items["drugs"][1], {"role": "suspect"}))
    assert review.case.reactions[0].suspected_drugs == ("abacavir", "ASA")


def test_initials_do_not_make_a_woman_male(workspace, analysed):
    review = analysed("Patient M.R., 88 y/o female, had a rash after amoxicillin.")
    assert workspace.apply(review, spans.accept_confident(review, 0.7)).case.patient.sex in (None, "female")
    assert review.proposed.patient.sex == "female"


def test_all_that_bulk_acceptance_takes_is_shown_first(workspace, suggested):
    review = suggested(
        f"{BLEED} [Aspirin|drug#a concomitant] [75 mg|dose of:a] [if in pain|condition of:a]. "
        "[Hb|test_name#h evidence:b] was [7.1 g/dl|test_result of:h]. She has an [ulcer|disease alt:b]."
    )
    # Accepting the drugs then also changes this reaction, which is not itself among them.
    review = workspace.apply(review, spans.accept(review, span(review, "melena")))
    change = spans.accept_confident(review, 0.9)
    shown = {
        item.title: " ".join(map(summaries.summary, (item, *item.dosages)))
        for item in summaries.changed_blocks(review, change)
    }
    case = workspace.apply(review, change).case
    assert "suspected drug: warfarin · evidence: Hb · other cause: ulcer" in shown["melena"]
    assert len(case.drugs) == 2
    for drug in case.drugs:
        rows = [("drugs", drug, ("role", "action"))]
        rows += [("dosages", row, ("dose", "interval", "start", "text")) for row in drug.dosages]
        said = [spoken(FIELD_BY_NAME[kind][name], getattr(row, name)) for kind, row, names in rows for name in names]
        assert all(each in shown[drug.name] for each in said)


@pytest.mark.parametrize("accepted", [False, True])
@pytest.mark.parametrize("how", ["reject", "retype", "unlink"])
def test_a_reactions_outcome_never_becomes_the_whole_cases(workspace, suggested, accepted, how):
    review = suggested(
        "[Abacavir|drug#a suspect] was [stopped|action withdrawn of:a] for [hepatitis|ade] and a [rash|ade]. "
        "The [eruption|ade#e] [resolved|outcome recovered of:e]."
    )
    review = accept_all(workspace, review) if accepted else review
    eruption = span(review, "eruption")
    change = {
        "reject": spans.reject(review, eruption),
        "retype": spans.retype(review, eruption, "procedure"),
        "unlink": links.unlink(review, review.spans.links_of(eruption)[0]),
    }[how]
    review = accept_all(workspace, workspace.apply(review, change))
    assert review.case.report.outcome is None
    assert {pair.dechallenge.value for pair in assessment.pairs(review.case, review.settings)} == {None}
    assert any("“resolved” is linked to no reaction" in check.message for check in checks.cautions(review))


def test_a_rejected_reaction_does_not_take_the_death_with_it(workspace, suggested):
    review = suggested("A [rash|ade]. He [died|outcome fatal of:s] of a [stroke|ade#s].")
    review = accept_all(workspace, workspace.apply(review, spans.reject(review, span(review, "stroke"))))
    assert review.criteria["death"].applies and not review.criteria["death"].reactions
    assert (review.case.report.outcome, review.case.reactions[0].outcome) == (None, None)


@pytest.mark.parametrize("verb", [form.remove_item, spans.reject_open])
def test_a_removed_dosage_leaves_the_action_taken(workspace, suggested, verb):
    review = suggested("[Warfarin|drug#w suspect] [5 mg|dose of:w] was [stopped|action withdrawn of:w].")
    review = accept_all(workspace, workspace.apply(review, verb(review, review.items["drugs"][0].dosages[0])))
    assert [(drug.action, drug.dosages) for drug in review.case.drugs] == [("withdrawn", ())]


@pytest.mark.parametrize("removed", [0, 1])
def test_a_removed_dosage_leaves_the_other_as_it_was(workspace, suggested, removed):
    review = accept_all(
        workspace,
        suggested(
            "[Warfarin|drug#w suspect] [by mouth|route of:w,w/2], [5 mg|dose of:w], was "
            "[reduced|action reduced of:w/2] on [9 April 2024|date decrease:w,w/2] to [2 mg|dose of:w/2]."
        ),
    )
    before = review.case.drugs[0].dosages
    assert [(row.start, row.end) for row in before] == [(None, "2024-04-09"), ("2024-04-09", None)]
    (drug,) = workspace.apply(review, form.remove_item(review, review.items["drugs"][0].dosages[removed])).case.drugs
    assert (drug.action, drug.dosages) == ("reduced", (before[1 - removed],))


def test_what_is_left_out_at_sign_off_is_named_by_its_words(workspace, suggested):
    review = suggested("A [woman|sex] had a [rash|ade]. She later [died|outcome fatal].")
    assert [check.message for check in checks.cautions(review)] == [
        "Suggestions that are not accepted stay out of the case: “died”; “woman”; rash.",
        "The fatal outcome “died” is not accepted, so it is not in the case. The case is still serious by death.",
    ]


def test_a_death_is_placed_on_every_reaction_that_has_no_other_outcome(suggested):
    review = suggested("Unwell.", reactions=(Reaction("rash", outcome="recovered"), Reaction("sepsis")))
    assert [item.name for item in criteria.placeable(review, "death")] == ["sepsis"]
    assert [item.name for item in criteria.placeable(review, "hospitalisation")] == ["rash", "sepsis"]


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
    change = spans.reject(review, span(review, "nausea"))
    with pytest.raises(ReasonNeeded):
        workspace.apply(review, change)
    review = workspace.apply(review, change, "The ward corrected it")
    assert (review.status.name, len(review.case.reactions)) == ("to_review", 1)


def test_a_follow_up_keeps_decisions_and_raises_a_death(workspace, suggested, analyser):
    review = suggested(BLEED, "2024-05-03")
    review = sign(
        workspace, accept_all(workspace, workspace.apply(review, spans.reject(review, span(review, "nausea"))))
    )
    import_records.typed_follow_up(workspace, review, "The patient died on 9 May 2024.", "2024-05-10")
    list(analyse_cases.analyse(workspace, analyser))
    review = workspace.review(review.number)
    assert (review.status.name, span(review, "nausea").state) == ("to_review", "rejected")
    assert review.case.drugs[0].dosages[0].dose.amount == 5
    assert review.criteria["death"].applies and not review.seriousness_confirmed
    assert (review.case.report.day_zero, review.case.report.latest_information) == ("2024-05-03", "2024-05-10")


def test_a_case_folded_into_another_brings_its_corrections(workspace, suggested):
    first = suggested("[Rash|ade].", id="A", reactions=(Reaction("rash"),))
    second = accept_all(workspace, suggested("[Fever|ade] on [abacavir|drug suspect].", id="B"))
    import_records.merge_as_follow_up(workspace, second, first)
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
    import_records.store(workspace, [Record(case, "test") for case in cases])
    list(analyse_cases.analyse(workspace, analyser))
    order = [review.imported.id for review in queue.reviews(workspace, queue.matching(workspace, queue.QueueFilter()))]
    assert order == ["death", "empty", "ticked", "mild"]


@pytest.mark.parametrize("seed", range(6))
def test_any_edits_survive_a_new_analysis_and_are_undone_exactly(workspace, suggested, analyser, seed):
    chance, review = random.Random(seed), suggested(BLEED, drugs=(Drug("aspirin", "concomitant"),))
    states = [review.decisions]
    for _ in range(25):
        one, other = chance.sample(list(review.spans.by_id.values()), 2)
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
                *((links.link, link) for link in links.possible_links(one, other)),
            ]
        )
        try:
            review = workspace.apply(review, verb(review, *arguments))
        except UserError:
            continue
        states += [review.decisions] * (review.decisions != states[-1])
    accepted = {name: each.words for name, each in review.spans.by_id.items() if each.state == "accepted"}
    analyse_cases.analyse_again(workspace)
    list(analyse_cases.analyse(workspace, analyser))
    review = workspace.review(review.number)
    assert accepted == {name: each.words for name, each in review.spans.by_id.items() if each.state == "accepted"}
    for before in states[-2::-1]:
        review, _ = workspace.undo(review)
        assert review.decisions == before
    for after in states[1:]:
        review, _ = workspace.redo(review)
        assert review.decisions == after
    assert verify_workspace.verify(workspace) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"patient": Patient(death_date="2024-03-05")},
        {"patient": Patient(cause_of_death="stroke")},
        {"report": Report(outcome="fatal")},
        {"reactions": (Reaction("stroke", outcome="fatal"),)},
    ],
)
def test_a_death_told_only_in_a_field_comes_first_and_is_not_lowered_in_silence(workspace, suggested, fields):
    review = suggested("A mild [rash|ade].", **fields)
    assert queue.lines(workspace, [review.number])[review.number].concern == "death"
    assert "rash" not in [item.name for item in review.criteria["death"].reactions]
    with pytest.raises(ReasonNeeded):
        workspace.apply(review, criteria.decide(review, {"death": None}))


def test_a_no_does_not_answer_a_death_that_is_found_after_it(workspace, analyser):
    review = workspace.review(import_records.new_case(workspace, "He died of a stroke."))
    workspace.apply(review, criteria.confirm(review))
    list(analyse_cases.analyse(workspace, analyser))
    review = workspace.review(review.number)
    assert review.criteria["death"].applies and not review.seriousness_confirmed
    assert workspace.apply(review, criteria.decide(review, {"death": None})).criteria["death"].confirmed


def test_a_follow_ups_new_serious_reaction_is_proposed_beside_the_confirmed_one(workspace, suggested):
    stroke, sepsis = (Reaction(name, criteria=("hospitalisation",)) for name in ("stroke", "sepsis"))
    sign(workspace, suggested("Unwell.", reactions=(stroke,)))
    review = suggested("Unwell.", reactions=(stroke, sepsis))
    assert sign(workspace, review).case.reactions == (stroke, sepsis)


def test_a_dose_that_is_corrected_twice_stays_one_regimen(workspace, suggested):
    review = accept_all(workspace, suggested("[Warfarin|drug#w suspect] [5 mg|dose of:w] [daily|frequency of:w]."))
    for amount in (50, 15):
        row = review.items["drugs"][0].dosages[0]
        review = workspace.apply(review, form.set_fields(review, row, {"dose": Quantity(amount, "mg")}))
        review = workspace.apply(review, spans.reject(review, span(review, "daily")))
    assert [row.dose.amount for row in review.case.drugs[0].dosages] == [15]


def test_what_was_typed_outlives_a_rejected_mention_and_a_span_marked_again(workspace, suggested):
    review = accept_all(
        workspace, suggested("A skin [rash|ade]. [Warfarin|drug suspect]: she took [warfarin|drug suspect].")
    )
    review = workspace.apply(review, form.add_item(review, "dosages", {"lot": "L1"}, review.items["drugs"][0]))
    review = workspace.apply(review, form.set_fields(review, review.items["reactions"][0], {"outcome": "fatal"}))
    review = workspace.apply(review, spans.reject(review, span(review, "Warfarin"), alone=True))
    case = workspace.apply(review, spans.add(review, 2, 11, "ade")).case
    assert [(each.name, each.outcome) for each in case.reactions] == [("skin rash", "fatal")]
    assert [row.lot for row in case.drugs[0].dosages] == ["L1"]


def test_two_bleeds_are_assessed_apart(workspace, suggested):
    text = "[Nose|body_site of:a] [bleeding|ade#a], [gastric|body_site of:b] [bleeding|ade#b], [aspirin|drug suspect]."
    review = accept_all(workspace, suggested(text))
    for at, result in enumerate(("certain", "unlikely")):
        review = workspace.apply(review, causality.assess(Matrix(review).cell(at, 0), "ana", result=result))
    exported = io.BytesIO()
    e2b.write_r3([outgoing_case(review)], exported, e2b.Batch("1", datetime.now(UTC), review.settings, draft=True))
    assert exported.getvalue().count(b'<code code="39"') == 2
    assert [(each.reaction, each.result) for each in review.case.assessments] == [
        ("bleeding (Nose)", "certain"),
        ("bleeding (gastric)", "unlikely"),
    ]


def test_a_change_to_a_submitted_case_is_an_amendment(workspace, suggested):
    review = sign(workspace, accept_all(workspace, suggested(BLEED)))
    review = workspace.apply(review, status.submit(review, date(2024, 5, 9), "EU-1"))
    review = workspace.apply(review, spans.reject(review, span(review, "nausea")), "Not in the notes")
    assert outgoing_case(review).change == ("amendment", "Not in the notes")
    with pytest.raises(UserError, match="Nullify it"):
        status.close(review, "invalid", workspace.reviewer)


def test_the_only_copy_that_tells_of_a_death_is_not_closed_as_a_duplicate(suggested):
    first, second = suggested(BLEED, id="A"), suggested(f"{BLEED} She died.", id="B")
    with pytest.raises(UserError, match="tells of death"):
        status.close_as_copy(second, first, "tester")


def test_the_trail_quotes_the_words_before_and_after(workspace, suggested):
    review = accept_all(workspace, suggested("A skin [rash|ade]."))
    workspace.apply(review, spans.move_border(review, span(review, "rash"), "start", -1))
    row = workspace.history(review.number)[0]
    assert (row.what, row.old[:16], row.new[:21]) == ("span “rash”", "accepted, “rash”", "accepted, “skin rash”")


def test_another_spelling_of_an_imported_reaction_is_that_reaction(suggested):
    review = suggested("[Diarrhea|ade] and [edema|ade].", reactions=(Reaction("Diarrhoea"), Reaction("Oedema")))
    assert [(item.name, len(item.mentions)) for item in review.items["reactions"]] == [("Diarrhoea", 1), ("Oedema", 1)]


def test_words_in_the_history_describe_no_reaction(analysed):
    review = analysed("felt dizzy, rash", sections={"History": "has only one lung, since May 2001"})
    assert [(item.value("site"), item.value("start")) for item in review.items["reactions"]] == [(None, None)] * 2


@pytest.mark.parametrize("heading", ["History", "Current illness"])
def test_a_test_with_no_result_in_the_history_is_a_doubtful_illness(as_extracted, heading):
    text = ReviewText.of([Case("sheet", "R1", "ECG done.", sections={heading: "gout, EF 30%"})])
    words, extracted = as_extracted(
        f"[ECG|test_name] done.\n\n{heading}: [gout|test_name], [EF|test_name#e] [30%|test_result of:e]"
    )
    assert words == text.text
    found = text.under_headings(extracted)
    assert [(each.type, each.score > 0.9) for each in found.entities] == [
        ("test_name", True),
        ("disease", False),
        ("test_name", True),
        ("test_result", True),
    ]


@pytest.mark.parametrize(("first", "onset"), [("1 March 2024", "Two days later"), ("1 May 2019", "On 7 March")])
def test_an_accepted_date_takes_no_value_from_one_that_is_only_suggested(workspace, suggested, first, onset):
    review = suggested(
        f"Seen on [{first}|date] and again on [5 March 2024|date]. [{onset}|date start:r] a [rash|ade#r] came."
    )
    for words in ("rash", first):
        review = workspace.apply(review, spans.accept(review, span(review, words)))
    shown = review.items["reactions"][0].entries["start"]
    assert (shown.value, shown.origin, review.case.reactions[0].start) == ("2024-03-07", "suggested", None)
    assert any(f"“{onset}” rests on a date" in check.message for check in checks.cautions(review))
    typed = workspace.apply(review, spans.relabel(review, span(review, onset), "value", "2024-03-07"))
    assert typed.case.reactions[0].start == "2024-03-07"
    review, _ = workspace.undo(typed)
    review = workspace.apply(review, spans.accept(review, span(review, "5 March 2024")))
    assert review.case.reactions[0].start == "2024-03-07"
    assert not any("rests on" in check.message for check in checks.cautions(review))


def test_remembered_values_are_those_that_the_rules_give_afresh(suggested):
    review, chance = suggested(BLEED + " [Two days later|date] she [recovered|outcome recovered]."), random.Random(1)
    text, found = review.text.text.ljust(LONG), review.extraction.entities
    valued = with_values(text, found, (), "en")
    for _ in range(30):
        some = [chance.choice(pair) for pair in zip(found, valued, strict=True) if chance.random() < 0.8]
        assert tuple(SpanValues(text, some, (), "en", None).entities) == with_values(text, some, (), "en")


def test_a_case_with_no_decision_is_what_a_whole_review_would_make_of_it(shared):
    paths = [*(shared / "intake").glob("2021*"), *(shared / "e2b").rglob("samples/*")]
    cases = [item.case for item in files.read(paths, files.ImportOptions()) if isinstance(item, Record)]
    assert len(cases) > 400
    for case in cases:
        fresh = Review(1, (case,), Settings())
        assert fresh.case == resulting_case(case, fresh.items, fresh.criteria)
