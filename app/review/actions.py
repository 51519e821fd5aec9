"""What an audit entry did, as a name with its parts. It is worded only when it is shown."""

import tomllib
from pathlib import Path
from string import Formatter
from typing import Any

from msgspec import Struct

from app.case.fields import FIELD_BY_NAME, display_name

WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_LABELS = {
    f"{section}.{name}": spec.label if spec.receiver else spec.label.lower()
    for section, specs in FIELD_BY_NAME.items()
    for name, spec in specs.items()
}


class Action(Struct, frozen=True, omit_defaults=True):
    name: str
    parts: "dict[str, str | int | tuple[str, ...] | Action | None]" = {}

    @staticmethod
    def of(name: str, **parts: "str | int | tuple[str, ...] | Action | None") -> "Action":
        return Action(name, parts)

    def __str__(self) -> str:
        return _Wording().format(WORDING[self.name], **self.parts).strip()


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec not in ("name", "field"):
            return format(value, format_spec)
        codes = (value,) if isinstance(value, str) else value
        return ", ".join(_LABELS.get(code) or display_name(code) for code in codes)
