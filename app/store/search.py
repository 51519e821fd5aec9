"""The indexes that find a case: by its words, and by the keys that it may share with a duplicate.

A word is found by its beginning, and a run of Hangul anywhere, since Korean joins its words.
"""

import re
from collections.abc import Iterable, Mapping

from sqlalchemy import ColumnElement, Connection, Select, Text, and_, bindparam, column, false, select, table

from app import duplicates
from app.case.model import Case
from app.review.state import Review
from app.store.database import insert_many
from app.store.tables import CASES_IN_A_RUN, match_keys
from inference.text.folding import HANGUL, fold_key, fold_words

# FTS5 in SQLite. On a server, the words with a space before each, under a trigram index.
_INDEX = table("search", column("rowid"), column("words", Text))
_UPDATE = (
    _INDEX.update()
    .where(_INDEX.c.rowid == bindparam("case"), _INDEX.c.words != bindparam("new"))
    .values(words=bindparam("new"))
)
_HANGUL = re.compile(f"[{HANGUL}]")
_MOST_WORDS = 50


def add(connection: Connection, words: Mapping[int, str]) -> None:
    rows = [{"rowid": number, "words": _stored(connection, each)} for number, each in words.items()]
    connection.execute(_INDEX.insert(), rows)


def update(connection: Connection, words: Mapping[int, str]) -> None:
    rows = [{"case": number, "new": _stored(connection, new)} for number, new in words.items()]
    connection.execute(_UPDATE, rows)


def keys_of(review: Review, case: Case | None = None) -> list[tuple[int, int, int]]:
    """Its rows of `match_keys`: of the case as it would be exported, unless another reading of it is given."""
    return [(review.number // CASES_IN_A_RUN, key, review.number) for key in duplicates.keys(case or review.case)]


def add_keys(connection: Connection, rows: Iterable[tuple[int, int, int]]) -> None:
    """A key that no longer holds is left, since it only brings one more case to be compared."""
    insert_many(connection, match_keys, sorted(rows), "ON CONFLICT DO NOTHING")


def cases_with_words(connection: Connection, typed: str) -> Select[int]:
    """The cases that have all these words. Only letters and digits reach the index, so nothing typed is syntax."""
    phrases = [fold_words(_spaced(word)) for word in typed.split()[:_MOST_WORDS]]
    if not any(phrases):
        found: ColumnElement[bool] = false()
    elif connection.dialect.name == "sqlite":
        found = _INDEX.c.words.match(" ".join(f'"{each}"*' for each in phrases if each))
    else:
        found = and_(*(_INDEX.c.words.like(f"% {each}%") for each in phrases if each))
    return select(_INDEX.c.rowid).where(found)


def words_of(review: Review) -> str:
    text, case = review.text.text, review.imported
    names = (item.name for section in ("drugs", "reactions") for item in review.items[section])
    return _spaced(
        " ".join(
            (case.id, text, review.case_number, *case.notes.values(), *(name for name in names if name not in text))
        )
    )


def _stored(connection: Connection, words: str) -> str:
    return words if connection.dialect.name == "sqlite" else " " + fold_words(words)


def _spaced(text: str) -> str:
    return fold_key(text) if text.isascii() else _HANGUL.sub(r" \g<0> ", fold_key(text))
