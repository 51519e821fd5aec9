"""Which cases may tell of one event, so that training keeps them on one side of its split."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from app.review.standing import fold
from app.store import queue
from app.store.matching import likely_duplicates
from app.store.tables import audit, cases, versions
from app.store.workspace import Workspace

# The audit trail alone says which case another was closed as a copy of, and still says so after a reopening.
_CLOSING = "Close as duplicate"
_MOST_WORDS = 40


def groups(workspace: Workspace, numbers: Sequence[int]) -> dict[int, str]:
    """Each case's group, named by the fingerprint of its oldest report, which no later import changes."""
    older: dict[int, int] = {}

    def oldest(number: int) -> int:
        while number in older:
            number = older[number]
        return number

    for pair in _pairs(workspace, numbers):
        first, second = sorted(map(oldest, pair))
        if first != second:
            older[second] = first
    with workspace.database.reading() as connection:
        query = select(versions.c.fingerprint).where(versions.c.number == 1)
        return {n: connection.execute(query.where(versions.c.case == oldest(n))).scalar_one()[:16] for n in numbers}


def _pairs(workspace: Workspace, numbers: Sequence[int]) -> Iterator[tuple[int, int]]:
    """When in doubt two cases are joined: that costs nothing, and a leak flatters the new pack."""
    yield from (copies := _copies(workspace))
    first_with: dict[str, int] = {}
    for review in queue.reviews(workspace, sorted({*numbers, *(copy for copy, _ in copies)})):
        for other, _ in likely_duplicates(workspace, review):
            yield review.number, other.number
        # The same words leak even where they tell of two patients.
        for words in filter(None, (fold(version.narrative) for version in review.versions)):
            yield review.number, first_with.setdefault(words, review.number)


def _copies(workspace: Workspace) -> list[tuple[int, int]]:
    """Each case that was ever closed as a duplicate, with itself and with every case that the reason names."""
    with workspace.database.reading() as connection:
        closings = connection.execute(select(audit.c.case, audit.c.reason).where(audit.c.action == _CLOSING)).all()
        if not closings:
            return []
        named: dict[str, list[int]] = {}
        for number, reason in closings:
            words = (reason or "").split(" ")[:_MOST_WORDS]
            # An id is one word of a typed reason, or the end of a written one, where it may hold spaces.
            for name in {
                *(word.strip(".,;:()#") for word in words),
                *(" ".join(words[at:]) for at in range(len(words))),
            }:
                named.setdefault(name, []).append(number)
        ids = connection.execute(select(cases.c.number, cases.c.source_id))
        return [(copy, copy) for copy, _ in closings] + [(copy, n) for n, name in ids for copy in named.get(name, ())]
