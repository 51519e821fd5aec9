"""The blocks of a case under review. Each field knows where its value came from."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from app.case.dates import may_be_same
from app.case.fields import FIELDS, REGIONAL_FIELDS, Field, Value, age_in_years
from app.case.model import Code, Part
from app.review.code_slots import Slot
from app.review.decisions import Decisions, FieldDecision, decisions_under
from app.review.reviewed_spans import ReviewedSpan
from inference.analysis import Quantity

Origin = Literal["imported", "suggested", "accepted", "entered"]
_CORRECTED = attrgetter("corrected")
# These change as an event runs its course, or from one sentence to the next, so the reviewer is not made to choose.
_CHANGING = ("outcome", "action", "role")
_COMPATIBLE = (
    {"recovering", "recovered", "sequelae"},
    {"reduced", "increased", "withdrawn", "restarted"},
    {"suspect", "interacting"},
)


class Entry(msgspec.Struct, frozen=True):
    value: Value
    origin: Origin
    spans: tuple[ReviewedSpan, ...] = ()
    # Another value for the same field, which the reviewer has yet to choose for or against.
    conflict: "Entry | None" = None
    refers_to: tuple[str, ...] = ()
    # What the narrative says of the same field elsewhere. Once the item is filled, only what cannot be true as well.
    others: tuple["Entry", ...] = ()


# What the narrative gives for each field of an item.
Found = dict[str, Entry | None]


@dataclass(slots=True)
class Item:
    section: str
    # Its id as an imported or added block, if it is one, and the ids of its mentions.
    ids: list[str] = field(default_factory=list)
    imported: Part | None = None
    mentions: list[ReviewedSpan] = field(default_factory=list)
    # The spans that describe it, which are accepted with it.
    parts: list[ReviewedSpan] = field(default_factory=list)
    entries: dict[str, Entry] = field(default_factory=dict)
    dosages: list["Item"] = field(default_factory=list)
    # What stands under it and is no block of the case: a reaction's signs, and the report's other findings and drugs.
    folded: list["Item"] = field(default_factory=list)
    # For a reaction, the names of its `signs`, `suspected_drugs`, `evidence` and `alternative_causes`.
    related: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Its fields that take a code.
    slots: list[Slot] = field(default_factory=list)

    def value(self, name: str) -> Any:
        return self.entries[name].value if name in self.entries else None

    @property
    def name(self) -> str:
        return str(self.value("name") or "")

    @property
    def title(self) -> str:
        return f"{self.name} ({site})" if (site := self.value("site")) else self.name

    @property
    def spans(self) -> list[ReviewedSpan]:
        return [*self.mentions, *self.parts]

    @property
    def contradicted(self) -> bool:
        """Whether one of its fields, or of its dosages', is given two values that cannot both be true."""
        return any(entry.conflict or entry.others for row in (self, *self.dosages) for entry in row.entries.values())

    @property
    def narrated(self) -> bool:
        """It stands on spans alone, and was neither imported nor typed."""
        return len(self.ids) == len(self.mentions)

    @property
    def in_case(self) -> bool:
        """False while it is only a suggestion."""
        return not self.narrated or any(span.state == "accepted" for span in self.mentions)


def from_spans(value: Value, *spans: ReviewedSpan) -> Entry:
    """A value that these spans give."""
    for span in spans:
        if span.state != "accepted" or span.provisional:
            return Entry(value, "suggested", spans)
    return Entry(value, "accepted", spans)


def preferred(entries: Iterable[Entry]) -> Entry | None:
    """The first known value, but a corrected span before an accepted one, and that before a suggestion."""
    known = [entry for entry in entries if entry.value is not None]
    if len(known) < 2:
        return known[0] if known else None
    chosen = min(known, key=lambda e: (not any(map(_CORRECTED, e.spans)), e.origin != "accepted"))
    if any(map(_CORRECTED, chosen.spans)):
        return chosen
    others = [each for entry in known for each in (entry, *entry.others) if each.value != chosen.value]
    return replace(chosen, others=tuple({each.value: each for each in others}.values()))


def concatenated(spans: Iterable[ReviewedSpan], separator: str = ", ") -> Entry | None:
    """The words of all these spans, each wording once."""
    if not (spans := list(spans)):
        return None
    words = {span.name.casefold(): span.name for span in spans}
    return from_spans(separator.join(words.values()), *spans)


class Overrides:
    """What the reviewer typed, by the id that it is kept under."""

    def __init__(self, decisions: Decisions) -> None:
        self._fields: dict[str, dict[str, FieldDecision]] = defaultdict(dict)
        for key, value in decisions_under(decisions, "field"):
            owner, _, name = key.partition("/")
            self._fields[owner][name] = msgspec.convert(value, FieldDecision)
        self.items: dict[str, str] = dict(decisions_under(decisions, "item"))

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def of(self, ids: Iterable[str], name: str) -> FieldDecision | None:
        for owner in ids:
            if name in self._fields.get(owner, ()):
                return self._fields[owner][name]
        return None

    def fill(self, item: Item, narrative: Found) -> Item:
        """Settles each field: what was typed, else a corrected span, else the import, else the narrative."""
        touched = not self._fields.keys().isdisjoint(item.ids)
        if touched or (item.imported and item.imported.regional):
            self._fill_regional(item)
        if not touched and not narrative:
            for spec in FIELDS[item.section]:
                if (given := getattr(item.imported, spec.name, None)) is not None:
                    item.entries[spec.name] = Entry(given, "imported")
            return item
        for spec in FIELDS[item.section]:
            if not touched and not narrative.get(spec.name) and getattr(item.imported, spec.name, None) is None:
                continue
            imported, found = Entry(getattr(item.imported, spec.name, None), "imported"), narrative.get(spec.name)
            spans = found.spans if found else ()
            if touched and (typed := self.of(item.ids, spec.name)):
                item.entries[spec.name] = _entered(spec, typed, imported, spans)
            elif imported.value is None:
                if found:
                    item.entries[spec.name] = _with_contradictions(spec, found)
            elif not found or values_agree(spec, imported.value, found.value):
                item.entries[spec.name] = Entry(imported.value, "imported", spans)
            elif any(span.corrected for span in spans):
                item.entries[spec.name] = found
            else:
                item.entries[spec.name] = Entry(imported.value, "imported", conflict=found)
        return item

    def _fill_regional(self, item: Item) -> None:
        for spec in REGIONAL_FIELDS[item.section]:
            given = item.imported.regional.get(spec.name) if item.imported else None
            if typed := self.of(item.ids, spec.name):
                item.entries[spec.name] = _entered(spec, typed, Entry(given, "imported"), ())
            elif given is not None:
                item.entries[spec.name] = Entry(given, "imported")


def _entered(spec: Field, typed: FieldDecision, imported: Entry, spans: tuple[ReviewedSpan, ...]) -> Entry:
    value = stored_value(spec, typed.value)
    outdated = imported.value not in (None, value, stored_value(spec, typed.over))
    return Entry(value, "entered", spans, imported if outdated else None, typed.refers_to)


def values_agree(spec: Field, one: Value, other: Value) -> bool:
    """Whether two values can both be true. Free text has many wordings, so it never disagrees."""
    if isinstance(one, Quantity) and isinstance(other, Quantity):
        if spec.name == "age":
            ages = [age_in_years(one) or 0, age_in_years(other) or 0]
            return abs(ages[0] - ages[1]) < (1 if max(ages) >= 1 else 0.1)
        return one.unit == other.unit and abs(one.amount - other.amount) <= 0.02 * abs(one.amount)
    if spec.kind == "date":
        return may_be_same(str(one), str(other))
    return one == other or (spec.kind in ("text", "paragraph", "code") and spec.name != "lot")


def _with_contradictions(spec: Field, found: Entry) -> Entry:
    if not found.others:
        return found
    others = tuple(
        other
        for other in found.others
        if not values_agree(spec, found.value, other.value)
        and not any({found.value, other.value} <= g for g in _COMPATIBLE)
    )
    return replace(found, others=others, conflict=others[0] if others and spec.name not in _CHANGING else None)


def stored_value(spec: Field, stored: Any) -> Value:
    value: Value = stored
    if isinstance(stored, dict):
        return msgspec.convert(stored, Code) if spec.kind == "code" else msgspec.convert(stored, Quantity)
    return value
