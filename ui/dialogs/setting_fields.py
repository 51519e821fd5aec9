"""The typed fields of the settings."""

from collections.abc import Callable, Iterable
from typing import Any

from app.case.fields import Field, Value
from app.errors import UserError
from app.review.items import Entry
from resources.translations import tr
from ui.widgets.field_editor import FieldEditor


def editors_for(specs: Iterable[Field], value_of: Callable[[str], Value]) -> dict[str, FieldEditor]:
    editors = {spec.name: FieldEditor(spec) for spec in specs}
    for name, editor in editors.items():
        editor.show_entry(Entry(value_of(name), "entered"))
    return editors


def typed_values(editors: dict[str, FieldEditor]) -> dict[str, Any]:
    values = {}
    for name, editor in editors.items():
        try:
            editor.refuse("")
            values[name] = editor.value(None)
        except UserError as error:
            editor.refuse(str(error))
            raise UserError(tr("{label} is not stored: {error}", label=editor.spec.label, error=error)) from error
    return values
