"""Works through the cases that await analysis: triage for them all, then extraction, riskiest first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import msgspec
from sqlalchemy import bindparam, select, true

from app.case.states import STAGE_TRANSITIONS, CaseStatus, Stage
from app.operations import packs
from app.review.proposal import suggestions_for
from app.review.state import Review
from app.store import queue, queue_rows, site, tables
from app.store.case_rows import load
from app.store.workspace import Workspace
from inference.analyser import Analyser
from inference.analysis import Extraction, Triage
from inference.encoder.gpu import GpuError

TRIAGE_BATCH = 50
# How many workstations can analyse one queue at once.
_WORKSTATIONS = 20


@dataclass(frozen=True)
class AnalysisStep:
    kind: str  # `triage` or `extraction`
    done: int
    total: int
    numbers: tuple[int, ...]


def analyser_for(workspace: Workspace) -> Analyser:
    settings = workspace.settings
    return Analyser(packs.current(workspace), settings.device, settings.important_events)


def analyse(
    workspace: Workspace, analyser: Analyser, first: Callable[[], int | None] = lambda: None
) -> Iterator[AnalysisStep]:
    """Each step is stored before it is yielded, so work may stop anywhere. `first` names a case to jump the line."""
    done = {"triage": 0, "extraction": 0}
    left = queue.counts(workspace, "stage")
    while True:
        with _next(workspace, 4 * analyser.workers, first()) as (kind, reviews):
            if not kind:
                return
            if not reviews:  # another workstation finished them a moment ago
                continue
            _store(workspace, analyser, kind, reviews)
        done[kind] += len(reviews)
        total = left.get(Stage.WAITING, 0) + left.get(Stage.TRIAGED, 0) * (kind == "extraction")
        if done[kind] > total:  # more was imported meanwhile
            left, done = queue.counts(workspace, "stage"), dict.fromkeys(done, 0)
        yield AnalysisStep(kind, done[kind], max(total, 1), tuple(review.number for review in reviews))


def analyse_again(workspace: Workspace, numbers: Sequence[int] | None = None) -> None:
    """Puts these cases, or all, back in line. Their decisions stay.

    A finished case keeps the suggestions that its reviewer saw, since its labels are read against them.
    """
    cases = tables.cases
    with workspace.database.writing() as connection:
        waiting = cases.update().where(cases.c.status == CaseStatus.TO_REVIEW).values(stage=Stage.WAITING)
        if numbers is None:
            connection.execute(waiting)
        elif numbers:
            connection.execute(waiting.where(cases.c.number == bindparam("n")), [{"n": each} for each in numbers])


@contextmanager
def _next(workspace: Workspace, count: int, urgent: int | None) -> Iterator[tuple[str, list[Review]]]:
    """Claims the work that comes next: the urgent case, else triage, else `count` cases to extract."""
    cases, database = tables.cases, workspace.database
    choices = [(stage, 1, cases.c.number == urgent) for stage in STAGE_TRANSITIONS if urgent is not None]
    for stage, most, chosen in (*choices, (Stage.WAITING, TRIAGE_BATCH, true()), (Stage.TRIAGED, count, true())):
        query = select(cases.c.number).where(cases.c.stage == stage, chosen).order_by(cases.c.priority.desc())
        with database.reading() as connection:
            numbers = connection.scalars(query.limit(most * (_WORKSTATIONS if workspace.shared else 1))).all()
        with database.claiming(numbers, most) as mine:
            if mine:
                with database.reading() as connection:
                    reviews = load(connection, mine)
                yield STAGE_TRANSITIONS[stage][0], [review for review in reviews if review.stage == stage]
                return
    yield "", []


def _results(analyser: Analyser, kind: str, reviews: list[Review]) -> Sequence[Triage | Extraction | None]:
    """None for a case that the models fail on. It goes near the top of the queue, and never stops the others."""
    # A model that cannot even be loaded is no fault of a text, and stops the work with its cause.
    analyser.load(extraction=kind == "extraction")
    try:
        if kind == "triage":
            return analyser.triage([review.text.of_the_event() for review in reviews])
        return list(suggestions_for(analyser, reviews))
    except GpuError:
        raise
    except Exception:  # whatever the fault, it is this text's alone
        return [None] if len(reviews) == 1 else [_results(analyser, kind, [review])[0] for review in reviews]


def _store(workspace: Workspace, analyser: Analyser, kind: str, reviews: list[Review]) -> None:
    """The queue's rows are worked out first, so that a reviewer's edit never waits long for the database."""
    cases, pack = tables.cases, analyser.pack.name
    results: list[Triage | Extraction | None] = []
    rows = []
    for group in [[review] for review in reviews] if kind == "triage" else [reviews]:
        for review, result in zip(group, _results(analyser, kind, group), strict=True):
            with workspace.foreground:
                results.append(result)
            # Pairs hold only what was imported or decided, and triage bears on neither until something is decided.
            rows.append(queue_rows.derive(_with(review, result), kind != "triage" or bool(review.decisions)))
    bodies = [msgspec.json.encode(result).decode() for result in results]
    with workspace.database.writing() as connection:
        query = select(cases).where(cases.c.number.in_([each.number for each in reviews]))
        lines, settings = {row.number: row for row in connection.execute(query)}, site.settings(connection)
        kept, stages, suggestions = [], defaultdict(list), []
        for review, result, row, body in zip(reviews, results, rows, bodies, strict=True):
            if lines[review.number].stage != review.stage:  # another window was quicker, or it is to start anew
                continue
            if (lines[review.number].revision, settings) != (review.revision, review.settings):
                (now,) = load(connection, [review.number])
                if len(now.versions) != len(review.versions):  # a follow-up came meanwhile, and the case waits again
                    continue
                row = queue_rows.derive(_with(now, result))
            kept.append(row)
            stages[_stage(review, result)].append(review.number)
            if result is not None:
                suggestions.append({"case": review.number, "kind": kind, "pack": pack, "body": body})
        if suggestions:
            connection.execute(tables.suggestions.insert(), suggestions)
        for stage, moved in stages.items():
            connection.execute(cases.update().where(cases.c.number.in_(moved)).values(stage=stage))
        queue_rows.write(connection, kept)


def _stage(review: Review, result: Triage | Extraction | None) -> Stage:
    return Stage.FAILED if result is None else STAGE_TRANSITIONS[review.stage][1]


def _with(review: Review, result: Triage | Extraction | None) -> Review:
    triage = result if isinstance(result, Triage) else review.fast_triage
    found = result if isinstance(result, Extraction) else review.extraction
    return replace(review, stage=_stage(review, result), fast_triage=triage, extraction=found)
