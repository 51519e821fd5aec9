"""What each receiver's file holds, and that its own fields come back from it."""

import base64
from dataclasses import replace as changed

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from app import e2b
from app.case.fields import REGIONAL_FIELDS
from app.case.model import Assessment, Code, Drug, Investigation
from app.e2b.units import is_ucum
from app.io.sources import in_memory
from app.receivers import LISTS, RECEIVERS
from app.settings import Product, Settings
from app.terminology.code_tables import CodeTable, Entry
from inference.analysis import Quantity
from tests.app.e2b.regional_cases import CASE, found, prepared, written
from tests.app.e2b.test_receiver_rules import ABROAD, BA_BE, IND, KR_TRIAL, KR_USE, OURS, TRIAL, packed

REGULATORS = [name for name, each in RECEIVERS.items() if each.channels]
TABLES = {
    "edqm_routes": CodeTable("7", {"oral": Entry("ROA-20000001", "Oral use")}),
    "edqm_forms": CodeTable("7", {"tablet": Entry("PDF-10000001", "Tablet")}),
    "mfds_products": CodeTable("1", {"listex": Entry("201900007", "Listex")}),
    "mfds_substances": CodeTable("1", {"warfarin": Entry("M000002", "warfarin")}),
}
ADDRESS = "/*/h:receiver//@extension | /*/*/h:receiver//@extension"


def read(xml):
    (record,) = e2b.read(in_memory("in.xml", xml))
    return msgspec.json.decode(msgspec.json.encode(record.case), type=type(CASE))


def value_of(xml, code):
    return found(xml, f"//*[h:code/@code='{code}']/h:value/@*[name()='code' or name()='value' or name()='nullFlavor']")


@pytest.mark.parametrize(
    ("to", "changes", "real", "test"),
    [
        ("ich", {}, "AGENCY AGENCY", "AGENCY AGENCY"),
        ("faers", {}, "CDER ZZFDA", "CDER ZZFDATST"),
        ("faers", IND, "CDER_IND ZZFDA_PREMKT", "CDER_IND ZZFDATST_PREMKT"),
        ("faers", IND | {"report.fda_channel": "IND_at_CBER"}, "CBER_IND ZZFDA_PREMKT", "CBER_IND ZZFDATST_PREMKT"),
        ("faers", BA_BE, "CDER_IND_EXEMPT_BA_BE ZZFDA_PREMKT", "CDER_IND_EXEMPT_BA_BE ZZFDATST_PREMKT"),
        ("eudravigilance", {}, "EVHUMAN EVHUMAN", "EVTEST EVTEST"),
        ("eudravigilance", TRIAL, "EVCTMPROD EVCTMPROD", "EVCTMTEST EVCTMTEST"),
        ("mfds", {}, "MFDS-O-KR MFDS-O-KR", "MFDS-T-KR MFDS-T-KR"),
        ("mfds", ABROAD, "MFDS-O-FR MFDS-O-FR", "MFDS-T-FR MFDS-T-FR"),
        ("mfds", KR_TRIAL, "MFDS-O-CT MFDS-O-CT", "MFDS-T-CT MFDS-T-CT"),
        ("mfds", KR_TRIAL | ABROAD, "MFDS-O-CF MFDS-O-CF", "MFDS-T-CF MFDS-T-CF"),
        ("mfds", KR_USE, "MFDS-O-CU MFDS-O-CU", "MFDS-T-CU MFDS-T-CU"),
    ],
)
def test_a_case_is_addressed_by_what_it_is(to, changes, real, test, r3_schema):
    files = [written(to, changes | {"account.testing": testing}, tables=TABLES) for testing in (False, True)]
    assert [" ".join(found(xml, ADDRESS)) for xml in files] == [real, test]
    r3_schema.assertValid(etree.fromstring(files[0]))
    assert found(files[0], "/*/@xsi:schemaLocation")[0].endswith("MCCI_IN200100UV01.xsd")


def test_a_file_holds_one_address_unless_its_receiver_mixes_them():
    def stops(to, other):
        first = e2b.check_for(*prepared(to))
        return [gap.element for gap in e2b.check_for(*prepared(to, other), first).gaps if gap.blocking]

    assert (stops("faers", IND), stops("faers", {}), stops("mfds", ABROAD)) == (["N.1.4"], [], [])


def test_fda_is_told_what_is_unknown_and_nothing_is_made_up():
    xml = written("faers")
    codes = ("C54588", "C156384", "C17049", "C16564", "7")
    assert [value_of(xml, code) for code in codes] == [["1"], ["NI"], ["UNK"], ["UNK"], ["NI"]]
    assert found(xml, "//h:telecom[@value='mailto']/@nullFlavor") == ["NASK"]
    assert {"fax:+1 556", "mailto:i@x.example"} <= set(found(xml, "//h:telecom/@value"))
    assert value_of(written("faers", {"report.expedited": False}), "C54588") == ["2"]
    assert value_of(written("faers", IND | {"reactions.criteria": ("life_threatening",)}), "C54588") == ["6"]
    assert b"nullFlavor" not in etree.tostring(
        found(written("faers", {"reporter.email": "a@b.example"}), "//h:telecom")[0]
    )


def test_masking_for_fda_keeps_the_sender_and_says_that_the_e_mail_is_withheld():
    outgoing, batch = prepared("faers", {"reporter.email": "a@b.example"})
    report = e2b.check_for(outgoing, changed(batch, masked=True)).message.report
    assert (report["C.2.r"][0]["FDA.C.2.r.2.8@null"], report["C.3.3.5"]) == ("MSK", "Lindqvist")


def test_eudravigilance_always_gets_its_masking_and_its_list_versions():
    text = 'codeSystem="2.16.840.1.113883.3.989.2.1.1.2" codeSystemVersion="1.0">'
    xml = written("eudravigilance", {"narrative": text})
    assert not any(word in xml for word in (b"Okafor", b"Lindqvist", b"Dover")) and b"Busan" in xml and b"i@x" in xml
    assert set(found(xml, "//*[contains(@codeSystem, '3.989.2.1.1.')]/@codeSystemVersion")) == {"2.0"}
    assert read(xml).narrative == text
    assert found(xml, "//h:lotNumberText/@nullFlavor") == ["UNK"]
    assert not found(written("mfds", {"drugs": read(xml).drugs}), "//h:lotNumberText")


@pytest.mark.parametrize("to", REGULATORS)
def test_routes_and_forms_leave_as_edqms_terms_or_as_words(to):
    def said(xml):
        return [(each.get("code"), each.get("codeSystemVersion"), each[0].text) for each in found(xml, coded)]

    coded = "//h:routeCode | //h:formCode"
    assert said(written(to, tables=TABLES)) == [("ROA-20000001", "7", "oral"), ("PDF-10000001", "7", "Tablets")]
    assert said(written(to)) == [(None, None, "oral"), (None, None, "Tablets")]
    assert said(written(to, {"drugs.dosages.route": "by bee"}, tables=TABLES))[0] == (None, None, "by bee")
    assert said(written(to, {"drugs": read(written("ich")).drugs}, tables=TABLES))[0][0] == "ROA-20000001"
    assert said(written("ich", tables=TABLES))[0][0] == "048"


def assessed(to, changes):
    """Each assessment's assessor, method and result, as a code or in words."""
    parts = ("h:author//h:code", "h:methodCode", "h:value")
    return [
        tuple(
            next(iter(each.xpath(f"{part}/@code | {part}//text()", namespaces={"h": "urn:hl7-org:v3"})), None)
            for part in parts
        )
        for each in found(written(to, changes), "//h:causalityAssessment[h:code/@code='39']")
    ]


WORDED, THEIRS = ("Sender", "WHO-UMC", "possible"), Assessment("unlikely", source="reporter")


@pytest.mark.parametrize(
    ("to", "changes", "sent"),
    [
        ("faers", {}, [WORDED]),
        ("faers", IND, [WORDED, ("Sponsor", "FDA", "Suspected")]),
        ("eudravigilance", {}, [WORDED, ("4", "1", "1")]),
        ("eudravigilance", TRIAL, [WORDED, ("2", "1", "1")]),
        ("eudravigilance", {"assessments": (THEIRS,)}, [("Primary source", None, "unlikely"), ("5", "1", "2")]),
        ("eudravigilance", {"assessments.method": "Naranjo"}, [("Sender", "Naranjo", "possible")]),
        ("eudravigilance", {"assessments.result": "conditional"}, [("Sender", "WHO-UMC", "conditional")]),
        ("mfds", {}, [("Sender", "1", "3")]),
        ("mfds", {"assessments": (THEIRS,)}, [("Primary source", None, "unlikely")]),
        ("mfds", KR_TRIAL, [("Sender", "2", "1")]),
        ("mfds", ABROAD, [WORDED]),
    ],
)
def test_an_assessment_leaves_in_its_regions_form(to, changes, sent):
    assert assessed(to, {"assessments": (OURS,)} | changes) == sent


def test_one_regions_codes_reach_another_as_words_or_not_at_all():
    korean = read(written("mfds", {"assessments": (OURS,)}))
    parts = {name: getattr(korean, name) for name in ("assessments", "drugs", "reactions", "kept")}
    assert assessed("faers", parts) == [WORDED] and assessed("mfds", parts) == [("Sender", "1", "3")]
    assert b"5.1.10." not in written("faers", parts) + written("eudravigilance", parts)


def codes(xml):
    return found(xml, "//h:kindOfProduct/h:code/@code | //h:ingredientSubstance/h:code/@code")


def test_a_drug_is_coded_by_the_reviewer_then_the_register_then_the_lists():
    own = (
        Product(("Valmox", "valmoxetine"), "valmoxetine", "1", "KR", "201900005"),
        Product(("Valmox",), "valmoxetine", "NDA1", "US", "0001-0002"),
    )
    drugs = (
        *CASE.drugs,
        *(Drug(name, "concomitant") for name in ("Valmox 5 mg", "Listex", "Warfarin", "valmoxetine", "Unlisted")),
        Drug("Coumex", "concomitant", Code("ATC", term="warfarin")),
    )
    changes = {"site.products": own, "drugs": drugs}
    assert codes(written("mfds", changes, tables=TABLES)) == ["201900001", "201900005", "201900007", *["M000002"] * 2]
    assert codes(written("faers", changes, tables=TABLES)) == ["0001-0002"] * 2
    assert not codes(written("eudravigilance", changes, tables=TABLES))


def test_an_imported_substance_code_does_not_pass_to_another_substance():
    (drug,) = read(written("faers", {"drugs.code": Code("E2B", term="one"), "drugs.unii": "AAAAAAAAAA"})).drugs
    assert codes(written("faers", {"drugs": (drug,)})) == ["AAAAAAAAAA"]
    assert not codes(written("faers", {"drugs": (replace(drug, code=Code("E2B", term="other")),)}))


def test_attachments_are_unpacked_and_mfds_gets_none_that_it_refuses():
    xml = written("faers", packed("y8jMyckHAA=="))
    assert [base64.b64decode(each.text) for each in found(xml, "//h:document/h:text[not(@compression)]")] == [b"hillo"]
    link = {"kept.C.1.6.1.r": [{"C.1.6.1.r.1": "Scan", "C.1.6.1.r.2@file": "scan.pdf"}]}
    assert [len(found(written(to, link), "//h:document/h:text")) for to in ("ich", "mfds")] == [1, 0]


def test_a_test_is_found_by_meddras_system_and_mfds_gets_only_ucum():
    tests = tuple(Investigation(unit, value=Quantity(7, unit)) for unit in ("g/dL", "titre"))
    assert len(found(written("ich", {"tests": tests}), "//h:code[@codeSystem='2.16.840.1.113883.6.163']")) == 2
    xml = written("mfds", {"tests": tests})
    assert found(xml, "//h:center/@unit") == ["g/dL"] and b">7 titre<" in xml
    assert all(map(is_ucum, ("10*9/L", "mm[Hg]", "/min", "mL/min/{1.73_m2}", "U/L", "1", "kg/m2", "[iU]/L", "%")))
    assert not any(map(is_ucum, ("mmHg", "IU/L", "bpm", "x10^9/L", "")))


def test_an_amendment_is_a_first_report_to_a_receiver_that_never_had_the_case():
    amended = {"out.change": ("amendment", "Typo")}
    assert [b"Typo" in written("faers", amended | {"out.sent_before": each}) for each in (True, False)] == [True, False]


def example(element):
    return {"flag": False, "several": "11; 22"}.get(element.kind, "77")


PATHS = {"dosages": "drugs.dosages"}
OWN_FIELDS = [
    (name, each, value)
    for name, receiver in RECEIVERS.items()
    for each in receiver.elements
    if each.kind != "missing" and each.section != "account" and each.at != ("_channel",)
    for value in (LISTS[each.list].codes if each.kind == "choice" else [example(each)])
]


@pytest.mark.parametrize(("to", "element", "value"), OWN_FIELDS, ids=[f"{e.name}-{v}" for _, e, v in OWN_FIELDS])
def test_a_receivers_field_reaches_it_alone_and_comes_back(to, element, value, r3_schema):
    path, channel = PATHS.get(element.section, element.section), next(iter(element.channels), None)
    base = {"foreign": ABROAD, "trials": KR_TRIAL}.get(channel, {}) | {"patient.race": "White"}
    changes = base | {f"{path}.{element.name}": value}
    xml = written(to, changes)
    r3_schema.assertValid(etree.fromstring(xml))
    part = back = read(xml)
    for step in path.split("."):
        part = inner[0] if isinstance(inner := getattr(part, step), tuple) else inner
    assert part.regional[element.name] == value
    assert all(written(other, changes) == written(other, base) for other in RECEIVERS if other != to)
    as_imported = {
        name: getattr(back, name) for name in ("kept", "report", "reporter", "patient", "reactions", "drugs")
    }
    assert read(written(to, as_imported | {"report.day_zero": "2024-12-10"})).patient.regional == back.patient.regional


def test_a_cleared_field_takes_the_imported_value_out():
    back = read(written("faers", {"patient.race": "Asian", "drugs.device_lot": "L-1"}))
    parts = {name: getattr(back, name) for name in ("kept", "patient", "drugs")}
    assert b"L-1" in written("faers", parts) and b"L-1" not in written("ich", parts)
    xml = written("faers", parts | {"patient.race": None, "drugs.device_lot": None})
    assert value_of(xml, "C17049") == ["UNK"] and b"L-1" not in xml


TYPED = st.fixed_dictionaries(
    {},
    optional={
        f"{PATHS.get(section, section)}.{spec.name}": st.none()
        | (
            st.sampled_from(spec.choices or (True, False))
            if spec.kind != "text"
            else st.text(max_size=6) | st.just("NA")
        )
        for section in ("report", "reporter", "patient", "parent", "reactions", "drugs", "dosages")
        for spec in REGIONAL_FIELDS[section]
    },
)


@settings(max_examples=25)
@given(TYPED)
def test_whatever_is_typed_into_the_receivers_fields_leaves_valid(r3_schema, typed):
    for to in REGULATORS:
        r3_schema.assertValid(etree.fromstring(written(to, typed, draft=True)))


def test_settings_without_receivers_have_the_general_one():
    stored = msgspec.json.decode('{"sender_id": "A", "receiver_id": "B"}', type=Settings)
    assert [each.receiver for each in stored.accounts] == ["ich"]
