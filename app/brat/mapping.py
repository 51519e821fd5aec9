"""What a corpus's labels mean in the scheme. One table drives both reading and writing."""

import re
import tomllib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal

import msgspec

from app.brat.standoff import text_of
from app.errors import UserError
from inference import scheme
from resources.translations import tr
from resources.translations.formats import listed

Labels = dict[str, str | bool]

TYPES = (*scheme.TYPES, "causality")
# As an entity's type: its words carry no label. As anything's: it is as if it had not been marked.
IGNORE, DROP = "ignore", "drop"
# The format's lists of ranges, which are written as spans of these names.
RANGES = {"Ignore": IGNORE, "Ignore_causality": "ignore_causality", "Background": "background"}
# Its lists of relations, and what each puts before a relation's name.
RELATION_LISTS = {"relations": "", "rejected_relations": "not-", "ignore_relations": "maybe-"}
# A name in brat cannot hold the bar of `ade|disease`.
_OR = "-or-"
_FLAGS = {True: "yes", False: "no"}


def labels_of(kind: str) -> dict[str, tuple[str | bool, ...]]:
    """The labels that a span of this type carries, and their values."""
    if kind == "causality":
        return {"value": scheme.CATEGORIES}
    return {key: values for key, types, values in scheme.LABELS if set(kind.split("|")) <= set(types)}


def _all_values() -> dict[str, list[str | bool]]:
    values: dict[str, list[str | bool]] = {}
    for key, options in (pair for kind in TYPES for pair in labels_of(kind).items()):
        values[key] = list(dict.fromkeys((*values.get(key, ()), *options)))
    return values


_VALUES = _all_values()
_OWN_ATTRIBUTES: dict[str, Labels] = {
    f"{key}={_FLAGS[value] if isinstance(value, bool) else value}": {key: value}
    for key, values in _VALUES.items()
    for value in values
}


class RelationRule(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    type: str
    # For writing: the corpus's label of the first argument.
    first: str | None = msgspec.field(default=None, name="from")


class _File(msgspec.Struct, forbid_unknown_fields=True):
    entities: dict[str, str | Labels] = {}
    attributes: dict[str, Literal["drop"] | Labels] = {}
    relations: dict[str, str | RelationRule] = {}
    defaults: Labels = {}
    complete: list[str] | None = None
    complete_relations: list[str] | None = None


@dataclass(frozen=True)
class Mapping:
    """The scheme's own names are always understood, so an empty mapping reads and writes those."""

    # Each with its `type`, and any labels that the name implies.
    entities: dict[str, Labels] = field(default_factory=dict)
    # By `Name=Value`, or by `Name` whatever its value.
    attributes: dict[str, Labels] = field(default_factory=dict)
    relations: dict[str, RelationRule] = field(default_factory=dict)
    # The labels of a span that has no attribute to say otherwise.
    defaults: Labels = field(default_factory=dict)
    # What the corpus marks everywhere. None stands for whatever it uses.
    complete: list[str] | None = None
    complete_relations: list[str] | None = None

    def entity(self, name: str) -> Labels | None:
        kinds = name.split(_OR)
        own = RANGES.get(name) or ("|".join(kinds) if set(kinds) <= set(TYPES) else None)
        return self.entities.get(name, {"type": own} if own else None)

    def attribute(self, name: str, value: str | None) -> Labels | None:
        full = f"{name}={value or _FLAGS[True]}"
        found = (self.attributes.get(full), self.attributes.get(name), _OWN_ATTRIBUTES.get(full))
        return next((labels for labels in found if labels is not None), None)

    def relation(self, name: str) -> tuple[str, str] | None:
        """Which of `RELATION_LISTS` it goes in, and its type."""
        if name in self.relations:
            return "relations", self.relations[name].type
        for key, prefix in RELATION_LISTS.items():
            kinds = name.removeprefix(prefix).split(_OR)
            if set(kinds) <= set(scheme.RELATIONS):
                return key, "|".join(kinds)
        return ("relations", "same_as") if name == "Equiv" else None

    def entity_name(self, entity: dict[str, Any]) -> str | None:
        """Of the names that fit, the one that says most."""
        if not self.entities:
            return own_name(entity["type"])
        fitting = [
            (str(rule["type"]).count("|"), -len(rule), place, name)
            for place, (name, rule) in enumerate(self.entities.items())
            if _within(entity["type"], str(rule["type"]))
            and all(entity.get(key) == value for key, value in rule.items() if key != "type")
        ]
        return min(fitting)[-1] if fitting else None

    def attribute_names(self) -> dict[str, Labels]:
        return (
            {name: labels for name, labels in self.attributes.items() if labels} if self.entities else _OWN_ATTRIBUTES
        )

    def relation_name(self, kind: str, head: str, tail: str) -> tuple[str, bool] | None:
        """Its name between spans of these names, and whether its tail is written first."""
        if not self.entities:
            return own_name(kind), False
        rules = ((name, rule) for name, rule in self.relations.items() if _within(kind, rule.type))
        return next(
            ((name, rule.first not in (None, head)) for name, rule in rules if rule.first in (None, head, tail)), None
        )


def own_name(kind: str) -> str:
    return kind.replace("|", _OR)


def _within(kind: str, others: str) -> bool:
    return set(kind.split("|")) <= set(others.split("|"))


def load_mapping(name: str | None) -> Mapping:
    """A built-in mapping by its name, or a TOML file."""
    if name is None:
        return Mapping()
    built_in = {path.stem: path for path in Path(__file__).parent.glob("*.toml")}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise UserError(
            tr("There is no mapping {name}. Give a TOML file, or {names}.", name=name, names=listed(built_in, "or"))
        )
    try:
        return _checked(msgspec.convert(tomllib.loads(text_of(path).removeprefix("\ufeff")), _File))
    except ValueError as error:
        raise UserError(tr("The mapping {path} is not valid: {cause}.", path=path, cause=error)) from error


def _checked(file: _File) -> Mapping:
    entities: dict[str, Labels] = {n: {"type": r} if isinstance(r, str) else r for n, r in file.entities.items()}
    attributes = {name: {} if isinstance(rule, str) else rule for name, rule in file.attributes.items()}
    relations = {name: RelationRule(rule) if isinstance(rule, str) else rule for name, rule in file.relations.items()}
    if unfit := [name for name in (*entities, *attributes, *relations) if not re.fullmatch(r"\S+", name)]:
        raise ValueError(tr("“{name}” cannot be a label in brat, which has no spaces in its labels", name=unfit[0]))
    for name, rule in entities.items():
        kind = str(rule.get("type", ""))
        if kind not in (IGNORE, DROP):
            _require(f"entities.{name}", kind.split("|"), TYPES)
        _require_labels(f"entities.{name}", {key: rule[key] for key in rule if key != "type"}, labels_of(kind))
    for name, labels in attributes.items():
        _require_labels(f"attributes.{name}", labels, _VALUES)
    _require_labels("defaults", file.defaults, _VALUES)
    for name, link in relations.items():
        _require(f"relations.{name}", link.type.split("|") if link.type != DROP else (), scheme.RELATIONS)
        _require(f"relations.{name}.from", filter(None, [link.first]), entities)
    _require("complete", file.complete or (), TYPES)
    _require("complete_relations", file.complete_relations or (), scheme.RELATIONS)
    return Mapping(entities, attributes, relations, file.defaults, file.complete, file.complete_relations)


def _require_labels(place: str, labels: Labels, allowed: dict[str, Any]) -> None:
    _require(place, labels, allowed)
    for key, value in labels.items():
        _require(f"{place}.{key}", [value], allowed[key])


def _require(place: str, given: Iterable[str | bool], allowed: Collection[str | bool]) -> None:
    options = [str(each).lower() if isinstance(each, bool) else each for each in allowed]
    for value in given:
        if value not in allowed:
            near = get_close_matches(str(value).lower(), options, 1)
            if near:
                raise ValueError(
                    tr("{place} cannot have “{value}”. Write {near}", place=place, value=value, near=near[0])
                )
            if options:
                raise ValueError(
                    tr(
                        "{place} cannot have “{value}”. Choose from {options}",
                        place=place,
                        value=value,
                        options=", ".join(options),
                    )
                )
            raise ValueError(tr("{place} cannot have “{value}”. Leave it out", place=place, value=value))
