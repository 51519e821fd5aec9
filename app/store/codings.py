"""The dictionaries' proposals, stored by wording, and the wordings that each case asks about.

Both are derived. A case's row names the edition at which all its wordings had a proposal.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, func, select

from app.case.states import CaseStatus
from app.review.state import Review
from app.store import site
from app.store.database import among
from app.store.tables import cases, codings, wordings
from app.terminology.codebook import MEDDRA_CODE, Codebook, Coding, Edition, Question
from app.terminology.dictionary import KINDS, RELEASE_NAME, Dictionary

_EDITION = "coding_edition"
_KEYS_AT_ONCE = 5000
_OPEN = cases.c.status == CaseStatus.TO_REVIEW
_CODINGS = select(codings).where(among(codings.c.key))
_WORDINGS = select(wordings).where(among(wordings.c.case))
_DELETE_WORDINGS = wordings.delete().where(among(wordings.c.case))


class Wordings(msgspec.Struct, frozen=True, array_like=True):
    """What one case asks of the dictionaries, and how far that has brought it."""

    keys: tuple[str, ...]
    left: tuple[Question, ...]  # for a reviewer to settle
    codes: tuple[str, ...]  # of the MedDRA terms that it holds


class WordingsRow(NamedTuple):
    number: int
    edition: int  # 0 while a wording awaits its proposal
    wordings: Wordings | None  # None where the site has never had a dictionary


def dictionaries(connection: Connection) -> list[Dictionary]:
    texts = (site.get(connection, key) or "" for key in site.keys(connection, "dictionary/"))
    return [msgspec.json.decode(text, type=Dictionary) for text in texts]


def edition(connection: Connection) -> Edition:
    return msgspec.json.decode(site.get(connection, _EDITION) or "{}", type=Edition)


def start_edition(connection: Connection, outdated: str = "") -> None:
    """Drops the codings whose keys begin so. All are outdated only by a change of the dictionaries."""
    old, loaded = edition(connection), site.keys(connection, "dictionary/")
    prefixes = {kind: f"dictionary/{kind}/" for kind in KINDS} | {MEDDRA_CODE: f"dictionary/reaction/{RELEASE_NAME}"}
    kinds = tuple(kind for kind, prefix in prefixes.items() if any(key.startswith(prefix) for key in loaded))
    site.put(connection, _EDITION, Edition(old.number + 1, old.dictionaries if outdated else old.number + 1, kinds))
    connection.execute(codings.delete().where(codings.c.key.startswith(outdated, autoescape=True)))


def get(connection: Connection, keys: Iterable[str]) -> dict[str, Coding]:
    wanted = list(set(keys))
    return {
        row.key: msgspec.json.decode(row.coding, type=Coding)
        for start in range(0, len(wanted), _KEYS_AT_ONCE)
        for row in connection.execute(_CODINGS, {"among": wanted[start : start + _KEYS_AT_ONCE]})
    }


def put(connection: Connection, found: Mapping[str, Coding]) -> None:
    if found:
        connection.execute(codings.delete().where(codings.c.key == bindparam("old")), [{"old": key} for key in found])
        rows = [{"key": key, "coding": msgspec.json.encode(each).decode()} for key, each in found.items()]
        connection.execute(codings.insert(), rows)


def codebooks(connection: Connection, numbers: Sequence[int]) -> dict[int, Codebook]:
    if not (now := edition(connection)).number:
        return dict.fromkeys(numbers, Codebook())
    rows = connection.execute(_WORDINGS, {"among": list(numbers)})
    keys = {row.case: msgspec.json.decode(row.wordings, type=Wordings).keys for row in rows}
    found = get(connection, (key for listed in keys.values() for key in listed))
    return {
        number: Codebook(now, {key: found[key] for key in keys.get(number, ()) if key in found}) for number in numbers
    }


def completed(connection: Connection, review: Review) -> Review:
    """With the stored codings of the wordings that the case has gained since its row was written."""
    while found := get(connection, (question.key for question in review.unanswered)):
        review = review.with_codings(found)
    return review


def row_of(review: Review) -> WordingsRow:
    if not (number := review.codebook.edition.number):
        return WordingsRow(review.number, 0, None)
    held = (item.value(slot.field) for item, slot in review.code_slots)
    asked = Wordings(
        tuple(review.questions),
        tuple({slot.words.key: slot.words for _, slot in review.code_slots if slot.left_by_wording}.values()),
        tuple({code.code: None for code in held if code and code.system == "MedDRA" and code.code}),
    )
    return WordingsRow(review.number, 0 if review.unanswered else number, asked)


def write_rows(connection: Connection, rows: Sequence[WordingsRow]) -> None:
    connection.execute(_DELETE_WORDINGS, {"among": [row.number for row in rows]})
    if kept := [
        {"case": row.number, "edition": row.edition, "wordings": msgspec.json.encode(row.wordings).decode()}
        for row in rows
        if row.wordings
    ]:
        connection.execute(wordings.insert(), kept)


def of_open_cases(connection: Connection) -> Iterator[tuple[int, Wordings]]:
    query = select(wordings).join(cases).where(_OPEN).order_by(wordings.c.case)
    return ((row.case, msgspec.json.decode(row.wordings, type=Wordings)) for row in connection.execute(query))


def behind(connection: Connection) -> list[int]:
    """The open cases that may lack a proposal, riskiest first."""
    if not (now := edition(connection).number):
        return []
    query = select(cases.c.number).outerjoin(wordings).where(_OPEN, func.coalesce(wordings.c.edition, 0) < now)
    return list(connection.scalars(query.order_by(cases.c.priority.desc(), cases.c.number)))
