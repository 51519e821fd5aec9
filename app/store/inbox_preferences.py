"""How one reviewer keeps the inbox. It is stored in the workspace, since a saved search may name a patient."""

import msgspec

from app.store import site
from app.store.queue import QueueFilter
from app.store.workspace import Workspace


class InboxPreferences(msgspec.Struct, frozen=True):
    views: dict[str, QueueFilter] = {}
    list_beside_case: bool | None = None  # until they choose, it depends on the window's width


def load(workspace: Workspace) -> InboxPreferences:
    with workspace.database.reading() as connection:
        return msgspec.json.decode(site.get(connection, _key(workspace)) or "{}", type=InboxPreferences)


def change(workspace: Workspace, **values: object) -> None:
    changed = msgspec.structs.replace(load(workspace), **values)
    with workspace.database.writing() as connection:
        site.put(connection, _key(workspace), changed)


def _key(workspace: Workspace) -> str:
    return f"inbox/{workspace.reviewer}"
