"""One report on its way out: its block, where each value came from, and what there is to say about it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec import Struct, structs

from app.case.fields import FIELD_BY_NAME, FIELDS, english_value
from app.case.model import Case, Part
from app.case.problems import Problem, export_gap, labelled
from app.e2b.bindings import Binding
from app.e2b.blocks import Block, clear
from app.e2b.elements import RULES
from resources.translations import tr


class FormItem(Struct, frozen=True, gc=False):
    """An item of the form."""

    section: str
    index: int | None = None
    dosage: int | None = None
    title: str = ""


@dataclass
class Message:
    case: Case
    report: Block
    gaps: list[Problem] = field(default_factory=list)
    batch_receiver: str | None = None  # N.1.4 of a file that may hold it
    nulls: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # that the receiver allows beyond ICH's

    def put(self, table: Sequence[Binding], part: Part, block: Block, place: FormItem) -> list[str]:
        """Writes the fields that differ from what the block was imported with. Returns the ones it cannot carry."""
        imported, left = dict(block), []
        for binding in table:
            value = getattr(part, binding.field)
            if imported:
                if binding.read(imported) == value:
                    continue
                clear(block, *binding.elements)
            if value is None or value == "":
                continue
            if (written := binding.write(value)) is None:
                left.append(binding.field)
            else:
                block.update(written)
        block["_fields"] = (*block.get("_fields", ()), (table, part, place))
        return left

    def field_of(self, block: Block, element: str) -> tuple[FormItem, str, bool] | None:
        """The field that fills an element, and whether the reviewer sees a value in it."""
        for table, part, place in block.get("_fields", ()):
            for binding in table:
                if element in binding.elements:
                    return place, binding.field, getattr(part, binding.field) is not None
        return None

    def gap(self, element: str, text: str, block: Block | None = None, *, blocking: bool = True) -> None:
        block = self.report if block is None else block
        if found := self.field_of(block, element):
            self.gap_at(element, text, found[0], found[1], blocking=blocking)
        elif block is not self.report and "_fields" in block:
            self.gap_at(element, text, block["_fields"][0][2], None, blocking=blocking)
        else:
            self.gaps.append(export_gap(self.case.id, element, text, blocking=blocking))

    def gap_at(self, element: str, text: str, place: FormItem, name: str | None, *, blocking: bool = True) -> None:
        subject = tr("Assessment") if place.section == "assessments" else place.title[:60]
        text = labelled(subject, text) if subject else text
        gap = export_gap(self.case.id, element, text, place.section, name, blocking=blocking)
        self.gaps.append(structs.replace(gap, index=place.index, dosage=place.dosage, subject=subject))

    def append(self, block: Block, element: str, text: str) -> None:
        """Adds to a text element or, where that has no room, to the narrative."""
        joined = f"{block[element]}\n\n{text}" if element in block else text
        if element != "H.1" and not RULES[element].allows(joined):
            self.append(self.report, "H.1", text)
            self.gap(
                element,
                tr("The {name} is full. The rest ends the narrative.", name=RULES[element].name),
                block,
                blocking=False,
            )
        else:
            clear(block, element)
            block[element] = joined


def describe_fields(part: Part, section: str, names: Sequence[str] | None = None) -> str:
    """Fields in words, for what E2B has no element for."""
    specs = FIELDS[section] if names is None else [FIELD_BY_NAME[section][name] for name in names]
    said = ((spec.english, english_value(getattr(part, spec.name), spec.kind)) for spec in specs)
    return "; ".join(f"{label}: {text}" for label, text in said if text)
