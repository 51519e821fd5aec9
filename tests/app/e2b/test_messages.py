"""E2B in and out, on cases and files made here."""

import io
import re
from datetime import UTC, datetime

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from msgspec.structs import replace

from app import e2b
from app.case import fields
from app.case.followup import merged_case
from app.case.model import (
    CRITERIA,
    Assessment,
    Case,
    Code,
    Condition,
    Dosage,
    Drug,
    Investigation,
    Parent,
    Patient,
    Reaction,
    Report,
    Reporter,
)
from app.case.outgoing import OutgoingCase
from app.case.records import Failure, Record
from app.e2b.elements import RULES, UNITS
from app.e2b.masking import mask
from app.errors import UserError
from app.settings import Settings
from inference.analysis import Quantity

SITE = Settings("Hôpital Nord", "FR", "regional_centre", "NORD", "AGENCY")
MELAENA, RASH = Code("MedDRA", "10027141", "Melaena", "27.0"), Code("MedDRA", "10037844", "Rash", "27.0")
DOSAGE = Dosage(Quantity(5, "mg", "administration"), Quantity(12, "h"), "2024-01", "2024-03-03", route="oral", lot="A1")
CASE = Case(
    "sheet",
    "A-7",
    "She had black stools & a rash <after> warfarin,\r\nand the bleeding killed her.",
    report=Report("spontaneous", day_zero="2024-03-10", expedited=True, country="FR"),
    reporter=Reporter("Ana", "Okafor", "Clinique du Parc", "+33 1 23 45 #6", qualification="physician", country="FR"),
    patient=Patient("MD", "H-4471", "1952-02-01", sex="female", death_date="2024-03-05"),
    seriousness={name: name == "death" for name in CRITERIA},
    reactions=(
        Reaction("black stools", start="2024-03-03", outcome="fatal", code=MELAENA, criteria=("death",)),
        Reaction("rash", outcome="recovered", code=RASH),
    ),
    drugs=(Drug("warfarin", "suspect", action="withdrawn", dosages=(DOSAGE,)), Drug("Ramipril", "concomitant")),
    tests=(Investigation("Hb", "2024-03-03", value=Quantity(7.1, "g/dL", comparator="<")),),
    assessments=(Assessment("probable", "warfarin", "black stools", "Naranjo", rechallenge="recurred"),),
)
WRITERS = pytest.mark.parametrize("write", [e2b.write_r3, e2b.write_r2])


def written(*cases, write=e2b.write_r3, site=SITE, change=None, **options):
    out = io.BytesIO()
    outgoing = (OutgoingCase(case, number, 1, "signed_off", change=change) for number, case in enumerate(cases, 1))
    gaps = write(outgoing, out, e2b.Batch("B1", datetime(2025, 1, 2, 3, 4, 5, tzinfo=UTC), site, **options))
    return out.getvalue(), gaps


def found(xml, path):
    return etree.fromstring(xml).xpath(path, namespaces={"h": "urn:hl7-org:v3"})


def observed(xml, code, rest="@value"):
    return found(xml, f"//h:observation[h:code/@code='{code}']/h:value/{rest}")


def stops(case, site=SITE):
    gaps = e2b.check(OutgoingCase(case, 1, 1, "signed_off"), site)
    return [(gap.element, gap.section, gap.index, gap.field) for gap in gaps if gap.blocking]


def changed(case, section, index=None, **values):
    part = getattr(case, section)
    if index is None:
        return replace(case, **{section: replace(part, **values)})
    return replace(case, **{section: (*part[:index], replace(part[index], **values), *part[index + 1 :])})


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("e2b") / "in.xml"

    def save(xml):
        path.write_bytes(xml.encode() if isinstance(xml, str) else xml)
        return path

    return save


@pytest.fixture(scope="module")
def imported(saved):
    """The one case of a file, as the store would hand it back."""

    def read(xml):
        (record,) = e2b.read(saved(xml))
        return msgspec.json.decode(msgspec.json.encode(record.case), type=Case)

    return read


@pytest.fixture(scope="module")
def xsd(shared):
    return shared / "e2b/r3/schemas/multicacheschemas/MCCI_IN200100UV01.xsd"


@pytest.fixture(scope="module")
def valid(shared, xsd):
    schema, dtd = etree.XMLSchema(etree.parse(xsd)), etree.DTD(shared / "e2b/r2/ich-icsr-v2_1.xml-syntax.dtd")

    def check(xml):
        root = etree.fromstring(xml)
        (dtd if root.tag == "ichicsr" else schema).assertValid(root)

    return check


def test_a_complete_case_passes_and_comes_back(imported):
    assert stops(CASE) == []
    case = imported(written(CASE)[0])
    assert (case.id, case.report.worldwide_id, case.narrative) == ("FR-NORD-A-7-1", "FR-NORD-A-7-1", CASE.narrative)
    assert (case.report.received, case.report.day_zero) == ("2024-03-10", None)
    assert (replace(case.reporter, kept={}), case.patient) == (CASE.reporter, CASE.patient)
    for section in ("reactions", "tests", "assessments"):
        assert tuple(replace(each, kept={}) for each in getattr(case, section)) == getattr(CASE, section)
    assert [(drug.name, drug.role) for drug in case.drugs] == [("warfarin", "suspect"), ("Ramipril", "concomitant")]
    assert replace(case.drugs[0].dosages[0], kept={}) == DOSAGE


def test_unknown_values_are_null_flavours_or_gaps():
    bare = Case("text", "T1", "Rash.", reactions=(Reaction("rash"),), drugs=(Drug("X"),))
    xml, gaps = written(bare, site=Settings(), draft=True)
    assert found(xml, "//h:player1/h:name/@nullFlavor") == ["UNK"]
    assert (observed(xml, 34, "@nullFlavor"), observed(xml, 27, "@code")) == (["NI"], ["0"])
    assert observed(xml, 29, "@code") == found(xml, "//h:availabilityTime | //h:causalityAssessment") == []
    assert {gap.element for gap in gaps} == {
        *(
            "N.1.3",
            "N.1.4",
            "C.3.1",
            "C.3.2",
            "C.3.4.5",
            "C.1.3",
            "C.1.4",
            "C.1.7",
            "C.2.r.3",
            "D.1",
            "E.i.2.1b",
            "G.k.1",
        )
    }


@WRITERS
def test_only_a_draft_says_that_it_is_one(write):
    assert b"DRAFT" not in written(CASE, write=write)[0]
    xml = written(CASE, write=write, draft=True)[0]
    assert b"<!-- DRAFT" in xml
    assert found(xml, "/*/h:id/@extension | //messagenumb/text()") == ["DRAFT-B1"]


@pytest.mark.parametrize("reactions", [(), (Reaction("fever"), Reaction("rash"))])
def test_a_death_that_no_reaction_carries_still_leaves(reactions):
    case = Case("VAERS", "1", "Died.", seriousness={"death": True}, reactions=reactions)
    assert observed(written(case, draft=True)[0], 34) == ["true"] * (len(reactions) or 1)
    assert found(written(case, write=e2b.write_r2, draft=True)[0], "//seriousnessdeath/text()") == ["1"]


@pytest.mark.parametrize(
    ("dose", "quantity", "text"),
    [
        (Quantity(1000, "mg", "administration"), ["1000", "mg"], []),
        (Quantity(0.5, "mg/kg", "administration"), ["0.5", "mg/kg"], []),
        (Quantity(1500, "mg/d", "total"), [], ["Dose: 1500 mg/d (the dose is a total)"]),
        (Quantity(500, "mg", "strength"), [], ["Dose: 500 mg (the dose is a strength)"]),
        (Quantity(4, "g", comparator=">"), [], ["Dose: >4 g"]),
    ],
)
def test_only_one_administration_leaves_as_a_dose(dose, quantity, text):
    xml, _ = written(changed(CASE, "drugs", 0, dosages=(Dosage(dose),)))
    assert (found(xml, "//h:doseQuantity/@*"), found(xml, "//h:substanceAdministration/h:text/text()")) == (
        quantity,
        text,
    )


def test_what_has_no_element_leaves_in_words():
    case = replace(
        changed(CASE, "reactions", 1, site="arm", severity="mild"),
        sections={"Allergies": "Penicillin", "Tests": "x" * 2001},
        history=(Condition("asthma", start="1990"),),
        drugs=(*CASE.drugs, Drug("vitamin K", "treatment"), Drug("aspirin", "past")),
    )
    xml, _ = written(case)
    assert observed(xml, 29, "h:originalText/text()") == ["black stools", "rash (arm, mild)"]
    assert observed(xml, 18, "text()") == ["asthma; Start: 1990\nAllergies: Penicillin"]
    assert found(xml, "//h:component1//h:value/text()") == ["vitamin K – Given for the reaction"]
    assert found(xml, "//h:organizer[h:code/@code='2']//h:name/text()") == ["aspirin"]
    assert found(xml, "//h:investigationEvent/h:text/text()") == [f"{CASE.narrative}\n\n{'x' * 2001}"]
    assert stops(case) == []


@pytest.mark.parametrize(
    ("section", "index", "values", "element", "field"),
    [
        ("report", None, {"day_zero": None}, "C.1.4", "day_zero"),
        ("report", None, {"day_zero": "2024-03"}, "C.1.4", "day_zero"),
        ("report", None, {"latest_information": "2024-03-09"}, "C.1.5", "latest_information"),
        ("report", None, {"report_type": None}, "C.1.3", "report_type"),
        ("reporter", None, {"country": None}, "C.2.r.3", "country"),
        ("reporter", None, {"family_name": "x" * 61}, "C.2.r.1.4", "family_name"),
        ("patient", None, {"death_date": "1950"}, "D.9.1", "death_date"),
        ("reactions", 1, {"code": None}, "E.i.2.1b", "code"),
        ("reactions", 1, {"code": Code("HPO", "10000001", "Rash")}, "E.i.2.1b", "code"),
        ("reactions", 1, {"code": replace(RASH, version="20.1")}, "E.i.2.1b", "code"),
        ("reactions", 1, {"start": "2999"}, "E.i.4", "start"),
        ("reactions", 0, {"end": "2024-02"}, "E.i.5", "end"),
        ("reactions", 1, {"outcome": "fatal"}, "E.i.7", "outcome"),
        ("reactions", 0, {"outcome": "recovered"}, "E.i.7", "outcome"),
        ("drugs", 1, {"role": None}, "G.k.1", "role"),
        ("drugs", 0, {"role": "concomitant"}, "G.k.1", "role"),
    ],
)
def test_each_finding_leads_to_its_field(section, index, values, element, field):
    assert stops(changed(CASE, section, index, **values))[0] == (element, section, index, field)


def test_a_finding_names_its_regimen_in_plain_words():
    case = changed(CASE, "drugs", 0, dosages=(DOSAGE, Dosage(start="2024-03-02", end="2024-03-01")))
    (gap,) = e2b.check(OutgoingCase(case, 1, 1, "signed_off"), SITE)
    assert (gap.section, gap.index, gap.dosage, gap.field) == ("dosages", 0, 1, "end")
    assert gap.message == "warfarin: The end of the drug lies before the start of the drug."


def test_expedited_follows_the_profile_only_once_seriousness_is_confirmed():
    case = changed(CASE, "report", expedited=None)
    assert found(written(case)[0], "//h:observationEvent[h:code/@code='23']/h:value/@value") == ["true"]
    assert stops(replace(case, seriousness={"death": True})) == [("C.1.7", "report", None, "expedited")]


@WRITERS
def test_masking_withholds_the_reporter_and_the_record_number(write, imported):
    xml, _ = written(CASE, write=write, masked=True)
    assert not any(secret in xml for secret in (b"Ana<", b"Okafor", b"Clinique", b"23 45", b"H-4471"))
    case = imported(xml)
    assert (case.patient.initials, case.patient.birth_date, case.reporter.country) == ("MD", "1952-02-01", "FR")
    assert found(written(case, draft=True)[0], "//h:family/@nullFlavor") == ["MSK"]


def test_the_e_mail_and_the_literature_reference_leave_and_come_back(imported, valid):
    case = changed(changed(CASE, "reporter", email="ana@example.org"), "report", literature="Roe A. J Invent. 2020")
    xml, _ = written(case)
    valid(xml)
    back = imported(xml)
    assert (back.reporter.email, back.report.literature) == ("ana@example.org", "Roe A. J Invent. 2020")
    assert imported(written(case, write=e2b.write_r2)[0]).report.literature == "Roe A. J Invent. 2020"
    for write in (e2b.write_r3, e2b.write_r2):
        assert not any(b"ana@" in written(each, write=write, masked=True)[0] for each in (case, back))
    emptied, _ = written(changed(changed(back, "reporter", email=None), "report", literature=None))
    assert b"ana@" not in emptied and b"Roe A" not in emptied


def test_masking_follows_the_eus_three_lists(shared):
    with (shared / "e2b/regional/regional-rules.tsv").open(encoding="utf-8") as table:
        rows = {row[4].strip(): row[1].split() for row in (line.split("\t") for line in table) if row[0] == "EU"}

    def listed(source):
        spans = (re.fullmatch(r"(.*\.)(\d+)(?:-(\d+))?", each).groups() for each in rows[source])
        return [f"{stem}{n}" for stem, low, high in spans for n in range(int(low), int(high or low) + 1)]

    masked, left_out, kept = (listed(f"E2 table {number}") for number in (1, 2, 3))
    assert (len(masked), len(left_out)) == (13, 11)
    held = dict.fromkeys((*masked, *left_out, *kept, "D.10.2.1", "C.3.2"), "x")
    reporter = {key: held.pop(key) for key in list(held) if key.startswith("C.2.r")}
    mask(report := held | {"C.2.r": [reporter]})
    assert reporter | {key: value for key, value in report.items() if key != "C.2.r"} == {
        **{f"{element}@null": "MSK" for element in masked},
        **dict.fromkeys((*kept, "D.10.2.1", "C.3.2"), "x"),
    }


@WRITERS
@pytest.mark.parametrize("draft", [True, False])
def test_masking_withholds_the_parents_name_and_leaves_the_city(write, draft, imported):
    case = changed(replace(CASE, parent=Parent("Zofia Lis", sex="female")), "reporter", kept={"C.2.r.2.4": "Valmont"})
    for each in (case, imported(written(case)[0])):
        xml, _ = written(each, write=write, masked=True, draft=draft)
        assert b"Zofia" not in xml and b"Valmont" in xml
        assert imported(xml).kept["D.10.1@null"] == "MSK"


@WRITERS
def test_a_code_of_another_list_fills_no_field_and_is_not_sent_as_ichs(write, saved):
    ichs, other = b'"2.16.840.1.113883.3.989.2.1.1.%d"', b'"2.16.840.1.113883.3.989.5.1.99"'
    xml = written(changed(CASE, "drugs", 0, situations=("overdose",)))[0]
    assert next(e2b.read(saved(xml))).case.drugs[0].situations == ("overdose",)
    (record,) = e2b.read(saved(xml.replace(ichs % 17, other).replace(ichs % 15, other)))
    assert (record.case.drugs[0].situations, record.case.drugs[0].action) == ((), None)
    assert sum("not ICH's" in warning for warning in record.warnings) == 2
    for draft in (True, False):
        xml, gaps = written(record.case, write=write, draft=draft)
        again = next(e2b.read(saved(xml))).case.drugs[0]
        assert (again.situations, again.action) == ((), None) and b"overdose" not in xml
        assert "G.k.10.r" in {gap.element for gap in gaps}
    xml, _ = written(changed(record.case, "drugs", 0, situations=("overdose",)))
    assert next(e2b.read(saved(xml))).case.drugs[0].situations == ("overdose",)


@pytest.mark.parametrize(
    ("unit", "sent"),
    [("U", None), ("U/kg", None), ("Gy", None), ("mg/h", None), ("mg/mL", None), ("ml", "mL"), ("[IU]/kg", "[iU]/kg")],
)
def test_a_dose_leaves_in_a_unit_of_ichs_list_or_in_words(unit, sent, imported):
    typed = changed(CASE, "drugs", 0, dosages=(Dosage(Quantity(12, unit, "administration")),))
    came = imported(written(CASE)[0].replace(b'value="5" unit="mg"', f'value="12" unit="{unit}"'.encode()))
    for case in (typed, changed(came, "report", day_zero="2024-03-10")):
        xml, gaps = written(case)
        assert found(xml, "//h:doseQuantity/@unit") == [sent] * bool(sent) and not any(gap.blocking for gap in gaps)
        assert found(xml, "//h:substanceAdministration/h:text/text()") == [f"Dose: 12 {unit}"] * (not sent)


def test_every_unit_that_a_final_file_may_hold_is_in_ichs_lists(shared):
    listed = {line.split("\t")[2] for line in (shared / "e2b/regional/ich-units.tsv").read_text().splitlines()}
    closed = [RULES[element] for element in UNITS if RULES[element].kind != "unit"]
    assert len(closed) == 11
    assert {unit.replace("\\", "") for rule in closed for unit in rule.spelling.pattern.split("|")} == listed - {"ucum"}


def test_an_age_in_decades_leaves_in_ichs_spelling(imported):
    case = changed(CASE, "patient", birth_date=None, age=Quantity(7, "{Decade}"))
    r2 = written(case, write=e2b.write_r2)[0]
    assert found(r2, "//patientonsetageunit/text()") == ["800"]
    assert [observed(written(each)[0], 3, "@unit") for each in (case, imported(r2))] == [["10.a"]] * 2


@WRITERS
@pytest.mark.parametrize(
    ("born", "age", "sent", "comment"),
    [
        ("1952-02-01", Quantity(72, "a"), "birth_date", "Patient – Age: 72 years\n\nPatient – Age group: elderly"),
        ("1952", Quantity(72, "a"), "age", "Patient – Age group: elderly"),
        (None, Quantity(72, "a"), "age", "Patient – Age group: elderly"),
        (None, None, "age_group", None),
    ],
)
def test_only_the_most_precise_age_has_an_element(write, born, age, sent, comment, imported):
    xml, gaps = written(changed(CASE, "patient", birth_date=born, age=age, age_group="elderly"), write=write)
    case = imported(xml)
    assert [name for name in ("birth_date", "age", "age_group") if getattr(case.patient, name)] == [sent]
    assert case.report.sender_comment == comment and not any(gap.blocking for gap in gaps)


def test_a_correction_replaces_only_its_own_elements(imported):
    xml = written(CASE)[0].replace(b'<low value="20240303"/>', b'<low value="202403031430+0100"/>')
    case = changed(imported(xml), "reactions", 0, name="melaena", end="2024-03-05")
    case = changed(changed(case, "patient", sex=None), "assessments", 0, reaction="melaena")
    xml, _ = written(case, draft=True)
    assert found(xml, "//h:observation[h:code/@code='29']/h:effectiveTime/*/@value") == [
        "202403031430+0100",
        "20240305",
    ]
    assert found(xml, "//h:administrativeGenderCode") == []
    assert imported(xml).assessments[0].reaction == "melaena"


def test_a_removed_reaction_leaves_no_link_behind(imported):
    case = imported(written(CASE)[0])
    xml, _ = written(replace(case, reactions=case.reactions[1:]), draft=True)
    assert found(xml, "//h:adverseEffectReference | //h:actReference") == []


def test_a_case_sent_on_keeps_its_worldwide_id_and_names_the_earlier_sender(imported):
    case = changed(imported(written(CASE)[0]), "report", day_zero="2024-04-01")
    onward = imported(written(case, site=Settings("Firm", "KR", "company", "FIRM", "MFDS"))[0])
    assert (onward.id, onward.report.received) == ("KR-FIRM-FR-NORD-A-7-1-1", "2024-04-01")
    assert onward.report.worldwide_id == onward.report.other_id == "FR-NORD-A-7-1"
    assert e2b.message_id(OutgoingCase(case, 9, 1, "signed_off"), SITE) == "FR-NORD-A-7-1"


def test_a_follow_up_that_reuses_an_id_links_to_the_right_reaction(imported):
    later = replace(changed(CASE, "assessments", 0, reaction="rash", result="possible"), reactions=CASE.reactions[1:])
    case = merged_case([imported(written(CASE)[0]), imported(written(later)[0])])
    pairs = [(each.reaction, each.result) for each in imported(written(case)[0]).assessments]
    assert pairs == [("black stools", "probable"), ("rash", "possible")]


def test_a_faulty_value_that_no_field_shows_stays_in_a_draft_only(saved):
    (record,) = e2b.read(saved(written(CASE)[0].replace(b"19520201", b"19521399")))
    assert record.case.patient.birth_date is None
    assert "date of birth (D.2.1) is “19521399”" in record.warnings[0]
    assert b"19521399" in written(record.case, draft=True)[0]
    xml, gaps = written(record.case)
    assert b"19521399" not in xml
    assert [gap.blocking for gap in gaps if gap.element == "D.2.1"] == [False]


def test_a_nullification_leaves_with_its_reason_and_is_announced_on_import(saved):
    for write in (e2b.write_r3, e2b.write_r2):
        (record,) = e2b.read(saved(written(CASE, write=write, change=("nullification", "A duplicate"))[0]))
        assert record.warnings == ("The sender nullifies this case.",)
        assert record.case.notes["Reason for nullification or amendment"] == "A duplicate"


def test_r2_has_ichs_codes_and_repeats_a_drug_for_each_regimen():
    odd = Dosage(Quantity(20, "U", "administration"), route="intravitreal")
    case = changed(changed(CASE, "drugs", 0, dosages=(DOSAGE, odd)), "drugs", 1, name="R" * 71)
    xml, gaps = written(changed(case, "reactions", 1, outcome=None), write=e2b.write_r2)
    for tag, texts in {
        "reactionoutcome": ["5", "6"],
        "medicinalproduct": ["warfarin", "warfarin", "R" * 70],
        "drugstructuredosageunit": ["003"],
        "drugintervaldosagedefinition": ["805"],
        "drugstartdateformat": ["610"],
        "drugadministrationroute": ["048", "050"],
        "drugdosagetext": ["Dose: 20 U"],
        "drugadditional": ["ROUTE: intravitreal"],
        "drugreactionasses": ["10027141"],
        "testresult": ["<7.1"],
    }.items():
        assert found(xml, f"//{tag}/text()") == texts
    assert found(xml, "//narrativeincludeclinical/text()")[0].endswith("R" * 71)
    assert [(gap.index, gap.field) for gap in gaps if gap.element == "G.k.2.2"] == [(1, "name")]


R2 = """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE ichicsr SYSTEM "absent.dtd">
<ichicsr lang="en"><safetyreport><safetyreportid>K1</safetyreportid><serious>1</serious>
<seriousnessdeath>1</seriousnessdeath><authoritynumb>FR-A-1</authoritynumb><colour>red</colour><patient>
<patientinitial>PRIVACY</patientinitial><patientsex>0</patientsex>
<reaction><reactionmeddrapt>Œdème</reactionmeddrapt><reactionoutcome>5</reactionoutcome></reaction>
<reaction><reactionmeddrallt>10037844</reactionmeddrallt></reaction>
<drug><drugcharacterization>1</drugcharacterization><medicinalproduct>X</medicinalproduct>
<drugstructuredosagenumb>500</drugstructuredosagenumb><drugstructuredosageunit>003</drugstructuredosageunit>
<drugseparatedosagenumb>3</drugseparatedosagenumb></drug></patient></safetyreport></ichicsr>"""
R2_BYTES = R2.encode("latin-1", "xmlcharrefreplace")


def test_r2_comes_in_by_ichs_conversions(imported):
    case = imported(R2_BYTES)
    assert (case.seriousness, case.patient.initials, case.patient.sex) == ({"death": True}, None, None)
    assert [reaction.name for reaction in case.reactions] == ["Œdème", "MedDRA 10037844"]
    assert case.notes == {"colour": "red", "the value of patientsex": "0"}
    dosage = case.drugs[0].dosages[0]
    assert (dosage.dose.amount, dosage.text) == (1500, "3 separate doses of 500 mg")
    xml, _ = written(case, draft=True)
    assert (observed(xml, 34), found(xml, "//h:player1/h:name/@nullFlavor")) == (["true"], ["MSK"])
    xml, _ = written(case, write=e2b.write_r2, draft=True)
    assert found(xml, "//authoritynumb/text() | //drug/*/text()") == ["FR-A-1", "1", "X", "500", "003", "3"]


@WRITERS
def test_a_bad_report_does_not_stop_its_batch_and_a_cut_file_keeps_its_first(write, saved):
    xml = written(CASE, CASE, CASE, write=write)[0]
    items = list(e2b.read(saved(xml.replace(b"FR-NORD-A-7-2", b""))))
    assert [type(item) for item in items] == [Record, Failure, Record]
    assert items[1] == Failure("in.xml, report 2", "It has no case id.")
    # Half a report must never pass for a whole one.
    for broken in (xml[: len(xml) // 2], xml[: xml.index(b"><", len(xml) // 2) + 1], xml.replace(b"A-7-2", b"&odd;")):
        records = e2b.read(saved(broken))
        assert next(records).case.id == "FR-NORD-A-7-1"
        with pytest.raises(UserError, match="not well-formed"):
            next(records)


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("", "not well-formed"),
        ("<html/>", "begins with <html>"),
        ("<ichicsr/>", "no reports"),
        ("<ichicsrack/>", "acknowledgement"),
        ('<!DOCTYPE ichicsr [<!ENTITY a "b">]><ichicsr>&a;</ichicsr>', "entities"),
        ('<!DOCTYPE ichicsr [<!ENTITY a SYSTEM "in.xml">]><ichicsr>&a;</ichicsr>', "entities"),
        ("<ichicsr>" + "<a>" * 3000, "not well-formed"),
        ("<ichicsr><safetyreport>" + "<a/>" * 600_000, "500,000 tags"),
    ],
    ids=range(8),
)
def test_a_wrong_file_is_refused_with_its_cause(xml, cause, saved):
    with pytest.raises(UserError, match=cause):
        list(e2b.read(saved(xml)))


def test_a_dtd_beside_the_file_is_not_read(saved, imported):
    (saved("").parent / "beside.dtd").write_text('<!ENTITY name "from the DTD">')
    xml = R2_BYTES.replace(b"absent.dtd", b"beside.dtd").replace(b">X<", b">X &name;<")
    assert imported(xml).drugs[0].name == "X &name;"


def test_the_schema_check_names_the_case(saved, xsd):
    xml = written(CASE, changed(CASE, "patient", birth_date="1960-06-06"), CASE)[0]
    assert list(e2b.check_schema(saved(xml), xsd)) == []
    gaps = list(e2b.check_schema(saved(xml.replace(b"19600606", b"1960-06").replace(b'code="D"', b'colour="D"')), xsd))
    assert [(gap.case_id, "birthTime" in gap.message) for gap in gaps] == [("FR-NORD-A-7-2", True), (None, False)]
    assert next(e2b.check_schema(saved(xml), xsd.with_name("absent.xsd"))).field == "schema"


def acknowledgement(batch, *cases):
    answers = "".join(
        f'<MCCI_IN000002UV01><id extension="L{name}"/><acknowledgement typeCode="{code}"><targetMessage>'
        f'<id extension="{name}"/></targetMessage><acknowledgementDetail><text>{why}</text></acknowledgementDetail>'
        "</acknowledgement></MCCI_IN000002UV01>"
        for name, code, why in cases
    )
    whole = f'<acknowledgement typeCode="{batch}"><targetBatch><id extension="B1"/></targetBatch></acknowledgement>'
    return f'<MCCI_IN200101UV01 xmlns="urn:hl7-org:v3">{answers}{whole}</MCCI_IN200101UV01>'


@pytest.mark.parametrize(
    ("xml", "answers"),
    [
        (
            acknowledgement("AE", ("1", "CA", ""), ("2", "CR", "No age"), ("3", "CA", "")),
            [("1", "B1", True, None, "L1"), ("2", "B1", False, "No age", "L2"), ("3", "B1", True, None, "L3")],
        ),
        (acknowledgement("AA"), [(None, "B1", True)]),
        (acknowledgement("AR", ("1", "CA", "Odd")), [(None, "B1", False, "1: Odd")]),
        (
            "<ichicsrack><acknowledgment><messageacknowledgment><icsrmessagenumb>B1</icsrmessagenumb>"
            "<transmissionacknowledgmentcode>02</transmissionacknowledgmentcode></messageacknowledgment>"
            "<reportacknowledgment><safetyreportid>1</safetyreportid><errormessagecomment>No age</errormessagecomment>"
            "<reportacknowledgmentcode>02</reportacknowledgmentcode></reportacknowledgment></acknowledgment></ichicsrack>",
            [("1", "B1", False, "No age")],
        ),
    ],
    ids=["mixed", "accepted", "refused", "R2"],
)
def test_an_acknowledgement_answers_each_case(xml, answers, saved):
    assert e2b.is_acknowledgement(saved(xml))
    assert e2b.read_acknowledgement(saved(xml)) == [e2b.Acknowledgement(*answer) for answer in answers]


def test_an_unknown_answer_is_not_guessed(saved):
    with pytest.raises(UserError, match="code is XX"):
        e2b.read_acknowledgement(saved(acknowledgement("AA", ("1", "XX", ""))))
    assert not e2b.is_acknowledgement(saved("not XML"))


def maybe(values):
    return st.none() | (st.sampled_from(values) if isinstance(values, tuple) else values)


def some(parts):
    return st.lists(parts, max_size=3).map(tuple)


WORDS = st.text("aé가 <&>\"'\n\r\t]#%/😀", min_size=1, max_size=12).map(str.strip).filter(bool)
DAYS = maybe(st.builds(lambda day, size: day.isoformat()[:size], st.dates(), st.sampled_from((4, 7, 10))))
PERIODS = maybe(st.builds(Quantity, st.integers(1, 999), st.sampled_from(("a", "wk", "d", "h"))))
DOSES = maybe(st.builds(Quantity, st.integers(1, 9999).map(lambda n: n / 8), st.just("mg"), st.just("administration")))
REACTIONS = st.builds(
    Reaction,
    WORDS,
    start=DAYS,
    end=DAYS,
    duration=PERIODS,
    outcome=st.sampled_from(fields.OUTCOMES),
    code=maybe((MELAENA, RASH)),
    criteria=st.sets(st.sampled_from(CRITERIA)).map(lambda held: tuple(sorted(held, key=CRITERIA.index))),
)
DOSAGES = st.builds(Dosage, DOSES, PERIODS, DAYS, DAYS, PERIODS, maybe(("oral", "by bee")), maybe(WORDS), WORDS)


@settings(max_examples=40)
@given(WORDS, some(REACTIONS), some(DOSAGES), st.builds(Patient, maybe(WORDS), age=PERIODS, death_date=DAYS))
def test_any_values_come_back_from_r3(imported, narrative, reactions, dosages, patient):
    case = Case("sheet", "1", narrative, patient=patient, reactions=reactions, drugs=(Drug("X", dosages=dosages),))
    back = imported(written(case, draft=True)[0])
    assert (back.narrative, back.patient) == (narrative, patient)
    assert tuple(replace(each, kept={}) for each in back.reactions) == reactions
    assert tuple(replace(each, kept={}) for each in back.drugs[0].dosages) == dosages
    twice = [found(written(each, draft=True)[0], "//h:primaryRole")[0] for each in (case, back)]
    assert etree.tostring(twice[0]) == etree.tostring(twice[1])


ANYTHING = st.text(max_size=8) | st.sampled_from(("2024-13", "x" * 300, "\x0b", "//a b:[", "X"))
AMOUNTS = maybe(st.builds(Quantity, st.floats(), ANYTHING | st.just("d"), comparator=maybe(("<", ">="))))
CODES = maybe(st.builds(Code, st.sampled_from(("MedDRA", "HPO")), maybe(ANYTHING), maybe(ANYTHING), maybe(ANYTHING)))
ODD_CASES = st.builds(
    Case,
    ANYTHING,
    ANYTHING,
    ANYTHING,
    report=st.builds(Report, day_zero=maybe(ANYTHING), country=maybe(ANYTHING), other_id=maybe(ANYTHING)),
    reporter=st.builds(Reporter, *[maybe(ANYTHING)] * 6),
    patient=st.builds(Patient, age=AMOUNTS, weight=AMOUNTS, cause_code=CODES, record_number=maybe(ANYTHING)),
    parent=st.builds(Parent, maybe(ANYTHING), AMOUNTS),
    history=some(st.builds(Condition, ANYTHING, CODES, DAYS)),
    reactions=some(st.builds(Reaction, ANYTHING, code=CODES, duration=AMOUNTS)),
    drugs=some(
        st.builds(
            Drug,
            ANYTHING,
            maybe(("suspect", "past", "treatment", "not_administered")),
            CODES,
            maybe(ANYTHING),
            indication=maybe(ANYTHING),
            indication_code=CODES,
            action=maybe(("restarted", "reduced")),
            dosages=some(st.builds(Dosage, AMOUNTS, AMOUNTS, route=maybe(ANYTHING))),
        )
    ),
    tests=some(st.builds(Investigation, ANYTHING, DAYS, maybe(ANYTHING), AMOUNTS)),
    assessments=some(st.builds(Assessment, *[maybe(ANYTHING)] * 5, rechallenge=maybe(fields.RECHALLENGES))),
)


@settings(max_examples=40)
@given(ODD_CASES)
def test_any_draft_is_valid(valid, case):
    for write in (e2b.write_r3, e2b.write_r2):
        valid(written(case, write=write, draft=True)[0])


@settings(max_examples=40)
@given(st.sampled_from((e2b.write_r3, e2b.write_r2)), st.randoms(use_true_random=True))
def test_any_damaged_report_is_read_and_leaves_valid(saved, valid, write, random):
    root = etree.fromstring(written(CASE, write=write)[0])
    for element in random.sample(list(root.iterfind("*//*")), 25):
        junk = random.choice(("", "0", "1e999", "a b", "1,5", "20201399"))
        match random.randrange(4):
            case 0:
                element.getparent().remove(element)
            case 1:
                element.addnext(etree.fromstring(etree.tostring(element)))
            case _ if element.keys():
                element.set(random.choice(element.keys()), junk)
            case _:
                element.text = junk
    for item in e2b.read(saved(etree.tostring(root))):
        for again, draft in ((e2b.write_r3, True), (e2b.write_r3, False), (e2b.write_r2, True), (e2b.write_r2, False)):
            if isinstance(item, Record):
                valid(written(item.case, write=again, draft=draft)[0])
