"""Works through the cases that await analysis: triage for them all, then extraction, riskiest first."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from sqlalchemy import select

import resources
from app.review.state import Review
from app.settings import Settings
from app.store import derived, queue, site, tables
from app.store.workspace import Workspace, load
from inference.analyser import Analyser
from inference.analysis import Extraction, Triage
from inference.gpu import GpuError
from inference.pack import Pack

TRIAGE_BATCH = 50
# What is still to be done for a case at each stage.
_WORK = {"waiting": "triage", "triaged": "extraction"}


@dataclass(frozen=True)
class Step:
    kind: str  # `triage` or `extraction`
    done: int
    total: int
    numbers: tuple[int, ...]


def analyser_for(settings: Settings) -> Analyser:
    return Analyser(Pack.open(Path(settings.pack or resources.PACK)), settings.device, settings.important_events)


def analyse(workspace: Workspace, analyser: Analyser, first: Callable[[], int | None] = lambda: None) -> Iterator[Step]:
    """Each step is stored before it is yielded, so work may stop anywhere. `first` names a case to jump the line."""
    done = {"triage": 0, "extraction": 0}
    left = queue.counts(workspace, "stage")
    while True:
        kind, reviews = _next(workspace, 4 * analyser.workers, first())
        if not reviews:
            return
        _store(workspace, analyser, kind, reviews)
        done[kind] += len(reviews)
        total = left.get("waiting", 0) + left.get("triaged", 0) * (kind == "extraction")
        if done[kind] > total:  # more was imported meanwhile
            left, done = queue.counts(workspace, "stage"), dict.fromkeys(done, 0)
        yield Step(kind, done[kind], max(total, 1), tuple(review.number for review in reviews))


def analyse_again(workspace: Workspace, numbers: Sequence[int] | None = None) -> None:
    """Puts these cases, or all that are under review, back in line. Their decisions stay."""
    cases = tables.cases
    with workspace.database.writing() as connection:
        chosen = cases.c.status == "to_review" if numbers is None else cases.c.number.in_(numbers)
        connection.execute(cases.update().where(chosen).values(stage="waiting"))


def _next(workspace: Workspace, count: int, urgent: int | None) -> tuple[str, list[Review]]:
    """The kind of work that comes next, and its cases: the urgent one, else triage, else `count` to extract."""
    cases = tables.cases
    with workspace.database.reading() as connection:
        stage = connection.scalar(select(cases.c.stage).where(cases.c.number == urgent))
        if urgent is not None and stage in _WORK:
            return _WORK[stage], load(connection, [urgent])
        for stage, most in (("waiting", TRIAGE_BATCH), ("triaged", count)):
            query = select(cases.c.number).where(cases.c.stage == stage).order_by(cases.c.priority.desc())
            if numbers := connection.scalars(query.limit(most)).all():
                return _WORK[stage], load(connection, numbers)
    return "", []


def _results(analyser: Analyser, kind: str, reviews: list[Review]) -> Sequence[Triage | Extraction | None]:
    """None for a case that the models fail on. It goes near the top of the queue, and never stops the others."""
    # A model that cannot even be loaded is no fault of a text, and stops the work with its cause.
    analyser.load(extraction=kind == "extraction")
    try:
        if kind == "triage":
            return analyser.triage([review.text.of_the_event() for review in reviews])
        found = analyser.extract([review.text.text for review in reviews])
        return [review.text.under_headings(each) for review, each in zip(reviews, found, strict=True)]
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
            rows.append(derived.derive(_with(review, result)))
    bodies = [msgspec.json.encode(result).decode() for result in results]
    with workspace.database.writing() as connection:
        query = select(cases.c.number, cases.c.revision).where(cases.c.number.in_([each.number for each in reviews]))
        revisions, settings = {row.number: row.revision for row in connection.execute(query)}, site.settings(connection)
        kept, stages, suggestions = [], defaultdict(list), []
        for review, result, row, body in zip(reviews, results, rows, bodies, strict=True):
            if (revisions[review.number], settings) != (review.revision, review.settings):
                (now,) = load(connection, [review.number])
                if len(now.versions) != len(review.versions):  # a follow-up came meanwhile, and the case waits again
                    continue
                row = derived.derive(_with(now, result))
            kept.append(row)
            stages[_stage(result)].append(review.number)
            if result is not None:
                suggestions.append({"case": review.number, "kind": kind, "pack": pack, "body": body})
        if suggestions:
            connection.execute(tables.suggestions.insert(), suggestions)
        for stage, moved in stages.items():
            connection.execute(cases.update().where(cases.c.number.in_(moved)).values(stage=stage))
        derived.write(connection, kept)


def _stage(result: Triage | Extraction | None) -> str:
    return "failed" if result is None else "triaged" if isinstance(result, Triage) else "analysed"


def _with(review: Review, result: Triage | Extraction | None) -> Review:
    triage = result if isinstance(result, Triage) else review.fast_triage
    found = result if isinstance(result, Extraction) else review.extraction
    return replace(review, stage=_stage(result), fast_triage=triage, extraction=found)
