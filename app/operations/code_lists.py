"""Loading the code lists that receivers want."""

from pathlib import Path

from app.review.actions import Action
from app.store import code_tables as stored
from app.store.workspace import Workspace
from app.terminology import code_tables
from app.terminology.code_tables import KINDS, CodeTable, CodeTables


def load(workspace: Workspace, path: Path, kind: str, version: str | None = None) -> CodeTable:
    """It replaces the last list of that kind."""
    table = code_tables.read(path, kind, version)
    action = Action.of("load_dictionary", dictionary=KINDS[kind].english_title, version=table.version)
    with workspace.recording(action) as connection:
        stored.put(connection, kind, table)
    return table


def remove(workspace: Workspace, kind: str) -> None:
    with workspace.recording(Action.of("remove_dictionary", dictionary=KINDS[kind].english_title)) as connection:
        stored.put(connection, kind, None)


def loaded(workspace: Workspace) -> CodeTables:
    with workspace.database.reading() as connection:
        return stored.loaded(connection)
