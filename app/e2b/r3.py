"""Where each element stands in an E2B(R3) file. This one description drives both reading and writing."""

import re
from typing import Any

from app.e2b import hl7
from app.e2b import r3_regional as regional
from app.e2b.hl7 import CODE_LIST, MEDDRA, NAMESPACE
from app.e2b.xml_tree import HL7, XSI, Node, Timing


def _observed(relation: str, code: int, *children: Node, **more: Any) -> Node:
    return Node(f"{relation}/observation", hl7.kind(19, code), *children, **more)


def _measured(relation: str, code: int, key: str, unit: str) -> Node:
    return _observed(relation, code, hl7.amount("value", key, unit, type="PQ"))


def _organizer(code: int, *children: Node) -> Node:
    return Node(f"{_ABOUT}/organizer", hl7.kind(20, code), *children)


def _timing(start: str, end: str, duration: str | None = None, frequency: tuple[str, str] | None = None) -> Timing:
    def anywhere(tag: str) -> dict[str, Any]:
        return {"find": f"h:effectiveTime//h:{tag}"}

    return Timing(
        Node(
            "effectiveTime",
            slots={"value": f"{start}@point", "nullFlavor": f"{start}@unknown"},
            kind="ts",
            where="not(*)",
        ),
        hl7.date("low", start, **anywhere("low")),
        hl7.date("high", end, **anywhere("high")),
        hl7.amount("width", f"{duration}a", f"{duration}b", **anywhere("width")) if duration else None,
        hl7.amount("period", *frequency, **anywhere("period")) if frequency else None,
    )


def _attachment(key: str) -> Node:
    slots = {name: f"{key}@{name}" for name in ("mediaType", "representation", "compression")}
    return hl7.leaf("text", key, slots, Node("reference", slots={"value": f"{key}@file"}, kind="url"), text=key)


def _telecom(key: str, test: str = "", **more: Any) -> Node:
    return hl7.leaf("telecom", key, {"value": key}, kind="url", where=test, **more)


def _address(street: str, city: str, state: str, postcode: str) -> Node:
    lines = hl7.text("streetAddressLine", street), hl7.text("streetAddressLine", street, each=f"{street}@more")
    return Node("addr", *lines, hl7.text("city", city), hl7.text("state", state), hl7.text("postalCode", postcode))


def _name(title: str, given: str, middle: str, family: str) -> Node:
    # The middle name is merely the second given name, so it needs a first before it.
    first = hl7.text("given", given, where="1", also=(middle, f"{middle}@null"))
    return Node(
        "name", hl7.text("prefix", title), first, hl7.text("given", middle, where="2"), hl7.text("family", family)
    )


def _organisation(department: str, organisation: str) -> Node:
    inner = hl7.text("assignedEntity/representedOrganization/name", organisation)
    return Node("representedOrganization", hl7.text("name", department), inner)


def _sex(key: str) -> Node:
    return hl7.coded("administrativeGenderCode", key, usual={f"{key}@system": "1.0.5218"})


def _history(section: str, *more: Node) -> Node:
    item = f"{section}.1.r"
    condition = Node(
        "component/observation",
        hl7.term("code", f"{item}.1", always=True),
        _timing(f"{item}.2", f"{item}.4"),
        _observed("outboundRelationship2:COMP", 10, hl7.text("value", f"{item}.5", type="ED")),
        _observed("outboundRelationship2:EXPL", 38, hl7.flag(f"{item}.6")),
        _observed("inboundRelationship:REFR", 13, hl7.flag(f"{item}.3")),
        where=f"h:code[@codeSystem='{MEDDRA}' or not(@codeSystem)]",
        each=item,
    )
    return _organizer(1, condition, _observed("component", 18, hl7.text("value", f"{section}.2", type="ED")), *more)


def _past_drugs(item: str) -> Node:
    product = Node(_PRODUCT, hl7.coded("code", f"{item}.2b"), regional.product_name(f"{item}.1"), always=True)
    reason = _observed("outboundRelationship2:RSON", 19, hl7.term("value", f"{item}.6", type="CE"), each=f"{item}.6")
    effect = _observed("outboundRelationship2:CAUS", 29, hl7.term("value", f"{item}.7", type="CE"), each=f"{item}.7")
    timing = _timing(f"{item}.4", f"{item}.5")
    return _organizer(2, Node("component/substanceAdministration", timing, product, reason, effect, each=item))


def _record_number(number: int) -> Node:
    identifier = hl7.identifier("id", f"D.1.1.{number}", number + 6)
    test = f"h:id/@root='{NAMESPACE}{number + 6}'"
    return Node("asIdentifiedEntity", identifier, hl7.kind(4, number, marks=False), where=test)


def _bound(tag: str) -> Node:
    key = f"F.r.3.2.{tag}"
    return hl7.leaf(tag, key, {"value": key, "unit": f"{key}@unit", "inclusive": f"{key}@inclusive"}, kind="real")


def _normal(key: str, side: str) -> Node:
    code = f'code="{side}" codeSystem="2.16.840.1.113883.5.83"'
    side_of = Node("interpretationCode", fixed=code, marks=f"h:interpretationCode/@code='{side}'")
    number = hl7.amount("value", key, f"{key}@unit", type="PQ", where="not(normalize-space())")
    words = hl7.text("value", f"{key}.words", type="ED")
    return Node("referenceRange:REFV/observationRange", number, words, side_of)


def _event(relation: str, code: int, *children: Node, **more: Any) -> Node:
    return Node(f"{relation}/observationEvent", hl7.kind(19, code), *children, **more)


def _characteristic(code: int, value: Node) -> Node:
    return Node("subjectOf2:SUBJ/investigationCharacteristic", hl7.kind(23, code), value)


def _onset_after(code: str, pair: str) -> Node:
    pause, link = (
        hl7.amount("pauseQuantity", f"{pair}a", f"{pair}b"),
        hl7.link("actReference/id", "reaction", always=True),
    )
    return Node(f"outboundRelationship1:{code}", pause, link, where=f"@typeCode='{code}'", each=pair)


def _device(side: str, key: str, namespace: int) -> Node:
    return hl7.identifier(f"{side}/device/id", key, namespace, always=True)


def _interaction(name: str) -> Node:
    return Node("interactionId", fixed=f'extension="{name}" root="2.16.840.1.113883.1.6"')


_ABOUT, _PERTAINS, _REFERS = "subjectOf2:SBJ", "outboundRelationship2:PERT", "outboundRelationship2:REFR"
_PRODUCT, _AUTHOR = "consumable/instanceOfKind/kindOfProduct", "author/assignedEntity/code"
_RELATED, _ACT = "outboundRelationship:SPRT/relatedInvestigation", "subjectOf2:SUBJ/controlActEvent"

_PARENT = Node(
    "role:PRS",
    Node("code", fixed='code="PRN" codeSystem="2.16.840.1.113883.5.111"'),
    Node(
        "associatedPerson", hl7.text("name", "D.10.1"), _sex("D.10.6"), hl7.date("birthTime", "D.10.2.1"), always=True
    ),
    _measured(_ABOUT, 3, "D.10.2.2a", "D.10.2.2b"),
    _observed(_ABOUT, 22, hl7.date("value", "D.10.3", type="TS")),
    _measured(_ABOUT, 7, "D.10.4", "D.10.4@unit"),
    _measured(_ABOUT, 17, "D.10.5", "D.10.5@unit"),
    _history("D.10.7"),
    _past_drugs("D.10.8.r"),
)

_STUDY = Node(
    "subjectOf1:SBJ/researchStudy",
    hl7.identifier("id", "C.5.3", 5),
    hl7.listed("code", "C.5.4", 8),
    hl7.text("title", "C.5.2"),
    *regional.STUDY,
    Node(
        "authorization:AUTH/studyRegistration",
        hl7.leaf("id", "C.5.1.r.1", {"extension": "C.5.1.r.1", "root": "C.5.1.r.1@system"}),
        hl7.country("author/territorialAuthority/governingPlace/code", "C.5.1.r.2"),
        each="C.5.1.r",
    ),
)

_REACTION = Node(
    f"{_ABOUT}/observation",
    hl7.link("id", "reaction"),
    hl7.kind(19, 29),
    _timing("E.i.4", "E.i.5", "E.i.6"),
    hl7.term("value", "E.i.2.1", "E.i.1.1a", "E.i.1.1b", type="CE"),
    hl7.country("location:LOC/locatedEntity/locatedPlace/code", "E.i.9"),
    _observed(_PERTAINS, 30, hl7.text("value", "E.i.1.2", type="ED")),
    _observed(_PERTAINS, 37, hl7.listed("value", "E.i.3.1", 10, type="CE")),
    *(
        _observed(_PERTAINS, code, hl7.flag(f"E.i.3.2{letter}"))
        for letter, code in zip("abcdef", (34, 21, 33, 35, 12, 26), strict=True)
    ),
    _observed(_PERTAINS, 27, hl7.listed("value", "E.i.7", 11, type="CE")),
    _observed(_PERTAINS, 24, hl7.flag("E.i.8")),
    *regional.REACTION,
    each="E.i",
)

_TEST = Node(
    "component/observation",
    hl7.term("code", "F.r.2.2", "F.r.2.1", always=True),
    hl7.date("effectiveTime", "F.r.1"),
    Node("value", hl7.amount("center", "F.r.3.2", "F.r.3.3"), fixed='xsi:type="IVL_PQ"', where="h:center"),
    Node("value", _bound("low"), _bound("high"), fixed='xsi:type="IVL_PQ"', where="h:low or h:high"),
    hl7.amount("value", "F.r.3.2.plain", "F.r.3.2.plain@unit", type="PQ", where="@value and not(@xsi:type='BL')"),
    hl7.text("value", "F.r.3.4", type="ED", where="@xsi:type='ED' or @xsi:type='ST'"),
    hl7.listed("interpretationCode", "F.r.3.1", 12),
    _normal("F.r.4", "L"),
    _normal("F.r.5", "H"),
    _observed(_PERTAINS, 10, hl7.text("value", "F.r.6", type="ED")),
    _observed(_REFERS, 25, hl7.flag("F.r.7")),
    each="F.r",
)

_DOSAGE = Node(
    "outboundRelationship2:COMP/substanceAdministration",
    hl7.text("text", "G.k.4.r.8"),
    _timing("G.k.4.r.4", "G.k.4.r.5", "G.k.4.r.6", ("G.k.4.r.2", "G.k.4.r.3")),
    hl7.coded("routeCode", "G.k.4.r.10.2b", hl7.text("originalText", "G.k.4.r.10.1")),
    hl7.amount("doseQuantity", "G.k.4.r.1a", "G.k.4.r.1b"),
    Node(
        "consumable/instanceOfKind",
        Node("productInstanceInstance", hl7.text("lotNumberText", "G.k.4.r.7"), *regional.LOT),
        Node(
            "kindOfProduct", hl7.coded("formCode", "G.k.4.r.9.2b", hl7.text("originalText", "G.k.4.r.9.1")), always=True
        ),
    ),
    *regional.DOSAGE,
    _observed(
        "inboundRelationship:REFR",
        28,
        hl7.coded("value", "G.k.4.r.11.2b", hl7.text("originalText", "G.k.4.r.11.1"), type="CE"),
    ),
    each="G.k.4.r",
)

_DRUG = Node(
    "component/substanceAdministration",
    hl7.link("id", "drug"),
    Node(
        "consumable/instanceOfKind",
        Node(
            "kindOfProduct",
            hl7.coded("code", "G.k.2.1.1b"),
            regional.product_name("G.k.2.2"),
            Node(
                "asManufacturedProduct",
                Node(
                    "subjectOf:SBJ/approval",
                    hl7.identifier("id", "G.k.3.1", 4),
                    hl7.text("holder:HLD/role:HLD/playingOrganization/name", "G.k.3.3"),
                    hl7.country("author/territorialAuthority/territory/code", "G.k.3.2"),
                ),
                *regional.MANUFACTURED,
            ),
            Node(
                "ingredient",
                Node(
                    "quantity",
                    hl7.amount("numerator", "G.k.2.3.r.3a", "G.k.2.3.r.3b", always=True),
                    hl7.amount("denominator", "G.k.2.3.r.3.per", "G.k.2.3.r.3.per@unit", always=True),
                ),
                Node(
                    "ingredientSubstance",
                    hl7.coded("code", "G.k.2.3.r.2b"),
                    hl7.text("name", "G.k.2.3.r.1", always=True),
                    always=True,
                ),
                each="G.k.2.3.r",
            ),
            *regional.PRODUCT,
            always=True,
        ),
        Node(
            "subjectOf:SBJ/productEvent",
            hl7.kind(18, 1),
            hl7.text("performer/assignedEntity/representedOrganization/addr/country", "G.k.2.4"),
        ),
        always=True,
    ),
    _onset_after("SAS", "G.k.9.i.3.1"),
    _onset_after("SAE", "G.k.9.i.3.2"),
    _observed(_PERTAINS, 6, hl7.flag("G.k.2.5")),
    _DOSAGE,
    _measured("outboundRelationship2:SUMM", 14, "G.k.5a", "G.k.5b"),
    _measured(_PERTAINS, 16, "G.k.6a", "G.k.6b"),
    _observed(
        _PERTAINS,
        31,
        hl7.listed("value", "G.k.9.i.4", 16, type="CE"),
        hl7.link("outboundRelationship1:REFR/actReference/id", "reaction"),
        each="G.k.9.i",
    ),
    *regional.DRUG,
    _observed(_REFERS, 9, hl7.listed("value", "G.k.10.r", 17, type="CE"), each="G.k.10"),
    _observed(_REFERS, 2, hl7.text("value", "G.k.11", type="ST")),
    _observed(
        "inboundRelationship:RSON",
        19,
        hl7.term("value", "G.k.7.r.2", "G.k.7.r.1", type="CE"),
        hl7.kind(21, 3, "performer/assignedEntity/code", marks=False),
        each="G.k.7.r",
    ),
    hl7.listed(
        "inboundRelationship:CAUS/act/code", "G.k.8", 15, find="h:inboundRelationship[@typeCode='CAUS']/h:act/h:code"
    ),
    each="G.k",
)

_PATIENT = Node(
    "subject1:SBJ/primaryRole",
    Node(
        "player1",
        hl7.text("name", "D.1"),
        _sex("D.5"),
        hl7.date("birthTime", "D.2.1"),
        hl7.date("deceasedTime", "D.9.1"),
        *map(_record_number, (1, 2, 3, 4)),
        _PARENT,
        always=True,
    ),
    _STUDY,
    _measured(_ABOUT, 3, "D.2.2a", "D.2.2b"),
    _measured(_ABOUT, 16, "D.2.2.1a", "D.2.2.1b"),
    _observed(_ABOUT, 4, hl7.listed("value", "D.2.3", 9, type="CE")),
    _measured(_ABOUT, 7, "D.3", "D.3@unit"),
    _measured(_ABOUT, 17, "D.4", "D.4@unit"),
    _observed(_ABOUT, 22, hl7.date("value", "D.6", type="TS")),
    *regional.PATIENT,
    _history("D.7", _observed("component", 11, hl7.flag("D.7.3"))),
    _past_drugs("D.8.r"),
    _observed(_ABOUT, 32, hl7.term("value", "D.9.2.r.1", "D.9.2.r.2", type="CE"), each="D.9.2.r"),
    _observed(
        _ABOUT,
        5,
        hl7.flag("D.9.3"),
        _observed(
            "outboundRelationship2:DRIV", 8, hl7.term("value", "D.9.4.r.1", "D.9.4.r.2", type="CE"), each="D.9.4.r"
        ),
    ),
    _REACTION,
    _organizer(3, _TEST),
    _organizer(4, _DRUG),
    always=True,
)

_ASSESSMENT = Node(
    "component/adverseEventAssessment",
    _PATIENT,
    Node(
        "component/causalityAssessment",
        hl7.kind(19, 20),
        hl7.listed("value", "G.k.1", 13, type="CE"),
        hl7.link("subject2:SUBJ/productUseReference/id", "drug"),
        # FDA uses the same code with a list of its own.
        where=f"h:value[@codeSystem='{CODE_LIST}13' or not(@codeSystem)]",
        each="G.k.roles",
    ),
    *regional.ASSESSMENT,
    Node(
        "component/causalityAssessment",
        hl7.kind(19, 39),
        # The EU and Korea code the result, the method and the assessor.
        hl7.coded(
            "value",
            "G.k.9.i.2.r.3.code",
            hl7.text("originalText", "G.k.9.i.2.r.3.words"),
            type="CE",
            where="@code or *",
        ),
        hl7.text("value", "G.k.9.i.2.r.3", type="ST", where="not(../h:value[@code or *])"),
        hl7.coded("methodCode", "G.k.9.i.2.r.2.code", hl7.text("originalText", "G.k.9.i.2.r.2")),
        hl7.coded(_AUTHOR, "G.k.9.i.2.r.1.code", hl7.text("originalText", "G.k.9.i.2.r.1")),
        hl7.link("subject1:SUBJ/adverseEffectReference/id", "reaction"),
        hl7.link("subject2:SUBJ/productUseReference/id", "drug"),
        each="G.k.9.i.2.r",
    ),
    _event("component1", 10, hl7.text("value", "H.2", type="ED"), hl7.kind(21, 3, _AUTHOR)),
    _event(
        "component1", 15, hl7.term("value", "H.3.r.1", type="CE"), hl7.kind(21, 1, _AUTHOR, marks=False), each="H.3.r"
    ),
    _event("component1", 10, hl7.text("value", "H.4", type="ED"), hl7.kind(21, 1, _AUTHOR)),
    always=True,
)

_REPORTER = Node(
    "outboundRelationship:SPRT",
    Node("priorityNumber", slots={"value": "C.2.r.5"}, kind="int"),
    Node(
        "relatedInvestigation",
        hl7.kind(22, 2),
        Node(
            f"{_ACT}/author/assignedEntity",
            _address("C.2.r.2.3", "C.2.r.2.4", "C.2.r.2.5", "C.2.r.2.6"),
            _telecom("C.2.r.2.7", "starts-with(@value, 'tel:') or not(@value)"),
            *regional.REPORTER_CONTACT,
            _telecom("C.2.r.2.contact", each="C.2.r.2.contacts"),
            Node(
                "assignedPerson",
                _name("C.2.r.1.1", "C.2.r.1.2", "C.2.r.1.3", "C.2.r.1.4"),
                hl7.listed(
                    "asQualifiedEntity/code", "C.2.r.4", 6, where=f"@codeSystem='{CODE_LIST}6' or not(@codeSystem)"
                ),
                *regional.REPORTER,
                hl7.country("asLocatedEntity/location/code", "C.2.r.3"),
            ),
            _organisation("C.2.r.2.2", "C.2.r.2.1"),
        ),
        always=True,
    ),
    where=f"h:relatedInvestigation/{hl7.kind(22, 2).marks}",
    each="C.2.r",
)

_SENDER = Node(
    "subjectOf1:SUBJ/controlActEvent/author/assignedEntity",
    hl7.listed("code", "C.3.1", 7),
    _address("C.3.4.1", "C.3.4.2", "C.3.4.3", "C.3.4.4"),
    _telecom("C.3.4.6", "starts-with(@value, 'tel:')"),
    _telecom("C.3.4.7", "starts-with(@value, 'fax:')"),
    _telecom("C.3.4.8", "starts-with(@value, 'mailto:')"),
    _telecom("C.3.4.contact", each="C.3.4.contacts"),
    Node(
        "assignedPerson",
        _name("C.3.3.2", "C.3.3.3", "C.3.3.4", "C.3.3.5"),
        *regional.SENDER,
        hl7.country("asLocatedEntity/location/code", "C.3.4.5"),
    ),
    _organisation("C.3.3.1", "C.3.2"),
)

_INVESTIGATION = Node(
    "subject:SUBJ/investigationEvent",
    hl7.identifier("id", "C.1.1", 1, always=True),
    hl7.identifier("id", "C.1.8.1", 2),
    Node("code", fixed='code="PAT_ADV_EVNT" codeSystem="2.16.840.1.113883.5.4"'),
    hl7.text("text", "H.1"),
    Node("statusCode", fixed='code="active"'),
    hl7.date("effectiveTime/low", "C.1.4"),
    hl7.date("availabilityTime", "C.1.5"),
    Node(
        "reference:REFR/document",
        hl7.kind(27, 1),
        hl7.text("title", "C.1.6.1.r.1"),
        _attachment("C.1.6.1.r.2"),
        each="C.1.6.1.r",
    ),
    Node(
        "reference:REFR/document",
        hl7.kind(27, 2),
        _attachment("C.4.r.2"),
        hl7.text("bibliographicDesignationText", "C.4.r.1"),
        each="C.4.r",
    ),
    _ASSESSMENT,
    _event("component", 1, hl7.flag("C.1.6.1")),
    _event("component", 23, hl7.flag("C.1.7")),
    *regional.REPORT,
    _event(
        "component",
        36,
        hl7.text("value", "H.5.r.1a", "H.5.r.1b", type="ED"),
        hl7.listed(_AUTHOR, "H.5.r.by", 21),
        each="H.5.r",
    ),
    Node(_RELATED, hl7.kind(22, 1), hl7.listed(f"{_ACT}/{_AUTHOR}", "C.1.8.2", 3)),
    Node(
        _RELATED,
        Node("code", fixed='nullFlavor="NA"'),
        hl7.identifier(f"{_ACT}/id", "C.1.10.r", 2),
        where="h:subjectOf2/h:controlActEvent/h:id",
        each="C.1.10",
    ),
    _REPORTER,
    _SENDER,
    hl7.leaf(
        "subjectOf1:SUBJ/controlActEvent/id",
        "C.1.9.1.r.2",
        {"assigningAuthorityName": "C.1.9.1.r.1", "extension": "C.1.9.1.r.2"},
        fixed=f'root="{NAMESPACE}3"',
        where=f"@root='{NAMESPACE}3'",
        each="C.1.9.1.r",
    ),
    _characteristic(1, hl7.listed("value", "C.1.3", 2, type="CE")),
    _characteristic(2, hl7.flag("C.1.9.1")),
    _characteristic(3, hl7.listed("value", "C.1.11.1", 5, type="CE")),
    _characteristic(4, Node("value", hl7.text("originalText", "C.1.11.2"), fixed='xsi:type="CE"')),
    *regional.CHARACTERISTICS,
    always=True,
)

MESSAGE = Node(
    "PORR_IN049016UV",
    hl7.identifier("id", "N.2.r.1", 1, always=True),
    hl7.date("creationTime", "N.2.r.4", always=True),
    _interaction("PORR_IN049016UV"),
    Node("processingCode", fixed='code="P"'),
    Node("processingModeCode", fixed='code="T"'),
    Node("acceptAckCode", fixed='code="AL"'),
    _device("receiver:RCV", "N.2.r.3", 12),
    _device("sender:SND", "N.2.r.2", 11),
    Node(
        "controlActProcess",
        Node("code", fixed='code="PORR_TE049016UV" codeSystem="2.16.840.1.113883.1.18"'),
        hl7.date("effectiveTime", "C.1.2"),
        _INVESTIGATION,
        always=True,
    ),
)

ROOT = "MCCI_IN200100UV01"
BEFORE_MESSAGES = (
    hl7.identifier("id", "N.1.2", 22, always=True),
    hl7.date("creationTime", "N.1.5"),
    Node("responseModeCode", fixed='code="D"'),
    _interaction(ROOT),
    hl7.kind(1, 1, "name"),
)
AFTER_MESSAGES = (_device("receiver:RCV", "N.1.4", 14), _device("sender:SND", "N.1.3", 13))

# What the schema allows in an attribute, by the attribute's name or, for `value`, by its HL7 type.
_TOKEN = r"[^\s\x00-\x1f\ud800-\udfff\ufffe\uffff]+"
_UID = r"[0-2](\.(0|[1-9][0-9]*))*|[0-9a-zA-Z]{8}(-[0-9a-zA-Z]{4}){3}-[0-9a-zA-Z]{12}|[A-Za-z][A-Za-z0-9-]*"
_SPELLING = {
    "ts": r"[0-9]{1,8}|([0-9]{9,14}|[0-9]{14}\.[0-9]+)([+-][0-9]{1,4})?",
    "real": r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?",
    "int": r"[+-]?[0-9]{1,9}",
    "url": r"([A-Za-z][A-Za-z0-9+.-]*:(//[\w.-]*(?=/|$)|(?!//))|(?!//|[^/]*:))([^%#\[\]]|%[0-9A-Fa-f]{2})*",
    "nullFlavor": "NI|NA|UNK|ASKU|NASK|MSK|NAV|OTH|NINF|PINF|INV|DER|UNC|QS|TRC",
    "representation": "B64|TXT",
    "compression": "DF|GZ|ZL|Z|BZ|Z7",
    **dict.fromkeys(("bl", "inclusive"), "true|false"),
    **dict.fromkeys(("root", "codeSystem"), _UID),
    **dict.fromkeys(("code", "unit", "language", "mediaType"), _TOKEN),
}
_TYPES = {
    key: node.kind if attribute == "value" else attribute
    for node in MESSAGE.nodes()
    for attribute, key in node.slots.items()
}
SPELLINGS = {key: re.compile(_SPELLING[kind]) for key, kind in _TYPES.items() if kind in _SPELLING}
# The keys that say nothing true once this one is gone.
TOGETHER = {
    key: frozenset(node.slots.values() if attribute in ("value", "unit", "code", "codeSystem") else [key])
    for node in MESSAGE.nodes()
    for attribute, key in node.slots.items()
}


def opening(schema: str) -> str:
    return f'<{ROOT} xmlns="{HL7}" xmlns:xsi="{XSI}" ITSVersion="XML_1.0" xsi:schemaLocation="{HL7} {schema}">'
