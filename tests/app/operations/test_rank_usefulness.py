import random
from collections import Counter

import pytest

from app.case.model import Case, Drug
from app.case.records import Record
from app.operations import import_records, rank_usefulness
from app.review import usefulness
from app.review.verbs import criteria, status
from app.store import queue


def order(workspace):
    rank_usefulness.rank(workspace)
    numbers = queue.matching(workspace, queue.QueueFilter("to_review", order=queue.MOST_USEFUL))
    lines = queue.lines(workspace, numbers)
    return [lines[number].source_id for number in numbers]


@pytest.fixture
def inbox(workspace):
    """Fifty reports of one drug, and four each of a drug of its own."""
    drugs = {f"common {n}": "aspirin" for n in range(50)} | {f"rare {n}": f"zorblat {n}" for n in range(4)}
    cases = [Case("sheet", id, f"A rash in {id}.", drugs=(Drug(drug),)) for id, drug in drugs.items()]
    import_records.store(workspace, [Record(case, "test") for case in cases])
    return workspace


def test_every_second_case_is_of_a_rare_drug_and_the_others_are_random(inbox, monkeypatch):
    monkeypatch.setattr(rank_usefulness, "BATCH", 7)
    ranked = order(inbox)
    assert all(id.startswith("rare") for id in ranked[1:6:2])
    assert sum(id.startswith("rare") for id in ranked[:8]) == 4
    common = [int(id.split()[1]) for id in ranked if id.startswith("common")]
    assert sorted(common) == list(range(50)) != common


def test_signing_off_leaves_the_rest_in_their_order(inbox, suggested):
    suggested("A [rash|ade] followed [aspirin|drug#d suspect].", id="done")
    before = order(inbox)
    review = inbox.review(queue.with_ids(inbox, ["done"])[0])
    review = inbox.apply(review, criteria.confirm(review))
    inbox.apply(review, status.sign_off(review, inbox.reviewer))
    assert order(inbox) == [id for id in before if id != "done"]


def test_the_main_drug_is_the_one_named_most_often(suggested):
    review = suggested(
        "[Senna|drug suspect] and [Zorblat|drug suspect] gave a [rash|ade]. [Zorblat|drug suspect] hurt."
    )
    assert usefulness.main_drug(review) == "zorblat"


def test_a_case_without_a_narrative_teaches_nothing_and_one_that_awaits_analysis_may(workspace):
    cases = [Case("sheet", "silent", "", drugs=(Drug("zorblat"),)), Case("sheet", "told", "A rash.")]
    import_records.store(workspace, [Record(case, "test") for case in cases])
    assert order(workspace) == ["told", "silent"]


@pytest.mark.parametrize("size", [0, 1, 2, 3, 50, 201])
def test_each_case_comes_once_and_each_second_is_the_rarest_left(size):
    chance = random.Random(size)
    main_drugs = {case: chance.choice(["", str(int(chance.expovariate(0.2)))]) for case in range(size)}
    reported = Counter(filter(None, main_drugs.values()))
    ranked = usefulness.mixed_order(main_drugs, reported)
    assert sorted(ranked) == list(range(size))
    counts = [reported[main_drugs[case]] or size + 1 for case in ranked]
    assert all(counts[place] == min(counts[place:]) for place in range(1, size, 2))
