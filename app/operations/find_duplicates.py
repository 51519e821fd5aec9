"""A case's likely duplicates. Only cases that share an uncommon key with it are compared."""

from collections import Counter, OrderedDict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, select

from app import duplicates
from app.case.model import Case
from app.case.states import CaseStatus
from app.duplicates.field_evidence import is_other_patient
from app.review.state import Review
from app.store.case_rows import last_number, load
from app.store.report_identity import own_id
from app.store.tables import CASES_IN_A_RUN, cases, match_keys
from app.store.workspace import Workspace
from resources.translations import tr

COMMON = 50
MOST_COMPARED = 30
_MOST_REMEMBERED = 10_000


class _Compared(NamedTuple):
    """What a comparison reads of a review, without its spans and rows."""

    number: int
    imported: Case
    case: Case
    proposed: Case
    apart: frozenset[str]  # the keys of its decisions that another case is no duplicate
    is_copy: bool

    @classmethod
    def of(cls, review: Review) -> "_Compared":
        apart = frozenset(key for key in review.decisions if key.startswith(("distinct/", "linked/")))
        is_copy = review.status.closed_as == "duplicate"
        return cls(review.number, review.imported, review.case, review.proposed, apart, is_copy)


def likely_duplicates(workspace: Workspace, review: Review) -> list[tuple[Review, duplicates.Match]]:
    with workspace.database.reading() as connection:
        others = {each.number: each for each in load(connection, _candidates(connection, review))}
    return [(others[n], match) for n, match in _likely(_Compared.of(review), map(_Compared.of, others.values()))]


class DuplicateSearch:
    """For one pass over many cases. A case is a candidate for dozens of others, and is worked out only once."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._known: OrderedDict[int, _Compared] = OrderedDict()

    def numbers(self, review: Review) -> list[int]:
        """Of the case's likely duplicates."""
        known = self._known
        known[review.number] = known.get(review.number) or _Compared.of(review)
        with self._workspace.database.reading() as connection:
            candidates = _candidates(connection, review)
            new = [number for number in candidates if number not in known]
            known |= {each.number: _Compared.of(each) for each in (load(connection, new) if new else ())}
        found = _likely(known[review.number], [known[number] for number in candidates])
        while len(known) > _MOST_REMEMBERED:
            known.popitem(last=False)
        return [number for number, _ in found]


def _candidates(connection: Connection, review: Review) -> list[int]:
    shared: Counter[int] = Counter()
    runs = range(last_number(connection) // CASES_IN_A_RUN + 1)
    query = select(match_keys.c.case).where(match_keys.c.run.in_(runs), match_keys.c.key == bindparam("sought"))
    query = query.limit(COMMON + 1)
    for key in {*duplicates.keys(review.case), *duplicates.keys(review.proposed)}:
        holders = connection.scalars(query, {"sought": key}).all()
        shared.update(holders if len(holders) <= COMMON else ())
    del shared[review.number]
    return list({**dict.fromkeys(_same_id_cases(connection, review)), **dict(shared.most_common(MOST_COMPARED))})


def _likely(own: _Compared, others: Iterable[_Compared]) -> list[tuple[int, duplicates.Match]]:
    return duplicates.proposals(
        (other.number, _compare(own, other))
        for other in others
        if own.apart.isdisjoint((f"distinct/{other.number}", f"linked/{other.number}"))
        and f"distinct/{own.number}" not in other.apart
        and not other.is_copy
    )


def _same_id_cases(connection: Connection, review: Review) -> list[int]:
    """The cases that came under the same id: the latest few, those that are not closed first."""
    if not (name := own_id(review.imported)):
        return []
    same = select(cases.c.number).where(func.length(cases.c.source_id) == len(name), cases.c.source_id == name)
    same = same.where(cases.c.number != review.number).order_by(
        cases.c.status == CaseStatus.CLOSED, cases.c.number.desc()
    )
    return list(connection.scalars(same.limit(MOST_COMPARED)))


def _compare(review: _Compared, other: _Compared) -> duplicates.Match:
    """Two sheets may both count from 1. A row that returns may also say no more than its id and that someone died."""
    match = duplicates.compare_suggested((review.case, review.proposed), (other.case, other.proposed))
    one, two = review.imported, other.imported
    returning = one.source == two.source in ("sheet", "form", "FHIR") and own_id(one) and one.id == two.id
    if returning and not is_other_patient(review.proposed, other.proposed):
        reasons = (tr("Both came in a sheet under the id {id}.", id=one.id), *match.reasons)
        return replace(match, score=(1 + match.score) / 2, likely=True, reasons=reasons, identified=True)
    return match
