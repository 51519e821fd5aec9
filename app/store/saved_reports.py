"""The record of each report that was written, from which it can be made again."""

import msgspec
from sqlalchemy import Connection

from app.errors import UserError
from app.reports.request import Basis, CutOff, Request
from app.store import site
from resources.translations import tr

# In the site's table, before a report's id. The basis can be long, and is kept apart so that listing is quick.
_RECORD, _BASIS = "report/", "report_basis/"


class SavedReport(msgspec.Struct, frozen=True):
    id: str
    request: Request
    cut_off: CutOff
    by: str
    at: str


def add(connection: Connection, report: SavedReport, basis: Basis) -> None:
    """The first record of a report stands."""
    if site.get(connection, _RECORD + report.id) is None:
        site.put(connection, _RECORD + report.id, report)
        site.put(connection, _BASIS + report.id, basis)


def listed(connection: Connection) -> list[SavedReport]:
    """The newest first."""
    stored = (site.get(connection, key) or "" for key in site.keys(connection, _RECORD))
    return sorted((msgspec.json.decode(each, type=SavedReport) for each in stored), key=lambda e: e.at, reverse=True)


def get(connection: Connection, report_id: str) -> tuple[SavedReport, Basis]:
    key = report_id.strip().upper()
    if not (record := site.get(connection, _RECORD + key)):
        raise UserError(tr("No report with the id {report_id} was written from this workspace.", report_id=report_id))
    basis = site.get(connection, _BASIS + key) or "{}"
    return msgspec.json.decode(record, type=SavedReport), msgspec.json.decode(basis, type=Basis)
