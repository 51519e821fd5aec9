"""What an audit entry did, as a name with its parts. It is worded only when it is shown."""

import re
import tomllib
from pathlib import Path
from string import Formatter
from typing import Any

from msgspec import Struct

from app.case.fields import FIELD_BY_NAME, display_name
from app.case.model import CRITERIA
from resources.translations import tr, tr_plural, tr_stored

WORDING = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_FIELDS = {f"{section}.{name}": spec for section, specs in FIELD_BY_NAME.items() for name, spec in specs.items()}


class Action(Struct, frozen=True, omit_defaults=True):
    name: str
    parts: "dict[str, str | int | tuple[str, ...] | Action | None]" = {}

    @staticmethod
    def of(name: str, **parts: "str | int | tuple[str, ...] | Action | None") -> "Action":
        return Action(name, parts)

    def __str__(self) -> str:
        wording, parts = WORDING[self.name], self.parts
        if isinstance(wording, dict):
            (count,) = (part for part in parts.values() if isinstance(part, int))
            return tr_plural(wording["one"], wording["many"], count, **parts)
        # A block without a name of its own is called by its section.
        said = {
            key: display_name(str(parts[key])) for key in ("what", "section") if str(parts.get(key)) in FIELD_BY_NAME
        }
        said |= {"origin": tr_stored(str(parts["origin"]))} if "origin" in parts else {}
        return _Wording().format(tr(wording), **parts | said).strip()


def names_worded_with(word: str) -> list[str]:
    """The stored names of the actions, fields and criteria that the current language shows with this word."""
    # Of a wording with two forms, the catalogue gives the first for its English singular.
    actions = {name: tr(each if isinstance(each, str) else each["one"]) for name, each in WORDING.items()}
    shown = actions | {name: spec.label for name, spec in _FIELDS.items()} | {n: display_name(n) for n in CRITERIA}
    return [name for name, words in shown.items() if word.casefold() in re.sub(r"{.*?}", "", words).casefold()]


class _Wording(Formatter):
    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "title":
            return tr(value)
        if format_spec not in ("name", "field"):
            return format(value, format_spec)
        codes = (value,) if isinstance(value, str) else value
        return ", ".join(_FIELDS[code].inner_label if code in _FIELDS else display_name(code) for code in codes)
