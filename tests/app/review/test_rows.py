"""Merging, splitting and moving whole rows."""

import pytest

from app.case.model import Code, Condition, Reaction
from app.errors import UserError
from app.review.causality_matrix import Matrix
from app.review.code_slots import CodeState
from app.review.decisions import ReasonNeeded
from app.review.verbs import causality, criteria, form, rows, signs, spans


def named(review, section, name):
    return next(item for item in review.items[section] if item.name == name)


def names(review, section):
    return sorted(each.name for each in getattr(review.case, section))


@pytest.mark.parametrize(("one", "into"), [("Lasilix", "furosemide"), ("furosemide", "Lasilix")])
def test_two_names_become_one_drug_with_all_its_values_and_part_again(workspace, suggested, one, into):
    review = suggested(
        "[Lasilix|drug#l suspect] [40 mg|dose of:l] was given. Later [furosemide|drug#f suspect] was "
        "[stopped|action withdrawn of:f], and Lasilix never again."
    )
    review = workspace.apply(review, rows.merge(review, named(review, "drugs", one), named(review, "drugs", into)))
    (drug,) = review.case.drugs
    assert (drug.name, drug.action, drug.dosages[0].dose.amount, review.open_items) == (into, "withdrawn", 40, [])
    assert workspace.history(review.number)[0].action == f"Merge {one} with {into}"
    (leaving,) = rows.separable(item := review.items["drugs"][0])
    review = workspace.apply(review, rows.split(review, item, leaving))
    assert [(each.name, each.action) for each in review.case.drugs] == [("Lasilix", None), ("furosemide", "withdrawn")]
    for expected in ([into], []):
        review, _ = workspace.undo(review)
        assert names(review, "drugs") == expected


@pytest.mark.parametrize(("one", "into"), [("hives", "Wheals"), ("Wheals", "hives")])
def test_words_are_merged_with_an_imported_reaction(workspace, suggested, one, into):
    review = suggested("She had [hives|ade].", reactions=(Reaction("Wheals", outcome="recovered"),))
    review = review.after(rows.merge(review, named(review, "reactions", one), named(review, "reactions", into)))
    assert [(each.name, each.outcome) for each in review.case.reactions] == [(into, "recovered")]


def test_a_merge_keeps_a_death_and_joins_different_sites(suggested):
    review = suggested(
        "[Bleeding|ade#a] of the [gums|body_site of:a] [resolved|outcome recovered of:a]. A [haemorrhage|ade#b] of the "
        "[brain|body_site of:b] was [fatal|outcome fatal of:b]."
    )
    first, second = review.items["reactions"]
    review = review.after(form.set_fields(review, first, {"outcome": "recovered"}))
    first, second = review.items["reactions"]
    assert [each.outcome for each in review.after(rows.merge(review, second, first)).case.reactions] == ["fatal"]


def test_two_imported_rows_are_not_offered_for_merging(suggested):
    review = suggested("Unwell.", reactions=(Reaction("rash"), Reaction("fever")))
    assert rows.merge_targets(review, review.items["reactions"][0]) == []


def test_a_second_episode_is_split_off_without_the_first_ones_criterion_or_typed_values(suggested):
    review = suggested("A [rash|ade] in May, and a [rash|ade] in June.")
    review = review.after(form.set_fields(review, review.items["reactions"][0], {"start": "2024-05"}))
    review = review.after(criteria.decide(review, {"hospitalisation": review.items["reactions"]}))
    (item,) = review.items["reactions"]
    review = review.after(rows.split(review, item, rows.separable(item)[0]))
    assert [(each.start, each.criteria) for each in review.case.reactions] == [
        ("2024-05", ("hospitalisation",)),
        (None, ()),
    ]


def test_the_first_mention_leaves_an_imported_reaction_and_the_later_one_stays(suggested):
    review = suggested("[Fever|ade], then [pyrexia|ade].", reactions=(Reaction("Pyrexia"),))
    (item,) = review.items["reactions"]
    review = review.after(rows.split(review, item, rows.separable(item)[0]))
    assert [(each.name, [m.words for m in each.mentions]) for each in review.items["reactions"]] == [
        ("Pyrexia", ["pyrexia"]),
        ("Fever", ["Fever"]),
    ]


def test_a_reaction_becomes_history_and_back_whether_read_or_imported(workspace, suggested):
    review = suggested("[Gout|ade] and [asthma|ade].", reactions=(Reaction("asthma", start="2019"),))
    for name in ("Gout", "asthma"):
        review = workspace.apply(review, rows.make_history(review, named(review, "reactions", name)))
    assert (review.case.reactions, review.case.history) == ((), (Condition("asthma", start="2019"), Condition("Gout")))
    for name in ("Gout", "asthma"):
        review = workspace.apply(review, rows.make_reaction(review, named(review, "history", name)))
    assert (names(review, "reactions"), review.case.history) == (["Gout", "asthma"], ())


def test_no_death_or_reported_criterion_slips_into_the_history(workspace, suggested):
    serious = Reaction("sepsis", criteria=("hospitalisation",))
    review = suggested("A [stroke|ade#s] was [fatal|outcome fatal of:s].", reactions=(serious,))
    review = workspace.apply(review, spans.accept_items(review, review.open_items))
    with pytest.raises(UserError, match="fatal outcome"):
        rows.make_history(review, named(review, "reactions", "stroke"))
    with pytest.raises(ReasonNeeded):
        workspace.apply(review, rows.make_history(review, named(review, "reactions", "sepsis")))


@pytest.mark.parametrize(("role", "indication"), [("suspect", None), ("treatment", "oedema")])
def test_history_that_becomes_a_reaction_is_no_suspect_drugs_indication(suggested, role, indication):
    review = suggested(f"She had [oedema|disease for:d] with [ramipril|drug#d {role}].")
    assert review.proposed.drugs[0].indication == "oedema"
    review = review.after(rows.make_reaction(review, named(review, "history", "oedema")))
    assert (names(review, "reactions"), review.proposed.drugs[0].indication) == (["oedema"], indication)


def test_a_fatal_row_is_accepted_with_the_rest_only_once_its_death_is_confirmed(suggested):
    review = suggested("On [2 May 2024|date start:s] a [stroke|ade#s] was [fatal|outcome fatal of:s].")
    assert not [item for item in spans.confident_items(review, 0) if item.section == "reactions"]
    review = review.after(criteria.confirm(review))
    review = review.after(spans.accept_items(review, spans.confident_items(review, 0)))
    assert [(each.start, each.outcome) for each in review.case.reactions] == [("2024-05-02", "fatal")]
    assert not review.open_items


def test_rejecting_a_regimen_leaves_the_route_that_it_shares(suggested):
    review = suggested(
        "[Morphine|drug#m treatment] [5 mg|dose of:m/1] [IV|route of:m/1,m/2], then [10 mg|dose of:m/2], was given."
    )
    assert [each.route for each in review.proposed.drugs[0].dosages] == ["intravenous"] * 2
    review = review.after(spans.reject_open(review, review.items["drugs"][0].dosages[1]))
    assert [(each.dose.amount, each.route) for each in review.proposed.drugs[0].dosages] == [(5, "intravenous")]


def test_the_companys_assessment_stays_with_the_row_that_a_wording_is_split_off(suggested):
    review = suggested("[Hives|ade] and [cough|ade] on [ramipril|drug suspect].")
    review = review.after(spans.accept_items(review, review.open_items))
    review = review.after(rows.merge(review, named(review, "reactions", "cough"), named(review, "reactions", "Hives")))
    review = review.after(causality.assess(Matrix(review).cell(0, 0), "ana", result="probable"))
    review = review.after(rows.split(review, item := review.items["reactions"][0], rows.separable(item)[0]))
    assert (names(review, "reactions"), [e.reaction for e in review.case.assessments]) == (
        ["Hives", "cough"],
        ["Hives"],
    )


def test_a_merge_leaves_a_pair_one_assessment_of_the_companys_by_each_method(suggested):
    review = suggested("[Hives|ade] and [wheals|ade] on [ramipril|drug suspect].")
    review = review.after(spans.accept_items(review, review.open_items))
    for row, result in ((1, "unlikely"), (0, "probable")):
        review = review.after(causality.assess(Matrix(review).cell(row, 0), "ana", result=result))
    review = review.after(causality.grade_french(Matrix(review).cell(1, 0), "ana", ["C2"]))
    review = review.after(rows.merge(review, named(review, "reactions", "wheals"), named(review, "reactions", "Hives")))
    assert [(e.reaction, e.result) for e in review.case.assessments] == [("Hives", "probable"), ("Hives", "C2")]


def test_typed_dosages_stay_with_the_drug_that_its_first_mention_is_split_off(suggested):
    review = suggested("[Lasilix|drug suspect], then [furosemide|drug suspect].")
    review = review.after(rows.merge(review, named(review, "drugs", "Lasilix"), named(review, "drugs", "furosemide")))
    review = review.after(form.add_item(review, "dosages", {"lot": "L7"}, review.items["drugs"][0]))
    review = review.after(rows.split(review, item := review.items["drugs"][0], rows.separable(item)[0]))
    assert {e.name: [row.lot for row in e.dosages] for e in review.case.drugs} == {"Lasilix": [], "furosemide": ["L7"]}


def test_a_death_goes_back_to_its_own_reaction_when_a_merge_is_split_again(suggested):
    review = suggested("A [rash|ade], and a [stroke|ade#s] that was [fatal|outcome fatal of:s].")
    review = review.after(rows.merge(review, named(review, "reactions", "stroke"), named(review, "reactions", "rash")))
    assert [each.outcome for each in review.case.reactions] == ["fatal"]
    review = review.after(rows.split(review, item := review.items["reactions"][0], rows.separable(item)[0]))
    assert {each.name: each.outcome for each in review.case.reactions} == {"rash": None, "stroke": "fatal"}


def test_a_code_is_asked_about_again_when_a_merge_changes_its_words(suggested):
    review = suggested("[Bleeding|ade#a] of the [gums|body_site of:a]. A [bleed|ade#b] in the [brain|body_site of:b].")
    review = review.after(form.set_fields(review, review.items["reactions"][0], {"code": Code("list", "1", "Gums")}))
    review = review.after(rows.merge(review, *review.items["reactions"][::-1]))
    assert [slot.state for _, slot in review.code_slots] == [CodeState.REWORDED]


def test_the_reaction_that_a_death_was_placed_on_becomes_neither_history_nor_a_sign(suggested):
    review = suggested("A [stroke|ade] and a [rash|ade]. She died.")
    review = review.after(criteria.decide(review, {"death": [named(review, "reactions", "stroke")]}))
    stroke = named(review, "reactions", "stroke")
    with pytest.raises(UserError, match="fatal outcome"):
        rows.make_history(review, stroke)
    with pytest.raises(UserError, match="fatal outcome"):
        signs.nest_under(review, stroke.mentions[0], named(review, "reactions", "rash"))
