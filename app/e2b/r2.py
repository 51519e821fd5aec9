"""Which E2B(R3) elements each tag of E2B(R2) holds. This one description drives both reading and writing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from app.e2b.bindings import ROUTE_LIST, telephone, words
from app.e2b.blocks import Block, clear, ich_code
from app.e2b.elements import RULES, is_personal
from app.e2b.hl7 import MEDDRA
from app.e2b.message import Message
from app.e2b.units import ich_spelling
from app.e2b.xml_tree import Element, escape, tag_of
from resources.translations import tr

Texts = tuple[str | None, ...]

_DOSE_UNITS = (
    "kg g mg ug ng pg mg/kg ug/kg mg/m2 ug/m2 L mL uL Bq GBq MBq kBq Ci mCi uCi nCi mol mmol umol "
    "[iU] k[iU] M[iU] [iU]/kg meq % [drp] {DF}"
)
_TIME_UNITS = "10.a a mo wk d h min s - - {trimester} {cyclical} {asnecessary} {total}"
DOSE_CODES = {f"{code:03}": unit for code, unit in enumerate(_DOSE_UNITS.split(), 1)}
TIME_CODES = {str(code): unit for code, unit in enumerate(_TIME_UNITS.split(), 800) if unit != "-"}
_DATE_FORMATS = {4: "602", 6: "610", 8: "102", 12: "203", 14: "204"}
_YES_NO = {"1": "true", "2": "false"}


@dataclass(frozen=True)
class TagMapping:
    """Neighbouring tags that hold one value. Either conversion returns None where the other side has no such value."""

    tags: tuple[str, ...]
    elements: tuple[str, ...]
    up: Callable[..., Block | None]  # takes each tag's text, or None
    down: Callable[[Block], Texts | None]
    length: int | None = None  # of the last tag's text
    spill: str = "H.1"  # the element that says in words what the tags cannot hold
    required: bool = False


class Group:
    """A tag around others. With `each` it repeats for the blocks under that key."""

    def __init__(self, tag: str, *parts: "TagMapping | Group", each: str | None = None, required: bool = False) -> None:
        self.tag, self.parts, self.each, self.required = tag, parts, each, required
        self._groups = {part.tag: part for part in parts if isinstance(part, Group)}
        self._fields = [part for part in parts if isinstance(part, TagMapping)]
        self._tags = {tag for field in self._fields for tag in field.tags}

    def read(self, element: Element, block: Block, unread: dict[str, list[str]]) -> None:
        texts: dict[str, str] = {}
        for child in element.iterchildren("{*}*"):
            tag = tag_of(child)
            if group := self._groups.get(tag):
                group.read(child, item := {} if group.each else block, unread)
                if group.each and item:
                    block.setdefault(group.each, []).append(item)
            elif (text := "".join(child.itertext())).strip():
                if tag in self._tags and tag not in texts:
                    texts[tag] = text if tag == "narrativeincludeclinical" else text.strip()
                else:
                    unread.setdefault(tag, []).append(" ".join(text.split()))
        for field in self._fields:
            if any(said := [texts.get(tag) for tag in field.tags]):
                if (converted := field.up(*said)) is None or not block.keys().isdisjoint(converted):
                    unread.setdefault(f"the value of {field.tags[0]}", []).append(" ".join(filter(None, said)))
                else:
                    block.update(converted)

    def write(self, block: Block, message: Message) -> str:
        """Takes out of the block what it writes, so that the rest can be named."""
        written = ""
        for item in block.get(self.each, ()) if self.each else [block]:
            companions = {key.partition("@")[0] for key in item if "@" in key}
            inside = "".join(
                [
                    part.write(item, message) if isinstance(part, Group) else _written(part, item, companions, message)
                    for part in self.parts
                ]
            )
            written += f"<{self.tag}>{inside}</{self.tag}>" if inside else ""
        return written or f"<{self.tag}/>" * self.required


def _written(field: TagMapping, block: Block, companions: set[str], message: Message) -> str:
    """`companions` are the elements that have more keys than their own. Knowing them spares a search for each field."""
    element, texts = field.elements[0], field.down(block)
    name = RULES[element].name if element in RULES else field.tags[-1]
    if texts is None:
        said = " ".join(block[key] for key in field.elements if key in block)
        _spill(
            field,
            block,
            message,
            name,
            said,
            tr("E2B(R2) has no way to say “{words}” in the {name}.", words=said[:40], name=name),
        )
    elif field.length and len(whole := texts[-1] or "") > field.length:
        texts = (*texts[:-1], whole[: field.length])
        _spill(
            field,
            block,
            message,
            name,
            whole,
            tr("The {name} is cut to E2B(R2)'s {length} characters.", name=name, length=field.length),
        )
    if not (companions.isdisjoint(field.elements) and block.keys().isdisjoint(field.elements)):
        clear(block, *field.elements)
    if not texts or not any(texts):
        texts = tuple([block.pop(f"R2.{tag}", None) for tag in field.tags])
        if not (field.required or any(texts)):
            return ""
    pairs = zip(field.tags, texts, strict=True)
    return "".join(f"<{tag}>{escape(text or '')}</{tag}>" for tag, text in pairs if text or field.required)


def _spill(field: TagMapping, block: Block, message: Message, name: str, whole: str, problem: str) -> None:
    element = field.elements[0]
    if not is_personal(element) and not element.startswith("C.3."):
        holder = message.report if field.spill == "H.1" else block
        title = f"{block['_title']} – " if holder is not block and "_title" in block else ""
        holder[field.spill] = "\n".join(filter(None, (holder.get(field.spill), f"{title}{name.upper()}: {whole}")))
        problem += " " + tr("It is written out in the {name}.", name=RULES[field.spill].name)
    message.gap(element.removeprefix("R2."), problem, block, blocking=False)


def _text(tag: str, element: str, length: int | None = None, *, required: bool = False) -> TagMapping:
    return TagMapping(
        (tag,), (element,), lambda text: {element: text}, lambda block: (block.get(element),), length, required=required
    )


def _own(tags: str, length: int | None = None) -> list[TagMapping]:
    """Tags that no element holds as they are."""
    return [_text(tag, f"R2.{tag}", length) for tag in tags.split()]


def _private(tag: str, element: str, length: int, *, unknown: bool = False) -> TagMapping:
    flavours = {"PRIVACY": "MSK"} | ({"UNKNOWN": "UNK"} if unknown else {})

    def down(block: Block) -> Texts:
        null = block.get(f"{element}@null")
        return (block.get(element) or ("PRIVACY" if null == "MSK" else "UNKNOWN" if null and unknown else None),)

    def up(text: str) -> Block:
        return {f"{element}@null": flavours[text]} if text in flavours else {element: text}

    return TagMapping((tag,), (element,), up, down, length)


def _code(tag: str, element: str, codes: str | Mapping[str, str], unknown: str | None = None) -> TagMapping:
    """`codes` lists those that the two versions share, or maps R2's to R3's."""
    ups = {code: code for code in codes} if isinstance(codes, str) else codes
    downs = {new: old for old, new in ups.items()}

    def up(code: str) -> Block | None:
        return {f"{element}@null": "UNK"} if code == unknown else {element: ups[code]} if code in ups else None

    def down(block: Block) -> Texts | None:
        if element not in block:
            return (unknown if block.get(f"{element}@null") in ("UNK", "ASKU") else None,)
        return (downs[code],) if (code := ich_code(block, element)) in downs else None

    return TagMapping((tag,), (element,), up, down)


def _date(
    tag: str, element: str, sizes: tuple[int, ...] = (8, 6, 4), form: str = "", required: bool = False
) -> TagMapping:
    def down(block: Block) -> Texts | None:
        if not (stamp := words(block, element, f"{element}@point")):
            return None, None
        known = len(stamp) - len(stamp.lstrip("0123456789"))
        size = next((size for size in sizes if size <= known), None)
        return (_DATE_FORMATS[size], stamp[:size]) if size and known in (*_DATE_FORMATS, 10) else None

    def up(_: str | None, stamp: str | None) -> Block:
        return {element: stamp} if stamp else {}

    return TagMapping((form or f"{tag}format", tag), (element,), up, down, required=required)


def _amount(
    tags: str, element: str, unit: str, units: Mapping[str, str], length: int, spill: str = "H.1"
) -> TagMapping:
    codes = {name: code for code, name in units.items()}

    def up(amount: str | None, code: str | None) -> Block | None:
        if (name := units.get((code or "").zfill(3))) is None:
            return None
        return {element: amount, unit: name} if amount else {unit: name}

    def down(block: Block) -> Texts | None:
        amount, name = block.get(element), str(block.get(unit, ""))
        code = codes.get(ich_spelling(name))
        return (amount, code) if (code and len(amount or "") <= length) or not (amount or name) else None

    return TagMapping(tuple(tags.split()), (element, unit), up, down, spill=spill)


def _measure(tag: str, element: str, unit: str) -> TagMapping:
    def down(block: Block) -> Texts | None:
        return (block.get(element),) if block.get(f"{element}@unit", unit) == unit or element not in block else None

    return TagMapping((tag,), (element, f"{element}@unit"), lambda text: {element: text, f"{element}@unit": unit}, down)


def _term(tags: str, pair: str, reported: str | None = None) -> TagMapping:
    """R2 has one tag for a MedDRA code or for words."""
    code, version, name = f"{pair}b", f"{pair}a", f"{pair}b@name"

    def up(release: str | None, text: str | None) -> Block:
        if not text:
            return {}
        said = {code: text, f"{code}@system": MEDDRA} if RULES[code].allows(text) else {reported or name: text}
        return said | ({version: release} if release else {})

    def down(block: Block) -> Texts:
        text = block.get(code) or block.pop(reported or "", None) or block.get(name)
        return block.get(version) if text else None, text

    return TagMapping(tuple(tags.split()), (code, version), up, down, 250)


def _route(tag: str, pair: str) -> TagMapping:
    code, text = f"{pair}.2b", f"{pair}.1"

    def up(number: str) -> Block | None:
        listed = number.isascii() and number.isdigit() and len(number) <= 3 and 1 <= int(number) <= 67
        return {code: number.zfill(3), f"{code}@system": ROUTE_LIST} if listed else None

    def down(block: Block) -> Texts:
        if code in block and block.get(f"{code}@system") == ROUTE_LIST:
            return (block[code].zfill(3),)
        if said := words(block, text, f"{code}@name", code):
            block["G.k.11"] = "; ".join(filter(None, (block.get("G.k.11"), f"{RULES[text].name.upper()}: {said}")))
        return ("050" if said else None,)

    return TagMapping((tag,), (code, text), up, down)


def _contact(tag: str, element: str, scheme: str, length: int) -> TagMapping:
    def down(block: Block) -> Texts:
        return (block.get(element, "").removeprefix(f"{scheme}:"),)

    return TagMapping((tag,), (element,), lambda text: {element: telephone(text, scheme)}, down, length)


def _history(tag: str, whose: str, term: str, item: str) -> Group:
    return Group(
        tag,
        _term(term, f"{item}.1", f"{item}.1.words"),
        _date(f"{whose}medicalstartdate", f"{item}.2"),
        _code(f"{whose}medicalcontinue", f"{item}.3", _YES_NO, "3"),
        _date(f"{whose}medicalenddate", f"{item}.4"),
        _text(f"{whose}medicalcomment", f"{item}.5", 100),
        each=item,
    )


def _past_drugs(whose: str, indication_version: str, item: str) -> Group:
    return Group(
        f"{whose}pastdrugtherapy",
        _text(f"{whose}drugname", f"{item}.1", 100),
        _date(f"{whose}drugstartdate", f"{item}.4"),
        _date(f"{whose}drugenddate", f"{item}.5"),
        _term(f"{indication_version} {whose}drugindication", f"{item}.6"),
        _term(f"{whose}drgreactionmeddraversion {whose}drugreaction", f"{item}.7"),
        each=item,
    )


_REPORTER = Group(
    "primarysource",
    _private("reportertitle", "C.2.r.1.1", 50),
    _private("reportergivename", "C.2.r.1.2", 35),
    _private("reportermiddlename", "C.2.r.1.3", 15),
    _private("reporterfamilyname", "C.2.r.1.4", 50),
    _private("reporterorganization", "C.2.r.2.1", 60),
    _private("reporterdepartment", "C.2.r.2.2", 60),
    _private("reporterstreet", "C.2.r.2.3", 100),
    _private("reportercity", "C.2.r.2.4", 35),
    _private("reporterstate", "C.2.r.2.5", 40),
    _private("reporterpostcode", "C.2.r.2.6", 15),
    _text("reportercountry", "C.2.r.3"),
    _code("qualification", "C.2.r.4", "12345"),
    _text("literaturereference", "C.4.r.1", 500),
    _text("studyname", "C.5.2", 100),
    _text("sponsorstudynumb", "C.5.3", 35),
    _code("observestudytype", "C.5.4", "123"),
    each="C.2.r",
    required=True,
)

_SENDER = Group(
    "sender",
    _code("sendertype", "C.3.1", "123456"),
    _text("senderorganization", "C.3.2", 60, required=True),
    _text("senderdepartment", "C.3.3.1", 60),
    _text("sendertitle", "C.3.3.2", 10),
    _text("sendergivename", "C.3.3.3", 35),
    _text("sendermiddlename", "C.3.3.4", 15),
    _text("senderfamilyname", "C.3.3.5", 35),
    _text("senderstreetaddress", "C.3.4.1", 100),
    _text("sendercity", "C.3.4.2", 35),
    _text("senderstate", "C.3.4.3", 40),
    _text("senderpostcode", "C.3.4.4", 15),
    _text("sendercountrycode", "C.3.4.5"),
    _contact("sendertel", "C.3.4.6", "tel", 10),
    *_own("sendertelextension sendertelcountrycode"),
    _contact("senderfax", "C.3.4.7", "fax", 10),
    *_own("senderfaxextension senderfaxcountrycode"),
    _contact("senderemailaddress", "C.3.4.8", "mailto", 100),
)

_RECEIVER = Group(
    "receiver",
    *_own(
        "receivertype receiverorganization receiverdepartment receivertitle receivergivename receivermiddlename "
        "receiverfamilyname receiverstreetaddress receivercity receiverstate receiverpostcode receivercountrycode "
        "receivertel receivertelextension receivertelcountrycode receiverfax receiverfaxextension "
        "receiverfaxcountrycode receiveremailaddress"
    ),
    required=True,
)

_DEATH = Group(
    "patientdeath",
    _date("patientdeathdate", "D.9.1"),
    _code("patientautopsyyesno", "D.9.3", _YES_NO, "3"),
    Group(
        "patientdeathcause",
        _term("patientdeathreportmeddraversion patientdeathreport", "D.9.2.r.1", "D.9.2.r.2"),
        each="D.9.2.r",
    ),
    Group(
        "patientautopsy",
        _term("patientdetermautopsmeddraversion patientdetermineautopsy", "D.9.4.r.1", "D.9.4.r.2"),
        each="D.9.4.r",
    ),
)

_PARENT = Group(
    "parent",
    _private("parentidentification", "D.10.1", 10, unknown=True),
    _date("parentbirthdate", "D.10.2.1", (8,)),
    _amount("parentage parentageunit", "D.10.2.2a", "D.10.2.2b", {"801": "a"}, 2),
    _date("parentlastmenstrualdate", "D.10.3", (8,)),
    _measure("parentweight", "D.10.4", "kg"),
    _measure("parentheight", "D.10.5", "cm"),
    _code("parentsex", "D.10.6", "12"),
    _text("parentmedicalrelevanttext", "D.10.7.2", 10_000),
    _history(
        "parentmedicalhistoryepisode", "parent", "parentmdepisodemeddraversion parentmedicalepisodename", "D.10.7.1.r"
    ),
    _past_drugs("parent", "parentdrgindicationmeddraversion", "D.10.8.r"),
)

_REACTION = Group(
    "reaction",
    _text("primarysourcereaction", "E.i.1.1a", 200),
    _term("reactionmeddraversionllt reactionmeddrallt", "E.i.2.1"),
    *_own("reactionmeddraversionpt reactionmeddrapt"),
    _code("termhighlighted", "E.i.3.1", "1234"),
    _date("reactionstartdate", "E.i.4", (12, 8, 6, 4)),
    _date("reactionenddate", "E.i.5", (12, 8, 6, 4)),
    _amount("reactionduration reactiondurationunit", "E.i.6a", "E.i.6b", TIME_CODES, 5),
    *_own("reactionfirsttime reactionfirsttimeunit reactionlasttime reactionlasttimeunit"),
    _code("reactionoutcome", "E.i.7", dict(zip("123456", "123450", strict=True))),
    each="E.i",
    required=True,
)

_TEST = Group(
    "test",
    _date("testdate", "F.r.1"),
    _text("testname", "F.r.2.1", 100),
    _text("testresult", "F.r.3.4", 50),
    _text("testunit", "F.r.3.3", 35),
    _text("lowtestrange", "F.r.4", 50),
    _text("hightestrange", "F.r.5", 50),
    _code("moreinformation", "F.r.7", _YES_NO),
    each="F.r",
)

_DRUG = Group(
    "drug",
    _code("drugcharacterization", "G.k.1", "123"),
    _text("medicinalproduct", "G.k.2.2", 70),
    _text("obtaindrugcountry", "G.k.2.4"),
    _text("drugbatchnumb", "G.k.4.r.7", 35),
    _text("drugauthorizationnumb", "G.k.3.1", 35),
    _text("drugauthorizationcountry", "G.k.3.2"),
    _text("drugauthorizationholder", "G.k.3.3", 60),
    _amount("drugstructuredosagenumb drugstructuredosageunit", "G.k.4.r.1a", "G.k.4.r.1b", DOSE_CODES, 8, "G.k.4.r.8"),
    *_own("drugseparatedosagenumb"),
    _amount(
        "drugintervaldosageunitnumb drugintervaldosagedefinition", "G.k.4.r.2", "G.k.4.r.3", TIME_CODES, 3, "G.k.4.r.8"
    ),
    _amount("drugcumulativedosagenumb drugcumulativedosageunit", "G.k.5a", "G.k.5b", DOSE_CODES, 10),
    _text("drugdosagetext", "G.k.4.r.8", 100),
    _text("drugdosageform", "G.k.4.r.9.1", 50),
    _route("drugadministrationroute", "G.k.4.r.10"),
    _route("drugparadministration", "G.k.4.r.11"),
    _amount("reactiongestationperiod reactiongestationperiodunit", "G.k.6a", "G.k.6b", TIME_CODES, 3),
    _term("drugindicationmeddraversion drugindication", "G.k.7.r.2", "G.k.7.r.1"),
    _date("drugstartdate", "G.k.4.r.4"),
    _amount("drugstartperiod drugstartperiodunit", "G.k.9.i.3.1a", "G.k.9.i.3.1b", TIME_CODES, 5),
    _amount("druglastperiod druglastperiodunit", "G.k.9.i.3.2a", "G.k.9.i.3.2b", TIME_CODES, 5),
    _date("drugenddate", "G.k.4.r.5"),
    _amount("drugtreatmentduration drugtreatmentdurationunit", "G.k.4.r.6a", "G.k.4.r.6b", TIME_CODES, 5),
    _code("actiondrug", "G.k.8", dict(zip("123456", "123409", strict=True))),
    _code("drugrecurreadministration", "G.k.9.i.4", "123"),
    _text("drugadditional", "G.k.11", 100),
    Group("activesubstance", _text("activesubstancename", "G.k.2.3.r.1", 100), each="G.k.2.3.r"),
    Group("drugrecurrence", *_own("drugrecuractionmeddraversion drugrecuraction", 250), each="recurred"),
    Group(
        "drugreactionrelatedness",
        *_own("drugreactionassesmeddraversion drugreactionasses", 250),
        _text("drugassessmentsource", "G.k.9.i.2.r.1", 60),
        _text("drugassessmentmethod", "G.k.9.i.2.r.2", 35),
        _text("drugresult", "G.k.9.i.2.r.3", 35),
        each="G.k.9.i.2.r",
    ),
    each="G.k",
    required=True,
)

_PATIENT = Group(
    "patient",
    _private("patientinitial", "D.1", 10, unknown=True),
    _text("patientgpmedicalrecordnumb", "D.1.1.1", 20),
    _text("patientspecialistrecordnumb", "D.1.1.2", 20),
    _text("patienthospitalrecordnumb", "D.1.1.3", 20),
    _text("patientinvestigationnumb", "D.1.1.4", 20),
    _date("patientbirthdate", "D.2.1", (8,)),
    _amount("patientonsetage patientonsetageunit", "D.2.2a", "D.2.2b", TIME_CODES, 5),
    _amount("gestationperiod gestationperiodunit", "D.2.2.1a", "D.2.2.1b", TIME_CODES, 3),
    _code("patientagegroup", "D.2.3", "123456"),
    _measure("patientweight", "D.3", "kg"),
    _measure("patientheight", "D.4", "cm"),
    _code("patientsex", "D.5", "12"),
    _date("patientlastmenstrualdate", "D.6", form="lastmenstrualdateformat"),
    _text("patientmedicalhistorytext", "D.7.2", 10_000),
    *_own("resultstestsprocedures", 2000),
    _history("medicalhistoryepisode", "patient", "patientepisodenamemeddraversion patientepisodename", "D.7.1.r"),
    _past_drugs("patient", "patientindicationmeddraversion", "D.8.r"),
    _DEATH,
    _PARENT,
    _REACTION,
    _TEST,
    _DRUG,
    Group(
        "summary",
        _text("narrativeincludeclinical", "H.1"),
        _text("reportercomment", "H.2"),
        _term("senderdiagnosismeddraversion senderdiagnosis", "H.3.r.1"),
        _text("sendercomment", "H.4"),
    ),
)

CRITERIA_TAGS = (
    "seriousnessdeath seriousnesslifethreatening seriousnesshospitalization seriousnessdisabling "
    "seriousnesscongenitalanomali seriousnessother"
)
# The comments follow the narrative, so they are cut before anything is written.
COMMENT_LENGTHS = {"H.2": 500, "H.4": 2000}
ROOT = "ichicsr"
REPORT = Group(
    "safetyreport",
    *_own("safetyreportversion"),
    _text("safetyreportid", "C.1.1", required=True),
    *_own("primarysourcecountry"),
    _text("occurcountry", "E.i.9"),
    _date("transmissiondate", "C.1.2"),
    _code("reporttype", "C.1.3", "1234"),
    *_own(f"serious {CRITERIA_TAGS}"),
    _date("receivedate", "C.1.4"),
    _date("receiptdate", "C.1.5", required=True),
    _code("additionaldocument", "C.1.6.1", _YES_NO),
    _text("documentlist", "C.1.6.1.r.1", 100),
    _code("fulfillexpeditecriteria", "C.1.7", _YES_NO),
    *_own("authoritynumb companynumb"),
    _code("duplicate", "C.1.9.1", _YES_NO),
    _code("casenullification", "C.1.11.1", "1"),
    _text("nullificationreason", "C.1.11.2", 200),
    *_own("medicallyconfirm"),
    Group(
        "reportduplicate",
        _text("duplicatesource", "C.1.9.1.r.1", 50),
        _text("duplicatenumb", "C.1.9.1.r.2", 100),
        each="C.1.9.1.r",
    ),
    Group("linkedreport", _text("linkreportnumb", "C.1.10.r", 100), each="C.1.10"),
    _REPORTER,
    _SENDER,
    _RECEIVER,
    _PATIENT,
)


def header(batch: Block) -> str:
    texts = {
        "messagetype": "ichicsr",
        "messageformatversion": "2.1",
        "messageformatrelease": "1.0",
        "messagenumb": batch["N.1.2"],
        "messagesenderidentifier": batch.get("N.1.3", ""),
        "messagereceiveridentifier": batch.get("N.1.4", ""),
        "messagedateformat": "204",
        "messagedate": batch["N.1.5"][:14],
    }
    inside = "".join(f"<{tag}>{escape(text)}</{tag}>" for tag, text in texts.items())
    return f'<{ROOT} lang="en">\n<ichicsrmessageheader>{inside}</ichicsrmessageheader>'
