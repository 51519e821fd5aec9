"""One report's block as a case. Each part of the case keeps its own elements, exactly as they came."""

from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from msgspec.structs import replace

from app.case import model
from app.case.model import Assessment, Case, Dosage, Drug, Part, Reaction
from app.case.records import Record
from app.e2b import bindings
from app.e2b.bindings import Binding, values, words
from app.e2b.blocks import Block, ich_code, link, pop_elements, walk
from app.e2b.elements import RULES, UNITS, element_label
from app.e2b.regional import fields as regional
from app.e2b.units import ich_spelling
from app.errors import UserError
from app.io import limits
from resources.translations import for_storage, tr, tr_stored

SOURCE = "E2B"
P = TypeVar("P", bound=Part)

# What a reviewer should see though the form has no field for it.
_SHOWN = {
    "C.1.5": for_storage("Latest information at the sender"),
    "C.1.6.1.r.1": for_storage("Documents held"),
    "C.1.11.2": for_storage("Reason for nullification or amendment"),
    "C.3.2": for_storage("Sender"),
    "C.4.r.1": for_storage("Literature"),
    "C.5.2": for_storage("Study"),
    "C.5.3": for_storage("Study number"),
    "D.7.1.r.5": for_storage("Comments on the history"),
    "D.9.2.r.1b": for_storage("Causes of death, coded"),
    "D.9.2.r.2": for_storage("Causes of death"),
    "D.9.4.r.1b": for_storage("Autopsy findings, coded"),
    "D.9.4.r.2": for_storage("Autopsy findings"),
    "E.i.1.2": for_storage("Reactions, translated"),
    "F.r.6": for_storage("Comments on the tests"),
    "G.k.11": for_storage("Notes on the drugs"),
    "H.3.r.1b": for_storage("Sender's diagnosis"),
    "H.5.r.1a": for_storage("Summary in the native language"),
}
_BLOCKS: dict[type[Part], str] = {model.Reporter: "C.2.r", Reaction: "E.i", Drug: "G.k", Dosage: "G.k.4.r"}
# The one note whose value is Caselight's own words too.
CHANGE_NOTE = for_storage("Change")
_CHANGES = {"1": for_storage("The sender nullifies this case."), "2": for_storage("The sender amends this case.")}


def record(report: Block, unread: dict[str, str], origin: str) -> Record:
    """`unread` is what the file holds beyond ICH's elements. The block is taken apart."""
    identifier = words(report, "C.1.1", "C.1.8.1", "N.2.r.1")
    if not identifier:
        raise UserError(tr("It has no case id."))
    narrative = report.pop("H.1", "")
    limits.check_length(narrative)
    notes, warnings = _notes(report) | {name: text for name, text in unread.items() if text}, list(_faults(report))
    if change := _CHANGES.get(ich_code(report, "C.1.11.1")):
        notes[CHANGE_NOTE] = change
        warnings.append(tr_stored(change))
    if unread:
        report["_unread"] = list(unread)
        warnings.append(
            tr("These are not in ICH's standard, and are kept as notes only: {names}.", names="; ".join(unread))
        )

    reactions = tuple(map(_reaction, report.pop("E.i", ())))
    drugs, rechallenges = _drugs(report)
    assessments = _assessments(report.pop("G.k.9.i.2.r", []), rechallenges, reactions, drugs)
    if any(each.drug is None or each.reaction is None for each in assessments):
        warnings.append(tr("An assessment names no reaction or drug of this report. It is kept without that link."))
    country = next((each.kept["E.i.9"] for each in reactions if "E.i.9" in each.kept), report.get("_country"))
    reporter, *other_reporters = _reporters(report)
    case = Case(
        SOURCE,
        identifier,
        narrative,
        sections=report.pop("_sections", {}),
        report=model.Report(
            received=bindings.RECEIVED.read(report),
            country=country,
            serious={"1": True, "2": False}.get(report.get("_serious", "")),
            **values(bindings.REPORT, report),
            **_first(bindings.OTHER_ID, report, "C.1.9.1.r"),
            **_literature(report),
            **_study(report),
            **_first(bindings.LINKED, report, "C.1.10"),
            regional=regional.values_of("report", report),
        ),
        reporter=reporter,
        other_reporters=tuple(other_reporters),
        patient=model.Patient(
            **values(bindings.PATIENT, report),
            **_first(bindings.CAUSE, report, "D.9.2.r"),
            regional=regional.values_of("patient", report),
        ),
        parent=model.Parent(**values(bindings.PARENT, report)),
        seriousness=report.pop("_seriousness", {}) | {name: True for each in reactions for name in each.criteria},
        history=tuple(_part(model.Condition, bindings.CONDITION, each) for each in report.pop("D.7.1.r", ())),
        reactions=reactions,
        drugs=(*drugs, *map(_past_drug, report.pop("D.8.r", ()))),
        tests=tuple(map(_test, report.pop("F.r", ()))),
        assessments=assessments,
        notes=notes,
        kept=report | {"_country": country, "_reactions": [each.kept.get("reaction") for each in reactions]},
    )
    parts = (case.report, case.patient, *case.reporters, *reactions, *drugs, *(row for d in drugs for row in d.dosages))
    case = replace(case, notes=notes | regional.notes(parts))
    return Record(case, origin, follows_up=True, warnings=tuple(warnings))


def _part(kind: type[P], table: Sequence[Binding], block: Block, **more: Any) -> P:
    own = regional.values_of("D.8.r" if "_past" in block else _BLOCKS.get(kind, ""), block)
    return kind(**values(table, block), **more, kept=block, regional=own)


def _held(table: Sequence[Binding], block: Block, marker: str) -> dict[str, Any]:
    """Fields that format 0002 lacked. The marker tells the export that the form holds what came in."""
    if any((found := values(table, block)).values()):
        block[marker] = True
    return found


def _test(block: Block) -> model.Investigation:
    return _part(model.Investigation, bindings.TEST, block, **_held(bindings.TEST_CODE, block, "_code"))


def _first(table: Sequence[Binding], block: Block, key: str) -> dict[str, Any]:
    return values(table, block.get(key, [{}])[0])


def _reaction(block: Block) -> Reaction:
    criteria = tuple(name for name, element in bindings.SERIOUSNESS.items() if block.get(element) in ("true", "1"))
    return _part(Reaction, bindings.REACTION, block, criteria=criteria)


def _reporters(report: Block) -> list[model.Reporter]:
    """The primary one first."""
    reporters = report.get("C.2.r", [{}])
    report["_primary"] = next((n for n, each in enumerate(reporters) if each.get("C.2.r.5") == "1"), 0)
    found = [_reporter(each) for each in (reporters.pop(report["_primary"]), *reporters)]
    reporters.clear()
    return found


def _reporter(block: Block) -> model.Reporter:
    if mailbox := bindings.mailbox(block):
        block["_email"] = True
    address = _held(bindings.ADDRESS, block, "_address")
    return _part(model.Reporter, bindings.REPORTER, block, **address, **values(bindings.EMAIL, mailbox or {}))


def _study(report: Block) -> dict[str, Any]:
    found = values(bindings.STUDY, report) | _first(bindings.REGISTRATION, report, "C.5.1.r")
    if any(found.values()):
        report["_study"] = True
    return found


def _literature(report: Block) -> dict[str, Any]:
    """`_literature`, like the other markers, says that the form holds the value, so emptying the field removes it."""
    found = values(bindings.LITERATURE, next(iter(report.get("C.4.r", ())), {}))
    if found["literature"]:
        report["_literature"] = True
    return found


def _drugs(report: Block) -> tuple[tuple[Drug, ...], list[Block]]:
    blocks = report.pop("G.k", [])
    by_id: dict[object, Block] = {link(block, "drug"): block for block in reversed(blocks)}
    # A drug's role stands outside the drug. One that leads nowhere stays with the report.
    for role in report.pop("G.k.roles", ()):
        block = by_id.get(link(role, "drug"))
        if block is not None and "G.k.1" not in block:
            block.update(role)
        else:
            report.setdefault("G.k.roles", []).append(role)
    for role in report.pop("FDA.G.k.roles", ()):
        by_id.get(link(role, "drug"), {}).update(role)
    drugs, rechallenges = [], []
    for block in blocks:
        owner = {key: block[key] for key in ("drug", "drug@extension") if key in block}
        rechallenges += [each | owner for each in block.pop("G.k.9.i", ())]
        dosages = tuple(_part(Dosage, bindings.DOSAGE, each) for each in block.pop("G.k.4.r", ()))
        more = _first(bindings.INDICATION, block, "G.k.7.r") | _held(bindings.AUTHORISATION, block, "_authorisation")
        drugs.append(_part(Drug, bindings.DRUG, block, dosages=dosages, situations=bindings.situations(block), **more))
    return tuple(drugs), rechallenges


def _past_drug(block: Block) -> Drug:
    dosage = Dosage(**values(bindings.PAST_DOSAGE, block))
    more = _first(bindings.PAST_INDICATION, block, "D.8.r.6") | {"dosages": () if dosage == Dosage() else (dosage,)}
    return _part(Drug, bindings.PAST_DRUG, block | {"_past": True}, role="past", **more)


def _assessments(
    judgements: list[Block], rechallenges: list[Block], reactions: Sequence[Reaction], drugs: Sequence[Drug]
) -> tuple[Assessment, ...]:
    """A rechallenge joins the first assessment of its drug and reaction."""
    first = {(link(each, "drug"), link(each, "reaction")): each for each in reversed(judgements)}
    for each in rechallenges:
        if block := first.pop((link(each, "drug"), link(each, "reaction")), None):
            block.update(pop_elements(each, ("G.k.9.i.4",)))
        else:
            judgements.append(each)
    reaction_names = {link(each.kept, "reaction"): each.name for each in reversed(reactions) if "reaction" in each.kept}
    drug_names = {link(each.kept, "drug"): each.name for each in reversed(drugs) if "drug" in each.kept}
    return tuple(
        replace(
            _part(Assessment, (*bindings.ASSESSMENT, *bindings.RECHALLENGE), block),
            drug=drug_names.get(link(block, "drug")),
            reaction=reaction_names.get(link(block, "reaction")),
        )
        for block in judgements
    )


def _notes(report: Block) -> dict[str, str]:
    found: dict[str, list[str]] = {}
    for block in walk(report):
        for element in _SHOWN.keys() & block.keys():
            name = block.get(f"{element}@name")
            found.setdefault(element, []).append(f"{name} ({block[element]})" if name else block[element].strip())
    return {label: "\n".join(found[element]) for element, label in _SHOWN.items() if element in found}


def _faults(report: Block) -> Iterator[str]:
    """The dates, numbers and codes that no field can show."""
    faulty, foreign = {}, {}
    for block in walk(report):
        for element in sorted(RULES.keys() & block.keys()):
            rule, value = RULES[element], ich_spelling(block[element]) if element in UNITS else block[element]
            if rule.kind == "list" and not ich_code(block, element):
                foreign[element_label(element)] = value[:40], block[f"{element}@system"][:60]
            elif (
                (rule.kind in ("date", "day") and not bindings.iso_date(value))
                or (rule.kind == "number" and bindings.number(value) is None)
                or (rule.kind in ("list", "flag") and value != "false" and not rule.allows(value))
            ):
                faulty[element_label(element)] = value
    for name, value in faulty.items():
        yield tr(
            "The {name} is “{value}”, which E2B does not allow. It is kept as it came.", name=name, value=value[:40]
        )
    for name, (value, system) in foreign.items():
        yield tr(
            "The {name} is “{value}” of the list {system}, which is not ICH's. It is kept as it came, and "
            "fills no field.",
            name=name,
            value=value,
            system=system,
        )


def standard_notes(case: Case) -> dict[str, str]:
    """The notes that show ICH's own elements. Any other may hold anything, such as the patient's name."""
    return {label: case.notes[label] for label in _SHOWN.values() if label in case.notes and case.source == SOURCE}


def latest_information(case: Case) -> str | None:
    """When the file's sender last heard of the case."""
    return bindings.LATEST.read(case.kept) if case.source == SOURCE else None
