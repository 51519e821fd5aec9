"""A receiver's acknowledgement, on its way out of whichever folder, zip or e-mail held it."""

from dataclasses import dataclass

from app import e2b
from app.case.records import Failure
from app.io.sources import Source
from resources.translations import tr


@dataclass(frozen=True)
class Receipt(Failure):
    """It is no report, so it counts as a failure for any caller that does not take its answers."""

    answers: tuple[e2b.Acknowledgement, ...]


def read(source: Source) -> Receipt:
    return Receipt(source.name, tr("It is an acknowledgement."), tuple(e2b.read_acknowledgement(source)))
