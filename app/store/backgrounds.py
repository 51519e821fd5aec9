"""Public reports to compare with. Each load is one packed row, and none of its reports is a case."""

import zlib
from collections.abc import Collection, Sequence

import msgspec
from sqlalchemy import Connection, func, select

from app.signals.population import Population
from app.signals.screening import Background
from app.store.tables import backgrounds


class About(msgspec.Struct, frozen=True):
    name: str
    reports: int
    first: str | None  # the earliest day of receipt
    last: str | None


class Outline(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One report, with its terms as `CaseFacts` has them."""

    identity: str  # its source and id, as a case's
    received: str | None
    age: float | None
    sex: str | None
    serious: bool
    drugs: str
    reactions: str


def loaded(connection: Connection) -> dict[int, About]:
    rows = connection.execute(select(backgrounds.c.number, backgrounds.c.about).order_by(backgrounds.c.number))
    return {number: msgspec.json.decode(about, type=About) for number, about in rows}


def pack(reports: Sequence[Outline]) -> bytes:
    return zlib.compress(msgspec.json.encode(reports), 3)


def add(connection: Connection, about: About, packed: bytes) -> None:
    """The same reports under the same name replace themselves."""
    same = backgrounds.c.about == (text := msgspec.json.encode(about).decode())
    number = (connection.scalar(select(func.max(backgrounds.c.number))) or 0) + 1
    connection.execute(backgrounds.delete().where(same))
    connection.execute(backgrounds.insert().values(number=number, about=text, packed=packed))


def remove(connection: Connection, number: int) -> None:
    connection.execute(backgrounds.delete().where(backgrounds.c.number == number))


def read(connection: Connection, without: Collection[str] = ()) -> Background:
    """A report that several loads have counts once, as it was last received. `without` are identities."""
    found: dict[str, Outline] = {}
    for number in loaded(connection):
        packed = connection.execute(select(backgrounds.c.packed).where(backgrounds.c.number == number)).scalar_one()
        for report in msgspec.json.decode(zlib.decompress(packed), type=list[Outline]):
            known = found.get(report.identity)
            if report.identity not in without and not (known and (known.received or "") > (report.received or "")):
                found[report.identity] = report
    columns = ([getattr(each, name) for each in found.values()] for name in Outline.__struct_fields__[1:])
    return Background(Population.of(range(-1, -len(found) - 1, -1), *columns), list(found))
