"""A case's likely duplicates. Only cases that share an uncommon key with it are compared."""

from collections import Counter
from dataclasses import replace

from sqlalchemy import Connection, bindparam, func, select

from app import duplicates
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


def likely_duplicates(workspace: Workspace, review: Review) -> list[tuple[Review, duplicates.Match]]:
    shared: Counter[int] = Counter()
    with workspace.database.reading() as connection:
        runs = range(last_number(connection) // CASES_IN_A_RUN + 1)
        query = select(match_keys.c.case).where(match_keys.c.run.in_(runs), match_keys.c.key == bindparam("sought"))
        query = query.limit(COMMON + 1)
        for key in {*duplicates.keys(review.case), *duplicates.keys(review.proposed)}:
            holders = connection.scalars(query, {"sought": key}).all()
            shared.update(holders if len(holders) <= COMMON else ())
        del shared[review.number]
        namesakes = _same_id_cases(connection, review)
        others = load(connection, list({**dict.fromkeys(namesakes), **dict(shared.most_common(MOST_COMPARED))}))
    matches = [
        (other, _compare(review, other))
        for other in others
        if f"distinct/{other.number}" not in review.decisions
        and f"distinct/{review.number}" not in other.decisions
        and f"linked/{other.number}" not in review.decisions
        and other.status.closed_as != "duplicate"
    ]
    return duplicates.proposals(matches)


def _same_id_cases(connection: Connection, review: Review) -> list[int]:
    """The cases that came under the same id: the latest few, those that are not closed first."""
    if not (name := own_id(review.imported)):
        return []
    same = select(cases.c.number).where(func.length(cases.c.source_id) == len(name), cases.c.source_id == name)
    same = same.where(cases.c.number != review.number).order_by(
        cases.c.status == CaseStatus.CLOSED, cases.c.number.desc()
    )
    return list(connection.scalars(same.limit(MOST_COMPARED)))


def _compare(review: Review, other: Review) -> duplicates.Match:
    """Two sheets may both count from 1. A row that returns may also say no more than its id and that someone died."""
    match = duplicates.compare_suggested((review.case, review.proposed), (other.case, other.proposed))
    one, two = review.imported, other.imported
    returning = one.source == two.source in ("sheet", "form", "FHIR") and own_id(one) and one.id == two.id
    if returning and not is_other_patient(review.proposed, other.proposed):
        reasons = (tr("Both came in a sheet under the id {id}.", id=one.id), *match.reasons)
        return replace(match, score=(1 + match.score) / 2, likely=True, reasons=reasons, identified=True)
    return match
