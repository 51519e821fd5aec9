"""A report without an id is given one made of its content. People know it by its case number and where it came from."""

from collections.abc import Callable, Iterable

from sqlalchemy import func, select

from app.case.numbering import MADE_ID
from app.store.tables import cases, versions
from app.store.workspace import Workspace
from resources.translations import tr_stored

_AT_ONCE = 500
# The file that a case's first version came from, as a column of a query on the cases.
ORIGIN = select(versions.c.origin).where(versions.c.case == cases.c.number, versions.c.number == 1).scalar_subquery()


def source_name(source_id: str, origin: str) -> str:
    """The source's own id, or else its file's name."""
    return tr_stored(origin.rpartition("/")[2]) if MADE_ID.fullmatch(source_id) else source_id


def source_of(workspace: Workspace, number: int) -> str:
    with workspace.database.reading() as connection:
        return source_name(*connection.execute(select(cases.c.source_id, ORIGIN).where(cases.c.number == number)).one())


def renaming(workspace: Workspace, texts: Iterable[str | None]) -> Callable[[str], str]:
    """For showing these texts: it puts the case number and the file's name in place of each id that was made."""
    ids, names = sorted({found for text in texts for found in MADE_ID.findall(text or "")}), dict[str, str]()
    for start in range(0, len(ids), _AT_ONCE):
        some = ids[start : start + _AT_ONCE]
        # The index of the ids begins with their length.
        wanted = func.length(cases.c.source_id).in_(set(map(len, some))), cases.c.source_id.in_(some)
        with workspace.database.reading() as connection:
            rows = connection.execute(select(cases.c.source_id, cases.c.case_number, ORIGIN).where(*wanted)).all()
        for made, number, origin in rows:
            # An id that several cases share does not say which is meant.
            names[made] = made if made in names else f"{number} · {source_name(made, origin)}"
    return lambda text: MADE_ID.sub(lambda found: names.get(found[0], found[0]), text)
