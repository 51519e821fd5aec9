"""Settles the wordings that are left in many cases at once."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import msgspec
from sqlalchemy import Connection

from app.case.fields import english_value
from app.case.model import Code
from app.errors import reporting_partial_work
from app.operations.coding import STANDING_CHOICE
from app.progress import Progress, no_progress
from app.review.actions import Action
from app.review.verbs.coding import choose_for_wording
from app.store import codings, queue_rows, site
from app.store.case_rows import load
from app.store.workspace import Workspace
from app.terminology.codebook import Coding, Question
from resources.translations import tr_plural

_BATCH = 20


@dataclass(frozen=True)
class LeftWording:
    question: Question
    cases: tuple[int, ...]
    candidates: tuple[Code, ...]
    # What these cases were given a moment ago, where the reviewer chooses again.
    mistaken: tuple[Code | None, ...] = ()


def left(workspace: Workspace) -> list[LeftWording]:
    """In the open cases, the commonest first, and among equals the drugs last."""
    questions: dict[str, Question] = {}
    users = defaultdict(list)
    with workspace.database.reading() as connection:
        for number, wordings in codings.of_open_cases(connection):
            for question in wordings.left:
                questions.setdefault(key := question.key, question)
                users[key].append(number)
        found = codings.get(connection, users)
    return [
        LeftWording(questions[key], tuple(users[key]), found.get(key, Coding()).candidates)
        for key in sorted(users, key=lambda key: (-len(users[key]), questions[key].kind == "drug", key))
    ]


def settle(workspace: Workspace, wording: LeftWording, code: Code | None, progress: Progress = no_progress) -> int:
    """Each case gets an audit entry that can be undone. A code becomes the site's for this wording from now on.

    Returns the number of cases that it changed. One that was settled or finished meanwhile stays as it is.
    """
    key, changed = wording.question.key, 0
    for done in range(0, len(wording.cases), _BATCH):
        progress(done, len(wording.cases))
        with reporting_partial_work(partial(_so_far, changed)), workspace.database.writing() as connection:
            for review in load(connection, wording.cases[done : done + _BATCH]):
                if not review.is_finished and (change := choose_for_wording(review, key, code, wording.mistaken)):
                    workspace.apply_within(connection, review, change)
                    changed += 1
    if code:
        action = Action.of("standing_code", what=wording.question.wording, term=english_value(code))
        with workspace.recording(action) as connection:
            site.put(connection, STANDING_CHOICE + key, code)
            coding = codings.get(connection, [key]).get(key, Coding())
            codings.put(connection, {key: coding.with_choice(code, standing=True)})
            _follow(connection, key, wording.cases)
    elif any(wording.mistaken):
        forget(workspace, wording.question)
    return changed


def standing_choices(workspace: Workspace) -> dict[Question, Code]:
    """By their folded wordings."""
    with workspace.database.reading() as connection:
        stored = {key: site.get(connection, key) or "" for key in site.keys(connection, STANDING_CHOICE)}
    return {Question(*key.split("/", 2)[1:]): msgspec.json.decode(text, type=Code) for key, text in stored.items()}


def forget(workspace: Workspace, question: Question) -> None:
    """Cases that were settled with the choice keep it. Those that only followed it are proposed anew."""
    with workspace.recording(Action.of("forget_code", what=question.wording)) as connection:
        site.put(connection, STANDING_CHOICE + question.key, None)
        codings.start_edition(connection, question.key)


def _follow(connection: Connection, key: str, settled: Collection[int]) -> None:
    """The other open cases with this wording take the site's code, and in any case a brand may join its substance."""
    settled = set(settled)
    numbers = [number for number, each in codings.of_open_cases(connection) if key in each.keys]
    numbers = numbers if key.startswith("drug/") else [number for number in numbers if number not in settled]
    for done in range(0, len(numbers), _BATCH):
        queue_rows.refresh(connection, load(connection, numbers[done : done + _BATCH]))


def _so_far(changed: int) -> str | None:
    return tr_plural("The first case was coded.", "The first {n} cases were coded.", changed) if changed else None
