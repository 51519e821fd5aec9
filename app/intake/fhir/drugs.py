"""A drug, from the resource that says it was given, ordered or taken."""

import re

from app.case.model import Dosage, Drug
from app.intake import cells
from app.intake.fhir.elements import Node, nodes, text, texts, wording
from app.intake.fhir.resources import References, kind
from app.intake.listings import listed_values
from inference.analysis import Quantity
from resources.translations import for_storage

KINDS = ("Medication", "MedicationAdministration", "MedicationRequest", "MedicationStatement", "Immunization")
_DECIMAL = re.compile(r"[0-9]{1,12}(?:\.[0-9]{1,20})?(?:[eE][+-]?0?[0-9])?")
_RANGE = {
    "from": ("doseAndRate.doseRange.low", "doseRange.low"),
    "up to": ("doseAndRate.doseRange.high", "doseRange.high"),
}
_NOT_GIVEN = ("not-done", "not-taken")


def drug(instance: Node, role: str, references: References, reader: cells.CellReader) -> Drug | None:
    use = references.follow(instance)
    named = next(iter(nodes(use, "medication", "vaccineCode")), {})
    product = references.follow(named) if named else use
    name = wording(next(iter(nodes(product, "code")), {})) or wording(named) or wording(instance)
    if not name or text(use, "status") == "entered-in-error":
        return None
    reasons = nodes(use, "reason")
    indications = (condition_name(each, references) for each in reasons)
    lot = text(use, "lotNumber") or text(product, "batch.lotNumber")
    instructions = [use] if kind(use) == "Immunization" else nodes(use, "dosage", "dosageInstruction") or [{}]
    dosages = (_dosage(each, use, lot, reader) for each in instructions)
    return Drug(
        name,
        role="not_administered" if text(use, "status") in _NOT_GIVEN else role,
        manufacturer=text(use, "manufacturer.display") or text(product, "manufacturer.display") or None,
        indication="; ".join(filter(None, indications)) or None,
        dosages=tuple(each for each in dosages if each != Dosage()),
    )


def condition_name(item: Node, references: References) -> str:
    """Of a concept, or of the resource that a reference names."""
    return wording(next(iter(nodes(references.follow(item), "code")), {})) or wording(item)


def day(reader: cells.CellReader, label: str, node: object, *paths: str) -> str | None:
    return reader.date(label, text(node, *paths).partition("T")[0], ())


def quantity_words(node: object) -> str:
    if not text(node, "value"):
        return ""
    return f"{text(node, 'comparator')}{text(node, 'value')} {text(node, 'unit', 'code')}".strip()


def _dosage(given: Node, use: Node, lot: str, reader: cells.CellReader) -> Dosage:
    amount = next(iter(nodes(given, "dose", "doseAndRate.dose")), {})
    number, units = _number(text(amount, "value")), texts(amount, "code", "unit")
    is_exact = not text(amount, "comparator")
    dose = next((found for unit in units if number and is_exact and (found := listed_values.dose(number, unit))), None)
    bounds = ((word, quantity_words(each)) for word, paths in _RANGE.items() for each in nodes(given, *paths))
    span = " ".join(f"{word} {said}" for word, said in bounds if said)
    route = wording(next(iter(nodes(given, "route")), {}))
    periods = (*nodes(given, "timing.repeat.bounds"), *nodes(use, "effective", "occurrence", "occurence"))
    period = next(iter(periods), {})
    once = day(reader, for_storage("Drug given"), use, "effective", "occurrence", "occurence")  # R5 has both spellings
    words = "" if given is use else text(given, "text")
    return Dosage(
        dose=dose,
        interval=_interval(given),
        start=once or day(reader, for_storage("Drug started"), period, "start"),
        end=day(reader, for_storage("Drug stopped"), period, "end"),
        route=(cells.choice("route", route.lower().removesuffix(" route")) or route) if route else None,
        lot=lot or None,
        text=words or ("" if dose else quantity_words(amount) or span) or None,
    )


def _interval(given: Node) -> Quantity | None:
    repeat = next(iter(nodes(given, "timing.repeat")), {})
    period, times = _number(text(repeat, "period")), _number(text(repeat, "frequency")) or 1
    if text(repeat, "frequencyMax", "periodMax") or not period:
        code = text(given, "timing.code.coding.code", "timing.code.text")
        return cells.quantity("frequency", code) if code else None
    unit = text(repeat, "periodUnit")
    if times == 1:
        return listed_values.period(period, unit)
    return Quantity(24 * period / times, "h") if unit == "d" and 24 * period % times == 0 else None


def _number(written: str) -> float | None:
    return float(written) if _DECIMAL.fullmatch(written) else None
