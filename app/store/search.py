"""The indexes that find a case: by its words, and by the keys that it may share with a duplicate.

A word is found by its beginning, and a run of Hangul anywhere, since Korean joins its words.
"""

import re
from collections.abc import Mapping, Sequence

from sqlalchemy import ColumnElement, Connection, bindparam, column, false, select, table, true

from app import duplicates
from app.review.standing import fold
from app.review.state import Review
from app.store.tables import cases, match_keys

_INDEX = table("search", column("rowid"), column("words"))
_HANGUL = re.compile("[가-힣]")
_MOST_WORDS = 50


def add(connection: Connection, reviews: Sequence[Review]) -> None:
    connection.execute(_INDEX.insert(), [{"rowid": review.number, "words": words_of(review)} for review in reviews])
    add_keys(connection, reviews)


def update(connection: Connection, words: Mapping[int, str]) -> None:
    changed = _INDEX.update().where(_INDEX.c.rowid == bindparam("case"), _INDEX.c.words != bindparam("new"))
    rows = [{"case": number, "new": new} for number, new in words.items()]
    connection.execute(changed.values(words=bindparam("new")), rows)


def add_keys(connection: Connection, reviews: Sequence[Review]) -> None:
    """A key that no longer holds is left, since it only brings one more case to be compared."""
    if rows := [{"key": key, "case": review.number} for review in reviews for key in duplicates.keys(review.case)]:
        connection.execute(match_keys.insert().prefix_with("OR IGNORE"), rows)


def holding(typed: str) -> ColumnElement[bool]:
    """Whether a case has all these words. Only letters and digits reach the index, so nothing typed is syntax."""
    phrases = [" ".join(re.findall(r"[^\W_]+", _spaced(word))) for word in typed.split()[:_MOST_WORDS]]
    if not any(phrases):
        return false() if phrases else true()
    query = " ".join(f'"{phrase}"*' for phrase in phrases if phrase)
    return cases.c.number.in_(select(_INDEX.c.rowid).where(_INDEX.c.words.match(query)))


def words_of(review: Review) -> str:
    text, case = review.text.text, review.imported
    names = (item.name for section in ("drugs", "reactions") for item in review.items[section])
    return _spaced(" ".join((case.id, text, *case.notes.values(), *(name for name in names if name not in text))))


def _spaced(text: str) -> str:
    return _HANGUL.sub(r" \g<0> ", fold(text))
