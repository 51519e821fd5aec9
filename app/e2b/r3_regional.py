"""Where the receivers' own elements stand. `r3.py` sets each group into its place."""

from typing import Any

from app.e2b import hl7
from app.e2b.xml_tree import Node
from app.receivers import LISTS

_NCI = LISTS["nci"].system
_FDA_OBSERVATIONS, _FDA_NUMBERS = "2.16.840.1.113883.3.989.5.1.2.2.1.3", "2.16.840.1.113883.3.989.5.1.2.2.1.2."
_KOREAN_CHARACTERISTICS = "2.16.840.1.113883.3.989.5.1.10.1.7"
# The qualifiers of the EU's parts 1 to 8 of a name.
_NAME_PARTS = ("INV", "SCI", "TMK", "STR", "FRM", "CON", "DEV", "USE")


def _named(path: str, code: str, system: str, value: Node, **more: Any) -> Node:
    """FDA's own files are not consistent in the system of an NCI code, which is unmistakable without it."""
    test = f"h:code[@code='{code}']" + f"[@codeSystem='{system}']" * (system != _NCI)
    return Node(path, Node("code", fixed=f'code="{code}" codeSystem="{system}"', marks=test), value, **more)


def _value(key: str) -> Node:
    return hl7.coded("value", key, type="CE")


def _of_list(path: str, name: str) -> str:
    return f"{path}@codeSystem='{LISTS[name].system}'"


def _characteristic(code: str, value: Node, **more: Any) -> Node:
    return _named("subjectOf:SBJ/characteristic", code, _NCI, value, **more)


def _application(key: str, number: int, **more: Any) -> Node:
    root = f"{_FDA_NUMBERS}{number}"
    number_of = hl7.leaf("id", key, {"extension": key}, fixed=f'root="{root}"')
    return Node("authorization:AUTH/studyRegistration", number_of, where=f"h:id/@root='{root}'", **more)


def product_name(key: str) -> Node:
    parts = (
        hl7.text("delimiter", f"{key}.EU.{number}", fixed=f'qualifier="{part}"', where=f"@qualifier='{part}'")
        for number, part in enumerate(_NAME_PARTS, 1)
    )
    return hl7.leaf("name", key, {}, *parts, text=key)


REPORT = (
    _named("component/observationEvent", "C54588", _NCI, _value("FDA.C.1.7.1")),
    _named("component/observationEvent", "C156384", _NCI, hl7.flag("FDA.C.1.12")),
)
CHARACTERISTICS = (
    _named("subjectOf2:SUBJ/investigationCharacteristic", "3", _KOREAN_CHARACTERISTICS, _value("C.5.4.KR.1")),
)
# An e-mail address that is unknown keeps its scheme, without the colon.
REPORTER_CONTACT = (
    hl7.leaf("telecom", "FDA.C.2.r.2.8", {}, fixed='value="mailto"', where="@nullFlavor and @value='mailto'"),
)
REPORTER = (hl7.coded("asQualifiedEntity/code", "C.2.r.4.KR.1", where=_of_list("", "kr_professions")),)
SENDER = (hl7.coded("asQualifiedEntity/code", "C.3.1.KR.1", where=_of_list("", "kr_institutions")),)
STUDY = (
    _application("FDA.C.5.5a", 1),
    _application("FDA.C.5.5b", 2),
    _application("FDA.C.5.6.r", 3, each="FDA.C.5.6"),
)
PATIENT = (
    _named("subjectOf2:SBJ/observation", "C17049", _NCI, _value("FDA.D.11.r.1"), each="FDA.D.11.r"),
    _named("subjectOf2:SBJ/observation", "C16564", _NCI, _value("FDA.D.12")),
)
REACTION = (_named("outboundRelationship2:PERT/observation", "7", _FDA_OBSERVATIONS, hl7.flag("FDA.E.i.3.2h")),)
ASSESSMENT = (
    Node(
        "component/causalityAssessment",
        hl7.kind(19, 20),
        _value("FDA.G.k.1.a"),
        hl7.link("subject2:SUBJ/productUseReference/id", "drug"),
        where=_of_list("h:value/", "fda_roles"),
        each="FDA.G.k.roles",
    ),
)
# It shares its node with G.k.10.r, whose digits mean something else.
DRUG = (
    Node(
        "outboundRelationship2:REFR/observation",
        hl7.kind(19, 9),
        _value("FDA.G.k.10a"),
        where=f"{_of_list('h:value/', 'fda_products')} or h:value/@nullFlavor='NA'",
    ),
)
MANUFACTURED = (_characteristic("C94031", _value("FDA.G.k.10.1"), each="FDA.G.k.10.1.r"),)
PRODUCT = (
    Node(
        "part/partProduct",
        hl7.coded("code", "FDA.G.k.12.r.6"),
        hl7.text("name", "FDA.G.k.12.r.4", where="1", also=("FDA.G.k.12.r.5",)),
        hl7.text("name", "FDA.G.k.12.r.5", where="2"),
        Node(
            "asManufacturedProduct",
            Node(
                "manufacturerOrganization",
                hl7.text("name", "FDA.G.k.12.r.7.1a"),
                Node(
                    "addr",
                    *(
                        hl7.text(tag, f"FDA.G.k.12.r.7.1{letter}")
                        for letter, tag in zip("bcde", ("streetAddressLine", "city", "state", "country"), strict=True)
                    ),
                ),
            ),
            _characteristic("C54026", hl7.flag("FDA.G.k.12.r.1")),
            _characteristic("C54592", _value("FDA.G.k.12.r.2.r"), each="FDA.G.k.12.r.2"),
            _characteristic("C54451", _value("FDA.G.k.12.r.3.r"), each="FDA.G.k.12.r.3"),
            _characteristic("C54595", _value("FDA.G.k.12.r.8")),
            _characteristic("C54594", _value("FDA.G.k.12.r.11.r"), each="FDA.G.k.12.r.11"),
            Node(
                "subjectOf:SBJ/characteristic",
                hl7.coded("code", "FDA.G.k.12.r.10"),
                where=_of_list("h:code/", "device_operators"),
            ),
        ),
        hl7.text("instanceOfKind/productInstanceInstance/lotNumberText", "FDA.G.k.12.r.9"),
        each="FDA.G.k.12.r",
    ),
)
LOT = (
    Node(
        "part/partDeviceInstance",
        hl7.text("lotNumberText", "G.k.2.2.EU.9.r.4"),
        Node(
            "asInstanceOfKind/kindOfMaterialKind",
            hl7.coded("code", "G.k.2.2.EU.9.r.3", always=True),
            hl7.text("name", "G.k.2.2.EU.9.r.1"),
        ),
        each="G.k.2.2.EU.9.r",
    ),
)
# Where the dose was given, which FDA's own files state.
DOSAGE = (hl7.text("performer/assignedEntity/representedOrganization/addr/country", "FDA.G.k.4.r.country"),)
