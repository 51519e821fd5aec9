"""A case's likely duplicates. Only cases that share an uncommon key with it are compared."""

from collections import Counter

from sqlalchemy import bindparam, func, select

from app import duplicates
from app.review.state import Review
from app.store.rows import load
from app.store.tables import CASES_IN_A_RUN, cases, match_keys
from app.store.workspace import Workspace

COMMON = 50
MOST_COMPARED = 30


def likely_duplicates(workspace: Workspace, review: Review) -> list[tuple[Review, duplicates.Match]]:
    shared: Counter[int] = Counter()
    with workspace.database.reading() as connection:
        runs = range((connection.scalar(select(func.max(cases.c.number))) or 0) // CASES_IN_A_RUN + 1)
        query = select(match_keys.c.case).where(match_keys.c.run.in_(runs), match_keys.c.key == bindparam("sought"))
        for key in set(duplicates.keys(review.case)):
            holders = connection.scalars(query.limit(COMMON + 1), {"sought": key}).all()
            shared.update(holders if len(holders) <= COMMON else ())
        del shared[review.number]
        others = load(connection, [number for number, _ in shared.most_common(MOST_COMPARED)])
    matches = [
        (other, duplicates.compare(review.case, other.case))
        for other in others
        if f"distinct/{other.number}" not in review.decisions
        and f"distinct/{review.number}" not in other.decisions
        and other.status.closed_as != "duplicate"
    ]
    return duplicates.proposals(matches)
