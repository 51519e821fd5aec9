"""The block of an E2B(R3) report as an E2B(R2) one, by ICH's conversions."""

from collections import defaultdict

from app.case.fields import english_value
from app.case.model import CRITERIA
from app.e2b import bindings, r2
from app.e2b.bindings import SERIOUSNESS, words
from app.e2b.blocks import Block, clear, copy_block, ich_code, link, pop_elements, walk
from app.e2b.elements import RULES, UNITS, element_label
from app.e2b.message import Message
from resources.translations import tr

Reactions = dict[object, Block]

_SITUATIONS = (
    "counterfeit, overdose, taken by the father, expired, lot within specification, lot out of specification, "
    "medication error, misuse, abuse, occupational exposure, off-label use"
)
_SITUATION_WORDS = {str(code): name for code, name in enumerate(_SITUATIONS.split(", "), 1)}
# What R2 says in another way, or has no need to say.
_IMPLIED = ("N.2.r.2", "N.2.r.3", "C.1.8.2", "C.2.r.5", "E.i.1.1b", "H.5.r.1b", *SERIOUSNESS.values())


def to_r2(message: Message) -> str:
    report = message.report
    _header(message)
    _seriousness(message)
    _reporters(report)
    _patient(report)
    _tests(report)
    reactions = _reactions(report)
    _drugs(report, reactions)
    _summary(message)
    written = r2.REPORT.write(report, message)
    left = (key for block in walk(report) for key in block if key in RULES and key not in _IMPLIED)
    if names := dict.fromkeys(element_label(key) for key in left if RULES[key].kind != "version" and key not in UNITS):
        message.gap("R3", tr("E2B(R2) has no tag for: {names}.", names=", ".join(names)), blocking=False)
    return written


def _add(block: Block, element: str, text: str, between: str = "\n") -> None:
    block[element] = between.join(filter(None, (block.get(element), text)))


def _joined(block: Block, key: str, element: str) -> str:
    return "; ".join(each.pop(element) for each in block.get(key, ()) if element in each)


def _lift(block: Block, key: str, report: Block) -> None:
    """R2 has room for the first of these. The others go to the narrative."""
    items = block.pop(key, [{}])
    block.update({name: value for name, value in items[0].items() if name[0] != "_"})
    title = f"{block['_title']} – " if "_title" in block else ""
    for item in items[1:]:
        for element in sorted(item.keys() & RULES.keys()):
            _add(report, "H.1", f"{title}FURTHER {RULES[element].name.upper()}: {item[element]}")


def _header(message: Message) -> None:
    report = message.report
    report.setdefault("R2.safetyreportversion", report["_version"])
    if "C.1.8.1" in report:
        report["R2.authoritynumb" if report.get("C.1.8.2") == "1" else "R2.companynumb"] = report.pop("C.1.8.1")
    report["C.1.6.1.r.1"] = _joined(report, "C.1.6.1.r", "C.1.6.1.r.1")
    if report.get("C.1.11.1") == "2":
        del report["C.1.11.1"]
        _add(report, "H.1", f"AMENDMENT: {report.pop('C.1.11.2', '')}")
        message.gap("C.1.11.1", tr("E2B(R2) has no amendments. The narrative ends with its reason."), blocking=False)
    if report.get("C.3.1") == "7":
        report["C.3.1"] = "6"
    if "N.2.r.3" in report and not any(key.startswith("R2.receiver") for key in report):
        report["R2.receiverorganization"] = report["N.2.r.3"]


def _seriousness(message: Message) -> None:
    case, report = message.case, message.report
    flags = []
    for (name, element), tag in zip(SERIOUSNESS.items(), r2.CRITERIA_TAGS.split(), strict=True):
        held = any(each.get(element) == "true" for each in report.get("E.i", ()))
        flags.append("1" if held else "2" if case.seriousness.get(name) is False else "")
        report[f"R2.{tag}"] = flags[-1] or report.get(f"R2.{tag}")
    serious = True if "1" in flags else False if flags.count("2") == len(CRITERIA) else case.report.serious
    report["R2.serious"] = "" if serious is None else "1" if serious else "2"
    # Criteria belong to the whole case here, so none has to be placed.
    message.gaps[:] = [gap for gap in message.gaps if gap.element != "E.i.3.2"]


def _reporters(report: Block) -> None:
    reporters = report["C.2.r"] = sorted(report.get("C.2.r", [{}]), key=lambda each: each.get("C.2.r.5") != "1")
    primary = reporters[0]
    report.setdefault("R2.primarysourcecountry", primary.get("C.2.r.3"))
    primary["C.4.r.1"] = _joined(report, "C.4.r", "C.4.r.1")
    primary.update(pop_elements(report, ("C.5.2", "C.5.3", "C.5.4")))
    if registered := _joined(report, "C.5.1.r", "C.5.1.r.1"):
        primary["C.5.2"] = f"{registered} {primary.get('C.5.2', '')}".strip()


def _patient(report: Block) -> None:
    if report.get("D.2.3") == "0":
        del report["D.2.3"]
        if report.setdefault("D.1", "Foetus") != "Foetus":
            _add(report, "H.1", "AGE GROUP: foetus")
    for section in ("D.8.r", "D.10.8.r"):
        for drug in report.get(section, ()):
            drug["_title"] = drug.get(f"{section}.1", "")
            _lift(drug, f"{section}.6", report)
            _lift(drug, f"{section}.7", report)


def _tests(report: Block) -> None:
    for test in report.get("F.r", ()):
        if test.get("F.r.2.1") == bindings.ALL_TESTS:
            _add(report, "R2.resultstestsprocedures", test.get("F.r.3.4", ""))
            test.clear()
            continue
        test["_title"] = test["F.r.2.1"] = words(test, "F.r.2.1", "F.r.2.2b@name", "F.r.2.2b") or ""
        found = bindings.values(bindings.TEST, test)
        results, value = [found["result"], test.pop("F.r.6", None)], found["value"]
        ends = [f"{test[key]} {test.get(f'{key}@unit', '')}" for key in ("F.r.3.2.low", "F.r.3.2.high") if key in test]
        amount = words(test, "F.r.3.2", "F.r.3.2.plain", "F.r.3.2.low", "F.r.3.2.high")
        clear(test, "F.r.3.1", "F.r.3.4", *bindings.RESULT_VALUES)
        if value:
            test["F.r.3.4"], test["F.r.3.3"] = f"{value.comparator or ''}{amount}", value.unit
        elif ends:
            test["F.r.3.4"] = " to ".join(ends)
        elif results[0] and len(results[0]) <= 50:
            test["F.r.3.4"] = results.pop(0)
        if rest := "; ".join(filter(None, results)):
            _add(
                report,
                "R2.resultstestsprocedures",
                f"{test['_title']} {english_value(found['date'])}".strip() + f": {rest}",
            )
        for element in ("F.r.4", "F.r.5"):
            test[element] = words(test, element, f"{element}.words") or ""


def _reactions(report: Block) -> Reactions:
    """How R2 refers to each reaction: by its code or, without one, its words."""
    terms: Reactions = {}
    for reaction in report.get("E.i", ()):
        if "E.i.9" in reaction and report.setdefault("E.i.9", reaction["E.i.9"]) == reaction["E.i.9"]:
            del reaction["E.i.9"]
        if translation := reaction.pop("E.i.1.2", None):
            if (original := reaction.get("E.i.1.1a", translation)) != translation:
                _add(report, "H.1", f"REACTION/EVENT: {original}")
            reaction["E.i.1.1a"] = translation
        term = words(reaction, "E.i.2.1b", "E.i.2.1b@name", "E.i.1.1a")
        reaction["_title"] = (words(reaction, "E.i.1.1a") or term or "")[:60]
        if term:
            terms[link(reaction, "reaction")] = {"version": reaction.get("E.i.2.1a"), "term": term}
    return terms


def _drugs(report: Block, reactions: Reactions) -> None:
    """R2 has one regimen for each drug, so the drug is repeated."""
    roles = {link(role, "drug"): role.pop("G.k.1", None) for role in reversed(report.get("G.k.roles", ()))}
    judged = defaultdict(list)
    for each in report.get("G.k.9.i.2.r", ()):
        said = bindings.values(bindings.ASSESSMENT, each)
        for binding in bindings.ASSESSMENT:
            each[binding.elements[0]] = each.get(binding.elements[0]) or said[binding.field]
        if reaction := reactions.get(link(each, "reaction")):
            each["R2.drugreactionassesmeddraversion"], each["R2.drugreactionasses"] = reaction.values()
        judged[link(each, "drug")].append(each)
    repeated = []
    for drug in report.get("G.k", ()):
        drug["_title"] = drug.get("G.k.2.2", "")[:60]
        _drug(drug, roles.get(link(drug, "drug")), report)
        once = pop_elements(drug, ("G.k.9.i", "G.k.9.i.3.1", "G.k.9.i.3.2"))
        regimens = [_regimen(drug, dosage) for dosage in drug.pop("G.k.4.r", [{}])]
        regimens[0] |= once | {"G.k.9.i.2.r": judged[link(drug, "drug")]}
        _lift(regimens[0], "G.k.9.i.3.1", report)
        _lift(regimens[0], "G.k.9.i.3.2", report)
        _rechallenge(regimens[0], reactions)
        repeated += regimens
    report["G.k"] = repeated


def _regimen(drug: Block, dosage: Block) -> Block:
    regimen = copy_block(drug) | dosage | {"_fields": drug["_fields"] + dosage.get("_fields", ())}
    if form := words(regimen, "G.k.4.r.9.1", "G.k.4.r.9.2b@name"):
        regimen["G.k.4.r.9.1"] = form
    # Separate doses that came in R2, and that nobody changed, leave as they came.
    if all(dosage.get(key) == value for key, value in dosage.get("_multiplied", {}).items()):
        regimen |= {key: value or "" for key, value in dosage.get("_separate", {}).items()}
    return regimen


def _drug(drug: Block, role: str | None, report: Block) -> None:
    _lift(drug, "G.k.7.r", report)
    said = ["DRUG NOT ADMINISTERED"] * (role == "4") + ["INVESTIGATIONAL"] * (drug.pop("G.k.2.5", None) == "true")
    said += [_SITUATION_WORDS.get(ich_code(each, "G.k.10.r"), "") for each in drug.pop("G.k.10", ())]
    for substance in drug.get("G.k.2.3.r", ()):
        if strength := substance.pop("G.k.2.3.r.3a", None):
            per = substance.get("G.k.2.3.r.3.per", "1"), substance.get("G.k.2.3.r.3.per@unit", "1")
            said.append(
                f"STRENGTH: {strength} {substance.pop('G.k.2.3.r.3b', '')}" + f"/{' '.join(per)}" * (per != ("1", "1"))
            )
    for text in filter(None, said):
        _add(drug, "G.k.11", text, "; ")
    if role:
        drug["G.k.1"] = "1" if role == "4" else role


def _rechallenge(drug: Block, reactions: Reactions) -> None:
    results = [each for each in drug.get("G.k.9.i", ()) if each.get("G.k.9.i.4") in ("1", "2", "3", "4")]
    recurred = (reactions.get(link(each, "reaction")) for each in results if each["G.k.9.i.4"] == "1")
    drug["recurred"] = [
        {"R2.drugrecuractionmeddraversion": each["version"], "R2.drugrecuraction": each["term"]}
        for each in recurred
        if each
    ]
    if results:
        drug["G.k.9.i.4"] = min("3", *(each.pop("G.k.9.i.4") for each in results))
        drug.pop("R2.drugrecurreadministration", None)


def _summary(message: Message) -> None:
    report = message.report
    _lift(report, "H.3.r", report)
    if summaries := _joined(report, "H.5.r", "H.5.r.1a"):
        _add(report, "H.1", f"CASE SUMMARY: {summaries}")
    for element, length in r2.COMMENT_LENGTHS.items():
        if len(whole := report.get(element, "")) > length:
            name = RULES[element].name
            report[element] = whole[:length]
            _add(report, "H.1", f"{name.upper()}: {whole}")
            text = tr(
                "The {name} is cut to E2B(R2)'s {length} characters. It is written out in the narrative.",
                name=name,
                length=length,
            )
            message.gap(element, text, blocking=False)
