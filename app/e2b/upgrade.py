"""An E2B(R2) report as the block of an E2B(R3) one, by ICH's conversions."""

from app.case.model import CRITERIA
from app.e2b import r2
from app.e2b.bindings import digits, number, words
from app.e2b.blocks import Block, new_id, prune
from app.e2b.elements import RULES
from app.e2b.hl7 import MEDDRA
from app.e2b.xml_tree import Element

_DOSE = ("G.k.4.r.1a", "G.k.4.r.1b", "G.k.4.r.8")
_STUDY = {"C.5.2": "R2.studyname", "C.5.3": "R2.sponsorstudynumb", "C.5.4": "R2.observestudytype"}


def to_r3(element: Element) -> tuple[Block, dict[str, str]]:
    """The block, and what the report holds beyond the standard."""
    report: Block = {}
    unread: dict[str, list[str]] = {}
    r2.REPORT.read(element, report, unread)
    for key, tag in (("N.2.r.2", "messagesenderidentifier"), ("N.2.r.3", "messagereceiveridentifier")):
        if party := (element.getroottree().findtext(f"ichicsrmessageheader/{tag}") or "").strip():
            report[key] = party
    report |= {new: report[old] for old, new in (("C.1.1", "N.2.r.1"), ("C.1.2", "N.2.r.4")) if old in report}
    for tag, sender in (("R2.authoritynumb", "1"), ("R2.companynumb", "2")):
        if tag in report and "C.1.8.1" not in report:
            report["C.1.8.1"], report["C.1.8.2"] = report.pop(tag), sender
    _nest(report, "C.1.6.1.r")
    _nest(report, "H.3.r")
    _seriousness(report)
    _reporters(report)
    for section in ("D.8.r", "D.10.8.r"):
        for drug in report.get(section, ()):
            _nest(drug, f"{section}.6", f"{section}.6")
            _nest(drug, f"{section}.7", f"{section}.7")
    for test in report.get("F.r", ()):
        _test(test)
    if text := report.pop("R2.resultstestsprocedures", None):
        report["_sections"] = {"Tests": text}
    ids = _reactions(report)
    for index, drug in enumerate(report.get("G.k", ())):
        drug["drug"] = new_id(report.get("C.1.1"), "drug", index)
        _dosage(drug, unread)
        _links(report, drug, ids, unread)
    prune(report)
    return report | {"_r2": True}, {name: "; ".join(texts) for name, texts in unread.items()}


def _nest(block: Block, key: str, prefix: str | None = None) -> None:
    """Moves the elements that repeat in R3 into a block of their own."""
    block[key] = [{name: block.pop(name) for name in list(block) if name.startswith(prefix or f"{key}.")}]


def _seriousness(report: Block) -> None:
    """It stays with the case, for the reviewer to place on reactions."""
    keys = {name: f"R2.{tag}" for name, tag in zip(CRITERIA, r2.CRITERIA_TAGS.split(), strict=True)}
    serious = report["_serious"] = report.pop("R2.serious", "")
    # A serious case that denies every criterion must not look settled as not serious.
    if serious != "1" or "1" in map(report.get, keys.values()):
        report["_seriousness"] = {
            name: report.pop(key) == "1" for name, key in keys.items() if report.get(key) in ("1", "2")
        }


def _reporters(report: Block) -> None:
    reporters = report.setdefault("C.2.r", [{}])
    reporters[0]["C.2.r.5"] = "1"
    country = report.get("R2.primarysourcecountry")
    if country and reporters[0].setdefault("C.2.r.3", country) == country:
        del report["R2.primarysourcecountry"]
    report["C.4.r"] = [{"C.4.r.1": each.pop("C.4.r.1")} for each in reporters if "C.4.r.1" in each]
    for each in reporters:
        for element, own in _STUDY.items():
            if (text := each.pop(element, None)) and report.setdefault(element, text) != text:
                each[own] = text


def _test(test: Block) -> None:
    result, unit = test.pop("F.r.3.4", None), test.pop("F.r.3.3", "")
    if number(result) is not None and RULES["F.r.3.3"].allows(unit):
        test["F.r.3.2"], test["F.r.3.3"] = result, unit
    elif result or unit:
        test["F.r.3.4"] = f"{result or ''} {unit}".strip()
    for element in ("F.r.4", "F.r.5"):
        if element in test and (number(test[element]) is None or "F.r.3.3" not in test):
            test[f"{element}.words"] = test.pop(element)
        elif element in test:
            test[f"{element}@unit"] = unit


def _reactions(report: Block) -> dict[str, str]:
    """Each reaction's id, by every name that a drug may call it."""
    ids: dict[str, str] = {}
    report["_country"] = report.pop("E.i.9", None)
    for index, reaction in enumerate(report.get("E.i", ())):
        reaction["reaction"] = new_id(report.get("C.1.1"), "reaction", index)
        if report["_country"]:
            reaction["E.i.9"] = report["_country"]
        # Every preferred term is a lowest-level term too.
        if (term := reaction.get("R2.reactionmeddrapt")) and not words(reaction, "E.i.2.1b", "E.i.2.1b@name"):
            coded = RULES["E.i.2.1b"].allows(term)
            reaction |= {"E.i.2.1b": term, "E.i.2.1b@system": MEDDRA} if coded else {"E.i.2.1b@name": term}
            if version := reaction.get("R2.reactionmeddraversionpt"):
                reaction["E.i.2.1a"] = version
        for key in ("E.i.2.1b", "E.i.2.1b@name", "R2.reactionmeddrapt", "E.i.1.1a"):
            if key in reaction:
                ids.setdefault(reaction[key].casefold(), reaction["reaction"])
    return ids


def _dosage(drug: Block, unread: dict[str, list[str]]) -> None:
    dose, times = number(drug.get("G.k.4.r.1a")), number(drug.get("R2.drugseparatedosagenumb"))
    count = drug.pop("R2.drugseparatedosagenumb", None)
    _nest(drug, "G.k.4.r")
    _nest(drug, "G.k.7.r")
    dosage = drug["G.k.4.r"][0]
    if dose is not None and times:
        dosage["_separate"] = {key: dosage.get(key) for key in _DOSE} | {"R2.drugseparatedosagenumb": count}
    if dose is not None and times and times != 1:
        # ICH multiplies, which turns 500 mg three times a day into 1500 mg a day. The text keeps what each dose was.
        said = f"{count} separate doses of {dosage['G.k.4.r.1a']} {dosage['G.k.4.r.1b']}"
        dosage["G.k.4.r.1a"] = digits(dose * times)
        dosage["G.k.4.r.8"] = "; ".join(filter(None, (dosage.get("G.k.4.r.8"), said)))
    if "_separate" in dosage:
        dosage["_multiplied"] = {key: dosage.get(key) for key in _DOSE}
    elif count:
        unread.setdefault("drugseparatedosagenumb without a dose", []).append(count)


def _links(report: Block, drug: Block, ids: dict[str, str], unread: dict[str, list[str]]) -> None:
    """What R2 says of a drug alone belongs to a reaction in R3. That is certain only where there is one."""
    reactions, owner = report.get("E.i", ()), {"drug": drug["drug"]}
    only = {"reaction": reactions[0]["reaction"]} if len(reactions) == 1 else {}
    if role := drug.pop("G.k.1", None):
        report.setdefault("G.k.roles", []).append({"G.k.1": role} | owner)
    for pair in ("G.k.9.i.3.1", "G.k.9.i.3.2"):
        _nest(drug, pair, pair)
        if only and drug[pair][0]:
            drug[pair][0] |= only
    for each in drug.pop("G.k.9.i.2.r", ()):
        term = each.get("R2.drugreactionasses", "").casefold()
        if term in ids and any(key.startswith("G.k") for key in each):
            each["reaction"] = ids[term]
            del each["R2.drugreactionasses"]
            each.pop("R2.drugreactionassesmeddraversion", None)
        report.setdefault("G.k.9.i.2.r", []).append(each | owner | ({} if term else only))
    terms = [each.get("R2.drugrecuraction", "") for each in drug.pop("recurred", ())]
    code = drug.pop("G.k.9.i.4", None)
    if strangers := [term for term in terms if term.casefold() not in ids or code == "3"]:
        unread.setdefault("drugrecuraction without a reaction that recurred", []).extend(strangers)
    links = [{"reaction": ids[term.casefold()]} for term in terms if term.casefold() in ids]
    if code == "3":
        # R2's "unknown" does not say that the drug was given again, as R3's does.
        drug["R2.drugrecurreadministration"] = code
    elif code or links:
        drug["G.k.9.i"] = [{"G.k.9.i.4": code or "1"} | each for each in links or [only]]
