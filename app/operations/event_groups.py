"""Which cases may tell of one event, so that training keeps them on one side of its split."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from app.operations.find_duplicates import DuplicateSearch
from app.progress import Progress, no_progress
from app.review.state import Review
from app.store import queue
from app.store.audit import entry
from app.store.tables import audit, cases, versions
from app.store.workspace import Workspace
from inference.text.folding import fold_key

_MOST_WORDS = 40


class EventGroups:
    """When in doubt two cases are joined: that costs nothing, and a leak flatters the new pack."""

    def __init__(self, workspace: Workspace, labelled: Sequence[int], progress: Progress = no_progress) -> None:
        """Duplicates are sought only for the labelled cases. Others matter only as duplicates of those."""
        self._workspace = workspace
        self._older: dict[int, int] = {}
        self._first_with: dict[str, int] = {}
        for pair in (copies := _copies(workspace)):
            self._join(*pair)
        numbers = sorted({*labelled, *(copy for copy, _ in copies)})
        search = DuplicateSearch(workspace)
        for done, review in enumerate(queue.reviews(workspace, numbers)):
            progress(done, len(numbers))
            for other in search.numbers(review):
                self._join(review.number, other)
            # The same words leak even where they tell of two patients.
            for words in _wordings(review):
                self._join(review.number, self._first_with.setdefault(words, review.number))

    def of(self, review: Review) -> str:
        """The fingerprint of the group's oldest report, which no later import changes."""
        twin = next(
            (self._first_with[words] for words in _wordings(review) if words in self._first_with), review.number
        )
        query = select(versions.c.fingerprint).where(versions.c.case == self._oldest(twin), versions.c.number == 1)
        with self._workspace.database.reading() as connection:
            return str(connection.scalar(query))[:16]

    def _oldest(self, number: int) -> int:
        while number in self._older:
            number = self._older[number]
        return number

    def _join(self, one: int, other: int) -> None:
        first, second = sorted(map(self._oldest, (one, other)))
        if first != second:
            self._older[second] = first


def _wordings(review: Review) -> Iterator[str]:
    return filter(None, (fold_key(version.narrative) for version in review.versions))


def _copies(workspace: Workspace) -> list[tuple[int, int]]:
    """Each case that was ever closed as a duplicate, with itself and with every case that the reason names."""
    with workspace.database.reading() as connection:
        # The audit trail alone says which case another was closed as a copy of, and still says so after a reopening.
        query = select(audit).where(audit.c.kind == "edit", audit.c.changes.contains('"closed_as":"duplicate"'))
        closings = [
            (row["case"], row["reason"])
            for row in connection.execute(query).mappings()
            for key, _, new in entry(row).event.changes
            if key == "status" and new and new.get("closed_as") == "duplicate"
        ]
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
