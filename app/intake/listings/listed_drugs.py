"""A listed report's drugs. A drug's regimens and indications may be in other rows, which name it by its number."""

import re
from collections.abc import Sequence
from functools import partial

import msgspec
from msgspec.structs import replace

from app.case.model import Code, Dosage, Drug
from app.intake import cells
from app.intake.listings import listed_values
from app.intake.listings.listed_values import Values, label_of
from app.intake.listings.report import Entry
from inference.analysis import Quantity
from inference.scheme import SUSPECT_ROLES
from inference.text.folding import fold_key
from resources.translations import for_storage

_NO_DOSAGE = Dosage()
_OF_DOSAGE = frozenset(
    ("dose", "dose_text", "frequency", "interval", "drug_start", "drug_end", "duration", "route", "form", "lot")
)
_OF_DRUG = frozenset(("drug", "indication"))
_BETWEEN_SUBSTANCES = re.compile(r" ?[\\;] ?")
_action = partial(cells.choice, "action")


def grouped(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """Each named drug's entries, by its number. One that the listing does not number gets a key of its own."""
    found: dict[str, list[Entry]] = {}
    named = set()
    for at, entry in enumerate(entries):
        values = entry.values
        is_named = "drug" in values or "substance" in values
        if is_named or ("drug_number" in values and "reaction_number" not in values):
            number = number_key(values["drug_number"]) if "drug_number" in values else f"#{at}"
            found.setdefault(number, []).append(entry)
            if is_named:
                named.add(number)
    return {number: group for number, group in found.items() if number in named}


def number_key(number: str) -> str:
    return number.removesuffix(".0").lstrip("0")


def of_suspect_lists(entry: Entry, unknown: frozenset[str]) -> list[Entry]:
    """The dashboard lists brands, substances and indications apart, and in no common order.

    Every suspect product is among the substances, so those are the drugs unless there is only one.
    """
    names, substances, indications = (
        [text for part in entry.values.get(target, "").split(";") if (text := part.strip()).casefold() not in unknown]
        if target in entry.values
        else []
        for target in ("suspect_names", "suspect_substances", "suspect_indications")
    )
    entry.values.pop("suspect_substances", None)
    if names and len(substances) < 2:
        del entry.values["suspect_names"]
        drugs = [{"drug": name} | ({"substance": substances[0]} if substances else {}) for name in names]
    else:
        drugs = [{"substance": substance} for substance in substances]
    if len(drugs) == len(indications) == 1:
        drugs[0]["indication"] = entry.values.pop("suspect_indications")
    return [Entry(drug | {"role": "suspect"}) for drug in drugs]


def drug(entries: Sequence[Entry], values: Values) -> Drug:
    said: dict[str, str] = {}
    role = action = None
    substances: dict[str, None] = {}
    dosages = []
    for entry in entries:
        own = entry.values
        for target in _OF_DRUG.intersection(own):
            if said.setdefault(target, text := own.pop(target)) != text:
                entry.notes.append((f"Other {label_of(target).lower()}", text))
        if "substance" in own:
            substances[_BETWEEN_SUBSTANCES.sub(" + ", own.pop("substance"))] = None
        if "role" in own:
            role = values.read(entry, "role", cells.role) or role
        if "action" in own:
            action = values.read(entry, "action", _action) or action
        if not _OF_DOSAGE.isdisjoint(own) and (dosage := _dosage(entry, values)) != _NO_DOSAGE:
            dosages.append(dosage)
    substance = " + ".join(substances)
    name = said.get("drug", substance)
    # FDA ends the name with a full stop where it is the substance's.
    name = name[:-1] if substance and name.casefold() == f"{substance}.".casefold() else name
    return Drug(
        name,
        role=role,
        code=Code(values.layout.source, term=substance) if substance.casefold() not in ("", name.casefold()) else None,
        indication=said.get("indication"),
        action=action,
        dosages=_with_periods(dosages),
    )


def _dosage(entry: Entry, values: Values) -> Dosage:
    said = entry.values
    start, end = values.day(entry, "drug_start"), values.day(entry, "drug_end")
    if _OF_DOSAGE.isdisjoint(said):
        return Dosage(start=start, end=end)
    unit = values.layout.meaning("dose_unit", said["dose_unit"]) if "dose_unit" in said else ""
    amount, noted = f"{said['dose']} {unit}".strip() if "dose" in said else "", len(entry.notes)
    dose = values.measure(entry, "dose", listed_values.dose)
    del entry.notes[noted:]  # the dosage's text holds it
    frequency, route = values.text(entry, "frequency") or "", values.text(entry, "route")
    interval = _interval(entry, values) or (cells.quantity("frequency", frequency) if frequency else None)
    unread = ("" if dose else amount, "" if interval else frequency)
    if route and route.isdecimal():
        values.keep(entry, "route_code", route, quiet=True)
        route = None
    return Dosage(
        dose=dose,
        interval=interval,
        start=start,
        end=end,
        duration=values.measure(entry, "duration", listed_values.period),
        route=route and (cells.choice("route", route) or route),
        form=values.text(entry, "form"),
        lot=values.text(entry, "lot"),
        text="; ".join(filter(None, (values.text(entry, "dose_text"), *unread))) or None,
    )


def _interval(entry: Entry, values: Values) -> Quantity | None:
    """Three doses in a day are one every eight hours."""
    if "interval" not in entry.values or not (interval := values.measure(entry, "interval", listed_values.period)):
        return None
    count = number_key(entry.values.pop("doses_in_interval", "1"))
    if count == "1":
        return interval
    if interval == Quantity(1, "d") and count in ("2", "3", "4", "6", "8", "12"):
        return Quantity(24 / int(count), "h")
    entry.notes.append((for_storage("Doses"), f"{count or 0} in {interval.amount:g} {interval.unit}"))
    return None


def _with_periods(dosages: list[Dosage]) -> tuple[Dosage, ...]:
    """FAERS has a drug's dose in one table, and the periods for which it was taken in another."""
    if len(dosages) > 1:
        first, *others = dosages
        are_periods = all(each == Dosage(start=each.start, end=each.end, duration=each.duration) for each in others)
        if are_periods and not (first.start or first.end or first.duration):
            return tuple(replace(first, start=each.start, end=each.end, duration=each.duration) for each in others)
    return tuple(dosages)


def once_each(drugs: Sequence[tuple[Drug, Entry]]) -> tuple[Drug, ...]:
    """A listing repeats a drug for each regimen and indication. Each drug comes with the entry that takes its notes."""
    groups: dict[tuple[object, ...], list[tuple[Drug, Entry]]] = {}
    for each, entry in drugs:
        groups.setdefault((fold_key(each.name), each.role, each.action, each.code), []).append((each, entry))
    found = []
    for (first, entry), *others in groups.values():
        if not others and len(first.dosages) < 2:
            found.append(first)
            continue
        same = [first, *(each for each, _ in others)]
        indications = list(dict.fromkeys(each.indication for each in same if each.indication))
        entry.notes += [(for_storage("Other indication"), each) for each in indications[1:]]
        dosages = tuple({msgspec.json.encode(dosage): dosage for each in same for dosage in each.dosages}.values())
        found.append(replace(first, indication=next(iter(indications), None), dosages=dosages))
    return tuple(sorted(found, key=lambda each: each.role not in SUSPECT_ROLES))
