"""The files of cases. Each content is stored once, packed, under its digest."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, select

from app.case.originals import Original
from app.errors import UserError
from app.store.audit import Difference
from app.store.tables import file_contents, originals
from resources.translations import tr

PREFIX = "originals/"
_AT_ONCE = 500
_UNPACKED_AT_ONCE = 4  # one may be 100 MB


class StoredOriginal(NamedTuple):
    version: int
    name: str
    media_type: str
    size: int
    digest: str


def put_contents(connection: Connection, files: Iterable[Original]) -> None:
    new = {each.digest: each for each in files}
    digests = list(new)
    for start in range(0, len(digests), _AT_ONCE):
        some = digests[start : start + _AT_ONCE]
        held = set(connection.scalars(select(file_contents.c.digest).where(file_contents.c.digest.in_(some))))
        rows = [{"digest": each, "packed": zlib.compress(new[each].content, 1)} for each in some if each not in held]
        if rows:
            connection.execute(file_contents.insert(), rows)


def add(connection: Connection, reports: Sequence[tuple[int, int, Sequence[Original]]]) -> None:
    """Each report is given as its case, its version and its originals."""
    put_contents(connection, (each for _, _, files in reports for each in files))
    rows = [
        {"case": case, "version": version, "place": place, "size": len(each.content)}
        | {"name": each.name, "media_type": each.media_type, "digest": each.digest}
        for case, version, files in reports
        for place, each in enumerate(files)
    ]
    if rows:
        connection.execute(originals.insert(), rows)


def of_case(connection: Connection, number: int) -> list[StoredOriginal]:
    query = select(*originals.c[StoredOriginal._fields]).where(originals.c.case == number).order_by("version", "place")
    return [StoredOriginal(*row) for row in connection.execute(query)]


def content(connection: Connection, digest: str) -> bytes:
    packed = connection.scalar(select(file_contents.c.packed).where(file_contents.c.digest == digest))
    if (found := _unpacked(packed, digest)) is None:
        raise UserError(tr("A file of this case is missing from the workspace, or is damaged. Restore a backup."))
    return found


def whole(connection: Connection) -> set[str]:
    """The digests of the contents that are undamaged. Each is read once, however many cases have it."""
    rows = connection.execute(select(file_contents).execution_options(yield_per=_UNPACKED_AT_ONCE))
    return {row.digest for row in rows if _unpacked(row.packed, row.digest) is not None}


def _unpacked(packed: bytes | None, digest: str) -> bytes | None:
    try:
        found = Original("", "", zlib.decompress(packed or b""))
    except zlib.error:
        return None
    return found.content if found.digest == digest else None


def sealed(version: int, files: Sequence[Original]) -> list[Difference]:
    """What the audit trail holds of a report's originals."""
    return [(f"{PREFIX}{version}", None, [each.digest for each in files])] if files else []


def seals(connection: Connection, numbers: Sequence[int]) -> dict[tuple[int, str], list[str]]:
    """What `sealed` would give for the originals that these cases have now, by case and key."""
    found = defaultdict(list)
    for row in connection.execute(select(originals).where(originals.c.case.in_(numbers)).order_by("place")):
        found[row.case, f"{PREFIX}{row.version}"].append(row.digest)
    return found
